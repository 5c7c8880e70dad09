"""The linear relaxation, with rows and variables added only when they are needed.

It is solved by the proximal point method: each step minimises the objective plus a small multiple
of the squared distance from the last point, by one pass of coordinate ascent on the rows' duals.
A pass costs a few nanoseconds a row, any duals at all give a true bound, and the many degenerate
pivots that slow a simplex method on these rows do not arise.
"""

import copy
from dataclasses import dataclass
from typing import Self

import numpy as np

from kemeny.mip import cuts, dual_ascent
from kemeny.mip.formulation import Formulation
from kemeny.mip.recording import Duals, TreeRecorder
from kemeny.mip.row_pool import RowPool, SparseRows
from kemeny.mip.rows import Rows
from kemeny.mip.separation import Point, Separator
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.parallel import out_of_turn

_ENTRIES_PER_CALL = 30_000_000
_FIXING_PULL = 1e6
# Cuts are dear to find again, so they may lie idle for some rounds.
_CUT_PATIENCE = 3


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
    """The relaxation of a formulation whose items are numbered in the order of a good ranking.

    Attributes
    ----------
    variables, columns, costs, x
        For each active variable: the separator's number for it, its column, cost and value. The
        rows' entries are indices into these.
    fixed, fixed_at
        Active variables that a node of the search holds at 0 or 1, and those values.
    work
        The entries visited so far: a measure of time that is the same on every run.
    """

    def __init__(self, model: Formulation, separator: Separator) -> None:
        self.model, self.separator = model, separator
        self.tree: TreeRecorder | None = None
        self._index_of = np.full(separator.variable_count, -1, np.int32)
        self.variables = self.columns = self.costs = self._keys = np.zeros(0, np.int64)
        self.x = np.zeros(0)
        # The bound from the columns that are not active: each of those takes its cheapest value.
        self._inactive = model.problem.pair_bound
        self.triples = self.cycles = self.cuts = RowPool()
        self._step = 0.0
        self.fixed = self.fixed_at = np.zeros(0, np.int64)
        self.work = self._rounds = 0

    def copy(self) -> Self:
        """A relaxation that goes on from here by itself. Only x and the duals change in place."""
        other = copy.copy(self)
        other.x = self.x.copy()
        other.triples, other.cycles, other.cuts = (
            RowPool(rows, y.copy(), idle)
            for rows, y, idle in (self.triples, self.cycles, self.cuts)
        )
        return other

    @property
    def point(self) -> Point:
        return Point(self.variables, self.x)

    @property
    def row_count(self) -> int:
        return self.triples.rows.size + self.cycles.rows.size + self.cuts.rows.size

    @property
    def entries(self) -> int:
        """The work of one pass."""
        return sum(rows.columns.size for rows, _ in self._pools()) + len(self.x)

    def _pools(self) -> list[tuple[SparseRows, Array]]:
        return [(rows, y) for rows, y, _ in (self.triples, self.cycles, self.cuts) if len(y)]

    def add_rows(self, rng: np.random.Generator, run: Run) -> int:
        """Add the transitivity rows that the point violates, and drop slack ones. How many."""
        found = self.separator.violated(self.point, self._rounds, rng, run)
        self._rounds += 1
        triples, cycles = (self._activated(rows, rng) for rows in found)
        terms = (self.separator.patience, self._keys, self.model.size)
        self.triples = self.triples.renewed(triples, *terms)
        self.cycles = self.cycles.renewed(cycles, *terms)
        return triples.size + cycles.size

    def add_cuts(self, most: int, rng: np.random.Generator, run: Run) -> int:
        """Add {0, ½} cuts that the point violates, and drop slack ones. How many."""
        tight = self._activated(self.separator.nearly_tight(self.point, rng), rng)
        rows = self.triples.rows.plus(self.cycles.rows).plus(tight)
        with out_of_turn():
            new, summed = cuts.zero_half_cuts(rows, self.x, most, self.model.size, rng, run)
        if self.tree is not None and new.size:
            parents, counts = rows.take(summed[summed >= 0]), (summed >= 0).sum(axis=1)
            self.tree.cuts(self._by_column(new), self._by_column(parents), counts)
        self.cuts = self.cuts.renewed(new, _CUT_PATIENCE, self._keys, self.model.size)
        return new.size

    def fix(self, variables: Array, values: Array) -> None:
        """Hold some more active variables at these values, 0 or 1."""
        self.fixed = np.concatenate([self.fixed, variables])
        self.fixed_at = np.concatenate([self.fixed_at, values])

    def _by_column(self, rows: SparseRows) -> Rows:
        return rows.renumbered(self.columns).padded()

    def _activated(self, rows: SparseRows, rng: np.random.Generator) -> SparseRows:
        """A separator's rows over the active variables, which then include theirs."""
        if len(missing := rows.columns[self._index_of[rows.columns] < 0]):
            self._activate(missing, rng)
        return rows.renumbered(self._index_of)

    def _activate(self, variables: Array, rng: np.random.Generator) -> None:
        variables = self.separator.needed_with(variables)
        columns, x = self.separator.columns(variables), self.separator.cheapest(variables)
        costs = self.model.coefficients(columns)
        self._inactive -= int(costs[x].sum())
        self._index_of = self._index_of.copy()
        self._index_of[variables] = np.arange(len(self.x), len(self.x) + len(variables))
        self.variables = np.concatenate([self.variables, variables])
        self.columns = np.concatenate([self.columns, columns])
        self.costs = np.concatenate([self.costs, costs])
        self.x = np.concatenate([self.x, x])
        self._keys = np.concatenate([self._keys, rng.integers(2**52, size=len(x))])

    def iterate(self, passes: int, run: Run, *, tune: bool = False) -> None:
        """Move the point and the duals towards the optimum of the present rows.

        With ``tune``, then set the step size so that the two would have moved about equally far.
        """
        if not len(self.x):
            return
        if not self._step and self.costs.any():
            self._step = 1 / np.abs(self.costs[self.costs != 0]).mean()
        x, y = self.x.copy(), np.concatenate([self.triples.y, self.cycles.y])
        u = self.x - self._reduced(self._step * self.costs, [y for _, y in self._pools()])
        # A pull that no duals outweigh holds a variable, with no bounds in the hot loop.
        u[self.fixed], self.x[self.fixed] = _FIXING_PULL * (2 * self.fixed_at - 1), self.fixed_at
        entries = self.entries
        at_once = max(1, _ENTRIES_PER_CALL // entries)
        triples, cycles, more = (
            (*rows, y) for rows, y, _ in (self.triples, self.cycles, self.cuts)
        )
        longer = (cycles, more) if self.row_count > self.triples.rows.size else None
        for done in range(0, passes, at_once):
            now = min(at_once, passes - done)
            with out_of_turn():
                dual_ascent.iterate.sized(self.model.size)(triples, longer, self.x, u, now)
            if run.expired():
                break
        self.work += passes * entries
        if tune and self._step:
            pulled = np.square(np.concatenate([self.triples.y, self.cycles.y]) - y).sum()
            self._balance_step(np.square(self.x - x).sum(), pulled)

    def _balance_step(self, moved: float, pulled: float) -> None:
        if min(moved, pulled) <= 1e-18:
            return
        wanted = self._step * min(2.0, max(0.5, (moved / pulled) ** 0.15))
        # Once the duals are still, the point drifts along an optimal face, and would ask for
        # ever longer steps. Steps that cross the whole range at the least cost are enough.
        costs = np.abs(self.costs[self.costs != 0])
        step = min(4 / costs.min(), max(0.03 / costs.mean(), wanted))
        for _, y in self._pools():
            y *= step / self._step
        self._step = step

    def _reduced(self, costs: Array, duals: list[Array]) -> Array:
        """Take each row, times its dual, from the costs, in place."""
        for (rows, _), y in zip(self._pools(), duals, strict=True):
            dual_ascent.subtract.sized(self.model.size)(*rows[:3], y, costs)
        return costs

    def objective(self) -> float:
        """The cost of the point. It estimates the relaxation's optimum, and proves nothing."""
        return self._inactive + float((self.costs * self.x).sum())

    def dual_bound(self) -> DualBound:
        """The bound that the duals prove. They are rounded first, so no later step rounds."""
        pools = self._pools()
        duals = [np.maximum(y, 0) / (self._step or 1) for _, y in pools]
        # No sum below can exceed this times the scale, so none overflows.
        largest = 1 + np.abs(self.costs).sum(dtype=float)
        for (rows, _), y in zip(pools, duals, strict=True):
            largest += 2 * cuts.LARGEST_COEFFICIENT * float(((1 + rows.lengths) * y).sum())
        if not largest < 2**61:
            duals, largest = [np.zeros_like(y) for y in duals], 2**61
        scale = 1 << min(30, 61 - int(np.ceil(np.log2(largest))))
        multipliers = [(y * scale).astype(np.int64) for y in duals]
        reduced = self._reduced(self.costs * scale, multipliers)
        value = self._inactive * scale + int(reduced[self.fixed] @ self.fixed_at)
        value += sum(int(rows.lower @ y) for (rows, _), y in zip(pools, multipliers, strict=True))
        reduced[self.fixed] = 0
        value += int(np.minimum(reduced, 0).sum())
        if self.tree is None:
            return DualBound(value, reduced, scale)
        used = [
            rows.take(np.flatnonzero(y)) for (rows, _), y in zip(pools, multipliers, strict=True)
        ]
        recorded = Duals(list(map(self._by_column, used)), [y[y > 0] for y in multipliers], scale)
        return DualBound(value, reduced, scale, recorded)

    def transitivity_duals(self) -> tuple[SparseRows, Array]:
        """The rows that are not cuts, and their duals in the units of the costs."""
        duals = np.concatenate([self.triples.y, self.cycles.y]).clip(min=0) / (self._step or 1)
        return self.triples.rows.plus(self.cycles.rows), duals

    def involvement(self) -> Array:
        """For each active variable, the sum of its rows' positive duals times their number."""
        weights, counts = np.zeros(len(self.x)), np.zeros(len(self.x))
        for rows, y in self._pools():
            duals = y.repeat(rows.lengths)
            weights += np.bincount(rows.columns, duals, len(weights))
            counts += np.bincount(rows.columns, duals > 0, len(counts))
        return weights * counts
