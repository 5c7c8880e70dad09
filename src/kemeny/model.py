"""`Model`: a ranking problem with the user's own variables, constraints and objective."""

import os
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import pulp

from kemeny.definition import define, prepare
from kemeny.dispatch import Plan
from kemeny.expressions import Expression, OrderVariables, Statement
from kemeny.mip.backends.pulp_solver import backend_of
from kemeny.mip.export import require_model_file, write_model
from kemeny.mip.formulation import require_textbook_size
from kemeny.options import SEARCH, SETTINGS, takes
from kemeny.problem.constraints import require_model_size
from kemeny.problem.requirements import item_numbers
from kemeny.result import Result
from kemeny.solvers.constrained.worst import JudgeRows
from kemeny.utils.errors import Interrupted, KemenyError
from kemeny.utils.interrupt import catching_interrupt
from kemeny.utils.names import match_names
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing


class Model:
    """A ranking problem to which you add your own variables, constraints and objective.

    `ahead`, `tied`, `position`, `in_top` and `distance` are PuLP expressions, so they mix with
    any PuLP variable of yours. The rows that make the variables a ranking are added for you.

    Parameters
    ----------
    profile
        The judges' rankings, or a `Problem`, in any form that `kemeny.solve` takes.
    **settings
        The keywords of `kemeny.solve`. Those of the search are defaults for `solve`.

    Raises
    ------
    KemenyError
        For bad input, and for more than 2,000 items.

    Examples
    --------
    >>> model = Model(["tea > milk > cocoa", "milk > tea > cocoa", "tea > cocoa > milk"])
    >>> model.add(model.position("cocoa") <= 2)
    >>> result = model.solve()
    >>> result.ranking, result.distance, result.status
    (Ranking('tea > cocoa = milk'), 5, 'optimal')
    """

    @takes(SETTINGS)
    def __init__(self, profile: Any, **settings: Any) -> None:
        self._asked = settings
        definition = define(profile, settings)
        require_model_size(len(definition.profile.items))
        self._task = prepare(definition, settings)
        if not self._task.costs.problem.size:
            raise KemenyError("No two items were compared, so there is nothing to model.")
        self._names = self._task.costs.names
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._variables = OrderVariables()
        self._rows: list[tuple[str | None, Any]] = []
        self._objective: Any = None

    @property
    def items(self) -> list[str]:
        """The names of the items that have a place in the ranking."""
        return list(self._names)

    def ahead(self, a: object, b: object) -> Any:
        """1 if one item is strictly ahead of another, and otherwise 0.

        Parameters
        ----------
        a, b
            The items' names. An item is never ahead of itself.

        Returns
        -------
        pulp.LpAffineExpression

        Raises
        ------
        KemenyError
            If an item is unknown or has no place.
        """
        i, j = self._number(a), self._number(b)
        return Expression(0 if i == j else self._variables.get("x", i, j))

    def tied(self, a: object, b: object) -> Any:
        """1 if two items are tied, and otherwise 0.

        Parameters
        ----------
        a, b
            The items' names. An item is always tied with itself.

        Returns
        -------
        pulp.LpAffineExpression

        Raises
        ------
        KemenyError
            If an item is unknown or has no place.
        """
        i, j = self._number(a), self._number(b)
        return Expression(1 if i == j else self._variables.get("t", i, j))

    def position(self, a: object) -> Any:
        """1 plus the number of items strictly ahead of an item.

        Parameters
        ----------
        a
            The item's name.

        Returns
        -------
        pulp.LpAffineExpression

        Raises
        ------
        KemenyError
            If the item is unknown or has no place.
        """
        j = self._number(a)
        others = (i for i in range(len(self._names)) if i != j)
        return Expression([(self._variables.get("x", i, j), 1) for i in others], 1)

    def in_top(self, a: object, k: int) -> Any:
        """1 if an item is among the first k, and otherwise 0.

        Using it in a row or the objective forbids a tie across the cutoff, so the top has k items.

        Parameters
        ----------
        a
            The item's name.
        k
            From 1 to the number of items.

        Returns
        -------
        pulp.LpAffineExpression

        Raises
        ------
        KemenyError
            If the item is unknown or has no place, or k is out of range.
        """
        if not isinstance(k, Integral) or not 1 <= k <= len(self._names):
            raise KemenyError(f"A top has from 1 to {len(self._names):,} items, not {k!r}.")
        return Expression(self._variables.get("top", int(k), self._number(a)))

    def distance(self, judge: int | str | None = None) -> Any:
        """The ranking's total distance, or its distance to one judge.

        Parameters
        ----------
        judge
            A row of the profile, by its index from 0 or by its label. Its distance is multiplied
            by its weight, but not by its count.

        Returns
        -------
        pulp.LpAffineExpression

        Raises
        ------
        KemenyError
            If there is no such judge.
        """
        problem, constant = self._task.costs.problem, 0.0
        if judge is not None:
            before, tie = self._task.judges.of_judge(self._row(judge))
        else:
            unit, constant = problem.unit, float(problem.offset)
            before, tie = problem.unrounded or (
                costs * float(unit.numerator) / float(unit.denominator)
                for costs in (problem.before, problem.tie)
            )
        return self._variables.total(before, tie if problem.ties else None, constant)

    def add(self, constraint: Any, name: str | None = None) -> None:
        """Add a constraint.

        Parameters
        ----------
        constraint
            A comparison of PuLP expressions by ``<=``, ``>=`` or ``==``.
        name
            What to call it if it is part of a conflict.

        Raises
        ------
        KemenyError
            If it is no linear constraint, or has a variable of another model.
        """
        if not isinstance(constraint, pulp.LpConstraint):
            raise KemenyError(
                'add takes a comparison of PuLP expressions, like model.position("A") <= 3, '
                f"not {listing([constraint])}."
            )
        self._variables.require_usable(constraint)
        # PuLP shares the left side with the caller, whose += would change this row afterwards.
        constraint.expr = constraint.expr.copy()
        self._rows.append((name or constraint.name, constraint))

    def minimize(self, objective: Any) -> None:
        """Set the objective, which is otherwise the distance. To maximise, negate it.

        Parameters
        ----------
        objective
            A PuLP expression or variable, or a number.

        Raises
        ------
        KemenyError
            If it is none of those, or the model was made with ``objective="worst"``.
        """
        if self._task.worst:
            raise KemenyError(f"This model has its objective: {spell(objective='worst')}.")
        if not isinstance(objective, pulp.LpAffineExpression | pulp.LpVariable | Real):
            raise KemenyError(f"minimize takes a PuLP expression, not {listing([objective])}.")
        expression = pulp.LpAffineExpression(objective)
        self._variables.require_usable(expression)
        self._objective = expression

    @takes(SEARCH)
    def solve(self, *, solver: Any = None, **search: Any) -> Result:
        """Find the best ranking that meets the constraints. Every variable then has its value.

        Parameters
        ----------
        solver
            A PuLP solver object, like ``pulp.GUROBI_CMD()``, instead of a method.

        Returns
        -------
        Result
            Its ``objective_value``, bound and status speak of the model's objective.

        Raises
        ------
        KemenyError
            If no ranking meets the constraints. It names a few that conflict.
        SolverError
            If the solver fails, or time runs out before any ranking meets the constraints.
        Interrupted
            On Ctrl-C, with the best so far as its ``result``.
        """
        asked = self._asked | search
        if solver is None:
            plan = Plan.of(asked)
        elif "method" in search:
            raise KemenyError(f"Give either {spell('method')} or {spell('solver')}, not both.")
        else:
            # A solver object has the options of any back end.
            plan = Plan.of(asked | {"method": "cbc", "options": None})
            backend = backend_of(solver, asked.get("options"))
            plan = replace(plan, name=backend.name, backend=backend)
        statement = self._statement()
        statement.assign(None)
        with catching_interrupt() as stop:
            if self._rows or self._objective is not None or solver is not None:
                result = plan.solve_task(self._task, stop, statement)
            else:
                result = plan.solve_task(self._task, stop)
                self._variables.assign(result._ranks)
        if stop.is_set():
            raise Interrupted(result)
        return result

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the whole model, with every transitivity row, for any solver.

        With ``objective="worst"`` the file minimises the worst distance, and not then the total.

        Parameters
        ----------
        path
            The file, whose name ends in ``.lp`` or ``.mps``.

        Raises
        ------
        KemenyError
            For a model of over 5,000,000 rows, and if the file cannot be written.
        """
        require_model_file(path)
        require_textbook_size(len(self._names), self._task.costs.problem.ties)
        statement = self._statement()
        model, names = statement.ordering_model(), [one.name for one in statement.user_variables]
        if self._task.worst:
            model = JudgeRows.of(self._task.judges, ties=model.ties).minimax(model)
            names.append("worst")
        write_model(model, self._names, path, names)

    def __repr__(self) -> str:
        return f"<Model: {self._task.costs.profile}, {counted(len(self._rows), 'added row')}>"

    def _statement(self) -> Statement:
        task = self._task
        return Statement(task.costs, task.constraints, self._variables, self._rows, self._objective)

    def _number(self, name: object) -> int:
        if (number := self._numbers.get(str(name))) is not None:
            return number
        items = self._task.costs.profile.items
        return item_numbers(match_names([str(name)], items), items, self._names, "The model")[0]

    def _row(self, judge: object) -> int:
        names = self._task.costs.profile.judge_names()
        if isinstance(judge, Integral) and 0 <= int(judge) < len(names):
            return int(judge)
        if isinstance(judge, str) and names.count(label := match_names([judge], names)[0]) == 1:
            return names.index(label)
        raise KemenyError(
            f"No one judge is {listing([judge])}. Give a row from 0 to {len(names) - 1:,}, "
            f"or one of {listing(names)}."
        )
