import numpy as np
import pytest

import kemeny
from kemeny import generate
from kemeny.mip import model_search
from kemeny.mip.counting_cuts import counting_cuts, limits_of
from kemeny.mip.formulation import VariableIndex
from kemeny.mip.rows import ConstraintMatrix
from tests.oracle import all_rankings
from tests.problem.test_requirements import check_places_and_quotas


def evaluate_only(heuristic, keys, rng, run):
    return heuristic.perturb(heuristic._completion.model.ranking(keys), rng, run)


@pytest.fixture
def unaided_tree(monkeypatch):
    """At any size, and without local search, so that a good ranking cannot hide a false bound."""
    monkeypatch.setattr(model_search, "_MANY_ITEMS", 0)
    monkeypatch.setattr(model_search._ModelHeuristic, "descend", evaluate_only)


@pytest.mark.parametrize("seed", range(100, 140))
def test_against_enumeration(unaided_tree, seed):
    check_places_and_quotas(seed)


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
    layout, rng = VariableIndex(5, (2,)), np.random.default_rng(0)
    y = layout.top(2)
    quota = ConstraintMatrix.of(
        y[None, :3], sign, layout.width, *sorted([sign * least, sign * most])
    )
    points = np.array([layout.point(ranks) for ranks in all_rankings(5, True)])
    inside = points[:, y[:3]].sum(axis=1)
    points = points[(points[:, y].sum(axis=1) == 2) & (least <= inside) & (inside <= most)]
    limits = limits_of(layout, quota)
    assert len(limits) > 2
    for limit in limits:
        guesses = rng.random((30, layout.width)) ** 3
        guesses[:, y] = rng.random((30, 5))
        found = [counting_cuts(layout, limit, layout.matrices(at)[0], at) for at in guesses]
        cuts = ConstraintMatrix.stacked(found, layout.width)
        assert cuts.size
        assert (cuts.matrix @ points.T >= cuts.lower[:, None]).all()
