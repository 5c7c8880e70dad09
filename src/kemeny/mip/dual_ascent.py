"""The compiled inner loops of the relaxation: coordinate ascent on the duals of its rows.

Indices are cast to unsigned, which spares the compiled code a test for negative ones.
"""

import numpy as np

from kemeny.utils.arrays import Array
from kemeny.utils.jit import helper, kernel

# `ConstraintMatrix.arrays`, and the rows' duals.
Sparse = tuple[Array, Array, Array, Array, Array]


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
