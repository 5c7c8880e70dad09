"""Measures of a whole profile, and of a consensus against it."""

import math
from typing import Any, NamedTuple

import numpy as np

from kemeny.measures.distances import require_judges
from kemeny.measures.pair_counts import rising_pairs
from kemeny.options import WEIGHTING, takes
from kemeny.profile import Profile, Unranked
from kemeny.ranking import as_ranking, ranks_of
from kemeny.tally import tally
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.weights import Penalties, pair_penalties, placed_penalties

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


@takes(WEIGHTING)
def combined_input(
    profile: Profile, *, unranked: Unranked = "ignore", **weighting: Any
) -> CombinedInput:
    """For each (i, j), the penalty times the judges with i ahead or tied, less those with j ahead.

    Parameters
    ----------
    profile
        The judges' rankings.
    unranked
        The rule for items that are left out, as in `kemeny.solve`: ignore, below or last.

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
    >>> combined_input(Profile.from_ranks([[1, 2], [1, 1]]))
    CombinedInput(matrix=array([[0., 2.],
           [0., 0.]]), bound=2.0, start=array([1, 1]))
    """
    penalties = placed_penalties(profile, unranked, **weighting)
    counts = tally(profile, unranked, penalties.kept)
    scores = (counts.before.T - counts.tie) * float(counts.unit) * penalties.dense()
    matrix = _on_all_items(scores, penalties, profile)
    return CombinedInput(matrix, float(np.abs(matrix).sum()), 1 + preferences(matrix, matrix.T))


def preferences(combined: Array, mirrored: Array) -> Array:
    """To how many items each is preferred or tied, by rows of c_ij and of c_ji."""
    counts: Array = ((combined > 0) & (mirrored != 0)).sum(axis=1)
    return counts


@takes(WEIGHTING)
def relative_weights(items: Profile | Any, **weighting: Any) -> Array:
    """Each pair's share of the total penalty (Albano and Plaia, equations 9, 10 and 17).

    Parameters
    ----------
    items
        A profile, the items' names, or their number.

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
    if isinstance(items, Profile):
        profile = items
    elif isinstance(items, int):
        profile = Profile.from_ranks(np.ones((1, items)))
    else:
        profile = Profile.from_ranks(np.ones((1, len(items))), items)
    penalties = pair_penalties(profile, **weighting)
    return _on_all_items(2 * penalties.dense() / (penalties.total() or 1), penalties, profile)


def objective_h(profile: Profile, ranking: Any) -> float:
    """The judges' mean Hausdorff distance to a strict ranking, as a share of all pairs.

    This is H of Nápoles et al. (2015), equation 4. It covers the items that the ranking places,
    knows no item weights, and has each judge's unranked items tied last.

    Parameters
    ----------
    profile
        The judges' rankings.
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
    >>> objective_h(Profile.from_ranks([[1, None, None], [1, 2, 3]]), "A > B > C")
    0.16666666666666666
    """
    require_judges(profile)
    given = as_ranking(ranking, profile.items)
    placed = np.flatnonzero([rank is not None for rank in given.ranks])
    ranks = _strict(ranks_of(given, placed))
    pairs = len(placed) * (len(placed) - 1) / 2
    if len(placed) > _MOST_ITEMS_TALLIED:
        order, against = placed[ranks.argsort()], np.zeros(len(profile.levels))
        for rows in blocks(len(against), 8 * len(order)):
            against[rows] = pairs - rising_pairs(profile.levels[rows][:, order])
        return math.fsum(against * profile.votes) / (pairs * math.fsum(profile.votes))
    counts = tally(profile, "last", placed)
    # With V judges, those who do not put i strictly ahead of j are (V + before - tie) / 2.
    net = sum(
        ((counts.before[rows] - counts.tie[rows]) * (ranks[rows, None] < ranks)).sum(dtype=float)
        for rows in blocks(len(ranks), len(ranks))
    )
    total = pairs * profile.votes.sum()
    return float((total + net * float(counts.unit)) / (2 * total)) if pairs else 0.0


@takes(WEIGHTING)
def delta(
    profile: Profile, ranking: Any, *, unranked: Unranked = "ignore", **weighting: Any
) -> Array:
    """The m − 1 gaps δ between neighbours in a strict ranking (Nápoles et al., equation 5).

    Each is what swapping the two would change the distance by, as a share of all such changes.
    With ``unranked="last"`` and no weights this is the paper's δ.

    Parameters
    ----------
    profile
        The judges' rankings.
    ranking
        A ranking without ties, in any form that `kemeny.score` takes.
    unranked
        The rule for items that are left out, as in `kemeny.solve`: ignore, below or last.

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
    >>> delta(Profile.from_ranks([[1, 2, 3], [1, 3, 2]]), "A > B > C").tolist()
    [1.0, 0.0]
    """
    penalties = placed_penalties(profile, unranked, **weighting)
    ranks = _strict(ranks_of(as_ranking(ranking, profile.items), penalties.kept))
    return neighbour_gaps(
        tally(profile, unranked, penalties.kept).before * penalties.dense(), ranks
    )


def neighbour_gaps(before: Array, ranks: Array) -> Array:
    """δ from the costs of each order of each pair."""
    order = ranks.argsort()
    changes = np.abs(before[order[1:], order[:-1]] - before[order[:-1], order[1:]])
    shares: Array = changes / (changes.sum() or 1)
    return shares


def _strict(ranks: Array) -> Array:
    if ranks.max(initial=0) < len(ranks):
        raise KemenyError(
            f"H and δ are defined for rankings without ties. Solve with {spell(ties=False)}."
        )
    return ranks


def _on_all_items(matrix: Array, penalties: Penalties, profile: Profile) -> Array:
    full = np.zeros((len(profile.items), len(profile.items)))
    full[np.ix_(penalties.kept, penalties.kept)] = matrix
    return full
