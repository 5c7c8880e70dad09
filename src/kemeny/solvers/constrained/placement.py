"""Find some ranking that meets places and quotas, or show that there is none.

Costs play no part, so a small model will do: CP-SAT seats only the items that are named, and of
one that is only in quotas it asks no more than which tops it is in.
"""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import Any

import numpy as np

from kemeny.mip.backends import cpsat
from kemeny.problem.constraints import Constraints
from kemeny.problem.requirements import Quota, Requirement
from kemeny.problem.run import Run
from kemeny.solvers.constrained.conflict import conflict
from kemeny.utils.arrays import Array, strict_ranks
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import printable

Tiers = tuple[int, int]

_CONFLICT_SECONDS = 10
# CP-SAT's own measure of work, for a better first ranking.
_EFFORT = 0.2


def placed(constraints: Constraints, near: Array, ties: bool, run: Run) -> Array | None:
    """A ranking that meets the constraints, with the other items in the order of ``near``.

    None if time ran out. Raises KemenyError, naming a conflict, if there is no such ranking.
    """
    run = replace(run, log=None)
    demands: list[Requirement | Tiers] = [*constraints.requirements]
    demands += [] if constraints.tiers is None else [constraints.tiers]
    seating = _Seating(demands, near, ties)
    outcome = cpsat.search(seating.model, run)
    if outcome.values is not None:
        seating.prefer_near()
        nearer = cpsat.search(seating.model, run.share(0.2), max_deterministic_time=_EFFORT)
        return seating.ranks(outcome.values if nearer.values is None else nearer.values)
    if outcome.bound < math.inf:
        return None
    run = run.within(_CONFLICT_SECONDS)

    def impossible(some: list[Requirement | Tiers]) -> bool:
        if run.expired():
            return False
        return cpsat.search(_Seating(some, near, ties).model, run.share(0.5)).bound == math.inf

    lines = [f"  {_described(one)}" for one in conflict(demands, impossible)]
    these = "this requirement" if len(lines) == 1 else "these requirements together"
    raise KemenyError("\n".join([f"No ranking meets {these}:", *lines]))


def _described(demand: Requirement | Tiers) -> str:
    if isinstance(demand, Requirement):
        return printable(demand.text)
    return spell(levels=demand[1]) if demand[0] == demand[1] else spell(max_levels=demand[1])


class _Seating:
    """Items have seats from 1 to m, and each seat a level."""

    def __init__(self, demands: Sequence[Requirement | Tiers], near: Array, ties: bool) -> None:
        self.model = model = cpsat.library().CpModel()
        self._near, self._size = strict_ranks(near), len(near)
        self._seats: dict[int, Any] = {}
        self._item_levels: dict[int, Any] = {}
        self._tops: dict[int, dict[int, Any]] = {}
        # Breaking a tie harms no place or quota, so ties matter only where they are demanded.
        self._weak = ties and any(not isinstance(d, Requirement) or d.tied for d in demands)
        size = self._size
        # With a level before the first seat and one after the last.
        self._levels: list[Any] = list(range(size + 2))
        if self._weak:
            self._levels[2:-1] = [model.new_int_var(1, seat, "") for seat in range(2, size + 1)]
            for seat in range(1, size):
                model.add_linear_constraint(self._levels[seat + 1] - self._levels[seat], 0, 1)
        for demand in demands:
            if isinstance(demand, Requirement):
                self._require(demand)
            else:
                model.add_linear_constraint(self._levels[size], *demand)
        model.add_all_different(self._seats.values())
        self._share_bands()

    def prefer_near(self) -> None:
        """Ask that each top take the items that are earliest in ``near``."""
        tops = ((line, *entry) for line, top in self._tops.items() for entry in top.items())
        self.model.minimize(sum(int(2 * (self._near[item] - k) - 1) * y for k, item, y in tops))

    def ranks(self, values: Array) -> Array:
        """The ranking that a solution stands for."""
        seats = np.zeros(self._size, np.int64)
        for item, seat in self._seats.items():
            seats[item] = values[seat.index]
        free = np.setdiff1d(np.arange(1, self._size + 1), seats).tolist()
        lines, in_quotas = sorted(self._tops), {i for top in self._tops.values() for i in top}
        # Each takes the first free seat of its band; then those that nobody named fill the rest.
        for item in sorted(
            np.flatnonzero(seats == 0).tolist(), key=lambda i: (i not in in_quotas, self._near[i])
        ):
            above = [
                k for k in lines if item in in_quotas and not values[self._tops[k][item].index]
            ]
            seats[item] = free.pop(bisect(free, max(above, default=0)))
        levels = [one if isinstance(one, int) else values[one.index] for one in self._levels]
        result: Array = np.array(levels, np.int64)[seats]
        return result

    def _require(self, one: Requirement) -> None:
        for i, j in one.ahead:
            self.model.add(self._level(i) < self._level(j))
        for i, j in one.tied:
            self.model.add(self._level(i) == self._level(j))
        if one.places is not None:
            item, first, last = one.places
            self.model.add_linear_constraint(self._seat(item), first, last)
            self.model.add(self._level(item) > self._levels[first - 1])
            self.model.add(self._level(item) < self._levels[last + 1])
        if one.quota is not None:
            self._require_quota(one.quota)

    def _require_quota(self, quota: Quota) -> None:
        model, line = self.model, quota.line
        model.add(self._levels[line] < self._levels[line + 1])
        inside = sum(self._in_top(item, line) for item in quota.items)
        model.add_linear_constraint(inside, quota.least, quota.most)

    def _share_bands(self) -> None:
        """Put every named item between two lines, and no more there than there are seats."""
        model, lines = self.model, sorted(self._tops)
        items = sorted({*self._seats, *(item for top in self._tops.values() for item in top)})
        counts = [sum(self._in_top(item, line) for item in items) for line in lines]
        borders = [(0, 0), *zip(lines, counts, strict=True), (self._size, len(items))]
        for (upper, above), (lower, within) in pairwise(borders):
            model.add(within - above <= lower - upper)
        for item in items:
            for upper, lower in pairwise(lines):
                model.add_implication(self._tops[upper][item], self._tops[lower][item])
        for line, (item, seat) in product(lines, self._seats.items()):
            model.add(seat <= line).only_enforce_if(self._tops[line][item])
            model.add(seat > line).only_enforce_if(~self._tops[line][item])

    def _in_top(self, item: int, line: int) -> Any:
        top = self._tops.setdefault(line, {})
        if item not in top:
            top[item] = self.model.new_bool_var("")
        return top[item]

    def _seat(self, item: int) -> Any:
        if item not in self._seats:
            self._seats[item] = self.model.new_int_var(1, self._size, "")
            self.model.add_hint(self._seats[item], int(self._near[item]))
        return self._seats[item]

    def _level(self, item: int) -> Any:
        if not self._weak:
            return self._seat(item)
        if item not in self._item_levels:
            self._item_levels[item] = self.model.new_int_var(1, self._size, "")
            self.model.add_element(self._seat(item), self._levels, self._item_levels[item])
        return self._item_levels[item]
