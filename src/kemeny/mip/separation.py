"""Separation: find the rows that a point of the relaxation violates.

This module scans triples of items for transitivity rows, and `cycle_separation` looks for longer
cycles. Both lead to the same bound (docs/algorithm.md, "Separation").
"""

from typing import NamedTuple, Protocol

import numpy as np

from kemeny.mip.formulation import ONE, Formulation
from kemeny.mip.rows import NO_ROWS, ConstraintMatrix
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, distinct, transposed
from kemeny.utils.jit import draw, kernel, random_state

# In fractions of ONE: the least violation that counts, the least distance of a fractional value
# from 0 and 1, and the most slack of a nearly tight row.
_TOLERANCE = 4
_FRACTIONAL = ONE // 20
_SLACK = ONE // 5
_MOST_NEW_ROWS = 1_000_000
_MOST_TIGHT_ROWS = 300_000
_CELLS_PER_CALL = 400_000_000


class Point(NamedTuple):
    """The values of the active variables. Every other variable is at its cheapest."""

    variables: Array
    values: Array


class ViolatedRows(NamedTuple):
    """Rows ``A @ x >= lower`` in integers, with int32 columns, grouped by the kernel they need.

    ``triples`` have three entries and ``cycles`` any number, with int8 coefficients of at most 1
    in size. ``general`` rows have any int64 coefficients.
    """

    triples: ConstraintMatrix
    cycles: ConstraintMatrix = NO_ROWS
    general: ConstraintMatrix = NO_ROWS


class Separator(Protocol):
    """Finds violated rows. It has no state, so all the nodes of a tree share one.

    Attributes
    ----------
    variable_count
        The number of variables. The columns of its rows are below this.
    patience
        For how many rounds one of its rows may have a dual of 0 before it is dropped.
    """

    variable_count: int
    patience: int

    def to_activate(self, variables: Array) -> tuple[Array, Array, Array]:
        """These variables once each, and any others that must become active together with them.

        Also returns each one's column in the objective, and its cheapest value as a bool.
        """

    def violated(
        self, point: Point, rounds: int, rng: np.random.Generator, run: Run
    ) -> ViolatedRows:
        """Rows that the point violates. ``rounds`` counts the earlier rounds of separation."""

    def nearly_tight(self, point: Point, rng: np.random.Generator, run: Run) -> ConstraintMatrix:
        """More rows to derive cuts from, besides those that the relaxation holds."""

    def rounded(self, point: Point) -> Array:
        """Round a point to a ranking, given as a sort key for each item.

        If the point already encodes a ranking, the keys give that ranking.
        """


class TriangleSeparator:
    """A `Separator` with a variable for each x_ij: for ties, and where few pairs are free."""

    patience = 0

    def __init__(self, formulation: Formulation, ranks: Array) -> None:
        self._formulation = formulation
        self._cheapest = formulation.cheapest(ranks)
        self.variable_count = formulation.size**2

    def to_activate(self, variables: Array) -> tuple[Array, Array, Array]:
        variables = distinct(variables).astype(np.int64)
        if self._formulation.weak:
            variables = distinct(np.concatenate([variables, self._formulation.mirrored(variables)]))
        return variables, variables, self._cheapest.ravel()[variables]

    def violated(
        self, point: Point, rounds: int, rng: np.random.Generator, run: Run
    ) -> ViolatedRows:
        ahead = self.ahead(point)
        return ViolatedRows(violated_triangles(self._formulation, ahead, _MOST_NEW_ROWS, rng, run))

    def nearly_tight(self, point: Point, rng: np.random.Generator, run: Run) -> ConstraintMatrix:
        size, ahead = self._formulation.size, self.ahead(point)
        fractional = (ahead > _FRACTIONAL) & (ahead < ONE - _FRACTIONAL)
        middles, others = np.divmod(np.flatnonzero(fractional | fractional.T), size)
        starts = middles.searchsorted(np.arange(size + 1))
        found = np.empty((min(np.square(np.diff(starts)).sum(), _MOST_TIGHT_ROWS), 3), np.int32)
        search = _tight_triples.sized(size)
        count = search(ahead, starts, others, rng.permutation(size), _SLACK, found)
        return self._formulation.transitivity(found[:count])

    def rounded(self, point: Point) -> Array:
        """Sort keys: for each item, how many are ahead of it less how many are behind."""
        ahead = self.ahead(point)
        keys: Array = ahead.sum(axis=0) - ahead.sum(axis=1)
        return np.rint(keys / ONE) if self._formulation.weak else keys

    def ahead(self, point: Point) -> Array:
        """Every x_ij, in fractions of ONE."""
        ahead: Array = self._cheapest * np.int16(ONE)
        values = np.rint(point.values * ONE).astype(np.int16)
        ahead.ravel()[point.variables] = values
        if not self._formulation.weak:
            ahead.ravel()[self._formulation.mirrored(point.variables)] = ONE - values
        return ahead


def violated_triangles(
    formulation: Formulation, point: Array, most: int, rng: np.random.Generator, run: Run
) -> ConstraintMatrix:
    """Up to ``most`` transitivity rows that the m × m values of x, in fractions of ONE, violate."""
    size, state = formulation.size, random_state(rng)
    behind, items = transposed(point), rng.permutation(size)
    step = max(1, min(_CELLS_PER_CALL // size**2, 4 * most // size))
    found = np.empty((min(step, size) * size, 3), np.int32)
    firsts = np.empty(size, np.int64)
    scan = _scan.sized(size)
    triples = []
    for first in range(0, size, step):
        some = items[first : first + step]
        count = scan(point, behind, some, formulation.weak, firsts, found, state)
        share = max(1, most * len(some) // size)
        chosen = slice(count) if count <= share else rng.integers(count, size=share)
        triples.append(found[chosen].copy())
        if run.expired():
            break
    return formulation.transitivity(np.concatenate(triples))


@kernel
def _scan(
    ahead: Array, behind: Array, items: Array, weak: bool, firsts: Array, found: Array, state: Array
) -> int:
    """For each i of ``items`` and every k, write the j that violates x_ik <= x_ij + x_jk most.

    Returns how many triples were written. Only a j with x_ij < 1 and x_jk < 1 can violate the
    row, and with the items numbered in nearly their final order, those form a narrow band.
    ``ahead`` is x in fractions of ONE, ``behind`` its transpose, and ``firsts`` scratch space.
    """
    size, count = len(ahead), 0
    for k in range(size):
        firsts[k] = 0
        while behind[k, firsts[k]] == ONE:
            firsts[k] += 1
    for i in items:
        after = size
        while ahead[i, after - 1] == ONE:
            after -= 1
        for k in range(size):
            limit = ahead[i, k] - _TOLERANCE
            if limit <= 0:
                continue
            if weak and i < k and limit + behind[i, k] > ONE:
                found[count, 0], found[count, 1], found[count, 2] = i, i, k
                count += 1
                continue
            left, right = ahead[i, firsts[k] : after], behind[k, firsts[k] : after]
            least = np.int16(ONE)
            for j in range(len(left)):
                path = np.int16(left[j] + right[j])
                least = path if path < least else least
            if least < limit:
                j = draw(state, len(left))
                while left[j] + right[j] != least:
                    j = j + 1 if j + 1 < len(left) else 0
                found[count, 0], found[count, 1], found[count, 2] = i, firsts[k] + j, k
                count += 1
    return count


@kernel
def _tight_triples(
    matrix: Array, starts: Array, others: Array, middles: Array, slack: int, found: Array
) -> int:
    """Write triples (i, j, k) whose row x_ik <= x_ij + x_jk has little slack. Returns how many.

    Both i and k are among ``others[starts[j]:starts[j + 1]]``, whose pair with j is fractional.
    ``matrix`` is x in fractions of ONE, and j runs over ``middles``.
    """
    count = 0
    for j in middles:
        for first in range(starts[j], starts[j + 1]):
            for second in range(starts[j], starts[j + 1]):
                i, k = others[first], others[second]
                tight = i != k and matrix[i, j] + matrix[j, k] - matrix[i, k] < slack
                # A triple of three fractional pairs would be found once from each of its items.
                repeated = j > min(i, k) and _FRACTIONAL < matrix[i, k] < ONE - _FRACTIONAL
                if tight and not repeated and count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = i, j, k
                    count += 1
    return count
