"""The papers' simulations at a tenth of their size. Tolerances are about two standard errors."""

import numpy as np
import pytest

import kemeny
from benchmarks import albano_plaia, napoles
from kemeny import generate


def medians(outcomes):
    return [np.median(outcome.taus) for outcome in outcomes.values()]


def test_table_9_is_printed_with_de_bruyne_among_the_unranked():
    assert albano_plaia.table_9_as_printed() == [5894, 10962] == [3780 + 14 * 151, 8848 + 14 * 151]


def test_model_1():
    strict, weak = (albano_plaia.simulate("I", 100, ties) for ties in (False, True))
    assert medians(strict) == pytest.approx([0.484, 0.737, 0.214], abs=0.012)
    assert [o.optima.total() / 100 for o in strict.values()] == pytest.approx([1.14] * 3, abs=0.075)
    assert [o.optima.total() / 100 for o in weak.values()] == pytest.approx([1.27] * 3, abs=0.15)


def test_model_2():
    outcomes = albano_plaia.simulate("II", 100, ties=True)
    assert medians(outcomes) == pytest.approx([0.66, 0.777, 0.571], abs=0.012)
    shares = [outcome.by_quick[1, 2, 3, 3, 4] / 100 for outcome in outcomes.values()]
    assert shares == pytest.approx([0.975] * 3, abs=0.03)


def test_on_a_generated_survey_the_colonies_beat_chance_and_not_the_optimum():
    profile = generate.top_k(napoles.survey(1500), 5)
    optimum, rows = napoles.trials("all", profile, count=2)
    guesses = generate.uniform(100, 17).ranks
    chance = min(kemeny.score(profile, ranks, unranked="last").distance for ranks in guesses)
    assert len(rows) == 6
    assert all(optimum.distance <= row.distance < chance for row in rows)
