"""What is done only for many items, to save memory, gives what the plain way gives."""

import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny import Profile, tally
from kemeny.problem import costs, problem
from kemeny.problem.costs import build_costs
from kemeny.solvers import components, prefixes, subsets
from tests.oracle import cases, seeds


@given(case=cases(7))
def test_costs_are_the_same_when_the_ties_are_not_stored(case):
    plain = build_costs(case.profile, **case.options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tally, "_MANY_ITEMS", 1)
        lean = build_costs(case.profile, **case.options)
        assert case.solve().distance == pytest.approx(case.optima()[0], rel=1e-9)
    one, other = plain.problem, lean.problem
    ranks = np.arange(one.size) // 2
    assert other.distance(ranks) == one.distance(ranks)
    assert list(map(list, lean.groups())) == list(map(list, plain.groups()))
    for name in ("before", "tie"):
        expected = getattr(one, name) * float(one.unit)
        assert getattr(other, name) * float(other.unit) == pytest.approx(expected)


@pytest.mark.parametrize("unranked", ["ignore", "below"])
def test_a_large_strict_problem_never_builds_its_ties(unranked):
    lists = kemeny.generate.top_k(kemeny.generate.mallows(3, 1100, 0.1), 1050)
    large = build_costs(lists, unranked=unranked).problem
    kemeny.solvers.table.METHODS["auto"].solver(large, kemeny.solvers.Run())
    assert large.stored_tie is None
    assert np.array_equal(2 * large.tie, large.before + large.before.T)


@given(seed=seeds)
def test_costs_of_one_byte_do_not_overflow(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(np.linspace(0, 4, 24), 1, (15, 24)).round(seed % 2 * 6)
    profile = Profile.from_scores(scores)
    best = kemeny.solve(profile)
    for relaxed in (True, False):
        with pytest.MonkeyPatch.context() as patch:
            for module in (tally, costs, problem):
                patch.setattr(module, "narrowest", lambda largest, size: np.int8)
            patch.setattr(tally, "_MANY_ITEMS", 1)
            patch.setattr(subsets, "MOST_STRICT", 0)
            patch.setattr(prefixes, "MOST_ITEMS", 0)
            patch.setattr(components, "_relaxation_fits", lambda problem, fits=relaxed: fits)
            result = kemeny.solve(profile, time_limit=60 if relaxed else 0.01)
        assert result.lower_bound <= best.distance <= result.distance
        assert result.distance == kemeny.score(profile, result.ranking).distance
        assert result.status == "optimal" or not relaxed
