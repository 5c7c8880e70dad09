"""A grid with its header found: named columns over a body of cells."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kemeny.formats.cells import MISSING, name_key, numbers, spelled_ranks
from kemeny.formats.hints import Column, as_list
from kemeny.support.arrays import Array, blocks
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing


class Vocabulary:
    """For each distinct text: whether it is missing, and its value under either decimal mark."""

    def __init__(self, texts: list[str], missing: Sequence[str] = ()) -> None:
        self.texts = texts
        readings = np.array([numbers(text) for text in texts])
        for code, rank in spelled_ranks(texts).items():
            readings[code] = rank
        self.point: Array = readings[:, 0]
        self.comma: Array = readings[:, 1]
        # A decimal point is the likelier reading where a cell has two.
        self.value: Array = np.where(np.isnan(self.point), self.comma, self.point)
        markers = MISSING | {marker.strip().casefold() for marker in missing}
        self.missing = np.array([text.casefold() in markers for text in texts])
        self.missing |= np.isin(self.value, [numbers(marker)[0] for marker in missing])
        for values in (self.point, self.comma, self.value):
            values[self.missing] = np.nan
        self.word = np.isnan(self.value) & ~self.missing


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
        totals = np.zeros((2, self.width), np.int64)
        for rows in blocks(*self.codes.shape):
            totals[0] += (~np.isnan(self.vocabulary.value))[self.codes[rows]].sum(axis=0)
            totals[1] += self.vocabulary.word[self.codes[rows]].sum(axis=0)
        return totals[0], totals[1]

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
        codes = np.unique(self.codes[:2000, column])
        return [self.vocabulary.texts[code] for code in codes[self.vocabulary.word[codes]]]

    def heading(self, column: int) -> str:
        """A column's name, or its number if it has none."""
        return self.names[column] or f"column {column + 1}"

    def place(self, row: int, column: int) -> str:
        """Where a cell is, for a message."""
        name = f" ({listing([self.names[column]])})" if self.names[column] else ""
        return f"row {self.rows[row]}, column {column + 1}{name}"

    def values(self, columns: Sequence[int], remedy: str = "") -> Array:
        """The numbers of these columns, with NaN where one is missing."""
        vocabulary, codes = self.vocabulary, self.codes[:, columns]
        used = np.zeros(len(vocabulary.texts), bool)
        used[codes] = True

        def first(mask: Array) -> str:
            row, at = divmod(int(mask[codes].argmax()), len(columns))
            return f"{self.place(row, columns[at])}: {listing([self.text(row, columns[at])])}"

        if (used & vocabulary.word).any():
            raise KemenyError(f"{first(vocabulary.word)} is not a number. Fix the cell{remedy}.")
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

    def select(self, given: Column | Sequence[Column] | None, flag: str) -> list[int]:
        """The columns meant by names, numbers from 1, ranges and globs, in the order given."""
        chosen: list[int] = []
        entries = () if given is None else [given] if isinstance(given, str | int) else given
        for entry in entries:
            found = self._find(str(entry), by_name=isinstance(entry, str))
            for part in [] if found else str(entry).split(","):
                if not (more := self._find(part.strip(), by_name=True)):
                    raise KemenyError(
                        f"{flag}: there is no column {listing([part])}. The columns are 1 to "
                        f"{self.width}: {listing(map(self.heading, range(self.width)), 20)}."
                    )
                found += more
            chosen += found
        return list(dict.fromkeys(chosen))

    def one(self, given: Column | None, flag: str) -> int | None:
        """The single column that an option names."""
        found = self.select(given, flag)
        if len(found) > 1:
            raise KemenyError(f"{flag} {as_list(given)[0]} matches {len(found)} columns, not one.")
        return found[0] if found else None

    def _find(self, entry: str, by_name: bool) -> list[int]:
        if span := re.fullmatch(r"(\d{1,9})(?: ?[-–] ?(\d{1,9}))?", entry, re.ASCII):
            first, last = int(span[1]), int(span[2] or span[1])
            if 1 <= first <= last <= self.width:
                return list(range(first - 1, last))
        if not by_name or not entry:
            return []
        headings = [[name, *titles] for name, titles in zip(self.names, self.titles, strict=True)]
        key = name_key(entry)
        for matches in (
            lambda heading: heading == entry,
            lambda heading: name_key(heading) == key,
            lambda heading: fnmatch.fnmatchcase(name_key(heading), key.replace("[", "[[]")),
        ):
            if found := [at for at, own in enumerate(headings) if any(map(matches, own))]:
                return found
        return []


def span_text(columns: Sequence[int], dash: str = "-") -> str:
    """Columns as ``--columns`` takes them: ``2,4-6``."""
    runs: list[list[int]] = []
    for column in columns:
        if runs and runs[-1][1] == column:
            runs[-1][1] += 1
        else:
            runs.append([column + 1, column + 1])
    return ",".join(str(first) if first == last else f"{first}{dash}{last}" for first, last in runs)


def in_columns(columns: Sequence[int]) -> str:
    """``in columns 10–15``, for the line that says how a file was read."""
    return f"in column{'s' if len(columns) > 1 else ''} {span_text(columns, '–')}"
