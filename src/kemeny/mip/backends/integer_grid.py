"""A program in whole numbers, for CP-SAT, that is a relaxation of a given one.

A continuous variable is put on a fine grid, and coefficients are scaled and rounded. Each row is
then widened, and the bound lowered, by the most that this can have moved it.
"""

import math
from dataclasses import dataclass

import numpy as np

from kemeny.mip.linear import Mip, Variables
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError

_GRID_BITS = 26
_SUM_BITS = 52


@dataclass(frozen=True)
class Grid:
    """The program in whole numbers, and the way back.

    Attributes
    ----------
    units
        What 1 stands for, in each variable.
    scale, error
        The first objective is at least (this one − ``error``) / ``scale``.
    """

    mip: Mip
    units: Array
    scale: float
    error: float


def on_grid(mip: Mip) -> Grid:
    """The relaxation. A program that is whole already stays as it is."""
    (lower, upper, integer), rows = mip.variables, mip.rows
    if not (mip.variables.reach < 2.0**_SUM_BITS).all():
        raise KemenyError(
            "CP-SAT needs a lower and an upper bound on each of your variables. "
            "Give them bounds, or use another method."
        )
    units = np.where(integer, 1, np.ldexp(1.0, np.frexp(mip.variables.reach)[1] - _GRID_BITS))
    variables = Variables(np.floor(lower / units), np.ceil(upper / units), np.ones_like(integer))
    reach, moved = variables.reach, np.where(integer, 0, 0.5)

    columns, row = rows.matrix.indices, rows.row_of_entry
    data = rows.matrix.data * units[columns]
    inexact = rows.per_row(np.add, data % 1 + moved[columns], 0) > 0
    scales = np.where(inexact, _scale(rows.per_row(np.add, np.abs(data) * reach[columns], 0)), 1)
    data, errors = _rounded(data * scales[row], reach[columns], moved[columns])
    widening = rows.per_row(np.add, errors, 0)
    most = rows.per_row(np.add, np.abs(data) * reach[columns], 1)
    low = np.ceil(rows.lower * scales - widening).clip(-most, most)
    high = np.floor(rows.upper * scales + widening).clip(-most, most)

    costs = mip.costs * units
    scale = 1.0 if mip.whole else float(_scale(np.abs(costs) @ reach))
    costs, errors = _rounded(costs * scale, reach, moved)
    whole = Mip(costs, variables, rows.with_data(data, low, high), mip.offset * scale)
    return Grid(whole, units, scale, math.fsum(errors))


def _scale(totals: Array) -> Array:
    result: Array = np.ldexp(1.0, _SUM_BITS - np.frexp(totals)[1])
    return result


def _rounded(values: Array, reach: Array, moved: Array) -> tuple[Array, Array]:
    """Whole coefficients, and how far each term can then be from the true one."""
    whole = np.rint(values)
    return whole, np.abs(whole - values) * reach + np.abs(values) * moved
