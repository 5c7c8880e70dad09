"""The best ranking and the best lower bound of a search in progress, and their log."""

import math
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from kemeny.problem.checked import TOLERANCE, allowed_gap
from kemeny.problem.run import Run, Statistics
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.text import number

# With rounded costs a search stops at this relative gap, leaving the rest for rounding error.
ROUNDED_GAP = TOLERANCE / 5
_SECONDS_BETWEEN_LINES = 0.5
_LINE = "{:>8} {:>9} {:>9} {:>14} {:>14}"


class Heuristic(Protocol):
    """A primal heuristic. Each method returns ranks and their cost, infinite if infeasible."""

    def round(
        self, keys: Array, best: Array, rng: np.random.Generator, run: Run, /
    ) -> tuple[Array, float]:
        """Round sort keys to a ranking and improve it, perhaps with parts of the ``best`` one."""

    def perturb(self, ranks: Array, rng: np.random.Generator, run: Run, /) -> tuple[Array, float]:
        """A ranking that is no worse than this one, by a round of iterated local search."""


class Incumbent:
    """The best ranking so far, its cost, and a lower bound. Each change goes to ``run.report``.

    Attributes
    ----------
    cost
        Infinite while no ranking is known to be feasible.
    rounded
        Whether costs or bounds are inexact, so that the search ends at the relative ``gap``.
    constant, resolution
        The objective's constant term and its smallest term, for `allowed_gap`.
    """

    gap = ROUNDED_GAP
    constant = resolution = 0.0

    def __init__(
        self,
        heuristic: Heuristic | None,
        ranks: Array,
        cost: float,
        bound: float,
        run: Run,
        *,
        rounded: bool = False,
        rng: np.random.Generator | None = None,
    ) -> None:
        self.heuristic, self.rng, self._run = heuristic, rng or run.new_rng(), run
        self.ranks, self.cost, self.bound, self.rounded = ranks, cost, bound, rounded
        self._report()

    def slack(self, tolerance: float, cost: float | None = None) -> float:
        """How far a bound may lie from a cost, by default the best: 0 if nothing was rounded."""
        cost = self.cost if cost is None else cost
        if not self.rounded or cost == math.inf:
            return 0
        return allowed_gap(cost, tolerance, self.constant, self.resolution)

    @property
    def proved(self) -> bool:
        return self.bound >= self.cost - self.slack(self.gap)

    @property
    def cutoff(self) -> int:
        """The least integer bound that ends the search."""
        return self.cutoff_at(self.cost)

    def cutoff_at(self, cost: float) -> int:
        """The cutoff, if the best ranking had this finite cost."""
        return math.ceil(cost - self.slack(self.gap, cost))

    def offer(self, ranks: Array, cost: float) -> None:
        """Keep this ranking if it is feasible and no worse."""
        if cost <= self.cost and cost < math.inf:
            self.ranks, self.cost = ranks, cost
            self._report()

    def offer_until_proved(self, rankings: Iterable[tuple[Array, float]]) -> None:
        """Offer the rankings and costs that a generator yields, until the incumbent is proved."""
        for ranks, cost in () if self.proved else rankings:
            self.offer(ranks, cost)
            if self.proved:
                return

    def round_and_descend(self, keys: Array, run: Run) -> None:
        """Round these sort keys to a ranking, improve it by the heuristic, and offer it."""
        if self.heuristic is not None:
            self.offer(*self.heuristic.round(keys, self.ranks, self.rng, run))

    def perturb(self, run: Run) -> None:
        """Run a round of iterated local search from the best ranking, and offer the result."""
        if self.heuristic is not None:
            self.offer(*self.heuristic.perturb(self.ranks, self.rng, run))

    def raise_bound(self, bound: float) -> None:
        """Keep this proved lower bound if it is the best so far."""
        if bound > self.bound:
            self.bound = bound
            self._report()

    def _report(self) -> None:
        if self.cost < math.inf:
            self._run.report(self.cost, self.bound)  # type: ignore[arg-type]


class SearchLog:
    """The log of ``auto``: a line of time, nodes, rows, bound and best value, now and then."""

    def __init__(self, run: Run) -> None:
        self._log, self._began, self._next_line = run.log, clock.now(), 0.0

    def due(self, *, last: bool = False) -> bool:
        return self._log is not None and (last or clock.now() - self._began >= self._next_line)

    def write(self, statistics: Statistics, bound: float, best: float) -> None:
        """Write a line that is due. The bound and the best value are in the user's units."""
        assert self._log is not None
        if not self._next_line:
            self._log(_LINE.format("time", "nodes", "rows", "bound", "best"))
        seconds, counts = clock.now() - self._began, (statistics.nodes or 0, statistics.rows or 0)
        self._next_line = seconds + _SECONDS_BETWEEN_LINES
        self._log(_LINE.format(f"{seconds:.2f}", *counts, number(bound), number(best)))
