import gc
import json
import os
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from kemeny.cli.app import run
from kemeny.utils import jit
from kemeny.utils.parallel import cores

matplotlib.use("Agg")
# Many tests start a child process, and each would spend a second on compiling the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("KEMENY_EXAMPLES", 60)),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Otherwise which tests run compiled would depend on their order. test_jit covers the other way.
jit.compile_from_now_on()


def pytest_xdist_auto_num_workers():
    """A worker for each core that this process may use. On one core a worker is only overhead."""
    return cores() if cores() > 1 else 0


def pytest_collection_finish():
    """Spare the garbage collector the libraries, which it would walk again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("KEMENY_DATA"):
        pytest.skip("needs real data: set KEMENY_DATA to the folder that holds it")
    return Path(os.environ["KEMENY_DATA"]).resolve()


@pytest.fixture
def file(tmp_path):
    """Write a file and give its path."""

    def write(content, name="input.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cli(capsys):
    """Run a command line in this process, and check its exit code."""

    def call(*arguments, code=0):
        actual = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert actual == code, err
        parsed = json.loads(out) if "--json" in arguments and out else None
        return SimpleNamespace(out=out, err=err, json=parsed)

    return call
