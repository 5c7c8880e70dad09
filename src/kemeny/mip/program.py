"""A mixed-integer program as arrays, which is what every back end and model file is given."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array


class Variables(NamedTuple):
    """Each variable's bounds, and whether it is an integer."""

    lower: Array
    upper: Array
    integer: Array

    @classmethod
    def binary(cls, count: int) -> "Variables":
        return cls(np.zeros(count), np.ones(count), np.ones(count, bool))

    @property
    def reach(self) -> Array:
        """The greatest absolute value that each variable can take."""
        result: Array = np.maximum(np.abs(self.lower), np.abs(self.upper))
        return result

    def plus(self, other: "Variables") -> "Variables":
        """These variables, followed by the others."""
        return Variables(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def least(self, costs: Array) -> Array:
        """The least that each variable can add to an objective with these costs."""
        result: Array = costs * np.where(costs > 0, self.lower, np.where(costs < 0, self.upper, 0))
        return result


@dataclass(frozen=True)
class Program:
    """Minimise ``offset + costs @ x`` over the variables, subject to the rows."""

    costs: Array
    variables: Variables
    rows: ConstraintMatrix
    offset: float = 0

    @property
    def whole(self) -> bool:
        """Whether ``costs @ x`` is an integer for every solution."""
        return not (self.costs % 1).any() and not self.costs[~self.variables.integer].any()

    def with_offset_column(self) -> "Program":
        """The same program, with the offset as the cost of a last variable that is fixed at 1.

        Solvers disagree on how to read a constant term, and agree on this.
        """
        costs = np.append(self.costs, self.offset)
        one = Variables(np.ones(1), np.ones(1), np.ones(1, bool))
        row = ConstraintMatrix.of_table(np.array([[len(self.costs)]]), 1, len(costs), 1, 1)
        return Program(costs, self.variables.plus(one), ConstraintMatrix.stacked([self.rows, row]))
