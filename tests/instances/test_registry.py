import csv
import hashlib
import http.server
import io
import shutil
import threading
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import kemeny
from instances.recipes import recipes, survey, table
from kemeny import instances
from kemeny.definition import define
from kemeny.instances import files
from kemeny.instances.manifest import FOLDER, MANIFEST, read_manifest, write_manifest
from kemeny.instances.refresh import refresh
from tests.oracle import answers

RANKED = [one for one in instances.entries() if one.ranks and one.items < 3000]


@pytest.mark.parametrize("entry", RANKED, ids=lambda entry: entry.name)
def test_each_ranking_has_its_distance(entry):
    if files.on_disk(entry) is None:
        pytest.skip("its file is neither in KEMENY_DATA nor in the cache")
    profile = instances.load(entry.name)
    ranking = kemeny.Ranking.from_ranks(entry.ranks, profile.items)
    assert kemeny.score(profile, ranking).distance == pytest.approx(entry.distance, rel=1e-13)
    assert (len(profile.items), profile.judges) == (entry.items, entry.judges)
    assert entry.options["ties"] or not ranking.has_ties
    assert entry.lower_bound <= entry.best_known


@pytest.mark.parametrize("row", answers("preflib.csv"))
def test_the_registry_is_within_the_known_bounds(data, row):
    entry = instances.entry(f"preflib-{row['file']}" + "-last" * (row["unranked"] == "last"))
    assert int(row["lower_bound"]) <= entry.lower_bound <= entry.distance <= int(row["distance"])


@pytest.mark.parametrize(
    ("table", "column", "factor"),
    [
        ("lolib", "distance", 1),
        ("exiobase", "distance", 1),
        ("arcs", "fewest_removed", 2),
        ("pace", "crossings", 2),
    ],
)
def test_the_published_values_are_those_of_the_tables(data, table, column, factor):
    by_file = {one.file: one for one in instances.entries(table)}
    known = [
        row
        for row in csv.DictReader((data / f"{table}.csv").read_text().splitlines())
        if row[column]
    ]
    assert known
    for row in known:
        assert by_file[f"{table}/{row['file']}"].literature["distance"] == factor * int(row[column])


def test_the_standard_sets_are_whole():
    sizes = {"io": 50, "sgb": 25, "mb": 30, "randb": 90, "spec": 37, "xlolib": 78}
    sizes |= {"arcs": 24, "exiobase": 126, "pace": 100, "iscas": 33, "networks": 3}
    assert {suite: len(instances.entries(suite)) for suite in sizes} == sizes
    assert all(one.lower_bound <= one.best_known for one in instances.entries())


def test_a_name_says_if_it_forbids_ties_and_the_released_name_still_works(cli):
    for one in instances.entries("preflib"):
        assert one.name.endswith("-last-strict") != one.options["ties"]
    name = "preflib-00002-00000001.toc-last"
    assert instances.entry(name) == replace(instances.entry(f"{name}-strict"), name=name)
    assert [one["name"] for one in cli("instances", name, "--json").json] == [name]


def test_instances_with_equal_costs_are_listed_once(data):
    small = [
        one for one in instances.entries("preflib") if one.items < 40 and not one.options["ties"]
    ]
    costs = {define(instances.load(one), {}).costs().problem.before.tobytes() for one in small}
    assert len(costs) == len(small)


def test_the_manifest_is_written_as_it_is_read(tmp_path):
    write_manifest(tmp_path / "copy.json", read_manifest(MANIFEST))
    assert (tmp_path / "copy.json").read_bytes() == MANIFEST.read_bytes()


def test_a_pace_graphs_distance_is_twice_its_crossings(file):
    rng = np.random.default_rng(0)
    edges = (np.argwhere(rng.random((7, 5)) < 0.5) + np.array([1, 8])).tolist()
    lines = [
        "c the last vertex has no edge",
        f"p ocr 7 6 {len(edges)}",
        *(f"{a} {b}" for a, b in edges),
    ]
    profile = files.read_pace(file("\n".join(lines)))
    for _ in range(5):
        ranks = rng.permutation(6) + 1
        crossings = sum(a > c and ranks[b - 8] < ranks[d - 8] for a, b in edges for c, d in edges)
        assert kemeny.score(profile, ranks).distance == 2 * crossings


def test_a_connectome_has_an_arc_for_two_synapses_or_more(file):
    profile = files.read_connectome(file(",7,5,9,4\n7,3,2,1,0\n5,0,0,4,0\n9,5,0,0,0\n4,1,0,0,0\n"))
    assert profile.items == ("5", "7", "9")
    assert kemeny.solve(profile).feedback_arcs == [(7, 5, 2)]


def test_refreshing_gives_a_ranking_to_an_entry_without_one(tmp_path):
    good, path = instances.entry("example"), tmp_path / "manifest.json"
    write_manifest(path, [replace(good, ranks=None, lower_bound=0)])
    ((_, new),) = refresh(path, [good.name], time_limit=60)
    assert kemeny.score(instances.load(good), new.ranks).distance == new.lower_bound == 68


def test_at_least_thirty_ship():
    bundled = [entry for entry in instances.entries() if entry.bundled]
    assert len(bundled) >= 30
    assert {kind for entry in bundled for kind in entry.kind} == {"ties", "incomplete", "weighted"}


def test_the_recipes_still_make_the_files_that_ship():
    assert survey().encode() == (FOLDER / "generated/survey.csv").read_bytes()
    for name, profile, options in recipes():
        entry = instances.entry(name)
        assert hashlib.sha256(table(profile).encode()).hexdigest() == entry.sha256
        assert options.items() <= entry.options.items()


def test_an_instances_options_are_only_defaults():
    profile = instances.load("napoles-table-1")
    assert (kemeny.solve(profile).unranked, kemeny.solve(profile).ties) == ("last", False)
    assert kemeny.solve(profile, unranked="ignore").unranked == "ignore"
    assert kemeny.solve(instances.load("albano-plaia-table-10"), weights=[1, 1, 1]).distance == 4


def test_a_changed_file_is_noticed():
    with pytest.raises(kemeny.KemenyError, match="checksum"):
        instances.load(replace(instances.entry("example"), sha256="0" * 64))


def test_refreshing_only_improves(tmp_path):
    good, path = instances.entry("uniform-60"), tmp_path / "manifest.json"
    ranks = list(range(1, 61))
    poor = replace(
        good,
        ranks=ranks,
        distance=kemeny.score(instances.load(good), ranks).distance,
        lower_bound=0,
    )
    write_manifest(path, [good])
    assert list(refresh(path, [good.name], time_limit=0)) == [(good, good)]
    write_manifest(path, [poor])
    list(refresh(path, [good.name], time_limit=60))
    (better,) = read_manifest(path)
    assert better.distance == better.lower_bound == good.distance


def archive():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        zipped.writestr(zipfile.ZipInfo("set/example.txt"), (FOLDER / "example.txt").read_bytes())
    return buffer.getvalue()


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """The example as an instance on a loopback server, whose path says how it misbehaves."""
    content = (FOLDER / "example.txt").read_bytes()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if self.path == "/gone" else 200)
            whole = archive() if self.path == "/set.zip" else content
            self.send_header("Content-Length", str(len(whole)))
            self.end_headers()
            self.wfile.write({"/wrong": whole[::-1], "/cut": whole[:40]}.get(self.path, whole))

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("KEMENY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KEMENY_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def stop():
        server.shutdown()
        server.server_close()

    def entry(path):
        return replace(
            instances.entry("example"), url=f"http://127.0.0.1:{server.server_port}/{path}"
        )

    yield entry, stop
    stop()


def test_a_file_is_taken_from_its_archive_again_if_it_is_damaged(remote, tmp_path):
    entry, stop = remote
    where = {"sha256": hashlib.sha256(archive()).hexdigest(), "folder": "set/"}
    zipped = replace(entry("set.zip"), archive=where)
    assert instances.load(zipped).judges == 9
    stop()
    (tmp_path / "cache/example.txt").write_text("A > B")
    assert instances.load(zipped).judges == 9


def test_a_fetched_file_is_cached(remote):
    entry, stop = remote
    assert instances.load(entry("whole")).judges == 9
    stop()
    assert instances.load(entry("whole")).judges == 9


@pytest.mark.parametrize(
    ("path", "cause"),
    [("wrong", "checksum"), ("cut", "failed"), ("gone", "failed"), ("offline", "failed")],
)
def test_a_failed_fetch_says_where_to_put_the_file(remote, tmp_path, path, cause):
    entry, stop = remote
    if path == "offline":
        stop()
    with pytest.raises(
        kemeny.KemenyError, match=rf"example.txt.*{cause}.*cache.example.txt.*KEMENY_DATA"
    ):
        instances.load(entry(path))
    assert not list((tmp_path / "cache").iterdir())
    (tmp_path / "data").mkdir()
    shutil.copy(FOLDER / "example.txt", tmp_path / "data")
    assert files.locate(entry(path)) == tmp_path / "data/example.txt"
