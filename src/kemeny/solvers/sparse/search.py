"""`auto` and `local` for a sparse problem. Costs within this package are backward weights."""

from dataclasses import replace
from functools import partial

import numpy as np

from kemeny.problem.run import Run, Solution, Solver
from kemeny.problem.sparse import SparseProblem
from kemeny.solvers.progress import Progress
from kemeny.solvers.sparse.annealing import HOT, Annealer
from kemeny.solvers.sparse.component import StrongComponent
from kemeny.solvers.sparse.graph import Digraph, sums
from kemeny.solvers.sparse.packing import CyclePacking
from kemeny.solvers.sparse.recombination import improve
from kemeny.solvers.sparse.reductions import Reduction
from kemeny.utils.arrays import Array, strict_ranks

# The first ranking and the first bound are quick, since they are all that an easy graph needs.
_FIRST_SWEEPS = 30
_FIRST_EFFORT = 256
_FIRST_SHARE = 0.1
# While half of the time is left, no component is cut short before this.
_LEAST_SECONDS = 2.0
_SWEEPS_PER_PATIENCE = 10


class _Search:
    """The reduced graph of a problem, and the best order and bound of each of its components.

    Attributes
    ----------
    ranks
        For the reduced graph's nodes. They are compared only within a component.
    costs, bounds
        For each component.
    """

    def __init__(self, problem: SparseProblem, run: Run) -> None:
        self._problem, self.rng = problem, run.new_rng()
        self.progress = Progress(problem, run, 1)
        graph, paid = Digraph.of(
            problem.size, problem.tails, problem.heads, problem.weights
        ).netted()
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
        statistics = self.progress.statistics()
        return Solution(
            self._reduction.lifted(self.ranks) + 1, self.progress.bound, statistics=statistics
        )

    def _costs_of(self, ranks: Array) -> Array:
        backward = self.graph.with_only(self.graph.backward(ranks))
        return sums(self.component[backward.heads], backward.weights, self._count)


def solve_sparse(problem: SparseProblem, run: Run, solve_dense: Solver) -> Solution:
    """Reduce the graph, anneal and pack cycles, and then solve the components that are open.

    ``solve_dense`` is an exact method for the components that are better held as matrices.
    """
    search = _Search(problem, run)
    if search.graph.size and not run.expired():
        first = run.share(_FIRST_SHARE)
        search.offer(
            Annealer(search.graph).anneal(search.ranks, HOT, _FIRST_SWEEPS, search.rng, first)[0]
        )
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
            for ranks, _ in improve(search.graph, annealer, search.ranks, search.rng, run):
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
            component = StrongComponent(
                graph.between(first, after),
                search.ranks[order[first:after]],
                int(search.bounds[one]),
                own,
                search.progress[0],
                rounded=rounded,
            )
            component.solve(own, solve_dense)
            best = component.incumbent
            search.ranks[order[first:after]] = best.ranks
            search.costs[one], search.bounds[one] = best.cost, best.bound
            cost, bound = others[0] + int(best.cost), others[1] + int(best.bound)
            arcs_left -= arcs[one]
            if not best.proved:
                unproved.append(one)
        waiting = unproved
