"""The analyses on partial and unevenly weighted data, and under a budget."""

import itertools

import numpy as np
import pytest
from scipy import stats

from kemeny import KemenyError, Profile, generate
from kemeny.analysis import agreement, bootstrap, cluster, compare_groups
from kemeny.analysis.concordance import simulated_p
from kemeny.analysis.concordance_moments import approximate_p
from kemeny.analysis.group_test import GroupTest
from kemeny.analysis.study import Study

N = None


def squared_margins(rows, weights, unranked):
    ranks = np.array(rows, float)
    ranks = ranks if unranked == "ignore" else np.nan_to_num(ranks, nan=99)
    signs = np.nan_to_num(np.sign(ranks[:, :, None] - ranks[:, None, :]))
    return np.square(np.tensordot(weights, signs, 1)).sum()


@pytest.mark.parametrize("unranked", ["ignore", "last", "below"])
def test_concordance_matches_enumeration(unranked):
    rows, weights = [[1, 2, 2, 3], [1, N, 2, 3], [2, 1, N, N]], [1, 2, 1.5]

    def shuffles(row):
        moved = [at for at, rank in enumerate(row) if rank or unranked != "ignore"]
        for order in itertools.permutations(moved):
            source = dict(zip(moved, order, strict=True))
            yield [row[source.get(at, at)] for at in range(len(row))]

    # Where all are shuffled, one judge may stand still.
    options = [[rows[0]] if unranked != "ignore" else shuffles(rows[0]), *map(shuffles, rows[1:])]
    every = [squared_margins(one, weights, unranked) for one in itertools.product(*options)]
    exact = np.mean(np.array(every) >= squared_margins(rows, weights, unranked))
    agreed = agreement(Profile.from_ranks(rows, weights=weights), unranked=unranked)
    assert agreed.to_dict()["concordance_p"] == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize("everything", [False, True])
def test_the_approximate_concordance_is_near_the_simulated(everything):
    profile, rng = generate.free_length(generate.uniform(80, 9, seed=3)), np.random.default_rng(0)
    profile = profile.take(np.count_nonzero(profile.levels, axis=1) > 1)
    simulated = simulated_p(profile, everything, 2000, rng)
    assert approximate_p(profile, everything, rng) == pytest.approx(simulated, abs=0.05)


def test_concordance_needs_judges():
    assert agreement(Profile.from_pairwise([[0, 2], [1, 0]])).concordance_p is None
    assert agreement(["A > B > C"]).concordance_p == 1
    assert agreement(Profile.from_orders(["A > B"], counts=[10**6])).concordance_p < 0.001


def test_skipping_is_not_disagreeing():
    rows = [[1, 2, 3, 4]] * 10 + [[1, 2, 3, N], [N, 1, 2, 3]] * 5
    compared = compare_groups(Profile.from_ranks(rows), ["x"] * 10 + ["y"] * 10)
    assert (compared.p_value, compared.differences) == (1, [])


@pytest.mark.parametrize(("skips", "spread"), [((0.5, 0), 0), ((0, 0.5), 0), ((0, 0), 1.5)])
def test_uneven_groups_raise_few_false_alarms(skips, spread):
    rng, group, alarms = np.random.default_rng(0), np.repeat([0, 1], [12, 50]), 0
    for seed in range(100):
        scores = rng.normal(size=(62, 6)) - 0.3 * np.arange(6)
        scores[:, 1:][rng.random((62, 5)) < np.array(skips)[group, None]] = np.nan
        weights = rng.lognormal(0, spread * (group == 0))
        study = Study.of(Profile.from_scores(scores, weights=weights), {})
        alarms += GroupTest.of(study, group).p_value(39, seed, None) <= 0.05
    assert alarms <= stats.binom.ppf(0.99, 100, 0.05)


def test_many_groups_are_tested_like_few(monkeypatch):
    study, group = Study.of(generate.uniform(40, 4), {}), np.arange(40) % 8
    sparse = GroupTest.of(study, group).p_value(99, 0, None)
    monkeypatch.setattr("kemeny.analysis.group_test._MOST_GROUPS_DENSE", 8)
    assert GroupTest.of(study, group).p_value(99, 0, None) == sparse


def test_groups_have_intervals_and_differences():
    profile = Profile.from_orders(["A>B>C", "A>C>B", "A>B>C"], counts=[30, 16, 14])
    compared = compare_groups(profile, ["x", "y", "y"])
    assert compared.intervals == {"x": [(1, 1), (2, 2), (3, 3)], "y": [(1, 1), (2, 3), (2, 3)]}
    [pair] = compared.differences
    assert (pair.items, pair.shares) == (("B", "C"), pytest.approx([1, 14 / 30]))


@pytest.mark.parametrize("flags", [["Sex,Age"], ["Sex", "--group-by", "age"]])
def test_several_columns_give_each_combination(cli, file, flags):
    rows = ["f,old,1,2", "f,young,2,1", "m,old,1,2", "m,old,2,1", "m,,1,2"]
    path = file("\n".join(["Sex,Age,A,B", *rows]))
    answer = cli("solve", path, "--group-by", *flags, "--json").json
    sizes = {group["name"]: group["judges"] for group in answer["groups"]}
    assert (sizes, answer["ungrouped"]) == ({"f / old": 1, "f / young": 1, "m / old": 2}, 1)


def test_an_item_that_samples_lack_could_stand_anywhere():
    sampled = bootstrap(Profile.from_ranks([[2, 3, 4, 1]] + [[1, 2, 3, N]] * 9), samples=60)
    assert sampled.intervals == [(1, 2), (2, 3), (3, 4), (1, 4)]
    assert '"D"' in sampled.cautions()[-1]


def test_items_that_nothing_links_are_not_told_apart():
    profile = Profile.from_orders(["A>B", "C>D"], counts=[30, 30])
    assert bootstrap(profile, samples=40).intervals == [(1, 3), (2, 4), (1, 3), (2, 4)]


def test_a_spent_budget_claims_nothing():
    profile = generate.mallows(30, 4, 0.1)
    sampled = bootstrap(profile, budget=0)
    assert (sampled.skipped, sampled.intervals) == (1000, [(1, 4)] * 4)
    assert "0 of 1,000 samples fitted" in str(sampled)
    assert sampled.to_dict()["first"] == [None] * 4
    assert "1 of 20 starts fitted" in str(cluster(generate.uniform(30, 4), [2, 3], budget=0))
    with pytest.raises(KemenyError, match="budget"):
        bootstrap(profile, budget=-1)


def test_an_ample_budget_changes_nothing():
    profile = generate.uniform(9, 4)
    free, held = (bootstrap(profile, samples=30, budget=budget) for budget in (None, 1e6))
    np.testing.assert_array_equal(free.positions, held.positions)


def test_top_cuts_the_tables():
    profile = Profile.from_orders(["one>two>three", "one>three>two"], counts=[9, 3])
    found = (
        bootstrap(profile, samples=5),
        compare_groups(profile, ["x", "y"]),
        cluster(profile, 2),
    )
    for answer in found:
        table = answer.to_text(1).split("\n\n")[0]
        assert ("one" in table, "two" in table, "2 more items" in table) == (True, False, True)
