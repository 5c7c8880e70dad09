"""Lists, arrays and data frames, as the arrays of a profile."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import item_names, repeated
from kemeny.utils.text import listing


def in_row_order(given: Any, table: Any, labels: Any = None) -> Any:
    """A mapping's or series' value for each row of a table, by label; anything else as it is."""
    if not hasattr(given, "keys"):
        return given
    if hasattr(table, "iloc"):
        labels = table.index
    elif isinstance(table, Mapping):
        labels = table.keys()
    elif not isinstance(given, Mapping) and given.keys().dtype.kind in "iu":
        return given  # the row numbers of a frame that we were not shown
    if labels is None:
        if isinstance(given, Mapping):
            raise KemenyError("The judges have no labels, so give their values as a list.")
        return given
    keys, rows = [str(key) for key, _ in given.items()], [str(label) for label in labels]
    values = [value for _, value in given.items()]
    if keys == rows:
        return values
    by_label = dict(zip(keys, values, strict=True))
    missing = [row for row in rows if row not in by_label]
    if missing and type(given.keys()).__name__ == "RangeIndex":
        return values
    if unclear := missing or repeated(keys):
        raise KemenyError(f"Judges are matched by label, and {listing(unclear)} has no one value.")
    return [by_label[row] for row in rows]


def as_table(data: Any, items: Iterable[object] | None) -> tuple[Array, tuple[str, ...], Any]:
    """A table's numbers, its column names, and its row labels if it has any."""
    index = None
    if len(getattr(data, "shape", ())) == 2:
        require_size(*data.shape)
    if hasattr(data, "columns"):
        items = data.columns if items is None else items
        if hasattr(data, "index"):
            index = None if type(data.index).__name__ == "RangeIndex" else list(data.index)
            if any(not isinstance(kind, np.dtype) or kind.kind == "O" for kind in data.dtypes):
                data = data.astype(object).where(data.notna(), None)
        data = data.to_numpy()
    if hasattr(data, "filled"):
        data = np.ma.filled(data.astype(float), np.nan)
    try:
        numeric = isinstance(data, np.ndarray) and data.dtype.kind in "iuf"
        values = np.asarray(data, dtype=None if numeric else float)
    except (TypeError, ValueError, OverflowError) as error:
        raise KemenyError(
            f"Expected rows of numbers, all of one length ({error}). "
            "For lists of names, use Profile.from_orders."
        ) from None
    if values.ndim != 2 or not values.size:
        raise KemenyError("Expected a table with a row for each judge and a column for each item.")
    require_size(*values.shape)
    names = item_names(items, values.shape[1])
    if len(names) != values.shape[1]:
        raise KemenyError(f"There are {len(names)} item names for {values.shape[1]} columns.")
    return values, names, index


def as_levels(values: Array, sign: int) -> Array:
    """Dense ranks within each row, of the least value first (sign 1) or the greatest (-1)."""
    levels = np.empty(values.shape, np.int16)
    for rows in blocks(*values.shape):
        keys = values[rows]
        if sign < 0:
            keys = -keys if keys.dtype.kind == "f" else ~keys
        order = keys.argsort(axis=1)
        ordered = np.take_along_axis(keys, order, axis=1)
        steps = np.ones(keys.shape, np.int16)
        steps[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
        dense = steps.cumsum(axis=1, dtype=np.int16)
        dense[np.isnan(ordered)] = 0
        np.put_along_axis(levels[rows], order, dense, axis=1)
    return levels


def as_column(cells: Any, name: str, rows: int) -> Array:
    column = cells if isinstance(cells, np.ndarray) else np.fromiter(cells, dtype=object)
    if column.shape != (rows,):
        raise KemenyError(f"{listing([name])} has {column.size:,} entries for {rows:,} rows.")
    return column
