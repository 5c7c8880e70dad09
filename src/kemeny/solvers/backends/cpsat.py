"""OR-Tools' CP-SAT. It reasons in integers, so its bounds need no margin."""

import math
from typing import Any

import numpy as np

from kemeny.model.program import Program
from kemeny.solvers.backends.row_generation import Outcome
from kemeny.solvers.backends.watchdog import with_watchdog
from kemeny.solvers.protocol import Run
from kemeny.support import clock
from kemeny.support.arrays import Array
from kemeny.support.errors import SolverError


def library() -> Any:
    """The ``cp_model`` module, which takes most of a second to import."""
    with clock.paused():
        from ortools.sat.python import cp_model
    return cp_model


def build(program: Program, run: Run) -> tuple[Any, list[Any]]:
    """A model with the program's rows, unless time runs out, and its variables."""
    model = library().CpModel()
    v = [model.new_bool_var("") for _ in program.costs]
    for pair in program.pairs.tolist():
        model.add_exactly_one(v[index] for index in pair)
    for row, (variables, coefficients, lower) in enumerate(program.inequalities()):
        linear = model.proto.constraints.add().linear
        linear.vars.extend(variables)
        linear.coeffs.extend(coefficients)
        linear.domain.extend((lower, len(variables)))
        if row % 1000 == 0 and run.expired():
            break
    return model, v


def weighted_sum(variables: list[Any], coefficients: Array) -> Any:
    return library().LinearExpr.weighted_sum(variables, coefficients.tolist())


def search(model: Any, run: Run, callback: Any = None, **parameters: Any) -> Outcome:
    """Solve a model. The bound is infinite if it has no solution."""
    if run.expired():
        return Outcome()
    cp_model = library()
    solver = cp_model.CpSolver()
    settings = {
        # With several workers the ranking would depend on which of them wins.
        "num_workers": 1,
        "linearization_level": 2,
        "random_seed": run.seed % 2**31,
        "catch_sigint_signal": False,
        "absolute_gap_limit": 0.0,
        "max_time_in_seconds": run.remaining(),
    }
    for name, value in (settings | parameters).items():
        setattr(solver.parameters, name, value)
    status = with_watchdog(lambda: solver.solve(model, callback), solver.stop_search, run)
    if status == cp_model.MODEL_INVALID:
        raise SolverError(f"CP-SAT refused the model: {model.validate()}")
    if status == cp_model.INFEASIBLE:
        return Outcome(bound=math.inf)
    if status == cp_model.UNKNOWN:
        return Outcome()
    response = solver.response_proto
    values, bound = np.array(list(response.solution)), response.inner_objective_lower_bound
    return Outcome(values, bound, finished=status == cp_model.OPTIMAL)


def solve_program(program: Program, hint: Array, run: Run) -> Outcome:
    """The back end."""
    model, v = build(program, run)
    model.minimize(weighted_sum(v, program.costs))
    model.proto.solution_hint.vars.extend(range(len(v)))
    model.proto.solution_hint.values.extend(hint.tolist())
    return search(model, run)
