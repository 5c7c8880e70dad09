"""The default method: split, search, bound, fix, and only then branch."""

from dataclasses import replace
from functools import partial

import numpy as np

from kemeny.model.decomposition import joined, split
from kemeny.model.problem import Problem
from kemeny.solvers.branch_and_cut.recording import Recorder
from kemeny.solvers.combinatorial import subsets
from kemeny.solvers.local_search.incumbent import Incumbent
from kemeny.solvers.local_search.search import first_guess
from kemeny.solvers.protocol import Run, Solution
from kemeny.support import clock
from kemeny.support.arrays import dense_ranks

_ALONE = np.ones(1, np.int64)


def auto(problem: Problem, run: Run, recorder: Recorder | None = None) -> Solution:
    """Solve each strongly connected component by the lightest means that proves it.

    With a ``recorder``, every bound comes from duals, and the recorder hears them all.
    """
    if problem.tiers is not None:
        from kemeny.solvers.backends.levels import solve_in_levels

        return solve_in_levels(problem, run)
    if run.too_short_for(problem.size):
        return Solution(first_guess(problem, run))
    groups = split(problem)
    if recorder is not None:
        recorder.components(groups)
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
        start = None if run.start is None else dense_ranks(run.start[group])
        if subsets.fits(part.size, part.needs_ties):
            start = ranks[index] = next(subsets.optima(part, part.needs_ties))
            if recorder is None:
                cost = part.cost(start)
                note(index, part.pair_bound, cost, cost)
                continue
        own = replace(run, start=start, report=partial(note, index, part.pair_bound))
        searches[index] = Incumbent(part, own, rounded=problem.rounded)

    if searches:
        with clock.paused():
            from kemeny.solvers.branch_and_cut.components import solve_components

        solve_components([(groups[at], one) for at, one in searches.items()], run, recorder)
    for index, incumbent in searches.items():
        ranks[index] = incumbent.ranks
    bound = problem.pair_bound + sum(least for _, least in excess.values())
    return Solution(joined(groups, ranks), bound)
