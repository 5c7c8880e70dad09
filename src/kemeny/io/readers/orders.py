"""Orders of names in a table: along its rows, down its columns, or whole in one cell."""

import numpy as np

from kemeny.io.columns import in_columns
from kemeny.io.hints import Hints
from kemeny.io.plan import Plan
from kemeny.io.readers.judges import about_rows, at_rows, column_notes
from kemeny.io.readers.names import Groups, ranks_from_orders, split_cell
from kemeny.io.reading import Reading
from kemeny.io.table import Table
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.names import name_key


def read(plan: Plan, table: Table, hints: Hints) -> Reading:
    """The names in the plan's columns, best first."""
    columns, notes = plan.columns, column_notes(plan, table, hints)
    codes = table.codes[:, columns]
    orders = _orders_of(plan, table, codes)
    if plan.items_in_rows:
        ranks, items = ranks_from_orders(
            codes.T, orders, hints["repeats"], lambda judge: table.called(columns[judge])
        )
        if plan.repeated:
            profile = Profile.from_ranks(ranks, items, counts=plan.repeated)
            notes = ["counts in the header", *notes]
        else:
            profile = Profile.from_ranks(ranks, items, labels=list(map(table.heading, columns)))
        how = f"an order down each of the judges {in_columns(columns)}, best first"
        return Reading(profile, how, notes, place=lambda judge: table.called(columns[judge - 1]))
    ranks, items = ranks_from_orders(
        codes, orders, hints["repeats"], lambda row: f"row {table.rows[row]}", columns
    )
    profile = Profile.from_ranks(ranks, items, **about_rows(plan, table))
    return Reading(at_rows(profile, table.rows), f"orders {in_columns(columns)}, best first", notes)


def _orders_of(plan: Plan, table: Table, codes: Array) -> list[Groups]:
    """The order that each text stands for in these cells."""
    vocabulary = table.vocabulary
    used = np.zeros(len(vocabulary.texts), bool)
    used[codes] = True
    given = np.flatnonzero(used & ~vocabulary.missing).tolist()
    known = set() if plan.items_in_rows else {name_key(vocabulary.texts[code]) for code in given}
    orders: list[Groups] = [[]] * len(used)
    for code in given:
        text = vocabulary.texts[code]
        # Vote records write two candidates at one rank as "A|B" or "A=B".
        tied = text.replace("=", "|").split("|")
        if not plan.separator and len(tied) > 1 and known.issuperset(map(name_key, tied)):
            orders[code] = [[name.strip() for name in tied]]
        else:
            orders[code] = split_cell(text, plan.separator)
    return orders
