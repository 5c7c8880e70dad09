import contextlib
import functools
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kemeny
from kemeny.cli.app import run
from kemeny.solvers.table import METHODS

TABLE = "A,B,C,D\n2,1,4,3\n2,1,4,3\n1,2,4,\n"


def test_the_json_object(cli, file):
    answer = cli("solve", file(TABLE), "--json").json
    expected = {
        "items": list("ABCD"),
        "judges": 3,
        "ties": True,
        "unranked": "ignore",
        "ranking": [["B"], ["A"], ["D"], ["C"]],
        "ranks": [2, 1, 4, 3],
        "unplaced": [],
        "distance": 2,
        "lower_bound": 2,
        "gap": 0.0,
        "status": "optimal",
        "tau": (30 - 4) / 36,
        "method": "auto",
    }
    assert {key: answer[key] for key in expected} == expected
    assert isinstance(answer["seconds"], float)


def test_the_table_says_how_unranked_items_were_taken(cli, file):
    out = cli("solve", file(TABLE.replace("A", "[red]A"))).out
    for part in (
        "2  [red]A",
        "distance 2, proved optimal",
        "tau 0.72",
        "(--unranked ignore)",
        "columns 1–4",
    ):
        assert part in out


@pytest.mark.parametrize(
    ("flags", "distance"),
    [
        (["--item-weights", "10,3,1,1"], 60),
        (["--item-weights", "B=3,A=10,C=1,D=1", "--combine", "mean"], 13),
        (["--item-weights", "frequency"], 20_000),
        (["--unranked", "last", "--method", "aco-acs", "--set", "generations=5"], 4),
        (["--require", "C>D", "--require", "A=B"], 7),
        (["--levels", 1], 15),
    ],
)
def test_flags_reach_the_solver(cli, file, flags, distance):
    assert cli("solve", file(TABLE), *flags, "--json").json["distance"] == distance


def test_score(cli, file):
    groups = file("A,x\nB,x\nC,y\nD,y\n", "groups.csv")
    flags = ["--ranking", "B > A = D > C", "--item-groups", groups, "--within", 2, "--between", 10]
    assert cli("score", file(TABLE), *flags, "--json").json["distance"] == 24


@pytest.mark.parametrize(
    ("command", "header"),
    [
        (["solve"], "rank,item"),
        (["solve", "--all"], "item,best position,worst position,optimum 1"),
        (["solve", "--group-by", "age"], "item,all,20,30"),
        (["bootstrap", "--samples", 9], "item,rank,interval from,interval to,first"),
        (["cluster", "--clusters", "2-3"], "judge,cluster"),
        (["agreement"], "judge,tau,tau compared,outlier"),
    ],
)
def test_each_command_prints_and_writes(cli, file, tmp_path, command, header):
    path = file("age,A,B,C\n20,1,2,3\n30,2,1,3\n20,1,2,\n30,3,1,2\n")
    arguments = [*command, path, *["--columns", "2-4"] * ("age" not in command)]
    printed = cli(*arguments, "--json", "--output", tmp_path / "out.json").json
    assert json.loads((tmp_path / "out.json").read_text()) == printed
    assert "Read 4 judges × 3 items" in cli(*arguments, "--output", tmp_path / "out.csv").out
    assert (tmp_path / "out.csv").read_text().startswith(header)


def test_distance(cli, file):
    assert (
        cli("distance", file(TABLE)).out
        == ",row 2,row 3,row 4\nrow 2,0,0,2\nrow 3,0,0,2\nrow 4,2,2,0\n"
    )
    assert cli("distance", file(TABLE), "--measure", "hausdorff", "--json").json["matrix"][0] == [
        0,
        0,
        2,
    ]


@pytest.mark.parametrize("model", ["mallows", "gaussian", "plackett-luce", "uniform"])
def test_generate_and_convert(cli, tmp_path, model):
    table, ballots = tmp_path / "a.csv", tmp_path / "a.soi"
    cli(
        "generate", model, "--judges", 9, "--items", 5, "--top", 3, "--groups", 2, "--output", table
    )
    # The table says that these are top lists, and PrefLib's format cannot.
    assert "pass --unranked below" in cli("convert", table, "--output", ballots).err
    first = cli("solve", table, "--json").json
    second = cli("solve", ballots, "--unranked", "below", "--json").json
    assert (first["judges"], first["distance"]) == (9, second["distance"])
    assert kemeny.read(table).levels.max() == 3
    assert list(kemeny.read(table).columns["group"]) == ["1"] * 5 + ["2"] * 4


def test_listings(cli):
    assert {one["name"]: one["exact"] for one in cli("methods", "--json").json} == {
        n: m.exact for n, m in METHODS.items()
    }
    listed = cli("instances", "--tag", "weighted", "--min-items", 50, "--json").json
    assert [(one["name"], one["items"], one["bundled"]) for one in listed] == [
        ("weighted-100", 100, True)
    ]
    assert cli("solve", "weighted-100", "--json").json["distance"] == listed[0]["distance"]
    assert "lolib-usa79" in cli("instances", "lolib").out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--item-weights", "1,-1,1,1"], "negative"),
        (["--item-weights", "1,nan,1,1"], "NaN"),
        (["--item-weights", "1,1"], "4 numbers"),
        (["--item-weights", "1,x,1,1"], "numbers separated by commas"),
        (["--item-weights", "nothing.csv"], "no file"),
        (["--within", 2], "--item-groups"),
        (["--method", "aco-as", "--set", "gamma=1"], "alpha, beta"),
        (["--set", "alpha"], "NAME=VALUE"),
        (["--columns", "Z"], 'no column "Z"'),
        (["--group-by", "Z"], 'no column "Z"'),
        (["--output", "out.xlsx"], ".csv or .json or .md or .tex"),
        (["--output", "nowhere/out.csv"], "does not exist"),
        (["--output", "input.csv"], "is an input"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(cli, file, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    outcome = cli("solve", file(TABLE), *flags, code=2)
    assert (outcome.out, outcome.err.count("\n")) == ("", 1)
    assert cause in outcome.err
    assert [path.read_text() for path in tmp_path.iterdir()] == [TABLE]


def test_a_misspelt_instance(cli):
    assert 'Did you mean "example"' in cli("solve", "exampel", code=2).err


def test_a_small_problem_loads_nothing_heavy(file):
    heavy = ["numba", "ortools", "pulp", "scipy", "pandas", "polars", "networkx", "matplotlib"]
    heavy.append("kemeny.certificate")
    script = "import sys; from kemeny.cli.app import run; run(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, "solve", file(TABLE)], text=True
    ).split()
    assert "optimal" in loaded
    assert not set(heavy) & set(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="looks for the solver's process in /proc")
@pytest.mark.parametrize(("sign", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_stopping_cbc_leaves_nothing_behind(tmp_path, sign, code):
    def solvers():
        found = []
        for link in Path("/proc").glob("[0-9]*/cwd"):
            with contextlib.suppress(OSError):
                found += [link] * link.readlink().is_relative_to(tmp_path)
        return found

    command = [
        sys.executable,
        "-m",
        "kemeny",
        "solve",
        "mallows-200-weak",
        "--method",
        "cbc",
        "--json",
    ]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    # A shell that runs the tests in the background would have the child ignore Ctrl-C.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=environment, preexec_fn=heed
    ) as process:
        while not (any(tmp_path.iterdir()) and solvers()) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(sign)
        out = process.communicate()[0]
    assert process.returncode == code
    assert sign == signal.SIGTERM or json.loads(out)["status"] == "feasible"
    assert (solvers(), list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize("command", ["solve", "distance", "bootstrap", "agreement", "bench"])
def test_a_file_of_weights_is_never_overwritten(cli, file, command):
    weights = file("A,3\nB,1\n", "weights.csv")
    arguments = (file("A,B\n1,2\n"), "--item-weights", weights, "--output", weights)
    assert "is an input" in cli(command, *arguments, code=2).err
    assert weights.read_text() == "A,3\nB,1\n"


def test_weights_without_names_are_said_back_with_them(cli, file):
    said = cli("solve", file("Tea > Gin\nGin > Tea\n"), "--item-weights", "10,1").err
    assert '"Gin=10", "Tea=1"' in said


def test_columns_may_be_repeated(cli, file):
    chosen = ("--columns", "A", "--columns", "B,C")
    assert cli("solve", file("A,B,C\n1,2,3\n"), *chosen, "--json").json["items"] == ["A", "B", "C"]


def test_two_spellings_of_a_path_are_one_file(cli, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file("A,B\n1,2\n")
    for path in ("input.csv", "./input.csv"):
        cli("bench", path, "--methods", "borda", "--output", "runs.csv")
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 2
    assert cli("compare", "runs.csv", tmp_path / "runs.csv").out == cli("compare", "runs.csv").out


def test_the_files_are_written_even_if_nobody_reads_the_table(tmp_path, monkeypatch):
    def closed(*_):
        raise BrokenPipeError

    monkeypatch.setattr("kemeny.cli.display.show", closed)
    table, diagram = tmp_path / "table.csv", tmp_path / "order.svg"
    run(["solve", "example", "--all", "--output", str(table), "--diagram", str(diagram)])
    assert "Python" in table.read_text()
    assert "Python" in diagram.read_text()


def test_the_diagram_keeps_to_the_top(cli, tmp_path):
    cli("solve", "example", "--all", "--top", 2, "--diagram", tmp_path / "order.svg")
    drawn = (tmp_path / "order.svg").read_text()
    assert "Julia" in drawn
    assert "Rust" not in drawn
