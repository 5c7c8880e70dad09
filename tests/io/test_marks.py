"""Cast vote records with a 0/1 column for each candidate and rank."""

from itertools import product

import pytest

import kemeny
from kemeny import KemenyError
from tests.io.test_validation import hints, refusal

NAMES = ("Ann Lee", "Bo", "Cy")
BOXES = list(product((1, 2, 3), NAMES))
# The names at each rank: a full ballot, a blank one, one that skips a rank, and an overvote.
VOTES = [[["Bo"], ["Cy"], ["Ann Lee"]], [[], [], []], [["Cy"], [], ["Bo"]], [["Bo", "Cy"], [], []]]
ORDERS = ["Bo > Cy > Ann Lee", "Cy > Bo", "Bo = Cy"]


def rows(votes, boxes=BOXES):
    return [",".join(str(int(name in vote[rank - 1])) for rank, name in boxes) for vote in votes]


def table(heading, votes=VOTES, boxes=BOXES):
    header = ",".join(f'"{heading.format(rank=rank, name=name)}"' for rank, name in boxes)
    return "\n".join([f"BallotID,{header}", *map("b{},{}".format, range(9), rows(votes, boxes))])


@pytest.mark.parametrize(
    "heading",
    [
        "Choice_7_1:Mayor, Ward 2:{rank}:Number of Winners 1:{name}:NON",
        "{name} - Rank {rank}",
        "{name} (choice {rank})",
        "Rank{rank}_{name}",
        "Mayor: {name} - {rank}th choice",
    ],
)
@pytest.mark.parametrize("boxes", [BOXES, sorted(BOXES, key=lambda box: (box[1], -box[0]))])
def test_marks_are_ballots(cli, file, heading, boxes):
    path = file(table(heading, boxes=boxes))
    assert cli("inspect", path, "--json").json["first"] == ORDERS
    assert kemeny.read(path).kind == "ballots"


def test_dominion_has_four_header_rows_and_several_contests(cli, file):
    contests = (f'"{one} (Number of positions=1, Number of ranks=3)"' for one in ("Mayor", "Clerk"))
    lines = [
        "General election,5.10",
        ",," + ",".join(contest for contest in contests for _ in BOXES),
        ",," + ",".join(f"{name}({rank})" for rank, name in BOXES * 2),
        "CvrNumber,BatchId," + ",".join(["NON"] * 18),
        *map("{},1,{},{}".format, range(1, 9), rows(VOTES * 2), rows(VOTES[::-1] * 2)),
    ]
    message = refusal(path := file("\n".join(lines)))
    assert hints(message) == ['columns="3-11"', 'columns="12-20"']
    assert 'the contest is "Clerk"' in message
    assert cli("inspect", path, "--columns", "12-20", "--json").json["first"] == ORDERS[::-1]


def test_a_candidate_who_is_marked_twice(file):
    path = file(table("{name} rank {rank}", [*VOTES, [["Cy"], ["Bo"], ["Cy"]]], BOXES[::-1]))
    with pytest.raises(KemenyError, match='row 6: "Cy" is ranked twice'):
        kemeny.read(path)
    assert kemeny.read(path, repeats="first").levels[-1].tolist() == [0, 2, 1]


def test_a_box_may_be_left_out_but_holds_only_marks(cli, file):
    text = table("{name} rank {rank}", boxes=BOXES[1:])
    assert cli("inspect", file(text), "--json").json["first"] == ORDERS
    assert '"2" is neither 0 nor 1' in refusal(file(text.replace("b0,1", "b0,2")))


@pytest.mark.parametrize(("marked", "blank"), [("X", ""), ("TRUE", "FALSE")])
def test_other_marks_and_a_box_that_is_no_candidate(file, marked, blank):
    header, body = table("{name} rank {rank}").split("\n", 1)
    path = file(header + "\n" + body.replace(",1", f",{marked}").replace(",0", f",{blank}"))
    profile = kemeny.read(path, missing="ann lee")
    assert (profile.items, profile.levels.tolist()) == (("Bo", "Cy"), [[1, 2], [2, 1], [1, 1]])


def test_a_colon_in_a_name_makes_no_contest(file):
    profile = kemeny.read(file(table("{name} - Rank {rank}").replace("Bo -", "Bo: The Return -")))
    assert profile.items == ("Ann Lee", "Bo: The Return", "Cy")


def test_names_in_mostly_empty_columns_are_no_marks(file):
    header = ",".join(f"{post} Choice {rank}" for post in ("Mayor", "Clerk") for rank in (1, 2, 3))
    profile = kemeny.read(file("\n".join([header, "Ann,Bo", *["Bo"] * 5, ",,,"])), columns="1-3")
    assert profile.items == ("Ann", "Bo")
    assert "neither 0" not in refusal(file("\n".join([header, "Ann,Bo,,Di,Ed", *["Bo"] * 9])))
