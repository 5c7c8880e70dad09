"""Cycle rows of the majority graph, found by shortest paths.

The graph has an arc i → j where i ahead of j is the cheaper order. Free pairs have no arc and no
variable. An arc's length is how far the point reverses it, and since a ranking reverses an arc of
every cycle, a cycle shorter than 1 is a violated row.
"""

from functools import partial

import numpy as np

from kemeny.mip.formulation import ONE, Formulation
from kemeny.mip.rows import NO_ROWS, ConstraintMatrix, starts_of
from kemeny.mip.separation import Point, ViolatedRows
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, distinct
from kemeny.utils.jit import draw, helper, kernel, random_state
from kemeny.utils.parallel import together

# Paths from so many sources are extended at once, which the compiler vectorises.
_SOURCES = 128
# Each arc is lengthened by a hop, so that short cycles are found first: they use up less of the
# arcs' costs. The hop shrinks from round to round, since it hides slight violations.
_FIRST_HOP = 800
_HOP_SHRINKS = 0.88
_LAST_HOP = 1
# Up to this many arcs, every round follows the paths to their ends.
_FEW_ARCS = 30_000
_PATHS = 3
# A path may be longer than the shortest by this share of its cycle's violation. The shortest paths
# crowd onto the same few arcs, and rows that share no arcs raise the bound faster.
_LEEWAY = 0.8


@kernel
def _shortest_paths(
    starts: Array, tails: Array, lengths: Array, first: int, sweeps: int, distance: Array
) -> None:
    """``distance[v, s]``: from item ``first + s`` to v, or ONE if that is as far or farther.

    Bellman and Ford's method. The items are in the order of a good ranking, so most arcs lead
    forwards, and each sweep follows paths with one more backward arc.
    """
    size, width = distance.shape
    changed_in = np.full(size, -1, np.int64)
    for v in range(size):
        for s in range(width):
            distance[v, s] = 0 if v == first + s else ONE
        if first <= v < first + width:
            changed_in[v] = 0
    best = np.empty(_SOURCES, np.int16)
    last_change = 0
    for sweep in range(sweeps):
        if last_change < sweep - 1:
            break
        for v in range(size):
            for s in range(_SOURCES):
                best[s] = distance[v, s]
            for arc in range(starts[v], starts[v + 1]):
                u, length = tails[arc], lengths[arc]
                if length < ONE and changed_in[u] >= (sweep if u < v else max(0, sweep - 1)):
                    for s in range(_SOURCES):
                        best[s] = min(best[s], np.int16(distance[u, s] + length))
            shorter = False
            for s in range(_SOURCES):
                shorter |= best[s] < distance[v, s]
                distance[v, s] = best[s]
            if shorter:
                changed_in[v] = last_change = sweep


@helper
def _last_arc(
    starts: Array,
    tails: Array,
    lengths: Array,
    distance: Array,
    source: int,
    item: int,
    detour: int,
    state: Array,
) -> int:
    """The last arc of a path to the item that is at most ``detour`` longer than the shortest.

    It is chosen at random, so that the paths spread.
    """
    first, after, longest = starts[item], starts[item + 1], distance[item] + detour
    arc, above = first, after - 1
    while arc < above:  # bisect for the arc from the source itself
        middle = (arc + above) // 2
        arc, above = (middle + 1, above) if tails[middle] < source else (arc, middle)
    if tails[arc] == source and lengths[arc] <= longest:
        return arc  # type: ignore[no-any-return]
    arc += draw(state, after - arc)
    while True:
        so_far = distance[np.uint32(tails[np.uint32(arc)])]
        # Each step comes nearer to the source, so the path ends and has no item twice.
        if so_far + lengths[np.uint32(arc)] <= longest and so_far < distance[item]:
            return arc  # type: ignore[no-any-return]
        arc = arc + 1 if arc + 1 < after else first


@kernel
def _short_cycles(
    starts: Array,
    tails: Array,
    lengths: Array,
    first: int,
    distances: Array,
    paths: int,
    leeway: float,
    found: Array,
    ends: Array,
    state: Array,
) -> int:
    """Close cycles by the backward arcs into the sources; every cycle has a backward arc.

    Writes their arcs to ``found``, cycle c up to ``ends[c + 1]``. Returns how many there are.
    """
    count = 0
    for source in range(first, min(first + len(distances), len(starts) - 1)):
        distance = distances[source - first]
        for closing in range(starts[source], starts[source + 1]):
            if tails[closing] < source or distance[tails[closing]] + lengths[closing] >= ONE:
                continue
            for _ in range(paths):
                at, item = ends[count], tails[closing]
                if at + len(distance) > len(found):
                    return count
                found[at] = closing
                detour = int(leeway * (ONE - distance[item] - lengths[closing]))
                while item != source:
                    arc = _last_arc(starts, tails, lengths, distance, source, item, detour, state)
                    detour -= distance[tails[arc]] + lengths[arc] - distance[item]
                    at += 1
                    found[at], item = arc, tails[arc]
                count += 1
                ends[count] = at + 1
    return count


@kernel
def _greedy_order(starts: Array, tails: Array, weights: Array, pull: Array, ranks: Array) -> None:
    """Fill the places from the last: each goes to the item with the least weight on its arcs to
    the items still unplaced, which ``pull`` holds. So an acyclic graph is sorted topologically."""
    size = len(ranks)
    for place in range(size, 0, -1):
        item = size - 1
        for other in range(size - 1, -1, -1):
            if pull[other] < pull[item]:
                item = other
                if pull[item] == 0:
                    break
        ranks[item], pull[item] = place, 2**62
        for arc in range(starts[item], starts[item + 1]):
            pull[tails[arc]] -= weights[arc]


class CycleSeparator:
    """A `Separator` for a strict formulation, with a variable for each arc."""

    patience = 2

    def __init__(self, model: Formulation) -> None:
        self._size = size = model.size
        heads, tails = [], []
        for rows, ahead, behind, _ in model.problem.strips():
            head, tail = np.nonzero(behind < ahead)
            heads.append((head + rows.start).astype(np.int32))
            tails.append(tail.astype(np.int32))
        self._heads, self._tails = np.concatenate(heads), np.concatenate(tails)
        self._starts = self._heads.searchsorted(np.arange(size + 1))
        # A forward arc is its column at 1, and a backward arc its column at 0.
        self._forward = self._tails < self._heads
        self.variable_count = len(self._tails)

    def needed_with(self, variables: Array) -> Array:
        return distinct(variables)

    def columns(self, variables: Array) -> Array:
        tails, heads = self._tails[variables].astype(np.int64), self._heads[variables]
        columns: Array = np.minimum(tails, heads) * self._size + np.maximum(tails, heads)
        return columns

    def cheapest(self, variables: Array) -> Array:
        return self._forward[variables]

    def violated(
        self, point: Point, rounds: int, rng: np.random.Generator, run: Run
    ) -> ViolatedRows:
        hop = np.int16(max(_LAST_HOP, _FIRST_HOP * _HOP_SHRINKS**rounds))
        # In a large graph most violated cycles have one backward arc, and one sweep finds those.
        sweeps = 8 if self.variable_count <= _FEW_ARCS else 3 if rounds % 4 == 3 else 1
        rows = self._cycles(self._lengths(point) + hop, sweeps, _PATHS, rng, run)
        if not rows.size:
            # Only a search with no short cuts can say that there are none.
            rows = self._cycles(self._lengths(point) + np.int16(1), self._size, _PATHS, rng, run)
        short = rows.lengths == 3
        return ViolatedRows(rows.take(np.flatnonzero(short)), rows.take(np.flatnonzero(~short)))

    def nearly_tight(self, point: Point, rng: np.random.Generator) -> ConstraintMatrix:
        """None: the idle rows that the relaxation keeps serve as well as any that were tried."""
        return NO_ROWS

    def _cycles(
        self, lengths: Array, sweeps: int, paths: int, rng: np.random.Generator, run: Run
    ) -> ConstraintMatrix:
        graph = (self._starts, self._tails, np.minimum(lengths, ONE))

        def through(first: int, state: Array) -> tuple[Array, Array]:
            size, distance = self._size, np.empty((self._size, _SOURCES), np.int16)
            arcs = self._starts[min(size, first + _SOURCES)] - self._starts[first]
            found = np.empty(8 * paths * arcs + size, np.int32)
            ends, count = np.zeros(paths * arcs + 1, np.int64), 0
            if not run.expired():
                _shortest_paths.sized(size)(*graph, first, sweeps, distance)
                by_source = np.ascontiguousarray(distance.T)
                close = _short_cycles.sized(size)
                count = close(*graph, first, by_source, paths, _LEEWAY, found, ends, state)
            return found[: ends[count]].copy(), np.diff(ends[: count + 1])

        tasks = [partial(through, at, random_state(rng)) for at in range(0, self._size, _SOURCES)]
        cycles = together(tasks, run.threads if self.variable_count > _FEW_ARCS else 1)
        return self._rows(*map(np.concatenate, zip(*cycles, strict=True)))

    def rounded(self, point: Point) -> Array:
        """Sort by the arcs that the point mostly keeps."""
        weights = np.maximum(ONE - 2 * self._lengths(point), 0)
        pull = np.bincount(self._tails, weights, self._size).astype(np.int64)
        ranks = np.empty(self._size, np.int64)
        _greedy_order.sized(self._size)(self._starts, self._tails, weights, pull, ranks)
        return ranks

    def _lengths(self, point: Point) -> Array:
        lengths = np.zeros(self.variable_count, np.int16)
        reversed_by = np.abs(point.values - self._forward[point.variables])
        lengths[point.variables] = np.rint(reversed_by * ONE)
        return lengths

    def _rows(self, arcs: Array, lengths: Array) -> ConstraintMatrix:
        """A cycle's row: 1 - x over its forward arcs and x over the others add up to 1 or more."""
        starts, forward = starts_of(lengths), self._forward[arcs]
        lower = 1 - np.add.reduceat(forward, starts[:-1], dtype=np.int64)
        signs = 1 - 2 * forward.astype(np.int8)
        return ConstraintMatrix.at_least(starts, arcs, signs, lower, self.variable_count)
