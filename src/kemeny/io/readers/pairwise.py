"""Pairwise data: a matrix, rows of winner and loser, and LOLIB's files."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np

from kemeny.io.cells import distinct_names
from kemeny.io.hints import Hints, require_no_table_options
from kemeny.io.plan import Plan
from kemeny.io.readers.judges import amounts, column_notes
from kemeny.io.readers.long import coded_names
from kemeny.io.reading import Reading
from kemeny.io.table import Table
from kemeny.profile import Profile
from kemeny.utils.arrays import Array, as_integers, blocks
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import item_names, match_names, require_known
from kemeny.utils.text import listing, unguard_formula

LOLIB = re.compile(
    r"\s*(?:[^\d\s][^\r\n,;]*[\r\n]\s*)?(\d{1,30})[ \t]*[\r\n]\s*(?=-?[\d.]+[ \t]+-?\d)"
)
_MATRIX = "a matrix whose cell (i, j) is the weight for i ahead of j"


def read(plan: Plan, table: Table, hints: Hints) -> Reading:
    """A matrix, or rows of two names and how often one beat the other."""
    if plan.outcome:
        return _contests(plan, table, hints)
    columns = [*plan.names, *plan.columns]
    wins, names = named_matrix(table, columns, hints["duplicates"])
    np.fill_diagonal(wins, 0)
    for rows in blocks(*wins.shape):
        if (np.nan_to_num(wins[rows], copy=False) < 0).any():
            raise KemenyError(
                "a pairwise matrix holds counts or weights, which cannot be negative."
            )
    aside = [table.heading(at) for at in table.used if at not in columns]
    notes = [f"set aside {listing(aside, 3)}"] * bool(aside)
    return Reading(Profile._from_wins(wins, item_names(names)), _MATRIX, notes)


def summed(pairs: Array, weights: Array, items: list[str]) -> Profile:
    """The profile in which the first of each pair of indices beats the second, with its weight."""
    require_size(0, len(items))
    cells, inverse = np.unique(pairs[:, 0] * len(items) + pairs[:, 1], return_inverse=True)
    # Decimals are added as whole numbers, since 0.1 + 0.2 is not 0.3 in floating point.
    whole, unit = as_integers(weights) or (weights, Fraction(1))
    wins = np.zeros((len(items), len(items)))
    wins.ravel()[cells] = np.bincount(inverse, whole) * unit.numerator / unit.denominator
    return Profile._from_wins(wins, item_names(items))


def named_matrix(table: Table, columns: list[int], duplicates: str) -> tuple[Array, list[str]]:
    """A square of numbers, with its rows in the order of its columns, and the columns' names."""
    size = len(table.codes)
    require_size(0, size)
    if len(columns) not in (size, size + 1):
        raise KemenyError(
            f"the matrix must be square: it has {size} rows and {len(columns)} columns."
        )
    cells = columns[-size:]
    diagonal = table.codes[np.arange(size), cells]
    if len(set(diagonal.tolist())) == 1 and table.vocabulary.word[diagonal[0]]:
        # A mark like X only says that nobody plays themselves.
        table = replace(table, codes=table.codes.copy())
        table.codes[np.arange(size), cells] = 0
    values = table.values(cells).astype(float, copy=False)
    labels = None
    if len(columns) > size:
        labels = distinct_names([unguard_formula(s) for s in table.texts(columns[0])], duplicates)
    numbered = [table.names[at] for at in cells] == [str(at + 1) for at in range(size)]
    if not any(table.names) or (labels and numbered and not table.census[0][columns[0]]):
        return values, labels or list(item_names(None, size))
    # R leaves the corner out, so that its header stands one column to the left.
    shifted = labels is not None and not table.names[cells[-1]] and table.names[columns[0]]
    names = distinct_names(
        [table.names[at] for at in (columns[:-1] if shifted else cells)], duplicates
    )
    if labels is not None and (matched := match_names(labels, names)) != names:
        require_known(matched, names, "a row of the matrix")
        row_of = {name: row for row, name in enumerate(distinct_names(matched, "error"))}
        values = values[[row_of[name] for name in names]]
    return values, names


def _contests(plan: Plan, table: Table, hints: Hints) -> Reading:
    first, second, *wins = plan.columns
    pairs, items = coded_names(table, [first, second], by_name=True)
    # A graph may have loops, which are ignored as a matrix's diagonal is.
    if (same := pairs[:, 0] == pairs[:, 1]).any() and hints["layout"] is None:
        row = int(same.argmax())
        raise KemenyError(f"row {table.rows[row]}: {listing([items[pairs[row, 0]]])} beats itself.")
    counted = [amounts(table, at) for at in (plan.counts, plan.weights) if at is not None]
    weights = np.prod([np.ones(len(pairs)), *counted], axis=0)
    how = f"winners in column {first + 1} and losers in column {second + 1}"
    if wins:
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
        weights = np.concatenate([weights * amounts(table, at) for at in wins])
        how = "sides in columns {} and {}, their wins in {} and {}".format(
            *(at + 1 for at in plan.columns)
        )
    return Reading(summed(pairs, weights, items), how, column_notes(plan, table, hints))


def read_lolib(text: str, hints: Hints) -> Reading:
    """The size m, and then m × m numbers."""
    require_no_table_options(hints, "a LOLIB matrix", "pairwise")
    match = LOLIB.match(text[:1000])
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
    profile = Profile._from_wins(values.reshape(size, size), item_names(range(1, size + 1)))
    return Reading(profile, f"LOLIB, {_MATRIX}", layout="pairwise")
