"""What each judge says of each pair of items."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kemeny.measures.pair_counts import BELOW
from kemeny.utils.arrays import Array, blocks


class Relations(NamedTuple):
    """Rows × pairs. ``sign`` is 1 if the pair's first item is ahead, −1 if behind, and else 0."""

    sign: Array
    compared: Array


def relations(levels: Array, first: Array, second: Array) -> Relations:
    """The relations of these pairs, from levels as `pair_counts.prepared` gives them."""
    left, right = levels[:, first], levels[:, second]
    compared = (left > 0) & (right > 0) & ((left != BELOW) | (right != BELOW))
    return Relations(np.sign(right - left).astype(np.int8) * compared, compared)


def rows_by_length(levels: Array) -> Iterator[tuple[Array, Array]]:
    """Rows that rank equally many items, a few at a time, with rows × length of those items.

    Work on the pairs within each list then grows with the lists, and not with all the items.
    """
    lengths = np.count_nonzero(levels, axis=1)
    for length in np.unique(lengths[lengths > 0]).tolist():
        alike = np.flatnonzero(lengths == length)
        for some in blocks(len(alike), max(length**2, levels.shape[1])):
            yield alike[some], np.nonzero(levels[alike[some]])[1].reshape(-1, length)
