"""The fusion baselines against their definitions, written out in exact arithmetic."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import rankdata

import kemeny
from kemeny import Profile

SEEDS = range(12)


def top_lists(seed, size=6):
    """Lists of any length from 2, of which the first is complete, and a weight for each."""
    rng = np.random.default_rng(seed)
    lengths = [size, *rng.integers(2, size + 1, 4)]
    return [rng.permutation(size)[:k].tolist() for k in lengths], rng.integers(1, 4, 5).tolist()


def ranks_by(method, lists, weights=None, **keywords):
    profile = Profile.from_orders(lists, weights=weights)
    return kemeny.solve(profile, method=method, **keywords).ranks


def highest_first(scores):
    return [1 + len({other for other in scores if other > own}) for own in scores]


@pytest.mark.parametrize("seed", SEEDS)
def test_rrf_counts_only_the_lists_that_hold_an_item(seed):
    (lists, weights), k = top_lists(seed, 9), (60, 1)[seed % 2]
    scores = [
        sum(
            Fraction(w, k + 1 + one.index(i))
            for one, w in zip(lists, weights, strict=True)
            if i in one
        )
        for i in range(9)
    ]
    unranked, options = ("below", "last", "ignore")[seed % 3], {} if k == 60 else {"k": k}
    found = ranks_by("rrf", lists, weights, unranked=unranked, options=options)
    assert found == highest_first(scores)


def test_rrf_ties_equal_sums_of_other_ranks():
    # With k = 0, item 1 has 1/2 + 1/12 and item 2 has 1/3 + 1/4.
    lists = [list(range(12)), [0, 3, 4, 2, *range(5, 12), 1]]
    ranks = ranks_by("rrf", lists, options={"k": 0})
    assert ranks[1] == ranks[2]


def test_rrf_counts_the_items_of_a_tie_as_ranks_taken():
    # D has 1/4 + 1, behind the 1 + 1/3 of A and B. With dense ranks it would equal them.
    assert ranks_by("rrf", ["A = B > C > D", "D > C > A = B"], options={"k": 0}) == [1, 1, 3, 2]


@pytest.mark.parametrize("unranked", ["below", "ignore"])
@pytest.mark.parametrize("seed", SEEDS)
def test_footrule_is_the_least_over_all_orders(seed, unranked):
    rng = np.random.default_rng(seed)
    ranks, weights = rng.integers(1, 6, (4, 6)).astype(float), rng.integers(1, 4, 4)
    ranks[1:][rng.random((3, 6)) < 0.3] = np.nan
    if unranked == "below":
        positions = rankdata(np.nan_to_num(ranks, nan=9), axis=1)
    else:
        lengths = np.isfinite(ranks).sum(axis=1, keepdims=True)
        positions = rankdata(ranks, axis=1, nan_policy="omit") * 6 / lengths

    def footrule(orders):
        return np.nansum(np.abs(np.array(orders)[:, None] - positions), axis=2) @ weights

    profile = Profile.from_ranks(ranks, weights=weights)
    found = kemeny.solve(profile, method="footrule", unranked=unranked).ranks
    assert footrule([found])[0] == pytest.approx(footrule(list(permutations(range(1, 7)))).min())


@pytest.mark.parametrize("seed", SEEDS)
def test_mc4_is_where_its_walk_settles(seed):
    lists, _ = top_lists(seed)
    shares = np.full(6, 1 / 6)

    def prefer(a, b):
        return sum(one.index(a) < one.index(b) for one in lists if a in one and b in one)

    walk = np.zeros((6, 6))
    for here, there in np.ndindex(6, 6):
        walk[here, there if prefer(there, here) > prefer(here, there) else here] += 1 / 6
    for _ in range(300):
        shares = 0.85 * shares @ walk + 0.15 / 6
    assert ranks_by("mc4", lists, unranked="ignore") == highest_first(shares.round(11).tolist())


@pytest.mark.parametrize("method", ["rrf", "footrule"])
def test_pairwise_input_has_no_positions(method):
    with pytest.raises(kemeny.KemenyError, match=f"{method} needs the judges' rankings"):
        kemeny.solve(Profile.from_pairwise([[0, 2], [1, 0]]), method=method)
