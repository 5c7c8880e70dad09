"""The integer program on each solver library."""

from kemeny.problem import Problem
from kemeny.solvers.exact import cbc as cbc_backend
from kemeny.solvers.exact import cpsat as cpsat_backend
from kemeny.solvers.exact import scip as scip_backend
from kemeny.solvers.exact.lazy import solve_lazily
from kemeny.solvers.exact.tiers import solve_in_tiers
from kemeny.solvers.protocol import Run, Solution


def cbc(problem: Problem, run: Run) -> Solution:
    """Solve the integer program with CBC."""
    return solve_lazily(cbc_backend.solve_program, problem, run)


def cpsat(problem: Problem, run: Run) -> Solution:
    """Solve the integer program with CP-SAT."""
    if problem.tiers is not None:
        return solve_in_tiers(problem, run)
    return solve_lazily(cpsat_backend.solve_program, problem, run)


def scip(problem: Problem, run: Run) -> Solution:
    """Solve the integer program with SCIP."""
    return solve_lazily(scip_backend.solve_program, problem, run)
