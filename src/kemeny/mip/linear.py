"""Mixed-integer programs as arrays, which is how every solver library is handed its work."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from kemeny.mip.program import Program
from kemeny.utils.arrays import Array


class ConstraintMatrix(NamedTuple):
    """Rows ``lower <= matrix @ x <= upper``, with the matrix in compressed rows."""

    matrix: Any
    lower: Array
    upper: Array

    @classmethod
    def of(
        cls, columns: Array, coefficients: Any, width: int, lower: Any, upper: Any = np.inf
    ) -> "ConstraintMatrix":
        """One row for each row of ``columns``. The coefficients and bounds are broadcast."""
        count, length = columns.shape
        data = np.broadcast_to(coefficients, columns.shape).astype(float).ravel()
        starts = np.arange(count + 1) * length
        matrix = sparse.csr_array((data, columns.flatten(), starts), shape=(count, width))
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return cls(matrix, *(np.full(count, side, float) for side in (lower, upper)))

    @classmethod
    def stacked(cls, parts: Iterable["ConstraintMatrix"], width: int) -> "ConstraintMatrix":
        """All these rows, each widened to ``width`` columns."""
        parts = [cls.of(np.zeros((0, 1), np.int64), 0, width, 0), *parts]
        matrices = [
            sparse.csr_array((a.data, a.indices, a.indptr), shape=(a.shape[0], width))
            for a, _, _ in parts
        ]
        lower, upper = (np.concatenate([part[side] for part in parts]) for side in (1, 2))
        return cls(sparse.vstack(matrices, format="csr"), lower, upper)

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.lower)

    @property
    def row_of_entry(self) -> Array:
        """The row of each stored coefficient."""
        return np.repeat(np.arange(self.size), np.diff(self.matrix.indptr))

    def take(self, rows: Array) -> "ConstraintMatrix":
        """Some of the rows, by mask or by index."""
        return ConstraintMatrix(self.matrix[rows], self.lower[rows], self.upper[rows])

    def with_data(self, data: Array, lower: Array, upper: Array) -> "ConstraintMatrix":
        """Rows of the same pattern with other numbers. Zeros are dropped."""
        matrix = self.matrix.copy()
        matrix.data = np.array(data, float)
        matrix.eliminate_zeros()
        return ConstraintMatrix(matrix, lower, upper)

    def per_row(self, reduction: np.ufunc, entries: Array, initial: float) -> Array:
        """A sum, maximum or minimum for each row, of a number for each stored coefficient."""
        result = np.full(self.size, initial, entries.dtype)
        reduction.at(result, self.row_of_entry, entries)
        return result


class Variables(NamedTuple):
    """Each variable's bounds, and whether it must be whole."""

    lower: Array
    upper: Array
    integer: Array

    @classmethod
    def binary(cls, count: int) -> "Variables":
        """So many variables that are 0 or 1."""
        return cls(np.zeros(count), np.ones(count), np.ones(count, bool))

    @property
    def reach(self) -> Array:
        """The greatest absolute value of each."""
        result: Array = np.maximum(np.abs(self.lower), np.abs(self.upper))
        return result

    def plus(self, other: "Variables") -> "Variables":
        """These, then the others."""
        return Variables(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def least(self, costs: Array) -> Array:
        """The least that each can add to an objective with these costs."""
        result: Array = costs * np.where(costs > 0, self.lower, np.where(costs < 0, self.upper, 0))
        return result


@dataclass(frozen=True)
class Mip:
    """Minimise ``offset + costs @ x`` over the variables, subject to the rows."""

    costs: Array
    variables: Variables
    rows: ConstraintMatrix
    offset: float = 0

    @classmethod
    def of(cls, program: Program) -> "Mip":
        """A program of transitivity rows, in this general form."""
        width, (columns, coefficients, lower) = len(program.costs), program.rows
        rows = [
            ConstraintMatrix.of(program.pairs, 1, width, 1, 1),
            ConstraintMatrix.of(columns, coefficients, width, lower),
        ]
        costs = program.costs.astype(float)
        return cls(
            costs, Variables.binary(width), ConstraintMatrix.stacked(rows, width), program.offset
        )

    @property
    def whole(self) -> bool:
        """Whether ``costs @ x`` is a whole number for every solution."""
        return not (self.costs % 1).any() and not self.costs[~self.variables.integer].any()

    def with_offset_column(self) -> "Mip":
        """The offset as the cost of a last variable that is fixed at 1.

        Solvers disagree on how to read a constant term, and agree on this.
        """
        costs = np.append(self.costs, self.offset)
        one = Variables(np.ones(1), np.ones(1), np.ones(1, bool))
        row = ConstraintMatrix.of(np.array([[len(self.costs)]]), 1, len(costs), 1, 1)
        return Mip(
            costs, self.variables.plus(one), ConstraintMatrix.stacked([self.rows, row], len(costs))
        )
