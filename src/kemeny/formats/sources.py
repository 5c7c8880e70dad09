"""From bytes and data frames to text or rows of cells."""

import csv
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from kemeny.data.limits import require_size
from kemeny.data.names import repeated
from kemeny.formats.grid import Grid, cell_text
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing, printable

MAX_BYTES = 1 << 30
_PLACES = ("row ", "line ", "column ", "order ")
_MARKDOWN_RULE = re.compile(r"^ *\|? *:?-+:? *(?:\| *:?-+:? *)+\|? *\r?$", re.MULTILINE)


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


def markdown(text: str) -> Grid | None:
    """The cells of the Markdown table in a text, each row on its own line; None if it has none."""
    rules = _MARKDOWN_RULE.findall(text) if re.search(r"-:? *\| *:?-", text[:200_000]) else []
    if not rules:
        return None
    if len(rules) > 1:
        raise KemenyError(f"there are {len(rules)} Markdown tables. Save one as a file by itself.")
    lines = text.splitlines()
    rule = next(at for at, line in enumerate(lines) if _MARKDOWN_RULE.match(line))
    table = [lines[rule - 1], "", *takewhile(lambda line: "|" in line, lines[rule + 1 :])]
    rows = (re.split(r"(?<!\\)\|", line.strip().removeprefix("|")) for line in table)
    return Grid.from_rows([*[[]] * (rule - 1), *([_unmarked(c) for c in row] for row in rows)])


def _unmarked(cell: str) -> str:
    cell = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", cell)
    cell = re.sub(r"</?(?:a|b|i|u|em|strong|ins|span)\b[^<>]*>|\*\*|`", "", cell)
    cell = re.sub(r"<br ?/?>", " ", cell).strip()
    return re.sub(r"\\([|_*])", r"\1", re.sub(r"^([*_]+)(.+?)\1$", r"\2", cell))


def parse_json(text: str) -> Any:
    """The JSON value of a text."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            raise ValueError(f"the key {listing(repeated([key for key, _ in pairs]))} is repeated")
        return mapping

    try:
        value = json.loads(text, object_pairs_hook=without_repeats)
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise KemenyError(f"this is not valid JSON: {error}.") from None
    return value


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not empty, stripped, with their numbers."""
    lines = enumerate(re.split(r"\r\n?|\n", text.replace("\xa0", " ")), 1)
    return [(at, bare) for at, line in lines if (bare := line.strip().strip("\ufeff\x1a"))]


def content_lines(text: str) -> list[tuple[int, str]]:
    """The numbered lines that are not comments."""
    return [(at, line) for at, line in numbered_lines(text) if not line.startswith("#")]


def records(rows: list[dict[str, Any]], labels: list[str] | None) -> Grid:
    """The cells of JSON objects, under their keys and after their labels."""
    header = list({key: None for row in rows for key in row})
    require_size(len(rows) * len(header), 1)
    columns = [np.fromiter((row.get(key) for row in rows), object) for key in header]
    named = [np.array(labels, object)] if labels else []
    return Grid.from_columns(
        [""] * len(named) + header or [""], named + columns or [np.zeros(0)], bool(named)
    )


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


@contextmanager
def located(name: str) -> Iterator[None]:
    """Put the source's name before the message of an error about it."""
    try:
        yield
    except KemenyError as error:
        joint = ", " if str(error).startswith(_PLACES) else ": "
        raise KemenyError(f"{printable(name)}{joint}{error}") from None
