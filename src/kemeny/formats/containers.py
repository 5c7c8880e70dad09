"""From bytes and data frames to text or rows of cells."""

import csv
import io
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kemeny.data.limits import require_size
from kemeny.formats.grid import Grid, cell_text
from kemeny.formats.hints import Column
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing

MAX_BYTES = 1 << 30
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def load(source: str | os.PathLike[str]) -> bytes:
    """The bytes of a file, or of standard input for ``-``."""
    try:
        if source == "-":
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        elif Path(source).stat().st_size > MAX_BYTES:
            data = None
        else:
            with Path(source).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise KemenyError(f"cannot be read: {getattr(error, 'strerror', error)}.") from None
    if data is None or len(data) > MAX_BYTES:
        raise KemenyError("the file is larger than the limit of 1 GiB.")
    return data


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOK_SIGNATURES)


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252."""
    from bs4 import UnicodeDammit

    # It goes by the byte-order mark and then by this order. Detectors that weigh the text take
    # valid UTF-8 for Windows-1252 when it has a few signs like ° or ½.
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise KemenyError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if not text or text.isspace():
        raise KemenyError("the file is empty.")
    return text


def delimited(text: str, delimiter: str | None = None) -> Grid:
    """The cells of a CSV or TSV file."""
    if delimiter is None:
        from clevercsv import Sniffer

        sample = "\n".join([line for line in text[:20_000].splitlines() if line.strip()][:60])
        dialect = Sniffer().sniff(sample, delimiters=list(",;\t|"))
        delimiter = (dialect and dialect.delimiter) or ","
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

    def rows() -> Iterator[list[str]]:
        row: list[str] = []
        count = 0
        try:
            for count, row in enumerate(reader, 1):  # noqa: B007
                yield row
        except csv.Error as error:
            raise KemenyError(f"row {count + 1}: {error}. Is a quote left open?") from None
        if row and re.search(r"[\r\n]", row[-1]) and text.count('"') % 2:
            raise KemenyError(f"row {count}: a quote is opened and never closed.")

    return Grid.from_rows(rows())


def workbook(data: bytes, sheet: Column | None) -> tuple[Grid, str]:
    """The cells of one sheet of an xlsx, xls or ods file, and that sheet's name."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if sheet is None:
            shown = calamine.SheetVisibleEnum.Visible
            visible = (about.name for about in book.sheets_metadata if about.visible == shown)
            chosen = [name for name in visible if book.get_sheet_by_name(name).height]
        else:
            chosen = [name for name in names if name.casefold() == str(sheet).casefold()]
            chosen = chosen or [name for at, name in enumerate(names, 1) if str(at) == str(sheet)]
        if len(chosen) == 1:
            cells = book.get_sheet_by_name(chosen[0])
            require_size(cells.total_height * cells.total_width, 1)
            rows = cells.to_python(skip_empty_area=False)
            return Grid.from_rows([cell_text(cell) for cell in row] for row in rows), chosen[0]
    except calamine.CalamineError as error:
        raise KemenyError(f"this is not a readable xlsx, xls or ods workbook ({error}).") from None
    if sheet is not None:
        raise KemenyError(f"there is no sheet {listing([sheet])}. The sheets are {listing(names)}.")
    if not chosen:
        raise KemenyError("the workbook is empty: no visible sheet has data.")
    raise KemenyError(f"several sheets have data: {listing(chosen)}. Choose one with --sheet.")


def frame(data: Any) -> Grid:
    """The cells of a pandas or Polars frame, under its column names and after its row labels."""
    pandas = hasattr(data, "iloc")
    header = [cell_text(name) for name in data.columns]
    columns = [(data.iloc if pandas else data)[:, at].to_numpy() for at in range(len(header))]
    labelled = pandas and type(data.index).__name__ != "RangeIndex"
    if labelled:
        header, columns = ["", *header], [data.index.to_numpy(), *columns]
    if not header:
        raise KemenyError("the frame has no columns.")
    return Grid.from_columns(header, columns, labelled)
