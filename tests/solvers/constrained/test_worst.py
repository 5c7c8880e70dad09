import numpy as np
import pytest

import kemeny
from kemeny import generate
from kemeny.mip.incumbent import Incumbent
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.solvers.constrained import diagram, worst
from kemeny.solvers.constrained.diagram import rankings_within
from tests.oracle import all_rankings

SIZE = 6


def signs(rankings):
    return np.sign(rankings[..., :, None] - rankings[..., None, :])


def distances(rankings, judges):
    """Rankings × judges."""
    i, j = np.triu_indices(SIZE, 1)
    ours, theirs = (np.sign(ranks[:, i] - ranks[:, j]) for ranks in (rankings, judges))
    return np.abs(ours[:, None] - theirs).sum(axis=2)


def random_judges(seed, count):
    rng = np.random.default_rng(seed)
    return np.array([rng.permutation(SIZE) for _ in range(count)])


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    """The packing of so few items is complete long before the usual rounds end."""
    monkeypatch.setattr(diagram, "_PACKING_ROUNDS", 8)


@pytest.fixture
def searches(monkeypatch):
    """Each enumeration, at any size and with no local search to hand it the optimum."""
    made, search = [], worst.WorstEnumeration.search
    monkeypatch.setattr(worst, "_FEWEST_ITEMS", 0)
    monkeypatch.setattr(worst, "_SURROGATES", 256)
    monkeypatch.setattr(Incumbent, "round_and_descend", lambda *arguments: None)
    monkeypatch.setattr(
        worst.WorstEnumeration,
        "search",
        lambda one, duals: made.append(one) or search(one, duals),
    )
    return made


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_the_search_lists_exactly_the_rankings_within_the_limits(seed, ties):
    judges, rankings, rng = random_judges(seed, 4), all_rankings(SIZE, ties), Run(seed).new_rng()
    before, tie = 2.0 * (signs(judges) > 0), np.abs(signs(judges)).astype(float)
    weights, apart = rng.integers(1, 9, 4), distances(rankings, judges)
    limits = apart[apart.max(axis=1).argmin()] + rng.integers(1, 5, 4)
    problem = Problem(*(np.tensordot(weights, one, 1).astype(int) for one in (before, tie)), ties)
    diagrams, least = diagram.DiagramBuilder(problem, Run(seed)), (apart @ weights).min()
    assert diagrams.bound <= least
    assert diagrams.within(least - 1, Run(seed)) is None

    paths = diagrams.within(limits @ weights, Run(seed))
    mixes = np.column_stack([weights, rng.integers(0, 9, (4, 130))])
    found = list(rankings_within(paths, paths.costs(before, tie), mixes, limits, Run(seed)))
    expected = rankings[(apart <= limits).all(axis=1)]
    assert sorted(ranks.tolist() for ranks, _ in found) == expected.tolist()
    for ranks, counted in found:
        assert counted.tolist() == distances(ranks[None], judges)[0].tolist()


@pytest.mark.parametrize("ties", [False, True])
def test_against_enumeration(searches, ties):
    for seed in range(15):
        judges = random_judges(seed, 3 + seed % 5)
        if seed % 3 == 0:
            judges[0] //= 2
        votes = np.random.default_rng(seed).integers(1, 2 + seed % 2 * 2, len(judges))
        apart = distances(all_rankings(SIZE, ties), judges) * votes
        profile = kemeny.Profile.from_ranks(judges + 1, weights=votes)
        result = kemeny.solve(profile, ties=ties, objective="worst")
        assert result.status == "optimal"
        best = min(zip(apart.max(axis=1), apart.sum(axis=1), strict=True))
        assert (result.objective_value, result.distance) == best
    assert sum(search.proved for search in searches) >= 3


@pytest.mark.parametrize("most_arcs", [10, 2_000_000])
def test_it_ends_where_a_back_end_does_even_if_the_diagram_is_too_large(
    searches, monkeypatch, most_arcs
):
    monkeypatch.setattr(diagram, "_MOST_ARCS", most_arcs)
    profile = generate.uniform(6, 12, seed=1)
    ours, theirs = (
        kemeny.solve(profile, method=method, ties=False, objective="worst")
        for method in ("auto", "scip")
    )
    assert ours.status == "optimal"
    assert (ours.objective_value, ours.distance) == (theirs.objective_value, theirs.distance)
    assert [search.proved for search in searches] == [most_arcs > 10]
