"""Run compiled work on several cores of this process."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_this_thread = threading.local()


def together(tasks: Sequence[Callable[[], T]], threads: int, *, in_turns: bool = False) -> list[T]:
    """The tasks' results, in order. They must share nothing that one of them changes.

    Then the results are the same on any number of threads. ``in_turns``, only one task runs at a
    time, except within `out_of_turn`. That is for tasks of many short array operations and a few
    long ones, which would otherwise spend their time on handing the GIL to each other.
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
