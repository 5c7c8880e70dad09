import functools

import numpy as np
import pytest

import kemeny
from kemeny import generate
from kemeny.problem.checked import TOLERANCE, proved_to, run_checked
from kemeny.problem.costs import build_costs
from kemeny.solvers import Run, Solution
from kemeny.solvers.auto import auto

PROFILE = generate.uniform(5, 8, seed=3)
IN_ORDER = np.arange(1, 9)


def clears_the_matrices(problem):
    for matrix in (problem.before, problem.tie, *(problem.unrounded or ())):
        owner = matrix if matrix.base is None else matrix.base
        owner.setflags(write=True)
        owner[...] = 0


def replaces_attributes(problem):
    zeros = np.zeros((8, 8), int)
    vars(problem).update(before=zeros, tie=zeros, unrounded=None, cost=lambda ranks: 0)


def replaces_cached_values(problem):
    cost = problem.cost(IN_ORDER)
    vars(problem).update(pair_bound=cost, _summary=(cost, False, IN_ORDER, 0))


@pytest.mark.parametrize("edit", [clears_the_matrices, replaces_attributes, replaces_cached_values])
@pytest.mark.parametrize("weights", [None, np.sqrt(IN_ORDER)])
def test_a_users_method_cannot_change_the_recount(edit, weights):
    @functools.wraps(auto)
    def method(problem, run):
        edit(problem)
        return IN_ORDER

    result = kemeny.solve(PROFILE, method=method, weights=weights)
    assert result.distance == kemeny.score(PROFILE, IN_ORDER, weights=weights).distance
    assert result.status == "feasible"


def test_a_users_method_gets_read_only_costs():
    with pytest.raises(ValueError, match="read-only"):
        run_checked(
            lambda problem, run: problem.before.fill(0), build_costs(PROFILE).problem, Run()
        )


def test_a_users_bound_counts_as_far_as_it_is_confirmed():
    problem = build_costs(PROFILE).problem
    best, optimum = run_checked(auto, problem, Run())
    assert problem.pair_bound < optimum - 1 < optimum < problem.cost(IN_ORDER)

    def bound_of(ranks, claim, referee=auto):
        claimed = Solution(ranks, claim)
        return run_checked(lambda *_: claimed, problem, Run(), referee=referee)[0].lower_bound

    assert bound_of(best.ranks, optimum) == optimum
    assert bound_of(IN_ORDER, optimum - 1) == optimum - 1
    assert bound_of(IN_ORDER, problem.cost(IN_ORDER), referee=None) == problem.pair_bound
    with pytest.raises(kemeny.SolverError, match=f"is false: a ranking costs {optimum}"):
        bound_of(IN_ORDER, optimum + 1)
    with pytest.raises(kemeny.SolverError, match="must be a number, not nan"):
        bound_of(IN_ORDER, np.nan)


@pytest.mark.parametrize("scale", [1e-40, 1e-10, 1, 1e30])
def test_the_tolerance_is_relative(scale):
    assert proved_to(scale, scale * (1 - 1e-10), [0.0, TOLERANCE]) == TOLERANCE
    assert proved_to(scale, scale * (1 - 1e-8), [0.0, TOLERANCE]) is None
