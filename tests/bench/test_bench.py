import csv
import os
import signal
import subprocess
import sys
import threading
import time
import uuid

import distributed
import numpy as np
import pytest
from scipy import stats

import kemeny
from kemeny.bench.comparison import Comparison, holm
from kemeny.bench.runs import Row, read_runs

METHODS = """
import os, time
from kemeny.solvers import Solution

def plain(problem, run):
    print("noise")
    return problem.before.sum(axis=1)

def slow(problem, run):
    time.sleep(0.05)
    return plain(problem, run)

def raises(problem, run):
    raise RuntimeError("=no,\\nway")

def dies(problem, run):
    os._exit(9)

def hangs(problem, run):
    time.sleep(600)

def invalid(problem, run):
    return [1]

def lies(problem, run):
    ranks = -plain(problem, run)
    return Solution(ranks, problem.cost(ranks))

def tampers(problem, run):
    problem.before[:] = problem.tie[:] = 0
    return plain(problem, run)
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """The name of a user's module in the working directory."""
    name = f"mine_{uuid.uuid4().hex}"
    (tmp_path / f"{name}.py").write_text(METHODS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return name


def rows(path="runs.csv"):
    with open(path, newline="") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def wait_for_rows(path, count):
    for _ in range(6000):
        if path.exists() and path.read_text().count("\n") > count:
            return
        time.sleep(0.02)
    pytest.fail("the benchmark wrote no rows")


def test_every_method_on_the_small_suite(cli, mine):
    cli("bench", "small", "--methods", "all", "--output", "runs.csv", "--jobs", 2)
    runs = rows()
    assert len(runs) == 13 * len(kemeny.instances.entries("small"))
    assert not [run for run in runs if run["status"] == "failed"]
    exact = [run for run in runs if run["method"] in ("auto", "cbc", "cpsat", "scip", "bb")]
    assert {(run["status"], float(run["gap"])) for run in exact} == {("optimal", 0)}
    assert "ortools" in runs[0]["versions"]

    assert "Friedman" in cli("compare", "runs.csv", "--plots", "figures").out
    assert len(os.listdir("figures")) == 4  # noqa: PTH208
    assert cli("compare", "runs.csv", "--format", "markdown").out.startswith("| method |")
    cli("compare", "runs.csv", "--output", "summary.csv")
    assert {row["method"]: row["proved"] for row in rows("summary.csv")}["cbc"] == "1.0"


def test_bad_methods_fail_alone(cli, mine, file):
    names = [f"{mine}:{name}" for name in ("raises", "dies", "hangs", "invalid", "plain")]
    path = file("A,B,C\n1,2,3\n1,2,3\n2,3,1\n2,3,1\n1,3,2\n")
    cli("bench", path, "--methods", ",".join(names), "--output", "runs.csv", "--time-limit", 0.1)
    *failed, last = rows()
    assert [run["status"] for run in failed] == ["failed"] * 4
    for run, cause in zip(
        failed, ("way", "exit code 9", "time limit", "a number for each"), strict=True
    ):
        assert cause in run["error"]
    assert (last["distance"], last["best_known"], float(last["gap"])) == ("8", "8", 0)


@pytest.mark.parametrize(
    ("name", "cause"), [("lies", "below the bound"), ("tampers", "miscounted")]
)
def test_a_wrong_result_fails_the_command(cli, mine, name, cause):
    arguments = ("bench", "example", "--methods", f"{mine}:{name}", "--output", "runs.csv")
    assert cause in cli(*arguments, code=1).err
    assert cause in cli(*arguments, code=1).err


def test_a_killed_benchmark_resumes(cli, mine, tmp_path):
    arguments = [
        "bench",
        "example",
        "--methods",
        f"{mine}:slow",
        "--seeds",
        "30",
        "--output",
        "runs.csv",
    ]
    path = tmp_path / "runs.csv"
    with subprocess.Popen([sys.executable, "-m", "kemeny", *arguments]) as process:
        wait_for_rows(path, 3)
        process.kill()
    before = path.read_text()
    path.write_text(before + f"example,{mine}:slow,29,6")
    cli(*arguments)
    assert before.count("\n") < 31
    assert path.read_text().startswith(before)
    assert [int(run["seed"]) for run in rows()] == list(range(30))


def test_another_benchmark_is_not_mixed_in(cli, mine, file):
    arguments = ("bench", "example", "--methods", "fast", "--output", "runs.csv")
    cli(*arguments)
    for change in (
        ["--time-limit", 3],
        ["--no-ties"],
        ["--set", "starts=2"],
        ["--item-weights", "1,1,1,1,1,2"],
    ):
        assert "would not compare" in cli(*arguments, *change, code=2).err
    precious = file("my,data\n1,2")
    cli("bench", "example", "--output", precious, code=2)
    assert precious.read_text() == "my,data\n1,2"


def test_a_cluster_that_loses_a_worker(cli, mine, tmp_path):
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        pids = list(client.run(os.getpid).values())

        def kill():
            wait_for_rows(tmp_path / "runs.csv", 4)
            # The workers have no shared disk to fall back on.
            (tmp_path / f"{mine}.py").unlink()
            os.kill(pids[0], signal.SIGKILL)

        killer = threading.Thread(target=kill)
        killer.start()
        address = cluster.scheduler_address
        cli(
            "bench",
            "example",
            "--methods",
            f"{mine}:slow",
            "--seeds",
            60,
            "--output",
            "runs.csv",
            "--scheduler",
            address,
        )
        killer.join()
        assert pids[0] not in client.run(os.getpid).values()
        profile = kemeny.instances.load("example")
        there, here = (
            kemeny.analysis.bootstrap(profile, samples=60, scheduler=at) for at in (address, None)
        )
    assert sorted((int(run["seed"]), run["error"]) for run in rows()) == [
        (s, "") for s in range(60)
    ]
    assert (there.positions == here.positions).all()


def comparison(distances):
    return Comparison(
        [
            Row(f"i{instance}", f"m{method}", seed, distance + noise, 0, "feasible", 0.1)
            for instance, row in enumerate(distances)
            for method, distance in enumerate(row)
            for seed, noise in enumerate((-1, 1))
        ]
    )


def test_the_tests_are_scipys_on_the_means_of_seeds():
    distances = np.random.default_rng(0).integers(100, 200, (12, 3)) + np.array([0, 5, 120])
    compared = comparison(distances.tolist())
    section = compared.tests()
    assert f"p = {stats.friedmanchisquare(*distances.T).pvalue:.3g}" in section.text[0]
    assert compared.mean_ranks == pytest.approx(stats.rankdata(distances, axis=1).mean(axis=0))
    assert [row[-1] for row in section.rows[1:]] == ["neither", "m0", "m1"]
    assert section.rows[2][4:6] == [f"{2 / 2**12:.3g}", f"{6 / 2**12:.3g}"]


def test_holm():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize(
    ("distances", "says"),
    [([[5, 5, 5]] * 8, "are equal"), ([[5, 6, 7]] * 2, "Too few"), ([[5]] * 8, "one method")],
)
def test_where_no_test_applies_a_sentence_says_so(distances, says):
    text = comparison(distances).render("table")
    assert says in text
    assert "nan" not in text


def test_runs_of_format_1_open(file):
    (row,) = read_runs(
        file(
            "instance,method,seed,distance,lower_bound,status,seconds,best_known,gap,items,time_limit,"
            "threads,options,problem,error,versions,format\n"
            "'=x,fast,3,70,68,feasible,1e-05,68,0.028,6,10.0,1,starts=2,0123,,kemeny 0.1.0,1\n"
        )
    )
    assert row == Row(
        "=x",
        "fast",
        3,
        70,
        68,
        "feasible",
        1e-5,
        68,
        0.028,
        6,
        10,
        1,
        "starts=2",
        "0123",
        "",
        "kemeny 0.1.0",
    )
