"""What each run achieved, measured against the best that is known for its instance."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from kemeny.bench.runs import Row, excess, gap
from kemeny.instances.manifest import registry
from kemeny.solvers.table import METHODS
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

# Stands for a failed run where the ranks and tests need a number: worse than any other.
WORST = 1e12


class Measurements:
    """Runs by instance and method. ``by`` is what the ranks and tests go by.

    A method that ran under several conditions is as many methods here, each with its own label.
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
        """The methods that set out to prove. A user's counts as one if it has proved something."""
        exact = []
        for method in self.methods:
            known = METHODS.get(method.partition("[")[0].partition(" (")[0].strip())
            if known.exact if known else any(row.status == "optimal" for row in self.of(method)):
                exact.append(method)
        return exact

    def gap(self, row: Row) -> float:
        """(distance − best) / distance; 1 for a failed run."""
        return 1.0 if row.distance is None else gap(row.distance, self.best[row.instance])

    def excess(self, row: Row, distance: float | None = None) -> float:
        """(distance − best) / best, at the run's end by default. Infinite where there is none."""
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
        """The primal integral: the gap, which is 1 before any ranking, over the time limit."""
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
        """The mean of what the comparison goes by."""
        measure = getattr(self, self.by)
        # Rounded, so that equal gaps averaged over different numbers of seeds stay equal.
        return min(WORST, round(math.fsum(map(measure, rows)) / len(rows), 14))

    @cached_property
    def means(self) -> Array:
        """Instances × methods, averaged over seeds, for the instances that every method ran on."""
        cells = ([self.of(m, rows) for m in self.methods] for rows in self.by_instance.values())
        table = [list(map(self.mean, own)) for own in cells if all(own)]
        return np.array(table).reshape(-1, len(self.methods))


def _under_one_name(rows: list[Row]) -> list[Row]:
    """An instance that is here under both its names is one instance."""
    names = {row.instance for row in rows}
    listed = [registry()[name] for name in names & registry().keys()]
    present = {one.former_name: one.name for one in listed if one.name != one.former_name}
    return [replace(row, instance=present.get(row.instance, row.instance)) for row in rows]


def _kept_apart(rows: list[Row]) -> list[Row]:
    """The rows, with whatever differs between runs of one method added to its name."""
    variants = defaultdict(set)
    for row in rows:
        variants[row.method].add(row.conditions)
    differs = {
        method: [len(set(values)) > 1 for values in zip(*own, strict=True)]
        for method, own in variants.items()
    }
    labels: dict[tuple[object, ...], str] = {}
    for row in rows:
        if (key := (row.method, *row.conditions)) not in labels:
            label = _label(row, *differs[row.method])
            # Another method may have been typed just so.
            while label in labels.values() or (label != row.method and label in variants):
                label += "'"
            labels[key] = label
    return [replace(row, method=labels[row.method, *row.conditions]) for row in rows]


def _label(row: Row, options: bool, time_limit: bool, threads: bool) -> str:
    name = row.method
    if options and row.options:
        name = f"{name.partition('[')[0]}[{row.options}]"
    limits = []
    if time_limit and row.time_limit is not None:
        limits.append(f"{row.time_limit:g} s")
    if threads and row.threads is not None:
        limits.append(f"{row.threads:g} thread{'s' * (row.threads != 1)}")
    return f"{name} ({', '.join(limits)})" if limits else name
