"""The file of runs: one CSV row each, written as soon as the run is done."""

import math
import os
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from kemeny.formats import containers
from kemeny.formats.cells import numbers
from kemeny.formats.reader import located
from kemeny.support.errors import KemenyError
from kemeny.support.text import csv_text, listing, number, printable, unguard_formula

FORMAT = 1


@dataclass(frozen=True)
class Row:
    """One run. A failed one has an ``error``, and no distance, bound or gap.

    ``gap`` is (distance − best known) / distance, and ``problem`` a digest of the data and its
    options, by which a resumed benchmark knows that it is still the same one.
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

    @property
    def key(self) -> tuple[str, str, int]:
        return self.instance, self.method, self.seed


HEADER = [field.name for field in fields(Row)]
_TEXT = ("instance", "method", "status", "options", "problem", "error", "versions")
_NEEDED = ("instance", "method", "seed", "distance", "status", "seconds")


def gap(distance: float, best: float) -> float:
    """How far a distance is above the best, as a share of itself."""
    return (
        0.0 if not distance or math.isclose(distance, best, rel_tol=1e-12) else 1 - best / distance
    )


def read_runs(path: str | os.PathLike[str]) -> list[Row]:
    """The runs in a file, which may have been through a spreadsheet."""
    with located(str(path)):
        return _parsed(containers.decode(containers.load(path)))


def _parsed(text: str, delimiter: str | None = None) -> list[Row]:
    grid = containers.delimited(text, delimiter)
    lines = [(at, grid.row(at)) for at in range(len(grid.codes)) if grid.codes[at].any()]
    header = [name.casefold() for name in lines[0][1]] if lines else []
    if missing := [name for name in _NEEDED if name not in header]:
        raise KemenyError(f"this is no file of runs: its first row lacks {listing(missing)}.")
    rows = []
    for at, cells in lines[1:]:
        given = {"lower_bound": ""} | dict(zip(header, cells, strict=True))
        values = {name: _value(name, given[name], at + 1) for name in HEADER if name in given}
        row = Row(**values)  # type: ignore[arg-type]
        if (row.format or 0) > FORMAT:
            raise KemenyError(f"row {at + 1} was written by a later version of kemeny.")
        if row.status not in ("optimal", "feasible", "failed") or (
            row.status != "failed" and None in (row.distance, row.seconds)
        ):
            raise KemenyError(f"row {at + 1}: a run needs a status, a distance and its seconds.")
        rows.append(row)
    return rows


def _value(name: str, text: str, line: int) -> str | float | None:
    if name in _TEXT:
        return unguard_formula(text)
    if not text or (text.isascii() and text.isdigit()):
        return int(text) if text else None
    point, comma = numbers(unguard_formula(text))
    value = comma if "," in text and not math.isnan(comma) else point
    if not math.isfinite(value):
        raise KemenyError(f"row {line}: {name} must be a number, not {listing([text])}.")
    return value


class RunFile:
    """A file to add runs to. A last line that a kill cut short is dropped."""

    def __init__(self, path: Path) -> None:
        self.path = path
        header = csv_text([HEADER]).encode()
        with located(str(path)):
            data = containers.load(path) if path.exists() else b""
            whole = data[: data.rfind(b"\n") + 1]
            if not header.startswith(data[: len(header)].replace(b"\r", b"\n")):
                raise KemenyError("this exists and was not written by kemeny bench. Name another.")
            self.rows = _parsed(whole.decode(errors="replace"), ",") if whole else []
        self._size = len(whole)
        self._append(b"" if whole else header)

    def add(self, row: Row) -> None:
        cells = (printable(cell) if isinstance(cell, str) else cell for cell in astuple(row))
        self._append(csv_text([list(cells)]).encode())
        self.rows.append(row)

    def _append(self, data: bytes) -> None:
        try:
            with self.path.open("ab") as file:
                file.truncate(self._size)
                file.write(data)
        except OSError as error:
            raise KemenyError(f"Cannot write {self.path}: {error.strerror}.") from None
        self._size += len(data)


def contradictions(rows: Iterable[Row], bounds: dict[str, float]) -> list[str]:
    """Each instance on which some distance lies below some proved bound, in a sentence.

    Two exact methods that disagree are such a case. ``bounds`` are those of the registry.
    """
    distances: dict[str, list[tuple[float, str]]] = {}
    proved = {name: [(bound, "the registry")] for name, bound in bounds.items()}
    for row in rows:
        who = f"{row.method} (seed {row.seed})"
        for table, value, source in (
            (distances, row.distance, who),
            (distances, row.best_known, "the best known ranking"),
            (proved, row.lower_bound, who),
        ):
            if value is not None:
                table.setdefault(row.instance, []).append((value, source))
    found = []
    for instance in distances.keys() & proved.keys():
        (distance, finder), (bound, prover) = min(distances[instance]), max(proved[instance])
        if distance < bound * (1 if isinstance(bound + distance, int) else 1 - 1e-12):
            found.append(
                f"{instance}: {finder} has distance {number(distance)}, below the bound "
                f"{number(bound)} of {prover}."
            )
    return sorted(found)
