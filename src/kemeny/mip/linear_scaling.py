"""Restate rows and objectives in whole numbers where they allow it, so that proofs are exact."""

import math
from fractions import Fraction

import numpy as np

from kemeny.mip.linear import ConstraintMatrix, Variables
from kemeny.utils.arrays import EXACT_FLOAT, Array, as_integers, distinct

# What a few operations in floating point leave on a number such as 3 × 0.1.
_NOISE = 1e-14
_LARGEST_FITTED = 1e11
# A row that is not whole counts as met within this share of its terms.
ROW_TOLERANCE = 1e-11


def whole_multiples(values: Array) -> tuple[Array, Fraction] | None:
    """Whole numbers and a step whose product is these values, but for floating-point noise.

    >>> whole_multiples(np.array([3 * 0.1, -0.2, 0]))[0]
    array([ 3., -2.,  0.])
    >>> whole_multiples(np.array([1, 2**0.5])) is None
    True
    """
    sizes = distinct(np.abs(values[values != 0]))
    if not len(sizes):
        return values, Fraction(1)
    decimal = as_integers(sizes)
    step = None if decimal is None else decimal[1]
    if step is None or (sizes[-1] > _LARGEST_FITTED * step and (sizes % 1).any()):
        step = _fitted_step(sizes) or step
    if step is None:
        return None
    whole = np.rint(values * step.denominator / step.numerator)
    return (whole, step) if np.abs(whole).sum() < EXACT_FLOAT / 4 else None


def _fitted_step(sizes: Array) -> Fraction | None:
    if not 1e-200 < sizes[0] < sizes[-1] * 2 < sizes[0] * _LARGEST_FITTED:
        return None
    parts = 1
    while (ratios := sizes / sizes[0] * parts)[-1] <= _LARGEST_FITTED:
        off = np.abs(ratios - np.rint(ratios)) > _NOISE * ratios
        if not off.any():
            step = Fraction(sizes[0].item()) / parts
            simple = step.limit_denominator(10**9)
            return simple if abs(simple - step) <= _NOISE * step / 10 else step
        ratio = ratios[off][0].item()
        near = Fraction(ratio).limit_denominator(10**4)
        if near.denominator == 1 or abs(near - ratio) > _NOISE * ratio:
            break
        parts *= near.denominator
    return None


def whole_rows(rows: ConstraintMatrix, integer: Array) -> ConstraintMatrix:
    """The same rows, each in whole numbers if it can be, and else scaled to a usual size."""
    data, starts = rows.matrix.data.copy(), rows.matrix.indptr
    whole = rows.per_row(np.logical_and, integer[rows.matrix.indices], True)
    small = (data % 1 == 0) & (np.abs(data) < 2**31)
    steps = rows.per_row(np.gcd, np.where(small, data, 1).astype(np.int64), 0).clip(min=1) * 1.0
    data /= steps[rows.row_of_entry]
    for row in np.flatnonzero(~(whole & rows.per_row(np.logical_and, small, True))):
        entries = data[starts[row] : starts[row + 1]]
        fit = whole_multiples(entries) if whole[row] else None
        # A solver's tolerance on the row must be small beside its continuous variables.
        continuous = ~integer[rows.matrix.indices[starts[row] : starts[row + 1]]]
        usual = np.abs(entries[continuous] if continuous.any() else entries / 1024).max()
        step = 2.0 ** (math.frexp(usual)[1] - 1) if fit is None else float(fit[1])
        entries[:] = entries / step if fit is None else fit[0]
        steps[row], whole[row] = steps[row] * step, fit is not None
    lower, upper = rows.lower / steps, rows.upper / steps
    lower = np.where(whole, np.ceil(lower - _noise_of(lower)), lower)
    upper = np.where(whole, np.floor(upper + _noise_of(upper)), upper)
    return rows.with_data(data, lower, upper)


def _noise_of(sides: Array) -> Array:
    result: Array = np.minimum(1e-12 * np.abs(sides) + 1e-10, 0.25)
    return result


def implied_steps(rows: ConstraintMatrix, variables: Variables) -> Array:
    """For each continuous variable, a step of which it is a multiple in some optimum; else NaN.

    If all the other variables in its rows are whole, each row limits it to a multiple of some
    step, and an optimum may as well have it at one of its limits.
    """
    continuous = ~variables.integer
    crowded = rows.per_row(np.add, continuous[rows.matrix.indices] * 1, 0) > 1
    steps, by_column = np.full(len(continuous), np.nan), rows.matrix.tocsc()
    for column in np.flatnonzero(continuous):
        entries = slice(*by_column.indptr[column : column + 2])
        mine, coefficients = by_column.indices[entries], by_column.data[entries]
        if crowded[mine].any():
            continue
        own = rows.take(mine)
        terms = (own.matrix.data / coefficients[own.row_of_entry])[own.matrix.indices != column]
        bounds = [variables.lower[column], variables.upper[column]]
        limits = np.concatenate([terms, own.lower / coefficients, own.upper / coefficients, bounds])
        if (fit := whole_multiples(limits[np.isfinite(limits)])) is not None:
            steps[column] = fit[1]
    return steps


def bounded(rows: ConstraintMatrix, variables: Variables, costs: Array) -> Variables:
    """The variables, with finite bounds for those whose rows hold no other that lacks them.

    Past the most that its rows can ask for, a variable changes nothing but the objective. So it
    need not go there, unless the objective pulls it.
    """
    reach, columns = variables.reach, rows.matrix.indices
    free = ~np.isfinite(reach)
    sizes = np.abs(rows.matrix.data)
    others = rows.per_row(np.add, sizes * np.where(free, 0, reach)[columns], 0)
    sides = np.abs(np.nan_to_num([rows.lower, rows.upper], posinf=0, neginf=0)).max(axis=0)
    alone = rows.per_row(np.add, free[columns] * 1, 0) <= 1
    asked = np.abs(np.nan_to_num(variables[:2], posinf=0, neginf=0)).max(axis=0)
    np.maximum.at(
        asked, columns, np.where(alone, others + sides, np.inf)[rows.row_of_entry] / sizes
    )
    limit = np.where(free, np.ceil(asked * (1 + 1e-9)), np.inf)

    # Whether some row keeps the variable from falling, or from rising, without end.
    row, rising = rows.row_of_entry, rows.matrix.data > 0
    has_lower, has_upper = np.isfinite(rows.lower)[row], np.isfinite(rows.upper)[row]
    held_up, held_down = np.zeros((2, len(reach)), bool)
    held_up[columns[np.where(rising, has_lower, has_upper)]] = True
    held_down[columns[np.where(rising, has_upper, has_lower)]] = True
    lower = np.where(held_up | (costs <= 0), np.maximum(variables.lower, -limit), variables.lower)
    upper = np.where(held_down | (costs >= 0), np.minimum(variables.upper, limit), variables.upper)
    return Variables(lower, upper, variables.integer)


def tightened(rows: ConstraintMatrix, variables: Variables) -> Variables:
    """The variables, with the bounds that each row implies where all its variables have some."""
    rows = rows.take(
        rows.per_row(np.logical_and, np.isfinite(variables.reach)[rows.matrix.indices], True)
    )
    (lower, upper, integer), data = variables, rows.matrix.data
    columns, row = rows.matrix.indices, rows.row_of_entry
    least, most = np.sort([data * lower[columns], data * upper[columns]], axis=0)
    # What the row's other terms add up to, widened by more than the error of the sums.
    noise = 1e-13 * rows.per_row(np.add, most - least + np.abs(least), 0)[row]
    others_least = rows.per_row(np.add, least, 0)[row] - least - noise
    others_most = rows.per_row(np.add, most, 0)[row] - most + noise
    ends = np.sort(
        [(rows.lower[row] - others_most) / data, (rows.upper[row] - others_least) / data], axis=0
    )
    lower, upper = lower.copy(), upper.copy()
    np.maximum.at(lower, columns, np.where(integer[columns], np.floor(ends[0]), ends[0]))
    np.minimum.at(upper, columns, np.where(integer[columns], np.ceil(ends[1]), ends[1]))
    return Variables(lower, upper, integer)
