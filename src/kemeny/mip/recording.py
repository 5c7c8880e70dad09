"""What `auto` tells of its steps to someone who writes them down as a certificate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from kemeny.mip.formulation import Formulation
from kemeny.mip.rows import Rows
from kemeny.utils.arrays import Array

# The branches from the root to a node: a column of the formulation, and its value there.
Path = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Duals:
    """Rows over a formulation's columns, each with a positive multiplier times ``scale``.

    Every row is a transitivity row, a cycle row of any length, or a cut that was recorded before.
    """

    rows: Sequence[Rows]
    multipliers: Sequence[Array]
    scale: int


class TreeRecorder(Protocol):
    """Hears one search tree."""

    def cuts(self, cuts: Rows, summed: Rows, counts: Array) -> None:
        """Cuts, each the sum of some rows and of bounds 0 <= x <= 1, halved and rounded up.

        Cut k sums the next ``counts[k]`` rows of ``summed``. A row may be among them several times,
        and may itself be a cut of an earlier call.
        """

    def leaf(self, path: Path, duals: Duals) -> None:
        """A node that is not branched on, and duals that bound it.

        Leaves come depth first, and together they cover every ranking, also when time runs out.
        """


class Recorder(Protocol):
    """Hears a whole solve."""

    def components(self, groups: Sequence[Array]) -> None:
        """The groups of items that are bounded one by one. Pairs between them are left free."""

    def tree(self, items: Array, formulation: Formulation) -> TreeRecorder:
        """A search of one group begins. The formulation numbers its items in this order.

        A group may be searched several times, or never; the best bound counts.
        """
