"""Run a solver library in a thread, so that the time limit and Ctrl-C can reach it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from kemeny.problem.run import Run

T = TypeVar("T")
POLL_SECONDS = 0.02


def with_watchdog(solve: Callable[[], T], stop: Callable[[], object], run: Run) -> T:
    """The result of ``solve``, which ``stop`` is asked to end once the run has expired."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(solve)
        try:
            while not wait([future], POLL_SECONDS).done and not run.expired():
                pass
        finally:
            while not future.done():
                stop()
                wait([future], POLL_SECONDS)
        return future.result()
