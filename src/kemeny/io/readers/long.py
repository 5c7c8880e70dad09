"""Tables with a row for each judge and item."""

from typing import Any

import numpy as np

from kemeny.io.cells import NO_VOTE, usual_spellings
from kemeny.io.columns import span_text
from kemeny.io.hints import Hints
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.io.readers.judges import amounts, column_notes, downward_judges, kept_columns
from kemeny.io.readers.numbers import from_numbers
from kemeny.io.reading import Reading
from kemeny.io.table import Table
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import name_key
from kemeny.utils.text import counted, listing, unguard_formula


def coded_names(table: Table, columns: list[int], *, by_name: bool) -> tuple[Array, list[str]]:
    """The cells as indices into their distinct names, sorted or in order of appearance."""
    cells = table.codes[:, columns]
    if not cells.all():
        row, at = np.argwhere(cells == 0)[0]
        raise KemenyError(f"{table.place(row, columns[at])}: the name is missing.")
    uses = np.bincount(cells.ravel())
    codes = np.flatnonzero(uses)
    texts = [unguard_formula(table.vocabulary.texts[code]) for code in codes.tolist()]
    keys = list(map(name_key, texts))
    spellings = usual_spellings(zip(texts, uses[codes].tolist(), strict=True))
    firsts = np.full(len(uses), cells.size)
    np.minimum.at(firsts, cells.ravel(), np.arange(cells.size))
    appearing = dict.fromkeys(spellings[keys[at]] for at in firsts[codes].argsort().tolist())
    names = sorted(appearing) if by_name else list(appearing)
    index = {name.casefold(): at for at, name in enumerate(names)}
    recode = np.zeros(len(uses), np.int64)
    recode[codes] = [index[key] for key in keys]
    return recode[cells], names


def read(plan: Plan, table: Table, hints: Hints) -> Reading:
    """Rows of judge, item, and rank or score."""
    *who, what, value = plan.columns
    table, left_out = _without_void_rows(table, what, ranked=plan.best is None)
    judge, labels = _judges(table, who)
    item, items = coded_names(table, [what], by_name=True)
    require_size(len(labels), len(items))
    cells = judge * len(items) + item[:, 0]
    given = table.values([value])[:, 0]
    first = np.unique(cells, return_index=True)[1]
    if len(first) < len(cells) and hints["repeats"] != "first":
        row = np.setdiff1d(np.arange(len(cells)), first)[0]
        # Where most rows are repeats, the columns are not judge and item.
        slips = [Remedy("only its first row counts", repeats="first")] * (
            len(first) >= len(cells) / 2
        )
        raise Unsettled(
            f"row {table.rows[row]}: {listing([items[item[row, 0]]])} is ranked twice by "
            f"{listing([labels[judge[row]]])}.",
            *slips,
        )
    values = np.full((len(labels), len(items)), np.nan, given.dtype)
    values.ravel()[cells[first]] = given[first]
    rows = {"labels": labels, **_by_judge(plan, table, judge)}
    lower = downward_judges(hints, labels, len(labels))
    profile, how = from_numbers(values, items, plan.best, lower, rows)
    where = f"in column {value + 1}, judges in {span_text(who, '–')} and items in {what + 1}"
    notes = left_out + column_notes(plan, table, hints)
    return Reading(
        profile, how.format(where), notes, place=lambda at: f"judge {listing([labels[at - 1]])}"
    )


def _without_void_rows(table: Table, column: int, *, ranked: bool) -> tuple[Table, list[str]]:
    """The table less the rows of undervotes and overvotes, and a note of them."""
    cells, texts = table.codes[:, column], table.vocabulary.texts
    codes = np.flatnonzero(np.bincount(cells)).tolist()
    unfilled = [code for code in codes if NO_VOTE.fullmatch(texts[code].casefold())]
    # Among ranks, a row without an item is a place that was skipped.
    void = np.isin(cells, [*unfilled, *[0] * ranked])
    if not void.any() or void.all():
        return table, []
    return table.part(~void), [f"{counted(int(void.sum()), 'row')} without an item left out"]


def _judges(table: Table, columns: list[int]) -> tuple[Array, list[str]]:
    """Each row's judge, and the judges' names, which several columns may make up."""
    codes, labels = coded_names(table, columns[:1], by_name=False)
    judge = codes[:, 0]
    for column in columns[1:]:
        codes, names = coded_names(table, [column], by_name=False)
        pairs, judge = np.unique(judge * len(names) + codes[:, 0], return_inverse=True)
        labels = [
            f"{labels[one // len(names)]} / {names[one % len(names)]}" for one in pairs.tolist()
        ]
    return judge, labels


def _by_judge(plan: Plan, table: Table, judge: Array) -> dict[str, Any]:
    """The weights, counts and other columns that are the same on all of a judge's rows."""
    first = np.unique(judge, return_index=True)[1]
    rows: dict[str, Any] = {}
    for key, column in (("weights", plan.weights), ("counts", plan.counts)):
        if column is not None:
            values = amounts(table, column, whole=key == "counts")
            if (differs := values != values[first][judge]).any():
                where = table.place(int(differs.argmax()), column)
                raise KemenyError(f"{where}: this judge has another value on an earlier row.")
            rows[key] = values[first]
    rows["columns"] = {
        name: table.texts(at)[first]
        for at, name in kept_columns(plan, table).items()
        if (table.codes[first, at][judge] == table.codes[:, at]).all()
    }
    return rows
