"""An ordering problem with further variables, rows and any linear objective."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from kemeny.mip.counting_cuts import Limit, limits_of
from kemeny.mip.formulation import Formulation
from kemeny.mip.linear import ConstraintMatrix, Variables
from kemeny.mip.linear_layout import VariableIndex
from kemeny.mip.linear_scaling import (
    bounded,
    implied_steps,
    tightened,
    whole_multiples,
    whole_rows,
)
from kemeny.problem.problem import Problem
from kemeny.utils.arrays import Array, dense_ranks, strict_ranks

_NO_VARIABLES = Variables.binary(0)


@dataclass(frozen=True)
class Objective:
    """``constant + unit * (costs @ point)``, over the columns of a layout."""

    costs: Array
    constant: Fraction = Fraction(0)
    unit: Fraction = Fraction(1)

    def in_users_terms(self, value: float) -> float:
        """What a value of ``costs @ point`` stands for, as an int if it is whole."""
        if not math.isfinite(value):
            return value
        exact = self.constant + self.unit * Fraction(value)
        return exact.numerator if exact.denominator == 1 else float(exact)

    def in_own_terms(self, value: Fraction) -> float:
        """The inverse of `in_users_terms`."""
        return float((value - self.constant) / self.unit)


def distance_objective(problem: Problem, layout: VariableIndex) -> Objective:
    """The problem's true distance."""
    if problem.unrounded is not None:
        return Objective(layout.of_pairs(*problem.unrounded), problem.offset)
    return Objective(layout.of_pairs(problem.before, problem.tie), problem.offset, problem.unit)


@dataclass(frozen=True, eq=False)
class OrderingModel:
    """Minimise the objective over the rankings, and values of the extras, that meet the rows.

    Attributes
    ----------
    ties
        Whether the model is the weak one.
    rows
        What is demanded. The rows that make the variables a ranking are not among them.
    own, steps
        The user's own variables, and what 1 stands for in each of them.
    """

    layout: VariableIndex
    ties: bool
    objective: Objective
    rows: ConstraintMatrix
    own: Variables = _NO_VARIABLES
    steps: Array | float = 1.0

    @cached_property
    def extras(self) -> Variables:
        """The variables that are not a pair's."""
        return Variables.binary(self.layout.first_own - self.layout.first_extra).plus(self.own)

    @cached_property
    def formulation(self) -> Formulation:
        """What states the transitivity rows of this model. It has no costs."""
        no_costs = np.broadcast_to(np.int32(0), (self.layout.size,) * 2)
        return Formulation(Problem(no_costs, no_costs), weak=self.ties)

    @cached_property
    def limits(self) -> list[Limit]:
        """How many of which items the rows allow on each side of each line."""
        return limits_of(self.layout, self.rows)

    @cached_property
    def whole(self) -> bool:
        """Whether the objective's value is always a whole number."""
        costs = self.objective.costs
        continuous = costs[self.layout.first_own :][~self.own.integer]
        return not (costs % 1).any() and not continuous.any() and bool(np.abs(costs).sum() < 2**53)

    @cached_property
    def least(self) -> float:
        """The bound in which each variable is at its cheapest, once `normalised`."""
        return float(self.extras.least(self.objective.costs[self.layout.first_extra :]).sum())

    def ranking(self, keys: Array) -> Array:
        """The ranks by these keys, with ties only if the model has them."""
        return dense_ranks(keys) if self.ties else strict_ranks(keys)

    def rounded(self, point: Array) -> Array:
        """The ranking by how many items a point has ahead of each."""
        return self.ranking(self.layout.matrices(point)[0].sum(axis=0).round(6))

    def pair_problem(self) -> Problem:
        """The problem of the objective's terms for pairs alone, in the units of its costs."""
        before, tie = self.layout.matrices(self.objective.costs)
        return Problem.from_costs(before, tie + tie.T if self.ties else None)

    def above_cheapest(self) -> "OrderingModel":
        """The same model, with each pair's cheapest cost moved into the constant."""
        objective = self.objective
        costs = objective.costs.copy()
        before, tie = self.layout.matrices(costs)
        least = np.minimum(before, before.T)
        least = np.minimum(least, tie + tie.T) if self.ties else least
        before -= least
        tie[:] = np.triu(tie - least, 1) * self.ties
        costs[: self.layout.first_extra] *= _not_noise(costs[: self.layout.first_extra], least)
        constant = objective.constant + objective.unit * Fraction(math.fsum(least.ravel())) / 2
        return replace(self, objective=Objective(costs, constant, objective.unit))

    def normalised(self) -> "OrderingModel":
        """The same model as solvers need it: in whole numbers and finite bounds where it can be."""
        model = self._with_whole_variables() if self.layout.own else self
        integer = np.concatenate([np.ones(self.layout.first_own, bool), model.own.integer])
        objective = model.objective
        if (fit := whole_multiples(objective.costs)) is not None:
            objective = Objective(fit[0], objective.constant, objective.unit * fit[1])
        rows = whole_rows(model.rows, integer)
        return replace(model, objective=objective, rows=rows).above_cheapest()

    def _with_whole_variables(self) -> "OrderingModel":
        first = self.layout.first_own
        variables = Variables.binary(first).plus(self.own)
        steps = implied_steps(self.rows, variables)
        stepped = ~np.isnan(steps)
        steps[~stepped] = 1
        lower, upper = variables.lower / steps, variables.upper / steps
        lower = np.where(
            stepped, np.rint(lower), np.where(variables.integer, np.ceil(lower), lower)
        )
        upper = np.where(
            stepped, np.rint(upper), np.where(variables.integer, np.floor(upper), upper)
        )
        data = self.rows.matrix.data * steps[self.rows.matrix.indices]
        rows = self.rows.with_data(data, self.rows.lower, self.rows.upper)
        costs = self.objective.costs * steps
        variables = bounded(rows, Variables(lower, upper, variables.integer | stepped), costs)
        own = Variables(*(part[first:] for part in tightened(rows, variables)))
        objective = replace(self.objective, costs=costs)
        return replace(self, objective=objective, rows=rows, own=own, steps=steps[first:])


def _not_noise(excess: Array, least: Array) -> Array:
    """False where two real costs of a pair differ only in their last bits."""
    result: Array = (excess % 1 == 0) | (excess > 1e-15 * np.tile(np.abs(least).ravel(), 2))
    return result
