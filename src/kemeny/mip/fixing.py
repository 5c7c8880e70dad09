"""What a bound decides: the relations that no ranking within a given cost can have."""

import numpy as np

from kemeny.mip.fixed_order import FixedOrder
from kemeny.mip.relaxation import DualBound, Relaxation
from kemeny.utils.arrays import Array


def fixed_variables(bound: DualBound, cutoff: int) -> tuple[Array, Array]:
    """The active variables that have one value in every ranking below ``cutoff``, and that value.

    Moving variable k off the value that its reduced cost favours raises the bound by
    ``abs(reduced[k])`` (docs/algorithm.md, "Fixing").
    """
    room = (cutoff - 1) * bound.scale - bound.value
    variables = np.flatnonzero(np.abs(bound.reduced) > room)
    return variables, bound.reduced[variables] < 0


def fix_by_reduced_cost(relaxation: Relaxation, most: int) -> FixedOrder:
    """What every ranking that costs at most ``most`` has in common, closed transitively."""
    model, dual_bound = relaxation.model, relaxation.dual_bound()
    problem, size = model.problem, model.size
    room = most * dual_bound.scale - dual_bound.value

    # What each relation adds to the bound: its own excess, or reduced costs if the pair is active.
    least = problem.cheapest(problem.before, problem.before.T, problem.tie)
    ahead = problem.before - least <= room // dual_bound.scale
    tied = (problem.tie - least <= room // dual_bound.scale) & model.weak
    reduced = np.zeros(size * size, np.int64)
    reduced[relaxation.columns] = dual_bound.reduced
    active: Array = np.zeros(size * size, bool)
    active[relaxation.columns] = active[model.mirrored(relaxation.columns)] = True
    active = active.reshape(size, size)
    if_one, if_zero = (np.maximum(sign * reduced.reshape(size, size), 0) for sign in (1, -1))
    ahead = np.where(active, if_one + if_zero.T <= room, ahead)
    tied = np.where(active, (if_zero + if_zero.T <= room) & model.weak, tied)

    diagonal = np.eye(size, dtype=bool)
    not_behind = ~ahead.T | diagonal
    while not np.array_equal(not_behind, wider := _compose(not_behind, not_behind)):
        not_behind = wider
    strictly = not_behind & ~tied & ~diagonal
    return FixedOrder(_compose(_compose(not_behind, strictly), not_behind), not_behind)


def _compose(first: Array, second: Array) -> Array:
    paths: Array = first.astype(np.float32) @ second.astype(np.float32)
    return paths > 0
