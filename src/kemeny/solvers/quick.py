"""QUICK and FAST (Amodio, D'Ambrosio and Siciliano, 2016), weighted as by Albano and Plaia."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from kemeny.problem.parameters import option
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.utils.arrays import Array, blocks, dense_ranks, transposed
from kemeny.utils.jit import kernel


@dataclass(frozen=True)
class FastOptions:
    """The options of ``fast``.

    Attributes
    ----------
    starts
        How many random rankings are swept, besides QUICK's own.
    """

    starts: int = option(10)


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

    Level l is place 2l, and odd places lie between levels. One O(m) pass gives the cost of each.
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
