"""A few items on each row, with the verdict on them: a number for each, or the best and the worst.

Such rows are races, heats, and the tasks of best-worst scaling and of triadic variety trials.
"""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from kemeny.io import blocks
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.entries import named_codes
from kemeny.io.headings import BEST, WORST
from kemeny.io.hints import HIGH, LOW, Ambiguity, Hint
from kemeny.io.reading import Reading
from kemeny.io.table import Column, Columns
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError

_ENDS, _MOST_ITEMS = f"{BEST}|{WORST}", 26


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Propose readings in which a row shows several items, with a best and worst or numbers."""
    chosen = evidence.selected
    if not chosen and not evidence.scored:
        yield from ((Strength.EVIDENT, found) for found in _best_and_worst(evidence))
    if evidence.layout != "matches" or not 4 < len(chosen) <= 2 * _MOST_ITEMS:
        return
    names, numbers = chosen.having("worded"), chosen.having("numeric")
    if len(names) == len(numbers) and names + numbers == chosen:
        yield Strength.UNIQUE, Heats(evidence, names, numbers)
        return
    # Unless headed as picks, two small numbers after four names are the scores of doubles.
    picks = Columns(chosen[-2:]).having("worded") or Columns(chosen[-2:]).saying(_ENDS)
    if len(picks) == 2 and all(_is_verdict(column, Columns(chosen[:-2])) for column in picks):
        yield Strength.UNIQUE, Heats(evidence, chosen[:-2], chosen[-2:])


def guesses(evidence: Evidence) -> Iterator[Hint]:
    """Yield hints that pair a series of name columns with its best and worst, or its numbers."""
    yield from (found.choice() for found in _best_and_worst(evidence))
    free = evidence.chosen or evidence.free
    for shown, numbers in product(_series(free), blocks.families(free.having("numeric"))):
        if len(numbers) == len(shown):
            ways = [LOW] if numbers.saying("rank|place|position") else [HIGH, LOW]
            yield from map(Heats(evidence, shown, numbers).choice().then, ways)


def _series(free: Columns) -> list[Columns]:
    """Sets of columns like "Player 1", "Player 2", "Player 3" that draw on the same names."""
    named = free.having("worded").lacking("answers").where(_marks) - free.saying(_ENDS)
    series = (one for one in blocks.families(named) if 2 < len(one) <= _MOST_ITEMS)
    return [one for one in series if one.linked()]


def _marks(column: Column) -> list[str]:
    """The letters and numbers that stand alone in a heading, as in "Player 2" or "variety_b"."""
    return re.findall(r"\b(\d+|[a-z])\b", column.words)


def _best_and_worst(evidence: Evidence) -> Iterator["Heats"]:
    """A candidate for each pair of "best" and "worst" columns, with any "overall" pair first."""
    best, worst = evidence.free.saying(BEST), evidence.free.saying(WORST)
    by_topic = {re.sub(_ENDS, "", column.words): column for column in worst}
    for shown in _series(evidence.free) if best and worst else []:
        for column in sorted(best, key=lambda one: ("overall" not in one.words, len(one.words))):
            pair = [column, by_topic.get(re.sub(_ENDS, "", column.words), column)]
            # Beside true positions, the best only repeats the first.
            repeats = shown[0].position and (shown[0].head == column.head).mean() > 0.9
            if pair[1] != column and not repeats and all(_is_verdict(one, shown) for one in pair):
                yield Heats(evidence, shown, pair)


def _picks(verdict: Column, shown: Columns, rows: slice = slice(None)) -> Array:
    """Each row's index in ``shown`` that ``verdict`` picks by name, letter or number, or -1."""
    table = verdict.table
    cells = table.by_name(table.codes[rows][:, [verdict, *shown]])
    named = (cells[:, 1:] == cells[:, :1]) & (cells[:, :1] != 0)
    if named.any(axis=1).sum() > np.count_nonzero(cells[:, 0]) / 2:
        return np.where(named.any(axis=1), named.argmax(axis=1), -1)
    # A letter or a number is that in the item's heading, or else counts the columns from the left.
    marks = ["".join(_marks(column)[-1:]) for column in shown]
    if len(set(marks) - {""}) < len(shown):
        marks = [str(sorted(shown).index(column) + 1) for column in shown]
    places = {_as_number(mark): at for at, mark in enumerate(marks)}
    codes, inverse = np.unique(cells[:, 0], return_inverse=True)
    picks = [places.get(_as_number(text), -1) for text in table.vocabulary.array[codes]]
    return np.array(picks)[inverse]


def _as_number(mark: str) -> str:
    """A letter as its place in the alphabet, and any other text as it is."""
    return str(ord(mark.lower()) - ord("a") + 1) if re.fullmatch("[a-zA-Z]", mark) else mark


def _is_verdict(column: Column, shown: Columns) -> bool:
    """Whether most cells of a column pick one of its row's items."""
    picks = _picks(column, shown, slice(len(column.head)))[column.head != 0]
    # Orders of items that are called A, B and C would pass for letters.
    by_name = np.isin(shown.head, column.head[column.head != 0]).any()
    repeats = (shown.head == column.head[:, None]).any(axis=1)[column.head != 0]
    return bool(len(picks) and (picks >= 0).mean() > 0.6 and (not by_name or repeats.mean() > 0.6))


class Heats(Candidate):
    """The columns of the items that are ``shown``, and then those of the ``verdict``."""

    layout = "matches"

    def __init__(self, evidence: Evidence, shown: list[Column], verdict: list[Column]) -> None:
        super().__init__(evidence, [*shown, *verdict])
        self.shown, self.verdict = Columns(shown), Columns(verdict)
        self.numbered = len(verdict) == len(shown)

    def choice(self) -> Hint:
        said = "have the numbers in" if self.numbered else "have their best and worst in"
        meaning = f"the items under {self.shown} {said} {self.verdict}"
        return Hint(meaning, layout="matches", columns=self.columns.typed)

    def odds(self) -> float:
        if not self.numbered:
            return 8
        # Each number's heading has what sets its item's heading apart, such as the 2 of "Player 2".
        own = list(map(_marks, self.columns))
        paired = own[: len(self.shown)] == own[len(self.shown) :]
        return 3 + 2 * paired + 2 * bool(self.verdict.having("rank", "score", "position"))

    def roles(self) -> dict[Column, str]:
        said = ["score"] * len(self.shown) if self.numbered else ["best", "worst"]
        return dict.fromkeys(self.shown, "item name") | dict(zip(self.verdict, said, strict=True))

    def objections(self) -> Iterator[Ambiguity]:
        if self.numbered and not self.best:
            yield Ambiguity(f"{self.verdict} may be ranks or scores.", LOW, HIGH)
        if not self.numbered and self.best:
            raise KemenyError(f"{self.verdict} name the best and the worst, and are no scores.")
        if not self.numbered and Columns(self.verdict[:1]).saying(WORST):
            turned = Heats(self.evidence, self.shown, self.verdict[::-1]).choice()
            yield Ambiguity(f"{self.verdict[0]} is given as the best.", turned)

    def _levels(self) -> Array:
        """Rows × shown items of levels, lower being better; NaN where there is no verdict."""
        table = self.table
        if self.numbered:
            return table.values(self.verdict) * (1 if self.best == "low" else -1)
        best, worst = picks = np.array([_picks(column, self.shown) for column in self.verdict])
        given = ~table.vocabulary.missing[table.codes[:, self.verdict]].T
        shown = ~table.vocabulary.missing[table.codes[:, self.shown]]
        for end, row in np.argwhere(given & ((picks < 0) | ~shown[np.arange(len(shown)), picks])):
            # A number out of range more likely shows that all are counted in another way.
            text = table.text(self.verdict[end])[row]
            void = None if text.isdecimal() else Hint("that is no verdict", missing=[text])
            raise Ambiguity(
                f"{table.cell(row, self.verdict[end])} is none of the row's items.", void
            )
        places = np.arange(len(self.shown))
        levels = 1.0 * (places == worst[:, None]) - (places == best[:, None])
        return np.where((best != worst)[:, None], levels, np.nan)

    def read(self) -> Reading:
        table, levels = self.table, self._levels()
        codes = table.codes[:, self.shown]
        blank, judged = table.vocabulary.missing[codes], ~np.isnan(levels)
        for row, at in np.argwhere(blank & judged & self.numbered):
            raise KemenyError(f"{table.cell(row, self.verdict[at])} belongs to no name.")
        rows, places = np.nonzero(judged & ~blank)
        if not len(rows):
            raise KemenyError(f"no row has a verdict under {self.verdict}.")
        cells, items = named_codes(table, codes[rows, places])
        profile = self.from_entries(rows, cells, levels[rows, places], items)
        said = f"scores, {self.best}er is better," if self.numbered else "their best and worst"
        reading = Reading(profile, f"items {self.shown.place} and {said} {self.verdict.place}")
        # As with scores, an item that was not shown is not judged, and equal ones are no tie.
        return reading.changed(kind="scores")
