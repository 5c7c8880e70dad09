"""With no options, the answer is the one that a careful person would give, or a question."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kemeny
from kemeny import Profile

INPUTS = Path(__file__).with_name("defaults")
NEWCOMER = [INPUTS / "newcomer.csv", "--items-in-rows", "--best", "high"]
TOP_LISTS = ["A > B", "A > B", "A > B", "C > A", "D"]


def written(cli, tmp_path, *arguments, suffix=".csv"):
    path = tmp_path / f"out{suffix}"
    cli(*arguments, "--output", path)
    text = path.read_text("utf-8-sig")
    return list(csv.DictReader(text.splitlines())) if suffix == ".csv" else text


def test_choices_are_the_best_few(cli):
    answer = cli("solve", INPUTS / "top3-survey.csv", "--json").json
    assert (answer["ranking"][0], answer["unranked"]) == (["Pay"], "below")
    former = cli("solve", INPUTS / "top3-survey.csv", "--unranked", "ignore", "--ties", "--json")
    assert former.json["ranking"][0] == ["Parking"]


@pytest.mark.parametrize(
    "orders",
    [
        ["A > B", "C > B", "D > C", "D > A", "A > B"],
        ["A > B > C > D"] * 4 + ["D > C > A"],
        ["A > B > C"] * 3 + ["A > B"] * 3 + ["A"] * 3,
        ["A > B > C", "B > C > D", "C > D > A", "D > A > B"],
    ],
    ids=["pairs", "a few skips", "the rules agree", "an assignment"],
)
def test_omissions_that_need_no_question(orders):
    assert kemeny.solve(orders).unranked == "ignore"


def test_a_review_panel_needs_no_question(cli):
    assert "(--unranked ignore)" in cli("solve", INPUTS / "panel.csv").out


@pytest.mark.parametrize(
    "call",
    [
        kemeny.solve,
        kemeny.Model,
        kemeny.analysis.agreement,
        kemeny.analysis.bootstrap,
        lambda orders: kemeny.score(orders, "A > B > C > D"),
        lambda orders: kemeny.export(orders, "never.lp"),
        lambda orders: kemeny.solve_many([orders]),
    ],
)
def test_every_function_asks_about_other_omissions(call):
    with pytest.raises(kemeny.KemenyError, match=r'(?s)unranked="ignore".*"C".*"below".*"A"'):
        call(TOP_LISTS)


def test_the_command_line_asks_with_flags_to_paste(cli):
    lines = cli("solve", INPUTS / "uneven-subsets.txt", code=2).err.splitlines()
    flags = [line.strip() for line in lines if line.lstrip().startswith("--")]
    assert flags == [f"--unranked {rule}" for rule in ("ignore", "below", "last")]
    cli("inspect", INPUTS / "uneven-subsets.txt")


@pytest.mark.parametrize("name", ["lists/cell-cycle.csv", "preflib/00032-00000006.toi"])
def test_real_lists_are_asked_about(cli, data, name):
    assert "--unranked below" in cli("solve", data / name, code=2).err


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_prompt():
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"what?\nlast\n")
    command = [sys.executable, "-m", "kemeny", "solve", INPUTS / "uneven-subsets.txt", "--json"]
    out = subprocess.check_output(command, stdin=terminal, stderr=terminal, timeout=60)
    assert b'"unranked": "last"' in out
    assert b"ignore, below or last?" in os.read(keyboard, 9999)
    os.close(keyboard)
    os.close(terminal)


def test_draws_and_equal_marks_are_no_vote_for_a_tie():
    assert str(kemeny.solve(INPUTS / "draws.csv").ranking) == "owl > fox > elk"
    marks = kemeny.read(INPUTS / "ratings.csv", best="high")
    assert (str(kemeny.solve(marks).ranking), kemeny.solve(marks).ties) == (
        "Soup > Stew > Salad",
        False,
    )
    assert len(kemeny.solve(marks, ties=True).ranking) == 1
    assert len(kemeny.solve(marks, levels=2).ranking) == 2


def test_items_that_every_judge_scores_alike_share_a_rank():
    marks = Profile.from_scores([[9, 5, 1, 5], [8, 6, 7, 6], [9, 4, 2, 4]])
    result = kemeny.solve(marks)
    assert (str(result.ranking), result.places) == ("A > B = D > C", [1, 2, 4, 2])
    assert (result.distance, result.lower_bound, result.status) == (4, 4, "optimal")
    assert result.distance == kemeny.score(marks, result.ranking).distance
    assert not kemeny.solve(marks, ties=False).ranking.has_ties


def test_an_item_with_few_results_is_provisional(cli, tmp_path):
    answer = cli("solve", *NEWCOMER, "--json").json
    assert (answer["provisional"], answer["ranks"]) == (["newcomer"], [1, 2, 3, 4, None])
    assert written(cli, tmp_path, "solve", *NEWCOMER)[-1] == {
        "rank": "",
        "item": "newcomer",
        "provisional": "would be 1",
    }
    for suffix in (".md", ".tex"):
        assert "would be 1" in written(cli, tmp_path, "solve", *NEWCOMER, suffix=suffix)
    asked = cli("solve", *NEWCOMER, "--unranked", "ignore", "--json").json
    assert (asked["provisional"], asked["ranking"][0]) == ([], ["newcomer"])


def test_a_provisional_player_gets_the_place_that_claims_least(file):
    games = "".join(f"{a},{b}\n" for a in "abcde" for b in "abcde" if a < b) * 3
    result = kemeny.solve(file(f"winner,loser\n{games}x,e\ny,a\ne,z\n"))
    cells = {row[1]: row[2] for row in result.table()[6:]}
    assert cells == {"x": "would be 3", "y": "would be 1", "z": "would be 6"}
    assert (
        kemeny.solve(
            kemeny.read(file(f"winner,loser\n{games}x,e\n"), layout="pairwise")
        ).provisional
        == []
    )


def test_groups_that_nobody_compared_are_numbered_apart(cli, tmp_path):
    rows = written(cli, tmp_path, "solve", INPUTS / "two-rooms.txt")
    assert [row["item"] for row in rows] == ["ash", "birch", "cedar", "dill", "elder", "fennel"]
    assert [row["group"] + row["rank"] for row in rows] == ["11", "12", "13", "21", "22", "23"]
    assert cli("solve", INPUTS / "two-rooms.txt", "--top", 1).out.split()[:9] == [
        *("group", "rank", "item"),
        *("1", "1", "ash"),
        *("2", "1", "dill"),
    ]


def test_people_read_competition_ranks_and_json_has_dense_ones(tmp_path):
    result = kemeny.solve(["A > B = C > D"])
    assert result.to_dict()["ranks"] == [1, 2, 2, 3]
    assert [row[0] for row in result.table()[1:]] == [1, 2, 2, 4]
    assert result.to_frame()["rank"].tolist() == [1, 2, 2, 4]
    assert str(result).splitlines()[4].split() == ["4", "D"]


@pytest.mark.parametrize("suffix", [".csv", ".md", ".tex"])
def test_a_file_says_that_a_ranking_is_not_proved(tmp_path, suffix):
    profile, path = Profile.from_orders(["A > B > C", "B > C > A"], counts=[3, 2]), tmp_path / "r"
    kemeny.solve(profile, method="borda").write(path.with_suffix(suffix))
    assert "not proved" in path.with_suffix(suffix).read_text()
    kemeny.solve(profile).write(path.with_suffix(suffix))
    assert "proved" not in path.with_suffix(suffix).read_text()


def test_noise_is_called_noise(cli):
    assert "The judges agree no more than chance." in cli("solve", INPUTS / "noise.csv").out
    assert "chance" not in cli("solve", INPUTS / "one-camp.csv").out


def test_the_unit_of_judge_weights_does_not_decide_the_rule():
    orders = ["A > B > C"] * 3 + ["A > B"] * 3 + ["A"] * 3
    for unit in (1e-30, np.pi, 1e30):
        assert kemeny.solve(Profile.from_orders(orders, weights=[unit] * 9)).unranked == "ignore"
