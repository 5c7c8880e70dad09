"""`score`: rate a ranking that the user already has."""

from typing import Any, Unpack

from kemeny.api.answer import scored
from kemeny.api.definition import costs_of
from kemeny.api.result import Score
from kemeny.data.profile import Unranked
from kemeny.data.weights import Weighting
from kemeny.formats.objects import as_profile


def score(
    profile: Any, ranking: Any, *, unranked: Unranked | None = None, **weighting: Unpack[Weighting]
) -> Score:
    """The distance and tau of a ranking that you already have.

    It may be text, names best first, a rank vector, a mapping from name to rank, or a `Ranking`.
    The other parameters are those of `solve`.

    >>> score([["A", "B", "C"], ["B", "A", "C"]], "A = B > C").distance
    2
    """
    costs = costs_of(as_profile(profile), True, unranked, weighting)
    ranks = costs.ranks(ranking)
    return Score(*scored(costs, ranks, costs.problem.distance(ranks)))
