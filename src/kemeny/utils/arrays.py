"""Array types and the few array operations that every layer needs."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK_CELLS = 1 << 20
EXACT_FLOAT = 2**53
# Up to this many judges' weights are summed directly: each adds under one unit of rounding error.
ROWS_ADDED_PLAINLY = 32


def read_only(array: Array) -> Array:
    """A view through which the array cannot be changed."""
    view = array.view()
    view.setflags(write=False)
    return view


def blocks(rows: int, cells_per_row: int) -> Iterator[slice]:
    """Cut rows into slices that keep a temporary array small."""
    step = max(1, BLOCK_CELLS // max(1, cells_per_row))
    return (slice(first, min(rows, first + step)) for first in range(0, rows, step))


def transposed(matrix: Array) -> Array:
    """A contiguous transpose, copied in tiles because NumPy's own thrashes the cache."""
    result = np.empty(matrix.shape[::-1], matrix.dtype)
    for first in range(0, len(matrix), 512):
        for left in range(0, matrix.shape[1], 512):
            tile = matrix[first : first + 512, left : left + 512]
            result[left : left + 512, first : first + 512] = tile.T
    return result


def mean_with_transpose(matrix: Array) -> Array:
    """The mean of an integer matrix and its transpose, rounded down where it is not whole."""
    mean = transposed(matrix)
    mean += matrix
    mean >>= 1
    return mean


def submatrix(matrix: Array, items: Array) -> Array:
    """These rows and columns, with no temporary array as large as the result."""
    result = np.empty((len(items), len(items)), matrix.dtype)
    for rows in blocks(len(items), len(matrix)):
        result[rows] = matrix[items[rows]].take(items, axis=1)
    return result


def row_sums(matrix: Array) -> Array:
    """The sum of each row, in 32 bits where that cannot overflow, which is quicker."""
    narrow = matrix.itemsize <= 2 and matrix.shape[1] < 2**16
    sums: Array = matrix.sum(axis=1, dtype=np.int32 if narrow else np.int64)
    return sums


def common_divisor(*matrices: Array, known: int = 1) -> int:
    """The greatest common divisor of all entries; 0 if all are zero.

    ``known`` is a divisor of them all, so the search stops when it gets down to that.
    """
    # A few entries nearly always settle it. They come from different rows, since the entries of one
    # row share an item's weight as a factor.
    samples = (matrix.flat[:: matrix.size // 37 + 1] for matrix in matrices)
    divisor = math.gcd(*(int(np.gcd.reduce(sample)) for sample in samples))
    for matrix in matrices if divisor != known else ():
        for rows in blocks(len(matrix), 8 * matrix[:1].size):
            part = matrix[rows]
            # Dividing by one number is vectorised, and Euclid's algorithm is not.
            if not divisor or part.size < 1000 or (part // divisor * divisor != part).any():
                divisor = int(np.gcd.reduce(part, axis=None, initial=divisor))
            if divisor == known:
                return known
    return divisor


def narrowest(largest: float, size: int) -> type[np.signedinteger[Any]]:
    """An integer type for a size × size matrix, in which four times ``largest`` cannot overflow.

    Each type has its own compiled kernels, so narrow ones are used only where memory is worth that.
    """
    if largest < 2**5 and size > 10_000:
        return np.int8
    return (
        np.int16 if largest < 2**13 and size > 2000 else np.int32 if largest < 2**29 else np.int64
    )


def as_integers(values: Array) -> tuple[Array, Fraction] | None:
    """Write decimals exactly as whole numbers times one unit. None if that is not possible."""
    if (values == 1).all():
        return values.astype(np.int64), Fraction(1)
    largest = float(values.max(initial=0))
    for digits in range(16):
        scale = 10**digits
        if largest * scale >= EXACT_FLOAT:
            break
        # The first row rules out most scales before the whole array is touched.
        if all(
            np.array_equal(np.rint(part * scale) / scale, part) for part in (values[:1], values)
        ):
            whole = np.rint(values * scale).astype(np.int64)
            divisor = common_divisor(whole) or 1
            whole //= divisor
            return whole, Fraction(divisor, scale)
    return None


def distinct(values: Array) -> Array:
    """The distinct values, sorted. On millions of integers `np.unique` is many times slower."""
    ordered = np.sort(values, axis=None)
    result: Array = ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]
    return result


def dense_ranks(keys: Array) -> Array:
    """Ranks 1, 2, 2, 3 of a vector whose least value is best."""
    order = keys.argsort(kind="stable")
    ordered = keys[order]
    ranks = np.ones(len(keys), np.int64)
    ranks[order[1:]] += (ordered[1:] != ordered[:-1]).cumsum()
    return ranks


def positions(ranks: Array) -> Array:
    """For each item, 1 plus the number of items strictly ahead of it: 1, 2, 2, 4."""
    result: Array = np.sort(ranks).searchsorted(ranks) + 1
    return result


def strict_ranks(keys: Array) -> Array:
    """Ranks 1 to m of a vector whose least value is best; ties go by position."""
    ranks = np.empty(len(keys), np.int64)
    ranks[keys.argsort(kind="stable")] = np.arange(1, len(keys) + 1)
    return ranks
