"""The rows that the relaxation holds, with their duals."""

from typing import NamedTuple

import numpy as np

from kemeny.mip.rows import NO_ROWS, ConstraintMatrix
from kemeny.utils.arrays import Array
from kemeny.utils.jit import kernel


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

    rows: ConstraintMatrix = NO_ROWS
    y: Array = np.zeros(0)
    idle: Array = np.zeros(0, np.int8)

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array, Array]:
        """What the kernels of the dual ascent take."""
        return *self.rows.arrays, self.y

    def renewed(self, new: ConstraintMatrix, patience: int, keys: Array, items: int) -> "RowPool":
        """The pool with the new rows, and without duplicates or rows idle for over ``patience``.

        The rows come out in the order of their hashes. The ascent converges best in such a
        random order.
        """
        if not new.size and not self.rows.size:
            return self
        rows = ConstraintMatrix.stacked([self.rows, new]) if new.size else self.rows
        fresh = np.zeros(new.size, np.int8)
        y = np.concatenate([self.y, fresh])
        idle = np.concatenate([(self.idle + 1) * (self.y <= 0), fresh])
        table = np.full((1 << (3 * rows.size // 2).bit_length(), 2), -1, np.int64)
        _distinct.sized(items)(*rows.arrays, keys, idle <= patience, table)
        kept = table[:, 0].compress(table[:, 0] >= 0)
        return RowPool(rows.take(kept), y[kept], idle[kept])
