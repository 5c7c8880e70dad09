"""The linear relaxation, with rows and variables added only when they are needed.

It is solved by the proximal point method: each step minimises the objective plus a small multiple
of the squared distance from the last point, by one pass of coordinate ascent on the rows' duals.
A pass costs a few nanoseconds a row, any duals at all give a true bound, and the many degenerate
pivots that slow a simplex method on these rows do not arise.

The kernels cast indices to unsigned, which spares the compiled code a test for negative ones.
"""

import copy
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from kemeny.mip import cuts
from kemeny.mip.formulation import BinaryObjective, Formulation
from kemeny.mip.rows import NO_ROWS, ConstraintMatrix
from kemeny.mip.separation import Point, Separator
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.jit import helper, kernel
from kemeny.utils.parallel import out_of_turn

# The branches from the root to a node: a column of the formulation, and its value there.
Path = tuple[tuple[int, int], ...]
# `ConstraintMatrix.arrays`, and the rows' duals.
Sparse = tuple[Array, Array, Array, Array, Array]
_ENTRIES_PER_CALL = 30_000_000
_BIG_M = 1e6
# Cuts are expensive to find again, so one is kept for this many rounds with a dual of 0.
_CUT_PATIENCE = 3


class Duals(NamedTuple):
    """Rows over a formulation's columns, and their positive multipliers times ``scale``.

    Every row is a transitivity row, a cycle row of any length, or a cut that was recorded before.
    """

    rows: ConstraintMatrix
    multipliers: Array
    scale: int


class TreeRecorder(Protocol):
    """Records one search tree."""

    def cuts(self, cuts: ConstraintMatrix, summed: ConstraintMatrix, counts: Array) -> None:
        """Record cuts, each the sum of some rows and bounds 0 <= x <= 1, halved and rounded up.

        Cut k sums the next ``counts[k]`` rows of ``summed``. A row may be among them several times,
        and may itself be a cut of an earlier call.
        """

    def leaf(self, path: Path, duals: Duals) -> None:
        """Record a node that is not branched on, and the duals that bound it.

        Leaves come depth first, and together they cover every ranking, also when time runs out.
        """


class Recorder(Protocol):
    """Records a whole solve."""

    def tree(self, items: Array, formulation: Formulation) -> TreeRecorder:
        """Begin the tree of one component, whose ``items`` the formulation numbers in this order.

        A component may be searched several times, or never; the best bound counts.
        """


class RowPool(NamedTuple):
    """Rows, their duals ``y``, and for how many rounds each dual has been 0."""

    rows: ConstraintMatrix = NO_ROWS
    y: Array = np.zeros(0)
    idle: Array = np.zeros(0, np.int8)

    @property
    def arrays(self) -> Sparse:
        return *self.rows.arrays, self.y


@kernel
def _distinct(
    starts: Array,
    columns: Array,
    coefficients: Array,
    lower: Array,
    keys: Array,
    wanted: Array,
    table: Array,
) -> None:
    """Enter the first of each set of equal wanted rows in a hash table: its index and its hash.

    A row's hash is its right side plus its activity when each variable is set to its random key.
    A collision loses a row, which can only weaken a bound.
    """
    mask = len(table) - 1
    for row in range(len(wanted)):
        if wanted[row]:
            digest = np.int64(lower[row])
            for entry in range(starts[row], starts[row + 1]):
                digest += coefficients[entry] * keys[columns[entry]]
            slot = digest & mask
            while table[slot, 0] >= 0 and table[slot, 1] != digest:
                slot = (slot + 1) & mask
            if table[slot, 0] < 0:
                table[slot, 0], table[slot, 1] = row, digest


@helper
def _ascend(rows: Sparse, u: Array, idle_too: bool) -> None:
    """Move each row's dual y in turn by the row's violation over its squared norm.

    The point is u clipped to [0, 1]. Rows whose dual is 0 are skipped, unless ``idle_too``.
    """
    starts, columns, coefficients, lower, y = rows
    for row in range(len(y)):
        if y[row] == 0 and not idle_too:
            continue
        first, after = np.uint64(starts[row]), np.uint64(starts[row + 1])
        shortfall, norm = 1.0 * lower[row], 0.0
        for entry in range(first, after):
            coefficient = 1.0 * coefficients[entry]
            shortfall -= coefficient * min(1.0, max(0.0, u[np.uint32(columns[entry])]))
            norm += coefficient * coefficient
        change = max(-y[row], shortfall / norm)
        if change != 0:
            y[row] += change
            for entry in range(first, after):
                u[np.uint32(columns[entry])] += change * coefficients[entry]


@helper
def _ascend_triples(rows: Sparse, u: Array) -> None:
    """`_ascend` for rows of three entries, unrolled: most of a solve is spent here."""
    _, columns, coefficients, lower, y = rows
    for row in range(len(y)):
        first, second, third = np.uint64(3 * row), np.uint64(3 * row + 1), np.uint64(3 * row + 2)
        i, j, k = np.uint32(columns[first]), np.uint32(columns[second]), np.uint32(columns[third])
        a, b, c = 1.0 * coefficients[first], 1.0 * coefficients[second], 1.0 * coefficients[third]
        activity = a * min(1.0, max(0.0, u[i])) + b * min(1.0, max(0.0, u[j]))
        activity += c * min(1.0, max(0.0, u[k]))
        change = max(-y[row], (lower[row] - activity) * (1 / 3))
        y[row] += change
        u[i] += change * a
        u[j] += change * b
        u[k] += change * c


@kernel
def iterate(
    triples: Sparse,
    longer: tuple[Sparse, Sparse] | None,
    general: Sparse | None,
    x: Array,
    u: Array,
    passes: int,
) -> None:
    """Take proximal steps in place, each of one pass over the rows.

    u is x less the reduced costs, which like the duals are scaled by the step size. ``longer`` has
    the cycles and the cuts. The code for an argument that is None is not compiled.
    """
    for done in range(passes):
        _ascend_triples(triples, u)
        if longer is not None:
            # A long row whose dual is 0 mostly stays so, and is looked at only now and then.
            _ascend(longer[0], u, done % 4 == 0)
            _ascend(longer[1], u, done % 4 == 0)
        if general is not None:
            _ascend(general, u, done % 4 == 0)
        for variable in range(len(x)):
            value = min(1.0, max(0.0, u[variable]))
            u[variable] += value - x[variable]
            x[variable] = value


@kernel
def subtract(starts: Array, columns: Array, coefficients: Array, y: Array, reduced: Array) -> None:
    """Subtract each row, times its dual, from the reduced costs."""
    for row in range(len(y)):
        if y[row]:
            for entry in range(starts[row], starts[row + 1]):
                reduced[columns[entry]] -= coefficients[entry] * y[row]


@dataclass(frozen=True)
class DualBound:
    """A lower bound and its reduced costs in exact integers, all multiplied by ``scale``.

    Every solution costs at least ``value``, plus ``abs(reduced)`` for each active variable that is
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
    """The rows found so far, and the variables in them, which are called active.

    Attributes
    ----------
    variables, columns, costs, x
        For each active variable: the separator's number for it, its column, cost and value. The
        rows' entries are indices into these.
    triples, cycles, cuts, general
        The rows, by kind: see `ViolatedRows`.
    fixed, fixed_at
        Active variables that a node of the tree holds at 0 or 1, and those values.
    work
        The entries visited so far: a measure of time that is the same on every run.
    found_cuts
        Whether a search for cuts at the root has found one; None before the first search.
    """

    def __init__(self, model: BinaryObjective, separator: Separator) -> None:
        self.model, self.separator = model, separator
        self.recorder: TreeRecorder | None = None
        self._index_of = np.full(separator.variable_count, -1, np.int32)
        self.variables = self.columns = self.costs = self._keys = np.zeros(0, np.int64)
        self.x = np.zeros(0)
        # The objective with the active variables at 0, and the others at their cheapest.
        self._constant = model.pair_bound
        self.triples = self.cycles = self.cuts = self.general = RowPool()
        self._step = 0.0
        self.fixed = self.fixed_at = np.zeros(0, np.int64)
        self.work = self._rounds = 0
        self.found_cuts: bool | None = None

    def copy(self) -> Self:
        """An independent relaxation. It shares all but x and the duals, which change in place."""
        other = copy.copy(self)
        other.x = self.x.copy()
        other.triples, other.cycles, other.cuts, other.general = (
            RowPool(rows, y.copy(), idle) for rows, y, idle in self._all_pools()
        )
        return other

    @property
    def point(self) -> Point:
        return Point(self.variables, self.x)

    @property
    def row_count(self) -> int:
        return sum(len(pool.y) for pool in self._all_pools())

    @property
    def entries(self) -> int:
        """The number of nonzeros and variables that one pass visits."""
        return sum(rows.columns.size for rows, _ in self._pools()) + len(self.x)

    def _all_pools(self) -> tuple[RowPool, ...]:
        return self.triples, self.cycles, self.cuts, self.general

    def _pools(self) -> list[tuple[ConstraintMatrix, Array]]:
        return [(rows, y) for rows, y, _ in self._all_pools() if len(y)]

    def add_rows(self, rng: np.random.Generator, run: Run) -> int:
        """Add the rows that the point violates, and drop slack ones. Returns the number found."""
        found = self.separator.violated(self.point, self._rounds, rng, run)
        self._rounds += 1
        triples, cycles, general = (self._activated(rows, rng) for rows in found)
        self.triples = self._renewed(self.triples, triples, self.separator.patience)
        self.cycles = self._renewed(self.cycles, cycles, self.separator.patience)
        self.general = self._renewed(self.general, general, _CUT_PATIENCE)
        return triples.size + cycles.size + general.size

    def add_cuts(self, most: int, rng: np.random.Generator, run: Run) -> int:
        """Add violated {0, ½} cuts, and drop slack ones. Returns the number found."""
        tight = self._activated(self.separator.nearly_tight(self.point, rng, run), rng)
        rows = ConstraintMatrix.stacked([self.triples.rows, self.cycles.rows, tight])
        with out_of_turn():
            new, summed = cuts.zero_half_cuts(rows, self.x, most, self.model.size, rng, run)
        if self.recorder is not None and new.size:
            parents, counts = rows.take(summed[summed >= 0]), (summed >= 0).sum(axis=1)
            self.recorder.cuts(self._by_column(new), self._by_column(parents), counts)
        self.cuts = self._renewed(self.cuts, new, _CUT_PATIENCE)
        if not len(self.fixed):
            self.found_cuts = self.found_cuts or new.size > 0
        return new.size

    def fix(self, variables: Array, values: Array) -> None:
        """Hold some more active variables at these values, 0 or 1."""
        self.fixed = np.concatenate([self.fixed, variables])
        self.fixed_at = np.concatenate([self.fixed_at, values])

    def _renewed(self, pool: RowPool, new: ConstraintMatrix, patience: int) -> RowPool:
        """The pool with the new rows, and without duplicates or rows idle for over ``patience``.

        The rows come out in the order of their hashes. The ascent converges best in such a
        random order.
        """
        if not new.size and not pool.rows.size:
            return pool
        rows = ConstraintMatrix.stacked([pool.rows, new]) if new.size else pool.rows
        fresh = np.zeros(new.size, np.int8)
        y = np.concatenate([pool.y, fresh])
        idle = np.concatenate([(pool.idle + 1) * (pool.y <= 0), fresh])
        table = np.full((1 << (3 * rows.size // 2).bit_length(), 2), -1, np.int64)
        _distinct.sized(self.model.size)(*rows.arrays, self._keys, idle <= patience, table)
        kept = table[:, 0].compress(table[:, 0] >= 0)
        return RowPool(rows.take(kept), y[kept], idle[kept])

    def _by_column(self, rows: ConstraintMatrix) -> ConstraintMatrix:
        width = int(self.columns.max(initial=0)) + 1
        return rows.renumbered(self.columns, width).without_zeros()

    def _activated(self, rows: ConstraintMatrix, rng: np.random.Generator) -> ConstraintMatrix:
        """Activate the variables of a separator's rows, and return the rows over active ones."""
        if not rows.size:
            return rows
        if len(missing := rows.columns[self._index_of[rows.columns] < 0]):
            self._activate(missing, rng)
        return rows.renumbered(self._index_of, len(self.x))

    def _activate(self, variables: Array, rng: np.random.Generator) -> None:
        variables, columns, x = self.separator.to_activate(variables)
        costs = self.model.coefficients(columns)
        self._constant -= int(costs[x].sum())
        self._index_of = self._index_of.copy()
        self._index_of[variables] = np.arange(len(self.x), len(self.x) + len(variables))
        self.variables = np.concatenate([self.variables, variables])
        self.columns = np.concatenate([self.columns, columns])
        self.costs = np.concatenate([self.costs, costs])
        self.x = np.concatenate([self.x, x])
        self._keys = np.concatenate([self._keys, rng.integers(2**52, size=len(x))])

    def iterate(self, passes: int, run: Run, *, tune: bool = False) -> None:
        """Move the point and the duals towards the optimum of the present rows.

        With ``tune``, also adjust the step size so that primal and dual move about equally far.
        """
        if not len(self.x):
            return
        if not self._step and self.costs.any():
            self._step = 1 / np.abs(self.costs[self.costs != 0]).mean()
        x, y = self.x.copy(), np.concatenate([self.triples.y, self.cycles.y])
        u = self.x - self._reduced(self._step * self.costs, [y for _, y in self._pools()])
        # Fix a variable by a big-M cost, so the inner loop needs no variable bounds.
        u[self.fixed], self.x[self.fixed] = _BIG_M * (2 * self.fixed_at - 1), self.fixed_at
        any_longer = len(self.cycles.y) or len(self.cuts.y)
        longer = (self.cycles.arrays, self.cuts.arrays) if any_longer else None
        general = self.general.arrays if len(self.general.y) else None
        ascend, entries = iterate.sized(self.model.size), self.entries
        at_once = max(1, _ENTRIES_PER_CALL // entries)
        for done in range(0, passes, at_once):
            with out_of_turn():
                ascend(self.triples.arrays, longer, general, self.x, u, min(at_once, passes - done))
            if run.expired():
                break
        self.work += passes * entries
        if tune and self._step:
            dual_move = np.square(np.concatenate([self.triples.y, self.cycles.y]) - y).sum()
            self._balance_step(np.square(self.x - x).sum(), dual_move)

    def _balance_step(self, primal_move: float, dual_move: float) -> None:
        if min(primal_move, dual_move) <= 1e-18:
            return
        wanted = self._step * min(2.0, max(0.5, (primal_move / dual_move) ** 0.15))
        # Once the duals have converged, the point drifts along an optimal face and the step would
        # grow without end. So it is capped where the least cost moves x across all of [0, 1].
        costs = np.abs(self.costs[self.costs != 0])
        step = min(4 / costs.min(), max(0.03 / costs.mean(), wanted))
        for _, y in self._pools():
            y *= step / self._step
        self._step = step

    def _reduced(self, costs: Array, duals: list[Array]) -> Array:
        """Subtract each row, times its dual, from the costs, in place."""
        for (rows, _), y in zip(self._pools(), duals, strict=True):
            subtract.sized(self.model.size)(*rows.arrays[:3], y, costs)
        return costs

    def objective(self) -> float:
        """The cost of the point. It estimates the relaxation's optimum, and proves nothing."""
        return self._constant + float((self.costs * self.x).sum())

    def dual_bound(self) -> DualBound:
        """The bound that the duals prove. They are rounded first, and the rest is exact."""
        pools = self._pools()
        duals = [np.maximum(y, 0) / (self._step or 1) for _, y in pools]
        # No sum below can exceed this times the scale, so none overflows.
        largest = 1 + np.abs(self.costs).sum(dtype=float)
        for (rows, _), y in zip(pools, duals, strict=True):
            most: Array | int = cuts.LARGEST_COEFFICIENT
            if rows is self.general.rows:
                most = np.maximum.reduceat(np.abs(rows.coefficients), rows.starts[:-1])
            largest += 2 * float((most * (1 + rows.lengths) * y).sum())
        if not largest < 2**61:
            duals, largest = [np.zeros_like(y) for y in duals], 2**61
        scale = 1 << min(30, 61 - int(np.ceil(np.log2(largest))))
        multipliers = [(y * scale).astype(np.int64) for y in duals]
        reduced = self._reduced(self.costs * scale, multipliers)
        value = self._constant * scale + int(reduced[self.fixed] @ self.fixed_at)
        value += sum(int(rows.lower @ y) for (rows, _), y in zip(pools, multipliers, strict=True))
        reduced[self.fixed] = 0
        value += int(np.minimum(reduced, 0).sum())
        if self.recorder is None:
            return DualBound(value, reduced, scale)
        positive = np.concatenate([np.zeros(0, np.int64), *(y[y > 0] for y in multipliers)])
        duals_used = Duals(self._rows_where_positive(multipliers), positive, scale)
        return DualBound(value, reduced, scale, duals_used)

    def binding_rows(self) -> ConstraintMatrix:
        """The rows that have a positive dual, over the objective's columns."""
        return self._rows_where_positive([y for _, y in self._pools()])

    def _rows_where_positive(self, duals: list[Array]) -> ConstraintMatrix:
        parts = (rows.take(y > 0) for (rows, _), y in zip(self._pools(), duals, strict=True))
        return self._by_column(ConstraintMatrix.stacked(parts))

    def transitivity_duals(self) -> tuple[ConstraintMatrix, Array]:
        """The triples and the cycles, and their duals in the units of the costs."""
        duals = np.concatenate([self.triples.y, self.cycles.y]).clip(min=0) / (self._step or 1)
        return ConstraintMatrix.stacked([self.triples.rows, self.cycles.rows]), duals

    def involvement(self) -> Array:
        """Each variable's branching score: the sum of its rows' duals × how many are positive."""
        weights, counts = np.zeros(len(self.x)), np.zeros(len(self.x))
        for rows, y in self._pools():
            duals = y.repeat(rows.lengths)
            weights += np.bincount(rows.columns, duals, len(weights))
            counts += np.bincount(rows.columns, duals > 0, len(counts))
        return weights * counts
