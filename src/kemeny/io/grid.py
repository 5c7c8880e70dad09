"""A rectangle of text cells. Each distinct text is held, and later parsed, only once."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count, islice
from typing import Any

import numpy as np

from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import MAX_CELLS

_ROWS_AT_ONCE = 500
_QUOTED = re.compile(r'(?<![^,;\t|\n])"(?:[^"]++|"")++"(?![^,;\t|\r\n])')


@dataclass(frozen=True)
class Grid:
    """``texts[codes[row, column]]`` is a cell, without the spaces around it. Code 0 is empty.

    ``framed`` says that the first row is known to be the one header, and ``labelled`` that the
    first column is known to hold the rows' labels. ``lengths`` counts each row's cells as typed.
    """

    codes: Array
    texts: list[str]
    framed: bool = False
    labelled: bool = False
    lengths: Array | None = None
    note: str = ""

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]], note: str = "") -> "Grid":
        code = _coder()
        cells, sizes, width, rows = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], 0, iter(rows)
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            sizes.append(np.fromiter(map(len, some), np.int32))
            width = max(width, int(sizes[-1].max()))
            if ((len(sizes) - 2) * _ROWS_AT_ONCE + len(some)) * width > MAX_CELLS:
                raise KemenyError(f"the table has more than the limit of {MAX_CELLS:,} cells.")
            cells.append(np.fromiter(map(code.__getitem__, chain.from_iterable(some)), np.int32))
        stripped = _coder()
        recode = np.array([stripped[_stripped(text)] for text in code], np.int32)
        lengths = np.concatenate(sizes)
        codes = np.zeros((len(lengths), width), np.int32)
        codes[np.arange(width) < lengths[:, None]] = recode[np.concatenate(cells)]
        return cls(codes, list(stripped), lengths=lengths, note=note)

    @classmethod
    def from_columns(cls, header: list[str], columns: list[Array], labelled: bool) -> "Grid":
        code = _coder()
        codes = np.zeros((1 + len(columns[0]), len(header)), np.int32)
        for at, (name, column) in enumerate(zip(header, columns, strict=True)):
            codes[0, at] = code[_stripped(name)]
            where: Array | slice = slice(None)
            if column.dtype.kind in "iuf":
                column, where = np.unique(column, return_inverse=True)
            cells = [code[_stripped(cell_text(cell))] for cell in column.tolist()]
            codes[1:, at] = np.array(cells, np.int32)[where]
        return cls(codes, list(code), framed=True, labelled=labelled)

    @classmethod
    def from_frame(cls, data: Any) -> "Grid":
        """The cells of a pandas or Polars frame, after its row labels."""
        pandas = hasattr(data, "iloc")
        header = [cell_text(name) for name in data.columns]
        columns = [(data.iloc if pandas else data)[:, at].to_numpy() for at in range(len(header))]
        labelled = pandas and type(data.index).__name__ != "RangeIndex"
        if labelled:
            header, columns = ["", *header], [data.index.to_numpy(), *columns]
        if not header:
            raise KemenyError("the frame has no columns.")
        return cls.from_columns(header, columns, labelled)

    def rewritten(self, change: Callable[[str], str]) -> "Grid":
        """The grid with each text changed."""
        code = _coder()
        recode = np.array([code[change(text)] for text in self.texts], np.int32)
        return replace(self, codes=recode[self.codes], texts=list(code))

    def row(self, index: int) -> list[str]:
        return [self.texts[code] for code in self.codes[index].tolist()]


def delimited(text: str, delimiter: str | None = None) -> Grid:
    """The cells of a CSV or TSV file."""
    if delimiter is None:
        # A survey's long questions in quotes would fill the sample.
        start = _QUOTED.sub('"text"', text[:400_000])[:20_000]
        top = [line for line in start.splitlines() if line.strip()]
        delimiter = _sniffed("\n".join(top[:60]))
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        grid = Grid.from_rows(reader)
    except csv.Error as error:
        raise KemenyError(f"line {reader.line_num}: {error}. Is a quote left open?") from None
    last = "".join(grid.row(-1)) if len(grid.codes) else ""
    if text.count('"') % 2 and re.search(r"[\r\n]", last):
        raise KemenyError(f"row {len(grid.codes)}: a quote is opened and never closed.")
    return grid


@lru_cache(maxsize=4)
def _sniffed(sample: str) -> str:
    # R's write.table and lists of arcs have spaces, and as many cells on each line but the first.
    first, *rest = [len(re.findall(r'"[^"]*"|\S+', line)) for line in sample.splitlines()] or [0]
    bare = re.sub(r'"[^"]*"', "", sample)
    even = len(set(rest[:-1] or rest)) == 1 and 1 < first <= rest[0] <= first + 1
    if even and not re.search("[,;\t|>]", bare):
        return " "
    if not re.search("[;\t|]", sample):
        return ","  # The library takes longer to import than a small problem takes to solve.
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(sample, delimiters=list(",;\t|"))
    return (dialect and dialect.delimiter) or ","


def cell_text(cell: object) -> str:
    """A typed cell as a spreadsheet would show it: 2.0 is "2", and what is missing is empty."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    text = str(cell.tolist() if isinstance(cell, np.ndarray) else cell)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text


def _coder() -> defaultdict[str, int]:
    return defaultdict(count(1).__next__, {"": 0})


def _stripped(text: str) -> str:
    # Byte-order marks, zero-width spaces and end-of-file marks come along with pasted text.
    return text.strip().strip("\ufeff\u200b\x1a").strip()
