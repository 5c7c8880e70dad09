"""Prove the components that are too large for a table."""

from kemeny.formulation.model import Model
from kemeny.solvers.exact import cpsat
from kemeny.solvers.exact.branching import End, branch
from kemeny.solvers.exact.fixing import decide
from kemeny.solvers.exact.incumbent import Incumbent
from kemeny.solvers.exact.lazy import close_gap
from kemeny.solvers.exact.packing import packing_bound
from kemeny.solvers.exact.root import Proof
from kemeny.solvers.protocol import Run
from kemeny.solvers.search.improve import improve

# Past this, the relaxation's matrices and one search for rows are too large to pay.
_MOST_RELAXED = 4_000


def prove_all(searches: list[Incumbent], run: Run) -> None:
    """Small components first, each within its share, so that a hard one starves none."""
    while not run.expired():
        waiting = sorted((s for s in searches if not s.proved), key=lambda s: s.problem.size)
        if not waiting:
            return
        for index, incumbent in enumerate(waiting):
            share = incumbent.problem.size / sum(s.problem.size for s in waiting[index:])
            _prove(incumbent, run.share(share))


def _prove(incumbent: Incumbent, run: Run) -> None:
    if run.expired():
        return
    if incumbent.problem.size > _MOST_RELAXED:
        order = incumbent.ranks.argsort(kind="stable")
        bound = packing_bound(incumbent.problem, order, run.share(0.6))
        incumbent.raise_bound(Model(incumbent.problem).round_up(bound))
    else:
        proof = Proof(incumbent)
        proof.tighten(run)
        if not incumbent.proved and not run.expired() and branch(proof, run) is End.STALLED:
            _finish_in_integers(proof, run)
    if not incumbent.proved:
        for ranks, cost in improve(incumbent.landscape, incumbent.ranks, incumbent.rng, run):
            incumbent.offer(ranks, cost)
            if incumbent.proved:
                return


def _finish_in_integers(proof: Proof, run: Run) -> None:
    """Hand the free pairs to CP-SAT, where floating-point duals cannot resolve the last units."""
    incumbent = proof.incumbent
    decided = decide(proof.relaxation, incumbent.cutoff - 1)
    if decided.contradictory:
        incumbent.raise_bound(incumbent.cutoff)
    else:
        close_gap(cpsat.solve_program, proof.model, incumbent, run, proof.order, decided)
