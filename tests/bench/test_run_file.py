import math
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import kemeny
from kemeny.bench import compare, run
from kemeny.bench.runs import Row, open_runs, read_runs
from kemeny.bench.trials import MOST_POINTS, TraceRecorder
from tests.bench.helpers import rows

RELEASED = Path(__file__).parents[1] / "released/stored/runs-format-1.csv"
# The release 552ba45 made runs-format-2.csv from these lists and from scores.csv.
LISTS = "A > B > C\nB > C > D\nC > A\nD > A\nE > B > A\nA > D\n"
FORMAT_1 = (
    "instance,method,seed,distance,lower_bound,status,seconds,best_known,gap,items,time_limit,"
    "threads,options,problem,error,versions,format\n"
    "'=x,fast,3,70,68,feasible,1e-05,68,0.028,6,10.0,1,starts=2,0123,,kemeny 0.1.0,1\n"
    '\'=x,cbc,0,,,failed,0.5,68,,6,10.0,1,,0123,"no, never",kemeny 0.1.0,1\n'
)


def test_runs_of_format_1_open(file):
    done, failed = read_runs(file(FORMAT_1))
    released = Row("=x", "fast", 3, 70, 68, "feasible", 1e-5, 68, 0.028, 6, 10, 1, "starts=2")
    released = replace(released, problem="0123", versions="kemeny 0.1.0")
    assert done == replace(released, excess=2 / 68, suite="own", trace=((1e-5, 70, 68),))
    assert (failed.error, failed.excess, failed.trace) == ("no, never", None, ())


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_adding_to_a_file_of_format_1_keeps_every_cell(file, ending):
    path = file(FORMAT_1.replace("\n", ending))
    before, new = rows(path), Row("y", "a", 0, 1, 0, "feasible", 1.0, trace=((0.5, 1, 0),))
    path.write_bytes(path.read_bytes() + b"cut,sho")
    with open_runs(path) as runs:
        runs.begin()
        runs.add(new)
    after = rows(path)
    assert [old | {"format": "3"} for old in before] == [
        {column: row[column] for column in before[0]} for row in after[:2]
    ]
    assert after[2]["trace"] == "[[0.5,1,0]]"


def test_a_released_file_is_untouched_until_a_run_is_added(tmp_path):
    path = Path(shutil.copy(RELEASED, tmp_path))
    assert len(run("example", "auto,borda", seeds=2, output=path)) == 4
    with pytest.raises(kemeny.KemenyError, match="would not compare"):
        run("example", "auto", time_limit=1, output=path)
    assert path.read_bytes() == RELEASED.read_bytes()
    run("example", "copeland", output=path)
    assert read_runs(path)[:-1] == read_runs(RELEASED)


def test_a_file_of_format_2_resumes_without_the_shuffle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path(shutil.copy(Path(__file__).with_name("runs-format-2.csv"), tmp_path))
    Path("lists.txt").write_text(LISTS)
    shutil.copy(Path(__file__).with_name("scores.csv"), tmp_path)
    before = rows(path)
    with pytest.raises(kemeny.KemenyError, match="runs without the shuffle"):
        run("example", output=path, shuffle=True)
    added = run(["example", "lists.txt", "scores.csv"], "auto", seeds=3, output=path)[2::3]
    stored = {row["instance"]: int(row["distance"]) for row in before if row["method"] == "auto"}
    assert [one["distance"] for one in added] == [stored[one["instance"]] for one in added]
    after = rows(path)
    assert len(after) == len(before) + 3
    assert {row["shuffled"] for row in after} == {"0"}
    for old, new in zip(before, after, strict=False):
        assert {column: new[column] for column in old} == old | {"format": "3"}
    assert [one["shifted_mean_seconds"] is None for one in compare(path)] == [False, True, True]


def test_a_ranking_of_any_length_reads_back_and_a_cut_one_is_dropped(tmp_path):
    ranking = [[f"item {at}"] for at in range(20_000)] + [['a "b", c', "é\u202e"]]
    with open_runs(path := tmp_path / "runs.csv") as runs:
        runs.begin()
        runs.add(Row("i", "a", 0, 1, None, "feasible", 1.0, ranking=ranking))
    assert read_runs(path)[0].ranking == ranking
    path.write_text(path.read_text()[:32_000] + '"')
    assert (read_runs(path)[0].ranking, read_runs(path)[0].distance) == (None, 1)


def test_a_file_resumes_under_an_instances_former_name(data, tmp_path):
    name, path = "preflib-00002-00000001.soi-last", tmp_path / "runs.csv"
    run(name, "borda", output=path)
    run(f"{name}-strict", "borda", seeds=2, output=path)
    assert [(row["instance"], row["seed"]) for row in rows(path)] == [(name, "0"), (name, "1")]


def test_runs_that_a_spreadsheet_saved(file):
    header = "instance;method;seed;distance;status;seconds;trace\n"
    text = header + "i;a;0;7;feasible;1,5;[[1,9,0],[1.2,7,0]]"
    (row,) = read_runs(file(text))
    assert (row.seconds, row.trace) == (1.5, ((1, 9, 0), (1.2, 7, 0)))


@pytest.mark.parametrize(
    ("more", "cause"),
    [({"trace": t}, "trace must") for t in ("[1,2]", "[[1,2", '[["a",1,1]]', "[[NaN,1,1]]")]
    + [({"format": 4}, "later version"), ({"seconds": "soon"}, "must be a number")],
)
def test_a_bad_cell_is_named(more, cause):
    with pytest.raises(kemeny.KemenyError, match=f"row 1.*{cause}"):
        compare(Row("i", "a", 0, 1, 0, "feasible", 1).record() | more)


def test_a_trace_holds_improvements_only_and_no_claim_beyond_the_end():
    recorder = TraceRecorder()
    for report in ((90, 10), (95, 5), (80, 10), (80, 20), (1, 99)):
        recorder(*report)
    trace = recorder.trace(100, 70, 20)
    assert [point[1:] for point in trace] == [(90, 10), (80, 10), (80, 20), (70, 20)]


def test_a_missing_bound_is_null():
    recorder = TraceRecorder()
    recorder(90, -math.inf)
    assert [point[1:] for point in recorder.trace(100, 70, None)] == [(90, None), (70, None)]


def test_a_long_trace_keeps_its_ends_and_when_the_best_was_found():
    recorder = TraceRecorder()
    for step in range(5000):
        recorder(max(9000 - step, 6999), step)
    trace = [point[1:] for point in recorder.trace(100, 6999, 4999)]
    assert len(trace) <= MOST_POINTS
    assert {(9000, 0), (6999, 2001), (6999, 4999)} <= set(trace)
