import numpy as np
import pytest
from hypothesis import example, given, settings

import kemeny
from kemeny.analysis import all_optima
from tests.oracle import EXACT, cases, in_turn, random_case, seeds

ORDERS = [list("ABCD")] * 3


def demands(case, seed, tiers):
    """Random constraints, as keywords and as a test of a rank vector."""
    rng, size = np.random.default_rng(seed), len(case.placed)
    pairs = [
        (*rng.permutation(size)[:2], rng.choice(list(">>=")))
        for _ in range(rng.integers(1 - tiers, 4))
    ]
    keywords = {"require": [f"{'ABCDEF'[i]}{sign}{'ABCDEF'[j]}" for i, j, sign in pairs]}
    least, most = 1, size
    if tiers:
        most = int(rng.integers(1, size + 1))
        least = most if rng.random() < 0.5 else 1
        keywords["levels" if least == most else "max_levels"] = most

    def allowed(ranks):
        held = (ranks[i] < ranks[j] if s == ">" else ranks[i] == ranks[j] for i, j, s in pairs)
        return least <= max(ranks) <= most and all(held)

    return keywords, allowed


@pytest.mark.parametrize("tiers", [False, True])
@settings(max_examples=settings().max_examples // 5)
@given(case=cases(5, complete=True), seed=seeds)
# Real costs that are first rounded, and capped, for a ranking far from the constrained optimum.
@example(case=random_case(8265, 5, complete=True), seed=2061)
@example(case=random_case(35366, 5, complete=True), seed=1457)
def test_constraints_are_solved_exactly_or_refused(tiers, case, seed):
    keywords, allowed = demands(case, seed, tiers)
    (optimum, _), (free, _) = case.optima(allowed), case.optima()
    for method in ("auto", "cpsat") if tiers else in_turn(EXACT, seed):
        if optimum is None:
            with pytest.raises(kemeny.KemenyError):
                case.solve(method=method, **keywords)
            continue
        result = case.solve(method=method, **keywords)
        assert allowed(result.ranks)
        assert (result.status, result.distance) == ("optimal", pytest.approx(optimum, rel=1e-9))
        assert (result.constraint_cost or 0) == pytest.approx(optimum - free, abs=1e-8 * optimum)
        assert allowed(case.solve(method=method, time_limit=0, **keywords).ranks)


@pytest.mark.parametrize("tiers", [False, True])
@settings(max_examples=settings().max_examples // 3)
@given(case=cases(5, complete=True), seed=seeds)
def test_all_optima_under_constraints(tiers, case, seed):
    keywords, allowed = demands(case, seed, tiers)
    if (expected := case.optima(allowed)[1]) and "weights" not in case.weighting:
        found = all_optima(case.profile, **case.options, **keywords)
        assert found.complete
        assert {ranking.ranks for ranking in found.rankings} == expected


def test_a_required_pair_on_a_hundred_items():
    profile = kemeny.instances.load("mallows-100-medium")
    free = kemeny.solve(profile)
    (upper,), (lower,) = free.ranking[20], free.ranking[50]
    result = kemeny.solve(profile, require=f"{lower} > {upper}")
    assert result.status == "optimal"
    assert result.ranks[profile.items.index(lower)] < result.ranks[profile.items.index(upper)]
    assert result.constraint_cost == result.distance - free.distance > 0


def test_a_required_pair_on_a_graph_too_large_for_matrices():
    nodes = np.arange(40_000)
    weights = np.where(nodes[:-1] == 20, 1, 5)
    result = kemeny.solve(kemeny.Profile.from_arcs(nodes[:-1], nodes[1:], weights), require="30>10")
    assert (result.status, result.distance) == ("optimal", 2)
    assert result.feedback_arcs == [(20, 21, 1)]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"require": ["A>B", "B=C", "C>A"]}, "A > B = C > A"),
        ({"require": "A>A"}, "A > A"),
        ({"require": "A>B>C", "max_levels": 2}, r"need 3 levels \(A > B > C\)"),
        ({"require": "A=B", "levels": 4}, "at most 3 levels"),
        ({"require": "A=B", "ties": False}, "need ties"),
        ({"require": "A>Z"}, 'unknown item: "Z"'),
        ({"require": "A<B"}, "looks like"),
        ({"require": "A>B", "weights": [0, 1, 1, 1]}, "no place"),
        ({"require": "A>B", "method": "quick"}, "quick cannot honour"),
        ({"levels": 2, "method": "bb"}, "auto, cbc, cpsat, highs, scip"),
        ({"levels": 5}, "cannot fill"),
        ({"levels": 0}, "1 or more"),
    ],
)
def test_refusals(keywords, cause):
    with pytest.raises(kemeny.KemenyError, match=cause):
        kemeny.solve(ORDERS, **keywords)
