from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

import kemeny
from kemeny import generate, measures


def fits(profile, chance):
    seen = Counter(map(tuple, profile.levels.tolist()))
    orders = list(permutations(range(1, len(profile.items) + 1)))
    expected = np.array([chance(ranks) for ranks in orders])
    return stats.chisquare(
        [seen[r] for r in orders], expected / expected.sum() * profile.judges
    ).pvalue


def test_mallows_has_its_distribution():
    centre = [3, 1, 4, 2]
    profile = generate.mallows(20_000, 4, 0.6, centre=centre)
    assert fits(profile, lambda ranks: 0.6 ** (measures.kemeny_distance(ranks, centre) / 2)) > 0.01
    assert fits(profile, lambda ranks: 0.65 ** (measures.kemeny_distance(ranks, centre) / 2)) < 0.01


def test_plackett_luce_has_its_distribution():
    strengths = np.array([4.0, 1, 2, 3])

    def chance(ranks):
        ordered = strengths[np.argsort(ranks)]
        return np.prod(ordered / ordered[::-1].cumsum()[::-1])

    assert fits(generate.plackett_luce(20_000, strengths), chance) > 0.01


def test_uniform_is_uniform_and_seeded():
    assert fits(generate.uniform(20_000, 4), lambda ranks: 1) > 0.01
    same, other = (generate.uniform(9, 9, seed=seed).levels for seed in (0, 1))
    assert (generate.uniform(9, 9).levels == same).all()
    assert (same != other).any()


def test_lists_are_cut_from_the_top():
    full = generate.uniform(600, 6)
    assert (generate.top_k(full, 2).levels == np.where(full.levels <= 2, full.levels, 0)).all()
    lengths = np.bincount(generate.free_length(full).levels.max(axis=1))
    assert stats.chisquare(lengths[1:]).pvalue > 0.01
    assert len(lengths) == 7


def test_lists_of_names_are_taken_as_solve_takes_them():
    orders = [["a", "b", "c"], ["c", "a", "b"]]
    assert generate.top_k(orders, 1).levels.tolist() == [[1, 0, 0], [0, 0, 1]]
    assert generate.free_length(orders).judges == 2
    assert generate.mixture([orders, orders[:1]]).judges == 3


def test_generated_data_has_the_defaults_of_rankings_and_top_lists():
    full = generate.gaussian(9, np.zeros(6), decimals=0)
    assert kemeny.solve(full).ties
    lists = generate.mixture([generate.top_k(full, 2), generate.free_length(full)])
    assert kemeny.solve(lists).unranked == "below"


def test_a_mixture_knows_its_groups():
    mixed = generate.mixture([generate.uniform(2, 3), generate.uniform(1, 3)])
    assert mixed.columns["group"].tolist() == [1, 1, 2]


@pytest.mark.parametrize(
    "call",
    [
        lambda: generate.mallows(5, 5, 1.5),
        lambda: generate.uniform(0, 5),
        lambda: generate.uniform(5, 10**9),
        lambda: generate.plackett_luce(5, [1, 0]),
        lambda: generate.top_k(generate.uniform(1, 2), 0),
    ],
)
def test_bad_parameters(call):
    with pytest.raises(kemeny.KemenyError):
        call()
