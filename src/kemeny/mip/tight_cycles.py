"""Cycles that are nearly tight and have only two fractional arcs: the raw material of cuts.

The relaxation holds few such rows, since most have a dual of 0. They are found by joining two
fractional arcs with shortest paths, in which an arc is as long as its reversal plus its distance
from 0 and 1. That is what a {0, ½} cut loses by having the arc in a row.
"""

from functools import partial

import numpy as np

from kemeny.mip.formulation import ONE
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, transposed
from kemeny.utils.jit import kernel
from kemeny.utils.parallel import together

# The distances take a few bytes for each pair of nodes.
MOST_NODES = 4_000
_MOST_CYCLES = 800_000
_MOST_JOINED = 30_000
_TASKS, _FEWEST_FOR_THREADS = 4, 3_000
# In fractions of ONE: how far a joined arc is from 0 and 1, and the most that a row may lose.
_FRACTIONAL = ONE // 5
_MOST_LOST = 2 * ONE // 5
# Added to each arc, so that paths are short and have no node twice.
_HOP = ONE // 200
_LONGEST_CYCLE = 8
# A path is stored as its length above so many bits, which say by which arc into its end it comes.
_ARC_BITS = 12


@kernel
def _all_paths(starts: Array, tails: Array, lengths: Array, paths: Array) -> None:
    """Shorten ``paths[v, u]``, from u to v, by one sweep of Bellman and Ford's method."""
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
    """Write the cycle through each two of the joined arcs that loses little. Returns how many.

    The joined arcs into node v are ``firsts[v]:firsts[v + 1]``.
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
    """The arcs of the cycles, one cycle after another, and the length of each.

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
