"""Run trials in a child process, which a crash or a hang can take down alone."""

import atexit
import contextlib
import faulthandler
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from typing import IO, NoReturn

from kemeny.bench import processes
from kemeny.bench.programs import stop_program
from kemeny.bench.runs import Row
from kemeny.bench.trials import Trial, attempt
from kemeny.utils import clock, jit

_HUNG = 87
_SERVE = "from kemeny.bench.worker import serve; serve()"


class _Child(threading.local):
    process: processes.Process | None = None
    benchmark = ""


_child = _Child()


def run_trial(trial: Trial) -> Row:
    """The trial's row, failed if need be. Each thread keeps one child, to load the solvers once."""
    process, began = _child_for(trial), time.perf_counter()
    assert process.stdin is not None
    assert process.stdout is not None
    try:
        pickle.dump(trial, process.stdin, pickle.HIGHEST_PROTOCOL)
        process.stdin.flush()
        row: Row = pickle.load(process.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        code = process.wait()
        _end(process)
        error = (
            "ran past the time limit" if code == _HUNG else f"crashed or hung (exit code {code})"
        )
        return trial.failed(error, time.perf_counter() - began)
    except BaseException:
        _end(process)
        raise
    return row


def _child_for(trial: Trial) -> processes.Process:
    if _child.process is not None and _child.benchmark != trial.benchmark:
        _end(_child.process)
    if _child.process is None or _child.process.poll() is not None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        _child.process = processes.start([sys.executable, "-P", "-c", _SERVE], **pipes)
        _child.benchmark = trial.benchmark
        atexit.register(_end, _child.process)
    return _child.process


def _end(process: processes.Process) -> None:
    """Close the child's input, on which it cleans up and leaves; then make sure of it."""
    assert process.stdin is not None
    if process.stdin.closed:
        return
    with contextlib.suppress(OSError):
        process.stdin.close()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(1)
    processes.end_group(process.pid)
    with process:
        pass


class _Watchdog(threading.Thread):
    """Ends the process when a run is overdue."""

    deadline = math.inf
    patience = 60.0

    def allow(self, seconds: float) -> None:
        self.deadline = clock.now() + seconds
        self.patience = 60 if math.isinf(seconds) else min(seconds + 10, 1e6)

    def run(self) -> None:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            while clock.now() < self.deadline:
                # This fires only if a method holds the GIL for so long that the loop stops.
                faulthandler.dump_traceback_later(self.patience, exit=True, file=nowhere)
                time.sleep(0.1)
        stop_program()
        os._exit(_HUNG)


def _receive(pipe: IO[bytes], trials: queue.SimpleQueue[Trial]) -> NoReturn:
    """Pass trials on, and end the process when the pipe closes.

    It closes when the benchmark is gone, however that went, and on every system. The parent's
    process id would not tell: on Windows it stays what it was.
    """
    try:
        while True:
            trials.put(pickle.load(pipe))
    finally:
        stop_program()
        processes.end_group(os.getpid())
        os._exit(1)


def serve() -> None:
    """The child's side: trials in, rows out."""
    pipe, rows = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a method prints or reads must not get into the pipes.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Ctrl-C is for the benchmark to handle. Unlike SIG_IGN, a handler is not passed on to programs.
    signal.signal(signal.SIGINT, lambda *_: None)
    jit.compile_from_now_on()
    trials: queue.SimpleQueue[Trial] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(pipe, trials), daemon=True).start()
    watchdog = _Watchdog(daemon=True)
    watchdog.start()
    with contextlib.suppress(BrokenPipeError):
        while True:
            row = attempt(trials.get(), watchdog.allow)
            watchdog.allow(math.inf)
            sys.stdout.flush()
            pickle.dump(row, rows)
            rows.flush()
