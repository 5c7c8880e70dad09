"""What all results share: they print, and they write themselves to a file."""

import importlib
import json
import os
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from kemeny.ranking import Ranking
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.utils.files import write_bytes
from kemeny.utils.spelling import spell
from kemeny.utils.text import csv_bytes, number, printable

SUFFIXES = (".csv", ".json", ".md", ".tex")


class Written(ABC):
    """Something that the command line can print and write."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""

    @abstractmethod
    def table(self) -> list[Sequence[object]]:
        """A header and rows, for a CSV file."""

    def to_text(self, top: int | None = None) -> str:
        """What the command line prints.

        Parameters
        ----------
        top
            In a table of items, show only the first so many, and any tied with the last of them.

        Returns
        -------
        str
            The table and the lines under it.
        """
        return str(self)

    def to_frame(self, top: int | None = None) -> Any:
        """The table as a pandas data frame.

        Parameters
        ----------
        top
            In a table of items, keep only the first so many, and any tied with the last of them.

        Returns
        -------
        pandas.DataFrame
            Whole numbers stay whole where some are missing.

        Raises
        ------
        ImportError
            If pandas is not installed.
        """
        try:
            pandas = importlib.import_module("pandas")
        except ImportError:
            raise ImportError(
                "to_frame() needs pandas: pip install pandas. table() gives plain rows without it."
            ) from None
        header, *rows = self._leading(self._table_for("frame"), top)
        columns = list(zip(*rows, strict=True)) or [()] * len(header)
        series = (pandas.Series(list(cells), dtype=_dtype(cells)) for cells in columns)
        return pandas.DataFrame(dict(enumerate(series))).set_axis(list(header), axis=1)

    def write(self, path: str | os.PathLike[str], top: int | None = None) -> None:
        """Write the table as ``.csv``, ``.md`` or ``.tex``, or everything as ``.json``.

        Parameters
        ----------
        path
            The file, whose ending chooses the format. Names are escaped as that format needs.
        top
            In a table of items, keep only the first so many, and any tied with the last of them.
            JSON is always whole.

        Raises
        ------
        KemenyError
            For another ending, or if the file cannot be written.
        """
        suffix = Path(path).suffix.lower()
        if suffix not in SUFFIXES:
            raise KemenyError(f"{path}: the name must end in {' or '.join(SUFFIXES)}.")
        if suffix == ".json":
            write_bytes(path, (json.dumps(self.to_dict(), indent=2) + "\n").encode())
        elif suffix == ".csv":
            write_table(path, self._leading(self.table(), top))
        else:
            rows = self._table_for("page")
            rows = self._leading(rows, len(rows) if top is None else top)
            write_table(path, [*rows, *self._totals()])

    def _table_for(self, use: str) -> list[Sequence[object]]:
        """The table for a ``frame`` or a ``page``, which may have more columns than the CSV."""
        return self.table()

    def _totals(self) -> list[Sequence[object]]:
        """Rows that a page has under the table, and that a program would not want in its data."""
        return []

    def _consensus(self) -> Ranking | None:
        """The ranking that says which items are the top."""
        return getattr(getattr(self, "result", self), "ranking", None)

    def _leading(self, rows: list[Sequence[object]], top: int | None) -> list[Sequence[object]]:
        """If the table has a column "item": its rows for the top items, best first."""
        ranking, (header, *body) = self._consensus(), rows
        if top is None or ranking is None or "item" not in header:
            return rows
        names = leading(ranking, top)
        names += ranking.unplaced if top >= len(ranking.items) else []
        place: dict[object, int] = {name: at for at, name in enumerate(names)}
        column = header.index("item")
        kept = (row for row in body if row[column] in place)
        return [header, *sorted(kept, key=lambda row: place[row[column]])]

    def __repr__(self) -> str:
        return str(self)


def leading(ranking: Ranking, top: int | None) -> list[str]:
    """The first ``top`` items, best first. A tie is never cut, since any cut would be arbitrary."""
    most = len(ranking.items) if top is None else require_whole(spell("top").rstrip("="), top, 1)
    names: list[str] = []
    for group in ranking:
        if len(names) >= most:
            break
        names += group
    return names


def _dtype(cells: Sequence[object]) -> str | None:
    """pandas would turn whole numbers with gaps into floats."""
    return "Int64" if {type(cell) for cell in cells} == {int, type(None)} else None


Rows = Sequence[Sequence[object]]
TABLE_SUFFIXES = (".csv", ".md", ".tex")

_MARKDOWN = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {sign: "\\" + sign for sign in "\\`*_[]|~$"}
)
# pdfLaTeX has Greek only as mathematics, and the names of genes and proteins are full of it.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "≤": r"$\le$", "≥": r"$\ge$"}
    | {c: f"$\\{name.title() if c.isupper() else name}$" for c, name in _GREEK.items()}
)


def escape_markdown(text: str) -> str:
    """Text that Markdown shows as it is, also in a table's cell."""
    return printable(text).translate(_MARKDOWN)


def escape_latex(text: str) -> str:
    """Text that LaTeX sets as it is, also in a table's cell."""
    escaped = re.sub("-(?=-)", "-{}", printable(text).translate(_LATEX))
    # The \\ that ends the row above would take a leading [ or * as its own argument.
    return re.sub(r"^\s*(?=[\[*])", "{}", escaped)


def markdown_table(rows: Rows) -> str:
    """The header and rows as a pipe table. Columns of numbers go right, and None is empty."""
    return _table(rows, "pipe", escape_markdown)


def latex_table(rows: Rows) -> str:
    """The header and rows as a ``tabular``, which needs no package. Cells as in Markdown."""
    return _table(rows, "latex_raw", escape_latex)


def write_table(path: str | os.PathLike[str], rows: Rows) -> None:
    """Write the header and rows in the format that the name ends in: one of `TABLE_SUFFIXES`."""
    suffix = Path(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise KemenyError(f"{path}: the name must end in {' or '.join(TABLE_SUFFIXES)}.")
    if suffix == ".csv":
        write_bytes(path, csv_bytes(rows))
    else:
        table = markdown_table(rows) if suffix == ".md" else latex_table(rows)
        write_bytes(path, f"{table}\n".encode(errors="backslashreplace"))


def _table(rows: Rows, style: str, escape: Callable[[str], str]) -> str:
    from tabulate import tabulate

    header, *body = ([escape(_cell(value)) for value in row] for row in rows)
    sides = [
        "right" if any(isinstance(v, Real) and not isinstance(v, bool) for v in column) else "left"
        for column in zip(*rows[1:], strict=True)
    ]
    # Left to itself, tabulate would take the name 007 for a number and print 7.
    return tabulate(body, header, style, disable_numparse=True, colalign=sides)


def _cell(value: object) -> str:
    """A number has three decimals at most, or three digits if it is small."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real) and not isinstance(value, Integral):
        real = float(value)
        return f"{real:.3g}" if abs(real) < 1 else number(round(real, 3))
    return str(value)
