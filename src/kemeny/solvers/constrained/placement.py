"""Find some ranking that meets places and quotas, or show that there is none.

Costs play no part, so a small model will do: CP-SAT seats only the items that are named.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.model.constraints import Constraints
from kemeny.model.requirements import Quota, Requirement
from kemeny.solvers.backends import cpsat
from kemeny.solvers.constrained.conflict import conflict
from kemeny.solvers.protocol import Run
from kemeny.support.arrays import Array, strict_ranks
from kemeny.support.errors import KemenyError
from kemeny.support.spelling import spell
from kemeny.support.text import printable

Tiers = tuple[int, int]

_CONFLICT_SECONDS = 10


def placed(constraints: Constraints, near: Array, ties: bool, run: Run) -> Array | None:
    """A ranking that meets the constraints, with the other items in the order of ``near``.

    None if time ran out. Raises KemenyError, naming a conflict, if there is no such ranking.
    """
    run = replace(run, log=None)
    demands: list[Requirement | Tiers] = [*constraints.requirements]
    demands += [] if constraints.tiers is None else [constraints.tiers]
    seating = _Seating(demands, near, ties)
    outcome = cpsat.search(seating.model, run)
    if outcome.bound < math.inf:
        return None if outcome.values is None else seating.ranks(outcome.values)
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
    """Each named item has a seat from 1 to m, and each seat a level."""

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
        for line, top in self._tops.items():
            # These follow from the seats, but only by counting.
            model.add_linear_constraint(sum(top.values()), len(top) - (size - line), line)

    def ranks(self, values: Array) -> Array:
        """The ranking that a solution stands for."""
        seats = np.zeros(self._size, np.int64)
        for item, seat in self._seats.items():
            seats[item] = values[seat.index]
        others = [item for item in self._near.argsort() if item not in self._seats]
        seats[others] = np.setdiff1d(np.arange(1, self._size + 1), seats)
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
        top = self._tops.setdefault(line, {})
        for item in quota.items:
            if item not in top:
                top[item] = model.new_bool_var("")
                model.add(self._seat(item) <= line).only_enforce_if(top[item])
                model.add(self._seat(item) > line).only_enforce_if(~top[item])
        model.add_linear_constraint(sum(top[item] for item in quota.items), quota.least, quota.most)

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
