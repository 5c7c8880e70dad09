"""{0, ½} cuts (Caprara and Fischetti, 1996), which include the Möbius ladders.

Add up some rows, make every coefficient even with the bounds 0 <= x <= 1, halve, and round the
right side up. That is valid for any choice of rows; the search only decides which are violated.
It looks for short odd cycles in a graph whose nodes are variables and whose edges are rows.
"""

from typing import NamedTuple

import numpy as np

from kemeny.solvers.branch_and_cut.row_pool import SparseRows, starts_of
from kemeny.solvers.protocol import Run
from kemeny.support.arrays import Array
from kemeny.support.jit import kernel

# A cut is violated by (1 - the length of its cycle) / 2.
_LONGEST = 0.9
# Added to each edge, so that of two equally violated cuts the sparser is found.
_HOP = 0.02
_FRACTIONAL = 0.02
_MOST_SUMMED = 24
LARGEST_COEFFICIENT = _MOST_SUMMED // 2
_MOST_VISITS = 300
_CYCLES_PER_SOURCE = 20
_SOURCES_PER_CALL = 100
# Of so many cycles, the one with the deepest cut is kept.
_CYCLES_PER_CUT = 2


class Graph(NamedTuple):
    """Edge e is made from ``rows[e]``. Node v has the edges ``at[starts[v]:starts[v + 1]]``."""

    starts: Array
    at: Array
    ends: Array
    lengths: Array
    odd: Array
    rows: Array


@kernel
def _edges(
    starts: Array,
    columns: Array,
    coefficients: Array,
    lower: Array,
    x: Array,
    hop: float,
    ends: Array,
    lengths: Array,
    odd: Array,
    rows: Array,
) -> int:
    """Write the graph's edges, and return how many.

    An edge joins two of a row's three most fractional variables, and rounds the others off. Its
    length is the row's slack plus what that rounding loses.
    """
    count, top, offsets = 0, np.empty(3, np.int64), np.empty(3)
    for row in range(len(lower)):
        slack, lost, parity = -1.0 * lower[row], hop, lower[row]
        offsets[0] = offsets[1] = offsets[2] = 0
        for entry in range(starts[row], starts[row + 1]):
            value = x[columns[entry]]
            slack += coefficients[entry] * value
            if coefficients[entry] & 1:
                offset = min(value, 1 - value)
                lost, parity = lost + offset, parity + (value >= 0.5)
                least = 0 if offsets[0] <= offsets[1] else 1
                least = least if offsets[least] <= offsets[2] else 2
                if offset > offsets[least]:
                    top[least], offsets[least] = columns[entry], offset
        for one in range(3):
            other = (one + 1) % 3
            length = max(slack, 0.0) + lost - offsets[one] - offsets[other]
            if min(offsets[one], offsets[other]) > _FRACTIONAL and length < _LONGEST:
                ends[count, 0], ends[count, 1] = top[one], top[other]
                lengths[count], odd[count], rows[count] = length, parity & 1, row
                count += 1
    return count


@kernel
def _odd_cycles(
    starts: Array,
    at: Array,
    ends: Array,
    lengths: Array,
    odd: Array,
    sources: Array,
    visits: int,
    each: int,
    cycles: Array,
) -> int:
    """Write the edges of short odd cycles near each source, a cycle a row. Returns how many.

    Dijkstra's search grows a tree from the source, and an edge between two of its branches
    closes a cycle.
    """
    nodes, count = len(starts) - 1, 0
    seen, settled = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    parity, parent, queue = (
        np.empty(nodes, np.int64),
        np.empty(nodes, np.int64),
        np.empty(nodes, np.int64),
    )
    distance = np.empty(nodes)
    for search in range(1, len(sources) + 1):
        source, queued, enough = sources[search - 1], 1, count + each
        seen[source], distance[source], parity[source] = search, 0.0, 0
        queue[0] = source
        for _ in range(visits):
            if not queued or count == enough:
                break
            nearest, least = 0, np.inf
            for place in range(queued):
                if distance[queue[place]] < least:
                    nearest, least = place, distance[queue[place]]
            node, queued = queue[nearest], queued - 1
            queue[nearest], settled[node] = queue[queued], search
            closing, shortest = -1, _LONGEST
            for index in range(starts[node], starts[node + 1]):
                edge = at[index]
                other, length = ends[edge, 0] + ends[edge, 1] - node, least + lengths[edge]
                if settled[other] == search:
                    closes = parity[other] != parity[node] ^ odd[edge]
                    if closes and length + distance[other] < shortest:
                        closing, shortest = edge, length + distance[other]
                elif 2 * length < _LONGEST and (seen[other] != search or length < distance[other]):
                    if seen[other] != search:
                        queue[queued], queued = other, queued + 1
                    seen[other], distance[other], parent[other] = search, length, edge
                    parity[other] = parity[node] ^ odd[edge]
            if closing < 0:
                continue
            one, other, size = ends[closing, 0], ends[closing, 1], 1
            cycles[count, 0] = closing
            while one != other and size < _MOST_SUMMED:
                if distance[one] < distance[other]:
                    one, other = other, one
                cycles[count, size], size = parent[one], size + 1
                one = ends[parent[one], 0] + ends[parent[one], 1] - one
            for rest in range(size, _MOST_SUMMED):
                cycles[count, rest] = -1
            count += one == other
    return count


@kernel
def _halved_sums(
    rows: tuple[Array, ...],
    summed: Array,
    x: Array,
    cuts: tuple[Array, ...],
    efficacies: Array,
) -> None:
    """For each list of rows, ended by -1, write their cut and how far it is from the point x."""
    starts, columns, coefficients, lower = rows
    cut_starts, cut_columns, cut_coefficients, cut_lower = cuts
    total, end = np.zeros(len(x), np.int64), 0
    for cut in range(len(summed)):
        bound, activity, norm = 0, 0.0, 1e-9
        for row in summed[cut]:
            if row >= 0:
                bound += lower[row]
                for entry in range(starts[row], starts[row + 1]):
                    total[columns[entry]] += coefficients[entry]
        for row in summed[cut]:
            for entry in range(starts[row], starts[row + 1] if row >= 0 else 0):
                column = columns[entry]
                coefficient, total[column] = total[column], 0
                if coefficient & 1:  # add x >= 0 or -x >= -1, whichever is nearer to tight
                    coefficient += 1 if x[column] < 0.5 else -1
                    bound -= 0 if x[column] < 0.5 else 1
                if coefficient:
                    half = coefficient >> 1
                    cut_columns[end], cut_coefficients[end], end = column, half, end + 1
                    activity, norm = activity + half * x[column], norm + half * half
        cut_starts[cut + 1], cut_lower[cut] = end, (bound + 1) >> 1
        violation = cut_lower[cut] - activity
        violated = violation > (1 - _LONGEST) / 2 and end > cut_starts[cut]
        efficacies[cut] = violation * violation / norm if violated else 0.0


def zero_half_cuts(
    rows: SparseRows, x: Array, most: int, items: int, rng: np.random.Generator, run: Run
) -> tuple[SparseRows, Array]:
    """Up to ``most`` cuts that x violates, in a problem of so many items.

    The rows must have coefficients of at most 1 in size. Also returns, for each cut, the rows that
    it is a sum of, filled up with -1.
    """
    graph = _graph(rows, x, items)
    sources = rng.permutation(np.flatnonzero(np.diff(graph.starts) > 1))
    wanted, count = _CYCLES_PER_CUT * most, 0
    per_call = min(_SOURCES_PER_CALL, 1 + wanted // _CYCLES_PER_SOURCE)
    cycles = np.empty((wanted + per_call * _CYCLES_PER_SOURCE, _MOST_SUMMED), np.int64)
    for first in range(0, min(len(sources), most), per_call):
        some = sources[first : first + per_call]
        found = _odd_cycles.sized(items)(
            *graph[:5], some, _MOST_VISITS, _CYCLES_PER_SOURCE, cycles[count:]
        )
        count += found
        if not found or count >= wanted or run.expired():
            break
    summed = np.where(cycles[:count] >= 0, graph.rows[cycles[:count]], -1)
    room = rows.lengths[summed[summed >= 0]].sum()
    cuts = SparseRows(
        np.zeros(count + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.int8),
        np.empty(count, np.int64),
    )
    efficacies = np.empty(count)
    _halved_sums.sized(items)(tuple(rows), summed, x, tuple(cuts), efficacies)
    best = (-efficacies).argsort(kind="stable")[: min(most, np.count_nonzero(efficacies))]
    return cuts.take(best), summed[best]


def _graph(rows: SparseRows, x: Array, items: int) -> Graph:
    ends, lengths = np.empty((3 * rows.size, 2), np.int64), np.empty(3 * rows.size)
    odd, row_of = np.empty((2, 3 * rows.size), np.int64)
    count = _edges.sized(items)(*rows, x, _HOP, ends, lengths, odd, row_of)
    nodes = ends[:count].ravel()
    # NumPy sorts 16-bit keys in linear time.
    by_node = nodes.astype(np.min_scalar_type(len(x))).argsort(kind="stable")
    starts = starts_of(np.bincount(nodes, minlength=len(x)))
    return Graph(starts, by_node // 2, ends, lengths, odd, row_of)
