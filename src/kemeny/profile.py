"""The judges' rankings: what every reader makes and every method starts from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal, Self

import numpy as np

from kemeny.ranking import read_orders
from kemeny.utils.arrays import EXACT_FLOAT, Array, blocks, submatrix
from kemeny.utils.entries import Entries
from kemeny.utils.errors import KemenyError, require_choice
from kemeny.utils.frames import (
    as_column,
    as_levels,
    as_list,
    as_nodes,
    as_square,
    as_table,
    column_items,
    in_row_order,
    require_square,
)
from kemeny.utils.graphs import Arcs
from kemeny.utils.limits import (
    MAX_CELLS,
    MAX_ITEMS,
    WEIGHT_RANGE,
    as_weights,
    require_all_pairs,
    require_sparse_size,
    table_fits,
)
from kemeny.utils.names import item_names, originals_of, require_known
from kemeny.utils.text import counted, listing

Unranked = Literal["ignore", "last", "below"]
Kind = Literal["rankings", "ballots", "scores", "matches", "pairwise"]

_EMPTY: Mapping[str, Any] = {}
_NO_ROWS = np.zeros(0, np.int64)
# A table of more cells than this is stored as entries, if under a sixteenth of them are ranked.
_SMALL_TABLE = 1_000_000


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Profile:
    """Rankings of m items, with a row for each judge, or for several who ranked alike.

    Build one with `from_ranks`, `from_orders`, `from_scores`, `from_pairwise`, `from_arcs` or
    `kemeny.read`.

    Attributes
    ----------
    items
        The items' names.
    counts, weights
        How many judges gave each row, and how much each of them matters.
    labels, columns
        The rows' names, if any, and the table's other columns.
    dropped
        How many judges ranked nothing, and so have no row.
    origins
        Where each row stood in the source, counting from 1.
    reading
        One line on how the source was read, with a judge's ranking as an example.
    kind
        What the data are, which decides the defaults: ``rankings``, ``ballots`` (or other lists of
        the best few), ``scores``, ``matches`` or ``pairwise``.
    defaults
        The ``ties``, ``unranked`` and weights that a registry instance or a file's header states.
    loops
        How many arcs from an item to itself were dropped.
    originals
        By name, the items that were not given as text, such as integers or a graph's nodes.
    stored_levels, stored_wins
        `levels` and `wins` as they are held: tables, or for sparse data `entries` and `arcs`.

    Examples
    --------
    >>> Profile.from_orders([["tea", "coffee"], [{"coffee", "milk"}, "tea"]])
    <Profile: 2 judges × 3 items>
    """

    items: tuple[str, ...]
    counts: Array
    weights: Array
    labels: Array | None
    columns: Mapping[str, Array]
    dropped: int
    origins: Array
    reading: str
    defaults: Mapping[str, Any]
    kind: Kind
    loops: int
    originals: Mapping[str, Any]
    stored_levels: Array | Entries
    stored_wins: Array | Arcs | None

    def __init__(
        self,
        items: tuple[str, ...],
        levels: Array | Entries | None = None,
        counts: Array = _NO_ROWS,
        weights: Array = _NO_ROWS,
        labels: Array | None = None,
        columns: Mapping[str, Array] = _EMPTY,
        wins: Array | Arcs | None = None,
        dropped: int = 0,
        origins: Array = _NO_ROWS,
        reading: str = "",
        defaults: Mapping[str, Any] = _EMPTY,
        kind: Kind = "rankings",
        loops: int = 0,
        originals: Mapping[str, Any] = _EMPTY,
        stored_levels: Array | Entries | None = None,
        stored_wins: Array | Arcs | None = None,
    ) -> None:
        # `levels` and `wins` are not fields, so `dataclasses.replace` keeps sparse data sparse.
        levels = stored_levels if levels is None else levels
        vars(self).update(
            items=items,
            counts=counts,
            weights=weights,
            labels=labels,
            columns=columns or {},
            dropped=dropped,
            origins=origins,
            reading=reading,
            defaults=defaults or {},
            kind=kind,
            loops=loops,
            originals=originals or {},
            stored_levels=np.zeros((0, len(items)), np.int16) if levels is None else levels,
            stored_wins=stored_wins if wins is None else wins,
        )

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

        Parameters
        ----------
        ranks
            A row for each judge and a column for each item.
        items
            The items' names; by default a frame's columns, or else A, B, C and so on.
        counts, weights
            How many judges gave each row, and how much each of them matters; by default 1.
            A mapping or a series is matched to the rows by label.
        labels
            The judges' names; by default a frame's index or a mapping's keys.
        columns
            Further facts about the judges, such as a group, by name: one value for each row.

        Returns
        -------
        Profile
            Without the rows that rank nothing, which ``dropped`` counts.

        Raises
        ------
        KemenyError
            If a rank is below 1, the sizes do not agree, or nothing is ranked.
        """
        values, names, index = as_table(ranks, items)
        if np.fmin.reduce(values, axis=None) < 1:
            row, column = np.argwhere(values < 1)[0]
            raise KemenyError(
                f"Row {row + 1} gives {listing([str(names[column])])} the rank "
                f"{values[row, column]:g}, but ranks start at 1. Use NaN or None for unranked, or "
                "Profile.from_scores."
            )
        counts, weights = (in_row_order(given, ranks, labels) for given in (counts, weights))
        labels = index if labels is None else labels
        return cls._from_levels(as_levels(values, 1), names, counts, weights, labels, columns)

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
        """From judges × items of any numbers. Equal scores tie; NaN or None is unranked.

        Parameters
        ----------
        scores
            A row for each judge and a column for each item.
        items
            The items' names; by default a frame's columns, or else A, B, C and so on.
        best
            Whether ``"high"`` or ``"low"`` scores are best.
        counts, weights, labels, columns
            As in `from_ranks`.

        Returns
        -------
        Profile
            Without the rows that rank nothing, which ``dropped`` counts.

        Raises
        ------
        KemenyError
            If the scores are not numbers, the sizes do not agree, or nothing is ranked.
        """
        require_choice("best", best, ["high", "low"])
        values, names, index = as_table(scores, items)
        levels = as_levels(values, -1 if best == "high" else 1)
        counts, weights = (in_row_order(given, scores, labels) for given in (counts, weights))
        labels = index if labels is None else labels
        profile = cls._from_levels(levels, names, counts, weights, labels, columns)
        return replace(profile, kind="scores")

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

        Parameters
        ----------
        orders
            One order for each judge. The items that it leaves out are unranked.
        items
            All the items, in the order wanted.
        counts, weights, labels, columns
            As in `from_ranks`.

        Returns
        -------
        Profile
            Without the rows that rank nothing, which ``dropped`` counts.

        Raises
        ------
        KemenyError
            If an order repeats a name or has an unknown one, or nothing is ranked.
        """
        if isinstance(orders, str) or not hasattr(orders, "__iter__"):
            raise KemenyError("Orders are a list with one list of names for each judge.")
        counts, weights = (in_row_order(given, orders, labels) for given in (counts, weights))
        if isinstance(orders, Mapping):
            orders, labels = orders.values(), list(orders) if labels is None else labels
        elif hasattr(orders, "columns"):
            raise KemenyError('For a frame of names, use kemeny.read(frame, layout="orders").')
        if items is None:
            rows, items = read_orders(orders, ())
            names = tuple(map(str, items))
        else:
            names = item_names(items := as_list(items))
            rows, occurring = read_orders(orders, names)
            if not (known := set(names)).issuperset(map(str, occurring)):
                row = next(row for row, order in enumerate(rows) if not known.issuperset(order))
                require_known(rows[row], names, f"Row {row + 1}")
        about = counts, weights, labels, columns
        if len(rows) * len(names) <= _SMALL_TABLE and len(names) <= MAX_ITEMS:
            cells = [order.get(name, 0) for order in rows for name in names]
            levels = np.fromiter(cells, np.int16, len(cells)).reshape(len(rows), len(names))
            return cls._from_levels(levels, items, *about)
        index = {name: at for at, name in enumerate(names)}
        return cls._from_entries(
            np.arange(len(rows)).repeat(list(map(len, rows))),
            np.fromiter(map(index.get, chain.from_iterable(rows)), np.int32),
            np.fromiter(chain.from_iterable(map(dict.values, rows)), np.int32),
            items,
            len(rows),
            *about,
        )

    @classmethod
    def from_pairwise(cls, wins: Any, items: Iterable[object] | None = None) -> Self:
        """From a square matrix whose cell (i, j) is the weight for i ahead of j.

        The diagonal is ignored. A data frame's rows are matched to its columns by name.

        Parameters
        ----------
        wins
            Counts or weights, of zero or more: lists, NumPy, a data frame or a SciPy sparse matrix.
        items
            The items' names; by default a frame's columns, or else A, B, C and so on.

        Returns
        -------
        Profile
            With ``wins``, and no rows.

        Raises
        ------
        KemenyError
            If the matrix is not square, or holds a negative number.
        """
        if not hasattr(wins, "tocoo"):
            return cls._from_wins(*as_square(wins, items, "a pairwise matrix"))
        require_square(wins.shape, "a pairwise matrix")
        require_sparse_size(wins.shape[0], wins.nnz)
        cells = wins.tocoo()
        arcs = Arcs(cells.row, cells.col, cells.data).where(cells.row != cells.col)
        return cls._from_arcs(*arcs, column_items(items, wins.shape[0]))

    @classmethod
    def from_arcs(
        cls, tails: Any, heads: Any, weights: Any = None, items: Iterable[object] | None = None
    ) -> Self:
        """From a directed graph in which each arc is a win for its tail.

        Repeated arcs add up. Loops are dropped, and counted in ``loops``. Time and memory grow with
        the number of arcs.

        Parameters
        ----------
        tails, heads
            The winner and the loser of each arc: names, integers or other nodes.
        weights
            A number of zero or more for each arc; by default 1.
        items
            All the items, in the order wanted; by default those that occur, sorted.

        Returns
        -------
        Profile
            With ``arcs``, and no rows.

        Raises
        ------
        KemenyError
            If the lengths differ, a weight is negative, or no arc joins two items; and past
            2,000,000 items or 50,000,000 arcs.

        Examples
        --------
        >>> Profile.from_arcs(["A", "B", "A"], ["B", "C", "B"]).wins.tolist()
        [[0.0, 2.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0]]
        """
        tails, heads, nodes = as_nodes(tails, heads, items)
        if (tails == heads).all():
            raise KemenyError("There is no arc between two items, so nothing is compared.")
        return cls._from_arcs(tails, heads, weights, nodes)

    @classmethod
    def _from_arcs(cls, tails: Array, heads: Array, weights: Any, items: Sequence[Any]) -> Self:
        """From arcs whose ends are indices into ``items``."""
        require_sparse_size(len(items), len(tails))
        if weights is None:
            weights = np.ones(len(tails), np.int64)
        else:
            weights = as_weights(weights, "The arcs' weights", len(tails))
        ends = tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False)
        proper = Arcs(*ends, weights).where(tails != heads)
        arcs = proper.summed()
        return cls(
            item_names(items),
            wins=arcs._replace(weights=arcs.weights.astype(float, copy=False)),
            kind="pairwise",
            loops=len(tails) - len(proper.tails),
            originals=originals_of(items),
        )

    @classmethod
    def _from_wins(cls, wins: Array, items: Sequence[Any]) -> Self:
        """From a matrix of floats, whose diagonal is zeroed in place: a copy may take gigabytes."""
        np.fill_diagonal(wins, 0)
        least, most = WEIGHT_RANGE
        for rows in blocks(*wins.shape):
            given = wins[rows][wins[rows] != 0]
            if not ((given >= least) & (given <= most)).all():
                as_weights(wins[: rows.stop], "Pairwise weights")
        return cls(item_names(items), wins=wins, kind="pairwise", originals=originals_of(items))

    @classmethod
    def _from_entries(
        cls,
        rows: Array,
        cells: Array,
        values: Array,
        items: Sequence[Any],
        row_count: int,
        counts: Any = None,
        weights: Any = None,
        labels: Any = None,
        columns: Mapping[str, Any] | None = None,
    ) -> Self:
        """From triples: row ``rows[k]`` gives item ``cells[k]`` the ``values[k]``, least best."""
        # The number of comparisons is checked later, since the rows may be split into problems.
        require_sparse_size(len(items), 0)
        entries = Entries.from_values(rows, cells, values)
        small = row_count * len(items) <= max(_SMALL_TABLE, 16 * len(rows))
        dense = small and table_fits(row_count, len(items))
        levels = entries.table(row_count, len(items)) if dense else entries
        return cls._from_levels(levels, items, counts, weights, labels, columns, row_count)

    @classmethod
    def _from_levels(
        cls,
        levels: Array | Entries,
        items: Sequence[Any],
        counts: Any,
        weights: Any,
        labels: Any,
        columns: Mapping[str, Any] | None,
        row_count: int | None = None,
    ) -> Self:
        """From dense ranks. Entries need their ``row_count``, since a row may be empty."""
        rows = len(levels) if row_count is None else row_count
        profile = cls(
            item_names(items),
            levels,
            np.ones(rows, np.int64) if counts is None else _as_counts(counts, rows),
            np.ones(rows) if weights is None else as_weights(weights, "Judge weights", rows),
            None if labels is None else as_column(labels, "labels", rows),
            {str(name): as_column(cells, name, rows) for name, cells in (columns or {}).items()},
            origins=np.arange(1, rows + 1),
            originals=originals_of(items),
        )
        if not (rows and items and profile.complete):
            ranked = profile.lengths > 0
            if not ranked.any():
                raise KemenyError("No judge ranked anything.")
            if not ranked.all():
                profile = replace(profile.take(ranked), dropped=int(profile.counts[~ranked].sum()))
        if (counts is not None or weights is not None) and not profile.votes.any():
            raise KemenyError("Every judge has weight or count zero, so nothing is ranked.")
        return profile

    @property
    def pairwise(self) -> bool:
        """Whether the input is a matrix or a graph of wins, which has no rows and no judges."""
        return self.stored_wins is not None

    @property
    def sparse(self) -> bool:
        """Whether the data is held as `entries` or `arcs`, and tables are built only on request."""
        return isinstance(self.stored_levels, Entries) or isinstance(self.stored_wins, Arcs)

    @cached_property
    def levels(self) -> Array:
        """Rows × items: dense ranks from 1, with 0 for unranked. Refused if that is too large."""
        if not isinstance(self.stored_levels, Entries):
            return self.stored_levels
        rows, items = len(self.counts), len(self.items)
        if not table_fits(rows, items):
            raise KemenyError(
                f"This needs a table of every judge and item, and {rows:,} rows × {items:,} items "
                f"are more than its limit of {MAX_ITEMS:,} items or {MAX_CELLS:,} cells."
            )
        return self.stored_levels.table(rows, items)

    @cached_property
    def wins(self) -> Array | None:
        """For pairwise input, the weight for i ahead of j. Refused past 30,000 items."""
        if not isinstance(self.stored_wins, Arcs):
            return self.stored_wins
        require_all_pairs(len(self.items), "A matrix of wins")
        return self.stored_wins.matrix(len(self.items), float)

    @cached_property
    def entries(self) -> Entries:
        """The ranked cells of `levels`, as the arrays ``rows``, ``items`` and ``levels``."""
        stored = self.stored_levels
        return stored if isinstance(stored, Entries) else Entries.from_table(stored)

    @cached_property
    def arcs(self) -> Arcs:
        """Who beat whom, and by what weight: the arrays ``tails``, ``heads`` and ``weights``."""
        stored = self.stored_wins
        if stored is None:
            require_sparse_size(len(self.items), self.comparisons)
            return self.entries.comparisons(self.votes)[0]
        return stored if isinstance(stored, Arcs) else Arcs.from_matrix(stored)

    @cached_property
    def lengths(self) -> Array:
        """How many items each row ranks."""
        if isinstance(self.stored_levels, Entries):
            return np.bincount(self.entries.rows, minlength=len(self.counts))
        return np.asarray(np.count_nonzero(self.levels, axis=1))

    @cached_property
    def ranked_by(self) -> Array:
        """How many judges ranked each item."""
        return sum_by_item(self, self.counts)

    @property
    def comparisons(self) -> int:
        """The number of arcs, or of pairs of ranked items within a row."""
        stored = self.stored_wins
        if stored is None:
            return int(self.lengths @ (self.lengths - 1)) // 2
        return len(stored.tails) if isinstance(stored, Arcs) else int(np.count_nonzero(stored))

    @property
    def original_items(self) -> list[Any]:
        """The items as they were given: names, integers or a graph's nodes."""
        return list(map(self.originals.get, self.items, self.items))

    @property
    def judges(self) -> int | None:
        """The number of judges who ranked something; None for pairwise input."""
        return None if self.pairwise else int(self.counts.sum())

    @property
    def ranks(self) -> Array:
        """Rows × items of dense ranks, with NaN for unranked."""
        return np.where(self.levels > 0, self.levels, np.nan)

    @property
    def votes(self) -> Array:
        """Each row's count times its weight."""
        votes: Array = self.counts * self.weights
        return votes

    @cached_property
    def complete(self) -> bool:
        """Whether every judge ranked every item."""
        stored = self.stored_levels
        ranked = len(stored.rows) if isinstance(stored, Entries) else np.count_nonzero(stored)
        return bool(ranked == len(self.counts) * len(self.items))

    def judge_names(self) -> list[str]:
        """Each row's label, or else its place in the source, such as "row 2"."""
        if self.labels is None:
            return [f"row {origin}" for origin in self.origins.tolist()]
        return [str(label) for label in self.labels]

    def take(self, rows: Any) -> Self:
        """The profile of some rows, chosen by index or by mask.

        Parameters
        ----------
        rows
            Indices from 0, which may repeat, or a boolean for each row.

        Returns
        -------
        Profile
            Of the same items, with those rows' counts, weights, labels and columns.
        """
        stored, rows = self.stored_levels, np.arange(len(self.counts))[rows]
        levels = stored.take(rows, self.lengths) if isinstance(stored, Entries) else stored[rows]
        return replace(
            self,
            stored_levels=levels,
            counts=self.counts[rows],
            weights=self.weights[rows],
            labels=None if self.labels is None else self.labels[rows],
            columns={name: cells[rows] for name, cells in self.columns.items()},
            dropped=0,
            origins=self.origins[rows],
            reading="",
        )

    def among(self, items: Any) -> Self:
        """The profile of some items, or of all of them in another order.

        Parameters
        ----------
        items
            Distinct indices from 0, in the order wanted.

        Returns
        -------
        Profile
            With the same rows, even those that now rank nothing.
        """
        items, size = np.asarray(items, np.int64), len(self.items)
        levels, wins = self.stored_levels, self.stored_wins
        if isinstance(levels, Entries):
            levels = levels.among(items, size)
        else:
            levels = levels.take(items, axis=1)
            if len(items) < size:
                levels = as_levels(np.where(levels > 0, levels, np.float32(np.nan)), 1)
        if isinstance(wins, Arcs):
            wins = wins.among(items, size).summed()
        elif wins is not None:
            wins = submatrix(wins, items)
        names = tuple(self.items[item] for item in items.tolist())
        return replace(self, items=names, stored_levels=levels, stored_wins=wins)

    def to_frame(self) -> Any:
        """The `ranks` as a pandas frame with a column for each item; or else the `wins`."""
        import pandas as pd

        items = pd.Index(self.original_items, tupleize_cols=False)
        if self.pairwise:
            return pd.DataFrame(self.wins, index=items, columns=items, copy=True)
        return pd.DataFrame(self.ranks, index=self.labels, columns=items)

    def __str__(self) -> str:
        items = counted(len(self.items), "item")
        if self.judges is None:
            return f"{items}, compared in pairs"
        return f"{counted(self.judges, 'judge')} × {items}"

    def __repr__(self) -> str:
        return f"<Profile: {self}>"


def sum_by_item(profile: Profile, values: Array) -> Array:
    """For each item, the sum of ``values`` over the rows that rank it."""
    sums, stored = np.zeros(len(profile.items), values.dtype), profile.stored_levels
    if isinstance(stored, Entries):
        np.add.at(sums, stored.items, values[stored.rows])
    else:
        for rows in blocks(*stored.shape):
            sums += values[rows] @ (stored[rows] > 0)
    return sums


def _as_counts(given: Any, rows: int) -> Array:
    counts = as_weights(given, "Counts", rows)
    if (counts % 1).any() or counts.sum() >= EXACT_FLOAT:
        raise KemenyError(
            "Counts must be whole numbers with a total below 2^53. "
            "For other values, use judge weights."
        )
    return counts.astype(np.int64)
