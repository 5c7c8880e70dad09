"""A ranking as people read it: places 1, 2, 2, 4 within each group, and provisional items apart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kemeny.profile import Profile
from kemeny.utils.arrays import Array


@dataclass(frozen=True, eq=False)
class Standings:
    """The places to show. ``ranks`` and ``groups`` have an entry for each item, 0 if unplaced.

    Attributes
    ----------
    ranks
        Dense ranks.
    groups
        Each item's connected component, from 1. No judge compared items of different ones.
    provisional
        The indices of the items that have too few results to be ranked.
    """

    profile: Profile
    ranks: Array
    groups: Array
    provisional: Array

    @cached_property
    def places(self) -> Array:
        """1 plus the number of items of the same group that are strictly ahead."""
        span = len(self.ranks) + 1
        keys = self.groups * span + self.ranks
        ordered = np.sort(keys)
        ahead = ordered.searchsorted(keys) - ordered.searchsorted(self.groups * span)
        return np.where(self.ranks > 0, ahead + 1, 0)

    def listed(self, top: int | None) -> Array:
        """The placed items within the ``top`` places, group by group and best first."""
        order = np.lexsort((self.ranks, self.groups))
        places = self.places[order]
        return order[(places > 0) & (places <= (top or len(order)))]

    def tied(self) -> Array:
        """Which items share their place with another."""
        keys = self.groups * (len(self.ranks) + 1) + self.ranks
        _, level, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        shared: Array = (sizes[level] > 1) & (self.ranks > 0)
        return shared

    def high_on_little(self) -> Array:
        """The items that are placed high though few judges ranked them, best first.

        High is the first quarter or the first three, but never the lower half. Few is under half of
        the median, or a single judge where some item has three.
        """
        items = self.listed(None)
        if self.profile.pairwise or not len(items):
            return items[:0]
        times, size = self.profile.ranked_by[items], np.bincount(self.groups)[self.groups[items]]
        high = self.places[items] <= np.minimum(np.maximum(3, size / 4), size / 2)
        few = (times < np.median(times) / 2) | ((times == 1) & (times.max() >= 3))
        return np.extract(high & few, items)

    def would_be(self, item: int) -> int | None:
        """The place at which a provisional item would contradict the fewest of its results.

        Of equally good places, the one nearest the middle is taken. None if the item was compared
        with no placed item.
        """
        opponents, margins = self._results_of(item)
        known = self.places[opponents] > 0
        opponents, margins = opponents[known], margins[known]
        if not len(opponents):
            return None
        # Between two opponents' places the cost is constant, so these places are enough to try.
        middle = self._group_sizes[self.groups[opponents[0]]] // 2 + 1
        places = self.places[opponents]
        tried = np.unique(np.concatenate([places, places + 1, [middle]]))
        costs = np.bincount(tried.searchsorted(places + 1), margins, len(tried)).cumsum()
        best = tried[costs <= costs.min() + 1e-12 * np.abs(margins).sum()]
        return int(best[np.abs(best - middle).argmin()])

    @cached_property
    def _group_sizes(self) -> Array:
        return np.bincount(self.groups)

    def _results_of(self, item: int) -> tuple[Array, Array]:
        """The opponent in each comparison, and its weight: negative if lost, and 0 if drawn."""
        if self.profile.pairwise:
            tails, heads, weights = self.profile.arcs
            won, lost = self._by_end[0][item], self._by_end[1][item]
            return np.append(heads[won], tails[lost]), np.append(weights[won], -weights[lost])
        rows, items, levels = self.profile.entries
        own = self._by_end[0][item]
        others = [self._by_end[1][row] for row in rows[own]]
        mine = own.repeat([len(some) for some in others])
        theirs = np.concatenate([own[:0], *others])
        votes = self.profile.counts[rows[mine]] * self.profile.weights[rows[mine]]
        return items[theirs], np.sign(levels[theirs] - levels[mine]) * votes

    @cached_property
    def _by_end(self) -> tuple["_Index", "_Index"]:
        """Indices of the arcs by tail and by head, or else of the entries by item and by row."""
        profile = self.profile
        first, second = profile.arcs[:2] if profile.pairwise else profile.entries[1::-1]
        return _Index(first), _Index(second)


class _Index:
    """``index[key]`` gives the positions at which an array holds that key."""

    def __init__(self, keys: Array) -> None:
        self._order = keys.argsort(kind="stable")
        self._starts = np.append(0, np.bincount(keys).cumsum())

    def __getitem__(self, key: int) -> Array:
        start, end = self._starts.take([key, key + 1], mode="clip")
        return self._order[start:end]
