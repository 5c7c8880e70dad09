"""Presolve: restate rows and objectives in integers where possible, and bound the variables."""

import math
from fractions import Fraction

import numpy as np

from kemeny.mip.backends.numerics import HUGE, power_of_two
from kemeny.mip.rows import ConstraintMatrix, Variables
from kemeny.utils.arrays import EXACT_FLOAT, Array, as_integers, distinct

# The relative error that a few floating-point operations leave, as in 3 × 0.1.
_NOISE = 1e-14
_LARGEST_FITTED = 1e11
# A row that is not whole counts as satisfied within this share of its terms.
ROW_TOLERANCE = 1e-11
# The dual ascent takes coefficients below 2 to this power.
_COEFFICIENT_BITS = 20


def whole_multiples(values: Array) -> tuple[Array, Fraction] | None:
    """Write values as integers times one step, up to floating-point error; None if that fails.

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
    """A common divisor of sorted positive numbers whose ratios are simple fractions."""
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
    """Scale each row to integer coefficients where possible, and otherwise to a moderate size."""
    data, starts = rows.coefficients.astype(float), rows.starts
    whole = rows.per_row(np.logical_and, integer[rows.columns], True)
    small = (data % 1 == 0) & (np.abs(data) < 2**31)
    steps = rows.per_row(np.gcd, np.where(small, data, 1).astype(np.int64), 0).clip(min=1) * 1.0
    data /= steps[rows.row_of_entry]
    for row in np.flatnonzero(~(whole & rows.per_row(np.logical_and, small, True))):
        entries = data[starts[row] : starts[row + 1]]
        fit = whole_multiples(entries) if whole[row] else None
        # A solver's tolerance on the row must be small beside its continuous variables.
        continuous = ~integer[rows.columns[starts[row] : starts[row + 1]]]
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


def integer_inequalities(rows: ConstraintMatrix) -> ConstraintMatrix:
    """Rows ``A @ x >= lower`` in small integers that these rows imply, for binary x.

    A row with other coefficients is scaled, and they are rounded up, which can only relax it.
    """
    above, below = (rows.take(np.isfinite(side) & (rows.lengths > 0)) for side in rows.sides)
    rows = ConstraintMatrix.stacked(
        [above, below.with_data(-below.coefficients, -below.upper, -below.lower)]
    )
    data, row = rows.coefficients.astype(float), rows.row_of_entry
    bits = np.frexp(rows.per_row(np.maximum, np.abs(data), 0))[1]
    exact = rows.per_row(np.logical_and, data % 1 == 0, True) & (bits <= _COEFFICIENT_BITS)
    scales = np.where(exact, 1, np.ldexp(1.0, _COEFFICIENT_BITS - bits))
    data = np.ceil(data * scales[row])
    reach = rows.per_row(np.add, np.abs(data), 1)
    lower = np.ceil(rows.lower * scales - np.where(exact, 1e-6, 4 * ROW_TOLERANCE * reach))
    entries = rows.starts, rows.columns.astype(np.int32), data.astype(np.int64)
    lower = lower.clip(-reach, reach).astype(np.int64)
    return ConstraintMatrix.at_least(*entries, lower, rows.width).without_zeros()


def rescaled(rows: ConstraintMatrix, variables: Variables) -> tuple[Variables, Array]:
    """Rescale the continuous variables. Returns the new variables, and each one's scale factor.

    A continuous variable becomes an integer where its rows imply a step. Otherwise it gets a unit
    of the size of their terms, since solvers' tolerances are absolute.
    """
    steps = _implied_steps(rows, variables)
    stepped = ~np.isnan(steps)
    units = np.where(stepped, steps, _natural_units(rows, variables))
    lower, upper = variables.lower / units, variables.upper / units
    lower = np.where(stepped, np.rint(lower), np.where(variables.integer, np.ceil(lower), lower))
    upper = np.where(stepped, np.rint(upper), np.where(variables.integer, np.floor(upper), upper))
    return Variables(lower, upper, variables.integer | stepped), units


def _natural_units(rows: ConstraintMatrix, variables: Variables) -> Array:
    """A scale for each continuous variable: a power of 2 somewhat below the terms of its rows.

    Scales propagate from the integer variables through shared rows. One that is not reached is 1.
    """
    units = np.where(variables.integer, 1.0, 0.0)
    sizes = np.abs(rows.coefficients)
    while not units.all():
        largest = rows.per_row(np.maximum, sizes * units[rows.columns], 0)[rows.row_of_entry]
        reached = (units[rows.columns] == 0) & (largest > 0)
        if not reached.any():
            break
        columns, moves = rows.columns[reached], largest[reached] / sizes[reached]
        least, most = np.full(len(units), np.inf), np.zeros(len(units))
        np.minimum.at(least, columns, moves)
        np.maximum.at(most, columns, moves)
        # Use the row with the smallest terms, unless another row's would then be out of range.
        units[columns] = power_of_two(np.maximum(least / 32, most / 2**30)[columns])
    return np.where(units > 0, units, 1.0)


def _implied_steps(rows: ConstraintMatrix, variables: Variables) -> Array:
    """For each continuous variable, a step of which it is a multiple in some optimum; else NaN.

    If all the other variables in its rows are whole, each row limits it to a multiple of some
    step, and an optimum may as well have it at one of its limits.
    """
    continuous = ~variables.integer
    crowded = rows.per_row(np.add, continuous[rows.columns] * 1, 0) > 1
    steps, by_column = np.full(len(continuous), np.nan), rows.matrix.tocsc()
    for column in np.flatnonzero(continuous):
        entries = slice(*by_column.indptr[column : column + 2])
        mine, coefficients = by_column.indices[entries], by_column.data[entries]
        if crowded[mine].any():
            continue
        own = rows.take(mine)
        terms = (own.coefficients / coefficients[own.row_of_entry])[own.columns != column]
        bounds = [variables.lower[column], variables.upper[column]]
        limits = np.concatenate([terms, own.lower / coefficients, own.upper / coefficients, bounds])
        if (fit := whole_multiples(limits[np.isfinite(limits)])) is not None:
            steps[column] = fit[1]
    return steps


def bounded(rows: ConstraintMatrix, variables: Variables, costs: Array) -> Variables:
    """Give finite bounds to each (nearly) unbounded variable that is the only such one in its rows.

    Beyond the most that its rows can require, a variable changes nothing but the objective. So
    some optimum has it within that range, unless its cost makes it unbounded.
    """
    reach, columns = variables.reach, rows.columns
    free = reach >= HUGE
    sizes = np.abs(rows.coefficients)
    others = rows.per_row(np.add, sizes * np.where(free, 0, reach)[columns], 0)
    sides = np.abs(np.nan_to_num([rows.lower, rows.upper], posinf=0, neginf=0)).max(axis=0)
    alone = rows.per_row(np.add, free[columns] * 1, 0) <= 1
    asked = np.abs(np.clip(0, variables.lower, variables.upper))
    np.maximum.at(
        asked, columns, np.where(alone, others + sides, np.inf)[rows.row_of_entry] / sizes
    )
    limit = np.where(free, np.ceil(asked * (1 + 1e-9)), np.inf)

    # Whether some row keeps the variable from falling, or from rising, without end.
    row, rising = rows.row_of_entry, rows.coefficients > 0
    has_lower, has_upper = np.isfinite(rows.lower)[row], np.isfinite(rows.upper)[row]
    held_up, held_down = np.zeros((2, len(reach)), bool)
    held_up[columns[np.where(rising, has_lower, has_upper)]] = True
    held_down[columns[np.where(rising, has_upper, has_lower)]] = True
    lower = np.where(held_up | (costs <= 0), np.maximum(variables.lower, -limit), variables.lower)
    upper = np.where(held_down | (costs >= 0), np.minimum(variables.upper, limit), variables.upper)
    return Variables(lower, upper, variables.integer)


def tightened(rows: ConstraintMatrix, variables: Variables) -> Variables:
    """Bound propagation: narrow the bounds by each row whose variables are all bounded."""
    rows = rows.take(rows.per_row(np.logical_and, np.isfinite(variables.reach)[rows.columns], True))
    (lower, upper, integer), data = variables, rows.coefficients
    columns, row = rows.columns, rows.row_of_entry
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
