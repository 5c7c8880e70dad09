"""Solve with a back end that the user named: nothing is split off, and the bound is its own."""

from dataclasses import replace

import numpy as np

from kemeny.mip.backends.backend import Backend
from kemeny.mip.backends.levels import solve_in_levels
from kemeny.mip.backends.outcome import Outcome
from kemeny.mip.backends.row_generation import close_gap
from kemeny.mip.formulation import Formulation
from kemeny.mip.incumbent import ROUNDED_GAP
from kemeny.mip.linear import Mip
from kemeny.mip.program import Program
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.solvers.local_search.search import LocalSearch, first_guess
from kemeny.utils.arrays import Array


def solve_on(backend: Backend, problem: Problem, run: Run) -> Solution:
    """The integer program on one back end."""
    if problem.tiers is not None:
        return replace(solve_in_levels(problem, run, backend), statistics=backend.statistics)
    options = backend.options
    if run.too_short_for(problem.size):
        return Solution(first_guess(problem, run), statistics=backend.statistics)
    # Leaving out the tie variables where they cannot pay is no part of the textbook model.
    model = Formulation(problem, weak=None if options.lazy else problem.ties)
    progress = _Answers(problem, run, aided=options.warm_start)
    roots = []

    def solve(program: Program, hint: Array, run: Run) -> Outcome:
        outcome = backend.solve(Mip.of(program), hint, run)
        if outcome.root_bound is not None and abs(outcome.root_bound) < np.inf:
            roots.append(program.offset + int(outcome.root_bound))
        return outcome

    rounded = close_gap(solve, model, progress, run, np.arange(problem.size), options=options)
    bound = progress.bound or 0
    statistics = replace(backend.statistics, root_bound=min(max(roots), bound) if roots else None)
    return Solution(progress.ranks, bound, rounded=rounded, statistics=statistics)


class _Answers:
    """The best of a solver's answers, with no bound until the solver gives one.

    If it is ``aided``, local search comes before the solver and after each answer. If not, the
    first guess stands only until the solver's first answer.
    """

    def __init__(self, problem: Problem, run: Run, *, aided: bool) -> None:
        self._problem, self._report, self.rng = problem, run.report, run.rng()
        self._search = LocalSearch(problem) if aided else None
        self._stands_in = not aided
        self.bound: int | None = None
        self.ranks, self.cost = self._ranked(first_guess(problem, run), run)
        self._report(self.cost, 0)

    @property
    def cutoff(self) -> int:
        return self.cost - int(self.cost * ROUNDED_GAP * self._problem.rounded)

    @property
    def proved(self) -> bool:
        return self.bound is not None and self.bound >= self.cutoff

    def round_and_descend(self, keys: Array, run: Run) -> None:
        ranks, cost = self._ranked(keys, run)
        if cost <= self.cost or self._stands_in:
            self.ranks, self.cost, self._stands_in = ranks, cost, False
            self._report(cost, self.bound or 0)

    def raise_bound(self, bound: int) -> None:
        self.bound = max(bound, self.bound or 0)
        self._report(self.cost, self.bound)

    def _ranked(self, keys: Array, run: Run) -> tuple[Array, int]:
        if self._search is not None:
            return self._search.descend(keys, self.rng, run)
        ranks = self._problem.ranking_by(keys)
        return ranks, self._problem.cost(ranks)
