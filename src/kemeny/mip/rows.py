"""Linear inequalities over 0/1 variables."""

from typing import NamedTuple

import numpy as np

from kemeny.utils.arrays import Array


class Rows(NamedTuple):
    """Rows ``sum(coefficients * x[columns]) >= lower``, padded with zero coefficients."""

    columns: Array
    coefficients: Array
    lower: Array

    @classmethod
    def empty(cls, width: int = 3) -> "Rows":
        return cls(np.zeros((0, width), np.int32), np.zeros((0, width), np.int8), np.zeros(0, int))

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.lower)

    def take(self, rows: Array | slice) -> "Rows":
        """Some of the rows."""
        return Rows(self.columns[rows], self.coefficients[rows], self.lower[rows])

    def plus(self, other: "Rows") -> "Rows":
        """These rows, then others of the same width."""
        return Rows(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def distinct(self) -> Array:
        """The index of the first of each set of equal rows, in an order as good as random.

        Rows are told apart by a hash. A collision loses a row, which can only weaken a bound.
        """
        mixed = (self.columns.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
        mixed *= np.uint64(0xBF58476D1CE4E5B9)
        mixed ^= mixed >> np.uint64(32)
        hashes = np.einsum("ij,ij->i", mixed.view(np.int64), self.coefficients)
        order = hashes.argsort()
        changes = np.append(True, np.diff(hashes[order]) != 0)[: len(order)]
        return np.minimum.reduceat(order, np.flatnonzero(changes))

    def given(self, known: Array) -> "Rows":
        """The rows that can still be broken once ``known`` (0, 1, or -1 for free) is put in."""
        values = known[self.columns]
        lower = self.lower - (self.coefficients * (values == 1)).sum(axis=1)
        coefficients = self.coefficients * (values < 0)
        breakable = np.minimum(coefficients, 0).sum(axis=1) < lower
        return Rows(self.columns, coefficients, lower).take(breakable)
