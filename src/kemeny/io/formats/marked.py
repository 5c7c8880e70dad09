"""The ranks CSV that `kemeny convert` writes when a plain one would lose or blur something.

Its first column is headed ``(count)``. Headings in parentheses describe the judges or the rules,
and every other heading is an item, taken as it stands. An apostrophe guards text like either.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, get_args

import numpy as np

from kemeny.io.cells import Vocabulary
from kemeny.io.entries import distinct_names
from kemeny.io.grid import Grid
from kemeny.io.reading import Reading
from kemeny.io.table import DataTable, in_columns
from kemeny.options import Keywords
from kemeny.profile import Kind, Profile, Unranked
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import unguard_formula

MARK = "(count)"
_ROLES = {"(count)": "count", "(weight)": "weight", "(judge)": "judge name"}
_RULES = {"(kind)": get_args(Kind), "(unranked)": get_args(Unranked), "(ties)": ("yes", "no")}
_COLUMN = "(column) "


def rows(
    profile: Profile, ranks: Iterable[list[int | None]], rules: Mapping[str, Any]
) -> Iterator[Sequence[object]]:
    """The header and the rows. Each row repeats the rules, so that sorting cannot lose them."""
    weights = profile.weights if (profile.weights != 1).any() else None
    given = {"(count)": profile.counts, "(weight)": weights, "(judge)": profile.labels}
    given |= {_COLUMN + name: cells for name, cells in profile.columns.items()}
    about = {name: cells.tolist() for name, cells in given.items() if cells is not None}
    said = {f"({name})": {True: "yes", False: "no"}.get(rule, rule) for name, rule in rules.items()}
    yield [
        *about,
        *said,
        *(f"'{item}" if re.match(r"'*\(", item) else item for item in profile.items),
    ]
    for row, *cells in zip(ranks, *about.values(), strict=True):
        yield [*cells, *said.values(), *row]
    if profile.dropped:
        yield [profile.dropped] if weights is None else [profile.dropped, 1]


def read(grid: Grid, vocabulary: Vocabulary, options: Keywords) -> Reading:
    """Read it back."""
    if not len(body := np.flatnonzero(grid.codes[1:].any(axis=1)) + 1):
        raise KemenyError("there is a header, but no row of data under it.")
    header = [(unguard_formula(name), "", list[str]()) for name in grid.row(0)]
    table = DataTable(header, grid.codes[body], body + 1, vocabulary)
    about = {
        c.name: c for c in table.used if c.name in _ROLES | _RULES or c.name.startswith(_COLUMN)
    }
    columns = table.select(options["columns"], "columns") or table.used
    columns = [column for column in columns if column.name and column.name not in about]
    items = [re.sub(r"^'(?='*\()", "", column.name) for column in columns]
    texts = {name: list(map(unguard_formula, table.text(c))) for name, c in about.items() if c > 0}
    profile = Profile.from_ranks(
        table.values(columns),
        distinct_names(items, options["duplicates"]),
        counts=table.amounts(0, whole=True),
        weights=table.amounts(about["(weight)"]) if "(weight)" in about else None,
        labels=texts.get("(judge)"),
        columns={n.removeprefix(_COLUMN): own for n, own in texts.items() if n.startswith(_COLUMN)},
    )
    rules = {}
    for name in _RULES.keys() & texts:
        if len(said := set(texts[name]) - {""}) != 1 or not said <= set(_RULES[name]):
            raise KemenyError(
                f"{about[name]} must hold one of {', '.join(_RULES[name])} throughout."
            )
        rules[name[1:-1]] = {"yes": True, "no": False}.get(*said, *said)
    roles = dict.fromkeys(columns, "item")
    described = [(c.name, roles.get(c) or _ROLES.get(c.name, "set aside")) for c in table.columns]
    reading = Reading(
        profile,
        f"ranks {in_columns(columns)}, 1 is best",
        [],
        "ranks",
        columns=described,
        declared=True,
    )
    return reading.changed(
        origins=table.rows[profile.origins - 1], kind=rules.pop("kind", "rankings"), defaults=rules
    )
