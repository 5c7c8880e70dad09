"""A rectangle of text cells. Each distinct text is held, and later parsed, only once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice

import numpy as np

from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import MAX_CELLS

_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Grid:
    """``texts[codes[row, column]]`` is a cell, without the spaces around it. Code 0 is empty.

    ``framed`` says that the first row is known to be the one header, and ``labelled`` that the
    first column is known to hold the rows' labels.
    """

    codes: Array
    texts: list[str]
    framed: bool = False
    labelled: bool = False

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]]) -> "Grid":
        code = _coder()
        parts, height, width, rows = [], 0, 0, iter(rows)
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            lengths = np.fromiter(map(len, some), np.int64)
            height, width = height + len(some), max(width, int(lengths.max()))
            if height * width > MAX_CELLS:
                raise KemenyError(f"the table has more than the limit of {MAX_CELLS:,} cells.")
            flat = np.fromiter(map(code.__getitem__, chain.from_iterable(some)), np.int32)
            parts.append(np.zeros((len(some), lengths.max()), np.int32))
            parts[-1][np.arange(lengths.max()) < lengths[:, None]] = flat
        stripped = _coder()
        recode = np.array([stripped[_stripped(text)] for text in code], np.int32)
        codes = np.zeros((height, width), np.int32)
        for at, part in enumerate(parts):
            codes[at * _ROWS_AT_ONCE :][: len(part), : part.shape[1]] = recode[part]
        return cls(codes, list(stripped))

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

    def rewritten(self, change: Callable[[str], str]) -> "Grid":
        """The grid with each text changed."""
        code = _coder()
        recode = np.array([code[change(text)] for text in self.texts], np.int32)
        return replace(self, codes=recode[self.codes], texts=list(code))

    def row(self, index: int) -> list[str]:
        return [self.texts[code] for code in self.codes[index].tolist()]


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
