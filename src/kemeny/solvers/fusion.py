"""The baselines of rank fusion in information retrieval. None aims at the least Kemeny distance."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kemeny.problem.parameters import option
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.solvers.voting import ranking_by_score
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError

# The footrule and MC4 take O(m³) steps, and cannot be stopped part of the way.
MOST_ITEMS = 5_000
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
    """Item × position p: the sum of vote × |p − position| over the item's entries."""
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
