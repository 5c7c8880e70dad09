"""Spend all the time of a run on a better ranking."""

from collections.abc import Iterator

import numpy as np

from kemeny.problem.run import Run
from kemeny.solvers.local_search.memetic import MEMBERS, evolve
from kemeny.solvers.local_search.search import LocalSearch
from kemeny.utils.arrays import Array

Rounds = Iterator[tuple[Array, int]]

# With fewer generations than this, a population does worse than kicking one ranking.
_FEWEST_GENERATIONS = 30
# An evolution needs an end to plan by, so an unlimited run is a series of them.
_LONGEST_EVOLUTION = 600.0


def perturbations(
    local_search: LocalSearch, ranks: Array, rng: np.random.Generator, run: Run
) -> Rounds:
    """The ranking and its cost after each round of iterated local search."""
    while not run.expired():
        ranks, cost = local_search.perturb(ranks, rng, run)
        yield ranks, cost


def improve(local_search: LocalSearch, ranks: Array, rng: np.random.Generator, run: Run) -> Rounds:
    """Ever better rankings and their costs: by kicks, and by evolution if there is time for it."""
    while not run.expired():
        period = run.within(_LONGEST_EVOLUTION)
        middle = evolve if _time_to_evolve(local_search, rng, period) else perturbations
        for search, share in ((perturbations, 0.05), (middle, 0.98), (perturbations, 1.0)):
            for best in search(local_search, ranks, rng, period.share(share)):
                ranks = best[0]
                yield best


def _time_to_evolve(local_search: LocalSearch, rng: np.random.Generator, run: Run) -> bool:
    """Whether a descent from a random order fits into one child's share of the time."""
    if run.remaining() * run.threads < max(0.5, local_search.size**2 * 1e-5):
        return False
    for _ in range(3):
        trial = run.share(run.threads / (MEMBERS * _FEWEST_GENERATIONS))
        local_search.descend(rng.permutation(local_search.size), rng, trial)
        if not trial.expired():
            return True
    return False
