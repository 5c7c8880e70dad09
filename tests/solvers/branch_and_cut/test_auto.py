"""Each step of `auto` against enumeration. Small problems skip them unless forced."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given

import kemeny
from kemeny import Profile, generate
from kemeny.model.costs import build_costs
from kemeny.model.decomposition import split
from kemeny.model.formulation import Formulation
from kemeny.solvers import Problem, Run
from kemeny.solvers.backends import row_generation
from kemeny.solvers.branch_and_cut import auto, branching, components, root_node
from kemeny.solvers.branch_and_cut.cycle_packing import packing_bound
from kemeny.solvers.branch_and_cut.fixing import fix_by_reduced_cost
from kemeny.solvers.combinatorial import subsets
from kemeny.solvers.local_search.incumbent import Incumbent
from kemeny.solvers.local_search.search import LocalSearch
from models import costs, strict, weak
from tests.oracle import all_rankings, answers, cases, random_case, seeds


def problem_of(case):
    return build_costs(case.profile, **case.options).problem


def arbitrary_problem(seed, size):
    """Costs that no profile need have: these leave gaps in the relaxation even when small."""
    rng = np.random.default_rng(seed)
    wins = np.triu(rng.random((size, size)) < 0.5, 1)
    before = 2 * (wins + np.tril(~wins.T, -1)) * rng.integers(4, 6, (size, size))
    tie = np.triu(rng.integers(rng.choice([0, 3]), 9, (size, size)), 1)
    return Problem(before.astype(np.int32), (tie + tie.T).astype(np.int32), ties=bool(seed % 3))


def optimum_of(problem):
    return problem.cost(next(subsets.optima(problem, problem.ties)))


@pytest.fixture
def no_search(monkeypatch):
    """With local search all but off, incumbents are poor, and a wrong bound cannot hide."""

    def descend(self, keys, rng, run):
        ranks = self.problem.ranking_by(keys) if self.ties else self.decode(*self.encode(keys))
        return ranks, self.problem.cost(ranks)

    monkeypatch.setattr(LocalSearch, "descend", descend)
    monkeypatch.setattr(LocalSearch, "perturb", descend)
    monkeypatch.setattr(subsets, "fits", lambda size, weak: False)


@given(case=cases())
def test_splitting_keeps_one_optimum_or_all(case):
    problem, (_, optima) = problem_of(case), case.optima()

    def keeps(groups, ranks):
        spans = [[ranks[item] for item in group] for group in groups]
        return all(max(a) < min(b) for a, b in zip(spans, spans[1:], strict=False))  # noqa: RUF007

    assert any(keeps(split(problem), ranks) for ranks in optima)
    groups = split(problem, keep_all_optima=True, slack=problem.slack)
    assert all(keeps(groups, ranks) for ranks in optima)


@given(case=cases())
def test_the_relaxation_proves_what_enumeration_finds(no_search, case):
    result, (optimum, _) = case.solve(), case.optima()
    assert result.status == "optimal"
    assert result.distance == pytest.approx(optimum, rel=max(result.tolerance, 1e-14), abs=0)


@pytest.mark.parametrize("path", ["cuts", "branching", "integers"])
def test_every_way_to_close_a_gap_finds_the_optimum(no_search, monkeypatch, path):
    reached = []
    if path != "cuts":
        monkeypatch.setattr(root_node, "_MOST_CUT_ROUNDS", 0)

    def branch(proof, run):
        reached.append(proof)
        return branching.End.STALLED if path == "integers" else branching.branch(proof, run)

    monkeypatch.setattr(components, "branch", branch)
    for seed in range(150):
        problem = arbitrary_problem(seed, 9 if seed % 3 else 13)
        solution = auto.auto(problem, Run().within(60))
        assert problem.cost(solution.ranks) == solution.lower_bound == optimum_of(problem)
    assert path == "cuts" or len(reached) >= 10


def test_cuts_hold_for_every_ranking():
    found = 0
    for seed in range(300):
        problem = arbitrary_problem(seed, 6)
        proof = root_node.RootNode(Incumbent(problem, Run()))
        relaxation = proof.relaxation
        for _ in range(4):
            relaxation.add_rows(Run())
            relaxation.iterate(60, Run())
            relaxation.add_cuts(Run())
            rows, rankings = relaxation.cuts.rows, all_rankings(6, proof.model.weak)
            i, j = np.divmod(relaxation.columns[rows.columns], 6)
            activity = ((rankings[:, i] < rankings[:, j]) * rows.coefficients).sum(axis=2)
            assert (activity >= rows.lower).all()
            found += rows.size
    assert found > 100


@given(case=cases(6, complete=True), seed=seeds)
def test_any_duals_give_a_true_bound(case, seed):
    problem, rng = problem_of(case), np.random.default_rng(seed)
    relaxation = root_node.RootNode(Incumbent(problem, Run())).relaxation
    relaxation.add_rows(Run())
    relaxation.iterate(100, Run())
    for noise in (0, 1e-9, 0.1, 1e30):
        relaxation.triples.y += rng.normal(0, noise, len(relaxation.triples.y))
        assert relaxation.model.round_up(relaxation.dual_bound().bound) <= optimum_of(problem)


@given(seed=seeds)
def test_fixing_loses_no_ranking_within_the_cost(seed):
    problem = arbitrary_problem(seed, 5) if seed % 2 else problem_of(random_case(seed, 5, True))
    proof = root_node.RootNode(Incumbent(problem, Run()), weak=problem.ties)
    proof.cutting_planes(Run())
    rankings = all_rankings(5, problem.ties)
    totals = np.array([proof.model.problem.cost(ranks) for ranks in rankings])
    most = int(np.sort(totals)[seed % 7])
    fixed = fix_by_reduced_cost(proof.relaxation, most)
    for ranks in rankings[totals <= most]:
        assert (ranks[:, None] < ranks)[fixed.ahead].all()
        assert (ranks[:, None] <= ranks)[fixed.not_behind].all()


@given(seed=seeds)
def test_packing_is_a_true_bound(seed):
    problem = arbitrary_problem(seed, 7) if seed % 2 else problem_of(random_case(seed, 7, True))
    order = np.random.default_rng(seed).permutation(7)
    assert problem.pair_bound <= packing_bound(problem, order, Run()) <= optimum_of(problem)


def test_packing_closes_a_single_cycle(monkeypatch):
    monkeypatch.setattr(components, "_MOST_RELAXED", 2)
    monkeypatch.setattr(subsets, "fits", lambda size, weak: False)
    result = kemeny.solve([list("ABC"), list("BCA"), list("CAB")])
    assert (result.distance, result.lower_bound) == (8, 8)


@pytest.mark.parametrize("weak", [True, False])
def test_the_rows_admit_exactly_the_rankings(weak):
    zeros = np.zeros((4, 4), np.int32)
    model = Formulation(Problem(zeros, zeros), weak)
    rows, columns = model.all_rows(), model.columns()
    points = np.zeros((2 ** len(columns), 16), int)
    points[:, columns] = np.arange(len(points))[:, None] >> np.arange(len(columns)) & 1
    holds = ((points[:, rows.columns] * rows.coefficients).sum(axis=2) >= rows.lower).all(axis=1)
    holds &= (points + points[:, model.mirrored(np.arange(16))] <= 1).all(axis=1)
    expected = {tuple(model.values(columns, ranks)) for ranks in all_rankings(4, weak)}
    assert set(map(tuple, points[holds][:, columns])) == expected
    assert rows.size == model.row_count


def test_a_back_ends_impossible_bound_proves_nothing():
    problem = build_costs(generate.uniform(9, 14)).problem
    solution = row_generation.solve_lazily(
        lambda *_: row_generation.Outcome(bound=10**9), problem, Run()
    )
    assert solution.lower_bound == problem.pair_bound < problem.cost(solution.ranks)


@pytest.mark.parametrize("method", ["cbc", "cpsat", "scip"])
def test_lazy_rows_reach_the_optimum(no_search, monkeypatch, method):
    monkeypatch.setattr(row_generation, "_FULL_MODEL_ROWS", 0)
    for seed in range(25):
        case = random_case(seed, 6)
        result = case.solve(method=method)
        assert result.status == "optimal"
        assert result.distance == pytest.approx(case.optima()[0], rel=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_the_plain_models_agree(seed):
    profile = generate.gaussian(7, np.linspace(0, 1, 16), decimals=0, seed=seed)
    before, tie = costs.costs(profile.ranks.tolist(), [1] * 7)
    for ties, (distance, ranks) in ((True, weak.solve(before, tie)), (False, strict.solve(before))):
        assert kemeny.solve(profile, ties=ties).distance == distance
        assert kemeny.score(profile, ranks).distance == distance


@given(case=cases(22))
def test_mid_sized_problems_are_proved_under_every_weighting(case):
    result = case.solve()
    assert result.status == "optimal"
    assert result.lower_bound <= case.solve(method="local", options={"patience": 10}).distance


def test_a_hard_component_starves_no_other():
    wins = np.triu(np.ones((190, 190)))
    rng = np.random.default_rng(0)
    wins[:150, :150], wins[150:, 150:] = rng.integers(9, size=(150, 150)), 0
    for i, j, k in permutations(range(150, 190, 3), 3):
        wins[i, j] = (i + k) % 5
    small = kemeny.solve(Profile.from_pairwise(wins[150:, 150:]))
    result = kemeny.solve(Profile.from_pairwise(wins), time_limit=1)
    assert result.status == "feasible"
    own = kemeny.score(Profile.from_pairwise(wins[150:, 150:]), result.ranks[150:])
    assert own.distance == small.distance


@pytest.mark.parametrize(
    "row", answers("preflib.csv", lambda row: float(row["prototype_seconds"] or 99) <= 11)
)
def test_preflib(data, row):
    path = data / "preflib" / row["file"]
    result = kemeny.solve(path, ties=row["ties"] == "yes", unranked=row["unranked"])
    assert (result.distance, result.status) == (int(row["distance"]), "optimal")


@pytest.mark.parametrize(
    "row", answers("lolib.csv", lambda row: row["file"][:2] in ("IO", "SG", "MB"))
)
def test_lolib(data, row):
    result = kemeny.solve(data / "lolib" / row["file"], ties=False)
    assert (result.distance, result.status) == (int(row["distance"]), "optimal")
