"""How large a profile may be, and which numbers may be weights."""

from typing import Any

import numpy as np

from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError

MAX_ITEMS = 30_000
MAX_CELLS = 500_000_000
# Squares and sums of weights in this range neither overflow nor vanish in floating point.
WEIGHT_RANGE = (1e-60, 1e60)


def require_size(rows: int, items: int) -> None:
    """Refuse a profile beyond the limits, before anything is allocated for it."""
    if items > MAX_ITEMS:
        raise KemenyError(f"{items:,} items are more than the limit of {MAX_ITEMS:,}.")
    if rows * items > MAX_CELLS:
        raise KemenyError(
            f"{rows:,} rows × {items:,} items are more than the limit of {MAX_CELLS:,} cells. "
            "Give equal rows once, with a count."
        )


def as_weights(given: Any, what: str, length: int | None = None) -> Array:
    """Finite numbers of zero or more, or an error that says which one is not."""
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
