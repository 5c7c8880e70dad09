"""Ranks or scores, with a row for each judge and a column for each item."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from kemeny.io import headings, numbering
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength, choosing
from kemeny.io.entries import distinct_names
from kemeny.io.hints import HIGH, ITEMS_IN_ROWS, LOW, AmbiguousInput, Severity, Suggestion
from kemeny.io.layouts.pairwise import MATRIX, square
from kemeny.io.numbering import no_rank, share, strict, well_formed
from kemeny.io.reading import Reading
from kemeny.io.table import Column, in_columns, titled
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.limits import require_size
from kemeny.utils.names import item_names
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_MEANS = r"\s*(?:[-–=:(]|is|being|means|for|as)\s*(?:the |your )?"
_ONE_IS_BEST = re.compile(rf"(?i)\b1{_MEANS}(?:most|best|highest|top|first)")
_ONE_IS_WORST = re.compile(
    rf"(?i)(?<![\w.])(?:1{_MEANS}(?:least|worst|lowest)|(?:[2-9]|[1-9]\d){_MEANS}(?:most|best|highest))"
    r"\b[ \w]{0,20}\)?|^\d+ (?:points|pts|stars)$"
)
_SCORES = Suggestion("", layout="scores")
_JUDGES_IN_ROWS = "each row is a judge"


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """A candidate for each block of numbers."""
    if chosen := evidence.chosen:
        if sum(c.numbers - c.texts for c in chosen) >= 0 or evidence.scored or evidence.layout:
            yield Strength.LIKELY, Wide(evidence, chosen)
        return
    runs = _numeric_runs(evidence)
    runs = [run for run in runs if len(run) > 1 or (len(runs) == 1 and len(evidence.free) <= 2)]
    for run in runs:
        parts = [run] if evidence.scored else _rankings_within(evidence, run)
        strays = sorted(set(run).difference(*parts))
        yield from ((_strength(evidence, part), Wide(evidence, part, strays)) for part in parts)
    if not runs and len(numeric := [c for c in evidence.free if c.numeric]) > 1:
        # Words among the numbers have cut the block to pieces. Reading it will name them.
        whole = [column for column in evidence.free if numeric[0] <= column <= numeric[-1]]
        if 3 * len(numeric) >= 2 * len(whole) and not evidence.scored:
            yield Strength.POSSIBLE, Wide(evidence, whole)


def _numeric_runs(evidence: Evidence) -> list[list[Column]]:
    """Runs of columns that are mostly numbers or empty, less the rows' labels at either end."""

    def kind(column: Column) -> tuple[bool, str]:
        label = column.texts and column.headed("label")
        return 3 * column.numbers >= column.texts and not label, column.question

    def is_label(column: Column, run: list[Column]) -> bool:
        if column.headed("background"):
            return not completes_ranks(evidence, column, run)
        unnamed = not column.name and evidence.table.has_header
        serial = unnamed or (column.counts_rows and len(column.codes) > len(run))
        return column == run[0] and len(run) > 2 and serial

    runs = []
    answers = [c for c in evidence.free if not any(title.endswith("_TEXT") for title in c.titles)]
    for (numeric, _), members in groupby(answers, kind):
        run = list(members) if numeric else []
        for end in (0, -1):
            while run and is_label(run[end], run):
                run.pop(end)
        if any(column.numbers for column in run):
            runs.append(run)
    return runs


def completes_ranks(evidence: Evidence, column: Column, run: list[Column]) -> bool:
    """Whether the rows are better rankings with this column, as "Time" or "Weight" may be."""
    others, sample = [other for other in run if other != column], evidence.table.sample
    if not others or not column.numbers:
        return False
    with_it, without = (well_formed(sample[:, part]).sum() for part in (run, others))
    alike = with_it == len(sample)
    if evidence.scored and not column.texts:
        own, rest = (np.nanmax(sample[:, part], initial=0) for part in ([column], others))
        alike = own <= 2 * rest and (column > 0 or not column.counts_rows)
    return bool(with_it > without or (alike and column.words in ("name", "time")))


def _without_codes(values: Array) -> Array:
    """The numbers, less those like -99 that seem to mean unranked."""
    coded = np.isin(values, numbering.unranked_codes(values, values.shape[1]))
    return np.where(coded & ~coded.all(axis=0), np.nan, values)


def _rankings_within(evidence: Evidence, run: list[Column]) -> list[list[Column]]:
    """The run, or else the parts of it that are rankings when the whole is not."""
    values, size = _without_codes(evidence.table.sample[:, run]), len(run)
    if size < 3 or share(strict, values) >= 0.5:
        return [run]
    if size <= 200 and (windows := numbering.strict_windows(values)):
        left = size - sum(map(len, windows))
        # A few strict columns are no surprise among weak orders, or among many small numbers.
        wide = share(well_formed, values) < 0.9 and min(map(len, windows)) > 2
        few_left = left <= min(3, max(1, size - 3))
        if (len(values) > 3 and (few_left or wide)) or (not left and len(windows) > 1):
            return [run[window.start : window.stop] for window in windows]
    # The columns at either end may hold what no rank among the others can be.
    beyond = (values > size) | (values < 1) & (values != 0) | (values * 2 % 1 > 0)
    odd = (values > 2 * size).any(axis=0) | (beyond.sum(axis=0) > max(1, len(values) / 2))
    if len(fitting := np.flatnonzero(~odd)) > 1:
        rest = values[:, fitting[0] : fitting[-1] + 1]
        if np.nanmax(rest, initial=0) <= rest.shape[1] and not no_rank(rest, rest.shape[1]):
            return [run[fitting[0] : fitting[-1] + 1]]
    return [run]


def _strength(evidence: Evidence, columns: list[Column]) -> Strength:
    values, several = _without_codes(evidence.table.sample[:, columns]), len(columns) > 2
    if evidence.scored:
        return Strength.EVIDENT if several else Strength.LIKELY
    if numbering.are_ticks(values):
        return Strength.POSSIBLE
    if no_rank(values, len(columns)):
        # Ranks with a few slips in them are still the question that the user came for.
        return Strength.EVIDENT if several and share(strict, values) >= 0.5 else Strength.POSSIBLE
    evident = numbering.orders_anything(values) and (several or share(strict, values) >= 0.8)
    return Strength.EVIDENT if evident else Strength.LIKELY


class Wide(Candidate):
    """A block of numbers. ``strays`` are the numbers beside it that fit no ranking."""

    role = "item"

    def __init__(
        self, evidence: Evidence, columns: list[Column], strays: Sequence[Column] = ()
    ) -> None:
        super().__init__(evidence, columns)
        self.layout = "scores" if self.best else "ranks"
        self.strays, self.sample = strays, self.table.sample[:, columns]
        self.guessed = evidence.layout is None and not self.best
        sure = columns[0].question or (len(columns) > 2 and share(well_formed, self.sample) >= 0.8)
        if self.guessed and not sure:  # Small numbers pass for ranks by chance.
            self.bearing = ("rank", "score", "draw", "winner")
        most = max(2, 0.8 * len(self.table.head))
        own = [c for c in self.others if (c.worded or c == 0) and len(c.stock) >= most]
        self.labels = [*evidence.index, *own]

    @cached_property
    def values(self) -> Array:
        require_size(len(self.table.codes), len(self.columns))
        return self.table.values(self.columns)

    def read(self) -> Reading:
        table, about, values = self.table, self.about_rows(self.table), self.values
        names = [column.name for column in self.columns]
        items = (
            distinct_names(names, self.options["duplicates"])
            if table.has_header
            else item_names(None, len(names))
        )
        values[lower := self.lower_judges(about["labels"], len(values))] *= -1
        profile = Profile.from_scores(values, items, best="high" if self.best else "low", **about)
        turned = [str(at + 1 if about["labels"] is None else about["labels"][at]) for at in lower]
        cells = table.vocabulary.array[np.unique(table.head[:, self.columns[:50]])[1:]]
        kind = "scores" if self.best else "ballots" if self.are_ballots(*cells) else "rankings"
        reading = Reading(
            profile, self.numbers_in_words(in_columns(self.columns), turned), lower=turned
        )
        return reading.changed(origins=table.rows[profile.origins - 1], kind=kind)

    def ranks(self) -> tuple[Array, int | None, Callable[[int, int], str]] | None:
        if self.best:
            return None
        # Some of a question's columns may have been chosen, and ranks refer to them all.
        most, first = len(self.columns), self.columns[0]
        for side in (
            (self.table.columns[:first][::-1], self.table.columns[first:])
            if self.evidence.selected
            else ()
        ):
            for column in (column for column in side if column not in self.columns):
                large = np.nanmax(column.sample, initial=1) > len(self.table.header)
                if column.texts or column.question != first.question or large:
                    break
                most += 1
        return (
            self.values,
            most if self.guessed else None,
            lambda row, at: self.table.cell(row, self.columns[at]),
        )

    def as_scores(self) -> list[Suggestion]:
        if any(column.headed("outcome") for column in self.columns):
            return []
        ways = [_SCORES.then(HIGH), _SCORES.then(LOW)]
        if np.nanmin(self.sample, initial=2) == 1 and not np.nansum(self.sample * 2 % 1):
            ways.append(Suggestion("they are ranks all the same", layout="ranks"))
        labels = [column for column in self.labels if column.worded]
        if labels and not self.evidence.names and not any(map(_names_judges, labels)):
            judges = [] if self._standings() else map(Suggestion(_JUDGES_IN_ROWS).then, ways)
            ways = [ITEMS_IN_ROWS, *judges]
        hollow = len(self.sample) == len(self.columns) and not np.nansum(self.sample.diagonal())
        return [MATRIX, *ways] if hollow or square(self.evidence) else ways

    def objections(self) -> Iterator[AmbiguousInput]:
        evidence, columns = self.evidence, self.columns
        yield from self._positions()
        if self.guessed:
            yield from self._other_meanings()
        if not evidence.names:
            yield from self._items_in_rows()
            yield from self._stacked()
        for column in [] if evidence.selected else columns:
            if column.weighs and not completes_ranks(evidence, column, columns):
                rest = [other for other in columns if other != column] or columns
                yield evidence.unaccounted(column, "does not look like an item", choosing(rest))
        if strays := [column for column in self.strays if not column.counts_rows]:
            found = evidence.unaccounted(strays[0], "does not look like an item", choosing(columns))
            # Of several strays, none is likelier than the others to count the judges.
            ways = found.suggestions[-1:] if strays[1:] else found.suggestions
            yield AmbiguousInput(
                str(found), *ways, Suggestion("all are scores of items", layout="scores")
            )

    def _positions(self) -> Iterator[AmbiguousInput]:
        """Headings like "Rank 1" are no items. The cells under them are items' numbers."""
        placed = [
            c for c in self.columns if c.position and (self.guessed or not c.name.isdecimal())
        ]
        whole = len(placed) == len(self.columns)
        if len(placed) < 2 or placed[0].position != 1 or (placed[0].name.isdecimal() and not whole):
            return
        values = self.table.sample[:, placed]
        if (
            min(values.shape) > 2
            and not np.ptp(np.nansum(values, axis=0))
            and np.ptp(np.sort(values), axis=0).any()
        ):
            yield AmbiguousInput(
                f"{titled(placed, 3)} seem to count how often each item got each place. "
                "A consensus needs each judge's own ranking."
            )
        if self.evidence.layout != "ranks" or not whole:
            yield AmbiguousInput(
                f"the headings {titled(placed, 3)} name positions, but the cells are numbers.",
                choosing(placed, "the cells are the items' numbers", layout="orders"),
                None
                if no_rank(values, len(placed))
                else choosing(placed, "the cells are ranks", layout="ranks"),
                severity=Severity.IF_GUESSED
                if self.evidence.selected and self.best
                else Severity.ALWAYS,
            )

    def _other_meanings(self) -> Iterator[AmbiguousInput]:
        """What would pass for ranks, but is worded or filled in as something else."""
        columns, sample, first = self.columns, self.sample, self.columns[0]
        as_ranks = choosing(columns, "the cells are ranks", layout="ranks")
        said = [headings.words(" ".join(column.titles)) for column in columns]
        # People also say "rate" for "rank", but ratings have ties.
        rate = "|rate|satisfied|agree" if first.question and share(strict, sample) < 0.8 else ""
        if all(
            re.search(rf"\b(scores?|ratings?|points{rate})\b", one) and "rank" not in one
            for one in said
        ):
            yield AmbiguousInput(f"{titled(columns, 3)} are headed as scores.", *self.as_scores())
        # The question without its item, which may be called anything; and the answers.
        texts = [title.rsplit(first.name or "\n", 1)[0] for title in first.titles]
        texts += self.table.vocabulary.array[
            np.unique(self.table.codes[:200, columns[:50]])
        ].tolist()
        worst = next(filter(None, map(_ONE_IS_WORST.search, texts)), None)
        if worst and not any(map(_ONE_IS_BEST.search, texts)):
            high = choosing(columns, "higher is better", layout="scores", best="high")
            yield AmbiguousInput(
                f"{listing([worst[0]])} seems to say that 1 is not the best.", high
            )
        if not first.question and numbering.are_lists(sample) and not no_rank(sample, len(columns)):
            orders = choosing(
                columns, "the cells are the items' numbers, best first", layout="orders"
            )
            yield AmbiguousInput(
                "the rows end early and skip numbers, so may list items by number.",
                orders,
                as_ranks,
            )
        if numbering.are_ticks(sample):
            cause = f"{titled(columns, 3)} each hold only their own number, so may be ticked boxes."
            yield AmbiguousInput(cause, as_ranks)

    def _items_in_rows(self) -> Iterator[AmbiguousInput]:
        """Rows are no judges where the headings or the ranks say that they are items."""
        columns, labels, selected = self.columns, self.labels, self.evidence.selected
        turned = not self.best and self._columns_are_rankings()
        # Teams and countries also judge, but are likelier the items if they outnumber the scores.
        tall = self.best and len(self.table.codes) > len(columns)
        if named := [column for column in labels if column.headed("entrant" if tall else "item")]:
            cause, labels = f"{named[0]} seems to name items.", named
        elif len(columns) > 1 and all(column.headed("numbered judge") for column in columns):
            cause = f"{columns[0]} and those after it seem to be judges."
        elif self.best and not selected and (place := self._standings()):
            cause = f"{place[0]} seems to rank the rows, which would then be items."
        elif turned:
            cause = "the columns are better rankings than the rows."
        else:
            return
        rows = (
            Suggestion(_JUDGES_IN_ROWS, names=self.table.typed(labels[:1]))
            if labels
            else choosing(columns, _JUDGES_IN_ROWS)
        )
        fits = (self.best or share(well_formed, self.sample) > 0.9) and not (turned and named)
        slight = selected and named and not named[0].headed("item")
        if labels or not selected:
            yield AmbiguousInput(
                cause,
                ITEMS_IN_ROWS,
                rows if fits else None,
                severity=Severity.IF_HINTED if slight else Severity.ALWAYS,
            )

    def _stacked(self) -> Iterator[AmbiguousInput]:
        """Where each row is about an item that recurs, the columns are only its measures."""
        if any(c.worded for c in self.labels) or not (
            self.best or no_rank(self.sample, len(self.columns))
        ):
            return
        for column in self.others:
            if (
                column.headed("item")
                if column.worded
                else not self.best and column.words in ("rank", "ranking")
            ):
                yield AmbiguousInput(
                    f"{column} suggests a row for each judge and item. If so, pass "
                    f"{spell(layout='long', columns='JUDGE,ITEM,VALUE')}.",
                    severity=Severity.IF_GUESSED,
                )

    def _standings(self) -> list[Column]:
        """The columns of ranks that rise down named rows, as in a league table."""
        ranked = (
            c
            for c in self.evidence.free[:5]
            if "rank" in c.words and self.labels and c.sample[0] == 1
        )
        return [
            c
            for c in ranked
            if len(c.sample) > 2 and c.sample[-1] > 1 and not (np.diff(c.sample) < 0).any()
        ]

    def _columns_are_rankings(self) -> bool:
        height, width = len(self.table.codes), len(self.columns)
        # A column with many more rows than ranks is well formed whatever it holds.
        if (
            min(height, width) < 2
            or self.columns[0].question
            or np.nanmax(self.sample, initial=0) < height / 10
        ):
            return False
        rows = self.table.vocabulary.value[self.table.codes[:, self.columns]]
        formed, exact, exact_down = (
            share(well_formed, rows),
            share(strict, rows),
            share(strict, rows.T),
        )
        if share(well_formed, rows.T) < 0.9 or exact == 1:
            return False
        if all(_names_judges(column) or not column.worded for column in self.labels):
            return (
                exact_down > 0.9
                and height > 2
                and (formed < 0.5 or (exact < 0.5 and width > height))
            )
        # Many ties make a column well formed by chance, unless its ranks run to near the last row.
        deep = np.median(np.nanmax(rows, axis=0, initial=0)) >= 0.6 * height
        return exact_down > max(0.9 if formed == 1 else 0.5, exact) or bool(
            deep and formed < 0.7 and height > 2
        )


def _names_judges(column: Column) -> bool:
    return column.headed("judge") or all(
        headings.says(name, "numbered judge") for name in column.names[:5] or [""]
    )
