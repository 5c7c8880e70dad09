"""A clock that stands still while code is imported or compiled.

Time limits and reported seconds use it, so that a first run searches as long as a later one.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Clock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._paused_at = 0.0
        self._lost = 0.0

    def now(self) -> float:
        """Seconds since some fixed moment, without the pauses."""
        with self._lock:
            return (self._paused_at if self._pauses else time.perf_counter()) - self._lost

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock. Pauses may nest, and overlap between threads."""
        with self._lock:
            if not self._pauses:
                self._paused_at = time.perf_counter()
            self._pauses += 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                if not self._pauses:
                    self._lost += time.perf_counter() - self._paused_at


_CLOCK = _Clock()
now = _CLOCK.now
paused = _CLOCK.paused
