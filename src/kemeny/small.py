"""The fast path for small problems: a few judges, who each rank all of a few items without ties.

At 10 or 20 items the general solver spends its time on building arrays, and not on the search. This
path counts in Python's integers, and builds the profile and the costs only if the result is asked
for them. It gives the ranking that `dispatch.Plan` gives with ``auto``.
"""

import time
from collections.abc import Hashable, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np

from kemeny.definition import Definition, define
from kemeny.problem.costs import Costs
from kemeny.problem.run import Statistics
from kemeny.problem.strength import complete_order, with_equals_tied
from kemeny.profile import Profile
from kemeny.ranking import Ranking
from kemeny.result import Result, SearchRecord
from kemeny.solvers import prefixes
from kemeny.utils.arrays import Array

# A count of judges has to fit in a byte.
_MOST_JUDGES = 127
_BYTES = [1 << 8 * item for item in range(prefixes.MOST_ITEMS)]


def solve_lists(data: Any, keywords: Mapping[str, Any]) -> Result | None:
    """The result for lists of names; None if they need the general solver."""
    began = time.perf_counter()
    if type(data) is not list or not 0 < len(data) <= _MOST_JUDGES:
        return None
    if not {list, tuple}.issuperset(map(type, data)) or not 1 < len(data[0]) <= prefixes.MOST_ITEMS:
        return None
    if set(map(type, data[0])) != {str}:
        return None
    orders, items, ties = list(map(tuple, data)), tuple(sorted(data[0])), keywords["ties"]
    found = _consensus(orders, items, ties is None or bool(ties), keywords["seed"])
    return found and _proved(items, *found, began, _orders=orders, _keywords=keywords)


def solve_defined(definition: Definition, seed: int) -> Result | None:
    """`solve_lists` for a profile that has no weights of any kind."""
    began, profile = time.perf_counter(), definition.profile
    size = len(profile.items)
    if not 1 < size <= prefixes.MOST_ITEMS or not 0 < (profile.judges or 0) <= _MOST_JUDGES:
        return None
    if definition.weighting or len(definition.provisional) or (profile.weights != 1).any():
        return None
    if (np.sort(profile.levels) != np.arange(1, size + 1)).any():
        return None
    orders = profile.levels.argsort().repeat(profile.counts, axis=0).tolist()
    found = _consensus(orders, range(size), definition.ties, seed)
    return found and _proved(profile.items, *found, began, _definition=definition)


def _consensus(
    orders: Sequence[Sequence[Hashable]], items: Sequence[Hashable], ties: bool, seed: int
) -> tuple[list[int], int] | None:
    """The ranks and the distance of a proved optimum; None if the general solver is needed."""
    if (against := _tally(orders, items)) is None:
        return None
    judges, size = len(orders), len(items)
    majority, minority = _tables(judges)
    defeats = [row.translate(majority).count(1) for row in against]
    found = prefixes.first_optimum(against, defeats, partial(complete_order, against, int(seed)))
    if found is None:
        return None
    order, least_loss = found
    # Recount the cost. With the rows in this order, a column starts with the items placed earlier.
    rows = b"".join([against[item] for item in order])
    cost = sum(b"".join([rows[item : place * size : size] for place, item in enumerate(order)]))
    if cost != sum(rows.translate(minority)) // 2 + least_loss:
        return None
    may_tie = ties and 2 * sum(defeats) < size * (size - 1)
    levels = with_equals_tied(against, order) if may_tie else range(1, size + 1)
    ranks = [0] * size
    for item, level in zip(order, levels, strict=True):
        ranks[item] = level
    return ranks, 2 * cost


def _tally(orders: Sequence[Sequence[Hashable]], items: Sequence[Hashable]) -> list[bytes] | None:
    """Byte j of row i counts the judges who put j ahead of i. None unless all rank every item.

    A row is summed as one integer with a byte for each item, so an order costs a step per item.
    """
    size = len(items)
    byte_of = dict(zip(items, _BYTES, strict=False))
    rows, everything = dict.fromkeys(items, 0), sum(_BYTES[:size])
    try:
        for order in orders:
            ahead = 0
            for item in order:
                rows[item] += ahead
                ahead += byte_of[item]
            if ahead != everything or len(order) != size:
                return None
    except (KeyError, TypeError):
        return None
    return [row.to_bytes(size, "little") for row in rows.values()]


@cache
def _tables(judges: int) -> tuple[bytes, bytes]:
    """Two tables for `bytes.translate`, which map a count c of judges to a fact about it.

    The first gives 1 if c is a majority, and the second the minority, min(c, judges − c).
    """
    counts = range(256)
    return bytes(2 * c > judges for c in counts), bytes(max(0, min(c, judges - c)) for c in counts)


class _DeferredResult(Result):
    """A result that builds its definition and its costs when they are first needed."""

    _orders: list[tuple[str, ...]]
    _keywords: Mapping[str, Any]

    @cached_property
    def _definition(self) -> Definition:
        return define(Profile.from_orders(self._orders), self._keywords)

    @cached_property
    def _costs(self) -> Costs:
        return self._definition.costs()

    @cached_property
    def _ranks(self) -> Array:
        return np.array(self.ranking.ranks)

    @property
    def order(self) -> list[Hashable]:
        if "_orders" not in vars(self):
            return super().order
        ranking = self.ranking
        return [item for _, item in sorted(zip(ranking.ranks, ranking.items, strict=True))]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._key() == other._key()


def _proved(
    items: tuple[str, ...], ranks: list[int], distance: int, began: float, **source: Any
) -> Result:
    result = object.__new__(_DeferredResult)
    vars(result).update(
        _proof(distance),
        ranking=Ranking(items, tuple(ranks)),
        seconds=time.perf_counter() - began,
        **source,
    )
    return result


@lru_cache(1024)
def _proof(distance: int) -> dict[str, Any]:
    """The fields of a result that follow from its being optimal at this distance."""
    return {
        "distance": distance,
        "status": "optimal",
        "lower_bound": distance,
        "objective_value": distance,
        "tolerance": 0.0,
        "method": "auto",
        "fallback": False,
        "_search": SearchRecord(Statistics(rows=0, columns=0, nodes=0, root_bound=distance)),
    }
