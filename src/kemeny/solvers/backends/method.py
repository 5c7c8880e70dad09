"""The integer program on each solver library, imported only when it is chosen."""

import importlib

from kemeny.model.problem import Problem
from kemeny.solvers.protocol import Run, Solution, Solver
from kemeny.support import clock


def on_backend(name: str) -> Solver:
    """The method that solves the program with the back end in the module of this name."""

    def solve(problem: Problem, run: Run) -> Solution:
        with clock.paused():
            from kemeny.solvers.backends.levels import solve_in_levels
            from kemeny.solvers.backends.row_generation import solve_lazily

            backend = importlib.import_module(f"kemeny.solvers.backends.{name}")
        if problem.tiers is not None:
            return solve_in_levels(problem, run)
        return solve_lazily(backend.solve_program, problem, run)

    return solve
