"""A table with its header found, and the description of each of its columns."""

import fnmatch
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from kemeny.io import headings
from kemeny.io.cells import DATE, TWO_FIGURES, Vocabulary
from kemeny.io.hints import AmbiguousInput, unranked
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_SAMPLE_ROWS, _HEAD_ROWS, _HEAD_CELLS = 500, 2000, 200_000
# Answers that many questions share, and that are no names of items.
_ANSWER = re.compile(
    r"(\w+ )?((dis)?agree|(dis)?satisfied|(un)?important|(un)?likely|good|poor|(un)?favou?rabl[ey])"
    r"|neutral|neither .*|yes|no|true|false|always|often|sometimes|rarely|never"
    r"|top|middle|bottom|best|worst|high|medium|low|(most|least) (preferred|favou?rite)"
)


class Column(int):
    """A column's index from 0, which also describes the column. Each fact is worked out once.

    ``name`` is its own heading, ``words`` the same as plain words, ``question`` the survey question
    that it belongs to, if any, and ``titles`` its cells in the header rows.
    """

    def __new__(cls, index: int, table: "DataTable") -> Self:
        return super().__new__(cls, index)

    def __init__(self, index: int, table: "DataTable") -> None:
        self.table = table
        self.name, self.question, self.titles = table.header[index]
        self.heading, self.words = self.name or f"column {index + 1}", headings.words(self.name)
        self.codes, self.head = table.codes[:, index], table.head[:, index]
        self.sample = table.sample[:, index]
        self.numbers, self.texts = table.census[:, index].tolist()
        self.numeric: bool = self.numbers > self.texts
        self.worded: bool = self.texts > 0 and not self.numeric

    def __str__(self) -> str:
        return f"column {self + 1}" + (f" ({listing([self.name])})" if self.name else "")

    def headed(self, *kinds: str) -> bool:
        """Whether it has such a heading, and is no choice of a survey question."""
        return not self.question and headings.says(self.name, *kinds)

    @cached_property
    def position(self) -> int | None:
        """The place that a heading like "2nd choice" names."""
        return headings.position(self.name)

    @cached_property
    def values(self) -> Array:
        """Its numbers, with NaN for the other cells."""
        return np.asarray(self.table.vocabulary.value[self.codes])

    @cached_property
    def names(self) -> list[str]:
        """The distinct words in its top rows."""
        vocabulary, codes = self.table.vocabulary, sorted(set(self.codes[:_HEAD_ROWS].tolist()))
        return [vocabulary.texts[code] for code in codes if vocabulary.word[code]]

    @cached_property
    def stock(self) -> set[int]:
        """The distinct cells of its top rows, whatever their spelling."""
        return set(self.head.tolist()) - {0}

    @cached_property
    def distinct(self) -> bool:
        """Whether each row has a cell of its own."""
        return bool(self.codes.all() and np.bincount(self.codes).max() == 1)

    @cached_property
    def counts_rows(self) -> bool:
        """Whether it numbers the rows, from 0 or from 1."""
        top = self.table.vocabulary.value[self.codes[:_HEAD_ROWS]]
        return bool(len(top) > 2 and top[0] in (0, 1) and (np.diff(top) == 1).all())

    @cached_property
    def answers(self) -> bool:
        """Whether its words are those of a scale, or yes and no."""
        words = self.names[:20]
        return 2 * sum(bool(_ANSWER.fullmatch(name_key(word))) for word in words) > len(words)

    @cached_property
    def figures(self) -> bool:
        """Whether its words are mostly figures, like "91.2/88.0", though no dates."""
        found = [re.fullmatch(r"[\d\W]*\d[\d\W]*", s) and not DATE.match(s) for s in self.names]
        return 2 * sum(map(bool, found)) > len(found)

    @cached_property
    def weighs(self) -> bool:
        """Whether it holds numbers under a heading of weights or counts."""
        # N beside M is a letter, and Wk beside a date is a week.
        rivals = {"n": {"m"}, "wk": {"date", "day", "season", "winner"}}.get(self.words, set())
        rivalled = rivals and rivals & {other.words for other in self.table.columns}
        return self.headed("weight") and self.numeric and not self.texts and not rivalled

    def overlap(self, other: "Column") -> float:
        """The share of names that two columns have in common, of the column with fewer."""
        return len(self.stock & other.stock) / max(1, min(len(self.stock), len(other.stock)))


@dataclass
class DataTable:
    """Named columns over a body of cells, which are codes into a vocabulary.

    ``header`` has each column's name, question and titles, ``rows`` each row's place in the file,
    ``notes`` the rows that were left out, and ``width`` how many cells each row has as typed,
    if all have as many.
    """

    header: list[tuple[str, str, list[str]]]
    codes: Array
    rows: Array
    vocabulary: Vocabulary
    notes: list[str] = field(default_factory=list)
    width: int | None = None

    @cached_property
    def columns(self) -> list[Column]:
        return [Column(at, self) for at in range(len(self.header))]

    @cached_property
    def used(self) -> list[Column]:
        """The columns that have a heading or a cell."""
        filled = np.asarray(self.codes.any(axis=0)).tolist()
        return [column for column in self.columns if column.name or filled[column]]

    @cached_property
    def has_header(self) -> bool:
        return any(name for name, _, _ in self.header)

    @cached_property
    def census(self) -> Array:
        """How many numbers, and how many words, each column holds."""
        totals = np.zeros((3, len(self.header)), np.int64)
        kinds = self.vocabulary.number + 2 * self.vocabulary.word + self.vocabulary.place
        for rows in blocks(*self.codes.shape):
            cells = kinds.astype(np.int8)[self.codes[rows]]
            totals += [(cells == kind).sum(axis=0) for kind in (1, 2, 3)]
        numbers, words, places = totals
        # "T2" and "18-24" are numbers only among numbers, in their column or their question.
        numeric = {self.header[at][1] for at in np.flatnonzero(numbers)} - {""}
        among = (numbers > 0) | [question in numeric for _, question, _ in self.header]
        return np.array([numbers + places * among, words + places * ~among])

    @cached_property
    def sample(self) -> Array:
        """The numbers of a few hundred rows from all over the table, with NaN for other cells."""
        step = max(1, len(self.codes) // _SAMPLE_ROWS)
        return np.asarray(self.vocabulary.value[self.codes[::step]])

    @cached_property
    def head(self) -> Array:
        """The top rows, with one code for all spellings of a name and 0 for what is missing."""
        return self.by_name(self.codes[: min(_HEAD_ROWS, max(20, _HEAD_CELLS // len(self.header)))])

    def by_name(self, codes: Array) -> Array:
        """These cells, with one code for all spellings of a name and 0 for what is missing."""
        same, firsts = np.zeros(len(self.vocabulary.texts), np.int32), dict[str, int]()
        for code in np.flatnonzero(self.occurring(codes) & ~self.vocabulary.missing).tolist():
            same[code] = firsts.setdefault(name_key(self.vocabulary.texts[code]), code)
        return np.asarray(same[codes])

    def occurring(self, codes: Array) -> Array:
        """A mask of the texts that occur in these cells."""
        used = np.zeros(len(self.vocabulary.texts), bool)
        used[codes] = True
        return used

    def part(self, rows: Any) -> Self:
        """The table with only these rows."""
        return replace(self, codes=self.codes[rows], rows=self.rows[rows])

    def text(self, *columns: int) -> Array:
        """Each row's cell in one column, or its cells in several, as "a / b"."""
        cells = self.vocabulary.array[self.codes[:, columns]]
        if len(columns) == 1:
            return np.asarray(cells[:, 0])
        return np.array([" / ".join(filter(None, row)) for row in cells.tolist()], object)

    def cell(self, row: int, column: int) -> str:
        """Where a cell is and what it holds, for a message."""
        text = self.vocabulary.texts[self.codes[row, column]]
        shown = listing([text]) if text else "an empty cell"
        return f"row {self.rows[row]}, {self.columns[column]}: {shown}"

    def values(self, columns: Sequence[int]) -> Array:
        """The numbers of these columns, with NaN where one is missing."""
        vocabulary, codes = self.vocabulary, self.codes[:, columns]
        used, point, comma = self.occurring(codes), vocabulary.point, vocabulary.comma

        def first(mask: Array) -> str:
            row, at = divmod(int(mask[codes].argmax()), len(columns))
            return self.cell(row, columns[at])

        if (unread := used & vocabulary.word & ~vocabulary.place).any():
            words = vocabulary.array[unread][:6].tolist()
            # Words with a number in them are not called unranked, since it would be lost.
            plain = (
                len(words) < 6
                and all(
                    self.columns[at].numbers or len(self.columns[at].names) < 2 for at in columns
                )
                and not re.search(r"\d", "".join(words))
            )
            raise AmbiguousInput(
                f"{first(unread)} is not a number.", unranked(words) if plain else None
            )
        paired = used & vocabulary.place
        paired[paired] = [bool(TWO_FIGURES.match(text)) for text in vocabulary.array[paired]]
        if paired.any():
            message = f"Cells with two figures count as their first, as at {first(paired)}."
            warnings.warn(message, KemenyWarning, stacklevel=2)
        needs_point = (used & ~np.isnan(point) & np.isnan(comma)).any()
        needs_comma = (used & ~np.isnan(comma) & np.isnan(point)).any()
        # "1,234" is settled only by other cells. "1.234" alone is taken as it mostly is meant.
        if needs_point == needs_comma and (unclear := used & (point > comma)).any():
            raise KemenyError(
                f"{first(unclear)} may have a decimal comma or a thousands separator. "
                "Write the numbers without separators, or with decimal points."
            )
        lookup = comma if needs_comma and not needs_point else vocabulary.value
        if np.isinf(lookup[used]).any():
            raise KemenyError(f"{first(np.isinf(lookup))} is too large.")
        if np.nanmax(np.abs(lookup[used]), initial=0) < 2**20 and not np.nansum(
            lookup[used] * 2 % 1
        ):
            lookup = np.where(used, lookup, np.nan).astype(np.float32)
        return np.asarray(lookup[codes])

    def amounts(self, column: int, *, whole: bool = False) -> Array:
        """A column of weights or counts."""
        values = self.values([column])[:, 0].astype(float)
        bad = ~(values >= 0) | self.vocabulary.place[self.codes[:, column]]
        if (bad := bad | (whole & (values % 1 != 0))).any():
            kind = "count, which is a whole" if whole else "weight, which is a"
            raise KemenyError(
                f"{self.cell(int(bad.argmax()), column)} is no {kind} number of 0 or more."
            )
        return values

    def select(self, given: Any, option: str = "") -> list[Column]:
        """The columns meant by names, numbers from 1, ranges and globs, in the order given."""
        names = [] if given is None else [[name, *titles] for name, _, titles in self.header]
        return [self.columns[at] for at in select(given, names, option, "column")]

    def one(self, given: Any, option: str = "") -> Column | None:
        """The single column that an option names."""
        if len(found := self.select(given, option)) > 1:
            raise KemenyError(f"{listing([given])} matches {len(found)} columns, not one.")
        return found[0] if found else None

    def typed(self, columns: Sequence[Column]) -> str:
        """A few columns as a user would type them: by name if that is short, or else by number."""
        plain = all(re.fullmatch(r"[^\W\d][\w .-]{0,23}", column.name) for column in columns)
        if plain and all(self.select(column.name) == [column] for column in columns):
            return ",".join(column.name for column in columns)
        return ",".join(str(column + 1) for column in columns)


def select(given: Any, names: list[list[str]], option: str, noun: str) -> list[int]:
    """The places meant by names, numbers from 1, ranges and globs, given each one's names."""
    chosen: list[int] = []
    for entry in [] if given is None else [given] if isinstance(given, str | int) else given:
        found = _find(str(entry), names, by_name=isinstance(entry, str))
        for part in [] if found else str(entry).split(","):
            if not (more := _find(part.strip(), names, by_name=True)):
                known = (own[0] or f"{noun} {at}" for at, own in enumerate(names, 1))
                raise KemenyError(
                    f"there is no {noun} {listing([part])}{option and f' for {spell(option)}'}. "
                    f"The {noun}s are 1 to {len(names)}: {listing(known, 20)}."
                )
            found += more
        chosen += found
    return list(dict.fromkeys(chosen))


def _find(entry: str, names: list[list[str]], by_name: bool) -> list[int]:
    if numbers := re.fullmatch(r"(\d{1,9})(?: ?[-–] ?(\d{1,9}))?", entry, re.ASCII):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if 1 <= first <= last <= len(names):
            return list(range(first - 1, last))
    key = name_key(entry)
    for matches in (
        lambda name: name == entry,
        lambda name: name_key(name) == key,
        lambda name: fnmatch.fnmatchcase(name_key(name), key.replace("[", "[[]")),
    ):
        if (
            by_name
            and entry
            and (found := [at for at, own in enumerate(names) if any(map(matches, own))])
        ):
            return found
    return []


def span(columns: Sequence[int], dash: str = "-") -> str:
    """Columns as a user may type them: ``2,4-6``."""
    runs: list[list[int]] = []
    for column in columns:
        if runs and runs[-1][1] == column:
            runs[-1][1] += 1
        else:
            runs.append([column + 1, column + 1])
    return ",".join(str(first) if first == last else f"{first}{dash}{last}" for first, last in runs)


def in_columns(columns: Sequence[int]) -> str:
    """``in columns 10–15``, for the line that says how a file was read."""
    return f"in column{'s' if len(columns) > 1 else ''} {span(columns, '–')}"


def titled(columns: Sequence[Column], most: int = 4) -> str:
    """The first few columns' headings in quotes, for a message."""
    return listing((column.heading for column in columns), most)
