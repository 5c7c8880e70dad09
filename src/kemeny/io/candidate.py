"""What the layouts go by, and the candidate readings that they propose."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from kemeny.io import surveys
from kemeny.io.entries import distinct_names, numbered_names
from kemeny.io.hints import HIGH, LOW, AmbiguousInput, Suggestion
from kemeny.io.reading import Reading
from kemeny.io.table import Column, DataTable, select, span, titled
from kemeny.options import Keywords, Layout
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, unguard_formula

# Two columns draw on one stock of names if they share this much of it.
MUCH = 0.3
_CHOICE = re.compile(r"(?i)(?<![a-z])(choice|pref(erence)?|(under|over)[ _-]?vote)(?![a-z])")


class Strength(IntEnum):
    """How much speaks for a reading. Only the strongest count."""

    POSSIBLE = 0  # The table has this shape, but only the user can say that it means this.
    LIKELY = 1  # The cells fit, as other data's might.
    EVIDENT = 2  # The cells fit, as only rankings do.
    DECLARED = 3  # The headings say so too, or the user does.
    SQUARE = 4  # Each row has a column of its own, as in no other layout.


class Evidence:
    """A table, with the roles that the user has given to its columns.

    ``selected`` are the columns that the user says hold the rankings, ``chosen`` those of them
    without another role, and ``free`` the columns that nobody has given a role. ``scored`` is
    whether the user says that the numbers are scores.
    """

    def __init__(self, table: DataTable, options: Keywords, labelled: bool, weights: Any) -> None:
        self.table, self.options, self.layout = table, options, options["layout"]
        self.names = table.select(options["names"], "names")
        self.index = table.columns[:1] if labelled and not self.names else []
        self.counts_in_header = options["items_in_rows"] and options["counts"] == "header"
        self.counts = None if self.counts_in_header else table.one(options["counts"], "counts")
        self.weights = table.one(weights, "judge_weights")
        # A column that is set aside by its number is known by that number afterwards.
        self.aside = {
            column: column.name if name_key(column.name) == name_key(given) else given
            for given in options["aside"]
            if (column := table.one(given)) is not None
        }
        taken = {*self.names, *self.index, self.weights, self.counts, *self.aside}
        self.free = sorted(set(table.used) - taken - surveys.bookkeeping(table))
        self.selected = table.select(options["columns"], "columns")
        chosen = [column for column in self.selected if column not in taken]
        self.chosen = [
            column for column in chosen if not surveys.is_display_order(column)
        ] or chosen
        if options["columns"] is not None and not self.chosen:
            raise KemenyError(f"{spell('columns')} leaves no column to rank.")
        directed = options["best"] or options["lower_is_better"] is not None
        self.scored = self.layout == "scores" or (bool(directed) and self.layout != "ranks")

    def others(self, columns: Iterable[Column]) -> list[Column]:
        """The free columns beside these."""
        return sorted(set(self.free) - set(columns))

    def unaccounted(self, column: Column, why: str, without: Suggestion) -> AmbiguousInput:
        """The objection to a column of numbers that the suggestion ``without`` leaves out."""
        typed = self.table.typed([column])
        return AmbiguousInput(
            f"{column} {why}.",
            Suggestion("it counts the judges", counts=typed),
            Suggestion("it weighs the judges", judge_weights=typed),
            Suggestion("it has no bearing on the ranking", **without.options),
        )


class Candidate(ABC):
    """One way to read a table: a layout, and its columns in the order that gives each its role.

    ``best`` is set for scores. ``names`` are the columns that name the rows. ``bearing`` lists the
    kinds of heading that would bear on this reading, and so must not be set aside unasked.
    """

    layout: Layout
    role = ""
    bearing: tuple[str, ...] = ()

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        self.evidence, self.columns = evidence, columns
        self.table, self.options, self.counts = evidence.table, evidence.options, evidence.counts
        self.others = evidence.others(columns)
        self.best = (self.options["best"] or "high") if evidence.scored else None
        used = {*columns, evidence.weights, evidence.counts}
        labels = (c for c in self.table.used if c not in used and (c == 0 or c.headed("label")))
        self.names = (
            evidence.names or evidence.index or next(([c] for c in labels if c.distinct), [])
        )

    @abstractmethod
    def read(self) -> Reading:
        """The profile. This guesses nothing."""

    def objections(self) -> Iterator[AmbiguousInput]:
        """Signs that the table only looks like this layout."""
        return iter(())

    def choice(self) -> Suggestion:
        """The options that choose this reading over its rivals."""
        asked = self.columns[0].question
        return choosing(
            self.columns, f"the question is {listing([asked]) if asked else titled(self.columns)}"
        )

    def roles(self) -> dict[Column, str]:
        """The role of each column that holds rankings."""
        return dict.fromkeys(self.columns, self.role)

    def ranks(self) -> tuple[Array, int | None, Callable[[int, int], str]] | None:
        """What is taken for ranks: judges × items, the largest to expect, and a cell's place."""
        return None

    def as_scores(self) -> list[Suggestion]:
        """The ways to read those numbers if they are no ranks."""
        return [HIGH, LOW]

    def kept(self) -> dict[Column, str]:
        """The columns that are set aside, each with a distinct name to keep it under."""
        aside, used = self.evidence.aside, {*self.columns, self.evidence.weights, self.counts}
        rest = [c for c in self.table.used if (c not in used or c in aside) and c.codes.any()]
        return dict(zip(rest, distinct_names([aside.get(c, c.heading) for c in rest]), strict=True))

    def about_rows(self, table: DataTable) -> dict[str, Any]:
        """A profile's keywords, where each row of this part of the table is a judge."""
        weights = self.evidence.weights
        return {
            "weights": None if weights is None else table.amounts(weights),
            "counts": None if self.counts is None else table.amounts(self.counts, whole=True),
            "labels": table.text(*self.names) if self.names else None,
            "columns": {name: table.text(column) for column, name in self.kept().items()},
        }

    def lower_judges(self, labels: Any, judges: int) -> list[int]:
        """The judges whose low scores are best, as the options name them by label or number."""
        if self.options["lower_is_better"] is None:
            return list(range(judges)) if self.best == "low" else []
        names = [[""]] * judges if labels is None else [[str(label)] for label in labels]
        return select(self.options["lower_is_better"], names, "lower_is_better", "judge")

    def numbers_in_words(self, where: str, lower: Sequence[object]) -> str:
        """How ranks or scores were read, given the judges whose low scores are best."""
        if self.best is None:
            return f"ranks {where}, 1 is best"
        exceptions = f" but lower for {listing(lower, 4)}" if lower and self.best == "high" else ""
        return f"scores {where}, {self.best}er is better{exceptions}"

    def are_ballots(self, *texts: str) -> bool:
        """Whether all these texts speak of choices, or the table is a cast vote record."""
        cast = any(column.headed("cast vote") for column in self.table.used[:50])
        cells = self.table.vocabulary.array[np.unique(self.table.codes[:2000, self.columns[:50]])]
        marked = re.search(r"(?i)(under|over)[ _-]?vote", " ".join(cells))
        return bool(cast or marked or (texts and all(map(_CHOICE.search, texts))))


# A layout proposes a candidate, or the question that only the user can answer.
Proposal = tuple[Strength, Candidate | AmbiguousInput]


def choosing(columns: Sequence[Column], meaning: str = "", **options: Any) -> Suggestion:
    """The suggestion that names these columns."""
    return Suggestion(meaning, **options, columns=span(columns))


def named_cells(table: DataTable, columns: Sequence[Column]) -> tuple[Array, list[str]]:
    """The cells of these columns, as indices into their sorted distinct names."""
    cells = table.codes[:, columns]
    if not cells.all():
        row, at = np.argwhere(cells == 0)[0]
        raise KemenyError(f"row {table.rows[row]}, {columns[at]}: the name is missing.")
    uses = np.bincount(cells.ravel())
    codes = np.flatnonzero(uses)
    texts = list(map(unguard_formula, table.vocabulary.array[codes]))
    uses[codes], names = numbered_names(texts, uses[codes].tolist())
    return uses[cells], names


def linked_columns(columns: Sequence[Column]) -> dict[Column, Column]:
    """For each column that shares a name with another, the first of all those so linked."""
    leader: dict[Column, Column] = {}
    holder: dict[int, Column] = {}

    def lead(column: Column) -> Column:
        while leader.setdefault(column, column) != column:
            leader[column] = column = leader[leader[column]]
        return column

    for column in columns:
        for other in {holder.setdefault(code, column) for code in column.stock} - {column}:
            first, second = sorted((lead(other), lead(column)))
            leader[second] = first
    return {column: lead(column) for column in columns if column in leader}
