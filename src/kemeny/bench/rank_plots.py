"""The figures that have a row for each method, with the best on top."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from kemeny.bench.measurements import Measurements
from kemeny.bench.sections import MEASURES
from kemeny.bench.significance import LEVEL, cliques, critical_difference, mean_ranks
from kemeny.bench.time_plots import SHORTEST, colour
from kemeny.plot import label
from kemeny.utils.text import counted


def _set_height(ax: Axes, rows: float) -> None:
    figure: Any = ax.figure
    figure.set_figheight(1.3 + 0.32 * rows)


def _basis(measured: Measurements) -> str:
    return f"by {MEASURES[measured.by]}, over {counted(len(measured.means), 'instance')}"


def primal_integral(measured: Measurements, ax: Axes) -> None:
    """A box for each method's primal integrals."""
    integrals = {
        method: np.maximum([measured.integral(row) for row in measured.of(method)], SHORTEST)
        for method in measured.methods
    }
    names = sorted(integrals, key=lambda method: -np.median(integrals[method]))
    parts = ax.boxplot(
        [integrals[name] for name in names],
        orientation="horizontal",
        whis=(0, 100),
        widths=0.6,
        patch_artist=True,
        tick_labels=[label(name) for name in names],
        medianprops={"color": "black"},
    )
    for box, name in zip(parts["boxes"], names, strict=True):
        box.set_facecolor(colour(measured, name))
    ax.set(xscale="log", title="Primal integral of each run: range, quartiles and median")
    ax.set(xlabel="gap × seconds, up to the time limit (less is better)")
    ax.grid(axis="x", alpha=0.25)
    _set_height(ax, len(names))


def ranks(measured: Measurements, ax: Axes) -> None:
    """A bar for each method's mean rank."""
    means = mean_ranks(measured.means)
    order = means.argsort(kind="stable")[::-1]
    names = [measured.methods[at] for at in order]
    colours = [colour(measured, name) for name in names]
    bars = ax.barh(range(len(names)), np.nan_to_num(means[order]), color=colours)
    ax.bar_label(
        bars, ["" if np.isnan(rank) else f"{rank:.2f}" for rank in means[order]], padding=3
    )
    ax.set_yticks(range(len(names)), map(label, names))
    ax.margins(x=0.08)
    ax.set(title=f"Mean rank {_basis(measured)}", xlabel="mean rank (1 is best)")
    _set_height(ax, len(names))


def critical_difference_diagram(measured: Measurements, ax: Axes) -> None:
    """Mean ranks on one axis, with a bar joining methods that Nemenyi's test cannot tell apart."""
    means, count = mean_ranks(measured.means), len(measured.methods)
    order = means.argsort(kind="stable")
    difference = critical_difference(len(measured.means), count)
    joined = cliques(means[order], difference)
    # Downwards from the axis at 0: the bars, and then the names, of which half go to each side.
    for level, (first, last) in enumerate(joined, 1):
        ends = means[order[[first, last]]]
        ax.plot(ends, [0.45 * level] * 2, color="black", linewidth=4, solid_capstyle="projecting")
    top, half, margin = 0.45 * len(joined) + 0.8, (count + 1) // 2, 0.04 * count
    for place, at in enumerate(order):
        left, method = place < half, measured.methods[at]
        depth = top + (place if left else count - 1 - place)
        edge = 1 - margin if left else count + margin
        line = {"color": colour(measured, method), "zorder": 1, "clip_on": False}
        ax.plot([means[at], means[at], edge], [0, depth, depth], **line)
        ax.annotate(
            f"{label(method)} ({means[at]:.2f})",
            (edge, depth),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            fontsize="small",
        )
    bottom = top + half
    ax.plot([1, min(count, 1 + difference)], [bottom] * 2, color="black", marker="|")
    ax.set(xlim=(1 - margin, count + margin), ylim=(bottom + 0.3, 0), yticks=[])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.xaxis.tick_top()
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set_visible(True)
    ax.set_title(f"Mean rank {_basis(measured)}")
    ax.set_xlabel(
        f"critical difference {difference:.2f} (Nemenyi, {LEVEL:.0%})\n"
        "a thick bar joins methods that are not shown to differ",
        fontsize="small",
    )
    _set_height(ax, 0.75 * bottom + 0.5)
