"""Each step of the sparse solver against dynamic programming, or against the dense solver."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kemeny
from kemeny.mip import root_node
from kemeny.mip.cycle_separation import tight_cycles
from kemeny.mip.formulation import ONE
from kemeny.mip.incumbent import Incumbent
from kemeny.solvers import Problem, Run, auto, components, subsets
from kemeny.solvers.sparse.annealing import HOT, Annealer, recombined
from kemeny.solvers.sparse.graph import Digraph
from kemeny.solvers.sparse.packing import CyclePacking
from kemeny.solvers.sparse.reductions import Reduction
from tests.oracle import seeds


def random_graph(seed, size, arcs, heaviest=4):
    rng = np.random.default_rng(seed)
    ends, weights = rng.integers(size, size=(2, arcs)), rng.integers(1, heaviest + 1, arcs)
    return Digraph.of(size, *ends, weights).netted()[0]


def optimum(graph):
    """The ranks and the cost, from the matrix of all pairs."""
    before = np.zeros((graph.size, graph.size), np.int32)
    before[graph.heads, graph.tails] = 2 * graph.weights
    problem = Problem(before, None, ties=False)
    if graph.size > 13:
        ranks = auto.auto(problem, Run()).ranks
    else:
        ranks = next(subsets.optima(problem, False)) if graph.size else np.zeros(0, int)
    return ranks, graph.cost(ranks)


@given(seed=seeds, arcs=st.integers(8, 30))
def test_reductions_keep_the_optimum(seed, arcs):
    graph = random_graph(seed, 11, arcs)
    reduction = Reduction(graph, Run())
    ranks, cost = optimum(reduction.graph)
    assert graph.cost(reduction.lifted(ranks)) == cost + reduction.constant == optimum(graph)[1]


@given(seed=seeds)
def test_a_packing_is_a_bound_and_is_positive_if_there_is_a_cycle(seed):
    graph = random_graph(seed, 11, 35)
    packing = CyclePacking(graph, np.random.default_rng(seed).permutation(11))
    packing.extend(np.inf, Run())
    assert min(1, least := optimum(graph)[1]) <= packing.packed.sum() <= least


@pytest.mark.parametrize("seed", range(4))
def test_a_child_is_no_worse_than_its_parents_and_mostly_better(seed):
    graph, rng = random_graph(seed, 300, 1200, 20), np.random.default_rng(seed)
    (one, first), (other, second) = (
        Annealer(graph).anneal(np.arange(300), HOT, sweeps, rng, Run()) for sweeps in (3, 4)
    )
    child = recombined(graph, one, other, Run().within(0.3))
    assert sorted(child) == list(range(300))
    assert graph.cost(child) < min(first, second)


@given(seed=seeds)
def test_tight_cycles_are_cycles_with_little_slack(seed):
    graph, rng = random_graph(seed, 25, 150), np.random.default_rng(seed)
    reversals = (ONE * rng.choice([0, 0, 0.45, 0.5], graph.arc_count)).astype(np.int16)
    arcs, lengths = tight_cycles(graph.starts, graph.tails, graph.heads, reversals, rng, Run())
    assert len(lengths)
    for cycle in np.split(arcs, lengths.cumsum()[:-1]):
        assert Counter(graph.tails[cycle]) == Counter(set(graph.heads[cycle]))
        assert reversals[cycle].sum() < 1.4 * ONE


def test_cuts_narrow_a_gap_and_leave_the_bound_true():
    graph, run = random_graph(0, 36, 700, 2), Run().within(60)
    incumbent = Incumbent(Annealer(graph), np.arange(36), graph.cost(np.arange(36)), 0, run)
    root = graph.root_node(incumbent)
    root.cutting_planes(run, rounds=5)
    root.settle(run)
    by_cycles = incumbent.bound
    root.tighten(run.within(0.5))
    assert by_cycles < incumbent.bound <= optimum(graph)[1]


@pytest.mark.parametrize("seed", range(3))
def test_a_graph_is_proved_alike_on_any_threads(seed):
    graph = random_graph(seed, 110, 330)
    profile = kemeny.Profile.from_arcs(graph.tails, graph.heads, graph.weights)
    one, two = (kemeny.solve(profile, threads=threads) for threads in (1, 2))
    assert (one.status, one.distance, one.ranks) == ("optimal", 2 * optimum(graph)[1], two.ranks)


def test_branching_on_a_sparse_graph_finds_the_optimum(monkeypatch):
    graph = random_graph(3, 110, 380, 1)
    least = optimum(graph)[1]
    # Without cuts the root leaves a gap.
    monkeypatch.setattr(root_node, "_MOST_CUT_ROUNDS", 0)
    result = kemeny.solve(kemeny.Profile.from_arcs(graph.tails, graph.heads, graph.weights))
    assert (result.status, result.distance) == ("optimal", 2 * least)
    assert result.statistics["nodes"] > 1


def test_small_components_of_a_graph_are_solved_as_matrices():
    parts = [random_graph(seed, 12, 90) for seed in range(20)]
    arcs = [(one.tails + 12 * at, one.heads + 12 * at, one.weights) for at, one in enumerate(parts)]
    result = kemeny.solve(kemeny.Profile.from_arcs(*np.hstack(arcs)))
    assert (result.status, result.distance) == ("optimal", 2 * sum(optimum(g)[1] for g in parts))


@pytest.mark.parametrize("options", [{}, {"method": "local", "options": {"patience": 0}}])
def test_a_graph_past_the_dense_limit_gets_an_order_and_a_bound(options):
    rng = np.random.default_rng(0)
    tails, heads = rng.integers(40_000, size=(2, 120_000))
    result = kemeny.solve(kemeny.Profile.from_arcs(tails, heads), time_limit=0.5, **options)
    # A random order has half of the arcs backward.
    assert 0 <= result.lower_bound < result.distance == 2 * len(result.feedback_arcs) < 60_000


def test_a_matrix_with_few_arcs_is_annealed(monkeypatch):
    monkeypatch.setattr(components, "_FEWEST_ANNEALED", 10)
    monkeypatch.delattr(components, "improve")
    graph, before = random_graph(0, 60, 300), np.zeros((60, 60), np.int64)
    before[graph.heads, graph.tails] = 2 * graph.weights
    problem = Problem(before, None, ties=False)
    component = components.Component.started(np.arange(60), problem, Run(), rounded=False)
    component.incumbent.ranks = np.arange(1, 61)
    *_, (ranks, cost) = components._better_rankings(component, Run().within(0.5))
    assert sorted(ranks) == list(range(1, 61))
    assert cost == 2 * graph.cost(ranks) < graph.cost(np.arange(60))
