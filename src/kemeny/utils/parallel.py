"""Run tasks on local cores or on a Dask cluster."""

import math
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.interrupt import catching_interrupt

T = TypeVar("T")
_IN_FLIGHT = 1_000
# A cluster that restarts lost workers does so within seconds.
_SECONDS_WITHOUT_WORKERS = 60.0


class WorkersLost(SolverError):
    """A process or a cluster that was running tasks is gone."""


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks(
    function: Callable[..., T],
    tasks: Iterable[tuple[Any, ...]],
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[T]:
    """The function's result for each tuple of arguments, as they are done, in any order.

    Raises `WorkersLost` if a local worker dies, or the cluster can no longer do the tasks.
    """
    if not isinstance(jobs, int) or jobs == 0 or jobs < -1:
        raise KemenyError(f"The number of jobs must be 1 or more, or -1 for all cores, not {jobs}.")
    if scheduler is not None:
        return _on_cluster(function, tasks, scheduler)
    if jobs == 1:
        return (function(*task) for task in tasks)
    return _on_cores(function, tasks, jobs)


def _on_cores(
    function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], jobs: int
) -> Iterator[T]:
    from concurrent.futures import BrokenExecutor

    import joblib

    pool = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    results = None
    # A worker that dies just as a task is handed out is logged with a traceback as well.
    with _unlogged("concurrent.futures"):
        try:
            with _children_ignore_ctrl_c():
                results = pool(joblib.delayed(function)(*task) for task in tasks)
            for result in results:  # noqa: UP028
                yield result
        except BrokenExecutor:
            raise WorkersLost("A worker process died, perhaps for lack of memory.") from None
        finally:
            # After Ctrl-C this kills the workers, and joblib would warn of the unused results.
            if results is not None:
                with warnings.catch_warnings(action="ignore"):
                    results.close()


@contextmanager
def _children_ignore_ctrl_c() -> Iterator[None]:
    """Keep Ctrl-C from the processes that start in the block, even while they import.

    This process gets it when the block ends, so that no child is left half started.
    """
    with catching_interrupt() as interrupted:
        if sys.platform == "win32":
            import ctypes

            ignore = partial(ctypes.windll.kernel32.SetConsoleCtrlHandler, None)
            ignore(True)
            restore = partial(ignore, False)
        else:
            from multiprocessing import resource_tracker

            # Starting this helper of the pool would unblock the signal.
            resource_tracker.ensure_running()
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            restore = partial(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
        try:
            yield
        finally:
            restore()
    if interrupted.is_set():
        raise KeyboardInterrupt


def _on_cluster(
    function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], scheduler: str
) -> Iterator[T]:
    try:
        import distributed
    except ImportError:
        raise KemenyError(
            'A cluster needs Dask. Install the extra: pip install ".[cluster]" in the clone.'
        ) from None
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KemenyError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with _unlogged("distributed", "tornado"), client:
        cluster = _Cluster(client, scheduler)
        for task in tasks:
            # Arguments travel inside their tasks, so Dask can run again what a lost worker had.
            # A partial hides them, or Dask would search them for tasks of its own.
            cluster.submit(partial(function, *task))
            while cluster.running.count() >= _IN_FLIGHT or cluster.running.has_ready():
                yield cluster.next_result()
        while not cluster.running.is_empty():
            yield cluster.next_result()


class _Cluster:
    """Tasks on a Dask cluster. Every way of losing the cluster raises `WorkersLost`."""

    def __init__(self, client: Any, address: str) -> None:
        import distributed

        self.running = distributed.as_completed(with_results=True, loop=client.loop)
        self._client, self._address = client, address
        self._workers_seen_at = math.inf

    def submit(self, task: Callable[[], Any]) -> None:
        with self._watched():
            self.running.add(self._client.submit(task, pure=False))

    def next_result(self) -> Any:
        with self._watched():
            asked = time.monotonic()
            while not self.running.has_ready():
                time.sleep(0.005)
                if time.monotonic() > asked + 1:
                    self._require_workers()
                    asked = time.monotonic()
            future, result = next(self.running)
        if future.cancelled():
            raise self._lost()
        self._workers_seen_at = time.monotonic()
        return result

    def _require_workers(self) -> None:
        """Raise `WorkersLost` if the connection is gone, or the workers have been for too long.

        There is no limit before the first worker, since it may be in a batch queue.
        """
        if self._client.status != "running":
            raise self._lost()
        if self._client.nthreads():
            self._workers_seen_at = time.monotonic()
        elif time.monotonic() > self._workers_seen_at + _SECONDS_WITHOUT_WORKERS:
            raise WorkersLost(f"The Dask cluster at {self._address} has lost all its workers.")

    @contextmanager
    def _watched(self) -> Iterator[None]:
        from concurrent.futures import CancelledError

        import distributed

        try:
            yield
        except distributed.KilledWorker:
            raise WorkersLost(
                f"Workers of the Dask cluster at {self._address} died again and again on one task."
            ) from None
        except (CancelledError, distributed.comm.CommClosedError):
            raise self._lost() from None
        except Exception:
            if self._client.status == "running":
                raise
            raise self._lost() from None

    def _lost(self) -> WorkersLost:
        return WorkersLost(f"The connection to the Dask cluster at {self._address} was lost.")


@contextmanager
def _unlogged(*names: str) -> Iterator[None]:
    """Keep a library from logging tracebacks of a loss that one message reports."""
    import logging

    # Dask gives some of its loggers levels of their own.
    below = [name for name in list(logging.root.manager.loggerDict) if name.startswith(names)]
    levels = {logger: logger.level for logger in map(logging.getLogger, (*names, *below))}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


_this_thread = threading.local()


def together(tasks: Sequence[Callable[[], T]], threads: int, *, in_turns: bool = False) -> list[T]:
    """Run tasks in threads, and return their results in order.

    If no task changes what another reads, the results are the same on any number of threads.
    With ``in_turns``, only one task runs at a time, except within `out_of_turn`. That suits tasks
    of many short array operations, which would otherwise spend their time contending for the GIL.
    """
    if threads == 1 or len(tasks) == 1:
        return [task() for task in tasks]
    turn = threading.Lock()

    def run(task: Callable[[], T]) -> T:
        if not in_turns:
            return task()
        _this_thread.turn = turn
        with turn:
            return task()

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(run, tasks))


@contextmanager
def out_of_turn() -> Iterator[None]:
    """Let other tasks have their turns while this one is in a long compiled loop."""
    if (turn := getattr(_this_thread, "turn", None)) is None:
        yield
        return
    turn.release()
    try:
        yield
    finally:
        turn.acquire()
