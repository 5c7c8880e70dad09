"""Solve under required pairs and levels, by charging for a pair that is broken."""

from dataclasses import replace

from kemeny.mip.backends.levels import cut_into_levels
from kemeny.problem.checked import run_checked
from kemeny.problem.constraints import Constraints
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, Solver
from kemeny.utils.arrays import Array

# Cutting an order into tiers is left out if it would take more steps than this.
_MOST_CUTTING = 2 * 10**8


def constrained_problem(
    problem: Problem, constraints: Constraints, near: Array
) -> tuple[Problem, Array]:
    """The problem with the constraints built in, and a ranking near another that meets them."""
    repaired = constraints.repaired(near)
    if constraints.tiers is None:
        return constraints.charged(problem, repaired), repaired
    start = constraints.layered(repaired)
    charged = constraints.charged(problem, start)
    if problem.size**2 * constraints.tiers[1] <= _MOST_CUTTING:
        orders = (repaired, start * problem.size + repaired)
        cuts = (cut_into_levels(charged, keys, *constraints.tiers) for keys in orders)
        start = min(filter(constraints.met_by, (start, *cuts)), key=problem.cost)
    return charged, start


def run_constrained(
    solver: Solver,
    problem: Problem,
    constraints: Constraints,
    free: Solution,
    run: Run,
    *,
    own_bound: bool = False,
) -> tuple[Solution, int]:
    """The best ranking that meets the constraints, and its cost. ``free`` has none."""
    if constraints.met_by(free.ranks):
        kept = [ranks for ranks in free.others if constraints.met_by(ranks)]
        return replace(free, others=kept), problem.cost(free.ranks)
    charged, start = constrained_problem(problem, constraints, free.ranks)
    solution, _ = run_checked(solver, charged, replace(run, start=start), own_bound=own_bound)
    if not constraints.met_by(solution.ranks):
        solution = replace(solution, ranks=start, others=())
    # Constraints only take rankings away, so the bound without them still holds.
    bound = max(solution.lower_bound, free.lower_bound)
    rounded = solution.rounded or free.rounded
    return replace(solution, lower_bound=bound, rounded=rounded), problem.cost(solution.ranks)
