"""The bootstrap, groups, clusters and agreement, each against a known truth."""

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import kemeny
from kemeny import Profile, generate, measures
from kemeny.analysis import agreement, bootstrap, cluster, compare_groups
from tests.oracle import cases


def test_the_bootstrap_respects_counts():
    sampled = bootstrap(Profile.from_ranks([[1, 2], [2, 1]], counts=[15, 10]), samples=1500)
    expected = stats.binom.sf(12, 25, 0.6)
    assert sampled.first.tolist() == pytest.approx([expected, 1 - expected], abs=0.03)
    assert sampled.kept[0, 1] == sampled.kept[1, 0] == pytest.approx(sampled.first[0])
    assert sampled.intervals == [(1, 2), (1, 2)]


def test_equal_optima_are_settled_at_random():
    sampled = bootstrap(Profile.from_ranks([[1, 1, 1, 2]] * 3), samples=600, ties=False)
    assert sampled.first.tolist() == pytest.approx([1 / 3] * 3 + [0], abs=0.06)
    assert sampled.intervals == [(1, 3)] * 3 + [(4, 4)]


@pytest.mark.parametrize("key", ["weights", "item_groups", "penalties"])
def test_the_bootstrap_ignores_jobs_and_the_order_of_rows_and_columns(key):
    profile, order = generate.top_k(generate.uniform(12, 5), 3), [3, 0, 4, 2, 1]
    values = np.array([1, 9, 2, 9, 0])
    own, moved = (np.add.outer(v, v) if key == "penalties" else v for v in (values, values[order]))
    shuffled = Profile.from_ranks(profile.ranks[::-1, order], [profile.items[at] for at in order])
    first = bootstrap(profile, samples=60, **{key: own})
    again = bootstrap(shuffled, samples=60, jobs=2, **{key: moved})
    np.testing.assert_array_equal(first.positions[:, order], again.positions)


def test_identical_groups_differ_no_more_often_than_the_level():
    group = ["x"] * 14 + ["y"] * 10
    p = [
        compare_groups(generate.mallows(24, 4, 0.7, seed=s), group, permutations=39, seed=s).p_value
        for s in range(200)
    ]
    assert (np.array(p) <= 0.05).sum() <= stats.binom.ppf(0.99, 200, 0.05)
    assert 0.4 < np.mean(p) < 0.6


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


@pytest.mark.parametrize(
    ("judges", "counts", "settings"),
    [(40, range(2, 6), {}), (500, range(2, 5), {}), (200, 3, {"weights": range(1, 10)})],
)
def test_clusters_recover_a_planted_mixture(judges, counts, settings):
    rng = np.random.default_rng(0)
    centres = [(rng.permutation(9) + 1).tolist() for _ in range(3)]
    mixed = generate.mixture(
        [
            generate.mallows(judges - 5 * at, 9, 0.35, centre=c, seed=rng)
            for at, c in enumerate(centres)
        ]
    )
    found = cluster(mixed, counts, starts=4, **settings)
    assert sorted(centre.ranks for centre in found.centres) == sorted(centres)
    planted = np.array([centres.index(centre.ranks) + 1 for centre in found.centres])
    # Some judges lie nearer to another planted centre than to their own.
    both = Profile.from_ranks([*centres, *mixed.ranks])
    apart = measures.between_judges(both, **settings)[3:, :3]
    clear = (apart <= apart[np.arange(len(apart)), mixed.columns["group"] - 1, None]).sum(
        axis=1
    ) == 1
    assert clear.mean() > 0.9
    assert (planted[found.membership - 1] == mixed.columns["group"])[clear].all()


@given(case=cases(4))
def test_each_centre_is_its_clusters_consensus(case):
    profile = case.profile
    found = cluster(profile, range(1, 3), starts=2, **case.options)
    for at, centre in enumerate(found.centres, 1):
        own = kemeny.solve(profile.take(found.membership == at), **case.options)
        assert centre.distance == pytest.approx(own.distance)
    assert found.distance <= case.solve().distance * (1 + 1e-9)


def test_the_silhouette_by_hand():
    profile = Profile.from_orders(["A>B>C>D", "A>B>D>C", "D>C>B>A"], counts=[1, 1, 2])
    assert cluster(profile, 2).silhouettes == {2: pytest.approx((10 / 12 + 8 / 10 + 2) / 4)}


@given(case=cases(5))
def test_the_judges_taus_average_to_the_results(case):
    agreed = agreement(case.profile, **case.options)
    mean = np.average(agreed.tau, weights=case.profile.votes)
    assert (
        np.isnan(mean)
        if agreed.result.tau is None
        else mean == pytest.approx(agreed.result.tau, abs=1e-9)
    )


def test_outliers_are_named():
    ranks = [*generate.mallows(30, 8, 0.2).ranks, range(8, 0, -1), [1, 2] + [None] * 6]
    agreed = agreement(Profile.from_ranks(ranks, labels=[*range(30), "contrary", "brief"]))
    assert agreed.to_dict()["outliers"] == ["contrary"]
    assert agreed.tau[0] == measures.tau_x(ranks[0], agreed.result.ranks)
    assert (agreed.condorcet_winner, agreed.cycles) == ("A", [])


def test_a_cycle_is_broken_at_its_weakest_majority():
    agreed = agreement(
        Profile.from_pairwise([[0, 5, 0, 0], [0, 0, 4, 0], [0, 0, 0, 3], [2, 0, 0, 0]])
    )
    assert (agreed.condorcet_winner, agreed.broken, agreed.cycles) == (None, 1, [list("ABCD")])
