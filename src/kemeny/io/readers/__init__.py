"""From a Plan, or a text of a known format, to a profile. Readers guess nothing."""

import re
from dataclasses import replace

from kemeny.io.cells import NO_VOTE
from kemeny.io.headings import words
from kemeny.io.hints import Hints
from kemeny.io.plan import Plan
from kemeny.io.readers import long, matches, numbers, orders, pairwise
from kemeny.io.reading import Reading
from kemeny.io.table import Table
from kemeny.profile import Kind

_CHOICE = re.compile(r"\b(choice|pref(erence)?)\b")
_CAST = re.compile(r"\b(ballot|precinct|tabulator|cvr|cast vote)\b")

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
    notes, kind = table.notes + reading.notes, _kind(plan, table, hints)
    return replace(reading, layout=plan.layout, notes=notes, columns=columns, kind=kind)


def _kind(plan: Plan, table: Table, hints: Hints) -> Kind | None:
    if plan.layout == "pairwise":
        return "matches" if plan.outcome and hints["layout"] is None else "pairwise"
    if plan.layout == "matches":
        return "matches"
    if plan.best or plan.items_in_rows:
        return None
    cells = " ".join(table.vocabulary.texts[code] for code in set(table.head[:, plan.columns].flat))
    marked = any(NO_VOTE.fullmatch(text.casefold()) for text in table.vocabulary.texts[:5000])
    if plan.layout == "ranks":
        return "ballots" if marked or _CHOICE.search(cells.casefold()) else None
    chosen = all(_CHOICE.search(words(table.names[at])) for at in plan.columns[:2])
    cast = any(_CAST.search(words(name)) for name in table.names)
    return "ballots" if marked or cast or (chosen and len(plan.columns) > 1) else None
