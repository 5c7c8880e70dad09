import numpy as np
import pytest
from hypothesis import given, settings

import kemeny
from kemeny import Profile, generate, measures
from kemeny.analysis import cluster
from tests.oracle import cases


@pytest.mark.parametrize(
    ("judges", "counts", "settings"),
    [(40, range(2, 6), {}), (400, range(1, 5), {}), (200, 3, {"weights": range(1, 10)})],
)
def test_clusters_recover_a_planted_mixture(judges, counts, settings):
    rng = np.random.default_rng(0)
    centres = [(rng.permutation(9) + 1).tolist() for _ in range(3)]
    mixed = generate.mixture(
        [
            generate.mallows(judges - 5 * at, 9, 0.35, centre=c, seed=rng)
            for at, c in enumerate(centres)
        ]
    )
    found = cluster(mixed, counts, starts=4, **settings)
    assert sorted(centre.ranks for centre in found.centres) == sorted(centres)
    planted = np.array([centres.index(centre.ranks) + 1 for centre in found.centres])
    # Some judges lie nearer to another planted centre than to their own.
    both = Profile.from_ranks([*centres, *mixed.ranks])
    apart = measures.between_judges(both, **settings)[3:, :3]
    clear = (apart <= apart[np.arange(len(apart)), mixed.columns["group"] - 1, None]).sum(
        axis=1
    ) == 1
    assert clear.mean() > 0.9
    assert (planted[found.membership - 1] == mixed.columns["group"])[clear].all()


@settings(max_examples=20)
@given(case=cases(4))
def test_each_centre_is_its_clusters_consensus(case):
    profile = case.profile
    found = cluster(profile, range(1, 3), starts=2, **case.options)
    for at, centre in enumerate(found.centres, 1):
        own = kemeny.solve(profile.take(found.membership == at), **case.options)
        assert centre.distance == pytest.approx(own.distance)
    assert found.distance <= case.solve().distance * (1 + 1e-9)


def test_the_silhouette_by_hand():
    profile = Profile.from_orders(["A>B>C>D", "A>B>D>C", "D>C>B>A"], counts=[1, 1, 2])
    assert cluster(profile, 2).silhouettes == {2: pytest.approx((10 / 12 + 8 / 10 + 2) / 4)}


@pytest.mark.parametrize("top", [8, 3])
@pytest.mark.parametrize("phi", [1, 0.5])
def test_noise_and_one_camp_are_one_cluster(phi, top):
    profile = generate.top_k(generate.mallows(60, 8, phi), top)
    found = cluster(profile, range(1, 4), starts=1)
    assert (len(found.centres), found.camps) == (1, False)


def test_a_split_that_was_asked_for_is_not_called_camps():
    found = cluster(generate.uniform(40, 6), 2, starts=1)
    assert (len(found.centres), "No camps were found" in str(found)) == (2, True)


def test_real_camps_beat_one_cluster():
    parts = [
        generate.mallows(30, 6, 0.4),
        generate.mallows(30, 6, 0.4, centre="D>E>F>A>B>C", seed=1),
    ]
    top_lists = generate.top_k(generate.mixture(parts), 4)
    assert len(cluster(top_lists, [1, 2, 3], starts=2).centres) == 2
    cycle = Profile.from_orders(["A>B>C", "B>C>A", "C>A>B"], counts=[20] * 3)
    assert len(cluster(cycle, range(1, 5), starts=1).centres) == 3


def test_one_start_is_made_however_small_the_budget():
    assert "1 of 20 starts fitted" in str(cluster(generate.uniform(30, 4), [2, 3], budget=0))
