"""A partial order that every ranking of interest is known to keep."""

from dataclasses import dataclass

import numpy as np

from kemeny.mip.formulation import Formulation
from kemeny.mip.rows import Rows
from kemeny.utils.arrays import Array


@dataclass(frozen=True)
class FixedOrder:
    """m × m: whether i must be ahead of j, and whether it must be ahead or tied."""

    ahead: Array
    not_behind: Array

    @property
    def contradictory(self) -> bool:
        """Whether no ranking is left."""
        return bool(self.ahead.diagonal().any())

    def known(self) -> Array:
        """For each column, 0 or 1 where it is decided and -1 where it is free."""
        return np.where(self.ahead, 1, np.where(self.not_behind.T, 0, -1)).astype(np.int8).ravel()

    def among(self, items: Array) -> "FixedOrder":
        return FixedOrder(self.ahead[np.ix_(items, items)], self.not_behind[np.ix_(items, items)])

    def open_rows(self, model: Formulation, most: int) -> Rows | None:
        """The transitivity rows that can still be broken; None if there are too many."""
        triples, count = [np.zeros((0, 3), np.int64)], 0
        for j in range(model.size):
            tails, heads = np.flatnonzero(~self.ahead[:, j]), np.flatnonzero(~self.ahead[j])
            # In the strict model the three rotations of a triple are one row.
            tails, heads = (v[v != j] if model.weak else v[v > j] for v in (tails, heads))
            i, k = np.nonzero(~self.not_behind[np.ix_(heads, tails)].T)
            triples.append(np.column_stack([tails[i], np.full(len(i), j), heads[k]]))
            if (count := count + len(i)) > most:
                return None
        return model.transitivity(np.concatenate(triples)).given(self.known())
