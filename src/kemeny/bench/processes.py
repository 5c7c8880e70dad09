"""Child processes that are ended together with whatever they have started."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

Process = subprocess.Popen[bytes]


def start(command: Sequence[str], **streams: Any) -> Process:
    """Start a command, without a shell, at the head of a process group of its own."""
    return subprocess.Popen(command, start_new_session=True, **streams)


def end_group(pid: int, *, gently: bool = False) -> None:
    """End a process that `start` started, and its children. On Windows there is no gentle way."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGTERM if gently else signal.SIGKILL)
