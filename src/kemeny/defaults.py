"""From the keywords that define a problem to its costs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.io.objects import as_profile
from kemeny.io.weighting import load_weighting
from kemeny.options import DEFINITION, WEIGHTING, given_of, with_defaults
from kemeny.problem.costs import Costs, build_costs
from kemeny.problem.problem import Problem
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted
from kemeny.weights import SOURCES, Penalties, placed_penalties


def costs_from(data: Any, keywords: Mapping[str, Any]) -> Costs:
    """The costs of a `Problem`, or of anything that is a profile, under these keywords."""
    if isinstance(data, Problem):
        return _bare_costs(data, given_of(DEFINITION, keywords))
    return costs_of(as_profile(data), keywords)


def costs_of(profile: Profile, keywords: Mapping[str, Any]) -> Costs:
    """The costs under those of these keywords that define the problem."""
    return build_costs(profile, **definition(profile, keywords))


def definition(profile: Profile, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that define the problem, with defaults filled in and files read."""
    weighting = load_weighting(given_of(WEIGHTING, keywords), profile.items)
    given = given_of(DEFINITION, keywords) | weighting
    given = {key: value for key, value in given.items() if value is not None}
    defaults = {"ties": True, "unranked": "ignore", **profile.defaults}
    if given.keys() & SOURCES:
        defaults = {key: defaults[key] for key in ("ties", "unranked")}
    return defaults | given


def penalties_of(costs: Costs, keywords: Mapping[str, Any]) -> Penalties:
    """The penalties of the placed items, under the keywords that made these costs."""
    weighting = given_of(WEIGHTING, definition(costs.profile, keywords))
    return placed_penalties(costs.profile, costs.unranked, **weighting)


def _bare_costs(problem: Problem, given: dict[str, Any]) -> Costs:
    """A problem that has no judges, with a profile that holds only its items' names."""
    ties, defaults = given.pop("ties", None), with_defaults(DEFINITION, {})
    for name, value in given.items():
        if value is not None and (defaults[name] is None or value != defaults[name]):
            raise KemenyError(f"A Problem has its costs already, so it takes no {spell(name)}.")
    if problem.items is None:
        # One that was put together by hand has not been checked.
        before, tie = problem.unrounded or (
            costs * float(problem.unit) for costs in (problem.before, problem.tie)
        )
        checked = Problem.from_costs(before, tie if problem.ties else None)
        problem = replace(checked, offset=checked.offset + problem.offset)
    if ties and not problem.ties:
        raise KemenyError(f"{spell(ties=True)} needs the costs of ties: give from_costs its tie=.")
    if ties is not None and not ties and problem.ties:
        problem = replace(problem, ties=False)
    assert problem.items is not None
    size = problem.size
    profile = Profile(
        problem.items,
        np.zeros((0, size), np.int16),
        np.zeros(0, np.int64),
        np.zeros(0),
        wins=np.broadcast_to(0.0, (size, size)),
        reading=f"the costs of {counted(size, 'item')}",
    )
    return Costs(profile, "ignore", problem, np.arange(size), 0, 0)
