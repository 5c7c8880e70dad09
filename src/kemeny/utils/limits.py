"""How large a profile may be, and which numbers may be weights."""

from typing import Any

import numpy as np

from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError

# The limits of a matrix of all pairs, and of a table of rows × items.
MAX_ITEMS = 30_000
MAX_CELLS = 500_000_000
# The limits of data that is held as a list of comparisons.
MAX_SPARSE_ITEMS = 2_000_000
MAX_ARCS = 50_000_000
# Squares and sums of weights in this range neither overflow nor vanish in floating point.
WEIGHT_RANGE = (1e-60, 1e60)


def table_fits(rows: int, items: int) -> bool:
    """Whether a table with a cell for each row and item is within the limits."""
    return items <= MAX_ITEMS and rows * items <= MAX_CELLS


def require_size(rows: int, items: int) -> None:
    """Refuse a table of rows × items beyond the limits, before it is allocated."""
    if items > MAX_ITEMS:
        raise KemenyError(f"{items:,} items are more than the limit of {MAX_ITEMS:,}.")
    if rows * items > MAX_CELLS:
        raise KemenyError(
            f"{rows:,} rows × {items:,} items are more than the limit of {MAX_CELLS:,} cells. "
            "Give equal rows once, with a count."
        )


def require_sparse_size(items: int, arcs: int) -> None:
    """Refuse a list of comparisons beyond the limits, before it is built."""
    if items > MAX_SPARSE_ITEMS:
        raise KemenyError(f"{items:,} items are more than the limit of {MAX_SPARSE_ITEMS:,}.")
    if arcs > MAX_ARCS:
        raise KemenyError(f"{arcs:,} comparisons are more than the limit of {MAX_ARCS:,}.")


def require_all_pairs(items: int, what: str, most: int = MAX_ITEMS) -> None:
    """Refuse work on every pair of too many items. ``what`` names it, to begin the message."""
    if items > most:
        raise KemenyError(
            f"{what} needs every pair of items, and {items:,} items are more than the limit of "
            f"{most:,} for that."
        )


def as_weights(given: Any, what: str, length: int | None = None) -> Array:
    """The values as floats. Refuse any that is neither 0 nor in `WEIGHT_RANGE`, and name it."""
    try:
        values = np.array(given, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise KemenyError(f"{what} must be numbers.") from None
    if length is not None and values.shape != (length,):
        raise KemenyError(f"{what}: expected a list of {length:,} numbers, got {values.size:,}.")
    least, most = WEIGHT_RANGE
    bad = ~((values == 0) | ((values >= least) & (values <= most)))
    if bad.any():
        value = values[bad][0]
        place = ", ".join(str(index + 1) for index in np.argwhere(bad)[0])
        rule = f"between {least:g} and {most:g}" if 0 < value < np.inf else "finite and positive"
        found = "NaN" if np.isnan(value) else f"negative ({value:g})" if value < 0 else f"{value:g}"
        raise KemenyError(f"{what} must be zero, or {rule}: entry {place or 1} is {found}.")
    return values
