"""The figures that have a line for each method: how soon it finds, and how soon it proves."""

import math
from collections import defaultdict
from collections.abc import Callable
from statistics import median_low
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from kemeny.bench.measurements import Measurements
from kemeny.bench.runs import Row
from kemeny.plot import label
from kemeny.utils.arrays import Array

SHORTEST = 1e-5
# Colours alone do not tell lines apart in print.
_MARKERS = "os^Dv<>pPX*hd"
_STEPS = {"drawstyle": "steps-post", "markersize": 5}

Curves = dict[str, tuple[Any, Any]]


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
        spaced: dict[str, Any] = (
            {"markevery": (0.02 * at % 0.2, 0.2)} if "drawstyle" in style else {}
        )
        lines += ax.plot(x, y, **own, **spaced, **style)
    if lines:
        names = [label(method) for method in curves]
        ax.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        ax.set_xscale("log")
    ax.grid(alpha=0.25)


def _percent_axis(ax: Axes, name: str) -> None:
    """Logarithmic above a hundredth of a percent, so that 0 is on it too."""
    ax.set_yscale("symlog", linthresh=0.01, linscale=0.5)
    ax.set(ylabel=name, ylim=(-0.002, max(0.1, 2 * ax.dataLim.y1)))
    ax.yaxis.set_major_formatter("{x:g}%")


def _span(measured: Measurements) -> tuple[float, float]:
    """From the first ranking that any run had, to the end of the longest."""
    times = [max(at, SHORTEST) for row in measured.rows for at, _, _ in row.trace]
    times += [max(row.seconds or 0, SHORTEST) for row in measured.rows if row.trace]
    return min(times, default=SHORTEST) / 1.5, max(times, default=SHORTEST) * 1.5


def mean_excess_at(measured: Measurements, rows: list[Row], times: Array) -> Array:
    """The mean excess of these runs at each time; NaN until half of them have a ranking.

    The others count with their first, so that the mean is always of the same runs.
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
    """Each run's time over the least of any method with the same instance and seed."""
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
