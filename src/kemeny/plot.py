"""Figures of a consensus. Each function draws on given or new axes, and returns them."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from kemeny.analysis import Agreement, Bootstrap, Groups, Optima
from kemeny.api.result import Score
from kemeny.support.arrays import Array, positions
from kemeny.support.errors import KemenyError
from kemeny.support.files import replacing
from kemeny.support.text import printable

__all__ = ["agreement", "common_order", "gaps", "groups", "intervals", "majority"]

PICTURES = (".png", ".svg", ".pdf")
_MOST_NAMED = 60
_BLUE, _ORANGE, _GREY = "#2b6cb0", "#c05621", "#a0aec0"


def gaps(result: Score, ax: Axes | None = None) -> Axes:
    """δ: how firmly each item stands ahead of the next. The ranking must have no ties."""
    if result.delta is None:
        raise KemenyError("δ is defined for rankings without ties. Solve with ties=False.")
    order = _order(result)
    ax = _item_axes(ax, result, order)
    ax.barh(np.arange(len(result.delta)) + 1.5, result.delta, height=0.6, color=_BLUE)
    ax.set_xlabel("δ: the gap between neighbours, as a share of all gaps")
    return ax


def intervals(sampled: Bootstrap, ax: Axes | None = None) -> Axes:
    """Each item's position in the consensus, with its bootstrap interval."""
    result = sampled.result
    order = _order(result)
    ax, rows = _item_axes(ax, result, order), np.arange(len(order)) + 1
    spans = np.array([sampled.intervals[item] or (np.nan, np.nan) for item in order]).reshape(-1, 2)
    few = len(order) <= _MOST_NAMED
    ax.barh(
        rows, spans[:, 1] - spans[:, 0] + 0.5, 0.6 if few else 1, spans[:, 0] - 0.25, color=_GREY
    )
    ax.plot(_positions(result, order), rows, "o", color=_BLUE, markersize=6 if few else 1.5)
    ax.set_xlabel(f"position, with its {100 * sampled.confidence:g}% interval")
    _position_axis(ax, len(order))
    return ax


def majority(agreed: Agreement, ax: Axes | None = None) -> Axes:
    """The heat map of pairwise majorities, with the items in the order of the consensus."""
    order = _order(agreed.result)
    ax, size = _item_axes(ax, agreed.result, order, numbered=True), max(1, len(order))
    shares = agreed.majority[np.ix_(order, order)] if order else np.full((1, 1), np.nan)
    colours = colormaps["RdBu"].with_extremes(bad="#d9d9d9")
    extent = (0.5, size + 0.5, size + 0.5, 0.5)
    image = ax.imshow(shares, colours, vmin=0, vmax=1, extent=extent, interpolation="nearest")
    if size <= 30:
        ax.set_xticks(np.arange(len(order)) + 1)
    for (i, j), share in np.ndenumerate(shares if size <= 12 else np.zeros((0, 0))):
        if not np.isnan(share):
            ink = "white" if abs(share - 0.5) > 0.3 else "black"
            ax.text(j + 1, i + 1, f"{100 * share:.0f}", ha="center", va="center", color=ink, size=8)
    ax.set_xlabel("against the item with this number")
    ax.figure.colorbar(
        image, ax=ax, shrink=0.8, format=PercentFormatter(1), label="prefer the row's item"
    )
    return ax


def agreement(agreed: Agreement, ax: Axes | None = None) -> Axes:
    """The histogram of the judges' tau with the consensus, with the outliers marked."""
    ax = _axes(ax, 3)
    tau, counts = agreed.tau_compared, agreed.result.profile.counts
    outlying = np.isin(np.arange(len(tau)), agreed.outliers)
    parts = [~outlying & ~np.isnan(tau), outlying]
    ax.hist(
        [tau[part] for part in parts],
        np.linspace(-1.025, 1.025, 42).tolist(),
        weights=[counts[part] for part in parts],
        stacked=True,
        color=[_BLUE, _ORANGE],
        label=["judges", "outliers"],
    )
    if agreed.outliers:
        ax.legend(frameon=False, loc="upper left")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="tau with the consensus: −1 is its reverse, 1 is the same", ylabel="judges")
    return ax


def groups(compared: Groups, ax: Axes | None = None) -> Axes:
    """Each item's position in each group's consensus, beside the overall one."""
    order = _order(compared.result)
    ax, rows = _item_axes(ax, compared.result, order), np.arange(len(order)) + 1
    size = 6 if len(order) <= _MOST_NAMED else 2
    lines = ax.plot(_positions(compared.result, order), rows, color=_GREY, zorder=0)
    for at, result in enumerate(compared.groups.values()):
        shift = 0.6 * ((at + 0.5) / len(compared.groups) - 0.5)
        style: dict[str, Any] = {
            "marker": "os^Dv"[at % 5],
            "color": colormaps["tab20"](2 * at % 20 + at // 10 % 2),
        }
        lines += ax.plot(_positions(result, order), rows + shift, ls="", markersize=size, **style)
    names = [label(name, 24) for name in ("all", *compared.groups)]
    ax.legend(lines[:21], names[:21], frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set_xlabel("position")
    _position_axis(ax, len(order))
    return ax


def common_order(optima: Optima, ax: Axes | None = None) -> Axes:
    """The Hasse diagram of the order that all optima share, best on top."""
    import networkx as nx

    graph = nx.DiGraph()
    graph.add_nodes_from(name for group in optima.result.ranking for name in group)
    graph.add_edges_from(optima.common_order)
    layers = list(nx.topological_generations(graph))
    places: dict[str, tuple[float, float]] = {}
    for depth, layer in enumerate(layers):
        pull = {name: sum(places[above][0] for above in graph.pred[name]) for name in layer}
        for at, name in enumerate(sorted(layer, key=pull.__getitem__)):
            places[name] = (at - (len(layer) - 1) / 2, -depth)
    widest = max(map(len, layers), default=1)
    ax = _axes(ax, min(150, 0.8 + 0.55 * len(layers)), min(60, max(4, 1.9 * widest)))
    for above, below in graph.edges:
        # An arc that skips a layer bows out, so as not to hide behind that layer's items.
        bow = 0.0 if places[above][1] - places[below][1] == 1 else 0.25
        style = {"arrowstyle": "-", "color": _GREY, "connectionstyle": f"arc3,rad={bow}"}
        ax.annotate("", places[below], places[above], arrowprops=style, zorder=1)
    ranks = dict(zip(optima.result.items, optima.result.ranks, strict=True))
    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": _BLUE}
    for name, (x, y) in places.items():
        ax.text(
            x, y, f"{ranks[name]}. {label(name, 28)}", ha="center", va="center", size=9, bbox=box
        )
    scope = "all optima" if optima.shared_complete else "the optima seen"
    ax.set(xlim=(-widest / 2, widest / 2), ylim=(0.5 - len(layers), 0.5))
    ax.set_title(f"The order common to {scope}, best on top", size=10)
    ax.set_axis_off()
    return ax


def label(name: str, most: int = 40) -> str:
    """A name as matplotlib will show it: shortened in the middle, and never read as a formula."""
    text = printable(name)
    if len(text) > most:
        text = f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"
    return text.replace("$", r"\$")


def save(ax: Axes, path: str | os.PathLike[str]) -> None:
    """Write the whole figure of some axes."""
    require_picture(path)
    figure: Any = ax.figure
    with replacing(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(scratch, dpi=130)


def require_picture(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in PICTURES:
        raise KemenyError(f"{path}: a picture's name must end in {', '.join(PICTURES)}.")


def height_for(items: int) -> float:
    """Inches that a figure with a row for each item needs."""
    return 1 + 0.25 * items if items <= _MOST_NAMED else 6.5


def _axes(ax: Axes | None, height: float, width: float = 8) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _item_axes(
    ax: Axes | None, result: Score, order: Sequence[int], numbered: bool = False
) -> Axes:
    ax = _axes(ax, max(4 if numbered else 2, height_for(len(order))))
    if len(order) <= _MOST_NAMED:
        names = [label(result.ranking.items[item]) for item in order]
        names = [f"{name} ({row})" if numbered else name for row, name in enumerate(names, 1)]
        ax.set_yticks(np.arange(len(order)) + 1, names, size=9)
    else:
        ax.set_ylabel("items, in the order of the consensus")
    ax.set_ylim(max(1, len(order)) + 0.5, 0.5)
    return ax


def _position_axis(ax: Axes, size: int) -> None:
    ax.set_xlim(0.5, max(1, size) + 0.5)
    ax.xaxis.set_major_locator(MaxNLocator(20 if size <= 20 else 10, integer=True, min_n_ticks=1))
    ax.grid(axis="x", color="#edf2f7")
    ax.set_axisbelow(True)


def _order(result: Score) -> list[int]:
    ranked = [(rank, item) for item, rank in enumerate(result.ranks) if rank is not None]
    return [item for _, item in sorted(ranked)]


def _positions(result: Score, order: Sequence[int]) -> Array:
    ranks = np.array(result.ranks, float)
    return np.where(np.isnan(ranks), np.nan, positions(ranks))[list(order)]
