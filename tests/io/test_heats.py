"""Rows that show a few items, with a number for each or with the best and the worst."""

import pytest

import kemeny
from kemeny import KemenyError
from tests.io.test_guesses import inspected

SHOWN = ["fig,lime,kiwi,plum", "kiwi,plum,fig,date", "date,lime,plum,fig"]
TASKS = "id,item_a,item_b,item_c,item_d,most_liked,least_liked"
ORDERS = ["lime > kiwi = plum > fig", "kiwi > fig = plum > date", "lime > date = fig > plum"]
CHOSEN = {"layout": "matches", "columns": "2-7"}


def tasks(*verdicts):
    rows = (
        f"r{at},{shown},{one}" for at, (shown, one) in enumerate(zip(SHOWN, verdicts, strict=True))
    )
    return "\n".join([TASKS, *rows])


@pytest.mark.parametrize(
    "verdicts",
    [("lime,fig", "Kiwi,date", "lime,plum"), ("B,A", "a,d", "B,C"), ("2,1", "1,4", "2,3")],
    ids=["names", "letters", "places"],
)
def test_the_best_and_the_worst_of_what_was_shown(cli, file, verdicts):
    assert cli("inspect", file(tasks(*verdicts)), "--json").json["first"] == ORDERS


def test_what_was_not_shown_is_not_judged(file):
    result = kemeny.solve(kemeny.read(file(tasks("B,A", "A,D", "B,C")), **CHOSEN))
    assert (result.unranked, result.ties, result.order[:2]) == ("ignore", False, ["lime", "kiwi"])


def test_one_end_is_a_verdict_and_the_same_item_at_both_is_none(cli, file):
    path = file(tasks("B,", "A,A", ",C"))
    found = cli("inspect", path, "--layout", "matches", "--columns", "2-7", "--json").json
    assert found["first"] == ["lime > fig = kiwi = plum", "date = fig = lime > plum"]


def test_a_verdict_must_pick_a_shown_item(file):
    rows = tasks("B,A", "A,D", "B,C").splitlines()
    path = file("\n".join([*rows, *rows[1:] * 4, "r9,fig,lime,kiwi,,D,A"]))
    with pytest.raises(KemenyError, match=r"row 17, column 6 .* none of the row's items"):
        kemeny.read(path, **CHOSEN)


def test_the_worst_is_not_taken_for_the_best(file):
    with pytest.raises(KemenyError, match=r"least_liked.* is given as the best"):
        kemeny.read(file(tasks("B,A", "A,D", "B,C")), layout="matches", columns="2-5,7,6")


@pytest.mark.parametrize(("heading", "first"), [("rank", "b > c > a"), ("score", "a > c > b")])
def test_each_name_goes_with_its_number(cli, file, heading, first):
    header = ",".join(f"player{at},{heading}{at}" for at in (1, 2, 3))
    path = file("\n".join([header, "a,3,b,1,c,2", "c,1,a,2,d,2", "d,2,c,3,b,1", "b,1,a,2,,"]))
    found = inspected(cli, path)
    assert (found["first"][0], found["judges"]) == (first, 4)
    with pytest.raises(KemenyError, match="may be ranks or scores"):
        kemeny.read(path, layout="matches", columns="1,3,5,2,4,6")


def test_a_number_needs_its_name(file):
    path = file("p1,p2,p3,s1,s2,s3\na,b,c,1,2,3\nb,,a,3,1,2\n")
    with pytest.raises(KemenyError, match=r"row 3, column 5 .* belongs to no name"):
        kemeny.read(path, layout="matches", columns="1-6", best="low")


@pytest.mark.parametrize(
    ("header", "picks", "other", "flags"),
    [
        ("variety_c,variety_a,variety_b,best,worst", "A,B", "C,A", ""),
        ("item3,item1,item2,best,worst", "1,2", "3,1", ""),
        ("x,y,z,best,worst", "lime,kiwi", "plum,fig", "--layout matches --columns 3,2,1,4,5"),
        ("one,two,three,best,worst", "B,C", "A,B", "--layout matches --columns 3,2,1,4,5"),
    ],
)
def test_letters_go_by_the_headings_or_else_by_the_file(cli, file, header, picks, other, flags):
    path = file(f"{header}\nfig,lime,kiwi,{picks}\nplum,fig,lime,{other}\n")
    assert cli("inspect", path, *flags.split(), "--json").json["first"][0] == "lime > fig > kiwi"


def test_choices_beside_a_best_that_is_not_the_first_are_no_order(file):
    text = "Choice 1,Choice 2,Choice 3,Best,Worst\nfig,lime,kiwi,kiwi,fig\nlime,fig,kiwi,fig,lime\n"
    with pytest.raises(KemenyError, match='layout="matches"'):
        kemeny.read(file(text))


def test_the_best_goes_with_the_worst_of_its_trait(file):
    header = "item_a,item_b,item_c,best_yield,best_taste,worst_taste,worst_yield"
    with pytest.raises(KemenyError, match=r"(?s)best_yield,worst_yield.*best_taste,worst_taste"):
        kemeny.read(file(f"{header}\nfig,lime,kiwi,A,B,A,C\nlime,kiwi,fig,C,A,C,B\n"))


def test_doubles_with_small_scores_are_no_picks(cli, file):
    path = file("a1,a2,b1,b2,sets_a,sets_b\nAnn,Bo,Cy,Di,1,2\nAnn,Cy,Bo,Di,2,1\n")
    found = cli("inspect", path, "--layout", "matches", "--columns", "1-6", "--json").json
    assert found["first"][0] == "Cy / Di > Ann / Bo"


def test_more_numbers_than_names_are_no_heat(file):
    path = file("race,driver,grid,place,points\nSpa,Ann,2,4,12\nSpa,Bo,1,5,10\n")
    with pytest.raises(KemenyError):
        kemeny.read(path, layout="matches", columns="1-5")
