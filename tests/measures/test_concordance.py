import itertools

import numpy as np
import pytest
from scipy import stats

from kemeny import Profile, generate
from kemeny.analysis import agreement
from kemeny.measures.concordance import concordance_p, no_more_than_chance

N = None


@pytest.mark.parametrize("unranked", ["ignore", "last", "below"])
def test_small_data_match_enumeration(unranked):
    rows, weights = [[1, 2, 2, 3], [1, N, 2, 3], [2, 1, N, N]], np.array([1, 2, 1.5])
    ranks = np.array(rows, float)
    ranks = ranks if unranked == "ignore" else np.nan_to_num(ranks, nan=9)
    seen = ~np.isnan(ranks)
    wins = np.nansum(np.sign(ranks[:, None, :] - ranks[:, :, None]), axis=2) * weights[:, None]
    variance = ((wins**2).sum(axis=1) / seen.sum(axis=1)) @ seen

    def shuffles(own, moved):
        for order in itertools.permutations(own[moved]):
            yield np.bincount(np.flatnonzero(moved), order, 4)

    every = np.array(list(itertools.product(*map(shuffles, wins, seen))))
    statistics = (every.sum(axis=1) ** 2 - (every**2).sum(axis=1)) @ (1 / variance)
    exact = np.mean(statistics >= statistics[0] - 1e-9)
    found = concordance_p(Profile.from_ranks(rows, weights=weights), unranked)
    assert found == pytest.approx(exact, abs=0.025)


def test_complete_rankings_give_friedmans_p_value():
    profile = generate.mallows(80, 7, 0.95)
    expected = stats.friedmanchisquare(*profile.levels.T).pvalue
    assert concordance_p(profile, "ignore") == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("seen", "width", "unranked"),
    [(8, 2, "ignore"), (4, 0.1, "ignore"), (2, 1, "ignore"), (3, 0.1, "below")],
)
def test_noise_passes_for_agreement_one_time_in_twenty(seen, width, unranked):
    rng, p = np.random.default_rng(0), []
    for _ in range(150):
        scores = np.round(rng.normal(size=(120, 8)) / width)
        scores[rng.random(scores.shape).argsort() >= seen] = np.nan
        p.append(
            concordance_p(Profile.from_scores(scores, weights=rng.lognormal(size=120)), unranked)
        )
    assert 0 < (np.array(p) <= 0.05).sum() <= stats.binom.ppf(0.99, 150, 0.05)
    assert 0.4 < np.mean(p) < 0.62


def test_games_that_agree_on_a_cycle_are_no_noise():
    assert not no_more_than_chance(
        Profile.from_pairwise([[0, 20, 1], [1, 0, 20], [20, 1, 0]]), "ignore"
    )
    assert no_more_than_chance(
        Profile.from_pairwise([[0, 21, 19], [19, 0, 22], [20, 20, 0]]), "ignore"
    )


def test_nothing_is_said_where_nothing_can_be_told():
    assert not no_more_than_chance(Profile.from_orders(["A > B > C"]), "ignore")
    assert not no_more_than_chance(Profile.from_pairwise([[0, 0.5], [0.5, 0]]), "ignore")
    # Sharing half of ten items is chance among twenty, and strong agreement among thousands.
    assert not no_more_than_chance(Profile.from_orders([range(10), range(14, 4, -1)]), "below")
    assert agreement(Profile.from_pairwise([[0, 2], [1, 0]])).concordance_p is None
    assert agreement(["A > B > C"]).concordance_p == 1


@pytest.mark.parametrize("shape", [(60, 8), (3, 20_000), (60_000, 4)])
def test_noise_is_told_from_a_faint_consensus_at_any_size(shape):
    noise = np.random.default_rng(0).normal(size=shape)
    merits = np.linspace(0, 12 / (shape[0] * shape[1] ** 0.5) ** 0.5, shape[1])
    assert no_more_than_chance(Profile.from_scores(noise), "ignore")
    assert not no_more_than_chance(Profile.from_scores(noise + 2 * merits), "ignore")


def test_long_lists_of_noise_do_not_drown_short_lists_that_agree():
    rng, real = np.random.default_rng(0), np.arange(5000) < 5

    def lists(shift):
        noise = [rng.permutation(5000)[:1000] for _ in range(5)]
        short = [(-rng.normal(shift * real)).argsort()[:10] for _ in range(4)]
        return Profile.from_orders([order.tolist() for order in noise + short])

    assert not any(no_more_than_chance(lists(5), "below") for _ in range(5))
    assert sum(no_more_than_chance(lists(0), "below") for _ in range(40)) >= 36
