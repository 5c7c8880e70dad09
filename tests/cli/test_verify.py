"""`kemeny solve --certificate` and `kemeny verify`."""

import pytest

BALLOTS = "A,B,C,club\n1,2,3,x\n3,1,2,x\n2,3,1,y\n1,,,y\n"


@pytest.fixture
def ballots(file):
    return file(BALLOTS)


def test_solve_then_verify(cli, ballots, tmp_path):
    proof = tmp_path / "proof.vipr.gz"
    options = ("--columns", "A,B,C", "--unranked", "last", "--item-weights", "2,1,0.5", "--no-ties")
    solved = cli("solve", ballots, *options, "--certificate", proof, "--json").json
    verified = cli("verify", ballots, proof, *options, "--json").json
    keys = ("distance", "lower_bound", "status", "ranking")
    rules = {"unranked": "last", "ties": False, "provisional": []}
    assert verified == {"valid": True} | rules | {key: solved[key] for key in keys}
    assert "It is optimal" in cli("verify", ballots, proof, *options).out

    failed = cli("verify", ballots, proof, *options[:2], "--json", code=1).json
    assert "the data and the options" in failed.pop("reason")
    assert failed == {"valid": False, "provisional": []} | dict.fromkeys(
        [*keys, "unranked", "ties"]
    )


def test_an_instance_brings_its_own_options(cli, tmp_path):
    proof = tmp_path / "proof.vipr"
    cli("solve", "weighted-12", "--certificate", proof)
    assert cli("verify", "weighted-12", proof, "--json").json["status"] == "optimal"


def test_a_broken_certificate_fails_and_a_missing_one_is_bad_input(cli, ballots, tmp_path):
    options = ("--columns", "A,B,C")
    assert "NOT valid" in cli("verify", ballots, ballots, *options, code=1).out
    assert "Cannot read" in cli("verify", ballots, tmp_path / "none", *options, code=2).err


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--all"], "--all"),
        (["--group-by", "club"], "--group-by"),
        (["--method", "borda"], "Leave out --method or --certificate"),
        (["--require", "B>A"], "side constraints"),
        (["--objective", "worst"], "another objective"),
        (["--output", "proof.json"], "a different file"),
        (["--certificate", "input.csv"], "is an input"),
    ],
)
def test_refusals(cli, ballots, monkeypatch, options, reason):
    monkeypatch.chdir(ballots.parent)
    command = ("solve", ballots, "--columns", "A,B,C", "--certificate", "proof.json", *options)
    assert reason in cli(*command, code=2).err
    assert [path.read_text() for path in ballots.parent.iterdir()] == [BALLOTS]


def test_a_strict_optimum_is_not_called_the_best_of_all(cli, tmp_path):
    proof = tmp_path / "proof.vipr"
    cli("solve", "example", "--no-ties", "--certificate", proof)
    said = cli("verify", "example", proof, "--no-ties").out
    assert "69. It is optimal: no ranking without ties has" in said
    assert "data first" in cli("verify", proof, "example", code=2).err
