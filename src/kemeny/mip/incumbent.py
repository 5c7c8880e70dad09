"""The best ranking and the best lower bound of a search in progress."""

import math
from typing import Protocol

import numpy as np

from kemeny.problem.checked import TOLERANCE, allowed_gap
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array

# Where costs are rounded, a search stops at this relative gap. Rounding may use up the rest.
ROUNDED_GAP = TOLERANCE / 5


class Heuristic(Protocol):
    """A primal heuristic. Each method returns ranks and their cost, infinite if infeasible."""

    def descend(self, keys: Array, rng: np.random.Generator, run: Run, /) -> tuple[Array, float]:
        """A good ranking near the one that sorts the items by these keys."""

    def perturb(self, ranks: Array, rng: np.random.Generator, run: Run, /) -> tuple[Array, float]:
        """A ranking that is no worse than this one, by a round of iterated local search."""


class Incumbent:
    """The best ranking so far, its cost, and a lower bound. ``run.report`` hears of each change.

    Attributes
    ----------
    cost
        Infinite while no ranking is known to be feasible.
    rounded
        Whether costs or bounds are inexact, so that the search ends at the relative ``gap``.
    constant, resolution
        What `allowed_gap` needs to know of the objective.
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

    def slack(self, tolerance: float) -> float:
        """How far from the cost a bound may be at this tolerance: 0 if nothing was rounded."""
        return self._slack_at(self.cost, tolerance)

    @property
    def proved(self) -> bool:
        return self.bound >= self.cost - self.slack(self.gap)

    @property
    def cutoff(self) -> int:
        """The least integer bound that ends the search."""
        return self.cutoff_at(self.cost)

    def cutoff_at(self, cost: float) -> int:
        """The cutoff, if the best ranking had this finite cost."""
        return math.ceil(cost - self._slack_at(cost, self.gap))

    def offer(self, ranks: Array, cost: float) -> None:
        """Keep this ranking if it is feasible and no worse."""
        if cost <= self.cost and cost < math.inf:
            self.ranks, self.cost = ranks, cost
            self._report()

    def round_and_descend(self, keys: Array, run: Run) -> None:
        """Offer what the heuristic makes of the ranking by these keys."""
        if self.heuristic is not None:
            self.offer(*self.heuristic.descend(keys, self.rng, run))

    def perturb(self, run: Run) -> None:
        """Offer what the heuristic makes of the best ranking."""
        if self.heuristic is not None:
            self.offer(*self.heuristic.perturb(self.ranks, self.rng, run))

    def raise_bound(self, bound: float) -> None:
        """Take a proved lower bound."""
        if bound > self.bound:
            self.bound = bound
            self._report()

    def _slack_at(self, cost: float, tolerance: float) -> float:
        if not self.rounded or cost == math.inf:
            return 0
        return allowed_gap(cost, tolerance, self.constant, self.resolution)

    def _report(self) -> None:
        if self.cost < math.inf:
            self._run.report(self.cost, self.bound)  # type: ignore[arg-type]
