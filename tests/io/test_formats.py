"""Runs, graphs, pages and workbooks: the kind of data in each, and a profile for each value."""

import gzip
import json
import sys

import pandas as pd
import pytest
import scipy.sparse

import kemeny
from kemeny import KemenyError, KemenyWarning, Ranking
from kemeny.io import read_each
from kemeny.io.writer import trec_run
from kemeny.problem.defaults import known_rules

RUN = "q1 Q0 aB 1 9.5 {0}\nq1 Q0 Ab 2 7 {0}\nq2 Q0 z 0 1e-3 {0}\nq2 Q0 y 1 2 {0}\n"
CYCLE = "".join(f"{node} {(node + 1) % 12}\n" for node in range(12))


def test_runs_give_a_profile_for_each_query(file):
    paths = [file(RUN.format("x"), "one.txt"), file(gzip.compress(RUN.format("x").encode()), "b")]
    found = read_each(paths)
    assert {query: one.items for query, one in found.items()} == {
        "q1": ("Ab", "aB"),
        "q2": ("y", "z"),
    }
    assert found["q2"].levels.tolist() == [[1, 2], [1, 2]]
    assert (found["q1"].kind, len(set(found["q1"].judge_names()))) == ("ballots", 2)
    with pytest.raises(KemenyError, match=r"2 queries.*solve_many.*read_each"):
        kemeny.read(paths)


def test_a_run_that_is_written_reads_back(file):
    rankings = {"q": Ranking.from_order("b > a = c"), "r": Ranking.from_order("z > y")}
    found = read_each(file(trec_run(rankings), "fused.run"))
    assert [one.levels.tolist() for one in found.values()] == [[[2, 1, 3]], [[2, 1]]]
    with pytest.raises(KemenyError, match='"a b"'):
        trec_run({"q": Ranking.from_order(["a b", "c"])})


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("g,a,b,c\nu,1,2,\nv,,2,1\nu,1,2,\n", {}),
        ("g,1st,2nd\nu,a,b\nv,c,b\nu,a,b\n", {}),
        ("g,winner,loser\nu,a,b\nv,c,b\nu,a,b\n", {}),
        ("g,system,doc,rank\nu,s,a,1\nu,s,b,2\nv,s,c,1\nv,s,b,2\nu,t,a,1\nu,t,b,2\n", {}),
        ("g,Model,x\nu,a,9\nu,b,7\nv,b,1\nv,c,5\n", {"items_in_rows": True, "best": "high"}),
    ],
)
def test_each_value_has_its_own_rows_and_items(file, content, options):
    found = read_each(file(content), "g", **options)
    assert {value: one.items for value, one in found.items()} == {"u": ("a", "b"), "v": ("b", "c")}
    assert [one.levels[0].tolist() for one in found.values()] == [[1, 2], [2, 1]]


def test_without_a_column_there_is_one_profile(file):
    assert list(read_each(file("a > b\n"))) == [""]
    with pytest.raises(KemenyError, match='no column "g"'):
        read_each(file("a > b\n"), "g")


def test_scored_lists_run_as_they_are_sorted_or_as_the_user_says(file):
    falling, mixed = [["a", 0.9], ["b", 0.5], ["c", 0.5]], [["b", 2], ["a", 1], ["c", 3]]
    assert kemeny.solve([falling]).profile.levels.tolist() == [[1, 2, 2]]
    path = file(json.dumps([falling, mixed]), "lists.json")
    with pytest.raises(KemenyError, match='best="high"'):
        kemeny.read(path)
    assert kemeny.read(path, best="low").levels.tolist() == [[2, 1, 1], [1, 2, 3]]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CYCLE, {}),
        (CYCLE.replace(" ", ",").replace("\n", "\r\n"), {}),
        ("# Nodes: 12\n" + CYCLE.replace("\n", "\t1\n"), {}),
        ("source,target,weight\n" + CYCLE.replace(" ", ",").replace("\n", ",1\n"), {}),
        ("c a ring\np sp 12 12\n" + "".join(f"a {arc} 1 30\n" for arc in CYCLE.splitlines()), {}),
        (CYCLE.replace("\n", " 1\n"), {"header": False, "layout": "pairwise"}),
        ("from to\n" + "".join(f"n{arc.replace(' ', ' n')}\n" for arc in CYCLE.splitlines()), {}),
    ],
)
def test_lists_of_arcs(file, content, options):
    profile = kemeny.read(file(content, "graph.txt"), **options)
    nodes = [int(name.strip("n")) for name in profile.items]
    found = {(nodes[u], nodes[v], weight) for u, v, weight in zip(*profile.arcs, strict=True)}
    assert (found, profile.kind) == ({(u, (u + 1) % 12, 1) for u in range(12)}, "pairwise")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# Undirected graph\n" + CYCLE, "undirected"),
        ("p edge 2 1\ne 1 2\n", "no arcs"),
        ("p sp 2 1\na 1 3 1\n", "not one of the 2 nodes"),
        ("p sp 2 1\na 1 2 -1\n", "negative"),
        ("p sp 9000000000 1\na 1 2 1\n", "limit"),
        (b"%PDF-1.7\n", "a PDF document"),
        (gzip.compress(CYCLE.encode(), mtime=0)[:-9], "cannot be read"),
        ("<html><p>Hello</p></html>", "0 HTML tables"),
    ],
)
def test_what_is_no_ranking_is_named(file, content, cause):
    with pytest.raises(KemenyError, match=cause):
        kemeny.read(file(content))


def test_large_logs_and_graphs_are_stored_by_their_arcs(file, tmp_path):
    games = "".join(f"p{at},p{at + 1},{at % 3},1\n" for at in range(31_000))
    log = kemeny.read(file("home,away,home_goals,away_goals\n" + games))
    assert (log.sparse, len(log.items), log.judges) == (True, 31_001, 31_000)
    graph = kemeny.read(scipy.sparse.eye_array(31_000, k=1).tocsr())
    kemeny.write(graph, tmp_path / "graph.csv")
    assert kemeny.read(tmp_path / "graph.csv").comparisons == graph.comparisons == 30_999


def test_a_page_with_merged_cells_and_several_tables(file):
    page = (
        "<html><table><tr><td>Menu</table><table><tr><th>Voter<th>Item<th>Rank"
        "<tr><td rowspan=2>u<td>a<td>2<tr><td><b>b</b><td>1"
        "<tr><td rowspan=2>v<td>a<td>1<tr><td>b<td>2</table>"
    )
    with pytest.raises(KemenyError, match=r'2 HTML tables.*\n  sheet="2"'):
        kemeny.read(file(page))
    assert kemeny.read(file(page), sheet=2).levels.tolist() == [[2, 1], [1, 2]]


@pytest.mark.parametrize("ranked", [True, False])
def test_a_sheet_for_each_judge(tmp_path, ranked):
    with pd.ExcelWriter(path := tmp_path / "panel.xlsx") as book:
        pd.DataFrame({"Notes": ["Fill in your sheet"], "By": ["May"]}).to_excel(book, index=False)
        for judge, order in {"Ann": "abc", "Bo": "bac", "Cy": "bca"}.items():
            columns = (
                {"Entry": list(order), "Rank": [1, 2, 3]} if ranked else {"Entry": list(order)}
            )
            pd.DataFrame(columns).to_excel(book, sheet_name=judge, index=False)
    profile = kemeny.read(path, sheet="all")
    assert profile.judge_names() == ["Ann", "Bo", "Cy"]
    assert profile.levels.tolist() == [[1, 2, 3], [2, 1, 3], [3, 1, 2]]


def test_no_judge_is_lost_for_a_sheet_that_is_laid_out_a_little_differently(tmp_path):
    sheets = {
        "Ann": [["Entry", "Rank"], ["a", 1], ["b", 2]],
        "Bo": [["Entry", "Rank"], ["a", 1], ["b", 2], ["Total", 3]],
        "Cy": [
            ["My votes", "in May", "final"],
            ["RANK", "Why", "entry "],
            [1, "", "b"],
            [2, "", "a"],
        ],
        "Notes": [["Ask Di"]],
    }
    with pd.ExcelWriter(path := tmp_path / "votes.xlsx") as book:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, index=False, header=False)
    profile = kemeny.read(path, sheet="all")
    assert profile.judge_names() == ["Ann", "Bo", "Cy"]
    assert 'their last rows, "Total", skipped' in profile.reading
    assert profile.levels.tolist() == [[1, 2], [1, 2], [2, 1]]
    assert 'without "Notes"' in profile.reading


def test_parquet_names_its_extra(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(KemenyError, match=r"Parquet.*kemeny\[parquet\]"):
        kemeny.read(file(b"PAR1"))


def test_a_wrong_encoding_is_refused(file):
    for encoding in ("utf-8", "klingon"):
        with pytest.raises(KemenyError, match=f'not text in "{encoding}"'):
            kemeny.read(file("é > a\n".encode("cp1252")), encoding=encoding)


@pytest.mark.parametrize(
    ("content", "options", "kind"),
    [
        ("1st,2nd\na,b\nc,a\n", {}, "rankings"),
        ("First choice,Second choice\na,b\nc,a\n", {}, "ballots"),
        ("rank1,rank2\na,b\nc,undervote\n", {}, "ballots"),
        ("a,b,c\n1st choice,2nd choice,\n,2nd choice,1st choice\n", {}, "ballots"),
        ('3 1\n2 1 2 0\n1 3 0\n0\n"a"\n"b"\n"c"\n"T"\n', {}, "ballots"),
        ("#/Implicit Ranking: false\na > b\nc > a\n", {}, "ballots"),
        ("#/Candidates: a; b; c\na > b\n", {}, "ballots"),
        ("a,b,c\n.5,.2,\n.1,.1,.3\n", {"best": "high"}, "scores"),
        ("task,model,score\nu,a,3\nu,b,2\nv,a,1\nv,c,5\n", {}, "scores"),
        ("home,away,winner\na,b,a\nb,c,draw\n", {}, "matches"),
        ("winner,loser\na,b\nb,c\n", {}, "matches"),
        ("winner,loser\na,b\nb,c\n", {"layout": "pairwise"}, "pairwise"),
        (",a,b\na,0,3\nb,1,0\n", {}, "pairwise"),
    ],
)
def test_the_kind_of_data_and_its_rules_survive_conversion(file, tmp_path, content, options, kind):
    profile = kemeny.read(file(content), **options)
    kemeny.write(profile, tmp_path / "out.csv")
    again = kemeny.read(tmp_path / "out.csv")
    assert (profile.kind, again.kind, again.items) == (kind, kind, profile.items)
    assert (known_rules(again), again.defaults) == (known_rules(profile), profile.defaults)


def test_preflib_says_that_it_loses_the_rule(file, tmp_path):
    ballots = kemeny.read(file("First choice,Second choice\na,b\nc,a\n"))
    with pytest.warns(KemenyWarning, match='unranked="below"'):
        kemeny.write(ballots, tmp_path / "out.soi")


def test_runs_may_be_json(file):
    runs = [
        file('{"q": {"a": 0.2, "b": 0.9}, "r": {"c": 1}}', "dense.json"),
        file('{"q": ["a", "b"], "r": []}', "engine.json"),
        file("q Q0 b 1 7 bm25\nq Q0 a 2 5 bm25\n", "bm25.run"),
    ]
    found = read_each(runs)
    assert found["q"].labels.tolist() == ["dense", "engine", "bm25"]
    assert found["q"].ranks.tolist() == [[2, 1], [1, 2], [2, 1]]
    assert found["r"].items == ("c",)
    with pytest.raises(KemenyError, match=r"other\.json: expected a run"):
        read_each([runs[0], file('{"q": 3}', "other.json")])


def test_the_limit_on_comparisons_holds_for_each_query_and_not_for_their_sum(file, monkeypatch):
    monkeypatch.setattr("kemeny.utils.limits.MAX_ITEMS", 10)
    monkeypatch.setattr("kemeny.utils.limits.MAX_ARCS", 20)
    lines = (f"q{q} Q0 d{q}-{at} {at} {9 - at} s\n" for q in range(4) for at in range(5))
    found = read_each(file("".join(lines), "s.run"))
    assert [profile.comparisons for profile in found.values()] == [10] * 4
