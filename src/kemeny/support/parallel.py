"""Run tasks on local cores or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Annotated, Any, TypedDict, TypeVar

from kemeny.support.errors import KemenyError
from kemeny.support.options import Option

T = TypeVar("T")
_IN_FLIGHT = 1_000


class Workers(TypedDict, total=False):
    """Where tasks are run."""

    jobs: Annotated[int, Option("Local processes to use; -1 for one on each core.", default=1)]
    scheduler: Annotated[str | None, Option("Run on this Dask cluster.", metavar="ADDRESS")]


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks(
    function: Callable[..., T],
    tasks: Iterable[tuple[Any, ...]],
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[T]:
    """The function's result for each tuple of arguments, as they are done, in any order."""
    if not isinstance(jobs, int) or jobs == 0 or jobs < -1:
        raise KemenyError(f"The number of jobs must be 1 or more, or -1 for all cores, not {jobs}.")
    if scheduler is not None:
        return _on_cluster(function, tasks, scheduler)
    if jobs == 1:
        return (function(*task) for task in tasks)
    import joblib

    pool = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    results: Iterator[T] = pool(joblib.delayed(function)(*task) for task in tasks)
    return results


def _on_cluster(
    function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], scheduler: str
) -> Iterator[T]:
    """Arguments travel inside their tasks, so Dask can run again what a lost worker had."""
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
    with client:
        running = distributed.as_completed(with_results=True, loop=client.loop)
        for task in tasks:
            # A partial hides the arguments, which Dask would search for tasks of its own.
            running.add(client.submit(partial(function, *task), pure=False))
            while running.count() >= _IN_FLIGHT or running.has_ready():
                yield next(running)[1]
        for _, result in running:
            yield result
