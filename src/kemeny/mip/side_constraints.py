"""The formulation of an ordering model, and the separation of its rows for branch and cut."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from kemeny.mip.completion import Completion
from kemeny.mip.counting_cuts import counting_cuts, limits_of
from kemeny.mip.formulation import ONE, Evaluation, Formulation, OrderPoint
from kemeny.mip.ordering_model import OrderingModel
from kemeny.mip.presolve import integer_inequalities
from kemeny.mip.rows import ConstraintMatrix, scipy_sparse
from kemeny.mip.separation import Point, TriangleSeparator, ViolatedRows
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, common_divisor, distinct

_MOST_NEW_ROWS = 10_000
_VIOLATION = 1e-3


class ModelFormulation(Formulation):
    """A `Formulation` with the objective, variables and rows of a model.

    The model must be `above_cheapest`. Back ends get its costs as they are. Branch and cut gets
    them rounded down to integers, and takes only models without user variables.
    """

    def __init__(self, model: OrderingModel) -> None:
        self.model, costs = model, model.objective.costs
        # The base class is told only which options of a pair are its cheapest.
        before, tie = model.index.matrices((costs > 0).astype(np.int32))
        super().__init__(
            Problem(before, tie + tie.T if model.ties else 1 + tie, model.ties), model.ties
        )
        self.index, self.auxiliary = model.index, model.auxiliary
        self.auxiliary_costs = costs[self.index.first_auxiliary :]
        self.constraints = self.substituted(model.rows)
        self.constant = float(model.objective.constant / model.objective.unit)
        self._limits = limits_of(self.index, model.rows)

    @cached_property
    def completion(self) -> Completion:
        return Completion(self.model)

    def coefficients(self, columns: Array) -> Array:
        return self._integer_costs[columns]

    @cached_property
    def pair_bound(self) -> int:
        return int(np.floor(self.auxiliary_costs).clip(max=0).sum())

    @cached_property
    def step(self) -> int:
        return common_divisor(np.floor(self.model.objective.costs).astype(np.int64)) or 1

    @cached_property
    def _integer_costs(self) -> Array:
        costs: Array = np.floor(self.model.objective.costs) @ self._substitution[0]
        return costs.astype(np.int64)

    def branch_first(self, columns: Array) -> Array:
        """Branch first on the auxiliary variables, since the top k settles most constraints."""
        return columns >= self.index.first_auxiliary

    def excess_costs(self, columns: Array) -> Array:
        return self.model.objective.costs[columns]

    def cost_cap(self, cost: float) -> float:
        excess = cost - self.model.least
        return excess + 1 if self.model.whole else 2 * excess or self.model.resolution

    def strengthened(self, bound: float) -> float:
        if self.model.whole and math.isfinite(bound):
            bound = -(-math.ceil(bound) // self.step) * self.step
        return max(bound, self.model.least) if bound > -math.inf else bound

    def evaluate(self, ranks: Array, run: Run) -> Evaluation:
        return self.completion.complete(ranks, run)

    def auxiliary_values(self, ranks: Array, run: Run) -> Array:
        built_in = self.index.point(ranks)[self.index.first_auxiliary : self.index.first_user]
        return np.concatenate([built_in, self.evaluate(ranks, run).user_values])

    def all_rows(self) -> ConstraintMatrix:
        """Every transitivity row, and every row that links an auxiliary variable to the order."""
        transitivity, pairs = super().all_rows(), ~np.eye(self.size, dtype=bool)
        links = [self._top_rows(cutoff, pairs) for cutoff in self.index.cutoffs]
        if self.index.leaders:
            links += self._leader_rows(np.ones(self.size, bool), pairs)
        return ConstraintMatrix.stacked([transitivity, *map(self.substituted, links)])

    def violated_side_rows(self, point: OrderPoint, rng: np.random.Generator) -> ConstraintMatrix:
        """The linking rows and the cuts that the point violates."""
        index, vector, parts = self.index, self.vector(point), []
        x, t = index.matrices(vector)
        for cutoff in index.cutoffs:
            y = vector[index.top(cutoff)]
            violated = y[:, None] - y - x > _VIOLATION
            violated &= rng.random(violated.shape) * violated.sum() <= _MOST_NEW_ROWS
            parts.append(self._top_rows(cutoff, violated))
        parts += [counting_cuts(index, limit, x, vector) for limit in self._limits]
        if self.model.cuts is not None:
            parts.append(self.model.cuts(vector))
        if index.leaders:
            u = vector[index.first_leader : index.first_user]
            parts += self._leader_rows(u + t.sum(axis=0) < 1 - _VIOLATION, u + t > 1 + _VIOLATION)
        return self.substituted(ConstraintMatrix.stacked(parts, index.width))

    def vector(self, point: OrderPoint) -> Array:
        """The value of every column."""
        x = point.ahead / ONE
        vector = self.index.of_pairs(x, 1 - x - x.T)
        vector[self.index.first_auxiliary :] = point.auxiliary
        return vector

    def substituted(self, rows: ConstraintMatrix, *, keep_ties: bool = True) -> ConstraintMatrix:
        """The rows with the dependent variables substituted out.

        The strict model has x_ji = 1 - x_ij and t_ij = 0. In the weak one, t_ij = 1 - x_ij - x_ji
        is substituted unless ``keep_ties``.
        """
        if not rows.size or (self.weak and keep_ties):
            return rows
        matrix, constants = self._substitution
        shift = rows.matrix @ constants
        return ConstraintMatrix.from_matrix(
            rows.matrix @ matrix, rows.lower - shift, rows.upper - shift
        )

    @cached_property
    def _substitution(self) -> tuple[Any, Array]:
        """A matrix S and a vector s such that every solution v has v = S @ v + s."""
        index, (i, j) = self.index, np.triu_indices(self.size, 1)
        forward, backward = index.ahead(i, j), index.ahead(j, i)
        if self.weak:
            gone, sources = index.tied(i, j), [forward, backward]
        else:
            gone, sources = backward, [forward]
        kept = np.concatenate([*sources, np.arange(index.first_auxiliary, index.width)])
        rows = np.concatenate([kept, np.tile(gone, len(sources))])
        signs = np.where(np.arange(len(rows)) < len(kept), 1.0, -1.0)
        entries = signs, (rows, np.concatenate([kept, *sources]))
        constants = np.zeros(index.width)
        constants[gone] = 1
        return scipy_sparse().csr_array(entries, (index.width, index.width)), constants

    def _top_rows(self, cutoff: int, pairs: Array) -> ConstraintMatrix:
        """y_i - y_j <= x_ij where ``pairs[i, j]``: an item in the top precedes one outside it."""
        (i, j), y = np.nonzero(pairs), self.index.top(cutoff)
        columns = np.column_stack([self.index.ahead(i, j), y[i], y[j]])
        return ConstraintMatrix.of(columns, [1, -1, 1], self.index.width, 0)

    def _leader_rows(self, items: Array, pairs: Array) -> list[ConstraintMatrix]:
        """u_j + Σ t_ij >= 1 where ``items[j]``; u_j + t_ij <= 1 where ``pairs[i, j]``; i < j."""
        index, everyone, j = self.index, np.arange(self.size), np.flatnonzero(items)[:, None]
        columns = np.hstack([index.first_leader + j, index.tied(everyone, j)])
        coefficients = np.hstack([np.ones_like(j), everyone < j])
        i, k = np.nonzero(np.triu(pairs, 1))
        exclusive = np.column_stack([index.first_leader + k, index.tied(i, k)])
        return [
            ConstraintMatrix.of(columns, coefficients, index.width, 1),
            ConstraintMatrix.of(exclusive, 1, index.width, -np.inf, 1),
        ]


class ModelSeparator(TriangleSeparator):
    """A `Separator` for triangles, linking rows, cuts, and the side constraints themselves."""

    _formulation: ModelFormulation

    def __init__(self, formulation: ModelFormulation, ranks: Array) -> None:
        super().__init__(formulation, ranks)
        index = formulation.index
        self._first, self.variable_count = index.first_auxiliary, index.width
        costs, now = formulation.auxiliary_costs, index.point(ranks)[self._first :]
        self._cheapest_auxiliary = np.where(costs == 0, now > 0, costs < 0)
        self._constraints = self._in_integers(formulation.constraints)

    def to_activate(self, variables: Array) -> tuple[Array, Array, Array]:
        pairs, _, values = super().to_activate(variables[variables < self._first])
        auxiliary = distinct(variables[variables >= self._first])
        both = np.concatenate([pairs, auxiliary])
        return both, both, np.append(values, self._cheapest_auxiliary[auxiliary - self._first])

    def violated(
        self, point: Point, rounds: int, rng: np.random.Generator, run: Run
    ) -> ViolatedRows:
        auxiliary, active = self._cheapest_auxiliary.astype(float), point.variables >= self._first
        auxiliary[point.variables[active] - self._first] = point.values[active]
        dense, constraints = OrderPoint(self.ahead(point), auxiliary), self._constraints
        activities = constraints.matrix @ self._formulation.vector(dense)
        rows = ConstraintMatrix.stacked(
            [
                constraints.take(activities < constraints.lower - _VIOLATION),
                self._in_integers(self._formulation.violated_side_rows(dense, rng)),
            ]
        )
        short = (rows.lengths == 3) & (rows.per_row(np.add, np.abs(rows.coefficients), 0) == 3)
        triples = rows.take(short)
        triples = triples.with_data(triples.coefficients.astype(np.int8), *triples.sides)
        triangles = super().violated(point, rounds, rng, run).triples
        return ViolatedRows(
            ConstraintMatrix.stacked([triangles, triples]), general=rows.take(~short)
        )

    def ahead(self, point: Point) -> Array:
        pairs = point.variables < self._first
        return super().ahead(Point(point.variables[pairs], point.values[pairs]))

    def _in_integers(self, rows: ConstraintMatrix) -> ConstraintMatrix:
        if self._formulation.weak:
            rows = self._formulation.substituted(rows, keep_ties=False)
        return integer_inequalities(rows)
