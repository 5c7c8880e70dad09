import numpy as np
import pytest

from kemeny import Profile
from kemeny.analysis import rules

POINTS = 400 / np.log(10)


def rated(data, **keywords):
    entry = rules(data, budget=0, **keywords).to_dict()["rules"][-1]
    return np.array(entry["ratings"]), np.diff(entry["rating_intervals"]).ravel()


def games(wins, losses, **keywords):
    return Profile.from_orders(["A > B", "B > A"], counts=[wins, losses], **keywords)


@pytest.mark.parametrize(
    "data", [games(10_000, 1_000), Profile.from_pairwise([[0, 10_000], [1_000, 0]])]
)
def test_odds_of_ten_are_400_points_with_the_interval_of_a_log_odds(data):
    ratings, widths = rated(data)
    assert ratings == pytest.approx([1200, 800], abs=1)
    assert widths == pytest.approx(1.96 * POINTS * np.sqrt(1 / 10_000 + 1 / 1_000), rel=0.01)


def test_a_draw_is_half_a_win():
    ratings = rated(Profile.from_orders(["A > B", "A = B"], counts=[100, 100]))[0]
    assert ratings[0] - ratings[1] == pytest.approx(400 * np.log10(3), abs=1)


def test_one_judges_comparisons_are_not_independent():
    rankings = Profile.from_orders([list("ABCDEF"), list("FEDCBA")], counts=[100, 100])
    as_games = Profile.from_pairwise(100 - 100 * np.eye(6))
    # A's five comparisons by a judge all go one way, which makes its variance five times as large.
    assert rated(rankings)[1][0] / rated(as_games)[1][0] == pytest.approx(np.sqrt(5), rel=0.02)


def test_a_rater_who_repeats_itself_adds_nothing():
    rows = ["A > B"] * 30 + ["B > A"] * 20
    repeated = Profile.from_orders(rows * 9, columns={"rater": list(range(50)) * 9})
    assert rated(repeated, resample_by="rater")[1] == pytest.approx(rated(rows)[1], rel=0.03)


def test_an_unbeaten_item_gets_a_wide_interval_and_a_word():
    profile = Profile.from_orders(["A > B", "B > C", "C > B"], counts=[8, 8, 8])
    assert rated(profile)[1][0] > 800
    assert '"A" never lost' in str(rules(profile))
