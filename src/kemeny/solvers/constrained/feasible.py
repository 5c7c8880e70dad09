"""Find a ranking that meets the constraints, or a few constraints that conflict.

Costs play no part. List scheduling settles most cases, and CP-SAT decides the rest.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress, pairwise
from typing import Any, TypeVar

import numpy as np

from kemeny.mip.backends import cpsat
from kemeny.problem.constraints import Constraints
from kemeny.problem.requirements import Requirement, conflict_error
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array

T = TypeVar("T")

_CONFLICT_SECONDS = 10


def nearest_ranking(constraints: Constraints, near: Array) -> Array:
    """A ranking close to ``near`` that tries to meet the constraints. The caller must check it.

    It is sure to meet pairs with levels, and any feasible limits on disjoint groups.
    """
    ranks = constraints.repaired(near)
    if not constraints.allow_strict or not constraints.positional:
        return constraints.layered(ranks)
    order, size = ranks.argsort(), constraints.size
    earliest, latest = np.ones(size, np.int64), np.full(size, size)
    for item, first, last in constraints.places:
        earliest[item], latest[item] = max(earliest[item], first), min(latest[item], last)
    # A group's members keep their order, as far as their places allow.
    order = order[ranks.clip(earliest, latest)[order].argsort(kind="stable")]
    for group in constraints.groups.values():
        members, (fewest, most) = order[group.members[order]], group.outsiders_ahead()
        among_members = np.arange(1, len(members) + 1)
        earliest[members] = np.maximum(earliest[members], among_members + fewest)
        latest[members] = np.minimum(latest[members], among_members + most)
    pairs = sorted(constraints.ahead, key=lambda pair: ranks[pair[0]])
    for i, j in pairs:
        earliest[j] = max(earliest[j], earliest[i] + 1)
    for i, j in reversed(pairs):
        latest[i] = min(latest[i], latest[j] - 1)
    return _scheduled(ranks.argsort(), earliest, latest)


def _scheduled(waiting: Array, earliest: Array, latest: Array) -> Array:
    """Ranks: each place goes to the first of ``waiting`` that may have it and makes none late."""
    size = len(waiting)
    ranks = np.zeros(size, np.int64)
    for place in range(1, size + 1):
        # Hall's condition: if the items due by some place fill all places up to it, one goes now.
        slack = (latest[waiting] - place).clip(min=0)
        due = np.bincount(slack, minlength=len(waiting)).cumsum()
        urgent = slack <= (due > np.arange(len(due))).argmax()
        chosen = (2 * urgent + (earliest[waiting] <= place)).argmax()
        ranks[waiting[chosen]] = place
        waiting = np.delete(waiting, chosen)
    return ranks


def feasible_ranking(constraints: Constraints, near: Array, run: Run) -> Array | None:
    """A ranking that meets the constraints, by CP-SAT; None if time runs out.

    Raises KemenyError, naming a minimal conflict, if there is no such ranking.
    """
    run = replace(run, log=None)
    placement = _Placement(constraints, near)
    outcome = placement.search(run)
    if outcome.values is not None:
        return placement.ranks(outcome.values)
    if outcome.bound < math.inf:
        return None
    run = run.within(_CONFLICT_SECONDS)

    def infeasible(some: list[Requirement]) -> bool:
        subset = Constraints(constraints.size, some)
        if run.expired() or subset.met_by(nearest_ranking(subset, near)):
            return False
        return bool(_Placement(subset, near).search(run.share(0.5)).bound == math.inf)

    raise conflict_error(minimal_conflict(constraints.requirements, infeasible))


def minimal_conflict(constraints: Sequence[T], infeasible: Callable[[list[T]], bool]) -> list[T]:
    """An irreducible infeasible subset, by a deletion filter that drops large blocks first.

    ``infeasible`` may say False where it cannot tell; the subset is then larger than need be.

    >>> minimal_conflict(range(100), lambda some: 3 in some and 70 in some)
    [3, 70]
    """
    kept, block = list(constraints), len(constraints)
    while block > 1:
        block, first = (block + 1) // 2, 0
        while first < len(kept):
            rest = kept[:first] + kept[first + block :]
            if rest and infeasible(rest):
                kept = rest
            else:
                first += block
    return kept


class _Placement:
    """The constraints as a CP-SAT model.

    Only the items in a required pair or range of places get a position variable. The others are
    interchangeable within a *class* of items that are in the same groups, so the model only counts
    how many of each class are in each top k.
    """

    def __init__(self, constraints: Constraints, near: Array) -> None:
        self._model = model = cpsat.library().CpModel()
        self._constraints, self._near, size = constraints, near, constraints.size
        named = {item for pair in constraints.ahead + constraints.tied for item in pair}
        named |= {places.item for places in constraints.places}
        self._positions = {item: model.new_int_var(1, size, "") for item in sorted(named)}
        model.add_all_different(self._positions.values())
        # The level of each position from 0 to m + 1.
        self._levels: list[Any] = list(range(size + 2))
        level_of = self._positions if constraints.allow_strict else self._add_levels()
        for i, j in constraints.ahead:
            model.add(level_of[i] < level_of[j])
        for i, j in constraints.tied:
            model.add(level_of[i] == level_of[j])
        for item, first, last in constraints.places:
            model.add(level_of[item] > self._levels[first - 1])
            model.add(level_of[item] < self._levels[last + 1])
        for item, position in self._positions.items():
            model.add_hint(position, int(near[item]))

        classes: dict[tuple[bool, ...], list[int]] = {}
        for item in near.argsort(kind="stable").tolist():
            if item not in named:
                key = tuple(item in group for group in constraints.groups)
                classes.setdefault(key, []).append(item)
        self._classes = list(classes.values())
        quotas = {quota.cutoff for quota in constraints.quotas}
        cutoffs = range(size + 1) if constraints.proportions else sorted({0, *quotas, size})
        self._counts = [self._add_cutoff(k, near) for k in cutoffs]
        for upper, lower in pairwise(self._counts):
            for fewer, more in zip(upper, lower, strict=True):
                model.add(fewer <= more)

    def _add_levels(self) -> dict[int, Any]:
        """Let neighbouring positions share a level. Returns the named items' levels."""
        model, size, levels = self._model, self._constraints.size, self._levels
        for position in range(2, size + 1):
            levels[position] = model.new_int_var(1, position, "")
            model.add_linear_constraint(levels[position] - levels[position - 1], 0, 1)
        model.add_linear_constraint(levels[size], *(self._constraints.tiers or (1, size)))
        level_of = {item: model.new_int_var(1, size, "") for item in self._positions}
        for item, position in self._positions.items():
            model.add_element(position, levels, level_of[item])
        return level_of

    def _add_cutoff(self, k: int, near: Array) -> list[Any]:
        """Variables for how many of each class, and then of each named item, are in the top k."""
        model = self._model
        model.add(self._levels[k] < self._levels[k + 1])
        counts = [model.new_int_var(0, min(k, len(items)), "") for items in self._classes]
        for count, items in zip(counts, self._classes, strict=True):
            model.add_hint(count, int((near[items] <= k).sum()))
        for position in self._positions.values():
            counts.append(inside := model.new_bool_var(""))
            model.add(position <= k).only_enforce_if(inside)
            model.add(position > k).only_enforce_if(~inside)
        model.add(sum(counts) == k)
        examples = [*(items[0] for items in self._classes), *self._positions]
        for members, least, most in self._constraints.groups.values():
            total = sum(compress(counts, members[examples]))
            model.add_linear_constraint(total, int(least[k]), int(most[k]))
        return counts

    def search(self, run: Run) -> Any:
        return cpsat.search(self._model, run, linearization_level=1)

    def ranks(self, values: Array) -> Array:
        """The ranking of a solution. Between two cutoffs, unnamed items keep their order."""
        size = self._constraints.size
        positions, band = np.zeros((2, size), np.int64)
        for item, position in self._positions.items():
            positions[item] = values[position.index]
        for number, items in enumerate(self._classes):
            counts = values[[at_cutoff[number].index for at_cutoff in self._counts]]
            band[items] = counts.searchsorted(np.arange(len(items)), side="right")
        order = np.lexsort((self._near, band))
        positions[order[positions[order] == 0]] = np.setdiff1d(np.arange(1, size + 1), positions)
        levels = [one if isinstance(one, int) else values[one.index] for one in self._levels]
        ranks: Array = np.array(levels, np.int64)[positions]
        return ranks
