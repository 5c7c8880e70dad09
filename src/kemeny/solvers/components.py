"""Solve the components that are too large for the table of subsets."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from kemeny.mip.cycle_packing import packing_bound
from kemeny.mip.fixing import fix_by_reduced_cost
from kemeny.mip.formulation import Formulation
from kemeny.mip.incumbent import Incumbent
from kemeny.mip.recording import Recorder
from kemeny.mip.root_node import RootNode
from kemeny.mip.tree_search import End, record_root, search_tree
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.solvers import subsets
from kemeny.solvers.local_search.improvement import improve
from kemeny.solvers.progress import Figures
from kemeny.utils import clock
from kemeny.utils.arrays import Array

# Past these, the relaxation's arrays and one search for rows are too large to pay.
_MOST_RELAXED_ITEMS = 4_000
_MOST_RELAXED_ARCS = 4_000_000
# Most small problems are proved within so many rounds. For the others the subsets are quicker.
_ROUNDS_BEFORE_SUBSETS = 6


@dataclass(frozen=True)
class Component:
    """Some of the problem's items, and the search for their best ranking."""

    items: Array
    incumbent: Incumbent
    figures: Figures


def solve_components(
    components: list[Component], run: Run, log: Callable[[], None], recorder: Recorder | None
) -> None:
    """Small components first, each within its share, so that a hard one starves none."""
    components = sorted(components, key=lambda one: len(one.items))
    while waiting := [one for one in components if not one.incumbent.proved]:
        items_left = sum(len(one.items) for one in waiting)
        for component in waiting:
            if run.expired():
                return
            _solve(component, run.share(len(component.items) / items_left), log, recorder)
            items_left -= len(component.items)


def _solve(
    component: Component, run: Run, log: Callable[[], None], recorder: Recorder | None
) -> None:
    incumbent = component.incumbent
    problem = incumbent.problem
    if _relaxation_fits(problem):
        _branch_and_cut(component, run, log, recorder)
    elif recorder is None:
        bound = packing_bound(problem, incumbent.ranks.argsort(kind="stable"), run.share(0.6))
        incumbent.raise_bound(Formulation(problem).round_up(bound))
    if not incumbent.proved:
        for ranks, cost in improve(incumbent.local_search, incumbent.ranks, incumbent.rng, run):
            incumbent.offer(ranks, cost)
            if incumbent.proved:
                return


def _relaxation_fits(problem: Problem) -> bool:
    if problem.size <= _MOST_RELAXED_ITEMS:
        return True
    arcs = (1 - problem.free_share) * problem.size**2 / 2
    return not problem.needs_ties and arcs <= _MOST_RELAXED_ARCS


def _branch_and_cut(
    component: Component, run: Run, log: Callable[[], None], recorder: Recorder | None
) -> None:
    incumbent, figures = component.incumbent, component.figures
    problem, root = incumbent.problem, RootNode(incumbent)
    if recorder is not None:
        root.relaxation.tree = recorder.tree(component.items[root.order], root.model)

    def count(nodes: int = 0) -> None:
        figures.rows = max(figures.rows, root.relaxation.row_count)
        figures.columns = max(figures.columns, len(root.relaxation.x))
        figures.nodes += nodes
        log()

    if recorder is None and not problem.needs_ties and problem.size <= subsets.MOST_STRICT:
        root.cutting_planes(run, count, _ROUNDS_BEFORE_SUBSETS)
        if not incumbent.proved and (ranks := subsets.strict_optimum(problem, run)) is not None:
            incumbent.offer(ranks, problem.cost(ranks))
            incumbent.raise_bound(incumbent.cost)
        return

    root.cutting_planes(run, count)
    # Without a time limit the user waits for a proof, however long it takes.
    if incumbent.proved or run.expired() or (root.hopeless() and run.remaining() < float("inf")):
        root.settle(run, count)
        record_root(root)
        return
    if figures.root_bound is None:
        figures.root_bound = figures.bound
    if search_tree(root, run, count) is End.STALLED and recorder is None:
        _finish_in_integers(root, run)


def _finish_in_integers(root: RootNode, run: Run) -> None:
    """Hand the free pairs to CP-SAT, where floating-point duals cannot resolve the last units."""
    with clock.paused():
        from kemeny.mip.backends import cpsat
        from kemeny.mip.backends.row_generation import close_gap

    incumbent = root.incumbent
    fixed = fix_by_reduced_cost(root.relaxation, incumbent.cutoff - 1)
    if fixed.contradictory:
        incumbent.raise_bound(incumbent.cutoff)
    else:
        close_gap(
            cpsat.solve_program, root.model, incumbent, replace(run, log=None), root.order, fixed
        )
