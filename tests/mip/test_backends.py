import math
import sys
from types import SimpleNamespace

import pulp
import pytest

import kemeny
from kemeny import KemenyError, SolverError, generate
from kemeny.mip.backends import cbc, cpsat
from tests.oracle import ROOT

BACKENDS = ["cbc", "cpsat", "highs", "scip"]
EXAMPLE = ROOT / "instances/example.txt"
TEXTBOOK = {"lazy": False, "warm_start": False}
each_backend = pytest.mark.parametrize("method", BACKENDS)


@each_backend
@pytest.mark.parametrize("keywords", [{}, {"require": "B>A"}, {"require": "A in 1"}, {"levels": 2}])
def test_the_solver_runs_even_where_the_judges_agree(method, keywords):
    result = kemeny.solve(["A > B"] * 2, method=method, **keywords)
    assert result.status == "optimal"
    assert result.statistics["solver_calls"] >= 1


@each_backend
def test_without_a_call_there_is_no_bound(method):
    result = kemeny.solve(["A > B", "A > B", "B > A"], method=method, time_limit=0)
    assert (result.status, result.lower_bound, result.distance) == ("feasible", 0, 2)
    assert result.statistics["solver_calls"] == 0


@each_backend
@pytest.mark.parametrize(("ties", "rows", "columns"), [(True, 7 * 6 * 5 + 21, 63), (False, 70, 21)])
def test_the_textbook_model_is_solved_whole_and_unaided(monkeypatch, method, ties, rows, columns):
    profile, lines = generate.uniform(5, 7, seed=3), []
    optimum = kemeny.solve(profile, ties=ties).distance
    monkeypatch.delattr("kemeny.solvers.backend_method.LocalSearch")
    result = kemeny.solve(profile, method=method, ties=ties, options=TEXTBOOK, log=lines.append)
    assert (result.status, result.distance) == ("optimal", optimum)
    counted = result.statistics
    assert (counted["solver_calls"], counted["rows"], counted["columns"]) == (1, rows, columns)
    own = {"cbc": "CBC MILP", "cpsat": "CP-SAT solver", "highs": "HiGHS", "scip": "SCIP Status"}
    assert own[method] in "\n".join(lines)


@each_backend
def test_lazy_rows_need_no_warm_start(method):
    profile = generate.mallows(9, 27, 0.3, seed=1)
    result = kemeny.solve(profile, method=method, options={"warm_start": "false"})
    assert (result.status, result.distance) == ("optimal", kemeny.solve(profile).distance)
    assert result.statistics["rows"] < 27 * 26 * 25 / 3


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        ("cbc", "ratioGap", 0.3),
        ("cbc", "allow", 40),
        ("cbc", "maxSolutions", 1),
        ("cbc", "increment", 30),
        ("cbc", "cutoff", 1),
        ("cpsat", "relative_gap_limit", 0.3),
        ("cpsat", "stop_after_first_solution", True),
        ("cpsat", "fix_variables_to_their_hinted_value", True),
        ("highs", "mip_rel_gap", 0.3),
        ("highs", "mip_abs_gap", 40),
        ("highs", "objective_bound", 1),
        ("scip", "limits/gap", 0.3),
        ("scip", "limits/solutions", 1),
        ("scip", "numerics/feastol", 1e-3),
    ],
)
@pytest.mark.parametrize("warm_start", [False, True])
def test_no_parameter_gives_a_false_proof(method, name, value, warm_start):
    profile = generate.uniform(3, 11, seed=5)
    optimum = kemeny.solve(profile).distance
    options = {"warm_start": warm_start, f"param.{name}": value}
    result = kemeny.solve(profile, method=method, options=options)
    assert result.lower_bound <= optimum <= result.distance
    assert result.status == "feasible" or result.distance == optimum
    if name in ("increment", "cutoff", "objective_bound") or name.startswith(("fix", "num")):
        assert (result.lower_bound, "so none is used" in result.summary()) == (0, True)


@pytest.mark.parametrize(
    ("method", "name", "value", "shown"),
    [
        ("cbc", "cuts", "off", "cutsOnOff changed from on to off"),
        ("cpsat", "subsolvers", "max_lp", 'subsolvers: "max_lp"'),
        ("highs", "presolve", "off", "Presolve is switched off"),
        ("scip", "presolving/maxrounds", 0, "presolving (0 rounds"),
    ],
)
def test_a_parameter_reaches_the_solver(method, name, value, shown):
    lines, options = [], {"param": {name: value}, "warm_start": False}
    result = kemeny.solve(EXAMPLE, method=method, options=options, log=lines.append)
    assert (result.status, result.distance) == ("optimal", 68)
    assert shown in "\n".join(lines)


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        *((method, {"param.nonsense": 1}, 'no parameter "nonsense"') for method in BACKENDS),
        ("cbc", {"param.export": "model.lp"}, "no parameter"),
        ("cbc", {"param.cuts": "sometimes"}, "off on root"),
        ("cpsat", {"param.num_workers": "many"}, "cannot be"),
        ("cpsat", {"param.num_workers": -2}, "refused its parameters"),
        ("highs", {"param.mip_rel_gap": -1}, 'that can be "-1"'),
        ("scip", {"param.limits/gap": "wide"}, 'that can be "wide"'),
        ("scip", {"gap": 1}, "lazy, warm_start, param.NAME"),
        ("auto", {"param.gap": 1}, "no option"),
    ],
)
def test_bad_parameters_are_refused(method, options, cause):
    with pytest.raises(KemenyError, match=cause):
        kemeny.solve(["A > B"], method=method, options=options)


def test_what_cannot_be_honoured_is_refused():
    with pytest.raises(KemenyError, match=r"borda keeps no log\. Leave out log="):
        kemeny.solve(["A > B"], method="borda", log=True)
    with pytest.raises(KemenyError, match="start= is a warm start"):
        kemeny.solve(["A > B"], method="cbc", start="B > A", options=TEXTBOOK)
    with pytest.raises(KemenyError, match="limit of 5,000,000"):
        kemeny.solve(generate.uniform(2, 200), method="scip", options=TEXTBOOK)


def test_a_clash_with_highspy_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", sys)
    monkeypatch.setitem(sys.modules, "ortools.sat.python", None)
    with pytest.raises(SolverError, match="Uninstall highspy"):
        cpsat.library()


@pytest.mark.parametrize("gap", [0, 0.5])
def test_a_silent_cbc_proves_no_more_than_one_that_logs(gap):
    profile, lines = generate.uniform(3, 11, seed=5), []
    options = {"warm_start": False, "param.ratioGap": gap}
    loud = kemeny.solve(profile, method="cbc", options=options)
    options["param.logLevel"] = 0
    silent = kemeny.solve(profile, method="cbc", options=options, log=lines.append)
    assert (silent.status, silent.lower_bound) == (loud.status, loud.lower_bound)
    assert "CBC MILP" not in "\n".join(lines)


@pytest.mark.parametrize(("in_time", "bound"), [(True, math.inf), (False, -math.inf)])
def test_cbcs_infeasible_counts_only_before_its_time_limit(in_time, bound):
    assert cbc._outcome("Infeasible - objective value 0\n", "", 1, in_time=in_time).bound == bound


def test_a_cbc_that_cannot_start_is_explained(monkeypatch, tmp_path):
    monkeypatch.setattr(pulp.PULP_CBC_CMD, "pulp_cbc_path", str(tmp_path / "cbc"))
    with pytest.raises(SolverError, match=r'CBC cannot start on this machine.*method="highs"'):
        kemeny.solve(["A > B"], method="cbc")
    monkeypatch.setattr(
        cbc, "platform", SimpleNamespace(system=lambda: "Darwin", machine=lambda: "arm64")
    )
    with pytest.raises(SolverError, match="Rosetta"):
        kemeny.solve(["A > B"], method="cbc", options={"param.cuts": "off"})


@pytest.mark.skipif(not pulp.GLPK_CMD().available(), reason="needs GLPK's glpsol")
@pytest.mark.parametrize("time_limit", [20.5, 1e12, None])
def test_glpk_gets_a_time_limit_that_it_takes(time_limit):
    result = kemeny.Model(EXAMPLE).solve(solver=pulp.GLPK_CMD(msg=False), time_limit=time_limit)
    assert (result.status, result.distance) == ("optimal", 68)


@each_backend
def test_an_unaided_first_guess_is_marked_and_not_reported(method):
    reports, keywords = [], {"method": method, "options": {"warm_start": False}}
    result = kemeny.solve(
        EXAMPLE, time_limit=0, progress=lambda *now: reports.append(now), **keywords
    )
    assert (result.fallback, reports) == (True, [])
    assert not kemeny.solve(EXAMPLE, **keywords).fallback
