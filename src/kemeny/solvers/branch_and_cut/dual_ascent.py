"""The compiled inner loops of the linear relaxation."""

import numpy as np

from kemeny.support.arrays import Array
from kemeny.support.jit import helper, kernel


@helper
def _ascend(columns: Array, coefficients: Array, lower: Array, y: Array, u: Array) -> None:
    """Raise or lower each row's dual in turn. The point is u clipped to [0, 1]."""
    for row in range(len(y)):
        shortfall, norm, width = 1.0 * lower[row], 0.0, 0
        while width < columns.shape[1] and coefficients[row, width]:
            coefficient = 1.0 * coefficients[row, width]
            shortfall -= coefficient * min(1.0, max(0.0, u[np.uint32(columns[row, width])]))
            norm += coefficient * coefficient
            width += 1
        change = max(-y[row], shortfall / norm)
        y[row] += change
        for entry in range(width):
            u[np.uint32(columns[row, entry])] += change * coefficients[row, entry]


@helper
def _ascend_triples(columns: Array, coefficients: Array, lower: Array, y: Array, u: Array) -> None:
    """`_ascend` for rows of three entries, unrolled: most of a solve is spent here."""
    for row in range(len(y)):
        i, j, k = np.uint32(columns[row, 0]), np.uint32(columns[row, 1]), np.uint32(columns[row, 2])
        a, b, c = 1.0 * coefficients[row, 0], 1.0 * coefficients[row, 1], 1.0 * coefficients[row, 2]
        activity = a * min(1.0, max(0.0, u[i])) + b * min(1.0, max(0.0, u[j]))
        activity += c * min(1.0, max(0.0, u[k]))
        change = max(-y[row], (lower[row] - activity) * (1 / 3))
        y[row] += change
        u[i] += change * a
        u[j] += change * b
        u[k] += change * c


@kernel
def iterate(
    columns: Array,
    coefficients: Array,
    lower: Array,
    y: Array,
    cut_columns: Array,
    cut_coefficients: Array,
    cut_lower: Array,
    cut_y: Array,
    x: Array,
    u: Array,
    passes: int,
) -> None:
    """Proximal steps. u is x less the reduced costs, which like y are scaled by the step size."""
    for _ in range(passes):
        _ascend_triples(columns, coefficients, lower, y, u)
        _ascend(cut_columns, cut_coefficients, cut_lower, cut_y, u)
        for variable in range(len(x)):
            value = min(1.0, max(0.0, u[variable]))
            u[variable] += value - x[variable]
            x[variable] = value


@kernel
def subtract(columns: Array, coefficients: Array, y: Array, reduced: Array) -> None:
    """Take each row, times its dual, from the costs."""
    for row in range(len(y)):
        if y[row]:
            for entry in range(columns.shape[1]):
                reduced[columns[row, entry]] -= coefficients[row, entry] * y[row]
