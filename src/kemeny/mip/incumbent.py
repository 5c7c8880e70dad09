"""The best ranking and the best bound of a search in progress."""

from functools import cached_property

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.solvers.local_search.search import LocalSearch
from kemeny.utils.arrays import Array

# Where costs are rounded, a search may stop at this relative gap: a fifth of the stated tolerance.
ROUNDED_GAP = 2e-10
_MANY_ITEMS = 4_000


class Incumbent:
    """Starts at a local optimum, with every pair at its cheapest as the bound."""

    def __init__(self, problem: Problem, run: Run, *, rounded: bool = False) -> None:
        self.problem, self.rng = problem, run.rng()
        self._report = run.report
        self._gap = ROUNDED_GAP if rounded or problem.rounded else 0
        self.bound = problem.pair_bound
        # On tens of thousands of items one descent could use up the time that the bound needs.
        first = run.share(0.4) if problem.size > _MANY_ITEMS else run
        self.ranks, self.cost = self.local_search.start(self.rng, first)
        self._report(self.cost, self.bound)

    @cached_property
    def local_search(self) -> LocalSearch:
        return LocalSearch(self.problem)

    @property
    def cutoff(self) -> int:
        """A bound that reaches this ends the search."""
        return self.cutoff_at(self.cost)

    def cutoff_at(self, cost: int) -> int:
        """The cutoff, if the best ranking had this cost."""
        return cost - int(cost * self._gap)

    @property
    def proved(self) -> bool:
        return self.bound >= self.cutoff

    def offer(self, ranks: Array, cost: int) -> None:
        """Keep this ranking if it is no worse."""
        if cost <= self.cost:
            self.ranks, self.cost = ranks, cost
            self._report(self.cost, self.bound)

    def round_and_descend(self, keys: Array, run: Run) -> None:
        """Offer the local optimum near the ranking by these keys."""
        self.offer(*self.local_search.descend(keys, self.rng, run))

    def perturb(self, run: Run) -> None:
        """Try a round of iterated local search."""
        self.offer(*self.local_search.perturb(self.ranks, self.rng, run))

    def raise_bound(self, bound: int) -> None:
        """Take a proved lower bound."""
        if bound > self.bound:
            self.bound = bound
            self._report(self.cost, self.bound)
