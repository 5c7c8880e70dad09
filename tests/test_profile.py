"""A profile matches what is given for each judge by label, and gives back what it was given."""

import pandas as pd
import pytest

import kemeny
from kemeny import KemenyError, Profile
from kemeny.analysis import compare_groups

RANKS = pd.DataFrame([[1, 2], [2, 1]], columns=["A", "B"], index=["ann", "bob"])
ORDERS = {"ann": ["A", "B"], "bob": ["B", "A"]}


@pytest.mark.parametrize("keyword", ["weights", "counts"])
@pytest.mark.parametrize("kind", [dict, pd.Series])
@pytest.mark.parametrize(
    ("build", "table"),
    [(Profile.from_ranks, RANKS), (Profile.from_scores, RANKS), (Profile.from_orders, ORDERS)],
)
def test_weights_and_counts_go_by_label(build, table, kind, keyword):
    assert build(table, **{keyword: kind({"bob": 10, "ann": 1})}).votes.tolist() == [1, 10]
    with pytest.raises(KemenyError, match='"ann"'):
        build(table, **{keyword: kind({"bob": 10, "cy": 1})})


def test_a_series_goes_by_position_where_no_labels_meet():
    assert Profile.from_ranks(RANKS, weights=pd.Series([1, 10])).votes.tolist() == [1, 10]
    turned = pd.Series([1, 10], index=[1, 0])
    assert Profile.from_ranks(RANKS.to_numpy(), weights=turned).votes.tolist() == [1, 10]


def test_groups_go_by_label_past_a_judge_who_ranked_nothing():
    table = pd.DataFrame({"A": [None, 1, 1, 2], "B": [None, 2, 2, 1], "g": list("yxxy")})
    for by in (table.g, table.g.sort_values(), table.g.to_dict(), list(table.g)):
        groups = compare_groups(table[["A", "B"]], by, permutations=1).groups
        assert {name: one.ranks for name, one in groups.items()} == {"x": [1, 2], "y": [2, 1]}


def test_a_mapping_holds_an_order_for_each_judge():
    profile = kemeny.solve(ORDERS).profile
    assert (profile.levels.tolist(), profile.judge_names()) == ([[1, 2], [2, 1]], ["ann", "bob"])
    with pytest.raises(KemenyError, match="could be ranks"):
        kemeny.solve({"A": [1, 2], "B": [2, 1]})
    with pytest.raises(KemenyError, match="layout"):
        Profile.from_orders(pd.DataFrame(ORDERS))


def test_a_frame_of_a_profile_reads_back():
    profile = Profile.from_orders({"ann": [30, {4, 100}], "bob": [4, 30]})
    frame = profile.to_frame()
    assert (list(frame.columns), list(frame.index)) == ([4, 30, 100], ["ann", "bob"])
    assert frame.fillna(0).to_numpy().tolist() == [[2, 1, 2], [1, 2, 0]]
    assert Profile.from_ranks(frame).original_items == [4, 30, 100]
    wins = Profile.from_arcs([(0, 1), "b"], ["b", 7], [2, 3]).to_frame()
    assert Profile.from_pairwise(wins).wins.tolist() == [[0, 0, 2], [0, 0, 0], [0, 3, 0]]
    assert list(wins.columns) == [(0, 1), 7, "b"]
