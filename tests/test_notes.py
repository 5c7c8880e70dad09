import pytest

import kemeny
from kemeny import Profile
from kemeny.utils.spelling import as_flags

NAMES = list("ABCDEFGHIJKL")
SHORT_LISTS = [NAMES[at : at + 2] for at in range(0, 12, 2)]


def large_tie(profile, **keywords):
    notes = kemeny.solve(profile, **keywords).to_dict()["notes"]
    return next((note for note in notes if note.startswith("One tie")), None)


@pytest.mark.parametrize("unranked", ["ignore", "below", "last"])
def test_the_other_two_rules_are_named_as_their_reader_would_type_them(unranked):
    result = kemeny.solve(["A > B", "C"], unranked=unranked)
    for other in {"ignore", "below", "last"} - {unranked}:
        assert f'unranked="{other}" for' in str(result)
        with as_flags():
            assert f"--unranked {other} for" in str(result)
    assert "--" not in str(result)


def test_a_tie_made_by_the_rule_last():
    note = large_tie(SHORT_LISTS, unranked="last")
    assert "12 of the 12 items" in note
    assert 'Use unranked="below"' in note
    assert large_tie(SHORT_LISTS, unranked="below") is None


@pytest.mark.parametrize("unranked", ["ignore", "last"])
def test_a_tie_made_by_the_judges_own_ties(unranked):
    profile = Profile.from_orders([[NAMES], [NAMES], [NAMES[:11]], NAMES])
    note = large_tie(profile, unranked=unranked)
    # 66 + 66 + 55 tied pairs, and 66 in order.
    assert "74% of the judges' comparisons are ties or draws" in note
    assert "Use ties=False" in note
    assert large_tie(profile, unranked=unranked, ties=False) is None


def test_a_tie_made_by_constraints():
    assert "because of the constraints" in large_tie([NAMES], levels=1)


def test_a_tie_made_by_equal_scores():
    assert "borda gives them one score" in large_tie([NAMES, NAMES[::-1]], method="borda")


def test_a_tie_of_few_items_or_of_half_needs_no_note():
    assert large_tie([[NAMES[:9]]]) is None
    assert large_tie([[NAMES[:6], *NAMES[6:]]]) is None


def test_constraints_are_not_blamed_for_a_tie_that_the_judges_made():
    assert "ties or draws" in large_tie([[NAMES]], require="A > B")
