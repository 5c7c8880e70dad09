"""Fit a program to a solver's arithmetic, and make the solver's bound safe.

Every change to a program here only relaxes it, so a bound on the changed one is a true one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kemeny.mip.backends import Outcome
from kemeny.mip.incumbent import ROUNDED_GAP
from kemeny.mip.rows import ConstraintMatrix, Program, Variables
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError

# Solvers satisfy rows, and take values for integers, to about one part in a million.
FEASIBILITY = 1e-6
_WIDE = 0.1 / FEASIBILITY
# Solvers refuse a bound that is much larger than this, or take it for infinite.
HUGE = 1e15
_LARGEST_WHOLE_COST = 1e12
# Larger or fractional costs are scaled to about this, so that absolute tolerances are negligible.
_COST_SCALE = 2.0**27
_LARGEST_SHOWN_OFFSET = 1e9
_ABSOLUTE_MARGIN = 0.01
# For CP-SAT, a continuous variable is discretised to 26 bits, and a row's sum is scaled to 52.
_GRID_BITS = 26
_SUM_BITS = 52
# CP-SAT refuses a sum that could exceed 2^62.
_LARGEST_EXACT_SUM = 2.0**60


def in_floating_point(
    solve: Callable[[Program, Array | None], Outcome], program: Program, hint: Array | None
) -> Outcome:
    """Scale the program for a floating-point solver, solve it, and lower the bound for safety."""
    whole, count = program.whole, len(program.costs)
    share = FEASIBILITY / 10 if is_wide(program.rows) else ROUNDED_GAP
    program, units = _conditioned(program)
    largest = float(np.abs(program.costs).max(initial=0))
    plain = not largest or (program.whole and largest <= _LARGEST_WHOLE_COST)
    scale = 1.0 if plain else _COST_SCALE / power_of_two(np.array(largest)).item()
    # With its offset, a solver's log and its relative gap refer to the whole objective.
    offset = float(program.offset) * scale
    offset = offset if plain and abs(offset) <= _LARGEST_SHOWN_OFFSET else 0.0
    program = replace(program, costs=program.costs * scale, offset=offset)
    outcome = solve(
        program.with_offset_column(), None if hint is None else np.append(hint / units, 1)
    )
    least = program.variables.least(program.costs)
    value = math.inf if outcome.values is None else offset + program.costs @ outcome.values[:count]
    gap_closed = value - outcome.bound <= _ABSOLUTE_MARGIN + FEASIBILITY * abs(value)

    def lowered(bound: float) -> tuple[float, float]:
        if not math.isfinite(bound):
            return bound, 0
        # Past some billions, floating point no longer tells costs apart that differ by 1.
        excess = bound - offset - float(least[np.isfinite(least)].sum())
        margin = (_ABSOLUTE_MARGIN + share * abs(excess)) / scale
        safe = (bound - offset) / scale - margin
        return math.ceil(safe) if whole else safe, margin

    bound, margin = lowered(outcome.bound)
    return replace(
        outcome,
        values=None if outcome.values is None else outcome.values[:count] * units,
        bound=bound,
        rounded=margin >= 0.5 or not whole,
        finished=outcome.finished and gap_closed,
        root_bound=None if outcome.root_bound is None else lowered(outcome.root_bound)[0],
    )


def is_wide(rows: ConstraintMatrix) -> bool:
    """Whether some coefficient is so large, or so small, that a solver's tolerance matters."""
    sizes = np.abs(rows.coefficients)
    return bool(sizes.max(initial=0) > _WIDE or sizes.min(initial=1) < 1 / _WIDE)


def _conditioned(program: Program) -> tuple[Program, Array]:
    """Scale a badly scaled program to near 1. Returns it, and each variable's scale factor."""
    rows, (lower, upper, integer) = program.rows, program.variables
    units, limits = np.ones(len(lower)), np.abs(np.concatenate([lower, upper, *rows.sides]))
    if not is_wide(rows) and limits.max(initial=0, where=limits < np.inf) < HUGE:
        return program, units
    reach = program.variables.reach
    far = np.isfinite(reach) & (reach * FEASIBILITY > 1)
    units[far] = power_of_two(reach[far]) / 1024
    variables = Variables(lower / units, upper / units, integer & ~far)

    columns, row = rows.columns, rows.row_of_entry
    data = rows.coefficients * units[columns]
    largest = rows.per_row(np.maximum, np.abs(data), 0)
    # A term that is negligible beside the largest is dropped, and the sides widened by its range.
    lost = np.abs(data) * variables.reach[columns] < largest[row] * FEASIBILITY / 100
    ends = [np.where(lost, side[columns], 0) * data for side in variables[:2]]
    low = rows.lower - rows.per_row(np.add, np.maximum(*ends), 0)
    high = rows.upper - rows.per_row(np.add, np.minimum(*ends), 0)
    smallest = rows.per_row(np.minimum, np.where(lost, np.inf, np.abs(data)), np.inf)
    # Solvers drop a tiny coefficient, which could make a feasible program infeasible.
    divisor = power_of_two(np.minimum((largest / 1024).clip(min=1), smallest * 1024))
    # A side that no solution can reach may be beyond the solver's range.
    most = rows.per_row(np.add, np.where(lost, 0, np.abs(data) * variables.reach[columns]), 0)
    low, high = np.where(low < -2 * most, -np.inf, low), np.where(high > 2 * most, np.inf, high)
    low, high = np.minimum(low, 2 * most + divisor), np.maximum(high, -2 * most - divisor)
    if (largest / divisor).max(initial=0) > HUGE:
        raise KemenyError(
            "The coefficients of a constraint are too far apart for a floating-point solver. "
            "Give each of your variables a lower and an upper bound, or use closer weights."
        )
    rows = rows.with_data(np.where(lost, 0, data) / divisor[row], low / divisor, high / divisor)
    return Program(program.costs * units, variables, rows, program.offset), units


def power_of_two(values: Array) -> Array:
    """The greatest power of two that is not above each value. Dividing by such a power is exact."""
    result: Array = np.ldexp(0.5, np.frexp(values)[1])
    return result


@dataclass(frozen=True)
class Grid:
    """A relaxation of a program in integers, and how to translate its solutions back.

    Attributes
    ----------
    units
        For each variable, the original value that one step of the grid stands for.
    scale, error
        The original objective is at least (this one − ``error``) / ``scale``.
    exact
        Whether the objective is unchanged.
    """

    program: Program
    units: Array
    scale: float
    error: float
    exact: bool


def on_grid(program: Program) -> Grid:
    """Restate the program in integers, for CP-SAT. Parts that are small integers are unchanged.

    A continuous or huge variable is put on a grid, and coefficients are scaled and rounded. Each
    row is then widened, and the bound lowered, by the most that this can have moved it.
    """
    (lower, upper, integer), rows = program.variables, program.rows
    if not np.isfinite(program.variables.reach).all():
        raise KemenyError(
            "CP-SAT needs a lower and an upper bound on each of your variables. "
            "Give them bounds, or use another method."
        )
    integer = integer & (program.variables.reach < 2.0**_SUM_BITS)
    units = np.where(integer, 1, np.ldexp(1.0, np.frexp(program.variables.reach)[1] - _GRID_BITS))
    variables = Variables(np.floor(lower / units), np.ceil(upper / units), np.ones_like(integer))
    reach, moved = variables.reach, np.where(integer, 0, 0.5)

    columns, row = rows.columns, rows.row_of_entry
    data = rows.coefficients * units[columns]
    # A variable that is fixed at 0 must not have a huge coefficient either.
    totals = rows.per_row(np.add, np.abs(data) * reach[columns].clip(min=1), 0)
    inexact = rows.per_row(np.add, data % 1 + moved[columns], 0) > 0
    scales = np.where(inexact | (totals > 2.0**_SUM_BITS * 2), _scale(totals), 1)
    data, errors = _rounded(data * scales[row], reach[columns], moved[columns])
    widening = rows.per_row(np.add, errors, 0)
    most = rows.per_row(np.add, np.abs(data) * reach[columns], 1)
    low = np.ceil(rows.lower * scales - widening).clip(-most, most)
    high = np.floor(rows.upper * scales + widening).clip(-most, most)
    rows = rows.with_data(data, low, high)

    total = np.abs(program.costs * units) @ reach.clip(min=1)
    if program.whole and not program.costs[~integer].any() and total < _LARGEST_EXACT_SUM:
        return Grid(replace(program, variables=variables, rows=rows), units, 1, 0, exact=True)
    scale = float(_scale(total))
    costs, errors = _rounded(program.costs * units * scale, reach, moved)
    scaled = Program(costs, variables, rows, program.offset * scale)
    return Grid(scaled, units, scale, math.fsum(errors), exact=False)


def _scale(totals: Array) -> Array:
    result: Array = np.ldexp(1.0, _SUM_BITS - np.frexp(totals)[1])
    return result


def _rounded(values: Array, reach: Array, moved: Array) -> tuple[Array, Array]:
    """The coefficients rounded to integers, and the greatest error that this causes in a term.

    ``reach`` is its variable's greatest size, and ``moved`` how far the grid can shift its value.
    """
    whole = np.rint(values)
    return whole, np.abs(whole - values) * reach + np.abs(values) * moved
