"""Among constraints that cannot all be met, find a few that cannot."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def conflict(members: Sequence[T], impossible: Callable[[list[T]], bool]) -> list[T]:
    """A part of an impossible set that is still impossible, and from which none can be left out.

    ``impossible`` may say False where it cannot tell; the part is then only larger than need be.
    Blocks are left out first, so a few members among n take about log n tests each.

    >>> conflict(range(100), lambda some: 3 in some and 70 in some)
    [3, 70]
    """
    kept, block = list(members), len(members)
    while block > 1:
        block, first = (block + 1) // 2, 0
        while first < len(kept):
            rest = kept[:first] + kept[first + block :]
            if rest and impossible(rest):
                kept = rest
            else:
                first += block
    return kept
