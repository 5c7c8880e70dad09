"""The record of a run, and the CSV file to which each is added as soon as it is done."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kemeny.bench.instances import suite_of
from kemeny.io import sources
from kemeny.io.cells import numbers
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.files import explaining_failure, write_bytes
from kemeny.utils.text import csv_text, listing, number, printable, unguard_formula

# Seconds, distance and lower bound, at each improvement. The bound is None where there was none.
Trace = tuple[tuple[float, float, float | None], ...]

FORMAT = 3
MISCOUNTED = "the distance is miscounted"


@dataclass(frozen=True)
class Row:
    """One run: a row of the file, as docs/bench.md describes it.

    A failed run has an ``error`` and no distance. ``problem`` is a digest of the data and its
    options, which a resumed benchmark must match. Each format only adds columns at the end.
    """

    instance: str
    method: str
    seed: int
    distance: float | None
    lower_bound: float | None
    status: str
    seconds: float | None
    best_known: float | None = None
    gap: float | None = None
    items: int | None = None
    time_limit: float | None = None
    threads: int | None = None
    options: str = ""
    problem: str = ""
    error: str = ""
    versions: str = ""
    format: int = FORMAT
    excess: float | None = None
    value: float | None = None
    suite: str = ""
    trace: Trace = ()
    shuffled: bool = False
    exact: bool | None = None
    nodes: int | None = None
    root_bound: float | None = None
    ranking: list[list[str]] | None = None

    @property
    def key(self) -> tuple[str, str, int]:
        return self.instance, self.method, self.seed

    @property
    def conditions(self) -> tuple[str, float | None, int | None, bool]:
        """What two runs of a method must share if they are to be pooled."""
        return self.options, self.time_limit, self.threads, self.shuffled

    def record(self) -> dict[str, Any]:
        """The run as plain data, by column."""
        trace = [list(point) for point in self.trace]
        return {name: getattr(self, name) for name in HEADER} | {"trace": trace}


HEADER = [field.name for field in fields(Row)]
_HEADER = csv_text([HEADER]).encode()
# Formats 1 and 2 end with these columns.
_FORMER_HEADERS = tuple(
    csv_text([HEADER[: HEADER.index(last) + 1]]).encode() for last in ("format", "trace")
)
_TEXT = ("instance", "method", "status", "options", "problem", "error", "versions", "suite")
_NEEDED = ("instance", "method", "seed", "distance", "status", "seconds")


def same_distance(first: float, second: float) -> bool:
    """Whether two distances are equal: exactly if they are whole, else up to rounding."""
    whole = first % 1 == second % 1 == 0 and max(first, second) < 2**53
    return first == second if whole else math.isclose(first, second, rel_tol=1e-12)


def gap(distance: float, best: float) -> float:
    """How far a distance is above the best, as a share of itself."""
    return 0.0 if not distance or same_distance(distance, best) else 1 - best / distance


def excess(distance: float, best: float) -> float | None:
    """(distance − best) / best; 0 if the two are equal, and otherwise None if the best is 0."""
    return 0.0 if same_distance(distance, best) else (distance - best) / best if best else None


def cross_check(rows: Iterable[Row], bounds: dict[str, float]) -> None:
    """Raise a SolverError if a run was miscounted, or some distance lies below some bound.

    Two exact methods that disagree are such a case. ``bounds`` are those of the registry.
    """
    distances: dict[str, list[tuple[float, str]]] = {}
    proved = {name: [(bound, "the registry")] for name, bound in bounds.items()}
    faults = []
    for row in rows:
        who = f"{row.method} (seed {row.seed})"
        if row.error.startswith(MISCOUNTED):
            faults.append(f"{row.instance}: {who}: {row.error}.")
        for table, value, source in (
            (distances, row.distance, who),
            (distances, row.best_known, "the best known ranking"),
            (proved, row.lower_bound, who),
        ):
            if value is not None:
                table.setdefault(row.instance, []).append((value, source))
    for instance in sorted(distances.keys() & proved.keys()):
        (distance, finder), (bound, prover) = min(distances[instance]), max(proved[instance])
        if distance < bound and not same_distance(distance, bound):
            faults.append(
                f"{instance}: {finder} has distance {number(distance)}, below the bound "
                f"{number(bound)} of {prover}."
            )
    if faults:
        raise SolverError("\n  ".join(["CROSS-CHECK FAILED: some result here is wrong.", *faults]))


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
    if output is None:
        yield RunFile(None)
        return
    path = Path(os.path.realpath(output))
    if path.is_dir() or not path.parent.is_dir():
        raise KemenyError(f"Cannot write {output}: it is a folder, or has no folder.")
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    with explaining_failure(output):
        try:
            lock.acquire()
        except Timeout:
            raise KemenyError(
                f"Another benchmark is writing to {output}. Wait for it, or name another file."
            ) from None
    try:
        yield RunFile(Path(output))
    finally:
        # On Windows a held file cannot be removed, and filelock removes it on release.
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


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
    lines = _numbered_cells(text)
    header = [name.casefold() for name in lines[0][1]] if lines else []
    if missing := [name for name in _NEEDED if name not in header]:
        raise KemenyError(f"this is no file of runs: its first row lacks {listing(missing)}.")
    empty = dict.fromkeys(header, "")
    return [
        as_row(empty | dict(zip(header, map(unguard_formula, cells), strict=False)), at)
        for at, cells in lines[1:]
    ]


def _numbered_cells(text: str) -> list[tuple[int, list[str]]]:
    # The header settles the delimiter. The commas in traces would mislead a guess from the rows.
    delimiter = re.search(r"[,;\t|]", text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter[0] if delimiter else ",")
    # The ranking of many items is longer than the csv module's limit on a cell.
    limit = csv.field_size_limit(len(text))
    try:
        return [(at, list(map(str.strip, row))) for at, row in enumerate(reader, 1) if any(row)]
    finally:
        csv.field_size_limit(limit)


def as_row(record: Mapping[str, Any], line: int) -> Row:
    """A run from its cells by column, which may be text or values."""
    if missing := [name for name in _NEEDED if name not in record]:
        raise KemenyError(f"row {line}: a run needs {listing(missing)}.")
    if (_cell("format", record.get("format"), line) or 0) > FORMAT:
        raise KemenyError(f"row {line} was written by a later version of kemeny.")
    row = Row(**{name: _cell(name, record.get(name), line) for name in HEADER})
    if row.status not in ("optimal", "feasible", "failed") or (
        row.status != "failed" and None in (row.distance, row.seconds)
    ):
        raise KemenyError(f"row {line}: a run needs a status, a distance and its seconds.")
    # Fill in the columns that earlier formats lack. Without a trace, the run's end stands for one.
    row = replace(row, format=FORMAT, suite=row.suite or suite_of(row.instance))
    if (distance := row.distance) is None:
        return row
    if row.excess is None and row.best_known is not None:
        row = replace(row, excess=excess(distance, row.best_known))
    return replace(row, trace=row.trace or ((row.seconds or 0, distance, row.lower_bound),))


def _cell(name: str, given: Any, line: int) -> Any:
    if _is_empty(given):
        return "" if name in _TEXT else {"trace": (), "shuffled": False}.get(name)
    if name in _TEXT:
        return str(given)
    if name == "trace":
        return _trace(given, line)
    if name == "ranking":
        return _ranking(given)
    if name in ("shuffled", "exact"):
        return bool(_number(name, {"true": 1, "false": 0}.get(str(given).lower(), given), line))
    return _number(name, given, line)


def _is_empty(given: Any) -> bool:
    """Whether a cell is empty, which in a data frame is NaN."""
    if isinstance(given, float):
        return math.isnan(given)
    return given is None or (isinstance(given, str) and not given)


def _number(name: str, given: Any, line: int) -> float:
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
