"""Choose among equally good rankings by the items' strengths, never by their names.

The items are put in order of strength before a solve, so the solver sees the same problem whatever
their order in the input. Afterwards, moves that cost nothing bring stronger items forward.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from operator import mul
from typing import Any

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.sparse import SparseProblem
from kemeny.utils.arrays import Array, blocks, dense_ranks, distinct, strict_ranks, transposed
from kemeny.utils.jit import kernel

# The prior: each item has also drawn with an average opponent, with the weight of an average pair.
_PRIOR = 1.0
# Strengths are rounded to this many steps, so that the error of the fit cannot tell items apart.
# It has many divisors, so that simple ratios stay exact.
_STEPS = 2**8 * 3**2 * 5 * 7 * 11 * 13
# Up to this many items the ratings are solved for directly, and past it by iteration.
_MOST_ITEMS_FACTORED = 100
_MOST_ITERATIONS = 60
# The fit of a large problem stops after reading about this many costs.
_MOST_WORK = 1e8
# Past this many items, a copy of the cost matrix takes too much time and memory.
_MOST_COPIED_ITEMS = 3_000
# Past this many nodes, `stronger_first` sorts a graph topologically and makes no single moves.
_MOST_MOVED_NODES = 1_000
# A move gives up after this many levels where it would change the cost, so a sweep is near linear.
_REACH = 64
# Long ties make a sweep quadratic, so the moves also end once so many costs have been read.
_MOST_SWEEPS, _MOST_READS = 30, 20_000_000


def strengths(problem: Problem) -> Array:
    """Each item's least-squares rating under a prior (Colley's rating), as an integer.

    It solves (L + prior·I) s = net wins, where L is the Laplacian of the comparisons. That is the
    first Newton step of a Bradley–Terry fit, and for complete rankings it is Borda's count.
    """
    if isinstance(problem, SparseProblem):
        wins, ones = _wins_of(problem), np.ones(problem.size)
        net_wins = wins @ ones - ones @ wins
        return _in_steps(_fitted(lambda x: wins @ x + x @ wins, net_wins, wins.nnz))
    if problem.size > _MOST_COPIED_ITEMS:
        return _in_steps(problem.margins)
    before = (problem.unrounded or (problem.before,))[0]
    # Scaled by a power of two, whole costs still add up exactly, in any order.
    losses = before / 2.0 ** (math.frexp(before.max(initial=0))[1] - 1)
    lost, won = losses.sum(axis=1), losses.sum(axis=0)
    played, net_wins, met = won + lost, won - lost, before != 0
    net_wins[np.abs(net_wins) < 1e-12 * played] = 0
    pairs = int(np.count_nonzero(met | transposed(met))) // 2
    if problem.size > _MOST_ITEMS_FACTORED or not pairs:
        return _in_steps(_fitted(lambda x: losses @ x + x @ losses, net_wins, pairs))
    system = np.diag(played + _PRIOR * played.sum() / (2 * pairs)) - losses - losses.T
    return _in_steps(np.linalg.solve(system, net_wins))


def _wins_of(problem: SparseProblem) -> Any:
    return problem.wins._replace(weights=problem.weights.astype(float)).to_scipy(problem.size)


def _in_steps(ratings: Array) -> Array:
    scale = _STEPS / (np.abs(ratings).max(initial=0) or 1)
    # The threshold is not ½, since equal ratings may lie exactly there and be split by noise.
    steps: Array = np.floor(ratings * scale + 0.4937).astype(np.int64)
    return steps


def _fitted(times_games: Callable[[Array], Array], net_wins: Array, pairs: int) -> Array:
    """Solve the linear system of `strengths` by conjugate gradients.

    ``times_games(x)`` is the matrix of games played times x. ``pairs`` counts the pairs that met.
    """
    ratings = np.zeros(len(net_wins))
    if not net_wins.any():
        return ratings
    played = times_games(np.ones(len(net_wins)))
    diagonal = played + _PRIOR * played.sum() / (2 * pairs)
    residual, direction = net_wins, net_wins / diagonal
    error = first_error = residual @ direction
    for _ in range(min(_MOST_ITERATIONS, 1 + int(_MOST_WORK / pairs))):
        image = diagonal * direction - times_games(direction)
        step = error / (direction @ image)
        ratings += step * direction
        residual = residual - step * image
        error, previous = residual @ (residual / diagonal), error
        if error <= 1e-24 * first_error:
            break
        direction = residual / diagonal + error / previous * direction
    return ratings


def by_strength(problem: Problem, seed: int) -> tuple[Problem, Array, Array]:
    """Sort the items by strength. Returns the new problem, their old indices, and the strengths."""
    strength = strengths(problem)
    if problem.size > _MOST_COPIED_ITEMS and not isinstance(problem, SparseProblem):
        return problem, np.arange(problem.size), strength
    order = _strength_order(problem, strength, seed)
    return problem.permuted(order), order, strength[order]


def _strength_order(problem: Problem, strength: Array, seed: int) -> Array:
    """The items, strongest first.

    Equal strengths go by their margins weighted by the opponents' strengths, as in chess's
    Sonneborn–Berger score. What is still equal is shuffled by the seed and the data.
    """
    if len(distinct(strength)) == problem.size:
        return (-strength).argsort()
    if isinstance(problem, SparseProblem):
        wins = _wins_of(problem)
        records = wins @ strength - strength @ wins
    else:
        margins = (behind - ahead for _, ahead, behind, _ in problem.strips())
        records = np.concatenate([strip @ strength.astype(float) for strip in margins])
    keys: Array = -strength - records / (4 * np.abs(records).max(initial=1))
    salt = _hashed(strength.view(np.uint64) + _hashed(np.array([seed % 2**64], np.uint64))).sum()
    return np.lexsort((_hashed(np.arange(problem.size, dtype=np.uint64) + salt), keys))


def complete_order(against: Sequence[Sequence[int]], seed: int, items: list[int]) -> list[int]:
    """Sort ``items`` as `by_strength` would, but more quickly, if every judge ranks all strictly.

    ``against[i][j]`` counts the judges who put j ahead of i, so a row's sum is Borda's count.
    """
    by_key: dict[Any, int] = {sum(against[item]): item for item in items}
    if len(by_key) < len(items):
        sums = list(map(sum, against))
        by_key = {(sums[item], -sum(map(mul, against[item], sums))): item for item in items}
    if len(by_key) == len(items):
        return [by_key[key] for key in sorted(by_key)]
    problem = Problem(2 * np.array(list(map(list, against))), None)  # type: ignore[arg-type]
    return sorted(items, key=_strength_order(problem, strengths(problem), seed).tolist().index)


def _hashed(values: Array) -> Array:
    """The mixing function of SplitMix64."""
    values = (values + np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed: Array = values ^ (values >> np.uint64(31))
    return mixed


def stronger_first(problem: Problem, ranks: Array, strength: Array) -> Array:
    """A ranking that costs no more, with stronger items ahead wherever that is free.

    If the problem allows ties, items of equal strength are tied wherever that is free.
    """
    if isinstance(problem, SparseProblem) and problem.size > _MOST_MOVED_NODES:
        return _along_arcs(problem, ranks, strength)
    order = ranks.argsort(kind="stable")
    tied = np.diff(ranks[order], prepend=0) == 0
    tie = problem.stored_tie if problem.ties else None
    costs = problem.before, problem.before[:0] if tie is None else tie
    # A sweep is far less work than a search, so it stays interpreted for five times the items.
    _make_free_moves.sized(problem.size // 5)(*costs, problem.ties, strength, order, tied)
    moved = np.empty_like(ranks)
    moved[order] = np.cumsum(~tied)
    return moved


def with_equals_tied(before: Sequence[Sequence[int]], order: Sequence[int]) -> list[int]:
    """The dense rank at each position of ``order``, for items that every judge ranked.

    Neighbours share a level if they are equally strong, and neither beats the other.
    """
    levels, tied = [1], [order[0]]
    for item in order[1:]:
        equal = all(before[item][other] == before[other][item] for other in tied)
        equal = equal and sum(before[item]) == sum(before[tied[0]])
        levels.append(levels[-1] + (not equal))
        tied = [*tied, item] if equal else [item]
    return levels


@kernel
def _make_free_moves(
    before: Array, tie: Array, ties: bool, strength: Array, order: Array, tied: Array
) -> None:
    """Move single items at no cost, while that raises the ranking's agreement with the strengths.

    The ranking is ``order``, where ``tied[p]`` says that place p shares a level with place p − 1.
    A pair agrees by twice the lead in strength of its first item; a tied pair by 1 if their
    strengths are equal. Each move raises the total, so the moves end. An empty ``tie`` stands for
    the mean of the two orders.
    """
    size, reads = len(order), 0
    place = np.empty(size, np.int64)
    for at in range(size):
        place[order[at]] = at
    for _ in range(_MOST_SWEEPS):
        moved = False
        for item in range(size):
            if reads * (1 + size // 2000) > _MOST_READS:  # Larger matrices miss the cache.
                return
            home = first = last = place[item]
            while tied[first]:
                first -= 1
            while last + 1 < size and tied[last + 1]:
                last += 1
            best, target, joins = np.int64(0), home, False
            for step in (-1, 1):
                # Twice the cost, and the gain, of standing just past the levels passed so far.
                cost, gain, dear_levels = np.int64(0), np.int64(0), 0
                at = last if step < 0 else first
                while 0 <= at < size and dear_levels < _REACH:
                    near = at
                    entering = leaving = gain_entering = gain_leaving = np.int64(0)
                    while True:
                        other = order[at]
                        if other != item:
                            ahead = np.int64(before[item, other])
                            behind = np.int64(before[other, item])
                            level = 2 * np.int64(tie[item, other]) if len(tie) else ahead + behind
                            lead = 2 * step * (strength[other] - strength[item])
                            entering += level - 2 * (behind if step < 0 else ahead)
                            leaving += 2 * (ahead if step < 0 else behind) - level
                            gain_entering += lead + (lead == 0)
                            gain_leaving += lead - (lead == 0)
                        at += step
                        if not (0 <= at < size and tied[max(at, at - step)]):
                            break
                    far, reads = at - step, reads + abs(at - near)
                    if not first <= near <= last:
                        cost, gain = cost + entering, gain + gain_entering
                        if ties and cost == 0 and gain > best:
                            best, target, joins = gain, near + 1 if step < 0 else far, True
                    cost, gain = cost + leaving, gain + gain_leaving
                    if cost == 0 and gain > best:
                        best, target, joins = gain, far, False
                    dear_levels += cost != 0
            if best > 0:
                if home == first and last > first:
                    tied[home + 1] = False
                step = 1 if target > home else -1
                for at in range(home, target, step):
                    order[at], tied[at] = order[at + step], tied[at + step]
                    place[order[at]] = at
                order[target], tied[target], place[item] = item, joins, target
                moved = True
        if not moved:
            return


def _along_arcs(problem: SparseProblem, ranks: Array, strength: Array) -> Array:
    """An order near that of strength in which every forward arc still points forwards.

    An item's key is the mean of the weakest item that leads to it and the strongest that it leads
    to. That is the isotonic regression of the strengths in the maximum norm.
    """
    forward = np.flatnonzero(ranks[problem.tails] < ranks[problem.heads])
    forward = forward[ranks[problem.tails[forward]].argsort()]
    tails, heads = (ends[forward].astype(np.int64) for ends in (problem.tails, problem.heads))
    weakest, strongest = strength.copy(), strength.copy()
    _propagate.compiled(tails, heads, weakest, strongest)
    return strict_ranks(np.lexsort((ranks, -(weakest + strongest))).argsort())


@kernel
def _propagate(tails: Array, heads: Array, weakest: Array, strongest: Array) -> None:
    """Pass minima down, and maxima up, along arcs whose tails are in topological order."""
    for arc in range(len(tails)):
        weakest[heads[arc]] = min(weakest[heads[arc]], weakest[tails[arc]])
    for arc in range(len(tails) - 1, -1, -1):
        strongest[tails[arc]] = max(strongest[tails[arc]], strongest[heads[arc]])


def with_alike_tied(problem: Problem, ranks: Array, classes: Array) -> Array:
    """Take a strict ranking, and tie the items of each class as far as that costs nothing.

    The judges treat the items of a class alike, so in an optimum each may join the first of them.
    """
    first = np.full(classes.max() + 1, problem.size)
    np.minimum.at(first, classes, ranks)
    gathered = np.lexsort((ranks, first[classes])).argsort()
    if problem.cost(gathered) > problem.cost(ranks):
        gathered = ranks
    order = gathered.argsort()
    levels = np.empty_like(ranks)
    levels[order] = np.cumsum(np.diff(classes[order], prepend=-1) != 0)
    return dense_ranks(levels)


def equal_neighbours(problem: Problem, ranks: Array) -> Iterator[Array]:
    """Yield the rankings of equal cost that moving one item gives. Some may come twice."""
    order = ranks.argsort(kind="stable")
    sizes = np.bincount(ranks)[1:]
    starts = sizes.cumsum() - sizes
    for rows in blocks(problem.size, 4 * problem.size):
        ahead, behind, tied = (
            np.add.reduceat(costs.take(order, axis=1), starts, axis=1, dtype=np.int64)
            for costs in (
                problem.before[rows],
                transposed(problem.before[:, rows]),
                problem.tie[rows],
            )
        )
        # Level l is place 2l, and odd places are gaps. Column p - 1 prices place p.
        prices = np.zeros((len(ahead), 2 * len(sizes) + 1), np.int64)
        prices[:, 1::2], prices[:, 2::2] = tied - ahead, behind - tied
        prices = prices.cumsum(axis=1)
        own = ranks[rows, None]
        equal = prices == np.take_along_axis(prices, 2 * own - 1, axis=1)
        # An item that is alone on its level stays where it is in the two gaps beside it.
        equal &= np.abs(np.arange(1, prices.shape[1] + 1) - 2 * own) > (sizes[own - 1] == 1)
        if not problem.ties:
            equal[:, 1::2] = False
        for row, column in np.argwhere(equal):
            moved = 2 * ranks
            moved[rows.start + row] = column + 1
            moved = dense_ranks(moved)
            if problem.tiers is None or problem.tiers[0] <= moved.max() <= problem.tiers[1]:
                yield moved
