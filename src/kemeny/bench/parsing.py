"""Runs from a file or from records, checked, and brought up to the present format."""

import json
import math
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from kemeny.bench.runs import FORMAT, HEADER, Row, excess
from kemeny.bench.subjects import suite_of
from kemeny.bench.traces import Trace
from kemeny.io import sources
from kemeny.io.cells import numbers
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing, unguard_formula

_TEXT = ("instance", "method", "status", "options", "problem", "error", "versions", "suite")
_NEEDED = ("instance", "method", "seed", "distance", "status", "seconds")


def read_runs(path: str | os.PathLike[str]) -> list[Row]:
    """The runs in a file, which may have been through a spreadsheet."""
    with sources.located(str(path)):
        return parse_runs(sources.decode(sources.load(path)))


def parse_runs(text: str) -> list[Row]:
    """The runs in a file's text."""
    # The header settles the delimiter. The commas in traces would mislead a guess from the rows.
    delimiter = re.search(r"[,;\t|]", text)
    grid = sources.delimited(text, delimiter[0] if delimiter else ",")
    lines = [(at, grid.row(at)) for at in range(len(grid.codes)) if grid.codes[at].any()]
    header = [name.casefold() for name in lines[0][1]] if lines else []
    if missing := [name for name in _NEEDED if name not in header]:
        raise KemenyError(f"this is no file of runs: its first row lacks {listing(missing)}.")
    return [
        as_row(dict(zip(header, map(unguard_formula, cells), strict=True)), at + 1)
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
    """The row with what format 1 lacks. Of its course, only the end is known."""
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
    if name in _TEXT:
        return "" if _is_empty(given) else str(given)
    return _number(name, given, line)


def _is_empty(given: Any) -> bool:
    """A data frame has NaN where the file has nothing."""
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


def _trace(given: Any, line: int) -> Trace:
    try:
        points = json.loads(given) if isinstance(given, str) else given
        trace = tuple((seconds, distance, bound) for seconds, distance, bound in points)
        if all(math.isfinite(at + distance + (bound or 0)) for at, distance, bound in trace):
            return tuple(sorted(trace, key=lambda point: point[0]))
    except (TypeError, ValueError, OverflowError, RecursionError):
        pass
    raise KemenyError(f"row {line}: trace must be a list of [seconds, distance, lower_bound].")
