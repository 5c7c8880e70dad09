import numpy as np
import pytest

from kemeny.mip.counting_cuts import Windows, window_cuts
from kemeny.mip.formulation import VariableIndex
from kemeny.problem.constraints import Constraints
from kemeny.problem.requirements import Quota, Requirement
from tests.oracle import all_rankings

SIZE = 6
INDEX = VariableIndex(SIZE)
RANKS = all_rankings(SIZE, False)
POINTS = np.array([INDEX.point(ranks) for ranks in RANKS])


def satisfying(rows):
    activities = POINTS @ rows.matrix.T
    return ((rows.lower <= activities) & (activities <= rows.upper)).all(axis=1)


def held(group, k):
    return (RANKS[:, group] <= k).sum(axis=1)


def limits_of(*requirements):
    (limits,) = Constraints(SIZE, requirements).groups.values()
    return limits


def random_quotas(seed):
    """Quotas that some ranking meets, and which rankings do."""
    rng = np.random.default_rng(seed)
    group, witness = rng.permutation(SIZE)[: rng.integers(1, SIZE)], rng.integers(len(RANKS))
    quotas, feasible = [], np.ones(len(RANKS), bool)
    for k in rng.integers(1, SIZE, rng.integers(1, 6)):
        least, most = held(group, k)[witness] + rng.integers(2, size=2) * [-1, 1]
        quotas.append(Requirement("", quota=Quota(tuple(group), k, least, most)))
        feasible &= (least <= held(group, k)) & (held(group, k) <= most)
    return limits_of(*quotas), feasible


@pytest.mark.parametrize("count", range(1, SIZE + 1))
def test_one_row_for_each_member_states_a_proportion(count):
    group = list(range(count))
    fair = np.all([abs(SIZE * held(group, k) - count * k) < SIZE for k in range(SIZE)], axis=0)
    windows = Windows(limits_of(Requirement("", proportion=tuple(group))))
    assert (satisfying(windows.rows(INDEX, windows.share)) == fair).all()


def test_rows_replace_quotas_only_where_they_admit_the_same_rankings():
    exact = []
    for limits, feasible in map(random_quotas, range(100)):
        windows = Windows(limits)
        slopes = windows.exact_slopes()
        admitted = [satisfying(windows.rows(INDEX, slope)) for slope in slopes or windows.facets]
        assert np.all(admitted, axis=0)[feasible].all()
        assert (np.all(admitted, axis=0) == feasible).all() or not slopes
        exact.append(bool(slopes))
    assert 10 < sum(exact) < 100


def test_cuts_remove_the_point_and_no_feasible_ranking():
    count = 0
    for seed in range(100):
        limits, feasible = random_quotas(seed)
        point = np.random.default_rng(seed).choice(POINTS, 2).mean(axis=0)
        groups = [Windows(limits), Windows(limits.complement())]
        cuts = window_cuts(groups, INDEX, INDEX.matrices(point)[0])
        assert satisfying(cuts)[feasible].all()
        assert (cuts.matrix @ point > cuts.upper).all()
        count += cuts.size
    assert count > 100
