"""Where weights are not exact integers, rounding neither hides an optimum nor makes one up."""

from fractions import Fraction

import numpy as np
import pytest

import kemeny
from kemeny import Profile
from kemeny.analysis import all_optima


@pytest.mark.parametrize("weight", [1 / 3, 1 / 7, 2**0.5])
@pytest.mark.parametrize("half", [10, 1500, 100_000])
def test_a_draw_among_many_judges_keeps_all_its_optima(weight, half):
    sizes = [2 * half, half]
    ranks, weights = np.repeat([[1, 2], [2, 1]], sizes, 0), np.repeat([weight, 2 * weight], sizes)
    optima = all_optima(Profile.from_ranks(ranks, weights=weights))
    assert sorted(map(str, optima.rankings)) == ["A = B", "A > B", "B > A"]
    true = 4 * half * Fraction(weight)
    assert optima.result.lower_bound <= true
    assert optima.result.distance == pytest.approx(float(true), rel=1e-14)


@pytest.mark.parametrize("limits", [{}, {"require": "A>B"}, {"levels": 4}])
@pytest.mark.parametrize("heavy", [1e4, 1e8, 1e20])
@pytest.mark.parametrize("rows", [[[1, 2, 3, 4]], [[1, 2, 3, 4]] * 2 + [[1, 2, 4, 3]]])
def test_light_items_beside_heavy_ones_keep_their_order(rows, heavy, limits):
    profile, weights = Profile.from_ranks(rows), [2**0.5 * heavy, heavy, 1.1, 1.3]
    result = kemeny.solve(profile, weights=weights, **limits)
    assert (result.status, result.unique) == ("optimal", None)
    optima = all_optima(profile, weights=weights, **limits)
    assert (list(map(str, optima.rankings)), optima.complete) == (["A > B > C > D"], True)
