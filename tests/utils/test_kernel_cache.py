"""A kernel runs, and runs its present source, whatever has become of the cache."""

import importlib
import os
import sys
import threading
import time
from pathlib import Path

import pytest

from kemeny.utils import clock

HELPER = "from kemeny.utils.jit import helper\nSTEP = {}\n@helper\ndef step(x):\n    return {}\n"
KERNEL = """
from a_helper import step
from kemeny.utils.jit import kernel
@kernel
def twice(x):
    return step(step(x))
"""


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Import the kernel anew, as another process would, with a helper of this constant and body."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "a_kernel.py").write_text(KERNEL)

    def load(constant=1, body="x + STEP"):
        (tmp_path / "a_helper.py").write_text(HELPER.format(constant, body))
        for name in ("a_helper", "a_kernel"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return importlib.import_module("a_kernel").twice

    return load


def came_from_disk(kernel):
    assert kernel.compiled(5) == 7
    return bool(kernel._dispatcher.stats.cache_hits)


@pytest.mark.parametrize(
    "damage",
    [
        lambda old: b"",
        lambda old: old[: len(old) // 2],
        lambda old: old[:900] + bytes(200) + old[1100:],
    ],
)
def test_a_damaged_file_is_compiled_again_and_mended(fresh_kernel, tmp_path, damage):
    assert not came_from_disk(fresh_kernel())
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    assert not came_from_disk(fresh_kernel())
    assert came_from_disk(fresh_kernel())


def test_a_full_disk_stops_nothing(fresh_kernel, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert not came_from_disk(fresh_kernel())
    assert not list(tmp_path.rglob("*.nbc"))


def test_other_internals_of_numba_only_cost_the_cache(fresh_kernel, tmp_path, monkeypatch):
    monkeypatch.setattr("numba.core.caching.FunctionCache", lambda function: object())
    assert not came_from_disk(fresh_kernel())
    assert not list(tmp_path.rglob("*.nb*"))


def test_a_change_to_a_helper_in_another_file_takes_effect(fresh_kernel):
    assert fresh_kernel().compiled(5) == 7
    assert fresh_kernel(body="x - STEP").compiled(5) == 3
    assert fresh_kernel(constant=2, body="x - STEP").compiled(5) == 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forking_while_a_kernel_loads(fresh_kernel, monkeypatch):
    import signal

    kernel, loading = fresh_kernel(), threading.Event()
    compile_kernel = kernel._compile

    def slowly(arguments):
        loading.set()
        time.sleep(0.2)
        return compile_kernel(arguments)

    monkeypatch.setattr(kernel, "_compile", slowly)
    thread = threading.Thread(target=kernel.compiled, args=(5,))
    thread.start()
    loading.wait()
    if not (child := os.fork()):
        signal.alarm(60)
        began = clock.now()
        os._exit(0 if kernel.compiled(0.5) == 2.5 and clock.now() > began else 1)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
