"""The judges' rankings: what every reader makes and every method starts from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np

from kemeny.ranking import TIE_TYPES, as_groups, split_order
from kemeny.utils.arrays import EXACT_FLOAT, Array, blocks
from kemeny.utils.errors import KemenyError, require_choice
from kemeny.utils.frames import as_column, as_levels, as_table, in_row_order
from kemeny.utils.limits import WEIGHT_RANGE, as_weights, require_size
from kemeny.utils.names import item_names, repeated, require_known
from kemeny.utils.text import counted, listing

Unranked = Literal["ignore", "last", "below"]
Kind = Literal["rankings", "ballots", "scores", "matches", "pairwise"]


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
        How the source was understood, in one line that ends with one judge as it was read.
    kind
        What the data are, which decides the defaults: ``rankings``, ``ballots`` (or other lists of
        the best few), ``scores``, ``matches`` or ``pairwise``.
    defaults
        The ``ties``, ``unranked`` and weights that an instance, or a file's header, brings.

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
    kind: Kind = "rankings"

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
                f"Row {row + 1} gives {listing([names[column]])} the rank {values[row, column]:g}, "
                "but ranks start at 1. Use NaN or None for unranked, or Profile.from_scores."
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
            If an order repeats a name or has an unknown one, or nothing is ranked.
        """
        if isinstance(orders, str) or not isinstance(orders, Iterable):
            raise KemenyError("Orders are a list with one list of names for each judge.")
        counts, weights = (in_row_order(given, orders, labels) for given in (counts, weights))
        if isinstance(orders, Mapping):
            orders, labels = orders.values(), list(orders) if labels is None else labels
        elif hasattr(orders, "columns"):
            raise KemenyError('For a frame of names, use kemeny.read(frame, layout="orders").')
        declared = None if items is None else item_names(items)
        rows = [as_order(order, row, declared or ()) for row, order in enumerate(orders, 1)]
        names = occurring_names(rows) if declared is None else declared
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

        Parameters
        ----------
        wins
            Counts or weights, of zero or more.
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
        values, names, index = as_table(wins, items)
        if values.shape[0] != values.shape[1]:
            raise KemenyError(
                f"A pairwise matrix must be square, not {values.shape[0]} × {values.shape[1]}."
            )
        if index is not None and items is None:
            row_of = {name: row for row, name in enumerate(item_names(index))}
            require_known(row_of, names, "A row of the pairwise matrix")
            values = values[[row_of[name] for name in names]]
        return cls._from_wins(np.array(values, dtype=float), names)

    @classmethod
    def _from_wins(cls, wins: Array, items: tuple[str, ...]) -> Self:
        """From a matrix of floats that becomes the profile's own, since it may be gigabytes."""
        np.fill_diagonal(wins, 0)
        least, most = WEIGHT_RANGE
        for rows in blocks(*wins.shape):
            given = wins[rows][wins[rows] != 0]
            if not ((given >= least) & (given <= most)).all():
                as_weights(wins[: rows.stop], "Pairwise weights")
        no_rows = np.zeros((0, len(items)), np.int16)
        return cls(items, no_rows, np.zeros(0, np.int64), np.zeros(0), wins=wins, kind="pairwise")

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
            None if labels is None else as_column(labels, "labels", rows),
            {str(name): as_column(cells, name, rows) for name, cells in (columns or {}).items()},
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
        """Each row's label, or else its place in the source.

        Returns
        -------
        list of str
            Such as ``["Ann", "Bo"]``, or ``["row 2", "row 3"]``.
        """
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


def as_order(order: Any, row: int, items: Sequence[str]) -> list[Any]:
    if isinstance(order, str):
        return split_order(order, items)
    if isinstance(order, set | frozenset | Mapping) or not isinstance(order, Iterable):
        raise KemenyError(f"Row {row} is not a list of names, best first.")
    return list(order)


def occurring_names(orders: list[list[Any]]) -> tuple[str, ...]:
    entries = [e if isinstance(e, TIE_TYPES) else [e] for order in orders for e in order]
    names = {name for group in as_groups(entries) for name in group}
    numbered = all(isinstance(name, Integral) for entry in entries for name in entry)
    return tuple(sorted(names, key=int) if numbered else sorted(names))
