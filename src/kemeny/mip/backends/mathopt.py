"""GLOP, HiGHS and SCIP, through OR-Tools' MathOpt in a process of their own.

MathOpt cannot interrupt HiGHS, and SCIP is deaf during an LP, so only a process that can be ended
keeps the time limit and Ctrl-C. It also keeps OR-Tools apart from ``highspy``, with which it
cannot share a process. An idle server is kept for the next call.
"""

import atexit
import math
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from kemeny.mip.backends.floating_point import in_floating_point
from kemeny.mip.backends.outcome import Outcome
from kemeny.mip.backends.watchdog import POLL_SECONDS, with_watchdog
from kemeny.mip.linear import ConstraintMatrix, Mip, Variables
from kemeny.problem.run import Run
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import SolverError

Message = dict[str, Any]

# How long a solver that was asked to stop has, to hand over its best.
_GRACE_SECONDS = 0.3
_NAMES = {"GLOP": "GLOP", "GSCIP": "SCIP", "HIGHS": "HiGHS"}
# By the id of the process that started them, since a forked one must not use its parent's.
_idle: dict[int, list["Server"]] = {}


class Server:
    """A running mathopt_server.py."""

    def __init__(self) -> None:
        self.reusable = True
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("mathopt_server.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,
        )
        if self._receive() is None:
            self.close()
            raise SolverError("OR-Tools could not be started.")

    @property
    def alive(self) -> bool:
        """Whether it can take a request."""
        return self._process.poll() is None

    def solve(
        self,
        solver: str,
        mip: Mip,
        parameters: Message,
        run: Run,
        hint: Array | None = None,
        known: tuple[int, int] = (0, 0),
    ) -> Message:
        """The server's answer; empty if it had to be ended.

        ``known`` is how many of the rows and columns it already has, from the last call.
        """
        matrix = mip.rows.matrix.sorted_indices()
        # The solver's own limit comes a little early, so that it has time to answer.
        seconds = min(0.97 * run.remaining(), 1e9)
        request = {
            "solver": solver,
            "costs": mip.costs,
            "variables": tuple(mip.variables),
            "sides": (mip.rows.lower, mip.rows.upper),
            "entries": (mip.rows.row_of_entry, matrix.indices, matrix.data),
            "parameters": {"time_limit": f"{seconds:.3f}s"} | parameters,
            "hint": hint,
            "known": known,
            "log": run.log is not None,
        }
        self._send(request)
        stops = 0

        def stop() -> None:
            nonlocal stops
            stops += 1
            if stops == 1:
                self._send({"stop": True})
            elif stops * POLL_SECONDS > _GRACE_SECONDS:
                self.reusable = False
                self._process.kill()

        answer = with_watchdog(lambda: self._answer(run), stop, run)
        if answer is None and not stops:
            raise SolverError(f"{_NAMES[solver]} ended without an answer; it may lack memory.")
        return answer or {}

    def close(self) -> None:
        """End the process."""
        with suppress(OSError), self._process:
            self._process.kill()

    def _answer(self, run: Run) -> Message | None:
        while (message := self._receive()) is not None and "log" in message:
            for line in message["log"]:
                assert run.log is not None
                run.log(line)
        return message

    def _send(self, message: Message) -> None:
        with suppress(OSError):  # a server that has died is noticed when it does not answer
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def _receive(self) -> Message | None:
        try:
            message: Message = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return None
        return message


@contextmanager
def server(*, fresh: bool = False) -> Iterator[Server]:
    """A server for this thread alone. A ``fresh`` one is used for nothing else."""
    idle, chosen = _idle.setdefault(os.getpid(), []), None
    with suppress(IndexError):
        chosen = None if fresh else idle.pop()
    if chosen is None or not chosen.alive:
        with clock.paused():
            chosen = Server()
    try:
        yield chosen
    except BaseException:
        chosen.close()
        raise
    if chosen.reusable and not fresh:
        idle.append(chosen)
    else:
        chosen.close()


@atexit.register
def _close_idle() -> None:
    for one in _idle.pop(os.getpid(), ()):
        one.close()


def solve_mip(
    solver: str, mip: Mip, hint: Array | None, run: Run, own: Message, *, fresh: bool = False
) -> Outcome:
    """One call of HiGHS or SCIP, with ``own`` among MathOpt's parameters."""

    def solve(mip: Mip, hint: Array | None) -> Outcome:
        # The default gaps would call a near miss optimal.
        gaps = {"relative_gap_tolerance": 0, "absolute_gap_tolerance": 0}
        parameters = gaps | {"random_seed": run.seed % 2**31} | own
        with server(fresh=fresh) as running:
            answer = running.solve(solver, mip, parameters, run, hint)
        if "error" in answer and not run.expired():
            raise SolverError(f"{_NAMES[solver]} failed: {answer['error']}")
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

    return in_floating_point(solve, mip, hint)


def typed(
    solver: str, name: str, value: str, tables: dict[str, type], defaults: dict[str, Any]
) -> tuple[str, Any] | None:
    """Which of a solver's tables of parameters takes this one, and as what; None if none does.

    MathOpt keeps a table for each type, and cannot be asked for a parameter's type.
    """
    trial = Mip(np.ones(1), Variables.binary(1), ConstraintMatrix.stacked([], 1))
    with server(fresh=name == "threads") as running:
        for table, kind in tables.items():
            try:
                entry = (
                    {"true": True, "false": False}[value.lower()] if kind is bool else kind(value)
                )
            except (KeyError, ValueError):
                continue
            parameters = {solver.lower(): tabled(defaults | {name: (table, entry)})}
            if "error" not in running.solve(solver, trial, parameters, Run()):
                return table, entry
    return None


def tabled(params: dict[str, tuple[str, Any]]) -> Message:
    """Parameters that `typed` has placed, as MathOpt's tables."""
    tables: Message = {}
    for name, (table, value) in params.items():
        tables.setdefault(table, {})[name] = value
    return tables
