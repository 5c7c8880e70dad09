"""`Model`: the ranking's variables as PuLP expressions, with the user's own rows and objective."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import zip_longest
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pulp
from scipy import sparse

from kemeny.definition import define, prepare
from kemeny.dispatch import Plan
from kemeny.mip.backends.numerics import FEASIBILITY
from kemeny.mip.backends.pulp_solver import backend_of
from kemeny.mip.export import require_model_file, write_model
from kemeny.mip.formulation import VariableIndex, require_textbook_size
from kemeny.mip.ordering_model import Objective, OrderingModel, ordering_model
from kemeny.mip.rows import ConstraintMatrix, Variables
from kemeny.options import SEARCH, SETTINGS, takes
from kemeny.problem.constraints import Constraints, require_model_size
from kemeny.problem.costs import Costs
from kemeny.problem.requirements import item_numbers
from kemeny.problem.run import Run
from kemeny.result import Result
from kemeny.solvers.constrained.feasible import minimal_conflict
from kemeny.solvers.constrained.search import is_infeasible
from kemeny.solvers.constrained.worst import JudgeRows
from kemeny.utils.arrays import Array
from kemeny.utils.errors import Interrupted, KemenyError, SolverError
from kemeny.utils.interrupt import catching_interrupt
from kemeny.utils.names import match_names
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing, number, printable

_CONFLICT_SECONDS = 20
_SHOWN_TERMS = 6


class _Comparison(pulp.LpConstraint):  # type: ignore[misc]
    """A constraint that refuses to be taken for true or false.

    Python reads ``2 <= x <= 3`` as ``(2 <= x) and (x <= 3)``. PuLP's own constraints count as true,
    so the first half would vanish, and the answer to another problem would be proved optimal.
    """

    def __bool__(self) -> bool:
        raise KemenyError(
            "A constraint is neither true nor false, so it cannot be chained, as in 2 <= x <= 3, "
            'or used with "and", "or" or "if". Add each side on its own.'
        )


class Expression(pulp.LpAffineExpression):  # type: ignore[misc]
    """An expression of a `Model`. Sums and multiples that start from one are of this kind too."""

    def emptyCopy(self) -> "Expression":
        return Expression()

    def copy(self) -> "Expression":
        return Expression(self)

    def __le__(self, other: Any) -> Any:
        return _Comparison(self - other, pulp.LpConstraintLE)

    def __ge__(self, other: Any) -> Any:
        return _Comparison(self - other, pulp.LpConstraintGE)

    def __eq__(self, other: Any) -> Any:
        return _Comparison(self - other, pulp.LpConstraintEQ)


class Meaning(NamedTuple):
    """What a variable means. "x": i is ahead of j. "t": they tie. "top": j is in the top i."""

    kind: str
    i: int
    j: int

    def column(self, index: VariableIndex) -> int:
        """The variable's column in an ordering model."""
        if self.kind == "top":
            return index.first_auxiliary + index.size * index.cutoffs.index(self.i) + self.j
        return int(index.ahead(self.i, self.j) if self.kind == "x" else index.tied(self.i, self.j))

    def value(self, ranks: Array) -> int:
        """The variable's value in a ranking."""
        if self.kind == "top":
            return int((ranks <= ranks[self.j]).sum() <= self.i)
        first, second = ranks[self.i], ranks[self.j]
        return int(first < second if self.kind == "x" else first == second)


class OrderVariables:
    """One model's variables, each made when it is first asked for."""

    def __init__(self) -> None:
        self._factory = pulp.LpProblem("kemeny")
        self._made: dict[Meaning, Any] = {}
        self._ranks: Array | None = None

    def get(self, kind: str, i: int, j: int) -> Any:
        """The variable with this meaning."""
        meaning = Meaning(kind, *(sorted((i, j)) if kind == "t" else (i, j)))
        if meaning not in self._made:
            name = f"{kind}_{meaning.i + (kind != 'top')}_{meaning.j + 1}"
            variable = self._made[meaning] = self._factory.add_variable(name, cat=pulp.LpBinary)
            variable.kemeny_meaning = meaning
            variable.varValue = None if self._ranks is None else meaning.value(self._ranks)
        return self._made[meaning]

    def total(self, before: Array, tie: Array | None, constant: float = 0) -> Any:
        """The expression that adds up these costs of the pairs."""
        terms: list[tuple[Any, float]] = []
        for kind, costs in (("x", before), ("t", np.triu(before * 0 if tie is None else tie, 1))):
            pairs, given = np.argwhere(costs).tolist(), costs[costs != 0].tolist()
            terms += [(self.get(kind, i, j), c) for (i, j), c in zip(pairs, given, strict=True)]
        return Expression(terms, constant)

    def assign(self, ranks: Array | None) -> None:
        """Give every variable, and those that are yet to be made, its value in a ranking."""
        self._ranks = ranks
        for meaning, variable in self._made.items():
            variable.varValue = None if ranks is None else meaning.value(ranks)

    def require_usable(self, expression: Any) -> None:
        """Refuse an expression with another model's variable, or a number that is not finite."""
        for variable, coefficient in expression.items():
            meaning = meaning_of(variable)
            if meaning is not None and self._made.get(meaning) is not variable:
                raise KemenyError(f"{variable.name} is a variable of another Model.")
            if not math.isfinite(coefficient):
                raise KemenyError(f"{listing([variable.name])} has the coefficient {coefficient}.")
        if not math.isfinite(expression.constant):
            raise KemenyError(f"A constant must be finite, not {expression.constant}.")


def meaning_of(variable: Any) -> Meaning | None:
    """The meaning of an order, tie or top-k variable; None for one of the user's own."""
    return getattr(variable, "kemeny_meaning", None)


@dataclass(frozen=True)
class Statement:
    """A `UserModel` made of PuLP objects. Each row has a name, or None."""

    costs: Costs
    constraints: Constraints | None
    variables: OrderVariables
    rows: Sequence[tuple[str | None, Any]]
    objective: Any

    @cached_property
    def user_variables(self) -> list[Any]:
        """The user's own variables that occur in the rows or the objective."""
        return [variable for variable in self._used if meaning_of(variable) is None]

    @cached_property
    def _used(self) -> list[Any]:
        expressions = [row for _, row in self.rows]
        expressions += [] if self.objective is None else [self.objective]
        # PuLP overloads == on variables, so they are told apart by identity.
        return list({id(v): v for one in expressions for v, _ in one.items()}.values())

    def ordering_model(self) -> OrderingModel:
        """The whole model, with the rows of the other constraints."""
        cutoffs = {one.i for one in map(meaning_of, self._used) if one and one.kind == "top"}
        model = ordering_model(
            self.costs.problem,
            self.constraints,
            cutoffs=cutoffs,
            user_count=len(self.user_variables),
        )
        index, given = model.index, [row for _, row in self.rows]
        lower = [-np.inf if row.getLb() is None else row.getLb() for row in given]
        upper = [np.inf if row.getUb() is None else row.getUb() for row in given]
        added = ConstraintMatrix.from_matrix(self._matrix(given, index), lower, upper)
        rows = ConstraintMatrix.stacked([model.rows, added], index.width)
        model = replace(model, rows=rows, user_variables=_domains(self.user_variables))
        if self.objective is None:
            return model
        costs = self._matrix([self.objective], index).toarray()[0]
        return replace(model, objective=Objective(costs, Fraction(float(self.objective.constant))))

    def _matrix(self, expressions: Sequence[Any], index: VariableIndex) -> Any:
        """The coefficients of PuLP expressions or constraints, as a sparse matrix."""
        column_of = {id(v): one.column(index) for v in self._used if (one := meaning_of(v))}
        column_of |= {id(v): at for at, v in enumerate(self.user_variables, index.first_user)}
        terms = [
            (at, column_of[id(variable)], coefficient)
            for at, expression in enumerate(expressions)
            for variable, coefficient in expression.items()
            if coefficient
        ]
        table = np.array(terms, float).reshape(-1, 3).T
        return sparse.csr_array((table[2], table[:2].astype(int)), (len(expressions), index.width))

    def assign(self, ranks: Array | None, values: Sequence[float] = ()) -> None:
        """Give every variable its value in a solution. Without ``ranks``, clear them."""
        self.variables.assign(ranks)
        for variable, value in zip_longest(self.user_variables, values):
            variable.varValue = value

    def accept(self, ranks: Array, values: Array) -> float | None:
        """Give the variables their values, check every row, and recount the user's objective."""
        # Adding 0 turns a solver's -0.0 into 0.0.
        self.assign(ranks, (values + 0).tolist())
        for at, (_, row) in enumerate(self.rows):
            if not _is_met(row):
                raise SolverError(f"The solver's answer violates {self._described(at)}.")
        return None if self.objective is None else _recounted(self.objective)

    def conflict(self, run: Run) -> KemenyError:
        """The error for an infeasible model, which names a few rows that conflict."""
        run = replace(run, log=None).within(_CONFLICT_SECONDS)

        def infeasible(some: list[int]) -> bool:
            subset = replace(self, rows=[self.rows[at] for at in some], objective=None)
            return not run.expired() and is_infeasible(subset.ordering_model(), run.share(0.5))

        also = "" if self.constraints is None else ", with the model's requirements and levels"
        if not self.rows:
            return KemenyError(f"No ranking fits the objective's variables and tops{also}.")
        conflict = minimal_conflict(range(len(self.rows)), infeasible)
        these = "this constraint" if len(conflict) == 1 else "these constraints together"
        lines = [f"  {self._described(at)}" for at in conflict]
        return KemenyError("\n".join([f"No ranking meets {these}{also}:", *lines]))

    def _described(self, at: int) -> str:
        """A row's name or number, and the row as the user would write it."""
        name, row = self.rows[at]
        terms = [self._term(*term) for term in list(row.items())[:_SHOWN_TERMS]]
        if len(row) > _SHOWN_TERMS:
            terms.append("+ …")
        left = " ".join(terms).removeprefix("+ ") or "0"
        sign = {1: ">=", 0: "==", -1: "<="}[row.sense]
        name = name or f"constraint {at + 1}"
        return printable(f"{name}: {left} {sign} {number(0 - row.constant)}")

    def _term(self, variable: Any, coefficient: float) -> str:
        sign = "-" if coefficient < 0 else "+"
        factor = sign if abs(coefficient) == 1 else f"{sign} {number(abs(coefficient))}"
        if (meaning := meaning_of(variable)) is None:
            return f"{factor} {variable.name}"
        names, (kind, i, j) = self.costs.names, meaning
        if kind == "top":
            return f"{factor} in_top({names[j]}, {i})"
        return f"{factor} {'ahead' if kind == 'x' else 'tied'}({names[i]}, {names[j]})"


def _domains(variables: list[Any]) -> Variables:
    """The bounds and kinds of PuLP variables."""
    lower = [-np.inf if v.lowBound is None else v.lowBound for v in variables]
    upper = [np.inf if v.upBound is None else v.upBound for v in variables]
    for variable, least, most in zip(variables, lower, upper, strict=True):
        if not least <= most:
            raise KemenyError(f"{listing([variable.name])} must be from {least} to {most}.")
    integer = [variable.cat == pulp.LpInteger for variable in variables]
    return Variables(np.array(lower, float), np.array(upper, float), np.array(integer, bool))


def _recounted(expression: Any) -> float:
    """An expression's value, from those of its variables; an int if it is whole."""
    value = math.fsum([expression.constant, *(c * v.varValue for v, c in expression.items())])
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _is_met(constraint: Any) -> bool:
    """Whether a PuLP constraint holds, within a relative tolerance, at its variables' values."""
    sizes = [abs(c) * max(1, abs(v.varValue)) for v, c in constraint.items()]
    room = FEASIBILITY * max([abs(constraint.constant), *sizes]) * max(1, len(sizes) / 10)
    value = _recounted(constraint)
    return bool(value * constraint.sense >= -room if constraint.sense else abs(value) <= room)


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
