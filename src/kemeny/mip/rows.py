"""Linear constraints in compressed sparse rows, and a mixed-integer program made of them.

SciPy is imported only for matrix algebra.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kemeny.utils import clock
from kemeny.utils.arrays import Array


@dataclass(frozen=True, eq=False)
class ConstraintMatrix:
    """The rows ``lower <= A @ x <= upper``, over ``width`` variables.

    Row r has the entries ``starts[r]:starts[r + 1]`` of ``columns`` and ``coefficients``.
    """

    starts: Array
    columns: Array
    coefficients: Array
    lower: Array
    upper: Array
    width: int

    @classmethod
    def at_least(
        cls, starts: Array, columns: Array, coefficients: Array, lower: Array, width: int
    ) -> "ConstraintMatrix":
        """The rows ``A @ x >= lower``."""
        return cls(starts, columns, coefficients, lower, np.full(len(lower), np.inf), width)

    @classmethod
    def of_table(
        cls, columns: Array, coefficients: Any, width: int, lower: Any, upper: Any = np.inf
    ) -> "ConstraintMatrix":
        """Rows of equal length, from a 2-D array of columns. The other arguments are broadcast."""
        count, length = columns.shape
        entries = columns.ravel(), np.full(columns.shape, coefficients).ravel()
        sides = np.full(count, lower), np.full(count, upper)
        return cls(np.arange(count + 1) * length, *entries, *sides, width)

    @classmethod
    def of(
        cls, columns: Array, coefficients: Any, width: int, lower: Any, upper: Any = np.inf
    ) -> "ConstraintMatrix":
        """Like `of_table`, but in floating point. It drops zeros, and sums repeated columns."""
        rows = cls.of_table(columns, coefficients, width, lower, upper).without_zeros()
        return cls.from_matrix(rows.matrix, rows.lower, rows.upper)

    @classmethod
    def from_matrix(cls, matrix: Any, lower: Any, upper: Any) -> "ConstraintMatrix":
        """The rows of a SciPy CSR array, which is tidied in place. The sides are broadcast."""
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        count, width = matrix.shape
        sides = np.full(count, lower, float), np.full(count, upper, float)
        data = np.asarray(matrix.data, float)
        return cls(matrix.indptr.astype(np.int64), matrix.indices, data, *sides, width)

    @classmethod
    def stacked(cls, parts: Iterable["ConstraintMatrix"], width: int = 0) -> "ConstraintMatrix":
        """All these rows in order, over as many variables as the widest has, or over ``width``."""
        parts = list(parts) or [NO_ROWS]
        return cls(
            starts_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.coefficients for part in parts]),
            np.concatenate([part.lower for part in parts]),
            np.concatenate([part.upper for part in parts]),
            max(width, *(part.width for part in parts)),
        )

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.lower)

    @property
    def lengths(self) -> Array:
        """The number of entries in each row."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def row_of_entry(self) -> Array:
        return np.arange(self.size).repeat(self.lengths)

    @property
    def sides(self) -> tuple[Array, Array]:
        return self.lower, self.upper

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array]:
        """The arrays that a compiled kernel takes. The rows must have no upper bounds."""
        return self.starts, self.columns, self.coefficients, self.lower

    @cached_property
    def matrix(self) -> Any:
        """The matrix as a SciPy CSR array of floats: a copy, since SciPy sorts entries in place."""
        entries = self.coefficients, self.columns, self.starts
        return scipy_sparse().csr_array(entries, (self.size, self.width), float, copy=True)

    def take(self, rows: Array | slice) -> "ConstraintMatrix":
        """Some of the rows, by index, mask or slice."""
        firsts = self.starts[:-1][rows]
        lengths = self.starts[1:][rows] - firsts
        starts = starts_of(lengths)
        entries = (firsts - starts[:-1]).repeat(lengths) + np.arange(starts[-1])
        terms = self.columns[entries], self.coefficients[entries]
        return ConstraintMatrix(starts, *terms, self.lower[rows], self.upper[rows], self.width)

    def renumbered(self, numbers: Array, width: int) -> "ConstraintMatrix":
        """The rows over other variables, with ``numbers[c]`` in place of each column c."""
        return ConstraintMatrix(
            self.starts, numbers[self.columns], self.coefficients, *self.sides, width
        )

    def with_data(self, data: Array, lower: Array, upper: Array) -> "ConstraintMatrix":
        """Rows of the same pattern with other coefficients and sides. Zeros are dropped."""
        return replace(self, coefficients=data, lower=lower, upper=upper).without_zeros()

    def without_zeros(self) -> "ConstraintMatrix":
        kept = self.coefficients != 0
        if kept.all():
            return self
        terms = self.columns[kept], self.coefficients[kept]
        return ConstraintMatrix(starts_of(kept)[self.starts], *terms, *self.sides, self.width)

    def per_row(self, reduction: np.ufunc, entries: Array, initial: float) -> Array:
        """Reduce one value per entry to one per row, with a ufunc such as ``np.add``."""
        result = np.full(self.size, initial, entries.dtype)
        reduction.at(result, self.row_of_entry, entries)
        return result

    def hashes(self) -> Array:
        """A 64-bit hash of each row of integers, whatever the order of its entries."""
        mixed = self.columns.astype(np.uint64) + np.uint64(1)
        for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed *= np.uint64(factor)
            mixed ^= mixed >> np.uint64(31)
        running = starts_of(mixed.view(np.int64) * self.coefficients)
        hashes: Array = np.diff(running[self.starts]) + self.lower
        return hashes


def scipy_sparse() -> Any:
    """The module ``scipy.sparse``, which takes half a second to import."""
    with clock.paused():
        from scipy import sparse
    return sparse


def starts_of(lengths: Array) -> Array:
    """The offsets at which consecutive runs of these lengths begin, and then their total."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=starts[1:])
    return starts


NO_ROWS = ConstraintMatrix.of_table(np.zeros((0, 3), np.int32), np.int8(0), 0, 0)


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
