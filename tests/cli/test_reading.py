"""Reading at the command line: files that were once misread, hints, and `inspect`."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from kemeny.cli.app import run

INPUTS = Path(__file__).parents[1] / "io/inputs"
CASES = json.loads((INPUTS / "index.json").read_text())
FORMER = ["--unranked", "ignore", "--ties"]
# These hold cells that have no one meaning, so the message must name them.
UNREADABLE = {"one-hot-a.csv": "0/1 marks, not ranks", "two-metric-a.csv": '"91.2/88.0"'}


def hints(message):
    return [shlex.split(line) for line in re.findall(r"(?m)^  (--.*)", message)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_right_answer_comes_at_once_or_after_the_first_hint(cli, capsys, case):
    command = ["solve", str(INPUTS / case["file"]), *FORMER, *case["args"], "--json"]
    code, (out, err) = run(command), capsys.readouterr()
    if case["file"] in UNREADABLE:
        assert code == 2
        assert UNREADABLE[case["file"]] in err
        return
    assert not (code and case["must_read"]), err
    result = cli(*command, *hints(err)[0]).json if code else json.loads(out)
    right = case["right"]
    assert (len(result["items"]), result["judges"]) == (right["items"], right["judges"])
    assert result["distance"] == right["distance"]
    if "ranking" in right:
        assert list(map(sorted, result["ranking"])) == right["ranking"]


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
