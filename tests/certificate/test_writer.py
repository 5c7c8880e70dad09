"""The writer, on recordings that do not come from `auto`."""

from dataclasses import replace

import numpy as np
import pytest

import kemeny
from kemeny.mip.formulation import Formulation
from kemeny.mip.relaxation import Duals
from kemeny.mip.rows import NO_ROWS, ConstraintMatrix
from kemeny.problem.problem import Problem
from tests.certificate.searches import certify, viprchk_accepts, written_bound
from tests.oracle import all_rankings

# A > B > C > A, where going against an arc costs 6. Columns 1, 2 and 5 are AB, AC and BC.
CYCLE = Problem.from_costs([[0, 0, 6], [6, 0, 0], [0, 6, 0]])
CYCLE_ROW = ConstraintMatrix.of_table(np.array([[1, 5, 2]]), [-1, -1, 1], 9, -1)
NO_DUALS = Duals(NO_ROWS, np.zeros(0, int), 1)


def written(path, tell, problem=CYCLE):
    items = np.arange(3)

    def record(recording):
        tell(lambda: recording.tree(items, Formulation(problem)))

    bound = written_bound(path, problem, items + 1, record)
    verification = kemeny.verify(problem, path)
    assert verification.lower_bound == problem.as_distance(bound), verification.reason
    assert viprchk_accepts(path)
    return verification.lower_bound


def duals(multiplier, scale=1, rows=CYCLE_ROW):
    return Duals(rows, np.array([multiplier]), scale)


@pytest.mark.parametrize("seed", range(24))
def test_any_recording_proves_a_true_bound(seed, tmp_path):
    rng, path = np.random.default_rng(seed), tmp_path / "proof.vipr"
    before, tie = rng.integers(-9, 30, (2, 5, 5)) / rng.choice([1, 4])
    problem = Problem.from_costs(before, (None, (tie + tie.T) / 2, 30)[seed % 3])
    rankings = all_rankings(5, problem.ties)
    ranks = rankings[rng.integers(len(rankings))]
    bound = certify(path, problem, ranks, seed)
    verification = kemeny.verify(problem, path)
    assert verification.lower_bound == problem.as_distance(bound), verification.reason
    assert verification.distance == problem.distance(ranks)
    assert verification.ranking.ranks == tuple(ranks)
    assert problem.pair_bound <= bound <= min(map(problem.cost, rankings))
    assert viprchk_accepts(path)


def test_a_strict_group_and_a_weak_one_are_summed(tmp_path):
    before, tie, path = np.zeros((6, 6)), np.full((6, 6), 3), tmp_path / "proof.vipr"
    before[:3, :3] = before[3:, 3:] = [[0, 0, 6], [6, 0, 0], [0, 6, 0]]
    tie[3:, 3:] = 1
    problem = Problem.from_costs(before, tie)
    certify(path, problem, [1, 2, 3, 4, 4, 4], 0, [np.arange(3), np.arange(3, 6)], share=1)
    assert {"s", "w"} < {line[0] for line in path.read_text().splitlines()}
    verification = kemeny.verify(problem, path)
    assert (verification.distance, verification.status) == (6 + 3, "optimal")


def test_a_bound_is_rounded_up_to_the_step(tmp_path):
    problem = Problem(CYCLE.before * 6, CYCLE.tie * 6, ties=False)
    path = tmp_path / "proof.vipr"
    assert written(path, lambda tree: tree().leaf((), duals(1, 2**30)), problem) == 6


def test_the_best_tree_of_a_group_counts(tmp_path):
    def tell(tree):
        tree().leaf((), NO_DUALS)
        tree().leaf((), duals(1))
        tree().leaf((), NO_DUALS)
        tree()

    assert written(tmp_path / "proof.vipr", tell) == 6
    assert written(tmp_path / "proof.vipr", lambda tree: None) == 0


def test_unused_cuts_and_needless_branches_are_left_out(tmp_path):
    def tell(tree):
        tree = tree()
        tree.cuts(replace(CYCLE_ROW, lower=np.array([-2])), CYCLE_ROW.take([0, 0]), [2])
        tree.leaf(((1, 0),), NO_DUALS)
        tree.leaf(((1, 1),), duals(1))

    path = tmp_path / "proof.vipr"
    assert written(path, tell) == 6
    assert [path.read_text().count(rule) for rule in ("{ rnd", "{ uns")] == [0, 1]


def test_a_cut_of_a_cut_and_a_cut_that_is_its_own_row(tmp_path):
    doubled = replace(CYCLE_ROW, coefficients=2 * CYCLE_ROW.coefficients, lower=np.array([-2]))
    tripled = replace(CYCLE_ROW, coefficients=3 * CYCLE_ROW.coefficients, lower=np.array([-3]))

    def tell(tree):
        tree = tree()
        tree.cuts(CYCLE_ROW, CYCLE_ROW.take([0, 0]), [2])
        tree.cuts(doubled, CYCLE_ROW.take([0, 0, 0, 0]), [4])
        tree.cuts(tripled, doubled.take([0, 0, 0]), [3])
        tree.leaf((), duals(1, 4, tripled))

    path = tmp_path / "proof.vipr"
    assert written(path, tell) == 6
    assert path.read_text().count("{ rnd") == 2


def test_sums_past_64_bits_stay_exact(tmp_path):
    before = np.array([[0, 0, 2**44], [2**44 + 1, 0, 0], [0, 2**44 + 2, 0]])
    problem = Problem.from_costs(before)
    path = tmp_path / "proof.vipr"
    assert written(path, lambda tree: tree().leaf((), duals(2**62, 2**18)), problem) == 2**44


def test_a_recording_that_is_no_proof_leaves_the_old_file(tmp_path):
    false_cut = replace(CYCLE_ROW, lower=np.array([0]))

    def with_false_cut(tree):
        tree = tree()
        tree.cuts(false_cut, CYCLE_ROW.take([0, 0]), [2])
        tree.leaf((), duals(1, 2, false_cut))

    path = tmp_path / "proof.vipr"
    path.write_text("old")
    with pytest.raises(kemeny.SolverError, match="do not cover"):
        written(path, lambda tree: tree().leaf(((1, 0),), NO_DUALS))
    with pytest.raises(kemeny.SolverError, match="does not follow"):
        written(path, with_false_cut)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
