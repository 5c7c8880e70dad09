"""The default method: split, search, bound, fix, and only then branch."""

from dataclasses import replace
from functools import partial

import numpy as np

from kemeny.arrays import dense_ranks
from kemeny.formulation.model import Model
from kemeny.problem import Problem
from kemeny.reduce import joined, split
from kemeny.solvers.exact import cpsat, subsets
from kemeny.solvers.exact.branching import End, branch
from kemeny.solvers.exact.fixing import decide
from kemeny.solvers.exact.incumbent import Incumbent
from kemeny.solvers.exact.lazy import close_gap
from kemeny.solvers.exact.packing import packing_bound
from kemeny.solvers.exact.root import Proof
from kemeny.solvers.exact.tiers import solve_in_tiers
from kemeny.solvers.protocol import Run, Solution
from kemeny.solvers.search.improve import improve
from kemeny.solvers.search.landscape import first_guess

# Past this, the relaxation's matrices and one search for rows are too large to pay.
_MOST_RELAXED = 4_000
_ALONE = np.ones(1, np.int64)


def auto(problem: Problem, run: Run) -> Solution:
    """Solve each strongly connected component by the lightest means that proves it."""
    if problem.tiers is not None:
        return solve_in_tiers(problem, run)
    if run.too_short_for(problem.size):
        return Solution(first_guess(problem, run))
    groups = split(problem)
    ranks = [_ALONE] * len(groups)
    # What each component costs above the cheapest of its pairs, at best and at least.
    excess: dict[int, tuple[int, int]] = {}
    searches: dict[int, Incumbent] = {}

    def note(index: int, floor: int, cost: int, bound: int) -> None:
        excess[index] = (cost - floor, bound - floor)
        if len(excess) == several:
            above, least = map(sum, zip(*excess.values(), strict=True))
            run.report(problem.pair_bound + above, problem.pair_bound + least)

    several = sum(len(group) > 1 for group in groups)
    for index, group in enumerate(groups):
        if len(group) == 1:
            continue
        part = problem if len(groups) == 1 else problem.among(group)
        if subsets.fits(part.size, part.needs_ties):
            ranks[index] = next(subsets.optima(part, part.needs_ties))
            cost = part.cost(ranks[index])
            note(index, part.pair_bound, cost, cost)
            continue
        start = None if run.start is None else dense_ranks(run.start[group])
        own = replace(run, start=start, report=partial(note, index, part.pair_bound))
        searches[index] = Incumbent(part, own, rounded=problem.rounded)

    _share_time(list(searches.values()), run)
    for index, incumbent in searches.items():
        ranks[index] = incumbent.ranks
    bound = problem.pair_bound + sum(least for _, least in excess.values())
    return Solution(joined(groups, ranks), bound)


def _share_time(searches: list[Incumbent], run: Run) -> None:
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
