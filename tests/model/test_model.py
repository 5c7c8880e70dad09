from itertools import combinations, permutations

import numpy as np
import pulp
import pytest

import kemeny
from kemeny import KemenyError, Model, Problem, SolverError, generate
from tests.mip.test_export import objective
from tests.oracle import all_rankings, random_case
from tests.problem.test_requirements import ROW_METHODS, descend_only_for_auto

ORDERS = ["A > B > C > D", "B > A > C > D", "A > C > B > D"]
NAMES = "ABCDEF"


def cbc(**settings):
    return pulp.COIN_CMD(path=pulp.PULP_CBC_CMD.pulp_cbc_path, msg=False, **settings)


def variable(name, *bounds, **kind):
    return pulp.LpProblem().add_variable(name, *bounds, **kind)


def random_model(seed):
    """A model, and over all rankings its objective, with NaN where a row is broken."""
    case, rng = random_case(seed, 5, complete=True), np.random.default_rng(seed)
    model, ranks = Model(case.profile, **case.options), all_rankings(5, case.ties)
    allowed, line = np.ones(len(ranks), bool), int(rng.integers(1, 5))
    last = (ranks[:, None, :] <= ranks[:, :, None]).sum(axis=2)
    pool = ([1, -1, 2], [0.1, -0.3, 0.7], [2**0.5, -1 / 3, np.pi], [1e-9, -3e-9])[rng.integers(4)]

    def expression():
        terms, values = [], 0
        for coefficient in rng.choice(pool, 3).tolist():
            (i, j), kind = rng.permutation(5)[:2], rng.integers(4)
            a, b = NAMES[i], NAMES[j]
            term, value = [
                (model.ahead(a, b), ranks[:, i] < ranks[:, j]),
                (model.tied(a, b), ranks[:, i] == ranks[:, j]),
                (model.position(a), 1 + (ranks < ranks[:, [i]]).sum(axis=1)),
                (model.in_top(a, line), last[:, i] <= line),
            ][kind]
            if kind == 3:
                allowed[:] &= (last == line).any(axis=1)
            terms.append(coefficient * term)
            values = values + coefficient * value
        return pulp.lpSum(terms), values

    size = abs(pool[0])
    for _ in range(rng.integers(1, 4)):
        row, values = expression()
        side = float(rng.choice(values))
        model.add(row >= side)
        allowed &= values >= side - 1e-9 * size
    aim, total = model.distance(), case.distances(ranks)
    extra, values = expression() if (kind := rng.integers(4)) else (0, 0)
    target = 0.37 * size
    if kind == 1:
        aim, total = aim + extra - 50, total + values - 50
    elif kind == 2:
        far = variable("far")
        model.add(far >= extra - target)
        model.add(far >= target - extra)
        aim, total = aim + 3 / size * far, total + 3 / size * np.abs(values - target)
    elif kind == 3:
        over, under = variable("over", 0, 200), variable("under", 0, 200)
        model.add((extra - target) / size == over - under)
        miss = (values - target) / size
        aim, total = aim + over + 2 * under, total + np.where(miss > 0, miss, -2 * miss)
    if kind:
        model.minimize(aim)
    return model, ranks, np.where(allowed, total, np.nan)


def check_against_enumeration(seed, **how):
    model, ranks, values = random_model(seed)
    if np.isnan(values).all():
        with pytest.raises(KemenyError, match="No ranking meets"):
            model.solve(**how)
        return
    result, optimum = model.solve(**how), np.nanmin(values)
    (own,) = values[(ranks == result.ranks).all(axis=1)]
    assert result.objective_value == pytest.approx(own, rel=1e-7, abs=1e-6)
    assert result.status == "optimal"
    assert own == pytest.approx(optimum, rel=max(result.tolerance, 1e-13), abs=1e-12)
    assert result.lower_bound <= optimum + 1e-12 * abs(optimum) + 1e-12


@pytest.mark.parametrize("method", ROW_METHODS)
@pytest.mark.parametrize("seed", range(6))
def test_models_match_enumeration(monkeypatch, method, seed):
    descend_only_for_auto(monkeypatch, method)
    check_against_enumeration(12 * ROW_METHODS.index(method) + seed, method=method)


@pytest.mark.parametrize("seed", range(60, 62))
def test_unaided_solvers_and_pulp_solvers_match_enumeration(seed):
    check_against_enumeration(seed, method="scip", options={"lazy": False, "warm_start": False})
    check_against_enumeration(seed, solver=cbc())


@pytest.mark.parametrize("suffix", [".lp", ".mps"])
@pytest.mark.parametrize("seed", [1, 2, 3, 8, 13])
def test_a_written_model_has_the_same_optimum(tmp_path, suffix, seed):
    model, _, values = random_model(seed)
    model.write(path := tmp_path / f"model{suffix}")
    assert objective(path) == pytest.approx(np.nanmin(values), rel=1e-6)


def test_every_variable_has_its_value_after_a_solve():
    model, worst = Model(ORDERS, ties=False), variable("worst")
    for judge in range(3):
        model.add(worst >= model.distance(judge))
    model.add(model.ahead("d", "C") == 1)
    model.minimize(worst + 0.01 * model.distance())
    result = model.solve()
    assert (str(result.ranking), result.distance, worst.value()) == ("A > B > D > C", 10, 4)
    assert (result.objective_value, result.status, result.tolerance) == (4.1, "optimal", 0)
    assert [model.position(item).value() for item in "ABCD"] == [1, 2, 4, 3]
    assert (model.in_top("B", 2).value(), model.tied("A", "B").value()) == (1, 0)


def test_a_judges_distance_has_its_weight_and_not_its_count():
    profile = kemeny.Profile.from_orders(
        {"Ann": "A > B", "Bo": "B > A"}, counts=[9, 4], weights=[1, 1.5]
    )
    model = Model(profile)
    assert model.solve().distance == model.distance().value() == 12
    assert [model.distance(judge).value() for judge in ("Ann", "bo", 1)] == [0, 3, 3]


def test_ties_are_kept_where_only_a_row_makes_them_pay():
    model = Model(ORDERS)
    model.add(model.position("D") <= 3)
    result = model.solve()
    assert (str(result.ranking), result.constraint_cost) == ("A > B > C = D", 3)


def test_rows_at_fifty_items_agree_with_a_required_pair():
    profile = kemeny.instances.load("mallows-50-weak")
    free = kemeny.solve(profile, ties=False)
    (upper,), (lower,) = free.ranking[10], free.ranking[25]
    model = Model(profile, ties=False)
    model.add(model.ahead(lower, upper) >= 1)
    result, expected = model.solve(), kemeny.solve(profile, require=f"{lower}>{upper}")
    assert (result.status, result.distance) == ("optimal", expected.distance)
    assert result.statistics["rows"] < 50 * 49 * 48 / 3 / 10


@pytest.mark.parametrize("method", ["auto", "cbc", "highs", "scip"])
def test_a_large_m_lets_nothing_through(method):
    model, bonus = Model(ORDERS), variable("bonus", 0)
    model.add(bonus <= 1e9 * model.ahead("D", "A"))
    model.add(bonus <= 9 * 2**0.5)
    model.minimize(model.distance() - bonus)
    result = model.solve(method=method)
    assert (result.status, result.objective_value, bonus.value()) == ("optimal", 4, 0)


def test_a_conflict_is_named():
    model = Model(ORDERS)
    model.add(model.position("D") <= 4)
    model.add(model.ahead("A", "B") == 1, "first")
    model.add(model.in_top("C", 3) >= 1)
    model.add(model.ahead("B", "C") >= 1)
    model.add(model.ahead("C", "A") + model.tied("A", "C") >= 1)
    with pytest.raises(KemenyError) as caught:
        model.solve()
    assert str(caught.value).splitlines()[1:] == [
        "  first: ahead(A, B) == 1",
        "  constraint 4: ahead(B, C) >= 1",
        "  constraint 5: ahead(C, A) + tied(A, C) >= 1",
    ]


def test_no_ranking_in_time_is_a_failure_and_not_bad_input():
    model = Model(ORDERS)
    model.add(model.position("D") == 1)
    with pytest.raises(SolverError, match=r"Time ran out.*time_limit="):
        model.solve(time_limit=0)


def test_a_pulp_solver_is_taken_at_its_word_but_not_past_its_gap():
    profile = generate.uniform(5, 12, seed=1)
    exact, loose = (Model(profile).solve(solver=cbc(gapRel=gap)) for gap in (None, 0.2))
    assert (exact.status, exact.distance) == ("optimal", kemeny.solve(profile).distance)
    assert "COIN_CMD, which is taken at its word" in exact.summary()
    assert loose.status == "feasible"
    assert loose.lower_bound <= exact.distance


def test_requirements_and_the_worst_judge_join_a_models_rows():
    model = Model(ORDERS, ties=False, require="A in 2-4", objective="worst")
    model.add(model.position("B") >= 3)
    result = model.solve()
    assert (str(result.ranking), result.objective_value) == ("C > A > B > D", 6)
    assert result.status == "optimal"


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda m: m.ahead("A", "Z"), 'unknown item: "Z"'),
        (lambda m: m.in_top("A", 5), "from 1 to 4"),
        (lambda m: m.distance(3), "from 0 to 2"),
        (lambda m: m.add(m.position("A")), "comparison"),
        (lambda m: m.add(m.position("A") != 1), "comparison"),
        (lambda m: m.add(Model(ORDERS).position("A") <= 1), "another Model"),
        (lambda m: m.minimize("distance"), "PuLP expression"),
        (lambda m: m.solve(solver="cbc"), 'method="cbc"'),
        (lambda m: m.solve(solver=cbc(), method="cbc"), "not both"),
        (lambda m: (m.minimize(m.position("A")), m.solve(method="bb")), "bb cannot honour"),
        (lambda m: (m.minimize(variable("z")), m.solve()), "without end"),
        (lambda m: m.write("model.txt"), r"\.lp or \.mps"),
        (lambda m: Model(generate.uniform(1, 2001)), "at most 2,000 items"),
    ],
)
def test_refusals(act, cause):
    with pytest.raises(KemenyError, match=cause):
        act(Model(ORDERS))


def total(before, tie, ranks):
    ahead = sum(before[i, j] * (ranks[:, i] < ranks[:, j]) for i, j in permutations(range(5), 2))
    return ahead + sum(
        tie[i, j] * (ranks[:, i] == ranks[:, j]) for i, j in combinations(range(5), 2)
    )


@pytest.mark.parametrize("seed", range(16))
def test_any_costs_match_enumeration(seed):
    method = "auto" if seed < 8 else "highs"
    rng, ties = np.random.default_rng(seed), bool(seed % 2)
    before, tie = rng.normal(size=(2, 5, 5))
    shape = [lambda c: (9 * c).round(), lambda c: c.round(2), lambda c: c, lambda c: c * 1e-200]
    before, tie = map(shape[seed // 2 % 4], (before, tie + tie.T))
    problem = Problem.from_costs(before, tie if ties else None)
    ranks = all_rankings(5, ties)
    values = total(before, tie, ranks)
    result = kemeny.solve(problem, method=method)
    assert (result.status, result.ties, result.tau) == ("optimal", ties, None)
    assert result.distance == pytest.approx(values.min(), rel=1e-9, abs=0)
    assert result.lower_bound <= values.min() + 1e-12 * abs(values.min())
    best = values[ranks[:, 4] < ranks[:, 0]].min()
    assert kemeny.solve(problem, method=method, require="E>A").distance == pytest.approx(
        best, rel=1e-9, abs=0
    )
    model = Model(problem)
    model.add(model.ahead("E", "A") >= 1)
    assert model.solve().distance == pytest.approx(best, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda: Problem.from_costs([[0, 1, 2], [1, 0, 2]]), "square"),
        (lambda: Problem.from_costs([[0, np.inf], [1, 0]]), 'finite.*"A", "B"'),
        (lambda: Problem.from_costs([[0, 1e308], [1, 0]]), "too large"),
        (lambda: Problem.from_costs(np.eye(2), [[0, 1], [2, 0]]), "symmetric"),
        (lambda: kemeny.solve(Problem.from_costs(np.eye(2)), ties=True), "costs of ties"),
        (lambda: kemeny.solve(Problem.from_costs(np.eye(2)), weights=[1, 2]), "no weights="),
        (lambda: kemeny.solve(Problem.from_costs(np.eye(2)), objective="worst"), "no judges"),
    ],
)
def test_bad_costs_are_refused(act, cause):
    with pytest.raises(KemenyError, match=cause):
        act()


def test_a_chained_comparison_is_refused_and_not_halved():
    model = kemeny.Model(["A > B > C"])
    for x in (model.position("A"), 5 - 2 * model.distance(), model.in_top("A", 1) + 1):
        with pytest.raises(kemeny.KemenyError, match="Add each side"):
            model.add(2 <= x <= 3)
    with pytest.raises(kemeny.KemenyError, match="Add each side"):
        model.add(model.ahead("B", "A") == 1 and model.tied("B", "C") == 1)


@pytest.mark.parametrize("total", [lambda one: one, pulp.lpSum])
def test_a_running_sum_leaves_its_earlier_rows_alone(total):
    model = kemeny.Model(["A > B > C"], ties=False)
    wins = total(model.ahead("C", "B"))
    model.add(wins >= 1)
    wins += model.ahead("A", "C")
    model.add(wins >= 1)
    assert str(model.solve().ranking) == "A > C > B"
