"""Charts of a consensus and its analyses."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from kemeny.analysis import Agreement, Bootstrap, Groups, Optima
from kemeny.analysis.intervals import Interval
from kemeny.plot.canvas import (
    BLUE,
    GREY,
    MOST_NAMED,
    ORANGE,
    drawn_items,
    figure_function,
    fit_fonts,
    item_axes,
    plain_axes,
    position_axis,
    wrapped,
)
from kemeny.scoring import Score
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell

INCHES_PER_NAME = 1.9
_VERDICTS = {"in": ("surely in", BLUE), "open": ("open", ORANGE), "out": ("surely out", GREY)}


@figure_function
def gaps(result: Score, ax: Axes | None = None, *, top: int | None = None) -> Axes:
    """δ: how firmly each item stands ahead of the next. The ranking must have no ties.

    Parameters
    ----------
    result
        A result or score without ties.

    Raises
    ------
    KemenyError
        If the ranking has ties.
    """
    if result.delta is None:
        raise KemenyError("δ is defined for rankings without ties. Solve with ties=False.")
    order = drawn_items(result, top)
    ax = item_axes(ax, result, order)
    # In a ranking of several groups, the next item of the same group may not be the next overall.
    ranks = np.array(result.ranks)[order]
    shown = [result.delta[own - 1] if after == own + 1 else 0 for own, after in pairwise(ranks)]
    ax.barh(np.arange(len(shown)) + 1.5, shown, height=0.6, color=BLUE)
    ax.set_xlabel("δ: the gap between neighbours, as a share of all gaps")
    return ax


@figure_function
def intervals(sampled: Bootstrap, ax: Axes | None = None, *, top: int | None = None) -> Axes:
    """Each item's position in the consensus, with its bootstrap interval.

    Parameters
    ----------
    sampled
        What `kemeny.analysis.bootstrap` returned.
    """
    result = sampled.result
    order = drawn_items(result, top)
    ax, rows = item_axes(ax, result, order), np.arange(len(order)) + 1
    spans = _spans(sampled.intervals, order)
    few = len(order) <= MOST_NAMED
    starts, ends = spans[:, 0] - 0.25, spans[:, 1] + 0.25
    if few:
        ax.barh(rows, ends - starts, 0.6, starts, color=GREY)
    else:
        # Thousands of bars take seconds to draw, and one outline does not.
        edges = np.arange(len(order) + 1) + 0.5
        ax.stairs(ends, edges, baseline=starts, orientation="horizontal", fill=True, color=GREY)
    ax.plot(_positions(result, order), rows, "o", color=BLUE, markersize=6 if few else 1.5)
    ax.set_xlabel(f"position, with its {100 * sampled.confidence:g}% interval")
    position_axis(ax, np.fmax.reduce(spans[:, 1], initial=len(order)))
    return ax


@figure_function
def shortlist(sampled: Bootstrap, ax: Axes | None = None, *, top: int | None = None) -> Axes:
    """The items that are surely in the top K, open and surely out, with their shares in the top.

    Parameters
    ----------
    sampled
        What `kemeny.analysis.bootstrap` returned, when asked for a shortlist.

    Raises
    ------
    KemenyError
        If no shortlist was asked for.
    """
    if sampled.shortlist is None or sampled.in_top is None:
        raise KemenyError(
            f"This bootstrap has no shortlist. Ask for one with {spell('shortlist')}."
        )
    result, size = sampled.result, sampled.shortlist_size or 0
    order = np.array(drawn_items(result, top), int)
    ax, names = item_axes(ax, result, order.tolist()), np.array(result.items, object)[order]
    for verdict, (title, colour) in _VERDICTS.items():
        rows = np.flatnonzero(np.isin(names, sampled.shortlist[verdict]))
        ax.barh(rows + 1, 1, 1, color=colour, alpha=0.15)
        bars = ax.barh(rows + 1, sampled.in_top[order[rows]], 0.6, color=colour)
        if len(rows):
            bars.set_label(f"{title} ({len(sampled.shortlist[verdict]):,})")
    if size < len(order) and not result.unconnected:
        ax.axhline(
            size + 0.5, color="black", linestyle="--", linewidth=1, label=f"cutoff after {size}"
        )
    if len(order):
        ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set(xlim=(0, 1), xlabel=f"share of the resamples in which the item is in the top {size}")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


@figure_function
def majority(agreed: Agreement, ax: Axes | None = None, *, top: int | None = None) -> Axes:
    """The heat map of pairwise majorities, with the items in the order of the consensus.

    Parameters
    ----------
    agreed
        What `kemeny.analysis.agreement` returned.
    """
    order = drawn_items(agreed.result, top)
    ax, size = item_axes(ax, agreed.result, order, numbered=True), max(1, len(order))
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


@figure_function
def agreement(agreed: Agreement, ax: Axes | None = None) -> Axes:
    """The histogram of the judges' tau with the consensus, with the outliers marked.

    Parameters
    ----------
    agreed
        What `kemeny.analysis.agreement` returned.
    """
    ax = plain_axes(ax, 3)
    tau, counts = agreed.tau_compared, agreed.result.profile.counts
    outlying = np.isin(np.arange(len(tau)), agreed.outliers)
    parts = [~outlying & ~np.isnan(tau), outlying]
    ax.hist(
        [tau[part] for part in parts],
        np.linspace(-1.025, 1.025, 42).tolist(),
        weights=[counts[part] for part in parts],
        stacked=True,
        color=[BLUE, ORANGE],
        label=["judges", "outliers"],
    )
    if agreed.outliers:
        ax.legend(frameon=False, loc="upper left")
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.set(xlabel="agreement with the consensus: −1 is its reverse, 1 is the same", ylabel="judges")
    return ax


@figure_function
def groups(compared: Groups, ax: Axes | None = None, *, top: int | None = None) -> Axes:
    """Each item's position in each group's consensus, beside the overall one.

    Parameters
    ----------
    compared
        What `kemeny.analysis.compare_groups` returned.
    """
    order = drawn_items(compared.result, top)
    ax, rows = item_axes(ax, compared.result, order), np.arange(len(order)) + 1
    size = 6 if len(order) <= MOST_NAMED else 2
    lines = ax.plot(_positions(compared.result, order), rows, color=GREY, zorder=0)
    last = len(order)
    for at, (name, result) in enumerate(compared.groups.items()):
        heights = rows + 0.6 * ((at + 0.5) / len(compared.groups) - 0.5)
        colour, places = colormaps["tab20"](2 * at % 20 + at // 10 % 2), _positions(result, order)
        marker = "os^Dv"[at % 5]
        lines += ax.plot(places, heights, ls="", markersize=size, marker=marker, color=colour)
        last = np.fmax.reduce(places, initial=last)
        if len(order) <= MOST_NAMED:
            best, worst = _spans(compared.intervals[name], order).T
            ax.hlines(heights, best, worst, color=colour, alpha=0.4)
            last = np.fmax.reduce(worst, initial=last)
    names = ["all", *(f"{wrapped(n, 24)} ({own.judges:,})" for n, own in compared.groups.items())]
    ax.legend(lines[:21], names[:21], frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set_xlabel("position, with its 95% interval" if len(order) <= MOST_NAMED else "position")
    position_axis(ax, last)
    fit_fonts(ax)
    return ax


@figure_function
def common_order(optima: Optima, ax: Axes | None = None, *, top: int | None = None) -> Axes:
    """The Hasse diagram of the order that all optima share, best on top.

    Parameters
    ----------
    optima
        What `kemeny.analysis.all_optima` returned.
    """
    import networkx as nx

    graph, names = nx.DiGraph(), optima.result.items
    graph.add_nodes_from(names[item] for item in drawn_items(optima.result, top))
    graph.add_edges_from([pair for pair in optima.common_order if all(n in graph for n in pair)])
    layers = list(nx.topological_generations(graph))
    places: dict[str, tuple[float, float]] = {}
    for depth, layer in enumerate(layers):
        pull = {name: sum(places[above][0] for above in graph.pred[name]) for name in layer}
        for at, name in enumerate(sorted(layer, key=pull.__getitem__)):
            places[name] = (at - (len(layer) - 1) / 2, -depth)
    widest = max(map(len, layers), default=1)
    width = min(60, max(4, INCHES_PER_NAME * widest))
    ax = plain_axes(ax, min(150, 0.8 + 0.55 * len(layers)), width)
    for above, below in graph.edges:
        # An arc that skips a layer bows out, so as not to hide behind that layer's items.
        bow = 0.0 if places[above][1] - places[below][1] == 1 else 0.25
        style = {"arrowstyle": "-", "color": GREY, "connectionstyle": f"arc3,rad={bow}"}
        ax.annotate("", places[below], places[above], arrowprops=style, zorder=1)
    ranks = dict(zip(names, optima.result.places, strict=True))
    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": BLUE}
    for name, (x, y) in places.items():
        ax.text(
            x, y, f"{ranks[name]}. {wrapped(name, 24)}", ha="center", va="center", size=9, bbox=box
        )
    scope = "all optima" if optima.shared_complete else "the optima seen"
    ax.set(xlim=(-widest / 2, widest / 2), ylim=(0.5 - len(layers), 0.5))
    ax.set_title(f"The order common to {scope}, best on top", size=10)
    ax.set_axis_off()
    fit_fonts(ax)
    return ax


def _positions(result: Score, order: Sequence[int]) -> Array:
    return np.array(result.places, float)[list(order)]


def _spans(intervals: list[Interval], order: Sequence[int]) -> Array:
    return np.array([intervals[item] or (np.nan, np.nan) for item in order]).reshape(-1, 2)
