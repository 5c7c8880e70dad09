"""Tables that are refused as they stand, and the hints that are guessed from their shape."""

import json
import re
import shlex

import openpyxl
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
    parts = kemeny.read_each(path, "query", items_in_rows=True, names="doc", best="high")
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
    assert [len(part.items) for part in kemeny.read_each(table(True), "query").values()] == [3] * 4
    assert kemeny.read(table(own=False)).judges == 8


def test_rows_of_scores_alone_are_items_by_their_numbers(file):
    profile = kemeny.read(file("x,y\n1.5,2.5\n3.5,4.5\n2.5,1.5\n"), items_in_rows=True, best="high")
    assert (profile.items, profile.levels[0].tolist()) == (("row 2", "row 3", "row 4"), [3, 1, 2])


def test_a_numbered_factor_of_a_trial_is_part_of_the_judge(cli, file):
    plots = [(block, dose, kind) for block in "AB" for dose in (0.2, 0.4) for kind in range(3)]
    rows = (f"{b},{d},v{kind},{80 + 7 * kind + at}" for at, (b, d, kind) in enumerate(plots))
    found = inspected(cli, file("\n".join(["Block,Dose,Genotype,Yield", *rows])))
    assert (found["judges"], found["first"][0]) == (4, "v2 > v1 > v0")


RESULTS = ["Leeds > 1860 Munich", "1860 Munich = York City", "York City > Leeds"]


@pytest.mark.parametrize(
    "text",
    [
        "= Cup\n\nSat Aug/19\n  15.30  Leeds v 1860 Munich  2-1 (0-1)\n  York v Hull 7:45\n"
        "  15:30  1860 Munich - York City  0-0\n  Leeds vs. York City 3-4 pen. 1-1 a.e.t.\n",
        "Group 1:\n(1)  13 July   Leeds  2-1 (1-0)  1860 Munich  @ Elland Road\n  [Ann 19']\n"
        "14.07. @ Ulm  1860 Munich 0-0 York City\nSat  7:30  Leeds 0-1 York City # late\n",
    ],
)
def test_football_txt(cli, file, text):
    for ending in ("\n", "\r\n"):
        path = file(text.replace("\n", ending), "results.txt")
        assert cli("inspect", path, "--json").json["first"] == RESULTS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((line, "with a date or remark") for line in ("Sat Leeds 2-0 York", "Hull 1-0 York OT")),
        *((f"Leeds v York {score}", "line 8") for score in ("4-6 6-3 6-2", "½-½", "2.5-1.5")),
    ],
)
def test_a_game_that_is_unclear_is_refused(file, line, cause):
    games = "Leeds 1-0 York\nYork 2-2 Hull\nHull 0-3 Leeds\n" * 2
    with pytest.raises(KemenyError, match=cause):
        kemeny.read(file(f"= Cup\n{games}{line}", "results.txt"))


LATEX = r"""
\begin{table}\caption{Results}
\begin{tabular}{@{}lcc@{}} \toprule
\textbf{Model} & Maths $\uparrow$ & WER $\downarrow$ \\ \midrule
% old & 1 & 2 \\
m\_1~\cite{one} & \textbf{90.5} $\pm$ 0.2 & 4.1\% \\[2pt]
\rowcolor{gray!10} R\&D & 55.0 & \underline{3.5}\% \\ \cmidrule(lr){2-3}
m3 & \multicolumn{1}{c}{10.5} & -- \\ \bottomrule
\end{tabular}\end{table}
"""


def test_a_latex_table(cli, file):
    assert inspected(cli, file(LATEX, "results.txt"))["first"] == ["m_1 > R&D > m3", "R&D > m_1"]


def latex_board(file, row):
    rows = [r"Model & A & B", row, "X & 80 & 70", "Y & 82 & 71"]
    text = r"\begin{tabular} {*{3}{>{\bfseries}p{1cm}}}" + "\\\\\n".join(rows) + r"\end{tabular}"
    return kemeny.read(file(text, "paper.tex"), items_in_rows=True, best="high")


@pytest.mark.parametrize(
    "row",
    [
        r"Z & $90.1\pm0.2$ & $\mathbf{90.2}_{\pm 0.3}$",
        r"\addlinespace[2pt] Z & \phantom{-}90 & 90$^{\dagger}$",
        r"Z & 90 & 90 \\% Old & 99 & 99",
        r"\multicolumn{3}{l}{Ours} \tabularnewline Z & 90 & 90",
    ],
)
def test_latex_formatting_changes_no_number(file, row):
    profile = latex_board(file, row)
    assert (profile.items, profile.levels.tolist()) == (("Z", "X", "Y"), [[1, 3, 2]] * 2)


@pytest.mark.parametrize(
    "cell", ["$79_{3}$", r"79\std{2}", r"$1.2\times10^{3}$", r"$\infty$", r"\makecell{7\\9}"]
)
def test_other_latex_in_a_number_is_refused(file, cell):
    with pytest.raises(KemenyError, match=r"not a number|line break|may be a judge"):
        latex_board(file, f"Z & {cell} & {cell.replace('9', '8')}")


def test_a_table_that_speaks_of_latex_is_a_table(file):
    log = 'prompt,left,right,winner\n"Fix\n\\begin{tabular}{l}",a,b,left\nhi,b,c,right\n'
    assert kemeny.read(file(log)).judges == 2


def test_a_first_row_with_spreads_is_no_header(file):
    path = file("Model,A,B\nZ,90.1±0.2,90.1±0.3\nX,80,70\nY,82,71\n")
    assert kemeny.read(path, items_in_rows=True, best="high").items == ("Z", "X", "Y")


def test_an_html_table_in_markdown(cli, file):
    rows = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>\n" for row in ("abc", "123", "213"))
    path = file(f"# Votes\n\nAs cast:\n\n<table>\n{rows}</table>\n", "README.md")
    assert cli("inspect", path, "--json").json["first"] == ["a > b > c", "b > a > c"]


def test_tallied_ballots(cli, file):
    text = "0, 1, 2\nRED,BLUE,RED\n-+-+-+-+-\n() : 4\n(2, 0) : 17\n(1) : 3\n"
    found = cli("inspect", file(text), "--json").json
    assert (found["first"], found["judges"]) == (["2 > 0", "1"], 20)
    with pytest.raises(KemenyError, match="line 7"):
        kemeny.read(file(text + "(3) : 1"))


def test_a_merged_cell_stands_for_each_of_its_rows(cli, tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["dataset", "model", "rank"], ["x", "a", 1], [None, "b", 2], ["y", "a", 2]):
        sheet.append(row)
    sheet.append([None, "b", 1])
    sheet.merge_cells("A2:A3"), sheet.merge_cells("A4:A5")
    book.save(path := tmp_path / "merged.xlsx")
    assert cli("inspect", path, "--json").json["first"] == ["a > b", "b > a"]


def test_a_ballot_that_is_merged_over_two_rows_counts_once(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["name", "a", "b", "note"], ["Ann", 1, 2, "so"], [None] * 3 + ["so"], ["Bo", 2, 1]):
        sheet.append(row)
    for column in "ABC":
        sheet.merge_cells(f"{column}2:{column}3")
    book.save(path := tmp_path / "merged.xlsx")
    assert kemeny.read(path).judges == 2


def test_the_sides_of_a_game_in_json_may_be_objects(cli, file):
    games = [("a", 2, "b", 1), ("b", 0, "c", 3), ("c", 1, "a", 1)]
    records = [
        {"home": {"team": one, "score": goals}, "away": {"team": other, "score": against}}
        for one, goals, other, against in games
    ]
    found = cli("inspect", file(json.dumps(records), "games.json"), "--json").json
    assert found["first"] == ["a > b", "c > b", "a = c"]


def test_the_first_two_of_a_series_of_columns_are_no_sides(file):
    rows = (f"r{at},{at},{9 - at},t{at % 3},t{(at + 1) % 3},x{at}" for at in range(8))
    with pytest.raises(KemenyError, match="trick3"):
        kemeny.read(
            file("\n".join(["rider,judge1_score,judge2_score,trick1,trick2,trick3", *rows]))
        )


@pytest.mark.parametrize("mark", [";", ","])
def test_boxes_in_the_order_of_the_clicks_are_not_taken_for_orders(file, mark):
    meals = ["lunch;tea", "tea;lunch;supper", "supper", "supper;tea", "tea;lunch"]
    rows = (f'p{at}{"," * 7}"{meal.replace(";", mark)}"' for at, meal in enumerate(meals))
    header = "name,age,sex,town,job,diet,note,"
    text = "\n".join(rows)
    with pytest.raises(KemenyError, match="ticked boxes"):
        kemeny.read(file(f"{header}When do you eat?\n{text}"))
    assert kemeny.read(file(f"{header}Rank the meals\n{text}")).judges == 5


def test_a_key_to_the_names_is_not_read_as_ballots(file):
    key = [f"{code}\tGame {code}" for code in "ABCDEF"]
    votes = [
        f"v{at}\t{','.join(order)}" for at, order in enumerate(["ABC", "BAD", "CEF", "FA"] * 2)
    ]
    with pytest.raises(KemenyError, match="in no order with any other"):
        kemeny.read(file("\n".join(["code\tvote", *key, *votes])))


def test_a_field_trial_is_not_parted_by_where_its_plots_lie(cli, file):
    plots = [(rep, kind) for rep in (1, 2, 3, 4) for kind in range(6)]
    rows = [
        f"v{k},R{rep},{30 - k + rep / 8},{at % 8 + 1},{at // 8 + 1}"
        for at, (rep, k) in enumerate(plots)
    ]
    found = inspected(cli, file("\n".join(["gen,rep,yield,col,row", *rows, *["v0,NA,NA,9,1"] * 2])))
    assert (found["judges"], found["first"][0]) == (4, "v0 > v1 > v2 > v3 > v4 > v5")


def test_the_second_header_of_a_survey_names_boxes_that_repeat_it(cli, file):
    header = ["id,Tools,,,,,Rank these,,", ",saw,axe,awl,adze,file,Rank 1,Rank 2,Rank 3"]
    rows = ["1,saw,,awl,,,x,y,z", "2,,axe,,,file,y,x,z", "3,saw,,,adze,,z,x,"]
    found = cli("inspect", file("\n".join(header + rows)), "--json").json
    assert found["first"] == ["x > y > z", "y > x > z", "z > x"]


@pytest.mark.parametrize("turned", [False, True])
def test_names_of_models_are_the_items_whichever_key_they_are(cli, file, turned):
    models, tasks = ["gpt-x", "Llama 9", "ours"], ["sums", "law", "art"]
    outer, inner = (tasks, models) if turned else (models, tasks)
    scores = {
        one: {other: {"mean": 50.5 + 9 * i + j * j, "low": i} for j, other in enumerate(inner)}
        for i, one in enumerate(outer)
    }
    assert set(inspected(cli, file(json.dumps(scores), "scores.json"))["items"]) == set(models)


def test_codes_for_yes_and_no_are_not_taken_for_ranks(file):
    path = file("\n".join(["a,b,c,d", *["1,2,1,2", "2,1,1,1", "1,2,2,2"] * 4]))
    with pytest.raises(KemenyError, match="may be ratings"):
        kemeny.read(path)
    assert kemeny.read(path, layout="ranks").judges == 12
