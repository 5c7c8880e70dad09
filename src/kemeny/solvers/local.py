"""The local search of `auto`, alone."""

from dataclasses import dataclass

from kemeny.problem.parameters import option
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution
from kemeny.solvers.local_search.improvement import improve, perturbations
from kemeny.solvers.local_search.search import LocalSearch, first_guess


@dataclass(frozen=True)
class LocalOptions:
    """The options of ``local``.

    Attributes
    ----------
    patience
        Rounds without a gain before it stops; 0 runs it to the time limit.
    """

    patience: int = option(100)


def local(problem: Problem, run: Run) -> Solution:
    """Iterated local search; or, with a patience of 0, a memetic search to the time limit."""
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
