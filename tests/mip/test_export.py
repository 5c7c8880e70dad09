import re
import subprocess

import pulp
import pytest

import kemeny
from tests.oracle import random_case


def objective(path):
    answer = path.with_suffix(".answer")
    command = [pulp.PULP_CBC_CMD.pulp_cbc_path, path, "-solve", "-solution", answer]
    subprocess.run(command, check=True, capture_output=True)
    return float(re.match(r"Optimal - objective value (\S+)", answer.read_text())[1])


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
@pytest.mark.parametrize("seed", range(12))
def test_an_exported_model_has_the_same_optimum(tmp_path, suffix, seed):
    case, path = random_case(seed, 6), tmp_path / f"model{suffix}"
    kemeny.export(case.profile, path, **case.options)
    assert objective(path) == pytest.approx(case.optima()[0], rel=1e-7, abs=1e-6)


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
def test_names_stay_in_comments(tmp_path, suffix):
    names, path = ["a: b", "x\nEnd\nENDATA", "é *\\"], tmp_path / f"model{suffix}"
    kemeny.export([names, names[1:] + names[:1], names[2:] + names[:2]], path)
    assert objective(path) == 8


def test_a_model_past_the_limit_is_refused(tmp_path):
    with pytest.raises(kemeny.KemenyError, match="limit of 5,000,000"):
        kemeny.export(kemeny.generate.uniform(2, 400), tmp_path / "model.lp")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
@pytest.mark.parametrize("weight", [1e-9, 1e-40, 1e30])
def test_costs_that_a_solver_would_misread_are_scaled(tmp_path, suffix, weight):
    ranks, path = kemeny.generate.uniform(5, 6, seed=1).ranks, tmp_path / f"model{suffix}"
    with pytest.warns(kemeny.KemenyWarning, match="divide its objective by"):
        kemeny.export(kemeny.Profile.from_ranks(ranks, weights=[weight] * 5), path)
    scale = float(re.search(r"divide the objective by (\S+)\.", path.read_text())[1])
    assert objective(path) / scale / weight == pytest.approx(kemeny.solve(ranks).distance)
