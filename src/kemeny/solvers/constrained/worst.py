"""Minimise the largest distance to a judge, and among such rankings the total distance."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from scipy import sparse

from kemeny.mip.model_search import ModelSearch, ModelSolution, SolverSettings
from kemeny.mip.ordering_model import Objective, OrderingModel
from kemeny.mip.presolve import ROW_TOLERANCE, whole_multiples
from kemeny.mip.program import Variables
from kemeny.mip.rows import ConstraintMatrix
from kemeny.problem.judge_costs import JudgeCosts
from kemeny.problem.run import Run, Statistics
from kemeny.solvers.constrained.enumeration import WorstEnumeration, can_enumerate
from kemeny.utils.arrays import Array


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
        z = ConstraintMatrix.of(np.full((len(self.matrix), 1), base.index.width), 1, index.width, 0)
        limits = self._rows(index.width, most, 0)
        rows = ConstraintMatrix.stacked(
            [base.rows, ConstraintMatrix.from_matrix(limits.matrix - z.matrix, *limits.sides)],
            index.width,
        )
        upper = most if self.whole else most * (1 + ROW_TOLERANCE)
        last = Variables(np.zeros(1), np.array([upper]), np.array([self.whole]))
        variables = base.user_variables.plus(last)
        objective = Objective(np.append(np.zeros(base.index.width), 1), unit=self.unit)
        return OrderingModel(index, base.ties, objective, rows, variables, cuts=base.cuts)

    def limited(self, base: OrderingModel, most: float) -> OrderingModel:
        """``base`` with no judge's distance above ``most``."""
        width = base.index.width
        limits = self._rows(width, most, most if self.whole else most * (1 + ROW_TOLERANCE / 10))
        # A judge who cannot be that far needs no row, whose scale might be out of a solver's range.
        limits = limits.take(self.matrix.sum(axis=1) > most)
        return replace(base, rows=ConstraintMatrix.stacked([base.rows, limits], width))

    def _rows(self, width: int, most: float, side: float) -> ConstraintMatrix:
        # Coefficient tightening: any cost above ``most`` rules its pair out just the same.
        least_cost = self.matrix.min(initial=1, where=self.matrix > 0)
        cap = most + 1 if self.whole else 2 * most or least_cost
        matrix = sparse.csr_array(self.matrix.clip(max=cap))
        return ConstraintMatrix.stacked(
            [ConstraintMatrix.from_matrix(matrix, -np.inf, side)], width
        )


def minimise_worst(
    base: OrderingModel, costs: JudgeCosts, starts: list[Array], settings: SolverSettings, run: Run
) -> ModelSolution:
    """Minimise the worst distance under the rows of ``base``, and then its objective."""
    index, most, judges = base.index, None, JudgeRows.of(costs, ties=base.ties)
    if settings.aided:
        total = ModelSearch(
            base, replace(settings, progress=None), replace(run, log=None).share(0.3)
        )
        total.start_from(starts)
        if total.ranks is not None:
            starts = [*starts, total.ranks]
            most = judges.worst(index.point(total.ranks))
    search = ModelSearch(judges.minimax(base, most), settings, run.share(0.9))
    search.start_from(starts, relax=False)
    enumerable = settings.backend is None and judges.whole and can_enumerate(base, judges.matrix)
    if enumerable and (ranks := _enumerated(search, base, judges, run)) is not None:
        found = search.found()
        value = judges.in_users_terms(judges.worst(index.point(ranks)))
        return replace(found, ranks=ranks, value=value)
    first = search.solve()
    if first.ranks is None:
        return first

    limited = judges.limited(base, judges.worst(index.point(first.ranks)))
    search = ModelSearch(limited, replace(settings, progress=None), run)
    search.start_from([first.ranks], relax=settings.backend is None)
    second = search.solve()
    if second.ranks is None:
        second = replace(
            first, user_values=first.user_values[:-1], tolerance=None, statistics=second.statistics
        )
    assert second.ranks is not None

    proved = first.tolerance is not None and second.tolerance is not None
    return replace(
        first,
        ranks=second.ranks,
        user_values=second.user_values,
        value=judges.in_users_terms(judges.worst(index.point(second.ranks))),
        tolerance=max(first.tolerance or 0.0, second.tolerance or 0.0) if proved else None,
        statistics=_both(first.statistics, second.statistics, shared=settings.backend is not None),
    )


def _enumerated(
    search: ModelSearch, base: OrderingModel, judges: JudgeRows, run: Run
) -> Array | None:
    """The optimum, if enumeration proves both aims. Any progress is passed on to ``search``."""
    model = search.model
    # Rows may have been rescaled, and z's coefficient says by how much.
    duals = np.abs(search.duals() * model.rows.matrix[:, [-1]].toarray()[:, 0])
    if search.incumbent.proved or search.ranks is None:
        return None
    enumeration = WorstEnumeration(base, judges.matrix, search.ranks, run.share(0.8))
    enumeration.search(duals)
    search.offer(enumeration.ranks, run)
    search.raise_bound(model.objective.in_own_terms(enumeration.bound * judges.unit))
    return enumeration.ranks if enumeration.proved and search.incumbent.proved else None


def _both(first: Statistics, second: Statistics, *, shared: bool) -> Statistics:
    """The statistics of two searches. A ``shared`` back end has already added up its counts."""
    if shared:
        return replace(second, root_bound=first.root_bound)
    return Statistics(
        (first.solver_calls or 0) + (second.solver_calls or 0),
        max(first.rows or 0, second.rows or 0),
        max(first.columns or 0, second.columns or 0),
        (first.nodes or 0) + (second.nodes or 0),
        first.root_bound,
    )
