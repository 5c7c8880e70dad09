"""The process in which OR-Tools' MathOpt runs GLOP, HiGHS and SCIP. See mathopt.py for why.

It is run as a script, and imports nothing from the package. Requests and replies are pickled
dictionaries of plain arrays. It ends as soon as its standard input closes.
"""

import os
import pickle
import queue
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

Message = dict[str, Any]


def main() -> None:
    """Answer requests until the process that started this one is gone."""
    from ortools.math_opt.core.python import solver
    from ortools.util.python.pybind_solve_interrupter import PySolveInterrupter

    # The libraries may print, so the replies go through a copy of standard output.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    requests: queue.Queue[tuple[Message, Any]] = queue.Queue()

    def reply(**message: Any) -> None:
        pickle.dump(message, replies)
        replies.flush()

    def listen() -> None:
        interrupter = PySolveInterrupter()
        try:
            while True:
                if (request := pickle.load(sys.stdin.buffer)).get("stop"):
                    interrupter.interrupt()
                else:
                    requests.put((request, interrupter := PySolveInterrupter()))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    session = _Session(solver)
    reply(ready=True)
    while True:
        request, interrupter = requests.get()
        log = (lambda lines: reply(log=list(lines))) if request["log"] else None
        try:
            reply(**session.solve(request, log, interrupter))
        except Exception as error:  # the binding has an exception type of its own
            reply(error=str(error))


class _Session:
    """Keeps the last solver, so that an LP with more rows and columns starts from its basis."""

    def __init__(self, core: Any) -> None:
        self._core = core
        self._solver: Any = None

    def solve(self, request: Message, log: Callable[[Any], None] | None, stop: Any) -> Message:
        from google.protobuf.json_format import ParseDict
        from ortools.math_opt import callback_pb2, model_parameters_pb2, model_pb2, model_update_pb2
        from ortools.math_opt import parameters_pb2 as parameters

        if request["known"] == (0, 0):
            model = model_pb2.ModelProto()
            parts = model.variables, model.objective.linear_coefficients, model.linear_constraints
            _fill(request, *parts, model.linear_constraint_matrix)
            kind = parameters.SolverTypeProto.Value(f"SOLVER_TYPE_{request['solver']}")
            self._solver = self._core.new(kind, model, parameters.SolverInitializerProto())
        else:
            new = model_update_pb2.ModelUpdateProto()
            costs = new.objective_updates.linear_coefficients
            rows, matrix = new.new_linear_constraints, new.linear_constraint_matrix_updates
            _fill(request, new.new_variables, costs, rows, matrix)
            if not self._solver.update(new):
                return {"error": "it cannot add to its program"}
        extra = model_parameters_pb2.ModelSolveParametersProto()
        if (hint := request["hint"]) is not None:
            values = extra.solution_hints.add().variable_values
            values.ids.extend(range(len(hint)))
            values.values.extend(hint.tolist())
        settings = ParseDict(request["parameters"], parameters.SolveParametersProto())
        no_events = callback_pb2.CallbackRegistrationProto()
        return _answer(self._solver.solve(settings, extra, log, no_events, None, stop))


def _fill(request: Message, variables: Any, costs: Any, rows: Any, matrix: Any) -> None:
    """Put the columns and rows that the solver does not yet know into these messages."""
    first_row, first_column = request["known"]
    columns = range(first_column, len(request["costs"]))
    variables.ids.extend(columns)
    fields = variables.lower_bounds, variables.upper_bounds, variables.integers, costs.values
    for field, values in zip(fields, (*request["variables"], request["costs"]), strict=True):
        field.extend(values[first_column:].tolist())
    costs.ids.extend(columns)
    lower, upper = request["sides"]
    rows.ids.extend(range(first_row, len(lower)))
    rows.lower_bounds.extend(lower[first_row:].tolist())
    rows.upper_bounds.extend(upper[first_row:].tolist())
    first = request["entries"][0].searchsorted(first_row)
    fields_of_matrix = matrix.row_ids, matrix.column_ids, matrix.coefficients
    for field, values in zip(fields_of_matrix, request["entries"], strict=True):
        field.extend(values[first:].tolist())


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


if __name__ == "__main__":
    main()
