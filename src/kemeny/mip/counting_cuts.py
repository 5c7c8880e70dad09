"""Cuts that count the items on one side of a line.

Without them an LP spreads the top thinly over all items, and pays little for a quota.
"""

from typing import NamedTuple

import numpy as np

from kemeny.mip.formulation import VariableIndex
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array

_VIOLATION = 1e-3
# Each limit costs a pass over all pairs in every round.
_MOST_QUOTAS = 20


class Limit(NamedTuple):
    """At most so many of the ``members``, a mask, are above the line, or if not ``top`` below."""

    line: int
    top: bool
    members: Array
    most: int


def limits_of(index: VariableIndex, rows: ConstraintMatrix) -> list[Limit]:
    """Those of the lines themselves, and of each row that counts some items in one top."""
    size, limits = index.size, []
    for line in index.cutoffs:
        everyone = np.ones(size, bool)
        limits += [Limit(line, True, everyone, line), Limit(line, False, everyone, size - line)]
        for members, least, most in _quotas(rows, index.top(line))[:_MOST_QUOTAS]:
            count = int(members.sum())
            if least > max(0, count - (size - line)):
                limits.append(Limit(line, True, ~members, line - least))
                limits.append(Limit(line, False, members, count - least))
            if most < min(line, count):
                limits.append(Limit(line, True, members, most))
                limits.append(Limit(line, False, ~members, size - line - (count - most)))
    return limits


def _quotas(rows: ConstraintMatrix, columns: Array) -> list[tuple[Array, int, int]]:
    """The rows that are a plain sum of some of these columns: which, and the sum's range."""
    inside = rows.matrix[:, columns]
    lengths, quotas = np.diff(rows.matrix.indptr), []
    for row in np.flatnonzero((np.diff(inside.indptr) == lengths) & (lengths > 1)):
        coefficients = inside[[row]].toarray()[0]
        members = coefficients != 0
        sign = coefficients[members][0]
        if abs(sign) == 1 and (coefficients[members] == sign).all():
            least, most = np.sort(sign * np.array([rows.lower[row], rows.upper[row]]))
            # Rounded outwards, since a row is met within a tolerance.
            sides = np.clip([np.floor(least), np.ceil(most)], 0, len(columns))
            quotas.append((members, int(sides[0]), int(sides[1])))
    return quotas


def counting_cuts(index: VariableIndex, limit: Limit, x: Array, point: Array) -> ConstraintMatrix:
    """The cuts of a limit that a point, whose order variables are the matrix x, breaks.

    Both a and j are in the top if a is and is not ahead of j, or if j is and is not ahead of a. So
    the sum over the other members j of max(0, y_a − x_aj, y_j − x_ja) is at most y_a times the
    number of them that the limit leaves room for. Below the line, the same holds upside down.
    """
    items, y, top = np.arange(index.size), point[index.top(limit.line)], limit.top
    x, y = (x, y) if top else (x.T, 1 - y)
    room = limit.most - limit.members.astype(np.int64)
    mine = y[:, None] - x
    np.fill_diagonal(mine, 0)
    both = np.maximum(mine, mine.T).clip(min=0)
    a = np.flatnonzero(both @ limit.members - room * y > _VIOLATION)
    by_mine = (mine[a] > 0) & (mine[a] >= mine.T[a]) & limit.members
    by_theirs = (mine.T[a] > 0) & ~by_mine & limit.members
    of_y = -1.0 * by_theirs
    of_y[np.arange(len(a)), a] = room[a] - by_mine.sum(axis=1)
    forward, backward = index.ahead(a[:, None], items), index.ahead(items, a[:, None])
    of_x = np.where(by_mine == top, forward, backward)
    columns = np.hstack([of_x, np.broadcast_to(index.top(limit.line), of_x.shape)])
    coefficients = np.hstack([by_mine | by_theirs, of_y if top else -of_y])
    return ConstraintMatrix.of(columns, coefficients, index.width, 0 if top else -of_y.sum(axis=1))
