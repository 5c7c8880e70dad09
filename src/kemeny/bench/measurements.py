"""What each run achieved, measured against the best that is known for its instance."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from statistics import fmean, stdev
from typing import Any

import numpy as np

from kemeny.bench.runs import Row, excess, gap
from kemeny.bench.significance import mean_ranks
from kemeny.instances.manifest import registry
from kemeny.solvers.table import METHODS, Method
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import counted, int_if_whole, listing

Record = dict[str, Any]

# The criteria for ranking and testing methods, each with its name in a sentence.
CRITERIA = {"gap": "gap", "excess": "excess", "seconds": "time", "integral": "primal integral"}
# Stands for a failed run where the ranks and tests need a number: worse than any other.
WORST = 1e12


class Measurements:
    """Runs by instance and method. ``by`` is the criterion for the ranks and the tests.

    Runs of one method under different settings count as different methods, with labels to match.
    """

    def __init__(self, rows: list[Row], by: str = "gap") -> None:
        if not rows:
            raise KemenyError("There are no runs to compare.")
        self.rows, self.by = _kept_apart(_under_one_name(rows)), by
        self.methods = list(dict.fromkeys(row.method for row in self.rows))
        self.by_instance: dict[str, list[Row]] = defaultdict(list)
        for row in self.rows:
            self.by_instance[row.instance].append(row)
        self.best, self.horizon = {}, {}
        for instance, own in self.by_instance.items():
            if len({row.problem for row in own}) > 1:
                raise KemenyError(f"The runs of {listing([instance])} are of different problems.")
            known = [d for row in own for d in (row.distance, row.best_known) if d is not None]
            self.best[instance] = min(known, default=math.inf)
            self.horizon[instance] = max(row.time_limit or row.seconds or 0 for row in own)

    def of(self, method: str, rows: Iterable[Row] | None = None) -> list[Row]:
        """A method's runs, among these or among all."""
        return [row for row in (self.rows if rows is None else rows) if row.method == method]

    @cached_property
    def exact(self) -> list[str]:
        """The methods that prove bounds of their own, beyond the trivial pair bound."""
        return [method for method in self.methods if self._is_exact(self.of(method))]

    def _is_exact(self, rows: list[Row]) -> bool:
        if any(row.exact is not None for row in rows):
            return any(row.exact for row in rows)
        # Before format 3 a run did not say, so it is inferred.
        if known := _built_in(rows[0]):
            return known.exact
        heuristics = (row for row in self.rows if (one := _built_in(row)) and not one.exact)
        pair_bounds = {(row.instance, row.lower_bound) for row in heuristics}
        proofs = {(row.instance, row.lower_bound) for row in rows if row.status == "optimal"}
        gave_up = any(
            row.status == "feasible" and self.seconds(row) < 0.9 * (row.time_limit or 0)
            for row in rows
        )
        return bool(proofs - pair_bounds) and not gave_up

    def gap(self, row: Row) -> float:
        """(distance − best) / distance; 1 for a failed run."""
        return 1.0 if row.distance is None else gap(row.distance, self.best[row.instance])

    def excess(self, row: Row, distance: float | None = None) -> float:
        """(distance − best) / best, for the final distance by default; inf where undefined."""
        distance = row.distance if distance is None else distance
        above = None if distance is None else excess(distance, self.best[row.instance])
        return math.inf if above is None else above

    def seconds(self, row: Row) -> float:
        """How long the run took; infinite if it failed."""
        return math.inf if row.distance is None else row.seconds or 0

    def seconds_to_prove(self, row: Row) -> float:
        """How long the run took; infinite if it ended without a proof."""
        return self.seconds(row) if row.status == "optimal" else math.inf

    def seconds_to_reach(self, row: Row, target: float) -> float:
        """When the run's excess first fell to the target; infinite if it never did."""
        reached = (at for at, distance, _ in row.trace if self.excess(row, distance) <= target)
        return next(reached, math.inf)

    def integral(self, row: Row) -> float:
        """The primal integral, in seconds: the gap, integrated from 0 to the time limit.

        The gap is 1 until the first ranking is found.
        """
        horizon, best = self.horizon[row.instance], self.best[row.instance]
        times = np.minimum([0, *(at for at, _, _ in row.trace), horizon], horizon)
        gaps = [1.0, *(gap(distance, best) for _, distance, _ in row.trace)]
        return float(np.diff(times) @ gaps)

    def shifted_mean(self, rows: list[Row], shift: float) -> float:
        """The shifted geometric mean of the times to prove. No proof counts as the time limit."""
        times = [
            row.seconds or 0 if row.status == "optimal" else row.time_limit or row.seconds or 0
            for row in rows
        ]
        return math.prod((seconds + shift) ** (1 / len(times)) for seconds in times) - shift

    def mean(self, rows: list[Row]) -> float:
        """The mean of the criterion ``by`` over these runs."""
        measure = getattr(self, self.by)
        # Rounded, so that equal gaps averaged over different numbers of seeds stay equal.
        return min(WORST, round(math.fsum(map(measure, rows)) / len(rows), 14))

    @cached_property
    def means(self) -> Array:
        """Instances × methods, averaged over seeds, for the instances that every method ran on."""
        cells = ([self.of(m, rows) for m in self.methods] for rows in self.by_instance.values())
        table = [list(map(self.mean, own)) for own in cells if all(own)]
        return np.array(table).reshape(-1, len(self.methods))


def _built_in(row: Row) -> Method | None:
    return METHODS.get(row.method.partition("[")[0].partition(" (")[0].strip())


def _under_one_name(rows: list[Row]) -> list[Row]:
    """The rows, with a renamed instance's former name replaced if both names occur."""
    names = {row.instance for row in rows}
    listed = [registry()[name] for name in names & registry().keys()]
    present = {one.former_name: one.name for one in listed if one.name != one.former_name}
    return [replace(row, instance=present.get(row.instance, row.instance)) for row in rows]


def _kept_apart(rows: list[Row]) -> list[Row]:
    """The rows, with whatever differs between runs of one method added to its name."""
    variants = defaultdict(set)
    for row in rows:
        variants[row.method].add(row.conditions)
    # The shuffle is named for every method, since it also decides which of them compare fairly.
    mixed = len({row.shuffled for row in rows}) > 1
    differs = {}
    for method, own in variants.items():
        *settings, _ = (len(set(values)) > 1 for values in zip(*own, strict=True))
        differs[method] = (*settings, mixed)
    labels: dict[tuple[object, ...], str] = {}
    for row in rows:
        if (key := (row.method, *row.conditions)) not in labels:
            label = _label(row, *differs[row.method])
            # The user may have given another method this very name.
            while label in labels.values() or (label != row.method and label in variants):
                label += "'"
            labels[key] = label
    return [replace(row, method=labels[row.method, *row.conditions]) for row in rows]


def _label(row: Row, options: bool, time_limit: bool, threads: bool, shuffle: bool) -> str:
    """The method's name, with each of the run's settings whose flag is true."""
    name = row.method
    if options and row.options:
        name = f"{name.partition('[')[0]}[{row.options}]"
    limits = []
    if time_limit and row.time_limit is not None:
        limits.append(f"{row.time_limit:g} s")
    if threads and row.threads is not None:
        limits.append(counted(int(row.threads), "thread"))
    if shuffle:
        limits.append("shuffled" if row.shuffled else "not shuffled")
    return f"{name} ({', '.join(limits)})" if limits else name


def by_method(measured: Measurements, shift: float) -> list[Record]:
    """A record for each method."""
    return [
        {"method": method}
        | _figures(measured, measured.of(method), shift)
        | {"mean_rank": None if math.isnan(rank) else rank}
        for method, rank in zip(measured.methods, mean_ranks(measured.means).tolist(), strict=True)
    ]


def by_class(measured: Measurements, shift: float) -> list[Record]:
    """A record for each class and each method that ran on it."""
    classes = defaultdict(list)
    for row in measured.rows:
        classes[row.suite].append(row)
    return [
        {"suite": suite, "method": method, "instances": len({row.instance for row in own})}
        | _figures(measured, own, shift)
        for suite, rows in classes.items()
        for method in measured.methods
        if (own := measured.of(method, rows))
    ]


def by_instance(measured: Measurements, shift: float) -> list[Record]:
    """A record for each instance and each method that ran on it."""
    records = []
    for instance, rows in measured.by_instance.items():
        best = measured.best[instance]
        # The LOLIB value plus half the distance is constant, which gives the best known value.
        totals = (
            row.value + (row.distance - best) / 2
            for row in rows
            if row.value is not None and row.distance is not None
        )
        about: Record = {"instance": instance, "suite": rows[0].suite, "items": rows[0].items}
        about |= {"best_known": _whole(best), "best_known_value": _whole(next(totals, None))}
        for method in measured.methods:
            if own := measured.of(method, rows):
                distances = [row.distance for row in own if row.distance is not None]
                values = [row.value for row in own if row.value is not None]
                found = {
                    "mean_distance": _whole(_mean(distances)),
                    "mean_value": _whole(_mean(values)),
                    "best_distance": min(distances, default=None),
                    "sd_distance": _deviation(distances),
                    "best_value": max(values, default=None),
                    "sd_value": _deviation(values),
                }
                records.append(about | {"method": method} | found | _figures(measured, own, shift))
    return records


def _figures(measured: Measurements, rows: list[Row], shift: float) -> Record:
    """One method's statistics. Failed runs count in the shares, integral and shifted mean."""
    done = [row for row in rows if row.distance is not None]
    gaps = [measured.gap(row) for row in done]
    over_seeds = defaultdict(list)
    for row in done:
        if math.isfinite(above := measured.excess(row)):
            over_seeds[row.instance].append(above)
    excesses = [above for own in over_seeds.values() for above in own]
    exact = rows[0].method in measured.exact
    return {
        "runs": len(rows),
        "failed": len(rows) - len(done),
        "reached_best": gaps.count(0) / len(rows),
        "proved": sum(row.status == "optimal" for row in done) / len(rows),
        "mean_gap": _mean(gaps),
        "worst_gap": max(gaps, default=None),
        "mean_seconds": _mean(row.seconds for row in done),
        "mean_excess": _mean(excesses),
        "worst_excess": max(excesses, default=None),
        "primal_integral": _mean(map(measured.integral, rows)),
        "shifted_mean_seconds": measured.shifted_mean(rows, shift) if exact else None,
        "best_excess": _mean(map(min, over_seeds.values())),
        "sd_excess": _mean(map(_deviation, over_seeds.values())),
    }


def _mean(values: Iterable[float | None]) -> float | None:
    given = [value for value in values if value is not None]
    return fmean(given) if given else None


def _deviation(values: list[float]) -> float | None:
    """The sample standard deviation, which one value does not have."""
    return stdev(values) if len(values) > 1 else None


def _whole(value: float | None) -> float | None:
    return None if value is None or math.isinf(value) else int_if_whole(value)
