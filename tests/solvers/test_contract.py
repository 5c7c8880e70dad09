"""What every method of the table promises."""

import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny import Profile, generate
from kemeny.solvers.table import METHODS
from tests.oracle import CASES, EXACT, cases, solve_case

VOTING_RULES = ("borda", "copeland", "schulze", "ranked-pairs", "bradley-terry")
BASELINES = (*VOTING_RULES, "rrf", "footrule", "mc4")


@pytest.mark.parametrize("method", METHODS)
@given(case=cases())
def test_a_valid_ranking_with_a_true_distance_and_bound(method, case):
    result, (optimum, _) = case.solve(method=method), case.optima()
    ranks = [result.ranks[item] for item in case.placed]
    assert [at for at, rank in enumerate(result.ranks) if rank is not None] == case.placed
    assert set(ranks) == set(range(1, len(set(ranks)) + 1))
    assert case.ties or len(set(ranks)) == len(ranks)
    for ranking in result.best_rankings:
        assert result.distance == pytest.approx(case.distance(ranking.ranks), rel=1e-12)
    assert result.lower_bound <= optimum * (1 + 1e-14)
    if METHODS[method].exact:
        assert result.status == "optimal"
    if result.status == "optimal":
        assert result.distance == pytest.approx(optimum, rel=max(result.tolerance, 1e-14), abs=0)
        assert result.gap <= result.tolerance


@pytest.mark.parametrize("method", EXACT)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_known_cases(method, case):
    result = solve_case(case, method=method)
    assert (result.status, result.distance) == ("optimal", case["distance"])
    assert result.lower_bound == case["distance"]
    assert result.ranks in case["optima"]
    if "tau" in case:
        assert result.tau == pytest.approx(case["tau"], abs=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_the_seed_alone_decides_the_ranking(method):
    ranks = generate.gaussian(8, np.linspace(0, 1, 11), decimals=0, seed=4).ranks
    weights = np.sqrt(np.arange(1, 9))
    first = kemeny.solve(Profile.from_ranks(ranks, weights=weights), method=method, seed=7)
    again = kemeny.solve(
        Profile.from_ranks(ranks[::-1], weights=weights[::-1]), method=method, seed=7
    )
    assert (first.ranks, first.distance) == (again.ranks, again.distance)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("limit", [0, 0.3])
def test_a_cut_run_is_still_true(method, limit):
    profile = kemeny.instances.load("uniform-60")
    known = kemeny.instances.entry("uniform-60")
    result = kemeny.solve(profile, method=method, time_limit=limit)
    assert result.distance == kemeny.score(profile, result.ranking).distance
    assert result.lower_bound <= known.distance
    assert result.distance >= known.lower_bound
    assert (result.status == "optimal") == (result.distance == result.lower_bound)


@pytest.mark.parametrize("method", [m for m in METHODS if m not in BASELINES])
def test_the_result_is_no_worse_than_the_start(method):
    profile = kemeny.instances.load("mallows-50-weak")
    best = kemeny.solve(profile)
    result = kemeny.solve(profile, method=method, start=best.ranking, time_limit=0.05)
    assert result.distance == best.distance


@pytest.mark.parametrize("method", EXACT)
@pytest.mark.parametrize("base", [10**5, 10**7, 10**9, 10**11, 10**13])
def test_large_costs_that_differ_by_little_give_no_false_proof(method, base):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        wins = (rng.random((9, 9)) < 0.5) * base + rng.integers(0, 3, (9, 9))
        profile = Profile.from_pairwise(wins)
        optimum = kemeny.solve(profile, method="bb").distance
        result = kemeny.solve(profile, method=method)
        assert result.status == "optimal"
        assert result.lower_bound <= optimum <= result.distance <= optimum * (1 + result.tolerance)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ([1, 2], "a number for each"),
        ([1, 2, np.nan], "a number for each"),
        (None, "a number for each"),
        ([1, 1, 2], "ties"),
        (kemeny.solvers.Solution(np.array([1, 2, 3]), lower_bound=99), "above its own cost"),
    ],
)
def test_a_users_method_is_not_believed(answer, cause):
    with pytest.raises(kemeny.SolverError, match=cause):
        kemeny.solve([["A", "B", "C"]], method=lambda problem, run: answer, ties=False)


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("aco-as", {"gamma": 1}, "Its options are: alpha, beta, rho"),
        ("borda", {"alpha": 1}, "It has none"),
        ("aco-as", {"rho": 2}, "from 0.001 to 1"),
        ("aco-as", {"rho": "nan"}, "from 0.001 to 1"),
        ("fast", {"starts": 1.5}, "whole number"),
        ("aco-as", {"local_search": "maybe"}, "true or false"),
    ],
)
def test_bad_options_are_named(method, options, cause):
    with pytest.raises(kemeny.KemenyError, match=cause):
        kemeny.solve([["A", "B"]], method=method, options=options)
