"""The long search for a better order of a graph: anneal, and recombine by branch and cut.

Two good orders err in different places. Delete the arcs that are backward in both, and what is left
is so nearly acyclic that branch and cut solves it. That order has the better parts of the two.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from kemeny.mip.incumbent import Incumbent
from kemeny.mip.tree_search import search_tree
from kemeny.problem.run import Run
from kemeny.solvers.sparse.annealing import HOT, Annealer
from kemeny.solvers.sparse.graph import Digraph
from kemeny.utils import clock
from kemeny.utils.arrays import Array, strict_ranks
from kemeny.utils.parallel import together

_FIRST_SWEEPS = 100
_CHILD_SWEEPS = 1_000
# With time for fewer generations than this, one slow cooling does better.
_FEWEST_GENERATIONS = 4
_MOST_CHILDREN = 4


def improve(
    graph: Digraph, annealer: Annealer, ranks: Array, rng: np.random.Generator, run: Run
) -> Iterator[tuple[Array, int]]:
    """Ever better orders and their costs, until the time is up."""
    began, least, ranks = clock.now(), graph.cost(ranks), strict_ranks(ranks) - 1
    # A short annealing serves a user who stops early, and shows how many sweeps there is time for.
    found, cost = annealer.anneal(ranks, HOT, _FIRST_SWEEPS, rng, run.share(0.1))
    sweep_seconds, sweeps = max(clock.now() - began, 1e-4) / _FIRST_SWEEPS, _CHILD_SWEEPS
    if cost < least:
        ranks, least = found, cost
        yield ranks, least
    if run.remaining() < 2 * _FEWEST_GENERATIONS * sweeps * sweep_seconds:
        found, cost = annealer.anneal(ranks, HOT, math.inf, rng, run)
        yield (found, cost) if cost < least else (ranks, least)
        return

    def child(parent: Array, own: np.random.Generator) -> Array:
        alone = replace(run, threads=1)
        other = annealer.anneal(parent, HOT * own.uniform(0.4, 1), sweeps, own, alone)[0]
        return recombined(graph, parent, other, alone.within(sweeps * sweep_seconds))

    while not run.expired():
        generators = rng.spawn(min(run.threads, _MOST_CHILDREN))
        found, *others = together([partial(child, ranks, own) for own in generators], run.threads)
        for other in others:
            found = recombined(graph, found, other, run.within(sweeps * sweep_seconds / 4))
        ranks, cost = annealer.round(found, ranks, rng, run)
        if cost < least:
            least = cost
            yield ranks, least
        elif run.remaining() > 4 * _FEWEST_GENERATIONS * sweeps * sweep_seconds:
            sweeps *= 2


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
        search_tree(root, run, lambda nodes: None)
    found: Array = strict_ranks(incumbent.ranks)[better] - 1
    return found
