"""A row for each judge and item, with a rank or a score."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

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
_KEY = ("background", "occasion", "judge", "giver", "receiver", "problem")
_SHOWN = re.compile(r"((serving|presentation|display|start|running) )?order")
_MOST_KEYS = 12


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Propose the columns of judge, item and value, found by their headings or their cells."""
    stated, chosen = evidence.layout == "long", evidence.selected
    usage = Ambiguity(f"the long layout needs three columns: {spell(columns='JUDGE,ITEM,VALUE')}.")
    if stated and chosen:
        yield Strength.DECLARED, Long(evidence, chosen) if len(chosen) > 1 else usage
    if (stated and chosen) or (not stated and len(evidence.free) > 100):
        return
    free = chosen or evidence.free.having("numbers", "texts")
    judges, items, values = free.having("judge"), free.having("item"), free.having(*_VALUE)
    if len(free.having("numeric")) > 2:  # Beside several measures, an average rank sums them up.
        values -= values.having("rank").saying("average|avg|mean|median")
    if len(free) == 3:  # The third heading then says what the items are, such as "beer".
        items = items or (free - judges - values).lacking("occasion", "background", "weight")
    headed = len(judges) == len(items) == len(values) == 1 and len(chosen) in (0, 3)
    if headed and (stated or not judges[0].distinct) and values[0].numeric:
        yield Strength.DECLARED, Long(evidence, judges + items + values)
        return
    found, aside = _readings(evidence, free), list(evidence.aside)
    ranks = values.having("rank").having("numeric")
    sure = [one for one in found if len(one) == 3 and one[2] in ranks]
    sure = [
        one for one in sure if _ranks([*aside, one[0]], one[2]) and _distinct(*aside, *one[:2]) == 1
    ]
    if len(sure) == 1:
        yield Strength.EVIDENT, Long(evidence, sure[0])
    elif stated and len(free) == 3 and free[2].numeric:
        keys = max(free[:2], free[1::-1], key=lambda pair: _fit(*pair))
        yield Strength.DECLARED, Long(evidence, [*keys, free[2]])
    elif found and Columns(found[0]).having(*_VALUE):
        cause = "each row seems to hold one judge's number for one item, but in which columns?"
        whole = Long(evidence, chosen).choice() if len(chosen) > 3 else None
        yield Strength.POSSIBLE, Ambiguity(cause, whole)
    elif stated:
        yield Strength.POSSIBLE, usage


def guesses(evidence: Evidence) -> Iterator[Hint]:
    """Yield hints for the likeliest columns of judge, item and value, with and without ``per``."""
    free = evidence.selected or evidence.free.having("numbers", "texts")
    for columns in _readings(evidence, free):
        found = Long(evidence, columns)
        ways = [HIGH, LOW] if found.value is not None and not found.value.has("rank") else []
        yield from map(found.choice().then, [Hint(""), *ways])
        for column in _problems(found) if "per" in evidence.options else []:
            within = Long(evidence, Columns(columns) - [column]).choice().then(column.apart())
            yield from map(within.then, [Hint(""), *ways])


def _problems(found: "Long") -> list[Column]:
    """The columns that may part the rows into problems, each with several judges."""
    judge, item = found.judge, found.item

    def parts(column: Column) -> bool:
        headed, count = column.has("problem"), _count(column)
        own_items = headed or _count(column, item) < max(1.3, 0.7 * count) * _count(item)
        divides = column in judge or _count(column, *judge) > _count(*judge)
        few = 1 < count < _count(item) / 2 + 2 * headed
        return own_items and divides and few and _count(column, *judge) > 1.5 * count

    keys = (column for column in judge + found.others[:_MOST_KEYS] if column.codes.all())
    return list(filter(parts, keys))[:2]


def _fit(judge: Column, item: Column) -> int:
    """From 0 to 3, how well the headings suit one column as the judge and the other as the item."""
    return judge.has("judge", "giver") + item.has("receiver") + item.has("document")


def _groups(*columns: Array) -> Array:
    """Number the rows from 0, so that rows with the same cells in these columns share a number."""
    group = np.zeros(len(columns[0]), np.int64)
    for cells in columns:
        group = np.unique(group * (int(cells.max()) + 1) + cells, return_inverse=True)[1]
    return group


def _count(*columns: Column) -> int:
    """How many distinct rows these columns have. A long table is sampled at both ends."""
    return int(_groups(*(column.ends for column in columns)).max()) + 1


def _distinct(*columns: Column) -> float:
    """The number of distinct combinations of these columns, as a share of the rows."""
    return _count(*columns) / len(columns[0].ends)


def completed_key(key: list[Column], others: Columns) -> list[Column]:
    """Add columns to a key, greedily, until its values tell nearly all rows apart."""
    while len(key) < 5 and _distinct(*key) < 1 and (others := others - key):
        # Of two columns that tell as much, the one with fewer values leaves longer lists.
        best = max(others[:_MOST_KEYS], key=lambda c: (round(_distinct(*key, c), 2), -_count(c)))
        if _distinct(*key, best) < min(1, _distinct(*key) + 0.02):
            break
        key = [*key, best]
    return key


def _ranks(judge: Sequence[Column], value: Column, *, in_file_order: bool = False) -> bool:
    """Whether nearly all of the ``value`` column counts 1 to k within each judge.

    ``judge`` are the columns that identify one. With ``in_file_order``, the rows must count up too.
    """
    numbers, group = value.table.vocabulary.value[value.head], _groups(*Columns(judge).head.T)
    order = np.lexsort((group,) if in_file_order else (numbers, group))
    places = np.arange(len(order)) - group[order].searchsorted(group[order]) + 1
    given = ~np.isnan(numbers[order])
    return bool(given.any() and (numbers[order] == places)[given].mean() >= 0.9)


def _may_divide(column: Column) -> bool:
    """Whether a column, such as a year or a round, may tell one judge's rankings apart."""
    if not column.codes.all() or column.has(*_VALUE) or _distinct(column) > 0.5:
        return False
    counting = not column.has("measure", "location") and not np.nansum(column.sample % 1)
    return column.worded or column.has(*_KEY, "balanced") or (counting and _count(column) < 30)


def _readings(evidence: Evidence, free: Columns) -> list[list[Column]]:
    """Guess which columns are the judge, the item and the value, as lists [*judge, item, value].

    A list may lack the value.
    """
    numeric, aside = free.having("numeric", "timed"), list(evidence.aside)
    keys = free.having("worded", "serial", *_KEY).lacking("timed")
    # Where the headings say nothing, the first whole numbers may be names.
    unheaded = not evidence.table.has_header or len(keys) < 2
    keys += Columns(numeric[:-1][:3] if unheaded else []).lacking(*_VALUE) - keys
    factors = Columns(numeric[:-1]).lacking(*_VALUE).having("balanced") - keys
    keys += factors
    keys = keys.lacking("answers") - numeric.having("location")
    # A few rows that lack a number, such as empty plots, may lack a name too.
    full = (evidence.table.head[:, numeric] != 0).all(axis=1)
    keys = keys.where(lambda c: c.head[full | (full.mean() < 0.9)].all() and _count(c) > 1)
    keys = Columns(keys.where(lambda column: _distinct(column) < 0.99)[:_MOST_KEYS])
    measures = numeric.lacking("occasion", "location", "counts_rows")
    measures -= numeric.having("background").lacking("time")
    counters = numeric.where(_may_divide)
    found = []
    for item in sorted(keys.lacking("prose") - factors, key=_item_odds, reverse=True)[:3]:
        # A key that gives the item away, as its id does, is no part of the judge.
        coarse = Columns(
            c for c in keys if _count(c, item) > 1.02 * _count(c) and _distinct(c) < 0.7
        )
        key = completed_key([*aside, item, *coarse.having("problem")[:1]], coarse)
        judge = Columns(key) - [*aside, item]
        judge = judge or Columns(coarse.having("judge", "giver")[:1])
        if judge and _distinct(*aside, *judge, item) < 0.9:
            # A small number, such as that of an attempt, may tell a judge's rows for an item apart.
            judge = Columns(completed_key([*aside, item, *judge], counters)) - [*aside, item]
        if judge and _distinct(*judge) > 0.9:
            # Each such judge would have one row. Keep to keys of which each value has every item.
            crossed = Columns(c for c in coarse if _count(c, item) == _count(c) * _count(item))
            first = crossed.having("judge", "occasion")[:1]
            judge = Columns(completed_key([item, *first], crossed)[1:])
        if not judge or _distinct(*aside, *judge, item) < 0.9:
            continue
        # A measure that goes with the judge alone, or the item alone, only describes it.
        own = measures - [*judge, item]
        for key in (judge, [item]):
            own = Columns(c for c in own if c.has(*_VALUE) or _count(*key, c) > _count(*key))
        own.sort(key=lambda column: -_value_odds(column, aside + judge))
        found += [[*sorted(judge), item, value] for value in own[:3]]
        found += [] if own.having(*_VALUE) or not item.worded else [[*sorted(judge), item]]
    return found


def _item_odds(column: Column) -> float:
    """The log-odds that a column holds the items."""
    odds = 2.0 if column.has("receiver", "models") else -(column.has("serial") and column.numeric)
    odds += 1.5 * column.has("document") + 0.5 * column.worded
    odds -= 2 * column.has("judge", "giver", "problem")
    odds -= 3 * column.has("occasion", "when", "dates")
    return odds - 1.5 * (_count(column) < 3)


def _value_odds(column: Column, judge: list[Column]) -> float:
    """The log-odds that a column holds the ranks or scores."""
    # Numbers that count each judge's rows may be no ranks but lanes, or lines.
    unsure = not column.has(*_VALUE) or _SHOWN.fullmatch(column.words)
    counts_rows = unsure and _ranks(judge, column, in_file_order=True)
    odds = 2.0 * (_ranks(judge, column) and not counts_rows) + column.numbers / len(column.codes)
    if column.has(*_VALUE):
        return float(odds + 0.5)
    return float(odds + column.has("measure", "cost") - column.has("doubtful", "description") - 1)


class Long(Candidate):
    """The columns that make up the judge, then that of the items, and that of their values.

    Without a column of values, each judge's rows are in order, best first.
    """

    layout, bearing = "long", ("rank",)

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        valued = len(columns) > 2 and (not columns[-1].worded or columns[-1].has(*_VALUE, "timed"))
        *judge, self.item = columns[:-1] if valued else columns
        self.value = columns[-1] if valued else None
        # A column that the user will group by is part of the judge, if it divides a judge's rows.
        for column in Columns(evidence.aside) - columns:
            group = _groups(*(one.codes for one in judge))
            if _groups(group, column.codes).max() > group.max():
                judge, columns = [column, *judge], [column, *columns]
        super().__init__(evidence, columns)
        self.judge, self.names = Columns(judge), []
        self.cost = self.value is not None and self.value.is_cost
        if self.value is not None and self.value.has("score") and not self.cost:
            self.best = self.best or "high"

    def choice(self) -> Hint:
        who = " and ".join(listing([column.heading]) for column in self.judge)
        by = "in the rows' order" if self.value is None else f"by {listing([self.value.heading])}"
        meaning = f"each {who} ranks the {listing([self.item.heading])} {by}"
        return Hint(meaning, layout="long", columns=self.columns.typed)

    def roles(self) -> dict[Column, str]:
        own = {self.item: "item", self.value: "score" if self.best else "rank"}
        return dict.fromkeys(self.judge, "judge") | {c: own[c] for c in own if c is not None}

    def odds(self) -> float:
        judge, value, per = self.judge - [self.evidence.per], self.value, self.evidence.per
        odds = 2.5 + _item_odds(self.item)
        odds += bool(judge.having("judge", "giver", "occasion", "when"))
        odds -= 0.3 * len(judge) + 2 * (_distinct(*self.judge) > 0.5)
        if per is not None:
            odds += 2.5 * per.has("problem") + (_count(per) > 4) - 1
        if value is None:
            sizes = np.bincount(group := _groups(*Columns(self.judge).head.T))
            together = np.count_nonzero(np.diff(group)) < 1.1 * len(sizes)
            return odds - 1 - 3 * (not together) - 2 * bool(self.others.having("numeric", "timed"))
        low = self.cost or value.has("rank")
        wrong_way = self.best == ("high" if low else "low")
        sure = 3 if low else 2 if value.has("score", "measure") else 1
        return odds + _value_odds(value, self.judge) - wrong_way * sure

    def _divided(self) -> list[Hint]:
        """Hints that add a column, such as a year or a query, to those that identify a judge."""
        judge, item, value = self.judge, self.item, self.value
        extra = self.others.where(_may_divide)
        further = []
        if self.options["repeats"] == "error":
            further = completed_key([*judge, item], extra)[len(judge) + 1 :]
        if not (further or self.selected or self.best or value is None or _ranks(judge, value)):
            # Contests with different candidates: each has its own first place.
            contests = (column for column in extra if _count(column, item) == _count(item))
            further = [column for column in contests if _ranks([column, *judge], value)][:1]
        whole = further and _distinct(*further, *judge, item) >= 0.99
        return [Long(self.evidence, sorted(further) + self.columns).choice()] if whole else []

    def objections(self) -> Iterator[Ambiguity]:
        if ways := self._divided():
            yield Ambiguity("some judges seem to give several rankings.", *ways)
        if self.value is not None and not self.selected and _SHOWN.fullmatch(self.value.words):
            measures = self.others.having("numeric", "timed").lacking("occasion")
            for column in measures - measures.having("background").lacking("time"):
                cause = f"{self.value} may be the order of presentation, and {column} the result."
                by_result = Long(self.evidence, [*self.columns[:-1], column])
                yield Ambiguity(cause, by_result.choice(), self.choice())
        if not self.best and self.value is not None and self.value.has("score"):
            yield Ambiguity(f"{self.value} may be a measure of which less is better.", LOW, HIGH)

    def ranks(self) -> tuple[Array, int | None] | None:
        if self.best or self.value is None:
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
        return self.table.cell(self.rows[judge, item], self.columns[-1])

    def as_scores(self) -> list[Hint]:
        return [LOW] if self.columns[-1].has("rank") else [LOW, HIGH] if self.cost else [HIGH, LOW]

    def read(self) -> Reading:
        # Undervotes and overvotes name no item. Nor, among ranks, does a place that was skipped.
        table, codes = self.table, np.unique(self.item.codes).tolist()
        void = [c for c in codes if NO_VOTE.fullmatch(table.vocabulary.texts[c].lower())]
        named = ~np.isin(self.item.codes, void if self.best else [0, *void])
        if self.value is not None:  # A row without a value, such as an empty plot, needs no names.
            blank = table.vocabulary.missing[table.codes[:, self.columns]]
            named &= ~(blank[:, -1] & blank[:, :-1].any(axis=1))
        table = table.part(named) if named.any() and not named.all() else table
        (rows, first, labels), (cells, items) = self._judges(table), named_cells(table, [self.item])
        where = f"judges in {Columns(self.judge).span('–')} and items in {self.item + 1}"
        if self.value is None:
            values, lower, how = (
                table.rows * 1.0,
                list[str](),
                f"{where}, each judge's rows best first",
            )
        else:
            signs, lower, how = self.signs(labels, f"in column {self.value + 1}, {where}")
            values = table.values([self.value])[:, 0] * signs[rows]
        cells = cells[:, 0]
        kept = first_mentions(rows, cells, items, self.options, lambda i: f"row {table.rows[i]}")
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
        notes = [f"{counted(left_out, 'row')} without a name left out"] if left_out else []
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
