"""How much the judges said about each item, and about a group of them."""

from typing import NamedTuple

import numpy as np

from kemeny.profile import Profile
from kemeny.utils.arrays import Array, blocks, positions


class PairKinds(NamedTuple):
    """The judge weight on the pairs among some items, by what the judge did with the pair."""

    ordered: float
    tied: float
    one_unranked: float
    both_unranked: float


def times_ranked(profile: Profile) -> Array:
    """For each item, how many judges ranked it."""
    times = np.zeros(len(profile.items), np.int64)
    for rows in blocks(*profile.levels.shape):
        times += profile.counts[rows] @ (profile.levels[rows] > 0)
    return times


def high_on_little(ranks: Array, times: Array) -> Array:
    """Which items stand high, though far fewer judges ranked them than ranked the others.

    High is the first quarter or the first three, but never the lower half. Far fewer is under half
    of the median, or a single judge where some item has three.
    """
    size = len(ranks)
    high = positions(ranks) <= min(max(3, size / 4), size / 2)
    few = (times < np.median(times) / 2) | ((times == 1) & (times.max() >= 3))
    flagged: Array = high & few
    return flagged


def pair_kinds(profile: Profile, items: Array) -> PairKinds:
    """Sort the pairs among these items by the sizes of each judge's levels, in O(n·m)."""
    totals, size = np.zeros(4), len(items)
    for rows in blocks(*profile.levels.shape):
        levels = profile.levels[rows][:, items]
        width = int(levels.max()) + 1
        cells = levels + width * np.arange(len(levels))[:, None]
        sizes = np.bincount(cells.ravel(), minlength=width * len(levels)).reshape(-1, width)
        within, unranked = sizes * (sizes - 1) // 2, sizes[:, 0]
        ranked, tied = size - unranked, within[:, 1:].sum(axis=1)
        kinds = [ranked * (ranked - 1) // 2 - tied, tied, ranked * unranked, within[:, 0]]
        totals += np.array(kinds) @ profile.votes[rows]
    return PairKinds(*totals.tolist())
