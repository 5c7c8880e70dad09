"""From bytes and data frames to text or rows of cells."""

import csv
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from kemeny.io.grid import Grid, cell_text
from kemeny.io.hints import Column
from kemeny.io.plan import Remedy, Unsettled
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import repeated
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, printable

MAX_BYTES = 1 << 30
_PLACES = ("row ", "line ", "column ", "order ")
_MARKDOWN_RULE = re.compile(r"^ *\|? *:?-+:? *(?:\| *:?-+:? *)+\|? *\r?$", re.MULTILINE)
# A row with one emphasised cell heads a part of the table.
_SECTION = re.compile(r" *\|? *[*_][^|]*[*_] *\|[| ]*")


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
    text = UnicodeDammit(data or b" ", user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise KemenyError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if not text or text.isspace():
        raise KemenyError("the file is empty.")
    return text


def delimited(text: str, delimiter: str | None = None) -> Grid:
    """The cells of a CSV or TSV file."""
    if delimiter is None:
        top = [line for line in text[:20_000].splitlines() if line.strip()]
        delimiter = _sniffed("\n".join(top[:60]))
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


@lru_cache(maxsize=4)
def _sniffed(sample: str) -> str:
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(sample, delimiters=list(",;\t|"))
    return (dialect and dialect.delimiter) or ","


def has_markdown(text: str) -> bool:
    """Whether a text has a Markdown table."""
    return bool(re.search(r"-:? *\| *:?-", text[:200_000]) and _MARKDOWN_RULE.search(text))


def markdown(text: str, sheet: Column | None) -> Grid:
    """The cells of a text's Markdown table, or of the one so numbered, each on its own line."""
    lines = text.splitlines()
    rules = [at for at, line in enumerate(lines) if _MARKDOWN_RULE.match(line)]
    numbered = {str(number): at for number, at in enumerate(rules, 1)}
    rule = numbered.get("1" if sheet is None and len(rules) == 1 else str(sheet))
    if rule is None:
        raise Unsettled(
            f"there are {len(rules)} Markdown tables. Choose one by number with {spell('sheet')}.",
            *(Remedy(f"it is the one at line {at}", sheet=one) for one, at in numbered.items()),
        )
    table = [lines[rule - 1], "", *takewhile(lambda line: "|" in line, lines[rule + 1 :])]
    rows = (
        [] if _SECTION.fullmatch(line) else re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
        for line in table
    )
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
    if any(isinstance(value, dict) for value in rows[0].values()):
        rows = list(map(_flattened, rows))
    header = list({key: None for row in rows for key in row})
    require_size(len(rows) * len(header), 1)
    columns = [np.fromiter((row.get(key) for row in rows), object) for key in header]
    named = [np.array(labels, object)] if labels else []
    return Grid.from_columns(
        [""] * len(named) + header or [""], named + columns or [np.zeros(0)], bool(named)
    )


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """A record with the entries of the objects in it, such as its scores, as its own."""
    flat = {key: value for key, value in record.items() if not isinstance(value, dict)}
    nested = {key: value for key, value in record.items() if isinstance(value, dict)}
    for outer, entries in nested.items():
        for key, value in entries.items():
            flat[f"{outer} [{key}]" if len(nested) > 1 or key in flat else key] = value
    return flat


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
