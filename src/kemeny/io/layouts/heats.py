"""A few items on each row, with the verdict on them: a number for each, or the best and the worst.

Such rows are races, heats, and the tasks of best-worst scaling and of triadic variety trials.
"""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from kemeny.io import blocks
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.entries import first_mentions, named_codes
from kemeny.io.hints import HIGH, LOW, Ambiguity, Hint
from kemeny.io.reading import Reading
from kemeny.io.table import Column, Columns
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError

_BEST, _WORST = "best|most|pos(itive)?|top", "worst|least|neg(ative)?|bottom"
_MOST_ITEMS = 26


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """A candidate for each best and worst of a series of names, or for the chosen columns."""
    chosen, half = evidence.selected, len(evidence.selected) // 2
    if not chosen and not evidence.scored:
        yield from ((Strength.EVIDENT, found) for found in _best_and_worst(evidence))
    if evidence.layout != "matches" or not 4 < len(chosen) <= 2 * _MOST_ITEMS:
        return
    if not Columns(chosen[:half]).lacking("worded") and chosen[half:] == chosen.having("numeric"):
        yield Strength.UNIQUE, Heats(evidence, chosen[:half], chosen[half:])
    elif all(_is_verdict(column, Columns(chosen[:-2])) for column in chosen[-2:]):
        yield Strength.UNIQUE, Heats(evidence, chosen[:-2], chosen[-2:])


def guesses(evidence: Evidence) -> Iterator[Hint]:
    """Hints that pair a series of name columns with a series of as many number columns."""
    free = evidence.chosen or evidence.free
    for shown, numbers in product(_series(free), blocks.families(free.having("numeric"))):
        if len(numbers) == len(shown):
            ways = [LOW] if numbers.saying("rank|place|position") else [HIGH, LOW]
            yield from map(Heats(evidence, shown, numbers).choice().then, ways)


def _series(free: Columns) -> list[Columns]:
    """The sets of columns that are headed alike and share names, but are no positions."""
    named = free.having("worded").lacking("answers", "position") - free.saying(f"{_BEST}|{_WORST}")
    return [one for one in blocks.families(named) if 2 < len(one) <= _MOST_ITEMS and one.linked()]


def _best_and_worst(evidence: Evidence) -> Iterator["Heats"]:
    """The readings by two columns that are headed as the best and the worst, the overall first."""
    ends = evidence.free.saying(_BEST), evidence.free.saying(_WORST)
    for shown in _series(evidence.free) if all(ends) else []:
        best, worst = ([column for column in end if _is_verdict(column, shown)] for end in ends)
        pairs = sorted(
            zip(best, worst, strict=False), key=lambda two: "overall" not in two[0].words
        )
        yield from (Heats(evidence, shown, list(pair)) for pair in pairs)


def _picks(verdict: Column, shown: Columns, rows: slice = slice(None)) -> Array:
    """For each row, the place of the shown item that a cell names, letters or numbers; else -1."""
    table = verdict.table
    cells = table.by_name(table.codes[rows][:, [verdict, *shown]])
    named = (cells[:, 1:] == cells[:, :1]) & (cells[:, :1] != 0)
    if named.any(axis=1).sum() > np.count_nonzero(cells[:, 0]) / 2:
        return np.where(named.any(axis=1), named.argmax(axis=1), -1)
    places = {label: at for at in range(len(shown)) for label in (str(at + 1), chr(ord("a") + at))}
    codes, inverse = np.unique(cells[:, 0], return_inverse=True)
    return np.array([places.get(text.lower(), -1) for text in table.vocabulary.array[codes]])[
        inverse
    ]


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
        own = [re.findall(r"\b(\d+|\w)\b", column.words) for column in self.columns]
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
        if not self.numbered and Columns(self.verdict[:1]).saying(_WORST):
            turned = Heats(self.evidence, self.shown, self.verdict[::-1]).choice()
            yield Ambiguity(f"{self.verdict[0]} is given as the best.", turned)

    def _levels(self) -> Array:
        """Each shown item's level, least best; NaN in a row without a verdict."""
        table = self.table
        if self.numbered:
            return table.values(self.verdict) * (1 if self.best == "low" else -1)
        best, worst = picks = np.array([_picks(column, self.shown) for column in self.verdict])
        given = ~table.vocabulary.missing[table.codes[:, self.verdict]].T
        shown = ~table.vocabulary.missing[table.codes[:, self.shown]]
        for end, row in np.argwhere(given & ((picks < 0) | ~shown[np.arange(len(shown)), picks])):
            void = Hint("that is no verdict", missing=[table.text(self.verdict[end])[row]])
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
        kept = first_mentions(
            rows, cells, items, self.options, lambda i: f"row {table.rows[rows[i]]}"
        )
        entries = rows[kept], cells[kept], levels[rows, places][kept]
        profile = Profile._from_entries(*entries, items, len(codes), **self.about_rows(table))
        said = f"scores, {self.best}er is better," if self.numbered else "their best and worst"
        reading = Reading(profile, f"items {self.shown.place} and {said} {self.verdict.place}")
        # As with scores, an item that was not shown is not judged, and equal ones are no tie.
        return reading.changed(origins=table.rows[profile.origins - 1], kind="scores")
