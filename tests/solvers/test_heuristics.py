import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny import Profile, generate, instances
from kemeny.problem.costs import build_costs
from kemeny.solvers import AntOptions, Run
from kemeny.solvers.ants import heuristic_information, trail_limits
from kemeny.solvers.local import evolve
from kemeny.solvers.local_search import LocalSearch
from tests.oracle import CASES, cases, solve_case, total_costs

COLONIES = ["aco-as", "aco-acs", "aco-mmas"]


def eta(profile):
    return heuristic_information(build_costs(profile, unranked="last").problem)


@pytest.mark.parametrize("method", ["quick", "fast"])
@pytest.mark.parametrize(
    "case", [c for c in CASES if c.get("consrank_quick_distance")], ids=lambda c: c["name"]
)
def test_quick_is_no_worse_than_consranks(method, case):
    assert solve_case(case, method=method).distance <= case["consrank_quick_distance"]


def test_quick_reaches_consranks_distance_on_119_items(data):
    assert kemeny.solve(data / "preflib/00043-00000161.soc", method="quick").distance <= 88208


def test_fast_returns_the_distinct_best_rankings():
    result = kemeny.solve([list("ABC"), list("BCA"), list("CAB")], method="fast", ties=False)
    assert sorted(map(str, result.best_rankings)) == ["A > B > C", "B > C > A", "C > A > B"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_branch_and_bound_keeps_every_optimum(case):
    result = solve_case(case, method="bb", options={"keep": 1000})
    assert sorted(list(r.ranks) for r in result.best_rankings) == sorted(case["optima"])


def test_borda_goes_by_mean_rank_and_copeland_by_contests():
    orders = [list("ABC")] * 3 + [list("BCA")] * 2
    assert str(kemeny.solve(orders, method="borda").ranking) == "B > A > C"
    assert str(kemeny.solve(orders, method="copeland").ranking) == "A > B > C"


def test_eta_of_the_papers_examples():
    first, second = (eta(instances.load(f"napoles-table-{table}")) for table in (1, 2))
    assert first[0, 1] == second[0, 1] == pytest.approx(2 / 5)
    # Equation 11: F3 is left out four times, of five judges, over two places.
    assert first[3:, 2] == pytest.approx([4 / (5 * 2)] * 2)
    # F2 is never left out, so its zero becomes the least other entry.
    assert first[4, 1] == pytest.approx(1 / 5)
    # Equation 12: F2 could be fourth for judge 1 (two places) and judge 4 (three).
    assert second[3, 1] == pytest.approx((1 / 2 + 1 / 3) / 5)


def test_eta_shares_a_tie_and_weighs_judges():
    shares = eta(Profile.from_ranks([[1, 1, 2], [3, 2, 1]], weights=[3, 1]))
    assert shares[:, 0] == pytest.approx([3 / 8, 3 / 8, 1 / 4])


@pytest.mark.parametrize("method", COLONIES)
def test_colonies_follow_pairwise_input(method):
    result = kemeny.solve(Profile.from_pairwise(np.tril(np.ones((8, 8)))), method=method)
    assert result.ranks == [8, 7, 6, 5, 4, 3, 2, 1]


@pytest.mark.parametrize("method", COLONIES)
def test_colonies_learn_and_record_each_generation(method):
    profile = instances.load("mallows-20-weak")
    usual = kemeny.solve(profile, method=method)
    assert (len(usual.history), min(usual.history)) == (150, usual.distance)
    # Under the paper's alpha of 3 the ant system stagnates at once, so learning is tried at 1.
    guided, blind = (
        [kemeny.solve(profile, method=method, seed=seed, options=options) for seed in range(5)]
        for options in (AntOptions(alpha=1, generations=50), AntOptions(alpha=0, generations=50))
    )
    assert all(min(run.history) == run.distance for run in guided + blind)
    assert sum(run.history[-1] for run in guided) < sum(run.history[-1] for run in blind)
    assert sorted(usual.ranks) == list(range(1, 21))
    polished = kemeny.solve(profile, method=method, options=AntOptions(local_search=True))
    assert polished.distance == instances.entry("mallows-20-weak").distance


@pytest.mark.parametrize("method", COLONIES)
def test_the_scale_of_the_weights_does_not_steer_a_colony(method):
    ranks = generate.uniform(9, 12).ranks
    plain, heavy = (
        kemeny.solve(Profile.from_ranks(ranks, weights=[w] * 9), method=method) for w in (1, 700)
    )
    assert heavy.history == [700 * value for value in plain.history]


def test_the_colonies_differ():
    profile = instances.load("mallows-20-weak")
    assert len({tuple(kemeny.solve(profile, method=method).history) for method in COLONIES}) == 3


def test_trail_limits():
    lowest, highest = trail_limits(3, 0.6, 17)
    assert highest == pytest.approx(5)
    assert (highest / (highest + 7.5 * lowest)) ** 17 == pytest.approx(0.05)
    assert trail_limits(3, 0.6, 3) == trail_limits(3, 0.6, 2) == (5, 5)


@given(case=cases(12, complete=True))
def test_search_knows_its_cost_and_ends_in_a_local_optimum(case):
    problem, rng = build_costs(case.profile, **case.options).problem, np.random.default_rng(0)
    local_search = LocalSearch(problem)
    ranks, first = local_search.descend(rng.integers(5, size=12), rng, Run())
    ranks, cost = local_search.perturb(ranks, rng, Run())
    assert first >= cost == problem.cost(ranks)
    places = np.arange(1, 2 * ranks.max() + 2, 1 if problem.ties else 2)
    moved = np.where(np.eye(12, dtype=bool), places[:, None, None], 2 * ranks)
    assert total_costs(problem, moved.reshape(-1, 12)).min() >= cost


@given(case=cases(12, complete=True))
def test_rounding_knows_its_cost_and_is_no_worse_than_the_incumbent(case):
    problem, rng = build_costs(case.profile, **case.options).problem, np.random.default_rng(0)
    local_search = LocalSearch(problem)
    best, least = local_search.descend(rng.permutation(12), rng, Run())
    ranks, cost = local_search.descend_and_cross(rng.integers(5, size=12), best, rng, Run())
    assert least >= cost == problem.cost(ranks)


def test_rounding_takes_the_better_part_of_each_ranking():
    """With no time to descend, each ranking has one half right, and the result has both."""
    problem = build_costs(Profile.from_orders([list("abcdef")])).problem
    rounded, best = np.array([1, 2, 3, 6, 5, 4]), np.array([3, 2, 1, 4, 5, 6])
    ranks, cost = LocalSearch(problem).descend_and_cross(
        rounded, best, np.random.default_rng(), Run().within(0)
    )
    assert (ranks.tolist(), cost) == ([1, 2, 3, 4, 5, 6], 0)


@pytest.mark.parametrize("name", ["ties-40", "uniform-60"])
def test_evolution_knows_its_cost_and_never_loses_its_best(name):
    profile, rng = instances.load(name), np.random.default_rng(0)
    problem = build_costs(profile, **profile.defaults).problem
    generations = evolve(
        LocalSearch(problem), np.arange(problem.size), rng, Run(threads=2).within(600)
    )
    found = [next(generations) for _ in range(20)]
    assert [cost for _, cost in found] == sorted((problem.cost(r) for r, _ in found), reverse=True)


def test_quick_is_consranks_but_for_its_scrambled_strict_start(data):
    """The distances and the start are what ConsRank 3.0 prints, with and without ``full``."""
    profile = kemeny.read(data / "faults/quick12.csv")
    assert kemeny.solve(profile, method="quick").ranks == [3, 9, 1, 2, 10, 8, 5, 12, 11, 7, 4, 6]
    scrambled = [3, 6, 7, 4, 8, 1, 2, 11, 9, 5, 12, 10]
    assert kemeny.solve(profile, method="quick", ties=False, start=scrambled).distance == 1690
