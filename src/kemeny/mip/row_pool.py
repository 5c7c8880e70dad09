"""The rows of the relaxation, with their duals."""

from typing import NamedTuple

import numpy as np

from kemeny.mip.rows import Rows
from kemeny.utils.arrays import Array
from kemeny.utils.jit import kernel


class SparseRows(NamedTuple):
    """Rows like `Rows`, but of any lengths: row r has the entries ``starts[r]:starts[r + 1]``."""

    starts: Array
    columns: Array
    coefficients: Array
    lower: Array

    @classmethod
    def of(cls, rows: Rows) -> "SparseRows":
        """The same rows, with their padding."""
        starts = np.arange(0, rows.columns.size + 1, rows.columns.shape[1])
        return cls(starts, rows.columns.ravel(), rows.coefficients.ravel(), rows.lower)

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.lower)

    @property
    def lengths(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    def take(self, rows: Array) -> "SparseRows":
        """The rows at these indices."""
        firsts = self.starts[rows]
        lengths = self.starts[rows + 1] - firsts
        starts = starts_of(lengths)
        entries = (firsts - starts[:-1]).repeat(lengths) + np.arange(starts[-1])
        return SparseRows(
            starts, self.columns[entries], self.coefficients[entries], self.lower[rows]
        )

    def plus(self, other: "SparseRows") -> "SparseRows":
        """These rows, then others."""
        shifted = (other.starts[1:] + self.starts[-1], *other[1:])
        return SparseRows(*(np.concatenate(pair) for pair in zip(self, shifted, strict=True)))

    def renumbered(self, numbers: Array) -> "SparseRows":
        """The rows with ``numbers[c]`` for each column c."""
        return SparseRows(self.starts, numbers[self.columns], self.coefficients, self.lower)

    def padded(self) -> Rows:
        """The same rows, each filled up with zeros to the length of the longest."""
        lengths = self.lengths
        used = np.arange(lengths.max(initial=3)) < lengths[:, None]
        columns = self.columns[self.starts[:-1], None].repeat(used.shape[1], axis=1)
        coefficients = np.zeros(used.shape, np.int8)
        columns[used], coefficients[used] = self.columns, self.coefficients
        return Rows(columns, coefficients, self.lower)


NO_ROWS = SparseRows.of(Rows.empty())


def starts_of(lengths: Array) -> Array:
    """Where runs of these lengths begin, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=starts[1:])
    return starts


@kernel
def _distinct(
    starts: Array,
    columns: Array,
    coefficients: Array,
    lower: Array,
    keys: Array,
    wanted: Array,
    table: Array,
) -> None:
    """Enter the first of each set of equal wanted rows in a hash table: its index and its hash.

    A row's hash is its right side plus its activity when each variable is set to its random key.
    A collision loses a row, which can only weaken a bound.
    """
    mask = len(table) - 1
    for row in range(len(wanted)):
        if wanted[row]:
            digest = np.int64(lower[row])
            for entry in range(starts[row], starts[row + 1]):
                digest += coefficients[entry] * keys[columns[entry]]
            slot = digest & mask
            while table[slot, 0] >= 0 and table[slot, 1] != digest:
                slot = (slot + 1) & mask
            if table[slot, 0] < 0:
                table[slot, 0], table[slot, 1] = row, digest


class RowPool(NamedTuple):
    """Rows, their duals ``y``, and for how many rounds each dual has been 0."""

    rows: SparseRows = NO_ROWS
    y: Array = np.zeros(0)
    idle: Array = np.zeros(0, np.int8)

    def renewed(self, new: SparseRows, patience: int, keys: Array, items: int) -> "RowPool":
        """With the new rows, and without those that have been idle for too many rounds.

        The rows come in an order as good as random, in which the ascent converges best.
        """
        if not new.size and not self.rows.size:
            return self
        rows, fresh = self.rows.plus(new), np.zeros(new.size, np.int8)
        y = np.concatenate([self.y, fresh])
        idle = np.concatenate([(self.idle + 1) * (self.y <= 0), fresh])
        table = np.full((1 << (3 * rows.size // 2).bit_length(), 2), -1, np.int64)
        _distinct.sized(items)(*rows, keys, idle <= patience, table)
        kept = table[:, 0].compress(table[:, 0] >= 0)
        return RowPool(rows.take(kept), y[kept], idle[kept])
