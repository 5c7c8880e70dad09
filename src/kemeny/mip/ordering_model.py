"""An ordering problem with side constraints, further variables and any linear objective."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from kemeny.mip import presolve
from kemeny.mip.counting_cuts import Slope, Windows, window_cuts
from kemeny.mip.formulation import VariableIndex
from kemeny.mip.rows import ConstraintMatrix, Variables
from kemeny.problem.constraints import Constraints, require_model_size
from kemeny.problem.problem import Problem
from kemeny.problem.requirements import Quota
from kemeny.utils.arrays import EXACT_FLOAT, Array, dense_ranks, strict_ranks

_NO_VARIABLES = Variables.binary(0)
# Costs that are not whole are scaled to total about 2^50, so that rounding them down loses little.
_REAL_COST_BITS = 50
# Up to this many quotas on one group, top-k variables bound and branch better than window rows.
_FEW_QUOTAS = 3


@dataclass(frozen=True)
class Objective:
    """``constant + unit * (costs @ point)``, over the columns of a `VariableIndex`."""

    costs: Array
    constant: Fraction = Fraction(0)
    unit: Fraction = Fraction(1)

    def in_users_terms(self, value: float) -> float:
        """Convert a value of ``costs @ point`` to the user's units; an int if it is whole."""
        if not math.isfinite(value):
            return value
        exact = self.constant + self.unit * Fraction(value)
        return exact.numerator if exact.denominator == 1 else float(exact)

    def in_own_terms(self, value: Fraction) -> float:
        """The inverse of `in_users_terms`."""
        return float((value - self.constant) / self.unit)


@dataclass(frozen=True, eq=False)
class OrderingModel:
    """Minimise the objective over the rankings and auxiliary values that satisfy the rows.

    Attributes
    ----------
    ties
        Whether the model is the weak one.
    rows
        The side constraints. The rows that make the variables a ranking are not among them.
    user_variables, user_units
        The user variables, and the factor that converts each one's value to the user's units.
    cuts
        Returns inequalities that a point violates, and that every feasible ranking satisfies.
    """

    index: VariableIndex
    ties: bool
    objective: Objective
    rows: ConstraintMatrix
    user_variables: Variables = _NO_VARIABLES
    user_units: Array | float = 1.0
    cuts: Callable[[Array], ConstraintMatrix] | None = None

    @cached_property
    def auxiliary(self) -> Variables:
        """The variables other than x and t."""
        count = self.index.first_user - self.index.first_auxiliary
        return Variables.binary(count).plus(self.user_variables)

    @cached_property
    def integer(self) -> Array:
        """Whether each column is an integer variable."""
        return np.concatenate([np.ones(self.index.first_user, bool), self.user_variables.integer])

    @cached_property
    def whole(self) -> bool:
        """Whether the objective's value is always an integer that a float holds exactly."""
        costs = self.objective.costs
        integral = not (costs % 1).any() and not costs[~self.integer].any()
        return integral and bool(np.abs(costs).sum() < EXACT_FLOAT)

    @cached_property
    def least(self) -> float:
        """A trivial lower bound: each variable at its cheapest. The model must be `normalised`."""
        return float(self.auxiliary.least(self.objective.costs[self.index.first_auxiliary :]).sum())

    @cached_property
    def finest_move(self) -> float:
        """The least change in a continuous variable that one term of a row can cause; at most 1."""
        rows, sizes = self.rows, np.abs(self.rows.coefficients, dtype=float)
        continuous = rows.per_row(np.maximum, sizes * ~self.integer[rows.columns], 0)
        least_terms = rows.per_row(np.minimum, sizes, np.inf)[continuous > 0]
        return float((least_terms / continuous[continuous > 0]).min(initial=1))

    @cached_property
    def resolution(self) -> float:
        """A lower bound on the change in the objective that one term of the model can cause."""
        costs = np.abs(self.objective.costs)
        return float(costs.min(initial=costs.max(), where=costs > 0)) * self.finest_move

    def ranking(self, keys: Array) -> Array:
        """The ranks by these keys, with ties only if the model has them."""
        return dense_ranks(keys) if self.ties else strict_ranks(keys)

    def pair_problem(self) -> Problem:
        """The unconstrained problem with only the objective's costs of x and t, in their units."""
        before, tie = self.index.matrices(self.objective.costs)
        return Problem.from_costs(before, tie + tie.T if self.ties else None)

    def above_cheapest(self) -> "OrderingModel":
        """The same model, with each pair's cheapest cost moved into the constant."""
        objective, pairs = self.objective, slice(self.index.first_auxiliary)
        costs = objective.costs.copy()
        before, tie = self.index.matrices(costs)
        least = np.minimum(before, before.T)
        least = np.minimum(least, tie + tie.T) if self.ties else least
        before -= least
        tie[:] = np.triu(tie - least, 1) if self.ties else 0
        # Two real costs of a pair that differ only in their last bits are equal.
        noise = 1e-15 * np.tile(np.abs(least).ravel(), 2)
        costs[pairs][(costs[pairs] % 1 != 0) & (costs[pairs] <= noise)] = 0
        constant = objective.constant + objective.unit * Fraction(math.fsum(least.ravel())) / 2
        return replace(self, objective=Objective(costs, constant, objective.unit))

    def normalised(self) -> "OrderingModel":
        """The same model in integers and finite bounds where possible, and at a standard scale.

        So multiplying the objective, a row or a continuous variable by a number changes nothing
        that a solver sees, beyond a factor of 2.
        """
        model = self._with_presolved_user_variables() if self.index.user_count else self
        costs, unit = model.objective.costs, model.objective.unit
        if (fit := presolve.whole_multiples(costs)) is not None:
            model = model._with_costs(fit[0], unit * fit[1])
        model = replace(model, rows=presolve.whole_rows(model.rows, model.integer)).above_cheapest()
        if fit is not None or not (total := np.abs(model.objective.costs).sum()):
            return model
        shift = _REAL_COST_BITS - math.frexp(total)[1]
        return model._with_costs(
            np.ldexp(model.objective.costs, shift), unit / Fraction(2) ** shift
        )

    def _with_costs(self, costs: Array, unit: Fraction) -> "OrderingModel":
        return replace(self, objective=Objective(costs, self.objective.constant, unit))

    def _with_presolved_user_variables(self) -> "OrderingModel":
        first = self.index.first_user
        variables = Variables.binary(first).plus(self.user_variables)
        variables, units = presolve.rescaled(self.rows, variables)
        rows = self.rows.with_data(
            self.rows.coefficients * units[self.rows.columns], *self.rows.sides
        )
        objective = replace(self.objective, costs=self.objective.costs * units)
        variables = presolve.tightened(rows, presolve.bounded(rows, variables, objective.costs))
        user = Variables(*(part[first:] for part in variables))
        return replace(
            self, objective=objective, rows=rows, user_variables=user, user_units=units[first:]
        )


def ordering_model(
    problem: Problem,
    constraints: Constraints | None = None,
    *,
    strict: bool = False,
    cutoffs: Iterable[int] = (),
    user_count: int = 0,
) -> OrderingModel:
    """The model that minimises the distance under the constraints (models/quota.md).

    ``strict`` forbids ties even if the problem allows them. ``cutoffs`` and ``user_count`` reserve
    columns for a `Model`'s own top-k variables and user variables.
    """
    require_model_size(size := problem.size)
    constraints = constraints or Constraints(size)
    ties = problem.ties and not strict
    windows, quotas = ([], constraints.quotas) if ties else _as_windows(constraints)
    every_cutoff = tuple(sorted({*cutoffs, *(quota.cutoff for quota in quotas)}))
    index = VariableIndex(size, every_cutoff, constraints.tiers is not None, user_count)

    def sums(columns: Array, *sides: Any) -> ConstraintMatrix:
        return ConstraintMatrix.of(columns, 1, index.width, *sides)

    parts = [sums(index.top(k)[None], k, k) for k in every_cutoff]
    for pairs, column in ((constraints.ahead, index.ahead), (constraints.tied, index.tied)):
        i, j = np.array(pairs, np.int64).reshape(-1, 2).T
        parts.append(sums(column(i, j)[:, None], 1))
    for item, first, last in constraints.places:
        others = np.delete(np.arange(size), item)
        columns = np.array([index.ahead(others, item), index.ahead(item, others)])
        parts.append(sums(columns, np.array([first - 1, size - last])))
    for items, cutoff, least, most in quotas:
        parts.append(sums(index.top(cutoff)[None, list(items)], least, most))
    parts += [group.rows(index, slope) for group, slope in windows]
    if constraints.tiers is not None:
        parts.append(sums(index.first_leader + np.arange(size)[None], *constraints.tiers))
    rows = ConstraintMatrix.stacked(parts, index.width)
    cuts = None if ties or not constraints.groups else _separator(constraints, index)
    costs = index.of_pairs(*(problem.unrounded or (problem.before, problem.tie)))
    distance = Objective(costs, problem.offset, Fraction(1) if problem.rounded else problem.unit)
    return OrderingModel(index, ties, distance, rows, cuts=cuts)


def _separator(
    constraints: Constraints, index: VariableIndex
) -> Callable[[Array], ConstraintMatrix]:
    """A function that separates the window cuts of every group and of its complement."""
    sides = (side for group in constraints.groups.values() for side in (group, group.complement()))
    distinct = {np.concatenate(side).tobytes(): side for side in sides if side.members.any()}
    groups = list(map(Windows, distinct.values()))
    return lambda point: window_cuts(groups, index, index.matrices(point)[0])


def _as_windows(constraints: Constraints) -> tuple[list[tuple[Windows, Slope]], list[Quota]]:
    """For a strict model: the window rows to state, and the quotas that need top-k variables."""
    by_group: dict[frozenset[int], list[Quota]] = {}
    for quota in constraints.quotas:
        by_group.setdefault(frozenset(quota.items), []).append(quota)
    proportional = set(map(frozenset, constraints.proportions))
    rows: list[tuple[Windows, Slope]] = []
    uncovered: list[Quota] = []
    for items, limits in constraints.groups.items():
        windows, quotas = Windows(limits), by_group.get(items, [])
        many = len(quotas) > _FEW_QUOTAS and limits.least.max() <= len(items)
        slopes = windows.exact_slopes() if many else []
        if not slopes:
            uncovered += quotas
            slopes = [windows.share] if items in proportional else []
        rows += [(windows, slope) for slope in slopes]
    return rows, uncovered
