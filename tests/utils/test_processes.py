import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from kemeny.utils import processes
from kemeny.utils.processes import Child, WorkerEnded, worker
from tests.bench.helpers import is_running, wait_until

PARENT = """
import runpy, sys, time
processes = runpy.run_path(sys.argv[1])
command = ["sh", "-c", "sleep 600 & echo $$ $!; wait"]
with processes["scratch_folder"]() as folder, processes["Child"](command, stdout=-1) as child:
    print(child.stdout.readline().decode().strip(), folder, flush=True)
    time.sleep(600)
"""


def talks_until_stopped():
    stopped = threading.Event()
    print("noise")
    processes.on_stop(stopped.set)
    processes.tell("started")
    return stopped.wait(600)


def test_a_worker_is_kept_until_it_is_overdue(monkeypatch):
    with worker("test", quiet=True) as first:
        pid = first.call(os.getpid)
        with pytest.raises(ZeroDivisionError):
            first.call(divmod, 1, 0)
    with worker("test") as again, monkeypatch.context() as patch:
        patch.setattr(processes, "GRACE_SECONDS", 600)
        heard = []
        assert again.call(talks_until_stopped, expired=lambda: bool(heard), hear=heard.append)
        assert (heard, again.call(os.getpid)) == (["started"], pid)
    with pytest.raises(WorkerEnded) as ended, worker("test") as again:
        again.call(time.sleep, 600, expired=lambda: True)
    assert ended.value.overdue
    assert not is_running(pid)


def test_a_worker_is_kept_when_a_generator_that_holds_it_is_left():
    def process_ids():
        with worker("left") as child:
            while True:
                yield child.call(os.getpid)

    first = process_ids()
    pid = next(first)
    first.close()
    assert next(process_ids()) == pid


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_a_killed_parent_leaves_no_process_and_no_folder():
    command = [sys.executable, "-c", PARENT, processes.__file__]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        *pids, folder = parent.stdout.readline().split()
        assert Path(folder).is_dir()
        assert all(is_running(int(pid)) for pid in pids)
        parent.kill()
    wait_until(lambda: not any(is_running(int(pid)) for pid in pids))
    wait_until(lambda: not Path(folder).exists())


@pytest.mark.skipif(sys.platform == "win32", reason="stands in for the POSIX fork")
def test_a_signal_just_after_the_fork_does_not_lose_the_child(monkeypatch):
    fork, forked = subprocess._fork_exec, []

    def interrupted(*arguments):
        forked.append(fork(*arguments))
        signal.raise_signal(signal.SIGUSR1)
        return forked[-1]

    monkeypatch.setattr(subprocess, "_fork_exec", interrupted)
    former = signal.signal(signal.SIGUSR1, lambda *_: sys.exit(1))
    try:
        with pytest.raises(SystemExit):
            Child([sys.executable, "-c", "import time; time.sleep(30)"])
    finally:
        signal.signal(signal.SIGUSR1, former)
    with pytest.raises(ProcessLookupError):
        os.kill(forked[0], 0)
