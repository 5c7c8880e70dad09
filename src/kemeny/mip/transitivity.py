"""Find the transitivity rows that a point violates."""

from collections.abc import Callable

import numpy as np

from kemeny.mip.formulation import Formulation
from kemeny.mip.rows import Rows
from kemeny.utils.arrays import Array, transposed
from kemeny.utils.jit import draw, kernel, random_state

# Points are held as int16 fractions of ONE, so that the search compares 16 or 32 at a time.
ONE = 16_000
_TOLERANCE = 4
_CELLS_PER_CALL = 400_000_000


@kernel
def _scan(
    ahead: Array, behind: Array, items: Array, weak: bool, firsts: Array, found: Array, state: Array
) -> int:
    """For each of the items i and every k, the j that violates x_ik <= x_ij + x_jk most.

    Only a j with x_ij < 1 and x_jk < 1 can. With the items numbered in nearly their final order,
    that is a narrow band.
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


def violated_rows(
    model: Formulation,
    point: Array,
    most: int,
    rng: np.random.Generator,
    expired: Callable[[], bool],
) -> Rows:
    """Up to ``most`` rows that the m × m point, in fractions of ONE, violates."""
    size, state = model.size, random_state(rng)
    behind, items = transposed(point), rng.permutation(size)
    step = max(1, min(_CELLS_PER_CALL // size**2, 4 * most // size))
    found = np.empty((min(step, size) * size, 3), np.int32)
    firsts = np.empty(size, np.int64)
    scan = _scan.sized(size)
    triples = []
    for first in range(0, size, step):
        some = items[first : first + step]
        count = scan(point, behind, some, model.weak, firsts, found, state)
        share = max(1, most * len(some) // size)
        chosen = slice(count) if count <= share else rng.integers(count, size=share)
        triples.append(found[chosen].copy())
        if expired():
            break
    return model.transitivity(np.concatenate(triples))
