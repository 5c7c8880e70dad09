"""Measures of a whole profile, and of a consensus against it."""

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from kemeny import weights
from kemeny.definition import define
from kemeny.io.reader import as_profile
from kemeny.measures.distances import require_judges
from kemeny.options import DISTANCE, WEIGHTING, takes
from kemeny.profile import Profile
from kemeny.ranking import as_ranking, ranks_of
from kemeny.tally import tally
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_all_pairs
from kemeny.utils.spelling import spell

# Past this, sorting each judge's items is quicker than a tally of all the pairs.
_MOST_ITEMS_TALLIED = 1_000


class CombinedInput(NamedTuple):
    """The weighted combined input matrix of Albano and Plaia (2021), section 5.

    Attributes
    ----------
    matrix
        Items × items: how much is gained by putting i ahead of j, or tying them.
    bound
        Their V, the greatest agreement that any ranking could have with ``matrix``.
    start
        Their Q, a score for each item in which more is better.
    """

    matrix: Array
    bound: float
    start: Array


@takes(DISTANCE)
def combined_input(profile: Any, **distance: Any) -> CombinedInput:
    """For each (i, j), the penalty times the judges with i ahead or tied, less those with j ahead.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.

    Returns
    -------
    CombinedInput
        The matrix, its bound V and the start vector Q.

    Raises
    ------
    KemenyError
        For bad weights, or an unknown rule.

    Examples
    --------
    >>> combined_input(["A > B", "A = B"])
    CombinedInput(matrix=array([[0., 2.],
           [0., 0.]]), bound=2.0, start=array([1, 1]))
    """
    defined = define(profile, distance)
    require_all_pairs(len(defined.profile.items), "The combined input matrix")
    penalties = defined.penalties()
    counts = tally(defined.profile, defined.unranked, penalties.kept)
    scores = (counts.before.T - counts.tie) * float(counts.unit) * penalties.dense()
    matrix = _on_all_items(scores, penalties, defined.profile)
    start = 1 + ((matrix > 0) & (matrix.T != 0)).sum(axis=1)
    return CombinedInput(matrix, float(np.abs(matrix).sum()), start)


def frequency_weights(profile: Any) -> Array:
    """floor(100·T/n), where T of the n judges ranked the item (Albano and Plaia, equation 15).

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.

    Returns
    -------
    numpy.ndarray
        A weight from 0 to 100 for each item. A weight of 0 comes with a `KemenyWarning`.

    Raises
    ------
    KemenyError
        For pairwise input.
    """
    return weights.frequency_weights(as_profile(profile))


@takes(WEIGHTING)
def relative_weights(items: Any, **weighting: Any) -> Array:
    """Each pair's share of the total penalty (Albano and Plaia, equations 9, 10 and 17).

    Parameters
    ----------
    items
        The items' names, their number, or judges in any form that `kemeny.solve` takes.

    Returns
    -------
    numpy.ndarray
        A symmetric matrix, whose cells above the diagonal add up to 1.

    Raises
    ------
    KemenyError
        For bad weights.

    Examples
    --------
    >>> relative_weights(3, weights=[10, 10, 1]).round(3).tolist()[0]
    [0.0, 0.833, 0.083]
    """
    if isinstance(items, int):
        items = Profile.from_ranks(np.ones((1, items)))
    elif _are_names(items):
        items = Profile.from_ranks(np.ones((1, len(items))), items)
    defined = define(items, weighting | {"unranked": "last"})
    profile = defined.profile
    require_all_pairs(len(profile.items), "A matrix of relative weights")
    penalties = weights.pair_penalties(profile, **defined.weighting)
    return _on_all_items(2 * penalties.dense() / (penalties.total() or 1), penalties, profile)


def objective_h(profile: Any, ranking: Any) -> float:
    """The judges' mean Hausdorff distance to a strict ranking, as a share of all pairs.

    This is H of Nápoles et al. (2015), equation 4. It covers the items that the ranking places,
    knows no item weights, and has each judge's unranked items tied last.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.
    ranking
        A ranking without ties, in any form that `kemeny.score` takes.

    Returns
    -------
    float
        From 0 to 1; less is better.

    Raises
    ------
    KemenyError
        For pairwise input, or a ranking with ties.

    Examples
    --------
    >>> objective_h([["A"], ["A", "B", "C"]], "A > B > C")
    0.16666666666666666
    """
    profile = as_profile(profile)
    require_judges(profile)
    given = as_ranking(ranking, profile.items)
    placed = np.flatnonzero([rank is not None for rank in given.ranks])
    ranks = _strict(ranks_of(given, placed))
    pairs = len(placed) * (len(placed) - 1) / 2
    if len(placed) > _MOST_ITEMS_TALLIED:
        order, against = placed[ranks.argsort()], np.zeros(len(profile.levels))
        for rows in blocks(len(against), 8 * len(order)):
            against[rows] = pairs - _rising_pairs(profile.levels[rows][:, order])
        return math.fsum(against * profile.votes) / (pairs * math.fsum(profile.votes))
    counts = tally(profile, "last", placed)
    # With V judges, those who do not put i strictly ahead of j are (V + before - tie) / 2.
    net = sum(
        ((counts.before[rows] - counts.tie[rows]) * (ranks[rows, None] < ranks)).sum(dtype=float)
        for rows in blocks(len(ranks), len(ranks))
    )
    total = pairs * profile.votes.sum()
    return float((total + net * float(counts.unit)) / (2 * total)) if pairs else 0.0


@takes(DISTANCE)
def delta(profile: Any, ranking: Any, **distance: Any) -> Array:
    """The m − 1 gaps δ between neighbours in a strict ranking (Nápoles et al., equation 5).

    Each is what swapping the two would change the distance by, as a share of all such changes.
    With ``unranked="last"`` and no weights this is the paper's δ.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.
    ranking
        A ranking without ties, in any form that `kemeny.score` takes.

    Returns
    -------
    numpy.ndarray
        The gaps from the top down. They add up to 1, unless all are 0.

    Raises
    ------
    KemenyError
        If the ranking has ties or leaves out an item, and for bad weights.

    Examples
    --------
    >>> delta(["A > B > C", "A > C > B"], "A > B > C").tolist()
    [1.0, 0.0]
    """
    costs = define(profile, distance).costs()
    return costs.gaps(_strict(costs.ranks(ranking)))


def _are_names(given: Any) -> bool:
    """Whether this is a flat list of names, and not judges such as ``["A > B", "B > A"]``."""
    if isinstance(given, str | Mapping) or not isinstance(given, Collection):
        return False
    flat = getattr(given, "ndim", 1) == 1 and not hasattr(given, "columns")
    return flat and all(np.isscalar(name) and " > " not in str(name) for name in given)


def _rising_pairs(levels: Array) -> Array:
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


def _strict(ranks: Array) -> Array:
    if ranks.max(initial=0) < len(ranks):
        raise KemenyError(
            f"H and δ are defined for rankings without ties. Solve with {spell(ties=False)}."
        )
    return ranks


def _on_all_items(matrix: Array, penalties: weights.Penalties, profile: Profile) -> Array:
    full = np.zeros((len(profile.items), len(profile.items)))
    full[np.ix_(penalties.kept, penalties.kept)] = matrix
    return full
