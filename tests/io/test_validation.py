"""What every reading must account for, whichever layout made it."""

import re

import numpy as np
import pytest

import kemeny
from kemeny import KemenyError, KemenyWarning

BALLOTS = "1st,2nd,3rd\nAnn Lee,Bo,Cy\nBo,Ann Lee,Cy\nCy,Bo,Ann Lee\n{},Cy,\n"
BOARD = {"items_in_rows": True, "best": "high"}


def refusal(path, **options):
    with pytest.raises(KemenyError) as caught:
        kemeny.read(path, **options)
    return str(caught.value)


def hints(message):
    return re.findall(r"(?m)^  (\w.*)", message)


@pytest.mark.parametrize(
    "mark", ["/", " / ", "+", " & ", " or ", "; ", "\n", " - ", "\\", " ", "_"]
)
def test_a_name_that_joins_two_others_is_refused(file, mark):
    assert "joins two other names" in refusal(file(BALLOTS.format(f'"Ann Lee{mark}Bo"')))


def test_names_that_only_look_joined_are_read(file):
    text = "1st,2nd,3rd\nSalt,Salt & Pepper,Pepper\nPepper,Salt,Salt & Pepper\n"
    assert kemeny.read(file(text)).items == ("Pepper", "Salt", "Salt & Pepper")


@pytest.mark.parametrize(("judges", "read"), [(12, True), (2, False)])
@pytest.mark.filterwarnings("ignore:.*is taken as one name")
def test_one_frequent_pair_among_many_items_is_a_name(file, judges, read):
    others = " > ".join(f"land{at}" for at in range(20))
    path = file(f"Ash > Elm > {others}\n" * 20 + f"Ash & Elm > {others}\n" * judges)
    if read:
        assert "Ash & Elm" in kemeny.read(path).items
    else:
        with pytest.raises(KemenyError, match="joins two other names"):
            kemeny.read(path)


def test_a_number_among_names_is_refused(file):
    assert '"17" is a number among names' in refusal(file(BALLOTS.format(17)))


@pytest.mark.parametrize("other", ["Ann-Lee", "Ann Lee.", "Ann, Lee", "annlee"])
def test_spellings_that_differ_in_punctuation_are_named(file, other):
    with pytest.warns(KemenyWarning, match="taken as different names"):
        kemeny.read(file(BALLOTS.format(f'"{other}"')))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("names", ["C,C++,C#", "1.5,15,A", "A+,A-,A"])
def test_signs_that_matter_are_no_punctuation(file, names):
    a, b, c = names.split(",")
    assert len(kemeny.read(file(f"{a} > z\n{b} > z\n{c} > z\n"), layout="orders").items) == 4


@pytest.mark.parametrize("arrow", ["->", " > ", "=>"])
@pytest.mark.parametrize("heading", ["Model", "Pair"])
def test_arrows_in_the_rows_names_are_no_orders(file, arrow, heading):
    rows = "en{0}fr,71.2,60.5,50\nen{0}de,70.1,61.5,42\nde{0}fr,60.3,56,40\nfr{0}en,50,46,30\n"
    message = refusal(file(f"{heading},T1,T2,T3\n{rows.format(arrow)}"))
    assert hints(message)[0] == 'items_in_rows=True, best="high"'


def test_a_table_with_an_arrow_on_every_line_is_a_table(file):
    text = "who,tea > 1 cup,milk\nAnn <a@example.org>,1,2\nBo <b@example.org>,2,1\n"
    assert kemeny.read(file(text)).items == ("tea > 1 cup", "milk")


@pytest.mark.parametrize("ids", ["", "RecordId,", "Precinct,Batch,"])
def test_positions_over_candidates_codes_are_never_items(file, ids):
    start = ids.count(",")
    rows = ("2," * start + row for row in ("15,18,16", "18,15,16", "16,15,18", "15,16,18"))
    message = refusal(file("\n".join([f"{ids}Rank 1,Rank 2,Rank 3", *rows])))
    assert hints(message) == [f'layout="orders", columns="{start + 1}-{start + 3}"']
    assert "3 items (15, 16, 18) by 4 judges" in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Voter,a,b,c\n1,2,3\n2,1,3\n3,2,1\n", "fewer cells than the header"),
        ("Voter,a,b,c\n1,2,3,\n2,1,3,\n3,2,1,\n", "fewer cells than the header"),
        ("a,b,c\n1,2,3,2\n2,1,3,2\n3,2,1,1\n", "more cells than the header"),
        ("a,b,c,d\n4,4,2,2\n3,3,2,1\n4,3,3,1\n2,2,1,1\n4,4,4,1\n3,1,1,3\n", "may be ratings"),
    ],
)
def test_widths_and_marks(file, content, cause):
    assert cause in refusal(file(content))


def test_sorted_row_names_without_a_heading_name_the_rows(file):
    profile = kemeny.read(file('"a","b","c"\n"7",.5,.2,.9\n"2",.1,.3,.4\n'), best="high")
    assert (profile.items, profile.judge_names()) == (("a", "b", "c"), ["7", "2"])


def test_a_column_that_numbers_the_rows_is_no_judge_even_if_chosen(file):
    path = file("Model,ID,x,y\na,1,9,8\nb,2,7,9\nc,3,5,1\nd,4,2,2\n")
    assert hints(refusal(path, **BOARD, columns="2-4")) == ['columns="3-4"']


@pytest.mark.parametrize("heading", ["err ↓", "err (lower is better)", "err ⬇️"])
def test_a_heading_overrules_the_direction(file, heading):
    path = file(f"Model,acc,{heading}\na,9,1\nb,7,2\n")
    assert hints(refusal(path, **BOARD)) == [f'lower_is_better="{heading}"']
    assert kemeny.read(path, **BOARD, lower_is_better=3).levels.tolist() == [[1, 2], [1, 2]]


def test_at_most_three_hints_are_shown_and_every_question_is_placed(file):
    header = ",".join(f"{question} [{item}]" for question in "pqrs" for item in "ab")
    message = refusal(file(f"{header}\n" + "1,2,2,1,1,2,2,1\n" * 2))
    assert hints(message) == [f'columns="{span}"' for span in ("1-2", "3-4", "5-6")]
    assert '"7-8"' in message


def test_without_a_hint_the_message_says_what_was_seen(file):
    message = refusal(file("city,street\nUlm,Main\nBonn,High\n"))
    assert message.endswith('no rankings found in 2 rows, with text under "city", "street".')


@pytest.mark.parametrize("first_row", ["1,,2,3", "1,1,2,", "1,2,,3"])
def test_row_numbers_are_no_item_though_they_would_fill_a_gap(file, first_row):
    profile = kemeny.read(file(f"id,a,b,c\n{first_row}\n2,1,3,2\n3,2,1,3\n"), layout="ranks")
    assert profile.items == ("a", "b", "c")


def test_a_judge_spelled_in_two_ways_gets_a_warning(file):
    path = file("judge,item,rank\nAnn,a,1\nAnn.,b,2\nBo,a,2\nBo,b,1\n")
    with pytest.warns(kemeny.KemenyWarning, match='"Ann", "Ann." are taken as different judges'):
        kemeny.read(path)


@pytest.mark.parametrize("option", [{"counts": 0}, {"names": 0}, {"scale": ["good", "bad"]}])
def test_options_for_tables_are_refused_elsewhere_even_if_zero(tmp_path, option):
    path = tmp_path / "orders.txt"
    path.write_text("a > b > c\nb > a > c\n")
    assert "is for tables" in refusal(path, **option)


def test_a_negative_number_is_as_clear_or_unclear_as_its_opposite(file):
    profile = kemeny.read(file("a,b\n-1.234,2.500\n1.100,-3.250\n"), best="high")
    assert profile.levels.tolist() == [[2, 1], [1, 2]]
    assert "decimal comma" in refusal(file("a;b\n-1,234;-5\n-2;-1\n"), best="high")


def test_an_objection_without_a_hint_is_followed_by_what_was_seen(file):
    message = refusal(file("Voter,a,b,c\n1,2,3\n2,1,3\n2,3,1\n"))
    assert message.endswith('found in 3 rows, with numbers under "Voter", "a", "b".')


def test_a_list_of_tags_does_not_outweigh_a_leaderboard(file):
    tags = ["['code', 'maths']", "", "['code', 'maths', 'law']", "['code', 'maths']"]
    rows = (f'm{at},0.{at + 3},0.{9 - at},0.{at + 5},"{one}"' for at, one in enumerate(tags))
    message = refusal(file("\n".join(["run,x,y,z,skipped tasks", *rows])))
    assert "never disagree" in message


def test_long_questions_in_quotes_do_not_hide_the_delimiter(file):
    ids = [f"Q1_{at}" for at in range(1, 13)]
    question = "Rank these:" + "\n\tnote\tmore" * 400
    lines = [ids, [f'"{question} - {one}x"' for one in ids], range(1, 13), range(12, 0, -1)]
    profile = kemeny.read(file("\n".join(",".join(map(str, line)) for line in lines)))
    assert (profile.judges, len(profile.items)) == (2, 12)


def test_a_title_with_many_commas_does_not_choose_the_delimiter(file):
    path = file(", ".join("abcdefghijklm") + "\nid\tx\ty\tz\np\t1\t2\t3\nq\t2\t1\t3\nr\t3\t1\t2\n")
    assert kemeny.read(path).items == ("x", "y", "z")


def test_ratings_beside_a_ranking_are_no_part_of_it(file):
    rng = np.random.default_rng(0)
    cells = np.c_[rng.random((40, 4)).argsort() + 1, rng.integers(1, 6, (40, 4))]
    path = file("\n".join(["a,b,c,d,w,x,y,z", *(",".join(map(str, row)) for row in cells)]))
    assert hints(refusal(path))[0] == 'columns="1-4"'


def test_an_id_beside_marks_is_no_item(file):
    path = file("Staff,a,b,c\n1040,5,3,1\n2217,4,4,2\n1903,5,2,2\n")
    assert hints(refusal(path, best="high")) == ['columns="2-4"']


def test_the_order_of_serving_is_no_ranking(file):
    rows = ["A,1,x,3", "A,2,y,7", "A,3,z,5", "B,1,z,6", "B,2,x,2", "B,3,y,8"]
    message = refusal(file("\n".join(["panelist,order,sample,score", *rows])))
    assert hints(message)[0] == 'layout="long", columns="panelist,sample,score"'


@pytest.mark.parametrize(
    ("content", "options", "size"),
    [
        ("A,B,C,D,E,F,G\n" + "1,2,3,3,5,6,7\n2,1,3,4,3,6,7\n3,1,2,3,6,5,7\n" * 4, {}, (12, 7)),
        ("A,B,C,D,E,F,G,H\n" + "1,2,3,4,4,4,4,4\n2,1,3,4,4,4,4,4\n" * 6, {}, (12, 8)),
        ("Judge,A,B,C,Comments\n1,3,1,2,\n2,1,3,2,\n3,1,2,3,\n", {}, (3, 3)),
        ("DB,Insert,Query,Delete\nm1,9,40,4\nm2,5,30,3\nm3,1,25,2\n", BOARD, (3, 3)),
        ("a,b,c,d\n10,10,70,10\n5,10,80,5\n10,5,75,10\n", {"best": "high"}, (3, 4)),
    ],
    ids=[
        "ties at the third place",
        "all tied last",
        "numbered judges",
        "a measure called Query",
        "shared points",
    ],
)
def test_tables_that_only_resemble_a_fault_are_read_whole(file, content, options, size):
    profile = kemeny.read(file(content), **options)
    assert (profile.judges, len(profile.items)) == size


def test_an_average_rank_does_not_make_a_leaderboard_a_long_table(file):
    rows = (f"m{at},{one},0.{9 - at},0.{7 - at},{at}" for at in (1, 2, 3) for one in ("cos", "dot"))
    message = refusal(file("\n".join(["Model,Metric,R@1,R@5,Average Rank", *rows])))
    assert "It can be read with" in message
