"""`certificate=` and `verify`, as a user calls them."""

import gzip
import os

import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny import generate, instances
from kemeny.mip import root_node, tree_search
from kemeny.problem.costs import build_costs
from kemeny.problem.problem import Problem
from tests.certificate.searches import viprchk_accepts
from tests.oracle import CASES, cases, solve_case

CYCLE = ["A > B > C", "B > C > A", "C > A > B"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.vipr"


def certified(profile, path, search=None, **options):
    """A result, once its certificate has been found to say the same."""
    result = kemeny.solve(profile, certificate=path, **options, **search or {})
    verification = kemeny.verify(profile, path, **options)
    assert verification, verification.reason
    for name in ("distance", "lower_bound", "status", "ranking"):
        assert getattr(verification, name) == getattr(result, name)
    assert viprchk_accepts(path)
    return result


@given(case=cases())
def test_every_weighting_and_rule_against_enumeration(case, path):
    if build_costs(case.profile, **case.options).problem.rounded:
        with pytest.raises(kemeny.KemenyError, match="exact costs"):
            case.solve(certificate=path)
        return
    result = certified(case.profile, path, {"time_limit": 5}, **case.options)
    assert result.status == "optimal"
    assert result.distance == pytest.approx(case.optima()[0], rel=1e-12)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_known_cases(case, path):
    result = solve_case(case, lambda profile, **options: certified(profile, path, **options))
    assert (result.distance, result.status) == (pytest.approx(case["distance"]), "optimal")


@pytest.mark.parametrize("name", ["uniform-30", "ties-40", "weighted-40", "top-15-of-60"])
def test_instances(name, path):
    result = certified(instances.load(name), path)
    assert (result.distance, result.status) == (instances.entry(name).distance, "optimal")


@pytest.mark.parametrize(
    "options",
    [
        {"weights": "frequency", "unranked": "below"},
        {
            "weights": {"D": 0.5, "C": 2, "B": 8, "A": 2},
            "combine": "geometric",
            "unranked": "ignore",
        },
        {"item_groups": {"B": "x", "A": "y", "C": "x", "D": "z"}, "unranked": "last"},
    ],
    ids=["frequency", "by name", "groups"],
)
def test_weights_as_users_give_them(options, path):
    profile = kemeny.Profile.from_orders(
        [*CYCLE, "D > A", "C = D"], counts=[29, 30, 31, 7, 300], weights=[1, 1, 1, 0.1, 0.01]
    )
    assert certified(profile, path, **options).distance == kemeny.solve(profile, **options).distance
    assert not kemeny.verify(profile, path)


@pytest.mark.parametrize("ties", [False, True])
def test_pairwise_input(ties, path):
    wins = np.random.default_rng(0).integers(0, 50, (9, 9)) / 10
    profile = kemeny.Profile.from_pairwise(wins)
    options = {"ties": ties, "weights": range(9)}
    assert certified(profile, path, **options).distance == kemeny.solve(profile, **options).distance


@pytest.mark.parametrize("tie", [None, 0.5])
def test_given_costs(tie, path):
    problem = Problem.from_costs(np.random.default_rng(0).integers(-20, 20, (8, 8)) / 4, tie)
    result = certified(problem, path)
    assert (result.distance, result.status) == (kemeny.solve(problem).distance, "optimal")


def test_cuts_that_were_found_below_the_root(monkeypatch, path):
    monkeypatch.setattr(root_node, "_MOST_CUT_ROUNDS", 0)
    profile = kemeny.Profile.from_pairwise(np.random.default_rng(1).integers(100, size=(32, 32)))
    with_cuts = certified(profile, path)
    monkeypatch.setattr(tree_search, "_CUT_ROUNDS", 0)
    without = certified(profile, path)
    assert with_cuts.lower_bound == with_cuts.distance == without.distance
    assert 1 < with_cuts.statistics["nodes"] < without.statistics["nodes"]


def test_a_run_without_time_certifies_its_bound_and_says_so(path):
    result = certified(CYCLE, path, {"time_limit": 0})
    assert (result.distance, result.lower_bound, result.status) == (8, 6, "feasible")
    assert "the certificate proves the lower bound and no more" in str(result.to_dict()["notes"])


def test_a_run_that_ends_unproved(path):
    result = certified(generate.uniform(11, 100), path, {"time_limit": 0.3})
    assert result.status == "feasible"


def test_compressed_and_repeatable(path, tmp_path):
    profile, packed = generate.uniform(7, 20), tmp_path / "proof.vipr.gz"
    certified(profile, path)
    kemeny.solve(profile, certificate=str(packed))
    assert gzip.decompress(packed.read_bytes()) == path.read_bytes()
    assert kemeny.verify(profile, packed).status == "optimal"
    assert set(tmp_path.iterdir()) == {path, packed}


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"method": "cbc"}, "Only the method auto"),
        ({"require": "C > A"}, "side constraints"),
        ({"levels": 2}, "side constraints"),
        ({"max_levels": 2}, "side constraints"),
        ({"weights": [1, 2, 3], "combine": "geometric"}, "irrational"),
        ({"certificate": True}, "name of a file"),
        ({"certificate": "."}, "it is a folder"),
        ({"certificate": "no such folder/proof.vipr"}, "Cannot write"),
    ],
)
def test_refused_before_solving(options, reason, path):
    with pytest.raises(kemeny.KemenyError, match=reason):
        kemeny.solve(
            CYCLE, **{"certificate": path} | options, progress=lambda *_: pytest.fail("solved")
        )
    assert not list(path.parent.iterdir())


def test_no_input_is_overwritten(file):
    data, weights = file("A,B\n1,2\n"), file("item,weight\nA,1\nB,2\n", "weights.csv")
    for target in (data, weights):
        with pytest.raises(kemeny.KemenyError, match="is an input"):
            kemeny.solve(data, weights=weights, certificate=target)


def test_bad_input_to_verify(path):
    with pytest.raises(kemeny.KemenyError, match="Cannot read"):
        kemeny.verify(CYCLE, path)
    kemeny.solve(CYCLE, certificate=path)
    with pytest.raises(kemeny.KemenyError, match="irrational"):
        kemeny.verify(CYCLE, path, weights=[1, 2, 3], combine="geometric")
    with pytest.raises(kemeny.KemenyError, match="Item weights"):
        kemeny.verify(CYCLE, path, weights=[1, -2, 3])


def test_a_search_has_no_file_that_a_kill_would_leave(tmp_path):
    seen = []
    profile, path = kemeny.instances.load("uniform-60"), tmp_path / "proof.vipr"
    kemeny.solve(profile, certificate=path, progress=lambda *_: seen.append([*tmp_path.iterdir()]))
    assert seen
    assert not any(seen) or os.name == "nt"
    assert [*tmp_path.iterdir()] == [path]


def test_what_has_no_place_is_said_and_an_empty_ranking_is_not_optimal(tmp_path):
    favourites, path = [["A"], ["B"], ["A"]], tmp_path / "proof.vipr"
    result = kemeny.solve(favourites, unranked="ignore", certificate=path)
    checked = kemeny.verify(favourites, path)
    assert (checked.valid, checked.status, result.status) == (True, "feasible", "feasible")
    assert "ranks nothing" in str(checked)
    kemeny.solve([["A", "B"], ["C"]], unranked="ignore", certificate=path)
    assert 'A > B\nUnplaced: "C".' in str(kemeny.verify([["A", "B"], ["C"]], path))
