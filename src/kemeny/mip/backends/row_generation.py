"""Drive any 0/1 solver to a proof, adding transitivity rows only as its answers break them."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from kemeny.mip.backends.options import BackendOptions
from kemeny.mip.backends.outcome import Outcome
from kemeny.mip.fixed_order import FixedOrder
from kemeny.mip.formulation import Formulation
from kemeny.mip.program import Program, build_program, textbook_rows
from kemeny.mip.rows import Rows
from kemeny.mip.transitivity import ONE, violated_rows
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array

_FULL_MODEL_ROWS = 5_000
_OPEN_ROWS = 50_000
_MOST_NEW_ROWS = 10_000
# Up to this size a named back end gets every pair, even those that are in no row.
ALL_PAIRS_ITEMS = 150

ProgramSolver = Callable[[Program, Array, Run], Outcome]


class Progress(Protocol):
    """The best ranking and bound of a search, as `Incumbent` keeps them."""

    ranks: Array
    cost: int
    rng: np.random.Generator

    @property
    def cutoff(self) -> int: ...

    @property
    def proved(self) -> bool: ...

    def round_and_descend(self, keys: Array, run: Run) -> None: ...

    def raise_bound(self, bound: int) -> None: ...


def close_gap(
    backend: ProgramSolver,
    model: Formulation,
    incumbent: Progress,
    run: Run,
    order: Array,
    fixed: FixedOrder | None = None,
    options: BackendOptions | None = None,
) -> bool:
    """Improve the incumbent and its bound until they meet. Whether costs had to be rounded.

    The model's items are the incumbent's in this ``order``. What is ``fixed`` must hold in every
    ranking below the incumbent's cutoff. ``options`` are those of a back end chosen by name.
    """
    if incumbent.proved or run.expired():
        return False
    cheapest = model.cheapest(incumbent.ranks[order])
    point, rounded, ceiling = cheapest * np.int16(ONE), False, math.inf
    lazy, aided = (True, True) if options is None else (options.lazy, options.warm_start)
    complete = fixed is None and (not lazy or model.row_count <= _FULL_MODEL_ROWS)
    rows = textbook_rows(model) if complete else Rows.empty()
    every_pair = options is not None and (complete or model.size <= ALL_PAIRS_ITEMS)
    columns = model.columns() if every_pair else np.zeros(0, np.int64)
    if fixed is not None:
        rows, ceiling = _fixed_rows(model, fixed, cheapest), incumbent.cutoff
    place, solved = order.argsort(), False
    if aided:
        incumbent.round_and_descend(point.sum(axis=0)[place], run)
    while not incumbent.proved and not run.expired():
        new = Rows.empty()
        if not complete:
            new = violated_rows(model, point, _MOST_NEW_ROWS, incumbent.rng, run.expired)
        if (solved and not new.size) or run.expired():
            break
        if new.size:
            rows = rows.plus(new)
            rows = rows.take(np.sort(rows.distinct()))
        cap = incumbent.cost - model.problem.pair_bound + 1 if aided else None
        program = build_program(model, rows, columns, cap)
        outcome = backend(program, program.values(model, incumbent.ranks[order]), run)
        solved, rounded = True, rounded or outcome.rounded
        if -math.inf < outcome.bound and min(ceiling, outcome.bound) < math.inf:
            bound = model.round_up(math.ceil(min(ceiling, program.offset + outcome.bound)))
            # A bound above a ranking in hand is the library's error, and so proves nothing.
            if bound <= incumbent.cost:
                incumbent.raise_bound(bound)
        if outcome.values is None:
            break
        values = np.rint(outcome.values[: len(program.columns)]).astype(np.int16) * ONE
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
