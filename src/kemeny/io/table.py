"""A table with its header found, and the description of each of its columns."""

import fnmatch
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np

from kemeny.io import headings
from kemeny.io.cells import DATE, DISCARD, DURATION, TWO_FIGURES, Vocabulary, grade
from kemeny.io.hints import Ambiguity, Hint, unranked
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

# Two columns draw on one stock of names if they share this much of it.
MUCH = 0.3
_SAMPLE_ROWS, _HEAD_ROWS, _HEAD_CELLS, _END_ROWS = 500, 2000, 200_000, 8000
_DATE = re.compile(rf"(?:{DATE.pattern}|\d+:\d\d).*")
_FIGURES = re.compile(r"[\d\W]*\d[\d\W]*")  # such as 91.2/88.0
_TAKEN_AS = {
    TWO_FIGURES: "Cells with two figures count as their first",
    DISCARD: "Places in brackets, or with a penalty, count as they stand",
}


class Column(int):
    """A column's index from 0, which also describes the column. Each fact is worked out once.

    ``name`` is its heading, ``words`` the same as plain words, ``question`` the survey question it
    belongs to, and ``titles`` its cells in the header rows. ``numbers`` and ``texts`` count cells.
    """

    def __new__(cls, index: int, table: "DataTable") -> Self:
        return super().__new__(cls, index)

    def __init__(self, index: int, table: "DataTable") -> None:
        self.table, (self.name, self.question, self.titles) = table, table.header[index]
        self.heading, self.words = self.name or f"column {index + 1}", headings.words(self.name)
        # What a question offers, and a whole sentence, say nothing of the column's role.
        self.titled = not self.question and self.words.count(" ") < 9
        self.position = headings.position(self.name)
        self.codes, self.head = table.codes[:, index], table.head[:, index]
        self.sample = table.sample[:, index]
        self.numbers, self.texts = table.census[:, index].tolist()
        self.numeric: bool = self.numbers > self.texts
        self.worded: bool = self.texts > 0 and not self.numeric

    def __str__(self) -> str:
        return f"column {self + 1}" + (f" ({listing([self.name])})" if self.name else "")

    def has(self, *kinds: str) -> bool:
        """Whether its heading is of one of these `KINDS`, or one of these attributes is true."""
        for kind in kinds:
            if kind not in headings.KINDS and getattr(self, kind):
                return True
            if kind in headings.KINDS and self.titled and headings.says(self.name, kind):
                return True
        return False

    @cached_property
    def template(self) -> str:
        """Its heading's words with every number as 0, which is the same for "Rank 1", "Rank 2"."""
        return re.sub(r"\d+", "0", self.words)

    @cached_property
    def names(self) -> list[str]:
        """The distinct words in its top rows."""
        vocabulary, codes = self.table.vocabulary, np.unique(self.codes[:_HEAD_ROWS])
        return list(vocabulary.array[codes[vocabulary.word[codes]]])

    @cached_property
    def stock(self) -> set[int]:
        """The codes of the distinct values in its top rows, with spellings of a name merged."""
        return set(self.head.tolist()) - {0}

    @cached_property
    def distinct(self) -> bool:
        """Whether every cell is filled, and no two are the same."""
        return bool(self.codes.all() and np.bincount(self.codes).max() == 1)

    @cached_property
    def counts_rows(self) -> bool:
        """Whether it numbers the rows, from 0 or from 1."""
        top = self.table.vocabulary.value[self.codes[:_HEAD_ROWS]]
        return bool(len(top) > 2 and top[0] in (0, 1) and (np.diff(top) == 1).all())

    @cached_property
    def monotone(self) -> bool:
        """Whether its numbers mostly rise, or mostly fall, and never turn."""
        signs = np.nan_to_num(np.sign(np.diff(self.sample)))
        return bool(len(signs) > 1 and abs(signs.sum()) == abs(signs).sum() > len(signs) / 2)

    @cached_property
    def ends(self) -> Array:
        """Its cells; in a long table, only those of the first and last few thousand rows."""
        return np.delete(self.codes, slice(_END_ROWS, -_END_ROWS))

    @cached_property
    def scale(self) -> float:
        """The order of magnitude of its numbers: log10 of their 80th percentile."""
        sizes = np.abs(self.sample[np.isfinite(self.sample) & (self.sample != 0)])
        return float(np.log10(np.quantile(sizes, 0.8))) if len(sizes) else 0.0

    @cached_property
    def ranks_rows(self) -> bool:
        """Whether its numbers could rank the rows: wholes or halves from 1 up, mostly distinct."""
        given = self.table.vocabulary.value[self.codes[self.codes != 0]]
        given = given[~np.isnan(given)]
        whole = len(given) > 2 and not (given * 2 % 1).any() and 1 <= given.min() <= 2
        return bool(
            whole and given.max() <= 2 * len(self.codes) and len(set(given)) > len(given) / 2
        )

    @cached_property
    def balanced(self) -> bool:
        """Whether it has a few values that are all equally frequent, as a trial's factor does."""
        counts = np.unique(self.codes, return_counts=True)[1]
        return bool(1 < len(counts) <= 12 and counts[0] > 2 and not np.ptp(counts))

    @cached_property
    def prose(self) -> bool:
        """Whether its cells are too long to be names."""
        return bool(np.mean([name.count(" ") for name in self.names[:50]] or [0]) > 11)

    @cached_property
    def weighs(self) -> bool:
        """Whether it holds numbers under a heading of weights or counts."""
        # N beside M is a letter, and Wk beside a date is a week.
        rivals = {"n": ["m"], "wk": ["date", "day", "season", "winner"]}.get(self.words)
        rivalled = rivals and any(other.words in rivals for other in self.table.columns)
        return self.has("weight") and self.numeric and not self.texts and not rivalled

    @cached_property
    def is_cost(self) -> bool:
        """Whether less is better, by its heading or because it holds times."""
        return self.timed or headings.lower_is_better(self.name)

    @cached_property
    def models(self) -> bool:
        """Whether a fair share of its names are those of well-known models."""
        return not self.prose and headings.are_models(self.names[:200])

    def _mostly(self, test: Callable[[str], object]) -> bool:
        words = self.names[:20]
        return 2 * sum(test(word) is not None for word in words) > len(words)

    answers = cached_property(lambda self: len(self.names) < 12 and self._mostly(grade))
    dates = cached_property(lambda self: self._mostly(_DATE.fullmatch))
    figures = cached_property(lambda self: self._mostly(_FIGURES.fullmatch) and not self.dates)
    paired = cached_property(lambda self: self._mostly(TWO_FIGURES.match))
    timed = cached_property(lambda self: self._mostly(DURATION.fullmatch))

    @property
    def typed(self) -> str:
        return Columns([self]).typed

    def apart(self) -> Hint:
        """The hint that makes each of its values a problem of its own."""
        return Hint(f"each {listing([self.heading])} is apart", per=self.typed)

    def overlap(self, other: "Column") -> float:
        return overlap(self.stock, other.stock)


def overlap(one: set[Any], other: set[Any]) -> float:
    """The number of values that two sets share, divided by the size of the smaller."""
    return len(one & other) / max(1, min(len(one), len(other)))


def repeat_rate(lists: Array) -> float:
    """The share of entries that repeat an earlier one in their row. Code 0 is an empty cell."""
    ordered = np.sort(lists, axis=1)
    named = ordered[:, 1:] != 0
    return float((named & (np.diff(ordered, axis=1) == 0)).sum() / max(1, named.sum()))


class Columns(list[Column]):
    """Some columns of one table. In a message they stand for their first few headings."""

    def __str__(self) -> str:
        return listing((column.heading for column in self), 4)

    def __sub__(self, others: Iterable[Column | None]) -> "Columns":
        left_out = set(others)
        return Columns(column for column in self if column not in left_out)

    def where(self, test: Callable[[Column], object]) -> "Columns":
        return Columns(filter(test, self))

    def having(self, *kinds: str) -> "Columns":
        return Columns(column for column in self if column.has(*kinds))

    def lacking(self, *kinds: str) -> "Columns":
        return Columns(column for column in self if not column.has(*kinds))

    def saying(self, pattern: str) -> "Columns":
        """The columns whose heading's `words` contain this regular expression, as whole words."""
        return self.where(lambda column: re.search(rf"\b(?:{pattern})\b", column.words))

    @property
    def head(self) -> Array:
        return self[0].table.head[:, self]

    @property
    def sample(self) -> Array:
        return self[0].table.sample[:, self]

    @property
    def cells(self) -> list[str]:
        """The distinct texts in the top rows of the first 50 of these columns."""
        table = self[0].table
        return list(table.vocabulary.array[np.unique(table.codes[:_HEAD_ROWS, self[:50]])])

    @property
    def mostly_numbers(self) -> bool:
        return bool(sum(column.numbers - column.texts for column in self) >= 0)

    @property
    def typed(self) -> str:
        """As a user would type them one by one: by name if that is short, or else by number."""
        plain = all(re.fullmatch(r"[^\W\d][\w .-]{0,23}", column.name) for column in self)
        if plain and all(column.table.select(column.name) == [column] for column in self):
            return ",".join(column.name for column in self)
        return ",".join(str(column + 1) for column in self)

    def span(self, dash: str = "-") -> str:
        """As numbers and ranges: ``2,4-6``."""
        steps = groupby(enumerate(self), lambda entry: entry[1] - entry[0])
        runs = ([column + 1 for _, column in run] for _, run in steps)
        return ",".join(f"{run[0]}{dash}{run[-1]}" if run[1:] else str(run[0]) for run in runs)

    @property
    def place(self) -> str:
        """``in columns 10–15``, for the line that says how a file was read."""
        return f"in column{'s' if len(self) > 1 else ''} {self.span('–')}"

    def linked(self) -> dict[Column, Column]:
        """Group the columns that share a name, and map each such column to its group's first."""
        leader, holder = dict[Column, Column](), dict[int, Column]()

        def lead(column: Column) -> Column:
            while leader.setdefault(column, column) != column:
                leader[column] = column = leader[leader[column]]
            return column

        for column in self:
            for other in {holder.setdefault(code, column) for code in column.stock} - {column}:
                first, second = sorted((lead(other), lead(column)))
                leader[second] = first
        return {column: lead(column) for column in self if column in leader}

    def hint(self, meaning: str = "", **options: Any) -> Hint:
        """The hint that chooses these columns."""
        return Hint(meaning, **options, columns=self.span())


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
    labelled: bool = False

    @cached_property
    def columns(self) -> Columns:
        return Columns(Column(at, self) for at in range(len(self.header)))

    @cached_property
    def used(self) -> Columns:
        """The columns that have a heading or a cell."""
        filled = np.asarray(self.codes.any(axis=0)).tolist()
        return self.columns.where(lambda column: column.name or filled[column])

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
        """A mask over the vocabulary: which texts occur in these cells."""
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
            # Words are not called unranked if they hold a number, or are all that a column has.
            named = any(c.names[1:] and not c.numbers for c in self.columns if c in columns)
            numbered = any(re.match(r"\W*([^\W\d]+\W*)?\d", word) for word in words)
            plain = len(words) < 6 and not named and not numbered
            clean = Columns(self.columns[c] for c in columns if not unread[self.codes[:, c]].any())
            ways = [unranked(words)] if plain else []
            if len(clean) > 0.8 * len(columns):
                ways.append(clean.hint("a column with such a cell is left out"))
            raise Ambiguity(f"{first(unread)} is not a number.", *ways)
        if any(map(DURATION.fullmatch, vocabulary.array[used & vocabulary.place])):
            gaps = used & [text.startswith("+") for text in vocabulary.texts]
            if gaps.any():
                raise KemenyError(f"{first(gaps)} is a gap among times. Give times, or places.")
        for form, taken in _TAKEN_AS.items():
            odd = used & vocabulary.place
            odd[odd] = [bool(form.match(text)) for text in vocabulary.array[odd]]
            if odd.any():
                warnings.warn(f"{taken}, as at {first(odd)}.", KemenyWarning, stacklevel=2)
        needs_point = (used & ~np.isnan(point) & np.isnan(comma)).any()
        needs_comma = (used & ~np.isnan(comma) & np.isnan(point)).any()
        # "1,234" is settled only by other cells. "1.234" alone is taken as it mostly is meant.
        if needs_point == needs_comma and (unclear := used & (abs(point) > abs(comma))).any():
            raise KemenyError(
                f"{first(unclear)} may have a decimal comma or a thousands separator. "
                "Write the numbers without separators, or with decimal points."
            )
        lookup = comma if needs_comma and not needs_point else vocabulary.value
        if np.isinf(lookup[used]).any():
            raise KemenyError(f"{first(np.isinf(lookup))} is too large.")
        if np.nanmax(abs(lookup[used]), initial=0) < 2**20 and not np.nansum(lookup[used] * 2 % 1):
            lookup = np.where(used, lookup, np.nan).astype(np.float32)
        return np.asarray(lookup[codes])

    def amounts(self, column: int, *, whole: bool = False) -> Array:
        """Read a column of weights or counts, and refuse any that is missing or negative."""
        values = self.values([column])[:, 0].astype(float)
        bad = ~(values >= 0) | self.vocabulary.place[self.codes[:, column]]
        if (bad := bad | (whole & (values % 1 != 0))).any():
            cell, kind = self.cell(int(bad.argmax()), column), "whole number" if whole else "number"
            raise KemenyError(f"{cell} is no count or weight, which is a {kind} of 0 or more.")
        return values

    def select(self, given: Any, option: str = "") -> Columns:
        """The columns meant by names, numbers from 1, ranges and globs, in the order given."""
        names = [] if given is None else [[name, *titles] for name, _, titles in self.header]
        return Columns(self.columns[at] for at in select(given, names, option, "column"))

    def find(self, given: Any) -> Columns:
        """Like `select`, but with no columns, and no error, if the option names none."""
        try:
            return self.select(given)
        except KemenyError:
            return Columns()

    def one(self, given: Any, option: str = "") -> Column | None:
        """The single column that an option names."""
        if len(found := self.select(given, option)) > 1:
            raise KemenyError(f"{listing([given])} matches {len(found)} columns, not one.")
        return found[0] if found else None


def select(given: Any, names: list[list[str]], option: str, noun: str) -> list[int]:
    """The indices that ``given`` selects by name, number from 1, range or glob.

    ``names[i]`` lists the names of entry i. ``option`` and ``noun`` are only for the error.
    """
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
        entry.__eq__,
        lambda name: name_key(name) == key,
        lambda name: fnmatch.fnmatchcase(name_key(name), key.replace("[", "[[]")),
    ):
        if found := [at for at, own in enumerate(names) if any(map(matches, own))]:
            break
    return found if by_name and entry else []
