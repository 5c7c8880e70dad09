"""Prove the worst judge's distance by enumerating the rankings that could still be better.

Where judges hardly agree, branching on pairs closes the last units of the gap slowly. But weight
the judges by their LP duals: a ranking with a small worst distance is then nearly optimal for that
ordinary Kemeny problem, and a decision diagram holds all such rankings (models/worst.md).
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from kemeny.mip.ordering_model import OrderingModel
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.solvers.constrained.diagram import MOST_ITEMS, DiagramBuilder, TooLargeError
from kemeny.solvers.constrained.paths import rankings_within
from kemeny.utils.arrays import Array

# Below this size a back end is done before the kernels are loaded.
_FEWEST_ITEMS = 16
# The weights' total and the largest distance allowed, so that floats hold every sum exactly.
_WEIGHT = 2**16
_LARGEST_DISTANCE = 2**32
_SURROGATES = 1_024
_SPREAD = 0.35
_STEPS_TO_THE_BEST = 16


def can_enumerate(base: OrderingModel, judges: Array) -> bool:
    """Whether the model has no constraints, whole costs, and a size that suits a diagram."""
    largest = max(judges.sum(axis=1).max(), base.objective.costs.sum())
    plain = not base.rows.size and base.index.width == base.index.first_auxiliary
    sized = _FEWEST_ITEMS <= base.index.size <= MOST_ITEMS and largest <= _LARGEST_DISTANCE
    return plain and sized and base.whole


class WorstEnumeration:
    """The enumeration, from a known ranking. ``judges`` has a row of whole pair costs for each.

    Attributes
    ----------
    ranks, distances
        The incumbent, and its distance to each judge followed by its total distance.
    bound
        No ranking has a smaller worst distance, in the judges' unit.
    proved
        Whether no ranking is better, by its worst distance or then by its total.
    """

    def __init__(self, base: OrderingModel, judges: Array, ranks: Array, run: Run) -> None:
        rows = np.vstack([judges, base.objective.costs]).astype(float)
        size, self._ties, self._run = base.index.size, base.ties, run
        self._before, self._tie = rows.reshape(-1, 2, size, size).swapaxes(0, 1)
        self.ranks, self.distances = ranks, rows @ base.index.point(ranks)
        self.bound, self.proved = 0, False

    @property
    def worst(self) -> int:
        """The best ranking's worst distance."""
        return int(self.distances[:-1].max())

    def search(self, duals: Array) -> None:
        """Enumerate until a proof, or until time or memory runs out. Any duals >= 0 are valid."""
        if not duals.any():
            return
        weights = np.append(np.rint(_WEIGHT * duals / duals.sum()), 0)
        before, tie = (np.tensordot(weights, costs, 1) for costs in (self._before, self._tie))
        problem = Problem(before.astype(np.int64), (tie + tie.T).astype(np.int64), self._ties)
        if problem.needs_ties:
            return
        builder = DiagramBuilder(problem, self._run)
        self.bound = -(-builder.bound // int(weights.sum()))
        with contextlib.suppress(TooLargeError):
            # Raise the limit in steps: the work grows so fast with it that the last step dominates.
            step = max(1, (self.worst - self.bound) // _STEPS_TO_THE_BEST)
            while self.bound < self.worst:
                most = min(self.bound + step, self.worst) - 1
                self._lower_worst(builder, weights, most)
                self.bound = min(most + 1, self.worst)
            self._lower_total(builder, weights)
            self.proved = True

    def _lower_worst(self, builder: DiagramBuilder, weights: Array, most: int) -> None:
        surrogates = self._surrogates(weights, total=False)
        for parity in self._parities():
            limits = self._limits(min(most, self.worst - 1), parity, _LARGEST_DISTANCE)
            for found in self._within(builder, surrogates, limits):
                self.ranks, self.distances = found
                if self.worst == self.bound:
                    return
                limits[:] = self._limits(self.worst - 1, parity, _LARGEST_DISTANCE)

    def _lower_total(self, builder: DiagramBuilder, weights: Array) -> None:
        surrogates = self._surrogates(weights, total=True)
        for parity in self._parities():
            limits = self._limits(self.worst, parity, self.distances[-1] - 1)
            for found in self._within(builder, surrogates, limits):
                self.ranks, self.distances = found
                limits[-1] = self.distances[-1] - 1

    def _within(
        self, builder: DiagramBuilder, surrogates: Array, limits: Array
    ) -> Iterator[tuple[Array, Array]]:
        diagram = builder.within(int(limits @ surrogates[:, 0]), self._run)
        if diagram is not None:
            costs = diagram.costs(self._before, self._tie)
            yield from rankings_within(diagram, costs, surrogates, limits, self._run)

    def _parities(self) -> tuple[int, ...]:
        return (0, 1) if self._swaps().any() else (0,)

    def _swaps(self) -> Array:
        """By how much every swap changes each distance; 0 if that varies, or there are ties."""
        i, j = np.triu_indices(self._before.shape[1], 1)
        changes = np.abs(self._before[:, i, j] - self._before[:, j, i])
        swaps: Array = changes[:, 0] * (changes == changes[:, :1]).all(axis=1) * (not self._ties)
        return swaps

    def _limits(self, worst: int, parity: int, total: float) -> Array:
        """The limits, rounded down to distances that a permutation of this parity can have."""
        limits = np.append(np.full(len(self._before) - 1, worst), float(total))
        swaps = self._swaps()
        known = np.triu(self._before, 1).sum(axis=(1, 2)) + parity * swaps
        limits -= (limits - known) % (2 * swaps).clip(min=1)
        return limits

    def _surrogates(self, weights: Array, *, total: bool) -> Array:
        """The weights and random ones near them. With ``total``, half also weight the total."""
        rng, used = self._run.rng(), weights[:-1] > 0
        typical, shape = weights.sum() / used.sum(), (len(used), _SURROGATES)
        noise = rng.normal(0, _SPREAD * typical, shape) * rng.uniform(0.3, 1, _SURROGATES)
        noise *= used[:, None] | (rng.random(shape) * (~used).sum() < 2)
        leaning = rng.uniform(-typical, typical, _SURROGATES).clip(min=0) * total
        per_judge = max(self.distances[-1], 1) / max(self.distances[:-1].sum(), 1)
        surrogates = np.vstack([weights[:-1, None] + noise - leaning, leaning / per_judge])
        return np.column_stack([weights, np.rint(surrogates).clip(0, _WEIGHT)])
