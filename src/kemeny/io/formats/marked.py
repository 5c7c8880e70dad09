"""The ranks CSV that `kemeny convert` writes when a plain one would lose or blur something.

Its first column is headed ``(count)``. Headings in parentheses describe the judges or the rules,
and every other heading is an item, taken as it stands. An apostrophe guards text like either.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import numpy as np

from kemeny.io.cells import Vocabulary
from kemeny.io.entries import distinct_names
from kemeny.io.grid import Grid
from kemeny.io.reading import Reading
from kemeny.io.table import DataTable
from kemeny.options import Keywords
from kemeny.profile import Kind, Profile, Unranked
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import unguard_formula

MARK = "(count)"
_ROLES = {"(count)": "count", "(weight)": "weight", "(judge)": "judge name"}
_RULES = {"(kind)": get_args(Kind), "(unranked)": get_args(Unranked), "(ties)": ("yes", "no")}
_COLUMN = "(column) "


def is_marked(grid: Grid) -> bool:
    """Whether the grid's first filled cell is "(count)"."""
    return grid.texts[1:2] == [MARK]


def rows(profile: Profile, ranks: Iterable[list[int | None]]) -> Iterator[Sequence[object]]:
    """The header and the rows. Each row repeats the rules, so that sorting cannot lose them."""
    weights = profile.weights if (profile.weights != 1).any() else None
    given = {"(count)": profile.counts, "(weight)": weights, "(judge)": profile.labels}
    given |= {_COLUMN + name: cells for name, cells in profile.columns.items()}
    about = {name: cells.tolist() for name, cells in given.items() if cells is not None}
    items = (f"'{item}" if re.match(r"'*\(", item) else item for item in profile.items)
    yield [*about, *(said := rules(profile)), *items]
    for row, *cells in zip(ranks, *about.values(), strict=True):
        yield [*cells, *said.values(), *row]
    if profile.dropped:
        yield [profile.dropped] if weights is None else [profile.dropped, 1]


def rules(profile: Profile) -> dict[str, str]:
    """The cells for the headings (kind), (unranked) and (ties), where the profile sets them."""
    said = {"kind": None if profile.kind == "rankings" else profile.kind, **profile.defaults}
    found = {name: rule for name in _RULES if (rule := said.get(name[1:-1])) is not None}
    return found | ({"(ties)": "yes" if found["(ties)"] else "no"} if "(ties)" in found else {})


def read(grid: Grid, vocabulary: Vocabulary, options: Keywords) -> Reading:
    """Read a marked CSV."""
    if options["counts"] is not None:
        raise KemenyError(f"this file has its own counts, under {MARK}.")
    if not len(body := np.flatnonzero(grid.codes[1:].any(axis=1)) + 1):
        raise KemenyError("there is a header, but no row of data under it.")
    header = [(unguard_formula(name), "", list[str]()) for name in grid.row(0)]
    table = DataTable(header, grid.codes[body], body + 1, vocabulary)
    own = table.used.where(lambda c: c.name in _ROLES | _RULES or c.name.startswith(_COLUMN))
    columns = (table.select(options["columns"], "columns") or table.used).having("name") - own
    items = [re.sub(r"^'(?='*\()", "", column.name) for column in columns]
    texts = {column.name: list(map(unguard_formula, table.text(column))) for column in own[1:]}
    profile = Profile.from_ranks(
        table.values(columns),
        distinct_names(items, options["duplicates"]),
        counts=table.amounts(0, whole=True),
        weights=next((table.amounts(column) for column in own if column.name == "(weight)"), None),
        labels=texts.get("(judge)"),
        columns={n.removeprefix(_COLUMN): own for n, own in texts.items() if n.startswith(_COLUMN)},
    )
    said = {}
    for name in _RULES.keys() & texts:
        if len(found := set(texts[name]) - {""}) != 1 or not found <= set(_RULES[name]):
            raise KemenyError(f"{name} must hold one of {', '.join(_RULES[name])} throughout.")
        said[name[1:-1]] = {"yes": True, "no": False}.get(*found, *found)
    roles = dict.fromkeys(columns, "item")
    described = [(c.name, roles.get(c) or _ROLES.get(c.name, "set aside")) for c in table.columns]
    how, rows = f"ranks {columns.place}, 1 is best", table.rows[profile.origins - 1]
    reading = Reading(profile, how, layout="ranks", columns=described, declared=True)
    return reading.changed(origins=rows, kind=said.pop("kind", "rankings"), defaults=said)
