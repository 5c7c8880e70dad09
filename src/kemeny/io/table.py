"""A grid with its header found: named columns over a body of cells."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from kemeny.io.cells import TWO_FIGURES
from kemeny.io.columns import select
from kemeny.io.hints import Columns, as_list
from kemeny.io.plan import Remedy, Unsettled
from kemeny.io.vocabulary import Vocabulary
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.names import name_key
from kemeny.utils.text import listing

_SAMPLE_ROWS = 500
_HEAD_CELLS = 200_000


@dataclass
class Table:
    """Columns and rows are indexed from 0 here, and shown to users by their place in the file.

    Attributes
    ----------
    names, questions
        Each column's own name, and the survey question that it belongs to, if any.
    titles
        Each column's other headings, by which a user may also pick it.
    rows
        The place in the file of each row of ``codes``.
    notes
        Which of the file's rows were left out, and why.
    """

    names: list[str]
    questions: list[str]
    titles: list[list[str]]
    codes: Array
    rows: Array
    vocabulary: Vocabulary
    notes: list[str] = field(default_factory=list)

    @property
    def width(self) -> int:
        return len(self.names)

    @cached_property
    def census(self) -> tuple[Array, Array]:
        """How many numbers, and how many words, each column holds."""
        totals = np.zeros((3, self.width), np.int64)
        kinds = self.vocabulary.number + 2 * self.vocabulary.word + self.vocabulary.place
        for rows in blocks(*self.codes.shape):
            cells = kinds.astype(np.int8)[self.codes[rows]]
            totals += [(cells == kind).sum(axis=0) for kind in (1, 2, 3)]
        numbers, words, places = totals
        # "T2" and "18-24" are numbers only among numbers, in their column or their question.
        numeric = {self.questions[at] for at in np.flatnonzero(numbers)} - {""}
        among = (numbers > 0) | [question in numeric for question in self.questions]
        return numbers + places * among, words + places * ~among

    @cached_property
    def used(self) -> list[int]:
        """The columns that have a heading or a cell."""
        filled = np.asarray(self.codes.any(axis=0)).tolist()
        return [at for at in range(self.width) if self.names[at] or filled[at]]

    @cached_property
    def sample(self) -> Array:
        """The numbers of a few hundred rows from all over the table, with NaN for other cells."""
        codes = self.codes[:: max(1, len(self.codes) // _SAMPLE_ROWS)]
        sample: Array = self.vocabulary.value[codes]
        return sample

    @cached_property
    def head(self) -> Array:
        """The top rows, with one code for all spellings of a name and 0 for what is missing."""
        codes = self.codes[: min(2000, max(20, _HEAD_CELLS // self.width))]
        same = np.zeros(len(self.vocabulary.texts), np.int32)
        firsts: dict[str, int] = {}
        for code in np.unique(codes[~self.vocabulary.missing[codes]]).tolist():
            same[code] = firsts.setdefault(name_key(self.vocabulary.texts[code]), code)
        head: Array = same[codes]
        return head

    def distinct(self, column: int) -> bool:
        """Whether each row has its own cell in a column."""
        codes = self.codes[:, column]
        return bool(codes.all() and np.bincount(codes).max() == 1)

    def part(self, rows: Array) -> Self:
        """The table with only these rows."""
        return replace(self, codes=self.codes[rows], rows=self.rows[rows])

    def text(self, row: int, column: int) -> str:
        text: str = self.vocabulary.texts[self.codes[row, column]]
        return text

    @cached_property
    def _texts(self) -> Array:
        return np.array(self.vocabulary.texts, dtype=object)

    def texts(self, column: int) -> Array:
        """A column's cells, as they were typed."""
        texts: Array = self._texts[self.codes[:, column]]
        return texts

    def words(self, column: int) -> list[str]:
        """The distinct words in the top of a column."""
        codes = sorted(set(self.codes[:2000, column].tolist()))
        return [self.vocabulary.texts[code] for code in codes if self.vocabulary.word[code]]

    def heading(self, column: int) -> str:
        """A column's name, or its number if it has none."""
        return self.names[column] or f"column {column + 1}"

    def called(self, column: int) -> str:
        """A column's number and name, for a message."""
        name = f" ({listing([self.names[column]])})" if self.names[column] else ""
        return f"column {column + 1}{name}"

    def place(self, row: int, column: int) -> str:
        """Where a cell is, for a message."""
        return f"row {self.rows[row]}, {self.called(column)}"

    def values(self, columns: Sequence[int]) -> Array:
        """The numbers of these columns, with NaN where one is missing."""
        vocabulary, codes = self.vocabulary, self.codes[:, columns]
        used = np.zeros(len(vocabulary.texts), bool)
        used[codes] = True

        def first(mask: Array) -> str:
            row, at = divmod(int(mask[codes].argmax()), len(columns))
            return f"{self.place(row, columns[at])}: {listing([self.text(row, columns[at])])}"

        unread = used & vocabulary.word & ~vocabulary.place
        if unread.any():
            words = [vocabulary.texts[code] for code in np.flatnonzero(unread)[:6]]
            remedies = unranked_remedy(words) if len(words) < 6 else []
            raise Unsettled(f"{first(unread)} is not a number.", *remedies)
        paired = used & vocabulary.place
        paired[paired] = [bool(TWO_FIGURES.fullmatch(text)) for text in self._texts[paired]]
        if paired.any():
            message = f"Cells with two figures count as their first, as at {first(paired)}."
            warnings.warn(message, KemenyWarning, stacklevel=2)
        needs_point, needs_comma = (
            (used & ~np.isnan(one) & np.isnan(other)).any()
            for one, other in (
                (vocabulary.point, vocabulary.comma),
                (vocabulary.comma, vocabulary.point),
            )
        )
        # "1,234" is settled only by other cells. "1.234" alone is taken as it mostly is meant.
        unsettled = used & (vocabulary.point > vocabulary.comma)
        if needs_point == needs_comma and unsettled.any():
            raise KemenyError(
                f"{first(unsettled)} may have a decimal comma or a thousands separator. "
                "Write the numbers without separators, or with decimal points."
            )
        lookup = vocabulary.comma if needs_comma and not needs_point else vocabulary.value
        if np.isinf(lookup[used]).any():
            raise KemenyError(f"{first(np.isinf(lookup))} is too large.")
        small = np.nanmax(np.abs(lookup[used]), initial=0) < 2**20
        if small and not np.nansum(lookup[used] * 2 % 1):
            lookup = np.where(used, lookup, np.nan).astype(np.float32)
        values: Array = lookup[codes]
        return values

    def unread(self, rows: Array, column: int, why: str, meaning: str) -> Unsettled:
        """The refusal for the cells of a column that could not be understood."""
        row = int(rows.argmax())
        texts = [self.vocabulary.texts[code] for code in np.unique(self.codes[rows, column])[:6]]
        remedies = [Remedy(f"{listing(texts)} is {meaning}", missing=texts)] * (len(texts) < 4)
        cause = f"{self.place(row, column)}: {listing([self.text(row, column)])} {why}."
        return Unsettled(cause, *remedies)

    def select(self, given: Columns | None, option: str) -> list[int]:
        """The columns meant by names, numbers from 1, ranges and globs, in the order given."""
        if given is None:
            return []
        headings = [[name, *titles] for name, titles in zip(self.names, self.titles, strict=True)]
        return select(given, headings, option, "column")

    def one(self, given: Columns | None, option: str) -> int | None:
        """The single column that an option names."""
        found = self.select(given, option)
        if len(found) > 1:
            raise KemenyError(f"{listing(as_list(given))} matches {len(found)} columns, not one.")
        return found[0] if found else None

    def typed(self, columns: Sequence[int]) -> str:
        """A few columns as a user would type them: by name if that is short, or else by number."""
        names = [self.names[at] for at in columns]
        plain = all(re.fullmatch(r"[^\W\d][\w .-]{0,23}", name) for name in names)
        if plain and all(self.select(name, "") == [at] for name, at in zip(names, columns)):  # noqa: B905
            return ",".join(names)
        return ",".join(str(at + 1) for at in columns)


def unranked_remedy(texts: list[str]) -> list[Remedy]:
    """To take these cells as unranked, unless they have numbers in them that would be lost."""
    if any(re.search(r"\d.*[^\d.]|[^\d-].*\d", text) for text in texts):
        return []
    verb = "mean" if len(texts) > 1 else "means"
    return [Remedy(f"{listing(texts)} {verb} unranked", missing=texts)]
