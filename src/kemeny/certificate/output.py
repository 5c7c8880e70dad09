"""The text of a VIPR file. Numbers are formatted many at a time, since that is most of the work."""

from io import BufferedIOBase

import numpy as np

from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array

_AT_ONCE = 20_000


def lines(template: str, *columns: Array) -> str:
    """The template, filled in once for each row of these columns."""
    parts = []
    for first in range(0, len(columns[0]), _AT_ONCE):
        cells = np.column_stack([column[first : first + _AT_ONCE] for column in columns])
        parts.append(template * len(cells) % tuple(cells.ravel().tolist()))
    return "".join(parts)


def terms(indices: Array, values: Array) -> str:
    """A sparse vector: how many values are not zero, then each of those after its index."""
    used = values != 0
    return f"{used.sum()}{lines(' %d %s', indices[used], values[used])}"


class Output:
    """A file being written, which numbers its rows from 0."""

    def __init__(self, file: BufferedIOBase) -> None:
        self._file, self.count = file, 0

    def text(self, text: str) -> None:
        """Write something that is no row."""
        self._file.write(text.encode())

    def row(self, row: str) -> int:
        """Write a row, from its sense on, and give its number."""
        self.text(f"c{self.count} {row}\n")
        self.count += 1
        return self.count - 1

    def step(self, claim: str, reason: str) -> int:
        """Write a derived row, and give its number."""
        return self.row(f"{claim} {{ {reason} }} -1")

    def bounds(self, count: int) -> None:
        """Write 0 <= x <= 1 for the first so many variables."""
        for first in range(0, count, _AT_ONCE):
            some = np.arange(first, min(count, first + _AT_ONCE))
            names = self.count + 2 * some
            self.text(lines("c%d G 0 1 %d 1\nc%d L 1 1 %d 1\n", names, some, names + 1, some))
        self.count += 2 * count

    def rows(self, rows: ConstraintMatrix) -> None:
        """Write rows whose columns are the file's variables."""
        for first in range(0, len(rows.lower), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            begins = rows.starts[:-1][some]
            lengths = rows.starts[1:][some] - begins
            entries = slice(begins[0], begins[-1] + lengths[-1])
            terms = np.column_stack([rows.columns[entries], rows.coefficients[entries]]).ravel()
            names = self.count + np.arange(len(lengths))
            heads = np.column_stack([names, rows.lower[some], lengths]).ravel()
            numbers = np.insert(terms, (2 * (begins - begins[0])).repeat(3), heads)
            template = "".join(f"c%d G %d %d{' %d %d' * length}\n" for length in lengths.tolist())
            self.text(template % tuple(numbers.tolist()))
            self.count += len(lengths)
