"""The method ``local``, and the long search for a better ranking that ``auto`` shares with it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, option
from kemeny.problem.sparse import SparseProblem
from kemeny.solvers.local_search import LocalSearch, first_guess
from kemeny.solvers.memetic import MEMBERS, evolve
from kemeny.utils import clock
from kemeny.utils.arrays import Array

Rounds = Iterator[tuple[Array, int]]

# With fewer generations than this, a population does worse than iterated local search.
_FEWEST_GENERATIONS = 30
# The memetic search plans by its deadline, so without one it is restarted after so many seconds.
_LONGEST_EVOLUTION = 600.0


@dataclass(frozen=True)
class LocalOptions:
    """The options of ``local``.

    Attributes
    ----------
    patience
        Rounds without a gain before it stops; 0 runs it to the time limit. On sparse data, it
        anneals for ten times as many sweeps.
    """

    patience: int = option(100)


def local(problem: Problem, run: Run) -> Solution:
    """Iterated local search; or, with a patience of 0, a memetic search to the time limit.

    A sparse problem gets simulated annealing on its arcs.
    """
    if isinstance(problem, SparseProblem) and not problem.needs_ties:
        with clock.paused():
            from kemeny.solvers.sparse.search import search_sparse
        return search_sparse(problem, run)
    problem = problem.dense()
    if run.too_short_for(problem.size):
        return Solution(first_guess(problem, run))
    local_search, rng = LocalSearch(problem), run.new_rng()
    best, least = local_search.start(rng, run)
    patience, waited = run.options.patience, 0
    rounds = (perturbations if patience else improve)(local_search, best, rng, run)
    while least > problem.pair_bound and (not patience or waited < patience):
        run.report(least, problem.pair_bound)
        ranks, cost = next(rounds, (None, least))
        if ranks is None:
            break
        best, least, waited = (ranks, cost, 0) if cost < least else (best, least, waited + 1)
    return Solution(best)


def perturbations(
    local_search: LocalSearch, ranks: Array, rng: np.random.Generator, run: Run
) -> Rounds:
    """The ranking and its cost after each round of iterated local search."""
    while not run.expired():
        ranks, cost = local_search.perturb(ranks, rng, run)
        yield ranks, cost


def improve(local_search: LocalSearch, ranks: Array, rng: np.random.Generator, run: Run) -> Rounds:
    """The best ranking and cost so far, from iterated local search and, given time, memetic."""
    while not run.expired():
        period = run.within(_LONGEST_EVOLUTION)
        middle = evolve if _time_to_evolve(local_search, rng, period) else perturbations
        for search, share in ((perturbations, 0.05), (middle, 0.98), (perturbations, 1.0)):
            for best in search(local_search, ranks, rng, period.share(share)):
                ranks = best[0]
                yield best


def _time_to_evolve(local_search: LocalSearch, rng: np.random.Generator, run: Run) -> bool:
    """Whether descents from random orders are quick enough for the fewest useful generations."""
    if run.remaining() * run.threads < max(0.5, local_search.size**2 * 1e-5):
        return False
    for _ in range(3):
        trial = run.share(run.threads / (MEMBERS * _FEWEST_GENERATIONS))
        local_search.descend(rng.permutation(local_search.size), rng, trial)
        if not trial.expired():
            return True
    return False
