"""One run of a benchmark, how far it is from the best, and the cross-check of many."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from kemeny.utils.errors import SolverError
from kemeny.utils.text import number

# Seconds, distance and lower bound, at each improvement. The bound is None where there was none.
Trace = tuple[tuple[float, float, float | None], ...]

FORMAT = 3
MISCOUNTED = "the distance is miscounted"


@dataclass(frozen=True)
class Row:
    """One run: a row of the file, as docs/bench.md describes it.

    A failed run has an ``error`` and no distance. ``problem`` is a digest of the data and its
    options, which a resumed benchmark must match. Each format only adds columns at the end.
    """

    instance: str
    method: str
    seed: int
    distance: float | None
    lower_bound: float | None
    status: str
    seconds: float | None
    best_known: float | None = None
    gap: float | None = None
    items: int | None = None
    time_limit: float | None = None
    threads: int | None = None
    options: str = ""
    problem: str = ""
    error: str = ""
    versions: str = ""
    format: int = FORMAT
    excess: float | None = None
    value: float | None = None
    suite: str = ""
    trace: Trace = ()
    shuffled: bool = False
    exact: bool | None = None
    nodes: int | None = None
    root_bound: float | None = None
    ranking: list[list[str]] | None = None

    @property
    def key(self) -> tuple[str, str, int]:
        return self.instance, self.method, self.seed

    @property
    def conditions(self) -> tuple[str, float | None, int | None, bool]:
        """What two runs of a method must share if they are to be pooled."""
        return self.options, self.time_limit, self.threads, self.shuffled

    def record(self) -> dict[str, Any]:
        """The run as plain data, by column."""
        trace = [list(point) for point in self.trace]
        return {name: getattr(self, name) for name in HEADER} | {"trace": trace}


HEADER = [field.name for field in fields(Row)]


def same_distance(first: float, second: float) -> bool:
    """Whether two distances are equal: exactly if they are whole, else up to rounding."""
    whole = first % 1 == second % 1 == 0 and max(first, second) < 2**53
    return first == second if whole else math.isclose(first, second, rel_tol=1e-12)


def gap(distance: float, best: float) -> float:
    """How far a distance is above the best, as a share of itself."""
    return 0.0 if not distance or same_distance(distance, best) else 1 - best / distance


def excess(distance: float, best: float) -> float | None:
    """How far a distance is above the best, as a share of the best. None if that is zero."""
    return 0.0 if same_distance(distance, best) else (distance - best) / best if best else None


def cross_check(rows: Iterable[Row], bounds: dict[str, float]) -> None:
    """Raise a SolverError if a run was miscounted, or some distance lies below some bound.

    Two exact methods that disagree are such a case. ``bounds`` are those of the registry.
    """
    distances: dict[str, list[tuple[float, str]]] = {}
    proved = {name: [(bound, "the registry")] for name, bound in bounds.items()}
    faults = []
    for row in rows:
        who = f"{row.method} (seed {row.seed})"
        if row.error.startswith(MISCOUNTED):
            faults.append(f"{row.instance}: {who}: {row.error}.")
        for table, value, source in (
            (distances, row.distance, who),
            (distances, row.best_known, "the best known ranking"),
            (proved, row.lower_bound, who),
        ):
            if value is not None:
                table.setdefault(row.instance, []).append((value, source))
    for instance in sorted(distances.keys() & proved.keys()):
        (distance, finder), (bound, prover) = min(distances[instance]), max(proved[instance])
        if distance < bound and not same_distance(distance, bound):
            faults.append(
                f"{instance}: {finder} has distance {number(distance)}, below the bound "
                f"{number(bound)} of {prover}."
            )
    if faults:
        raise SolverError("\n  ".join(["CROSS-CHECK FAILED: some result here is wrong.", *faults]))
