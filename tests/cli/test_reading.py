"""Reading at the command line: files that were once misread, hints, and `inspect`."""

import io
import json
import re
import shlex
import sys
from pathlib import Path

import pytest

import kemeny
from kemeny.cli.app import run

INPUTS = Path(__file__).parents[1] / "io/inputs"
CASES = json.loads((INPUTS / "index.json").read_text())
# These have no one meaning, so the message must name the cause.
UNREADABLE = {
    "two-metric-a.csv": '"91.2/88.0"',
    "short-rows-a.csv": "fewer cells than the header",
    "slots-a.csv": '("Rank 1") may be the rank or the score of column 2 ("Item 1")',
}


def hints(message):
    return [shlex.split(line) for line in re.findall(r"(?m)^  (--.*)", message)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_right_answer_comes_at_once_or_after_the_first_hint(cli, capsys, case):
    # The answers are those with ties, and with omissions ignored unless the format says otherwise.
    rules = ["--ties"] if "cvotes" in case["file"] else ["--ties", "--unranked", "ignore"]
    command = ["solve", str(INPUTS / case["file"]), *rules, *case["args"], "--json"]
    code, (out, err) = run(command), capsys.readouterr()
    if case["file"] in UNREADABLE:
        assert code == 2
        assert UNREADABLE[case["file"]] in err
        return
    if not code and "or_warning_words" in case:
        assert all(word in err for word in case["or_warning_words"])
        return
    assert not (code and case["must_read"]), err
    assert len(hints(err)) <= 3
    result, right = cli(*command, *hints(err)[0]).json if code else json.loads(out), case["right"]
    # A blank vote is no judge here.
    assert result["judges"] == right["judges"] or "or_distance" in right
    assert len(result["items"]) == right["items"]
    assert result["distance"] == right.get("or_distance", right["distance"])
    if "ranking" in right:
        assert list(map(sorted, result["ranking"])) == right["ranking"]


def test_rows_shorter_than_the_header_get_no_hint(cli):
    # No flag can put the cells under their headings.
    assert hints(cli("inspect", INPUTS / "short-rows-a.csv", code=2).err) == []


def test_every_hint_for_slots_ranks_the_items_in_them(cli):
    case = next(case for case in CASES if case["file"] == "slots-a.csv")
    path = INPUTS / case["file"]
    items = sorted(item for tie in case["right"]["ranking"] for item in tie)
    offered = hints(cli("inspect", path, code=2).err)
    assert offered
    for flags in offered:
        assert sorted(cli("inspect", path, *flags, "--json").json["items"]) == items


def test_a_leaderboard_that_mixes_directions(cli):
    board = INPUTS / "mixed.csv"
    flags = ["--items-in-rows", "--best", "high"]
    lower = ["--lower-is-better", "WER,Perplexity,ECE"]
    assert hints(cli("solve", board, code=2).err) == [[*flags, *lower]]
    assert " ".join(lower) in cli("solve", board, *flags).err
    for given in ([*flags, *lower], lower, [*flags, "--lower-is-better", "4-6"]):
        outcome = cli("solve", board, *given, "--json")
        assert outcome.json["ranking"] == [["good"], ["mid"], ["bad"]]
        assert (outcome.json["distance"], "opposite" in outcome.err) == (0, False)


def test_inspect(cli, file):
    path = file("id,Pay,Security,Growth,n,,Why\n7,1,2,2,3,,a\n8,3,1,2,1,,b\n")
    found = cli("inspect", path, "--counts", "n", "--json").json
    assert (found["layout"], found["judges"]) == ("ranks", 4)
    assert found["items"] == ["Pay", "Security", "Growth"]
    assert found["first"] == ["Pay > Security = Growth", "Security > Growth > Pay"]
    roles = ["judge name", "item", "item", "item", "count", "empty", "set aside"]
    assert [column["role"] for column in found["columns"]] == roles
    assert "Row 3: Security > Growth > Pay" in cli("inspect", path, "--counts", "n").out
    assert cli("inspect", "example", "--json").json["judges"] == 9


@pytest.mark.parametrize("command", ["solve", "agreement", "distance", "convert"])
def test_every_run_echoes_a_judge(cli, file, command):
    outcome = cli(command, file("Pay,Security,Growth\n1,2,2\n3,1,2\n"))
    assert "Row 2: Pay > Security = Growth" in outcome.out + outcome.err


def test_a_terminal_gets_escape_characters_as_text(cli, file, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
    outcome = cli("convert", file("Who,A\x1b[2J,B,Note\nx\x1b[1m,1,2,\x1b[0m\ny,2,1,z\n"))
    assert "\x1b" not in outcome.out + outcome.err
    assert outcome.out.count("\\x1b") == 4


def test_convert_writes_utf_8_to_a_stream_of_any_encoding(file, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", errors="backslashreplace")
    monkeypatch.setattr("sys.stdout", stream)
    assert run(["convert", str(file("東京 > a\x1bb\na\x1bb > 東京\n"))]) == 0
    assert kemeny.read(file(stream.buffer.getvalue(), "out.csv")).items == ("a\x1bb", "東京")


@pytest.mark.parametrize("command", ["inspect", "convert"])
def test_looking_at_a_file_asks_nothing_about_omissions(cli, file, command):
    path = file("a > b > c\nd > a\nd > a\nb > e\nb > c > e\n")
    assert "--unranked" in cli("solve", path, code=2).err
    assert "--unranked" not in cli(command, path).err
