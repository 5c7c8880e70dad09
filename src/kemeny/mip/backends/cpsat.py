"""OR-Tools' CP-SAT. It reasons in integers, so its bounds need no margin."""

import json
import math
import re
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.mip.backends import Outcome, with_watchdog
from kemeny.mip.backends.numerics import on_grid
from kemeny.mip.rows import Program
from kemeny.problem.run import Run
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.text import listing

# Parameters that can make a bound false: they fix variables, allow inexact LP reasoning, or nest
# further parameters.
_UNSOUND = re.compile(r"fix_variables|use_exact_lp_reason|subsolver_params|debug_|mip_")
_INFINITY = 2**61


def library() -> Any:
    """The ``cp_model`` module, which takes most of a second to import."""
    try:
        with clock.paused():
            from ortools.sat.python import cp_model
    except ImportError:
        if sys.modules.get("highspy") is None:
            raise
        raise SolverError(
            "OR-Tools cannot be loaded, because highspy is: each brings its own HiGHS, and PuLP "
            "imports highspy wherever it is installed. Uninstall highspy, which the method highs "
            "does not need, or upgrade it to 1.16.1 or later."
        ) from None
    return cp_model


def build(program: Program, run: Run) -> Any:
    """The CP-SAT model of an integer program, without objective. It lacks rows if time ran out."""
    model, rows, (lower, upper, _) = library().CpModel(), program.rows, program.variables
    for domain in zip(_whole(lower), _whole(upper), strict=True):
        model.proto.variables.add().domain.extend(domain)
    for first in range(0, rows.size, 1_000):
        if run.expired():
            break
        part = rows.take(slice(first, first + 1_000))
        starts, columns, coefficients = map(_whole, part.arrays[:3])
        sides = (_whole(side.clip(-_INFINITY, _INFINITY)) for side in part.sides)
        for row, domain in enumerate(zip(*sides, strict=True)):
            linear = model.proto.constraints.add().linear
            linear.vars.extend(columns[starts[row] : starts[row + 1]])
            linear.coeffs.extend(coefficients[starts[row] : starts[row + 1]])
            linear.domain.extend(domain)
    return model


def set_objective(model: Any, costs: Array, hint: Array | None) -> None:
    """Give the model's first variables these integer costs, and these values as a warm start."""
    model.proto.objective.vars.extend(range(len(costs)))
    model.proto.objective.coeffs.extend(_whole(costs))
    if hint is not None:
        model.proto.solution_hint.vars.extend(range(len(hint)))
        model.proto.solution_hint.values.extend(_whole(hint))


def checked(name: str, value: str) -> tuple[str, Any]:
    """The parameter's name, and its setting in the text form of a protocol buffer."""
    from google.protobuf import text_format
    from ortools.sat.sat_parameters_pb2 import SatParameters

    if (field := SatParameters.DESCRIPTOR.fields_by_name.get(name)) is None:
        raise KemenyError(
            f"CP-SAT has no parameter {listing([name])}. Its names look like num_workers."
        )
    values = [json.dumps(word) for word in value.split(",")]
    is_text = field.type == field.TYPE_STRING
    text = " ".join(f"{name}: {one}" for one in (values if is_text else [value]))
    try:
        parsed = text_format.Parse(text, SatParameters())
    except text_format.ParseError:
        parsed = SatParameters()
    if len(parsed.ListFields()) != 1:
        raise KemenyError(f"CP-SAT's parameter {name} cannot be {listing([value])}.")
    return name, text_format.MessageToString(parsed)


def is_sound(name: str) -> bool:
    """Whether CP-SAT's bound is true whatever value this parameter has."""
    return _UNSOUND.match(name) is None


def solve(program: Program, hint: Array | None, run: Run, params: dict[str, Any]) -> Outcome:
    """One call of CP-SAT."""
    grid = on_grid(program)
    whole = grid.program
    if any((part.lower > part.upper).any() for part in (whole.rows, whole.variables)):
        return Outcome(bound=math.inf)
    model = build(whole, run)
    set_objective(model, whole.costs, None if hint is None else np.rint(hint / grid.units))
    model.proto.objective.offset = float(whole.offset)
    model.proto.objective.scaling_factor = 1 / grid.scale
    outcome = search(model, run, params=params)
    if not grid.exact:
        outcome = replace(outcome, bound=(outcome.bound - grid.error) / grid.scale, rounded=True)
    if outcome.values is None:
        return outcome
    return replace(outcome, values=outcome.values * grid.units)


def search(
    model: Any,
    run: Run,
    callback: Any = None,
    params: dict[str, str] | None = None,
    **parameters: Any,
) -> Outcome:
    """Solve a model. The bound is infinite if it has no solution.

    ``params`` are the user's settings, as `checked` returns them. They override ``parameters``.
    """
    params = params or {}
    if run.expired():
        return Outcome()
    cp_model = library()
    solver = cp_model.CpSolver()
    settings = {
        # With several workers the ranking would depend on which of them wins.
        "num_workers": 0 if "num_search_workers" in params else 1,
        "linearization_level": 2,
        "random_seed": run.seed % 2**31,
        "catch_sigint_signal": False,
        "absolute_gap_limit": 0.0,
        "max_time_in_seconds": run.remaining(),
        "log_search_progress": run.log is not None,
        "log_to_stdout": False,
    }
    for name, value in (settings | parameters).items():
        setattr(solver.parameters, name, value)
    for text in params.values():
        solver.parameters.merge_text_format(text)
    if (log := run.log) is not None:
        solver.log_callback = lambda text: [log(line) for line in text.splitlines()]
    status = with_watchdog(lambda: solver.solve(model, callback), solver.stop_search, run)
    response = solver.response_proto
    if status == cp_model.MODEL_INVALID:
        if reason := model.validate():
            # After its first colon, the reason quotes the model.
            raise SolverError(f"CP-SAT refused the model: {reason.partition(':')[0]}.")
        raise KemenyError(f"CP-SAT refused its parameters: {response.solution_info}")
    nodes = response.num_branches
    if status == cp_model.INFEASIBLE:
        return Outcome(bound=math.inf, nodes=nodes)
    if status == cp_model.UNKNOWN:
        return Outcome(nodes=nodes)
    values, bound = np.array(list(response.solution)), response.inner_objective_lower_bound
    # With an allowed gap, the status is "optimal" before the bound has met the solution.
    finished = (
        status == cp_model.OPTIMAL and response.best_objective_bound >= response.objective_value
    )
    return Outcome(values, bound, finished=finished, nodes=nodes)


def _whole(values: Array) -> list[int]:
    result: list[int] = values.astype(np.int64).tolist()
    return result
