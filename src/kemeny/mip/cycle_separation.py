"""Cycle rows of a directed graph, found by shortest paths.

There is a variable for each arc, and an arc's length is how far the point reverses it. Every
ranking reverses an arc of each cycle, so a cycle shorter than 1 is a violated row. The nodes are
numbered in the order of a good ranking, so most arcs lead forwards.

Cuts are made of cycles that are nearly tight and have only two fractional arcs. The relaxation
holds few such rows, since most have a dual of 0. They are found by joining two fractional arcs with
shortest paths, in which an arc is as long as its reversal plus its distance from 0 and 1. That is
what a {0, ½} cut loses by having the arc in a row.
"""

from functools import partial

import numpy as np

from kemeny.mip.formulation import ONE, Formulation
from kemeny.mip.rows import NO_ROWS, ConstraintMatrix, starts_of
from kemeny.mip.separation import Point, ViolatedRows
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, distinct, transposed
from kemeny.utils.jit import draw, helper, kernel, random_state
from kemeny.utils.parallel import together

# Paths from a batch of this many sources are extended at once, which the compiler vectorises.
_SOURCES = 64
# A constant "hop" is added to each arc's length, so that cycles of few arcs are found first: they
# use up less of the arcs' costs. It shrinks from round to round, since it hides slight violations.
_FIRST_HOP = 800
_HOP_SHRINKS = 0.88
# Up to this many arcs, every round follows paths with several backward arcs, on one thread.
_FEW_ARCS = 30_000
_MOST_ARCS_FOR_PATIENCE = 3_000
# Larger graphs are searched in waves of parallel tasks. A task sees the crowding of earlier waves.
_WAVES = _TASKS = 4
_VISITS_PER_CALL = 20_000_000
_PATHS = 3
# Shortest paths crowd onto a few arcs, and rows that share no arcs raise the bound faster. So each
# step of a path is the least crowded of a few arcs, and the path may be longer than the shortest
# by a share of its cycle's violation.
_CHOICES = 8
_LEEWAY = 0.8

# (starts, tails, lengths). The arcs into node v are starts[v]:starts[v + 1], sorted by tail.
_Arcs = tuple[Array, Array, Array]

# The rest are for `tight_cycles`, whose table of paths takes a few bytes for each pair of nodes.
MOST_NODES = 4_000
_MOST_CYCLES = 800_000
_MOST_JOINED = 30_000
_FEWEST_FOR_THREADS = 3_000
# In fractions of ONE: a joined arc's least distance from 0 and 1, and the most that a row may lose.
_FRACTIONAL = ONE // 5
_MOST_LOST = 2 * ONE // 5
# Added to each arc, so that paths are short and have no node twice.
_HOP = ONE // 200
_LONGEST_CYCLE = 8
# A path is one integer: these low bits index its last arc, and the high bits hold its length.
_ARC_BITS = 12


@helper
def _shortest_paths(graph: _Arcs, first: int, sweeps: int, distance: Array, seen: Array) -> None:
    """Set ``distance[v, s]`` from node ``first + s`` to v, up to ONE, by Bellman and Ford's method.

    Each sweep follows paths with one more backward arc. A cycle is found from its first node, so
    earlier nodes are left out. ``seen[v]`` is the sweep in which v's row last changed, or -1.
    """
    starts, tails, lengths = graph
    size, farthest = len(seen), first
    for v in range(size):
        seen[v] = -1
    for v in range(first, min(size, first + _SOURCES)):
        for s in range(_SOURCES):
            distance[v, s] = 0 if v == first + s else ONE
        seen[v] = 0
        if starts[v] < starts[v + 1]:
            farthest = max(farthest, tails[starts[v + 1] - 1])
    best = np.empty(_SOURCES, np.int16)
    for sweep in range(sweeps):
        changed = False
        for v in range(first, size if sweep < sweeps - 1 else farthest + 1):
            for s in range(_SOURCES):
                best[s] = ONE
            reached = False
            for arc in range(np.uint64(starts[v]), np.uint64(starts[v + 1])):
                u, length = np.uint32(tails[arc]), lengths[arc]
                if length < ONE and seen[u] >= (sweep if u < v else max(0, sweep - 1)):
                    reached = True
                    for s in range(_SOURCES):
                        best[s] = min(best[s], np.int16(distance[u, s] + length))
            if not reached:
                continue
            if seen[v] < 0:
                for s in range(_SOURCES):
                    distance[v, s] = ONE
            shorter = False
            for s in range(_SOURCES):
                shorter |= best[s] < distance[v, s]
                distance[v, s] = min(best[s], distance[v, s])
            if shorter:
                seen[v], changed = sweep, True
        if sweep and not changed:
            return


@helper
def _last_arc(
    graph: _Arcs,
    distance: Array,
    seen: Array,
    crowding: Array,
    source: int,
    node: int,
    detour: int,
    state: Array,
) -> int:
    """The last arc of a path from ``source`` to ``node``, chosen to avoid crowded arcs.

    The path is at most ``detour`` longer than the shortest, which `_shortest_paths` has found.
    """
    starts, tails, lengths = graph
    lane, first, after = source % _SOURCES, starts[node], starts[node + 1]
    shortest, arc, above = int(distance[node, lane]), first, after - 1
    while arc < above:  # bisect for the arc from the source itself
        middle = (arc + above) // 2
        arc, above = (middle + 1, above) if tails[middle] < source else (arc, middle)
    if tails[arc] == source and lengths[arc] + crowding[arc] <= shortest + detour:
        return int(arc)
    arc, chosen, least, choices = arc + draw(state, after - arc), -1, 1 << 62, 0
    for _ in range(after - first):
        tail = np.uint32(tails[np.uint64(arc)])
        if seen[tail] >= 0:
            length = distance[tail, lane] + lengths[np.uint64(arc)]
            # Each step comes nearer to the source, so the path ends and has no node twice.
            if length <= shortest + detour and distance[tail, lane] < shortest:
                if length + crowding[arc] < least:
                    chosen, least = arc, length + crowding[arc]
                choices += 1
                if choices == _CHOICES or least == shortest:
                    break
        arc = arc + 1 if arc + 1 < after else first
    return chosen


@kernel
def _short_cycles(
    graph: _Arcs,
    batches: Array,
    sweeps: int,
    crowding: Array,
    found: Array,
    ends: Array,
    state: Array,
) -> int:
    """Find violated cycles through the backward arcs into the batches' sources. Returns how many.

    Their arcs are written to ``found``, cycle c up to ``ends[c + 1]``. Each cycle's violation is
    shared among its arcs in ``crowding``, which estimates how much the new rows will lengthen them.
    ``batches`` has the first node of each batch of `_SOURCES` consecutive sources.
    """
    starts, tails, lengths = graph
    size, count = len(starts) - 1, 0
    distance, seen = np.empty((size, _SOURCES), np.int16), np.empty(size, np.int32)
    for first in batches:
        _shortest_paths(graph, first, sweeps, distance, seen)
        for source in range(first, min(size, first + _SOURCES)):
            lane = source - first
            for closing in range(starts[source], starts[source + 1]):
                if tails[closing] < source or seen[tails[closing]] < 0:
                    continue
                violation = ONE - np.int64(distance[tails[closing], lane]) - lengths[closing]
                for _ in range(_PATHS):
                    at, node, detour = ends[count], tails[closing], int(_LEEWAY * violation)
                    if violation <= crowding[closing] or at + size > len(found):
                        break
                    found[at] = closing
                    while node != source:
                        arc = _last_arc(
                            graph, distance, seen, crowding, source, node, detour, state
                        )
                        detour -= int(
                            distance[tails[arc], lane] + lengths[arc] - distance[node, lane]
                        )
                        at += 1
                        found[at], node = arc, tails[arc]
                    for entry in range(ends[count], at + 1):
                        crowding[found[entry]] += violation // (at + 1 - ends[count])
                    count += 1
                    ends[count] = at + 1
    return count


@helper
def _precedes(pull: Array, node: int, other: int) -> bool:
    """Whether a node comes first in the heap: by least pull, and then by greatest number."""
    return bool(pull[node] < pull[other] or (pull[node] == pull[other] and node > other))


@helper
def _sift_up(heap: Array, place: Array, pull: Array, node: int) -> None:
    """Restore the heap after a node's pull has fallen."""
    at = place[node]
    while at and _precedes(pull, node, heap[(at - 1) >> 1]):
        parent = heap[(at - 1) >> 1]
        heap[at], place[parent], at = parent, at, (at - 1) >> 1
    heap[at], place[node] = node, at


@kernel
def _fill_from_last(starts: Array, tails: Array, weights: Array, ranks: Array) -> None:
    """Write the ranks of `greedy_order`. A node's pull is its arcs' weight to unplaced nodes."""
    size = len(ranks)
    pull, heap, place = np.zeros(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    for arc in range(len(tails)):
        pull[tails[arc]] += weights[arc]
    for at in range(size):
        place[size - 1 - at] = at
        _sift_up(heap, place, pull, size - 1 - at)
    for left in range(size - 1, -1, -1):
        node, last, at = heap[0], heap[left], 0
        ranks[node] = left + 1
        while 2 * at + 1 < left:  # move the hole at the top down to a leaf
            one, other = heap[2 * at + 1], heap[min(2 * at + 2, left - 1)]
            child = other if _precedes(pull, other, one) else one
            heap[at], place[child], at = child, at, place[child]
        place[last] = at
        _sift_up(heap, place, pull, last)
        for arc in range(starts[node], starts[node + 1]):
            if not ranks[tails[arc]]:
                pull[tails[arc]] -= weights[arc]
                _sift_up(heap, place, pull, int(tails[arc]))


def greedy_order(starts: Array, tails: Array, weights: Array) -> Array:
    """Ranks from 1 of an order with little backward weight, and none if the graph is acyclic.

    The last free place goes to the node with the least weight on its arcs to unplaced nodes.
    The arcs into node v are ``starts[v]:starts[v + 1]``.
    """
    ranks = np.zeros(len(starts) - 1, np.int64)
    _fill_from_last.sized(len(ranks))(starts, tails, weights.astype(np.int64, copy=False), ranks)
    return ranks


class ArcSeparator:
    """A `Separator` for a graph whose int32 arcs are sorted by head, and then by tail.

    An arc's variable is 1 if the end with the lower number is ahead.
    """

    def __init__(self, size: int, tails: Array, heads: Array) -> None:
        self._size, self._tails, self._heads = size, tails, heads
        self._starts = heads.searchsorted(np.arange(size + 1, dtype=np.int32))
        self._forward = tails < heads
        self.variable_count = len(tails)
        # In a small graph, separating a row again takes longer than keeping it with a dual of 0.
        self.patience = 20 if len(tails) <= _MOST_ARCS_FOR_PATIENCE else 2
        self._batches = np.arange(0, size, _SOURCES)

    @property
    def visits(self) -> int:
        """The least number of arcs that a round of separation scans, over all its sources."""
        farthest = np.arange(self._size)
        np.maximum.at(farthest, self._heads, self._tails)
        after = np.maximum.reduceat(farthest, self._batches) + 1
        return int((self._starts[after] - self._starts[self._batches]).sum())

    def to_activate(self, variables: Array) -> tuple[Array, Array, Array]:
        variables = distinct(variables)
        return variables, self.columns(variables), self._forward[variables]

    def columns(self, variables: Array) -> Array:
        """The objective's column of each arc."""
        return variables.astype(np.int64)

    def violated(
        self, point: Point, rounds: int, rng: np.random.Generator, run: Run
    ) -> ViolatedRows:
        lengths, hop = self._lengths(point), max(1, int(_FIRST_HOP * _HOP_SHRINKS**rounds))
        # In a large graph most violated cycles have one backward arc, and one sweep finds those.
        sweeps = 8 if self.variable_count <= _FEW_ARCS else 3 if rounds % 4 == 3 else 1
        rows = self._cycles(lengths + hop, sweeps, rng, run)
        if not rows.size:
            # Only an exhaustive search can show that no cycle is violated.
            rows = self._cycles(lengths + 1, self._size, rng, run)
        short = rows.lengths == 3
        return ViolatedRows(rows.take(short), rows.take(~short))

    def nearly_tight(self, point: Point, rng: np.random.Generator, run: Run) -> ConstraintMatrix:
        if self._size > MOST_NODES:
            return NO_ROWS
        graph = self._starts, self._tails, self._heads
        return self._rows(*tight_cycles(*graph, self._lengths(point), rng, run))

    def rounded(self, point: Point) -> Array:
        """Sort keys of an order that follows the arcs which the point mostly keeps."""
        return greedy_order(self._starts, self._tails, (ONE - 2 * self._lengths(point)).clip(0))

    def _cycles(
        self, lengths: Array, sweeps: int, rng: np.random.Generator, run: Run
    ) -> ConstraintMatrix:
        size, arcs = self._size, self.variable_count
        graph, crowding = (self._starts, self._tails, lengths), np.zeros(arcs, np.int32)
        per_call = 1 + _VISITS_PER_CALL // (arcs * min(sweeps, 8) + size)
        cycles = [(np.zeros(0, np.int32), np.zeros(0, np.int64))]

        def search(batches: Array, own: Array, state: Array) -> list[tuple[Array, Array]]:
            parts = []
            for at in range(0, len(batches), per_call):
                some = batches[at : at + per_call]
                closing = (
                    self._starts[np.minimum(some + _SOURCES, size)] - self._starts[some]
                ).sum()
                found = np.empty(8 * _PATHS * closing + size, np.int32)
                ends = np.zeros(_PATHS * closing + 1, np.int64)
                if not run.expired():
                    count = _short_cycles.sized(size)(graph, some, sweeps, own, found, ends, state)
                    parts.append((found[: ends[count]].copy(), np.diff(ends[: count + 1])))
            return parts

        waves, tasks = (1, 1) if arcs <= _FEW_ARCS else (_WAVES, _TASKS)
        for wave in range(waves):
            copies = [crowding.copy() for _ in range(tasks)]
            shares = (self._batches[wave + waves * task :: waves * tasks] for task in range(tasks))
            searches = [
                partial(search, batches, own, random_state(rng))
                for batches, own in zip(shares, copies, strict=True)
            ]
            for parts in together(searches, run.threads):
                cycles += parts
            crowding += sum(own - crowding for own in copies)
        return self._rows(*map(np.concatenate, zip(*cycles, strict=True)))

    def _lengths(self, point: Point) -> Array:
        lengths = np.zeros(self.variable_count, np.int16)
        reversed_by = np.abs(point.values - self._forward[point.variables])
        lengths[point.variables] = np.rint(reversed_by * ONE)
        return lengths

    def _rows(self, arcs: Array, lengths: Array) -> ConstraintMatrix:
        """A row for each cycle, which has the next ``lengths[c]`` of the ``arcs``.

        The row says that 1 - x over its forward arcs and x over the others add up to 1 or more.
        """
        starts, forward = starts_of(lengths), self._forward[arcs]
        lower = 1 - np.add.reduceat(forward, starts[:-1], dtype=np.int64)
        signs = 1 - 2 * forward.astype(np.int8)
        return ConstraintMatrix.at_least(starts, arcs, signs, lower, self.variable_count)


class CycleSeparator(ArcSeparator):
    """A `Separator` for a strict formulation, with an arc i → j where i ahead of j is cheaper.

    A pair whose two orders cost the same has no arc, and so no variable.
    """

    def __init__(self, formulation: Formulation) -> None:
        heads, tails = [], []
        for rows, ahead, behind, _ in formulation.problem.strips():
            head, tail = np.nonzero(behind < ahead)
            heads.append((head + rows.start).astype(np.int32))
            tails.append(tail.astype(np.int32))
        super().__init__(formulation.size, np.concatenate(tails), np.concatenate(heads))

    def columns(self, variables: Array) -> Array:
        tails, heads = self._tails[variables].astype(np.int64), self._heads[variables]
        columns: Array = np.minimum(tails, heads) * self._size + np.maximum(tails, heads)
        return columns


@kernel
def _all_paths(starts: Array, tails: Array, lengths: Array, paths: Array) -> None:
    """Shorten the path from u to v in ``paths[v, u]``, for all pairs, by one Bellman–Ford sweep.

    An entry holds the path's length, and in its lowest `_ARC_BITS` bits its last arc into v.
    """
    best = np.empty(len(paths), np.int32)
    for v in range(len(paths)):
        best[:] = paths[v]
        for arc in range(starts[v], starts[v + 1]):
            if lengths[arc] < _MOST_LOST:
                step = np.int32(np.int64(lengths[arc]) << _ARC_BITS | arc - starts[v])
                through = paths[tails[arc]]
                for u in range(len(best)):
                    path = np.int32(np.int32(through[u] & -(1 << _ARC_BITS)) + step)
                    best[u] = min(best[u], path)
        paths[v] = best


@kernel
def _join(
    graph: tuple[Array, Array, Array],
    joined: tuple[Array, Array, Array, Array],
    order: Array,
    from_to: Array,
    found: Array,
    ends: Array,
) -> int:
    """Write nearly tight cycles through two ``joined`` arcs, one from ``order``. Returns how many.

    The joined arcs into node v are ``firsts[v]:firsts[v + 1]``, and ``from_to`` is ``paths``
    transposed. The arcs of cycle c go to ``found[ends[c]:ends[c + 1]]``.
    """
    (starts, tails, paths), (firsts, arcs, heads, reversals) = graph, joined
    own_tails, count, seen, stamp = tails[arcs], 0, np.zeros(len(paths), np.int64), 0
    for i in order:
        onward, back = from_to[heads[i]], paths[own_tails[i]]
        for head in range(heads[i]):
            room = _MOST_LOST - (back[head] >> _ARC_BITS)
            for j in range(firsts[head], firsts[head + 1] if room > 0 else 0):
                slack = max(reversals[i] + reversals[j] - ONE, 0)
                if (onward[np.uint32(own_tails[j])] >> _ARC_BITS) + slack >= room:
                    continue
                at, stamp, simple = ends[count], stamp + 1, True
                for one, other in ((np.int64(i), np.int64(j)), (np.int64(j), np.int64(i))):
                    found[at], node, at = arcs[one], own_tails[one], at + 1
                    while simple:
                        simple = seen[node] != stamp and at - ends[count] < _LONGEST_CYCLE
                        seen[node] = stamp
                        if node == heads[other] or not simple:
                            break
                        found[at] = starts[node] + paths[node, heads[other]] % (1 << _ARC_BITS)
                        node, at = tails[found[at]], at + 1
                if simple:
                    count += 1
                    ends[count] = at
                if count == len(ends) - 1:
                    return count
    return count


def tight_cycles(
    starts: Array, tails: Array, heads: Array, reversals: Array, rng: np.random.Generator, run: Run
) -> tuple[Array, Array]:
    """Find nearly tight cycles. Returns their arcs, cycle after cycle, and how many each has.

    The arcs into node v are ``starts[v]:starts[v + 1]``. ``reversals`` says how far the point
    reverses each arc, in fractions of ONE.
    """
    size, offsets = len(starts) - 1, np.minimum(reversals, ONE - reversals)
    arcs = np.sort(rng.permutation(np.flatnonzero(offsets > _FRACTIONAL))[:_MOST_JOINED])
    paths = np.full((size, size), ONE << _ARC_BITS, np.int32)
    np.fill_diagonal(paths, 0)
    _all_paths.sized(size)(starts, tails, reversals + offsets + _HOP, paths)
    joined = arcs.searchsorted(starts), arcs, heads[arcs], reversals[arcs].astype(np.int32)
    most, from_to = min(_MOST_CYCLES // _TASKS, len(arcs) ** 2 // 2 + 1), transposed(paths)

    def through(some: Array) -> tuple[Array, Array]:
        found, ends = np.empty((most + 1) * _LONGEST_CYCLE, np.int32), np.zeros(most + 1, np.int64)
        count = _join.sized(size)((starts, tails, paths), joined, some, from_to, found, ends)
        return found[: ends[count]], np.diff(ends[: count + 1])

    batches = np.array_split(rng.permutation(len(arcs)), _TASKS)
    threads = run.threads if len(arcs) > _FEWEST_FOR_THREADS else 1
    found, lengths = zip(
        *together([partial(through, one) for one in batches], threads), strict=True
    )
    return np.concatenate(found), np.concatenate(lengths)
