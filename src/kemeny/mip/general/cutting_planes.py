"""Find the rows that matter, by solving linear relaxations with GLOP."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kemeny.mip.backends import mathopt
from kemeny.mip.linear import Mip, Variables
from kemeny.mip.linear_relaxation import Relaxation
from kemeny.mip.linear_rows import broken_rows
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array

# Presolve would throw away the last basis, from which the dual simplex method has little to do.
_GLOP = {
    "lp_algorithm": "LP_ALGORITHM_DUAL_SIMPLEX",
    "presolve": "EMPHASIS_OFF",
    "glop": {"perturb_costs_in_dual_simplex": True},
}
_MOST_IDLE_ROUNDS = 8
# More than the error of any sum here, as a share of its terms.
_SUM_ERROR = 1e-12


@dataclass(frozen=True)
class Round:
    """One LP: its optimum in the layout's columns, and what its duals prove.

    The bound is recounted from the duals, so it is true however inexact they are.
    """

    point: Array
    bound: float
    duals: Array
    reduced_costs: Array

    @classmethod
    def of(cls, mip: Mip, added: float, point: Array, duals: Array) -> "Round":
        """The round of a program whose objective lacks the constant ``added``."""
        bound, reduced = _dual_bound(mip, duals)
        return cls(point, bound + added * (1 - _SUM_ERROR), duals, reduced)

    def fixed(self, mip: Mip, value: float) -> Mip:
        """Fix each whole variable that cannot leave its bound without exceeding ``value``."""
        lower, upper, integer = mip.variables
        reduced = np.zeros(len(lower))
        reduced[: len(self.reduced_costs)] = self.reduced_costs
        settled = integer & (np.abs(reduced) * (1 - 1e-9) > value - self.bound)
        ends = np.where(reduced > 0, lower, upper)
        variables = Variables(
            np.where(settled, ends, lower), np.where(settled, ends, upper), integer
        )
        return replace(mip, variables=variables)


def cutting_planes(relaxation: Relaxation, cap: float, run: Run) -> Iterator[Round]:
    """Each round, until no row is broken or the bound stalls. The rows stay in the relaxation."""
    rng, known, best, idle = run.rng(), (0, 0), -np.inf, 0
    scale = float(np.abs(relaxation.model.objective.costs).max().clip(max=cap)) or 1
    with mathopt.server() as glop:
        while idle < _MOST_IDLE_ROUNDS and not run.expired():
            mip, added = relaxation.mip(cap)
            continuous = mip.variables._replace(integer=np.zeros(len(mip.costs), bool))
            scaled = Mip(mip.costs / scale, continuous, mip.rows)
            answer = glop.solve("GLOP", scaled, _GLOP, replace(run, log=None), known=known)
            if answer.get("reason") != "OPTIMAL":
                return
            known, point = (mip.rows.size, len(mip.costs)), relaxation.point(answer["values"])
            yield Round.of(mip, added, point, answer["duals"] * scale)
            new = broken_rows(relaxation.model, point, rng, run.expired)
            if not new.size:
                return
            relaxation.add(new)
            value = float(mip.costs @ answer["values"]) + added
            best, idle = (value, 0) if value > best + 1e-6 * abs(value) else (best, idle + 1)


def _dual_bound(mip: Mip, duals: Array) -> tuple[float, Array]:
    """The Lagrangian bound of these multipliers, and their reduced costs."""
    sides = np.where(duals > 0, mip.rows.lower, mip.rows.upper)
    duals, sides = (np.where(np.isfinite(sides), part, 0) for part in (duals, sides))
    reduced = mip.costs - duals @ mip.rows.matrix
    terms = np.abs(mip.costs) + np.abs(duals) @ abs(mip.rows.matrix)
    sizes = np.abs(duals) @ np.abs(sides) + terms[terms > 0] @ mip.variables.reach[terms > 0]
    return float(duals @ sides + mip.variables.least(reduced).sum() - _SUM_ERROR * sizes), reduced
