import pytest

CYCLE = "4: A > B > C\n3: B > C > A\n2: C > A > B\n"


def test_explain(cli, file):
    answer = cli("explain", file(CYCLE, "cycle.txt"), "a", "C", "--json").json
    keys = ("ahead", "tied", "behind", "swap_cost", "swap_status", "cycle")
    assert [answer[key] for key in keys] == [4, 0, 5, 4, "optimal", ["A", "B", "C"]]


def test_rules_are_strict_unless_ties_are_asked_for(cli, file):
    path = file("A > B = C\nA > B = C\n", "tied.txt")
    # Nothing tells B from C, so without ties either may come second.
    for flags, ranks in (([], [[1, 2, 3], [1, 3, 2]]), (["--ties"], [[1, 2, 2]])):
        compared = cli("rules", path, *flags, "--budget", 600, "--json").json["rules"]
        assert [(rule["ranks"] in ranks, rule["held_out"]) for rule in compared] == [(True, 1)] * 6
    assert "--require" in cli("rules", path, "--require", "A>B", code=2).err


@pytest.mark.parametrize("suffix", ["csv", "md", "tex"])
@pytest.mark.parametrize(
    "command", [["solve"], ["solve", "--all"], ["rules"], ["score", "--ranking", "R&D_1>mid>zed"]]
)
def test_the_top_is_printed_and_written_with_names_escaped(cli, file, tmp_path, command, suffix):
    path, output = file("zed,mid,R&D_1\n3,2,1\n3,2,1\n"), tmp_path / f"top.{suffix}"
    table = cli(*command, path, "--top", 2, "--output", output).out.split("\n\n")[0]
    written = output.read_text()
    assert {"csv": "R&D_1", "md": r"R&amp;D\_1", "tex": r"R\&D\_1"}[suffix] in written
    for text in (table, written):
        assert ("mid" in text, "zed" in text) == (True, False)


def test_json_is_never_cut(cli, file):
    assert cli("solve", file(CYCLE, "cycle.txt"), "--top", 1, "--json").json["ranks"] == [1, 2, 3]


def test_an_escape_character_in_a_name_stays_text(cli, file):
    path = file("judge,A\x1b[2J,B\nann\x1b[31m,1,2\nbob,2,1\n")
    assert "ann\\x1b[31m" in cli("distance", path).out
    for command in (["distance", path], ["rules", path], ["explain", path, "A\x1b[2J", "B"]):
        outcome = cli(*command)
        assert "\x1b" not in outcome.out + outcome.err


def test_distance_under_below(cli, file):
    outcome = cli("distance", file("A,B,C\n1,,\n1,2,3\n"), "--unranked", "below", "--json")
    assert outcome.json["matrix"] == [[0, 0], [0, 0]]
    assert "--unranked below" in outcome.err


@pytest.mark.parametrize("command", [["solve"], ["distance"], ["rules"], ["explain", "A", "B"]])
def test_a_file_of_judge_weights_is_never_overwritten(cli, file, command):
    path, weights = file("judge,A,B\nann,1,2\nbob,2,1\n"), file("ann,3\nbob,1\n", "weights.csv")
    flags = ("--judge-weights", weights, "--output", weights)
    assert "is an input" in cli(command[0], path, *command[1:], *flags, code=2).err
    assert weights.read_text() == "ann,3\nbob,1\n"
