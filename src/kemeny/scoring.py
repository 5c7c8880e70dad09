"""`score`: rate a ranking that the user already has."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kemeny.defaults import costs_from
from kemeny.measures.consensus import neighbour_gaps
from kemeny.options import DISTANCE, takes
from kemeny.problem.costs import Costs
from kemeny.problem.problem import Problem
from kemeny.result import Score
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError


@takes(DISTANCE)
def score(profile: Any, ranking: Any, **distance: Any) -> Score:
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


def share_followed(costs: Costs, ranks: Array, distance: float) -> float | None:
    """`followed` for a ranking at this distance; None if no judge ordered any pair."""
    if not costs.compared:
        return None
    # Looking through the judges is the cheaper way only where they are fewer than the items.
    if len(costs.profile.levels) < len(ranks) and not _some_judge_ties(costs):
        # Each comparison adds 2 to `compared`, and to the distance 2 if reversed and 1 if tied.
        return max(0.0, 1 - distance / costs.compared)
    followed, ordered = weight_followed(costs.problem, ranks)
    return followed / ordered if ordered else None


def weight_followed(problem: Problem, ranks: Array) -> tuple[float, float]:
    """The weight of the strict comparisons that the ranking follows, and that of them all.

    A pair counts a half if the ranking ties it, or has NaN for one of its items.

    With W judges for i and L for j, tying the two costs W + L, and the costs of their two orders
    differ by 2(W − L). So W = (W + L)/2 + (W − L)/2 can be read off the costs.
    """
    tied_total = margins = 0
    for rows, ahead, behind, tied in _true_strips(problem):
        tied_total += tied.sum().item()
        margins += ((behind - ahead) * (ranks[rows, None] < ranks)).sum().item()
    unit = 1 if problem.rounded else float(problem.unit)
    # `tied_total` has each pair twice.
    followed = min(max(tied_total + margins, 0), 2 * tied_total)
    return followed / 4 * unit, tied_total / 2 * unit


def _true_strips(problem: Problem) -> Iterator[tuple[slice, Array, Array, Array]]:
    if problem.unrounded is None:
        return problem.strips()
    before, tie = problem.unrounded
    return ((r, before[r], before[:, r].T, tie[r]) for r in blocks(problem.size, problem.size))


def _some_judge_ties(costs: Costs) -> bool:
    levels = costs.profile.levels
    ranked = np.count_nonzero(levels)
    if costs.unranked == "last" and ranked < levels.size:
        return True
    # Levels are dense, so a row without ties has as many of them as it has ranked items.
    return bool(levels.max(axis=1).sum() < ranked)
