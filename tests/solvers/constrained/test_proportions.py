import numpy as np
import pytest

import kemeny
from benchmarks.fair import shortlist
from kemeny import KemenyError, generate
from kemeny.problem.constraints import constrain
from kemeny.problem.costs import build_costs
from kemeny.problem.run import Run
from kemeny.solvers.constrained.feasible import feasible_ranking, nearest_ranking
from kemeny.solvers.constrained.heuristics import Annealing
from tests.oracle import all_rankings, random_case
from tests.problem.test_requirements import ROW_METHODS, demands

ORDERS = [list("ABCDEF")] * 3


def in_proportion(ranks, groups):
    """The definition, for one strict rank vector or an array of them."""
    ranks = np.asarray(ranks)
    size, fair = ranks.shape[-1], ranks.max(axis=-1) == ranks.shape[-1]
    for group in groups:
        for k in range(1, size):
            held, share = (ranks[..., group] <= k).sum(axis=-1), k * len(group) / size
            fair = fair & (np.floor(share) <= held) & (held <= np.ceil(share))
    return fair


def texts(groups, items="ABCDEF"):
    return [",".join(items[item] for item in group) + " in proportion" for group in groups]


def random_constraints(seed):
    """Groups that may overlap and other requirements, and which strict rankings meet them."""
    rng, ranks = np.random.default_rng(seed), all_rankings(6, False)
    groups = [rng.permutation(6)[: rng.integers(1, 5)] for _ in range(1 + seed % 3)]
    keywords, allowed = demands(seed, 6, seed % 2 * 2, strict=True)
    fair = ranks[in_proportion(ranks, groups)]
    return keywords["require"] + texts(groups), fair[allowed(fair)]


def constraints_on(profile, require, proportional=None):
    costs, constraints = constrain(build_costs(profile), require, None, None, proportional)
    return costs.problem, constraints


@pytest.mark.parametrize("seed", range(18))
def test_against_enumeration(seed):
    case, (require, feasible) = random_case(seed, 6, complete=True), random_constraints(seed)
    how = {"require": require, "method": ROW_METHODS[seed] if seed < 5 else "auto"}
    if not len(feasible):
        with pytest.raises(KemenyError, match=r"No ranking meets|contradict"):
            case.solve(**how)
        return
    result = case.solve(**how)
    optimum = case.distances(feasible).min()
    assert list(result.ranks) in feasible.tolist()
    assert (result.status, result.distance) == ("optimal", pytest.approx(optimum, rel=1e-9))
    assert result.lower_bound <= optimum * (1 + 1e-13)
    free = case.distances(all_rankings(6, False)).min()
    assert result.unconstrained_distance == pytest.approx(free, rel=1e-9)


def test_cp_sat_finds_a_ranking_exactly_if_there_is_one():
    refused = 0
    for seed in range(1, 60, 2):
        require, feasible = random_constraints(seed)
        try:
            _, constraints = constraints_on(generate.uniform(1, 6), require)
            ranks = feasible_ranking(constraints, np.arange(1, 7), Run())
        except KemenyError:
            assert not len(feasible)
            refused += 1
        else:
            assert ranks.tolist() in feasible.tolist()
    assert 0 < refused < 30


@pytest.mark.parametrize("count", range(1, 6))
def test_for_one_group_the_start_is_the_nearest_fair_ranking(count):
    _, constraints = constraints_on(generate.uniform(1, 6), texts([range(count)]))
    every = all_rankings(6, False)
    fair = every[in_proportion(every, [range(count)])]

    def swaps(ranks, near):
        return ((ranks[..., None] < ranks[..., None, :]) & (near[:, None] > near)).sum((-2, -1))

    for near in every[::37]:
        found = nearest_ranking(constraints, near)
        assert in_proportion(found, [range(count)])
        assert swaps(found, near) == swaps(fair, near).min()


@pytest.mark.parametrize("crossed", [False, True])
def test_annealing_repairs_and_improves_many_items_in_many_groups(crossed):
    profile, in_group = shortlist(200, 0)
    labels = np.random.default_rng(0).integers(3 if crossed else 12, size=200)
    groups = [np.flatnonzero(labels == label) for label in set(labels)]
    groups += [np.flatnonzero(in_group)] if crossed else []
    problem, constraints = constraints_on(profile, texts(groups, profile.items))
    start = nearest_ranking(constraints, problem.ranking_by(-problem.margins))
    ranks = Annealing(problem, constraints, Run()).anneal(start, 2000, Run())
    assert in_proportion(ranks, groups)
    assert in_proportion(start, groups) != crossed
    assert crossed or problem.cost(ranks) < problem.cost(start)


def test_twenty_items_are_proved_as_a_proportion_and_as_a_quota_for_every_top():
    profile, in_group = shortlist(20, 0)
    names = ",".join(np.array(profile.items)[in_group])
    quotas = [f"at least {7 * k // 20} of {names} in top {k}" for k in range(1, 20)]
    quotas += [f"at most {-(-7 * k // 20)} of {names} in top {k}" for k in range(1, 20)]
    for require in (f"{names} in proportion", quotas):
        result = kemeny.solve(profile, require=require)
        assert (result.status, result.distance, result.constraint_cost) == ("optimal", 1494, 244)
        assert result.statistics["columns"] <= 20 * 19 / 2


def test_the_worst_judge_and_a_models_rows_keep_a_proportion():
    profile, every = generate.uniform(4, 6, seed=3), all_rankings(6, False)
    fair = every[in_proportion(every, [[0, 1]]) & (every[:, 2] < every[:, 3])]
    signs = [np.sign(ranks[..., None] - ranks[..., None, :]) for ranks in (fair, profile.ranks)]
    worst = (np.abs(signs[0][:, None] - signs[1]).sum(axis=(2, 3)) / 2).max(axis=1).min()
    model = kemeny.Model(profile, require="A,B in proportion", objective="worst")
    model.add(model.ahead("C", "D") == 1)
    result = model.solve()
    assert list(result.ranks) in fair.tolist()
    assert (result.status, result.objective_value) == ("optimal", worst)


@pytest.mark.parametrize(
    "groups",
    [
        {"a": "x", "b": "x", "c": "x", "d": "y", "e": "y", "f": "z"},
        [1, 1, 1, 2, 2, 3],
        {"A": 1, "B": 1, "C": 1, "D": 2, "E": 2, "F": None},
        {"A": 1, "B": 1, "C": 1, "D": 2, "E": 2},
    ],
)
def test_each_group_of_a_mapping_is_in_proportion(groups):
    expected = kemeny.solve(ORDERS, require=["A,B,C in proportion", "D,E in proportion"])
    assert str(expected.ranking) == "A > D > B > E > C > F"
    assert kemeny.solve(ORDERS, proportional=groups).ranking == expected.ranking


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"proportional": {"Z": 1}}, 'unknown item: "Z"'),
        ({"proportional": {"A": 1, "a": 2}}, "more than once"),
        ({"proportional": {"x": ["A", "B"]}}, "one group for each item"),
        ({"proportional": [1, 2]}, "one group for each item"),
        ({"proportional": {}}, "no placed item"),
        ({"proportional": {"A": 1}, "method": "local"}, "local cannot honour"),
    ],
)
def test_refusals(keywords, cause):
    with pytest.raises(KemenyError, match=cause):
        kemeny.solve(ORDERS, **keywords)


def test_the_share_is_of_the_placed_items():
    result = kemeny.solve(ORDERS, weights=[1, 1, 0, 1, 1, 0], require="D,E,F in proportion")
    assert str(result.ranking) == "A > D > B > E"


@pytest.mark.parametrize(
    ("keywords", "named"),
    [
        (
            {"require": ["C>D", "A in 1", "A,B in proportion", "E,F in proportion", "B in 2-3"]},
            ["A in 1", "A,B in proportion", "B in 2-3"],
        ),
        (
            {"require": ["A,B in proportion", "at least 2 of A,B in top 3", "C>D"]},
            ["A,B in proportion", "at least 2 of A,B in top 3"],
        ),
        (
            {"require": ["A,B,C in proportion", "A,B,D in proportion", "A,B,E in proportion"]},
            ["A,B,C in proportion", "A,B,D in proportion", "A,B,E in proportion"],
        ),
        ({"require": ["E>F", "A,B in proportion", "C=D"]}, ["A,B in proportion", "C=D"]),
        ({"require": "A,B in proportion", "levels": 3}, ["A,B in proportion", "levels=3"]),
        ({"require": ["C>D", "at least 5 of A,B in top 4"]}, ["at least 5 of A,B in top 4"]),
    ],
)
def test_a_conflict_is_named_without_the_rest(keywords, named):
    with pytest.raises(KemenyError, match="No ranking meets") as caught:
        kemeny.solve(ORDERS, **keywords)
    assert [line.strip() for line in str(caught.value).splitlines()[1:]] == named
