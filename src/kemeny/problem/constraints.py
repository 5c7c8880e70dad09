"""What a user may demand of a consensus: pairs, places, quotas, and a number of levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from kemeny.problem.costs import Costs
from kemeny.problem.problem import Problem, narrowed
from kemeny.problem.requirements import Places, Quota, Requirement, parse_requirement
from kemeny.problem.rounding import guesses, rounded_problem
from kemeny.utils import clock
from kemeny.utils.arrays import Array, dense_ranks, positions
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, printable


@dataclass(frozen=True)
class Constraints:
    """Constraints whose pairs and levels some ranking meets.

    Attributes
    ----------
    ahead, tied
        Pairs of the problem's items.
    tiers
        The least and the most levels, if those are restricted.
    classes
        An acyclic networkx graph whose nodes have as ``members`` the items that must be tied.
    requirements
        Each text that the user gave, with what it demands.
    """

    ahead: list[tuple[int, int]]
    tied: list[tuple[int, int]]
    tiers: tuple[int, int] | None
    classes: Any
    requirements: Sequence[Requirement] = ()

    @property
    def places(self) -> list[Places]:
        """The required ranges of places."""
        return [one.places for one in self.requirements if one.places is not None]

    @property
    def quotas(self) -> list[Quota]:
        """The required numbers of some items in a top."""
        return [one.quota for one in self.requirements if one.quota is not None]

    @property
    def positional(self) -> bool:
        """Whether there are places or quotas, which no costs of pairs can stand for."""
        return bool(self.places or self.quotas)

    def met_by(self, ranks: Array) -> bool:
        """Whether these dense ranks meet every constraint."""
        return (
            all(ranks[i] < ranks[j] for i, j in self.ahead)
            and all(ranks[i] == ranks[j] for i, j in self.tied)
            and (self.tiers is None or self.tiers[0] <= ranks.max() <= self.tiers[1])
            and (not self.positional or self._positions_met_by(ranks))
        )

    def _positions_met_by(self, ranks: Array) -> bool:
        firsts, lasts = positions(ranks), np.sort(ranks).searchsorted(ranks, side="right")
        return all(
            first <= firsts[item] and lasts[item] <= last for item, first, last in self.places
        ) and all(
            line in lasts and least <= (lasts[list(items)] <= line).sum() <= most
            for items, line, least, most in self.quotas
        )

    def repaired(self, near: Array) -> Array:
        """A ranking close to this one with the required pairs, and no other ties."""
        members = dict(self.classes.nodes(data="members"))
        order = _networkx().lexicographical_topological_sort(
            self.classes, key=lambda node: near[list(members[node])].mean()
        )
        ranks = np.zeros(len(near), np.int64)
        for rank, node in enumerate(order, 1):
            ranks[list(members[node])] = rank
        return ranks

    def layered(self, repaired: Array) -> Array:
        """A ranking with the required pairs and an allowed number of levels."""
        assert self.tiers is not None
        ranks = np.zeros(len(repaired), np.int64)
        for rank, nodes in enumerate(_networkx().topological_generations(self.classes), 1):
            for node in nodes:
                ranks[list(self.classes.nodes[node]["members"])] = rank
        # Part the generations further, at the first borders between classes.
        fine = dense_ranks(ranks * (len(ranks) + 1) + repaired)
        layer = np.zeros(fine.max(), np.int64)
        layer[fine - 1] = ranks
        borders = np.diff(layer, prepend=0) > 0
        borders[np.flatnonzero(~borders)[: max(0, self.tiers[0] - ranks.max())]] = True
        result: Array = borders.cumsum()[fine - 1]
        return result

    def charged(self, problem: Problem, feasible: Array) -> Problem:
        """The problem in which breaking a required pair costs more than this ranking does.

        Its optima are the constrained optima, and every reduction that looks only at costs
        stays valid.
        """
        if self.positional:
            raise KemenyError("This can honour required pairs and levels, but no places or quotas.")
        charge = problem.cost(feasible) - problem.pair_bound + 1 + 2 * problem.slack
        if charge * (len(self.ahead) + len(self.tied)) >= 2**59:
            raise KemenyError("Too many required pairs for weights this fine. Round the weights.")
        before, tie = problem.before.astype(np.int64), problem.tie.astype(np.int64)
        for i, j in self.ahead:
            before[j, i] += charge
            tie[[i, j], [j, i]] += charge
        for i, j in self.tied:
            before[[i, j], [j, i]] += charge
        before, tie = narrowed(before, tie)
        return replace(problem, before=before, tie=tie, tiers=self.tiers)


def constrain(
    costs: Costs, require: str | Iterable[str], levels: int | None, max_levels: int | None
) -> tuple[Costs, Constraints | None]:
    """The user's constraints, if there are any, and costs that hold under them."""
    several = isinstance(require, Iterable) and not isinstance(require, str)
    texts = list(require) if several else [] if require is None else [str(require)]
    if not texts and levels is None and max_levels is None:
        return costs, None
    constraints = _checked(costs, texts, levels, max_levels)
    problem = costs.problem
    if (unrounded := problem.unrounded) is not None and not constraints.positional:
        known = [constraints.repaired(near) for near in guesses(unrounded[0])]
        known = [constraints.layered(ranks) for ranks in known] if constraints.tiers else known
        again = rounded_problem(*unrounded, problem.ties, known)
        costs = replace(costs, problem=replace(again, offset=problem.offset, items=problem.items))
    return costs, constraints


def _checked(
    costs: Costs, texts: list[str], levels: int | None, max_levels: int | None
) -> Constraints:
    names = costs.names
    requirements = [parse_requirement(text, costs.profile.items, names) for text in texts]
    ahead = sorted({pair for one in requirements for pair in one.ahead})
    tied = sorted({pair for one in requirements for pair in one.tied})
    tiers = _tiers(levels, max_levels, len(names))
    if not costs.problem.ties and (tied or (tiers and tiers[1] < len(names))):
        raise KemenyError(
            f"These constraints need ties, and ties are not allowed ({spell(ties=False)})."
        )

    nx = _networkx()
    graph = nx.DiGraph([*ahead, *tied, *(pair[::-1] for pair in tied)])
    graph.add_nodes_from(range(len(names)))
    classes = nx.condensation(graph)
    for i, j in ahead:
        if classes.graph["mapping"][i] == classes.graph["mapping"][j]:
            path = [i, *nx.shortest_path(graph, j, i)]
            signs = [" > ", *(" > " if arc in ahead else " = " for arc in pairwise(path[1:])), ""]
            cycle = "".join(names[item] + sign for item, sign in zip(path, signs, strict=True))
            raise KemenyError(f"The required pairs contradict each other: {printable(cycle)}.")
    if tiers is not None:
        chain = [names[min(classes.nodes[c]["members"])] for c in nx.dag_longest_path(classes)]
        if len(chain) > tiers[1]:
            raise KemenyError(
                f"The required pairs need {len(chain)} levels ({printable(' > '.join(chain))}), "
                f"more than {tiers[1]}."
            )
        if len(classes) < tiers[0]:
            raise KemenyError(f"The required ties leave at most {counted(len(classes), 'level')}.")
    return Constraints(ahead, tied, tiers, classes, requirements)


def _tiers(levels: int | None, max_levels: int | None, size: int) -> tuple[int, int] | None:
    if levels is not None and max_levels is not None:
        raise KemenyError(f"Give either {spell('levels')} or {spell('max_levels')}, not both.")
    most = max_levels if levels is None else levels
    if most is None:
        return None
    if not isinstance(most, Integral) or most < 1:
        raise KemenyError(f"The number of levels must be a whole number of 1 or more, not {most}.")
    if levels is None:
        return (1, most) if most < size else None
    if levels > size:
        raise KemenyError(f"{counted(size, 'placed item')} cannot fill {levels} levels.")
    return levels, levels


def _networkx() -> Any:
    with clock.paused():
        import networkx
    return networkx
