"""Solve a model's LPs without a simplex method, which on many items takes seconds for each.

This is the proximal point method of `branch_and_cut`, for rows with any coefficients and two sides.
Its variables all lie in [0, 1], so the model must have none of the user's own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from kemeny.mip.general.cutting_planes import Round
from kemeny.mip.linear import ConstraintMatrix, Mip, Variables
from kemeny.mip.linear_ordering import OrderingModel
from kemeny.mip.linear_relaxation import Relaxation
from kemeny.mip.linear_rows import broken_rows
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.jit import kernel

# The step size, times the mean cost.
_STEP = 0.3
_FIRST_PASSES = 60
_MOST_PASSES = 600
_MOST_ROUNDS = 60
_ENTRIES_PER_CALL = 30_000_000
# A pull that no duals outweigh holds a variable, with no bounds in the hot loop.
_FIXING_PULL = 1e6


@kernel
def _iterate(rows: tuple[Array, ...], y: Array, x: Array, u: Array, passes: int) -> None:
    """Proximal steps. u is x less the reduced costs, which like y are scaled by the step size."""
    order, starts, columns, coefficients, lower, upper, norms = rows
    for done in range(passes):
        for row in order:
            # A row whose dual is 0 mostly stays so, and is looked at only now and then.
            if y[row] == 0 and done % 8:
                continue
            first, after = np.uint64(starts[row]), np.uint64(starts[row + 1])
            activity = 0.0
            for entry in range(first, after):
                activity += coefficients[entry] * min(1.0, max(0.0, u[np.uint32(columns[entry])]))
            dual = max(0.0, y[row] + (lower[row] - activity) / norms[row])
            dual += min(0.0, y[row] + (upper[row] - activity) / norms[row])
            if dual != y[row]:
                for entry in range(first, after):
                    u[np.uint32(columns[entry])] += (dual - y[row]) * coefficients[entry]
                y[row] = dual
        for variable in range(len(x)):
            value = min(1.0, max(0.0, u[variable]))
            u[variable] += value - x[variable]
            x[variable] = value


@dataclass(frozen=True)
class Node:
    """The points with some columns of the program ``fixed``. None costs less than ``bound``.

    ``x`` and ``duals`` are where the iteration stands. They may lack the newest columns and rows.
    """

    fixed: dict[int, int] = field(default_factory=dict)
    bound: float = -np.inf
    x: Array = field(default_factory=lambda: np.zeros(0))
    duals: Array = field(default_factory=lambda: np.zeros(0))


class DualAscent:
    """A relaxation whose rows hold for every ranking, so that all nodes share them."""

    def __init__(self, model: OrderingModel, near: Array, rng: np.random.Generator) -> None:
        self.relaxation, self._rng = Relaxation(model, near), rng
        # The rows that were added, in the layout's columns, and where they begin in the program.
        self._added: list[tuple[ConstraintMatrix, int]] = []

    def rounds(self, node: Node, cap: float, run: Run) -> Iterator[tuple[Node, Round, float]]:
        """The node after each round, its LP, and the cost of that LP's point."""
        relaxation = self.relaxation
        for done in range(_MOST_ROUNDS):
            mip, added = relaxation.mip(cap)
            mip = _with_fixed(mip, node.fixed)
            node = self._iterated(node, mip, int(min(_MOST_PASSES, _FIRST_PASSES * 1.2**done)), run)
            lp = Round.of(mip, added, relaxation.point(node.x), node.duals)
            node = replace(node, bound=max(node.bound, lp.bound))
            yield node, lp, float(mip.costs @ node.x) + added
            if run.expired():
                return
            if (new := broken_rows(relaxation.model, lp.point, self._rng, run.expired)).size:
                relaxation.add(new)
                self._added.append((new, relaxation.row_count - new.size))

    def binding_rows(self, node: Node) -> ConstraintMatrix:
        """The added rows that have a dual at this node."""
        parts = [
            rows.take(np.flatnonzero(node.duals[first : first + rows.size]))
            for rows, first in self._added
        ]
        return ConstraintMatrix.stacked(parts, self.relaxation.model.layout.width)

    def _iterated(self, node: Node, mip: Mip, passes: int, run: Run) -> Node:
        matrix, (lower, upper, _) = mip.rows.matrix, mip.variables
        x = self.relaxation.point()[self.relaxation.columns].astype(float)
        x[: len(node.x)] = node.x
        step = _STEP / np.abs(mip.costs[mip.costs != 0]).mean() if mip.costs.any() else 1.0
        y = step * np.append(node.duals, np.zeros(mip.rows.size - len(node.duals)))
        u = x - step * mip.costs + y @ matrix
        fixed = lower == upper
        x[fixed], u[fixed] = lower[fixed], _FIXING_PULL * (2 * lower[fixed] - 1)
        norms = np.asarray(matrix.power(2).sum(axis=1), float)
        entries = (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)
        rows = (self._rng.permutation(np.flatnonzero(norms)), *entries, *mip.rows[1:], norms)
        at_once = max(8, _ENTRIES_PER_CALL // (1 + matrix.nnz))
        for done in range(0, passes, at_once):
            if not run.expired():
                _iterate.compiled(rows, y, x, u, min(at_once, passes - done))
        return replace(node, x=x, duals=y / step)


def _with_fixed(mip: Mip, fixed: dict[int, int]) -> Mip:
    lower, upper = mip.variables.lower.copy(), mip.variables.upper.copy()
    lower[list(fixed)] = upper[list(fixed)] = list(fixed.values())
    return replace(mip, variables=Variables(lower, upper, mip.variables.integer))
