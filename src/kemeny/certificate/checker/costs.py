"""What each way of placing each pair costs, counted from the data in whole numbers."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

# Items i < j, and the costs of i ahead of j, of i behind j, and of a tie.
Pair = tuple[int, int, int, int, int]
# For each distinct ballot, the weight behind it. A ballot has a level for each item: 1 is best,
# and 0 is unranked.
Ballots = dict[tuple[int, ...], int]


class PairCosts(NamedTuple):
    """A ranking's distance is ``offset`` plus ``unit`` times the sum of its pairs' costs.

    ``pairs`` has each pair at most once, and may leave out those that cost nothing.
    """

    pairs: Iterator[Pair]
    unit: Fraction
    offset: Fraction = Fraction(0)


class Irrational(Exception):
    """A pair's penalty is no fraction."""


def _whole(values: Iterable[float]) -> tuple[dict[float, int], Fraction]:
    """Each value as a multiple of one unit. A float stands for the decimal that it prints as."""
    exact = {value: Fraction(repr(value)) for value in set(values)}
    denominator = math.lcm(*(value.denominator for value in exact.values()))
    return {key: int(value * denominator) for key, value in exact.items()}, Fraction(1, denominator)


def ballots(
    levels: Iterable[Sequence[int]], counts: Sequence[int], weights: Sequence[float]
) -> tuple[Ballots, Fraction]:
    """The judges' ballots, and the unit of their weights."""
    whole, unit = _whole(weights)
    votes: Ballots = Counter()
    for row, count, weight in zip(levels, counts, weights, strict=True):
        votes[tuple(row)] += count * whole[weight]
    return votes, unit


def ballot_pairs(votes: Ballots, size: int, unranked: str) -> Iterator[Pair]:
    """The pairs' costs: each judge adds 2 for a reversed pair, and 1 if only one side ties it."""
    # One long integer holds a counter for every item, so that one addition serves them all.
    # No counter can exceed the total weight, so none runs over into the next.
    width = sum(votes.values()).bit_length() // 8 + 1
    wins, losses, draws = [0] * size, [0] * size, [0] * size
    for ballot, vote in votes.items():
        groups = defaultdict(list)
        for item, level in enumerate(ballot):
            if level or unranked != "ignore":
                groups[level or math.inf].append(item)
        marks = {at: sum(vote << 8 * width * item for item in groups[at]) for at in groups}
        above, below = 0, sum(marks.values())
        for at in sorted(groups):
            below -= marks[at]
            for item in groups[at]:
                wins[item] += below
                losses[item] += above
                if at != math.inf or unranked == "last":
                    draws[item] += marks[at]
            above += marks[at]

    def after(item: int, counters: int) -> list[int]:
        data = counters.to_bytes(size * width, "little")
        starts = range((item + 1) * width, size * width, width)
        return [int.from_bytes(data[start : start + width], "little") for start in starts]

    for i in range(size):
        rows = zip(after(i, wins[i]), after(i, losses[i]), after(i, draws[i]), strict=True)
        for j, (won, lost, drawn) in enumerate(rows, i + 1):
            yield i, j, 2 * lost + drawn, 2 * won + drawn, won + lost


def pairwise_costs(wins: Sequence[Sequence[float]]) -> PairCosts:
    """The costs where ``wins[i][j]`` is the weight of the judges who put i ahead of j."""
    whole, unit = _whole(value for row in wins for value in row)

    def pairs() -> Iterator[Pair]:
        for i, row in enumerate(wins):
            for j in range(i + 1, len(wins)):
                won, lost = whole[row[j]], whole[wins[j][i]]
                yield i, j, 2 * lost, 2 * won, won + lost

    return PairCosts(pairs(), unit)


def list_costs(
    entries: Iterable[tuple[int, int, int]], counts: Sequence[int], weights: Sequence[float]
) -> PairCosts:
    """The costs of short lists under ``ignore``. An entry is a judge, an item and its level."""
    whole, unit = _whole(weights)
    lists = defaultdict(list)
    for judge, item, level in entries:
        lists[judge].append((item, level))
    # For each pair, the weight for i ahead, for j ahead, and for a tie.
    tallies: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0, 0])
    for judge, listed in lists.items():
        vote = counts[judge] * whole[weights[judge]]
        for (i, first), (j, second) in combinations(sorted(listed), 2):
            tallies[i, j][0 if first < second else 1 if second < first else 2] += vote
    pairs = (
        (i, j, 2 * lost + drawn, 2 * won + drawn, won + lost)
        for (i, j), (won, lost, drawn) in tallies.items()
    )
    return PairCosts(pairs, unit)


def arc_costs(tails: Sequence[int], heads: Sequence[int], weights: Sequence[float]) -> PairCosts:
    """The costs of a graph, in which each arc is a judge who puts its tail ahead of its head."""
    entries = (
        (arc, item, level)
        for arc, ends in enumerate(zip(tails, heads, strict=True))
        for level, item in enumerate(ends)
    )
    return list_costs(entries, [1] * len(weights), weights)


def stated_pairs(before: Sequence[Sequence[int]], tie: Sequence[Sequence[int]]) -> Iterator[Pair]:
    """The costs of a problem that has no judges, as they were given."""
    for i, row in enumerate(before):
        for j in range(i + 1, len(before)):
            yield i, j, row[j], before[j][i], tie[i][j]


def frequency_weights(votes: Ballots, size: int) -> list[int]:
    """For each item, the share of the judges who ranked it, in whole per cent rounded down."""
    total = sum(votes.values())
    return [
        100 * sum(vote for ballot, vote in votes.items() if ballot[item]) // total
        for item in range(size)
    ]


def with_item_weights(costs: PairCosts, weights: Sequence[float], combine: str) -> PairCosts:
    """The costs times each pair's two weights, joined by ``combine``. Weight 0 drops an item."""
    whole, unit = _whole(weights)
    of = [whole[weight] for weight in weights]
    if combine == "product":
        return _times(costs, lambda i, j: of[i] * of[j], unit * unit)
    if combine == "mean":
        return _times(costs, lambda i, j: of[i] + of[j] if of[i] and of[j] else 0, unit / 2)
    return _times(costs, lambda i, j: _root(of[i] * of[j]), unit)


def with_penalties(costs: PairCosts, penalties: Sequence[Sequence[float]]) -> PairCosts:
    """The costs times a symmetric matrix."""
    whole, unit = _whole(value for row in penalties for value in row)
    return _times(costs, lambda i, j: whole[penalties[i][j]], unit)


def with_groups(
    costs: PairCosts, groups: Sequence[str], within: float, between: float
) -> PairCosts:
    """The costs times one penalty within a group of items, and another between groups."""
    whole, unit = _whole([within, between])
    return _times(costs, lambda i, j: whole[within if groups[i] == groups[j] else between], unit)


def without(costs: PairCosts, items: set[int]) -> PairCosts:
    """The costs with these items taken out of the problem."""
    return _times(costs, lambda i, j: i not in items and j not in items, Fraction(1))


def _times(costs: PairCosts, penalty: Callable[[int, int], int], unit: Fraction) -> PairCosts:
    def pairs() -> Iterator[Pair]:
        for i, j, ahead, behind, tied in costs.pairs:
            factor = penalty(i, j)
            yield i, j, factor * ahead, factor * behind, factor * tied

    return PairCosts(pairs(), costs.unit * unit)


def _root(square: int) -> int:
    root = math.isqrt(square)
    if root * root != square:
        raise Irrational
    return root
