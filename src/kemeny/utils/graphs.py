"""Directed graphs: sparse ones as lists of arcs, and dense ones as rows of bits.

A row of bits is a Python integer. Finding components then takes O(m) big-integer steps, where a
graph library would build a hundred million objects at 10,000 nodes.
"""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from kemeny.utils import clock
from kemeny.utils.arrays import EXACT_FLOAT, Array, as_integers

# From this many arcs on, SciPy's counting sort is worth its import.
_MANY_ARCS = 1_000_000


class Arcs(NamedTuple):
    """Weighted arcs between nodes that are numbered from 0."""

    tails: Array
    heads: Array
    weights: Array

    @classmethod
    def from_matrix(cls, matrix: Array) -> "Arcs":
        """An arc from row to column for each cell that is not zero."""
        tails, heads = np.nonzero(matrix)
        return cls(tails.astype(np.int32), heads.astype(np.int32), matrix[tails, heads])

    def matrix(self, size: int, dtype: Any) -> Array:
        """The inverse of `from_matrix`. Parallel arcs add up."""
        matrix = np.zeros((size, size), dtype)
        np.add.at(matrix, (self.tails, self.heads), self.weights.astype(dtype))
        return matrix

    def where(self, mask: Array) -> "Arcs":
        """The arcs that a mask chooses."""
        return self if mask.all() else Arcs(*(part[mask] for part in self))

    def reversed(self) -> "Arcs":
        """Every arc turned round."""
        return Arcs(self.heads, self.tails, self.weights)

    def undirected(self) -> "Arcs":
        """Every arc turned so that it runs from its lower node to its higher."""
        tails, heads, weights = self
        return Arcs(np.minimum(tails, heads), np.maximum(tails, heads), weights)

    def joined(self, *others: "Arcs") -> "Arcs":
        """These arcs, followed by the others."""
        return Arcs(*map(np.concatenate, zip(self, *others, strict=True)))

    def among(self, nodes: Array, size: int) -> "Arcs":
        """The subgraph on some of the ``size`` nodes, which are renumbered in the order given."""
        numbers = renumbering(nodes, size)
        arcs = Arcs(numbers[self.tails], numbers[self.heads], self.weights)
        return arcs.where((arcs.tails >= 0) & (arcs.heads >= 0))

    def summed(self) -> "Arcs":
        """Parallel arcs merged, sorted by tail and head, without those of weight zero.

        The sums do not depend on the order of the arcs, and sums of decimals are exact.
        """
        weights = self.weights
        exact = as_integers(weights) if weights.dtype.kind == "f" else None
        if exact is not None and exact[0].sum(dtype=float) < EXACT_FLOAT:
            whole, unit = self._replace(weights=exact[0]).summed(), exact[1]
            return whole._replace(weights=whole.weights * float(unit.numerator) / unit.denominator)
        if weights.dtype.kind == "f":
            order = np.lexsort((weights, self.heads, self.tails))
            tails, heads, weights = (part[order] for part in self)
        elif len(weights) < _MANY_ARCS:
            order = (self.tails.astype(np.int64) << 32 | self.heads).argsort()
            tails, heads, weights = (part[order] for part in self)
        else:
            size = int(max(self.tails.max(), self.heads.max())) + 1
            cells = self.to_scipy(size).tocsr().tocoo()
            return Arcs(cells.row, cells.col, cells.data).where(cells.data != 0)
        starts = np.flatnonzero(np.diff(tails, prepend=-1) | np.diff(heads, prepend=-1))
        sums = np.add.reduceat(weights, starts)
        return Arcs(tails[starts], heads[starts], sums).where(sums != 0)

    def to_scipy(self, size: int) -> Any:
        """The arcs as a sparse matrix of SciPy, which takes half a second to import."""
        with clock.paused():
            from scipy.sparse import coo_array
        return coo_array((self.weights, (self.tails, self.heads)), (size, size))

    def components(self, size: int, connection: Literal["weak", "strong"]) -> list[Array]:
        """The nodes of each connected component. No arc leads to an earlier component."""
        from scipy.sparse.csgraph import connected_components

        # SciPy numbers strong components as it finishes them, so those of the reverse are in order.
        labels = connected_components(self.reversed().to_scipy(size), connection=connection)[1]
        assert (labels[self.tails] <= labels[self.heads]).all()
        return np.split(labels.argsort(kind="stable"), np.bincount(labels).cumsum())[:-1]


def renumbering(chosen: Array, size: int) -> Array:
    """For each index below ``size``, its place in ``chosen``, or -1."""
    numbers = np.full(size, -1, np.int32)
    numbers[chosen] = np.arange(len(chosen))
    return numbers


def bit_rows(arcs: Array) -> list[int]:
    """Each row of a boolean matrix as the bits of an integer."""
    packed = np.packbits(arcs, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def strong_components(forward: list[int], backward: list[int]) -> list[list[int]]:
    """Kosaraju's strongly connected components, sorted so that no arc leads to an earlier one.

    Bit j of ``forward[i]`` is an arc from i to j, and ``backward`` is the reversed graph.
    """
    last_first = [node for tree in _search(forward, range(len(forward))[::-1]) for node in tree]
    return [sorted(tree) for tree in _search(backward, last_first[::-1])]


def _search(arcs: list[int], roots: range | list[int]) -> Iterator[list[int]]:
    """The trees of a depth-first search, each as its nodes in postorder."""
    unseen = (1 << len(arcs)) - 1
    for root in roots:
        if not unseen >> root & 1:
            continue
        unseen ^= 1 << root
        path, finished = [root], []
        while path:
            if onward := arcs[path[-1]] & unseen:
                path.append(onward.bit_length() - 1)
                unseen ^= 1 << path[-1]
            else:
                finished.append(path.pop())
        yield finished


def shortest_path(weights: Array, start: int, end: int) -> list[int]:
    """The widest of the paths with fewest arcs, as nodes; [] if none. Weight 0 means no arc."""
    previous = np.full(len(weights), -1)
    previous[start] = start
    front, widths = np.array([start]), np.array([weights.max()])
    while len(front) and previous[end] < 0:
        through = np.minimum(widths[:, None], weights[front])
        reached = np.flatnonzero(through.any(axis=0) & (previous < 0))
        previous[reached] = front[through[:, reached].argmax(axis=0)]
        front, widths = reached, through[:, reached].max(axis=0)
    path = [end] if previous[end] >= 0 else []
    while path and path[-1] != start:
        path.append(int(previous[path[-1]]))
    return path[::-1]
