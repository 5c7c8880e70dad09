"""The columns that describe the judges: their names, weights, counts and the rest."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.io.cells import distinct_names
from kemeny.io.columns import select
from kemeny.io.hints import Hints
from kemeny.io.plan import Plan
from kemeny.io.table import Table
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing


def about_rows(plan: Plan, table: Table) -> dict[str, Any]:
    """A profile's keywords for a table in which each row is a judge."""
    return {
        "weights": None if plan.weights is None else amounts(table, plan.weights),
        "counts": None if plan.counts is None else amounts(table, plan.counts, whole=True),
        "labels": joined(table, plan.names) if plan.names else None,
        "columns": {name: table.texts(at) for at, name in kept_columns(plan, table).items()},
    }


def kept_columns(plan: Plan, table: Table) -> dict[int, str]:
    """The columns that are set aside, each with a distinct name to keep it under."""
    used = {*plan.columns, *plan.partners, plan.weights, plan.counts}
    if plan.layout == "long":
        # What tells a judge's rankings apart may also group them.
        used -= set(plan.aside)
    rest = [at for at in table.used if at not in used and table.codes[:, at].any()]
    names = distinct_names([plan.aside.get(at, table.heading(at)) for at in rest], "number")
    return dict(zip(rest, names, strict=True))


def column_notes(plan: Plan, table: Table, hints: Hints) -> list[str]:
    """What became of the columns beside the rankings, less what the user knows."""
    roles = ((plan.weights, "judge weights"), (plan.counts, "counts"))
    notes = [f"{role} in {listing([table.heading(at)])}" for at, role in roles if at is not None]
    named = plan.names if plan.items_in_rows or hints["names"] is not None else []
    aside = [at for at in kept_columns(plan, table) if at not in plan.aside and at not in named]
    if aside and hints["columns"] is None:
        notes.append(f"set aside {listing(map(table.heading, aside), 3)}")
    return notes


def joined(table: Table, columns: Sequence[int]) -> Array:
    """Each row's name: its cell in one column, or its cells in several, as "a / b"."""
    if len(columns) == 1:
        return table.texts(columns[0])
    rows = zip(*map(table.texts, columns), strict=True)
    return np.array([" / ".join(filter(None, cells)) for cells in rows], object)


def amounts(table: Table, column: int, *, whole: bool = False) -> Array:
    """A column of weights or counts."""
    values = table.values([column])[:, 0].astype(float)
    bad = ~(values >= 0) | (values % 1 != 0 if whole else False)
    bad |= table.vocabulary.place[table.codes[:, column]]
    if bad.any():
        row, kind = int(bad.argmax()), "a count must be a whole" if whole else "a weight must be a"
        found = listing([table.text(row, column)]) if table.text(row, column) else "empty"
        raise KemenyError(f"{table.place(row, column)}: {kind} number of 0 or more, not {found}.")
    return values


def downward_judges(hints: Hints, labels: Any, judges: int) -> list[int]:
    """The judges that ``lower_is_better`` names by their labels or numbers."""
    if hints["lower_is_better"] is None:
        return []
    headings = [[""]] * judges if labels is None else [[str(label)] for label in labels]
    return select(hints["lower_is_better"], headings, "lower_is_better", "judge")


def at_rows(profile: Profile, rows: Array) -> Profile:
    """The profile, knowing from which rows of a file it came."""
    return replace(profile, origins=rows[profile.origins - 1])
