"""The judges' rankings: what every reader makes and every method starts from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np

from kemeny.arrays import EXACT_FLOAT, Array, blocks
from kemeny.errors import KemenyError, require_choice
from kemeny.ranking import (
    TIE_TYPES,
    as_groups,
    item_names,
    repeated,
    require_known,
    split_order,
)
from kemeny.text import counted, listing

MAX_ITEMS = 10_000
MAX_CELLS = 500_000_000
# Squares and sums of weights in this range neither overflow nor vanish in floating point.
WEIGHT_RANGE = (1e-60, 1e60)

Unranked = Literal["ignore", "last"]


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """Rankings of m items, a row for each judge or group of like judges.

    Build one with `from_ranks`, `from_orders`, `from_scores`, `from_pairwise` or `kemeny.read`.

    Attributes
    ----------
    items
        The items' names.
    levels
        Rows × items: dense ranks from 1, with 0 for unranked.
    counts, weights
        How many judges gave each row, and how much each of them matters.
    labels, columns
        The rows' names, if any, and the table's other columns.
    wins
        For pairwise input, which has no rows: the weight for i ahead of j.
    dropped
        How many judges ranked nothing, and so have no row.
    origins
        Where each row stood in the source, counting from 1.
    reading
        How the source was understood, in one line.
    defaults
        For an instance of the registry, the ``ties``, ``unranked`` and weights that define it.

    Examples
    --------
    >>> Profile.from_orders([["tea", "coffee"], [{"coffee", "milk"}, "tea"]])
    <Profile: 2 judges × 3 items>
    """

    items: tuple[str, ...]
    levels: Array
    counts: Array
    weights: Array
    labels: Array | None = None
    columns: Mapping[str, Array] = field(default_factory=dict)
    wins: Array | None = None
    dropped: int = 0
    origins: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    reading: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_ranks(
        cls,
        ranks: Any,
        items: Iterable[object] | None = None,
        *,
        counts: Any = None,
        weights: Any = None,
        labels: Any = None,
        columns: Mapping[str, Any] | None = None,
    ) -> Self:
        """From judges × items of ranks: lists, NumPy, pandas or Polars.

        1 is best, equal ranks tie, gaps only mean order, and NaN or None is unranked.
        ``weights`` are the judges' weights.
        """
        values, names, index = _table(ranks, items)
        if np.fmin.reduce(values, axis=None) < 1:
            row, column = np.argwhere(values < 1)[0]
            raise KemenyError(
                f"Row {row + 1} gives {listing([names[column]])} the rank {values[row, column]:g}, "
                "but ranks start at 1. Use NaN or None for unranked, or Profile.from_scores."
            )
        counts, weights = (in_row_order(given, ranks, labels) for given in (counts, weights))
        labels = index if labels is None else labels
        return cls._from_levels(_levels(values, 1), names, counts, weights, labels, columns)

    @classmethod
    def from_scores(
        cls,
        scores: Any,
        items: Iterable[object] | None = None,
        *,
        best: Literal["high", "low"] = "high",
        counts: Any = None,
        weights: Any = None,
        labels: Any = None,
        columns: Mapping[str, Any] | None = None,
    ) -> Self:
        """From judges × items of any numbers. Equal scores tie; NaN or None is unranked."""
        require_choice("best", best, ["high", "low"])
        values, names, index = _table(scores, items)
        levels = _levels(values, -1 if best == "high" else 1)
        counts, weights = (in_row_order(given, scores, labels) for given in (counts, weights))
        labels = index if labels is None else labels
        return cls._from_levels(levels, names, counts, weights, labels, columns)

    @classmethod
    def from_orders(
        cls,
        orders: Iterable[Iterable[Any]],
        items: Iterable[object] | None = None,
        *,
        counts: Any = None,
        weights: Any = None,
        labels: Any = None,
        columns: Mapping[str, Any] | None = None,
    ) -> Self:
        """From lists of names, best first, with a nested list or set for a tie.

        An order may also be text like ``"A > B = C"``. Without ``items``, the items are all
        that occur, sorted by name. A mapping holds an order for each judge.
        """
        if isinstance(orders, str) or not isinstance(orders, Iterable):
            raise KemenyError("Orders are a list with one list of names for each judge.")
        counts, weights = (in_row_order(given, orders, labels) for given in (counts, weights))
        if isinstance(orders, Mapping):
            orders, labels = orders.values(), list(orders) if labels is None else labels
        elif hasattr(orders, "columns"):
            raise KemenyError('For a frame of names, use kemeny.read(frame, layout="orders").')
        declared = None if items is None else item_names(items)
        rows = [_order(order, row, declared or ()) for row, order in enumerate(orders, 1)]
        names = _occurring(rows) if declared is None else declared
        require_size(len(rows), len(names))
        place = {name: index for index, name in enumerate(names)}
        levels = np.zeros((len(rows), len(names)), np.int16)
        for row, order in enumerate(rows):
            groups = as_groups(order)
            given = [name for group in groups for name in group]
            if twice := repeated(given):
                raise KemenyError(f"Row {row + 1}: {listing(twice)} is ranked twice.")
            if not all(name in place for name in given):
                require_known(given, names, f"Row {row + 1}")
            levels[row, [place[name] for name in given]] = [
                level for level, group in enumerate(groups, 1) for _ in group
            ]
        return cls._from_levels(levels, names, counts, weights, labels, columns)

    @classmethod
    def from_pairwise(cls, wins: Any, items: Iterable[object] | None = None) -> Self:
        """From a square matrix whose cell (i, j) is the weight for i ahead of j.

        The diagonal is ignored. A data frame's rows are matched to its columns by name.
        """
        values, names, index = _table(wins, items)
        if values.shape[0] != values.shape[1]:
            raise KemenyError(
                f"A pairwise matrix must be square, not {values.shape[0]} × {values.shape[1]}."
            )
        if index is not None and items is None:
            row_of = {name: row for row, name in enumerate(item_names(index))}
            require_known(row_of, names, "A row of the pairwise matrix")
            values = values[[row_of[name] for name in names]]
        matrix = np.array(values, dtype=float)
        np.fill_diagonal(matrix, 0)
        no_rows = np.zeros((0, len(names)), np.int16)
        matrix = as_weights(matrix, "Pairwise weights")
        return cls(names, no_rows, np.zeros(0, np.int64), np.zeros(0), wins=matrix)

    @classmethod
    def _from_levels(
        cls,
        levels: Array,
        items: tuple[str, ...],
        counts: Any,
        weights: Any,
        labels: Any,
        columns: Mapping[str, Any] | None,
    ) -> Self:
        rows = len(levels)
        counts = np.ones(rows) if counts is None else as_weights(counts, "Counts", rows)
        if (counts % 1).any() or counts.sum() >= EXACT_FLOAT:
            raise KemenyError(
                "Counts must be whole numbers with a total below 2^53. "
                "For other values, use judge weights."
            )
        profile = cls(
            items,
            levels,
            counts.astype(np.int64),
            np.ones(rows) if weights is None else as_weights(weights, "Judge weights", rows),
            None if labels is None else _column(labels, "labels", rows),
            {str(name): _column(cells, name, rows) for name, cells in (columns or {}).items()},
            origins=np.arange(1, rows + 1),
        )
        ranked = levels.any(axis=1)
        if not ranked.any():
            raise KemenyError("No judge ranked anything.")
        if not ranked.all():
            profile = replace(profile.take(ranked), dropped=int(counts[~ranked].sum()))
        if not profile.votes.any():
            raise KemenyError("Every judge has weight or count zero, so nothing is ranked.")
        return profile

    @property
    def judges(self) -> int | None:
        """The number of judges who ranked something; None for pairwise input."""
        return None if self.wins is not None else int(self.counts.sum())

    @property
    def ranks(self) -> Array:
        """Rows × items of dense ranks, with NaN for unranked."""
        return np.where(self.levels > 0, self.levels, np.nan)

    @property
    def votes(self) -> Array:
        """Each row's count times its weight."""
        votes: Array = self.counts * self.weights
        return votes

    @property
    def complete(self) -> bool:
        """Whether every judge ranked every item."""
        return bool(self.levels.all())

    def judge_names(self) -> list[str]:
        """Each row's label, or else its place in the source."""
        if self.labels is None:
            return [f"row {origin}" for origin in self.origins.tolist()]
        return [str(label) for label in self.labels]

    def take(self, rows: Any) -> Self:
        """The profile of some rows, chosen by index or by mask."""
        return replace(
            self,
            levels=self.levels[rows],
            counts=self.counts[rows],
            weights=self.weights[rows],
            labels=None if self.labels is None else self.labels[rows],
            columns={name: cells[rows] for name, cells in self.columns.items()},
            dropped=0,
            origins=self.origins[rows],
            reading="",
        )

    def __str__(self) -> str:
        items = counted(len(self.items), "item")
        if self.judges is None:
            return f"{items}, compared in pairs"
        return f"{counted(self.judges, 'judge')} × {items}"

    def __repr__(self) -> str:
        return f"<Profile: {self}>"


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


def _table(data: Any, items: Iterable[object] | None) -> tuple[Array, tuple[str, ...], Any]:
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


def _levels(values: Array, sign: int) -> Array:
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


def _order(order: Any, row: int, items: Sequence[str]) -> list[Any]:
    if isinstance(order, str):
        return split_order(order, items)
    if isinstance(order, set | frozenset | Mapping) or not isinstance(order, Iterable):
        raise KemenyError(f"Row {row} is not a list of names, best first.")
    return list(order)


def _occurring(orders: list[list[Any]]) -> tuple[str, ...]:
    entries = [e if isinstance(e, TIE_TYPES) else [e] for order in orders for e in order]
    names = {name for group in as_groups(entries) for name in group}
    numbered = all(isinstance(name, Integral) for entry in entries for name in entry)
    return tuple(sorted(names, key=int) if numbered else sorted(names))


def _column(cells: Any, name: str, rows: int) -> Array:
    column = cells if isinstance(cells, np.ndarray) else np.fromiter(cells, dtype=object)
    if column.shape != (rows,):
        raise KemenyError(f"{listing([name])} has {column.size:,} entries for {rows:,} rows.")
    return column
