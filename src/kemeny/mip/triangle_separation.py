"""Transitivity rows, found by looking at all triples: for ties, and where few pairs are free."""

import numpy as np

from kemeny.mip.formulation import Formulation
from kemeny.mip.row_pool import NO_ROWS, SparseRows
from kemeny.mip.separation import Point
from kemeny.mip.transitivity import ONE, violated_rows
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, distinct
from kemeny.utils.jit import kernel

_MOST_NEW_ROWS = 1_000_000
_MOST_TIGHT_ROWS = 300_000
_FRACTIONAL = ONE // 20
_SLACK = ONE // 5


@kernel
def _tight_triples(
    matrix: Array, starts: Array, others: Array, middles: Array, slack: int, found: Array
) -> int:
    """Write triples (i, j, k) whose row x_ik <= x_ij + x_jk has little slack. Returns how many.

    Both i and k are among ``others[starts[j]:starts[j + 1]]``, whose pair with j is fractional.
    """
    count = 0
    for j in middles:
        for first in range(starts[j], starts[j + 1]):
            for second in range(starts[j], starts[j + 1]):
                i, k = others[first], others[second]
                tight = i != k and matrix[i, j] + matrix[j, k] - matrix[i, k] < slack
                # A triple of three fractional pairs is met from each of its items.
                repeated = j > min(i, k) and _FRACTIONAL < matrix[i, k] < ONE - _FRACTIONAL
                if tight and not repeated and count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = i, j, k
                    count += 1
    return count


class TriangleSeparator:
    """A `Separator` with a variable for each column of the formulation."""

    patience = 0

    def __init__(self, model: Formulation, ranks: Array) -> None:
        self._model = model
        self._cheapest = model.cheapest(ranks)
        self.variable_count = model.size**2

    def needed_with(self, variables: Array) -> Array:
        variables = distinct(variables).astype(np.int64)
        if self._model.weak:
            return distinct(np.concatenate([variables, self._model.mirrored(variables)]))
        return variables

    def columns(self, variables: Array) -> Array:
        return variables

    def cheapest(self, variables: Array) -> Array:
        return self._cheapest.ravel()[variables]

    def violated(
        self, point: Point, rounds: int, rng: np.random.Generator, run: Run
    ) -> tuple[SparseRows, SparseRows]:
        rows = violated_rows(self._model, self._matrix(point), _MOST_NEW_ROWS, rng, run.expired)
        return SparseRows.of(rows), NO_ROWS

    def nearly_tight(self, point: Point, rng: np.random.Generator) -> SparseRows:
        size, matrix = self._model.size, self._matrix(point)
        fractional = (matrix > _FRACTIONAL) & (matrix < ONE - _FRACTIONAL)
        middles, others = np.divmod(np.flatnonzero(fractional | fractional.T), size)
        starts = middles.searchsorted(np.arange(size + 1))
        found = np.empty((min(np.square(np.diff(starts)).sum(), _MOST_TIGHT_ROWS), 3), np.int32)
        search = _tight_triples.sized(size)
        count = search(matrix, starts, others, rng.permutation(size), _SLACK, found)
        return SparseRows.of(self._model.transitivity(found[:count]))

    def rounded(self, point: Point) -> Array:
        """How many items are ahead of each, less those behind."""
        matrix = self._matrix(point)
        keys: Array = matrix.sum(axis=0) - matrix.sum(axis=1)
        return np.rint(keys / ONE) if self._model.weak else keys

    def _matrix(self, point: Point) -> Array:
        """Every x_ij, in fractions of ONE."""
        matrix: Array = self._cheapest * np.int16(ONE)
        values = np.rint(point.values * ONE).astype(np.int16)
        matrix.ravel()[point.variables] = values
        if not self._model.weak:
            matrix.ravel()[self._model.mirrored(point.variables)] = ONE - values
        return matrix
