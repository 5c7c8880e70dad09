"""Hand a program to a solver that computes in floating point, and make its bound safe.

Every change to the program here only relaxes it, so a bound on the changed one is a true one.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kemeny.mip.backends.outcome import Outcome
from kemeny.mip.incumbent import ROUNDED_GAP
from kemeny.mip.linear import ConstraintMatrix, Mip, Variables
from kemeny.utils.arrays import Array

# Solvers meet rows, and take numbers for whole, to about one part in a million.
FEASIBILITY = 1e-6
_LARGEST_WHOLE_COST = 1e12
# Other costs are scaled to about this, where the solvers' absolute tolerances are negligible.
_COST_SCALE = 2.0**27
_LARGEST_SHOWN_OFFSET = 1e9
_ABSOLUTE_MARGIN = 0.01


def in_floating_point(
    solve: Callable[[Mip, Array | None], Outcome], mip: Mip, hint: Array | None
) -> Outcome:
    """What ``solve`` makes of the program, in the program's own terms."""
    whole, count = mip.whole, len(mip.costs)
    share = FEASIBILITY / 10 if is_wide(mip.rows) else ROUNDED_GAP
    mip, units = _conditioned(mip)
    largest = float(np.abs(mip.costs).max(initial=0))
    plain = not largest or (mip.whole and largest <= _LARGEST_WHOLE_COST)
    scale = 1.0 if plain else _COST_SCALE / _power_of_two(np.array(largest)).item()
    # With its offset, a solver's log and its relative gap speak of the whole objective.
    offset = float(mip.offset) * scale
    offset = offset if plain and abs(offset) <= _LARGEST_SHOWN_OFFSET else 0.0
    mip = replace(mip, costs=mip.costs * scale, offset=offset)
    outcome = solve(mip.with_offset_column(), None if hint is None else np.append(hint / units, 1))
    least = mip.variables.least(mip.costs)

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
        root_bound=None if outcome.root_bound is None else lowered(outcome.root_bound)[0],
    )


def is_wide(rows: ConstraintMatrix) -> bool:
    """Whether some row has coefficients so large that a solver's tolerance hides a whole unit."""
    return bool(np.abs(rows.matrix.data).max(initial=0) * FEASIBILITY > 0.1)


def _conditioned(mip: Mip) -> tuple[Mip, Array]:
    """The program with its wide rows and variables brought near 1, and each variable's unit."""
    rows, (lower, upper, integer) = mip.rows, mip.variables
    units = np.ones(len(lower))
    if not is_wide(rows):
        return mip, units
    reach = mip.variables.reach
    far = np.isfinite(reach) & (reach * FEASIBILITY > 1)
    units[far] = _power_of_two(reach[far]) / 1024
    variables = Variables(lower / units, upper / units, integer & ~far)

    columns, row = rows.matrix.indices, rows.row_of_entry
    data = rows.matrix.data * units[columns]
    largest = rows.per_row(np.maximum, np.abs(data), 0)
    # A term that the solver would lose beside the largest is moved into the row's bounds.
    lost = np.abs(data) * variables.reach[columns] < largest[row] * FEASIBILITY / 100
    ends = [np.where(lost, side[columns], 0) * data for side in variables[:2]]
    low = rows.lower - rows.per_row(np.add, np.maximum(*ends), 0)
    high = rows.upper - rows.per_row(np.add, np.minimum(*ends), 0)
    smallest = rows.per_row(np.minimum, np.where(lost, np.inf, np.abs(data)), np.inf)
    divisor = _power_of_two(np.minimum(largest / 1024, smallest * 1024).clip(min=1))
    rows = rows.with_data(np.where(lost, 0, data) / divisor[row], low / divisor, high / divisor)
    return Mip(mip.costs * units, variables, rows, mip.offset), units


def _power_of_two(values: Array) -> Array:
    """The greatest power of two that is not above each value. Dividing by one is exact."""
    result: Array = np.ldexp(0.5, np.frexp(values)[1])
    return result
