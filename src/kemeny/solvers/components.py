"""Branch and cut for the components that are too large for dynamic programming."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kemeny.mip.cycle_packing import packing_bound
from kemeny.mip.cycle_separation import CycleSeparator
from kemeny.mip.fixing import fix_by_reduced_cost
from kemeny.mip.formulation import Formulation
from kemeny.mip.incumbent import Incumbent
from kemeny.mip.relaxation import Recorder
from kemeny.mip.root_node import RootNode
from kemeny.mip.separation import Separator, TriangleSeparator
from kemeny.mip.tree_search import record_root, search_tree
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.solvers import subsets
from kemeny.solvers.local import improve
from kemeny.solvers.local_search import LocalSearch
from kemeny.solvers.progress import Progress
from kemeny.utils import clock
from kemeny.utils.arrays import Array

# Past these sizes, the relaxation takes too much memory and one round of separation too long.
_MOST_RELAXED_ITEMS = 4_000
_MOST_RELAXED_ARCS = 4_000_000
# Most small problems are proved within this many rounds. The others go to dynamic programming.
_ROUNDS_BEFORE_SUBSETS = 6
# Cycle rows are quicker than triangles once this share of the pairs costs the same either way.
_FREE_SHARE = 0.35
# Annealing finds better rankings than insertion moves do on large graphs with few arcs.
_FEWEST_ANNEALED, _FREE_SHARE_TO_ANNEAL = 1_000, 0.75
# CP-SAT gets the rows that fixing leaves open at once, if they are no more than this.
_MOST_OPEN_ROWS = 50_000


@dataclass(frozen=True)
class Component:
    """A strong component: its items, their subproblem, its local search and its incumbent."""

    items: Array
    problem: Problem
    local_search: LocalSearch
    incumbent: Incumbent

    @classmethod
    def started(cls, items: Array, problem: Problem, run: Run, *, rounded: bool) -> "Component":
        """The component with a local optimum as its incumbent, and the pair bound."""
        local_search, rng = LocalSearch(problem), run.new_rng()
        # On tens of thousands of items one descent could use up the time that the bound needs.
        first = local_search.start(
            rng, run.share(0.4) if problem.size > _MOST_RELAXED_ITEMS else run
        )
        incumbent = Incumbent(
            local_search, *first, problem.pair_bound, run, rounded=rounded, rng=rng
        )
        return cls(items, problem, local_search, incumbent)

    def root_node(self, weak: bool | None = None) -> tuple[RootNode, Formulation]:
        """A root node, and its formulation, which numbers the items in the incumbent's order."""
        order = self.incumbent.ranks.argsort(kind="stable")
        formulation = Formulation(self.problem.among(order), weak)
        separator: Separator
        if formulation.weak or formulation.problem.free_share < _FREE_SHARE:
            separator = TriangleSeparator(formulation, self.incumbent.ranks[order])
        else:
            separator = CycleSeparator(formulation)
        return RootNode(formulation, separator, self.incumbent, order.argsort()), formulation


def solve_components(
    components: dict[int, Component], run: Run, progress: Progress, recorder: Recorder | None
) -> None:
    """Solve the small components first, each in its share of the time, so that none is starved.

    They are keyed by their numbers in ``progress``.
    """
    by_size = sorted(components.items(), key=lambda entry: len(entry[1].items))
    while waiting := [(number, one) for number, one in by_size if not one.incumbent.proved]:
        items_left = sum(len(one.items) for _, one in waiting)
        for number, component in waiting:
            if run.expired():
                return
            share = run.share(len(component.items) / items_left)
            if _relaxation_fits(component.problem):
                _branch_and_cut(component, share, progress, number, recorder)
            elif recorder is None:
                _bound_by_packing(component, share.share(0.6))
            component.incumbent.offer_until_proved(_better_rankings(component, share))
            items_left -= len(component.items)


def _bound_by_packing(component: Component, run: Run) -> None:
    problem, incumbent = component.problem, component.incumbent
    bound = packing_bound(problem, incumbent.ranks.argsort(kind="stable"), run)
    incumbent.raise_bound(Formulation(problem).round_up(bound))


def _better_rankings(component: Component, run: Run) -> Iterator[tuple[Array, int]]:
    """Yield better rankings: by annealing on a large sparse graph, or else by insertion moves."""
    problem, incumbent = component.problem, component.incumbent
    large = _FEWEST_ANNEALED <= problem.size <= _MOST_RELAXED_ITEMS
    if not large or problem.needs_ties or problem.free_share < _FREE_SHARE_TO_ANNEAL:
        yield from improve(component.local_search, incumbent.ranks, incumbent.rng, run)
    elif not run.expired():
        with clock.paused():
            from kemeny.solvers.sparse.annealing import Annealer
            from kemeny.solvers.sparse.graph import Digraph

        margins = problem.before.T.astype(np.int64) - problem.before
        tails, heads = np.nonzero(margins > 0)
        graph = Digraph.of(problem.size, tails, heads, margins[tails, heads])
        for ranks, _ in Annealer(graph).improve(incumbent.ranks, incumbent.rng, run):
            yield ranks + 1, problem.cost(ranks + 1)


def _relaxation_fits(problem: Problem) -> bool:
    if problem.size <= _MOST_RELAXED_ITEMS:
        return True
    arcs = (1 - problem.free_share) * problem.size**2 / 2
    return not problem.needs_ties and arcs <= _MOST_RELAXED_ARCS


def _branch_and_cut(
    component: Component, run: Run, progress: Progress, number: int, recorder: Recorder | None
) -> None:
    problem, incumbent = component.problem, component.incumbent
    root, formulation = component.root_node()
    if recorder is not None:
        root.relaxation.recorder = recorder.tree(component.items[root.place.argsort()], formulation)

    root.on_progress = partial(progress.count, number)
    if recorder is None and not problem.needs_ties and problem.size <= subsets.MOST_STRICT:
        root.cutting_planes(run, _ROUNDS_BEFORE_SUBSETS)
        if not incumbent.proved and (ranks := subsets.strict_optimum(problem, run)) is not None:
            incumbent.offer(ranks, problem.cost(ranks))
            incumbent.raise_bound(incumbent.cost)
        return

    root.cutting_planes(run)
    # Without a time limit the user waits for a proof, however long it takes.
    if incumbent.proved or run.expired() or (root.hopeless() and run.remaining() < float("inf")):
        if recorder is None:
            root.tighten(run)
        root.settle(run)
        record_root(root)
        return
    progress.note_branching(number)
    stalled = search_tree(root, run, partial(improve, component.local_search))
    if stalled and recorder is None:
        _finish_in_integers(root, formulation, run)


def _finish_in_integers(root: RootNode, formulation: Formulation, run: Run) -> None:
    """Fix pairs by reduced cost and solve the rest by CP-SAT, after the tree has stalled."""
    with clock.paused():
        from kemeny.mip.backends import Backend
        from kemeny.mip.row_generation import RestrictedProgram, generate_rows

    incumbent, cutoff = root.incumbent, root.incumbent.cutoff
    fixed = fix_by_reduced_cost(formulation, root.relaxation, cutoff - 1)
    if fixed.contradictory:
        incumbent.raise_bound(cutoff)
        return
    restricted = RestrictedProgram(formulation, incumbent.ranks[root.place.argsort()])
    if (rows := fixed.open_rows(formulation, _MOST_OPEN_ROWS)) is not None:
        restricted.add(rows)
    # A pair that is in no row takes its cheapest option, so only the others need fixing.
    columns, cheapest = formulation.columns(), restricted.point().ahead.ravel() > 0
    restricted.add(fixed.fixing_rows(columns[fixed.known()[columns] != cheapest[columns]]))
    quiet = replace(run, log=None)
    generate_rows(restricted, Backend("cpsat"), incumbent, quiet, place=root.place, excluded=cutoff)
