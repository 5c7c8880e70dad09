import numpy as np
import pytest
from scipy import stats

from kemeny import Profile, generate
from kemeny.analysis import compare_groups
from kemeny.analysis.groups import GroupTest
from kemeny.analysis.study import Study

N = None


def test_planted_groups_are_found_different():
    parts = [
        generate.mallows(60, 5, 0.4, centre=c, seed=s)
        for s, c in enumerate(["A>B>C>D>E", "A>B>E>D>C"])
    ]
    compared = compare_groups(generate.mixture(parts), "Group")
    assert [str(r.ranking) for r in compared.groups.values()] == [
        "A > B > C > D > E",
        "A > B > E > D > C",
    ]
    assert (compared.p_value, compared.tau[1, 2]) == (0.001, pytest.approx(0.4))


def test_the_permutation_test_goes_by_counts():
    profile = Profile.from_ranks([[1, 2], [2, 1]] * 2 + [[1, 2]], counts=[60, 40, 45, 55, 7])
    compared = compare_groups(profile, ["x", "X ", "y", "y", ""], permutations=4000)
    assert compared.p_value == pytest.approx(
        stats.fisher_exact([[60, 40], [45, 55]]).pvalue, abs=0.012
    )
    assert compared.ungrouped == 7


@pytest.mark.parametrize(("column", "count"), [("Gender", 2), ("age", 4), ("35", 4)])
def test_star_wars_by_gender_and_age(cli, data, column, count):
    answer = cli("solve", data / "surveys/StarWars.csv", "--group-by", column, "--json").json
    assert (answer["distance"], len(answer["groups"])) == (8476, count)
    assert sum(group["judges"] for group in answer["groups"]) + answer["ungrouped"] == 836


def test_skipping_is_not_disagreeing():
    rows = [[1, 2, 3, 4]] * 10 + [[1, 2, 3, N], [N, 1, 2, 3]] * 5
    compared = compare_groups(Profile.from_ranks(rows), ["x"] * 10 + ["y"] * 10, unranked="ignore")
    assert (compared.p_value, compared.differences) == (1, [])


@pytest.mark.parametrize(
    ("skips", "spread"), [((0, 0), 0), ((0.5, 0), 0), ((0, 0.5), 0), ((0, 0), 1.5)]
)
def test_groups_that_are_alike_raise_few_false_alarms(skips, spread):
    rng, group, p = np.random.default_rng(0), np.repeat([0, 1], [12, 50]), []
    for seed in range(100):
        scores = rng.normal(size=(62, 6)) - 0.3 * np.arange(6)
        scores[:, 1:][rng.random((62, 5)) < np.array(skips)[group, None]] = np.nan
        weights = rng.lognormal(0, spread * (group == 0))
        study = Study.of(Profile.from_scores(scores, weights=weights), {})
        p.append(GroupTest.of(study, group).p_value(39, seed, None))
    assert (np.array(p) <= 0.05).sum() <= stats.binom.ppf(0.99, 100, 0.05)
    assert any(skips) or spread or 0.4 < np.mean(p) < 0.6


def test_many_groups_are_tested_like_few(monkeypatch):
    study, group = Study.of(generate.uniform(40, 4), {}), np.arange(40) % 8
    sparse = GroupTest.of(study, group).p_value(99, 0, None)
    monkeypatch.setattr("kemeny.analysis.groups._MOST_GROUPS_DENSE", 8)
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
