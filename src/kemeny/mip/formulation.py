"""The weak and the strict model of a problem.

Column ``i*m + j`` is x_ij: item i is strictly ahead of item j. The weak model has both x_ij and
x_ji, and the tie variable is what they leave: t_ij = 1 - x_ij - x_ji. The strict model has only
the columns with i < j, and x_ji = 1 - x_ij.
"""

from functools import cached_property

import numpy as np

from kemeny.mip.rows import Rows
from kemeny.problem.problem import Problem
from kemeny.utils.arrays import Array, common_divisor


class Formulation:
    """Minimise ``constant + objective · x`` subject to the transitivity rows."""

    def __init__(self, problem: Problem, weak: bool | None = None) -> None:
        self.problem = problem
        self.size = problem.size
        self.weak = problem.needs_ties if weak is None else weak

    def coefficients(self, columns: Array) -> Array:
        """The objective's coefficients of these columns."""
        i, j = np.divmod(columns, self.size)
        otherwise = self.problem.tie[i, j] if self.weak else self.problem.before[j, i]
        result: Array = self.problem.before[i, j].astype(np.int64) - otherwise
        return result

    @cached_property
    def step(self) -> int:
        """The costs of any two rankings differ by a multiple of this."""
        step = 0
        for _, ahead, behind, tied in self.problem.strips():
            step = int(np.gcd(step, common_divisor(ahead - (tied if self.weak else behind))))
            if step == 1:
                break
        return step or 1

    def round_up(self, bound: int) -> int:
        """The least cost that a ranking could have, given a lower bound."""
        floor = self.problem.pair_bound
        return max(floor, bound + (floor - bound) % self.step)

    def columns(self) -> Array:
        """All the model's columns."""
        pairs = ~np.eye(self.size, dtype=bool)
        return np.flatnonzero(pairs if self.weak else np.triu(pairs))

    def mirrored(self, columns: Array) -> Array:
        """The column of x_ji for each x_ij."""
        i, j = np.divmod(columns, self.size)
        result: Array = j * self.size + i
        return result

    def values(self, columns: Array, ranks: Array) -> Array:
        """The value of each column in a ranking."""
        i, j = np.divmod(columns, self.size)
        result: Array = ranks[i] < ranks[j]
        return result

    def cheapest(self, ranks: Array) -> Array:
        """The m × m optimum without transitivity rows that is closest to a ranking."""
        ahead_of = np.empty((self.size, self.size), bool)
        for rows, ahead, behind, tied in self.problem.strips():
            least = self.problem.cheapest(ahead, behind, tied)
            mine = ranks[rows, None]
            first = np.arange(self.size)[rows, None] < np.arange(self.size)
            now_ahead = (mine < ranks) | ((mine == ranks) & first)
            chosen = (ahead == least) & ((behind > least) | now_ahead)
            if self.weak:
                kept = np.where(mine < ranks, ahead, np.where(mine > ranks, behind, tied)) == least
                chosen = np.where(kept, mine < ranks, chosen)
            ahead_of[rows] = chosen
        return ahead_of

    def transitivity(self, triples: Array) -> Rows:
        """The row x_ik <= x_ij + x_jk for each (i, j, k).

        A triple (i, i, k) stands for the weak model's t_ik >= 0, that is x_ik + x_ki <= 1.
        """
        # A row for each of the three entries, since NumPy is slow along a short last axis.
        tails, heads = triples.T[[0, 1, 0]], triples.T[[1, 2, 2]]
        signs = np.array([[1], [1], [-1]], np.int8)
        if self.weak:
            pair = tails[0] == heads[0]
            tails[0] = np.where(pair, heads[2], tails[0])
            coefficients = np.where(pair, np.array([[-1], [-1], [0]], np.int8), signs)
            lower = -pair.astype(np.int64)
        else:
            flipped = signs * (tails > heads)
            coefficients, lower = signs - 2 * flipped, -flipped.sum(axis=0, dtype=np.int64)
            tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
        columns = np.ascontiguousarray((tails * self.size + heads).T, np.int32)
        return Rows(columns, np.ascontiguousarray(coefficients.T), lower)

    @property
    def row_count(self) -> int:
        """The number of transitivity rows in the full model."""
        return self.size * (self.size - 1) * (self.size - 2) // (1 if self.weak else 3)

    def all_rows(self) -> Rows:
        """Every transitivity row: six for three items in the weak model, and two in the strict."""
        i, j, k = np.ogrid[: self.size, : self.size, : self.size]
        distinct = (i != j) & (j != k) & (i != k)
        return self.transitivity(
            np.argwhere(distinct if self.weak else distinct & (i > j) & (j < k))
        )
