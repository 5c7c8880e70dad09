"""What runs in MathOpt's worker process. See mathopt.py for why there is one."""

import importlib
from typing import Any

import numpy as np

from kemeny.mip.program import Program
from kemeny.utils import processes
from kemeny.utils.arrays import Array

Message = dict[str, Any]

# The last solver is kept, so that an LP with more rows and columns starts from its basis.
_kept: dict[str, Any] = {}


def load() -> None:
    """Import OR-Tools."""
    importlib.import_module("ortools.math_opt.core.python.solver")


def solve(
    name: str,
    new: Program,
    known: tuple[int, int],
    settings: Message,
    hint: Array | None,
    log: bool,
) -> Message:
    """Solve the last program's ``known`` rows and columns with these ``new`` ones after them."""
    from google.protobuf.json_format import ParseDict
    from ortools.math_opt import callback_pb2, model_parameters_pb2, parameters_pb2
    from ortools.util.python.pybind_solve_interrupter import PySolveInterrupter

    interrupter = PySolveInterrupter()
    processes.on_stop(interrupter.interrupt)
    start = model_parameters_pb2.ModelSolveParametersProto()
    if hint is not None:
        values = start.solution_hints.add().variable_values
        values.ids.extend(range(len(hint)))
        values.values.extend(hint.tolist())
    no_events = callback_pb2.CallbackRegistrationProto()
    try:
        parameters = ParseDict(settings, parameters_pb2.SolveParametersProto())
        solver = _solver_with(name, new, known)
        result = solver.solve(
            parameters, start, _tell if log else None, no_events, None, interrupter
        )
    except Exception as error:  # the binding has an exception type of its own
        return {"error": str(error)}
    return _answer(result)


def _tell(lines: list[str]) -> None:
    for line in lines:
        processes.tell(line)


def _solver_with(name: str, new: Program, known: tuple[int, int]) -> Any:
    from ortools.math_opt import model_pb2, model_update_pb2, parameters_pb2
    from ortools.math_opt.core.python import solver

    if known == (0, 0):
        model = model_pb2.ModelProto()
        parts = model.variables, model.objective.linear_coefficients, model.linear_constraints
        _fill(new, known, *parts, model.linear_constraint_matrix)
        kind = parameters_pb2.SolverTypeProto.Value(f"SOLVER_TYPE_{name}")
        _kept["solver"] = solver.new(kind, model, parameters_pb2.SolverInitializerProto())
    else:
        update = model_update_pb2.ModelUpdateProto()
        costs = update.objective_updates.linear_coefficients
        rows, matrix = update.new_linear_constraints, update.linear_constraint_matrix_updates
        _fill(new, known, update.new_variables, costs, rows, matrix)
        if not _kept["solver"].update(update):
            raise RuntimeError("it cannot add to its program")
    return _kept["solver"]


def _fill(
    new: Program, known: tuple[int, int], variables: Any, costs: Any, rows: Any, matrix: Any
) -> None:
    """Put the new columns and rows into these protocol buffers."""
    first_row, first_column = known
    columns, row = first_column + np.arange(len(new.costs)), first_row + new.rows.row_of_entry
    in_order = np.lexsort((new.rows.columns, row))
    for field, values in [
        (variables.ids, columns),
        (variables.lower_bounds, new.variables.lower),
        (variables.upper_bounds, new.variables.upper),
        (variables.integers, new.variables.integer),
        (costs.ids, columns),
        (costs.values, new.costs),
        (rows.ids, first_row + np.arange(new.rows.size)),
        (rows.lower_bounds, new.rows.lower),
        (rows.upper_bounds, new.rows.upper),
        (matrix.row_ids, row),
        (matrix.column_ids, new.rows.columns[in_order]),
        (matrix.coefficients, new.rows.coefficients[in_order]),
    ]:
        field.extend(values.tolist())


def _answer(result: Any) -> Message:
    from ortools.math_opt import result_pb2, solution_pb2

    end, scip = result.termination, result.gscip_output.stats
    answer = {
        "reason": result_pb2.TerminationReasonProto.Name(end.reason).split("REASON_")[1],
        "bound": end.objective_bounds.dual_bound,
        "nodes": result.solve_stats.node_count,
        "root_bound": scip.root_node_bound if result.HasField("gscip_output") else None,
    }
    for solution in result.solutions[:1]:
        if solution.primal_solution.feasibility_status == solution_pb2.SOLUTION_STATUS_FEASIBLE:
            answer["values"] = np.array(solution.primal_solution.variable_values.values)
        if solution.HasField("dual_solution"):
            answer["duals"] = np.array(solution.dual_solution.dual_values.values)
    return answer
