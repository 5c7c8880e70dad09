"""OR-Tools' CP-SAT. It reasons in integers, so its bounds need no margin."""

import json
import math
import re
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kemeny.mip.backends.outcome import Outcome
from kemeny.mip.backends.watchdog import with_watchdog
from kemeny.mip.program import Program
from kemeny.problem.run import Run
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.text import listing

if TYPE_CHECKING:
    from kemeny.mip.linear import Mip

# These fix variables, give up exact reasons, or hold further parameters.
_UNSOUND = re.compile(r"fix_variables|use_exact_lp_reason|subsolver_params|debug_|mip_")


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


def build(program: Program, run: Run) -> tuple[Any, list[Any]]:
    """A model with the program's rows, unless time runs out, and its variables."""
    model = library().CpModel()
    v = [model.new_bool_var("") for _ in program.costs]
    for pair in program.pairs.tolist():
        model.add_exactly_one(v[index] for index in pair)
    for row, (variables, coefficients, lower) in enumerate(program.inequalities()):
        _add_row(model, variables, coefficients, lower, len(variables))
        if row % 1000 == 0 and run.expired():
            break
    return model, v


def weighted_sum(variables: list[Any], coefficients: Array) -> Any:
    """The linear expression with these coefficients."""
    return library().LinearExpr.weighted_sum(variables, coefficients.tolist())


def solve_program(program: Program, hint: Array, run: Run) -> Outcome:
    """Solve a program of transitivity rows, for the default method."""
    model, v = build(program, run)
    model.minimize(weighted_sum(v, program.costs))
    _add_hint(model, hint)
    return search(model, run)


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


def solve(mip: "Mip", hint: Array | None, run: Run, params: dict[str, Any]) -> Outcome:
    """One call of CP-SAT."""
    from kemeny.mip.backends.integer_grid import on_grid

    grid, model = on_grid(mip), library().CpModel()
    rows, (lower, upper, _) = grid.mip.rows, grid.mip.variables
    if (rows.lower > rows.upper).any() or (lower > upper).any():
        return Outcome(bound=math.inf)
    for domain in zip(_whole(lower), _whole(upper), strict=True):
        model.proto.variables.add().domain.extend(domain)
    starts, columns, data = map(_whole, (rows.matrix.indptr, rows.matrix.indices, rows.matrix.data))
    for row, sides in enumerate(zip(_whole(rows.lower), _whole(rows.upper), strict=True)):
        entries = slice(starts[row], starts[row + 1])
        _add_row(model, columns[entries], data[entries], *sides)
        if row % 1000 == 0 and run.expired():
            return Outcome()
    objective = model.proto.objective
    objective.vars.extend(range(len(lower)))
    objective.coeffs.extend(_whole(grid.mip.costs))
    objective.offset, objective.scaling_factor = float(grid.mip.offset), 1 / grid.scale
    if hint is not None:
        _add_hint(model, np.rint(hint / grid.units))
    outcome = search(model, run, params=params)
    return replace(
        outcome,
        values=None if outcome.values is None else outcome.values * grid.units,
        bound=(outcome.bound - grid.error) / grid.scale,
        rounded=not mip.whole,
    )


def search(
    model: Any,
    run: Run,
    callback: Any = None,
    params: dict[str, str] | None = None,
    **parameters: Any,
) -> Outcome:
    """Solve a model, with the user's ``params``. The bound is infinite if it has no solution."""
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
            raise SolverError(f"CP-SAT refused the model: {reason}")
        raise KemenyError(f"CP-SAT refused its parameters: {response.solution_info}")
    nodes = response.num_branches
    if status == cp_model.INFEASIBLE:
        return Outcome(bound=math.inf, nodes=nodes)
    if status == cp_model.UNKNOWN:
        return Outcome(nodes=nodes)
    values, bound = np.array(list(response.solution)), response.inner_objective_lower_bound
    return Outcome(values, bound, finished=status == cp_model.OPTIMAL, nodes=nodes)


def _add_row(model: Any, variables: list[int], coefficients: list[int], *sides: int) -> None:
    linear = model.proto.constraints.add().linear
    linear.vars.extend(variables)
    linear.coeffs.extend(coefficients)
    linear.domain.extend(sides)


def _add_hint(model: Any, hint: Array) -> None:
    model.proto.solution_hint.vars.extend(range(len(hint)))
    model.proto.solution_hint.values.extend(_whole(hint))


def _whole(values: Array) -> list[int]:
    result: list[int] = values.astype(np.int64).tolist()
    return result
