from itertools import permutations

import numpy as np
import pytest

import kemeny
from kemeny import generate
from kemeny.mip import model_search, root_node
from kemeny.mip.counting_cuts import counting_cuts, limits_of
from kemeny.mip.formulation import VariableIndex
from kemeny.mip.rows import ConstraintMatrix
from tests.oracle import all_rankings
from tests.problem.test_requirements import check_places_and_quotas


def evaluate_only(heuristic, keys, best, rng, run):
    return heuristic.perturb(heuristic._completion.model.ranking(keys), rng, run)


@pytest.fixture
def unaided_tree(monkeypatch):
    """At any size, and without local search, so that a good ranking cannot hide a false bound."""
    monkeypatch.setattr(model_search, "_MANY_ITEMS", 0)
    monkeypatch.setattr(model_search._ModelHeuristic, "round", evaluate_only)
    monkeypatch.setattr(root_node, "_PUMPED_AFTER", ())


@pytest.mark.parametrize("seed", range(100, 125))
def test_against_enumeration(unaided_tree, seed):
    check_places_and_quotas(seed)


@pytest.mark.parametrize("seed", range(18))
def test_any_rows_and_costs_against_enumeration(unaided_tree, seed):
    """Real and whole coefficients on order, tie and top-k variables, in rows and the objective."""
    rng, ties, names = np.random.default_rng(seed), seed % 3 > 0, "ABCDE"
    rankings = all_rankings(5, ties)
    rankings = rankings[(np.sort(rankings)[:, 1] < np.sort(rankings)[:, 2])]
    model = kemeny.Model(generate.uniform(3, 5, seed=seed), ties=ties)
    terms = [
        (model.in_top(names[i], 2), (rankings <= rankings[:, [i]]).sum(1) <= 2) for i in range(5)
    ]
    for i, j in permutations(range(5), 2):
        terms.append((model.ahead(names[i], names[j]), rankings[:, i] < rankings[:, j]))
        if ties and i < j:
            terms.append((model.tied(names[i], names[j]), rankings[:, i] == rankings[:, j]))

    def random_sum():
        weights = rng.integers(-3, 6, len(terms)) * rng.choice(
            [1, 2**0.5][: 1 + seed % 2], len(terms)
        )
        expression = sum(float(w) * term for w, (term, _) in zip(weights, terms, strict=True))
        return expression, weights @ np.array([values for _, values in terms])

    (objective, costs), (row, activities) = random_sum(), random_sum()
    model.add(row >= (least := float(np.quantile(activities, 0.7)) - 1e-3))
    model.minimize(objective)
    result = model.solve(start=rankings[activities.argmax()])
    assert result.status == "optimal"
    assert result.objective_value == pytest.approx(costs[activities >= least].min(), rel=1e-9)
    assert seed % 2 or result.statistics["solver_calls"] == 0


def test_branch_and_cut_needs_no_feasible_start(unaided_tree, monkeypatch):
    monkeypatch.delattr(model_search, "solve_relaxations")
    profile = generate.mallows(7, 24, 0.8, seed=1)
    last = [item for (item,) in kemeny.solve(profile, ties=False).ranking[12:]]
    model = kemeny.Model(profile, ties=False)
    model.add(sum(model.in_top(item, 5) for item in last) >= 3)
    result = model.solve()
    quota = kemeny.solve(profile, ties=False, require=f"at least 3 of {','.join(last)} in top 5")
    assert (result.status, result.distance) == ("optimal", quota.distance)


def test_branching_ends_where_a_back_end_does(unaided_tree):
    nodes = 0
    for seed in range(6):
        profile = generate.uniform(5, 14, seed=seed)
        last = ",".join(item for (item,) in kemeny.solve(profile, ties=False).ranking[7:])
        keywords = {"require": f"at least 3 of {last} in top 5", "ties": False}
        ours, theirs = (kemeny.solve(profile, method=m, **keywords) for m in ("auto", "scip"))
        assert (ours.status, ours.distance) == ("optimal", theirs.distance)
        nodes += 0 if ours.statistics["solver_calls"] else ours.statistics["nodes"] or 0
    assert nodes


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("least", "most"), [(2, np.inf), (-np.inf, 1), (1, 1), (1.5, 2.5)])
def test_counting_cuts_hold_for_every_ranking_that_meets_the_quota(least, most, sign):
    index, rng = VariableIndex(5, (2,)), np.random.default_rng(0)
    y = index.top(2)
    quota = ConstraintMatrix.of(
        y[None, :3], sign, index.width, *sorted([sign * least, sign * most])
    )
    points = np.array([index.point(ranks) for ranks in all_rankings(5, True)])
    inside = points[:, y[:3]].sum(axis=1)
    points = points[(points[:, y].sum(axis=1) == 2) & (least <= inside) & (inside <= most)]
    limits = limits_of(index, quota)
    assert len(limits) > 2
    for limit in limits:
        guesses = rng.random((30, index.width)) ** 3
        guesses[:, y] = rng.random((30, 5))
        found = [counting_cuts(index, limit, index.matrices(at)[0], at) for at in guesses]
        cuts = ConstraintMatrix.stacked(found, index.width)
        assert cuts.size
        assert (cuts.matrix @ points.T >= cuts.lower[:, None]).all()
