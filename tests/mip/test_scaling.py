"""Weights of any size: scaling them all only scales the answer, and far-apart ones are solved."""

import numpy as np
import pulp
import pytest

import kemeny
from kemeny import Profile
from kemeny.solvers.table import METHODS
from tests.oracle import all_rankings, brief_options
from tests.problem.test_requirements import descend_only_for_auto

RANKS = np.array([[1, 4, 3, 2], [2, 3, 4, 1], [2, 3, 1, 4]])
WEIGHTS = {"whole": np.array([10, 6, 8]), "real": np.sqrt([1, 0.4, 0.65])}
TAKE_ROWS = [name for name, method in METHODS.items() if method.rows]


def distances(ranks, weights, ties=True):
    """Every ranking, and its distance from each judge."""
    rankings = all_rankings(len(ranks[0]), ties)
    signs = [np.sign(r[:, :, None] - r[:, None]) for r in (rankings, np.array(ranks))]
    return rankings, np.abs(signs[0][:, None] - signs[1]).sum(axis=(2, 3)) / 2 * weights


def variable(name, upper=None):
    return pulp.LpProblem().add_variable(name, 0, upper)


def worst(profile, method, rankings, apart):
    return kemeny.solve(profile, objective="worst", method=method), apart.max(axis=1)


def place(profile, method, rankings, apart):
    first = (rankings[:, [1]] < np.delete(rankings, 1, axis=1)).all(axis=1)
    return kemeny.solve(profile, require="B in 1", method=method), apart.sum(axis=1)[first]


def levels(profile, method, rankings, apart):
    result = kemeny.solve(profile, levels=2, method=method)
    return result, apart.sum(axis=1)[rankings.max(axis=1) == 2]


def minimax_model(profile, method, rankings, apart):
    model, z = kemeny.Model(profile), variable("z")
    for judge in range(apart.shape[1]):
        model.add(z >= model.distance(judge))
    model.minimize(z)
    return model.solve(method=method), apart.max(axis=1)


def coupled_model(profile, method, rankings, apart):
    model, most = kemeny.Model(profile), 2 * apart.max()
    z, first = variable("z", most), variable("first", most)
    model.add(first >= model.distance(0))
    model.add(z >= first)
    model.add(z >= model.distance(1))
    model.minimize(z + first / 4)
    return model.solve(method=method), apart[:, :2].max(axis=1) + apart[:, 0] / 4


def assert_optimal(result, values):
    assert result.status == "optimal"
    margin = max(result.tolerance, 1e-13)
    assert result.objective_value == pytest.approx(values.min(), rel=margin, abs=0)
    assert result.lower_bound == pytest.approx(values.min(), rel=2 * margin, abs=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", WEIGHTS)
def test_scaling_the_weights_scales_the_distance(method, kind):
    def solved(scale):
        profile = Profile.from_ranks(RANKS, weights=WEIGHTS[kind] * scale)
        return kemeny.solve(profile, method=method, options=brief_options(method))

    plain = solved(1)
    for scale in (1e-30, 1e-10, 1e20):
        result = solved(scale)
        assert (result.ranks, result.status) == (plain.ranks, plain.status)
        assert result.distance / scale == pytest.approx(plain.distance, rel=1e-12)
        assert result.lower_bound / scale == pytest.approx(plain.lower_bound, rel=1e-9)


@pytest.mark.parametrize("method", TAKE_ROWS)
@pytest.mark.parametrize("aim", [worst, place, levels, minimax_model, coupled_model])
def test_every_objective_is_solved_at_every_scale(monkeypatch, aim, method):
    descend_only_for_auto(monkeypatch, method)
    for kind, scale in [("real", 1e-30), ("whole", 1e20)]:
        weights = WEIGHTS[kind] * scale
        profile = Profile.from_ranks(RANKS, weights=weights)
        assert_optimal(*aim(profile, method, *distances(RANKS, weights)))


@pytest.mark.parametrize("method", TAKE_ROWS)
@pytest.mark.parametrize(
    ("ranks", "weights"),
    [
        ([[1, 2, 3], [2, 3, 1], [2, 1, 3], [2, 3, 1]], [6e12 + 2, 3e12 + 2, 1e9, 6e15 + 3]),
        ([[3, 2, 1], [2, 3, 1], [2, 3, 1], [1, 3, 2]], [1e-23 / 3, 1e-23, 1e-3 / 3, 2e-3]),
    ],
)
def test_the_worst_judge_with_far_apart_weights(ranks, weights, method):
    options = None if method == "auto" else {"warm_start": method != "cpsat"}
    profile = Profile.from_ranks(ranks, weights=weights)
    result = kemeny.solve(profile, ties=False, objective="worst", method=method, options=options)
    assert_optimal(result, distances(ranks, weights, ties=False)[1].max(axis=1))


@pytest.mark.parametrize("method", TAKE_ROWS)
def test_a_model_with_huge_costs_and_an_unreachable_side(method):
    orders = ["A > B > C", "C > A > B", "B > C > A"]
    profile = Profile.from_orders(orders, weights=[1e6, 1e6 + 1, 1e6 + 2])
    weighting = {"weights": [1e9, 1e9 + 1, 1e9 + 2], "ties": False}
    model, y = kemeny.Model(profile, **weighting), variable("y", 1e8)
    model.add(y >= model.position("B") - 1)
    model.add(model.ahead("C", "B") == 1)
    model.add(1e-23 * 2**0.5 * model.position("A") + 1e-23 * model.position("B") <= 1)
    model.minimize(model.distance() + 8 * y)
    feasible = [("C > B > A", 1), ("C > A > B", 2), ("A > C > B", 2)]
    values = [kemeny.score(profile, order, **weighting).distance + 8 * y for order, y in feasible]
    assert_optimal(model.solve(method=method), np.array(values, float))


def test_coupled_variables_with_far_apart_weights():
    weights = np.array([9, 6e9, 3e-6])
    profile = Profile.from_ranks(RANKS, weights=weights)
    assert_optimal(*coupled_model(profile, "auto", *distances(RANKS, weights)))
