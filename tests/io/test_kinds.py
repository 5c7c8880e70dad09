"""Kinds of source that a reader could take for something else."""

import re
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import pandas as pd
import polars as pl
import pytest

import kemeny
from kemeny import KemenyError, KemenyWarning, measures
from kemeny.io.reader import inspect
from kemeny.utils.limits import MAX_ITEMS

INPUTS = Path(__file__).parent / "inputs"
BOARD = "Model,Size,Maths,Law\nm,S,90,10\nm,L,50,20\nn,S,10,30\n"
BY_BOTH = {"items_in_rows": True, "best": "high", "names": "Model,Size"}


def first(source, **hints):
    return inspect(source, hints).to_dict()["first"]


@pytest.mark.parametrize(
    ("content", "hints", "orders"),
    [
        ('"a" "b c" "d"\n"x" 1 2 3\n"y" 3 NA 1\n', {}, ["a > b c > d", "d > a"]),
        ("```csv\na,b\n1,2\n```\n", {}, ["a > b"]),
        ("a > b * 2\rb > a\r", {}, ["a > b", "b > a"]),
        ("Ann: a > b\nBo: b = a\n", {}, ["a > b", "a = b"]),
        ("3: a/1, [b, c]/5, d/1 # rated\n1: d/3>a/3\n", {}, ["b, c > a = d", "d > a"]),
        ("x, y || a > b ^2 * 3 # why\nb = a\n", {}, ["a > b", "a = b"]),
        (
            "HLA-B*27 > HLA-B*57\nHLA-B*57 > HLA-B*27\n",
            {},
            ["HLA-B*27 > HLA-B*57", "HLA-B*57 > HLA-B*27"],
        ),
        (
            "Alien: Covenant > Covenant\nCovenant > Up\n",
            {},
            ["Alien: Covenant > Covenant", "Covenant > Up"],
        ),
        (
            '2,1,\n3,2,1,\n1,1,\n"Candidate 1","a","Red",\n"Candidate 2","b","Blue",\n"Ward",',
            {},
            ["b > a", "a"],
        ),
        ("# ALTERNATIVE NAME 0: a\n# ALTERNATIVE NAME 1: b\n2: 1,0\n", {}, ["b > a"]),
        ("1st,2nd\nT1,T2\nT2,T1\n", {}, ["T1 > T2", "T2 > T1"]),
        ("Age,a,b,c\n18-24,1,=2,=2\n65+,3,2,1\n", {}, ["a > b = c", "c > b > a"]),
        (
            "Q,Rank,Likes\n1,a;b;c,x;y\n2,c;a;b,x;y;z\n3,b;a;c,y;z\n",
            {"delimiter": ","},
            ["a > b > c", "c > a > b", "b > a > c"],
        ),
        (
            "# Results\n\n| Model | x |\n|:--|--:|\n"
            "| [**a**](http://a) | 1.5* |\n| `b` | **2** |\n\nNotes.\n",
            {"items_in_rows": True, "best": "high"},
            ["b > a"],
        ),
        (BOARD, BY_BOTH, ["m / S > m / L > n / S", "n / S > m / L > m / S"]),
        ("Task,a,b\nacc,9,8\nerr,1,2\n", {"lower_is_better": "e*"}, ["a > b", "a > b"]),
        (
            "task,model,score\nacc,a,9\nacc,b,8\nerr,a,1\nerr,b,2\n",
            {"lower_is_better": "err"},
            ["a > b", "a > b"],
        ),
        (
            "year,judge,item,rank\n1,x,a,1\n1,x,b,2\n2,x,a,2\n2,x,b,1\n",
            {"layout": "long", "columns": "1-4"},
            ["a > b", "b > a"],
        ),
    ],
)
def test_the_first_judges(file, content, hints, orders):
    assert first(file(content), **hints) == orders


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1st,2nd\na,b\nb,a\na/b,c\na,c\n", '"a/b" joins two other names'),
        ("1st,2nd\na,b\nb,under\nb,a\n", r"missing=\['under'\]"),
        ("a > b > c\nb > a > c*5\n", "with a count or a label on it"),
        ("1st,2nd\na,b\nc,d\ne,f\n", "seen only once"),
        ("a > b > c,3\nb > a > c,2\n", "Write a count"),
        ("a > b, c\nb > c > a\n", '"b, c" joins two'),
        ("ann\ta > b\nbob\tb > a\ncy\ta > b\n", "header=False"),
        ("1st,2nd,Anzahl\na,b,30\nb,a,2\n", 'counts="Anzahl"'),
        ("Thuis,Uit,Zege\na,b,links\nb,c,rechts\na,c,links\n", "may bear on the ranking"),
        ("1st,2nd\na,\nb,\n", "nothing is compared"),
        ("a,b,c\n1,2,9\n2,9,1\n1,9,9\n", r"missing=\['9'\]"),
        ("a,b,c,d,e,f\n" + "1,1,4,4,4,2\n1,4,4,1,4,4\n" * 3, "may be ratings"),
        (",a,b,c,d\na,,1,2,3\nb,1,,3,2\nc,1,2,,3\nd,3,2,1,\n", "each is also a ranking"),
        ("id,Likes\n1,x;y\n2,x;y;z\n3,y;z\n4,x\n5,x;z\n", "ticked boxes"),
        (
            "year,judge,item,rank\n1,x,a,1\n1,x,b,2\n2,x,a,2\n2,x,b,1\n",
            'columns="year,judge,item,rank"',
        ),
    ],
)
def test_doubts(file, content, cause):
    with pytest.raises(KemenyError, match=cause) as refusal:
        kemeny.read(file(content))
    assert not re.search(r"--\w", str(refusal.value))


def test_a_stated_layout_turns_a_doubt_into_a_warning(file):
    with pytest.warns(KemenyWarning, match="seen only once"):
        assert kemeny.read(file("1st,2nd\na,b\nc,d\ne,f\n"), layout="orders").judges == 3


def test_a_remedy_that_would_fail_is_not_suggested(file):
    with pytest.raises(KemenyError, match=r"duplicate.*\n  duplicates="):
        kemeny.read(file("a,b,a\n1,2,3\n"))
    with pytest.raises(KemenyError, match=r"unranked, then no judge") as refusal:
        kemeny.read(file("a,b,c\n1,x,\n,1,\n1,,\n,1,\n,,1\n"))
    assert "missing=" not in str(refusal.value)


def test_condorcet_parameters(file):
    votes = (
        "#/Candidates: a; b; c\n#/Implicit Ranking: true\n#/Weight allowed: {}\nb > z > a ^2 * 3\n"
    )
    profile = kemeny.read(file(votes.format("true")))
    assert (profile.items, profile.levels.tolist()) == (("a", "b", "c"), [[2, 1, 0]])
    assert (profile.counts.tolist(), profile.weights.tolist()) == ([3], [2])
    assert str(kemeny.solve(profile).ranking) == "b > a > c"
    assert kemeny.read(file(votes.format("false"))).weights.tolist() == [1]


def test_judge_weights_by_name(file):
    board = file(BOARD)
    with pytest.raises(KemenyError, match='names="Model,Size"'):
        kemeny.read(board, items_in_rows=True, best="high")
    for given in ("maths=2.5", {"Maths": 2.5}, file("task,weight\nMaths,2.5\n", "weights.csv")):
        assert kemeny.read(board, **BY_BOTH, judge_weights=given).weights.tolist() == [2.5, 1]
    for given, cause in (
        ("Art=2", 'unknown judge: "Art"'),
        ("Law=-1", "negative"),
        ("Law=", "numbers"),
    ):
        with pytest.raises(KemenyError, match=cause):
            kemeny.read(board, **BY_BOTH, judge_weights=given)
    odd = file("Who,a,b,w=1\nx,1,2,7\n")
    assert kemeny.read(odd, judge_weights="w=1").weights.tolist() == [7]


def test_previews_and_spam_are_left_out_and_counted():
    profile = kemeny.read(INPUTS / "qualtrics-preview.csv")
    assert (profile.judges, "6 rows of preview or spam" in profile.reading) == (14, True)


def test_a_display_order_is_not_the_ranking():
    assert (
        first(INPUTS / "display-order-a.csv", missing=-99, columns="Q*")[0]
        == "Quality > Price > Speed"
    )


def test_a_long_count_is_a_count(file):
    assert kemeny.read(INPUTS / "count16.txt").counts.tolist() == [10**15, 2]
    with pytest.raises(KemenyError, match=r"below 2\^53"):
        kemeny.read(file(f"{10**30}: a > b\nb > a\n"))


def test_a_far_cell_and_too_many_columns_are_refused(file):
    with pytest.raises(KemenyError, match="Z1048576"):
        kemeny.read(INPUTS / "far3.xlsx")
    with pytest.raises(KemenyError, match=f"limit of {MAX_ITEMS:,}"):
        kemeny.read(file("a," * 50_000 + "a\n" + "1," * 50_000 + "1\n"), delimiter=",")


def test_real_lists_down_the_columns(data):
    path = data / "lists/cell-cycle.csv"
    assert str(kemeny.read(path, items_in_rows=True, layout="orders")) == "12 judges × 2,372 items"
    assert str(kemeny.read(path)) == "12 judges × 2,372 items"


def test_preflib_has_every_line_of_its_header(tmp_path):
    kemeny.write(kemeny.Profile.from_orders(["a > b"]), tmp_path / "out.soc")
    assert re.findall("# ([A-Z ]+):", (tmp_path / "out.soc").read_text()) == [
        *("FILE NAME", "TITLE", "DESCRIPTION", "DATA TYPE", "MODIFICATION TYPE", "RELATES TO"),
        *("RELATED FILES", "PUBLICATION DATE", "MODIFICATION DATE", "NUMBER ALTERNATIVES"),
        *("NUMBER VOTERS", "NUMBER UNIQUE ORDERS"),
    ]


def test_graphs():
    graph = nx.MultiDiGraph([("c", "b"), ("b", "a"), ("b", "a"), ("a", "a")])
    graph.add_edge("a", "c", weight=0.5)
    assert kemeny.read(graph).wins.tolist() == [[0, 1, 0], [0, 0, 2], [0.5, 0, 0]]
    result = kemeny.solve(graph, ties=False)
    assert (str(result.ranking), result.distance) == ("c > b > a", 1)
    for bad, cause in ((nx.Graph(graph), "undirected"), (nx.DiGraph(), "no arc")):
        with pytest.raises(KemenyError, match=cause):
            kemeny.solve(bad)


def test_other_packages_profiles():
    names = {"candidates": [0, 1, 2], "cmap": dict(enumerate("abc"))}
    tied = [SimpleNamespace(rmap={2: 1, 0: 2, 1: 2}), SimpleNamespace(rmap={0: 1, 1: 5})]
    counts = {((3,), (1, 2)): 4, ((1,), (2,)): 1}
    for given, levels in (
        (
            SimpleNamespace(rankings_counts=([[2, 0, 1], [0, 1, 2]], [4, 1]), **names),
            [[2, 3, 1], [1, 2, 3]],
        ),
        (SimpleNamespace(rankings_counts=(tied, [4, 1]), **names), [[2, 2, 1], [1, 2, 0]]),
        (
            SimpleNamespace(
                preferences=[*counts],
                multiplicity=counts,
                alternatives_name=dict(enumerate("abc", 1)),
            ),
            [[2, 2, 1], [1, 2, 0]],
        ),
    ):
        profile = kemeny.solve(given).profile
        assert (profile.items, profile.counts.tolist()) == (("a", "b", "c"), [4, 1])
        assert profile.levels.tolist() == levels


@pytest.mark.parametrize("values", [[0.9, 0.5, 0.1], [90, 70, 40], [2, 1, 0]])
def test_a_series_of_scores_is_not_taken_for_ranks(values):
    scores = pd.Series(values, index=list("abc"))
    for use in (
        lambda ranking: kemeny.score(["a > b > c"], ranking).distance,
        lambda ranking: measures.kemeny_distance("a > b > c", ranking),
    ):
        with pytest.raises(KemenyError, match=r"rank\(ascending=False\)"):
            use(scores)
        assert use(scores.rank(ascending=False)) == 0
    with pytest.raises(KemenyError, match="descending=True"):
        kemeny.score(["a > b > c"], pl.Series(values))
