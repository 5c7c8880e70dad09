import sys
import uuid

import pytest

METHODS = """
import os, time
from kemeny.solvers import Solution

def plain(problem, run):
    print("noise")
    return problem.before.sum(axis=1)


def raises(problem, run):
    raise RuntimeError("=no,\\nway")

def dies(problem, run):
    os._exit(9)

def kills_its_worker_once(problem, run):
    if run.seed == 6 and not os.path.exists(__file__ + ".killed"):
        open(__file__ + ".killed", "w").close()
        os.kill(os.getppid(), 9)
        time.sleep(600)
    return plain(problem, run)

def hangs(problem, run):
    from kemeny.bench import trials
    # Skip the seconds by which a run may pass its limit.
    trials._watchdog().deadline -= trials._OVERRUN_SECONDS
    time.sleep(600)

def invalid(problem, run):
    return [1]

def lies(problem, run):
    ranks = -plain(problem, run)
    return Solution(ranks, problem.cost(ranks))

def tampers(problem, run):
    problem.before[:] = problem.tie[:] = 0
    return plain(problem, run)
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """The name of a user's module in the working directory."""
    name = f"mine_{uuid.uuid4().hex}"
    (tmp_path / f"{name}.py").write_text(METHODS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return name
