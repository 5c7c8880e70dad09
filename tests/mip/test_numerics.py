"""Each change that fits a program to a solver, against enumeration of small programs."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given

from kemeny.mip import presolve
from kemeny.mip.backends import Outcome
from kemeny.mip.backends.numerics import in_floating_point, on_grid
from kemeny.mip.rows import ConstraintMatrix, Program, Variables
from tests.oracle import seeds

POINTS = np.array(list(product([0.0, 1.0], repeat=6)))
SIZES = [[1], [0.1, 0.3], [1 / 3, 2**0.5], [1, 1e7], [1e-9, 3e-12], [1e-20 / 3, 1], [3e24, 7e24]]


def numbers(rng, shape):
    return rng.integers(-4, 5, shape) * rng.choice(SIZES[rng.integers(len(SIZES))], shape)


def random_program(seed):
    """Six binary variables, and three rows that some point satisfies with room to spare."""
    rng = np.random.default_rng(seed)
    matrix = np.array([numbers(rng, 6) for _ in range(3)])
    activities = matrix @ POINTS[rng.integers(len(POINTS))]
    room = np.abs(matrix).sum(axis=1) * rng.choice([0.013, 0.31, 1e22, np.inf], (2, 3)).clip(
        0, 1e99
    )
    columns = np.tile(np.arange(6), (3, 1))
    rows = ConstraintMatrix.of(columns, matrix, 6, activities - room[0], activities + room[1])
    return Program(numbers(rng, 6), Variables.binary(6), rows)


def satisfied(rows, points, room=0):
    activities = points @ rows.matrix.T
    return ((rows.lower - room <= activities) & (activities <= rows.upper + room)).all(axis=1)


def optimum(program, points=POINTS):
    return (points[satisfied(program.rows, points)] @ program.costs).min()


@given(seed=seeds)
def test_a_floating_point_solver_gets_a_relaxation_in_its_range(seed):
    program = random_program(seed)

    def solve(given, hint):
        points, rows = np.column_stack([POINTS, np.ones(len(POINTS))]), given.rows
        sizes = np.abs(np.concatenate([given.costs, *rows.sides]))
        assert sizes[sizes < np.inf].max() <= 1e15
        assert ((np.abs(rows.coefficients) >= 1e-5) & (np.abs(rows.coefficients) <= 1e9)).all()
        feasible = satisfied(rows, points, 1e-9)
        assert feasible[satisfied(program.rows, POINTS)].all()
        best = min(points[feasible], key=lambda point: given.costs @ point)
        return Outcome(best, given.costs @ best, finished=True)

    outcome, size = in_floating_point(solve, program, None), np.abs(program.costs).sum()
    assert outcome.finished
    assert program.costs @ outcome.values - 1e-6 * size - 1e-9 <= outcome.bound <= optimum(program)
    assert outcome.rounded or outcome.bound == program.costs @ outcome.values


@given(seed=seeds)
def test_the_integer_grid_is_a_close_relaxation(seed):
    program, points = random_program(seed), POINTS.copy()
    if seed % 2:
        program.variables.integer[0], points[:, 0] = False, points[:, 0] / 3
    grid, size = on_grid(program), np.abs(program.costs).sum()
    whole, on_points = grid.program, np.rint(points / grid.units)
    for values in (whole.costs, whole.rows.coefficients, *whole.rows.sides):
        assert (values % 1 == 0).all()
        assert np.abs(values).max(initial=0) < 2**62
    assert satisfied(whole.rows, on_points)[satisfied(program.rows, points)].all()
    lost = points @ program.costs - (on_points @ whole.costs - grid.error) / grid.scale
    assert (-1e-15 * size <= lost).all()
    assert (lost <= (0 if grid.exact else 1e-7 * size)).all()


@given(seed=seeds)
def test_rows_in_whole_numbers_keep_the_feasible_points(seed):
    rows = random_program(seed).rows
    whole, feasible = presolve.whole_rows(rows, np.ones(6, bool)), satisfied(rows, POINTS)
    assert (satisfied(whole, POINTS) == feasible).all()
    small = presolve.integer_inequalities(whole)
    assert np.abs(small.coefficients).max(initial=0) <= 2**20
    assert satisfied(small, POINTS)[feasible].all()
    if np.abs(whole.coefficients).max(initial=0) < 1000 and not (whole.coefficients % 1).any():
        assert (satisfied(small, POINTS) == feasible).all()


@given(seed=seeds)
def test_a_continuous_variable_keeps_its_optimum_through_presolve(seed):
    """z is at least each of three sums of the binary variables, and is minimised."""
    rng = np.random.default_rng(seed)
    sums = numbers(rng, (3, 6))
    matrix = np.column_stack([-sums, np.ones(3)])
    rows = ConstraintMatrix.of(np.tile(np.arange(7), (3, 1)), matrix, 7, 0)
    free = Variables(np.array([-np.inf]), np.array([np.inf]), np.array([False]))
    variables, units = presolve.rescaled(rows, Variables.binary(6).plus(free))
    rows = rows.with_data(rows.coefficients * units[rows.columns], *rows.sides)
    costs = np.append(np.zeros(6), 1)
    lower, upper, integer = presolve.tightened(rows, presolve.bounded(rows, variables, costs))
    best = (POINTS @ sums.T).max(axis=1) / units[6]
    assert -np.inf < lower[6] <= best.min() + 1e-9 * np.abs(best).max()
    assert best.max() * (1 - 1e-12) <= upper[6] < np.inf
    if integer[6]:
        assert best == pytest.approx(best.round(), rel=1e-12, abs=1e-9)
    else:
        assert np.abs(sums).max() / units[6] >= 32
