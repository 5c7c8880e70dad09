"""{0, ½} cuts (Caprara and Fischetti, 1996), which include the Möbius ladders.

Add up some rows, make every coefficient even with the bounds 0 <= x <= 1, halve, and round the
right side up. That is valid for any choice of rows; the search only decides which are violated.
It looks for short odd cycles in a graph whose nodes are variables and whose edges are rows.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from kemeny.mip.rows import ConstraintMatrix, starts_of
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.jit import kernel
from kemeny.utils.parallel import together

# The longest cycle that is kept. A cut is violated by (1 - the length of its cycle) / 2.
_LONGEST = 0.96
# Added to each edge, so that of two equally violated cuts the sparser is found.
_HOP = 0.01
# A variable nearer than this to 0 or 1 is not a node: using its bound instead loses little.
_FRACTIONAL = 0.15
_MOST_SUMMED = 24
LARGEST_COEFFICIENT = _MOST_SUMMED // 2
_MOST_VISITS = 300
_CYCLES_PER_SOURCE = 20
_SOURCES_PER_CALL = 100
# In a graph with more edges than the first number, the second is how many searches run in parallel.
_MANY_EDGES, _TASKS = 500_000, 8
# This many cycles are found for each cut that is wanted, and the deepest cuts are kept.
_CYCLES_PER_CUT = 2
# The search holds lengths as integers, in units of 1 / _UNITS.
_UNITS = 2**16
# The bits of a queue entry in `_odd_cycles` that hold the node.
_NODE = 2**32 - 1


class Graph(NamedTuple):
    """The edges at node v are ``starts[v]:starts[v + 1]``, so each is listed at both its ends.

    An edge's ``cost`` is twice its length, in units of 1 / _UNITS, plus 1 if it is odd.
    """

    starts: Array
    others: Array
    costs: Array
    rows: Array


@kernel
def _edges(
    starts: Array,
    columns: Array,
    coefficients: Array,
    lower: Array,
    x: Array,
    ends: Array,
    costs: Array,
    rows: Array,
) -> int:
    """Write each edge's two variables, `Graph` cost and row to ``ends``, ``costs`` and ``rows``.

    Returns how many. An edge joins two of a row's three most fractional variables, and rounds the
    others off. Its length is the row's slack at x plus what that rounding loses.
    """
    count, top, offsets = 0, np.empty(3, np.int64), np.empty(3)
    for row in range(len(lower)):
        slack, lost, parity = -1.0 * lower[row], _HOP, lower[row]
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
                costs[count], rows[count] = 2 * int(length * _UNITS) + (parity & 1), row
                count += 1
    return count


@kernel
def _odd_cycles(
    starts: Array,
    others: Array,
    costs: Array,
    sources: Array,
    longest: int,
    visits: int,
    each: int,
    cycles: Array,
) -> int:
    """Write the edges of short odd cycles near each source, a cycle a row. Returns how many.

    Dijkstra's search grows a tree from the source, and an edge between two of its branches
    closes a cycle. A queue entry is one integer, with the distance in its high bits and the node in
    its low bits, so that the compiler vectorises the scan for the nearest.
    A search settles up to ``visits`` nodes, for up to ``each`` cycles shorter than ``longest``.
    """
    nodes, count = len(starts) - 1, 0
    distance, settled = np.empty(nodes, np.int32), np.empty(nodes, np.int8)
    tree = np.empty((4, nodes), np.int64)
    parent, parent_edge, queue, place = tree[0], tree[1], tree[2], tree[3]
    for source in sources:
        for node in range(nodes):
            distance[node], settled[node] = longest // 2, -1
        queued, enough = 1, count + each
        distance[source], queue[0], place[source] = 0, source, 0
        for _ in range(visits):
            if not queued or count == enough:
                break
            nearest = queue[0]
            for at in range(queued):
                nearest = min(nearest, queue[at])
            node, least, queued = nearest & _NODE, nearest >> 32, queued - 1
            queue[place[node]], place[queue[queued] & _NODE] = queue[queued], place[node]
            # A settled node is marked with the parity of its path.
            parity = 0 if node == source else settled[parent[node]] ^ costs[parent_edge[node]] & 1
            settled[node], closing, shortest = parity, np.int64(-1), longest
            for edge in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                other, length = np.uint32(others[edge]), least + (costs[edge] >> 1)
                if settled[other] == 1 ^ parity ^ costs[edge] & 1:
                    if length + distance[other] < shortest:
                        closing, shortest = np.int64(edge), length + distance[other]
                elif length < distance[other]:
                    if distance[other] == longest // 2:
                        place[other], queued = queued, queued + 1
                    distance[other], parent[other], parent_edge[other] = length, node, edge
                    queue[place[other]] = length << 32 | np.int64(other)
            if closing < 0:
                continue
            left, right, size = node, np.int64(others[closing]), 1
            cycles[count, 0] = closing
            while left != right and size < cycles.shape[1]:
                if distance[left] < distance[right]:
                    left, right = right, left
                cycles[count, size], left, size = parent_edge[left], parent[left], size + 1
            for rest in range(size, cycles.shape[1]):
                cycles[count, rest] = -1
            count += left == right
    return count


@kernel
def _halved_sums(
    rows: tuple[Array, ...], summed: Array, x: Array, cuts: tuple[Array, ...], efficacies: Array
) -> None:
    """Write to ``cuts`` the {0, ½} cut of each list of row numbers in ``summed``, padded with -1.

    Its entry of ``efficacies`` is its squared distance from x, or 0 if x hardly violates it.
    """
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
    rows: ConstraintMatrix, x: Array, most: int, items: int, rng: np.random.Generator, run: Run
) -> tuple[ConstraintMatrix, Array]:
    """Up to ``most`` cuts that x violates. The count of ``items`` only decides whether to compile.

    The rows must have coefficients of at most 1 in size. Also returns, for each cut, the rows that
    it is a sum of, padded with -1.
    """
    graph = _graph(rows, x, items)
    sources = rng.permutation(np.flatnonzero(np.diff(graph.starts) > 1))[:most]
    wanted, longest = _CYCLES_PER_CUT * most, int(_LONGEST * _UNITS)
    per_call = min(_SOURCES_PER_CALL, 1 + wanted // _CYCLES_PER_SOURCE)

    def near(some: Array) -> Array:
        found = np.empty((len(some) * _CYCLES_PER_SOURCE, _MOST_SUMMED), np.int64)
        search = _odd_cycles.sized(items)
        return found[: search(*graph[:3], some, longest, _MOST_VISITS, _CYCLES_PER_SOURCE, found)]

    tasks = _TASKS if len(graph.others) > _MANY_EDGES else 1
    parts, count = [np.zeros((0, _MOST_SUMMED), np.int64)], 0
    for first in range(0, len(sources), tasks * per_call):
        batches = np.array_split(sources[first : first + tasks * per_call], tasks)
        parts.append(np.concatenate(together([partial(near, one) for one in batches], run.threads)))
        count += len(parts[-1])
        if not len(parts[-1]) or count >= wanted or run.expired():
            break
    cycles = np.concatenate(parts)
    summed = np.where(cycles >= 0, graph.rows[cycles], -1)
    room = rows.lengths[summed[summed >= 0]].sum()
    cuts = ConstraintMatrix.at_least(
        np.zeros(count + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.int8),
        np.empty(count, np.int64),
        len(x),
    )
    efficacies = np.empty(count)
    _halved_sums.sized(items)(rows.arrays, summed, x, cuts.arrays, efficacies)
    best = (-efficacies).argsort(kind="stable")[: min(most, np.count_nonzero(efficacies))]
    return cuts.take(best), summed[best]


def _graph(rows: ConstraintMatrix, x: Array, items: int) -> Graph:
    """The graph of the fractional variables that some edge joins, numbered from 0."""
    ends = np.empty((3 * rows.size, 2), np.int32)
    costs, row_of = np.empty((2, 3 * rows.size), np.int32)
    count = _edges.sized(items)(*rows.arrays, x, ends, costs, row_of)
    degrees = np.bincount(ends[:count].ravel())
    numbers = (degrees > 0).cumsum(dtype=np.int32) - 1
    nodes, degrees = numbers[ends[:count].ravel()], degrees[degrees > 0]
    # NumPy sorts 16-bit keys in linear time.
    by_node = nodes.astype(np.min_scalar_type(len(degrees))).argsort(kind="stable")
    return Graph(starts_of(degrees), nodes[by_node ^ 1], costs[by_node // 2], row_of[by_node // 2])
