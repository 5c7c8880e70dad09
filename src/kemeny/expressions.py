"""A ranking's variables as PuLP expressions, and their translation into rows and an objective."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pulp
from scipy import sparse

from kemeny.mip.backends.numerics import FEASIBILITY
from kemeny.mip.formulation import VariableIndex
from kemeny.mip.ordering_model import Objective, OrderingModel, ordering_model
from kemeny.mip.rows import ConstraintMatrix, Variables
from kemeny.problem.constraints import Constraints
from kemeny.problem.costs import Costs
from kemeny.problem.run import Run
from kemeny.solvers.constrained.feasible import minimal_conflict
from kemeny.solvers.constrained.search import is_infeasible
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.text import listing, number, printable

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
        """The expression ``constant + Σ before_ij·x_ij + Σ tie_ij·t_ij``, the last over i < j."""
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
        """Set the variables by ``ranks``, and the user's own to ``values``. None clears them."""
        self.variables.assign(ranks)
        for variable, value in zip_longest(self.user_variables, values):
            variable.varValue = value

    def accept(self, ranks: Array, values: Array) -> float | None:
        """Assign a solution and check every row. Returns the user's objective, if there is one."""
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
