"""Local search under any rows and objective, by moving one item at a time."""

import numpy as np

from kemeny.mip.completion import Completion
from kemeny.mip.rows import ConstraintMatrix
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, dense_ranks

# Rows × items² is the work of one pass. Past this the search is skipped.
_MOST_WORK = 5e7
_MOST_PASSES = 40
_PENALTY_GROWTH = 3


class Descent:
    """Penalises violated rows, and raises the penalty each pass, so cheap repairs come first."""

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
