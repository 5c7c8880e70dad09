"""Drive any 0/1 solver to a proof, adding transitivity rows only as its answers break them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kemeny.model.fixed_order import FixedOrder
from kemeny.model.formulation import Formulation
from kemeny.model.problem import Problem
from kemeny.model.program import Program, build_program
from kemeny.model.rows import Rows
from kemeny.model.transitivity import ONE, violated_rows
from kemeny.solvers.local_search.incumbent import ROUNDED_GAP, Incumbent
from kemeny.solvers.local_search.search import first_guess
from kemeny.solvers.protocol import Run, Solution
from kemeny.support.arrays import Array

_FULL_MODEL_ROWS = 5_000
_OPEN_ROWS = 50_000
_MOST_NEW_ROWS = 10_000
# PuLP writes 13 digits.
_LARGEST_COST = 10**12


@dataclass(frozen=True)
class Outcome:
    """A back end's best values, if any, and its bound on the objective without the offset."""

    values: Array | None = None
    bound: float = -math.inf
    rounded: bool = False
    finished: bool = False


Backend = Callable[[Program, Array, Run], Outcome]


def solve_lazily(backend: Backend, problem: Problem, run: Run) -> Solution:
    """The integer program on one back end, with no reductions."""
    if run.too_short_for(problem.size):
        return Solution(first_guess(problem, run))
    incumbent = Incumbent(problem, run)
    rounded = close_gap(backend, Formulation(problem), incumbent, run, np.arange(problem.size))
    return Solution(incumbent.ranks, incumbent.bound, rounded=rounded)


def close_gap(
    backend: Backend,
    model: Formulation,
    incumbent: Incumbent,
    run: Run,
    order: Array,
    fixed: FixedOrder | None = None,
) -> bool:
    """Improve the incumbent and its bound until they meet. Whether costs had to be rounded.

    The model's items are the incumbent's in this ``order``. What is ``decided`` must hold in every
    ranking below the incumbent's cutoff.
    """
    if incumbent.proved or run.expired():
        return False
    cheapest = model.cheapest(incumbent.ranks[order])
    point, rounded, ceiling = cheapest * np.int16(ONE), False, math.inf
    rows = model.all_rows() if model.row_count <= _FULL_MODEL_ROWS else Rows.empty()
    if fixed is not None:
        rows, ceiling = _fixed_rows(model, fixed, cheapest), incumbent.cutoff
    place, solved = order.argsort(), False
    incumbent.round_and_descend(point.sum(axis=0)[place], run)
    while not incumbent.proved and not run.expired():
        new = violated_rows(model, point, _MOST_NEW_ROWS, incumbent.rng, run.expired)
        if (solved and not new.size) or run.expired():
            break
        rows = rows.plus(new)
        rows = rows.take(np.sort(rows.distinct()))
        cap = incumbent.cost - model.problem.pair_bound + 1
        program = build_program(model, rows, np.zeros(0, np.int64), cap)
        outcome = backend(program, program.values(model, incumbent.ranks[order]), run)
        solved, rounded = True, rounded or outcome.rounded
        if outcome.bound > -math.inf:
            bound = model.round_up(math.ceil(min(ceiling, program.offset + outcome.bound)))
            # A bound above a ranking in hand is the library's error, and so proves nothing.
            if bound <= incumbent.cost:
                incumbent.raise_bound(bound)
        if outcome.values is None:
            break
        values = outcome.values[: len(program.columns)] * ONE
        point.ravel()[program.columns] = values
        if not model.weak:
            point.ravel()[model.mirrored(program.columns)] = ONE - values
        incumbent.round_and_descend(point.sum(axis=0)[place], run)
    return rounded


def _fixed_rows(model: Formulation, fixed: FixedOrder, cheapest: Array) -> Rows:
    """The open transitivity rows, and one for each column decided against its cheapest value."""
    known, columns = fixed.known(), model.columns()
    rows = fixed.open_rows(model, _OPEN_ROWS) or Rows.empty()
    pinned = columns[known[columns] == 1 - cheapest.ravel()[columns]].astype(np.int32)
    coefficients = np.zeros((len(pinned), 3), np.int8)
    coefficients[:, 0] = 2 * known[pinned] - 1
    return rows.plus(Rows(np.column_stack([pinned] * 3), coefficients, known[pinned].astype(int)))


def in_floating_point(backend: Backend) -> Backend:
    """Make a floating-point solver's bounds safe to round up."""

    def solve(program: Program, hint: Array, run: Run) -> Outcome:
        divisor = 1 + int(np.abs(program.costs).max(initial=0)) // _LARGEST_COST
        # Rounding towards minus infinity can only lower the bound.
        program = replace(program, costs=program.costs // divisor)
        outcome = backend(program, hint, run)
        if not math.isfinite(outcome.bound):
            return Outcome(outcome.values)
        # Past some billions, floating point no longer tells costs apart that differ by 1.
        excess = outcome.bound - float(program.costs.clip(max=0).sum())
        margin = 0.01 + ROUNDED_GAP * abs(excess)
        bound = math.ceil(outcome.bound - margin) * divisor
        return Outcome(outcome.values, bound, rounded=margin >= 0.5 or divisor > 1)

    return solve
