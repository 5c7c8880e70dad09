"""Is there any consensus at all? (docs/analysis.md, "Is there a consensus?")

The statistic is the sum over the pairs of items of the squared margin between the judges who put
one ahead and those who put the other. It is held against judges who shuffle their items: by
simulation where that is quick, and otherwise by a chi-square with the same mean and variance.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kemeny.analysis.concordance_moments import approximate_p
from kemeny.analysis.relations import rows_by_length
from kemeny.analysis.study import Study, merged
from kemeny.profile import Profile
from kemeny.utils.arrays import Array, blocks

# Past this many cells in all the judges' lists squared, the approximation is close and far quicker.
_MOST_SIMULATED = 30_000
_SHUFFLES = (999, 9_999)


class _Lists(NamedTuple):
    """Judges who rank equally many items: judges × length of the items and of their levels."""

    items: Array
    levels: Array
    weights: Array


def concordance_p(study: Study, most_shuffles: int = _SHUFFLES[1]) -> float | None:
    """The chance of margins this large if each judge had shuffled; None for pairwise input."""
    if study.profile.judges is None:
        return None
    kept, profile = study.penalties.kept, study.profile
    items = tuple(profile.items[item] for item in kept)
    levels, weights = profile.levels[:, kept], profile.weights / profile.weights.max()
    everything = study.unranked != "ignore"
    speaking = (profile.votes > 0) & (np.count_nonzero(levels, axis=1) > (0 if everything else 1))
    if profile.counts[speaking].sum() < 2 or len(kept) < 2:
        return 1.0
    profile = merged(replace(profile, items=items, levels=levels, weights=weights).take(speaking))[
        0
    ]
    rng = np.random.default_rng(study.seed)
    work = profile.counts @ np.count_nonzero(profile.levels, axis=1).astype(float) ** 2
    if work > _MOST_SIMULATED:
        return max(approximate_p(profile, everything, rng), 1 / (_SHUFFLES[1] + 1))
    shuffles = min(most_shuffles, max(_SHUFFLES[0], int(3e6 / work)))
    return simulated_p(profile, everything, shuffles, rng)


def simulated_p(
    profile: Profile, everything: bool, shuffles: int, rng: np.random.Generator
) -> float:
    """By simulation. With ``everything``, unranked items are behind, and are shuffled too."""
    size, lists = len(profile.items), []
    for rows, items in rows_by_length(profile.levels):
        alike = _Lists(items, profile.levels[rows[:, None], items], profile.weights[rows])
        lists.append(_Lists(*(np.repeat(part, profile.counts[rows], axis=0) for part in alike)))
    observed = _squared_margins(lists, [one.items[None] for one in lists], size, everything)[0]
    larger = 0
    for some in blocks(shuffles, size + sum(one.items.size * one.items.shape[1] for one in lists)):
        count = some.stop - some.start
        drawn = [_shuffled(one.items, count, size, everything, rng) for one in lists]
        larger += (_squared_margins(lists, drawn, size, everything) >= observed * (1 - 1e-9)).sum()
    return float((1 + larger) / (1 + shuffles))


def _shuffled(
    items: Array, count: int, size: int, everything: bool, rng: np.random.Generator
) -> Array:
    """Shuffles × judges × length of items."""
    judges, length = items.shape
    if not everything or length**2 > size:
        pool = np.tile(np.arange(size), (count, judges, 1)) if everything else [items] * count
        return rng.permuted(pool, axis=2)[..., :length]
    # Short lists of many items seldom repeat one, so drawing again is quicker than shuffling all.
    drawn, again = np.empty((count, judges, length), np.int64), np.ones((count, judges), bool)
    while again.any():
        drawn[again] = rng.integers(size, size=(again.sum(), length))
        again[again] = (np.diff(np.sort(drawn[again]), axis=1) == 0).any(axis=1)
    return drawn


def _squared_margins(lists: list[_Lists], drawn: list[Array], size: int, everything: bool) -> Array:
    """The statistic of each shuffle, at a cost that grows only with the lengths of the lists.

    A margin is that within the lists, plus with ``everything`` the difference between the weights
    that list the two items.
    """
    count = len(drawn[0])
    offsets = size * np.arange(count)[:, None, None]
    firsts, seconds, votes, listing = [], [], [], np.zeros(count * size)
    for one, items in zip(lists, drawn, strict=True):
        left, right = np.triu_indices(items.shape[2], 1)
        first, second = items[..., left], items[..., right]
        vote = np.sign(one.levels[:, right] - one.levels[:, left]) * one.weights[:, None]
        votes.append((vote * np.sign(second - first)).ravel())
        firsts.append((np.minimum(first, second) + offsets).ravel())
        seconds.append(np.maximum(first, second).ravel())
        if everything:
            weights = np.broadcast_to(one.weights[:, None], items.shape)
            listing += np.bincount((items + offsets).ravel(), weights.ravel(), len(listing))
    cells, vote = np.concatenate(firsts) * size + np.concatenate(seconds), np.concatenate(votes)
    if count * size**2 > 4 * len(cells):
        pairs, cells = np.unique(cells, return_inverse=True)
    else:
        pairs = np.arange(count * size**2)
    within = np.bincount(cells, vote, len(pairs))
    shuffle = pairs // size**2
    across = listing[pairs // size] - listing[shuffle * size + pairs % size]
    all_across = size**2 * listing.reshape(count, size).var(axis=1)
    return np.asarray(all_across + np.bincount(shuffle, within * (within + 2 * across), count))
