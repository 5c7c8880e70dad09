"""The default method. It splits a problem, and hands each part to the solver that suits it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.reductions import Twins, joined, split
from kemeny.problem.run import Run, Solution
from kemeny.problem.sparse import SparseProblem
from kemeny.solvers import prefixes, subsets
from kemeny.solvers.local_search import first_guess
from kemeny.solvers.progress import Progress
from kemeny.utils import clock
from kemeny.utils.arrays import dense_ranks
from kemeny.utils.limits import require_all_pairs
from kemeny.utils.parallel import together
from kemeny.utils.spelling import spell

if TYPE_CHECKING:
    from kemeny.mip.relaxation import Recorder

_FEWEST_FOR_THREADS = 1_000
_FEWEST_FOR_TWINS = 100
# Contracted costs need wider integers, which past this many chains takes too much memory.
_MOST_CHAINS = 6_000
_ALONE = np.ones(1, np.int64)


def auto(problem: Problem, run: Run, recorder: "Recorder | None" = None) -> Solution:
    """Solve each strongly connected component by the cheapest method that proves it.

    With a ``recorder`` for a certificate, every bound comes from LP duals, and is recorded.
    """
    if isinstance(problem, SparseProblem) and problem.needs_ties:
        require_all_pairs(problem.size, f"Without {spell(ties=False)}, data with draws or ties")
        problem = problem.dense()
    if problem.tiers is not None:
        from kemeny.mip.levels import solve_in_levels

        return solve_in_levels(problem.dense(), run)
    if isinstance(problem, SparseProblem) and recorder is None:
        with clock.paused():
            from kemeny.solvers.sparse.search import solve_sparse
        return solve_sparse(problem, run, auto)
    if recorder is None and (optimum := prefixes.solve(problem)) is not None:
        progress = Progress(problem, run, 1)
        progress.note(0, problem.pair_bound, optimum.lower_bound, optimum.lower_bound)
        return replace(optimum, statistics=progress.statistics())
    # Splitting takes a quarter of the time of setting up a search, and may leave nothing to search.
    if run.too_short_for(problem.size // 2) and not isinstance(problem, SparseProblem):
        return Solution(first_guess(problem, run))
    # These two passes over the costs are most of a large, easy solve, so they run side by side.
    passes: list[Callable[[], Any]] = [partial(split, problem), lambda: problem.pair_bound]
    groups, _ = together(passes, run.threads if problem.size >= _FEWEST_FOR_THREADS else 1)
    require_all_pairs(max(map(len, groups)), "A certificate for a strongly connected component")
    progress = Progress(problem, run, sum(len(group) > 1 for group in groups))
    ranks = [_ALONE] * len(groups)
    components = {}
    contractions: dict[int, Twins] = {}
    for index, group in enumerate(groups):
        if len(group) == 1:
            continue
        part = (problem if len(groups) == 1 else problem.among(group)).dense()
        # A certificate cannot state the contraction of twins, and the user's start may split them.
        if recorder is None and run.start is None and (twins := _twins_that_pay(part, run)):
            part, contractions[index] = twins.contracted(part), twins
        report = partial(progress.note, index, part.pair_bound)
        start = None if run.start is None else dense_ranks(run.start[group])
        untried = recorder is None and part is not problem and not run.expired()
        if untried and (optimum := prefixes.solve(part)) is not None:
            ranks[index] = optimum.ranks
            report(optimum.lower_bound, optimum.lower_bound)
            continue
        if subsets.fits(part.size, part.needs_ties):
            start = ranks[index] = next(subsets.optima(part, part.needs_ties))
            if recorder is None:
                cost = part.cost(start)
                report(cost, cost)
                continue
        own = replace(run, start=start, report=report)
        if run.too_short_for(part.size):
            ranks[index] = dense_ranks(first_guess(part, own))
            report(part.cost(ranks[index]), part.pair_bound)
        else:
            with clock.paused():
                from kemeny.solvers.components import Component, solve_components

            components[index] = Component.started(group, part, own, rounded=problem.rounded)

    if components:
        solve_components(components, run, progress, recorder)
    for index, component in components.items():
        ranks[index] = component.incumbent.ranks
    for index, twins in contractions.items():
        ranks[index] = twins.expanded(ranks[index])
    progress.log(last=True)
    return Solution(joined(groups, ranks), progress.bound, statistics=progress.statistics())


def _twins_that_pay(problem: Problem, run: Run) -> Twins | None:
    if problem.size < _FEWEST_FOR_TWINS or run.too_short_for(problem.size) or problem.needs_ties:
        return None
    twins = Twins.of(problem)
    return twins if twins.count <= min(0.95 * problem.size, _MOST_CHAINS) else None
