"""Weights, groups and penalties as users give them, checked and put in the order of the items."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kemeny.data.limits import as_weights
from kemeny.data.names import match_names, repeated, require_known
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing


def penalty_matrix(given: Any, items: tuple[str, ...]) -> Array:
    """A symmetric matrix with a zero diagonal, from rows, a frame, or mappings by name."""
    if hasattr(given, "columns"):
        # A frame without row labels has its rows in the order of its columns.
        labelled = hasattr(given, "index") and type(given.index).__name__ != "RangeIndex"
        names = given.index if labelled else given.columns
        if len(names) != given.shape[0]:
            raise KemenyError("The penalty matrix must be square.")
        cells = zip(names, given.to_numpy(), strict=True)
        given = {name: dict(zip(given.columns, row, strict=True)) for name, row in cells}
    if isinstance(given, Mapping):
        rows = zip(items, in_item_order(given, items, "penalties"), strict=True)
        given = [
            in_item_order(_with_diagonal(row, item, items), items, "penalties")
            for item, row in rows
        ]
    try:
        matrix = np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise KemenyError("Penalties must be a square matrix of numbers.") from None
    if matrix.shape != (len(items), len(items)):
        raise KemenyError(
            f"The penalty matrix must be {len(items)} × {len(items)}, a row and a column for each "
            f"item, not {' × '.join(map(str, matrix.shape)) or 'a single number'}."
        )
    np.fill_diagonal(matrix, 0)
    matrix = as_weights(matrix, "Penalties")
    if not np.allclose(matrix, matrix.T, rtol=1e-14, atol=0):
        i, j = np.argwhere(~np.isclose(matrix, matrix.T, rtol=1e-14, atol=0))[0]
        raise KemenyError(
            f"The penalty matrix must be symmetric, but for {listing([items[i], items[j]])} "
            f"it has both {matrix[i, j]:.15g} and {matrix[j, i]:.15g}."
        )
    # A computed matrix, such as correlations, may differ from its transpose in the last bit.
    return np.asarray(np.minimum(matrix, matrix.T))


def _with_diagonal(row: Any, item: str, items: tuple[str, ...]) -> Any:
    """A row of penalties by name need not hold its own item."""
    if isinstance(row, Mapping) and item not in match_names(map(str, row), items):
        return {item: 0, **row}
    return row


def group_matrix(given: Any, items: tuple[str, ...], within: float, between: float) -> Array:
    """The penalties that each item's group defines."""
    groups = np.array(in_item_order(given, items, "item groups"), dtype=object)
    if groups.shape != (len(items),):
        raise KemenyError(f"Item groups: expected one for each of the {len(items)} items.")
    codes = np.unique(groups.astype(str), return_inverse=True)[1]
    near, far = as_weights([within, between], "The within and between penalties", 2)
    matrix: Array = np.where(codes[:, None] == codes, near, far)
    np.fill_diagonal(matrix, 0)
    return matrix


def in_item_order(given: Any, items: tuple[str, ...], what: str) -> Any:
    """The values of a mapping or labelled series by item; anything else as it is."""
    if not hasattr(given, "keys") or type(given.keys()).__name__ == "RangeIndex":
        return given
    names = match_names(map(str, given.keys()), items)
    if twice := repeated(names):
        raise KemenyError(f"The {what} have {listing(twice)} more than once.")
    by_name = dict(zip(names, (value for _, value in given.items()), strict=True))
    require_known(by_name, items, f"The table of {what}")
    if missing := [item for item in items if item not in by_name]:
        raise KemenyError(f"The {what} leave out {listing(missing)}. Give every item a value.")
    return [by_name[item] for item in items]
