import os
import pickle
import signal
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given

import kemeny
from kemeny import KemenyError, KemenyWarning, Profile, Ranking
from kemeny.utils.limits import MAX_ITEMS
from tests.oracle import cases, seeds

ORDERS = [["A", "B", "C"], ["B", "A", "C"], ["A", "C", "B"]]


@given(case=cases())
def test_tau_and_score_follow_their_definitions(case):
    result = case.solve()
    pairs, judges = list(combinations(case.placed, 2)), list(case.judges())
    most = sum(v for _, v in judges) * 2 * sum(case.penalty(*pair) for pair in pairs)
    compared = sum(
        2 * vote * case.penalty(i, j)
        for row, vote in judges
        for i, j in pairs
        if case.compares(row, i, j)
    )
    assert result.tau == (
        pytest.approx((compared - 2 * result.distance) / most, abs=1e-9) if most else None
    )
    scored = kemeny.score(case.profile, result.ranking, unranked=case.unranked, **case.weighting)
    assert (scored.distance, scored.tau) == (result.distance, result.tau)
    assert result.judges == len(judges)


@given(case=cases())
def test_uniqueness_is_never_claimed_and_only_denied_truly(case):
    assert case.solve().unique in ([None, False] if len(case.optima()[1]) > 1 else [None])


@given(case=cases(), seed=seeds)
def test_relabelling_duplicating_and_scaling_change_only_what_they_must(case, seed):
    base = case.solve()
    doubled = replace(case, ranks=case.ranks[::-1] * 2, votes=case.votes[::-1] * 2).solve()
    scaled = replace(case, votes=[vote * 2.5 for vote in case.votes]).solve()
    assert (doubled.distance, scaled.distance) == pytest.approx(
        (2 * base.distance, 2.5 * base.distance)
    )
    assert (doubled.tau, scaled.tau) == pytest.approx((base.tau, base.tau), abs=1e-8)

    order = np.random.default_rng(seed).permutation(len(case.ranks[0]))
    weighting = {
        key: np.array(value)[np.ix_(*[order] * np.ndim(value))].tolist()
        if np.ndim(value)
        else value
        for key, value in case.weighting.items()
    }
    ranks = [[row[item] for item in order] for row in case.ranks]
    moved = replace(case, ranks=ranks, weighting=weighting).solve()
    assert case.distance([moved.ranks[at] for at in order.argsort()]) == pytest.approx(
        base.distance
    )


@pytest.mark.parametrize(
    ("ranks", "expected", "tau"),
    [
        ([[2, 3, 1]], [2, 3, 1], 1),
        ([[1], [1]], [1], None),
        ([[1, 2], [1, 2], [2, 1]], [1, 2], 1 / 3),
        ([[1, 1, 1], [4, 4, 4]], [1, 1, 1], 1),
        ([[1, None, 2], [1, None, 2], [None] * 3], [1, None, 2], 1),
    ],
)
def test_degenerate_profiles_give_a_result(ranks, expected, tau):
    result = kemeny.solve(Profile.from_ranks(ranks))
    assert (result.ranks, result.status, result.tau) == (expected, "optimal", pytest.approx(tau))
    assert "proved optimal" in str(result)
    assert result.to_dict()["ranks"] == expected


def test_groups_that_nobody_compared_are_named():
    result = kemeny.solve([["A", "B"], ["C", "D"]])
    assert result.unconnected == [["A", "B"], ["C", "D"]]
    assert "Nobody compared" in str(result)


def test_decimal_weights_are_exact():
    result = kemeny.solve(Profile.from_ranks([[1, 2], [1, 2], [2, 1]], weights=[0.1, 0.2, 0.3]))
    assert (result.distance, result.lower_bound, result.tolerance, result.unique) == (
        0.6,
        0.6,
        0,
        False,
    )


def test_weights_of_very_different_sizes_still_order_the_light_items():
    result = kemeny.solve([list("ABDC")] * 2 + [list("ABCD")], weights=[1e12, 1e12, 1, 1])
    assert (result.ranks, result.distance, result.status) == ([1, 2, 4, 3], 2, "optimal")


def test_frequency_weights_floor_exactly_and_warn_of_zeros():
    profile = Profile.from_orders([["A", "B"], ["A"], ["C"]], weights=[0.29, 0.705, 0.005])
    with pytest.warns(KemenyWarning, match='"C"'):
        assert kemeny.measures.frequency_weights(profile).tolist() == [99, 29, 0]
    with pytest.warns(KemenyWarning):
        result = kemeny.solve(profile, weights="frequency", unranked="last")
    assert result.unplaced == ["C"]
    assert result.distance == pytest.approx(99 * 29 * 0.005)


@pytest.mark.parametrize("weights", [{"C": 1, "A": 3, "B": 2}, pd.Series([1, 3, 2], list("CAB"))])
def test_weights_go_by_name(weights):
    assert kemeny.solve(ORDERS, weights=weights) == kemeny.solve(ORDERS, weights=[3, 2, 1])


def test_a_penalty_frame_goes_by_name():
    frame = pd.DataFrame([[0, 5, 1], [5, 0, 2], [1, 2, 0]], list("CBA"), list("CBA"))
    assert kemeny.score(ORDERS, "A > B > C", penalties=frame).distance == 2 * 2 + 2 * 5


@pytest.mark.parametrize(
    "ranking",
    [
        "B > A = C",
        ["B", ["A", "C"]],
        [2, 1, 2],
        {"A": 5, "B": 1, "C": 5},
        Ranking.from_order("B>C=A"),
    ],
)
def test_every_form_of_a_ranking(ranking):
    assert kemeny.score(ORDERS, ranking).distance == 9


def test_names_may_hold_the_signs_of_a_ranking():
    assert kemeny.score([["x>1", "a=b", "x"]], "x > x>1 = a=b").ranks == [2, 1, 2]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"x": [1, 2], "y": pd.array([None, 1], "Int64")}),
        pl.DataFrame({"x": [1, 2], "y": [None, 1]}),
    ],
)
def test_frames_keep_their_names_and_gaps(table):
    for profile in (Profile.from_ranks(table), kemeny.read(table)):
        assert (profile.items, profile.levels.tolist()) == (("x", "y"), [[1, 0], [2, 1]])


def test_scores_of_any_integer_type():
    scores = np.array([[0, 200, 200, 7]], np.uint8)
    assert Profile.from_scores(scores).levels.tolist() == [[3, 1, 1, 2]]
    assert Profile.from_scores(scores, best="low").levels.tolist() == [[1, 3, 3, 2]]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kemeny.solve(ORDERS, weights=[1, -1, 1]), "entry 2 is negative"),
        (lambda: kemeny.solve(ORDERS, weights=[1, np.nan, 1]), "NaN"),
        (lambda: kemeny.solve(ORDERS, weights=[1, 1e200, 1]), "between"),
        (lambda: kemeny.solve(ORDERS, weights=[1, 1]), "3 numbers, got 2"),
        (lambda: kemeny.solve(ORDERS, weights=[0, 0, 0]), "weight zero"),
        (lambda: kemeny.solve(ORDERS, weights={"A": 1, "B": 1, "Z": 1}), 'unknown item: "Z"'),
        (lambda: kemeny.solve(ORDERS, weights={"A": 1}), 'leave out "B", "C"'),
        (lambda: kemeny.solve(ORDERS, penalties=np.tri(3)), "symmetric"),
        (lambda: kemeny.solve(ORDERS, penalties=np.eye(2)), "3 × 3"),
        (lambda: kemeny.solve(ORDERS, weights=[1] * 3, item_groups=[1] * 3), "only one of"),
        (lambda: kemeny.solve(ORDERS, method="best"), "auto, cbc"),
        (lambda: kemeny.solve(ORDERS, unranked="first"), "ignore, last"),
        (lambda: kemeny.solve(ORDERS, time_limit=np.nan), "time limit"),
        (lambda: kemeny.solve(ORDERS, seed=-1), "seed"),
        (lambda: kemeny.solve([[1, 2, 3], [3, 1, 2]]), "ranks or orders"),
        (lambda: kemeny.solve([]), "No judge"),
        (lambda: kemeny.score(ORDERS, "A > B"), 'leaves out "C"'),
        (lambda: kemeny.score(ORDERS, "A > B > A"), "more than once"),
        (lambda: kemeny.score(ORDERS, "A >> B"), "missing"),
        (lambda: kemeny.score(Profile.from_orders([[1, 2, 3]]), [3, 1, 2]), "ranks or the items"),
        (lambda: Profile.from_orders([["A", "B", "A"]]), "Row 1.*twice"),
        (lambda: Profile.from_orders([["A", "Z"]], ["A", "B"]), 'unknown item: "Z"'),
        (lambda: Profile.from_ranks([[1, 2]], ["A", "A"]), "Duplicate"),
        (lambda: Profile.from_ranks([[1, 2], [1]]), "one length"),
        (lambda: Profile.from_ranks([[0, 1]]), "start at 1"),
        (lambda: Profile.from_ranks([[1, 2]], counts=[1.5]), "whole"),
        (lambda: Profile.from_ranks(np.broadcast_to(1, (1, 10**9))), f"limit of {MAX_ITEMS:,}"),
        (lambda: Profile.from_ranks(np.broadcast_to(1, (10**9, 9))), "limit of 500,000,000"),
        (lambda: Profile.from_pairwise([[0, 1, 2]]), "square"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(KemenyError, match=cause) as caught:
        call()
    assert isinstance(caught.value, ValueError)


def test_ctrl_c_hands_over_the_best_so_far():
    profile, sent = kemeny.generate.uniform(9, 200), []

    def progress(distance, bound):
        sent.append(distance)
        if len(sent) == 3:
            os.kill(os.getpid(), signal.SIGINT)

    # A shell that runs the tests in the background has them ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(kemeny.Interrupted) as caught:
        kemeny.solve(profile, progress=progress, time_limit=None)
    result = caught.value.result
    assert result.distance == min(sent) == kemeny.score(profile, result.ranking).distance
    assert result.status == "feasible"
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_result_prints_names_as_text_and_pickles(tmp_path):
    result = kemeny.solve([["=1+1", "<b>", "\x1b[2J"]])
    assert "\x1b" not in repr(result)
    assert "&lt;b&gt;" in result._repr_html_()
    result.write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().startswith("rank,item\n1,'=1+1\n")
    assert pickle.loads(pickle.dumps(result)) == result
