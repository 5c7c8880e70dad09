"""Reduced-cost fixing: find the variables that have one value in all rankings below some cost."""

from dataclasses import dataclass

import numpy as np

from kemeny.mip.formulation import Formulation
from kemeny.mip.relaxation import DualBound, Relaxation
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array


@dataclass(frozen=True)
class FixedOrder:
    """A partial order: ``ahead[i, j]`` puts i ahead of j, ``not_behind[i, j]`` ahead or tied."""

    ahead: Array
    not_behind: Array

    @property
    def contradictory(self) -> bool:
        """Whether no ranking has this order."""
        return bool(self.ahead.diagonal().any())

    def known(self) -> Array:
        """For each x_ij, its value where that is fixed, and -1 where it is free."""
        return np.where(self.ahead, 1, np.where(self.not_behind.T, 0, -1)).ravel()

    def among(self, items: Array) -> "FixedOrder":
        return FixedOrder(self.ahead[np.ix_(items, items)], self.not_behind[np.ix_(items, items)])

    def fixing_rows(self, columns: Array) -> ConstraintMatrix:
        """A row that holds the variable at its value, for each of these x_ij that is fixed."""
        known = self.known()
        columns = columns[known[columns] >= 0]
        signs = 2 * known[columns, None] - 1
        return ConstraintMatrix.of_table(columns[:, None], signs, len(known), known[columns])

    def open_rows(self, formulation: Formulation, most: int) -> ConstraintMatrix | None:
        """The transitivity rows that free variables can violate; None past ``most`` candidates."""
        triples, count = [np.zeros((0, 3), np.int64)], 0
        for j in range(formulation.size):
            tails, heads = np.flatnonzero(~self.ahead[:, j]), np.flatnonzero(~self.ahead[j])
            # In the strict model the three rotations of a triple are one row.
            tails, heads = (v[v != j] if formulation.weak else v[v > j] for v in (tails, heads))
            i, k = np.nonzero(~self.not_behind[np.ix_(heads, tails)].T)
            triples.append(np.column_stack([tails[i], np.full(len(i), j), heads[k]]))
            if (count := count + len(i)) > most:
                return None
        rows = formulation.transitivity(np.concatenate(triples))
        values = self.known()[rows.columns]
        lower = rows.lower - rows.per_row(np.add, rows.coefficients * values.clip(min=0), 0)
        free = np.where(values < 0, rows.coefficients, 0).astype(np.int64)
        least = rows.per_row(np.add, free.clip(max=0), 0)
        return rows.with_data(free, lower, rows.upper).take(least < lower)


def fixed_variables(bound: DualBound, cutoff: int) -> tuple[Array, Array]:
    """The active variables that have one value in every ranking below ``cutoff``, and that value.

    Moving variable k off the value that its reduced cost favours raises the bound by
    ``abs(reduced[k])`` (docs/algorithm.md, "Fixing").
    """
    room = (cutoff - 1) * bound.scale - bound.value
    variables = np.flatnonzero(np.abs(bound.reduced) > room)
    return variables, bound.reduced[variables] < 0


def fix_by_reduced_cost(model: Formulation, relaxation: Relaxation, most: int) -> FixedOrder:
    """The transitively closed partial order that every ranking of cost at most ``most`` has."""
    problem, size, dual_bound = model.problem, model.size, relaxation.dual_bound()
    room = most * dual_bound.scale - dual_bound.value

    # Each option of a pair raises the bound by its excess cost, or if active by its reduced costs.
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
