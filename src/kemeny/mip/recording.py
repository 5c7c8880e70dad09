"""What branch and cut reports of its steps, so that they can be written as a certificate."""

from typing import NamedTuple, Protocol

from kemeny.mip.formulation import Formulation
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array

# The branches from the root to a node: a column of the formulation, and its value there.
Path = tuple[tuple[int, int], ...]


class Duals(NamedTuple):
    """Rows over a formulation's columns, and their positive multipliers times ``scale``.

    Every row is a transitivity row, a cycle row of any length, or a cut that was recorded before.
    """

    rows: ConstraintMatrix
    multipliers: Array
    scale: int


class TreeRecorder(Protocol):
    """Records one search tree."""

    def cuts(self, cuts: ConstraintMatrix, summed: ConstraintMatrix, counts: Array) -> None:
        """Record cuts, each the sum of some rows and bounds 0 <= x <= 1, halved and rounded up.

        Cut k sums the next ``counts[k]`` rows of ``summed``. A row may be among them several times,
        and may itself be a cut of an earlier call.
        """

    def leaf(self, path: Path, duals: Duals) -> None:
        """Record a node that is not branched on, and the duals that bound it.

        Leaves come depth first, and together they cover every ranking, also when time runs out.
        """


class Recorder(Protocol):
    """Records a whole solve."""

    def tree(self, items: Array, formulation: Formulation) -> TreeRecorder:
        """Begin the search of one group, whose items the formulation numbers in this order.

        A group may be searched several times, or never; the best bound counts.
        """
