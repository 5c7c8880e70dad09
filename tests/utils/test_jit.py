import os
import subprocess
import sys

import numpy as np
import pytest

import kemeny
from kemeny import tally
from kemeny.solvers import components, prefixes, subsets
from kemeny.utils import jit
from tests.oracle import random_case


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("auto", {}),
        ("bb", {}),
        ("fast", {}),
        ("aco-acs", {"generations": 5}),
        ("local", {"patience": 3}),
    ],
)
def test_interpreted_and_compiled_kernels_agree(monkeypatch, method, options):
    monkeypatch.setattr(subsets, "fits", lambda size, weak: False)
    monkeypatch.setattr(subsets, "MOST_STRICT", 0)
    monkeypatch.setattr(prefixes, "MOST_ITEMS", 0)
    monkeypatch.setattr(components, "_FREE_SHARE", 0.15)
    cases = [random_case(seed, 7) for seed in range(12)]
    compiled = [case.solve(method=method, options=options) for case in cases]
    monkeypatch.setattr(jit, "interpreting", lambda: True)
    monkeypatch.setattr(jit.Kernel, "compiled", None)
    assert [case.solve(method=method, options=options) for case in cases] == compiled


@pytest.mark.parametrize("unranked", ["ignore", "last"])
def test_both_tallies_agree(monkeypatch, unranked):
    for seed in range(30):
        profile, items = random_case(seed, 9).profile, np.arange(9)
        monkeypatch.setattr(tally, "_NUMPY_COMPARISONS", np.inf)
        small = tally.tally(profile, unranked, items)
        monkeypatch.setattr(tally, "_NUMPY_COMPARISONS", 0)
        large = tally.tally(profile, unranked, items)
        assert large.before == pytest.approx(small.before, rel=1e-14)
        assert large.tie == pytest.approx(small.tie, rel=1e-14)


def test_a_solve_works_with_numba_switched_off():
    program = (
        "import kemeny; profile = kemeny.generate.uniform(5, 25, seed=1)\n"
        "print(kemeny.solve(profile, method='local', options={'patience': 1}).distance)"
    )
    off = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output([sys.executable, "-W", "error", "-c", program], env=off)
    profile = kemeny.generate.uniform(5, 25, seed=1)
    assert int(printed) == kemeny.solve(profile, method="local", options={"patience": 1}).distance
