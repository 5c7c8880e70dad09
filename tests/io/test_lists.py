"""Lists as people type them, lists for each query, and results that are times or discards."""

import pytest

import kemeny
from kemeny import KemenyError, KemenyWarning
from kemeny.io import read_each
from tests.io.test_guesses import inspected
from tests.io.test_validation import hints, refusal

LISTS = {"Ann": ["tea", "milk", "gin"], "Bo": ["milk", "tea", "gin"], "Cy": ["gin", "tea"]}
ORDERS = [" > ".join(names) for names in LISTS.values()]
PER_QUERY = {"per": "query", "items_in_rows": True, "layout": "orders"}


@pytest.mark.parametrize(
    ("title", "bullet", "between"),
    [
        ("", "", "\n\n"),
        ("", "", "\n---\n"),
        ("{}:\n", "", "\n"),
        ("{}:\n# as of May\n", "- ", "\n\n\n"),
        ("## {}\n\n", "* ", "\n\n"),
    ],
)
def test_lists_one_under_another(cli, file, title, bullet, between):
    lists = (title.format(j) + "\n".join(bullet + n for n in names) for j, names in LISTS.items())
    path = file(between.join(lists), "lists.txt")
    assert cli("inspect", path, "--json").json["first"] == ORDERS
    assert not title or kemeny.read(path).judge_names() == list(LISTS)


def test_a_first_line_that_no_list_has_further_down_may_be_a_judge(file):
    path = file("TP53\nMYC\nKRAS = ALK\n\nEGFR\nKRAS\nALK\nMYC\n", "genes.txt")
    assert hints(refusal(path)) == ["names=1", "header=False"]
    assert len(kemeny.read(path, header=False).items) == 5
    profile = kemeny.read(path, names=1)
    assert (profile.judge_names(), profile.levels[0].tolist()) == (["TP53", "EGFR"], [2, 2, 1])


@pytest.mark.parametrize(
    "content",
    [
        "Ann\n\ntea\ngin\n\nBo\n\ngin\ntea\n\nCy\n\ngin\ntea\n",
        "Ann:\n1 tea\n2 gin\n\nBo:\n1 tea\n2 gin\n\nCy:\n1 gin\n2 tea\n",
        "12 voters:\ntea\ngin\n\n3 voters:\ngin\ntea\n",
        "Drink\ntea\ngin\n\ngin\ntea\n",
    ],
    ids=["judges apart", "numbered", "counted", "headed"],
)
def test_stacked_lists_rank_no_title_or_number(file, content):
    with pytest.raises(KemenyError):
        kemeny.read(file(content, "lists.txt"))


@pytest.mark.parametrize("mark", [" ", ", "])
def test_a_table_with_an_empty_line_is_no_stack_of_lists(file, mark):
    rows = ["winner loser", "tea gin", "gin rum", "", "tea gin", "gin rum", "rum gin"]
    assert kemeny.read(file("\n".join(rows).replace(" ", mark))).items == ("gin", "rum", "tea")


@pytest.mark.parametrize(
    "content",
    [
        "query,rank,bm25,dense\nq1,1,a,b\nq2,1,x,y\nq1,2,b,c\nq2,2,y,x\nq1,3,c,a\n",
        'query,bm25,dense\nq1,"a, b, c","b, c, a"\nq2,"x, y","y, x"\n',
    ],
    ids=["down", "cells"],
)
def test_each_query_has_a_list_in_each_column(cli, file, content):
    found = inspected(cli, path := file(content))
    assert found["first"] == ["a > b > c", "b > c > a", "x > y"]
    parts = read_each(path, **PER_QUERY)
    assert (parts["q2"].items, parts["q2"].judge_names()) == (("x", "y"), ["bm25", "dense"])


def test_a_querys_rows_must_be_in_order_and_queries_are_not_pooled(file):
    path = file("query,rank,bm25,dense\nq1,2,a,b\nq1,1,b,a\nq2,1,x,y\nq2,2,y,x\n")
    with pytest.raises(KemenyError, match="does not count down the rows"):
        read_each(path, **PER_QUERY)
    with pytest.warns(KemenyWarning, match="answer several queries"):
        kemeny.read(path, items_in_rows=True, layout="orders", columns="3-4")


def test_a_query_is_named_on_every_row(file):
    with pytest.raises(KemenyError, match=r"row 3, column 1 .* is empty"):
        read_each(file("query,bm25,dense\nq1,a,b\n,b,a\nq2,x,y\n,y,x\n"), **PER_QUERY)


def test_searches_side_by_side_are_no_games(cli, file):
    rows = (f"q{q},{k},d{q}{k},{9 - k},d{q}{4 - k},0.{9 - k}" for q in (1, 2) for k in (1, 2, 3))
    path = file("\n".join(["query,rank,bm25_doc,bm25_score,dense_doc,dense_score", *rows]))
    assert inspected(cli, path)["first"][:2] == ["d11 > d12 > d13", "d13 > d12 > d11"]


def test_letor_lines_are_a_table_without_their_labels(file):
    lines = ["2 qid:7 1:9 2:NULL #docid = D1 inc = 1", "0 qid:7 1:5 2:1 # D2", "1 qid:7 2:3 #D3"]
    part = read_each(file("\n".join(lines)), "qid", items_in_rows=True, best="high")["7"]
    assert (part.items, part.levels.tolist()) == (("D1", "D2", "D3"), [[1, 2, 3], [0, 2, 1]])


@pytest.mark.parametrize(
    "content",
    [
        "Driver,Spa,Imola\nAnn,1:03.4,59.9\nBo,1:03.04,1:00.1\nCy,10:01.0,1:00.0\n",
        "race,runner,time\nA,Ann,1:00:00\nA,Bo,59:59\nA,Cy,1:00:01\n"
        "B,Ann,2:10:00\nB,Bo,10:00:00\nB,Cy,2:11:00\n",
    ],
    ids=["wide", "long"],
)
def test_the_least_time_is_best(cli, file, content):
    assert inspected(cli, file(content))["first"] == ["Bo > Ann > Cy", "Ann > Cy > Bo"]


def test_times_are_neither_dropped_nor_mixed_with_gaps(file):
    board = {"items_in_rows": True, "best": "low"}
    path = file("Name,50 m,60 m,100 m\nAnn,28.1,33.0,1:02.1\nBo,27.5,34.2,1:03.0\n")
    assert hints(refusal(path, **board))[0] == 'columns="2-4"'
    path = file("Name,Spa,Imola\nAnn,1:31:44.7,+2.5\nBo,+22.4,1:20:00.1\n")
    assert "is a gap among times" in refusal(path, **board)


def test_a_time_of_day_is_no_score(file):
    profile = kemeny.read(file("a,b,Sent\n1,5,14:29:21\n4,2,15:00:03\n"), best="high")
    assert profile.items == ("a", "b")


def test_a_discarded_race_counts_and_no_hint_ranks_by_the_total(cli, file):
    path = file(
        "Rank,Helm,R1,R2,R3,Total,Nett\n1st,Ann,1.0,(3.0),1.0,5,2\n2nd,Bo,2.0,1.0,(5.0 DNC),8,3\n"
        "3rd,Cy,(3.0),2.0,2.0,7,4\n4th,Di,(DSQ-5),5.0 RET,3.0,13,8\n"
    )
    orders = ["Ann > Bo > Cy > Di", "Bo > Cy > Ann > Di", "Ann > Cy > Di > Bo"]
    assert ((found := inspected(cli, path))["judges"], found["first"]) == (3, orders)
    with pytest.warns(KemenyWarning, match="count as they stand"):
        kemeny.read(path, items_in_rows=True, best="low", columns="3-5")


def test_blt_closes_all_its_ballots_or_none(file):
    text = '3 1\n4 2 1{}\n3 3\n0\n"a"\n"b"\n"c"\n"Title"\n'
    assert kemeny.read(file(text.format(""), "x.blt")).levels.tolist() == [[2, 1, 0], [0, 0, 1]]
    assert "line 3" in refusal(file(text.format(" 0"), "x.blt"))


def test_titles_bullets_and_codes_as_people_type_them(cli, file):
    path = file("## Ann\n- EU\n- NA\n## Bo\n-NA\n-EU\n\n## Cy\n+ NA\n+ EU\n", "lists.md")
    assert cli("inspect", path, "--json").json["first"] == ["EU > NA", "NA > EU", "NA > EU"]
    gap = file("Ann:\na\nb\n\nc\nd\n\nBo:\nb\na\nd\nc\n", "lists.txt")
    assert "line 5: this list has no title" in refusal(gap)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("9:30 > 14:15 > 8:00\n14:15 > 9:30 > 8:00\n", {}),
        ("a,b,c\n" + "9:30,14:15,8:00\n8:00,9:30,14:15\n" * 4, {}),
        ("Slot,Ann,Bo\n9:30,1,2\n14:15,2,1\n8:00,3,3\n", {"items_in_rows": True}),
    ],
)
def test_times_of_day_may_be_the_items(file, content, options):
    assert set(kemeny.read(file(content), **options).items) == {"9:30", "14:15", "8:00"}
