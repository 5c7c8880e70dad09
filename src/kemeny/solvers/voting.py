"""Voting rules that go by the pairwise majorities. None aims at the least Kemeny distance."""

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.utils.arrays import Array
from kemeny.utils.jit import helper, kernel

# For Schulze's rule and ranked pairs, which cannot be stopped part of the way.
MOST_ITEMS = 5_000
# The bits of an int64, without its sign.
_BITS = 63


def ranking_by_score(problem: Problem, scores: Array, error: Array | float) -> Array:
    """Ranks with the highest score first. Scores within their rounding ``error`` are equal."""
    order = np.argsort(-scores, kind="stable")
    levels = np.zeros(problem.size, np.int64)
    errors = np.broadcast_to(error, problem.size)[order[1:]]
    levels[order[1:]] = np.cumsum(-np.diff(scores[order]) > errors)
    return problem.ranking_by(levels)


def borda(problem: Problem, run: Run) -> Solution:
    """Rank items by their total margin over the others: on complete rankings, by mean rank."""
    return Solution(problem.ranking_by(-problem.margins))


def copeland(problem: Problem, run: Run) -> Solution:
    """Rank items by pairwise contests won minus contests lost."""
    record = np.zeros(problem.size, np.int64)
    for rows, ahead, behind, _ in problem.strips():
        record[rows] = np.sign(behind - ahead).sum(axis=1)
    return Solution(problem.ranking_by(-record))


def schulze(problem: Problem, run: Run) -> Solution:
    """Put i ahead of j if the strongest chain of majorities from i to j beats that from j to i.

    A chain is as strong as its weakest margin.
    """
    return _ranked(problem, allow_cycles=True)


def ranked_pairs(problem: Problem, run: Run) -> Solution:
    """Lock in each majority, largest margin first, unless it would close a cycle.

    Equal margins are taken in the order of Borda's count of their winners.
    """
    return _ranked(problem, allow_cycles=False)


def _ranked(problem: Problem, allow_cycles: bool) -> Solution:
    """Take the majorities from the strongest down, and keep their transitive closure as bit sets.

    A row of the closure is visited only to add a new pair, so this takes O(m³/63) steps where the
    usual algorithms for the two rules take O(m³) and O(m⁴).
    """
    order = np.argsort(-problem.margins, kind="stable")
    before = problem.before[np.ix_(order, order)]
    margins = before.T - before
    arcs = np.flatnonzero(margins > 0)
    sizes = margins.ravel()[arcs].astype(np.int64)
    strongest_first = np.argsort(-sizes, kind="stable")
    strength = np.zeros(margins.shape, np.int64)
    close = _close.sized(problem.size)
    close(arcs[strongest_first], sizes[strongest_first], allow_cycles, strength)
    # "Stronger one way than back" is transitive, so wins less losses extend it to a ranking.
    beats = strength > strength.T
    record = np.empty(problem.size, np.int64)
    record[order] = beats.sum(axis=1) - beats.sum(axis=0)
    return Solution(problem.ranking_by(-record))


@kernel
def _close(arcs: Array, margins: Array, allow_cycles: bool, strength: Array) -> None:
    """Add the arcs, each as tail·m + head, and set strength[i, j] when i first reaches j.

    The margins fall, so the arc that completes the first chain from i to j is the weakest link of
    the strongest chain.
    """
    size = len(strength)
    words = size // _BITS + 1
    reaches, reached_by = np.zeros((size, words), np.int64), np.zeros((size, words), np.int64)
    for item in range(size):
        _insert(reaches, item, item)
        _insert(reached_by, item, item)
    for at in range(len(arcs)):
        tail, head = arcs[at] // size, arcs[at] % size
        if _holds(reaches, tail, head) or (not allow_cycles and _holds(reaches, head, tail)):
            continue
        # Whatever reaches the tail, and not yet the head, now reaches all that the head does.
        for word in range(words):
            sources = reached_by[tail, word] & ~reached_by[head, word]
            while sources:
                source = word * _BITS + _lowest(sources)
                sources &= sources - 1
                for other in range(words):
                    targets = reaches[head, other] & ~reaches[source, other]
                    reaches[source, other] |= targets
                    while targets:
                        target = other * _BITS + _lowest(targets)
                        targets &= targets - 1
                        _insert(reached_by, target, source)
                        strength[source, target] = margins[at]


@helper
def _holds(sets: Array, row: int, member: int) -> bool:
    return bool(sets[row, member // _BITS] >> (member % _BITS) & 1)


@helper
def _insert(sets: Array, row: int, member: int) -> None:
    sets[row, member // _BITS] |= 1 << (member % _BITS)


@helper
def _lowest(word: int) -> int:
    """The place of the lowest bit that is set."""
    return int(np.log2(word & -word) + 0.5)
