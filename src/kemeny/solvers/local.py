"""The method ``local``, and the long search for a better ranking that ``auto`` shares with it.

The long search is memetic. Its members must keep a minimum distance from one another, which shrinks
to 0 with time, as in Lugo, Segura and Miranda (2022) for the linear ordering problem.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, option
from kemeny.problem.sparse import SparseProblem
from kemeny.solvers.local_search import LocalSearch, first_guess
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.jit import draw, kernel

Rounds = Iterator[tuple[Array, int]]

# With fewer generations than this, a population does worse than iterated local search.
_FEWEST_GENERATIONS = 30
# The memetic search needs a deadline, so without one it is restarted after this many seconds.
_LONGEST_EVOLUTION = 600.0
MEMBERS = 30
# The least distance between members at first, as a share of their mean distance.
_APART = 0.4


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
    """Yield the best ranking and cost, from iterated local search and then a memetic search."""
    while not run.expired():
        period = run.within(_LONGEST_EVOLUTION)
        middle = evolve if _time_to_evolve(local_search, rng, period) else perturbations
        for search, share in ((perturbations, 0.05), (middle, 0.98), (perturbations, 1.0)):
            for best in search(local_search, ranks, rng, period.share(share)):
                ranks = best[0]
                yield best


def _time_to_evolve(local_search: LocalSearch, rng: np.random.Generator, run: Run) -> bool:
    """Whether there is time for a memetic search, by timing a descent from a random order."""
    if run.remaining() * run.threads < max(0.5, local_search.size**2 * 1e-5):
        return False
    for _ in range(3):
        trial = run.share(run.threads / (MEMBERS * _FEWEST_GENERATIONS))
        local_search.descend(rng.permutation(local_search.size), rng, trial)
        if not trial.expired():
            return True
    return False


@kernel
def _breed(orders: Array, tieds: Array, values: Array, members: int, state: Array) -> None:
    """Fill the rows after the members with children, by order crossover.

    Each parent wins a binary tournament. The child is the mother, with the items of one block of
    the father rearranged into his order. A block, and not a random subset, because the best order
    of items that stand close together depends on one another.
    """
    size = orders.shape[1]
    chosen = np.empty(size, np.bool_)
    parents = np.empty(2, np.int64)
    for child in range(members, len(orders)):
        for parent in range(2):
            one, other = draw(state, members), draw(state, members)
            parents[parent] = one if values[one] <= values[other] else other
        mother, father = orders[parents[0]], orders[parents[1]]
        width = 2 + size // 16 + draw(state, 1 + size // 3)
        first = draw(state, size + width) - width
        for position in range(size):
            chosen[father[position]] = first <= position < first + width
        taken = max(first, 0)
        for position in range(size):
            item = mother[position]
            if chosen[item]:
                item = father[taken]
                taken += 1
            orders[child, position], tieds[child, position] = item, tieds[parents[0], position]


@kernel
def _survivors(places: Array, values: Array, members: int, apart: float) -> Array:
    """The indices of ``members`` rows, chosen greedily. ``places`` has each row's item positions.

    Each is the least in value of those over ``apart`` from the chosen in footrule distance, or else
    the farthest from them.
    """
    count, size = places.shape
    nearest = np.full(count, np.inf)
    chosen = np.empty(members, np.int64)
    for member in range(members):
        best = farthest = -1
        for row in range(count):
            if nearest[row] > apart and (best < 0 or values[row] < values[best]):
                best = row
            if farthest < 0 or nearest[row] > nearest[farthest]:
                farthest = row
        chosen[member] = pick = best if best >= 0 else farthest
        for row in range(count):
            footrule = 0
            for item in range(size):
                footrule += abs(places[row, item] - places[pick, item])
            nearest[row] = min(nearest[row], footrule)
        nearest[pick] = -1
    return chosen


def evolve(local_search: LocalSearch, start: Array, rng: np.random.Generator, run: Run) -> Rounds:
    """Each generation's best ranking and its cost. The run must have a time limit."""
    size, members = local_search.size, MEMBERS
    orders = rng.permuted(np.tile(np.arange(size, dtype=np.int32), (2 * members, 1)), axis=1)
    tieds = np.zeros(orders.shape, np.int8)
    values = np.empty(2 * members, np.int64)
    states = rng.integers(1, 2**31 - 1, size=2 * members)
    began, budget = clock.now(), run.remaining()
    places = np.empty_like(orders)
    spread = None

    with ThreadPoolExecutor(run.threads) as pool:

        def settle(rows: slice) -> None:
            values[rows] = local_search.settle(orders[rows], tieds[rows], states[rows], run)

        def settle_from(first: int) -> None:
            step = -(-members // run.threads)
            starts = range(first, first + members, step)
            list(pool.map(settle, [slice(row, min(row + step, first + members)) for row in starts]))

        orders[0], tieds[0] = local_search.encode(start)
        settle_from(0)
        while not run.expired():
            _breed.compiled(orders, tieds, values, members, states[:1])
            settle_from(members)
            np.put_along_axis(places, orders, np.arange(size, dtype=np.int32), axis=1)
            if spread is None:
                spread = np.abs(places[1:members] - places[: members - 1]).sum() / (members - 1)
            left = max(0.0, 1 - (clock.now() - began) / budget)
            chosen = _survivors.compiled(places, values, members, float(spread * left * _APART))
            for array in (orders, tieds, values):
                array[:members] = array[chosen]
            yield local_search.decode(orders[0], tieds[0]), local_search.cost(values[0])
