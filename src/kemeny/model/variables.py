"""The PuLP variables and expressions of a `Model`."""

import math
from typing import Any, NamedTuple

import numpy as np
import pulp

from kemeny.mip.formulation import VariableIndex
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing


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
    """A variable: "x" says that i is ahead of j, "t" that they tie, "top" that j is in top i."""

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
    """What a variable of a `Model` says; None for one of the user's."""
    return getattr(variable, "kemeny_meaning", None)
