"""Complete a ranking to a solution: check the side constraints, and set the user variables."""

import math
from dataclasses import replace

import numpy as np

from kemeny.mip.backends import Backend
from kemeny.mip.backends.numerics import FEASIBILITY
from kemeny.mip.formulation import Evaluation
from kemeny.mip.ordering_model import OrderingModel
from kemeny.mip.presolve import ROW_TOLERANCE, whole_rows
from kemeny.mip.rows import ConstraintMatrix, Program, Variables
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array


class Completion:
    """Finds the best values of the user variables for a given ranking.

    A variable that shares no row with another user variable is set to the bound that its rows
    imply. The others are *coupled*, and are set by HiGHS.

    Attributes
    ----------
    rows
        The rows that hold no coupled variable.
    """

    def __init__(self, model: OrderingModel) -> None:
        self.model, first = model, model.index.first_user
        user = model.rows.matrix[:, first:]
        self._coupled = np.zeros(model.index.user_count, bool)
        self._coupled[user[np.diff(user.indptr) > 1].indices] = True
        easy = abs(user) @ self._coupled == 0
        self.rows, self._coupled_rows = model.rows.take(easy), model.rows.take(~easy)
        self._user = self.rows.matrix[:, first:].tocoo()
        self._costs = np.where(self._coupled, 0, model.objective.costs[first:])
        self._integer, self._known = model.integer, dict[bytes, Evaluation]()
        self._inexact = self._is_inexact(self.rows)
        self._sizes = self.rows.per_row(np.maximum, np.abs(self.rows.coefficients), 1)

    def tolerances(self, point: Array) -> Array:
        """The feasibility tolerance of each of ``rows`` near this point; 0 for integer rows."""
        terms = abs(self.rows.matrix) @ np.abs(point)
        sides = np.abs(np.nan_to_num(self.rows.sides, posinf=0, neginf=0)).max(axis=0)
        result: Array = self._inexact * ROW_TOLERANCE * (terms + sides)
        return result

    def rated(self, activities: Array, tolerances: Array) -> tuple[Array, Array, Array]:
        """For several rankings, return the best user values, their cost, and the total violation.

        Each ranking is given by its activities in ``rows``, without the user variables' terms.
        """
        values = np.zeros((len(activities), 0))
        if self.model.index.user_count:
            values = self._user_values(activities, tolerances)
            activities = activities + (self._user @ values.T).T
        missed = np.maximum(self.rows.lower - activities, activities - self.rows.upper)
        violation = np.where(missed > tolerances, missed / self._sizes, 0).sum(axis=1)
        return values, values @ self._costs, violation

    def complete(self, ranks: Array, run: Run) -> Evaluation:
        """The best solution that has this ranking. Results are cached."""
        if (key := ranks.tobytes()) not in self._known:
            self._known[key] = self._completed(ranks, run)
        return self._known[key]

    def _completed(self, ranks: Array, run: Run) -> Evaluation:
        model = self.model
        point = model.index.point(ranks)
        values, _, violation = self.rated((self.rows.matrix @ point)[None], self.tolerances(point))
        if violation[0]:
            return Evaluation(math.inf, math.inf)
        point[model.index.first_user :] = np.where(self._coupled, 0, values[0])
        value = float(model.objective.costs @ point)
        if not self._coupled.any():
            return Evaluation(value, value, values[0])
        free = model.index.first_user + np.flatnonzero(self._coupled)
        solved, bound = self._solved(point, free, run)
        continuous = free[~self._integer[free]]
        if solved is not None and 0 < len(continuous) < len(free):
            # Rounding the integer variables may violate a row, so solve again for the others.
            solved, _ = self._solved(solved, continuous, run)
        if solved is None or not self._satisfied(solved):
            return Evaluation(math.inf, value + bound)
        user_values = solved[model.index.first_user :].copy()
        return Evaluation(float(model.objective.costs @ solved), value + bound, user_values)

    def _user_values(self, activities: Array, tolerances: Array) -> Array:
        (lower, upper, integer), user = self.model.user_variables, self._user
        low, high = (np.tile(side[:, None], len(activities)) for side in (lower, upper))
        room = np.where(integer[user.col], tolerances[user.row] / np.abs(user.data), 0)[:, None]
        ends = [((side - activities)[:, user.row] / user.data).T for side in self.rows.sides]
        np.maximum.at(low, user.col, np.minimum(*ends) - room)
        np.minimum.at(high, user.col, np.maximum(*ends) + room)
        low = np.where(integer, np.ceil(low.T), low.T)
        high = np.where(integer, np.floor(high.T), high.T)
        nearest_zero = np.minimum(np.maximum(low, 0), high)
        values = np.where(self._costs > 0, low, np.where(self._costs < 0, high, nearest_zero))
        result: Array = values.clip(lower, upper)
        return result

    def _solved(self, point: Array, free: Array, run: Run) -> tuple[Array | None, float]:
        """Optimise the ``free`` columns. Returns the point or None, and a bound on their cost."""
        model, rows, point = self.model, self._coupled_rows, point.copy()
        point[free], user = 0, free - model.index.first_user
        given = rows.matrix @ point
        rows = ConstraintMatrix.from_matrix(
            rows.matrix[:, free], rows.lower - given, rows.upper - given
        )
        variables = Variables(*(part[user] for part in model.user_variables))
        program = Program(model.objective.costs[free], variables, rows.take(rows.lengths > 0))
        program, units = _at_the_scale_of_its_sides(program, 1 / np.asarray(model.user_units)[user])
        outcome = Backend("highs").solve(program, None, replace(run, log=None))
        if outcome.values is None:
            return None, outcome.bound
        values = np.where(variables.integer, outcome.values.round(), outcome.values * units)
        # HiGHS may miss a tiny right-hand side, so rows of one variable are enforced here.
        single = rows.take(rows.lengths == 1)
        single = single.take(~variables.integer[single.columns])
        least, most = np.sort(np.array(single.sides) / single.coefficients, axis=0)
        np.maximum.at(values, single.columns, least)
        np.minimum.at(values, single.columns, most)
        point[free] = values.clip(variables.lower, variables.upper)
        return point, outcome.bound

    def _satisfied(self, point: Array) -> bool:
        rows = self._coupled_rows
        activities, terms = rows.matrix @ point, abs(rows.matrix) @ np.abs(point)
        room = self._is_inexact(rows) * FEASIBILITY * (self.model.finest_move + terms / 10)
        return bool(((rows.lower - room <= activities) & (activities <= rows.upper + room)).all())

    def _is_inexact(self, rows: ConstraintMatrix) -> Array:
        inexact = (rows.coefficients % 1 != 0) | ~self._integer[rows.columns]
        return rows.per_row(np.logical_or, inexact, False)


def _at_the_scale_of_its_sides(program: Program, units: Array) -> tuple[Program, Array]:
    """Scale the continuous variables to the right-hand sides. Returns the program and new units.

    All ``units`` get one factor. The sides depend on the ranking, and may differ greatly in size.
    """
    rows, (lower, upper, integer) = program.rows, program.variables
    sizes = np.abs(rows.coefficients)
    per_unit = rows.per_row(np.maximum, sizes * (units * ~integer)[rows.columns], 0)
    others = rows.per_row(np.maximum, sizes * integer[rows.columns], 0)
    # Only a right-hand side that forces the row's activity away from 0 affects the scale.
    asked = np.maximum(np.abs(np.clip(0, *rows.sides)), others)
    scale = (asked[per_unit > 0] / per_unit[per_unit > 0]).max(initial=0)
    units = np.where(integer | (scale == 0), 1, units * scale / 1024)
    rows = rows.with_data(rows.coefficients * units[rows.columns], *rows.sides)
    variables = Variables(lower / units, upper / units, integer)
    return Program(program.costs * units, variables, whole_rows(rows, integer)), units
