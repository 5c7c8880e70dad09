"""The same five ballots in every layout and container, and everything that must be refused."""

import gzip
import io
import json

import pandas as pd
import polars as pl
import pytest
import xlwt

import kemeny
from kemeny import KemenyError
from kemeny.utils.limits import MAX_ITEMS
from kemeny.utils.spelling import as_flags
from tests.oracle import answers

ITEMS = ("Apple", "Café", "Pear")
LEVELS = [[1, 2, 3], [2, 1, 3], [1, 2, 2], [2, 0, 1], [1, 2, 3]]
RANKS = "Apple,Café,Pear\n1,2,3\n2,1,3\n1,2,2\n2,,1\n1,2,3\n"
ORDERS = [
    "Apple > Café > Pear",
    "Café > Apple > Pear",
    "Apple > Café = Pear",
    "Pear > Apple",
    "Apple>Café>Pear",
]
BODY = RANKS.splitlines()[1:]


def with_header(header, row):
    return header + "\n" + "".join(row.format(at, cells) + "\n" for at, cells in enumerate(BODY, 1))


SHAPES = {
    "ranks": (RANKS, {}),
    "typed cells": ('Apple,Café,Pear\n1st,2nd,3rd\n2.0,1, 3\n1,"2,5","2,5"\n4,N/A,1\n#1,2,3\n', {}),
    "semicolons": (RANKS.replace(",", ";").replace("1;2;2", "1;2,5;2,5"), {}),
    "tabs": (RANKS.replace(",", "\t").replace("\n", "\r\n"), {}),
    "old Mac": (RANKS.replace("\n", "\r"), {}),
    "UTF-16": (RANKS.encode("utf-16"), {}),
    "Windows-1252": (RANKS.encode("cp1252"), {}),
    "byte-order mark": (RANKS.encode("utf-8-sig"), {}),
    "gzip": (gzip.compress(RANKS.encode()), {}),
    "a named encoding": (RANKS.encode("mac_roman"), {"encoding": "mac_roman"}),
    "spaces": (RANKS.replace(",,", ",NA,").replace(",", "  "), {}),
    "bold and links": (RANKS.replace("Pear", "[Pear](http://a/(b))").replace("3", "**3**"), {}),
    "HTML without end tags": (
        "<table><tr><th>" + RANKS.strip().replace(",", "<td>").replace("\n", "<tr><td>"),
        {},
    ),
    "title and gaps": ("Fruit poll\n\n" + RANKS.replace("\n", ",,\n\n"), {}),
    "title with a comma": ("Fruit poll, spring\n" + RANKS, {}),
    "repeated header": (RANKS.replace("1,2,2", "Apple,Café,Pear\n1,2,2"), {}),
    "id": (with_header("ID,Apple,Café,Pear", "{},{}"), {}),
    "pandas index": (with_header(",Apple,Café,Pear", "{},{}"), {}),
    "name and comment": (with_header("Who,Apple,Café,Pear,Why", "p{},{},because"), {}),
    "total": (with_header("Who,Apple,Café,Pear", "p{},{}") + "Total,7,7,12\n", {}),
    "glob": (with_header("n,Q [Apple],Q [Café],Q [Pear]", "{},{}"), {"columns": "Q [*"}),
    "names": (with_header("n,Apple,Café,Pear", "{},{}"), {"columns": "apple,3-4"}),
    "zero": (RANKS.replace(",,", ",0,"), {"missing": 0}),
    "marker": (RANKS.replace(",,", ",dunno,"), {"missing": ["Dunno"]}),
    "Google Forms": (
        with_header("Timestamp,Best? [Apple],Best? [Café],Best? [Pear]", "1/{}/24,{}"),
        {},
    ),
    "ranks in words": (
        with_header("When,Q [Apple],Q [Café],Q [Pear]", "May {},{}")
        .replace(",1", ",First choice")
        .replace(",2", ",Second choice")
        .replace(",3", ",third"),
        {},
    ),
    "coded sex": (with_header("Sex,Apple,Café,Pear", "1,{1}"), {}),
    "age beside scores": (with_header("Age,Apple,Café,Pear", "3{},{}"), {"best": "low"}),
    "models as judges": (with_header("Model,Apple,Café,Pear", "m{},{}"), {"names": "Model"}),
    "arrows": ("\n".join(ORDERS).replace(">", "->"), {}),
    "lists in records": (
        json.dumps(
            [
                {"judge": f"j{at}", "ranking": order}
                for at, order in enumerate(
                    [
                        ITEMS,
                        ["Café", "Apple", "Pear"],
                        ["Apple", ITEMS[1:]],
                        ["Pear", "Apple"],
                        ITEMS,
                    ]
                )
            ]
        ),
        {},
    ),
    "SurveyMonkey": (
        with_header("RespondentID,Rank these,,,Sex\n,Apple,Café,Pear,Response", "9{},{},F"),
        {},
    ),
    "Qualtrics": (
        with_header(
            "Progress,Q1_1,Q1_2,Q1_3\nProgress,Pick - Apple,Pick - Café,Pick - Pear\n"
            + ",".join(['"{""ImportId"":""x""}"'] * 4),
            "10{},{}",
        ),
        {},
    ),
    "Qualtrics, two rows": (
        with_header("V1,Q1_1,Q1_2,Q1_3\nId,Pick-Apple,Pick-Café,Pick-Pear", "R_{},{}"),
        {},
    ),
    "scores": ("Apple,Café,Pear\n9.5,0,-3\n5%,6%,1%\n1e3,2,2\n1,-,2\n3,2,1\n", {"best": "high"}),
    "thousands": (
        'Apple,Café,Pear\n"1,200.5",900,3\n2,"1,000",1\n3,2,2\n1,,2\n3,2,1\n',
        {"best": "high"},
    ),
    "items in rows": (
        "Fruit,a,b,c,d,e\nApple,1,2,1,2,1\nCafé,2,1,2,,2\nPear,3,3,2,1,3\n",
        {"items_in_rows": True},
    ),
    "lists in columns": (
        "a,b,c,d,e\nApple,Café,Apple,Pear,Apple\n"
        "Café,Apple,Café = Pear,Apple,Café\nPear,Pear,,,Pear\n",
        {"items_in_rows": True, "layout": "orders"},
    ),
    "positions": (
        "2nd,1st,3rd\nCafé,Apple,Pear\n APPLE ,café,Pear\nCafé = Pear,Apple,\n"
        "undervote,Pear,Apple\nCafé,Apple,Pear\n",
        {},
    ),
    "repeats": ("\n".join(ORDERS) + " > apple", {"repeats": "first"}),
    "one cell": ("id,Order\n" + "".join(f"{at},{order}\n" for at, order in enumerate(ORDERS)), {}),
    "one column": ("Order\n" + "".join(o.replace(">", ";") + ";\n" for o in ORDERS), {}),
    "delimiter": (
        "note\nid,Order\n"
        + "".join(f"{at},{o.replace('>', ';')};\n" for at, o in enumerate(ORDERS)),
        {"delimiter": ","},
    ),
    "no-break spaces": ("\n".join(ORDERS).replace(" ", "\u00a0"), {}),
    "lines": ("# poll\n" + "\n".join(ORDERS), {}),
    "long": (
        "Judge,Item,Rank\n"
        + "".join(
            f"j{j},{ITEMS[i]},{r}\n" for j, row in enumerate(LEVELS) for i, r in enumerate(row) if r
        ),
        {},
    ),
    "long scores": (
        "x,y,z\n"
        + "".join(
            f"{-r},{ITEMS[i]},{j}\n" for j, row in enumerate(LEVELS) for i, r in enumerate(row) if r
        ),
        {"layout": "long", "columns": "z,y,x", "best": "high"},
    ),
    "JSON": (
        json.dumps(
            [list(ITEMS), ORDERS[1], ["Apple", ["Café", "Pear"]], ["Pear", "Apple"], ORDERS[4]]
        ),
        {},
    ),
    "JSON records": (
        json.dumps([{i: r or None for i, r in zip(ITEMS, row, strict=True)} for row in LEVELS]),
        {},
    ),
    "brackets": (
        "a 1:[[Apple], [Café], [Pear]]\nb:[[Café],[Apple],[Pear]]\nnone:[[]]\n"
        "c:[[Apple], [Café, Pear]]\n"
        "d:[[Pear], [Apple]]\ne:[[Apple], [Café], [Pear]]\n",
        {},
    ),
    "PrefLib": (
        "\ufeff# NUMBER ALTERNATIVES: 3\n"
        + "".join(f"# ALTERNATIVE NAME {at}: {item}\n" for at, item in enumerate(ITEMS, 1))
        + "1: 1,2,3\n1: 2, 1, 3\n1: {},1,{2,3}\n1: 3,1\n1: 1,2,3\n",
        {},
    ),
    "old PrefLib": (
        "3\n1,Apple\n2,Café\n3,Pear\n5,5,5\n1,1,2,3\n1,2,1,3\n1,1,{2,3}\n1,3,1\n1,1,2,3\n",
        {},
    ),
    "BLT": (
        "4 1\n-4\n1 1 2 3 0\n1 2 4 1 3 0\n1 1 2=3 0\n1 3 1 0\n1 1 2 3 0\n0\n"
        '"Apple"\n"Café"\n"Pear"\n"Gone"\n"T"\n',
        {},
    ),
}


SHAPES["long, by its columns"] = (SHAPES["long"][0], {"columns": "judge,item,rank"})
STRICT = ["1,2,3", "2,1,3", "1,3,2", "3,2,1", "2,3,1"] * 2


@pytest.mark.filterwarnings("ignore:The text is not Unicode")
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_profile(file, shape):
    content, hints = SHAPES[shape]
    profile = kemeny.read(file(content, "input.txt"), **hints)
    assert (profile.items, profile.levels.tolist()) == (ITEMS, LEVELS)
    assert profile.reading.startswith("5 judges × 3 items, ")


@pytest.mark.filterwarnings("ignore:The text is not Unicode")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["°C", "½", "ÀÉ", "€5", "Ñandú"])
def test_short_files_with_rare_signs(file, encoding, name):
    assert kemeny.read(file(f"A,{name}\n1,2\n".encode(encoding))).items == ("A", name)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(RANKS.encode())))
    assert kemeny.read("-").levels.tolist() == LEVELS


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls"])
def test_workbooks(tmp_path, suffix):
    path, table = tmp_path / f"poll.{suffix}", pd.read_csv(io.StringIO(RANKS))
    if suffix == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("Poll")
        for row, cells in enumerate([ITEMS, *LEVELS]):
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell or None)
        book.save(path)
    else:
        table.to_excel(path, sheet_name="Poll", index=False, startrow=2, startcol=1)
    profile = kemeny.read(path)
    assert (profile.items, profile.levels.tolist()) == (ITEMS, LEVELS)
    assert 'sheet "Poll"' in profile.reading


def test_sheets_are_chosen_only_when_evident(tmp_path):
    path = tmp_path / "poll.xlsx"
    for state in ("hidden", "visible"):
        with pd.ExcelWriter(path) as book:
            pd.DataFrame().to_excel(book, sheet_name="Empty")
            pd.DataFrame({"a": [1], "b": [2]}).to_excel(book, sheet_name="Other", index=False)
            pd.read_csv(io.StringIO(RANKS)).to_excel(book, sheet_name="Poll", index=False)
            book.sheets["Other"].sheet_state = state
        assert kemeny.read(path, sheet=None if state == "hidden" else 3).items == ITEMS
    with pytest.raises(KemenyError, match=r'"Other", "Poll".*sheet='):
        kemeny.read(path)


def test_frames_keep_their_labels_and_other_columns():
    table = pd.read_csv(io.StringIO(RANKS)).assign(sex=list("FMFMF"))
    labelled = kemeny.read(table.set_axis([3, 1, 2, 5, 4]))
    assert (labelled.levels.tolist(), labelled.judge_names()) == (LEVELS, list("31254"))
    polars = kemeny.read(pl.read_csv(table.to_csv(index=False).encode()))
    assert (polars.levels.tolist(), polars.columns["sex"].tolist()) == (LEVELS, list("FMFMF"))


@pytest.mark.parametrize(
    ("content", "hints"),
    [
        (",A,B,C\nB,1,-,0.3\nA,9,2,0\nC,4,0,\n", {}),
        ("A,B,C\n0,2,0\n1,0,0.3\n4,0,0\n", {"layout": "pairwise"}),
        ("A,B,C\nA,0,2,0\nB,1,0,0.3\nC,4,0,0\n", {"layout": "pairwise"}),
        ("Winner,Loser,Count\nA,B,1\na,B,1\nB,A,1\nB,C,0.1\nB,C,0.2\nC,A,4\n", {}),
        ("x,y,z\nA,B,2\nB,A,1\nB,C,0.3\nC,A,4\n", {"layout": "pairwise"}),
        ("3\n 7 2 0\n 1 0 0.3\n 4 0 0\n", {}),
    ],
)
def test_pairwise(file, content, hints):
    profile = kemeny.read(file(content), **hints)
    assert profile.wins.tolist() == [[0, 2, 0], [1, 0, 0.3], [4, 0, 0]]
    assert (kemeny.solve(profile).distance, kemeny.solve(profile).tau) == (2.6, None)


def test_counts_weights_and_the_reading_line(file):
    profile = kemeny.read(
        file("Who,A,B,n,Wk\nx,1,2,3,0.5\ny,,,4,1\nz,2,1,1,2\n"), counts="n", judge_weights=5
    )
    assert (profile.votes.tolist(), profile.judge_names()) == ([1.5, 2], ["x", "z"])
    assert profile.reading == (
        "4 judges × 2 items, ranks in columns 2–3, 1 is best; 4 empty rows skipped; "
        'judge weights in "Wk"; counts in "n"; set aside "Who". Row 2: A > B'
    )
    assert kemeny.read(file("3: A > B\nB > A\n")).counts.tolist() == [3, 1]


@pytest.mark.parametrize(
    ("content", "hints", "items"),
    [
        ("Price,Weight,Time\n1,2,3\n2,3,1\n3,1,2\n", {}, ("Price", "Weight", "Time")),
        ("A,B,C\n1,2,\n2,1,\n", {}, ("A", "B", "C")),
        ("A,B,C\n1,1,4\n2,1,3\n", {}, ("A", "B", "C")),
        ("L,M,N\n1,2,3\n2,1,3\n", {}, ("L", "M", "N")),
        ("1st,2nd\nFirst,Economy\nEconomy,First\n", {}, ("Economy", "First")),
        ("First,Second\na,b\nb,a\n", {}, ("a", "b")),
        ("id,Order\n1,<5;5-9;>9;\n2,>9;<5;5-9;\n", {"delimiter": ","}, ("5-9", "<5", ">9")),
        ("O- > A+\nA+ > O-\n", {}, ("A+", "O-")),
        ("Only\n1\n1\n", {}, ("Only",)),
        ("3586,7097\n1,2\n", {}, ("3586", "7097")),
        ("A,B,A\n1,2,3\n", {"duplicates": "number"}, ("A", "B", "A (2)")),
        ("1,2\n2,1\n", {"header": False}, ("A", "B")),
        ("1st,2nd\n10,9\n9,10\n", {"layout": "orders"}, ("10", "9")),
        ("# ALTERNATIVE NAME 1: X\n# ALTERNATIVE NAME 2: X\n1: 2,1\n", {}, ("X", "X (2)")),
    ],
)
def test_items_that_might_be_taken_for_something_else(file, content, hints, items):
    assert kemeny.read(file(content), **hints).items == items


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (",,\n \n", "empty"),
        ("A,B\n", "no row of data"),
        ("A,B,C\n1,2,3\n2,x,1\n1,3,2\n", r'row 3, column 2 \("B"\): "x" is not a number'),
        ("A,B,C\n1,2,x\n2,1,3\n", '"x" is not a number'),
        ("A,B,C\n1,x,3\n", '"x" is not a number'),
        ("A,B,A\n1,2,3\n", 'duplicate item name "A".*--duplicates number'),
        ("A,B,C\n1,2,3\n2,1,3,4\n", "row 3, column 4 has no header"),
        ("A,B,C\n1,0,2\n", "--missing 0.*--best low"),
        ("A,B,C\n0.3,0.9,0.2\n", "--layout scores"),
        ("A,B,C\n70,85,90\n60,99,80\n", "--layout scores"),
        ("A,B,C,D,E\n5,5,4,3,5\n4,3,3,5,2\n2,4,4,5,3\n", "--layout scores"),
        ("1st,2nd,3rd\n2,3,1\n", "--layout orders"),
        ("1,2,3\n2,1,3\n", "--no-header"),
        ("ann,2,1,3\nbob,1,2,3\n", "--no-header"),
        ("a,b,c\nb,a,c\nc,a,b\n", "--no-header"),
        ("A,B,C,Wk\n1,2,3,1\n2,1,3,2\n", "--judge-weights Wk"),
        ("A,B,C,size\n1,2,3,232\n2,1,3,17\n", "--judge-weights size"),
        ("A,B,C,k\n1,2,3,1\n2,1,3,2\n3,1,2,2\n1,3,2,1\n", "--judge-weights k"),
        ("k,A,B,C\n2,1,1,2\n" + "".join(f"1,{row}\n" for row in STRICT), "--columns 2-4"),
        ("k,A,B,C\n" + "".join(f"1,{row.replace('3', '')}\n" for row in STRICT), "--columns 2-4"),
        ("j,k,A,B,C\n" + "".join(f"2,1,{row}\n" for row in STRICT), "--columns 3-5"),
        ("A,B,C,Voters\n1,2,3,4\n2,1,3,4\n1,3,2,3\n", "--counts Voters"),
        ("Ballots,1st,2nd\n42,a,b\n6,b,a\n", "--counts Ballots"),
        ("n,1st,2nd\n42,a,b\n6,b,a\n", "--counts n"),
        ("No. of votes,1st,2nd\n42,a,b\n6,b,a\n", '--counts "No. of votes"'),
        ("judge,item,rank,weight\nx,a,1,3\nx,b,2,3\n", "--judge-weights weight"),
        ("winner,loser,games\nA,B,1\nB,A,9\n", "--counts games"),
        ("A score,B score\n1,2\n2,1\n", "--best high"),
        ("Worst,Middle,Best\na,b,c\nb,c,a\nc,a,b\n", "--columns 3,2,1"),
        ("Q [A],Q [B]\nAgree,Disagree\nDisagree,Agree\n", "cells are words"),
        ("Item,Ann,Bob\nTea,1,2\nMilk,2,1\nGin,1,2\n", "--items-in-rows"),
        ("A,B\nStrongly agree,Neutral\nNeutral,Disagree\n", "cells are words"),
        ("3 A > B\n2 B > A\n", "Write a count"),
        ("1. A > B\n2. B > A\n", "numbers of lines"),
        ("1st,2nd,count\na,b,3\nb,a,2\n", "--counts count"),
        (
            "1st,2nd,3rd\na,b,c\nb,c,B\n",
            r'row 3, columns 1 and 3: "b" is ranked twice.*--repeats first',
        ),
        ("a [x],a [y],b [x],b [y]\n1,2,2,1\n", "--columns 1-2.*\n.*--columns 3-4"),
        ("a,b,c,d,e\n" + "1,2,2,1,3\n2,1,1,2,3\n" * 2, "--columns 3-5.*\n.*--columns 1-2"),
        ('A,B\n"1,200",3\n', "decimal comma or a thousands"),
        ('A,B\n1,2\n"2,1\n1,2\n', "quote"),
        ("note\nid,Order\n1,a;b;c;\n2,b;a;c;\n3,c;a;b;\n", "--delimiter"),
        ("A < B < C\nB < A < C\n", "best first"),
        ("judge,item,rank\nx,a,1\nx,a,2\n", "row 3.*twice"),
        ("[[1,2],[2,1]]", "--layout ranks"),
        ('[["a", "b"], ["b"', "not valid JSON"),
        ("# NUMBER ALTERNATIVES: 1000000000\n1: 1\n", "limit of 2,000,000"),
        ("1000000000\n0 1\n", f"limit of {MAX_ITEMS:,}"),
        ("1000000000 1\n1 1 0\n0\n", "limit of 2,000,000"),
        ("# NUMBER ALTERNATIVES: 2\n1: 1,3\n", "line 2: unknown item 3"),
        ("# NUMBER ALTERNATIVES: 2\n1: 1,{2\n", "line 2: expected a whole number"),
        ("3\n0 1 2\n1 0\n", "9 numbers, not 5"),
        ("2 1\n1 1 2 0\n", "Is it whole"),
        (b"PK\x03\x04 broken", "not a readable"),
        (bytes(range(256)), "not text"),
    ],
)
def test_what_the_file_does_not_settle_is_refused(file, content, cause):
    with as_flags(), pytest.raises(KemenyError, match=rf"(?s)input\.csv.*{cause}"):
        kemeny.read(file(content))


def test_chosen_columns_of_names_and_numbers_are_no_orders(file):
    with pytest.raises(KemenyError, match='layout="long"'):
        kemeny.read(file("set,net,acc\nx,a,0.5\nx,b,0.7\ny,a,0.9\n"), columns="set,net,acc")


def test_columns_may_be_a_frames_own_index_of_them():
    table = pd.read_csv(io.StringIO(RANKS))
    assert kemeny.read(table, columns=table.columns[1:]).items == ITEMS[1:]


@pytest.mark.parametrize("other", ["Apple.", "\uff21pple"])
def test_names_that_are_nearly_one_warn(file, other):
    with pytest.warns(kemeny.KemenyWarning, match="different names"):
        assert len(kemeny.read(file(f"Apple > Pear\nPear > {other}\n")).items) == 3


def test_a_preflib_file_that_was_cut_short_warns(file):
    with pytest.warns(kemeny.KemenyWarning, match="9 voters"):
        kemeny.read(file("# NUMBER ALTERNATIVES: 2\n# NUMBER VOTERS: 9\n4: 1,2\n"))


def table_hints(row):
    """The keywords of `kemeny.read` that a row of tables.csv describes."""
    reading, hints = row["reading"], {}
    if "Wk" in reading:
        hints["judge_weights"] = "Wk"
    if "higher is better" in reading or "the 0" in reading:
        hints["best"] = "high" if "higher" in reading else "low"
    if "qualtrics" in row["file"] or "items in rows" in reading:
        hints["columns"] = reading.split("columns ")[1].split(",")[0]
    if "items in rows" in reading:
        hints |= {"items_in_rows": True, "names": 1 if "helm" in row["file"] else "Model"}
    if "repeated name" in reading:
        hints |= {"duplicates": "number", "repeats": "first"}
    return hints


@pytest.mark.parametrize("row", answers("tables.csv"))
def test_real_tables(data, row):
    hints = table_hints(row)
    result = kemeny.solve(
        kemeny.read(data / row["file"], **hints), unranked=row["unranked"], ties=True
    )
    assert (len(result.items), result.distance) == (int(row["items"]), int(row["distance"]))
    assert result.status == "optimal"


@pytest.mark.parametrize(
    ("name", "item"),
    [
        ("google_forms_seasons.csv", "Spring"),
        ("StarWars.csv", "Star Wars: Episode I The Phantom Menace"),
    ],
)
def test_real_names_lose_their_question(data, name, item):
    assert kemeny.read(data / "surveys" / name).items[0] == item
