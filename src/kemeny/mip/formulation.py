"""The integer program of a ranking problem: its variables, costs and transitivity rows.

x_ij says that item i is strictly ahead of item j, and t_ij that they are tied. The *weak* model
has x_ij + x_ji + t_ij = 1. The *strict* model has only the x_ij with i < j, and x_ji = 1 - x_ij.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kemeny.mip.rows import NO_ROWS, ConstraintMatrix, Variables
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, common_divisor, dense_ranks, strict_ranks
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell

MOST_TEXTBOOK_ROWS = 5_000_000
# Values of x are held as int16 fractions of ONE, so that separation compares 16 or 32 at a time.
ONE = 16_000
NO_VALUES = np.zeros(0)


@dataclass(frozen=True)
class VariableIndex:
    """The column of each variable, in a model of m items.

    First come the m² order variables x_ij, then the m² tie variables t_ij, of which those with
    i < j are used, and then the auxiliary variables. A strict model is written in these columns
    too, so that a distance is a sum of nonnegative terms, and nothing cancels in floating point.

    Attributes
    ----------
    size
        The number of items.
    cutoffs
        Each k that has m auxiliary variables y_i: item i is among the first k.
    leaders
        Whether there are m auxiliary variables u_i: no item before i in the list is tied with it.
        Their sum is the number of levels.
    user_count
        The number of user variables, which are the last of the auxiliary ones.
    """

    size: int
    cutoffs: tuple[int, ...] = ()
    leaders: bool = False
    user_count: int = 0

    @property
    def first_auxiliary(self) -> int:
        return 2 * self.size**2

    @property
    def first_leader(self) -> int:
        return self.first_auxiliary + self.size * len(self.cutoffs)

    @property
    def first_user(self) -> int:
        return self.first_leader + (self.size if self.leaders else 0)

    @property
    def width(self) -> int:
        """The number of columns."""
        return self.first_user + self.user_count

    def ahead(self, i: Any, j: Any) -> Any:
        """The column of x_ij, for items or arrays of them."""
        return i * self.size + j

    def tied(self, i: Any, j: Any) -> Any:
        """The column of t_ij, for items or arrays of them in either order."""
        return self.size**2 + np.minimum(i, j) * self.size + np.maximum(i, j)

    def top(self, cutoff: int) -> Array:
        """The columns of y for this cutoff."""
        return self.first_auxiliary + self.size * self.cutoffs.index(cutoff) + np.arange(self.size)

    def matrices(self, vector: Array) -> tuple[Array, Array]:
        """The parts of a vector for x and for t, as m × m views."""
        ahead, tied = vector[: self.first_auxiliary].reshape(2, self.size, self.size)
        return ahead, tied

    def of_pairs(self, before: Array, tie: Array) -> Array:
        """The vector with these entries for x and for t, and zeros for the other variables."""
        zeros = np.zeros(self.width - self.first_auxiliary)
        return np.concatenate([before.ravel(), np.triu(tie, 1).ravel(), zeros])

    def point(self, ranks: Array) -> Array:
        """Each variable's value in a ranking, with 0 for the user variables.

        A tie that straddles a cutoff is left out of the top, which then has too few items.
        """
        tied = np.triu(ranks[:, None] == ranks, 1)
        point = self.of_pairs(ranks[:, None] < ranks, tied)
        last_places = np.sort(ranks).searchsorted(ranks, side="right")
        for cutoff in self.cutoffs:
            point[self.top(cutoff)] = last_places <= cutoff
        if self.leaders:
            point[self.first_leader : self.first_user] = ~tied.any(axis=0)
        return point


class OrderPoint(NamedTuple):
    """A solution of a relaxation: every x_ij in fractions of `ONE`, and the auxiliary values."""

    ahead: Array
    auxiliary: Array = NO_VALUES

    @property
    def keys(self) -> Array:
        """Sort keys: the number of items ahead of each item, in fractions of `ONE`."""
        keys: Array = self.ahead.sum(axis=0)
        return keys


class Evaluation(NamedTuple):
    """The best solution found for a fixed ranking, and a lower bound on all its solutions.

    The cost is infinite if none was found. Without user variables, cost and bound are equal.
    """

    cost: float
    bound: float
    user_values: Array = NO_VALUES


class BinaryObjective(ABC):
    """Integer costs of binary variables: all that branch and cut needs to know of a problem."""

    size: int

    @abstractmethod
    def coefficients(self, columns: Array) -> Array:
        """The costs of these variables, as int64."""

    @cached_property
    def pair_bound(self) -> int:
        """The objective's value with every variable at its cheapest."""
        return 0

    @cached_property
    def step(self) -> int:
        """The costs of any two solutions differ by a multiple of this."""
        return 1

    def round_up(self, bound: int) -> int:
        """The least cost that a solution could have, given a lower bound."""
        return max(self.pair_bound, bound + (self.pair_bound - bound) % self.step)

    def branch_first(self, columns: Array) -> Array:
        """Which of these variables are branched on before all others."""
        return np.zeros(len(columns), bool)


class Formulation(BinaryObjective):
    """Minimise the costs of the pairs, subject to the transitivity rows.

    `side_constraints.ModelFormulation` extends it with auxiliary variables and further rows.
    """

    auxiliary = Variables.binary(0)
    auxiliary_costs = np.zeros(0, np.int64)
    constraints = NO_ROWS
    # A constant term of the objective that costs and bounds leave out.
    constant = 0.0

    def __init__(self, problem: Problem, weak: bool | None = None) -> None:
        self.problem = problem
        self.size, self.index = problem.size, VariableIndex(problem.size)
        self.weak = problem.needs_ties if weak is None else weak

    def coefficients(self, columns: Array) -> Array:
        """The costs of these x_ij, once t_ij, or in the strict model x_ji, is substituted out."""
        i, j = np.divmod(columns, self.size)
        otherwise = self.problem.tie[i, j] if self.weak else self.problem.before[j, i]
        result: Array = self.problem.before[i, j].astype(np.int64) - otherwise
        return result

    @cached_property
    def pair_bound(self) -> int:
        return self.problem.pair_bound

    @cached_property
    def step(self) -> int:
        step = 0
        for _, ahead, behind, tied in self.problem.strips():
            step = int(np.gcd(step, common_divisor(ahead - (tied if self.weak else behind))))
            if step == 1:
                break
        return step or 1

    def excess_costs(self, columns: Array) -> Array:
        """What each of these x_ij and t_ij costs above the cheapest option of its pair."""
        problem, (is_tie, i, j) = self.problem, self.pairs(columns)
        ahead, behind = problem.before[i, j], problem.before[j, i]
        tied = problem.tie[i, j] if self.weak else ahead
        least = problem.cheapest(ahead, behind, tied).astype(np.int64)
        # A limit on the levels of a strict problem has tie variables, which no solution uses.
        return np.maximum(np.where(is_tie, tied, ahead) - least, 0)

    def cost_cap(self, cost: float) -> float:
        """A cap on the pairs' excess costs that affects no solution of at most this cost."""
        return cost - self.pair_bound + 1

    def strengthened(self, bound: float) -> float:
        """A back end's lower bound, raised to the next value that the objective can take."""
        return self.round_up(math.ceil(bound)) if math.isfinite(bound) else bound

    def evaluate(self, ranks: Array, run: Run) -> Evaluation:
        """The cost of a ranking."""
        cost = self.problem.cost(ranks)
        return Evaluation(cost, cost)

    def ranking(self, keys: Array) -> Array:
        """The ranks by these keys, with ties only in the weak model."""
        return dense_ranks(keys) if self.weak else strict_ranks(keys)

    def columns(self) -> Array:
        """The columns of all the model's x_ij."""
        pairs = ~np.eye(self.size, dtype=bool)
        return np.flatnonzero(pairs if self.weak else np.triu(pairs))

    def pairs(self, columns: Array) -> tuple[Array, ...]:
        """For each column of an x_ij or t_ij: whether it is a t_ij, and its i and j."""
        return np.unravel_index(columns, (2, self.size, self.size))

    def mirrored(self, columns: Array) -> Array:
        """The column of x_ji for each x_ij."""
        i, j = np.divmod(columns, self.size)
        result: Array = j * self.size + i
        return result

    def values(self, columns: Array, ranks: Array) -> Array:
        """The value of each of these x_ij and t_ij in a ranking."""
        is_tie, i, j = self.pairs(columns)
        return np.where(is_tie, ranks[i] == ranks[j], ranks[i] < ranks[j])

    def auxiliary_values(self, ranks: Array, run: Run) -> Array:
        """The auxiliary variables' values in the best solution with this feasible ranking."""
        return NO_VALUES

    def cheapest(self, ranks: Array) -> Array:
        """The m × m values of x with each pair at its cheapest. Equal options follow ``ranks``."""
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

    def transitivity(self, triples: Array) -> ConstraintMatrix:
        """The row x_ik <= x_ij + x_jk for each (i, j, k).

        A triple (i, i, k) stands for the weak model's t_ik >= 0, that is x_ik + x_ki <= 1.
        Its third coefficient is 0, so that every row has three entries.
        """
        # The three entries are the first axis, since NumPy is slow along a short last one.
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
        return ConstraintMatrix.of_table(columns, coefficients.T, self.size**2, lower)

    @property
    def row_count(self) -> int:
        """The number of transitivity rows in the full model."""
        return _transitivity_row_count(self.size, self.weak)

    def all_rows(self) -> ConstraintMatrix:
        """Every transitivity row: six for three items in the weak model, and two in the strict."""
        require_textbook_size(self.size, self.weak)
        i, j, k = np.ogrid[: self.size, : self.size, : self.size]
        distinct = (i != j) & (j != k) & (i != k)
        return self.transitivity(
            np.argwhere(distinct if self.weak else distinct & (i > j) & (j < k))
        )

    def violated_side_rows(self, point: OrderPoint, rng: np.random.Generator) -> ConstraintMatrix:
        """The lazy rows, other than transitivity, that the point violates."""
        return NO_ROWS


def require_textbook_size(size: int, ties: bool) -> None:
    """Refuse a model whose transitivity rows are too many to hold at once. Allocates nothing."""
    if (rows := _transitivity_row_count(size, ties)) > MOST_TEXTBOOK_ROWS:
        hint = f" The strict model ({spell(ties=False)}) has a third as many." if ties else ""
        raise KemenyError(
            f"The full model of {size:,} items has {rows:,} rows, more than the limit of "
            f"{MOST_TEXTBOOK_ROWS:,}.{hint}"
        )


def _transitivity_row_count(size: int, weak: bool) -> int:
    return size * (size - 1) * (size - 2) // (1 if weak else 3)
