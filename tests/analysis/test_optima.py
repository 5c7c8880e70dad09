from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny import Profile
from kemeny.analysis import all_optima
from kemeny.solvers import subsets
from tests.oracle import CASES, cases, solve_case


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_known_sets_of_optima(case):
    found = solve_case(case, all_optima)
    assert sorted(list(ranking.ranks) for ranking in found.rankings) == sorted(case["optima"])
    assert found.complete
    assert found.result.unique == (len(case["optima"]) == 1)
    assert found.rankings[0] == found.result.ranking


@given(case=cases())
def test_optima_and_what_they_share_match_enumeration(monkeypatch, case):
    least, expected = case.optima()
    for by_table, most in product([True, False], [2, 5000]):
        # With under two optima, neither limit is reached, and the two searches are the same.
        if most == 2 and len(expected) < 2:
            continue
        with monkeypatch.context() as patch:
            if not by_table:
                patch.setattr(subsets, "fits", lambda size, weak: False)
            found = all_optima(case.profile, max_optima=most, **case.options)
        assert_matches(found, case, most, least, expected)


def assert_matches(found, case, most, least, expected):
    listed = [tuple(ranking.ranks[item] for item in case.placed) for ranking in found.rankings]
    assert len(set(listed)) == len(listed)
    assert case.distances(np.array(listed)) == pytest.approx(least, rel=1e-9)
    assert len(listed) == min(most, len(expected))
    assert found.complete == (len(expected) <= most)

    optima = np.array(list(expected), int)
    ahead = optima[:, :, None] < optima[:, None, :]
    places, always = ahead.sum(axis=1) + 1, ahead.all(axis=0)
    assert found.shared_complete
    assert [found.best_positions[item] for item in case.placed] == places.min(axis=0).tolist()
    assert [found.worst_positions[item] for item in case.placed] == places.max(axis=0).tolist()
    names = [case.profile.items[item] for item in case.placed]
    covering = np.argwhere(always & ~(always @ always))
    assert found.common_order == [(names[i], names[j]) for i, j in covering]


@pytest.mark.parametrize("name", ["mallows-20-weak", "top-5-of-17", "uniform-12", "free-length-12"])
def test_larger_sets_match_branch_and_bound(name):
    profile = kemeny.instances.load(name)
    searched = kemeny.solve(profile, method="bb", options={"keep": 5000})
    found = all_optima(profile, max_optima=5000)
    assert (searched.status, found.complete) == ("optimal", True)
    assert set(found.rankings) == set(searched.best_rankings)


def test_without_a_proof_nothing_is_called_an_optimum():
    found = all_optima(kemeny.instances.load("uniform-60"), time_limit=0)
    assert (found.rankings, found.complete, found.shared_complete) == ([], False, False)
    with pytest.raises(kemeny.KemenyError, match="exact method"):
        all_optima([["A", "B"]], method="quick")


def test_places_are_refused():
    with pytest.raises(kemeny.KemenyError, match="not places, quotas"):
        kemeny.analysis.all_optima(["A > B > C"], require="A in 2-3")


@pytest.mark.parametrize("weight", [1 / 3, 1 / 7, 2**0.5])
@pytest.mark.parametrize("half", [10, 20_000])
def test_a_draw_among_many_judges_keeps_all_its_optima(weight, half):
    sizes = [2 * half, half]
    ranks, weights = np.repeat([[1, 2], [2, 1]], sizes, 0), np.repeat([weight, 2 * weight], sizes)
    optima = all_optima(Profile.from_ranks(ranks, weights=weights))
    assert sorted(map(str, optima.rankings)) == ["A = B", "A > B", "B > A"]
    true = 4 * half * Fraction(weight)
    assert optima.result.lower_bound <= true
    assert optima.result.distance == pytest.approx(float(true), rel=1e-14)


@pytest.mark.parametrize("limits", [{}, {"require": "A>B"}, {"levels": 4}])
@pytest.mark.parametrize("heavy", [1e4, 1e8, 1e20])
@pytest.mark.parametrize("rows", [[[1, 2, 3, 4]], [[1, 2, 3, 4]] * 2 + [[1, 2, 4, 3]]])
def test_light_items_beside_heavy_ones_keep_their_order(rows, heavy, limits):
    profile, weights = Profile.from_ranks(rows), [2**0.5 * heavy, heavy, 1.1, 1.3]
    result = kemeny.solve(profile, weights=weights, **limits)
    assert (result.status, result.unique) == ("optimal", None)
    optima = all_optima(profile, weights=weights, **limits)
    assert (list(map(str, optima.rankings)), optima.complete) == (["A > B > C > D"], True)


def test_items_that_are_scored_alike_are_tied_in_every_optimum():
    found = all_optima(Profile.from_scores([[3, 2, 2, 1], [3, 1, 1, 2]]))
    assert sorted(map(str, found.rankings)) == ["A > B = C > D", "A > D > B = C"]
    assert (found.complete, found.best_positions) == (True, [1, 2, 2, 2])
