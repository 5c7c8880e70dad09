"""Minimise the largest distance to a judge, and among such rankings the total distance."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from kemeny.mip.model_search import ModelSearch, ModelSolution, SolverSettings
from kemeny.mip.ordering_model import Objective, OrderingModel
from kemeny.mip.presolve import ROW_TOLERANCE, whole_multiples
from kemeny.mip.rows import ConstraintMatrix, Variables
from kemeny.problem.costs import JudgeCosts
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Statistics
from kemeny.solvers.constrained.diagram import (
    MOST_ITEMS,
    DiagramBuilder,
    TooLargeError,
    rankings_within,
)
from kemeny.utils.arrays import Array

# Below this size, a back end finishes sooner than the enumeration's kernels load.
_FEWEST_ITEMS = 16
# The weights' total and the largest distance allowed, so that floats hold every sum exactly.
_WEIGHT = 2**16
_LARGEST_DISTANCE = 2**32
_SURROGATES = 1_024
_SPREAD = 0.35
_STEPS_TO_THE_BEST = 16


@dataclass(frozen=True, eq=False)
class JudgeRows:
    """Each judge's distance as a row over the pair variables, in multiples of ``unit``."""

    matrix: Array
    unit: Fraction
    whole: bool

    @classmethod
    def of(cls, judges: JudgeCosts, *, ties: bool) -> "JudgeRows":
        """The rows in whole numbers if possible, and otherwise scaled to a usual size."""
        costs = judges.distinct()
        costs[:, 1] = np.triu(costs[:, 1], 1) * ties
        matrix = costs.reshape(len(costs), -1)
        if fit := whole_multiples(matrix):
            return cls(*fit, whole=True)
        # Solvers' tolerances are absolute, so the scale of the weights must not reach them.
        unit = 2.0 ** (math.frexp(matrix.max())[1] - 10)
        return cls(matrix / unit, Fraction(unit), whole=False)

    def worst(self, point: Array) -> float:
        """The largest distance of a judge, in this unit."""
        return float((self.matrix @ point[: self.matrix.shape[1]]).max())

    def in_users_terms(self, distance: float) -> float:
        """Convert a distance from this unit to the user's."""
        return Objective(np.zeros(0), unit=self.unit).in_users_terms(distance)

    def minimax(self, base: OrderingModel, most: float | None = None) -> OrderingModel:
        """``base`` with a last variable z that no judge's distance exceeds, and z as its objective.

        ``most`` is a worst distance that some solution of ``base`` is known to reach.
        """
        most = float(self.matrix.sum(axis=1).max()) if most is None else most
        index = replace(base.index, user_count=base.index.user_count + 1)
        table = np.column_stack([self._tightened(most), np.full(len(self.matrix), -1)])
        columns = np.append(np.arange(self.matrix.shape[1]), base.index.width)
        rows = ConstraintMatrix.stacked([base.rows, _at_most(table, columns, 0)], index.width)
        upper = most if self.whole else most * (1 + ROW_TOLERANCE)
        last = Variables(np.zeros(1), np.array([upper]), np.array([self.whole]))
        variables = base.user_variables.plus(last)
        objective = Objective(np.append(np.zeros(base.index.width), 1), unit=self.unit)
        return OrderingModel(index, base.ties, objective, rows, variables, cuts=base.cuts)

    def limited(self, base: OrderingModel, most: float) -> OrderingModel:
        """``base`` with no judge's distance above ``most``."""
        side = most if self.whole else most * (1 + ROW_TOLERANCE / 10)
        limits = _at_most(self._tightened(most), np.arange(self.matrix.shape[1]), side)
        return replace(base, rows=ConstraintMatrix.stacked([base.rows, limits]))

    def _tightened(self, most: float) -> Array:
        """The matrix with its coefficients capped: any cost above ``most`` rules its pair out."""
        least_cost = self.matrix.min(initial=1, where=self.matrix > 0)
        return self.matrix.clip(max=most + 1 if self.whole else 2 * most or least_cost)


def _at_most(table: Array, columns: Array, side: float) -> ConstraintMatrix:
    """The rows ``table @ x[columns] <= side``."""
    every = np.broadcast_to(columns, table.shape)
    return ConstraintMatrix.of(every, table, int(columns[-1]) + 1, -np.inf, side)


def minimise_worst(
    base: OrderingModel, costs: JudgeCosts, starts: list[Array], settings: SolverSettings, run: Run
) -> ModelSolution:
    """Minimise the worst distance under the rows of ``base``, and then its objective."""
    index, most, judges = base.index, None, JudgeRows.of(costs, ties=base.ties)
    silent = replace(settings, progress=None)
    if settings.aided:
        total = ModelSearch(base, silent, replace(run, log=None).share(0.3))
        total.start_from(starts)
        if total.ranks is not None:
            starts = [*starts, total.ranks]
            most = judges.worst(index.point(total.ranks))
    search = ModelSearch(judges.minimax(base, most), settings, run.share(0.9))
    search.start_from(starts, relax=False)
    enumerable = settings.backend is None and _can_enumerate(base, judges)
    if enumerable and (ranks := _enumerated(search, base, judges, run)) is not None:
        found = search.found()
        value = judges.in_users_terms(judges.worst(index.point(ranks)))
        return replace(found, ranks=ranks, value=value)
    first = search.solve()
    if first.ranks is None:
        return first

    limited = judges.limited(base, judges.worst(index.point(first.ranks)))
    search = ModelSearch(limited, silent, run)
    search.start_from([first.ranks], relax=settings.backend is None)
    second = search.solve()
    if second.ranks is None:
        second = replace(
            first, user_values=first.user_values[:-1], tolerance=None, statistics=second.statistics
        )
    assert second.ranks is not None

    proved = first.tolerance is not None and second.tolerance is not None
    # A back end that the user chose serves both searches, so it has added up their counts itself.
    earlier = Statistics() if settings.backend else Statistics(0, 0, 0, 0).plus(first.statistics)
    return replace(
        first,
        ranks=second.ranks,
        user_values=second.user_values,
        value=judges.in_users_terms(judges.worst(index.point(second.ranks))),
        tolerance=max(first.tolerance or 0.0, second.tolerance or 0.0) if proved else None,
        statistics=replace(earlier, root_bound=first.statistics.root_bound).plus(second.statistics),
    )


def _enumerated(
    search: ModelSearch, base: OrderingModel, judges: JudgeRows, run: Run
) -> Array | None:
    """The optimum, if enumeration proves its worst and total distance. Updates ``search`` too."""
    model = search.model
    # Rows may have been rescaled, and z's coefficient says by how much.
    duals = np.abs(search.duals() * model.rows.matrix[:, [-1]].toarray()[:, 0])
    if search.incumbent.proved or search.ranks is None:
        return None
    enumeration = WorstEnumeration(base, judges, search.ranks, run.share(0.8))
    enumeration.search(duals)
    search.offer(enumeration.ranks, run)
    search.raise_bound(model.objective.in_own_terms(enumeration.bound * judges.unit))
    return enumeration.ranks if enumeration.proved and search.incumbent.proved else None


def _can_enumerate(base: OrderingModel, judges: JudgeRows) -> bool:
    """Whether the model has no constraints, whole costs, and a size that suits a diagram."""
    largest = max(judges.matrix.sum(axis=1).max(), base.objective.costs.sum())
    plain = not base.rows.size and base.index.width == base.index.first_auxiliary
    sized = _FEWEST_ITEMS <= base.index.size <= MOST_ITEMS and largest <= _LARGEST_DISTANCE
    return plain and sized and judges.whole and base.whole


class WorstEnumeration:
    """Proves the worst distance by enumerating the rankings that could beat a known one.

    Where judges hardly agree, branching closes the last units of the gap slowly. But weight
    the judges by their LP duals: a ranking with a small worst distance is then nearly optimal for
    that ordinary Kemeny problem, and a decision diagram holds all such rankings (models/worst.md).

    Attributes
    ----------
    ranks, distances
        The incumbent, and its distance to each judge followed by its total distance.
    bound
        No ranking has a smaller worst distance, in the judges' unit.
    proved
        Whether no ranking is better, by its worst distance or then by its total.
    """

    def __init__(self, base: OrderingModel, judges: JudgeRows, ranks: Array, run: Run) -> None:
        rows = np.vstack([judges.matrix, base.objective.costs]).astype(float)
        size, self._ties, self._run = base.index.size, base.ties, run
        self._before, self._tie = rows.reshape(-1, 2, size, size).swapaxes(0, 1)
        self.ranks, self.distances = ranks, rows @ base.index.point(ranks)
        self.bound, self.proved = 0, False
        # The amount by which any swap of neighbours changes each distance; 0 if that varies, or
        # with ties. Where it is not 0, even and odd permutations are searched separately.
        i, j = np.triu_indices(size, 1)
        changes = np.abs(self._before[:, i, j] - self._before[:, j, i])
        self._swaps = changes[:, 0] * (changes == changes[:, :1]).all(axis=1) * (not self._ties)
        self._parities = (0, 1) if self._swaps.any() else (0,)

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
        for parity in self._parities:
            limits = self._limits(min(most, self.worst - 1), parity, _LARGEST_DISTANCE)
            for found in self._within(builder, surrogates, limits):
                self.ranks, self.distances = found
                if self.worst == self.bound:
                    return
                limits[:] = self._limits(self.worst - 1, parity, _LARGEST_DISTANCE)

    def _lower_total(self, builder: DiagramBuilder, weights: Array) -> None:
        surrogates = self._surrogates(weights, total=True)
        for parity in self._parities:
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

    def _limits(self, worst: int, parity: int, total: float) -> Array:
        """The limits on each judge's distance (``worst``) and on the total distance (``total``).

        Every swap of neighbours changes a distance by an odd multiple of its ``_swaps``. So each
        limit is rounded down to a value that a permutation of this ``parity`` can have.
        """
        limits = np.append(np.full(len(self._before) - 1, worst), float(total))
        known = np.triu(self._before, 1).sum(axis=(1, 2)) + parity * self._swaps
        limits -= (limits - known) % (2 * self._swaps).clip(min=1)
        return limits

    def _surrogates(self, weights: Array, *, total: bool) -> Array:
        """Multipliers for surrogate constraints, a column each: ``weights``, and noisy copies.

        With ``total``, about half of the copies also put weight on the total distance.
        """
        rng, used = self._run.new_rng(), weights[:-1] > 0
        typical, shape = weights.sum() / used.sum(), (len(used), _SURROGATES)
        noise = rng.normal(0, _SPREAD * typical, shape) * rng.uniform(0.3, 1, _SURROGATES)
        noise *= used[:, None] | (rng.random(shape) * (~used).sum() < 2)
        leaning = rng.uniform(-typical, typical, _SURROGATES).clip(min=0) * total
        per_judge = max(self.distances[-1], 1) / max(self.distances[:-1].sum(), 1)
        surrogates = np.vstack([weights[:-1, None] + noise - leaning, leaning / per_judge])
        return np.column_stack([weights, np.rint(surrogates).clip(0, _WEIGHT)])
