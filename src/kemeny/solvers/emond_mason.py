"""Emond and Mason's (2002) branch and bound, which inserts one item after another."""

from dataclasses import dataclass

import numpy as np

from kemeny.problem.parameters import option
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.solvers.quick import quick
from kemeny.utils.arrays import Array, dense_ranks
from kemeny.utils.jit import kernel

_MOST_STEPS_PER_CALL = 3_000_000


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
def _search(
    ahead: Array, tied: Array, ties: bool, path: Array, found: Array, state: Array, nodes: int
) -> None:
    """Continue the depth-first search for so many nodes.

    ``state`` holds the depth, the incumbent's cost, and how many rankings ``found`` holds. Costs
    count from each pair's cheapest option, so the pairs not yet placed add nothing to a node's
    bound. Level l is place 2l, and odd places lie between levels.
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
