"""Rows and cuts for a group's prefix limits in a strict order, with no new variable.

An item has a members of the group ahead of it and b non-members, and both are sums of order
variables. The limits hold if and only if every member has fewest[a] <= b <= most[a], its *window*.
models/proportion.md derives the rows.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from kemeny.mip.formulation import VariableIndex
from kemeny.mip.rows import ConstraintMatrix
from kemeny.problem.constraints import PrefixLimits
from kemeny.utils.arrays import Array

# (rise, run) stands for the linear form run·b − rise·a.
Slope = tuple[int, int]

# A cut must be violated by this much per unit of its norm.
_LEAST_EFFICACY = 1e-3
_MOST_ENTRIES_PER_ROUND = 200_000


class Windows:
    """The windows of one group's members, and the lines that bound them."""

    def __init__(self, limits: PrefixLimits) -> None:
        self.members, self.items = limits.members, np.flatnonzero(limits.members)
        self.fewest, self.most = limits.outsiders_ahead()
        self._outsiders = len(self.members) - len(self.items)

    @property
    def share(self) -> Slope:
        """The slope along which the group is spread evenly."""
        return _reduced(self._outsiders, len(self.items))

    @cached_property
    def facets(self) -> list[Slope]:
        """The slopes of the edges of the windows' convex hull."""
        upper = _upper_hull(self.most)
        lower = [(-rise, run) for rise, run in _upper_hull(-self.fewest)]
        return sorted({self.share, *upper, *lower})

    def extremes(self, slope: Slope) -> tuple[Array, Array]:
        """The least and the greatest value of the slope's form in each member's window."""
        (rise, run), ahead = slope, np.arange(len(self.items))
        return run * self.fewest - rise * ahead, run * self.most - rise * ahead

    def coefficients(self, slope: Slope) -> Array:
        """What each item adds to the slope's form of an item that it is ahead of."""
        return np.where(self.members, -slope[0], slope[1])

    def rows(self, index: VariableIndex, slope: Slope) -> ConstraintMatrix:
        """For each member, the row that keeps it between the two tangents of this slope."""
        everyone, members, (low, high) = np.arange(index.size), self.items, self.extremes(slope)
        coefficients = self.coefficients(slope) * (everyone != members[:, None])
        columns = index.ahead(everyone, members[:, None])
        return ConstraintMatrix.of(columns, coefficients, index.width, low.min(), high.max())

    def exact_slopes(self) -> list[Slope]:
        """Slopes whose `rows` admit no whole point outside the windows; none if there are none."""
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
    """The cuts that the order variables ``x``, as a matrix, violate most."""
    violated = [cut for group in groups for cut in _violated(group, x)]
    parts, entries, everyone = [], 0, np.arange(index.size)
    for _, items, coefficients, side in sorted(violated, key=lambda cut: -cut[0]):
        if entries + len(items) * index.size > _MOST_ENTRIES_PER_ROUND:
            continue
        entries += len(items) * index.size
        # Two of the items add their coefficient once, whichever is ahead: that is a constant.
        others = np.delete(everyone, items)
        constant = coefficients[items[0]] * math.comb(len(items), 2)
        columns = index.ahead(others, items[:, None]).reshape(1, -1)
        row = np.tile(coefficients[others], len(items))
        parts.append(ConstraintMatrix.of(columns, row, index.width, -np.inf, side - constant))
    return ConstraintMatrix.stacked(parts, index.width)


def _violated(group: Windows, x: Array) -> Iterator[tuple[float, Array, Array, int]]:
    """Violated cuts, as (efficacy, items, coefficients, upper bound on the sum of their forms).

    No two members have the same window. So the forms of any s members add up to at most the s
    largest of the windows' maxima, and sorting finds the set that exceeds this most.
    """
    ahead = x[:, group.items]
    members_ahead = ahead[group.members].sum(axis=0)
    outsiders_ahead = ahead.sum(axis=0) - members_ahead
    count = np.arange(1, len(group.items) + 1)
    for slope in group.facets:
        (rise, run), (low, high) = slope, group.extremes(slope)
        forms, coefficients = (
            run * outsiders_ahead - rise * members_ahead,
            group.coefficients(slope),
        )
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
