"""`score`: rate a ranking that the user already has."""

from typing import Any, Unpack

from kemeny.api.definition import costs_from
from kemeny.api.followed import share_followed
from kemeny.api.result import Score
from kemeny.api.settings import Distance
from kemeny.measures.consensus import neighbour_gaps
from kemeny.model.costs import Costs
from kemeny.model.problem import Problem
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.options import takes


@takes(Distance)
def score(profile: Any, ranking: Any, **distance: Unpack[Distance]) -> Score:
    """The distance and tau of a ranking that you already have.

    Parameters
    ----------
    profile
        The judges' rankings, or a `Problem`, in any form that `solve` takes.
    ranking
        Text, names best first, a rank vector, a mapping from name to rank, or a `Ranking`.

    Returns
    -------
    Score
        The ranking with its distance and the other measures.

    Raises
    ------
    KemenyError
        For bad input, and if the ranking leaves out an item.

    Examples
    --------
    >>> score([["A", "B", "C"], ["B", "A", "C"]], "A = B > C").distance
    2
    """
    costs = costs_from(
        profile, {**distance, "ties": None if isinstance(profile, Problem) else True}
    )
    ranks = costs.ranks(ranking)
    if not costs.problem.ties and ranks.max(initial=0) < len(ranks):
        raise KemenyError("The ranking has ties, and this Problem has no costs for them.")
    return Score(**scored(costs, ranks, costs.problem.distance(ranks)))


def scored(costs: Costs, ranks: Array, distance: float) -> dict[str, Any]:
    """The fields of a Score."""
    before = (costs.problem.unrounded or (costs.problem.before,))[0]
    strict = ranks.max(initial=0) == len(ranks)
    return {
        "profile": costs.profile,
        "ranking": costs.ranking(ranks),
        "distance": distance,
        "tau": costs.tau(distance),
        "followed": share_followed(costs, ranks, distance),
        "unranked": costs.unranked,
        "delta": neighbour_gaps(before, ranks).tolist() if strict else None,
    }
