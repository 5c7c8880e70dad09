"""Hot loops that are interpreted while that is cheaper than loading numba, and compiled after.

A kernel must give the same answer either way. So it draws from `draw` and not from NumPy's
generators, and starts its sums from ``np.int64(0)``, since interpreted int32 would overflow.
"""

import threading
import time
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from kemeny.utils import clock
from kemeny.utils.arrays import Array

P = ParamSpec("P")
R = TypeVar("R")

_INTERPRETED_ITEMS = 20
# Loading numba and cached code costs about this much, so a process interprets for no longer.
_INTERPRETED_SECONDS = 0.5

_helpers: list[Callable[..., Any]] = []
_lock = threading.Lock()


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a plain function that kernels call."""
    _helpers.append(function)
    return function


class Kernel(Generic[P, R]):
    """A hot loop. ``kernel.sized(items)(*arguments)`` runs it, without the GIL once compiled."""

    interpreted_seconds = 0.0

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._dispatcher: Any = None
        self._ready: set[tuple[object, ...]] = set()
        self.__doc__ = function.__doc__

    def sized(self, items: int) -> Callable[P, R]:
        """The interpreted or the compiled function, whichever is quicker for this many items."""
        return self.interpreted if items <= _INTERPRETED_ITEMS and interpreting() else self.compiled

    def interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        started = time.perf_counter()
        result = self._function(*args, **kwargs)
        Kernel.interpreted_seconds += time.perf_counter() - started
        return result

    def compiled(self, *args: P.args, **kwargs: P.kwargs) -> R:
        # numba compiles read-only arrays apart from writable ones.
        kinds = tuple(
            [(a.dtype, a.flags.writeable) if type(a) is np.ndarray else type(a) for a in args]
        )
        if kinds not in self._ready:
            with clock.paused(), _lock:
                self._compile(args)
                self._ready.add(kinds)
        result: R = self._dispatcher(*args, **kwargs)
        return result

    def _compile(self, args: tuple[object, ...]) -> None:
        import numba
        from numba.extending import register_jitable

        from kemeny.utils.kernel_cache import use_disk_cache

        compile_from_now_on()
        if numba.config.DISABLE_JIT:
            # Compiled integers wrap round silently, which random number generators rely on.
            self._dispatcher = np.errstate(all="ignore")(self._function)
            return
        while _helpers:
            register_jitable(error_model="numpy")(_helpers.pop())
        if self._dispatcher is None:
            compiler = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
            self._dispatcher = compiler(self._function)
            use_disk_cache(self._dispatcher, self._function)
        self._dispatcher.compile(tuple(numba.typeof(a) for a in args))


def compiling() -> bool:
    """Whether some kernel is being compiled or loaded right now."""
    return _lock.locked()


def interpreting() -> bool:
    """Whether small problems are still interpreted, because numba has not been loaded."""
    return Kernel.interpreted_seconds < _INTERPRETED_SECONDS


def compile_from_now_on() -> None:
    """Use compiled kernels from now on, as when numba is loaded or solves are to be timed."""
    Kernel.interpreted_seconds = np.inf


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Declare a hot loop. It may call helpers, but no other kernel."""
    return Kernel(function)


_MODULUS = 2**31 - 1


def random_state(rng: np.random.Generator) -> Array:
    """A state for `draw`."""
    return rng.integers(1, _MODULUS, size=1, dtype=np.int64)


@helper
def draw(state: Array, below: int) -> int:
    """A random whole number in [0, below), from Park and Miller's generator."""
    state[0] = state[0] * 48271 % _MODULUS
    value: int = (state[0] * below) >> 31
    return value
