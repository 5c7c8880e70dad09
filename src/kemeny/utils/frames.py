"""Turn a user's lists, arrays and data frames into checked arrays."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

import numpy as np

from kemeny.utils.arrays import EXACT_FLOAT, Array, blocks, distinct
from kemeny.utils.errors import KemenyError
from kemeny.utils.graphs import renumbering
from kemeny.utils.limits import require_size, require_sparse_size
from kemeny.utils.names import is_missing, item_names, repeated, require_known, sorted_items
from kemeny.utils.text import listing


def in_row_order(given: Any, table: Any, labels: Any = None) -> Any:
    """Put a mapping's or series' values in the order of a table's rows. Other input is kept."""
    if not hasattr(given, "keys"):
        return given
    if hasattr(table, "iloc"):
        labels = table.index
    elif isinstance(table, Mapping):
        labels = table.keys()
    elif not isinstance(given, Mapping) and given.keys().dtype.kind in "iu":
        return given  # Its index is the row numbers of some frame, so it goes by position.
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


def as_table(data: Any, items: Iterable[object] | None) -> tuple[Array, Sequence[Any], Any]:
    """A table's numbers, the items of its columns, and its row labels if it has any."""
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
    return values, column_items(items, values.shape[1]), index


def column_items(items: Iterable[object] | None, columns: int) -> Sequence[Any]:
    """An item for each column: those given, or else A, B, C and so on."""
    given = item_names(None, columns) if items is None else as_list(items)
    if len(given) != columns:
        raise KemenyError(f"There are {len(given)} item names for {columns} columns.")
    return given


def as_list(values: Iterable[Any]) -> list[Any]:
    """The values as a list, with NumPy's numbers turned into Python's."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuU":
        return list(values.tolist())
    return list(values)


def as_square(data: Any, items: Iterable[object] | None, what: str) -> tuple[Array, Sequence[Any]]:
    """A copy of a square matrix as floats, and its items. A frame's rows are matched by name."""
    values, given, index = as_table(data, items)
    require_square(values.shape, what)
    if index is not None and items is None:
        names = item_names(given)
        row_of = {name: row for row, name in enumerate(item_names(index))}
        require_known(row_of, names, f"A row of {what}")
        values = values[[row_of[name] for name in names]]
    return np.array(values, dtype=float), given


def symmetric(matrix: Array, names: Sequence[str], what: str) -> Array:
    """The matrix made exactly symmetric. It is refused if that changes more than the last bits."""
    if (uneven := ~np.isclose(matrix, matrix.T, rtol=1e-14, atol=0)).any():
        i, j = np.argwhere(uneven)[0]
        raise KemenyError(
            f"{what} must be symmetric, but for {listing([names[i], names[j]])} there are both "
            f"{matrix[i, j]:.15g} and {matrix[j, i]:.15g}."
        )
    return np.asarray(np.minimum(matrix, matrix.T))


def require_square(shape: tuple[int, ...], what: str) -> None:
    """Refuse a matrix that is not square."""
    if len(shape) != 2 or shape[0] != shape[1]:
        raise KemenyError(f"{what.capitalize()} must be square, not {' × '.join(map(str, shape))}.")


def as_nodes(tails: Any, heads: Any, items: Any) -> tuple[Array, Array, list[Any]]:
    """The two ends of each arc as indices into the items, and those items."""
    ends = [_as_ends(side) for side in (tails, heads)]
    if len(ends[0]) != len(ends[1]):
        raise KemenyError(f"There are {len(ends[0]):,} tails for {len(ends[1]):,} heads.")
    if items is None and all(side.dtype.kind == "i" for side in ends):
        numbers = distinct(np.concatenate([distinct(side) for side in ends]))
        require_sparse_size(len(numbers), 0)
        return _indices(numbers, ends[0]), _indices(numbers, ends[1]), numbers.tolist()
    sides = [side.tolist() for side in ends]
    try:
        nodes = set(sides[0]).union(sides[1])
    except TypeError:
        raise KemenyError("Each tail and head is one item: a name or a number.") from None
    require_sparse_size(len(nodes), 0)
    if any(map(is_missing, nodes)):
        raise KemenyError("An arc has a missing value for its tail or head.")
    given = sorted_items(nodes) if items is None else as_list(items)
    names = item_names(given)
    require_known(map(str, nodes), names, "An arc")
    index = {name: at for at, name in enumerate(names)}
    number = {node: index[str(node)] for node in nodes}
    first, second = (np.fromiter(map(number.get, side), np.int32, len(side)) for side in sides)
    return first, second, given


def _as_ends(given: Any) -> Array:
    """One end of each arc, as integers if they all are whole numbers, and else as objects."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise KemenyError("Tails and heads are lists, with an item for each arc.")
    if isinstance(given, Sized):
        require_sparse_size(0, len(given))
    ends = np.asarray(given) if hasattr(given, "dtype") else np.fromiter(given, object)
    if ends.ndim != 1:
        raise KemenyError("Tails and heads are flat lists, with an item for each arc.")
    if ends.dtype.kind in "uf" and ((np.abs(ends) < EXACT_FLOAT) & (ends == np.rint(ends))).all():
        return ends.astype(np.int64)
    return ends


def _indices(numbers: Array, values: Array) -> Array:
    """Where each value stands among the sorted numbers."""
    if len(numbers) and numbers[0] >= 0 and numbers[-1] < 8 * len(values):
        indices: Array = renumbering(numbers, int(numbers[-1]) + 1)[values]
        return indices
    return numbers.searchsorted(values).astype(np.int32)


def as_levels(values: Array, sign: int) -> Array:
    """Dense ranks within each row, least first (``sign`` 1) or greatest first (-1). NaN gets 0."""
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
    """One value for each row, as an array."""
    column = cells if isinstance(cells, np.ndarray) else np.fromiter(cells, dtype=object)
    if column.shape != (rows,):
        raise KemenyError(f"{listing([name])} has {column.size:,} entries for {rows:,} rows.")
    return column
