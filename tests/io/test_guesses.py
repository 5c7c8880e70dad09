"""Tables that are refused as they stand, and the hints that are guessed from their shape."""

import json
import re
import shlex

import pytest

import kemeny
from kemeny import KemenyError, KemenyWarning


def inspected(cli, path, place=0):
    """What `inspect` finds after one of the hints of its refusal."""
    hints = re.findall(r"(?m)^  (--.*)", cli("inspect", path, code=2).err)
    return cli("inspect", path, *shlex.split(hints[place]), "--json").json


def test_a_scale_in_words_is_put_in_order(cli, file):
    answers = ["Agree", "Strongly disagree", "Don't know", "Strongly agree", "Neutral"]
    rows = (f"{at}," + ",".join(answers[at:] + answers[:at]) for at in range(5))
    found = inspected(cli, file("\n".join(["id,a,b,c,d,e", *rows])))
    assert found["first"][0] == "d > a > e > b"


def test_a_scale_of_unknown_words_is_listed_for_the_user_to_order(file):
    rows = ["oft,nie,selten,oft,nie,nie,oft", "nie,oft,oft,selten,selten,nie,oft"] * 3
    path = file("\n".join(["a,b,c,d,e,f,g", *rows]))
    with pytest.raises(KemenyError, match=r'"oft", "nie", "selten".*scale'):
        kemeny.read(path)
    profile = kemeny.read(path, scale="oft,selten,nie")
    assert profile.levels[0].tolist() == [1, 3, 2, 1, 3, 3, 1]
    with pytest.raises(KemenyError, match='"selten" is not a number'):
        kemeny.read(path, scale=["oft", "nie"], columns="1-7")


def test_a_judges_rows_may_stand_in_order(cli, file):
    lists = {"Ann": "abcd", "Bo": "bacd", "Cy": "cab"}
    rows = (f"{judge},film {name}" for judge, names in lists.items() for name in names)
    found = inspected(cli, file("\n".join(["critic,film", *rows])))
    assert found["first"][1:] == ["film b > film a > film c > film d", "film c > film a > film b"]


def test_a_leaderboard_leaves_out_what_describes_its_rows(cli, file):
    rows = (
        f"{at + 1},m{at},o{at % 2},{7 * 2**at},{90 - 9 * at},{80 - 7 * at - at % 2 * 9},{at + 2.5}"
        for at in range(8)
    )
    found = inspected(cli, file("\n".join(["Rank,Model,Maker,Params,Maths,Law,WER", *rows])))
    roles = {column["name"] for column in found["columns"] if column["role"] == "judge"}
    assert roles == {"Maths", "Law", "WER"}
    assert all(order.startswith("m0 > ") for order in found["first"])


def test_each_query_of_a_table_of_scores_is_offered_as_a_problem(cli, file):
    rows = (
        f"q{query},d{query}{doc},{9.5 - doc},{0.9 - doc / 10 + doc % 2 / 7:.2f}"
        for query in range(6)
        for doc in range(5)
    )
    path = file("\n".join(["query,doc,bm25,dense", *rows]))
    hints = re.findall(r"(?m)^  (--.*--per query.*)", cli("solve", path, code=2).err)
    assert "6 problems" in cli("inspect", path, *shlex.split(hints[0])).out
    parts = kemeny.io.read_each(path, "query", items_in_rows=True, names="doc", best="high")
    assert [(len(part.items), part.judges) for part in parts.values()] == [(5, 2)] * 6
    assert parts["q3"].items == ("d30", "d31", "d32", "d33", "d34")
    # `read` gives one profile, so it has no such hint to offer.
    with pytest.raises(KemenyError) as refusal:
        kemeny.read(path)
    assert "per=" not in str(refusal.value)


def test_a_table_nested_in_json_is_found_by_its_path(cli, file):
    games = [("a", "b", 2, 1), ("b", "c", 0, 3), ("c", "a", 1, 1), ("a", "c", 4, 0)]
    keys = ("home", "away", "home_score", "away_score")
    matches = [dict(zip(keys, game, strict=True)) for game in games]
    rounds = [{"name": f"day {at}", "matches": matches[at::2]} for at in (0, 1)]
    path = file(json.dumps({"league": "L", "rounds": rounds}), "season.json")
    assert inspected(cli, path)["first"] == ["a > b", "a = c", "c > b"]
    assert kemeny.read(path, sheet="rounds/matches").judges == 4
    with pytest.raises(KemenyError, match='nothing at "rounds/games"'):
        kemeny.read(path, sheet="rounds/games")


def test_json_columns_with_named_rows_are_a_frame(cli, file):
    columns = {"maker": "xyx", "Maths": [90.5, 50.5, 10.5], "Law": [40.5, 60.5, 20.5]}
    frame = {name: dict(zip("abc", cells, strict=True)) for name, cells in columns.items()}
    path = file(json.dumps(frame), "frame.json")
    found = cli("inspect", path, "--items-in-rows", "--best", "high", "--json").json
    assert found["first"] == ["a > b > c", "b > a > c"]


def test_json_lists_that_share_no_name_are_refused(file):
    lists = {f"query {at}": [f"page {at}{name}" for name in "abc"] for at in range(30)}
    with pytest.raises(KemenyError, match="seen only once"):
        kemeny.read(file(json.dumps(lists), "run.json"))


@pytest.mark.parametrize(
    ("content", "orders"),
    [
        (
            '[Event "x"]\n[White "a"]\n[Black "b"]\n[Result "0-1"]\n\n1. e4 e5 0-1\n\n'
            '[Event "x"]\n[White "b"]\n[Black "c"]\n[Result "1/2-1/2"]\n\n1. d4\n\n'
            '[Event "x"]\n[White "?"]\n[Black "a"]\n[Result "1-0"]\n\n1-0\n\n'
            '[Event "x"]\n[White "c"]\n[Black "a"]\n[Result "*"]\n\n*\n',
            ["b > a", "b = c"],
        ),
        (
            "% note\n@relation r\n@attribute a numeric\n@attribute 'b c' numeric\n"
            "@attribute d numeric\n@data\n1,2,3\n2,?,1\n",
            ["a > b c > d", "d > a"],
        ),
        (
            "META\nkey;value\nvote_type;ordinal\nPROJECTS\nproject_id;name\n1;a\n2;b\n3;c\n"
            "VOTES\nvoter_id;vote\n1;3,1\n2;1,3\n3;2,1\n",
            ["c > a", "a > c", "b > a"],
        ),
        (
            'time,home,away,result\n18:30,a,b,"[0, 3]"\n20:45,b,c,"[2, 1]"\n20:45,c,a,"[1, 1]"\n',
            ["b > a", "b > c", "a = c"],
        ),
    ],
    ids=["PGN", "ARFF", "Pabulib", "scores as lists"],
)
def test_other_containers_of_tables(cli, file, content, orders):
    for ending in ("\n", "\r\n"):
        assert cli("inspect", file(content.replace("\n", ending)), "--json").json["first"] == orders


def test_approval_votes_of_pabulib_are_refused(file):
    with pytest.raises(KemenyError, match="not ordinal"):
        kemeny.read(
            file("META\nkey;value\nvote_type;approval\nVOTES\nvoter_id;vote\n1;3,1\n2;1,3\n")
        )


def test_a_header_of_several_rows_names_the_columns_together(file):
    rows = (f"m{at},{9 - at}.5,{10 - at}.5,{8 - at}.5,{7 - at}.5" for at in range(7))
    header = ["Model,Text,,Image,", ",easy,,easy,", ",acc,f1,acc,f1"]
    profile = kemeny.read(file("\n".join([*header, *rows])), items_in_rows=True, best="high")
    assert profile.judge_names()[1:3] == ["Text easy f1", "Image easy acc"]
    assert (profile.judges, len(profile.items)) == (4, 7)


def test_a_mean_may_carry_its_spread_after_a_plus(file):
    path = file("task,a,b,c\nx,0.82+0.01,0.9+0.2,nan+nan\ny,0.5+0.0,0.4+0.0,0.7+0.1\n")
    assert kemeny.read(path, best="low").levels.tolist() == [[1, 2, 0], [2, 1, 3]]


def test_one_frequent_name_that_joins_two_others_gets_a_warning(file):
    names = [f"n{at}" for at in range(20)] + ["Serbia", "Montenegro"]
    lines = [" > ".join(names[at:] + names[:at]) for at in range(12)]
    lines += ["Serbia & Montenegro > n1 > n2"] * 10
    with pytest.warns(KemenyWarning, match='"Serbia & Montenegro" is taken as one name'):
        assert len(kemeny.read(file("\n".join(lines))).items) == 23


def test_an_arrow_in_some_names_of_measured_rows_is_no_order(cli, file):
    methods = ["bm25", "dense", "dense -> rerank", "bm25 -> rerank", "rewrite", "hybrid"]
    rows = (
        f"{size},{name},0.{at + 2}1,0.{at + 3}" for size in "SL" for at, name in enumerate(methods)
    )
    found = inspected(cli, file("\n".join(["size,method,recall,mrr", *rows])))
    assert (len(found["items"]), found["judges"]) == (12, 2)


def test_no_rater_of_many_items_is_left_out_for_skipping_a_mark(cli, file):
    rows = (
        f"f{at},{at % 5 + 1},{at * 2 % 5 + 1},{at * 3 % 5 + 1},{at % 4 + 2}" for at in range(40)
    )
    assert inspected(cli, file("\n".join(["Film,Ann,Bo,Cy,Di", *rows])))["judges"] == 4


def test_many_items_on_one_short_scale_are_not_taken_for_ranks(file):
    header = ",".join(f"item{at}" for at in range(20))

    def table(*tops):
        rows = (",".join(str(at * top // 20 + 1) for at in range(20)) for top in tops)
        return file("\n".join([header, *rows]))

    with pytest.raises(KemenyError, match="may be ratings"):
        kemeny.read(table(5, 5, 5, 5))
    assert kemeny.read(table(5, 3, 4, 2)).judges == 4


def test_a_phrase_that_ends_in_a_number_may_mean_unranked(cli, file):
    rows = ["1st,2nd,3rd", "2nd,1st,No confidence 1", "3rd,1st,2nd", "1st,3rd,2nd"]
    assert inspected(cli, file("\n".join(["a,b,c", *rows])))["first"][1] == "b > a"


@pytest.mark.parametrize("clash", [{"layout": "ranks"}, {"best": "low"}])
def test_nothing_turns_a_scale_round(file, clash):
    with pytest.raises(KemenyError, match="best first; it does not go with"):
        kemeny.read(file("a,b\nGood,Poor\nPoor,Good\n"), scale="Good,Poor", **clash)


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        ("children,a,b\n2,Good,Poor\n0,Poor,Good\n5,Good,Good\n", 'columns="2-3"'),
        ("a,b,c\nGood,Poor,99\nPoor,Good,Good\nGood,Poor,Poor\n", "missing=.'99'."),
    ],
)
def test_numbers_are_not_compared_with_a_scale(file, content, hint):
    with pytest.raises(KemenyError, match=f"(?s)is no answer of the scale.*{hint}"):
        kemeny.read(file(content), scale="Good,Poor")


@pytest.mark.parametrize(
    ("columns", "flags", "order"),
    [
        ({"model": ["a", "b"], "x": [1, 5], "y": [2, 3]}, "--items-in-rows --best high", "b > a"),
        ({"winner": ["a", "b", "c"], "loser": ["b", "d", "a"]}, "--layout matches", "a > b"),
        ({"voter": ["u", "v"], "first": ["a", "b"], "second": ["b", "a"]}, "", "a > b"),
        ({"Ann": ["a", "b"], "Bo": ["b", "a"]}, "", "a > b"),
    ],
)
def test_json_lists_are_columns_or_else_orders(cli, file, columns, flags, order):
    path = file(json.dumps(columns), "frame.json")
    assert cli("inspect", path, *flags.split(), "--json").json["first"][0] == order


def test_every_hint_for_json_numbers_can_be_pasted(cli, file):
    path = file('{"tea": [1, 2, 1], "gin": [2, 1, 3], "milk": [3, 3, 2]}', "numbers.json")
    hints = re.findall(r"(?m)^  (--.*)", cli("inspect", path, code=2).err)
    assert hints
    assert all(inspected(cli, path, at)["judges"] == 3 for at in range(len(hints)))


BOARD = "m1,70.1,60.4,10.2,11.1\nm2,65.0,50.9,15.3,20.2\nm3,40.2,30.1,20.5,30.7\n"


@pytest.mark.parametrize(
    "header",
    [
        "Model,Maths,,Law,\n,acc,f1,acc,f1\n",
        "task,Maths,Maths,Law,Law\nshots,0,5,0,5\nmodel,,,,\n",
        "task,Maths,Maths,Law,Law\nmetric,acc,f1,acc,f1\nmodel,,,,\n",
    ],
)
def test_a_heading_over_several_columns_stands_for_them_all(file, header):
    profile = kemeny.read(file(header + BOARD), items_in_rows=True, lower_is_better="Law")
    assert (profile.items, profile.levels.tolist()) == (("m1", "m2", "m3"), [[1, 2, 3]] * 4)
    assert len(set(profile.judge_names())) == 4


def test_arrows_in_a_second_row_of_headings_are_heeded(file):
    path = file("Model,Maths,Law,Speech,Song\n,acc ↑,acc ↑,WER ↓,WER ↓\n" + BOARD)
    with pytest.raises(KemenyError, match="against the arrow"):
        kemeny.read(path, items_in_rows=True, best="high")


@pytest.mark.parametrize("place", range(3))
def test_a_judge_who_was_absent_is_no_row_of_the_header(file, place):
    rows = ["1,2,3", "2,1,3", "3,1,2"] * 3
    rows.insert(place, "absent,absent,absent")
    path = file("\n".join(["a,b,c", *rows]))
    with pytest.raises(KemenyError, match='"absent" is not a number'):
        kemeny.read(path)


def test_code_may_be_a_benchmark(file):
    text = "Model,Maths,Law,Art,Code\n" + BOARD
    with pytest.warns(KemenyWarning) as caught:
        assert kemeny.read(file(text), items_in_rows=True, lower_is_better="Law").judges == 4
    assert "None" not in str(caught[0].message)
    coded = "Country,Code,x,y\na,840,1.5,2\nb,276,2.5,3\nc,392,3.5,4\n"
    assert kemeny.read(file(coded), items_in_rows=True, best="high").judges == 2


def test_lists_for_several_queries_are_not_pooled(cli, file):
    def table(own):
        orders = {"x": "abc", "y": "bac"}.items()
        rows = (
            f"q{at},{method}," + ";".join(name + str(at) * own for name in order)
            for at in range(4)
            for method, order in orders
        )
        return file("\n".join(["query,method,top", *rows]))

    assert "\n  --per query\n" in cli("inspect", table(own=True), code=2).err
    assert [len(part.items) for part in kemeny.io.read_each(table(True), "query").values()] == [
        3
    ] * 4
    assert kemeny.read(table(own=False)).judges == 8


def test_rows_of_scores_alone_are_items_by_their_numbers(file):
    profile = kemeny.read(file("x,y\n1.5,2.5\n3.5,4.5\n2.5,1.5\n"), items_in_rows=True, best="high")
    assert (profile.items, profile.levels[0].tolist()) == (("row 2", "row 3", "row 4"), [3, 1, 2])


def test_a_numbered_factor_of_a_trial_is_part_of_the_judge(cli, file):
    plots = [(block, dose, kind) for block in "AB" for dose in (0.2, 0.4) for kind in range(3)]
    rows = (f"{b},{d},v{kind},{80 + 7 * kind + at}" for at, (b, d, kind) in enumerate(plots))
    found = inspected(cli, file("\n".join(["Block,Dose,Genotype,Yield", *rows])))
    assert (found["judges"], found["first"][0]) == (4, "v2 > v1 > v0")
