"""The linear relaxation, with rows and variables added only when they are needed.

It is solved by the proximal point method: each step minimises the objective plus a small multiple
of the squared distance from the last point, by one pass of coordinate ascent on the rows' duals.
A pass costs a few nanoseconds a row, any duals at all give a true bound, and the many degenerate
pivots that slow a simplex method on these rows do not arise.
"""

from dataclasses import dataclass, replace

import numpy as np

from kemeny.model.formulation import Formulation
from kemeny.model.rows import Rows
from kemeny.model.transitivity import ONE, violated_rows
from kemeny.solvers.branch_and_cut import cuts, dual_ascent
from kemeny.solvers.branch_and_cut.recording import Duals, TreeRecorder
from kemeny.solvers.protocol import Run
from kemeny.support.arrays import Array, distinct

_MOST_NEW_ROWS = 1_000_000
_ENTRIES_PER_CALL = 30_000_000
_FIXING_PULL = 1e6
# Cuts are dear to find again, so they may lie idle for some rounds.
_CUT_PATIENCE = 3


@dataclass
class RowPool:
    """Rows over the active variables, their duals, and for how many rounds those have been 0."""

    rows: Rows
    y: Array
    idle: Array

    @classmethod
    def empty(cls, width: int) -> "RowPool":
        return cls(Rows.empty(width), np.zeros(0), np.zeros(0, np.int64))

    def renewed(self, new: Rows, patience: int) -> "RowPool":
        """With the new rows, and without those that have been idle for too long."""
        idle = np.where(self.y > 0, 0, self.idle + 1)
        kept = idle <= patience
        rows = self.rows.take(kept).plus(new)
        order, fresh = rows.distinct(), np.zeros(new.size, np.int64)
        y, idle = (np.concatenate([old[kept], fresh])[order] for old in (self.y, idle))
        return RowPool(rows.take(order), y, idle)


@dataclass(frozen=True)
class DualBound:
    """A lower bound in exact integers, all multiplied by ``scale``.

    Every ranking costs at least ``value``, plus ``abs(reduced)`` for each active variable that is
    not at the bound which the sign of its reduced cost favours.
    """

    value: int
    reduced: Array
    scale: int
    duals: Duals | None = None

    @property
    def bound(self) -> int:
        return -(-self.value // self.scale)


class Relaxation:
    """The relaxation of a model whose items are numbered in the order of a good ranking."""

    def __init__(self, model: Formulation, ranks: Array, rng: np.random.Generator) -> None:
        self.model, self._rng = model, rng
        self.point = model.cheapest(ranks) * np.int16(ONE)
        self._slots = np.full(model.size**2, -1, np.int32)
        self.columns = self._mirrors = np.zeros(0, np.int64)
        self.costs = np.zeros(0, np.int64)
        self.x = np.zeros(0)
        # The bound from the columns that are not active: each of those takes its cheapest value.
        self._inactive = model.problem.pair_bound
        self.triples, self.cuts = RowPool.empty(3), RowPool.empty(cuts.WIDTH)
        self._step = 0.0
        self.tree: TreeRecorder | None = None
        # Active variables that a branch of the search holds at 0 or 1, and those values.
        self.fixed = self.fixed_at = np.zeros(0, np.int64)

    @property
    def entries(self) -> int:
        """The work of one pass."""
        return 3 * self.triples.rows.size + 20 * self.cuts.rows.size + len(self.x)

    def add_rows(self, run: Run) -> int:
        """Add the transitivity rows that the point violates, and drop slack ones. How many."""
        new = violated_rows(self.model, self.point, _MOST_NEW_ROWS, self._rng, run.expired)
        self._activate(new.columns[self._slots[new.columns] < 0])
        self.triples = self.triples.renewed(new._replace(columns=self._slots[new.columns]), 0)
        return new.size

    def add_cuts(self, run: Run) -> int:
        """Add odd-cycle cuts that the point violates, and drop slack ones. How many."""
        new, summed = cuts.odd_cycle_cuts(
            self.triples.rows, self.x, self.model.size, self._rng, run
        )
        if self.tree is not None:
            for at, rows in enumerate(summed):
                parents = self.triples.rows.take(rows[rows >= 0])
                self.tree.cut(self._named(new.take(slice(at, at + 1))), self._named(parents))
        self.cuts = self.cuts.renewed(new, _CUT_PATIENCE)
        return new.size

    def _named(self, rows: Rows) -> Rows:
        return rows._replace(columns=self.columns[rows.columns])

    def _activate(self, columns: Array) -> None:
        columns = distinct(columns)
        if self.model.weak:
            columns = distinct(np.concatenate([columns, self.model.mirrored(columns)]))
        costs = self.model.coefficients(columns)
        x = self.point.ravel()[columns] / ONE
        self._inactive -= int(costs[x > 0].sum())
        self._slots[columns] = np.arange(len(self.x), len(self.x) + len(columns))
        self.columns = np.concatenate([self.columns, columns])
        self._mirrors = np.concatenate([self._mirrors, self.model.mirrored(columns)])
        self.costs = np.concatenate([self.costs, costs])
        self.x = np.concatenate([self.x, x])

    def iterate(self, passes: int, run: Run, *, tune: bool = False) -> None:
        """Move the point and the duals towards the optimum of the present rows.

        With ``tune``, then set the step size so that the two would have moved about equally far.
        """
        if not len(self.x):
            return
        if not self._step and self.costs.any():
            self._step = 1 / np.abs(self.costs[self.costs != 0]).mean()
        x, y = self.x.copy(), self.triples.y.copy()
        subtract = dual_ascent.subtract.sized(self.model.size)
        u = self._step * self.costs
        for pool in (self.triples, self.cuts):
            subtract(pool.rows.columns, pool.rows.coefficients, pool.y, u)
        u = self.x - u
        # A pull that no duals outweigh holds a variable, with no bounds in the hot loop.
        u[self.fixed], self.x[self.fixed] = _FIXING_PULL * (2 * self.fixed_at - 1), self.fixed_at
        iterate = dual_ascent.iterate.sized(self.model.size)
        at_once = max(1, _ENTRIES_PER_CALL // self.entries)
        for done in range(0, passes, at_once):
            triples, more = self.triples, self.cuts
            now = min(at_once, passes - done)
            iterate(*triples.rows, triples.y, *more.rows, more.y, self.x, u, now)
            if run.expired():
                break
        values = np.rint(self.x * ONE).astype(np.int16)
        self.point.ravel()[self.columns] = values
        if not self.model.weak:
            self.point.ravel()[self._mirrors] = ONE - values
        moved, pulled = np.square(self.x - x).sum(), np.square(self.triples.y - y).sum()
        if tune and self._step and min(moved, pulled) > 1e-18:
            factor = min(2.0, max(0.5, (moved / pulled) ** 0.15))
            # Once the duals are still, the point drifts along an optimal face, and would ask for
            # ever longer steps. Steps that cross the whole range at the least cost are enough.
            costs = np.abs(self.costs[self.costs != 0])
            wanted = self._step * factor
            factor = min(4 / costs.min(), max(0.03 / costs.mean(), wanted)) / self._step
            self._step *= factor
            self.triples.y *= factor
            self.cuts.y *= factor

    def objective(self) -> float:
        """The cost of the point. It estimates the relaxation's optimum, and proves nothing."""
        return self._inactive + float((self.costs * self.x).sum())

    def dual_bound(self) -> DualBound:
        """The bound that the duals prove. They are rounded first, so no later step rounds."""
        pools = (self.triples, self.cuts)
        duals = [np.maximum(pool.y, 0) / (self._step or 1) for pool in pools]
        largest = 1 + np.abs(self.costs).sum(dtype=float) + 6 * duals[0].sum()
        largest += (2 * np.abs(self.cuts.rows.coefficients).sum(axis=1) * duals[1]).sum()
        if not largest < 2**61:
            duals, largest = [np.zeros_like(y) for y in duals], 2**61
        scale = 1 << min(30, 61 - int(np.ceil(np.log2(largest))))
        subtract = dual_ascent.subtract.sized(self.model.size)
        value, reduced = self._inactive * scale, self.costs * scale
        wholes = [(y * scale).astype(np.int64) for y in duals]
        for pool, whole in zip(pools, wholes, strict=True):
            value += int(pool.rows.lower @ whole)
            subtract(pool.rows.columns, pool.rows.coefficients, whole, reduced)
        value += int(reduced[self.fixed] @ self.fixed_at)
        reduced[self.fixed] = 0
        used = None
        if self.tree is not None:
            rows = [self._named(p.rows.take(y > 0)) for p, y in zip(pools, wholes, strict=True)]
            used = Duals(rows, [y[y > 0] for y in wholes], scale)
        return DualBound(value + int(np.minimum(reduced, 0).sum()), reduced, scale, used)

    def dual_weights(self) -> Array:
        """For each active variable, the sum of the duals of the rows that it is in."""
        total = np.zeros(len(self.x))
        for pool in (self.triples, self.cuts):
            shares = np.abs(pool.rows.coefficients) * pool.y[:, None]
            total += np.bincount(pool.rows.columns.ravel(), shares.ravel(), len(total))
        return total

    def snapshot(self) -> tuple[RowPool, RowPool, Array]:
        """The state to come back to with `restore`."""
        triples, more = (replace(pool, y=pool.y.copy()) for pool in (self.triples, self.cuts))
        return triples, more, self.x.copy()

    def restore(self, snapshot: tuple[RowPool, RowPool, Array]) -> None:
        """Go back to a snapshot, which is used up. Variables activated since then stay."""
        self.triples, self.cuts, x = snapshot
        self.x[: len(x)] = x

    def keys(self) -> Array:
        """The point rounded to a ranking: how many items are ahead of each, less those behind."""
        keys: Array = self.point.sum(axis=0) - self.point.sum(axis=1)
        return np.rint(keys / ONE) if self.model.weak else keys
