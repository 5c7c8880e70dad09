"""Inequalities that count a group's members in the top k, or ahead of an item.

Without them the LP puts every item fractionally in the top k, and a quota or a proportion hardly
raises its bound. models/quota.md and models/proportion.md derive them.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kemeny.mip.formulation import VariableIndex
from kemeny.mip.rows import ConstraintMatrix
from kemeny.problem.constraints import PrefixLimits
from kemeny.utils.arrays import Array

_VIOLATION = 1e-3
# Separating one quota's cuts takes a pass over all pairs in every round.
_MOST_QUOTAS = 20
# A window cut must be violated by this much per unit of its norm.
_LEAST_EFFICACY = 1e-3
_MOST_ENTRIES_PER_ROUND = 200_000

# (rise, run) stands for the linear form run·b − rise·a, with a and b as in `Windows`.
Slope = tuple[int, int]


class CutoffLimit(NamedTuple):
    """At most ``most`` of the ``members`` are above the cutoff, or below it if not ``top``."""

    cutoff: int
    top: bool
    members: Array
    most: int


def limits_of(index: VariableIndex, rows: ConstraintMatrix) -> list[CutoffLimit]:
    """The limits implied by each cutoff, and by each row that counts some items in one top k."""
    size, limits = index.size, []
    for cutoff in index.cutoffs:
        everyone = np.ones(size, bool)
        limits += [
            CutoffLimit(cutoff, True, everyone, cutoff),
            CutoffLimit(cutoff, False, everyone, size - cutoff),
        ]
        for members, least, most in _quotas(rows, index.top(cutoff))[:_MOST_QUOTAS]:
            count = int(members.sum())
            if least > max(0, count - (size - cutoff)):
                limits.append(CutoffLimit(cutoff, True, ~members, cutoff - least))
                limits.append(CutoffLimit(cutoff, False, members, count - least))
            if most < min(cutoff, count):
                limits.append(CutoffLimit(cutoff, True, members, most))
                limits.append(CutoffLimit(cutoff, False, ~members, size - cutoff - (count - most)))
    return limits


def _quotas(rows: ConstraintMatrix, columns: Array) -> list[tuple[Array, int, int]]:
    """Each row that is a plain sum of some of these columns, as (mask, least sum, most sum)."""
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


def counting_cuts(
    index: VariableIndex, limit: CutoffLimit, x: Array, point: Array
) -> ConstraintMatrix:
    """The cuts of a limit that a point violates. ``x`` is its order variables as a matrix.

    Both a and j are in the top if a is and is not ahead of j, or if j is and is not ahead of a. So
    the sum over the other members j of max(0, y_a − x_aj, y_j − x_ja) is at most y_a times the
    number of them that the limit leaves room for. Below the cutoff, reverse the order.
    """
    items, y, top = np.arange(index.size), point[index.top(limit.cutoff)], limit.top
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
    columns = np.hstack([of_x, np.broadcast_to(index.top(limit.cutoff), of_x.shape)])
    coefficients = np.hstack([by_mine | by_theirs, of_y if top else -of_y])
    return ConstraintMatrix.of(columns, coefficients, index.width, 0 if top else -of_y.sum(axis=1))


class Windows:
    """States a group's prefix limits for a strict order, using only the order variables.

    An item has a members of the group ahead of it and b non-members, and both are sums of order
    variables. The limits hold if and only if every member has fewest[a] <= b <= most[a]. That
    range of b is the member's *window*.
    """

    def __init__(self, limits: PrefixLimits) -> None:
        self.members, self.items = limits.members, np.flatnonzero(limits.members)
        self.fewest, self.most = limits.outsiders_ahead()
        self._outsiders = len(self.members) - len(self.items)

    @property
    def share(self) -> Slope:
        """The ratio of non-members to members: the slope at which the group is spread evenly."""
        return _reduced(self._outsiders, len(self.items))

    @cached_property
    def facets(self) -> list[Slope]:
        """The slopes of the edges of the windows' convex hull."""
        upper = _upper_hull(self.most)
        lower = [(-rise, run) for rise, run in _upper_hull(-self.fewest)]
        return sorted({self.share, *upper, *lower})

    def extremes(self, slope: Slope) -> tuple[Array, Array]:
        """For a = 0, 1, ..., the least and the greatest of run·b − rise·a over window a."""
        (rise, run), ahead = slope, np.arange(len(self.items))
        return run * self.fewest - rise * ahead, run * self.most - rise * ahead

    def coefficients(self, slope: Slope) -> Array:
        """Each item's coefficient in the linear form of this slope, for an item behind it."""
        return np.where(self.members, -slope[0], slope[1])

    def rows(self, index: VariableIndex, slope: Slope) -> ConstraintMatrix:
        """For each member, the row that keeps it between the two tangents of this slope."""
        everyone, members, (low, high) = np.arange(index.size), self.items, self.extremes(slope)
        coefficients = self.coefficients(slope) * (everyone != members[:, None])
        columns = index.ahead(everyone, members[:, None])
        return ConstraintMatrix.of(columns, coefficients, index.width, low.min(), high.max())

    def exact_slopes(self) -> list[Slope]:
        """Slopes whose `rows` cut off every integer point outside the windows; empty if none do."""
        ahead = np.arange(len(self.items))
        for slopes in ([self.share], self.facets):
            fewest, most = np.zeros_like(ahead), np.full_like(ahead, self._outsiders)
            for rise, run in slopes:
                low, high = self.extremes((rise, run))
                fewest = np.maximum(fewest, -(-(low.min() + rise * ahead) // run))
                most = np.minimum(most, (high.max() + rise * ahead) // run)
            if (fewest == self.fewest).all() and (most == self.most).all():
                return slopes
        return []


def window_cuts(groups: Sequence[Windows], index: VariableIndex, x: Array) -> ConstraintMatrix:
    """The window cuts that the m × m values ``x`` of the order variables violate most."""
    members_ahead, all_ahead = np.array([group.members for group in groups]) @ x, x.sum(axis=0)
    violated = [
        cut
        for group, ahead in zip(groups, members_ahead, strict=True)
        for cut in _violated_windows(group, ahead[group.items], (all_ahead - ahead)[group.items])
    ]
    parts, entries, everyone = [], 0, np.arange(index.size)
    for _, items, coefficients, side in sorted(violated, key=lambda cut: -cut[0]):
        if entries + len(items) * index.size > _MOST_ENTRIES_PER_ROUND:
            continue
        entries += len(items) * index.size
        # A pair within the set adds its coefficient once in either order, which is a constant.
        others = np.delete(everyone, items)
        constant = coefficients[items[0]] * math.comb(len(items), 2)
        columns = index.ahead(others, items[:, None]).reshape(1, -1)
        row = np.tile(coefficients[others], len(items))
        parts.append(ConstraintMatrix.of(columns, row, index.width, -np.inf, side - constant))
    return ConstraintMatrix.stacked(parts, index.width)


def _violated_windows(
    group: Windows, members_ahead: Array, outsiders_ahead: Array
) -> Iterator[tuple[float, Array, Array, int]]:
    """Violated cuts, as (efficacy, items, coefficients, upper bound on the sum of their forms).

    No two members have the same window. So the forms of any s members add up to at most the s
    largest of the windows' maxima, and sorting finds the set that exceeds this most.
    The two arrays count, at the LP point, the members and non-members ahead of each member.
    """
    count = np.arange(1, len(group.items) + 1)
    for slope in group.facets:
        (rise, run), (low, high) = slope, group.extremes(slope)
        forms = run * outsiders_ahead - rise * members_ahead
        coefficients = group.coefficients(slope)
        norms = np.sqrt(count * ((coefficients**2).sum() - count * rise**2)).clip(min=1)
        for sign, maxima in ((1, high), (-1, -low)):
            order, sides = np.argsort(-sign * forms), np.sort(maxima)[::-1].cumsum()
            items, values = group.items[order], sign * forms[order]
            alone = (values - sides[0]) / norms[0]
            for at in np.flatnonzero(alone > _LEAST_EFFICACY):
                yield alone[at], items[at : at + 1], sign * coefficients, sides[0]
            together = (values.cumsum() - sides) / norms
            if (last := together.argmax()) > 0 and together[last] > _LEAST_EFFICACY:
                yield together[last], items[: last + 1], sign * coefficients, sides[last]


def _upper_hull(heights: Array) -> list[Slope]:
    """The slopes of the least concave function above the points (a, heights[a])."""
    hull: list[tuple[int, int]] = []
    for a, b in enumerate(heights.tolist()):
        while len(hull) > 1:
            (a0, b0), (a1, b1) = hull[-2:]
            if (b1 - b0) * (a - a0) > (b - b0) * (a1 - a0):
                break
            hull.pop()
        hull.append((a, b))
    return [_reduced(b1 - b0, a1 - a0) for (a0, b0), (a1, b1) in pairwise(hull)]


def _reduced(rise: int, run: int) -> Slope:
    divisor = math.gcd(rise, run)
    return rise // divisor, run // divisor
