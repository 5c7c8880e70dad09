"""The methods of the ConsRank family, which insert one item after another.

They are Emond and Mason's (2002) branch and bound, and QUICK and FAST (Amodio, D'Ambrosio and
Siciliano, 2016), weighted as by Albano and Plaia. In their kernels, level l is place 2l, and odd
places lie between levels.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, option
from kemeny.utils.arrays import Array, blocks, dense_ranks, transposed
from kemeny.utils.jit import kernel

_MOST_STEPS_PER_CALL = 3_000_000


@dataclass(frozen=True)
class FastOptions:
    """The options of ``fast``.

    Attributes
    ----------
    starts
        How many random rankings are swept, besides QUICK's own.
    """

    starts: int = option(10)


@dataclass(frozen=True)
class BranchOptions:
    """The options of ``bb``.

    Attributes
    ----------
    keep
        How many equally good rankings to return, at most.
    """

    keep: int = option(1, 1, 10_000)


@kernel
def _sweep(
    before: Array,
    behind: Array,
    tie: Array,
    ties: bool,
    ranks: Array,
    order: Array,
    first: int,
    after: int,
) -> None:
    """Move order[first:after], one by one, to the best place within the span of those before it.

    ``ranks`` changes in place, and ``behind`` is ``before`` transposed. One O(m) pass gives the
    item's cost at every place.
    """
    size = len(ranks)
    prices = np.empty(2 * size + 3, np.int64)
    renumbered = np.empty(2 * size + 3, np.int64)
    for k in range(max(first, 1), after):
        item = order[k]
        highest, lowest = 0, size
        for earlier in order[:k]:
            highest, lowest = max(highest, ranks[earlier]), min(lowest, ranks[earlier])
        # First the change from each place to the next, then their running sum.
        prices[:] = 0
        for other in range(size):
            prices[2 * ranks[other]] += tie[item, other] - before[item, other]
            prices[2 * ranks[other] + 1] += behind[item, other] - tie[item, other]
        for place in range(1, len(prices)):
            prices[place] += prices[place - 1]
        best = 2 * highest + 1
        for place in range(2 * highest + 1, 2 * lowest - 2, -1 if ties else -2):
            if prices[place] < prices[best]:
                best = place
        if prices[best] > prices[2 * ranks[item]]:
            continue
        renumbered[:] = 0
        for other in range(size):
            ranks[other] = best if other == item else 2 * ranks[other]
            renumbered[ranks[other]] = 1
        for place in range(1, len(renumbered)):
            renumbered[place] += renumbered[place - 1]
        for other in range(size):
            ranks[other] = renumbered[ranks[other]]


def quick(problem: Problem, run: Run) -> Solution:
    """Sweep the start vector Q twice, and its reverse twice."""
    return _best_of(problem, _quick_starts(problem, run), run)


def fast(problem: Problem, run: Run) -> Solution:
    """QUICK, and two sweeps from each of several random starts."""
    rng, size = run.new_rng(), problem.size
    random = (
        rng.integers(size, size=size) if index % 2 else rng.permutation(size)
        for index in range(run.options.starts)
    )
    return _best_of(problem, chain(_quick_starts(problem, run), random), run)


def _quick_starts(problem: Problem, run: Run) -> Iterator[Array]:
    """The user's start if there is one, then Q and its reverse."""
    if run.start is not None:
        yield run.start
    # Q counts the items to which each is preferred or tied. In Emond and Mason's combined input
    # matrix, c_ij is behind − tie and c_ji is ahead − tie.
    strips = problem.strips()
    q = np.concatenate(
        [((behind > tie) & (ahead != tie)).sum(1) for _, ahead, behind, tie in strips]
    )
    yield -q
    yield q


def _best_of(problem: Problem, starts: Iterable[Array], run: Run) -> Solution:
    """Sweep each start twice, and return all the distinct rankings of least cost."""
    matrices = (problem.before, transposed(problem.before), problem.tie)
    best: dict[bytes, Array] = {}
    least = None
    for start in starts:
        ranks = problem.ranking_by(start)
        for _ in range(2):
            order = (-ranks).argsort(kind="stable")
            for some in blocks(problem.size, problem.size):
                if not run.expired():
                    sweep = _sweep.sized(problem.size)
                    sweep(*matrices, problem.ties, ranks, order, some.start, some.stop)
            cost = problem.cost(ranks)
            if least is None or cost < least:
                best, least = {}, cost
                run.report(cost, problem.pair_bound)
            if cost == least:
                best.setdefault(ranks.tobytes(), dense_ranks(ranks))
            if run.expired():
                break
        if run.expired():
            break
    first, *others = best.values()
    return Solution(first, others=others)


@kernel
def _search(
    ahead: Array, tied: Array, ties: bool, path: Array, found: Array, state: Array, nodes: int
) -> None:
    """Continue the depth-first search for at most ``nodes`` more nodes.

    ``state`` holds the depth, the incumbent's cost, and how many rankings ``found`` holds. Costs
    count from each pair's cheapest option, so the pairs not yet placed add nothing to a node's
    bound. The rows of ``path`` hold each item's level, its place last tried, and the cost so far.
    """
    levels, places, spent = path[0], path[1], path[2]
    depth, size = state[0], len(ahead)
    prices = np.empty(2 * size + 2, np.int64)
    for _ in range(nodes):
        if depth < 0:
            break
        place = places[depth]
        if place % 2:
            for other in range(depth):
                levels[other] -= 1 if 2 * levels[other] > place else 0
        last = 1
        for index in range(2 * depth + 2):
            prices[index] = 0
        for other in range(depth):
            own = 2 * levels[other]
            prices[1] += ahead[depth, other]
            prices[own] += tied[depth, other] - ahead[depth, other]
            prices[own + 1] += ahead[other, depth] - tied[depth, other]
            last = max(last, own + 1)
        limit = state[1] - (0 if state[2] < len(found) else 1)
        total, chosen = spent[depth], 0
        for index in range(1, last + 1):
            total += prices[index]
            if index > place and total <= limit and (ties or index % 2):
                chosen = index
                break
        places[depth] = chosen
        if not chosen:
            depth -= 1
            continue
        if chosen % 2:
            for other in range(depth):
                levels[other] += 1 if 2 * levels[other] > chosen else 0
        levels[depth] = (chosen + 1) // 2
        if depth + 1 < size:
            depth += 1
            spent[depth] = total
            continue
        if total < state[1]:
            state[1], state[2] = total, 0
        for item in range(size):
            found[state[2], item] = levels[item]
        state[2] += 1
    state[0] = depth


def branch_and_bound(problem: Problem, run: Run) -> Solution:
    """Start from QUICK's ranking, and try each item at every place among those before it."""
    start, keep = quick(problem, run).ranks, run.options.keep
    if run.expired():
        return Solution(start)
    order = start.argsort(kind="stable")
    ordered = problem.among(order)
    ahead, tied = np.empty_like(ordered.before), np.empty_like(ordered.tie)
    for rows, *costs in ordered.strips():
        least = ordered.cheapest(*costs)
        ahead[rows], tied[rows] = costs[0] - least, costs[2] - least
    ties = problem.needs_ties if keep == 1 else problem.ties
    path, found = np.zeros((3, problem.size), np.int64), np.zeros((keep, problem.size), np.int16)
    found[0] = start[order]
    # To list several, the search must find the start again, so it does not count as found.
    state = np.array([0, problem.cost(start) - problem.pair_bound, keep == 1])
    nodes = 100
    while state[0] >= 0 and not run.expired():
        _search.sized(problem.size)(ahead, tied, ties, path, found, state, nodes)
        nodes = min(2 * nodes, _MOST_STEPS_PER_CALL // problem.size)
        run.report(problem.pair_bound + int(state[1]), problem.pair_bound)
    first, *others = (dense_ranks(row[order.argsort()]) for row in found[: max(1, state[2])])
    return Solution(first, problem.pair_bound + (int(state[1]) if state[0] < 0 else 0), others)
