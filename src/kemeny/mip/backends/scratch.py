"""Run a solver's program in a temporary folder, and leave neither behind."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

# A killed process cleans up nothing, but its pipes close. This outlives it, and notices that.
_GUARD = """
import sys
processes = sys.stdin.read().split()
import contextlib, os, shutil, signal
for process in processes:
    with contextlib.suppress(OSError):
        os.kill(int(process), signal.SIGTERM)
shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


@contextmanager
def scratch_folder() -> Iterator[tuple[Path, Callable[[int], None]]]:
    """Yield a folder, and a function that takes the id of a process which works in it.

    If this process is killed within the block, that one is ended and the folder is removed.
    """
    with tempfile.TemporaryDirectory(prefix="kemeny-") as folder:
        guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _GUARD, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        with guard:
            try:
                yield Path(folder), lambda process: print(process, file=guard.stdin, flush=True)
            finally:
                guard.kill()
