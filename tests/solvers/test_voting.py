"""The voting rules against their textbook algorithms, which share no code with the package."""

from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import optimize, special

import kemeny
from kemeny import KemenyWarning, Profile
from kemeny.problem.run import Run
from kemeny.solvers import bradley_terry, voting
from tests.oracle import seeds

RULES = [voting.schulze, voting.ranked_pairs, bradley_terry.bradley_terry]


def ranks_by(rule, wins, **keywords):
    return np.array(kemeny.solve(Profile.from_pairwise(wins), method=rule, **keywords).ranks)


def random_wins(seed, size, most):
    wins = np.random.default_rng(seed).integers(1, most, (size, size))
    np.fill_diagonal(wins, 0)
    return wins


def check_schulze(wins):
    widest = np.maximum(wins - wins.T, 0)
    for k in range(len(wins)):
        widest = np.maximum(widest, np.minimum(widest[:, [k]], widest[k]))
    for ties in (True, False):
        ranks = ranks_by(voting.schulze, wins, ties=ties)
        assert (ranks[:, None] < ranks)[widest > widest.T].all()


def check_ranked_pairs(wins):
    margins, locked = wins - wins.T, nx.empty_graph(len(wins), nx.DiGraph)
    for i, j in sorted(permutations(locked, 2), key=lambda pair: -margins[pair]):
        if margins[i, j] > 0 and not nx.has_path(locked, j, i):
            locked.add_edge(i, j)
    order = ranks_by(voting.ranked_pairs, wins).argsort().tolist()
    assert order == list(nx.topological_sort(locked))


@given(seed=seeds)
def test_schulze_is_floyd_and_warshalls_widest_paths(seed):
    check_schulze(random_wins(seed, 2 + seed % 9, 4 if seed % 2 else 1000))


@given(seed=seeds)
def test_ranked_pairs_is_a_search_for_cycles(seed):
    check_ranked_pairs(random_wins(seed, 2 + seed % 9, 10**9))


@given(seed=seeds)
def test_ranked_pairs_with_equal_margins_gives_one_of_its_outcomes(seed):
    wins = random_wins(seed, 7, 4)
    ranks, margins = ranks_by(voting.ranked_pairs, wins, ties=False), wins - wins.T
    # Each majority that is overruled is so by a chain of majorities at least as large.
    for i, j in np.argwhere((margins > 0) & (ranks[:, None] > ranks)):
        assert nx.has_path(nx.DiGraph((margins >= margins[i, j]) & (ranks[:, None] < ranks)), j, i)


@pytest.mark.parametrize("check", [check_schulze, check_ranked_pairs])
def test_more_items_than_a_word_has_bits(check):
    check(random_wins(1, 130, 10**9) + np.triu(np.full((130, 130), 7 * 10**8), 1))


@pytest.mark.parametrize(("seed", "size"), [(0, 2), (1, 5), (2, 12), (3, 40), (4, 60)])
def test_bradley_terry_is_the_maximum_of_its_likelihood(monkeypatch, seed, size):
    monkeypatch.setattr(bradley_terry, "_FEW_ITEMS", 50)
    wins = random_wins(seed, size, 6) * (random_wins(seed + 9, size, 9) < 5)
    wins[:, 0], wins[0, 1] = 0, 1
    winners, losers = np.nonzero(wins)
    games, prior = wins[winners, losers], 0.01

    def loss(s):
        lead = s[winners] - s[losers]
        pull = games * special.expit(-lead)
        slope = np.bincount(losers, pull, size) - np.bincount(winners, pull, size)
        draws = prior * (special.log_expit(s) + special.log_expit(-s)).sum() / 2
        return -games @ special.log_expit(lead) - draws, slope + prior * (special.expit(s) - 0.5)

    limits = {"ftol": 0, "gtol": 1e-9}
    expected = optimize.minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B", options=limits)
    fitted = bradley_terry.strengths(wins.astype(float), Run())
    assert fitted == pytest.approx(expected.x, abs=0.01)
    assert np.abs(loss(fitted)[1]).max() < 1e-6
    ranks = ranks_by(bradley_terry.bradley_terry, wins)
    assert ranks.argsort().tolist() == (-fitted).argsort().tolist()
    assert (ranks_by(bradley_terry.bradley_terry, wins * 1e-7) == ranks).all()


@given(seed=seeds)
def test_on_complete_rankings_bradley_terry_is_borda(seed):
    profile = kemeny.generate.gaussian(5, np.linspace(0, 2, 8), decimals=0, seed=seed)
    fitted = kemeny.solve(profile, method=bradley_terry.bradley_terry)
    assert fitted.ranks == kemeny.solve(profile, method="borda").ranks


def test_a_fit_that_is_cut_short_says_so():
    with pytest.warns(KemenyWarning, match="approximate"):
        ranks_by(bradley_terry.bradley_terry, random_wins(0, 301, 9), time_limit=0)


@pytest.mark.parametrize("rule", RULES)
def test_an_even_split_is_a_tie(rule):
    assert kemeny.solve(["A > B > C", "B > A > C"], method=rule).ranks == [1, 1, 2]
