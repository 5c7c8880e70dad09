"""The constraints on a consensus: required pairs, places, quotas, proportions and levels."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from kemeny.problem.costs import Costs
from kemeny.problem.problem import Problem, narrowed
from kemeny.problem.requirements import (
    Requirement,
    conflict_error,
    is_positional,
    parse_requirement,
)
from kemeny.problem.sparse import SparseProblem
from kemeny.utils import clock
from kemeny.utils.arrays import Array, dense_ranks, positions, strict_ranks
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import match_names, repeated, require_known
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing, printable

# A model with side constraints keeps several vectors with an entry for every pair.
MOST_MODEL_ITEMS = 2_000


class PrefixLimits(NamedTuple):
    """For k = 0 to m, the first k items hold from ``least[k]`` to ``most[k]`` members of a group.

    ``members`` is a mask over the items.
    """

    members: Array
    least: Array
    most: Array

    def complement(self) -> "PrefixLimits":
        """The same limits, stated for the items outside the group."""
        k = np.arange(len(self.least))
        return PrefixLimits(~self.members, k - self.most, k - self.least)

    def outsiders_ahead(self) -> tuple[Array, Array]:
        """The fewest and the most non-members that may precede the first member, the second, ...

        A strict order meets the limits if and only if every member is within its range.
        """
        k, count = np.arange(len(self.least)), int(self.members.sum())
        fewest, most = np.zeros(count + 1, np.int64), np.full(count + 1, k[-1] - count)
        np.maximum.at(fewest, self.most.clip(0, count), k - self.most)
        np.minimum.at(most, self.least.clip(0, count), k - self.least)
        return np.maximum.accumulate(fewest)[:-1], np.minimum.accumulate(most[::-1])[::-1][1:]


class Constraints:
    """Requirements on a ranking of ``size`` items, sorted by kind. `constrain` builds them.

    Attributes
    ----------
    ahead, tied
        The pairs (i, j) in which i must be strictly ahead of j, and those that must be tied.
    tiers
        The least and the greatest number of levels, if that is restricted.
    proportions
        The groups of which every top k must hold its share.
    """

    def __init__(self, size: int, requirements: Sequence[Requirement] = ()) -> None:
        self.size, self.requirements = size, requirements
        self.ahead = sorted({pair for one in requirements for pair in one.ahead})
        self.tied = sorted({pair for one in requirements for pair in one.tied})
        self.tiers = next((one.tiers for one in requirements if one.tiers), None)
        self.places = [one.places for one in requirements if one.places]
        self.quotas = [one.quota for one in requirements if one.quota]
        self.proportions = [one.proportion for one in requirements if one.proportion is not None]

    @cached_property
    def groups(self) -> dict[frozenset[int], PrefixLimits]:
        """The quotas and proportions, merged into one set of limits for each group."""
        size, k = self.size, np.arange(self.size + 1)
        groups: dict[frozenset[int], PrefixLimits] = {}

        def restrict(items: tuple[int, ...], cutoffs: Any, least: Any, most: Any) -> None:
            if (key := frozenset(items)) not in groups:
                groups[key] = PrefixLimits(np.isin(k[:-1], items), np.zeros_like(k), k.copy())
            np.maximum.at(groups[key].least, cutoffs, least)
            np.minimum.at(groups[key].most, cutoffs, most)

        for quota in self.quotas:
            restrict(*quota)
        for items in filter(None, self.proportions):
            restrict(items, k, k * len(items) // size, -(-k * len(items) // size))
        return groups

    @property
    def positional(self) -> bool:
        """Whether there are places, quotas or proportions, which pair costs cannot express."""
        return bool(self.places or self.quotas or self.proportions)

    @property
    def allow_strict(self) -> bool:
        """Whether breaking the ties of a feasible ranking always leaves it feasible."""
        return not self.tied and (self.tiers is None or self.tiers[1] == self.size)

    @cached_property
    def precedence(self) -> Any:
        """The required pairs as an acyclic networkx graph. A node's ``members`` must be tied.

        It has the items that are in a pair, or all items if the levels are restricted.
        """
        graph = _pair_graph(self)
        if self.tiers is not None:
            graph.add_nodes_from(range(self.size))
        return _networkx().condensation(graph)

    def met_by(self, ranks: Array) -> bool:
        """Whether these dense ranks meet every constraint."""
        return (
            all(ranks[i] < ranks[j] for i, j in self.ahead)
            and all(ranks[i] == ranks[j] for i, j in self.tied)
            and (self.tiers is None or self.tiers[0] <= ranks.max() <= self.tiers[1])
            and (not self.positional or self._positions_met_by(ranks))
        )

    def _positions_met_by(self, ranks: Array) -> bool:
        order = ranks.argsort()
        firsts, lasts = positions(ranks), ranks[order].searchsorted(ranks, side="right")
        # No tie may straddle a cutoff, and a proportion has one after every place.
        cutoffs = range(1, self.size) if self.proportions else [q.cutoff for q in self.quotas]
        if not np.isin(cutoffs, lasts).all():
            return False
        for members, least, most in self.groups.values():
            counts = members[order].cumsum()
            if (counts < least[1:]).any() or (counts > most[1:]).any():
                return False
        return all(first <= firsts[i] and lasts[i] <= last for i, first, last in self.places)

    def repaired(self, near: Array) -> Array:
        """A ranking close to ``near`` that has the required pairs, and no other ties."""
        if not self.ahead and not self.tied:
            return strict_ranks(near)
        members = {node: list(items) for node, items in self.precedence.nodes(data="members")}
        order = _networkx().lexicographical_topological_sort(
            self.precedence, key=lambda node: near[members[node]].mean()
        )
        # Each node stays where it is, or else goes just behind the node before it in that order.
        keys, tiebreak, key = near.astype(float), np.arange(self.size), -np.inf
        for number, node in enumerate(order, self.size):
            key = max(key, near[members[node]].mean())
            keys[members[node]], tiebreak[members[node]] = key, number
        return dense_ranks(dense_ranks(keys) * 2 * self.size + tiebreak)

    def layered(self, repaired: Array) -> Array:
        """From a `repaired` ranking, one that also has an allowed number of levels."""
        if self.tiers is None:
            return repaired
        layers = np.zeros(self.size, np.int64)
        for layer, nodes in enumerate(_networkx().topological_generations(self.precedence), 1):
            for node in nodes:
                layers[list(self.precedence.nodes[node]["members"])] = layer
        # These layers are the fewest possible. Split the first ones until there are enough.
        finest = dense_ranks(layers * (self.size + 1) + repaired)
        layer_of_level = np.zeros(finest.max(), np.int64)
        layer_of_level[finest - 1] = layers
        starts = np.diff(layer_of_level, prepend=0) > 0
        starts[np.flatnonzero(~starts)[: max(0, self.tiers[0] - layers.max())]] = True
        ranks: Array = starts.cumsum()[finest - 1]
        return ranks

    def penalised(self, problem: Problem, feasible: Array) -> Problem:
        """The problem with a big-M cost on each way of violating a required pair.

        M makes any violation dearer than the ``feasible`` ranking. So the optima are the
        constrained optima, and every reduction that looks only at costs stays valid.
        """
        if self.positional:
            raise KemenyError(
                "This can honour required pairs and levels, but no places, quotas or proportions."
            )
        big_m = problem.cost(feasible) - problem.pair_bound + 1 + 2 * problem.slack
        if big_m * (len(self.ahead) + len(self.tied)) >= 2**59:
            raise KemenyError("Too many required pairs for weights this fine. Round the weights.")
        if isinstance(problem, SparseProblem) and not self.tied and self.tiers is None:
            return problem.with_arcs([i for i, _ in self.ahead], [j for _, j in self.ahead], big_m)
        problem = problem.dense()
        before, tie = problem.before.astype(np.int64), problem.tie.astype(np.int64)
        for i, j in self.ahead:
            before[j, i] += big_m
            tie[[i, j], [j, i]] += big_m
        for i, j in self.tied:
            before[[i, j], [j, i]] += big_m
        before, tie = narrowed(before, tie)
        return replace(problem, before=before, tie=tie, tiers=self.tiers)


def constrain(
    costs: Costs,
    require: str | Iterable[str],
    levels: int | None,
    max_levels: int | None,
    proportional: Any = None,
) -> tuple[Costs, Constraints | None]:
    """Parse and check the user's constraints; None if there are none.

    The costs come back as they are, except that under a proportion they allow no ties.
    """
    texts = _texts(require)
    if not texts and levels is None and max_levels is None and proportional is None:
        return costs, None
    names, problem = costs.names, costs.problem
    requirements = [parse_requirement(text, costs.profile.items, names) for text in texts]
    requirements += _proportions(proportional, costs.profile.items, names)
    requirements += _levels(levels, max_levels, len(names))
    constraints = Constraints(len(names), requirements)
    _check_ties(constraints, problem.ties)
    _check_pairs(constraints, names)
    if constraints.proportions and problem.ties:
        problem = replace(problem, ties=False)
    return replace(costs, problem=problem), constraints


def require_model_size(items: int, keywords: Mapping[str, Any] | None = None) -> None:
    """Refuse too many items for a model with rows. With ``keywords``, only if they need one."""
    if items > MOST_MODEL_ITEMS and (
        keywords is None
        or keywords.get("objective") == "worst"
        or keywords.get("proportional") is not None
        or any(map(is_positional, _texts(keywords.get("require"))))
    ):
        raise KemenyError(
            "Places, quotas, proportions, other objectives and models take at most "
            f"{MOST_MODEL_ITEMS:,} items, not {items:,}."
        )


def moved_most(unconstrained: Array, ranks: Array, most: int = 5) -> list[tuple[int, int, int]]:
    """The items that the constraints moved farthest, as (item, place before, place after).

    >>> moved_most(np.array([1, 2, 3, 4]), np.array([2, 3, 1, 4]), most=2)
    [(2, 3, 1), (0, 1, 2)]
    """
    before, after = positions(unconstrained), positions(ranks)
    farthest = np.lexsort((after, -np.abs(after - before)))[:most].tolist()
    return [(i, int(before[i]), int(after[i])) for i in farthest if before[i] != after[i]]


def _texts(require: Any) -> list[Any]:
    if require is None:
        return []
    several = isinstance(require, Iterable) and not isinstance(require, str)
    return list(require) if several else [str(require)]


def _proportions(groups: Any, items: Sequence[str], placed: list[str]) -> list[Requirement]:
    """A requirement for each group. ``groups`` maps items to groups, or lists them by item."""
    if groups is None:
        return []
    if hasattr(groups, "keys") and type(groups.keys()).__name__ != "RangeIndex":
        names = match_names(map(str, groups.keys()), items)
        labels = [label for _, label in groups.items()]
    else:
        names, labels = list(items), _texts(groups)
    if len(labels) != len(names) or not all(isinstance(label, Hashable) for label in labels):
        raise KemenyError(f"{spell('proportional')} takes one group for each item, by its name.")
    require_known(names, items, spell("proportional"))
    if twice := repeated(names):
        raise KemenyError(f"{spell('proportional')} has {listing(twice)} more than once.")
    label_of, members = dict(zip(names, labels, strict=True)), dict[Any, list[int]]()
    for number, name in enumerate(placed):
        # An item that is left out, or whose group is a missing value, is in no group.
        if (label := label_of.get(name)) is not None and str(label) not in ("", "nan", "<NA>"):
            members.setdefault(label, []).append(number)
    if not members and placed:
        raise KemenyError(f"{spell('proportional')} gives no placed item a group.")
    return [
        Requirement(f"the group {listing([label])} in proportion", proportion=tuple(numbers))
        for label, numbers in members.items()
    ]


def _levels(levels: int | None, max_levels: int | None, size: int) -> list[Requirement]:
    if levels is not None and max_levels is not None:
        raise KemenyError(f"Give either {spell('levels')} or {spell('max_levels')}, not both.")
    most = max_levels if levels is None else levels
    if most is None:
        return []
    if not isinstance(most, Integral) or most < 1:
        raise KemenyError(f"The number of levels must be a whole number of 1 or more, not {most}.")
    if levels is None:
        return [Requirement(spell(max_levels=most), tiers=(1, most))] if most < size else []
    if levels > size:
        raise KemenyError(f"{counted(size, 'placed item')} cannot fill {levels} levels.")
    return [Requirement(spell(levels=levels), tiers=(levels, levels))]


def _check_ties(constraints: Constraints, ties: bool) -> None:
    """Refuse constraints that force a tie where the consensus must be strict."""
    if constraints.allow_strict:
        return
    if constraints.proportions:
        every, size = constraints.requirements, constraints.size
        proportion = next(one for one in every if one.proportion is not None)
        tying = next(one for one in every if not Constraints(size, [one]).allow_strict)
        raise conflict_error([proportion, tying], ", since a proportion allows no ties")
    if not ties:
        raise KemenyError(
            f"These constraints need ties, and ties are not allowed. Pass {spell(ties=True)}."
        )


def _check_pairs(constraints: Constraints, names: list[str]) -> None:
    """Refuse required pairs that form a cycle, or that do not fit the number of levels."""
    if not constraints.ahead and not constraints.tied:
        return
    nx, graph, ahead = _networkx(), constraints.precedence, constraints.ahead
    for i, j in ahead:
        if graph.graph["mapping"][i] == graph.graph["mapping"][j]:
            cycle = names[i]
            for pair in pairwise([i, *nx.shortest_path(_pair_graph(constraints), j, i)]):
                cycle += f" {'>' if pair in ahead else '='} {names[pair[1]]}"
            raise KemenyError(f"The required pairs contradict each other: {printable(cycle)}.")
    if constraints.tiers is None:
        return
    least, most = constraints.tiers
    chain = [names[min(graph.nodes[node]["members"])] for node in nx.dag_longest_path(graph)]
    if len(chain) > most:
        raise KemenyError(
            f"The required pairs need {len(chain)} levels ({printable(' > '.join(chain))}), "
            f"more than {most}."
        )
    if len(graph) < least:
        raise KemenyError(f"The required ties leave at most {counted(len(graph), 'level')}.")


def _pair_graph(constraints: Constraints) -> Any:
    """The networkx graph with an arc from i to j wherever j must not be ahead of i."""
    tied = constraints.tied
    return _networkx().DiGraph([*constraints.ahead, *tied, *(pair[::-1] for pair in tied)])


def _networkx() -> Any:
    with clock.paused():
        import networkx
    return networkx
