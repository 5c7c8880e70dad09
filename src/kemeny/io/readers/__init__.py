"""From a Plan, or a text of a known format, to a profile. Readers guess nothing."""

from dataclasses import replace

from kemeny.io.hints import Hints
from kemeny.io.plan import Plan
from kemeny.io.readers import long, matches, numbers, orders, pairwise
from kemeny.io.reading import Reading
from kemeny.io.table import Table

READERS = {
    "ranks": numbers.read,
    "scores": numbers.read,
    "orders": orders.read,
    "long": long.read,
    "pairwise": pairwise.read,
    "matches": matches.read,
}


def carry_out(plan: Plan, table: Table, hints: Hints) -> Reading:
    """Read a table as planned."""
    reading = READERS[plan.layout](plan, table, hints)
    roles = dict.fromkeys(table.used, "set aside") | plan.roles()
    columns = [(name, roles.get(at, "empty")) for at, name in enumerate(table.names)]
    return replace(reading, layout=plan.layout, notes=table.notes + reading.notes, columns=columns)
