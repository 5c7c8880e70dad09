import http.server
import shutil
import threading
from dataclasses import replace

import pytest

import kemeny
from instances.recipes import recipes
from kemeny import instances
from kemeny.instances import files
from kemeny.instances.manifest import FOLDER
from kemeny.instances.refresh import refresh
from kemeny.instances.storage import read_manifest, write_manifest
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


def test_at_least_thirty_ship():
    bundled = [entry for entry in instances.entries() if entry.bundled]
    assert len(bundled) >= 30
    assert {kind for entry in bundled for kind in entry.kind} == {"ties", "incomplete", "weighted"}


def test_the_recipes_still_make_the_files_that_ship():
    for name, profile, options in recipes():
        shipped = instances.load(name)
        assert (shipped.levels == profile.levels).all()
        assert options.items() <= shipped.defaults.items()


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


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """The example as an instance on a loopback server, whose path says how it misbehaves."""
    content = (FOLDER / "example.txt").read_bytes()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(
                {"/wrong": content[::-1], "/cut": content[:40]}.get(self.path, content)
            )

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
