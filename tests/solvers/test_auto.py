"""Each step of `auto` against enumeration. Small problems skip them unless forced."""

from collections import Counter
from functools import cache
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kemeny
from kemeny import Profile, generate
from kemeny.mip import root_node, tree_search
from kemeny.mip.backends import Backend, Outcome
from kemeny.mip.cycle_packing import packing_bound
from kemeny.mip.cycle_separation import CycleSeparator
from kemeny.mip.fixing import fix_by_reduced_cost
from kemeny.mip.formulation import Formulation
from kemeny.mip.relaxation import Relaxation
from kemeny.mip.row_generation import RestrictedProgram, generate_rows
from kemeny.mip.rows import ConstraintMatrix
from kemeny.mip.separation import Point
from kemeny.problem.costs import build_costs
from kemeny.problem.reductions import split
from kemeny.solvers import Problem, Run, auto, backend_method, components, prefixes, subsets
from kemeny.solvers.local_search import LocalSearch
from models import costs, strict, weak
from tests.oracle import all_points, all_rankings, answers, cases, random_case, seeds, total_costs


def problem_of(case):
    return build_costs(case.profile, **case.options).problem


def arbitrary_problem(seed, size):
    """Costs that no profile need have: these leave gaps in the relaxation even when small."""
    rng = np.random.default_rng(seed)
    wins = np.triu(rng.random((size, size)) < 0.5, 1)
    before = 2 * (wins + np.tril(~wins.T, -1)) * rng.integers(4, 6, (size, size))
    tie = np.triu(rng.integers(rng.choice([0, 3]), 9, (size, size)), 1)
    return Problem(before.astype(np.int32), (tie + tie.T).astype(np.int32), ties=bool(seed % 3))


def sparse_problem(seed, size, density):
    """A random weighted graph, to be ranked without ties."""
    rng = np.random.default_rng(seed)
    costs = np.triu(rng.random((size, size)) < density, 1) * rng.integers(4, 6, (size, size))
    forward = rng.random((size, size)) < 0.5
    before = 2 * (costs * forward + (costs * ~forward).T)
    return Problem(before.astype(np.int32), None, ties=False)


def started(problem):
    return components.Component.started(np.arange(problem.size), problem, Run(), rounded=False)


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
    monkeypatch.setattr(
        LocalSearch, "round", lambda self, keys, _, *rest: descend(self, keys, *rest)
    )
    monkeypatch.setattr(subsets, "fits", lambda size, weak: False)
    monkeypatch.setattr(subsets, "MOST_STRICT", 0)
    monkeypatch.setattr(prefixes, "MOST_ITEMS", 0)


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


@pytest.fixture(params=["triangles", "cycles"])
def separation(request, monkeypatch):
    """Each way to find rows in turn. With ties it is always by triangles."""
    monkeypatch.setattr(components, "_FREE_SHARE", 2 if request.param == "triangles" else 0)
    return request.param


@pytest.mark.parametrize("path", ["cuts", "branching", "integers"])
def test_every_way_to_close_a_gap_finds_the_optimum(no_search, separation, monkeypatch, path):
    reached, added, uses, add_cuts = [], [], 0, Relaxation.add_cuts
    monkeypatch.setattr(Relaxation, "add_cuts", lambda *given: added.append(add_cuts(*given)))
    if path != "cuts":
        monkeypatch.setattr(root_node, "_MOST_CUT_ROUNDS", 0)

    def search_tree(*arguments):
        reached.append(arguments)
        return path == "integers" or tree_search.search_tree(*arguments)

    monkeypatch.setattr(components, "search_tree", search_tree)
    for seed in range(0, 150, 1 if separation == "triangles" else 3):
        problem = arbitrary_problem(seed, 9 if seed % 3 else 13)
        solution, before = auto.auto(problem, Run().within(60)), uses
        # Other tests check the problems that the relaxation proves by itself.
        if (uses := np.count_nonzero(added) if path == "cuts" else len(reached)) > before:
            assert problem.cost(solution.ranks) == solution.lower_bound == optimum_of(problem)
        if uses >= (10 if separation == "triangles" else 3):
            return
    pytest.fail(f"Only {uses} problems took this path.")


def test_the_pump_finds_one_of_many_optima_where_rounding_cannot(no_search):
    # Each of the 15 rotations is optimal, so their blend puts every item level with the others.
    wins = np.array([[0 < (j - i) % 15 <= 7 for j in range(15)] for i in range(15)], int)
    order = np.random.default_rng(0).permutation(15)
    problem = build_costs(Profile.from_pairwise(wins[np.ix_(order, order)]), ties=False).problem
    (root, _), optimum = started(problem).root_node(), optimum_of(problem)
    for _ in range(10):
        root.relaxation.add_rows(root.rng, Run())
        root.relaxation.iterate(50, Run())
    root.incumbent.round_and_descend(root.rounded(root.relaxation), Run())
    assert root.incumbent.cost > optimum
    point = root.relaxation.x.copy()
    assert root._pump(Run())
    assert root.incumbent.cost == problem.cost(root.incumbent.ranks) == optimum
    assert np.array_equal(root.relaxation.x, point)


@cache
def tournament_optimum(seed):
    problem = sparse_problem(seed, 19, 1)
    return problem.cost(subsets.strict_optimum(problem, Run()))


def test_cuts_below_the_root_lose_no_optimum(no_search, separation, monkeypatch):
    monkeypatch.setattr(root_node, "_MOST_CUT_ROUNDS", 0)
    add_cuts, added = Relaxation.add_cuts, []

    def counted(relaxation, *arguments):
        assert len(relaxation.fixed)
        added.append(add_cuts(relaxation, *arguments))

    monkeypatch.setattr(Relaxation, "add_cuts", counted)
    for seed in range(40):
        problem = sparse_problem(seed, 19, 1)
        solution = auto.auto(problem, Run())
        assert problem.cost(solution.ranks) == solution.lower_bound == tournament_optimum(seed)
        if sum(added) > 100 and seed >= 10:
            break
    assert sum(added) > 100


@given(seed=seeds, rounds=st.integers(0, 60))
def test_every_separated_cycle_is_violated_and_has_no_item_twice(seed, rounds):
    model, rng = Formulation(sparse_problem(seed, 30, 0.3)), np.random.default_rng(seed)
    separator = CycleSeparator(model)
    arcs, _, cheapest = separator.to_activate(np.arange(separator.variable_count))
    x = np.abs(cheapest - rng.random(len(arcs)) ** 3)
    rows = ConstraintMatrix.stacked(separator.violated(Point(arcs, x), rounds, rng, Run()))
    assert rows.size
    for first, after, lower in zip(rows.starts, rows.starts[1:], rows.lower, strict=False):
        own = rows.columns[first:after]
        assert rows.coefficients[first:after] @ x[own] < lower
        assert set(Counter(np.ravel(np.divmod(separator.columns(own), 30))).values()) == {2}


def test_a_bound_that_lags_catches_up_with_the_relaxation():
    root, _ = started(sparse_problem(0, 120, 0.5)).root_node()
    root.cutting_planes(Run(), rounds=3)
    early = root.incumbent.bound
    root.settle(Run())
    bound, cost = root.incumbent.bound, root.incumbent.cost
    assert early < bound < cost
    assert root.relaxation.objective() - bound <= 0.011 * (cost - bound)


def test_rows_and_cuts_hold_for_every_ranking(separation):
    found = Counter()
    for seed in range(300):
        if separation == "triangles":
            problem = arbitrary_problem(seed, 6)
        else:
            problem = sparse_problem(seed, 7, 0.9)
        (root, _), rng = started(problem).root_node(), np.random.default_rng(seed)
        relaxation, points = root.relaxation, all_points(problem.size, root.model.weak)
        for _ in range(4):
            relaxation.add_rows(rng, Run())
            relaxation.iterate(60, Run())
            relaxation.add_cuts(50, rng, Run())
            for kind in ("triples", "cycles", "cuts"):
                if not (rows := getattr(relaxation, kind).rows).size:
                    continue
                activity = rows.matrix @ points[relaxation.columns[: rows.width]]
                assert (activity.min(axis=1) >= rows.lower).all()
                found[kind] += rows.size
        if found["cuts"] > (100 if separation == "triangles" else 0) and seed >= 40:
            break
    assert found["cuts"] > 100 if separation == "triangles" else found["cuts"] and found["cycles"]


@given(seed=seeds, density=st.sampled_from([0.2, 0.4, 0.6]))
def test_sparse_problems_are_proved_by_cycles(no_search, seed, density):
    problem = sparse_problem(seed, 13, density)
    solution = auto.auto(problem, Run().within(60))
    assert problem.cost(solution.ranks) == solution.lower_bound == optimum_of(problem)


@pytest.mark.parametrize("length", [5, 60, 300])
def test_one_long_cycle_costs_its_cheapest_arc(no_search, length):
    rng = np.random.default_rng(length)
    ring, wins = rng.permutation(length), np.zeros((length, length))
    wins[ring, np.roll(ring, 1)] = rng.permutation(length) + 3
    result = kemeny.solve(Profile.from_pairwise(wins))
    assert (result.distance, result.status) == (6, "optimal")


@given(seed=seeds)
def test_the_compiled_table_agrees_with_the_small_one(seed):
    problem = sparse_problem(seed, 2 + seed % 11, 0.8)
    assert problem.cost(subsets.strict_optimum(problem, Run())) == optimum_of(problem)


def test_a_paley_tournament_is_proved():
    squares = {k * k % 19 for k in range(1, 19)}
    wins = [[(j - i) % 19 in squares for j in range(19)] for i in range(19)]
    result = kemeny.solve(Profile.from_pairwise(wins))
    assert (result.distance, result.status, result.statistics["nodes"]) == (128, "optimal", 0)


@pytest.mark.parametrize("seed", range(2))
def test_the_tree_takes_one_course_on_any_number_of_threads(no_search, monkeypatch, seed):
    monkeypatch.setattr(root_node, "_MOST_CUT_ROUNDS", 0)
    monkeypatch.setattr(root_node, "_FEWEST_FOR_THREADS", 0)
    problem = sparse_problem(seed, 22, 1)
    one, several = (auto.auto(problem, Run(threads=threads)) for threads in (1, 3))
    assert one.statistics.nodes > 4
    assert (one.ranks.tolist(), one.statistics) == (several.ranks.tolist(), several.statistics)


def test_the_log_ends_with_the_result():
    lines, problem = [], sparse_problem(0, 24, 1)
    solution = auto.auto(problem, Run(log=lines.append))
    assert lines[0].split() == ["time", "nodes", "rows", "bound", "best"]
    assert lines[-1].split()[-2:] == [str(problem.cost(solution.ranks))] * 2
    assert problem.pair_bound < solution.statistics.root_bound <= solution.lower_bound


@given(case=cases(6, complete=True), seed=seeds)
def test_any_duals_give_a_true_bound(separation, case, seed):
    problem, rng = problem_of(case), np.random.default_rng(seed)
    relaxation = started(problem).root_node()[0].relaxation
    relaxation.add_rows(rng, Run())
    relaxation.iterate(100, Run())
    for noise in (0, 1e-9, 0.1, 1e30):
        for pool in (relaxation.triples, relaxation.cycles):
            pool.y[:] += rng.normal(0, noise, len(pool.y))
        assert relaxation.model.round_up(relaxation.dual_bound().bound) <= optimum_of(problem)


@given(seed=seeds)
def test_fixing_loses_no_ranking_within_the_cost(separation, seed):
    problem = arbitrary_problem(seed, 5) if seed % 2 else problem_of(random_case(seed, 5, True))
    proof, formulation = started(problem).root_node(weak=problem.ties)
    proof.cutting_planes(Run())
    rankings = all_rankings(5, problem.ties)
    totals = total_costs(formulation.problem, rankings)
    most = int(np.sort(totals)[seed % 7])
    fixed = fix_by_reduced_cost(formulation, proof.relaxation, most)
    for ranks in rankings[totals <= most]:
        assert (ranks[:, None] < ranks)[fixed.ahead].all()
        assert (ranks[:, None] <= ranks)[fixed.not_behind].all()


@given(seed=seeds)
def test_packing_is_a_true_bound(seed):
    problem = arbitrary_problem(seed, 7) if seed % 2 else problem_of(random_case(seed, 7, True))
    order = np.random.default_rng(seed).permutation(7)
    assert problem.pair_bound <= packing_bound(problem, order, Run()) <= optimum_of(problem)


def test_packing_closes_a_single_cycle(monkeypatch):
    monkeypatch.setattr(components, "_relaxation_fits", lambda problem: False)
    monkeypatch.setattr(subsets, "fits", lambda size, weak: False)
    monkeypatch.setattr(prefixes, "MOST_ITEMS", 0)
    result = kemeny.solve([list("ABC"), list("BCA"), list("CAB")])
    assert (result.distance, result.lower_bound) == (8, 8)


@pytest.mark.parametrize("weak", [True, False])
def test_the_rows_admit_exactly_the_rankings(weak):
    zeros = np.zeros((4, 4), np.int32)
    model = Formulation(Problem(zeros, zeros), weak)
    rows, columns = model.all_rows(), model.columns()
    points = np.zeros((2 ** len(columns), 16), int)
    points[:, columns] = np.arange(len(points))[:, None] >> np.arange(len(columns)) & 1
    holds = (points @ rows.matrix.T >= rows.lower).all(axis=1)
    holds &= (points + points[:, model.mirrored(np.arange(16))] <= 1).all(axis=1)
    expected = {tuple(model.values(columns, ranks)) for ranks in all_rankings(4, weak)}
    assert set(map(tuple, points[holds][:, columns])) == expected
    assert rows.size == model.row_count


def test_a_back_ends_impossible_bound_proves_nothing(monkeypatch):
    problem = build_costs(generate.uniform(9, 14)).problem
    monkeypatch.setattr(Backend, "solve", lambda *_: Outcome(bound=10**9))
    incumbent = started(problem).incumbent
    restricted = RestrictedProgram(Formulation(problem), incumbent.ranks)
    generate_rows(restricted, Backend("highs"), incumbent, Run())
    assert incumbent.bound == problem.pair_bound < incumbent.cost


@pytest.mark.parametrize(("turn", "method"), list(enumerate(["cbc", "cpsat", "scip"])))
def test_lazy_rows_reach_the_optimum(no_search, monkeypatch, turn, method):
    monkeypatch.setattr(backend_method, "_FULL_MODEL_ROWS", 0)
    for seed in range(turn, 27, 3):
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
    result = kemeny.solve(Profile.from_pairwise(wins), time_limit=0.5)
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


def test_little_time_gives_up_only_the_components_that_are_too_large_for_it(monkeypatch):
    monkeypatch.setattr(Run, "too_short_for", lambda run, items: items > 40)
    small = [generate.uniform(5, 10, seed=seed).ranks + 10 * seed for seed in range(6)]
    assert kemeny.solve(Profile.from_ranks(np.hstack(small))).status == "optimal"

    large = generate.uniform(5, 50, seed=0)
    both = Profile.from_ranks(np.hstack([small[0], large.ranks + 10]))
    result, parts = kemeny.solve(both), [kemeny.solve(Profile.from_ranks(small[0]))]
    parts.append(kemeny.solve(large))
    assert result.status == "feasible"
    assert result.distance == sum(part.distance for part in parts)
    assert result.lower_bound == sum(part.lower_bound for part in parts)
