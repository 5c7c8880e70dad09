"""What every method of the table promises."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny import Profile, generate
from kemeny.solvers.table import METHODS
from tests.oracle import CASES, EXACT, brief_options, in_turn, random_case, seeds, solve_case

VOTING_RULES = ("borda", "copeland", "schulze", "ranked-pairs", "bradley-terry")
BASELINES = (*VOTING_RULES, "rrf", "footrule", "mc4")


@given(seed=seeds)
def test_a_valid_ranking_with_a_true_distance_and_bound(seed):
    case = random_case(seed)
    optimum, _ = case.optima()
    for method in in_turn(METHODS, seed):
        check_contract(method, case, optimum)


def check_contract(method, case, optimum):
    result = case.solve(method=method, options=brief_options(method))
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


@pytest.mark.parametrize(
    ("at", "method"), [(at, method) for at in range(len(CASES)) for method in in_turn(EXACT, at)]
)
def test_known_cases(at, method):
    case = CASES[at]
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
    how = {"method": method, "options": brief_options(method), "seed": 7}
    first = kemeny.solve(Profile.from_ranks(ranks, weights=weights), **how)
    again = kemeny.solve(Profile.from_ranks(ranks[::-1], weights=weights[::-1]), **how)
    assert (first.ranks, first.distance) == (again.ranks, again.distance)


@cache
def instance(name):
    return kemeny.instances.load(name), kemeny.instances.entry(name)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("limit", [0, 0.1])
def test_a_cut_run_is_still_true(method, limit):
    profile, known = instance("uniform-60")
    # Only a back end needs this long to get under way.
    limit = limit if METHODS[method].backend else limit / 4
    result = kemeny.solve(profile, method=method, time_limit=limit)
    assert result.distance == kemeny.score(profile, result.ranking).distance
    assert result.lower_bound <= known.distance
    assert result.distance >= known.lower_bound
    assert (result.status == "optimal") == (result.distance == result.lower_bound)


@pytest.mark.parametrize("method", [m for m in METHODS if m not in BASELINES])
def test_the_result_is_no_worse_than_the_start(method):
    profile, best = instance("mallows-50-weak")
    result = kemeny.solve(profile, method=method, start=list(best.ranks), time_limit=0.02)
    assert result.distance == best.distance == best.lower_bound


@pytest.mark.parametrize("base", [10**5, 10**7, 10**9, 10**11, 10**13])
@pytest.mark.parametrize("seed", range(6))
def test_large_costs_that_differ_by_little_give_no_false_proof(base, seed):
    rng = np.random.default_rng(seed)
    wins = (rng.random((9, 9)) < 0.5) * base + rng.integers(0, 3, (9, 9))
    profile = Profile.from_pairwise(wins)
    results = {method: kemeny.solve(profile, method=method) for method in EXACT}
    optimum = results["bb"].distance
    for method, result in results.items():
        assert result.status == "optimal", method
        most = optimum * (1 + result.tolerance)
        assert result.lower_bound <= optimum <= result.distance <= most, method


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


@pytest.fixture(scope="module")
def chain():
    return Profile.from_orders([[at, at + 1] for at in range(30_001)])


@pytest.mark.parametrize("method", [m for m, one in METHODS.items() if one.most_items > 30_000])
def test_past_the_limit_on_all_pairs(chain, method):
    result = kemeny.solve(chain, method=method, time_limit=30)
    assert result.distance == kemeny.score(chain, result.ranking).distance
    assert result.distance == 0 or method in BASELINES


@dataclass
class Own:
    tries: int = 3

    @property
    def double(self):
        return 2 * self.tries


def test_a_run_has_one_generator_and_a_mapping_of_options():
    runs = []

    def method(problem, run):
        runs.append(run)
        return [1, 2]

    for options in (None, {"tries": 3}, Own()):
        kemeny.solve([["A", "B"]], method=method, options=options, seed=5)
    assert [dict(run.options) for run in runs] == [{}, {"tries": 3}, {"tries": 3}]
    assert (runs[2].options.tries, runs[2].options.double) == (3, 6)
    expected = np.random.default_rng(5).random(3).tolist()
    for run in runs:
        assert [one.rng().random() for one in (run, run.share(0.5), run)] == expected
        assert run.new_rng().random() == expected[0]
    assert replace(runs[0], seed=6).rng().random() == np.random.default_rng(6).random()
