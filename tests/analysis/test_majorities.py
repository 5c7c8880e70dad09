import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from kemeny import KemenyError, Profile, generate, measures
from kemeny.analysis import agreement
from tests.oracle import cases


@given(case=cases(5))
def test_the_judges_taus_average_to_the_results(case):
    agreed = agreement(case.profile, **case.options)
    mean = np.average(agreed.tau, weights=case.profile.votes)
    assert (
        np.isnan(mean)
        if agreed.result.tau is None
        else mean == pytest.approx(agreed.result.tau, abs=1e-9)
    )


def test_outliers_are_named():
    ranks = [*generate.mallows(30, 8, 0.2).ranks, range(8, 0, -1), [1, 2] + [None] * 6]
    agreed = agreement(Profile.from_ranks(ranks, labels=[*range(30), "contrary", "brief"]))
    assert agreed.to_dict()["outliers"] == ["contrary"]
    assert agreed.tau[0] == measures.tau_x(ranks[0], agreed.result.ranks)
    assert (agreed.condorcet_winner, agreed.cycles) == ("A", [])


def test_a_cycle_is_broken_at_its_weakest_majority():
    agreed = agreement(
        Profile.from_pairwise([[0, 5, 0, 0], [0, 0, 4, 0], [0, 0, 0, 3], [2, 0, 0, 0]])
    )
    assert (agreed.condorcet_winner, agreed.broken, agreed.cycles) == (None, 1, [list("ABCD")])


def gene_lists(shift):
    rng = np.random.default_rng(0)
    effects = shift * (np.arange(2000) < 20)
    return Profile.from_orders([(-rng.normal(effects)).argsort()[:100].tolist() for _ in range(8)])


def test_item_p_values_follow_the_definition():
    orders = [["A", "B", "C"], ["B", "A"], ["A", ["C", "D"]]]
    agreed = agreement(Profile.from_orders(orders, counts=[2, 1, 1]), universe=50)
    ranks = {"A": [1, 1, 1, 2], "B": [1, 2, 2, 50], "C": [3, 3, 3, 50], "D": [3, 50, 50, 50]}
    # The k-th least of 4 uniform numbers is at most r if k or more of them are.
    rho = [min(stats.binom.sf(range(4), 4, np.array(own) / 50)) for own in ranks.values()]
    p = np.minimum(4 * np.array(rho), 1)
    assert agreed.to_dict()["item_p"] == pytest.approx(p)
    assert agreed.to_dict()["item_q"] == pytest.approx(
        stats.false_discovery_control([*p, *[1] * 46])[:4]
    )
    assert agreed.result.unranked == "below"


@pytest.mark.parametrize(("shift", "least", "most"), [(0, 0, 0), (2.2, 14, 20)])
def test_shifted_genes_are_found_and_noise_is_not(shift, least, most):
    agreed = agreement(gene_lists(shift), universe=2000, method="borda")
    found = np.array(agreed.result.items, int)[agreed.item_q <= 0.05]
    assert least <= len(found) == (found < 20).sum() <= most
    assert (agreed.concordance_p < 0.05) == bool(shift)
    assert ("no more than chance" in str(agreed)) != bool(shift)


def test_the_universe_must_hold_the_items():
    with pytest.raises(KemenyError, match="name 3 items"):
        agreement(["A > B > C"], universe=2)
