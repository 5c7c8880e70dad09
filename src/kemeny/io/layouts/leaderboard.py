"""Ranks or scores, with a row for each item and a column for each judge."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from kemeny.io import headings, numbering
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength, choosing
from kemeny.io.entries import distinct_names
from kemeny.io.hints import HIGH, LOW, AmbiguousInput, Suggestion
from kemeny.io.reading import Reading
from kemeny.io.table import Column, in_columns, span, titled
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import tidy
from kemeny.utils.spelling import spell
from kemeny.utils.text import unguard_formula


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """The candidate, given that each judge is a column."""
    numeric = any(column.numeric and not column.counts_rows for column in evidence.free)
    if not numeric and sum(column.worded for column in evidence.chosen or evidence.free) > 1:
        lists = Suggestion("each column lists names, best first", layout="orders")
        raise AmbiguousInput("the columns hold names, and not ranks or scores.", lists)
    names = evidence.names or evidence.index or [_name_column(evidence)]
    columns = [column for column in evidence.chosen if column not in names]
    if not evidence.selected:
        others = [c for c in evidence.others(names) if c.numbers and 3 * c.numbers >= c.texts]
        index = [
            c for c in others[:1] if not c.name and evidence.table.has_header and c.counts_rows
        ]
        columns = [
            c for c in others if c.words == "time" or not (c.headed("background") or c in index)
        ]
    if not columns:
        raise KemenyError(f"no column is left for the judges. Name them with {spell('columns')}.")
    yield Strength.DECLARED, Leaderboard(evidence, columns, names)


def _name_column(evidence: Evidence) -> Column:
    """The one column of words, or else the one that is headed as items."""
    worded, first = [column for column in evidence.free if column.worded], evidence.table.columns[0]
    tests: tuple[Callable[[Column], bool], ...] = (
        lambda column: column not in evidence.chosen,
        lambda column: not column.headed("remark") and not column.figures,
        lambda column: column.headed("item"),
    )
    for test in tests:
        worded = list(filter(test, worded)) or worded
    if len(worded) > 1:
        likely = sorted(
            worded, key=lambda c: (not c.headed("entrant") and c.words != "name", not c.distinct)
        )
        typed = [evidence.table.typed([c]) for c in likely if c.distinct or c == likely[0]]
        raise AmbiguousInput(
            f"it is unclear which column names the items: {titled(worded)}.",
            *(Suggestion("that column names them", names=one) for one in typed[:2]),
        )
    worded = worded or [column for column in evidence.free if column.headed("entrant")]
    if not (
        worded or evidence.selected or first.headed("label") or first.counts_rows or not first.name
    ):
        naming = Suggestion("the first column names the items", names=1)
        raise AmbiguousInput("no column seems to name the items.", naming)
    return worded[0] if worded else first


class Leaderboard(Candidate):
    """The judges' columns, beside those that name the items."""

    role = "judge"

    def __init__(self, evidence: Evidence, columns: list[Column], names: list[Column]) -> None:
        super().__init__(evidence, columns)
        self.layout = "scores" if self.best else "ranks"
        self.names, self.others = names, evidence.others([*columns, *names])

    @cached_property
    def values(self) -> Array:
        require_size(len(self.columns), len(self.table.codes))
        return self.table.values(self.columns).T

    def read(self) -> Reading:
        columns, labels = self.columns, [column.heading for column in self.columns]
        lower = self.table.select(self.options["lower_is_better"], "lower_is_better")
        if strays := [column for column in lower if column not in columns]:
            raise KemenyError(f"{spell('lower_is_better')}: {strays[0]} is no judge.")
        lower = lower if self.best == "high" else columns
        signs = np.where(np.isin(columns, lower), -1, 1).astype(self.values.dtype)
        profile = Profile.from_scores(self.values * signs[:, None], self._items(), labels=labels)
        where = f"{in_columns(columns)}, items in rows named by column {span(self.names, '–')}"
        turned = [column.heading for column in lower]
        reading = Reading(
            profile,
            self.numbers_in_words(where, turned),
            place=lambda at: str(columns[at - 1]),
            lower=turned,
        )
        return reading.changed(kind="scores" if self.best else "rankings")

    def _items(self) -> list[str]:
        table = self.table
        items = [tidy(unguard_formula(name)) for name in table.text(*self.names)]
        if "" in items:
            raise KemenyError(
                f"row {table.rows[items.index('')]}, {self.names[0]}: the item has no name."
            )
        try:
            return distinct_names(items, self.options["duplicates"])
        except AmbiguousInput as twice:
            fuller = (
                Suggestion("that tells them apart", names=table.typed([*self.names, column]))
                for column in self.others
                if column.worded
                and len({*zip(items, column.codes.tolist(), strict=True)}) == len(items)
            )
            raise AmbiguousInput(str(twice), next(fuller, None), *twice.suggestions) from None

    def ranks(self) -> tuple[Array, int | None, Callable[[int, int], str]] | None:
        said = self.evidence.layout or all("rank" in column.words for column in self.columns)
        most = None if said else len(self.table.codes)
        return (
            None
            if self.best
            else (self.values, most, lambda at, row: self.table.cell(row, self.columns[at]))
        )

    def as_scores(self) -> list[Suggestion]:
        """The ways in which the scores may run: as the headings say, or as the judges agree."""
        columns, values = self.columns, self.values
        ranked = [c for c, fits in zip(columns, numbering.well_formed(values), strict=True) if fits]
        if len(columns) > len(ranked) > len(columns) / 2:
            return [choosing(ranked, "only these columns, which hold ranks, are judges")]
        headed = [column for column in columns if headings.lower_is_better(column.name)]
        if headed == columns:
            return [LOW]
        opposite = [
            columns[at] for at in numbering.opposite_judges(values, [c.heading for c in columns])
        ]
        if headed:
            choices = [headed, sorted({*headed, *opposite})]
        else:
            choices = [opposite, sorted(set(columns) - set(opposite))] if opposite else []
        ways = [
            Suggestion(
                f"lower is better for {titled(low)} alone",
                best="high",
                lower_is_better=self.table.typed(low),
            )
            for low in choices
        ]
        # A few columns, like salaries, may have numbers that dwarf those of most.
        sizes = np.nanmax(np.abs(values), axis=1, initial=0)
        large = [
            c
            for c, size in zip(columns, sizes, strict=True)
            if size > 200 * np.sort(sizes)[(len(sizes) - 1) // 2]
        ]
        if large and len(rest := sorted(set(columns) - set(large))) > 1:
            ways.insert(0, choosing(rest, f"{titled(large)} can be left out"))
        return ways if headed else [*ways[:1], HIGH, *ways[1:], LOW]
