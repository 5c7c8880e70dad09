"""CBC, the program that ships with PuLP.

It is started here and not by PuLP, because it ignores its time limit during the first LP and so
must be ended from outside.
"""

import math
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from kemeny.model.export import to_pulp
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
        import pulp

    names = [f"v{index}" for index in range(len(program.costs))]
    lp, _ = to_pulp(program, names, run.expired)
    if run.expired():
        return Outcome()
    with tempfile.TemporaryDirectory(prefix="kemeny-") as folder:
        lp.writeMPS(str(Path(folder, "model.mps")))
        # CBC's own limit comes a little early, so that it has time to write what it has.
        seconds = min(0.9 * run.remaining(), 1e9)
        command = [pulp.PULP_CBC_CMD.pulp_cbc_path, "model.mps", "-sec", f"{seconds:.3f}"]
        command += ["-timeMode", "elapsed", "-ratioGap", "0", "-allowableGap", "0"]
        command += ["-randomCbcSeed", str(1 + run.seed % 10**9), "-solve", "-solution", "answer"]
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        except OSError as error:
            raise SolverError(f"CBC could not be started: {error}.") from None
        with process:
            log, _ = with_watchdog(process.communicate, process.kill, run)
        answer = Path(folder, "answer")
        if process.returncode == 0 and answer.exists():
            return _outcome(answer.read_text(), log, program)
    if run.expired():
        return Outcome()
    raise SolverError(f"CBC failed with exit code {process.returncode}: {log[-300:]}")


def _outcome(answer: str, log: str, program: Program) -> Outcome:
    values = np.zeros(len(program.costs), np.int64)
    for index, value in re.findall(r"\bv(\d+)\s+(\S+)", answer):
        values[int(index)] = round(float(value))
    if answer.startswith("Optimal"):
        return Outcome(values, int(program.costs @ values))
    # After a time-out the bound is only in the log.
    printed = re.search(r"^Lower bound:\s+(\S+)", log, re.MULTILINE)
    solved = answer.startswith("Stopped") and "no integer solution" not in answer
    return Outcome(values if solved else None, float(printed[1]) if printed else -math.inf)
