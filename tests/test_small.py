"""The short way through a solve gives what the general way gives, and what enumeration does."""

import pickle
import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest

import kemeny
from kemeny import KemenyError, Problem, Profile, small
from kemeny.solvers import prefixes, subsets


def random_lists(rng, most_items):
    size, judges = rng.integers(2, most_items + 1), rng.integers(1, 8)
    names = np.array([f"doc {number}" for number in rng.permutation(size)])
    scores = np.arange(size) + rng.normal(0, size * rng.choice([0.2, 0.5]), (judges, size))
    return names[scores.argsort()].tolist()


@pytest.mark.parametrize("ties", [None, False])
def test_the_short_way_gives_the_result_of_the_general_one(ties):
    rng, short = np.random.default_rng(0), 0
    for _ in range(200):
        lists = random_lists(rng, 16)
        # A progress display, and weights, are for the general way alone.
        general = kemeny.solve(lists, ties=ties, progress=lambda *_: None)
        doubled = kemeny.solve(Profile.from_orders(lists, weights=[2] * len(lists)), ties=ties)
        assert (doubled.ranking, doubled.distance) == (general.ranking, 2 * general.distance)
        for data in (lists, Profile.from_orders(lists)):
            result = kemeny.solve(data, ties=ties)
            assert result == general
            assert result.order == general.order
            short += isinstance(result, small._DeferredResult)
    assert short > 300


def test_a_deferred_result_has_everything_and_keeps_its_own_copy_of_the_lists():
    lists = [list("ABCD"), list("BCAD"), list("CABD"), list("ADBC"), list("ABDC")]
    general = kemeny.solve(lists, progress=lambda *_: None)
    (result,) = kemeny.solve_many([lists])
    lists[0].reverse()
    for same in (pickle.loads(pickle.dumps(result)), result):
        assert same.to_dict() | {"seconds": 0} == general.to_dict() | {"seconds": 0}


@pytest.mark.parametrize(
    "second", [["A", "B"], ["A", "B", "D"], ["A", ["B", "C"]], ["A", None, "B", "C"], "C > A > B"]
)
def test_other_lists_take_the_general_way(second):
    lists = [["C", "B", "A"], second, second]
    expected = kemeny.solve(Profile.from_orders(lists), unranked="last", progress=lambda *_: None)
    assert kemeny.solve(lists, unranked="last") == expected


@pytest.mark.parametrize("lists", [[["A", "B"], ["A", "A"]], [["A", "A"]], [["A", "A", "B"]] * 3])
def test_a_repeated_name_is_still_refused(lists):
    with pytest.raises(KemenyError, match="twice"):
        kemeny.solve(lists)


@pytest.mark.parametrize("largest", [2, 4, 1000])
def test_the_search_finds_the_lexicographically_first_optimum(largest):
    rng, orders = np.random.default_rng(largest), np.array(list(permutations(range(7))))
    ranks = orders.argsort()
    ahead = ranks[:, :, None] < ranks[:, None]
    for _ in range(100):
        problem = Problem.from_costs(rng.integers(largest, size=(7, 7)))
        costs, found = (ahead * problem.before).sum(axis=(1, 2)), prefixes.solve(problem)
        assert found.lower_bound == costs.min()
        assert found.ranks.argsort().tolist() == orders[costs.argmin()].tolist()


@pytest.mark.parametrize("nodes", [10, 30, 1500])
def test_a_search_that_runs_out_of_nodes_claims_nothing(monkeypatch, nodes):
    monkeypatch.setattr(prefixes, "_MOST_NODES", nodes)
    rng = np.random.default_rng(1)
    problems = [Problem.from_costs(rng.integers(9, size=(12, 12))) for _ in range(40)]
    solved = [(one, found) for one in problems if (found := prefixes.solve(one))]
    assert (len(solved) == 40) == (nodes == 1500)
    for problem, found in solved:
        least = problem.cost(next(subsets.optima(problem, False)))
        assert found.lower_bound == problem.cost(found.ranks) == least


def test_small_problems_load_no_compiler_however_many_they_are():
    program = (
        "import random, sys, kemeny; random.seed(0); names = list('ABCDEFGHIJKLMN')\n"
        "kemeny.solve_many([[random.sample(names, 14) for _ in range(5)] for _ in range(200)])\n"
        "assert not {'numba', 'scipy', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
