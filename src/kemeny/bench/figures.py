"""The four plots of a comparison."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from kemeny.bench.comparison import Comparison
from kemeny.plot import label, save
from kemeny.support.errors import KemenyError

_MARKERS = "os^Dv<>pPX*hd"
_SHORTEST = 1e-5


def write_figures(comparison: Comparison, folder: Path) -> list[Path]:
    """Draw each plot into a PNG file."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KemenyError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    paths = []
    for draw in (performance_profile, gap_against_time, time_against_size, mean_ranks):
        ax = Figure(figsize=(7.5, 4.5), layout="constrained").subplots()
        draw(comparison, ax)
        ax.spines[["top", "right"]].set_visible(False)
        if lines := [line for line in ax.lines if line.get_gid()]:
            names = [str(line.get_gid()) for line in lines]
            ax.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        paths.append(folder / f"{draw.__name__.replace('_', '-')}.png")
        save(ax, paths[-1])
    return paths


def _style(comparison: Comparison, method: str) -> dict[str, Any]:
    at = comparison.methods.index(method)
    colour = colormaps["tab20"](2 * at % 20 + at // 10 % 2)
    return {"color": colour, "marker": _MARKERS[at % len(_MARKERS)], "gid": label(method)}


def performance_profile(comparison: Comparison, ax: Axes) -> None:
    """Dolan and Moré's profile of the time to a best known ranking."""
    times: dict[tuple[str, int], dict[str, float]] = defaultdict(dict)
    for row in comparison.rows:
        reached = comparison.gap(row) == 0
        times[row.instance, row.seed][row.method] = (
            max(row.seconds or 0, _SHORTEST) if reached else np.inf
        )
    ratios = {
        method: np.sort(
            [own[method] / min(*own.values(), 1e12) for own in times.values() if method in own]
        )
        for method in comparison.methods
    }
    widest = 2 * max(own[np.isfinite(own)].max(initial=1) for own in ratios.values())
    for method, own in ratios.items():
        steps = np.concatenate([[1], own[np.isfinite(own)], [widest]])
        shares = own.searchsorted(steps, side="right") / len(own)
        ax.plot(steps, shares, drawstyle="steps-post", markevery=0.2, **_style(comparison, method))
    ax.set(xscale="log", ylim=(-0.02, 1.02), title="Performance profile")
    ax.set(xlabel="time, as a multiple of the quickest to reach the best known distance")
    ax.set(ylabel="share of runs that reached it")
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def gap_against_time(comparison: Comparison, ax: Axes) -> None:
    for method in comparison.methods:
        if rows := comparison.of(method):
            seconds = max(_SHORTEST, float(np.mean([row.seconds or 0 for row in rows])))
            missed = 100 * np.mean([comparison.gap(row) for row in rows])
            ax.plot(
                seconds,
                missed,
                linestyle="",
                markersize=9,
                alpha=0.85,
                **_style(comparison, method),
            )
    ax.set_yscale("symlog", linthresh=0.01)
    ax.set(xscale="log" if ax.lines else "linear", title="Gap against time")
    ax.set(
        xlabel="mean seconds",
        ylabel="mean gap to the best known",
        ylim=(-0.002, max(0.1, 2 * ax.dataLim.y1)),
    )
    ax.yaxis.set_major_formatter("{x:g}%")


def time_against_size(comparison: Comparison, ax: Axes) -> None:
    for method in comparison.methods:
        times = defaultdict(list)
        for row in comparison.of(method):
            times[row.items or 0].append(max(row.seconds or 0, _SHORTEST))
        if sizes := sorted(size for size in times if size):
            ax.plot(sizes, [np.median(times[size]) for size in sizes], **_style(comparison, method))
    if ax.lines:
        ax.set(xscale="log", yscale="log")
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:g}"[0] in "235" else "")
    ax.set(title="Time against size", xlabel="items", ylabel="median seconds")


def mean_ranks(comparison: Comparison, ax: Axes) -> None:
    order = comparison.mean_ranks.argsort(kind="stable")[::-1]
    names = [comparison.methods[at] for at in order]
    colours = [_style(comparison, name)["color"] for name in names]
    bars = ax.barh(range(len(names)), np.nan_to_num(comparison.mean_ranks[order]), color=colours)
    ax.bar_label(bars, fmt="%.2f", padding=3)
    ax.set_yticks(range(len(names)), map(label, names))
    ax.set(title=f"Mean rank by {comparison.by}, over {len(comparison.means)} instances")
    ax.set(xlabel="mean rank (1 is best)")
