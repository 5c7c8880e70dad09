"""The figures of a comparison: curves over time, and then the methods by rank."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from kemeny.bench.measurements import CRITERIA, Measurements
from kemeny.bench.runs import Row
from kemeny.bench.significance import LEVEL, cliques, critical_difference, mean_ranks
from kemeny.plot import save
from kemeny.plot.canvas import label
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import counted

# Shorter times count as this, so that they fit on a logarithmic axis.
SHORTEST = 1e-5
# Colours alone do not tell lines apart in print.
_MARKERS = "os^Dv<>pPX*hd"
_STEPS = {"drawstyle": "steps-post", "markersize": 5}

Curves = dict[str, tuple[Any, Any]]


def write_figures(measured: Measurements, target: float, folder: Path, suffix: str) -> list[Path]:
    """Draw each figure that applies to these runs, into a file of its own."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KemenyError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    figures: dict[str, Callable[[Measurements, Axes], None]] = {
        "convergence": convergence,
        "time-to-target": partial(time_to_target, target=target),
        "primal-integral": primal_integral,
        "performance-profile": partial(performance_profile, target=target),
        "gap-against-time": gap_against_time,
        "time-against-size": time_against_size,
        "mean-ranks": ranks,
    }
    if measured.exact:
        figures["proof-profile"] = proof_profile
    if len(measured.methods) > 1 and len(measured.means):
        figures["critical-difference"] = critical_difference_diagram
    paths = [folder / f"{name}.{suffix}" for name in figures]
    # The names stand beside the axes, which should keep their size however long those are.
    width = 6.3 + 0.085 * max(len(label(method)) for method in measured.methods)
    for path, draw in zip(paths, figures.values(), strict=True):
        ax = Figure(figsize=(width, 4.2), layout="constrained").subplots()
        ax.spines[["top", "right"]].set_visible(False)
        draw(measured, ax)
        # Publishers refuse the Type 3 fonts that matplotlib would put in a PDF.
        with rc_context({"pdf.fonttype": 42}):
            save(ax, path)
    return paths


def colour(measured: Measurements, method: str) -> Any:
    """A method's colour, the same in every figure."""
    at = measured.methods.index(method)
    return colormaps["tab20"](2 * at % 20 + at // 10 % 2)


def _draw(measured: Measurements, ax: Axes, curves: Curves, **style: Any) -> None:
    lines = []
    for method, (x, y) in curves.items():
        at = measured.methods.index(method)
        own = {"color": colour(measured, method), "marker": _MARKERS[at % len(_MARKERS)]}
        # Staggered, so that lines that coincide still show each one's marker.
        spacing = (0.02 * at % 0.2, 0.2) if "drawstyle" in style else None
        lines += ax.plot(x, y, markevery=spacing, **own, **style)
    if lines:
        names = [label(method) for method in curves]
        ax.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        ax.set_xscale("log")
    ax.grid(alpha=0.25)


def _percent_axis(ax: Axes, name: str) -> None:
    """Make the y axis logarithmic above 0.01%, and linear below so that it holds 0."""
    ax.set_yscale("symlog", linthresh=0.01, linscale=0.5)
    ax.set(ylabel=name, ylim=(-0.002, max(0.1, 2 * ax.dataLim.y1)))
    ax.yaxis.set_major_formatter("{x:g}%")


def _span(measured: Measurements) -> tuple[float, float]:
    """The seconds from the first ranking of any run to the end of the longest run."""
    times = [max(at, SHORTEST) for row in measured.rows for at, _, _ in row.trace]
    times += [max(row.seconds or 0, SHORTEST) for row in measured.rows if row.trace]
    return min(times, default=SHORTEST) / 1.5, max(times, default=SHORTEST) * 1.5


def mean_excess_at(measured: Measurements, rows: list[Row], times: Array) -> Array:
    """The mean excess of these runs at each time; NaN until half of them have a ranking.

    A run that has none yet counts with its first, so that the mean is always of the same runs.
    """
    total = np.zeros(len(times))
    for row in rows:
        steps = np.array([measured.excess(row, distance) for _, distance, _ in row.trace])
        total += steps[np.searchsorted([at for at, _, _ in row.trace[1:]], times, side="right")]
    begun = times >= median_low(row.trace[0][0] for row in rows)
    return np.where(begun & np.isfinite(total), total / len(rows), np.nan)


def convergence(measured: Measurements, ax: Axes) -> None:
    """The mean excess over time, of the runs that have one."""
    times, curves = np.geomspace(*_span(measured), 400), {}
    for method in measured.methods:
        if rows := [row for row in measured.of(method) if math.isfinite(measured.excess(row))]:
            means = mean_excess_at(measured, rows, times)
            curves[method] = times[~np.isnan(means)], 100 * means[~np.isnan(means)]
    _draw(measured, ax, curves, **_STEPS)
    _percent_axis(ax, "mean excess over the best known")
    ax.set(title="Convergence", xlabel="seconds (from when half the runs have a ranking)")


def _distributions(samples: dict[str, Array], first: float, last: float) -> Curves:
    """For each method, the share of its values that are at most x."""
    curves = {}
    for method, values in samples.items():
        steps = np.unique([*np.geomspace(first, last, 100), *values[np.isfinite(values)]])
        curves[method] = steps, np.sort(values).searchsorted(steps, side="right") / len(values)
    return curves


def _share_axis(ax: Axes, name: str) -> None:
    ax.set(ylabel=name, ylim=(-0.02, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def _goal(target: float) -> str:
    return f"within {100 * target:g}% of the best known" if target else "the best known distance"


def time_to_target(measured: Measurements, ax: Axes, target: float) -> None:
    """The distribution of the time that a run takes to reach the target."""
    samples = {
        method: np.maximum(
            [measured.seconds_to_reach(r, target) for r in measured.of(method)], SHORTEST
        )
        for method in measured.methods
    }
    _draw(measured, ax, _distributions(samples, *_span(measured)), **_STEPS)
    _share_axis(ax, "share of runs that have reached it")
    ax.set(title=f"Time to target: {_goal(target)}", xlabel="seconds")


def performance_ratios(rows: list[Row], seconds: Callable[[Row], float]) -> dict[str, Array]:
    """By method: each run's time divided by the least time on the same instance and seed."""
    timed = [(row, max(seconds(row), SHORTEST)) for row in rows]
    least: dict[tuple[str, int], float] = defaultdict(lambda: math.inf)
    for row, time in timed:
        least[row.instance, row.seed] = min(time, least[row.instance, row.seed])
    ratios = defaultdict(list)
    for row, time in timed:
        ratios[row.method].append(time / least[row.instance, row.seed] if time < math.inf else time)
    return {method: np.array(own) for method, own in ratios.items()}


def _profile(measured: Measurements, ax: Axes, ratios: dict[str, Array]) -> None:
    widest = 2 * max(own[np.isfinite(own)].max(initial=5) for own in ratios.values())
    _draw(measured, ax, _distributions(ratios, 1, widest), **_STEPS)
    _share_axis(ax, "share of runs within that ratio")
    ax.set(xlabel="time, as a multiple of the quickest method's")
    ax.xaxis.set_major_formatter("{x:,g}")


def performance_profile(measured: Measurements, ax: Axes, target: float) -> None:
    """Dolan and Moré's profile of the time at which a run reached the target."""
    ratios = performance_ratios(measured.rows, lambda row: measured.seconds_to_reach(row, target))
    _profile(measured, ax, ratios)
    ax.set(title=f"Performance profile: time to reach {_goal(target)}")


def proof_profile(measured: Measurements, ax: Axes) -> None:
    """Dolan and Moré's profile of the exact methods' time to a proof."""
    rows = [row for row in measured.rows if row.method in measured.exact]
    _profile(measured, ax, performance_ratios(rows, measured.seconds_to_prove))
    ax.set(title="Performance profile: time to prove the optimum")


def gap_against_time(measured: Measurements, ax: Axes) -> None:
    """A point for each method: how long it runs, and how near it comes."""
    points = {}
    for method in measured.methods:
        if rows := [row for row in measured.of(method) if row.distance is not None]:
            seconds = max(SHORTEST, float(np.mean([measured.seconds(row) for row in rows])))
            points[method] = seconds, 100 * np.mean([measured.gap(row) for row in rows])
    _draw(measured, ax, points, linestyle="", markersize=9, alpha=0.85)
    _percent_axis(ax, "mean gap to the best known")
    ax.set(title="Gap against time", xlabel="mean seconds")


def time_against_size(measured: Measurements, ax: Axes) -> None:
    """The median time of a run, by the number of items."""
    curves = {}
    for method in measured.methods:
        times = defaultdict(list)
        for row in measured.of(method):
            if row.items and row.distance is not None:
                times[row.items].append(max(measured.seconds(row), SHORTEST))
        if times:
            curves[method] = sorted(times), [np.median(times[size]) for size in sorted(times)]
    _draw(measured, ax, curves, markersize=5)
    if curves:
        ax.set_yscale("log")
        low, high = ax.get_xlim()
        named = "235" if high > 4 * low else "123456789"
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:g}"[0] in named else "")
    ax.set(title="Time against size", xlabel="items", ylabel="median seconds")


def _set_height(ax: Axes, rows: float) -> None:
    figure: Any = ax.figure
    figure.set_figheight(1.3 + 0.32 * rows)


def _basis(measured: Measurements) -> str:
    return f"by {CRITERIA[measured.by]}, over {counted(len(measured.means), 'instance')}"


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
