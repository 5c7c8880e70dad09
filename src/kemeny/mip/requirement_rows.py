"""Constraints as rows of an ordering model."""

from collections.abc import Iterable

import numpy as np

from kemeny.mip.linear import ConstraintMatrix
from kemeny.mip.linear_layout import VariableIndex
from kemeny.problem.constraints import Constraints
from kemeny.utils.errors import KemenyError

# A model has a number for every pair in each of its vectors, and its LPs grow faster still.
MOST_ITEMS = 2_000


def layout_for(
    size: int, constraints: Constraints | None, lines: Iterable[int] = (), own: int = 0
) -> VariableIndex:
    """The layout that has what these constraints need, and these further lines and variables."""
    if size > MOST_ITEMS:
        raise KemenyError(
            f"Places, quotas, other objectives and models take at most {MOST_ITEMS:,} items, "
            f"not {size:,}."
        )
    quotas = () if constraints is None else constraints.quotas
    every_line = tuple(sorted({*lines, *(quota.line for quota in quotas)}))
    return VariableIndex(
        size, every_line, constraints is not None and constraints.tiers is not None, own
    )


def constraint_rows(layout: VariableIndex, constraints: Constraints | None) -> ConstraintMatrix:
    """The rows of the constraints, and for each line that exactly k items are above it."""
    size, width = layout.size, layout.width
    parts = [
        ConstraintMatrix.of(layout.top(line)[None], 1, width, line, line) for line in layout.lines
    ]
    if constraints is None:
        return ConstraintMatrix.stacked(parts, width)
    for pairs, column in ((constraints.ahead, layout.ahead), (constraints.tied, layout.tied)):
        i, j = np.array(pairs, np.int64).reshape(-1, 2).T
        parts.append(ConstraintMatrix.of(column(i, j)[:, None], 1, width, 1))
    for item, first, last in constraints.places:
        others = np.delete(np.arange(size), item)
        columns = np.array([layout.ahead(others, item), layout.ahead(item, others)])
        parts.append(ConstraintMatrix.of(columns, 1, width, np.array([first - 1, size - last])))
    for items, line, least, most in constraints.quotas:
        parts.append(
            ConstraintMatrix.of(layout.top(line)[None, list(items)], 1, width, least, most)
        )
    if constraints.tiers is not None:
        leaders = layout.first_leader + np.arange(size)
        parts.append(ConstraintMatrix.of(leaders[None], 1, width, *constraints.tiers))
    return ConstraintMatrix.stacked(parts, width)
