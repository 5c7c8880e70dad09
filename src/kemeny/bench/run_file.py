"""The file of runs: a CSV row for each, added as soon as the run is done."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kemeny.bench.instances import suite_of
from kemeny.bench.runs import FORMAT, HEADER, Row, Trace, excess
from kemeny.io import sources
from kemeny.io.cells import numbers
from kemeny.utils.errors import KemenyError
from kemeny.utils.files import explaining_failure, write_bytes
from kemeny.utils.text import csv_text, listing, printable, unguard_formula

_HEADER = csv_text([HEADER]).encode()
# Formats 1 and 2 end with these columns.
_FORMER_HEADERS = tuple(
    csv_text([HEADER[: HEADER.index(last) + 1]]).encode() for last in ("format", "trace")
)
_TEXT = ("instance", "method", "status", "options", "problem", "error", "versions", "suite")
_NEEDED = ("instance", "method", "seed", "distance", "status", "seconds")


class RunFile:
    """Runs to add to. Without a path they are kept in memory only.

    A last line that a kill cut short is dropped. A file of an earlier format is left as it is
    until there is a row to add, and is then rewritten in one step.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.rows: list[Row] = []
        self._size, self._outdated = 0, False
        if path is None:
            return
        with sources.located(str(path)):
            data = sources.load(path) if path.exists() else b""
            whole = data[: data.rfind(b"\n") + 1]
            first = data[: len(_HEADER)].replace(b"\r", b"\n")
            self._outdated = first.startswith(_FORMER_HEADERS) and bool(whole)
            if not self._outdated and not _HEADER.startswith(first):
                raise KemenyError("this exists and was not written by kemeny bench. Name another.")
            self.rows = parse_runs(whole.decode(errors="replace")) if whole else []
        self._size = len(whole)

    def begin(self) -> None:
        """Make the file if there is none. One that cannot be written is refused before any run."""
        self._append(b"" if self._size else _HEADER)

    def add(self, row: Row) -> None:
        """Keep one more run."""
        if self.path is not None and self._outdated:
            migrated = _HEADER + b"".join(map(_line, self.rows))
            write_bytes(self.path, migrated)
            self._size, self._outdated = len(migrated), False
        self._append(_line(row))
        self.rows.append(row)

    def _append(self, data: bytes) -> None:
        if self.path is None:
            return
        with explaining_failure(self.path), self.path.open("ab") as file:
            file.truncate(self._size)
            file.write(data)
        self._size += len(data)


@contextmanager
def open_runs(output: str | os.PathLike[str] | None) -> Iterator[RunFile]:
    """The file, for this benchmark alone. The system frees the lock even after a kill."""
    with ExitStack() as stack:
        if output is not None:
            path = Path(os.path.realpath(output))
            if path.is_dir() or not path.parent.is_dir():
                raise KemenyError(f"Cannot write {output}: it is a folder, or has no folder.")
            lock = path.with_name(f".{path.name}.lock")
            try:
                stack.enter_context(FileLock(lock, timeout=0))
            except Timeout:
                raise KemenyError(
                    f"Another benchmark is writing to {output}. Wait for it, or name another file."
                ) from None
            except OSError as error:
                raise KemenyError(f"Cannot write {output}: {error.strerror}.") from None
            stack.callback(_remove_held, lock)
        yield RunFile(None if output is None else Path(output))


def _remove_held(lock: Path) -> None:
    """Remove the lock's file while it is held. On Windows that fails, and filelock removes it."""
    with suppress(OSError):
        lock.unlink()


def _line(row: Row) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, list):
            return json.dumps(value, separators=(",", ":")) if value else ""
        if isinstance(value, bool):
            return int(value)
        return printable(value) if isinstance(value, str) else value

    return csv_text([list(map(cell, row.record().values()))]).encode(errors="backslashreplace")


def read_runs(path: str | os.PathLike[str]) -> list[Row]:
    """The runs in a file, which may have been through a spreadsheet."""
    with sources.located(str(path)):
        return parse_runs(sources.decode(sources.load(path)))


def parse_runs(text: str) -> list[Row]:
    """The runs in a file's text."""
    # The header settles the delimiter. The commas in traces would mislead a guess from the rows.
    delimiter = re.search(r"[,;\t|]", text)
    # The ranking of many items is longer than the csv module's default limit on a cell.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter[0] if delimiter else ",")
    lines = [(at, list(map(str.strip, cells))) for at, cells in enumerate(reader, 1) if any(cells)]
    header = [name.casefold() for name in lines[0][1]] if lines else []
    if missing := [name for name in _NEEDED if name not in header]:
        raise KemenyError(f"this is no file of runs: its first row lacks {listing(missing)}.")
    empty = dict.fromkeys(header, "")
    return [
        as_row(empty | dict(zip(header, map(unguard_formula, cells), strict=False)), at)
        for at, cells in lines[1:]
    ]


def as_row(record: Mapping[str, Any], line: int) -> Row:
    """A run from its cells by column, which may be text or values."""
    if missing := [name for name in _NEEDED if name not in record]:
        raise KemenyError(f"row {line}: a run needs {listing(missing)}.")
    if (_number("format", record.get("format"), line) or 0) > FORMAT:
        raise KemenyError(f"row {line} was written by a later version of kemeny.")
    row = Row(**{name: _cell(name, record.get(name), line) for name in HEADER})
    if row.status not in ("optimal", "feasible", "failed") or (
        row.status != "failed" and None in (row.distance, row.seconds)
    ):
        raise KemenyError(f"row {line}: a run needs a status, a distance and its seconds.")
    return _migrated(row)


def _migrated(row: Row) -> Row:
    """The row in the present format. Format 1 has no trace, so its end stands for one."""
    row = replace(row, format=FORMAT, suite=row.suite or suite_of(row.instance))
    if row.distance is None:
        return row
    if row.excess is None and row.best_known is not None:
        row = replace(row, excess=excess(row.distance, row.best_known))
    assert row.distance is not None
    return replace(row, trace=row.trace or ((row.seconds or 0, row.distance, row.lower_bound),))


def _cell(name: str, given: Any, line: int) -> Any:
    if name == "trace":
        return () if _is_empty(given) else _trace(given, line)
    if name == "ranking":
        return None if _is_empty(given) else _ranking(given)
    if name == "exact" and _is_empty(given):
        return None
    if name in ("shuffled", "exact"):
        truth = {"true": 1, "false": 0}.get(str(given).lower(), given)
        return bool(_number(name, truth, line))
    if name in _TEXT:
        return "" if _is_empty(given) else str(given)
    return _number(name, given, line)


def _is_empty(given: Any) -> bool:
    """Whether a cell is empty, which in a data frame is NaN."""
    if isinstance(given, float):
        return math.isnan(given)
    return given is None or (isinstance(given, str) and not given)


def _number(name: str, given: Any, line: int) -> float | None:
    if _is_empty(given):
        return None
    text = str(given)
    if isinstance(given, Integral) or (text.isascii() and text.isdigit() and len(text) < 100):
        return int(given)
    point, comma = numbers(text)
    value = comma if "," in text and not math.isnan(comma) else point
    if not math.isfinite(value):
        raise KemenyError(f"row {line}: {name} must be a number, not {listing([text])}.")
    return value


def _ranking(given: Any) -> list[list[str]] | None:
    """The groups of names; None if a spreadsheet cut the cell short, as no comparison needs it."""
    try:
        return [list(group) for group in (json.loads(given) if isinstance(given, str) else given)]
    except (TypeError, ValueError, RecursionError):
        return None


def _trace(given: Any, line: int) -> Trace:
    try:
        points = json.loads(given) if isinstance(given, str) else given
        trace = tuple((seconds, distance, bound) for seconds, distance, bound in points)
        if all(math.isfinite(at + distance + (bound or 0)) for at, distance, bound in trace):
            return tuple(sorted(trace, key=lambda point: point[0]))
    except (TypeError, ValueError, OverflowError, RecursionError):
        pass
    raise KemenyError(f"row {line}: trace must be a list of [seconds, distance, lower_bound].")
