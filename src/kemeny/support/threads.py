"""Run compiled work on several cores of this process."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def together(tasks: Sequence[Callable[[], T]], threads: int) -> list[T]:
    """The tasks' results, in order. They must share nothing that one of them changes.

    Then the results are the same on any number of threads.
    """
    if threads == 1 or len(tasks) == 1:
        return [task() for task in tasks]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda task: task(), tasks))
