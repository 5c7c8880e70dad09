"""From the keywords that define a problem to its costs."""

from collections.abc import Mapping
from typing import Any

from kemeny.api.settings import Definition
from kemeny.data.profile import Profile
from kemeny.data.weights import SOURCES, Weighting
from kemeny.formats.weighting import load_weighting
from kemeny.model.costs import Costs, build_costs
from kemeny.support.options import given_of


def costs_of(profile: Profile, keywords: Mapping[str, Any]) -> Costs:
    """The costs under those of these keywords that define the problem."""
    return build_costs(profile, **definition(profile, keywords))


def definition(profile: Profile, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that define the problem, with defaults filled in and files read."""
    weighting = load_weighting(given_of(Weighting, keywords), profile.items)
    given = given_of(Definition, keywords) | weighting
    given = {key: value for key, value in given.items() if value is not None}
    defaults = {"ties": True, "unranked": "ignore", **profile.defaults}
    if given.keys() & SOURCES:
        defaults = {key: defaults[key] for key in ("ties", "unranked")}
    return defaults | given
