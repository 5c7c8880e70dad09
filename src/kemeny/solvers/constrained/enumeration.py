"""Close the gap on the worst judge by trying every ranking that the LP's duals leave possible.

Where judges hardly agree, the last units are a matter of balancing their distances, which branching
on pairs resolves slowly. But with the judges weighted by their duals, a ranking that leaves none
far off must be nearly optimal, and a diagram holds all of those.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from kemeny.mip.linear_ordering import OrderingModel
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.solvers.constrained.diagram import MOST_ITEMS, Diagrams, TooLargeError
from kemeny.solvers.constrained.paths import rankings_within
from kemeny.utils.arrays import Array

# Below this size a back end is done before the kernels are loaded.
_FEWEST_ITEMS = 16
# The weights add up to about this, and no distance exceeds the next: so floats hold sums exactly.
_WEIGHT = 2**16
_LARGEST_DISTANCE = 2**32
_MIXES = 1_024
_SPREAD = 0.35
_STEPS_TO_THE_BEST = 16


def can_enumerate(base: OrderingModel, judges: Array) -> bool:
    """Whether the model is the plain one, in whole numbers, and of a size for a diagram."""
    largest = max(judges.sum(axis=1).max(), base.objective.costs.sum())
    plain = not base.rows.size and base.layout.width == base.layout.first_extra
    sized = _FEWEST_ITEMS <= base.layout.size <= MOST_ITEMS and largest <= _LARGEST_DISTANCE
    return plain and sized and base.whole


class Enumeration:
    """A search from a known ranking. Its distances are each judge's, and last the total.

    Attributes
    ----------
    ranks, distances
        The best ranking so far.
    bound
        No ranking has a smaller worst distance, in the judges' unit.
    proved
        Whether no ranking is better, by its worst distance or then by its total.
    """

    def __init__(self, base: OrderingModel, judges: Array, ranks: Array, run: Run) -> None:
        rows = np.vstack([judges, base.objective.costs]).astype(float)
        size, self._ties, self._run = base.layout.size, base.ties, run
        self._before, self._tie = rows.reshape(-1, 2, size, size).swapaxes(0, 1)
        self.ranks, self.distances = ranks, rows @ base.layout.point(ranks)
        self.bound, self.proved = 0, False

    @property
    def worst(self) -> int:
        """The best ranking's worst distance."""
        return int(self.distances[:-1].max())

    def search(self, duals: Array) -> None:
        """Go as far as the time and the memory allow. Any duals of the judges give true results."""
        if not duals.any():
            return
        weights = np.append(np.rint(_WEIGHT * duals / duals.sum()), 0)
        before, tie = (np.tensordot(weights, costs, 1) for costs in (self._before, self._tie))
        problem = Problem(before.astype(np.int64), (tie + tie.T).astype(np.int64), self._ties)
        if problem.needs_ties:
            return
        diagrams = Diagrams(problem, self._run)
        self.bound = -(-diagrams.bound // int(weights.sum()))
        with contextlib.suppress(TooLargeError):
            # The work grows so fast with the limit that all the lower ones come almost free.
            step = max(1, (self.worst - self.bound) // _STEPS_TO_THE_BEST)
            while self.bound < self.worst:
                most = min(self.bound + step, self.worst) - 1
                self._lower_worst(diagrams, weights, most)
                self.bound = min(most + 1, self.worst)
            self._lower_total(diagrams, weights)
            self.proved = True

    def _lower_worst(self, diagrams: Diagrams, weights: Array, most: int) -> None:
        mixes = self._mixes(weights, total=False)
        for parity in self._parities():
            limits = self._limits(min(most, self.worst - 1), parity, _LARGEST_DISTANCE)
            for found in self._within(diagrams, mixes, limits):
                self.ranks, self.distances = found
                if self.worst == self.bound:
                    return
                limits[:] = self._limits(self.worst - 1, parity, _LARGEST_DISTANCE)

    def _lower_total(self, diagrams: Diagrams, weights: Array) -> None:
        mixes = self._mixes(weights, total=True)
        for parity in self._parities():
            limits = self._limits(self.worst, parity, self.distances[-1] - 1)
            for found in self._within(diagrams, mixes, limits):
                self.ranks, self.distances = found
                limits[-1] = self.distances[-1] - 1

    def _within(
        self, diagrams: Diagrams, mixes: Array, limits: Array
    ) -> Iterator[tuple[Array, Array]]:
        diagram = diagrams.within(int(limits @ mixes[:, 0]), self._run)
        if diagram is not None:
            costs = diagram.costs(self._before, self._tie)
            yield from rankings_within(diagram, costs, mixes, limits, self._run)

    def _parities(self) -> tuple[int, ...]:
        return (0, 1) if self._swaps().any() else (0,)

    def _swaps(self) -> Array:
        """By how much every swap changes each distance; 0 if that varies, or there are ties."""
        i, j = np.triu_indices(self._before.shape[1], 1)
        changes = np.abs(self._before[:, i, j] - self._before[:, j, i])
        swaps: Array = changes[:, 0] * (changes == changes[:, :1]).all(axis=1) * (not self._ties)
        return swaps

    def _limits(self, worst: int, parity: int, total: float) -> Array:
        """The greatest distances within these that an even or an odd permutation can have."""
        limits = np.append(np.full(len(self._before) - 1, worst), float(total))
        swaps = self._swaps()
        known = np.triu(self._before, 1).sum(axis=(1, 2)) + parity * swaps
        limits -= (limits - known) % (2 * swaps).clip(min=1)
        return limits

    def _mixes(self, weights: Array, *, total: bool) -> Array:
        """The weights, and many near them. With ``total``, half lean on the total distance."""
        rng, used = self._run.rng(), weights[:-1] > 0
        typical, shape = weights.sum() / used.sum(), (len(used), _MIXES)
        noise = rng.normal(0, _SPREAD * typical, shape) * rng.uniform(0.3, 1, _MIXES)
        noise *= used[:, None] | (rng.random(shape) * (~used).sum() < 2)
        leaning = rng.uniform(-typical, typical, _MIXES).clip(min=0) * total
        per_judge = max(self.distances[-1], 1) / max(self.distances[:-1].sum(), 1)
        mixes = np.vstack([weights[:-1, None] + noise - leaning, leaning / per_judge])
        return np.column_stack([weights, np.rint(mixes).clip(0, _WEIGHT)])
