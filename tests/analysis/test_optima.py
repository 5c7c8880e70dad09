import numpy as np
import pytest
from hypothesis import given

import kemeny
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


@pytest.mark.parametrize("by_table", [True, False])
@pytest.mark.parametrize("most", [2, 5000])
@given(case=cases())
def test_optima_and_what_they_share_match_enumeration(monkeypatch, by_table, most, case):
    if not by_table:
        monkeypatch.setattr(subsets, "fits", lambda size, weak: False)
    found, (least, expected) = (
        all_optima(case.profile, max_optima=most, **case.options),
        case.optima(),
    )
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
    with pytest.raises(kemeny.KemenyError, match="not places or quotas"):
        kemeny.analysis.all_optima(["A > B > C"], require="A in 2-3")
