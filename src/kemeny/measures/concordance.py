"""Do the judges agree more than chance? (docs/analysis.md, "Is there a consensus?")

This is Friedman's test, extended to partial, tied and weighted rankings. A judge gives each item
its net wins. The statistic adds up, over the items, the products of every two judges' net wins,
in units of the item's variance. Under the null hypothesis each judge shuffles its items.

The work is linear in the number of ranked cells, and needs only NumPy.
"""

import math
from typing import NamedTuple

import numpy as np

from kemeny.profile import Profile, Unranked
from kemeny.utils.arrays import Array

LEVEL = 0.05
_SMALLEST_P = 1e-4
# Up to so many cells the approximation is coarse, and shuffling takes a few milliseconds.
_MOST_CELLS_SHUFFLED = 200
_SHUFFLES = 1_999
# Outside this range, shuffling would not move a p-value across LEVEL.
_BORDERLINE = (0.002, 0.25)
# In large data a sample of about so many cells is tested first, and nearly always settles it.
_SAMPLE_CELLS = 100_000
# For games and uneven lists there are two tests. The second gets this share of the level.
_SECOND_SHARE = 0.1


class _Votes(NamedTuple):
    """For each ranked cell its row, item and net wins; for each row its count and weight.

    Rows are numbered from 0, and the cells of a row are adjacent. With ``behind``, the items that a
    row leaves out are behind the others, and all ``size`` items take part in a shuffle.
    """

    rows: Array
    items: Array
    net_wins: Array
    counts: Array
    weights: Array
    size: int
    behind: bool


def no_more_than_chance(profile: Profile, unranked: Unranked) -> bool:
    """Whether there are several judges, and they agree no more than chance at the 5% level."""
    if (step := int(profile.lengths.sum()) // _SAMPLE_CELLS) > 1:
        sample = _votes(profile.take(slice(None, None, step)), unranked, None)
        if sample is not None and _approximate_p(sample) < 1e-9:
            return False
    votes = _votes(profile, unranked, None)
    if votes is None:
        return False
    many_unlisted = votes.size > 1.1 * len(profile.items)
    if many_unlisted and len(votes.rows) / len(votes.counts) > votes.size / 5:
        # Such lists overlap much. That may be chance among few items, or agreement among many.
        return False
    return _p_value(votes, _BORDERLINE) > LEVEL


def concordance_p(profile: Profile, unranked: Unranked, universe: int | None = None) -> float:
    """The chance of agreement this strong if each judge had shuffled; at least 0.0001.

    ``universe`` is the number of items that top lists were drawn from. By default it is estimated.
    """
    votes = _votes(profile, unranked, universe)
    return 1.0 if votes is None else max(_p_value(votes, (0, 1)), _SMALLEST_P)


def _votes(profile: Profile, unranked: Unranked, universe: int | None) -> _Votes | None:
    """The judges' net wins; None for under two judges or fractional wins. A win is one judge."""
    size = len(profile.items)
    if profile.pairwise:
        tails, heads, counts = profile.arcs
        if (counts % 1).any():
            return None
        rows, items = np.arange(len(tails)).repeat(2), np.column_stack([tails, heads]).ravel()
        levels, weights = np.tile([1, 2], len(tails)), np.ones(len(tails))
    else:
        (rows, items, levels), counts, weights = profile.entries, profile.counts, profile.weights
    behind = not profile.pairwise and (unranked != "ignore" or profile.complete)
    lengths = np.bincount(rows, minlength=len(counts))
    voting = (counts * weights > 0) & (lengths > (0 if behind else 1))
    if counts[voting].sum() < 2 or size < 2:
        return None
    if not voting.all():
        items, levels = items[voting[rows]], levels[voting[rows]]
        lengths, counts, weights = lengths[voting], counts[voting], weights[voting]
        rows = np.arange(len(lengths)).repeat(lengths)
    starts = (lengths.cumsum() - lengths)[rows]
    tie_group = starts + levels - 1
    tie_sizes = np.bincount(tie_group)
    not_behind = tie_sizes.cumsum()[tie_group] - starts
    net_wins = lengths[rows] - 2 * not_behind + tie_sizes[tie_group]
    if behind and not profile.complete:
        all_listed = np.bincount(items, minlength=size).all()
        size = universe or (_estimated_universe(lengths, counts, size) if all_listed else size)
    return _Votes(
        rows, items, net_wins, counts.astype(float), weights / weights.max(), size, behind
    )


def _estimated_universe(lengths: Array, counts: Array, listed: int) -> int:
    """Estimate the number of items, if random lists of these lengths show ``listed`` distinct.

    Top lists show only the items that some list has. Shuffling just those would overstate how
    often lists overlap by chance.
    """
    lists = np.bincount(lengths, counts)
    lengths = np.flatnonzero(lists)
    low, high = listed, 1_000 * listed
    while low < high:
        middle = (low + high) // 2
        missed = np.prod((1 - lengths / middle) ** lists[lengths])
        low, high = (middle + 1, high) if middle * (1 - missed) < listed - 0.5 else (low, middle)
    return low


def _p_value(votes: _Votes, shuffled_within: tuple[float, float]) -> float:
    """The p-value. For small data it is simulated if the approximation is in this range."""
    p_value, lengths = _approximate_p(votes), np.bincount(votes.rows)
    cells = votes.counts.sum() * votes.size if votes.behind else votes.counts @ lengths
    if cells <= _MOST_CELLS_SHUFFLED and shuffled_within[0] <= p_value <= shuffled_within[1]:
        p_value = _shuffled_p(votes)
    if votes.behind and lengths.max() >= 10 * lengths.min():
        # The noise of long lists can drown the agreement of short ones.
        second = _best_item_p(votes, lengths)
    elif not votes.behind and lengths.max() <= 2:
        # Games can agree on every pair and still leave no net wins, as in rock, paper, scissors.
        second = _approximate_p(_pairs_apart(votes))
    else:
        return p_value
    return min(p_value / (1 - _SECOND_SHARE), second / _SECOND_SHARE, 1)


def _best_item_p(votes: _Votes, lengths: Array) -> float:
    """A bound on the chance that any item stands as high on the lists as the best one does.

    An item's surprise is the sum of log(size / place) over the lists that have it. Chernoff's bound
    on that is multiplied by the number of items.
    """
    places = (lengths[votes.rows] + 1 - votes.net_wins) / 2
    surprise = np.bincount(
        votes.items, votes.counts[votes.rows] * np.log(votes.size / places)
    ).max()
    lists = np.bincount(lengths, votes.counts)
    shares, tilts = np.flatnonzero(lists) / votes.size, np.linspace(0.05, 0.95, 19)[:, None]
    moments = 1 - shares + shares ** (1 - tilts) / (1 - tilts)
    exponents = np.log(moments) @ lists[lists > 0] - tilts[:, 0] * surprise
    return votes.size * math.exp(min(exponents.min(), 0))


def _pairs_apart(votes: _Votes) -> _Votes:
    """The same games, with each pair of opponents relabelled as two items of its own."""
    first, second = votes.items.astype(np.int64).reshape(-1, 2).T
    keys = np.minimum(first, second) * votes.size + np.maximum(first, second)
    pairs, pair = np.unique(keys, return_inverse=True)
    items = np.column_stack([2 * pair + (first > second), 2 * pair + (first < second)])
    return votes._replace(items=items.ravel(), size=2 * len(pairs))


def _approximate_p(votes: _Votes) -> float:
    """The p-value from a shifted chi-square with the statistic's mean, variance and rough skew."""
    statistic, variance, third = (_moments_behind if votes.behind else _moments_within)(votes)
    if variance < 1e-9:
        return 1.0
    freedom = max(1, 8 * variance**3 / max(third, 1e-3 * variance**1.5) ** 2)
    ratio = max(0, 1 + statistic * math.sqrt(2 / freedom / variance))
    # Wilson and Hilferty: the cube root of a chi-square is nearly normal.
    spread = 2 / (9 * freedom)
    return math.erfc((ratio ** (1 / 3) - 1 + spread) / math.sqrt(2 * spread)) / 2


def _moments_behind(votes: _Votes) -> tuple[float, float, float]:
    """The statistic, with its second and third moments, where each judge shuffles all items."""
    rows, items, net_wins, counts, weights, size, _ = votes
    lengths = np.bincount(rows)
    unlisted = -weights * lengths
    listed = weights[rows] * (net_wins + size) + unlisted[rows]
    squares, cubes = (
        (np.bincount(rows, listed**power) + (size - lengths) * unlisted**power) / size
        for power in (2, 3)
    )
    if not (scale := counts @ squares):
        return 0, 0, 0
    base = counts @ unlisted
    totals = np.bincount(items, counts[rows] * (listed - unlisted[rows])) + base
    statistic = (totals @ totals + (size - len(totals)) * base**2) / scale - size
    squares, cubes = squares / scale, cubes / scale**1.5
    sums = [counts @ own for own in (squares**2, squares**3, cubes, cubes**2)]
    variance, third = _item_moments(*sums)
    dependence = size / (size - 1)
    variance, third = size * variance * dependence, size * third * dependence**2
    return float(statistic), float(variance), float(third)


def _moments_within(votes: _Votes) -> tuple[float, float, float]:
    """`_moments_behind`, where each judge shuffles only the items that it ranked."""
    rows, items, net_wins, counts, weights, size, _ = votes
    lengths, times, scores = np.bincount(rows), counts[rows], weights[rows] * net_wins

    def by_item(values: Array) -> Array:
        return np.bincount(items, times * values, size)

    row_squares = np.bincount(rows, scores**2) / lengths
    scale = by_item(row_squares[rows])
    inverse = 1 / np.where(scale > 0, scale, np.inf)
    statistic = float((by_item(scores) ** 2 - by_item(scores**2)) @ inverse)
    squares = row_squares[rows] * inverse[items]
    cubes = (np.bincount(rows, scores**2 * scores) / lengths)[rows] * (inverse**1.5)[items]
    sums = [by_item(own) for own in (squares**2, squares**2 * squares, cubes, cubes**2)]
    variance, third = (own * (scale > 0) for own in _item_moments(*sums))
    dependence = _dependence(votes, row_squares / (lengths - 1), inverse, variance)
    return statistic, variance.sum() * dependence, third.sum() * dependence**2


def _item_moments(v2: Array, v3: Array, k1: Array, k2: Array) -> tuple[Array, Array]:
    """The second and third moments of one item's term of the statistic.

    Let each judge's score for it have variance v and third moment k, scaled so that the v add up
    to 1. The arguments are the sums of v², v³, k and k² over the judges.
    """
    return 2 * (1 - v2), 8 * (1 - 3 * v2 + 2 * v3) + 4 * (k1**2 - k2)


def _dependence(votes: _Votes, covariance: Array, inverse: Array, variance: Array) -> float:
    """The factor, from 1 to 2, by which the variance grows since one item's win is another's loss.

    It is measured on a few evenly spaced items. ``covariance`` is that of two scores of each row.
    ``variance`` is that of each item's term, and ``inverse`` is 1 over that of its total score.
    """
    candidates = np.flatnonzero(variance > 1e-9)
    probes = candidates[:: len(candidates) // 16 + 1]
    added = 0.0
    for item in probes:
        has_item = np.zeros(len(votes.counts), bool)
        has_item[votes.rows[votes.items == item]] = True
        cells = has_item[votes.rows] & (votes.items != item)
        rows, others = votes.rows[cells], votes.items[cells]
        shared = votes.counts[rows] * covariance[rows]
        by_other = np.bincount(others, shared, votes.size)
        products = by_other**2 @ inverse - (shared * covariance[rows]) @ inverse[others]
        added += 2 * products * inverse[item]
    return float(1 + added / variance[probes].sum()) if len(probes) else 1.0


def _shuffled_p(votes: _Votes) -> float:
    """The p-value by simulation, which does not depend on the order of the judges."""
    judges, variance = [], np.zeros(votes.size)
    for row, count in enumerate(votes.counts.astype(int).tolist()):
        items, scores = votes.items[votes.rows == row], votes.net_wins[votes.rows == row]
        if votes.behind:
            scores = np.bincount(items, scores + votes.size, votes.size) - len(items)
            items = np.arange(votes.size)
        judges += [(items.tolist(), (scores * votes.weights[row]).tolist())] * count
    rng = np.random.default_rng(0)
    totals, squares = np.zeros((2, 1 + _SHUFFLES, votes.size))
    for members, own in sorted(judges):
        dealt = np.tile(own, (1 + _SHUFFLES, 1))
        rng.permuted(dealt[1:], axis=1, out=dealt[1:])
        totals[:, members] += dealt
        squares[:, members] += dealt**2
        variance[members] += np.mean(dealt[0] ** 2)
    statistics = (totals**2 - squares) @ (1 / np.where(variance > 0, variance, np.inf))
    return float(np.mean(statistics >= statistics[0] - 1e-9))
