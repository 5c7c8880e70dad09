"""Keep compiled kernels on disk. A bad cache file is compiled again, and never fails a solve.

This replaces numba's own cache files, which raise when they are damaged or the disk is full,
and which go stale when a helper in another file changes. No other module uses numba's private API.
"""

import contextlib
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from kemeny.utils.errors import KemenyError
from kemeny.utils.files import write_bytes


def use_disk_cache(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Make numba's dispatcher of this function load from, and save to, `KernelFiles`.

    Nothing is cached without a writable folder or the source, or if numba's internals have changed.
    """
    with contextlib.suppress(RuntimeError, OSError, AttributeError, ImportError):
        from numba.core.caching import FunctionCache
        from numba.core.serialize import dumps

        stamp = f"{sys.version} {numba.__version__}".encode() + fingerprint(function)
        cache: Any = FunctionCache(function)
        if hasattr(cache, "_cache_file") and hasattr(dispatcher, "_cache"):
            cache._cache_file = KernelFiles(cache.cache_path, function, stamp, dumps)
            dispatcher._cache = cache


def fingerprint(function: Callable[..., Any]) -> bytes:
    """A digest of a function's source, and of the helpers and constants that it reaches."""
    digest = hashlib.sha256(inspect.getsource(function).encode())
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if inspect.isfunction(value) and value is not function:
            digest.update(fingerprint(value))
        elif isinstance(value, int | float | tuple):
            digest.update(repr(value).encode())
    return digest.digest()


class KernelFiles:
    """One file for each signature of a kernel: a checksum, then numba's compiled form.

    The checksum also covers ``stamp``, so a file from other source reads as a damaged one.
    """

    def __init__(self, folder: str, function: Callable[..., Any], stamp: bytes, dumps: Any) -> None:
        self._folder, self._stamp, self._dumps = Path(folder), stamp, dumps
        self._name = f"{function.__module__}.{function.__name__}"

    def load(self, key: Any) -> Any:
        """What was saved under numba's key, or None if the file is missing or damaged."""
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:32], content[32:]
        return pickle.loads(payload) if checksum == self._checksum(payload) else None

    def save(self, key: Any, compiled: Any) -> None:
        """Save a compiled kernel, if there is room for it."""
        payload = self._dumps(compiled)
        with contextlib.suppress(KemenyError):
            write_bytes(self._path(key), self._checksum(payload) + payload)

    def _path(self, key: Any) -> Path:
        signature, processor, _ = key
        variant = hashlib.sha256(f"{signature} {processor}".encode()).hexdigest()[:16]
        return self._folder / f"{self._name}-{variant}.nbc"

    def _checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._stamp + payload).digest()
