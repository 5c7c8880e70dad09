"""Run trials in a child process, which a crash or a hang can take down alone."""

import atexit
import contextlib
import faulthandler
import math
import os
import pickle
import platform
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any

from kemeny.api.scoring import score
from kemeny.api.solving import solve
from kemeny.bench.plugins import Plugin
from kemeny.bench.runs import Row
from kemeny.data.profile import Profile
from kemeny.support import clock, jit

MISCOUNTED = "the distance is miscounted"
_GRACE_SECONDS = 3
_HUNG = 87


@dataclass(frozen=True)
class Trial:
    """All that a run needs. ``row`` is what is known of it beforehand."""

    row: Row
    profile: Profile
    definition: dict[str, Any]
    method: str | Plugin
    options: Any


class _Child(threading.local):
    process: "subprocess.Popen[bytes] | None" = None


_child = _Child()


def run_trial(trial: Trial) -> Row:
    """The trial's row, failed if need be. Each thread keeps one child, to load the solvers once."""
    if _child.process is None or _child.process.poll() is not None:
        command = [sys.executable, "-P", "-c", "from kemeny.bench.worker import serve; serve()"]
        _child.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        atexit.register(_end, _child.process)
    process, began = _child.process, time.perf_counter()
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        pickle.dump(trial, process.stdin)
        process.stdin.flush()
        row: Row = pickle.load(process.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        code = process.wait()
        _end(process)
        error = (
            "ran past the time limit" if code == _HUNG else f"crashed or hung (exit code {code})"
        )
        return replace(
            trial.row, error=error, seconds=time.perf_counter() - began, versions=_versions()
        )
    except BaseException:
        _end(process)
        raise
    return row


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with contextlib.suppress(OSError), process:
        pass


@cache
def _versions() -> str:
    packages = (
        f"{name} {version(name)}" for name in ("kemeny", "numpy", "numba", "ortools", "pulp")
    )
    return "; ".join([*packages, f"python {platform.python_version()}"])


class _Watchdog(threading.Thread):
    """Ends the process when a run is overdue, or the benchmark that started it is gone."""

    deadline = math.inf
    patience = 60.0

    def run(self) -> None:
        parent = os.getppid()
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            while clock.now() < self.deadline and os.getppid() == parent:
                # This fires only if a method holds the GIL for so long that the loop stops.
                faulthandler.dump_traceback_later(self.patience, exit=True, file=nowhere)
                time.sleep(0.1)
        os._exit(_HUNG)


def serve() -> None:
    """The child's side: trials in, rows out."""
    trials, rows = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a method prints or reads must not get into the pipes.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    jit.compile_from_now_on()
    watchdog = _Watchdog(daemon=True)
    watchdog.start()
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(_attempt(pickle.load(trials), watchdog), rows)
            rows.flush()


def _attempt(trial: Trial, watchdog: _Watchdog) -> Row:
    row, began = replace(trial.row, versions=_versions()), clock.now()
    # Building and recounting the costs is outside the method's control.
    allowed = 1.1 * (row.time_limit or 0) + _GRACE_SECONDS + 2e-7 * len(trial.profile.items) ** 2
    try:
        method = trial.method.load() if isinstance(trial.method, Plugin) else trial.method
        watchdog.deadline, watchdog.patience = clock.now() + allowed, min(allowed + 10, 1e6)
        result = solve(
            trial.profile,
            method=method,
            options=trial.options,
            seed=row.seed,
            time_limit=row.time_limit,
            threads=row.threads,
            **trial.definition,
        )
        # From the profile again, in case the method wrote to its cost matrices.
        measure = {key: value for key, value in trial.definition.items() if key != "ties"}
        recount = score(trial.profile, result.ranking, **measure).distance
    except (Exception, SystemExit) as error:
        return replace(
            row, error=f"{type(error).__name__}: {error}"[:500], seconds=clock.now() - began
        )
    finally:
        watchdog.deadline, watchdog.patience = math.inf, 60
    row = replace(row, seconds=round(result.seconds, 6))
    if recount != result.distance:
        return replace(row, error=f"{MISCOUNTED}: {result.distance}, and {recount} on a recount")
    return replace(row, distance=recount, lower_bound=result.lower_bound, status=result.status)
