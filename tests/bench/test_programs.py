import itertools
import json
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import kemeny
from kemeny.bench import programs
from kemeny.bench.runs import open_runs
from kemeny.utils import clock
from tests.bench.helpers import is_running, rows, wait_until

SOLVER = """
import itertools, os, signal, subprocess, sys, time
how, matrix, *rest = sys.argv[1:]
size, *cells = map(int, open(matrix).read().split())

def value(order):
    return sum(cells[(i - 1) * size + j - 1] for i, j in itertools.combinations(order, 2))

worst, *_, best = sorted(itertools.permutations(range(1, size + 1)), key=value)
if how == "good":
    open("seen.txt", "w").write(" ".join(map(str, cells + rest)))
    print(*worst, "\\n")
    print(*best)
    print(*worst, end="")
elif how == "crashes":
    print(*best, flush=True)
    sys.exit("out of luck")
elif how == "repeats":
    print(*[1] * size)
elif how == "floods":
    while True:
        print("1" * 10000, end="")
elif how == "babbles":
    while True:
        print((" " * 200 + "\\n") * 1000)
elif how == "stubborn":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen(["sleep", "600"])
    print(*best, "\\n1 2", end="", flush=True)
    open("pids.txt", "w").write(f"{os.getpid()} {child.pid} {matrix}\\n")
    time.sleep(600)
"""
MATRIX = "4\n0 5 1 0\n2 0 6 3\n4 1 0 7\n3 2 0 0\n"
BENCH = ("bench", "four", "--output", "runs.csv", "--no-shuffle")


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my solver.py").write_text(SOLVER)
    Path("four").write_text(MATRIX)
    command = f'"{sys.executable}" -S "my solver.py"'
    return lambda how: ("--program", f"{how}={command} {how} {{matrix}} {{seed}} t={{seconds}} ;$x")


def assert_nothing_is_left():
    *pids, matrix = Path("pids.txt").read_text().split()
    wait_until(lambda: not any(is_running(int(pid)) for pid in pids))
    wait_until(lambda: not Path(matrix).parent.exists())


def test_the_best_line_counts_and_a_bad_program_fails_alone(cli, program):
    names = ("crashes", "repeats", "floods", "silent", "good")
    cli(*BENCH, *(part for name in names for part in program(name)), "--time-limit", 30)
    *failed, good = rows()
    causes = ("exit code 1). out of luck", "line 1 is no order", "a line of over", "no order.")
    for run, cause in zip(failed, causes, strict=True):
        assert (run["status"], run["distance"]) == ("failed", "")
        assert cause in run["error"]
    # The order 1 2 3 4 keeps 22 of the 34, and 2 3 4 1 keeps 25.
    assert (good["value"], good["distance"], float(good["excess"])) == ("25", "18", 0)
    assert [distance for _, distance, _ in json.loads(good["trace"])][:2] == [50, 18]
    assert Path("seen.txt").read_text().split() == [*MATRIX.split()[1:], "0", "t=30", ";$x"]


def test_output_is_capped(program, monkeypatch):
    monkeypatch.setattr(programs, "MOST_OUTPUT", 2**20)
    solver = programs.find_program("b", program("babbles")[1].partition("=")[2]).load(60)
    with pytest.raises(kemeny.SolverError, match="over 1 MB"):
        kemeny.solve("four", method=solver)


def has_printed():
    return Path("pids.txt").exists() and bool(Path("pids.txt").read_text())


def test_at_the_limit_a_program_and_its_children_are_stopped(program, monkeypatch):
    # The first reading sets the deadline. Once the program has printed, the clock jumps to it.
    jumps = itertools.chain([False], iter(has_printed, None))

    def now():
        return clock.now() + 500 * next(jumps)

    monkeypatch.setattr(programs, "clock", SimpleNamespace(now=now, paused=clock.paused))
    solver = programs.find_program("s", program("stubborn")[1].partition("=")[2]).load(500)
    assert kemeny.solve("four", method=solver).distance == 18
    assert_nothing_is_left()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_they_do_not_outlive_the_benchmark(program, how):
    command = [sys.executable, "-m", "kemeny", *BENCH, *program("stubborn"), "--time-limit", "500"]

    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, preexec_fn=heed_ctrl_c) as process:
        wait_until(has_printed)
        process.send_signal(how)
    assert_nothing_is_left()
    with open_runs("runs.csv") as unlocked:
        assert unlocked.rows == []


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("./solver {matrix}", "--program takes NAME=COMMAND"),
        ("a=./absent {matrix}", "no executable"),
        ("a=cat", "needs {matrix}"),
        ("a=cat '{matrix}", "quotation"),
        ("auto=cat {matrix}", "method of the package"),
        ("a=cat {matrix}", "Pass --no-ties"),
    ],
)
def test_what_cannot_work_is_refused(cli, program, given, cause):
    assert cause in cli("bench", "example", "--output", "x.csv", "--program", given, code=2).err
