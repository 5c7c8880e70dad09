"""The same judges in another order get the same ranking, from every method."""

import numpy as np
import pytest

import kemeny
from kemeny.problem.costs import build_costs
from kemeny.solvers.table import METHODS


def profiles(seed, weighted):
    rng = np.random.default_rng(seed)
    ranks = np.where(rng.random((20, 9)) < 0.25, np.nan, rng.integers(1, 4, (20, 9)))
    profile = kemeny.Profile.from_ranks(ranks, weights=rng.random(20) if weighted else None)
    return profile, profile.take(rng.permutation(len(profile.levels)))


@pytest.mark.parametrize("weighted", [False, True])
def test_the_shares_of_positions_are_equal_to_the_last_bit(weighted):
    first, second = (build_costs(one).problem.positions() for one in profiles(0, weighted))
    assert (first == second).all()


@pytest.mark.parametrize("method", METHODS)
def test_every_method(method, data):
    pair = [kemeny.read(data / f"faults/acs-{name}.csv") for name in "ab"]
    for first, second in (pair, profiles(1, weighted=True)):
        results = (kemeny.solve(one, method=method, unranked="ignore") for one in (first, second))
        rankings = {str(result.ranking) for result in results}
        assert len(rankings) == 1
