"""A row for each judge and item, with a rank or a score."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np

from kemeny.io import headings
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength, named_cells
from kemeny.io.cells import NO_VOTE
from kemeny.io.entries import first_mentions
from kemeny.io.hints import HIGH, LOW, AmbiguousInput, Suggestion
from kemeny.io.reading import Reading
from kemeny.io.table import Column, DataTable, span, titled
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing

_MOST_KEYS = 12


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Candidates for the columns of judge, item and value: by their headings, or by their cells."""
    stated, chosen = evidence.layout == "long", evidence.selected
    usage = f"the long layout needs three columns: {spell(columns='JUDGE,ITEM,VALUE')}."
    if stated and chosen:
        yield (
            Strength.DECLARED,
            Long(evidence, chosen) if len(chosen) > 2 else AmbiguousInput(usage),
        )
    if (stated and chosen) or (not stated and len(evidence.free) > 100):
        return
    free = chosen or [column for column in evidence.free if column.numbers or column.texts]
    headed = [
        [c for c in free if c.headed("judge")],
        [c for c in free if c.headed("item")],
        list(filter(_is_value, free)),
    ]
    if all(len(one) == 1 for one in headed) and len(chosen) in (0, 3):
        (judge,), (item,), (value,) = headed
        if (stated or not judge.distinct) and value.numeric:
            yield Strength.DECLARED, Long(evidence, [judge, item, value])
            return
    found = _by_cells(evidence, free)
    if found and len(chosen) > 3 and _is_value(chosen[-1]):
        found = [chosen]  # None of the user's columns is to be dropped.
    sure = [
        one
        for one in found
        if len(one) == 3 and one[2].headed("rank") and _ranked_within(one[:1], one[2])
    ]
    if len(sure) == 1:
        yield Strength.EVIDENT, Long(evidence, sure[0])
    elif stated and len(free) == 3 and free[2].numeric:
        swapped = _fit(free[1], free[0]) > _fit(free[0], free[1])
        yield Strength.DECLARED, Long(evidence, [free[1], free[0], free[2]] if swapped else free)
    elif found or stated:
        cause = "each row seems to hold one judge's number for one item, but in which columns?"
        ways = (Long(evidence, one).choice() for one in (sure or found)[:4])
        yield Strength.POSSIBLE, AmbiguousInput(cause if found else usage, *ways)


def _is_value(column: Column) -> bool:
    return column.headed("rank", "score") or column.words == "value"


def _fit(judge: Column, item: Column) -> int:
    """How many of the two headings suit these roles."""
    return judge.headed("judge", "giver") + item.headed("receiver")


def _groups(*columns: Column) -> Array:
    """For the top rows, one number for each distinct combination of these columns' cells."""
    group = np.zeros(len(columns[0].head), np.int64)
    for column in columns:
        group = np.unique(group * (int(column.head.max()) + 1) + column.head, return_inverse=True)[
            1
        ]
    return group


def _distinct(*columns: Column) -> float:
    """The number of distinct combinations in these columns' top rows, as a share of those rows."""
    return float(_groups(*columns).max() + 1) / len(columns[0].head)


def _parts(column: Column, judge: Sequence[Column]) -> bool:
    """Whether a column varies within a judge's rows, anywhere in the table."""
    order = np.lexsort([one.codes for one in judge])
    same = ~np.diff(column.table.codes[order][:, judge], axis=0).any(axis=1)
    return bool(np.diff(column.codes[order])[same].any())


def _ranked_within(judge: Sequence[Column], value: Column, *, in_file_order: bool = False) -> bool:
    """Whether nearly every judge's numbers count from 1 to k."""
    numbers, group = value.table.vocabulary.value[value.head], _groups(*judge)
    order = np.lexsort((group,) if in_file_order else (numbers, group))
    places = np.arange(len(order)) - group[order].searchsorted(group[order]) + 1
    given = ~np.isnan(numbers[order])
    return bool(given.any() and (numbers[order] == places)[given].mean() >= 0.9)


def _by_cells(evidence: Evidence, free: list[Column]) -> list[list[Column]]:
    """The likeliest choices of judge, item and value, where a judge has an item on one row only."""
    numeric = [column for column in free if column.numeric]
    measures = [
        c
        for c in numeric[::-1]
        if c.words == "time" or not (c.headed("background", "occasion") or c.counts_rows)
    ]
    # Many measures are a wide table's items, unless other columns name judges and items.
    keyed = all(
        any(c.worded and c.headed(*kinds) for c in free)
        for kinds in (["judge", "giver"], ["receiver"])
    )
    values = list(filter(_is_value, numeric)) or (measures if len(measures) <= 3 or keyed else [])
    # Where each row has an entrant of its own, the table is a leaderboard.
    if not values or (
        not evidence.layout and any(c.worded and c.headed("item") and c.distinct for c in free)
    ):
        return []
    keys = [
        c
        for c in free
        if c.worded or c.headed("background", "occasion", "judge", "giver", "receiver")
    ]
    keys = [
        c
        for c in keys
        if c.words not in ("lane", "line")
        and c.head.all()
        and 1 < len(c.stock) <= 0.75 * len(c.head)
    ][:_MOST_KEYS]
    choices: list[list[Column]] = []
    # Some rows may have been entered twice, which reading them will then point out.
    for size, least in ((2, 1), (3, 1), (2, 0.9), (3, 0.9)):
        choices = choices or [
            [*(column for column in one if column != item), item]
            for one in combinations(keys, size)
            if (least == 1 or any(c.headed("receiver") for c in one)) and _distinct(*one) >= least
            for item in (one[::-1] if size == 2 else one)
            if not item.headed("occasion")
            and item.words not in ("date", "time", "timestamp", "year")
        ]
    found = []
    for *judge, item in choices[:40]:
        own = [c for c in values if c not in (*judge, item)][:3]
        # A measure that goes with the judge alone, or the item alone, only describes it.
        own = [
            c
            for c in own
            if _is_value(c) or all(_distinct(key, c) > _distinct(key) for key in (judge[-1], item))
        ]
        ranked = [column for column in own if _ranked_within(judge, column)]
        # Numbers that count each judge's rows may be no ranks but lanes, or lines.
        sure = [
            c for c in ranked if _is_value(c) or not _ranked_within(judge, c, in_file_order=True)
        ]
        fit = _fit(judge[-1], item) + 2 * bool(ranked)
        found += [(fit, [*judge, item, value]) for value in sure or sorted(own, key=ranked.count)]
    return [columns for fit, columns in found if fit == max(found)[0]]


class Long(Candidate):
    """The columns that make up the judge, then that of the items, and that of their values."""

    layout = "long"

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        # A column that the user will group by is part of the judge, if it parts a judge's rows.
        judge, aside = columns[:-2], [column for column in evidence.aside if column not in columns]
        columns = [*(c for c in aside if _parts(c, judge)), *columns]
        super().__init__(evidence, columns)
        *self.judge, self.item, self.value = columns
        self.names = []
        if self.value.headed("score") and not headings.lower_is_better(self.value.name):
            self.best = self.best or "high"

    def choice(self) -> Suggestion:
        who = " and ".join(titled([column]) for column in self.judge)
        meaning = f"each {who} ranks the {titled([self.item])} by {titled([self.value])}"
        return Suggestion(meaning, layout="long", columns=self.table.typed(self.columns))

    def roles(self) -> dict[Column, str]:
        return dict.fromkeys(self.judge, "judge name") | {
            self.item: "item name",
            self.value: "score" if self.best else "rank",
        }

    def objections(self) -> Iterator[AmbiguousInput]:
        """Another column, such as a year or a query, may part a judge's rankings."""
        judge, item, value = self.judge, self.item, self.value
        extra = [c for c in self.others[:_MOST_KEYS] if len(c.stock) <= len(c.head) / 2]
        further = []
        if _distinct(*judge, item) < 1 and self.options["repeats"] == "error":
            extra = [column for column in extra if _distinct(column, *judge, item) == 1]
            further = [[column, *self.columns] for column in extra]
            # The column that was taken for the items may be part of the judge.
            either = further + [[*judge, item, column, value] for column in extra]
            further = [one for one in either if _ranked_within(one[:-2], value)] or further
        elif not (self.evidence.selected or self.best or _ranked_within(judge, value)):
            # Contests with different candidates: each has its own first place.
            parting = (column for column in extra if _distinct(column, item) == _distinct(item))
            further = [[c, *self.columns] for c in parting if _ranked_within([c, *judge], value)]
        if further:
            ways = (Long(self.evidence, columns).choice() for columns in further[:3])
            yield AmbiguousInput("some judges seem to give several rankings.", *ways)
        if not self.best and value.headed("score"):
            yield AmbiguousInput(f"{value} may be a measure of which less is better.", LOW, HIGH)

    def ranks(self) -> tuple[Array, int | None, Callable[[int, int], str]] | None:
        table, value = self.table, self.value
        if self.best:
            return None
        if value.headed("rank"):
            return table.values([value]), None, lambda row, _: table.cell(row, value)
        judge, item = _groups(*self.judge), _groups(self.item)
        rows = np.full((judge.max() + 1, item.max() + 1), -1)
        rows[judge, item] = np.arange(len(judge))
        values = np.append(table.values([value])[: len(judge)], np.nan)[rows]
        return (
            values,
            len(np.unique(self.item.codes)),
            lambda one, other: table.cell(rows[one, other], value),
        )

    def as_scores(self) -> list[Suggestion]:
        if self.value.headed("rank"):
            return [LOW]
        return [LOW, HIGH] if headings.lower_is_better(self.value.name) else [HIGH, LOW]

    def read(self) -> Reading:
        # Undervotes and overvotes name no item. Nor, among ranks, does a place that was skipped.
        codes, texts = np.unique(self.item.codes).tolist(), self.table.vocabulary.texts
        void = np.isin(
            self.item.codes,
            [c for c in codes if NO_VOTE.fullmatch(texts[c].lower()) or not (c or self.best)],
        )
        table = self.table.part(~void) if void.any() and not void.all() else self.table
        rows, first, labels = self._judges(table)
        cells, items = named_cells(table, [self.item])
        lower = self.lower_judges(labels, len(labels))
        values = table.values([self.value])[:, 0]
        values = np.where(np.isin(rows, lower) | (self.best is None), values, -values)

        def place(origin: int) -> str:
            return f"judge {listing([labels[origin - 1]])}"

        kept = np.arange(len(rows))[
            first_mentions(
                rows, cells[:, 0], items, self.options, lambda at: f"row {table.rows[at]}"
            )
        ]
        kept = kept[~np.isnan(values[kept])]
        about = self.about_rows(table.part(first))
        about["labels"] = labels
        # Of the other columns, those that are the same on all of a judge's rows describe the judge.
        varies = table.codes[first][rows] != table.codes
        about["columns"] = {
            n: about["columns"][n] for c, n in self.kept().items() if not varies[:, c].any()
        }
        for column in (self.evidence.weights, self.counts):
            if column is not None and varies[:, column].any():
                cell = table.cell(int(varies[:, column].argmax()), column)
                raise KemenyError(f"{cell} differs from this judge's first row.")
        profile = Profile._from_entries(
            rows[kept], cells[kept, 0], values[kept], items, len(labels), **about
        )
        where = f"in column {self.value + 1}, judges in {span(self.judge, '–')}"
        where += f" and items in {self.item + 1}"
        turned = [labels[at] for at in lower]
        left_out = len(self.table.rows) - len(table.rows)
        return Reading(
            profile, self.numbers_in_words(where, turned), place=place, lower=turned
        ).changed(
            f"{counted(left_out, 'row')} without an item left out" if left_out else "",
            kind="scores"
            if self.best and not self.value.headed("rank")
            else "ballots"
            if self.are_ballots()
            else "rankings",
        )

    def _judges(self, table: DataTable) -> tuple[Array, Array, list[str]]:
        """Each row's judge, each judge's first row, and their names, in order of appearance."""
        parts = [named_cells(table, [column]) for column in self.judge]
        key = np.zeros(len(table.rows), np.int64)
        for cells, names in parts:
            _, first, key = np.unique(
                key * len(names) + cells[:, 0], return_index=True, return_inverse=True
            )
        spelled = (np.array(names, object)[cells[np.sort(first), 0]] for cells, names in parts)
        return (
            first.argsort().argsort()[key],
            np.sort(first),
            list(map(" / ".join, zip(*spelled, strict=True))),
        )
