"""The columns in which constraints and objectives are written."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kemeny.utils.arrays import Array


@dataclass(frozen=True)
class VariableIndex:
    """Where each variable of a model of m items is, in one long vector.

    First come the m² order variables x_ij, and then the m² tie variables t_ij, of which those
    with i < j are used. A strict model has them all too, so that a distance is a sum of terms
    that are not negative, and nothing cancels in floating point. The *extras* follow.

    Attributes
    ----------
    size
        The number of items.
    lines
        Each k that has m extras y_i: item i is among the first k.
    leaders
        Whether there are m extras u_i: no earlier item is tied with i. They count the levels.
    own
        The number of the user's own variables, which come last.
    """

    size: int
    lines: tuple[int, ...] = ()
    leaders: bool = False
    own: int = 0

    @property
    def first_extra(self) -> int:
        """The first column that is not a pair's."""
        return 2 * self.size**2

    @property
    def first_leader(self) -> int:
        """The column of u_0."""
        return self.first_extra + self.size * len(self.lines)

    @property
    def first_own(self) -> int:
        """The column of the user's first variable."""
        return self.first_leader + self.size * self.leaders

    @property
    def width(self) -> int:
        """The number of columns."""
        return self.first_own + self.own

    def ahead(self, i: Any, j: Any) -> Any:
        """The column of x_ij, for items or arrays of them."""
        return i * self.size + j

    def tied(self, i: Any, j: Any) -> Any:
        """The column of t_ij, for items or arrays of them in either order."""
        return self.size**2 + np.minimum(i, j) * self.size + np.maximum(i, j)

    def top(self, line: int) -> Array:
        """The columns of y for this line."""
        return self.first_extra + self.size * self.lines.index(line) + np.arange(self.size)

    def matrices(self, vector: Array) -> tuple[Array, Array]:
        """The parts of a vector for x and for t, as views of m × m."""
        ahead, tied = vector[: self.first_extra].reshape(2, self.size, self.size)
        return ahead, tied

    def of_pairs(self, before: Array, tie: Array) -> Array:
        """The vector with these coefficients for x and for t, and none for the extras."""
        extras = np.zeros(self.width - self.first_extra)
        return np.concatenate([before.ravel(), np.triu(tie, 1).ravel(), extras])

    def point(self, ranks: Array) -> Array:
        """Each variable's value in a ranking, with 0 for the user's own.

        A tie that straddles a line is left out of the top, which then has too few items.
        """
        tied = np.triu(ranks[:, None] == ranks, 1)
        point = self.of_pairs(ranks[:, None] < ranks, tied)
        last_places = np.sort(ranks).searchsorted(ranks, side="right")
        for line in self.lines:
            point[self.top(line)] = last_places <= line
        if self.leaders:
            point[self.first_leader : self.first_own] = ~tied.any(axis=0)
        return point
