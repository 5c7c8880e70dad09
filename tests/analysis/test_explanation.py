from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny import KemenyError, Profile
from kemeny.analysis.explanation import explain
from tests.oracle import cases, seeds

CYCLE = Profile.from_orders(["A > B > C", "B > C > A", "C > A > B"], counts=[4, 3, 2])


@given(case=cases(5), seed=seeds)
def test_the_figures_are_those_of_an_enumeration(case, seed):
    if len(case.placed) < 2:
        return
    x, y = np.random.default_rng(seed).permutation(len(case.placed))[:2]
    a, b, names = case.placed[x], case.placed[y], case.profile.items
    why = explain(case.profile, names[a], names[b], **case.options)

    def duel(i, j):
        judges = [(np.sign(r[i] - r[j]), v) for r, v in case.judges() if case.compares(r, i, j)]
        return [sum(vote for sign, vote in judges if sign == side) for side in (-1, 0, 1)]

    assert [why.ahead, why.tied, why.behind] == pytest.approx(duel(a, b))
    lower, upper = (x, y) if why.result.ranks[a] > why.result.ranks[b] else (y, x)
    best, swapped = case.optima()[0], case.optima(lambda r: r[lower] < r[upper])[0]
    assert why.swap_status == "optimal"
    assert why.swap_cost == pytest.approx(swapped - best, rel=1e-8, abs=1e-9 * best)
    if why.cycle:
        cycle = [names.index(name) for name in why.cycle]
        assert {cycle[0], cycle[-1]} == {a, b}
        assert all(duel(i, j)[0] > duel(i, j)[2] for i, j in pairwise([*cycle, cycle[0]]))
    assert names[a] in str(why)


@pytest.mark.parametrize("seed", [0, 2, 3, 4])
def test_a_strict_optimum_overrules_a_majority_only_for_a_cycle(seed):
    profile = kemeny.generate.uniform(5, 8, seed=seed)
    ranks = np.array(kemeny.solve(profile, ties=False).ranks)
    wins = (profile.levels[:, :, None] < profile.levels[:, None]).sum(axis=0)
    overruled = np.argwhere((wins > wins.T) & (ranks[:, None] > ranks))
    assert len(overruled)
    for i, j in overruled:
        why = explain(profile, profile.items[i], profile.items[j], ties=False)
        assert (why.cycle[0], why.cycle[-1]) == (profile.items[j], profile.items[i])


def test_the_sentences():
    text = str(explain(CYCLE, "c", "a"))
    for part in (
        '"A" (rank 1) is above "C" (rank 3)',
        '5 for "C", 4 for "A"',
        "B       C      7 to 2",
        'Putting "C" above "A" adds 4',
    ):
        assert part in text
    assert explain(CYCLE, "A", "B").cycle is None


def test_pairwise_input():
    why = explain(Profile.from_pairwise([[0, 2.5], [1, 0]]), "B", "A")
    assert (why.ahead, why.tied, why.behind, why.swap_cost) == (1, 0, 2.5, 3)


@pytest.mark.parametrize("name", ["x > y", "x=y", "A in 1", " padded", 'say "hi"', "'", "a, b"])
def test_any_name_can_be_asked_about(name):
    assert explain([["A", name, "x", "y"]], name, "A").swap_cost == 2


def test_a_swap_that_the_constraints_forbid():
    why = explain(CYCLE, "A", "C", require="A > C")
    assert (why.swap_cost, why.swap_status) == (None, "infeasible")
    assert "not possible" in str(why)


def test_an_unproved_swap_says_so():
    why = explain(kemeny.generate.uniform(7, 60), "A", "B", time_limit=0)
    assert (why.swap_status, why.swap_cost >= 0) == ("feasible", True)
    assert "it lies between" in str(why)


@pytest.mark.parametrize(
    ("names", "keywords", "cause"),
    [
        ("AZ", {}, 'unknown item: "Z"'),
        ("Aa", {}, "two different items"),
        ("AB", {"weights": [1, 0, 1]}, '"B" has no place'),
        ("AB", {"method": "borda"}, "exact method"),
    ],
)
def test_bad_questions(names, keywords, cause):
    with pytest.raises(KemenyError, match=cause):
        explain(CYCLE, *names, **keywords)
