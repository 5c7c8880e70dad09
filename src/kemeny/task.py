"""A definition made ready for a solver: its costs, in order of strength, and its constraints."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, get_args

from kemeny.definition import Definition
from kemeny.io.weighting import load_weighting
from kemeny.options import Aim
from kemeny.problem.constraints import Constraints, constrain, require_model_size
from kemeny.problem.costs import Costs
from kemeny.problem.judge_costs import JudgeCosts
from kemeny.problem.strength import by_strength, strengths
from kemeny.utils.arrays import Array
from kemeny.utils.errors import require_choice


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
        """The strength of each of the problem's items."""
        return strengths(self.costs.problem) if self._strength is None else self._strength

    @cached_property
    def judges(self) -> JudgeCosts:
        """Each judge's own costs."""
        return JudgeCosts(self.costs, partial(self.definition.penalties, self.costs.placed))


def prepare(definition: Definition, keywords: Mapping[str, Any], seed: int | None = None) -> Task:
    """The task under these keywords. With a ``seed``, its items are in order of strength."""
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
