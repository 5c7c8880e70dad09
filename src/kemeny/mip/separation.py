"""What the relaxation asks of a way to find rows.

Triangles and cycles give the same bound in the end (docs/algorithm.md, "Separation").
"""

from typing import NamedTuple, Protocol

import numpy as np

from kemeny.mip.row_pool import SparseRows
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array


class Point(NamedTuple):
    """The values of some variables. Each of the others is at its cheapest."""

    variables: Array
    values: Array


class Separator(Protocol):
    """Finds rows. It has no state, so all the nodes of a tree share one.

    Attributes
    ----------
    variable_count
        It numbers the variables that its rows may have from 0 up to this.
    patience
        For how many rounds one of its rows may lie idle before it is dropped.
    """

    variable_count: int
    patience: int

    def needed_with(self, variables: Array) -> Array:
        """These variables once each, with those that must become active together with them."""

    def columns(self, variables: Array) -> Array:
        """The formulation's column of each variable."""

    def cheapest(self, variables: Array) -> Array:
        """The value that each variable has while it is in no row."""

    def violated(
        self, point: Point, rounds: int, rng: np.random.Generator, run: Run
    ) -> tuple[SparseRows, SparseRows]:
        """Violated rows of three entries, and longer ones, after so many earlier rounds."""

    def nearly_tight(self, point: Point, rng: np.random.Generator) -> SparseRows:
        """More rows to make cuts from, besides those that the relaxation holds."""

    def rounded(self, point: Point) -> Array:
        """Keys of a ranking near the point: the point itself, if that is a ranking."""
