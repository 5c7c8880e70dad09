import os
import signal
import socket
import subprocess
import sys
import threading
import time

import distributed
import psutil
import pytest

from kemeny.utils import parallel
from kemeny.utils.parallel import WorkersLost, run_tasks
from tests.bench.helpers import is_running, wait_until


def test_a_local_worker_that_dies():
    with pytest.raises(WorkersLost, match="worker process died"):
        list(run_tasks(os._exit, [(1,)] * 4, jobs=2))


def test_a_tasks_own_error_is_not_taken_for_a_loss():
    with pytest.raises(ZeroDivisionError):
        list(run_tasks(divmod, [(1, 0)], jobs=2))


STARTING = """
import signal, sys, time
from kemeny.utils.parallel import run_tasks
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    list(run_tasks(time.sleep, [(600,)] * 9, jobs=2))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_ctrl_c_while_the_workers_start_prints_nothing():
    command = [sys.executable, "-c", STARTING]
    with psutil.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as parent:

        def importing():
            workers = (one for one in parent.children() if "--pipe" in one.cmdline())
            return [one for one in workers if one.cpu_times().user > 0.02]

        wait_until(importing)
        workers = importing()
        os.killpg(parent.pid, signal.SIGINT)
        assert (parent.communicate()[1], parent.wait()) == (b"", 130)
    assert not any(is_running(one.pid) for one in workers)


@pytest.fixture
def cluster():
    """The address of a scheduler and of a worker on this machine, and their processes."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler, worker = (
        subprocess.Popen([sys.executable, "-m", *command, *local], stderr=subprocess.DEVNULL)
        for command in (
            ["distributed.cli.dask_scheduler", "--port", str(port)],
            ["distributed.cli.dask_worker", address, "--no-nanny", "--nthreads", "1"],
        )
    )
    try:
        distributed.Client(address, timeout=120, set_as_default=False).close()
        yield address, scheduler, worker
    finally:
        for process in (scheduler, worker):
            process.kill()
            process.wait()


def test_a_cluster_that_is_lost(cluster, monkeypatch, caplog, capfd):
    address, scheduler, worker = cluster
    monkeypatch.setattr(parallel, "_SECONDS_WITHOUT_WORKERS", 0.1)
    with pytest.raises(ZeroDivisionError):
        list(run_tasks(divmod, [(1, 0)], scheduler=address))

    results = run_tasks(time.sleep, [(0.2,)] * 100, scheduler=address)
    next(results)
    worker.kill()
    with pytest.raises(WorkersLost, match="all its workers"):
        list(results)

    def tasks():
        yield (0,)
        threading.Timer(0.2, scheduler.kill).start()

    with pytest.raises(WorkersLost, match=r"connection .* was lost"):
        list(run_tasks(time.sleep, tasks(), scheduler=address))
    assert "Traceback" not in caplog.text + capfd.readouterr().err
