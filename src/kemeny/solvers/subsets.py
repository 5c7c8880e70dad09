"""Dynamic programming over subsets of the items.

The optimum of a set S is the least, over its possible first levels L, of the cost of L ahead of
S − L plus the optimum of S − L. `optima` uses NumPy alone, and `strict_optimum` is compiled.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.jit import kernel

# The table of `strict_optimum` takes 32 MB and some tenths of a second at this size.
MOST_STRICT = 22
_SETS_PER_CALL = 1 << 18


def fits(size: int, weak: bool) -> bool:
    """Whether the table, of 3^m or m·2^m steps, takes about a millisecond or less."""
    return size <= (8 if weak else 13)


@cache
def _steps(size: int, weak: bool) -> tuple[Array, Array, Array, Array, list[tuple[slice, Array]]]:
    """Every split of a set into a first level and the rest, sorted by the size of the set.

    Returns the sets × items 0/1 table; each split's set, index of its level, and rest; and for each
    size of set, the slice of its splits and where each set starts in that slice.
    """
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
    ahead = _ahead_of_sets(problem.before)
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


def _ahead_of_sets(before: Array) -> Array:
    """Sets × rows: the cost of a row's item standing ahead of each set of the columns' items."""
    ahead = np.zeros((1 << before.shape[1], len(before)), np.int64)
    for item in range(before.shape[1]):
        ahead[1 << item : 2 << item] = ahead[: 1 << item] + before[:, item]
    return ahead


@kernel
def _fill(low: Array, high: Array, bits: int, best: Array, first: int, after: int) -> None:
    """Write the optima of the sets ``first:after`` to ``best``, which has those of earlier sets.

    ``low`` and ``high`` are `_ahead_of_sets` for the first ``bits`` items, and for the others.
    """
    for whole in range(first, after):
        of_low, of_high, least = low[whole & ((1 << bits) - 1)], high[whole >> bits], 2**62
        for item in range(low.shape[1]):
            cost = best[np.uint32(whole ^ (1 << item))] + of_low[item] + of_high[item]
            least = min(least, cost if whole >> item & 1 else 2**62)
        best[whole] = least


def strict_optimum(problem: Problem, run: Run) -> Array | None:
    """An optimal strict order, in m·2^m steps; None if time runs out."""
    size, bits = problem.size, problem.size // 2
    # The cost of an item ahead of a set is the sum of that for the set's low and high bits.
    low, high = _ahead_of_sets(problem.before[:, :bits]), _ahead_of_sets(problem.before[:, bits:])
    best = np.zeros(1 << size, np.int64)
    for first in range(1, len(best), _SETS_PER_CALL):
        if run.expired():
            return None
        _fill.compiled(low, high, bits, best, first, min(len(best), first + _SETS_PER_CALL))
    ranks, left = np.zeros(size, np.int64), len(best) - 1
    for rank in range(1, size + 1):
        unplaced = np.flatnonzero(ranks == 0)
        ahead = low[left & ((1 << bits) - 1)] + high[left >> bits]
        item = int(unplaced[(best[left ^ (1 << unplaced)] + ahead[unplaced]).argmin()])
        ranks[item], left = rank, left ^ (1 << item)
    return ranks
