"""Prove the components that are too large for a table."""

from kemeny.model.formulation import Formulation
from kemeny.solvers.backends import cpsat
from kemeny.solvers.backends.row_generation import close_gap
from kemeny.solvers.branch_and_cut.branching import End, branch
from kemeny.solvers.branch_and_cut.cycle_packing import packing_bound
from kemeny.solvers.branch_and_cut.fixing import fix_by_reduced_cost
from kemeny.solvers.branch_and_cut.root_node import RootNode
from kemeny.solvers.local_search.improvement import improve
from kemeny.solvers.local_search.incumbent import Incumbent
from kemeny.solvers.protocol import Run

# Past this, the relaxation's matrices and one search for rows are too large to pay.
_MOST_RELAXED = 4_000


def solve_components(searches: list[Incumbent], run: Run) -> None:
    """Small components first, each within its share, so that a hard one starves none."""
    while not run.expired():
        waiting = sorted((s for s in searches if not s.proved), key=lambda s: s.problem.size)
        if not waiting:
            return
        for index, incumbent in enumerate(waiting):
            share = incumbent.problem.size / sum(s.problem.size for s in waiting[index:])
            _solve_component(incumbent, run.share(share))


def _solve_component(incumbent: Incumbent, run: Run) -> None:
    if run.expired():
        return
    if incumbent.problem.size > _MOST_RELAXED:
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
