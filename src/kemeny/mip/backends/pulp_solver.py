"""Any PuLP solver object as a back end. Its status cannot be checked, so it is trusted."""

import copy
import math
import sys
import threading
from concurrent.futures import Future, wait
from typing import Any

import numpy as np
import pulp

from kemeny.mip.backends import POLL_SECONDS, Backend, BackendOptions, Outcome
from kemeny.mip.backends.numerics import in_floating_point
from kemeny.mip.rows import Program
from kemeny.problem.run import Run, resolve_options
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.spelling import spell

_MOST_SECONDS = 2_000_000


def backend_of(solver: Any, options: Any) -> Backend:
    """The back end that calls this solver."""
    if not isinstance(solver, pulp.LpSolver):
        raise KemenyError(
            f"{spell('solver')} takes a PuLP solver object, like pulp.GUROBI_CMD(). "
            f"A built-in one is chosen by name, like {spell(method='cbc')}."
        )
    name = type(solver).__name__
    if not solver.mip:
        raise KemenyError(f"{name} was made with mip=False, so it would give no ranking.")
    if not solver.available():
        message = f"PuLP cannot find the solver {name}."
        if isinstance(solver, pulp.HiGHS) and "ortools" in sys.modules:
            message += " It needs highspy, which cannot share a process with OR-Tools."
        if "HiGHS" in name:
            message += f" {spell(method='highs')} needs nothing installed."
        raise SolverError(message)
    backend = Backend(name, resolve_options(name, BackendOptions, options), _PulpSolver(solver))
    backend.notes.append(f"The bound is that of {name}, which is taken at its word.")
    return backend


class _PulpSolver:
    def __init__(self, solver: Any) -> None:
        self._solver = solver

    def checked(self, name: str, value: str) -> tuple[str, Any]:
        raise KemenyError("Give a PuLP solver its parameters when you make it, not as options.")

    def is_sound(self, name: str) -> bool:
        return False

    def solve(
        self, program: Program, hint: Array | None, run: Run, params: dict[str, Any]
    ) -> Outcome:
        return in_floating_point(
            lambda program, hint: self._solve(program, hint, run), program, hint
        )

    def _solve(self, program: Program, hint: Array | None, run: Run) -> Outcome:
        problem, variables = _as_pulp(program, hint, run)
        if run.expired():
            return Outcome()
        # A copy for each call, since some solver objects keep the model that they were given.
        solver = copy.copy(self._solver)
        solver.optionsDict = {"gapRel": 0} | solver.optionsDict
        if getattr(solver, "gapRel", 0) is None:
            solver.gapRel = 0
        limit = min(solver.timeLimit or math.inf, 0.9 * run.remaining())
        # GLPK, for one, takes only a whole number of seconds that fits in 32 bits of milliseconds.
        solver.timeLimit = None if limit > _MOST_SECONDS else max(1, int(limit))
        began = clock.now()
        if not _solved(problem, solver, run):
            return Outcome()
        # Several of PuLP's interfaces say "optimal" or "infeasible" after a time-out.
        in_time = clock.now() - began < 0.9 * (solver.timeLimit or math.inf)
        if problem.status == pulp.LpStatusInfeasible:
            return Outcome(bound=math.inf if in_time else -math.inf)
        if problem.sol_status not in (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible):
            return Outcome()
        values = np.array([variable.varValue or 0 for variable in variables], float)
        if problem.sol_status != pulp.LpSolutionOptimal or not in_time:
            return Outcome(values)
        value = float(program.costs @ np.where(program.variables.integer, values.round(), values))
        relative, absolute = (
            getattr(solver, gap, None) or solver.optionsDict.get(gap) or 0
            for gap in ("gapRel", "gapAbs")
        )
        allowed = abs(value) * relative / (1 - relative) if relative < 1 else math.inf
        return Outcome(values, value - max(allowed, absolute), finished=True)


def _solved(problem: Any, solver: Any, run: Run) -> bool:
    """Whether the solver ended in time. PuLP cannot stop one, so a late one is abandoned."""
    done: Future[object] = Future()

    def solve() -> None:
        try:
            done.set_result(problem.solve(solver))
        except Exception as error:  # each solver's package has exceptions of its own
            done.set_exception(SolverError(f"{type(solver).__name__} failed: {error}"))

    threading.Thread(target=solve, daemon=True).start()
    while not wait([done], POLL_SECONDS).done:
        if run.expired():
            return False
    done.result()
    return True


def _as_pulp(program: Program, hint: Array | None, run: Run) -> tuple[Any, list[Any]]:
    problem = pulp.LpProblem("kemeny", pulp.LpMinimize)
    variables = [
        problem.add_variable(
            f"v{index}",
            *(bound if math.isfinite(bound) else None for bound in (lower, upper)),
            pulp.LpInteger if integer else pulp.LpContinuous,
        )
        for index, (lower, upper, integer) in enumerate(
            zip(*(part.tolist() for part in program.variables), strict=True)
        )
    ]
    if hint is not None:
        for variable, value in zip(variables, hint.tolist(), strict=True):
            variable.setInitialValue(value, check=False)
    problem += pulp.LpAffineExpression(zip(variables, program.costs.tolist(), strict=True))
    starts, columns, data = (part.tolist() for part in program.rows.arrays[:3])
    sides = zip(program.rows.lower.tolist(), program.rows.upper.tolist(), strict=True)
    for row, (lower, upper) in enumerate(sides):
        terms = [(variables[columns[at]], data[at]) for at in range(starts[row], starts[row + 1])]
        senses = {pulp.LpConstraintGE: lower, pulp.LpConstraintLE: upper}
        for sense, side in ({pulp.LpConstraintEQ: lower} if lower == upper else senses).items():
            if math.isfinite(side):
                problem += pulp.LpConstraint(terms or [(variables[-1], 0)], sense, rhs=side)
        if row % 1000 == 0 and run.expired():
            break
    return problem, variables
