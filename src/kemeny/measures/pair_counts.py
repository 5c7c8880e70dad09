"""How judges relate pairs of items, and the counts of pairs that every distance is made of."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kemeny.profile import Unranked
from kemeny.tally import LAST, spans
from kemeny.utils.arrays import Array, blocks
from kemeny.weights import Penalties

# The level of unranked items under "below": behind all others, and not compared with each other.
BELOW = LAST - 1
_UNRANKED_LEVEL = {"last": LAST, "below": BELOW}


class Pairs(NamedTuple):
    """Rows × rows: the penalties of the pairs of items that both rows compare, by kind."""

    same: Array
    reversed: Array
    tied_in_first: Array
    tied_in_second: Array
    tied_in_both: Array

    @property
    def distance(self) -> Array:
        result: Array = 2 * self.reversed + self.tied_in_first + self.tied_in_second
        return result

    def tau_x(self, most: float) -> Array:
        agreement = self.same + self.tied_in_both - self.reversed
        return 2 * agreement / most if most else np.full(agreement.shape, np.nan)

    def tau_b(self) -> Array:
        ordered = self.same + self.reversed
        norm = np.sqrt((ordered + self.tied_in_first) * (ordered + self.tied_in_second))
        result: Array = (self.same - self.reversed) / np.where(norm > 0, norm, np.nan)
        return result

    def hausdorff(self) -> Array:
        result: Array = self.reversed + np.maximum(self.tied_in_first, self.tied_in_second)
        return result


def prepared(levels: Array, unranked: Unranked, penalties: Penalties) -> Array:
    """The levels of the kept items, with the unranked ones where the rule puts them."""
    levels = levels[:, penalties.kept]
    return (
        levels if unranked == "ignore" else np.where(levels == 0, _UNRANKED_LEVEL[unranked], levels)
    )


def count_pairs(first: Array, second: Array, penalties: Penalties) -> Pairs:
    """Sort the pairs of items into their kinds, by matrix products over a few pairs at a time."""
    size = first.shape[1]
    totals = np.zeros((5, len(first), len(second)))
    rows = len(first) + len(second)
    for items in blocks(size, min(rows, 2048) * size // 2):
        i, j = np.nonzero(np.arange(size)[items, None] < np.arange(size))
        i += items.start
        p = np.ones(len(i)) if penalties.matrix is None else penalties.matrix[i, j].astype(float)
        ahead, behind, tied = ((kind * p).T for kind in _ahead_behind_tied(second, i, j))
        for some in blocks(len(first), max(len(i), len(second)) // 4):
            a, b, t = (kind.astype(float) for kind in _ahead_behind_tied(first[some], i, j))
            totals[0, some] += a @ ahead + b @ behind
            totals[1, some] += a @ behind + b @ ahead
            totals[2, some] += t @ (ahead + behind)
            totals[3, some] += (a + b) @ tied
            totals[4, some] += t @ tied
    totals *= penalties.unit.numerator
    totals /= penalties.unit.denominator
    return Pairs(*totals)


def relations(levels: Array, first: Array, second: Array) -> tuple[Array, Array]:
    """Rows × pairs, from `prepared` levels: the sign of each pair, and whether it was compared.

    The sign is 1 if the pair's first item is ahead, −1 if it is behind, and otherwise 0.
    """
    left, right = levels[:, first], levels[:, second]
    compared = (left > 0) & (right > 0) & ((left != BELOW) | (right != BELOW))
    return np.sign(right - left).astype(np.int8) * compared, compared


def _ahead_behind_tied(levels: Array, first: Array, second: Array) -> tuple[Array, Array, Array]:
    sign, compared = relations(levels, first, second)
    return sign > 0, sign < 0, compared & (sign == 0)


def rows_by_length(levels: Array) -> Iterator[tuple[Array, Array]]:
    """Blocks of rows that rank equally many items, each with those items as rows × length.

    Work on the pairs within each list then grows with the lists, and not with all the items.
    """
    lengths = np.count_nonzero(levels, axis=1)
    for length in np.unique(lengths[lengths > 0]).tolist():
        alike = np.flatnonzero(lengths == length)
        for some in blocks(len(alike), max(length**2, levels.shape[1])):
            yield alike[some], np.nonzero(levels[alike[some]])[1].reshape(-1, length)


def rising_pairs(levels: Array) -> Array:
    """For each row, how many pairs of columns have the left one strictly ahead. Unranked is last.

    This counts inversions by a stable radix sort from the top bit down, in O(m log m) a row. Each
    pair is counted at the first bit in which its two levels differ.
    """
    levels = np.where(levels == 0, levels.max(initial=0), levels - 1)
    rising = np.zeros(len(levels), np.int64)
    for bit in reversed(range(int(levels.max(initial=0)).bit_length())):
        behind, higher = (levels >> bit) & 1, levels >> bit >> 1
        ahead_so_far = np.cumsum(1 - behind, axis=1) - (1 - behind)
        starts = np.diff(higher, axis=1, prepend=-1) != 0
        in_earlier_runs = np.maximum.accumulate(ahead_so_far * starts, axis=1)
        rising += ((ahead_so_far - in_earlier_runs) * behind).sum(axis=1)
        levels = np.take_along_axis(levels, (levels >> bit).argsort(kind="stable"), axis=1)
    return rising


def spearman(levels: Array, unranked: Unranked) -> Array:
    """Spearman's distance between all rows, under "ignore" on the items that both rank.

    Under "last" and "below" an unranked item takes the mean of the positions that are left.
    """
    if unranked != "ignore" or levels.all():
        ranks = _average_ranks(levels)
        squares = (ranks**2).sum(axis=1)
        result: Array = np.sqrt(squares[:, None] + squares - 2 * ranks @ ranks.T)
        return result
    distances = np.zeros((len(levels), len(levels)))
    for index, row in enumerate(levels):
        shared = (levels[index:] > 0) & (row > 0)
        gaps = _average_ranks(levels[index:] * shared) - _average_ranks(row * shared)
        distances[index, index:] = distances[index:, index] = np.linalg.norm(gaps, axis=1)
    return distances


def _average_ranks(levels: Array) -> Array:
    first, after = spans(levels)
    ranks: Array = (first + after + 1) / 2
    return ranks
