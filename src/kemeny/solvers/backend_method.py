"""The methods ``cbc``, ``cpsat``, ``highs`` and ``scip``: the whole problem on one back end."""

import math
from dataclasses import replace

from kemeny.mip.backends import Backend
from kemeny.mip.formulation import Formulation
from kemeny.mip.incumbent import Incumbent
from kemeny.mip.levels import solve_in_levels
from kemeny.mip.row_generation import ALL_PAIRS_ITEMS, RestrictedProgram, generate_rows
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.solvers.local_search import LocalSearch, first_guess
from kemeny.utils.arrays import Array

# Up to this many transitivity rows, the solver gets them all at once.
_FULL_MODEL_ROWS = 5_000


def solve_on(backend: Backend, problem: Problem, run: Run) -> Solution:
    """Solve the whole integer program on a back end, with no reductions and only its own bound."""
    if problem.tiers is not None:
        return solve_in_levels(problem, run, backend)
    options = backend.options
    if run.too_short_for(problem.size):
        ranks = problem.ranking_by(first_guess(problem, run))
        return Solution(ranks, statistics=backend.statistics, fallback=True)
    # The textbook model has the tie variables even where no tie can pay.
    formulation = Formulation(problem, weak=None if options.lazy else problem.ties)
    incumbent = _first_incumbent(problem, run, aided=options.warm_start)
    restricted = RestrictedProgram(formulation, incumbent.ranks)
    complete = not options.lazy or formulation.row_count <= _FULL_MODEL_ROWS
    if complete or problem.size <= ALL_PAIRS_ITEMS:
        restricted.add_all_pairs()
    if not run.expired():
        cheapest = restricted.point()
        incumbent.round_and_descend(cheapest.keys, run)
        if complete:
            restricted.add_all_rows()
        else:
            restricted.add_violated(cheapest, incumbent.rng, run)
    answered, at_root = generate_rows(restricted, backend, incumbent, run)
    bound = int(max(incumbent.bound, 0))
    root_bound = int(min(at_root, bound)) if math.isfinite(at_root) else None
    return Solution(
        incumbent.ranks,
        bound,
        rounded=incumbent.rounded,
        statistics=replace(backend.statistics, root_bound=root_bound),
        fallback=not answered and not incumbent.proved,
    )


def _first_incumbent(problem: Problem, run: Run, *, aided: bool) -> Incumbent:
    """An incumbent with no bound, so that the solver is always called.

    Unless ``aided`` by local search, its ranking is a placeholder with an infinite cost.
    """
    heard = replace(run, report=lambda cost, bound: run.report(cost, max(bound, 0)))
    search, rng = LocalSearch(problem) if aided else None, run.new_rng()
    first: tuple[Array, float] = (
        search.start(rng, run)
        if search
        else (problem.ranking_by(first_guess(problem, run)), math.inf)
    )
    return Incumbent(search, *first, -math.inf, heard, rounded=problem.rounded, rng=rng)
