import json
import os
import signal
import subprocess
import sys
import threading

import distributed
import pytest

import kemeny
from kemeny.bench.runs import open_runs
from kemeny.solvers.table import METHODS
from tests.bench.helpers import rows


def test_every_method(cli, mine, file):
    pairwise = file("4\n0 5 1 0\n2 0 6 3\n4 1 0 7\n3 2 0 0\n", "four")
    cli("bench", "example", "weighted-8", pairwise, "--methods", "all", "--output", "runs.csv")
    runs = rows()
    # rrf and footrule are left out on the pairwise instance.
    assert len(runs) == 3 * len(METHODS) - 2
    assert not [run for run in runs if run["status"] == "failed"]
    exact = [run for run in runs if METHODS[run["method"]].exact]
    assert {(run["status"], float(run["gap"])) for run in exact} == {("optimal", 0)}
    assert "ortools" in runs[0]["versions"]
    for run in runs:
        seconds, distances, bounds = map(list, zip(*json.loads(run["trace"]), strict=True))
        assert seconds == sorted(seconds)
        assert seconds[-1] <= float(run["seconds"])
        assert (distances, bounds) == (sorted(distances, reverse=True), sorted(bounds))
        assert (distances[-1], bounds[-1]) == (float(run["distance"]), float(run["lower_bound"]))

    assert cli("compare", "runs.csv", "--format", "markdown").out.startswith("| method ")
    cli("compare", "runs.csv", "--output", "summary.csv")
    assert {row["method"]: row["proved"] for row in rows("summary.csv")}["cbc"] == "1.0"


def test_bad_methods_fail_alone(cli, mine, file):
    names = [
        f"{mine}:{name}" for name in ("raises", "dies", "hangs", "invalid", "tampers", "plain")
    ]
    path = file("A,B,C\n1,2,3\n1,2,3\n2,3,1\n2,3,1\n1,3,2\n")
    cli("bench", path, "--methods", ",".join(names), "--output", "runs.csv", "--time-limit", 0.1)
    *failed, last = rows()
    assert [run["status"] for run in failed] == ["failed"] * 5
    for run, cause in zip(
        failed, ("way", "exit code 9", "time limit", "a number for each", "read-only"), strict=True
    ):
        assert cause in run["error"]
    assert (last["distance"], last["best_known"], float(last["gap"])) == ("8", "8", 0)


def test_a_false_bound_fails_the_command(cli, mine):
    arguments = ("bench", "example", "--methods", f"{mine}:lies", "--output", "runs.csv")
    assert "below the bound" in cli(*arguments, code=1).err
    assert "below the bound" in cli(*arguments, code=1).err


def test_a_file_that_a_kill_cut_short_resumes(cli, mine, tmp_path):
    arguments, path = ("bench", "example", "--output", "runs.csv"), tmp_path / "runs.csv"
    cli(*arguments, "--seeds", 3)
    before = path.read_text()
    path.write_text(before + "example,auto,4,6")
    cli(*arguments, "--seeds", 5)
    assert path.read_text().startswith(before)
    assert [int(run["seed"]) for run in rows()] == list(range(5))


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
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    threads = {"processes": False, "protocol": "tcp", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=0, **threads, **local) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard"]
        first = subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"])

        def replace_the_worker():
            first.wait()
            # The next worker is a thread of this process, so it must never be killed.
            (tmp_path / f"{mine}.py.killed").touch()
            # It has no shared disk to fall back on.
            (tmp_path / f"{mine}.py").unlink()
            cluster.scale(1)

        replacing = threading.Thread(target=replace_the_worker)
        replacing.start()
        arguments = ("--methods", f"{mine}:kills_its_worker_once", "--scheduler", address)
        try:
            cli("bench", "example", *arguments, "--seeds", 20, "--output", "runs.csv")
            assert first.returncode == -signal.SIGKILL
        finally:
            first.kill()
            replacing.join()
        profile = kemeny.instances.load("example")
        there, here = (
            kemeny.analysis.bootstrap(profile, samples=20, scheduler=at) for at in (address, None)
        )
    assert sorted((int(run["seed"]), run["error"]) for run in rows()) == [
        (s, "") for s in range(20)
    ]
    assert (there.positions == here.positions).all()


def test_settings_side_by_side(cli, mine):
    typed = ["aco-acs", "aco-acs[alpha=1 rho=0.1]", "aco-acs[generations=2, ants = 1]"]
    arguments = ("--methods", ",".join(typed), "--set", "generations=5", "--output", "runs.csv")
    cli("bench", "mallows-20-weak", *arguments, "--no-shuffle")
    assert [(run["method"], run["options"]) for run in rows()] == [
        (typed[0], "generations=5"),
        (typed[1], "alpha=1 generations=5 rho=0.1"),
        (typed[2], "ants=1 generations=2"),
    ]
    profile, options = kemeny.instances.load("mallows-20-weak"), {"ants": 1, "generations": 2}
    alone = kemeny.solve(profile, method="aco-acs", options=options)
    assert int(rows()[2]["distance"]) == alone.distance


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ("fast[starts=2", "in brackets"),
        ("fast[starts]", "in brackets"),
        ("fast[starts=1 starts=2]", "twice"),
        ("fast[alpha=1]", "no option 'alpha'"),
        ("fast[starts=many]", "whole number"),
        (",", "at least one"),
    ],
)
def test_bad_settings_are_refused_and_leave_no_file(cli, mine, methods, cause):
    assert cause in cli("bench", "example", "--methods", methods, "--output", "x.csv", code=2).err
    assert not os.path.exists("x.csv")  # noqa: PTH110


def test_a_file_in_use_is_refused_by_any_of_its_names(cli, mine, tmp_path):
    cli("bench", "example", "--methods", "borda", "--output", "runs.csv")
    before = rows()
    (tmp_path / "link.csv").symlink_to("runs.csv")
    with open_runs("runs.csv"):
        for name in ("runs.csv", "link.csv"):
            assert "Another benchmark" in cli("bench", "example", "--output", name, code=2).err
    assert rows() == before
    cli("bench", "example", "--output", "runs.csv")
    assert len(rows()) == 2
    assert not list(tmp_path.glob(".*"))


def test_a_lost_worker_is_one_message_and_the_benchmark_resumes(cli, mine, tmp_path):
    methods = f"{mine}:kills_its_worker_once"
    arguments = ("bench", "example", "--methods", methods, "--seeds", 8, "--output", "runs.csv")
    (message,) = cli(*arguments, "--jobs", 2, code=1).err.splitlines()
    assert "worker process died" in message
    assert f"has the {len(rows())} runs that finished" in message
    cli(*arguments)
    assert sorted(int(run["seed"]) for run in rows() if not run["error"]) == list(range(8))


def test_methods_in_files_of_one_name_stay_apart(cli, mine, tmp_path):
    for folder, sign in (("up", "+"), ("down", "-")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "random.py").write_text(
            "def method(problem, run):\n"
            f"    keys = {sign}problem.before.sum(axis=1)\n"
            "    run.report(problem.cost(keys))\n"
            "    return keys\n"
        )
    path = tmp_path / "judges.txt"
    path.write_text("A > B > C\nA > B > C\n")
    bench = ("bench", path, "--output", "runs.csv", "--methods")
    cli(*bench, "up/random.py:method,./down/random.py:method")
    assert [float(run["distance"]) for run in rows()] == [0, 12]
    assert "Cannot load other from" in cli(*bench, "up/random.py:other", code=2).err
