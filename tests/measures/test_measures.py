from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import kemeny
from kemeny import Profile, measures
from models import costs
from tests.oracle import cases

rankings = st.lists(st.integers(1, 5), min_size=5, max_size=5)
weightings = st.fixed_dictionaries(
    {
        "weights": st.lists(st.integers(1, 9), min_size=5, max_size=5),
        "combine": st.sampled_from(["product", "mean", "geometric"]),
    }
)


@pytest.mark.parametrize(("combine", "expected"), [("mean", [20, 22]), ("product", [200, 40])])
def test_table_2(combine, expected):
    others, weighting = ([2, 1, 3], [2, 3, 1]), {"weights": [10, 10, 1], "combine": combine}
    assert [measures.kemeny_distance([1, 2, 3], other, **weighting) for other in others] == expected


@pytest.mark.parametrize(
    ("size", "weighting", "pairs", "expected"),
    [
        (
            3,
            {"weights": [10, 10, 1], "combine": "mean"},
            [(0, 1), (0, 2), (1, 2)],
            [0.476, 0.262, 0.262],
        ),
        (3, {"weights": [10, 10, 1]}, [(0, 1), (0, 2), (1, 2)], [0.833, 0.083, 0.083]),
        (3, {"item_groups": [1, 1, 2], "between": 10}, [(0, 1), (0, 2)], [0.048, 0.476]),
        (5, {}, [(0, 1)], [0.1]),
        (5, {"weights": [10, 1, 1, 1, 10]}, [(0, 4), (0, 1), (1, 2)], [0.613, 0.061, 0.006]),
        (5, {"weights": [1, 1, 10, 10, 1]}, [(2, 3), (0, 2), (0, 1)], [0.613, 0.061, 0.006]),
        (10, {"item_groups": list("aaababbbcb")}, [(0, 1), (0, 3)], [0.001, 0.034]),
        (4, {"weights": [10, 1, 1, 10]}, [(0, 3), (0, 1), (1, 2)], [0.709, 0.071, 0.007]),
    ],
)
def test_relative_weights_of_the_paper(size, weighting, pairs, expected):
    shares = measures.relative_weights(size, **weighting)
    assert [round(shares[pair], 3) for pair in pairs] == expected
    assert np.triu(shares).sum() == pytest.approx(1)


def test_items_of_weight_zero_do_not_count():
    assert measures.kemeny_distance([1, 2, 3, 4, 5], [4, 1, 2, 5, 3], weights=[0, 1, 1, 1, 0]) == 0


def test_table_9_by_equation_8():
    weights = {"Ronaldo": 56, "De Bruyne": 14, "Modric": 79}
    r1, r2, r3 = (
        "De Bruyne > Ronaldo > Modric",
        "Ronaldo > Modric > De Bruyne",
        "Modric > Ronaldo > De Bruyne",
    )
    assert [measures.kemeny_distance(r2, r, weights=weights) for r in (r1, r3)] == [3780, 8848]
    assert [measures.kemeny_distance(r2, r) for r in (r1, r3)] == [4, 2]


def test_table_13():
    penalties, others = [[0, 1, 10], [1, 0, 10], [10, 10, 0]], ([2, 1, 3], [1, 3, 2])
    assert [measures.kemeny_distance([1, 2, 3], r, penalties=penalties) for r in others] == [2, 20]
    assert [measures.kemeny_distance([1, 2, 3], r) for r in others] == [2, 2]


@pytest.mark.parametrize("method", ["auto", "quick"])
@pytest.mark.parametrize(
    ("weights", "distance", "tau"),
    [(None, 62, 0.852381), ([10, 1, 1, 10], 2726, 0.723810), ([1, 10, 10, 1], 944, 0.904357)],
)
def test_the_quiz(data, method, weights, distance, tau):
    result = kemeny.solve(data / "consrank/quiz_math.csv", weights=weights, method=method)
    assert (result.ranks, result.distance, round(result.tau, 6)) == ([2, 1, 4, 3], distance, tau)


@settings(max_examples=25)
@given(a=rankings, b=rankings, c=rankings, weighting=weightings)
def test_the_metric_axioms(a, b, c, weighting):
    for distance in (
        lambda x, y: measures.kemeny_distance(x, y, **weighting),
        measures.hausdorff_distance,
        measures.spearman_distance,
    ):
        assert (distance(a, b) == 0) == (stats.rankdata(a) == stats.rankdata(b)).all()
        assert distance(a, a) == 0 <= distance(a, b) == pytest.approx(distance(b, a))
        assert distance(a, c) <= distance(a, b) + distance(b, c) + 1e-9


@given(a=rankings, b=rankings, weighting=weightings)
def test_tau_is_the_distance_rescaled(a, b, weighting):
    most = measures.kemeny_distance([1, 2, 3, 4, 5], [5, 4, 3, 2, 1], **weighting)
    distance = measures.kemeny_distance(a, b, **weighting)
    assert measures.tau_x(a, b, **weighting) == pytest.approx(1 - 2 * distance / most, abs=1e-12)


@settings(max_examples=30)
@given(case=cases(6))
def test_matrices_agree_with_scipy_on_the_shared_items(case):
    profile = case.profile
    ranks = profile.ranks if case.unranked == "ignore" else np.nan_to_num(profile.ranks, nan=99)
    tau, spearman = (
        measures.between_judges(profile, m, unranked=case.unranked) for m in ("tau_b", "spearman")
    )
    for i, j in combinations(range(len(ranks)), 2):
        a, b = ranks[[i, j]][:, ~np.isnan(ranks[i] + ranks[j])]
        expected = stats.kendalltau(a, b).statistic if len(a) > 1 else np.nan
        if case.unranked != "below":
            assert tau[i, j] == pytest.approx(expected, nan_ok=True, abs=1e-12)
        assert spearman[j, i] == pytest.approx(
            np.linalg.norm(stats.rankdata(a) - stats.rankdata(b))
        )


def test_below_compares_a_listed_item_with_all_and_two_unlisted_ones_not_at_all():
    a, b, rule = [1, 2, None, None], [None, 1, 3, 2], {"unranked": "below"}
    # Both put B ahead of C and D. They differ on A against each, and only b compares C with D.
    assert measures.kemeny_distance(a, b, **rule) == 6
    assert measures.kemeny_distance(a, b, unranked="last") == 7
    assert measures.tau_b(a, b, **rule) == pytest.approx((2 - 3) / 5)
    assert measures.tau_x(a, b, **rule) == pytest.approx((2 - 3) / 6)
    assert measures.spearman_distance(a, b, **rule) == pytest.approx((9 + 1 + 0.25 + 2.25) ** 0.5)
    profile = Profile.from_ranks([a, b])
    assert measures.combined_input(profile, **rule).matrix[2:, 2:].tolist() == [[0, -1], [1, 0]]
    assert measures.delta(profile, "B > A > D > C", **rule).tolist() == [0, 0, 1]


@given(case=cases(5))
def test_the_plain_scripts_count_the_same_costs(case):
    case = replace(case, weighting={})
    profile = case.profile
    before, tie = costs.costs(profile.ranks.tolist(), profile.votes.tolist(), case.unranked)
    order = [3, 1, 1, 2, 4]
    total = sum(
        before[i][j] * (order[i] < order[j]) + tie[i][j] * (order[i] == order[j]) / 2
        for i, j in permutations(range(5), 2)
    )
    assert total == pytest.approx(case.distance(order))


@given(case=cases(5))
def test_the_matrix_treats_unranked_items_as_solve_does(case):
    profile, keywords = case.profile, {"unranked": case.unranked, **case.weighting}
    extended = Profile.from_ranks([*profile.ranks, [3, 1, 1, 2, 4]])
    row = measures.between_judges(extended, **keywords)[-1, :-1]
    assert row @ profile.votes == pytest.approx(case.distance([3, 1, 1, 2, 4]))


@given(case=cases(5, complete=True))
def test_agreement_with_the_combined_input_is_tau(case):
    combined, result = measures.combined_input(case.profile, **case.weighting), case.solve()
    ranks = np.array(result.ranks)
    agreement = (combined.matrix * np.where(ranks[:, None] <= ranks, 1, -1)).sum()
    most = sum(case.votes) * 2 * sum(case.penalty(*pair) for pair in combinations(range(5), 2))
    assert agreement / most == pytest.approx(result.tau, abs=1e-9)
    assert agreement <= combined.bound * (1 + 1e-12)


def test_the_start_vector_counts_preferences_and_ties():
    assert measures.combined_input(Profile.from_ranks([[1, 2, 2, 3]])).start.tolist() == [
        4,
        3,
        3,
        1,
    ]


@settings(max_examples=20)
@given(case=cases(5))
def test_h_and_delta_follow_the_papers_equations(case):
    profile = case.profile

    def h(ranks):
        distances = [measures.hausdorff_distance(row, ranks) for row in profile.ranks]
        return np.average(distances, weights=profile.votes) / 10

    result = kemeny.solve(profile, ties=False, unranked="last")
    ranks = np.array(result.ranks)
    assert result.h == pytest.approx(h(ranks), abs=1e-12)
    swaps = [np.select([ranks == k, ranks == k + 1], [k + 1, k], ranks) for k in range(1, 5)]
    changes = np.array([abs(h(swapped) - h(ranks)) for swapped in swaps])
    assert np.array(result.delta) * changes.sum() == pytest.approx(changes, abs=1e-9)
    assert sum(result.delta) in (0, pytest.approx(1))
    assert measures.delta(profile, result.ranking, unranked="last") == pytest.approx(result.delta)
    # H is the Kemeny distance over n·m(m − 1), plus a constant.
    other = kemeny.score(profile, [1, 2, 3, 4, 5], unranked="last")
    assert other.h - result.h == pytest.approx(
        (other.distance - result.distance) / profile.votes.sum() / 20, abs=1e-9
    )


def test_a_tied_consensus_has_no_h_or_delta():
    result = kemeny.solve([[["A", "B"], "C"]])
    assert (result.h, result.delta) == (None, None)


@pytest.mark.parametrize(
    "measure",
    [
        measures.between_judges,
        measures.frequency_weights,
        measures.relative_weights,
        lambda data: measures.combined_input(data).matrix,
        lambda data: measures.delta(data, "A > B > C"),
        lambda data: measures.objective_h(data, "A > B > C"),
    ],
)
def test_a_measure_takes_what_solve_takes(measure, file):
    orders = ["A > B > C", "B > A > C", "A > C > B"]
    profile = Profile.from_orders(orders)
    for data in (orders, profile.to_frame(), profile.ranks, file("\n".join(orders), "x.txt")):
        np.testing.assert_array_equal(measure(data), measure(profile))


def test_a_measure_that_takes_no_weights_refuses_them():
    with pytest.raises(kemeny.KemenyError, match="no item weights"):
        measures.between_judges(Profile.from_ranks([[1, 2]]), "tau_b", weights=[1, 2])


@pytest.mark.parametrize("levels", [1, 2, 7, 1100])
def test_h_of_many_items_is_the_share_of_the_pairs_not_upheld(levels):
    rng = np.random.default_rng(levels)
    ranks = rng.integers(0, levels + 1, (3, 1100)).astype(float)
    ranks[ranks == 0] = np.nan
    profile = Profile.from_ranks(ranks, counts=[1, 2, 1], weights=[0.5, 1, 3])
    order = rng.permutation(1100)
    rows = np.nan_to_num(ranks, nan=np.inf)[:, order]
    against = [np.triu(row[:, None] >= row, 1).sum() / (1100 * 1099 / 2) for row in rows]
    found = measures.objective_h(profile, [profile.items[item] for item in order])
    assert found == pytest.approx(np.average(against, weights=[0.5, 2, 3]), rel=1e-12)
