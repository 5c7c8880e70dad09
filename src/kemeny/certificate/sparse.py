"""Rows of any lengths without padding, each with a key by which it is known again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kemeny.mip.rows import Rows
from kemeny.utils.arrays import Array


class SparseRows(NamedTuple):
    """Rows ``sum(coefficients * x[columns]) >= lower``, with their entries laid end to end."""

    columns: Array
    coefficients: Array
    lengths: Array
    lower: Array

    @classmethod
    def of(cls, blocks: Sequence[Rows]) -> "SparseRows":
        """The rows of some padded blocks, in order."""
        parts = []
        for rows in blocks or [Rows.empty()]:
            used = rows.coefficients != 0
            parts.append((rows.columns[used], rows.coefficients[used], used.sum(1), rows.lower))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, mask: Array) -> "SparseRows":
        """The rows for which the mask is true."""
        entries = mask.repeat(self.lengths)
        return SparseRows(
            self.columns[entries], self.coefficients[entries], self.lengths[mask], self.lower[mask]
        )

    def between(self, first: int, after: int) -> "SparseRows":
        """The rows from one up to another."""
        start, lengths = self.lengths[:first].sum(), self.lengths[first:after]
        entries = slice(start, start + lengths.sum())
        return SparseRows(
            self.columns[entries], self.coefficients[entries], lengths, self.lower[first:after]
        )

    def keys(self) -> Array:
        """A 64-bit hash of each row, whatever the order of its entries.

        A collision would make a certificate that the checker rejects, and never a false bound.
        """
        mixed = self.columns.astype(np.uint64) + np.uint64(1)
        for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed *= np.uint64(factor)
            mixed ^= mixed >> np.uint64(31)
        running = np.zeros(len(mixed) + 1, np.int64)
        np.cumsum(mixed.view(np.int64) * self.coefficients, out=running[1:])
        ends = self.lengths.cumsum()
        keys: Array = running[ends] - running[ends - self.lengths] + self.lower
        return keys

    def summed(self, multipliers: Array, slots: Array, size: int) -> Array:
        """The left side of the rows' weighted sum, where entry k belongs in ``slots[k]``."""
        total = np.zeros(size, multipliers.dtype)
        np.add.at(total, slots, multipliers.repeat(self.lengths) * self.coefficients)
        return total
