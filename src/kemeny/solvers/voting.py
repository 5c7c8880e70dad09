"""Voting rules and the baselines of rank fusion. None aims at the least Kemeny distance."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, option
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.jit import helper, kernel

# The limit for the rules that take O(m³) steps, and cannot be stopped part of the way.
MOST_ITEMS = 5_000
# The bits of an int64, without its sign.
_BITS = 63
# Scores that differ by less than this share are equal but for rounding.
_EQUAL = 1e-12


@dataclass(frozen=True)
class FusionOptions:
    """The options of ``rrf``.

    Attributes
    ----------
    k
        What is added to every rank. The larger it is, the less the top of a list counts.
    """

    k: float = option(60.0)


@dataclass(frozen=True)
class ChainOptions:
    """The options of ``mc4``.

    Attributes
    ----------
    teleport
        The chance of a jump to any item, which gives the chain one stationary distribution.
    """

    teleport: float = option(0.15, 0.001, 0.999)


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
    """Schulze's order if ``allow_cycles``, or else ranked pairs', by a closure held as bit sets.

    A row of the closure is visited only to add a new pair, and a machine word holds 63 items. So
    this takes O(m³/63) steps, where the usual Schulze and ranked pairs take O(m³) and O(m⁴).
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
    """Add arcs, each tail·m + head. strength[i, j] gets the margin at which i first reaches j.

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


class _Listed(NamedTuple):
    """An entry for each item of each judge's list.

    The item's tie covers the positions ``first`` to ``last``, from 1, of a list of this ``length``.
    """

    items: Array
    first: Array
    last: Array
    length: Array
    votes: Array


def reciprocal_rank_fusion(problem: Problem, run: Run) -> Solution:
    """Score an item 1 / (k + rank) for each list that holds it (Cormack et al., 2009)."""
    listed, _ = _listed(problem, "rrf")
    shares = listed.votes / (run.options.k + listed.first)
    scores = np.bincount(listed.items, shares, problem.size)
    return Solution(ranking_by_score(problem, scores, _EQUAL * scores))


def footrule(problem: Problem, run: Run) -> Solution:
    """The order with the least total displacement from the lists, by an assignment to positions.

    Tied items are at the mean of their positions, and so are the unranked ones under ``below`` and
    ``last``. Under ``ignore`` a list is stretched to full length (Dwork et al., 2001).
    """
    with clock.paused():
        from scipy.optimize import linear_sum_assignment

    (listed, unranked), size = _listed(problem, "footrule"), problem.size
    middle = (listed.first + listed.last) / 2
    if unranked == "ignore":
        costs = _displacements(size, listed, middle * size / listed.length)
    else:
        # Charging every item as unranked by every judge would add the same to all assignments,
        # so only a ranked item's difference from that counts.
        costs = _displacements(size, listed, middle)
        costs -= _displacements(size, listed, (listed.length + 1 + size) / 2)
    return Solution(linear_sum_assignment(costs)[1] + 1)


def _displacements(size: int, listed: _Listed, positions: Array) -> Array:
    """The assignment costs: for each item and position p, its sum of vote × |p − position|."""
    cells = listed.items * size + np.clip(np.ceil(positions), 1, size).astype(np.int64) - 1

    def up_to_less_beyond(values: Array) -> Array:
        up_to = np.bincount(cells, values, size * size).reshape(size, size).cumsum(axis=1)
        return np.asarray(2 * up_to - up_to[:, -1:])

    costs: Array = np.arange(1, size + 1) * up_to_less_beyond(listed.votes)
    costs -= up_to_less_beyond(listed.votes * positions)
    return costs


def mc4(problem: Problem, run: Run) -> Solution:
    """Rank by the stationary distribution of Dwork et al.'s (2001) fourth Markov chain.

    From an item, the chain draws any item, and moves there if a majority prefers that one.
    """
    size, teleport = problem.size, run.options.teleport
    moves = (problem.before > problem.before.T) / size
    np.fill_diagonal(moves, 1 - moves.sum(axis=1))
    # The distribution p satisfies p = (1 − teleport) · p · moves + teleport / size.
    system = np.eye(size) - (1 - teleport) * moves.T
    shares = np.linalg.solve(system, np.full(size, teleport / size))
    return Solution(ranking_by_score(problem, shares, _EQUAL / teleport * shares))


def _listed(problem: Problem, method: str) -> tuple[_Listed, str]:
    """The judges' lists, and the rule for the items that they leave out."""
    if problem.ballots is None:
        raise KemenyError(f"{method} needs the judges' rankings, and pairwise input has none.")
    ballots = problem.ballots()
    width = int(ballots.levels.max(initial=0)) + 1
    starts = ballots.rows.astype(np.int64) * width
    keys = starts + ballots.levels
    ordered = np.sort(keys)
    begin = ordered.searchsorted(starts)
    listed = _Listed(
        ballots.items.astype(np.int64),
        ordered.searchsorted(keys) - begin + 1,
        ordered.searchsorted(keys, side="right") - begin,
        ordered.searchsorted(starts + width) - begin,
        ballots.votes[ballots.rows],
    )
    # Sums of floats depend on their order, which must not be that of the judges.
    order = np.lexsort(listed)
    return _Listed(*(column[order] for column in listed)), ballots.unranked
