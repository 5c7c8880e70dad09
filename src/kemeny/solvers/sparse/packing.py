"""A lower bound from a greedy packing of cycles.

Every order has a backward arc on each cycle. So the least weight on a cycle can be added to the
bound and taken off all its arcs, and this can be repeated with the weights that are left.
"""

from functools import partial

import numpy as np

from kemeny.problem.run import Run
from kemeny.solvers.sparse.graph import Digraph
from kemeny.utils.arrays import Array
from kemeny.utils.jit import helper, kernel

# The searches of each pass may scan this many times more arcs than those of the last. So short
# cycles are packed first, which use up less weight.
_FIRST_EFFORT = 64
_EFFORT_GROWS = 4
_SCANS_PER_CALL = 10_000_000
_NO_PATH, _GAVE_UP = -1, -2


@helper
def _meeting_arc(
    adjacency: tuple[Array, ...],
    left: Array,
    source: int,
    target: int,
    effort: int,
    search: int,
    seen: Array,
    via: Array,
    queues: Array,
) -> int:
    """Search breadth first from both ends for a path of arcs with weight left.

    Returns the arc at which the two searches meet. ``via`` then has the arc by which each node was
    reached. ``seen`` holds ``search`` on the target's side, and ``search + 1`` on the source's.
    Without a meeting it returns `_NO_PATH`, or `_GAVE_UP` rather than scan over ``effort`` arcs.
    """
    starts, neighbours, arcs = adjacency
    queues[0, 0], queues[1, 0], seen[target], seen[source] = target, source, search, search + 1
    # For the side that searches now, and for the other: nodes scanned and queued, and arcs scanned.
    side, done, queued, scans = 0, 0, 1, 0
    other_done, other_queued, other_scans = 0, 1, 0
    while done < queued and other_done < other_queued:
        if scans > other_scans:
            side, done, other_done = 1 - side, other_done, done
            queued, other_queued, scans, other_scans = other_queued, queued, other_scans, scans
        at = 2 * queues[side, done] + side
        done, scans = done + 1, scans + starts[at + 1] - starts[at]
        if scans + other_scans > effort:
            return _GAVE_UP
        for entry in range(np.uint64(starts[at]), np.uint64(starts[at + 1])):
            node, arc = np.uint32(neighbours[entry]), np.uint32(arcs[entry])
            if seen[node] != search + side and left[arc] > 0:
                if seen[node] == search + 1 - side:
                    return int(arc)
                seen[node], via[node], queues[side, queued] = search + side, arc, node
                queued += 1
    return _NO_PATH


@kernel
def _pack(
    adjacency: tuple[Array, ...],
    tails: Array,
    heads: Array,
    left: Array,
    effort: int,
    packed: Array,
    closing: Array,
) -> None:
    """Pack cycles through each closing arc, and add their weight to ``packed`` at its head.

    An entry of ``closing`` becomes -1 once no cycle through that arc is left.
    ``left`` is each arc's unused weight, and one search for a cycle scans at most ``effort`` arcs.
    """
    size, search = len(packed), 0
    seen, via, cycle = np.zeros(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    queues = np.empty((2, size), np.int32)
    for index in range(len(closing)):
        arc, middle = closing[index], _NO_PATH
        source, target = heads[arc], tails[arc]
        while left[arc] > 0:
            search += 2
            middle = _meeting_arc(
                adjacency, left, source, target, effort, search, seen, via, queues
            )
            if middle < 0:
                break
            cycle[0], cycle[1], length = arc, middle, 2
            node = tails[middle]
            while node != source:
                cycle[length], node, length = via[node], tails[via[node]], length + 1
            node = heads[middle]
            while node != target:
                cycle[length], node, length = via[node], heads[via[node]], length + 1
            least = left[arc]
            for i in range(length):
                least = min(least, left[cycle[i]])
            for i in range(length):
                left[cycle[i]] -= least
            packed[source] += least
        if middle != _GAVE_UP:
            closing[index] = -1


class CyclePacking:
    """Packs cycles through the backward arcs of a good order; every cycle has such an arc.

    Attributes
    ----------
    packed
        The weight of the cycles, each counted at one of its nodes. Its sum over a strong component
        is a lower bound for that component.
    """

    def __init__(self, graph: Digraph, ranks: Array) -> None:
        self._graph, self._left, self._effort = graph, graph.weights.copy(), _FIRST_EFFORT
        closing = np.flatnonzero(graph.backward(ranks))
        # An arc that spans few nodes has few cycles to choose from, and so chooses first.
        spans = ranks[graph.tails[closing]] - ranks[graph.heads[closing]]
        self._closing = closing[spans.argsort(kind="stable")]
        self.packed = np.zeros(graph.size, np.int64)

    def extend(self, most_effort: float, run: Run) -> None:
        """Pack the cycles that a search finds within ``most_effort`` arcs, while time remains."""
        graph, pack = self._graph, _pack.sized(self._graph.size)
        while len(self._closing) and self._effort <= most_effort:
            arrays = tuple(graph.adjacency), graph.tails, graph.heads, self._left
            through = partial(pack, *arrays, self._effort, self.packed)
            step = 1 + _SCANS_PER_CALL // min(self._effort, graph.arc_count)
            for first in range(0, len(self._closing), step):
                if not run.expired():
                    through(self._closing[first : first + step])
            self._closing = self._closing[self._closing >= 0]
            if run.expired():
                return
            self._effort *= _EFFORT_GROWS
