"""A problem held as a list of arcs, so that its memory grows with the comparisons made."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.tally import SparseTally
from kemeny.utils.arrays import ROWS_ADDED_PLAINLY, Array, read_only, strict_ranks
from kemeny.utils.graphs import Arcs
from kemeny.utils.limits import require_all_pairs

NO_ARCS = Arcs(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.int64))


def _from_dense(name: str) -> Any:
    """A field of `Problem` that is built when it is first read."""
    return field(init=False, repr=False, default=property(lambda self: getattr(self.dense(), name)))


@dataclass(frozen=True, eq=False, kw_only=True)
class SparseProblem(Problem):
    """Find the order of a graph's nodes with the least weight on backward arcs.

    An arc costs twice its weight if it points backwards, and its weight if its ends are tied.
    A draw costs its weight unless its ends are tied. So a strict order costs ``constant`` plus
    twice its backward weight.

    It serves wherever a `Problem` does. Reading ``before``, ``tie`` or ``unrounded`` builds the
    matrices, or is refused if there are too many items; nothing else here needs them.

    Attributes
    ----------
    nodes
        The number of items.
    wins, draws
        Arcs with positive integer weights, and no loops. Arcs may be parallel or opposite.
    real
        The wins and draws in floating point, where the integers are only rounded down from them.
    """

    before: Array = _from_dense("before")  # noqa: RUF009
    tie: Array = _from_dense("tie")  # noqa: RUF009
    unrounded: tuple[Array, Array] | None = _from_dense("unrounded")
    nodes: int
    wins: Arcs
    draws: Arcs = NO_ARCS
    real: tuple[Arcs, Arcs] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        vars(self).update(wins=_read_only(self.wins), draws=_read_only(self.draws))
        if self.real is not None:
            vars(self)["real"] = tuple(map(_read_only, self.real))

    @property
    def size(self) -> int:
        return self.nodes

    @property
    def tails(self) -> Array:
        return self.wins.tails

    @property
    def heads(self) -> Array:
        return self.wins.heads

    @property
    def weights(self) -> Array:
        return self.wins.weights

    @property
    def constant(self) -> int:
        """What the draws cost in every strict order."""
        return int(self.draws.weights.sum())

    @property
    def stored_tie(self) -> Array | None:
        return self.dense().stored_tie

    @property
    def rounded(self) -> bool:
        return self.real is not None

    @property
    def slack(self) -> int:
        if self.real is None:
            return 0
        return 4 * sum(len(arcs.tails) for arcs in self.real) + 2 * ROWS_ADDED_PLAINLY

    @property
    def needs_ties(self) -> bool:
        return self.ties and len(self.draws.tails) > 0

    @cached_property
    def pair_bound(self) -> int:
        if self.needs_ties:
            return self.dense().pair_bound
        return self.constant + int(self.weights.sum() - self.majorities.weights.sum())

    @cached_property
    def margins(self) -> Array:
        return read_only(2 * _net_wins(self.wins, self.size))

    @property
    def majorities(self) -> Arcs:
        """The arcs that are left when opposite ones cancel."""
        signed = np.where(self.tails < self.heads, self.weights, -self.weights)
        low, high, net = self.wins._replace(weights=signed).undirected().summed()
        return Arcs(np.where(net > 0, low, high), np.where(net > 0, high, low), np.abs(net))

    def cost(self, ranks: Array) -> int:
        return int(_total_cost(self.wins, self.draws, ranks))

    def distance(self, ranks: Array) -> float:
        if self.real is not None:
            return _total_cost(*self.real, ranks) + float(self.offset)
        return self.as_distance(self.cost(ranks))

    def among(self, items: Array) -> "SparseProblem":
        wins, draws = self.wins.among(items, self.size), self.draws.among(items, self.size)
        return SparseProblem(self.ties, self.unit, nodes=len(items), wins=wins, draws=draws)

    def permuted(self, order: Array) -> "SparseProblem":
        size, real = self.size, self.real
        return SparseProblem(
            nodes=size,
            wins=self.wins.among(order, size),
            draws=self.draws.among(order, size),
            real=real and (real[0].among(order, size), real[1].among(order, size)),
            **self._settings(order),
        )

    def with_arcs(self, tails: Any, heads: Any, weight: int) -> "SparseProblem":
        """The problem with more arcs, all of one weight. The real costs stay as they are."""
        ends = np.array([tails, heads], np.int32)
        more = Arcs(ends[0], ends[1], np.full(len(tails), weight, np.int64))
        return replace(self, wins=self.wins.joined(more))

    def rounded_for(self, known: Iterable[Array]) -> "SparseProblem":
        if self.real is None:
            return self
        weights = np.concatenate([arcs.weights for arcs in self.real])
        known = list(known) or [strict_ranks(-_net_wins(self.real[0], self.size))]
        # No optimum pays more for one arc than a known ranking pays in all.
        cap = 4 * min(_total_cost(*self.real, ranks) for ranks in known)
        cap = cap or weights.min(initial=np.inf)
        scale = 2.0 ** min(1000, 50 - math.frexp(np.minimum(weights, cap).sum())[1])

        def rounded_down(arcs: Arcs) -> Arcs:
            whole = (np.minimum(arcs.weights, cap) * scale).astype(np.int64)
            return arcs._replace(weights=whole).where(whole > 0)

        wins, draws = map(rounded_down, self.real)
        return replace(self, wins=wins, draws=draws, unit=1 / Fraction(scale))

    def dense(self) -> Problem:
        return self._dense

    @cached_property
    def _dense(self) -> Problem:
        require_all_pairs(self.size, "This method or option")
        counts = SparseTally(self.size, self.wins, self.draws, self.unit).dense()
        unrounded = None
        if self.real is not None:
            real = SparseTally(self.size, *self.real, Fraction(1)).dense()
            unrounded = real.before, real.tie
        return Problem(counts.before, counts.stored_tie, unrounded=unrounded, **self._settings())  # type: ignore[arg-type]


def _read_only(arcs: Arcs) -> Arcs:
    return Arcs(*map(read_only, arcs))


def _net_wins(wins: Arcs, size: int) -> Array:
    """Each node's outgoing weight less its incoming weight."""
    net = np.zeros(size, wins.weights.dtype)
    np.add.at(net, wins.tails, wins.weights)
    np.subtract.at(net, wins.heads, wins.weights)
    return net


def _total_cost(wins: Arcs, draws: Arcs, ranks: Array) -> float:
    tails, heads = ranks[wins.tails], ranks[wins.heads]
    backward, tied = wins.weights[tails > heads].sum(), wins.weights[tails == heads].sum()
    ordered_draws = draws.weights[ranks[draws.tails] != ranks[draws.heads]].sum()
    total: float = (2 * backward + tied + ordered_draws).item()
    return total
