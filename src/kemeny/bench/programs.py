"""A method in any language: a program that reads a LOLIB matrix and prints orders."""

import contextlib
import os
import queue
import re
import shlex
import shutil
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solver
from kemeny.utils import clock
from kemeny.utils.arrays import Array, common_divisor
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.processes import GRACE_SECONDS, Child, scratch_folder
from kemeny.utils.text import listing, printable

MOST_OUTPUT = 64 * 2**20


@dataclass(frozen=True)
class ExternalProgram:
    """A command with placeholders, and the folder in which it was given."""

    command: str
    folder: str

    def load(self, seconds: float) -> Solver:
        return partial(self._solve, seconds=seconds)

    def _solve(self, problem: Problem, run: Run, seconds: float) -> Array:
        with contextlib.ExitStack() as stack:
            with clock.paused():
                matrix = stack.enter_context(scratch_folder()) / "matrix.txt"
                _write_matrix(matrix, problem)
                values = {"matrix": str(matrix), "seed": str(run.seed), "seconds": f"{seconds:g}"}
                process = stack.enter_context(self._start(values))
            # A program that is told the limit gets a moment to end by itself.
            allowed = seconds + GRACE_SECONDS if "{seconds}" in self.command else seconds
            return _best_order(process, problem, run, clock.now() + allowed)

    def _start(self, values: dict[str, str]) -> Child:
        words = [
            re.sub(r"\{(matrix|seed|seconds)\}", lambda match: values[match[1]], word)
            for word in _words(self.command)
        ]
        folder = self.folder if Path(self.folder).is_dir() else None
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return Child(words, cwd=folder, stdin=subprocess.DEVNULL, **pipes)


def find_program(name: str, command: str) -> ExternalProgram:
    """Check that the command can be run, and return its program."""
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
    return ExternalProgram(command, str(Path.cwd()))


def _words(command: str) -> list[str]:
    # On Windows a backslash is part of a path, and no escape.
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def _write_matrix(path: Path, problem: Problem) -> None:
    """Write the gains to maximise: that of i ahead of j is the cost of j ahead of i."""
    gains = problem.before.T // (common_divisor(problem.before) or 1)
    np.savetxt(path, gains, "%d", header=str(problem.size), comments="")


def _best_order(process: Child, problem: Problem, run: Run, deadline: float) -> Array:
    """The ranks of the best order that the program prints, each recounted as it comes."""
    complaints: deque[bytes] = deque(maxlen=3)
    # The reading threads close the pipes, since closing one from here would wait for their reads.
    output, errors, process.stdout, process.stderr = process.stdout, process.stderr, None, None
    listener = _read_lines(errors, 200, complaints.append)
    best, least, read = None, 0, 0
    for count, line in enumerate(_lines(process, output, 30 * problem.size + 100, deadline), 1):
        if (read := read + len(line)) > MOST_OUTPUT:
            raise SolverError(f"it printed over {MOST_OUTPUT >> 20} MB. Print only improvements.")
        if line.strip():
            ranks = _ranks(line, count, problem.size)
            if (cost := problem.cost(ranks)) < least or best is None:
                best, least = ranks, cost
                run.report(cost, problem.pair_bound)
    # Past the limit we killed it, so its exit code says nothing.
    stopped = clock.now() >= deadline
    if process.wait() and not stopped:
        listener.join(GRACE_SECONDS)
        last = " ".join(b"".join(tuple(complaints)).decode(errors="replace").split())
        raise SolverError(f"it crashed (exit code {process.returncode}). {last}".strip())
    if best is None:
        raise SolverError(f"it printed no order{' within the time limit' if stopped else ''}.")
    return best


def _lines(
    process: Child, output: IO[bytes] | None, longest: int, deadline: float
) -> Iterator[bytes]:
    """Yield the program's lines until it ends or is stopped. Refuse one over ``longest`` bytes."""
    lines: queue.Queue[bytes] = queue.Queue(64)
    abandoned, asked = threading.Event(), False

    def keep(line: bytes) -> None:
        while not abandoned.is_set():
            with contextlib.suppress(queue.Full):
                return lines.put(line, timeout=0.1)

    _read_lines(output, longest, keep)
    try:
        while (late := clock.now() - deadline) < GRACE_SECONDS:
            if process.poll() is not None:
                # Its children would keep the pipe open.
                process.end()
            elif late >= 0 and not asked:
                process.end(gently=True)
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
            # A last line without a line break is whole only if the program exits normally.
            with contextlib.suppress(subprocess.TimeoutExpired):
                if process.wait(max(0, GRACE_SECONDS - late)) == 0:
                    yield line
            return
    finally:
        abandoned.set()
        process.end()


def _read_lines(
    stream: IO[bytes] | None, longest: int, take: Callable[[bytes], object]
) -> threading.Thread:
    """Pass on a pipe's lines, and then an empty one, from a thread: Windows cannot poll a pipe."""

    def read() -> None:
        assert stream is not None
        with stream:
            for line in iter(partial(stream.readline, longest), b""):
                take(line)
        take(b"")

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    return thread


def _ranks(line: bytes, count: int, size: int) -> Array:
    """Parse output line number ``count``, an order of the items 1 to ``size``, into ranks."""
    words = line.replace(b",", b" ").split()
    order = [int(word) for word in words if word.isdigit() and len(word) < 10]
    if len(words) != size or sorted(order) != list(range(1, size + 1)):
        shown = printable(line[:60].decode(errors="replace").strip())
        raise SolverError(f'line {count} is no order of the numbers 1 to {size}: "{shown}".')
    return np.argsort(order) + 1
