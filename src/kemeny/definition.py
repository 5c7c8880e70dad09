"""What is to be solved: the user's data and keywords with every default decided, and the costs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, get_args

import numpy as np

from kemeny.io.reader import as_profile
from kemeny.io.weighting import load_weighting
from kemeny.options import DISTANCE, WEIGHTING, Aim, Keywords
from kemeny.problem import defaults
from kemeny.problem.constraints import Constraints, constrain, require_model_size
from kemeny.problem.costs import Costs, JudgeCosts, build_costs
from kemeny.problem.problem import Problem
from kemeny.problem.strength import by_strength, strengths
from kemeny.profile import Profile, Unranked
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, require_choice
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted
from kemeny.weights import SOURCES, Penalties, placed_penalties

_NO_ITEMS = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Definition:
    """A profile, its rules for unranked items and ties, and its item weights.

    Attributes
    ----------
    weighting
        The keywords for item weights, with any files read.
    provisional
        The indices of the items that have too few results to be ranked.
    ties_by_default
        Whether neither the user nor the file chose ``ties``. A strict consensus then still ties
        the items that every judge scores alike, and allows ties if the constraints need them.
    problem
        The `Problem`, if the user gave costs and no judges. The profile then holds only names.
    """

    profile: Profile
    unranked: Unranked
    ties: bool
    weighting: Keywords = field(default_factory=dict)
    provisional: Array = field(default_factory=lambda: _NO_ITEMS)
    ties_by_default: bool = False
    problem: Problem | None = None

    def on(self, profile: Profile) -> "Definition":
        """The same rules for other judges of the same items, such as a resample."""
        return replace(self, profile=profile)

    def costs(self) -> Costs:
        """The integer costs of the items that can be placed."""
        if self.problem is not None:
            return Costs(self.profile, "ignore", self.problem, np.arange(self.problem.size), 0)
        return build_costs(
            self.profile,
            ties=self.ties,
            unranked=self.unranked,
            without=self.provisional,
            **self.weighting,
        )

    def penalties(self, placed: Array | None = None) -> Penalties:
        """The penalties of the placed items; in the order ``placed``, if that is given."""
        found = placed_penalties(self.profile, self.unranked, self.provisional, **self.weighting)
        return found if placed is None else found.among(found.kept.searchsorted(placed))


def define(data: Any, keywords: Mapping[str, Any], unclear: Unranked | None = None) -> Definition:
    """The definition for anything that `solve` takes. A Definition is returned as it is.

    The keywords override the defaults. If the input does not say what an omission means, the rule
    passed as ``unclear`` is used; if that is None, `defaults.UnclearOmissions` is raised.
    """
    if isinstance(data, Definition):
        return data
    if isinstance(data, Problem):
        return _of_costs(data, keywords)
    profile = as_profile(data)
    asked, ties = keywords.get("unranked"), keywords.get("ties")
    unranked = asked if asked is not None else defaults.unranked_rule(profile) or unclear
    if unranked is None:
        raise defaults.question(profile)
    return Definition(
        profile,
        unranked,
        defaults.allows_ties(profile) if ties is None else bool(ties),
        _weighting(profile, keywords),
        defaults.provisional_items(profile) if asked is None else _NO_ITEMS,
        ties_by_default=ties is None and "ties" not in profile.defaults,
    )


def _weighting(profile: Profile, keywords: Mapping[str, Any]) -> Keywords:
    """The user's item weights, or else those that an instance brings."""
    if WEIGHTING.keys().isdisjoint(keywords) and not profile.defaults:
        return {}
    given = {name: keywords[name] for name in WEIGHTING if keywords.get(name) is not None}
    if given.keys() & SOURCES:
        return load_weighting(given, profile.items)
    return {name: value for name, value in profile.defaults.items() if name in WEIGHTING} | given


def _of_costs(problem: Problem, keywords: Mapping[str, Any]) -> Definition:
    for name, option in DISTANCE.items():
        value = keywords.get(name)
        if value is not None and (option.default is None or value != option.default):
            raise KemenyError(f"A Problem has its costs already, so it takes no {spell(name)}.")
    if problem.items is None:
        # A Problem that did not come from `from_costs` has not been validated yet.
        before, tie = problem.unrounded or (
            costs * float(problem.unit) for costs in (problem.before, problem.tie)
        )
        checked = Problem.from_costs(before, tie if problem.ties else None)
        problem = replace(checked, offset=checked.offset + problem.offset)
    ties = keywords.get("ties")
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
    return Definition(profile, "ignore", problem.ties, problem=problem)


@dataclass(frozen=True, eq=False)
class Task:
    """What is to be minimised, and under which constraints.

    Attributes
    ----------
    worst
        Whether the worst judge's distance comes before the total.
    """

    definition: Definition
    costs: Costs
    constraints: Constraints | None
    worst: bool
    _strength: Array | None = None

    @cached_property
    def strength(self) -> Array:
        """Each item's strength, which decides among rankings of equal cost."""
        return strengths(self.costs.problem) if self._strength is None else self._strength

    @cached_property
    def judges(self) -> JudgeCosts:
        """Each judge's own costs."""
        return JudgeCosts(self.costs, partial(self.definition.penalties, self.costs.placed))


def prepare(definition: Definition, keywords: Mapping[str, Any], seed: int | None = None) -> Task:
    """Build the costs and constraints. With a ``seed``, the items are sorted by strength."""
    objective = keywords.get("objective")
    if objective is not None:
        require_choice("objective", objective, get_args(Aim))
    require_model_size(len(definition.profile.items), keywords)
    limits = keywords.get("require", ()), keywords.get("levels"), keywords.get("max_levels")
    if definition.ties_by_default and not definition.ties and _asks_for_ties(*limits):
        definition = replace(definition, ties=True)
    costs, strength = definition.costs(), None
    if seed is not None:
        problem, order, strength = by_strength(costs.problem, seed)
        costs = replace(costs, problem=problem, placed=costs.placed[order])
    groups = keywords.get("proportional")
    if groups is not None:
        groups = load_weighting({"item_groups": groups}, definition.profile.items)["item_groups"]
    costs, constraints = constrain(costs, *limits, groups)
    return Task(definition, costs, constraints, objective == "worst", strength)


def _asks_for_ties(require: Any, levels: int | None, max_levels: int | None) -> bool:
    """Whether the constraints limit the levels, or have "=" outside a quoted name."""
    texts = require if isinstance(require, list | tuple | set) else [require]
    equal = any("=" in re.sub('".*?"', "", str(text)) for text in texts)
    return equal or levels is not None or max_levels is not None
