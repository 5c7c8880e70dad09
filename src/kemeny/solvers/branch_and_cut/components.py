"""Prove the components that are too large for a table."""

from kemeny.model.formulation import Formulation
from kemeny.solvers.backends import cpsat
from kemeny.solvers.backends.row_generation import close_gap
from kemeny.solvers.branch_and_cut.branching import End, branch
from kemeny.solvers.branch_and_cut.cycle_packing import packing_bound
from kemeny.solvers.branch_and_cut.fixing import fix_by_reduced_cost
from kemeny.solvers.branch_and_cut.recording import Recorder
from kemeny.solvers.branch_and_cut.root_node import RootNode
from kemeny.solvers.local_search.improvement import improve
from kemeny.solvers.local_search.incumbent import Incumbent
from kemeny.solvers.protocol import Run
from kemeny.support.arrays import Array

# Past this, the relaxation's matrices and one search for rows are too large to pay.
_MOST_RELAXED = 4_000


def solve_components(
    searches: list[tuple[Array, Incumbent]], run: Run, recorder: Recorder | None
) -> None:
    """Small components first, each within its share, so that a hard one starves none."""
    while not run.expired():
        waiting = sorted((s for s in searches if not s[1].proved), key=lambda s: len(s[0]))
        if not waiting:
            return
        for index, (items, incumbent) in enumerate(waiting):
            share = incumbent.problem.size / sum(len(s[0]) for s in waiting[index:])
            _solve_component(items, incumbent, run.share(share), recorder)


def _solve_component(
    items: Array, incumbent: Incumbent, run: Run, recorder: Recorder | None
) -> None:
    if run.expired():
        return
    if recorder is not None:
        proof = RootNode(incumbent)
        proof.relaxation.tree = recorder.tree(items[proof.order], proof.model)
        proof.cutting_planes(run)
        branch(proof, run)
    elif incumbent.problem.size > _MOST_RELAXED:
        order = incumbent.ranks.argsort(kind="stable")
        bound = packing_bound(incumbent.problem, order, run.share(0.6))
        incumbent.raise_bound(Formulation(incumbent.problem).round_up(bound))
    else:
        proof = RootNode(incumbent)
        proof.cutting_planes(run)
        if not incumbent.proved and not run.expired() and branch(proof, run) is End.STALLED:
            _finish_in_integers(proof, run)
    if not incumbent.proved:
        for ranks, cost in improve(incumbent.local_search, incumbent.ranks, incumbent.rng, run):
            incumbent.offer(ranks, cost)
            if incumbent.proved:
                return


def _finish_in_integers(proof: RootNode, run: Run) -> None:
    """Hand the free pairs to CP-SAT, where floating-point duals cannot resolve the last units."""
    incumbent = proof.incumbent
    fixed = fix_by_reduced_cost(proof.relaxation, incumbent.cutoff - 1)
    if fixed.contradictory:
        incumbent.raise_bound(incumbent.cutoff)
    else:
        close_gap(cpsat.solve_program, proof.model, incumbent, run, proof.order, fixed)
