"""Ranks or scores, with a row or a column for each judge."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kemeny.io.cells import distinct_names
from kemeny.io.columns import in_columns, span_text
from kemeny.io.hints import Best, Hints
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.io.readers.judges import (
    about_rows,
    at_rows,
    column_notes,
    downward_judges,
    joined,
)
from kemeny.io.reading import Reading
from kemeny.io.table import Table
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import item_names, tidy
from kemeny.utils.text import listing, unguard_formula


def read(plan: Plan, table: Table, hints: Hints) -> Reading:
    """The numbers of the plan's columns."""
    columns, notes = plan.columns, column_notes(plan, table, hints)
    values, where = table.values(columns), in_columns(columns)
    if not plan.items_in_rows:
        rows = about_rows(plan, table)
        items = distinct_names(_headings(table, columns, values), hints["duplicates"])
        lower = downward_judges(hints, rows["labels"], len(values))
        profile, how = from_numbers(values, items, plan.best, lower, rows)
        return Reading(at_rows(profile, table.rows), how.format(where), notes)
    items = _row_names(plan, table, hints)
    rows = {"labels": [table.heading(at) for at in columns]}
    lower = [columns.index(at) for at in plan.lower_is_better]
    profile, how = from_numbers(values.T, items, plan.best, lower, rows)
    where += f", items in rows named by column {span_text(plan.names, '–')}"
    return Reading(
        profile, how.format(where), notes, place=lambda at: table.called(columns[at - 1])
    )


def from_numbers(
    values: Array, items: list[str], best: Best | None, lower: Sequence[int], rows: dict[str, Any]
) -> tuple[Profile, str]:
    """The profile of judges × items, and its description, with a place for where they stand."""
    if best is None:
        return Profile.from_ranks(values, items, **rows), "ranks {}, 1 is best"
    how = f"scores {{}}, {best}er is better"
    if lower:
        values[lower] *= -1
        labels = rows["labels"]
        names = listing((at + 1 if labels is None else labels[at] for at in lower), 4)
        how += " but lower for " + names.replace("{", "{{").replace("}", "}}")
    return Profile.from_scores(values, items, best=best, **rows), how


def _headings(table: Table, columns: list[int], values: Array) -> list[str]:
    if not any(table.names):
        return list(item_names(None, len(columns)))
    names = [table.names[at] for at in columns]
    if "" in names:
        at = names.index("")
        where = table.place(int((~np.isnan(values[:, at])).argmax()), columns[at])
        named = span_text([column for column in columns if table.names[column]])
        raise Unsettled(
            f"{where} has no header.", *[Remedy("it is no item", columns=named)] * bool(named)
        )
    return names


def _row_names(plan: Plan, table: Table, hints: Hints) -> list[str]:
    items = [tidy(unguard_formula(name)) for name in joined(table, plan.names)]
    if "" in items:
        raise KemenyError(f"{table.place(items.index(''), plan.names[0])}: the item has no name.")
    try:
        return distinct_names(items, hints["duplicates"])
    except Unsettled as doubt:
        numbers, words = table.census
        fuller = [
            Remedy("that tells them apart", names=table.typed([*plan.names, at]))
            for at in table.used
            if words[at] > numbers[at] and at not in plan.names
            if len(set(zip(items, table.codes[:, at].tolist(), strict=True))) == len(items)
        ]
        raise Unsettled(str(doubt), *fuller[:1], *doubt.remedies) from None
