import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from kemeny.utils import processes
from kemeny.utils.processes import WorkerEnded, worker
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
