"""SCIP, as shipped with OR-Tools."""

import numpy as np

from kemeny.model.program import Program
from kemeny.solvers.backends.row_generation import Outcome, in_floating_point
from kemeny.solvers.backends.watchdog import with_watchdog
from kemeny.solvers.protocol import Run
from kemeny.support import clock
from kemeny.support.arrays import Array
from kemeny.support.errors import SolverError


@in_floating_point
def solve_program(program: Program, hint: Array, run: Run) -> Outcome:
    """The back end."""
    with clock.paused():
        from ortools.linear_solver import pywraplp

    solver = pywraplp.Solver.CreateSolver("SCIP")
    v = [solver.BoolVar("") for _ in program.costs]
    objective = solver.Objective()
    for variable, cost in zip(v, program.costs.tolist(), strict=True):
        objective.SetCoefficient(variable, cost)
    objective.SetMinimization()
    for pair in program.pairs.tolist():
        row = solver.RowConstraint(1, 1, "")
        for index in pair:
            row.SetCoefficient(v[index], 1)
    for count, (variables, coefficients, lower) in enumerate(program.inequalities()):
        row = solver.RowConstraint(lower, solver.infinity(), "")
        for index, coefficient in zip(variables, coefficients, strict=True):
            row.SetCoefficient(v[index], coefficient)
        if count % 1000 == 0 and run.expired():
            return Outcome()

    solver.SetHint(v, hint.astype(float).tolist())
    solver.SetTimeLimit(1 + int(1000 * min(run.remaining(), 1e9)))
    solver.SetSolverSpecificParametersAsString(
        f"misc/catchctrlc = FALSE\nrandomization/randomseedshift = {run.seed % 2**31}"
    )
    parameters = pywraplp.MPSolverParameters()
    # The default of 1e-4 would call a near miss optimal.
    parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, 0.0)
    status = with_watchdog(lambda: solver.Solve(parameters), solver.InterruptSolve, run)
    if status not in (solver.OPTIMAL, solver.FEASIBLE):
        if run.remaining() < 0.1:
            return Outcome()
        raise SolverError(f"SCIP ended with status {status}.")
    values = np.rint([variable.solution_value() for variable in v]).astype(np.int64)
    return Outcome(values, objective.BestBound())
