"""The files in stored/ were written by the release 31a315a, and must open whole for good."""

import csv
import json
import shutil
from pathlib import Path

import kemeny

STORED = Path(__file__).parent / "stored"


def test_a_marked_csv():
    profile = kemeny.read(STORED / "marked.csv")
    assert profile.items == ("tea", "=milk", "café, noir", "1")
    assert profile.levels.tolist() == [[1, 2, 0, 3], [2, 1, 1, 3], [4, 3, 2, 1]]
    assert (profile.counts.tolist(), profile.weights.tolist()) == ([3, 1, 2], [1, 0.5, 2])
    assert profile.judge_names() == ["first", "second", "third"]
    assert profile.columns["region"].tolist() == ["north", "south", "north"]


def test_a_pairwise_csv():
    profile = kemeny.read(STORED / "pairwise.csv")
    assert profile.items == ("a", "b", "c")
    assert profile.wins.tolist() == [[0, 3, 1], [1, 0, 2.5], [4, 0, 0]]


def test_a_preflib_file():
    profile = kemeny.read(STORED / "profile.toi")
    rows = sorted(zip(profile.counts.tolist(), profile.levels.tolist(), strict=True))
    assert (profile.items, rows) == (("a", "b", "c"), [(2, [1, 2, 2]), (5, [2, 0, 1])])


def test_a_results_json_means_what_it_did():
    stored = json.loads((STORED / "result.json").read_text())
    now = kemeny.solve(STORED / "marked.csv").to_dict()
    for key in stored.keys() - {"seconds", "reading", "notes"}:
        assert now[key] == stored[key], key


def test_a_run_file_compares_and_resumes(cli, tmp_path):
    path = shutil.copy(STORED / "runs-format-1.csv", tmp_path)

    def rows():
        with Path(path).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    before = rows()
    summary = csv.DictReader(cli("compare", path, "--format", "csv").out.splitlines())
    reached = {row["method"]: (int(row["runs"]), float(row["reached_best"])) for row in summary}
    assert reached == {"auto": (4, 1), "borda": (4, 0), "fast": (4, 1)}

    command = ["bench", "example", "albano-plaia-table-1", "--methods", "auto,borda,fast"]
    cli(*command, "--set", "starts=3", "--seeds", 3, "--output", path)
    after = rows()
    assert len(after) == 18
    for old, new in zip(before, after, strict=False):
        assert all(new[column] == old[column] for column in old.keys() - {"format"})
