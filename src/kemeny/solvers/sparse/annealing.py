"""The search for a better order of a graph: simulated annealing, and recombination.

A move takes a node out of the order, and draws its new place among the gaps between its neighbours
with probability proportional to exp(-cost / temperature). Nodes have integer positions with room
between them, so a move touches no other node, and takes time in proportion to the node's degree.

Two good orders err in different places. Delete the arcs that are backward in both, and what is left
is so nearly acyclic that branch and cut solves it. That order has the better parts of the two.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from kemeny.mip.incumbent import Incumbent
from kemeny.mip.tree_search import search_tree
from kemeny.problem.run import Run
from kemeny.solvers.sparse.graph import Digraph
from kemeny.utils import clock
from kemeny.utils.arrays import Array, strict_ranks
from kemeny.utils.jit import draw, helper, kernel, random_state
from kemeny.utils.parallel import together

# Starting temperatures, as multiples of a typical arc weight.
HOT = 1.0
_WARM = 0.35
# The final temperature, as a multiple of a light arc's weight.
_COLD = 0.08
# So cold that chance only chooses among equally good gaps.
_FROZEN = 1e-3
_DESCENT_SWEEPS = 3
# A perturbation visits about this many arcs for each node.
_ARCS_PER_PERTURBATION = 300

_POSITIONS = 1 << 30
# A sort key has a neighbour's index in the list in these low bits, and its position above them.
_INDEX_BITS = 24
_FEW_NEIGHBOURS = 16
_NOISE = 1 << 14
# Positions crowd together as nodes move, so they are spread out again after this many sweeps.
_SWEEPS_PER_CALL = 16
_ARCS_PER_CALL = 500_000
_ARCS_PER_PART = 20_000
# Each thread moves nodes within one stretch of the order. One call in this many takes all of it.
_WHOLE_EVERY = 12
_FIRST_SWEEPS = 100
_CHILD_SWEEPS = 1_000
# With time for fewer generations than this, one slow cooling does better.
_FEWEST_GENERATIONS = 4
_MOST_CHILDREN = 4


@helper
def _sort(keys: Array, count: int, ordered: Array, buckets: Array) -> None:
    """Write the first ``count`` keys, which are distinct, to ``ordered`` in ascending order.

    A comparison sort spends most of its time on mispredicted branches. So a few keys are ranked by
    counting, and more are dealt into buckets, after which Shell's sort has little left to move.
    """
    if count <= _FEW_NEIGHBOURS:
        for i in range(count):
            key, place = keys[i], 0
            for j in range(count):
                place += keys[j] < key
            ordered[np.uint64(place)] = key
        return
    least, most = keys[0], keys[0]
    for i in range(count):
        least, most = min(least, keys[i]), max(most, keys[i])
    scale = (count << 31) // (((most - least) >> _INDEX_BITS) + 1)
    for i in range(2 * count + 1):
        buckets[i] = 0
    for i in range(count):
        buckets[np.uint64((((keys[i] - least) >> _INDEX_BITS) * scale >> 30) + 1)] += 1
    total = fullest = 0
    for i in range(2 * count + 1):
        total, fullest = total + buckets[i], max(fullest, buckets[i])
        buckets[i] = total
    for i in range(count):
        bucket = np.uint64(((keys[i] - least) >> _INDEX_BITS) * scale >> 30)
        ordered[np.uint32(buckets[bucket])] = keys[i]
        buckets[bucket] += 1
    stride = fullest // 32 | 1
    while stride:
        for i in range(stride, count):
            key, j = ordered[np.uint64(i)], i
            while j >= stride and ordered[np.uint64(j - stride)] > key:
                ordered[np.uint64(j)] = ordered[np.uint64(j - stride)]
                j -= stride
            ordered[np.uint64(j)] = key
        stride = stride // 3 | (stride > 1)


@kernel
def _sweeps(
    lists: tuple[Array, Array, Array],
    positions: Array,
    nodes: Array,
    first: int,
    last: int,
    temperatures: Array,
    noise: Array,
    state: Array,
) -> None:
    """Move each of the nodes once at each temperature, to between positions ``first`` and ``last``.

    ``lists`` has each node's neighbours, and what it costs to pass each on the way to the back.
    The gap with the least cost minus Gumbel noise is a draw from the Boltzmann distribution.
    """
    starts, neighbours, passing = lists
    room = 1
    for node in nodes:
        room = max(room, starts[node + 1] - starts[node] + 1)
    keys, ordered = np.empty(room, np.int64), np.empty(room, np.int64)
    buckets = np.empty(2 * room, np.int32)
    for temperature in temperatures:
        for node in nodes:
            start, count = starts[node], 0
            for i in range(starts[node + 1] - start):
                position = int(positions[np.uint32(neighbours[np.uint64(start + i)])])
                keys[np.uint64(count)] = position << _INDEX_BITS | i
                count += (first < position) & (position < last)
            _sort(keys, count, ordered, buckets)

            offset, cost, chosen = draw(state, _NOISE), 0, 0
            least = -temperature * noise[offset]
            for gap in range(1, count + 1):
                index = ordered[np.uint64(gap - 1)] & ((1 << _INDEX_BITS) - 1)
                cost += int(passing[np.uint64(start + index)])
                score = cost - temperature * noise[np.uint64((offset + gap) & (_NOISE - 1))]
                chosen, least = gap if score < least else chosen, min(least, score)
            after = ordered[chosen - 1] >> _INDEX_BITS if chosen else first
            before = ordered[chosen] >> _INDEX_BITS if chosen < count else last
            if before - after > 1:
                positions[node] = after + 1 + draw(state, before - after - 1)


@cache
def _gumbel_noise() -> Array:
    return np.random.default_rng(0).gumbel(size=_NOISE).astype(np.float32)


class Annealer:
    """The primal heuristic for one graph. Its methods return ranks from 0, and their cost."""

    def __init__(self, graph: Digraph) -> None:
        self._graph = graph
        starts, neighbours, arcs = graph.adjacency
        signs = np.tile(np.array([-1, 1], np.int8), graph.size).repeat(np.diff(starts))
        passing = graph.weights[arcs]
        passing *= signs
        self._lists = starts[::2].copy(), neighbours, passing
        sample = graph.weights[:: 1 + graph.arc_count // 100_000]
        self._light, median = np.quantile(sample, [0.1, 0.5])
        # Big-M weights, as of required pairs, must not set the temperature.
        self._typical = float(np.minimum(sample, 20 * median).mean())

    def round(
        self, keys: Array, best: Array, rng: np.random.Generator, run: Run
    ) -> tuple[Array, int]:
        """From the order by these keys, move each node to its best gap a few times."""
        positions = _spread(keys)
        for _ in range(_DESCENT_SWEEPS):
            if not run.expired():
                positions = self._swept(positions, np.array([_FROZEN]), rng)
        return self._ranked(positions)

    def perturb(self, ranks: Array, rng: np.random.Generator, run: Run) -> tuple[Array, int]:
        """The better of this order and the result of a short annealing from it."""
        sweeps = max(4, _ARCS_PER_PERTURBATION * self._graph.size // self._graph.arc_count)
        found, cost = self.anneal(ranks, _WARM, sweeps, rng, run)
        present = self._graph.cost(ranks)
        return (found, cost) if cost <= present else (ranks, present)

    def anneal(
        self, keys: Array, heat: float, sweeps: float, rng: np.random.Generator, run: Run
    ) -> tuple[Array, int]:
        """Cool geometrically from ``heat`` times a typical weight, in this many sweeps.

        If the sweeps do not fit into the time, the cooling follows the clock. ``math.inf`` sweeps
        take all the time, on all threads. Otherwise the result does not depend on the threads.
        """
        positions, began, seconds = _spread(keys), clock.now(), run.remaining()
        hot, cold = heat * self._typical, _COLD * self._light
        arcs = self._graph.arc_count
        parts = min(run.threads if sweeps == math.inf else 2, 1 + arcs // _ARCS_PER_PART)
        per_call = min(_SWEEPS_PER_CALL, 1 + parts * _ARCS_PER_CALL // arcs)
        done, calls, sweep_seconds = 0, 0, 0.0
        while done < sweeps and run.remaining() > (per_call + _DESCENT_SWEEPS) * sweep_seconds:
            spent = clock.now() - began
            by_clock = spent / (seconds - _DESCENT_SWEEPS * sweep_seconds)
            if sweeps < math.inf:
                # Ignore the clock in the first half of the time, so that runs are reproducible.
                by_clock = 2 * by_clock - 1
            progress = np.maximum(np.arange(done, min(done + per_call, sweeps)) / sweeps, by_clock)
            calls, done = calls + 1, done + len(progress)
            temperatures = hot * (cold / hot) ** progress
            split = parts if calls % _WHOLE_EVERY else 1
            positions = self._swept(positions, temperatures, rng, split, run.threads)
            sweep_seconds = (clock.now() - began) / done
        # Descend even after Ctrl-C, since an order at a high temperature is poor.
        for _ in range(_DESCENT_SWEEPS if done else 0):
            positions = self._swept(positions, np.array([_FROZEN]), rng)
        return self._ranked(positions)

    def improve(
        self, ranks: Array, rng: np.random.Generator, run: Run
    ) -> Iterator[tuple[Array, int]]:
        """Yield ever better orders and their costs, until the time is up."""
        graph = self._graph
        began, least, ranks = clock.now(), graph.cost(ranks), strict_ranks(ranks) - 1
        # A short annealing serves a user who stops early, and measures the time of a sweep.
        found, cost = self.anneal(ranks, HOT, _FIRST_SWEEPS, rng, run.share(0.1))
        sweep_seconds, sweeps = max(clock.now() - began, 1e-4) / _FIRST_SWEEPS, _CHILD_SWEEPS
        if cost < least:
            ranks, least = found, cost
            yield ranks, least
        if run.remaining() < 2 * _FEWEST_GENERATIONS * sweeps * sweep_seconds:
            found, cost = self.anneal(ranks, HOT, math.inf, rng, run)
            yield (found, cost) if cost < least else (ranks, least)
            return

        def child(parent: Array, own: np.random.Generator) -> Array:
            alone = replace(run, threads=1)
            other = self.anneal(parent, HOT * own.uniform(0.4, 1), sweeps, own, alone)[0]
            return recombined(graph, parent, other, alone.within(sweeps * sweep_seconds))

        while not run.expired():
            generators = rng.spawn(min(run.threads, _MOST_CHILDREN))
            found, *others = together([partial(child, ranks, g) for g in generators], run.threads)
            for other in others:
                found = recombined(graph, found, other, run.within(sweeps * sweep_seconds / 4))
            ranks, cost = self.round(found, ranks, rng, run)
            if cost < least:
                least = cost
                yield ranks, least
            elif run.remaining() > 4 * _FEWEST_GENERATIONS * sweeps * sweep_seconds:
                sweeps *= 2

    def _swept(
        self,
        positions: Array,
        temperatures: Array,
        rng: np.random.Generator,
        parts: int = 1,
        threads: int = 1,
    ) -> Array:
        """The positions after a sweep at each temperature, spread out again.

        For several threads the order is cut at random into stretches. A move within one stretch
        changes the direction of no arc that leaves it, so the stretches are independent.
        """
        cuts = np.array([0, _POSITIONS])
        if parts > 1:
            order = positions.argsort()
            work = np.diff(self._lists[0])[order].cumsum()
            shares = (np.arange(parts) + rng.random()) / parts
            inner = positions[order[work.searchsorted(shares * work[-1])]]
            cuts = np.array([0, *inner, _POSITIONS])

        def moved(first: int, last: int, state: Array) -> tuple[Array, Array]:
            own, nodes = positions.copy(), np.flatnonzero((first < positions) & (positions < last))
            sweep = _sweeps.sized(self._graph.size)
            sweep(self._lists, own, nodes, first, last, temperatures, _gumbel_noise(), state)
            return nodes, own[nodes]

        # The two outer stretches come last, and together are as long as one of the others.
        stretches = np.roll(np.column_stack([cuts[:-1], cuts[1:]]), -1, axis=0).tolist()
        tasks = [partial(moved, first, last, random_state(rng)) for first, last in stretches]
        for nodes, new in together(tasks, min(parts, threads)):
            positions[nodes] = new
        return _spread(positions)

    def _ranked(self, positions: Array) -> tuple[Array, int]:
        ranks = positions.astype(np.int64) // (_POSITIONS // (len(positions) + 1)) - 1
        return ranks, self._graph.cost(ranks)


def _spread(keys: Array) -> Array:
    """Evenly spaced positions in the order of these integer keys. Equal keys go by node."""
    size = len(keys)
    positions = np.empty(size, np.int32)
    positions[keys.argsort(kind="stable")] = np.arange(1, size + 1) * (_POSITIONS // (size + 1))
    return positions


def recombined(graph: Digraph, one: Array, other: Array, run: Run) -> Array:
    """An order that costs no more than either of these, which are ranks from 0."""
    better = min(one, other, key=graph.cost)
    if run.expired():
        return better
    disputed = graph.with_only(~(graph.backward(one) & graph.backward(other))).renumbered(better)
    ranks, quiet = np.arange(graph.size), Run(run.seed)
    incumbent = Incumbent(Annealer(disputed), ranks, disputed.cost(ranks), 0, quiet)
    root = disputed.root_node(incumbent)
    root.cutting_planes(run)
    if not incumbent.proved and root.best is not None and not root.hopeless():
        search_tree(root, run)
    found: Array = strict_ranks(incumbent.ranks)[better] - 1
    return found
