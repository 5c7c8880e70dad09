import os
import socket
import subprocess
import sys
import threading
import time

import distributed
import pytest

from kemeny.utils import parallel
from kemeny.utils.parallel import WorkersLost, run_tasks


def test_a_local_worker_that_dies():
    with pytest.raises(WorkersLost, match="worker process died"):
        list(run_tasks(os._exit, [(1,)] * 4, jobs=2))


def test_a_tasks_own_error_is_not_taken_for_a_loss():
    with pytest.raises(ZeroDivisionError):
        list(run_tasks(divmod, [(1, 0)], jobs=2))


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
