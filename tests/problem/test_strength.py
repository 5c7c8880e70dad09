"""Among equal optima the data choose, and never the names or the order of the columns."""

import numpy as np
import pytest
from scipy.stats import kendalltau

import kemeny
from kemeny import Profile
from kemeny.problem import strength
from kemeny.problem.problem import Problem
from kemeny.problem.strength import equal_neighbours
from kemeny.utils.arrays import dense_ranks
from tests.oracle import all_rankings, brief_options, random_case


def panel(rng, items=30, rounds=4):
    """Each round deals the items out to reviewers, six apiece."""
    piles = np.concatenate([rng.permutation(items) for _ in range(rounds)]).reshape(-1, 6)
    return [sorted(pile, key=lambda item: item + rng.normal(0, 8)) for pile in piles.tolist()]


@pytest.mark.parametrize("method", ["auto", "local"])
def test_renaming_the_items_of_a_panel_changes_nothing(method):
    rng = np.random.default_rng(0)
    for _ in range(6):
        orders, answers = panel(rng), []
        for names in (range(30), rng.permutation(30)):
            renamed = [[f"P{names[item]:02}" for item in order] for order in orders]
            result = kemeny.solve(renamed, method=method, options=brief_options(method), threads=1)
            answers.append([result.ranks[name] for name in names])
        assert answers[0] == answers[1]


def test_items_that_nothing_tells_apart_are_tied():
    assert str(kemeny.solve(["A > B", "B > A"]).ranking) == "A = B"
    assert str(kemeny.solve(["A > C", "B > C"]).ranking) == "A = B > C"


def test_what_is_still_equal_goes_by_the_seed_without_favour():
    firsts = [kemeny.solve(["A > B", "B > A"], ties=False, seed=s).order[0] for s in range(200)]
    assert 75 < firsts.count("A") < 125


@pytest.mark.parametrize("ties", [False, True])
def test_the_first_column_has_no_advantage(ties):
    rng, errors = np.random.default_rng(0), np.zeros(2)
    for _ in range(100):
        ranks = (np.arange(8) + rng.normal(0, 3, (4, 8))).argsort().argsort() + 1
        for side, step in enumerate((1, -1)):
            found = np.array(kemeny.solve(ranks[:, ::step], ties=ties).ranks[::step])
            errors[side] += np.triu(found[:, None] > found).sum()
    assert errors.max() < 1.05 * errors.min()


@pytest.mark.parametrize("ties", [False, True])
def test_free_moves_end_where_none_brings_a_stronger_item_forward(ties):
    rng = np.random.default_rng(1)
    for _ in range(150):
        size = rng.integers(2, 9)
        wins, draws = rng.random((2, size, size)) < [[[0.2]], [[0.05]]]
        tie = wins + wins.T.astype(int)
        problem = Problem.from_costs(2 * wins.T + draws + draws.T, tie if ties else None)
        power, start = rng.integers(0, 4, size), problem.ranking_by(rng.integers(0, size, size))
        lead = power[:, None] - power

        def agreement(ranks, lead=lead):
            ahead, tied = ranks[:, None] < ranks, ranks[:, None] == ranks
            return 4 * lead[ahead].sum() + (tied & (lead == 0)).sum()

        moved = strength.stronger_first(problem, start, power)
        assert moved.tolist() == dense_ranks(moved).tolist()
        assert problem.cost(moved) == problem.cost(start)
        assert agreement(moved) >= max(map(agreement, [start, *equal_neighbours(problem, moved)]))


@pytest.mark.parametrize("players", [60, 1500])
def test_strength_orders_the_players_who_never_met(players):
    rng = np.random.default_rng(2)
    a, b = rng.integers(players, size=(2, 2 * players))
    won = rng.logistic(size=len(a)) < (b - a) * 8 / players
    profile = Profile.from_arcs(np.where(won, a, b), np.where(won, b, a))
    result = kemeny.solve(profile, threads=1)
    assert result.status == "optimal"
    assert kendalltau(result.order, sorted(result.order)).statistic > 0.5


def test_no_dear_move_looks_free_under_constraints():
    case = random_case(35366, 5, True)
    rankings = all_rankings(len(case.placed), case.ties)
    feasible = rankings[rankings[:, case.placed.index(3)] < rankings[:, case.placed.index(0)]]
    result = case.solve(require="D > A")
    assert result.distance == pytest.approx(case.distances(feasible).min(), rel=1e-9)
