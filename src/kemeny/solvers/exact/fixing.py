"""What a bound decides: the relations that no ranking within a given cost can have."""

from dataclasses import dataclass

import numpy as np

from kemeny.arrays import Array
from kemeny.formulation.model import Model
from kemeny.formulation.rows import Rows
from kemeny.solvers.exact.relaxation import Relaxation


@dataclass(frozen=True)
class Decided:
    """m × m: whether i must be ahead of j, and whether it must be ahead or tied."""

    ahead: Array
    not_behind: Array

    @property
    def contradictory(self) -> bool:
        """Whether no ranking is left."""
        return bool(self.ahead.diagonal().any())

    def known(self) -> Array:
        """For each column, 0 or 1 where it is decided and -1 where it is free."""
        return np.where(self.ahead, 1, np.where(self.not_behind.T, 0, -1)).astype(np.int8).ravel()

    def among(self, items: Array) -> "Decided":
        return Decided(self.ahead[np.ix_(items, items)], self.not_behind[np.ix_(items, items)])

    def open_rows(self, model: Model, most: int) -> Rows | None:
        """The transitivity rows that can still be broken; None if there are too many."""
        triples, count = [np.zeros((0, 3), np.int64)], 0
        for j in range(model.size):
            tails, heads = np.flatnonzero(~self.ahead[:, j]), np.flatnonzero(~self.ahead[j])
            # In the strict model the three rotations of a triple are one row.
            tails, heads = (v[v != j] if model.weak else v[v > j] for v in (tails, heads))
            i, k = np.nonzero(~self.not_behind[np.ix_(heads, tails)].T)
            triples.append(np.column_stack([tails[i], np.full(len(i), j), heads[k]]))
            if (count := count + len(i)) > most:
                return None
        return model.transitivity(np.concatenate(triples)).given(self.known())


def decide(relaxation: Relaxation, most: int) -> Decided:
    """What every ranking that costs at most ``most`` has in common, closed transitively."""
    model, certificate = relaxation.model, relaxation.certificate()
    problem, size = model.problem, model.size
    room = most * certificate.scale - certificate.value

    # What each relation adds to the bound: its own excess, or reduced costs if the pair is active.
    least = problem.cheapest(problem.before, problem.before.T, problem.tie)
    ahead = problem.before - least <= room // certificate.scale
    tied = (problem.tie - least <= room // certificate.scale) & model.weak
    reduced = np.zeros(size * size, np.int64)
    reduced[relaxation.columns] = certificate.reduced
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
    return Decided(_compose(_compose(not_behind, strictly), not_behind), not_behind)


def _compose(first: Array, second: Array) -> Array:
    paths: Array = first.astype(np.float32) @ second.astype(np.float32)
    return paths > 0
