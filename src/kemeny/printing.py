"""Render results. Each result supplies tables and lines of text, and this module formats them.

Users' text is escaped for every format: a terminal, HTML, Markdown, LaTeX, CSV and data frames.
"""

import html
import importlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal, Protocol

from kemeny.utils.errors import require_whole
from kemeny.utils.files import require_suffix, write_bytes
from kemeny.utils.latex import escape_latex, paged_table
from kemeny.utils.spelling import spell
from kemeny.utils.text import columns_text, csv_bytes, number, printable

Rows = Sequence[Sequence[object]]
Style = Literal["text", "html", "markdown", "latex"]

TABLE_SUFFIXES = (".csv", ".md", ".tex")
SUFFIXES = (".csv", ".json", ".md", ".tex")
# How many rows of a table a prompt or a notebook shows.
_PREVIEW_ROWS = 30
_MARKDOWN = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {sign: "\\" + sign for sign in "\\`*_[]|~$"}
)


class Best(str):
    """A table cell that holds the best figure of its row or group. It is bold, or starred."""


@dataclass(frozen=True)
class Table:
    """A table to show.

    Attributes
    ----------
    rows
        The header, and then the body. None is an empty cell, and a float gets three decimals.
    align
        "<" or ">" for each column. Columns that it leaves out go right if they hold numbers.
    omitted
        How many further rows are not shown.
    keys
        How many leading columns identify a row. Each part of a split LaTeX table repeats them.
    """

    rows: Rows
    align: str = ""
    omitted: int = 0
    keys: int = 1

    def cells(self) -> list[list[str]]:
        """The rows as text."""
        return [[_cell(value) for value in row] for row in self.rows]

    def sides(self) -> str:
        """The alignment of every column."""
        rest = range(len(self.align), len(self.rows[0]))
        numeric = (any(_is_number(row[at]) for row in self.rows[1:]) for at in rest)
        return self.align + "".join(">" if right else "<" for right in numeric)

    def head(self, count: int) -> "Table":
        """The same table with at most so many rows under its header."""
        cut = max(len(self.rows) - 1 - count, 0)
        return replace(self, rows=self.rows[: count + 1], omitted=self.omitted + cut)


# Text is a paragraph, which may have several lines.
Section = Table | str


class Consensus(Protocol):
    """What `Printable` needs from a result in order to sort and annotate a table of items."""

    @property
    def items(self) -> list[str]: ...

    def _shown(self, top: int | None) -> list[int]:
        """The indices of the items to list, in order."""

    def _qualifiers(self) -> Mapping[str, Sequence[object]]:
        """The extra columns ("group", "provisional") by title, with a cell for every item."""

    def _caveat(self) -> str | None:
        """A sentence saying that the ranking is not proved; None if it is."""


class Printable(ABC):
    """Something that prints, and writes itself to a file.

    A subclass supplies `to_dict`, `table` and `sections`. If it is about a consensus, which it
    keeps as ``result``, every table with a column "item" is sorted by that consensus, and gets its
    columns "group" and "provisional" where they apply.
    """

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""

    @abstractmethod
    def table(self) -> list[Sequence[object]]:
        """A header and rows, for a CSV file."""

    @abstractmethod
    def sections(self, top: int | None = None) -> list[Section]:
        """The tables and paragraphs that are printed.

        Parameters
        ----------
        top
            In a table of items, show only the first so many, and any tied with the last of them.

        Returns
        -------
        list
            Each is a paragraph of text, or a table with its ``rows``.
        """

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
        return render(self.sections(top))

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
        header, *rows = self._data(self._table_for("frame"), top)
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
        suffix = require_suffix(path, SUFFIXES)
        if suffix == ".json":
            write_bytes(path, (json.dumps(self.to_dict(), indent=2) + "\n").encode())
        elif suffix == ".csv":
            write_table(path, self._data(self.table(), top))
        else:
            rows = self._items_table(self._table_for("page"), top).rows
            totals = [[*row, *[None] * (len(rows[0]) - len(row))] for row in self._totals()]
            write_table(path, [*rows, *totals], self._caveat())

    def _consensus(self) -> Consensus | None:
        return getattr(self, "result", None)

    def _caveat(self) -> str | None:
        consensus = self._consensus()
        return None if consensus is None else consensus._caveat()

    def _table_for(self, use: Literal["frame", "page"]) -> list[Sequence[object]]:
        """The table for a data frame, or a "page" (Markdown, LaTeX). It may differ from the CSV."""
        return self.table()

    def _totals(self) -> list[Sequence[object]]:
        """Summary rows that go under the table in Markdown and LaTeX, but not in CSV."""
        return []

    def _items_table(self, rows: Rows, top: int | None, align: str = "") -> Table:
        """Sort rows about items best first, cut them to the top, and add the `_qualifiers`.

        A table that has no column "item" stays as it is.
        """
        consensus, (header, *body) = self._consensus(), rows
        if consensus is None or "item" not in header:
            return Table(rows, align)
        column, names = header.index("item"), consensus.items
        row_of = {row[column]: row for row in body}
        shown = [item for item in consensus._shown(checked_top(top)) if names[item] in row_of]
        added = {
            title: cells
            for title, cells in consensus._qualifiers().items()
            if title not in header and any(cells[item] is not None for item in shown)
        }
        kept = [(*row_of[names[item]], *(own[item] for own in added.values())) for item in shown]
        return Table([(*header, *added), *kept], align, omitted=len(body) - len(kept))

    def _data(self, rows: Rows, top: int | None) -> Rows:
        """The rows for a CSV file or a frame. An unproved ranking gets a column "status"."""
        header, *body = self._items_table(rows, top).rows
        if self._caveat() is None:
            return [header, *body]
        return [(*header, "status"), *((*row, "not proved") for row in body)]

    def _preview(self) -> list[Section]:
        sections = self.sections()
        return [one.head(_PREVIEW_ROWS) if isinstance(one, Table) else one for one in sections]

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return render(self._preview())

    def _repr_html_(self) -> str:
        return render(self._preview(), "html")


def render(sections: Sequence[Section], style: Style = "text") -> str:
    """The sections one after another. Empty paragraphs are left out, and LaTeX needs booktabs."""
    parts = [
        _TABLES[style](one) if isinstance(one, Table) else _paragraph(one, style)
        for one in sections
        if one
    ]
    return ("" if style == "html" else "\n\n").join(parts)


def write_table(path: str | os.PathLike[str], rows: Rows, below: str | None = None) -> None:
    """Write a header and rows in the format that the name ends in: one of `TABLE_SUFFIXES`.

    Markdown and LaTeX get the line ``below`` under the table. The LaTeX needs no package.
    """
    suffix = require_suffix(path, TABLE_SUFFIXES)
    if suffix == ".csv":
        write_bytes(path, csv_bytes(rows))
        return
    style, escape = ("pipe", escape_markdown) if suffix == ".md" else ("latex_raw", escape_latex)
    parts = [_tabulated(Table(rows), style, escape), *([escape(below)] if below else [])]
    write_bytes(path, ("\n\n".join(parts) + "\n").encode(errors="backslashreplace"))


def checked_top(top: int | None) -> int | None:
    """Return ``top``, and refuse it unless it is None or a whole number of 1 or more."""
    return None if top is None else require_whole(spell("top").rstrip("="), top, 1)


def escape_markdown(text: str) -> str:
    """Text that Markdown shows as it is, also in a table's cell."""
    return printable(text).translate(_MARKDOWN)


def _text_table(table: Table) -> str:
    cells = [[f"*{cell}" if _is_best(cell) else cell for cell in row] for row in table.cells()]
    return columns_text(cells, table.sides()) + _rest(table, "\n%s")


def _html_table(table: Table) -> str:
    sides = ["left" if side == "<" else "right" for side in table.sides()]

    def line(tag: str, cells: list[str]) -> str:
        texts = (("<b>%s</b>" if _is_best(cell) else "%s") % _escape_html(cell) for cell in cells)
        parts = (
            f'<{tag} style="text-align:{side}">{text}</{tag}>'
            for text, side in zip(texts, sides, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    header, *body = table.cells()
    lines = line("th", header) + "".join(line("td", row) for row in body)
    return f"<table>{lines}</table>" + _rest(table, "<p>%s</p>")


def _markdown_table(table: Table) -> str:
    def escape(cell: str) -> str:
        return ("**%s**" if _is_best(cell) else "%s") % escape_markdown(cell)

    return _tabulated(table, "pipe", escape) + _rest(table, "\n\n%s")


def _latex_table(table: Table) -> str:
    return paged_table(table.cells(), table.sides(), table.keys, _is_best) + _rest(table, "\n\n%s")


def _paragraph(text: str, style: Style) -> str:
    lines = text.split("\n")
    if style == "text":
        return "\n".join(map(printable, lines))
    if style == "html":
        return f"<p>{'<br>'.join(map(_escape_html, lines))}</p>"
    return "\n\n".join(map(escape_latex if style == "latex" else escape_markdown, lines))


def _escape_html(text: str) -> str:
    return html.escape(printable(text))


_TABLES = {
    "text": _text_table,
    "html": _html_table,
    "markdown": _markdown_table,
    "latex": _latex_table,
}


def _tabulated(table: Table, style: str, escape: Callable[[str], str]) -> str:
    from tabulate import tabulate

    header, *body = ([escape(cell) for cell in row] for row in table.cells())
    sides = ["left" if side == "<" else "right" for side in table.sides()] if body else None
    # Left to itself, tabulate would take the name 007 for a number and print 7.
    return tabulate(body, header, style, disable_numparse=True, colalign=sides)


def _rest(table: Table, template: str) -> str:
    return template % f"… and {table.omitted:,} more" if table.omitted else ""


def _is_best(cell: str) -> bool:
    return isinstance(cell, Best)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _cell(value: object) -> str:
    """A value as text. A number has three decimals at most, or three digits if it is small."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real) and not isinstance(value, Integral):
        real = float(value)
        return f"{real:.3g}" if abs(real) < 1 else number(round(real, 3))
    return str(value)


def _dtype(cells: Sequence[object]) -> str | None:
    """The type for a frame's column. pandas would turn whole numbers with gaps into floats."""
    return "Int64" if {type(cell) for cell in cells} == {int, type(None)} else None
