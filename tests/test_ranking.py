import pytest

import kemeny
from kemeny.ranking import as_ranking, split_order
from kemeny.utils.names import match_names

ITEMS = ("Green tea", "Milk", "a>b")


@pytest.mark.parametrize(
    "given",
    [
        "MILK > green  TEA = A>B",
        ["milk", ["GREEN TEA", "A>b"]],
        {"milk": 1, "green tea": 2, "A>B": 2},
    ],
)
def test_a_ranking_matches_names_in_any_case(given):
    assert as_ranking(given, ITEMS).ranks == (2, 1, 2)


def test_an_order_is_split_into_the_items_own_spellings():
    assert split_order("milk > gin", ITEMS) == [["Milk"], ["gin"]]


def test_names_that_differ_only_by_case_must_be_typed_exactly():
    assert match_names(["ab", "AB", "Ab"], ["ab", "AB"]) == ["ab", "AB", "Ab"]


def test_two_spellings_of_one_name_are_a_repeat():
    with pytest.raises(kemeny.KemenyError, match="more than once"):
        as_ranking({"milk": 1, "MILK": 2}, ITEMS)


def test_a_ranking_contains_the_items_that_have_a_place():
    ranking = kemeny.Ranking.from_order("A > 7 = B", ["A", "B", 7, "C"])
    found = [item in ranking for item in ("A", 7, ["A"], "C", "D")]
    assert found == [True, True, True, False, False]


def test_a_result_serves_as_a_ranking():
    result = kemeny.solve(["B > A > C"])
    assert kemeny.score(["A > B > C"], result).distance == 2
    assert kemeny.solve(["A > B > C"], start=result).distance == 0
