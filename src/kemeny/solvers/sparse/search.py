"""`auto` and `local` for a sparse problem. Costs within this package are backward weights."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from kemeny.mip.incumbent import Incumbent
from kemeny.mip.tree_search import search_tree
from kemeny.problem.checked import run_checked
from kemeny.problem.problem import Problem, narrowed
from kemeny.problem.run import Run, Solution, Solver
from kemeny.problem.sparse import SparseProblem
from kemeny.solvers import subsets
from kemeny.solvers.progress import Progress
from kemeny.solvers.sparse.annealing import HOT, Annealer
from kemeny.solvers.sparse.graph import Digraph, sums
from kemeny.solvers.sparse.packing import CyclePacking
from kemeny.solvers.sparse.reductions import Reduction
from kemeny.utils.arrays import Array, strict_ranks

# The first ranking and the first bound are quick, since they are all that an easy graph needs.
_FIRST_SWEEPS = 30
_FIRST_EFFORT = 256
_FIRST_SHARE = 0.1
# While half of the time is left, no component is cut short before this.
_LEAST_SECONDS = 2.0
_SWEEPS_PER_PATIENCE = 10
# The dense solver is the better one if this share of all pairs have an arc.
_DENSE = 0.3
_MOST_DENSE_NODES = 4_000
# The relaxation needs some hundred bytes an arc, and about ten rounds of separation to beat the
# packing. The ten rounds take roughly this many seconds for each arc that one round visits.
_MOST_RELAXED_ARCS = 10_000_000
_SECONDS_PER_VISIT = 4e-8
# Where no proof is in sight, the bound gets at most this share of the time.
_SHARE_FOR_BOUND = 0.4
# Before branching, a graph is annealed for this many sweeps or visits to arcs, whichever is more.
_SWEEPS_BEFORE_TREE, _ARCS_BEFORE_TREE = 300, 5_000_000
_MOST_SWEEPS = 10_000


class _Search:
    """The reduced graph of a problem, and the best order and bound of each of its components.

    Attributes
    ----------
    ranks
        For the reduced graph's nodes. They are compared only within a component.
    costs, bounds
        Each component's best cost and lower bound.
    """

    def __init__(self, problem: SparseProblem, run: Run) -> None:
        self._problem, self.rng = problem, run.new_rng()
        self.progress = Progress(problem, run, 1)
        graph, paid = Digraph.of(problem.size, *problem.wins).netted()
        self._reduction = reduction = Reduction(graph, run.share(3 * _FIRST_SHARE))
        self.graph, self.component = reduction.graph, reduction.component
        self._constant = paid + reduction.constant
        self._count = int(self.component.max(initial=-1)) + 1

        self.ranks = np.arange(self.graph.size)
        self.costs, self.bounds = self._costs_of(self.ranks), np.zeros(self._count, np.int64)
        if run.start is not None:
            self.offer(strict_ranks(run.start[reduction.original]))
        self.offer(strict_ranks(self.graph.net_losses()))
        if not run.expired():
            self.offer(self.graph.greedy_order())

    def offer(self, ranks: Array) -> None:
        """Take this order for the components in which it is better."""
        costs = self._costs_of(ranks)
        self.ranks = np.where((costs < self.costs)[self.component], ranks, self.ranks)
        self.costs = np.minimum(costs, self.costs)
        self.report(int(self.costs.sum()), int(self.bounds.sum()))

    def report(self, cost: int, bound: int) -> None:
        """Pass on the reduced graph's cost and bound, as those of the problem."""
        totals = (self._problem.constant + 2 * (self._constant + one) for one in (cost, bound))
        self.progress.note(0, self._problem.pair_bound, *totals)

    def solution(self) -> Solution:
        self.report(int(self.costs.sum()), int(self.bounds.sum()))
        self.progress.log(last=True)
        ranks = self._reduction.lifted(self.ranks) + 1
        return Solution(ranks, self.progress.bound, statistics=self.progress.statistics())

    def _costs_of(self, ranks: Array) -> Array:
        backward = self.graph.with_only(self.graph.backward(ranks))
        return sums(self.component[backward.heads], backward.weights, self._count)


def solve_sparse(problem: SparseProblem, run: Run, solve_dense: Solver) -> Solution:
    """Reduce the graph, anneal and pack cycles, and then solve the components that are open.

    ``solve_dense`` is an exact method for the components that are better held as matrices.
    """
    search = _Search(problem, run)
    if search.graph.size and not run.expired():
        first, annealer = run.share(_FIRST_SHARE), Annealer(search.graph)
        search.offer(annealer.anneal(search.ranks, HOT, _FIRST_SWEEPS, search.rng, first)[0])
        del annealer
        packing = CyclePacking(search.graph, search.ranks)
        packing.extend(_FIRST_EFFORT, run.share(_FIRST_SHARE))
        search.bounds = sums(search.component, packing.packed, len(search.bounds))
        del packing
    if (search.bounds < search.costs).any() and not run.expired():
        _solve_components(search, run, solve_dense, rounded=problem.rounded)
    return search.solution()


def search_sparse(problem: SparseProblem, run: Run) -> Solution:
    """Reduce the graph and anneal: for some sweeps, or with a patience of 0 to the time limit."""
    search = _Search(problem, run)
    if search.graph.size and not run.expired():
        annealer, sweeps = Annealer(search.graph), _SWEEPS_PER_PATIENCE * run.options.patience
        if sweeps:
            search.offer(annealer.anneal(search.ranks, HOT, sweeps, search.rng, run)[0])
        else:
            for ranks, _ in annealer.improve(search.ranks, search.rng, run):
                search.offer(ranks)
    return search.solution()


def _solve_components(search: _Search, run: Run, solve_dense: Solver, *, rounded: bool) -> None:
    """Solve the open components, the small ones first, each in its share of the time."""
    order = np.lexsort((search.ranks, search.component))
    # The nodes of each component, and so its arcs, are now consecutive.
    graph = search.graph = search.graph.renumbered(order.argsort())
    firsts = search.component[order].searchsorted(np.arange(len(search.costs) + 1))
    arcs = np.diff(graph.starts[firsts])
    cost, bound = int(search.costs.sum()), int(search.bounds.sum())

    def report(others: tuple[int, int], cost: int, bound: int) -> None:
        search.report(others[0] + cost, others[1] + bound)

    half = run.share(0.5)
    waiting = [
        int(one) for one in arcs.argsort(kind="stable") if search.bounds[one] < search.costs[one]
    ]
    while waiting and not run.expired():
        arcs_left, unproved = int(arcs[waiting].sum()), []
        for one in waiting:
            if run.expired():
                return
            first, after = firsts[one : one + 2].tolist()
            others = cost - int(search.costs[one]), bound - int(search.bounds[one])
            seconds = max(
                run.remaining() * arcs[one] / arcs_left, min(_LEAST_SECONDS, half.remaining())
            )
            own = replace(run.within(seconds), report=partial(report, others))
            part, ranks = graph.between(first, after), search.ranks[order[first:after]]
            known = int(search.bounds[one])
            best = Incumbent(None, ranks, part.cost(ranks), known, own, rounded=rounded)
            _solve_component(part, best, own, search.progress, solve_dense)
            search.ranks[order[first:after]] = best.ranks
            search.costs[one], search.bounds[one] = best.cost, best.bound
            cost, bound = others[0] + int(best.cost), others[1] + int(best.bound)
            arcs_left -= arcs[one]
            if not best.proved:
                unproved.append(one)
        waiting = unproved


def _solve_component(
    graph: Digraph, incumbent: Incumbent, run: Run, progress: Progress, solve_dense: Solver
) -> None:
    """Search until the incumbent is proved or the time is up. The nodes are in a good order."""
    fits = graph.size <= _MOST_DENSE_NODES
    dense = fits and graph.arc_count >= _DENSE * math.comb(graph.size, 2)
    if dense or graph.size <= subsets.MOST_STRICT:
        _solve_as_matrix(graph, incumbent, run, progress, solve_dense)
        return
    incumbent.heuristic = annealer = Annealer(graph)
    affordable = graph.separator.visits * _SECONDS_PER_VISIT < _SHARE_FOR_BOUND * run.remaining()
    if not affordable or graph.arc_count > _MOST_RELAXED_ARCS:
        packing = CyclePacking(graph, incumbent.ranks)
        packing.extend(math.inf, run.share(_SHARE_FOR_BOUND / 2))
        incumbent.raise_bound(int(packing.packed.sum()))
    elif _branch_and_cut(graph, incumbent, annealer, run, progress) and fits:
        # The dense solver can finish in integers where floating-point duals stall.
        _solve_as_matrix(graph, incumbent, run, progress, solve_dense)
    incumbent.offer_until_proved(annealer.improve(incumbent.ranks, incumbent.rng, run))


def _branch_and_cut(
    graph: Digraph, incumbent: Incumbent, annealer: Annealer, run: Run, progress: Progress
) -> bool:
    """Solve the root, and branch if that can close the gap. Returns whether the tree stalled."""
    root = graph.root_node(incumbent)
    root.on_progress = partial(progress.count, 0)
    root.cutting_planes(run.share(_SHARE_FOR_BOUND))
    if incumbent.proved:
        return False
    # The gap may come from a poor incumbent, and not from a weak bound.
    sweeps = min(_MOST_SWEEPS, max(_SWEEPS_BEFORE_TREE, _ARCS_BEFORE_TREE // graph.arc_count))
    incumbent.offer(*annealer.anneal(incumbent.ranks, HOT, sweeps, incumbent.rng, run.share(0.1)))
    # Without a time limit the user waits for a proof, however long it takes.
    if root.best is None or (root.hopeless() and run.remaining() < math.inf):
        root.tighten(run.share(0.5))
        return False
    return search_tree(root, run, annealer.improve)


def _solve_as_matrix(
    graph: Digraph, incumbent: Incumbent, run: Run, progress: Progress, solve_dense: Solver
) -> None:
    before = np.zeros((graph.size, graph.size), np.int64)
    before[graph.heads, graph.tails] = graph.weights
    problem = Problem(narrowed(before)[0], None, ties=False)  # type: ignore[arg-type]
    own = replace(run, start=strict_ranks(incumbent.ranks), log=None)
    solution, cost = run_checked(solve_dense, problem, own)
    incumbent.offer(solution.ranks, cost)
    incumbent.raise_bound(solution.lower_bound)
    progress.count(0, rows=0, columns=0, nodes=solution.statistics.nodes or 0)
