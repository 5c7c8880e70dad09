"""{0, ½} cuts (Caprara and Fischetti, 1996), which include the Möbius ladders.

Add up some rows, make every coefficient even with the bounds 0 <= x <= 1, halve, and round the
right side up. That is valid for any choice of rows; the search only decides which are violated.
It looks for short odd cycles in a graph whose nodes are variables and whose edges are rows.
"""

import heapq

import numpy as np

from kemeny.model.rows import Rows
from kemeny.solvers.protocol import Run
from kemeny.support.arrays import Array
from kemeny.support.jit import helper, kernel

WIDTH = 48
# A cut is violated by (1 - the length of its cycle) / 2.
_LONGEST = 0.9
# Added to each edge, so that of two equally violated cuts the sparser is found.
_HOP = 0.01
_FRACTIONAL = 0.02
_MOST_VISITS = 600
_MOST_SOURCES = 1_000
_SOURCES_PER_CALL = 100


@helper
def _odd_cycle(
    source: int, graph: tuple[Array, Array, Array, Array, Array], tree: Array, distance: Array
) -> list[int]:
    """The edges of a short odd cycle near a node, by Dijkstra's search. Empty if there is none."""
    visit, settled, parity, parent = tree[0], tree[1], tree[2], tree[3]
    starts, arcs, ends, lengths, odd = graph
    heap = [(0.0, source)]
    visit[source], distance[source], parity[source], parent[source] = source, 0.0, 0, -1
    shortest, closing = _LONGEST, -1
    for _ in range(_MOST_VISITS):
        if not heap or 2 * heap[0][0] >= shortest:
            break
        reached, node = heapq.heappop(heap)
        if settled[node] == source:
            continue
        settled[node] = source
        for arc in range(starts[node], starts[node + 1]):
            edge = arcs[arc]
            other, length = ends[edge, 0] + ends[edge, 1] - node, reached + lengths[edge]
            if settled[other] == source:
                closes = parity[other] != parity[node] ^ odd[edge]
                if closes and length + distance[other] < shortest:
                    shortest, closing = length + distance[other], edge
            elif visit[other] != source or length < distance[other]:
                visit[other], distance[other], parent[other] = source, length, edge
                parity[other] = parity[node] ^ odd[edge]
                heapq.heappush(heap, (length, other))
    edges = [closing]
    if closing < 0:
        return edges[:0]
    one, other = ends[closing, 0], ends[closing, 1]
    while one != other:
        if distance[one] < distance[other]:
            one, other = other, one
        edges.append(parent[one])
        one = ends[parent[one], 0] + ends[parent[one], 1] - one
    return edges


@kernel
def _cuts(
    columns: Array,
    coefficients: Array,
    lower: Array,
    x: Array,
    sources: Array,
    graph: tuple[Array, Array, Array, Array, Array],
    cut_columns: Array,
    cut_coefficients: Array,
    cut_lower: Array,
    summed: Array,
) -> int:
    """Write the violated cut of each source's cycle. Edge e is row e // 3."""
    tree = np.full((4, len(x)), -1, np.int64)
    total, distance = np.zeros(len(x), np.int64), np.zeros(len(x))
    count = 0
    for source in sources:
        edges = _odd_cycle(source, graph, tree, distance)
        bound = 0
        for edge in edges:
            bound += lower[edge // 3]
            for entry in range(columns.shape[1]):
                total[columns[edge // 3, entry]] += coefficients[edge // 3, entry]
        width, activity, fits = 0, 0.0, True
        for edge in edges:
            for column in columns[edge // 3]:
                coefficient, total[column] = total[column], 0
                if coefficient % 2:
                    coefficient += 1 if x[column] < 0.5 else -1
                    bound -= 0 if x[column] < 0.5 else 1
                if coefficient and (width == WIDTH or abs(coefficient) > 100):
                    fits = False
                elif coefficient:
                    cut_columns[count, width] = column
                    cut_coefficients[count, width] = coefficient // 2
                    activity += coefficient // 2 * x[column]
                    width += 1
        cut_lower[count] = (bound + 1) // 2
        if (
            fits
            and len(edges) <= 2 * WIDTH
            and width
            and activity < cut_lower[count] - (1 - _LONGEST) / 2
        ):
            cut_columns[count, width:] = cut_columns[count, 0]
            cut_coefficients[count, width:] = 0
            for at in range(len(edges)):
                summed[count, at] = edges[at] // 3
            count += 1
    return count


def odd_cycle_cuts(
    rows: Rows, x: Array, items: int, rng: np.random.Generator, run: Run
) -> tuple[Rows, Array]:
    """Cuts that x violates, made from the transitivity rows of so many items."""
    values = x[rows.columns]
    nearest = np.rint(values)
    offsets = np.abs(values - nearest) * (rows.coefficients != 0)
    slack = np.maximum((rows.coefficients * values).sum(axis=1) - rows.lower, 0)
    parity = ((rows.coefficients * nearest).sum(axis=1).astype(np.int64) - rows.lower) % 2
    # A row gives three edges: each joins two of its variables, and rounds the third off.
    ends = rows.columns[:, [[1, 2], [0, 2], [0, 1]]].reshape(-1, 2).astype(np.int64)
    lengths = (slack[:, None] + offsets + _HOP).ravel()
    fractional = (offsets[:, [[1, 2], [0, 2], [0, 1]]] > _FRACTIONAL).all(axis=2).ravel()
    edges = np.flatnonzero(fractional & (lengths < _LONGEST))

    tails = ends[edges].ravel()
    arcs = np.repeat(edges, 2)[tails.argsort(kind="stable")]
    degrees = np.bincount(tails, minlength=len(x))
    starts = np.concatenate([[0], degrees.cumsum()])
    sources = rng.permutation(np.flatnonzero(degrees > 1))[:_MOST_SOURCES]
    shape = (len(sources), WIDTH)
    cuts = Rows(np.zeros(shape, np.int32), np.zeros(shape, np.int8), np.zeros(len(sources), int))
    graph = (starts, arcs, ends, lengths, parity.repeat(3))
    count, summed = 0, np.full((len(sources), 2 * WIDTH), -1)
    for first in range(0, len(sources), _SOURCES_PER_CALL):
        some = sources[first : first + _SOURCES_PER_CALL]
        found = _cuts.sized(items)(
            *rows, x, some, graph, *cuts.take(slice(count, None)), summed[count:]
        )
        count += found
        if not found or run.expired():
            break
    return cuts.take(slice(count)), summed[:count]
