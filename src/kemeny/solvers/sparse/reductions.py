"""Shrink a graph without changing its least backward weight.

docs/algorithm.md, "Sparse graphs", proves each reduction.
"""

from typing import NamedTuple

import numpy as np

from kemeny.problem.run import Run
from kemeny.solvers.sparse.graph import Digraph, sums
from kemeny.utils.arrays import Array

# A round of contractions costs a pass over all arcs, so it must remove at least this share of them.
_LEAST_GAIN = 0.002


class Step(NamedTuple):
    """How to order a graph's nodes, given an order of the smaller graph that was made from it.

    They are sorted by ``block``, then by the rank of their ``image`` in the smaller graph, and
    then by ``offset``. A node that was deleted has the image -1, and is alone in its block.
    """

    block: Array | int
    image: Array
    offset: Array | int

    def lifted(self, ranks: Array) -> Array:
        size = len(self.image)
        keys = np.broadcast_arrays(self.offset, np.append(ranks, 0)[self.image], self.block)
        lifted = np.empty(size, np.int64)
        lifted[np.lexsort(keys)] = np.arange(size)
        return lifted


class Reduction:
    """A graph with no loops or opposite arcs, reduced for as long as that pays.

    Attributes
    ----------
    graph
        What is left. Each of its arcs is on a cycle.
    component
        The strong component of each of its nodes, numbered from 0.
    original
        The node of the given graph that each of its nodes stands for.
    constant
        An order of ``graph`` lifts to one of the given graph that costs at most this much more.
        The two optima differ by exactly this.
    """

    def __init__(self, graph: Digraph, run: Run) -> None:
        self.graph, self.constant = graph, 0
        self.original = np.arange(graph.size)
        self._steps: list[Step] = []
        self._split()
        while self.graph.size and not run.expired():
            upwards = self._contract(self.graph.tails, self.graph.heads, 1)
            downwards = self._contract(self.graph.heads, self.graph.tails, -1)
            if not upwards and not downwards:
                break
            self._split()

    def lifted(self, ranks: Array) -> Array:
        """Ranks for the given graph's nodes, from ranks for the reduced graph's."""
        for step in reversed(self._steps):
            ranks = step.lifted(ranks)
        return ranks

    def _split(self) -> None:
        """Delete the arcs between strong components, and the nodes that this isolates."""
        graph = self.graph
        self.component = labels = graph.components()
        if not labels.any() and graph.size > 1:
            return
        within = labels[graph.tails] == labels[graph.heads]
        condensation = graph.with_only(~within).renumbered(labels)
        kept = np.bincount(labels)[labels] > 1
        image = np.where(kept, kept.cumsum() - 1, -1)
        self._steps.append(Step(condensation.greedy_order()[labels], image, 0))
        self.graph, self.original = graph.with_only(within).renumbered(image), self.original[kept]
        self.component = np.unique(labels[kept], return_inverse=True)[1]

    def _contract(self, parents: Array, children: Array, side: int) -> bool:
        """Merge nodes into their only predecessor, or successor. Returns whether any were.

        Each arc leads from its entry in ``parents`` to that in ``children``. If a node's only arc
        in weighs at least as much as all its arcs out, some optimum has it right after its parent.
        ``side`` is -1 if the arcs are given reversed, so that the node comes right before.
        """
        graph = self.graph
        arcs = np.flatnonzero((np.bincount(children, minlength=graph.size) == 1)[children])
        onward = sums(parents, graph.weights, graph.size)
        arcs = arcs[graph.weights[arcs] >= onward[children[arcs]]]
        if len(arcs) <= _LEAST_GAIN * graph.arc_count:
            return False
        # Such arcs can form a whole cycle. One of them is then spared, and becomes a loop.
        cycle = graph.with_only(arcs).components()
        on_cycle = np.flatnonzero(cycle[parents[arcs]] == cycle[children[arcs]])
        firsts = np.unique(cycle[parents[arcs[on_cycle]]], return_index=True)[1]
        arcs = np.delete(arcs, on_cycle[firsts])

        root, depth = _roots_and_depths(graph.size, parents[arcs], children[arcs])
        image = ((depth == 0).cumsum() - 1)[root]
        self._steps.append(Step(0, image, side * depth))
        others = np.ones(graph.arc_count, bool)
        others[arcs] = False
        self.graph, paid = graph.with_only(others).renumbered(image).netted()
        self.original, self.constant = self.original[depth == 0], self.constant + paid
        return True


def _roots_and_depths(size: int, parents: Array, children: Array) -> tuple[Array, Array]:
    """Each node's root and depth in the forest of these arcs, by pointer jumping."""
    root, depth = np.arange(size), np.zeros(size, np.int64)
    root[children], depth[children] = parents, 1
    while (above := depth[root]).any():
        root, depth = root[root], depth + above
    return root, depth
