"""What some rankings have in common."""

import numpy as np

from kemeny.utils.arrays import Array, positions


class CommonOrder:
    """What some rankings have in common: pairs in one order, and each item's range of positions."""

    def __init__(self, ranks: Array) -> None:
        self.ahead = ranks[:, None] < ranks
        self.best, self.worst = positions(ranks), positions(ranks)

    def add(self, ranks: Array) -> None:
        self.ahead &= ranks[:, None] < ranks
        self.best = np.minimum(self.best, positions(ranks))
        self.worst = np.maximum(self.worst, positions(ranks))

    def include(self, part: "CommonOrder", items: Array, above: int) -> None:
        """Take over what holds among some items that always have ``above`` others ahead of them."""
        self.ahead[np.ix_(items, items)] = part.ahead
        self.best[items], self.worst[items] = part.best + above, part.worst + above
