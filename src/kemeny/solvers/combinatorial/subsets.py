"""Dynamic programming over subsets: exact for a few items, with nothing to import or compile."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from kemeny.model.problem import Problem
from kemeny.support.arrays import Array


def fits(size: int, weak: bool) -> bool:
    """Whether the table, of 3^m or m·2^m steps, takes about a millisecond or less."""
    return size <= (8 if weak else 13)


@cache
def _steps(size: int, weak: bool) -> tuple[Array, Array, Array, Array, list[tuple[slice, Array]]]:
    """Each way to part a set into its first level and the rest, smaller sets first."""
    sets = np.arange(1 << size)
    members = sets[:, None] >> np.arange(size) & 1
    levels = sets[1:] if weak else 1 << np.arange(size)
    rest, level = np.nonzero(sets[:, None] & levels == 0)
    whole = rest | levels[level]
    sizes = members.sum(axis=1)[whole]
    order = np.lexsort((level, whole, sizes))
    rest, level, whole = rest[order], level[order], whole[order]
    edges = sizes[order].searchsorted(np.arange(1, size + 2))
    parts = map(slice, edges[:-1], edges[1:])
    layers = [(part, np.flatnonzero(np.diff(whole[part], prepend=0))) for part in parts]
    return members, whole, level, rest, layers


def optima(problem: Problem, weak: bool, slack: int = 0) -> Iterator[Array]:
    """Every optimal weak or strict order. Costs within ``slack`` count as equal."""
    size = problem.size
    members, whole, level, rest, layers = _steps(size, weak)
    # ahead[s, i] is the cost of item i standing ahead of all of set s.
    ahead = np.zeros((1 << size, size), np.int64)
    for item in range(size):
        ahead[1 << item : 2 << item] = ahead[: 1 << item] + problem.before[:, item]
    if weak:
        within = (members @ problem.tie * members).sum(axis=1) // 2
        costs = np.einsum("ij,ij->i", ahead[rest], members[level + 1]) + within[level + 1]
    else:
        costs = ahead[rest, level]
    best = np.zeros(1 << size, np.int64)
    for part, starts in layers:
        costs[part] += best[rest[part]]
        best[whole[part][starts]] = np.minimum.reduceat(costs[part], starts)

    tight = np.flatnonzero(costs <= best[whole] + slack)
    whole, rest = whole[tight], rest[tight]

    def rankings(left: int) -> Iterator[Array]:
        if not left:
            yield np.zeros(size, np.int64)
        for after in rest[whole == left].tolist():
            for ranks in rankings(after):
                yield ranks + members[left]

    return rankings((1 << size) - 1)
