import numpy as np
import pytest

import kemeny
from kemeny import KemenyError, Profile, generate
from kemeny.analysis.rules import rules


def held_out(profile, **keywords):
    return [rule.held_out for rule in rules(profile, **keywords).rules]


@pytest.mark.parametrize("ties", [None, True])
def test_each_rule_is_its_method(ties):
    profile = generate.top_k(generate.mallows(9, 7, 0.9), 4)
    keywords = {"unranked": "last", "weights": [3, 1, 1, 2, 1, 1, 1]}
    compared = rules(profile, ties=ties, **keywords).rules
    assert [rule.method for rule in compared] == [
        *("auto", "borda", "copeland", "schulze", "ranked-pairs", "bradley-terry")
    ]
    for rule in compared:
        alone = kemeny.solve(profile, method=rule.method, ties=bool(ties), **keywords)
        assert (rule.ranks, rule.distance) == (alone.ranks, alone.distance)
        assert rule.distance >= compared[0].distance


def test_few_judges_are_held_out_one_at_a_time():
    profile = Profile.from_ranks(generate.mallows(4, 6, 0.8).ranks, weights=[1, 2, 4, 8])
    for rule in rules(profile).rules:
        shares = []
        for judge in range(4):
            fit = kemeny.solve(profile.take(np.arange(4) != judge), method=rule.method, ties=False)
            shares.append(kemeny.score(profile.take([judge]), fit.ranking).followed)
        assert rule.held_out == pytest.approx(np.average(shares, weights=profile.weights))


def test_judges_who_are_held_out_are_not_seen():
    assert held_out(["A > B > C", "C > B > A"]) == [0] * 6
    assert held_out(["A > B", "C > D", "E > F"]) == [0.5] * 6


def test_the_order_and_grouping_of_the_judges_have_no_effect():
    ranks = generate.mallows(12, 5, 0.9).ranks
    doubled = Profile.from_ranks(np.vstack([ranks, ranks])[::-1])
    assert held_out(doubled) == held_out(Profile.from_ranks(ranks, counts=[2] * 12))


def test_billions_of_judges():
    profile = Profile.from_orders(["A > B", "B > A"], counts=[3 * 10**11, 10**11])
    assert held_out(profile) == pytest.approx([0.75] * 6)


@pytest.mark.parametrize("profile", [["A > B"], Profile.from_pairwise([[0, 2], [1, 0]])])
def test_nothing_is_held_out_of_one_judge_or_of_pairwise_input(profile):
    assert held_out(profile) == [None] * 6
    assert "cannot be tested" in str(rules(profile))


def test_a_spent_budget_leaves_the_rankings_and_says_what_fitted():
    compared = rules(generate.mallows(9, 5, 0.5), budget=0)
    assert (compared.folds, compared.rules[0].held_out, len(compared.rules)) == (0, None, 6)
    assert "time for 0 of 5 folds" in str(compared)


def test_ctrl_c_keeps_the_folds_that_are_done():
    steps = []

    def advance(step):
        steps.append(step)
        if len(steps) == 3:
            raise KeyboardInterrupt

    with pytest.raises(kemeny.Interrupted) as caught:
        rules(["A > B"] * 5, advance=advance)
    assert (caught.value.result.folds, caught.value.result.rules[0].held_out) == (2, 1)


def test_another_rule_cannot_stand_in_for_kemenys():
    with pytest.raises(KemenyError, match="method="):
        rules(["A > B"], method="borda")
