"""Branch and bound on the first items of a strict order, for up to a few dozen items.

Sets of items are the bits of Python integers, so nothing is imported or compiled. The lower bound
is a packing of 3-cycles: every order reverses an arc of each cycle. On judges who broadly agree
that bound is nearly always the optimum, and the search goes straight to it.
"""

import math
from collections.abc import Callable, Sequence
from itertools import chain, combinations
from operator import itemgetter

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Solution

MOST_ITEMS = 40
# For a larger strong component, or after this many nodes, the linear relaxation is quicker.
_MOST_SEARCHED, _MOST_NODES = 22, 5_000

Matrix = Sequence[Sequence[int]]
# For each item, the cycles that it lies on: their three items, and the weight packed on them.
Packing = list[list[tuple[int, int]]]


class FirstOptimum(Solution):
    """A proved strict order that comes first, lexicographically, among all the optimal ones."""


def solve(problem: Problem) -> FirstOptimum | None:
    """The lexicographically first optimum; None if the problem is large, hard, or needs ties."""
    if problem.size > MOST_ITEMS or problem.needs_ties:
        return None
    before = problem.before
    found = first_optimum(before.tolist(), (before > before.T).sum(axis=1).tolist(), sorted)
    return found and FirstOptimum(np.argsort(found[0]) + 1, problem.pair_bound + found[1])


def first_optimum(
    before: Matrix, defeats: list[int], preferred: Callable[[list[int]], list[int]]
) -> tuple[list[int], int] | None:
    """An optimal order, and its loss: what it costs above the pair bound.

    ``defeats[i]`` counts the items that are cheaper ahead of i than behind it. Among optima the
    order is the lexicographically first, for items as ``preferred`` sorts them. The result is None
    if the search gives up.
    """
    size, order, loss = len(defeats), [], 0
    # If every pair has a majority, the k items with the fewest defeats beat all others exactly if
    # they have k(k − 1)/2 defeats together (Landau's condition). Every optimum puts them first.
    decided, surplus = 2 * sum(defeats) == size * (size - 1), 0
    group: list[int] = []
    for place, item in enumerate(sorted(range(size), key=defeats.__getitem__)):
        surplus += defeats[item] - place
        if decided and not surplus and not group:
            order.append(item)
            continue
        group.append(item)
        if place == size - 1 or (decided and not surplus):
            if len(group) > _MOST_SEARCHED:
                return None
            items = preferred(group)
            pick = itemgetter(*items)
            if (found := _search(list(map(pick, pick(before))))) is None:
                return None
            order += [items[at] for at in found[0]]
            loss, group = loss + found[1], []
    return order, loss


def _search(before: Matrix) -> tuple[list[int], int] | None:
    """An optimal order and its loss, or None. Depth first, with a limit on the gap that doubles."""
    size = len(before)
    # Putting i ahead of j loses losses[i][j]. Where it does, bit j of beaten_by[i] is set.
    losses, beaten_by = [[0] * size for _ in before], [0] * size
    loss_as_given = 0
    for first, second in combinations(range(size), 2):
        if (loss := before[first][second] - before[second][first]) < 0:
            losses[second][first] = -loss
            beaten_by[second] |= 1 << first
        elif loss:
            losses[first][second] = loss
            beaten_by[first] |= 1 << second
            loss_as_given += loss
    packing, bound = _pack_cycles(losses, beaten_by)
    if loss_as_given == bound:
        return list(range(size)), bound
    order: list[int] = []
    best: tuple[list[int], int] | None = None
    limit = least_excess = 0
    nodes_left = _MOST_NODES

    def extend(rest: int, candidates: int, excess: int) -> None:
        """Extend ``order`` by each of the ``candidates`` among the unplaced ``rest``, as bit sets.

        Every completion of ``order`` loses at least bound + ``excess``.
        """
        nonlocal best, limit, nodes_left
        if not rest:
            best = order.copy(), bound + excess
            limit = excess - 1 if excess > least_excess else -1
        nodes_left -= 1
        while candidates and excess <= limit and nodes_left:
            bit = candidates & -candidates
            candidates ^= bit
            item, raised = bit.bit_length() - 1, excess
            if winners := beaten_by[item] & rest:
                row = losses[item]
                while winners:
                    winner = winners.bit_length() - 1
                    raised += row[winner]
                    winners ^= 1 << winner
                # The bound has already counted part of this loss.
                for cycle, weight in packing[item]:
                    if cycle & rest == cycle:
                        raised -= weight
            else:
                candidates = 0  # Some optimum goes on with an unbeaten item.
            left = rest ^ bit
            if raised <= limit and raised < reached.get(left, raised + 1):
                reached[left] = raised
                order.append(item)
                # In an optimum no item follows directly on one that it beats.
                extend(left, left & ~beaten_by[item], raised)
                order.pop()

    everything = (1 << size) - 1
    while best is None and nodes_left:
        reached: dict[int, int] = {}
        extend(everything, everything, 0)
        if best is None:
            step = math.gcd(*chain.from_iterable(losses))
            least_excess = limit // step * step + step
            limit = 2 * limit or max(step, bound // 8)
    return best if nodes_left else None


def _pack_cycles(losses: Matrix, beaten_by: list[int]) -> tuple[Packing, int]:
    """A greedy packing of 3-cycles within the arcs' weights, and its total weight.

    Every cycle has an arc from a later item to an earlier one. If the items are in a good order
    those arcs are few, and the cycles that have only one of them are packed first.
    Bit j of ``beaten_by[i]`` is an arc from j to i, whose weight is ``losses[i][j]``.
    """
    packing: Packing = [[] for _ in losses]
    backward = [item for item, winners in enumerate(beaten_by) if winners >> item]
    spare, total = list(map(list, losses)), 0
    for between in (True, False):
        for first in backward:
            winners = beaten_by[first] >> first << first
            while winners:
                last = (winners & -winners).bit_length() - 1
                winners &= winners - 1
                middles = beaten_by[last] & ~beaten_by[first]
                if between:
                    middles &= (1 << last) - (1 << first)
                while middles and spare[first][last]:
                    middle = middles.bit_length() - 1
                    middles ^= 1 << middle
                    if weight := min(spare[first][last], spare[last][middle], spare[middle][first]):
                        cycle = 1 << first | 1 << middle | 1 << last, weight
                        for loser, winner in ((first, last), (last, middle), (middle, first)):
                            spare[loser][winner] -= weight
                            packing[loser].append(cycle)
                        total += weight
    return packing, total
