"""A method in any language: a program that reads a LOLIB matrix and prints orders."""

import contextlib
import os
import queue
import re
import shlex
import shutil
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from kemeny.bench import processes
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solver
from kemeny.utils import clock
from kemeny.utils.arrays import Array, common_divisor
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.text import listing, printable

MOST_OUTPUT = 64 * 2**20
# How long a program has to print its answer: when its own clock runs out, and when asked to end.
_GRACE_SECONDS = 0.3

# What the running program has on this machine: its folder and its processes.
_held = contextlib.ExitStack()
_holding = threading.Lock()


@dataclass(frozen=True)
class Program:
    """A command with placeholders, and the folder in which it was given."""

    command: str
    folder: str

    def load(self, seconds: float) -> Solver:
        return partial(self._solve, seconds=seconds)

    def _solve(self, problem: Problem, run: Run, seconds: float) -> Array:
        try:
            with clock.paused(), _holding:
                folder = _held.enter_context(tempfile.TemporaryDirectory(prefix="kemeny-"))
                matrix = Path(folder, "matrix.txt")
                _write_matrix(matrix, problem)
                values = {"matrix": str(matrix), "seed": str(run.seed), "seconds": f"{seconds:g}"}
                process = self._start(values)
                _held.callback(process.wait)
                _held.callback(processes.end_group, process.pid)
            own_clock = "{seconds}" in self.command
            deadline = clock.now() + seconds + _GRACE_SECONDS * own_clock
            return _best_order(process, problem, run, deadline)
        finally:
            stop_program()

    def _start(self, values: dict[str, str]) -> processes.Process:
        words = [
            re.sub(r"\{(matrix|seed|seconds)\}", lambda match: values[match[1]], word)
            for word in _words(self.command)
        ]
        folder = self.folder if Path(self.folder).is_dir() else None
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return processes.start(words, cwd=folder, stdin=subprocess.DEVNULL, **pipes)


def stop_program() -> None:
    """End the program that is running, if there is one, and remove its matrix."""
    with _holding:
        _held.close()


def find_program(name: str, command: str) -> Program:
    """The program, if its command can be run."""
    try:
        executable, *_ = _words(command)
    except ValueError as error:
        raise KemenyError(f"Cannot read the command of {name}: {str(error).lower()}.") from None
    if shutil.which(executable) is None:
        raise KemenyError(
            f"The program {name}: there is no executable {listing([executable])}. "
            "Give its path, like ./solver."
        )
    if "{matrix}" not in command:
        raise KemenyError(f"The command of {name} needs {{matrix}}, where the file's name goes.")
    return Program(command, str(Path.cwd()))


def _words(command: str) -> list[str]:
    # On Windows a backslash is part of a path, and no escape.
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def _write_matrix(path: Path, problem: Problem) -> None:
    """The gain of i ahead of j is the cost of j ahead of i, which that avoids."""
    gains = problem.before.T // (common_divisor(problem.before) or 1)
    np.savetxt(path, gains, "%d", header=str(problem.size), comments="")


def _best_order(process: processes.Process, problem: Problem, run: Run, deadline: float) -> Array:
    """The ranks of the best order that the program prints, each recounted as it comes."""
    complaints: deque[bytes] = deque(maxlen=3)
    listener = _pump(process.stderr, 200, complaints.append)
    best, least, read = None, 0, 0
    for count, line in enumerate(_lines(process, 30 * problem.size + 100, deadline), 1):
        if (read := read + len(line)) > MOST_OUTPUT:
            raise SolverError(f"it printed over {MOST_OUTPUT >> 20} MB. Print only improvements.")
        if line.strip():
            ranks = _ranks(line, count, problem.size)
            if (cost := problem.cost(ranks)) < least or best is None:
                best, least = ranks, cost
                run.report(cost, problem.pair_bound)
    # Past the limit, an end by a signal is of our own making.
    stopped = clock.now() >= deadline
    if process.wait() and not stopped:
        listener.join(_GRACE_SECONDS)
        last = " ".join(b"".join(tuple(complaints)).decode(errors="replace").split())
        raise SolverError(f"it crashed (exit code {process.returncode}). {last}".strip())
    if best is None:
        raise SolverError("it printed no order" + " within the time limit" * stopped + ".")
    return best


def _lines(process: processes.Process, longest: int, deadline: float) -> Iterator[bytes]:
    """The program's lines until it ends or is ended, without one that its end cut short."""
    lines: queue.Queue[bytes] = queue.Queue(64)
    abandoned, asked = threading.Event(), False

    def keep(line: bytes) -> None:
        while not abandoned.is_set():
            with contextlib.suppress(queue.Full):
                return lines.put(line, timeout=0.1)

    _pump(process.stdout, longest, keep)
    try:
        while (late := clock.now() - deadline) < _GRACE_SECONDS:
            if process.poll() is not None:
                # Its children would keep the pipe open.
                processes.end_group(process.pid)
            elif late >= 0 and not asked:
                processes.end_group(process.pid, gently=True)
                asked = True
            try:
                line = lines.get(timeout=0.01)
            except queue.Empty:
                continue
            if len(line) == longest and not line.endswith(b"\n"):
                raise SolverError(f"it printed a line of over {longest:,} characters.")
            if line.endswith(b"\n"):
                yield line
                continue
            # The end of the output. Whether the program ends well says if this line is whole.
            with contextlib.suppress(subprocess.TimeoutExpired):
                if process.wait(max(0, _GRACE_SECONDS - late)) == 0:
                    yield line
            return
    finally:
        abandoned.set()
        processes.end_group(process.pid)


def _pump(
    stream: IO[bytes] | None, longest: int, take: Callable[[bytes], object]
) -> threading.Thread:
    """Hand over each line of a pipe, and at its end an empty one. Windows cannot poll a pipe."""

    def pump() -> None:
        assert stream is not None
        with stream:
            for line in iter(partial(stream.readline, longest), b""):
                take(line)
        take(b"")

    thread = threading.Thread(target=pump, daemon=True)
    thread.start()
    return thread


def _ranks(line: bytes, count: int, size: int) -> Array:
    words = line.replace(b",", b" ").split()
    order = [int(word) for word in words if word.isdigit() and len(word) < 10]
    if len(words) != size or sorted(order) != list(range(1, size + 1)):
        shown = printable(line[:60].decode(errors="replace").strip())
        raise SolverError(f'line {count} is no order of the numbers 1 to {size}: "{shown}".')
    return np.argsort(order) + 1
