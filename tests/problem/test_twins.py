"""Contracting twins loses no optimum."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny.problem import reductions as module
from kemeny.problem.reductions import Twins
from kemeny.solvers import Problem, auto
from kemeny.utils import arrays
from tests.oracle import all_points, seeds


def problem_with_twins(seed, size):
    """Copies of a few items, level or in a line, on top of costs that both orders of a pair pay."""
    rng = np.random.default_rng(seed)
    original = rng.integers(size - 2, size=size)
    wins = rng.integers(3, size=(size, size))[np.ix_(original, original)]
    line = rng.permutation(size)
    wins *= (original[:, None] != original) | (line[:, None] < line)
    both = np.triu(rng.integers(3, size=(size, size)), 1)
    return Problem((2 * (wins + both + both.T)).astype(np.int32), None, ties=False)


def least_excess(problem):
    return (all_points(problem.size, False).T @ problem.before.ravel()).min() - problem.pair_bound


@given(seed=seeds)
def test_contraction_keeps_the_optimum_and_every_rankings_excess(monkeypatch, seed):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", 1 + seed % 50)
    problem = problem_with_twins(seed, 7)
    twins = Twins.of(problem)
    contracted = twins.contracted(problem)
    assert contracted.size < problem.size
    assert least_excess(contracted) == least_excess(problem)
    ranks = np.random.default_rng(seed).permutation(contracted.size)
    excess = problem.cost(twins.expanded(ranks)) - problem.pair_bound
    assert excess == contracted.cost(ranks) - contracted.pair_bound


@given(seed=seeds)
def test_all_twins_are_found(seed):
    problem = problem_with_twins(seed, 12)
    twins, margins = Twins.of(problem), problem.before.T - problem.before
    chains = [set(chain.tolist()) for chain in np.split(twins.items, twins.starts[1:])]
    assert sorted(twins.items) == list(range(12))
    for pair in combinations(range(12), 2):
        if not np.delete(margins[pair[0]] - margins[pair[1]], pair).any():
            assert any(chain.issuperset(pair) for chain in chains)


def test_a_hash_that_collides_contracts_nothing_wrongly(monkeypatch):
    problems = [problem_with_twins(seed, 7) for seed in range(100)]

    class NoKeys:
        def integers(self, _, size):
            return np.zeros(size, np.int64)

    monkeypatch.setattr(module.np.random, "default_rng", lambda seed: NoKeys())
    for problem in problems:
        assert least_excess(Twins.of(problem).contracted(problem)) == least_excess(problem)


@pytest.mark.parametrize("seed", range(2))
def test_partial_lists_have_one_optimum_with_and_without_contraction(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    lists = []
    for judge in range(5):
        names = [f"shared {i}" for i in range(12)] + [f"own {judge} {i}" for i in range(30)]
        lists.append(rng.permutation(names).tolist())
    contracted = kemeny.solve(lists, unranked="ignore")
    monkeypatch.setattr(auto, "_FEWEST_FOR_TWINS", 10**9)
    plain = kemeny.solve(lists, unranked="ignore")
    assert (contracted.distance, contracted.status) == (plain.distance, "optimal")
    assert contracted.statistics["columns"] < plain.statistics["columns"]
