"""Solve one strongly connected graph: branch and cut on its arcs, and annealing."""

import math
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from kemeny.mip.incumbent import Incumbent
from kemeny.mip.tree_search import End, search_tree
from kemeny.problem.checked import run_checked
from kemeny.problem.problem import Problem, narrowed
from kemeny.problem.run import Run, Solver
from kemeny.solvers import subsets
from kemeny.solvers.progress import Figures
from kemeny.solvers.sparse.annealing import HOT, Annealer
from kemeny.solvers.sparse.graph import Digraph
from kemeny.solvers.sparse.packing import CyclePacking
from kemeny.solvers.sparse.recombination import improve
from kemeny.utils.arrays import Array, strict_ranks

# The dense solver is the better one if this share of all pairs have an arc.
_DENSE = 0.3
_MOST_DENSE_NODES = 4_000
# The relaxation needs some hundred bytes an arc, and about ten rounds of separation to beat the
# packing. Those take roughly so long for each arc that one round visits.
_MOST_RELAXED_ARCS = 10_000_000
_SECONDS_PER_VISIT = 4e-8
# Where no proof is in sight, the bound gets at most this share of the time.
_SHARE_FOR_BOUND = 0.4
# Before it branches, a graph is annealed for so many sweeps or visits to arcs, whichever is more.
_SWEEPS_BEFORE_TREE, _ARCS_BEFORE_TREE = 300, 5_000_000
_MOST_SWEEPS = 10_000


class StrongComponent:
    """A graph whose nodes are numbered in the order of a good ranking, and the search for a better.

    ``run.report`` hears of its cost and bound, and ``figures`` of the size of its relaxation.
    """

    def __init__(
        self, graph: Digraph, ranks: Array, bound: int, run: Run, figures: Figures, *, rounded: bool
    ) -> None:
        self._graph, self._figures, self._report = graph, figures, run.report
        self.incumbent = Incumbent(None, ranks, graph.cost(ranks), bound, run, rounded=rounded)

    def solve(self, run: Run, solve_dense: Solver) -> None:
        """Work until the incumbent is proved or the time is up."""
        graph, incumbent = self._graph, self.incumbent
        fits = graph.size <= _MOST_DENSE_NODES
        dense = fits and graph.arc_count >= _DENSE * math.comb(graph.size, 2)
        if dense or graph.size <= subsets.MOST_STRICT:
            return self._solve_as_matrix(run, solve_dense)
        incumbent.heuristic = self._annealer
        limited = run.share(_SHARE_FOR_BOUND)
        affordable = graph.separator.visits * _SECONDS_PER_VISIT < limited.remaining()
        if not affordable or graph.arc_count > _MOST_RELAXED_ARCS:
            packing = CyclePacking(graph, incumbent.ranks)
            packing.extend(math.inf, run.share(_SHARE_FOR_BOUND / 2))
            incumbent.raise_bound(int(packing.packed.sum()))
        elif self._branch_and_cut(run, limited) is End.STALLED and fits:
            # The dense solver can finish in integers where floating-point duals stall.
            self._solve_as_matrix(run, solve_dense)
        if not incumbent.proved:
            for ranks, cost in improve(graph, self._annealer, incumbent.ranks, incumbent.rng, run):
                incumbent.offer(ranks, cost)
                if incumbent.proved:
                    break
        return None

    @cached_property
    def _annealer(self) -> Annealer:
        return Annealer(self._graph)

    def _branch_and_cut(self, run: Run, limited: Run) -> End:
        """Bound within the limited run, and then branch if that can close the gap."""
        graph, incumbent, figures = self._graph, self.incumbent, self._figures
        root = graph.root_node(incumbent)

        def count(nodes: int = 0) -> None:
            figures.rows = max(figures.rows, root.relaxation.row_count)
            figures.columns = max(figures.columns, len(root.relaxation.x))
            figures.nodes += nodes
            self._report(int(incumbent.cost), int(incumbent.bound))

        root.cutting_planes(limited, count)
        if incumbent.proved:
            return End.PROVED
        # The gap may be the ranking's.
        sweeps = min(_MOST_SWEEPS, max(_SWEEPS_BEFORE_TREE, _ARCS_BEFORE_TREE // graph.arc_count))
        found = self._annealer.anneal(incumbent.ranks, HOT, sweeps, incumbent.rng, run.share(0.1))
        incumbent.offer(*found)
        # Without a time limit the user waits for a proof, however long it takes.
        if root.best is None or (root.hopeless() and run.remaining() < math.inf):
            root.tighten(run.share(0.5), count)
            return End.AT_LIMIT
        return search_tree(root, run, count, partial(improve, graph, self._annealer))

    def _solve_as_matrix(self, run: Run, solve_dense: Solver) -> None:
        graph, incumbent = self._graph, self.incumbent
        before = np.zeros((graph.size, graph.size), np.int64)
        before[graph.heads, graph.tails] = graph.weights
        problem = Problem(narrowed(before)[0], None, ties=False)  # type: ignore[arg-type]
        own = replace(run, start=strict_ranks(incumbent.ranks), log=None)
        solution, cost = run_checked(solve_dense, problem, own)
        incumbent.offer(solution.ranks, cost)
        incumbent.raise_bound(solution.lower_bound)
        self._figures.nodes += solution.statistics.nodes or 0
