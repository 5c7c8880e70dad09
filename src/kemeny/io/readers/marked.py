"""The ranks CSV that `kemeny convert` writes when a plain one would lose or blur something.

Its first column is headed ``(count)``. Headings in parentheses describe the judges, and every
other heading is an item, taken as it stands. An apostrophe guards text that starts like either.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from kemeny.io.cells import distinct_names
from kemeny.io.columns import in_columns
from kemeny.io.grid import Grid
from kemeny.io.hints import Hints
from kemeny.io.judge_options import weights_by_name
from kemeny.io.readers.judges import amounts
from kemeny.io.reading import Reading
from kemeny.io.table import Table
from kemeny.io.vocabulary import Vocabulary
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import unguard_formula

COUNT, WEIGHT, JUDGE, COLUMN = "(count)", "(weight)", "(judge)", "(column) "
_GUARDED = re.compile(r"'*\(")


def marked_rows(profile: Profile, ranks: Iterator[list[int | None]]) -> Iterator[Sequence[object]]:
    """The header and the rows."""
    about = {COUNT: profile.counts}
    if (profile.weights != 1).any():
        about[WEIGHT] = profile.weights
    if profile.labels is not None:
        about[JUDGE] = profile.labels
    about |= {COLUMN + name: cells for name, cells in profile.columns.items()}
    yield [*about, *(f"'{item}" if _GUARDED.match(item) else item for item in profile.items)]
    for row, *cells in zip(ranks, *(column.tolist() for column in about.values()), strict=True):
        yield [*cells, *row]
    if profile.dropped:
        yield [profile.dropped, *([1] if WEIGHT in about else [])]


def is_marked(grid: Grid) -> bool:
    """Whether the first cell is the mark."""
    return grid.codes.size > 0 and grid.texts[grid.codes[0, 0]] == COUNT


def read_marked(grid: Grid, vocabulary: Vocabulary, hints: Hints) -> Reading:
    """Read it back."""
    header = [unguard_formula(name) for name in grid.row(0)]
    rows = np.flatnonzero(grid.codes[1:].any(axis=1)) + 1
    if not len(rows):
        raise KemenyError("there is a header, but no row of data under it.")
    table = Table(
        header,
        [""] * len(header),
        [[]] * len(header),
        grid.codes[rows],
        rows + 1,
        vocabulary,
    )
    about = {
        name: at
        for at, name in enumerate(header)
        if name in (COUNT, WEIGHT, JUDGE) or name.startswith(COLUMN)
    }
    weights = hints["judge_weights"]
    if hints["counts"] is not None or not (weights is None or weights_by_name(weights, table)):
        raise KemenyError(f"this file has its own counts and weights, under {COUNT} and {WEIGHT}.")
    columns = table.select(hints["columns"], "columns") or list(range(len(header)))
    columns = [at for at in columns if header[at] and header[at] not in about]
    items = [header[at][1:] if re.match(r"'+\(", header[at]) else header[at] for at in columns]

    def texts(at: int) -> list[str]:
        return [unguard_formula(text) for text in table.texts(at)]

    profile = Profile.from_ranks(
        table.values(columns),
        distinct_names(items, hints["duplicates"]),
        counts=amounts(table, 0, whole=True),
        weights=amounts(table, about[WEIGHT]) if WEIGHT in about else None,
        labels=texts(about[JUDGE]) if JUDGE in about else None,
        columns={n[len(COLUMN) :]: texts(at) for n, at in about.items() if n.startswith(COLUMN)},
    )
    own = {COUNT: "count", WEIGHT: "weight", JUDGE: "judge name"}
    ranked = set(columns)
    roles = [
        (n, "item" if at in ranked else own.get(n, "set aside")) for at, n in enumerate(header)
    ]
    return Reading(
        profile,
        f"ranks {in_columns(columns)}, 1 is best",
        layout="ranks",
        place=lambda origin: f"row {table.rows[origin - 1]}",
        columns=roles,
        declared=True,
    )
