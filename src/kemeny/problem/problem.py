"""`Problem`, the input of every solver: the cost of each order of each pair, and of its tie."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kemeny.problem.matrices import given_costs, rounded_down, shifted, total_cost
from kemeny.utils.arrays import (
    EXACT_FLOAT,
    ROWS_ADDED_PLAINLY,
    Array,
    as_integers,
    blocks,
    dense_ranks,
    mean_with_transpose,
    narrowest,
    read_only,
    row_sums,
    strict_ranks,
    submatrix,
    transposed,
)

# Covers floating-point error in sums of weights, which rounding down cannot see.
FLOAT_ERROR = 1e-11


class Ballots(NamedTuple):
    """The judges' rankings of a problem's items, for the voting rules that need more than pairs.

    ``rows``, ``items`` and ``levels`` have an entry for each ranked item of each row, and ``votes``
    one for each row. ``unranked`` is the rule for the items that a row leaves out.
    """

    rows: Array
    items: Array
    levels: Array
    votes: Array
    unranked: str


@dataclass(frozen=True, eq=False)
class Problem:
    """Find the ranking of m items whose pairs cost least in total.

    Attributes
    ----------
    before, tie
        Read-only m × m integers with zero diagonals: the cost of i ahead of j, and of tying them.
        A large problem may build them only when they are read.
    ties
        Whether the ranking may have ties.
    unit
        The distance that a cost of 1 stands for.
    unrounded
        ``before`` and ``tie`` as distances in floating point, where integers could not hold them.
        The integers are then rounded down, so a lower bound on them is a true one.
    tiers
        The least and the most levels that the ranking may have, if that is restricted.
    positions
        Builds the share of the judges who put each item at each position, for methods that ask.
    offset
        A constant added to every distance. `from_costs` shifts negative costs up to zero, and
        keeps the difference here.
    items
        The items' names, for a problem from `from_costs`.
    ballots
        Builds the judges' rankings, for methods that ask. None if there are no judges.
    """

    before: Array
    tie: Array
    ties: bool = True
    unit: Fraction = Fraction(1)
    unrounded: tuple[Array, Array] | None = field(default=None, repr=False)
    tiers: tuple[int, int] | None = None
    positions: Callable[[], Array] | None = field(default=None, repr=False)
    offset: Fraction = Fraction(0)
    items: tuple[str, ...] | None = field(default=None, repr=False)
    ballots: Callable[[], Ballots] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        fields = vars(self)
        fields["before"] = read_only(self.before)
        # A `tie` given as None is left unset, so that reading it reaches `__getattr__`.
        if (tie := fields.pop("tie")) is not None:
            fields["tie"] = read_only(tie)
        if self.unrounded is not None:
            fields["unrounded"] = tuple(map(read_only, self.unrounded))

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name != "tie":
                raise AttributeError(f"'Problem' object has no attribute {name!r}")
            return vars(self).setdefault("tie", read_only(mean_with_transpose(self.before)))

    @classmethod
    def from_costs(
        cls, before: Any, tie: Any = None, items: Iterable[object] | None = None
    ) -> "Problem":
        """Any linear ordering or weak ordering problem, for `solve` and `Model`.

        Parameters
        ----------
        before
            A square matrix whose cell (i, j) is the cost of i ahead of j: lists, NumPy or a data
            frame. Costs are any finite numbers, negative ones too. The diagonal is ignored.
        tie
            A symmetric matrix of the costs of tying i and j, or one number for all pairs.
            Without it the ranking has no ties.
        items
            The items' names; by default a frame's columns, or A, B, C.

        Returns
        -------
        Problem
            One in which a ranking's distance is the sum of its pairs' costs.

        Raises
        ------
        KemenyError
            If a matrix is not square, a cost is not finite, or ``tie`` is not symmetric.

        Examples
        --------
        >>> Problem.from_costs([[0, -1], [2.5, 0]]).distance(np.array([1, 2]))
        -1
        """
        costs, names = given_costs(before, tie, items)
        ties, exact = tie is not None, as_integers(np.abs(costs))
        if exact is not None and 4 * exact[0].sum(dtype=float) < EXACT_FLOAT:
            whole, rise = shifted(np.where(costs < 0, -exact[0], exact[0]))
            # A strict problem needs costs of ties too. At the mean or above, they never pay.
            ahead, tied = narrowed(whole[0], whole[1] if ties else (whole[0] + whole[0].T + 1) // 2)
            return Problem(ahead, tied, ties, exact[1], offset=-rise * exact[1], items=names)
        costs, rise = shifted(costs)
        if not costs.any():
            free = costs[0].astype(np.int32)
            return Problem(free, free, ties, offset=-rise, items=names)
        real = costs[0], costs[1] if ties else (costs[0] + costs[0].T) / 2
        ahead, tied, unit = rounded_down(*real)
        return Problem(ahead, tied, ties, unit, real, offset=-rise, items=names)

    @property
    def size(self) -> int:
        """The number of items."""
        return len(self.before)

    @property
    def stored_tie(self) -> Array | None:
        """``tie`` if it is in memory; otherwise it is the mean of the two orders."""
        tie: Array | None = vars(self).get("tie")
        return tie

    @property
    def rounded(self) -> bool:
        """Whether the integers only approximate the true costs."""
        return self.unrounded is not None

    @property
    def slack(self) -> int:
        """The most by which rounding can separate the costs of two rankings of equal distance."""
        return 2 * self.size**2 + 2 * ROWS_ADDED_PLAINLY if self.rounded else 0

    def cost(self, ranks: Array) -> int:
        """The integer cost of a ranking.

        Parameters
        ----------
        ranks
            A number for each item; less is better and equal is tied.

        Returns
        -------
        int
            The sum of its pairs' costs.
        """
        return int(total_cost(self.before, self.stored_tie, ranks))

    def distance(self, ranks: Array) -> float:
        """The true distance of a ranking.

        Parameters
        ----------
        ranks
            A number for each item; less is better and equal is tied.

        Returns
        -------
        float
            Its cost in the user's units, from the unrounded costs if there are any.
        """
        if self.unrounded is not None:
            return float(total_cost(*self.unrounded, ranks)) + float(self.offset)
        return self.as_distance(self.cost(ranks))

    def as_distance(self, cost: int) -> float:
        """A cost or bound in the user's units.

        Parameters
        ----------
        cost
            In the units of the matrices.

        Returns
        -------
        float
            An int if it is whole. For rounded costs it errs on the low side.
        """
        if self.unit == 1 and not self.offset and not self.rounded:
            return int(cost)
        value = cost * self.unit
        if self.rounded:
            return float(value) * (1 - FLOAT_ERROR) + float(self.offset)
        value += self.offset
        return value.numerator if value.denominator == 1 else float(value)

    def ranking_by(self, keys: Array) -> Array:
        """Valid ranks from any keys.

        Parameters
        ----------
        keys
            A number for each item, least first.

        Returns
        -------
        ndarray
            Dense ranks. Equal keys tie, or go by item order if ties are not allowed.
        """
        return dense_ranks(keys) if self.ties else strict_ranks(keys)

    def strips(self) -> Iterator[tuple[slice, Array, Array, Array]]:
        """For each block of rows: its slice, and the costs of i ahead of j, behind j, and tied."""
        for rows in blocks(self.size, self.size):
            ahead, behind = self.before[rows], transposed(self.before[:, rows])
            tie = self.stored_tie
            yield rows, ahead, behind, (ahead + behind) >> 1 if tie is None else tie[rows]

    def cheapest(self, ahead: Array, behind: Array, tied: Array) -> Array:
        """The least of the costs that this problem allows, pair by pair.

        Parameters
        ----------
        ahead, behind, tied
            Arrays of one shape, as `strips` gives them.

        Returns
        -------
        ndarray
            Their minimum, without ``tied`` if ties are not allowed.
        """
        least: Array = np.minimum(ahead, behind)
        return np.minimum(least, tied, out=least) if self.ties else least

    @cached_property
    def _summary(self) -> tuple[int, bool, int]:
        """The pair bound, whether a tie can pay, and how many pairs cost the same either way."""
        total, needs_ties, free = 0, False, 0
        may_pay = self.ties and self.stored_tie is not None
        for _, ahead, behind, tied in self.strips():
            total += int(row_sums(self.cheapest(ahead, behind, tied)).sum())
            needs_ties = may_pay and (needs_ties or bool((2 * tied < ahead + behind).any()))
            free += int(np.count_nonzero(behind == ahead))
        return total // 2, needs_ties, (free - self.size) // 2

    @property
    def pair_bound(self) -> int:
        """The lower bound in which every pair takes its cheapest cost."""
        return self._summary[0]

    @property
    def needs_ties(self) -> bool:
        """Whether a tie can be cheaper than any order. If not, some optimum is strict.

        If no tie is cheaper than the mean of its two orders, a tied group costs at least the mean
        of any order of it and the reverse, so one of those two is as good.
        """
        return self.ties and self.stored_tie is not None and self._summary[1]

    @cached_property
    def margins(self) -> Array:
        """What each item gains by coming first and not last: Borda's count, up to scale."""
        return read_only(row_sums(self.before.T) - row_sums(self.before))

    @property
    def free_share(self) -> float:
        """The share of the pairs whose two orders cost the same."""
        return 2 * self._summary[2] / max(1, self.size * (self.size - 1))

    def among(self, items: Array) -> "Problem":
        """The problem of some items alone.

        Parameters
        ----------
        items
            Their indices, in the order that they are to have.

        Returns
        -------
        Problem
            With copies of their costs, and the integers taken as exact.
        """
        tie = None if self.stored_tie is None else submatrix(self.stored_tie, items)
        return Problem(submatrix(self.before, items), tie, self.ties, self.unit)  # type: ignore[arg-type]

    def permuted(self, order: Array) -> "Problem":
        """The same problem with its items renumbered.

        Parameters
        ----------
        order
            The index of every item, in the order that they are to have.

        Returns
        -------
        Problem
            With copies of the costs, and the same rounding, offset and tiers.
        """
        before, tie = submatrix(self.before, order), self.stored_tie
        real = self.unrounded
        return Problem(
            before,
            None if tie is None else submatrix(tie, order),  # type: ignore[arg-type]
            unrounded=real and (submatrix(real[0], order), submatrix(real[1], order)),
            **self._settings(order),
        )

    def rounded_for(self, known: Iterable[Array]) -> "Problem":
        """The same problem, with its real costs rounded as finely as some good rankings allow.

        Parameters
        ----------
        known
            Rank vectors. Under constraints, all of them must be feasible.

        Returns
        -------
        Problem
            This one, if its integers are exact.
        """
        if self.unrounded is None:
            return self
        before, tie, unit = rounded_down(*self.unrounded, known)
        return replace(self, before=before, tie=tie, unit=unit)

    def dense(self) -> "Problem":
        """The problem with its costs held as matrices, which is this one unless it is sparse."""
        return self

    def _settings(self, order: Array | None = None) -> dict[str, Any]:
        """Every field but the costs; with ``order``, for the items renumbered by it."""
        items, positions, ballots = self.items, self.positions, self.ballots
        if order is not None:
            items = items and tuple(items[item] for item in order.tolist())
            positions = positions and partial(_permuted_positions, positions, order)
            ballots = ballots and partial(_permuted_ballots, ballots, order)
        return {
            "ties": self.ties,
            "unit": self.unit,
            "tiers": self.tiers,
            "offset": self.offset,
            "items": items,
            "positions": positions,
            "ballots": ballots,
        }


def _permuted_positions(positions: Callable[[], Array], order: Array) -> Array:
    return positions()[:, order]


def _permuted_ballots(ballots: Callable[[], Ballots], order: Array) -> Ballots:
    built = ballots()
    return built._replace(items=order.argsort()[built.items])


def narrowed(*matrices: Array) -> list[Array]:
    """The matrices in the narrowest type that is safe for all of them."""
    largest = max(int(matrix.max(initial=0)) for matrix in matrices)
    return [matrix.astype(narrowest(largest, len(matrix)), copy=False) for matrix in matrices]
