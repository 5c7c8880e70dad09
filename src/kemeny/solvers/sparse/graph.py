"""A weighted directed graph as arrays of arcs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from kemeny.mip.cycle_separation import ArcSeparator, greedy_order
from kemeny.mip.formulation import BinaryObjective
from kemeny.mip.incumbent import Incumbent
from kemeny.mip.root_node import RootNode
from kemeny.mip.rows import starts_of
from kemeny.utils.arrays import Array
from kemeny.utils.jit import kernel


class Adjacency(NamedTuple):
    """The arcs at each node, and the nodes at their other ends.

    Those into v are the entries ``starts[2v]:starts[2v + 1]``, and those out of v follow them.
    """

    starts: Array
    neighbours: Array
    arcs: Array


@dataclass(frozen=True, eq=False)
class Digraph:
    """Distinct arcs with positive int64 weights, sorted by head and then by tail."""

    size: int
    tails: Array
    heads: Array
    weights: Array

    @classmethod
    def of(cls, size: int, tails: Array, heads: Array, weights: Array) -> Self:
        """Build the graph from arcs in any order. The weights of repeated arcs add up."""
        ends = heads.astype(np.int32, copy=False), tails.astype(np.int32, copy=False)
        return cls._from_matrix(sparse.csr_array((weights, ends), (size, size), np.int64))

    @classmethod
    def _from_matrix(cls, matrix: Any) -> Self:
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        size = matrix.shape[0]
        heads = np.arange(size, dtype=np.int32).repeat(np.diff(matrix.indptr))
        return cls(size, matrix.indices.astype(np.int32, copy=False), heads, matrix.data)

    @property
    def arc_count(self) -> int:
        return len(self.weights)

    @cached_property
    def starts(self) -> Array:
        """The arcs into node v are ``starts[v]:starts[v + 1]``."""
        return self.heads.searchsorted(np.arange(self.size + 1, dtype=np.int32))

    @property
    def _matrix(self) -> Any:
        """A row for each head and a column for each tail."""
        entries = self.weights, self.tails, self.starts.astype(np.int32)
        return sparse.csr_array(entries, (self.size, self.size))

    @cached_property
    def adjacency(self) -> Adjacency:
        degrees = [np.diff(self.starts), np.bincount(self.tails, minlength=self.size)]
        starts = starts_of(np.column_stack(degrees).ravel())
        neighbours, arcs = np.empty((2, 2 * self.arc_count), np.int32)
        _list_arcs.sized(self.size)(self.tails, self.heads, starts.copy(), neighbours, arcs)
        return Adjacency(starts, neighbours, arcs)

    def backward(self, keys: Array) -> Array:
        """Which arcs lead from a greater key to a smaller one."""
        backward: Array = keys[self.tails] > keys[self.heads]
        return backward

    def cost(self, ranks: Array) -> int:
        """The weight of the backward arcs of a strict order."""
        return int(self.weights.compress(self.backward(ranks)).sum())

    def net_losses(self) -> Array:
        """The weight into each node, less the weight out of it."""
        return sums(self.heads, self.weights, self.size) - sums(self.tails, self.weights, self.size)

    def with_only(self, kept: Array) -> "Digraph":
        """The same nodes, and the arcs that this mask or these indices select."""
        return Digraph(self.size, self.tails[kept], self.heads[kept], self.weights[kept])

    def between(self, first: int, after: int) -> "Digraph":
        """The graph of the nodes ``first:after``, which no arc may join to the others."""
        if after - first == self.size:
            return self
        arcs = slice(self.starts[first], self.starts[after])
        tails, heads = self.tails[arcs] - first, self.heads[arcs] - first
        return Digraph(after - first, tails, heads, self.weights[arcs])

    def renumbered(self, numbers: Array) -> "Digraph":
        """The graph with ``numbers[v]`` in place of each node v. Equal numbers merge nodes."""
        size, numbers = int(numbers.max(initial=-1)) + 1, numbers.astype(np.int32)
        return Digraph.of(size, numbers[self.tails], numbers[self.heads], self.weights)

    def netted(self) -> tuple["Digraph", int]:
        """The graph without loops, and with one arc for the difference of two opposite ones.

        Also returns what every order pays on top: the loops, and the lighter of two opposite arcs.
        """
        margins = self._matrix - self._matrix.T
        np.maximum(margins.data, 0, out=margins.data)
        netted = Digraph._from_matrix(margins)
        loops = int(self.weights[self.tails == self.heads].sum())
        return netted, loops + (int(self.weights.sum()) - loops - int(netted.weights.sum())) // 2

    def components(self, connection: str = "strong") -> Array:
        """The number of each node's strongly or weakly connected component."""
        labels: Array = csgraph.connected_components(self._matrix, connection=connection)[1]
        return labels

    def greedy_order(self) -> Array:
        """Ranks that are topological if the graph is acyclic, with low nodes first where free."""
        return greedy_order(self.starts, self.tails, self.weights)

    @cached_property
    def separator(self) -> ArcSeparator:
        return ArcSeparator(self.size, self.tails, self.heads)

    def root_node(self, incumbent: Incumbent) -> RootNode:
        """The root node of branch and cut. The graph's nodes should be numbered in a good order."""
        return RootNode(ArcObjective(self), self.separator, incumbent)


class ArcObjective(BinaryObjective):
    """The backward weight of a graph, over the variables of an `ArcSeparator`."""

    def __init__(self, graph: Digraph) -> None:
        self.size, self._graph = graph.size, graph

    def coefficients(self, columns: Array) -> Array:
        graph = self._graph
        return np.where(graph.tails[columns] < graph.heads[columns], -1, 1) * graph.weights[columns]

    @cached_property
    def step(self) -> int:
        return int(np.gcd.reduce(self._graph.weights))


def sums(groups: Array, values: Array, count: int) -> Array:
    """The sum of the values in each group. Unlike ``np.bincount``, it is exact in int64."""
    totals = np.zeros(count, np.int64)
    np.add.at(totals, groups, values)
    return totals


@kernel
def _list_arcs(tails: Array, heads: Array, free: Array, neighbours: Array, arcs: Array) -> None:
    """Enter each arc in its two lists. ``free`` is the next free entry of each list."""
    for arc in range(len(tails)):
        into, out_of = 2 * heads[arc], 2 * tails[arc] + 1
        neighbours[free[into]], arcs[free[into]] = tails[arc], arc
        neighbours[free[out_of]], arcs[free[out_of]] = heads[arc], arc
        free[into] += 1
        free[out_of] += 1
