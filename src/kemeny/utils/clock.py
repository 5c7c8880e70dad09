"""A clock that stands still while code is imported or compiled.

Time limits and reported seconds use it, so that a first run searches as long as a later one.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Far longer than any import or compilation; it only keeps a fork from waiting for ever.
_LONGEST_PAUSE = 300


class _Clock:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._pausing: list[int] = []  # a thread's id for each pause that it is in
        self._paused_at = 0.0
        self._lost = 0.0

    def now(self) -> float:
        """Seconds since some fixed moment, not counting the pauses."""
        with self._changed:
            return (self._paused_at if self._pausing else time.perf_counter()) - self._lost

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock. Pauses may nest, and overlap between threads."""
        with self._changed:
            if not self._pausing:
                self._paused_at = time.perf_counter()
            self._pausing.append(threading.get_ident())
        try:
            yield
        finally:
            with self._changed:
                self._pausing.remove(threading.get_ident())
                if not self._pausing:
                    self._lost += time.perf_counter() - self._paused_at
                self._changed.notify_all()

    def before_fork(self) -> None:
        """Wait until no other thread is loading code.

        The child would inherit that thread's locks and its pause, but not the thread to end them.
        """
        self._changed.acquire()
        own = {threading.get_ident()}
        self._changed.wait_for(lambda: set(self._pausing) <= own, _LONGEST_PAUSE)

    def after_fork(self) -> None:
        self._changed.release()


_CLOCK = _Clock()
now = _CLOCK.now
paused = _CLOCK.paused
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_CLOCK.before_fork,
        after_in_parent=_CLOCK.after_fork,
        after_in_child=_CLOCK.after_fork,
    )
