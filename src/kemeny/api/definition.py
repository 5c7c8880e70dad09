"""From the keywords that define a problem to its costs."""

from typing import Any

from kemeny.data.profile import Profile, Unranked
from kemeny.data.weights import SOURCES, Weighting
from kemeny.formats.weighting import load_weighting
from kemeny.model.costs import Costs, build_costs


def costs_of(
    profile: Profile, ties: bool | None, unranked: Unranked | None, weighting: Weighting
) -> Costs:
    """The costs under these keywords."""
    return build_costs(profile, **definition(profile, ties, unranked, weighting))


def definition(
    profile: Profile, ties: bool | None, unranked: Unranked | None, weighting: Weighting
) -> dict[str, Any]:
    """The keywords that define the problem, with defaults filled in and files read."""
    given = {"ties": ties, "unranked": unranked, **load_weighting(weighting, profile.items)}
    given = {key: value for key, value in given.items() if value is not None}
    defaults = {"ties": True, "unranked": "ignore", **profile.defaults}
    if given.keys() & SOURCES:
        defaults = {key: defaults[key] for key in ("ties", "unranked")}
    return defaults | given
