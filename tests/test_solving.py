import numpy as np
import pytest

import kemeny
from kemeny import Profile, analysis, report
from kemeny.definition import Definition

FAVOURITES = [["A"], ["B"], ["A"]]


def test_an_empty_ranking_is_never_optimal():
    result = kemeny.solve(FAVOURITES, unranked="ignore")
    assert (result.ranks, result.status, result.tau) == ([None, None], "feasible", None)
    assert result.to_dict()["ranks"] == [None, None]
    assert 'unranked="below"' in str(result)
    for text in (str(result), report.build(FAVOURITES, unranked="ignore", samples=5).html()):
        assert "nothing is ranked" in text.lower()
        assert "proved optimal" not in text.lower()


def test_the_remedy_for_an_empty_ranking_works():
    assert str(kemeny.solve(FAVOURITES, unranked="below").ranking) == "A > B"


def test_a_sample_may_compare_nothing():
    assert (
        analysis.bootstrap([["A", "B"], *FAVOURITES], unranked="ignore", samples=40).unproved == 0
    )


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


@pytest.mark.parametrize(
    "call",
    [
        lambda wide: kemeny.solve(wide, method="cbc"),
        lambda wide: kemeny.solve(wide, objective="worst"),
        lambda wide: kemeny.solve(wide, require="at least 1 of A,B in top 3"),
        lambda wide: kemeny.export(wide, "never.lp"),
        kemeny.Model,
    ],
)
def test_too_many_items_are_refused_before_any_costs_are_built(call, monkeypatch):
    monkeypatch.setattr(Definition, "costs", None)
    with pytest.raises(kemeny.KemenyError, match=r"30,000|rows"):
        call(Profile.from_ranks([np.arange(1, 30_001)]))
