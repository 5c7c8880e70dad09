"""Rankings of equal cost, one move away."""

from collections.abc import Iterator

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.utils.arrays import Array, blocks, dense_ranks, transposed


def equal_neighbours(problem: Problem, ranks: Array) -> Iterator[Array]:
    """The other rankings that moving one item gives at no cost. Some may come twice."""
    order = ranks.argsort(kind="stable")
    sizes = np.bincount(ranks)[1:]
    starts = sizes.cumsum() - sizes
    for rows in blocks(problem.size, 4 * problem.size):
        ahead, behind, tied = (
            np.add.reduceat(costs.take(order, axis=1), starts, axis=1, dtype=np.int64)
            for costs in (
                problem.before[rows],
                transposed(problem.before[:, rows]),
                problem.tie[rows],
            )
        )
        # Level l is place 2l, and odd places are gaps. Column p - 1 prices place p.
        prices = np.zeros((len(ahead), 2 * len(sizes) + 1), np.int64)
        prices[:, 1::2], prices[:, 2::2] = tied - ahead, behind - tied
        prices = prices.cumsum(axis=1)
        own = ranks[rows, None]
        equal = prices == np.take_along_axis(prices, 2 * own - 1, axis=1)
        # An item that is alone on its level stays where it is in the two gaps beside it.
        equal &= np.abs(np.arange(1, prices.shape[1] + 1) - 2 * own) > (sizes[own - 1] == 1)
        if not problem.ties:
            equal[:, 1::2] = False
        for row, column in np.argwhere(equal):
            moved = 2 * ranks
            moved[rows.start + row] = column + 1
            moved = dense_ranks(moved)
            if problem.tiers is None or problem.tiers[0] <= moved.max() <= problem.tiers[1]:
                yield moved
