"""Pairwise data: a matrix with names, rows of winner and loser, and LOLIB's files."""

import re
from fractions import Fraction

import numpy as np

from kemeny.data.limits import require_size
from kemeny.data.names import item_names, require_known
from kemeny.data.profile import Profile
from kemeny.formats.cells import distinct_names, name_key
from kemeny.formats.headings import about_the_judge, looks_like_weights
from kemeny.formats.hints import Hints
from kemeny.formats.judges import Judges, amounts, with_reading
from kemeny.formats.long import coded_names, columns_by_role
from kemeny.formats.table import Table, span_text
from kemeny.support.arrays import Array, as_integers
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing, unguard_formula

_ROLES = (r"winner(?:[ _]?(?:id|name))?|preferred|better", r"loser(?:[ _]?(?:id|name))?|worse")
_LOLIB = re.compile(
    r"\s*(?:[^\d\s][^\r\n,;]*[\r\n]\s*)?(\d{1,30})[ \t]*[\r\n]\s*(?=-?[\d.]+[ \t]+-?\d)"
)
_MATRIX = "a matrix whose cell (i, j) is the weight for i ahead of j"


def is_pairwise(table: Table) -> bool:
    """Whether the headings are winner and loser, or the rows have the columns' names."""
    if columns_by_role(table, _ROLES):
        return True
    columns = _used(table)
    if len(columns) < 3 or len(table.codes) != len(columns) - 1:
        return False
    rows = {name_key(unguard_formula(name)) for name in table.texts(columns[0])}
    return rows == {name_key(table.names[at]) for at in columns[1:]}


def read_pairwise(table: Table, hints: Hints) -> Profile:
    """A matrix, or rows of winner, loser and count."""
    columns = table.select(hints.columns, "--columns")
    named = None if columns else columns_by_role(table, _ROLES)
    columns = columns or [at for at in _used(table) if at in Judges(table, hints).free]
    listed = len(columns) in (2, 3) and table.census[1][columns[1]] > table.census[0][columns[1]]
    square = len(table.codes) in (len(columns), len(columns) - 1)
    if named or listed or (len(columns) in (2, 3) and not square):
        return _contests(table, hints, named or columns, headed=bool(named))
    wins, names = named_matrix(table, columns, hints.duplicates)
    wins = np.nan_to_num(wins)
    np.fill_diagonal(wins, 0)
    if (wins < 0).any():
        raise KemenyError("a pairwise matrix holds counts or weights, which cannot be negative.")
    return with_reading(Profile.from_pairwise(wins, names), _MATRIX, table.notes)


def named_matrix(table: Table, columns: list[int], duplicates: str) -> tuple[Array, list[str]]:
    """A square of numbers, with its rows in the order of its columns, and the columns' names."""
    size = len(table.codes)
    require_size(0, size)
    if len(columns) not in (size, size + 1):
        raise KemenyError(
            f"the matrix must be square: it has {size} rows and {len(columns)} columns."
        )
    cells = columns[-size:]
    values = table.values(cells).astype(float)
    labels = None
    if len(columns) > size:
        labels = distinct_names([unguard_formula(s) for s in table.texts(columns[0])], duplicates)
    if not any(table.names):
        return values, labels or list(item_names(None, size))
    # R leaves the corner out, so that its header stands one column to the left.
    shifted = labels is not None and not table.names[cells[-1]] and table.names[columns[0]]
    names = distinct_names(
        [table.names[at] for at in (columns[:-1] if shifted else cells)], duplicates
    )
    if labels is not None:
        known = {name_key(name): name for name in names} | {name: name for name in names}
        matched = [known.get(label) or known.get(name_key(label), label) for label in labels]
        require_known(matched, names, "a row of the matrix")
        row_of = {name: row for row, name in enumerate(distinct_names(matched, "error"))}
        values = values[[row_of[name] for name in names]]
    return values, names


def _used(table: Table) -> list[int]:
    return [at for at in range(table.width) if table.names[at] or table.codes[:, at].any()]


def _contests(table: Table, hints: Hints, columns: list[int], headed: bool) -> Profile:
    roles = Judges(table, hints)
    counted = [at for at in (roles.counts, roles.weights) if at is not None] or columns[2:]
    others = [at for at in _used(table) if at not in (*columns, *counted)]
    if headed and not counted:
        short = [at for at in others if name_key(table.names[at]) in ("wins", "times")]
        counted = [at for at in others if looks_like_weights(table, at) or at in short][:1]
        if not counted and len(others) == 1:
            at = others[0]
            if (
                table.census[0][at] > table.census[1][at]
                and table.names[at]
                and not about_the_judge(table, at)
            ):
                raise KemenyError(
                    f"column {at + 1} ({listing([table.names[at]])}) may count the wins. If so, "
                    f"pass --counts {at + 1}; if not, --layout pairwise "
                    f"--columns {span_text(columns)}."
                )
    if aside := [at for at in others if at not in counted]:
        table.notes.append(f"set aside {listing(map(table.heading, aside), 3)}")
    pairs, items = coded_names(table, columns[:2], by_name=True)
    require_size(0, len(items))
    if (same := pairs[:, 0] == pairs[:, 1]).any():
        row = int(same.argmax())
        raise KemenyError(f"row {table.rows[row]}: {listing([items[pairs[row, 0]]])} beats itself.")
    weights = np.prod([np.ones(len(pairs)), *(amounts(table, at) for at in counted)], axis=0)
    wins = np.zeros((len(items), len(items)))
    # Decimals are added as whole numbers, since 0.1 + 0.2 is not 0.3 in floating point.
    whole, unit = as_integers(weights) or (weights, Fraction(1))
    np.add.at(wins, tuple(pairs.T), whole)
    how = f"winners in column {columns[0] + 1} and losers in column {columns[1] + 1}"
    how += "".join(f", counts in column {at + 1}" for at in counted)
    profile = Profile.from_pairwise(wins * unit.numerator / unit.denominator, items)
    return with_reading(profile, how, table.notes)


def is_lolib(text: str) -> bool:
    """Whether a size stands alone on a line, above numbers parted by spaces."""
    return _LOLIB.match(text[:1000]) is not None


def read_lolib(text: str, hints: Hints) -> Profile:
    """The size m, and then m × m numbers."""
    hints.require_no_table_options("a LOLIB matrix", "pairwise")
    match = _LOLIB.match(text[:1000])
    assert match is not None
    size = int(match[1])
    require_size(0, size)
    try:
        values = np.array(text[match.end() :].split(), dtype=float)
    except ValueError as error:
        raise KemenyError(f"a LOLIB matrix holds only numbers ({error}).") from None
    if len(values) != size * size:
        raise KemenyError(
            f"a matrix of size {size} has {size * size:,} numbers, not {len(values):,}."
        )
    profile = Profile.from_pairwise(values.reshape(size, size), range(1, size + 1))
    return with_reading(profile, f"LOLIB, {_MATRIX}")
