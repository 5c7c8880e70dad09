"""A row for each judge and item, with a rank or a score."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from kemeny.io import headings
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.cells import NO_VOTE
from kemeny.io.entries import first_mentions, named_cells
from kemeny.io.hints import HIGH, LOW, Ambiguity, Hint
from kemeny.io.reading import Reading
from kemeny.io.table import Column, Columns, DataTable
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing

_VALUE = ("rank", "score", "value")
_MOST_KEYS = 12


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Candidates for the columns of judge, item and value: by their headings, or by their cells."""
    stated, chosen = evidence.layout == "long", evidence.selected
    usage = Ambiguity(f"the long layout needs three columns: {spell(columns='JUDGE,ITEM,VALUE')}.")
    if stated and chosen:
        yield Strength.DECLARED, Long(evidence, chosen) if len(chosen) > 2 else usage
    if (stated and chosen) or (not stated and len(evidence.free) > 100):
        return
    free = chosen or evidence.free.having("numbers", "texts")
    judges, items, values = free.having("judge"), free.having("item"), free.having(*_VALUE)
    if len(free) == 3:  # The third heading then says what the items are, such as "beer".
        items = items or (free - judges - values).lacking("occasion", "background", "weight")
    headed = len(judges) == len(items) == len(values) == 1 and len(chosen) in (0, 3)
    if headed and (stated or not judges[0].distinct) and values[0].numeric:
        yield Strength.DECLARED, Long(evidence, judges + items + values)
        return
    found, aside = _by_cells(evidence, free), list(evidence.aside)
    if found and len(chosen) > 3 and chosen[-1].has(*_VALUE):
        found = [chosen]  # None of the user's columns is to be dropped.
    sure = [one for one in found if len(one) == 3 and one[2].has("rank")]
    sure = [one for one in sure if _ranks([*aside, one[0]], one[2])]
    if len(sure) == 1:
        yield Strength.EVIDENT, Long(evidence, sure[0])
    elif stated and len(free) == 3 and free[2].numeric:
        keys = max(free[:2], free[1::-1], key=lambda pair: _fit(*pair))
        yield Strength.DECLARED, Long(evidence, [*keys, free[2]])
    elif found or stated:
        cause = "each row seems to hold one judge's number for one item, but in which columns?"
        if found and len(found[0]) > 3:
            cause += f" (For a consensus of each query or contest, pass {spell('per')}.)"
        likely = (Long(evidence, one) for one in (sure or found)[:4])
        ways = (way for one in likely for way in one.divided() or [one.choice()])
        yield Strength.POSSIBLE, Ambiguity(cause, *ways) if found else usage


def _fit(judge: Column, item: Column) -> int:
    """How many of the two headings suit these roles."""
    return judge.has("judge", "giver") + item.has("receiver") + item.has("document")


def _groups(*columns: Array) -> Array:
    """One number for each distinct combination of these columns' cells."""
    group = np.zeros(len(columns[0]), np.int64)
    for cells in columns:
        group = np.unique(group * (int(cells.max()) + 1) + cells, return_inverse=True)[1]
    return group


def _distinct(*columns: Column) -> float:
    """The number of distinct combinations in these columns' top rows, as a share of those rows."""
    return float(_groups(*Columns(columns).head.T).max() + 1) / len(columns[0].head)


def _ranks(judge: Sequence[Column], value: Column, *, in_file_order: bool = False) -> bool:
    """Whether nearly every judge's numbers count from 1 to k."""
    numbers, group = value.table.vocabulary.value[value.head], _groups(*Columns(judge).head.T)
    order = np.lexsort((group,) if in_file_order else (numbers, group))
    places = np.arange(len(order)) - group[order].searchsorted(group[order]) + 1
    given = ~np.isnan(numbers[order])
    return bool(given.any() and (numbers[order] == places)[given].mean() >= 0.9)


def _by_cells(evidence: Evidence, free: Columns) -> list[list[Column]]:
    """The likeliest choices of judge, item and value, where a judge has an item on one row only."""
    numeric, worded = Columns(free.having("numeric")[::-1]), free.having("worded")
    measures = numeric - numeric.having("background", "occasion", "counts_rows").lacking("time")
    measures.sort(key=lambda c: (2 * c.numbers < len(c.codes), headings.lower_is_better(c.name)))
    # Many measures are a wide table's items, unless other columns name judges and items.
    keyed = len(measures) <= 3 or (worded.having("judge", "giver") and worded.having("receiver"))
    values = free.having("numeric").having(*_VALUE) or Columns(measures if keyed else [])
    # Where each row has an entrant of its own, the table is a leaderboard.
    if not values or (not evidence.layout and worded.having("item").having("distinct")):
        return []
    keys = free.having("worded", "background", "occasion", "judge", "giver", "receiver")
    # Judges recur. So do items, but among ranked search results few of them may.
    most = 0.99 if values.having("rank") else 0.75
    keys = keys.where(lambda column: column.head.all() and len(column.stock) > 1)
    keys = keys.lacking("lane").where(lambda column: len(column.stock) <= most * len(column.head))
    found, aside = [], list(evidence.aside)
    for *judge, item in _unique_keys(keys, aside)[:40]:
        own = (values - [*judge, item])[:3]
        # A measure that goes with the judge alone, or the item alone, only describes it.
        for key in (judge[-1], item):
            own = [c for c in own if c.has(*_VALUE) or _distinct(key, c) > _distinct(key)]
        ranked = [column for column in own if _ranks(aside + judge, column)]
        # Numbers that count each judge's rows may be no ranks but lanes, or lines.
        sure = [c for c in ranked if c.has(*_VALUE) or not _ranks(judge, c, in_file_order=True)]
        fit = _fit(judge[-1], item) + 2 * bool(ranked)
        found += [(fit, [*judge, item, value]) for value in sure or sorted(own, key=ranked.count)]
    return [columns for fit, columns in found if fit == max(found)[0]]


def _unique_keys(keys: Columns, aside: list[Column]) -> list[list[Column]]:
    """The fewest columns that tell the rows apart, with each that may name the items last."""
    # Some rows may have been entered twice, which reading them will then point out.
    for size, least in ((2, 1), (3, 1), (2, 0.9), (3, 0.9)):
        choices = []
        for one in map(Columns, combinations(keys[:_MOST_KEYS], size)):
            if (least == 1 or one.having("receiver")) and _distinct(*aside, *one) >= least:
                items = one.lacking("occasion", "when")[:: -1 if size == 2 else 1]
                choices += [[*one - [item], item] for item in items]
        if choices:
            break
    return choices


class Long(Candidate):
    """The columns that make up the judge, then that of the items, and that of their values."""

    layout, bearing = "long", ("rank",)

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        # A column that the user will group by is part of the judge, if it divides a judge's rows.
        for column in Columns(evidence.aside) - columns:
            judge = _groups(*(one.codes for one in columns[:-2]))
            if _groups(judge, column.codes).max() > judge.max():
                columns = [column, *columns]
        super().__init__(evidence, columns)
        *self.judge, self.item, self.value = columns
        self.names, self.cost = [], headings.lower_is_better(self.value.name)
        if self.value.has("score") and not self.cost:
            self.best = self.best or "high"

    def choice(self) -> Hint:
        *who, item, value = (listing([column.heading]) for column in self.columns)
        meaning = f"each {' and '.join(who)} ranks the {item} by {value}"
        return Hint(meaning, layout="long", columns=self.columns.typed)

    def roles(self) -> dict[Column, str]:
        own = {self.item: "item", self.value: "score" if self.best else "rank"}
        return dict.fromkeys(self.judge, "judge") | own

    def _recurring(self) -> list[Column]:
        return [c for c in self.others[:_MOST_KEYS] if len(c.stock) <= len(c.head) / 2]

    def _completed(self) -> Hint | None:
        """The reading whose judge takes in further columns, chosen greedily on all the rows."""
        extra = Columns(c for c in self._recurring() if c.codes.all()).lacking(*_VALUE)
        key, added = _groups(*(column.codes for column in self.columns[:-1])), Columns()
        while extra - added and key.max() + 1 < 0.99 * len(key):
            added.append(max(extra - added, key=lambda column: _groups(key, column.codes).max()))
            key = _groups(key, added[-1].codes)
        complete = added and key.max() + 1 >= 0.99 * len(key)
        return Long(self.evidence, sorted(added) + self.columns).choice() if complete else None

    def divided(self) -> list[Hint]:
        """The readings in which another column, such as a year or a query, is part of the judge."""
        judge, item, value, further = self.judge, self.item, self.value, []
        extra = self._recurring()
        if _distinct(*judge, item) < 1 and self.options["repeats"] == "error":
            extra = [column for column in extra if _distinct(column, *judge, item) == 1]
            further = [[column, *self.columns] for column in extra]
            # The column that was taken for the items may be part of the judge.
            either = further + [[*judge, item, column, value] for column in extra]
            further = [one for one in either if _ranks(one[:-2], value)] or further
        elif not (self.selected or self.best or _ranks(judge, value)):
            # Contests with different candidates: each has its own first place.
            contests = (column for column in extra if _distinct(column, item) == _distinct(item))
            further = [[c, *self.columns] for c in contests if _ranks([c, *judge], value)]
        return [Long(self.evidence, columns).choice() for columns in further[:3]]

    def objections(self) -> Iterator[Ambiguity]:
        if ways := self.divided():
            yield Ambiguity("some judges seem to give several rankings.", *ways)
        if not self.best and self.value.has("score"):
            yield Ambiguity(f"{self.value} may be a measure of which less is better.", LOW, HIGH)

    def ranks(self) -> tuple[Array, int | None] | None:
        if self.best:
            return None
        if self.value.has("rank"):
            self.rows = np.arange(len(self.table.rows))[:, None]
        else:  # The top rows, laid out as judges × items.
            judge, item = _groups(*Columns(self.judge).head.T), _groups(self.item.head)
            self.rows = np.full((judge.max() + 1, item.max() + 1), -1)
            self.rows[judge, item] = np.arange(len(judge))
        values = np.append(self.table.values([self.value]), np.nan)[self.rows]
        return values, None if self.value.has("rank") else len(np.unique(self.item.codes))

    def cell(self, judge: int, item: int) -> str:
        return self.table.cell(self.rows[judge, item], self.value)

    def as_scores(self) -> list[Hint]:
        return [LOW] if self.value.has("rank") else [LOW, HIGH] if self.cost else [HIGH, LOW]

    def read(self) -> Reading:
        # Undervotes and overvotes name no item. Nor, among ranks, does a place that was skipped.
        table, codes = self.table, np.unique(self.item.codes).tolist()
        void = [c for c in codes if NO_VOTE.fullmatch(table.vocabulary.texts[c].lower())]
        if not (named := ~np.isin(self.item.codes, void if self.best else [0, *void])).all():
            table = table.part(named) if named.any() else table
        (rows, first, labels), (cells, items) = self._judges(table), named_cells(table, [self.item])
        where = f"judges in {Columns(self.judge).span('–')} and items in {self.item + 1}"
        signs, lower, how = self.signs(labels, f"in column {self.value + 1}, {where}")
        values, cells = table.values([self.value])[:, 0] * signs[rows], cells[:, 0]
        try:
            kept = first_mentions(
                rows, cells, items, self.options, lambda i: f"row {table.rows[i]}"
            )
        except Ambiguity as twice:
            whole = self._completed()
            raise Ambiguity(str(twice), *([whole] if whole else twice.hints)) from None
        kept &= ~np.isnan(values)
        # Of the other columns, those that are the same on all of a judge's rows describe the judge.
        about, varies = self.about_rows(table.part(first)), table.codes[first][rows] != table.codes
        for column, name in self.kept().items():
            if varies[:, column].any():
                del about["columns"][name]
        for at in {self.evidence.weights, self.counts} - {None}:
            if at is not None and varies[:, at].any():
                cell = table.cell(int(varies[:, at].argmax()), at)
                raise KemenyError(f"{cell} differs from this judge's first row.")
        about["labels"], left_out = labels, len(self.table.rows) - len(table.rows)
        entries = rows[kept], cells[kept], values[kept]
        profile = Profile._from_entries(*entries, items, len(first), **about)
        notes = [f"{counted(left_out, 'row')} without an item left out"] if left_out else []
        reading = Reading(
            profile, how, notes, place=lambda at: f"judge {listing([labels[at - 1]])}"
        )
        return replace(reading, lower=lower).changed(kind=self.kind())

    def _judges(self, table: DataTable) -> tuple[Array, Array, list[str]]:
        """Each row's judge, each judge's first row, and their names, in order of appearance."""
        parts = [named_cells(table, [column]) for column in self.judge]
        key = _groups(*(cells[:, 0] for cells, _ in parts))
        first = np.unique(key, return_index=True)[1]
        spelled = (np.array(names, object)[cells[np.sort(first), 0]] for cells, names in parts)
        labels = list(map(" / ".join, zip(*spelled, strict=True)))
        return first.argsort().argsort()[key], np.sort(first), labels
