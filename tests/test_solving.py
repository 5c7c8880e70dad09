import numpy as np
import pytest

import kemeny
from kemeny import Profile, analysis, report

FAVOURITES = [["A"], ["B"], ["A"]]


def test_an_empty_ranking_is_never_optimal():
    result = kemeny.solve(FAVOURITES)
    assert (result.ranks, result.status, result.tau) == ([None, None], "feasible", None)
    assert result.to_dict()["ranks"] == [None, None]
    assert 'unranked="below"' in str(result)
    for text in (str(result), report.build(FAVOURITES, samples=5).html()):
        assert "nothing is ranked" in text.lower()
        assert "proved optimal" not in text.lower()


def test_the_remedy_for_an_empty_ranking_works():
    assert str(kemeny.solve(FAVOURITES, unranked="below").ranking) == "A > B"


def test_a_sample_may_compare_nothing():
    assert analysis.bootstrap([["A", "B"], *FAVOURITES], samples=40).unproved == 0


@pytest.mark.parametrize("method", ["auto", "bb"])
def test_weights_far_apart_end_in_a_proof(method):
    """Heavy votes that form no cycle mislead the first guess, which sets the rounding's scale."""
    for seed in range(20):
        rng = np.random.default_rng(seed)
        light = rng.random((9, 9)) * (rng.random((9, 9)) < 0.4)
        heavy = np.triu(rng.random((9, 9)) < 0.3, 1) * rng.random((9, 9)) * 1e10
        result = kemeny.solve(Profile.from_pairwise(light + heavy), ties=False, method=method)
        assert result.status == "optimal"
        ranks = np.array(result.ranks)
        assert result.distance == pytest.approx(2 * light[ranks[:, None] > ranks].sum())
