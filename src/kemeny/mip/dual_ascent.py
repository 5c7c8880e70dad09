"""The rows that the relaxation holds, and the compiled coordinate ascent on their duals.

Indices are cast to unsigned, which spares the compiled code a test for negative ones.
"""

from typing import NamedTuple

import numpy as np

from kemeny.mip.rows import NO_ROWS, ConstraintMatrix
from kemeny.utils.arrays import Array
from kemeny.utils.jit import helper, kernel

# `ConstraintMatrix.arrays`, and the rows' duals.
Sparse = tuple[Array, Array, Array, Array, Array]


class RowPool(NamedTuple):
    """Rows, their duals ``y``, and for how many rounds each dual has been 0."""

    rows: ConstraintMatrix = NO_ROWS
    y: Array = np.zeros(0)
    idle: Array = np.zeros(0, np.int8)

    @property
    def arrays(self) -> Sparse:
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


@helper
def _ascend(rows: Sparse, u: Array, idle_too: bool) -> None:
    """Move each row's dual y in turn by the row's violation over its squared norm.

    The point is u clipped to [0, 1]. Rows whose dual is 0 are skipped, unless ``idle_too``.
    """
    starts, columns, coefficients, lower, y = rows
    for row in range(len(y)):
        if y[row] == 0 and not idle_too:
            continue
        first, after = np.uint64(starts[row]), np.uint64(starts[row + 1])
        shortfall, norm = 1.0 * lower[row], 0.0
        for entry in range(first, after):
            coefficient = 1.0 * coefficients[entry]
            shortfall -= coefficient * min(1.0, max(0.0, u[np.uint32(columns[entry])]))
            norm += coefficient * coefficient
        change = max(-y[row], shortfall / norm)
        if change != 0:
            y[row] += change
            for entry in range(first, after):
                u[np.uint32(columns[entry])] += change * coefficients[entry]


@helper
def _ascend_triples(rows: Sparse, u: Array) -> None:
    """`_ascend` for rows of three entries, unrolled: most of a solve is spent here."""
    _, columns, coefficients, lower, y = rows
    for row in range(len(y)):
        first, second, third = np.uint64(3 * row), np.uint64(3 * row + 1), np.uint64(3 * row + 2)
        i, j, k = np.uint32(columns[first]), np.uint32(columns[second]), np.uint32(columns[third])
        a, b, c = 1.0 * coefficients[first], 1.0 * coefficients[second], 1.0 * coefficients[third]
        activity = a * min(1.0, max(0.0, u[i])) + b * min(1.0, max(0.0, u[j]))
        activity += c * min(1.0, max(0.0, u[k]))
        change = max(-y[row], (lower[row] - activity) * (1 / 3))
        y[row] += change
        u[i] += change * a
        u[j] += change * b
        u[k] += change * c


@kernel
def iterate(
    triples: Sparse,
    longer: tuple[Sparse, Sparse] | None,
    general: Sparse | None,
    x: Array,
    u: Array,
    passes: int,
) -> None:
    """Take proximal steps in place, each of one pass over the rows.

    u is x less the reduced costs, which like the duals are scaled by the step size. ``longer`` has
    the cycles and the cuts. The code for an argument that is None is not compiled.
    """
    for done in range(passes):
        _ascend_triples(triples, u)
        if longer is not None:
            # A long row whose dual is 0 mostly stays so, and is looked at only now and then.
            _ascend(longer[0], u, done % 4 == 0)
            _ascend(longer[1], u, done % 4 == 0)
        if general is not None:
            _ascend(general, u, done % 4 == 0)
        for variable in range(len(x)):
            value = min(1.0, max(0.0, u[variable]))
            u[variable] += value - x[variable]
            x[variable] = value


@kernel
def subtract(starts: Array, columns: Array, coefficients: Array, y: Array, reduced: Array) -> None:
    """Subtract each row, times its dual, from the reduced costs."""
    for row in range(len(y)):
        if y[row]:
            for entry in range(starts[row], starts[row + 1]):
                reduced[columns[entry]] -= coefficients[entry] * y[row]
