"""HiGHS, SCIP and GLOP, through OR-Tools' MathOpt in a worker process.

MathOpt cannot interrupt HiGHS, nor SCIP during an LP, so only a process that can be killed keeps
the time limit and Ctrl-C. It also keeps OR-Tools apart from ``highspy``, with which it cannot
share a process.
"""

import importlib
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kemeny.mip.backends import Outcome
from kemeny.mip.backends.numerics import in_floating_point
from kemeny.mip.rows import NO_ROWS, Program, Variables
from kemeny.problem.run import Run
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.processes import Worker, WorkerEnded, on_stop, tell, worker
from kemeny.utils.text import listing

Message = dict[str, Any]

_NAMES = {"GLOP": "GLOP", "GSCIP": "SCIP", "HIGHS": "HiGHS"}
# In the worker: the last solver, so that an LP with more rows and columns starts from its basis.
_kept: dict[str, Any] = {}


@contextmanager
def started_worker(*, reuse: bool = True) -> Iterator[Worker]:
    """Yield a worker process that has loaded OR-Tools. The clock is paused while it loads."""
    with worker("mathopt", reuse=reuse, quiet=True) as started:
        try:
            with clock.paused():
                started.call(_load)
        except (ImportError, WorkerEnded) as error:
            raise SolverError(f"OR-Tools could not be started: {error}") from None
        yield started


def call(
    started: Worker,
    solver: str,
    program: Program,
    parameters: Message,
    run: Run,
    hint: Array | None = None,
    known: tuple[int, int] = (0, 0),
) -> Message:
    """Solve the program in the worker. Returns the solver's answer, empty if it had to be killed.

    ``known`` counts the (rows, columns) that the worker already has, from its last call.
    """
    # The solver's own limit comes a little early, so that it has time to answer.
    parameters = {"time_limit": f"{min(0.97 * run.remaining(), 1e9):.3f}s"} | parameters
    first_row, first_column = known
    variables = Variables(*(part[first_column:] for part in program.variables))
    new = Program(
        program.costs[first_column:], variables, program.rows.take(slice(first_row, None))
    )
    request = solver, new, known, parameters, hint, run.log is not None
    try:
        return started.call(_solve_in_worker, *request, expired=run.expired, hear=run.log)
    except WorkerEnded as ended:
        if ended.overdue:
            return {}
        raise SolverError(
            f"{_NAMES[solver]} ended without an answer; it may lack memory."
        ) from None


@dataclass(frozen=True)
class _MathOptSolver:
    """A `Library` for one of MathOpt's MIP solvers.

    Attributes
    ----------
    tables
        MathOpt keeps the solver's parameters in a table for each type.
    unsound
        Matches the parameters that can make a bound false.
    defaults
        Parameters that are always set, each with its table.
    """

    solver: str
    tables: dict[str, type]
    unsound: str
    example: str
    defaults: dict[str, tuple[str, Any]] = field(default_factory=dict)

    def checked(self, name: str, value: str) -> tuple[str, Any]:
        """The parameter's name, and its table and typed value, found by trying each table."""
        trial = Program(np.ones(1), Variables.binary(1), NO_ROWS)
        with self._worker({name: value}) as started:
            for table, kind in self.tables.items():
                try:
                    truth = {"true": True, "false": False}
                    entry = table, truth[value.lower()] if kind is bool else kind(value)
                except (KeyError, ValueError):
                    continue
                if "error" not in call(
                    started, self.solver, trial, self._tabled({name: entry}), Run()
                ):
                    return name, entry
        raise KemenyError(
            f"{_NAMES[self.solver]} has no parameter {listing([name])} that can be "
            f"{listing([value])}. Its names look like {self.example}."
        )

    def is_sound(self, name: str) -> bool:
        return re.match(self.unsound, name) is None

    def solve(self, program: Program, hint: Array | None, run: Run, params: Message) -> Outcome:
        # The default gaps would call a near miss optimal.
        gaps = {"relative_gap_tolerance": 0, "absolute_gap_tolerance": 0}
        parameters = gaps | {"random_seed": run.seed % 2**31} | self._tabled(params)

        def solve(program: Program, hint: Array | None) -> Outcome:
            with self._worker(params) as started:
                answer = call(started, self.solver, program, parameters, run, hint)
            if "error" in answer and not run.expired():
                raise SolverError(f"{_NAMES[self.solver]} failed: {answer['error']}")
            return _outcome(answer)

        return in_floating_point(solve, program, hint)

    def _worker(self, params: Message) -> Any:
        # HiGHS fixes its number of threads for the life of a process.
        return started_worker(reuse="threads" not in params)

    def _tabled(self, params: dict[str, tuple[str, Any]]) -> Message:
        tables: Message = {}
        for name, (table, value) in (self.defaults | params).items():
            tables.setdefault(table, {})[name] = value
        return {self.solver.lower(): tables}


def _outcome(answer: Message) -> Outcome:
    reason, nodes = answer.get("reason"), answer.get("nodes")
    # No program that gets here is unbounded.
    if reason in ("INFEASIBLE", "INFEASIBLE_OR_UNBOUNDED"):
        return Outcome(bound=math.inf, nodes=nodes)
    if reason not in ("OPTIMAL", "FEASIBLE", "NO_SOLUTION_FOUND"):
        return Outcome(answer.get("values"), nodes=nodes)
    bound = answer["bound"] if answer["bound"] < math.inf else -math.inf
    root = bound if answer["nodes"] <= 1 else answer["root_bound"]
    root = None if root is None else min(root, bound)
    finished = reason == "OPTIMAL"
    return Outcome(answer.get("values"), bound, finished=finished, nodes=nodes, root_bound=root)


HIGHS = _MathOptSolver(
    "HIGHS",
    {"bool_options": bool, "int_options": int, "double_options": float, "string_options": str},
    # Tolerances, cutoffs, and options that change the program or solve only a part of it.
    r".*tolerance|objective_bound|infinite_|(small|large)_matrix|user_.*scale|solve_relaxation"
    r"|solver$|.*iteration_limit|icrash",
    "mip_rel_gap",
    {"threads": ("int_options", 1)},
)
SCIP = _MathOptSolver(
    "GSCIP",
    {"bool_params": bool, "int_params": int, "long_params": int, "real_params": float}
    | {"char_params": str, "string_params": str},
    # Tolerances, the checks on LP solutions, and modes that solve another problem than this one.
    r"numerics/|lp/(check|iterlim|rootiterlim)|reoptimization/|benders/|decomposition/"
    r"|constraints/(countsols|benders)|misc/(exact|reference)|.*(feastol|epsilon|gapfactor)",
    "limits/gap",
)


# The functions below run in the worker.


def _load() -> None:
    importlib.import_module("ortools.math_opt.core.python.solver")


def _solve_in_worker(
    name: str,
    new: Program,
    known: tuple[int, int],
    settings: Message,
    hint: Array | None,
    log: bool,
) -> Message:
    """Append ``new`` to the last program's ``known`` (rows, columns), or to none, and solve."""
    from google.protobuf.json_format import ParseDict
    from ortools.math_opt import callback_pb2, model_parameters_pb2, parameters_pb2
    from ortools.util.python.pybind_solve_interrupter import PySolveInterrupter

    interrupter = PySolveInterrupter()
    on_stop(interrupter.interrupt)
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
        tell(line)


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
    """Write a program's added columns and rows into these MathOpt protocol buffers.

    ``new`` holds only the additions. Their ids follow the solver's ``known`` (rows, columns).
    """
    first_row, first_column = known
    columns, row = first_column + np.arange(len(new.costs)), first_row + new.rows.row_of_entry
    in_order = np.lexsort((new.rows.columns, row))
    for target, values in [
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
        target.extend(values.tolist())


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
