"""The integer program on each solver library, imported only when it is chosen."""

import importlib

from kemeny import clock
from kemeny.problem import Problem
from kemeny.solvers.protocol import Run, Solution, Solver


def on_backend(name: str) -> Solver:
    """The method that solves the program with the back end in the module of this name."""

    def solve(problem: Problem, run: Run) -> Solution:
        with clock.paused():
            from kemeny.solvers.exact.lazy import solve_lazily
            from kemeny.solvers.exact.tiers import solve_in_tiers

            backend = importlib.import_module(f"kemeny.solvers.exact.{name}")
        if problem.tiers is not None:
            return solve_in_tiers(problem, run)
        return solve_lazily(backend.solve_program, problem, run)

    return solve
