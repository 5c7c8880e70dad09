"""Local search under constraints: simulated annealing, and a descent for any rows and objective.

Annealing takes strict orders, under required pairs, places, quotas and proportions. A move inserts
an item elsewhere, or swaps two items. Swaps matter because tight quotas forbid most insertions,
while two members of the same groups can always change places. Violations carry a big-M cost, so a
feasible order stays feasible and an infeasible one is repaired first.
"""

import math

import numpy as np

from kemeny.mip.completion import Completion
from kemeny.mip.rows import ConstraintMatrix
from kemeny.problem.constraints import Constraints, PrefixLimits
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.solvers.constrained.feasible import nearest_ranking
from kemeny.utils.arrays import Array, dense_ranks, strict_ranks
from kemeny.utils.jit import draw, helper, kernel, random_state

# The first temperature, as a share of the mean margin of a pair. It falls linearly to 0.
_TEMPERATURE = 0.5
_MOST_MOVES = 30_000_000
_MOVES_PER_CALL = 200_000
_FINE = 2**20
_DOWN, _UP, _SWAP = range(3)

# One pass of `Descent` takes rows × items² steps. Past this many, the descent is skipped.
_MOST_WORK = 5e7
_MOST_PASSES = 40
_PENALTY_GROWTH = 3


@helper
def _recount(
    limits: tuple[Array, ...], order: Array, move: int, first: int, last: int, room: float
) -> int:
    """The rise in the violation of the prefix limits from a move between ``first`` and ``last``.

    Each prefix that ends between those positions loses one item and gains another. The sum stops
    early once it exceeds ``room``. If that is infinite, the counts in ``limits`` are updated too.
    """
    groups_of, members, counts, least, most = limits
    rise = 0
    for k in range(first + 1, last + 1):
        leaving = order[k - 1] if move == _UP else order[first]
        entering = order[k] if move == _DOWN else order[last]
        for item, other, step in ((leaving, entering, -1), (entering, leaving, 1)):
            for slot in range(groups_of.shape[1]):
                group = groups_of[item, slot]
                if group < 0 or members[group, other]:
                    continue
                count, low, high = counts[group, k], least[group, k], most[group, k]
                rise += max(0, low - count - step, count + step - high)
                rise -= max(0, low - count, count - high)
                if room == math.inf:
                    counts[group, k] += step
        if rise > room:
            break
    return rise


@kernel
def _anneal(
    margins: Array,
    limits: tuple[Array, ...],
    order: Array,
    temperatures: Array,
    big_m: float,
    violation: int,
    state: Array,
) -> int:
    """Try one move from each position at each temperature. Returns the violation that is left.

    ``margins[a, b]`` is the rise in cost when a goes from ahead of b to behind it. ``violation``
    is by how much ``order`` misses the prefix limits at first, and each unit costs ``big_m``.
    """
    size = len(order)
    for temperature in temperatures:
        for position in range(size):
            # Lengths have a tail like 1/length², so that a move takes O(log m) on average.
            length = 4 * _FINE // (1 + draw(state, _FINE)) - 3
            move = min(draw(state, 6), _SWAP)
            first = position - length if move == _UP else position
            last = first + length
            if first < 0 or last >= size:
                continue
            upper, lower = order[first], order[last]
            change = margins[upper, lower]
            if move != _UP:
                for k in range(first + 1, last):
                    change += margins[upper, order[k]]
            if move != _DOWN:
                for k in range(first + 1, last):
                    change -= margins[lower, order[k]]
            allowed = -temperature * math.log((1 + draw(state, _FINE)) / _FINE)
            room = (allowed - change) / big_m
            if room + violation < 0:
                continue
            if _recount(limits, order, move, first, last, room + violation) > room:
                continue
            violation += _recount(limits, order, move, first, last, math.inf)
            if move == _DOWN:
                for k in range(first, last):
                    order[k] = order[k + 1]
            elif move == _UP:
                for k in range(last, first, -1):
                    order[k] = order[k - 1]
            if move != _UP:
                order[last] = upper
            if move != _DOWN:
                order[first] = lower
    return violation


class Annealing:
    """Simulated annealing for one problem and its constraints, which must allow a strict order."""

    def __init__(self, problem: Problem, constraints: Constraints, run: Run) -> None:
        size, k = problem.size, np.arange(problem.size + 1)
        before = problem.before if problem.unrounded is None else problem.unrounded[0]
        self._margins = np.ascontiguousarray(before.T - before, float)
        sizes = np.abs(self._margins)
        self._temperature = _TEMPERATURE * float(sizes.mean())
        self._big_m = 50 * size * float(sizes.max()) or 1.0
        for i, j in constraints.ahead:
            self._margins[[i, j], [j, i]] += self._big_m, -self._big_m
        # A range of places is a pair of prefix limits on a group of one.
        groups = [*constraints.groups.values(), PrefixLimits(np.zeros(size, bool), 0 * k, k)]
        for item, first, last in constraints.places:
            groups.append(PrefixLimits(k[:-1] == item, 1 * (k >= last), 1 * (k >= first)))
        self._members, self._least, self._most = map(np.array, zip(*groups, strict=True))
        # Each item's groups, padded with -1.
        numbers = np.where(self._members.T, np.arange(len(groups)), -1)
        self._groups_of = -np.sort(-numbers, axis=1)[:, : self._members.sum(axis=0).max()]
        self._constraints, self._state = constraints, random_state(run.new_rng())
        self._most_sweeps = max(size, min(size**3 // 25, _MOST_MOVES // size))
        self._sweeps = max(size, self._most_sweeps // 64)

    def improve(self, keys: Array, run: Run) -> Array:
        """Anneal from the feasible ranking nearest to the order by these keys.

        Each call is twice as long as the last, up to a limit, so an easy problem pays little.
        """
        sweeps, self._sweeps = self._sweeps, min(2 * self._sweeps, self._most_sweeps)
        return self.anneal(nearest_ranking(self._constraints, keys), sweeps, run)

    def anneal(self, ranks: Array, sweeps: int, run: Run) -> Array:
        """Anneal for ``sweeps`` moves per item, or fewer if time runs short. Returns the ranks."""
        order, size = ranks.argsort(kind="stable"), len(ranks)
        counts = np.pad(self._members[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
        violation = int(np.maximum(self._least - counts, counts - self._most).clip(min=0).sum())
        limits = (self._groups_of, self._members, counts, self._least, self._most)
        temperatures = np.linspace(self._temperature, 0, sweeps)
        done, at_once, half_time = 0, _MOVES_PER_CALL // size, run.remaining() / 2
        while done < sweeps and not run.expired():
            if (left := run.remaining()) < half_time:
                done = max(done, int(sweeps * (1 - left / half_time)))
            some = temperatures[done : done + at_once]
            violation = _anneal.sized(size)(
                self._margins, limits, order, some, self._big_m, violation, self._state
            )
            done += at_once
        return strict_ranks(order.argsort())


class Descent:
    """Local search that penalises violated rows, more each pass, so cheap repairs come first."""

    def __init__(self, completion: Completion) -> None:
        self._completion, self._model = completion, completion.model
        index, costs = self._model.index, self._model.objective.costs
        self._worthwhile = index.size > 1 and completion.rows.size * index.size**2 <= _MOST_WORK
        if self._worthwhile:
            objective = ConstraintMatrix.of(np.arange(index.width)[None], costs, index.width, 0)
            self._matrix = ConstraintMatrix.stacked(
                [objective, completion.rows], index.width
            ).matrix.tocsc()
            self._first_penalty = float(np.abs(objective.matrix.data).mean()) if costs.any() else 1

    def descend(self, ranks: Array, run: Run) -> Array:
        """A local optimum near this ranking. It is sure to be feasible only if this one is."""
        ranks = self._model.ranking(ranks)
        if not self._worthwhile:
            return ranks
        rng, penalty = run.new_rng(), self._first_penalty
        tolerances = self._completion.tolerances(self._model.index.point(ranks))
        for _ in range(_MOST_PASSES):
            totals = self._matrix @ self._model.index.point(ranks)
            # The least penalty at which a rejected move would pay by reducing the violation.
            moved, cheapest_repair = False, np.inf
            for item in rng.permutation(len(ranks)):
                if run.expired():
                    return ranks
                keys, now, changes = self._moves(ranks, item)
                options = totals + changes - changes[now]
                _, user_cost, violation = self._completion.rated(options[:, 1:], tolerances)
                values = options[:, 0] + user_cost
                if not self._model.ties:
                    values[1::2] = np.inf
                price = penalty * violation if violation[now] else np.where(violation, np.inf, 0)
                scores = values + price
                best = int(scores.argmin())
                if scores[best] < scores[now] - 1e-12 * abs(scores[now]):
                    keys[item] = best
                    ranks, totals, moved = dense_ranks(keys), options[best], True
                elif (mends := violation < violation[now] * (1 - 1e-9)).any():
                    prices = (values - values[now])[mends] / (violation[now] - violation[mends])
                    cheapest_repair = min(cheapest_repair, prices.min())
            if not moved and cheapest_repair == np.inf:
                break
            penalty = _PENALTY_GROWTH * (penalty if moved else cheapest_repair)
        return ranks

    def _moves(self, ranks: Array, item: int) -> tuple[Array, int, Array]:
        """The effect of moving an item to each slot, on the objective and on every row.

        Odd slots are the other items' levels, and even slots are the gaps between them. Returns
        the others' slots, the item's present slot, and a slots × (objective, rows) table.
        """
        index, others = self._model.index, np.delete(np.arange(len(ranks)), item)
        levels = dense_ranks(ranks[others]) - 1
        keys = np.insert(2 * levels + 1, item, 0)
        sizes = np.bincount(levels)
        now = 2 * (ranks[item] - 1) + int((ranks[others] == ranks[item]).any())
        columns = [index.ahead(item, others), index.ahead(others, item), index.tied(item, others)]
        columns += [index.top(cutoff) for cutoff in index.cutoffs]
        columns += [np.array([index.first_leader])] if index.leaders else []
        table = self._matrix[:, np.concatenate(columns)].toarray().T
        ahead, behind, tied, *extras = np.split(table, np.cumsum([len(c) for c in columns])[:-1])

        last_places = sizes.cumsum()
        for cutoff, top in zip(index.cutoffs, extras, strict=False):
            # The level that ends at the cutoff stays in the top only if the item comes after it.
            behind += top[others] * (last_places[levels] == cutoff)[:, None]
        order, starts = levels.argsort(kind="stable"), last_places - sizes
        changes = np.zeros((2 * len(sizes) + 1, table.shape[1]))
        changes[1::2] = np.add.reduceat((tied - ahead)[order], starts)
        changes[2::2] = np.add.reduceat((behind - tied)[order], starts)
        changes = changes.cumsum(axis=0)
        own_last_place = np.append(0, last_places.repeat(2)) + 1
        for cutoff, top in zip(index.cutoffs, extras, strict=False):
            changes += top[item] * (own_last_place <= cutoff)[:, None]
        if index.leaders:
            # Rows only count the leaders, and in a gap the item makes one more level.
            changes[::2] += extras[-1][0]
        return keys, now, changes
