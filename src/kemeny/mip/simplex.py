"""Solve a formulation's LP relaxation with GLOP, for models that the dual ascent does not take."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kemeny.mip.backends import mathopt
from kemeny.mip.formulation import OrderPoint
from kemeny.mip.program import Program, Variables
from kemeny.mip.row_generation import RestrictedProgram
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array

# Presolve would throw away the last basis, from which the dual simplex method has little to do.
_GLOP = {
    "lp_algorithm": "LP_ALGORITHM_DUAL_SIMPLEX",
    "presolve": "EMPHASIS_OFF",
    "glop": {"perturb_costs_in_dual_simplex": True},
}
_MOST_IDLE_ROUNDS = 8
# More than the floating-point error of any sum here, as a share of its terms.
_SUM_ERROR = 1e-12


@dataclass(frozen=True)
class LpSolution:
    """An LP's optimum. Its bound is recounted from the duals, so inexact ones keep it true."""

    point: OrderPoint
    bound: float
    duals: Array
    reduced_costs: Array

    def fixed(self, program: Program, cost: float) -> Program:
        """Fix each integer variable that cannot leave its bound without exceeding ``cost``."""
        lower, upper, integer = program.variables
        reduced = np.zeros(len(lower))
        reduced[: len(self.reduced_costs)] = self.reduced_costs
        fixed = integer & (np.abs(reduced) * (1 - 1e-9) > cost - self.bound)
        values = np.where(reduced > 0, lower, upper)
        bounds = np.where(fixed, values, lower), np.where(fixed, values, upper)
        return replace(program, variables=Variables(*bounds, integer))


def solve_relaxations(restricted: RestrictedProgram, cap: float, run: Run) -> Iterator[LpSolution]:
    """Solve the LP and add the rows that it violates, until there are none or the bound stalls."""
    rng, known, best, idle = run.new_rng(), (0, 0), -np.inf, 0
    run, scale = replace(run, log=None), _largest_cost(restricted, cap)
    with mathopt.started_worker() as glop:
        while idle < _MOST_IDLE_ROUNDS and not run.expired():
            program, constant = restricted.program(cap)
            continuous = program.variables._replace(integer=np.zeros(len(program.costs), bool))
            scaled = Program(program.costs / scale, continuous, program.rows)
            answer = mathopt.call(glop, "GLOP", scaled, _GLOP, run, known=known)
            if answer.get("reason") != "OPTIMAL":
                return
            known = program.rows.size, len(program.costs)
            point, duals = restricted.point(answer["values"]), answer["duals"] * scale
            bound, reduced = _dual_bound(program, duals)
            yield LpSolution(point, bound + constant * (1 - _SUM_ERROR), duals, reduced)
            if not restricted.add_violated(point, rng, run):
                return
            value = float(program.costs @ answer["values"]) + constant
            best, idle = (value, 0) if value > best + 1e-6 * abs(value) else (best, idle + 1)


def _largest_cost(restricted: RestrictedProgram, cap: float) -> float:
    formulation = restricted.formulation
    pairs = formulation.excess_costs(np.arange(formulation.index.first_auxiliary)).max()
    return float(min(np.abs(formulation.auxiliary_costs).max(initial=pairs), cap)) or 1


def _dual_bound(program: Program, duals: Array) -> tuple[float, Array]:
    """The Lagrangian bound of these multipliers, less its possible error, and the reduced costs."""
    rows, variables = program.rows, program.variables
    sides = np.where(duals > 0, rows.lower, rows.upper)
    duals, sides = (np.where(np.isfinite(sides), part, 0) for part in (duals, sides))
    reduced = program.costs - duals @ rows.matrix
    terms = np.abs(program.costs) + np.abs(duals) @ abs(rows.matrix)
    sizes = np.abs(duals) @ np.abs(sides) + terms[terms > 0] @ variables.reach[terms > 0]
    return float(duals @ sides + variables.least(reduced).sum() - _SUM_ERROR * sizes), reduced
