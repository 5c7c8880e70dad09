"""Given a ranking, the best values of the user's own variables, and whether the rows are met."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kemeny.mip.backends.backend import Backend
from kemeny.mip.backends.floating_point import FEASIBILITY
from kemeny.mip.linear import ConstraintMatrix, Mip, Variables
from kemeny.mip.linear_ordering import OrderingModel
from kemeny.mip.linear_scaling import ROW_TOLERANCE
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array


class Completed(NamedTuple):
    """A point that meets the rows, if one was found, and a bound on all with this ranking."""

    point: Array | None
    bound: float


class Completion:
    """A variable that shares no row with another of the user's is set by looking at its rows.

    The others are *coupled*, and need a solver.

    Attributes
    ----------
    rows
        The rows that hold no coupled variable.
    """

    def __init__(self, model: OrderingModel) -> None:
        self.model, first = model, model.layout.first_own
        own = model.rows.matrix[:, first:]
        self._coupled = np.zeros(model.layout.own, bool)
        self._coupled[own[np.diff(own.indptr) > 1].indices] = True
        easy = abs(own) @ self._coupled == 0
        self.rows, self._coupled_rows = model.rows.take(easy), model.rows.take(~easy)
        self._own = self.rows.matrix[:, first:].tocoo()
        self._costs = np.where(self._coupled, 0, model.objective.costs[first:])
        self._integer = np.concatenate([np.ones(first, bool), model.own.integer])
        self._inexact = self._is_inexact(self.rows)
        self._sizes = self.rows.per_row(np.maximum, np.abs(self.rows.matrix.data), 1)

    def tolerances(self, point: Array) -> Array:
        """By how much each of ``rows`` may be missed near this point: not at all if it is whole."""
        terms = abs(self.rows.matrix) @ np.abs(point)
        sides = np.abs(np.nan_to_num(self.rows[1:], posinf=0, neginf=0)).max(axis=0)
        result: Array = self._inexact * ROW_TOLERANCE * (terms + sides)
        return result

    def rated(self, activities: Array, tolerances: Array) -> tuple[Array, Array, Array]:
        """For each row of activities: the own variables, their cost, and how far off the rows are.

        An activity is what a ranking's variables add up to, in each of ``rows``.
        """
        values = np.zeros((len(activities), 0))
        if self.model.layout.own:
            values = self._own_values(activities, tolerances)
            activities = activities + (self._own @ values.T).T
        missed = np.maximum(self.rows.lower - activities, activities - self.rows.upper)
        violation = np.where(missed > tolerances, missed / self._sizes, 0).sum(axis=1)
        return values, values @ self._costs, violation

    def complete(self, ranks: Array, helper: Backend, run: Run) -> Completed:
        """The best point that has this ranking."""
        model = self.model
        point = model.layout.point(ranks)
        values, _, violation = self.rated((self.rows.matrix @ point)[None], self.tolerances(point))
        if violation[0]:
            return Completed(None, math.inf)
        point[model.layout.first_own :] = np.where(self._coupled, 0, values[0])
        value = float(model.objective.costs @ point)
        if not self._coupled.any():
            return Completed(point, value)
        free = model.layout.first_own + np.flatnonzero(self._coupled)
        solved, bound = self._solved(point, free, helper, run)
        continuous = free[~self._integer[free]]
        if solved is not None and 0 < len(continuous) < len(free):
            # Rounding the whole variables may have moved a row by more than a little.
            solved, _ = self._solved(solved, continuous, helper, run)
        return Completed(
            solved if solved is not None and self._met(solved) else None, value + bound
        )

    def _own_values(self, activities: Array, tolerances: Array) -> Array:
        (lower, upper, integer), own = self.model.own, self._own
        low, high = (np.tile(side[:, None], len(activities)) for side in (lower, upper))
        room = np.where(integer[own.col], tolerances[own.row] / np.abs(own.data), 0)[:, None]
        ends = [((side - activities)[:, own.row] / own.data).T for side in self.rows[1:]]
        np.maximum.at(low, own.col, np.minimum(*ends) - room)
        np.minimum.at(high, own.col, np.maximum(*ends) + room)
        low, high = (
            np.where(integer, np.ceil(low.T), low.T),
            np.where(integer, np.floor(high.T), high.T),
        )
        nearest_zero = np.minimum(np.maximum(low, 0), high)
        values = np.where(self._costs > 0, low, np.where(self._costs < 0, high, nearest_zero))
        result: Array = values.clip(lower, upper)
        return result

    def _solved(
        self, point: Array, free: Array, helper: Backend, run: Run
    ) -> tuple[Array | None, float]:
        """The point with the best values in these columns, and a bound on what they cost."""
        model, rows, point = self.model, self._coupled_rows, point.copy()
        point[free] = 0
        given, matrix = rows.matrix @ point, rows.matrix[:, free]
        part = ConstraintMatrix(matrix, rows.lower - given, rows.upper - given)
        variables = Variables(*(side[free - model.layout.first_own] for side in model.own))
        mip = Mip(model.objective.costs[free], variables, part.take(np.diff(matrix.indptr) > 0))
        outcome = helper.solve(mip, None, replace(run, log=None))
        if outcome.values is None:
            return None, outcome.bound
        values = np.where(variables.integer, outcome.values.round(), outcome.values)
        point[free] = values.clip(variables.lower, variables.upper)
        return point, outcome.bound

    def _met(self, point: Array) -> bool:
        rows = self._coupled_rows
        activities, terms = rows.matrix @ point, abs(rows.matrix) @ np.abs(point)
        room = self._is_inexact(rows) * FEASIBILITY * (1 + terms / 10)
        return bool(((rows.lower - room <= activities) & (activities <= rows.upper + room)).all())

    def _is_inexact(self, rows: ConstraintMatrix) -> Array:
        inexact = (rows.matrix.data % 1 != 0) | ~self._integer[rows.matrix.indices]
        return rows.per_row(np.logical_or, inexact, False)
