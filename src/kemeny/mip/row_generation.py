"""Row generation: solve an LP or a MIP on a back end, adding rows as solutions violate them.

Every program that is solved is a relaxation, so each bound is a true one. Every ranking is
evaluated here, whatever a solver says of it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kemeny.mip.backends import Backend, mathopt
from kemeny.mip.formulation import ONE, Formulation, OrderPoint
from kemeny.mip.incumbent import Incumbent
from kemeny.mip.rows import NO_ROWS, ConstraintMatrix, Program, Variables
from kemeny.mip.separation import violated_triangles
from kemeny.problem.checked import TOLERANCE
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, distinct

_MOST_NEW_ROWS = 10_000
# Up to this size a back end that the user chose gets every pair, even those that are in no row.
ALL_PAIRS_ITEMS = 150
# Presolve would throw away the last basis, from which the dual simplex method has little to do.
_GLOP = {
    "lp_algorithm": "LP_ALGORITHM_DUAL_SIMPLEX",
    "presolve": "EMPHASIS_OFF",
    "glop": {"perturb_costs_in_dual_simplex": True},
}
_MOST_IDLE_ROUNDS = 8
# An upper bound on the floating-point error of any sum here, as a share of its terms.
_SUM_ERROR = 1e-12


class RestrictedProgram:
    """The program of row generation: the side constraints, and the lazy rows added so far.

    Its variables are the auxiliary ones, and then each pair that occurs in a row: x_ij alone in the
    strict model, or x_ij, x_ji and t_ij. Any other pair takes its cheapest option; among equals,
    that of the ranks ``near``. Rows and variables are only ever appended, so that an LP can start
    from its last basis.

    Attributes
    ----------
    columns
        The formulation's column of each variable.
    constraints
        Where the side constraints are among the rows.
    """

    def __init__(self, formulation: Formulation, near: Array) -> None:
        self.formulation, self._near, index = formulation, near, formulation.index
        self._first_pair = index.width - index.first_auxiliary
        self.columns = np.arange(index.first_auxiliary, index.width)
        # For each of the formulation's columns, 1 plus its variable, or 0 if it has none.
        self._numbers = np.zeros(index.width, np.int32)
        self._numbers[self.columns] = 1 + np.arange(len(self.columns))
        self._cheapest: Array | None = None
        self.rows = NO_ROWS
        self.add(formulation.constraints)
        self.constraints = slice(self.rows.size - formulation.constraints.size, self.rows.size)

    def add_all_pairs(self) -> None:
        """Add the variables of the pairs that are in no row."""
        self._add_pairs(*np.triu_indices(self.formulation.size, 1))

    def add_all_rows(self) -> None:
        """Add every row that defines a ranking."""
        self.add(self.formulation.all_rows())

    def add(self, rows: ConstraintMatrix) -> None:
        """Add rows over the formulation's columns, and the variables that they need."""
        rows = rows.without_zeros()
        _, i, j = self.formulation.pairs(distinct(rows.columns[self._numbers[rows.columns] == 0]))
        self._add_pairs(np.minimum(i, j), np.maximum(i, j))
        rows = rows.renumbered(self._numbers, len(self.columns))
        rows.columns[:] -= 1
        self.rows = ConstraintMatrix.stacked([self.rows, rows])

    def add_violated(self, point: OrderPoint, rng: np.random.Generator, run: Run) -> int:
        """Add rows that the point violates. Returns how many: 0 for the point of a ranking."""
        triangles = violated_triangles(self.formulation, point.ahead, _MOST_NEW_ROWS, rng, run)
        firsts = np.unique(triangles.hashes(), return_index=True)[1]
        parts = triangles.take(np.sort(firsts)), self.formulation.violated_side_rows(point, rng)
        self.add(new := ConstraintMatrix.stacked(parts))
        return new.size

    def exclude(self, ranks: Array) -> None:
        """Exclude only this ranking, by a no-good cut: some pair of neighbours must change."""
        index, order = self.formulation.index, ranks.argsort(kind="stable")
        i, j = order[:-1], order[1:]
        backward = (i > j) & (not self.formulation.weak)
        columns = np.where(backward, index.ahead(j, i), index.ahead(i, j))
        columns = np.where(ranks[i] == ranks[j], index.tied(i, j), columns)
        most = len(i) - 1 - int(backward.sum())
        signs = np.where(backward, -1, 1)
        self.add(ConstraintMatrix.of_table(columns[None], signs, index.width, -np.inf, most))

    def program(self, cap: float = math.inf) -> tuple[Program, float]:
        """The program with each pair's excess cost capped at ``cap``, and its constant term.

        A solution costs the constant plus ``costs @ values``. The program's offset also has the
        formulation's constant, so that a solver's log shows the user's objective.
        """
        formulation, pairs = self.formulation, self.columns[self._first_pair :]

        def capped(columns: Array) -> Array:
            costs = formulation.excess_costs(columns)
            return costs if cap == math.inf else np.minimum(costs, cap)

        costs, constant = capped(pairs), formulation.problem.pair_bound
        if not formulation.weak:
            behind = capped(formulation.mirrored(pairs))
            costs, constant = costs - behind, constant + behind.sum().item()
        costs = np.concatenate([formulation.auxiliary_costs, costs])
        variables = formulation.auxiliary.plus(Variables.binary(len(pairs)))
        return Program(costs, variables, self.rows, constant + formulation.constant), constant

    def values(self, ranks: Array, run: Run) -> Array:
        """Each variable's value in a feasible ranking."""
        pairs = self.formulation.values(self.columns[self._first_pair :], ranks)
        return np.concatenate([self.formulation.auxiliary_values(ranks, run), pairs])

    def point(self, values: Array | None = None) -> OrderPoint:
        """The point with these values of the variables; by default, every pair at its cheapest."""
        formulation, first = self.formulation, self._first_pair
        if self._cheapest is None:
            self._cheapest = formulation.cheapest(self._near)
        ahead = self._cheapest * np.int16(ONE)
        if values is None:
            return OrderPoint(ahead, np.zeros(first))
        is_tie, i, j = formulation.pairs(self.columns[first:])
        fractions = np.rint(values[first : len(self.columns)].clip(0, 1) * ONE)
        ahead[i[is_tie == 0], j[is_tie == 0]] = fractions[is_tie == 0]
        if not formulation.weak:
            ahead[j, i] = ONE - fractions
        return OrderPoint(ahead, values[:first])

    def ranks(self, values: Array) -> Array:
        """The ranking that these values stand for, or one near them."""
        return self.formulation.ranking(self.point(values).keys)

    def _add_pairs(self, i: Array, j: Array) -> None:
        formulation = self.formulation
        new = distinct(formulation.index.ahead(i, j))
        new = new[self._numbers[new] == 0, None]
        if formulation.weak:
            new = np.hstack([new, formulation.mirrored(new), new + formulation.size**2])
        numbers = len(self.columns) + np.arange(new.size).reshape(new.shape)
        self._numbers[new] = 1 + numbers
        self.columns = np.concatenate([self.columns, new.ravel()])
        parts = [self.rows]
        if formulation.weak:
            parts.append(ConstraintMatrix.of_table(numbers.astype(np.int32), np.int8(1), 0, 1, 1))
        self.rows = ConstraintMatrix.stacked(parts, len(self.columns))


class LpSolution(NamedTuple):
    """An LP's optimum. The bound is recomputed from the duals, so it is true even if they err."""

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
    """Yield GLOP's LP optimum and add violated rows, until there are none or the bound stalls.

    ``cap`` limits each pair's excess cost, as in `RestrictedProgram.program`.
    """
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


def generate_rows(
    restricted: RestrictedProgram,
    backend: Backend,
    incumbent: Incumbent,
    run: Run,
    *,
    tolerance: float = TOLERANCE,
    place: Array | None = None,
    excluded: float = math.inf,
    lp: LpSolution | None = None,
    after_call: Callable[[], None] = lambda: None,
) -> tuple[bool, float]:
    """Call the back end and add violated rows, until the incumbent is proved or the solver stops.

    Returns whether the back end gave any ranking, and its best bound before branching.

    Parameters
    ----------
    tolerance
        The widest relative gap that counts as a proof, where something was rounded.
    place
        The formulation's number for each of the incumbent's items; by default the same.
    excluded
        A lower bound on the rankings that the program's rows have already cut off.
    lp
        A solution of the program's relaxation, for reduced-cost fixing.
    """
    formulation, aided = restricted.formulation, backend.options.warm_start
    place = np.arange(formulation.size) if place is None else place
    answered, root_bound, first_bound = False, -math.inf, incumbent.bound
    while not incumbent.proved and not run.expired():
        cap = formulation.cost_cap(incumbent.cost) if aided else math.inf
        program, constant = restricted.program(cap)
        hinted = aided and incumbent.cost < excluded
        hint = restricted.values(incumbent.ranks[place.argsort()], run) if hinted else None
        outcome = backend.solve(lp.fixed(program, incumbent.cost) if lp else program, hint, run)
        incumbent.rounded |= outcome.rounded
        if outcome.root_bound is not None:
            root_bound = max(root_bound, constant + outcome.root_bound)
        if outcome.values is not None:
            values = np.where(program.variables.integer, outcome.values.round(), outcome.values)
            point, answered = restricted.point(values), True
            found = formulation.evaluate(ranks := formulation.ranking(point.keys), run)
            if found.cost < incumbent.cost:
                incumbent.offer(ranks[place], found.cost)
        bound = formulation.strengthened(min(constant + outcome.bound, excluded))
        # A bound above the cost of a known ranking is the library's error, and proves nothing.
        if bound <= incumbent.cost + incumbent.slack(tolerance):
            incumbent.raise_bound(bound)
        if outcome.values is not None and aided and not incumbent.proved:
            incumbent.round_and_descend(point.keys[place], run.share(0.2))
        if incumbent.bound > incumbent.cost + incumbent.slack(tolerance):
            incumbent.bound = first_bound
        after_call()
        if outcome.values is None or incumbent.proved:
            break
        if restricted.add_violated(point, incumbent.rng, run):
            continue
        # Within its tolerances, the solver may underestimate a ranking's cost, or fail to tell it
        # from others. Its true cost is known now, so a no-good cut can exclude it.
        overrated = found.bound > constant + program.costs @ values + incumbent.slack(TOLERANCE / 4)
        needed = incumbent.cost - incumbent.slack(tolerance)
        may_prove = -math.inf < incumbent.bound < needed <= min(excluded, found.bound)
        if not outcome.finished or not (overrated or may_prove):
            break
        restricted.exclude(ranks)
        excluded = min(excluded, found.bound)
    return answered, root_bound
