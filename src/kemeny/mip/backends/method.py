"""The integer program on each solver library, imported only when it is chosen."""

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, Solver
from kemeny.utils import clock


def on_backend(name: str) -> Solver:
    """The method that solves the program with the back end in the module of this name."""

    def solve(problem: Problem, run: Run) -> Solution:
        with clock.paused():
            from kemeny.mip.backends.backend import Backend
            from kemeny.mip.backends.named import solve_on

        return solve_on(Backend(name, run.options), problem, run)

    return solve
