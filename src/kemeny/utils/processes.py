"""Child processes that can be killed at any moment, and that never outlive this one.

`Child` runs any program, and `worker` runs Python functions. A guard is a small process that cleans
up if this one is killed. It runs this file alone, so only the standard library is imported.
"""

import atexit
import math
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

T = TypeVar("T")

# After a request to stop, a process has this long to return its best solution.
GRACE_SECONDS = 0.3
_POLL_SECONDS = 0.02

_GUARD = """
import sys
sys.stdin.read()
import runpy
runpy.run_path(sys.argv[1])[sys.argv[2]](sys.argv[3])
"""
_WORKER = """
import sys
sys.path += sys.argv[1:]
from kemeny.utils.processes import _Server
_Server().serve()
"""

# In its own process group a child gets no Ctrl-C, and can be killed with all that it started.
if sys.platform == "win32":
    _OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _OWN_GROUP: dict[str, Any] = {"start_new_session": True}


def _end_group(leader: int | str, *, gently: bool = False) -> None:
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(int(leader), signal.SIGTERM if gently else signal.SIGKILL)
        elif gently:
            os.kill(int(leader), signal.CTRL_BREAK_EVENT)
        else:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(leader)], capture_output=True)


def _remove_folder(folder: str) -> None:
    # The process that works in it is being killed by its own guard.
    time.sleep(0.1)
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _guarded(clean_up: Callable[[str], None], target: object) -> Iterator[None]:
    """Have another process call ``clean_up(target)`` if this one is killed within the block.

    A killed process cleans up nothing, but its pipes close, and the guard waits for that.
    """
    command = [sys.executable, "-I", "-S", "-c", _GUARD, __file__, clean_up.__name__, str(target)]
    silent = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=silent, stderr=silent, **_OWN_GROUP
    ) as guard:
        try:
            yield
        finally:
            guard.kill()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder, which is removed even if this process is killed."""
    with tempfile.TemporaryDirectory(prefix="kemeny-") as folder, _guarded(_remove_folder, folder):
        yield Path(folder)


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Run Python's signal handlers only once the block has ended."""
    in_main, received = threading.current_thread() is threading.main_thread(), []
    handlers = {number: signal.getsignal(number) for number in signal.Signals if in_main}
    handlers = {number: handler for number, handler in handlers.items() if callable(handler)}
    for number in handlers:
        signal.signal(number, lambda caught, _: received.append(caught))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in received:
            signal.raise_signal(caught)


class Child(subprocess.Popen[Any]):
    """A program, run without a shell. It ends with its ``with`` block, or with this process."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self._guard = ExitStack()
        try:
            # An exception just after the fork would lose the child's id, and so the child.
            with _signals_deferred():
                super().__init__(command, **_OWN_GROUP, **options)
                self._guard.enter_context(_guarded(_end_group, self.pid))
        except BaseException:
            if getattr(self, "pid", None) and self.returncode is None:
                self.close()
            raise

    def end(self, *, gently: bool = False) -> None:
        """Kill it and all that it started; or, ``gently``, send them SIGTERM or Ctrl-Break."""
        _end_group(self.pid, gently=gently)

    def close(self) -> None:
        """Kill it, wait for it, and close its pipes."""
        with self._guard:
            self.end()
            self.wait()
        with suppress(OSError):
            super().__exit__(None, None, None)

    def __exit__(self, *_: object) -> None:
        self.close()


class WorkerEnded(RuntimeError):
    """A worker crashed during a call, or was killed because the call was ``overdue``."""

    def __init__(self, code: int, overdue: bool) -> None:
        super().__init__(code, overdue)
        self.code, self.overdue = code, overdue


class Worker:
    """A Python child that runs one function at a time. Its modules keep their state in between."""

    def __init__(self, *, quiet: bool = False, version: str = "") -> None:
        self.version = version
        self._child = Child(
            [sys.executable, "-P", "-c", _WORKER, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
        )
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        # The thread closes the pipe, since closing it from here would wait for the thread's read.
        pipe, self._child.stdout = self._child.stdout, None
        threading.Thread(target=self._listen, args=(pipe,), daemon=True).start()

    @property
    def alive(self) -> bool:
        """Whether it can take a call."""
        return self._child.poll() is None

    def call(
        self,
        function: Callable[..., T],
        *arguments: Any,
        expired: Callable[[], bool] | None = None,
        hear: Callable[[Any], object] | None = None,
    ) -> T:
        """Run a module-level function in the child, and return its result or raise its error.

        What the function passes to `tell` goes to ``hear``. Once ``expired()`` is true, the
        function is asked to stop (see `on_stop`), and `GRACE_SECONDS` later the child is killed.
        """
        self._send((function, arguments))
        kill_at = math.inf
        while time.monotonic() < kill_at:
            if kill_at == math.inf and expired is not None and expired():
                self._send(None)
                kill_at = time.monotonic() + GRACE_SECONDS
            try:
                kind, content = self._replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if kind == "result":
                result: T = content
                return result
            if kind == "error":
                raise content
            if kind == "end":
                # Its pipes close just before its exit code is known.
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(1)
                break
            if hear is not None:
                hear(content)
        self.close()
        raise WorkerEnded(self._child.returncode, overdue=kill_at < math.inf)

    def close(self) -> None:
        """Kill the child."""
        if self._child.stdin is not None and not self._child.stdin.closed:
            self._child.close()

    def _send(self, request: object) -> None:
        assert self._child.stdin is not None
        with suppress(OSError):  # a child that has died is noticed when it does not reply
            _write(self._child.stdin, request)

    def _listen(self, pipe: IO[bytes]) -> None:
        with suppress(Exception), pipe:
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(("end", None))


# Keyed by process id too, since a forked process must not use its parent's workers.
_idle: dict[tuple[int, str], list[Worker]] = {}


@contextmanager
def worker(
    key: str, *, reuse: bool = True, quiet: bool = False, version: str = ""
) -> Iterator[Worker]:
    """A worker for this thread alone, which is then kept for the next block with the same key.

    Without ``reuse`` it serves this block only. A kept worker of another ``version`` is replaced.
    A ``quiet`` one's output is discarded; otherwise it goes to standard error.
    """
    idle = _idle.setdefault((os.getpid(), key), []) if reuse else []
    try:
        while not (chosen := idle.pop()).alive or chosen.version != version:
            chosen.close()
    except IndexError:
        chosen = Worker(quiet=quiet, version=version)
    try:
        yield chosen
    except BaseException as error:
        # On GeneratorExit the worker is between two calls. On any other error it may be busy.
        reuse = reuse and isinstance(error, GeneratorExit)
        raise
    finally:
        if reuse:
            idle.append(chosen)
        else:
            chosen.close()


@atexit.register
def _close_idle() -> None:
    for (owner, _), idle in _idle.items():
        while idle and owner == os.getpid():
            idle.pop().close()


def tell(message: object) -> None:
    """From a function that a worker runs: pass a message to the caller's ``hear``."""
    _Server.running.reply("message", message)


def on_stop(stop: Callable[[], object]) -> None:
    """From a function that a worker runs: have ``stop`` called when the call expires."""
    server = _Server.running
    server.stop = stop
    if server.stopped:
        stop()


class _Server:
    """The child's side of a `Worker`."""

    running: "_Server"

    def __init__(self) -> None:
        _Server.running = self
        self.stop: Callable[[], object] | None = None
        self.stopped = False
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        # What a function reads or prints must not get into the pipes.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._replying = threading.Lock()

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while True:
            function, arguments = self._calls.get()
            try:
                kind, content = "result", function(*arguments)
            except Exception as error:
                kind, content = "error", _portable(error)
            sys.stdout.flush()
            self.reply(kind, content)

    def reply(self, kind: str, content: object) -> None:
        with self._replying, suppress(OSError):
            _write(self._replies, (kind, content))

    def _listen(self) -> None:
        """Take calls, and None for a request to stop, until the parent is gone."""
        try:
            while True:
                call = pickle.load(self._requests)
                self.stopped = call is None
                if call is not None:
                    self.stop = None
                    self._calls.put(call)
                elif self.stop is not None:
                    self.stop()
        finally:
            os._exit(1)


def _write(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _portable(error: Exception) -> Exception:
    """The error, or its text if pickle cannot carry it, as with those of some C++ bindings."""
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(str(error))
    return error
