"""A problem held as arcs answers every question as the same problem held as matrices does."""

import pickle
import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

import kemeny
from kemeny import KemenyError, Profile
from kemeny import profile as profile_module
from kemeny.problem import costs
from kemeny.problem.costs import build_costs
from kemeny.problem.sparse import SparseProblem
from kemeny.tally import tally
from kemeny.utils import graphs
from kemeny.utils.limits import MAX_ARCS, MAX_SPARSE_ITEMS
from tests.oracle import cases, seeds


def as_arcs(profile, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(costs, "_sparse_pays", lambda profile, size: True)
        return build_costs(profile, **options)


@given(case=cases(7), seed=seeds)
def test_both_representations_agree(case, seed):
    options, rng = case.options | {"unranked": "ignore"}, np.random.default_rng(seed)
    held = replace(case.profile, stored_levels=case.profile.entries)
    dense, arcs = build_costs(case.profile, **options), as_arcs(held, **options)
    one, other, size = dense.problem, arcs.problem, dense.problem.size
    weak, order = rng.integers(3, size=size), rng.permutation(size)
    assert isinstance(other, SparseProblem)
    assert (arcs.compared, arcs.most) == pytest.approx((dense.compared, dense.most))
    assert list(map(list, arcs.groups())) == list(map(list, dense.groups()))
    assert arcs.gaps(order + 1) == pytest.approx(dense.gaps(order + 1), abs=1e-9)
    for ranks in (weak, order):
        for same in (other, other.dense(), build_costs(held, **options).problem):
            assert same.distance(ranks) == pytest.approx(one.distance(ranks))
            assert same.permuted(order).distance(ranks[order]) == pytest.approx(one.distance(ranks))
        assert other.as_distance(other.cost(ranks)) <= other.distance(ranks)
        assert other.cost(ranks) == other.dense().cost(ranks)
        assert arcs.followed(ranks) == pytest.approx(dense.followed(ranks))
    for name in ("pair_bound", "needs_ties", "margins"):
        assert np.array_equal(getattr(other, name), getattr(other.dense(), name))
    some = order[: size // 2]
    assert np.array_equal(other.among(some).before, other.dense().among(some).before)


@given(case=cases(7), seed=seeds)
def test_a_profile_held_as_entries_has_the_same_rows(case, seed):
    table, rng = case.profile, np.random.default_rng(seed)
    held = pickle.loads(pickle.dumps(replace(table, stored_levels=table.entries)))
    rows, items = rng.integers(len(table.counts), size=4), rng.permutation(len(table.items))[1:]
    assert held.take(rows).sparse
    assert np.array_equal(held.take(rows).levels, table.levels[rows])
    assert np.array_equal(held.among(items).levels, table.among(items).levels)
    assert held.ranked_by.tolist() == (table.levels > 0).sum(axis=0).tolist()
    assert held.complete == table.levels.all()


@given(case=cases(7))
def test_entries_and_a_table_have_the_same_tally(case):
    table = case.profile.take([*range(len(case.profile.counts))] * 7)
    kept, held = np.arange(1, len(table.items)), replace(table, stored_levels=table.entries)
    for unranked in ("ignore", "below", "last"):
        one, other = tally(table, unranked, kept), tally(held, unranked, kept)
        assert other.before * float(other.unit) == pytest.approx(one.before * float(one.unit))
        assert other.tie * float(other.unit) == pytest.approx(one.tie * float(one.unit))


def test_arcs_add_up_exactly_and_loops_are_counted():
    profile = Profile.from_arcs([10, 10, 2, 7], [2, 2, 10, 7], [0.1, 0.2, 1, 5])
    assert (profile.original_items, profile.loops) == ([2, 7, 10], 1)
    assert profile.wins.tolist() == [[0, 0, 1], [0, 0, 0], [0.3, 0, 0]]
    assert np.array_equal(Profile.from_pairwise(sparse.csr_array(profile.wins)).wins, profile.wins)


@given(seed=seeds)
def test_removing_the_feedback_arcs_leaves_no_cycle(seed):
    rng = np.random.default_rng(seed)
    profile = Profile.from_arcs(*rng.integers(9, size=(2, 30)))
    built = build_costs(profile, without=[0])
    removed = built.feedback_arcs(rng.integers(5, size=built.problem.size))
    graph = nx.DiGraph(zip(*profile.arcs[:2], strict=True))
    graph.remove_edges_from(zip(*removed[:2], strict=True))
    assert nx.is_directed_acyclic_graph(graph)


def test_short_lists_over_many_items_take_memory_by_their_length():
    size = 30_000
    lists = [[f"p{i}", f"p{i + 1}", f"p{i + 2}"] for i in range(0, size, 2)]
    profile = Profile.from_orders(lists)
    tracemalloc.start()
    built = build_costs(replace(profile, reading="lists"), weights=np.full(size + 1, 0.5))
    backwards = built.ranks([f"p{i}" for i in range(size, -1, -1)])
    assert built.problem.distance(backwards) == 2 * 3 * len(lists) / 4
    assert tracemalloc.get_traced_memory()[1] < 30e6
    tracemalloc.stop()
    for all_pairs in (
        lambda: profile.levels,
        lambda: built.problem.before,
        lambda: build_costs(profile, unranked="below"),
    ):
        with pytest.raises(KemenyError, match=r"needs .* 30,001 items"):
            all_pairs()


def test_short_lists_are_the_same_as_entries_and_as_a_table(monkeypatch):
    lists = [[0, {7, 3}, 40], [], [5, 0], *([i, i + 1] for i in range(60))]
    table = Profile.from_orders(lists)
    monkeypatch.setattr(profile_module, "_SMALL_TABLE", 0)
    held = Profile.from_orders(lists)
    assert (held.sparse, held.dropped, held.items) == (True, 1, table.items)
    assert np.array_equal(held.levels, table.levels)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Profile.from_arcs([1, 2], [2]), "2 tails for 1 heads"),
        (lambda: Profile.from_arcs([1], [1]), "no arc between"),
        (lambda: Profile.from_arcs([], []), "no arc between"),
        (lambda: Profile.from_arcs(["A", None], ["B", "A"]), "missing"),
        (lambda: Profile.from_arcs(np.array([1, np.nan]), [2, 1]), "missing"),
        (lambda: Profile.from_arcs([1], [2], [-1]), "negative"),
        (lambda: Profile.from_arcs([1], [2], items=[1, 3]), 'unknown item: "2"'),
        (lambda: Profile.from_arcs(*np.broadcast_to(1, (2, MAX_ARCS + 1))), "limit of 50,000,000"),
        (lambda: Profile.from_pairwise(sparse.coo_array((2, 3))), "square"),
        (lambda: Profile.from_pairwise(sparse.coo_array((MAX_SPARSE_ITEMS + 1,) * 2)), "limit"),
        (lambda: kemeny.solve([list(map(str, range(30_001)))]), "limit of 50,000,000"),
    ],
)
def test_bad_arcs_are_refused_with_the_cause(call, cause):
    with pytest.raises(KemenyError, match=cause):
        call()


@pytest.mark.parametrize("build", [build_costs, as_arcs])
@pytest.mark.parametrize("weights", [[1, 2, 3], [1, 2, np.pi]])
def test_no_array_of_a_problem_can_be_written_to(build, weights):
    problem = build(Profile.from_orders(["A > B = C", "C > A > B"]), weights=weights).problem
    arrays = [problem.before, problem.tie, problem.margins, *(problem.unrounded or ())]
    assert not any(array.flags.writeable for array in [*arrays, *getattr(problem, "wins", ())])


@pytest.mark.parametrize(
    "options", [{}, {"method": "borda"}, {"require": "119 > 0"}, {"ties": True, "max_levels": 2}]
)
def test_methods_and_constraints_work_on_a_sparse_graph(options):
    chain = Profile.from_arcs(range(119), range(1, 120))
    assert isinstance(build_costs(chain).problem, SparseProblem)
    result = kemeny.solve(chain, time_limit=0.3, threads=1, **options)
    assert result.lower_bound <= result.distance == kemeny.score(chain, result).distance


def test_a_certificate_needs_the_pairs_of_no_more_than_a_component(tmp_path):
    size = 31_000
    chain = Profile.from_arcs([*range(size), 2, 9], [*range(1, size + 1), 0, 5])
    result = kemeny.solve(chain, certificate=tmp_path / "proof.vipr")
    assert (result.distance, result.status) == (4, "optimal")
    with pytest.raises(KemenyError, match=r"certificate .* 31,000 items"):
        kemeny.solve(
            Profile.from_arcs(range(size), np.roll(range(size), 1)),
            certificate=tmp_path / "no.vipr",
        )


@pytest.mark.parametrize("many", [0, 10**6])
@pytest.mark.parametrize("scale", [1, 0.1, np.pi])
def test_parallel_arcs_are_summed_alike_in_any_order(monkeypatch, many, scale):
    monkeypatch.setattr(graphs, "_MANY_ARCS", many)
    tails, heads, weights = np.random.default_rng(0).integers(6, size=(3, 80))
    arcs = graphs.Arcs(tails, heads, weights * scale)
    summed = arcs.summed()
    assert np.array_equal(summed, graphs.Arcs(*(part[::-1] for part in arcs)).summed())
    assert np.allclose(summed, graphs.Arcs.from_matrix(arcs.matrix(6, float)))
