"""Run a method, and believe nothing of its answer that can be checked."""

from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, Solver
from kemeny.utils.arrays import Array, dense_ranks
from kemeny.utils.errors import SolverError


def run_checked(
    solver: Solver, problem: Problem, run: Run, *, own_bound: bool = False
) -> tuple[Solution, int]:
    """A method's answer with dense, valid ranks, and its cost.

    Its bound is raised to the pair bound, unless only the method's ``own_bound`` is wanted.
    """
    if problem.size < 2:
        return Solution(np.ones(problem.size, np.int64)), 0
    answer = solver(problem, run)
    solution = answer if isinstance(answer, Solution) else Solution(np.asarray(answer))
    ranks, *others = (_valid(given, problem) for given in (solution.ranks, *solution.others))
    cost = problem.cost(ranks)
    bound = max(int(solution.lower_bound), 0 if own_bound else problem.pair_bound)
    if bound > cost:
        raise SolverError(f"The method's lower bound, {bound}, is above its own cost, {cost}.")
    return replace(solution, ranks=ranks, lower_bound=bound, others=others), cost


def _valid(given: Any, problem: Problem) -> Array:
    ranks = np.asarray(given)
    if ranks.dtype.kind not in "iuf" or ranks.shape != (problem.size,) or np.isnan(ranks).any():
        raise SolverError(f"The method must return a number for each of the {problem.size} items.")
    ranks = dense_ranks(ranks)
    if not problem.ties and ranks.max() < problem.size:
        raise SolverError("The method returned ties, and this problem allows none.")
    return ranks
