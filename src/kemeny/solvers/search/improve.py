"""Spend all the time of a run on a better ranking."""

from collections.abc import Iterator

import numpy as np

from kemeny.arrays import Array
from kemeny.solvers.protocol import Run
from kemeny.solvers.search.landscape import Landscape
from kemeny.solvers.search.memetic import MEMBERS, evolve

Rounds = Iterator[tuple[Array, int]]

# With fewer generations than this, a population does worse than kicking one ranking.
_FEWEST_GENERATIONS = 30
# An evolution needs an end to plan by, so an unlimited run is a series of them.
_LONGEST_EVOLUTION = 600.0


def kicks(landscape: Landscape, ranks: Array, rng: np.random.Generator, run: Run) -> Rounds:
    """The ranking and its cost after each round of iterated local search."""
    while not run.expired():
        ranks, cost = landscape.kick(ranks, rng, run)
        yield ranks, cost


def improve(landscape: Landscape, ranks: Array, rng: np.random.Generator, run: Run) -> Rounds:
    """Ever better rankings and their costs: by kicks, and by evolution if there is time for it."""
    while not run.expired():
        period = run.within(_LONGEST_EVOLUTION)
        middle = evolve if _time_to_evolve(landscape, rng, period) else kicks
        for search, share in ((kicks, 0.05), (middle, 0.98), (kicks, 1.0)):
            for best in search(landscape, ranks, rng, period.share(share)):
                ranks = best[0]
                yield best


def _time_to_evolve(landscape: Landscape, rng: np.random.Generator, run: Run) -> bool:
    """Whether a descent from a random order fits into one child's share of the time."""
    if run.remaining() * run.threads < max(0.5, landscape.size**2 * 1e-5):
        return False
    for _ in range(3):
        trial = run.share(run.threads / (MEMBERS * _FEWEST_GENERATIONS))
        landscape.descend(rng.permutation(landscape.size), rng, trial)
        if not trial.expired():
            return True
    return False
