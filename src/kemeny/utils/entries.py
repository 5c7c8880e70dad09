"""Rankings of a few items each, held without the cells of the items that they leave out."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from kemeny.utils.arrays import Array
from kemeny.utils.graphs import Arcs, renumbering


class Entries(NamedTuple):
    """The ranked cells of a table of rows × items, sorted by row and then by level."""

    rows: Array
    items: Array
    levels: Array

    @classmethod
    def from_values(cls, rows: Array, items: Array, values: Array) -> "Entries":
        """From cells in any order, holding any numbers: least is best, and NaN is unranked."""
        ranked = np.flatnonzero(~np.isnan(values))
        order = ranked[np.lexsort((values[ranked], rows[ranked]))]
        rows, items, values = rows[order], items[order], values[order]
        new_row, new_level = np.ones((2, len(rows)), bool)
        new_row[1:] = rows[1:] != rows[:-1]
        new_level[1:] = new_row[1:] | (values[1:] != values[:-1])
        steps = new_level.cumsum()
        levels = steps - np.maximum.accumulate(steps * new_row) + 1
        return cls(rows.astype(np.int32), items.astype(np.int32), levels.astype(np.int32))

    @classmethod
    def from_table(cls, levels: Array) -> "Entries":
        """From rows × items of levels, with 0 for unranked."""
        rows, items = np.nonzero(levels)
        return cls.from_values(rows, items, levels[rows, items])

    def table(self, rows: int, items: int) -> Array:
        """The inverse of `from_table`."""
        table = np.zeros((rows, items), np.int16)
        table[self.rows, self.items] = self.levels
        return table

    def take(self, rows: Array, lengths: Array) -> "Entries":
        """The entries of these rows, which may repeat. ``lengths`` counts every row's entries."""
        ends, wanted = lengths.cumsum()[rows], lengths[rows]
        chosen = np.arange(wanted.sum()) + (ends - wanted.cumsum()).repeat(wanted)
        renumbered = np.arange(len(rows), dtype=np.int32).repeat(wanted)
        return Entries(renumbered, self.items[chosen], self.levels[chosen])

    def among(self, items: Array, size: int) -> "Entries":
        """The entries of some of the ``size`` items, which are renumbered in the order given."""
        numbers = renumbering(items, size)[self.items]
        if (kept := numbers >= 0).all():
            return self._replace(items=numbers)
        return self.from_values(self.rows[kept], numbers[kept], self.levels[kept])

    def comparisons(self, votes: Array) -> tuple[Arcs, Arcs]:
        """The wins and the draws between the items of each row, weighted by the row's votes.

        A draw is listed once, with the lower-numbered item as its tail.
        """
        first, second = (np.concatenate(side) for side in zip(*self._pairs(), strict=True))
        pairs = Arcs(self.items[first], self.items[second], votes[self.rows[first]])
        tied = self.levels[first] == self.levels[second]
        return pairs.where(~tied).summed(), pairs.where(tied).undirected().summed()

    def _pairs(self) -> Iterator[tuple[Array, Array]]:
        """The indices of every two entries of one row: first the adjacent ones, and so on."""
        ends = np.bincount(self.rows).cumsum()[self.rows]
        first = np.arange(len(self.rows), dtype=np.int32)
        for gap in count(1):
            first = first[first + gap < ends[first]]
            yield first, first + gap
            if not len(first):
                return
