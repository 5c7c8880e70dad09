"""The local search of `auto`, alone."""

from dataclasses import dataclass

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, option
from kemeny.problem.sparse import SparseProblem
from kemeny.solvers.local_search.improvement import improve, perturbations
from kemeny.solvers.local_search.search import LocalSearch, first_guess
from kemeny.utils import clock


@dataclass(frozen=True)
class LocalOptions:
    """The options of ``local``.

    Attributes
    ----------
    patience
        Rounds without a gain before it stops; 0 runs it to the time limit. On sparse data, it
        anneals for ten times as many sweeps.
    """

    patience: int = option(100)


def local(problem: Problem, run: Run) -> Solution:
    """Iterated local search; or, with a patience of 0, a memetic search to the time limit.

    A sparse problem gets simulated annealing on its arcs.
    """
    if isinstance(problem, SparseProblem) and not problem.needs_ties:
        with clock.paused():
            from kemeny.solvers.sparse.search import search_sparse
        return search_sparse(problem, run)
    problem = problem.dense()
    if run.too_short_for(problem.size):
        return Solution(first_guess(problem, run))
    local_search, rng = LocalSearch(problem), run.new_rng()
    best, least = local_search.start(rng, run)
    patience, waited = run.options.patience, 0
    rounds = (perturbations if patience else improve)(local_search, best, rng, run)
    while least > problem.pair_bound and (not patience or waited < patience):
        run.report(least, problem.pair_bound)
        ranks, cost = next(rounds, (None, least))
        if ranks is None:
            break
        best, least, waited = (ranks, cost, 0) if cost < least else (best, least, waited + 1)
    return Solution(best)
