"""The text of a program in the LP and MPS formats.

PuLP's writers make a Python object of every row and term. Here the text is put together from
tables of names and numbers, which is what makes millions of rows take seconds.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from kemeny.mip.rows import ConstraintMatrix, Program
from kemeny.utils.arrays import Array, blocks, distinct

# Some readers refuse a line of over 255 characters.
_TERMS_PER_LINE = 4


def lp_text(program: Program, names: Sequence[str], comments: Sequence[str] = ()) -> Iterator[str]:
    """The program without its offset in CPLEX's LP format, piece by piece."""
    rows, senses, sides = _one_sided(program.rows)
    words = _texts(f" {name}" for name in names)
    yield "".join(f"\\ {line}\n" for line in comments) + "Minimize\nOBJ:"
    places = np.arange(len(names))
    yield _joined(_numbers(program.costs, " {:+}"), words, _line_breaks(places))
    yield "\nSubject To\n"
    for some in blocks(len(sides), 8):
        part = rows[some]
        # The format has no empty rows, so an empty one gets a term with the coefficient 0.
        lengths = np.diff(part.indptr)
        empty = part.indptr[:-1][lengths == 0]
        data, columns = np.insert(part.data, empty, 0), np.insert(part.indices, empty, 0)
        lengths = lengths.clip(min=1)
        starts = lengths.cumsum() - lengths
        labels = _labels(some.start, some.stop) + b":"
        heads = np.zeros(len(data), labels.dtype)
        heads[starts] = labels
        tails = _line_breaks(np.arange(len(data)) - starts.repeat(lengths))
        ends = _texts([" =", " >=", " <="])[senses[some]] + _numbers(sides[some], " {}\n")
        tails = tails.astype(ends.dtype)
        tails[starts + lengths - 1] = ends
        yield _joined(heads, _numbers(data, " {:+}"), words[columns], tails)

    lower, upper, integer = program.variables
    binary = integer & (lower == 0) & (upper == 1)
    yield "Bounds\n"
    for index in np.flatnonzero(~binary).tolist():
        least, most = _plain(lower[index]), _plain(upper[index])
        yield f" {least} <= {names[index]} <= {'+inf' if most == np.inf else most}\n"
    for title, chosen in (("Generals", integer & ~binary), ("Binaries", binary)):
        if chosen.any():
            yield title + _joined("\n", words[chosen]) + "\n"
    yield "End\n"


def mps_text(program: Program, names: Sequence[str], comments: Sequence[str] = ()) -> Iterator[str]:
    """The program without its offset in the free MPS format, piece by piece."""
    rows, senses, sides = _one_sided(program.rows)
    labels = _labels(0, len(sides))
    yield "".join(f"* {line}\n" for line in comments) + "NAME          kemeny\nROWS\n N  OBJ"
    yield _joined(_texts(["\n E  ", "\n G  ", "\n L  "])[senses], labels) + "\nCOLUMNS\n"

    by_column = rows.tocsc()
    values = _numbers(by_column.data, "  {}\n")
    lower, upper, integer = program.variables
    for first, stop in _runs(integer):
        marker = "    MARK      'MARKER'                 '{}'\n" if integer[first] else ""
        yield marker.format("INTORG")
        for column in range(first, stop):
            head = f"    {names[column]:8}  "
            entries = slice(*by_column.indptr[column : column + 2])
            yield f"{head}OBJ       {_plain(program.costs[column])}\n"
            yield _joined(head, labels[by_column.indices[entries]], values[entries])
        yield marker.format("INTEND")
    given = np.flatnonzero(sides)
    yield "RHS\n" + _joined("    RHS       ", labels[given], _numbers(sides[given], "  {}\n"))
    yield "BOUNDS\n"
    for name, least, most in zip(names, lower.tolist(), upper.tolist(), strict=True):
        for kind, infinite, bound in (("LO", "MI", least), ("UP", "PL", most)):
            finite = abs(bound) < np.inf
            value = f"  {_plain(bound)}" if finite else ""
            yield f" {kind if finite else infinite} BND       {name:8}{value}\n"
    yield "ENDATA\n"


def _one_sided(rows: ConstraintMatrix) -> tuple[Any, Array, Array]:
    """Split ranged rows. Returns the matrix, senses (0 is =, 1 is >=, 2 is <=) and right sides."""
    equal = rows.lower == rows.upper
    above, below = np.isfinite(rows.lower), np.isfinite(rows.upper) & ~equal
    row, side = np.nonzero(np.column_stack([above, below]))
    sides = np.where(side, rows.upper[row], rows.lower[row])
    return rows.matrix[row].sorted_indices(), np.where(equal[row], 0, 1 + side), sides


def _runs(flags: Array) -> Iterator[tuple[int, int]]:
    borders = [0, *(np.flatnonzero(flags[1:] != flags[:-1]) + 1).tolist(), len(flags)]
    return pairwise(borders)


def _plain(value: float) -> float:
    return int(value) if abs(value) < 1e15 and value == int(value) else float(value)


def _texts(texts: Any) -> Array:
    return np.array(list(texts), "S")


def _labels(first: int, stop: int) -> Array:
    """The names of these rows, R0000001 and so on."""
    numbers = np.arange(first + 1, stop + 1, dtype=np.int32)
    digits = max(7, len(str(stop)))
    letters = np.full((len(numbers), 1 + digits), ord("R"), np.uint8)
    for place in range(digits, 0, -1):
        numbers, digit = np.divmod(numbers, 10)
        letters[:, place] = ord("0") + digit
    return letters.view(f"S{1 + digits}").ravel()


def _numbers(values: Array, form: str) -> Array:
    """Each value as text, formatted once however often it occurs."""
    known = distinct(values)
    return _texts(form.format(_plain(v)) for v in known.tolist())[known.searchsorted(values)]


def _line_breaks(places: Array) -> Array:
    return np.where(places % _TERMS_PER_LINE == _TERMS_PER_LINE - 1, b"\n", b"")


def _joined(*columns: Array | str) -> str:
    """Concatenate columns of byte strings row by row, without the zero bytes that pad them."""
    parts = [np.asarray(column, "S") for column in columns]
    table = np.empty(len(parts[-1]), [("", part.dtype) for part in parts])
    for field, part in zip(table.dtype.names or (), parts, strict=True):
        table[field] = part
    return table.tobytes().translate(None, b"\0").decode()
