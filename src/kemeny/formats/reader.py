"""`read`: tell what kind of source this is, and hand it to its reader."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from kemeny.data.profile import Profile
from kemeny.formats import ballots, containers, lists, long, marked, pairwise, wide
from kemeny.formats.grid import Grid
from kemeny.formats.headers import find_table
from kemeny.formats.hints import Column, Hints, Layout
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing, printable

_PLACES = ("row ", "line ", "column ", "order ")


def read(
    source: Any,
    *,
    layout: Layout | None = None,
    columns: Column | Sequence[Column] | None = None,
    best: Literal["high", "low"] | None = None,
    items_in_rows: bool = False,
    names: Column | None = None,
    judge_weights: Column | None = None,
    counts: Column | None = None,
    aside: Column | Sequence[Column] | None = None,
    sheet: Column | None = None,
    delimiter: str | None = None,
    header: bool = True,
    missing: Column | Sequence[Column] | None = None,
    repeats: Literal["error", "first"] = "error",
    duplicates: Literal["error", "number"] = "error",
) -> Profile:
    """Read rankings from a file, from standard input (``"-"``), or from a pandas or Polars frame.

    What the source does not settle is refused, with the keyword that would. The profile's
    ``reading`` says how it was understood.

    Parameters
    ----------
    layout
        ``ranks``, ``orders``, ``scores``, ``long`` or ``pairwise``.
    columns
        Where the rankings are: names, numbers from 1, ranges like ``"10-15"``, or globs.
    best
        Whether ``high`` or ``low`` scores are best.
    items_in_rows, names
        Whether each column is a judge; and the column that names the rows.
    judge_weights, counts
        The columns with each row's weight, and with how many judges gave it.
    aside
        Columns that are certainly not ranked, such as a group.
    sheet
        A workbook's sheet, by name or number.
    delimiter
        ``,``, ``;``, ``|``, ``tab`` or ``space``, where a text file leaves doubt.
    header
        False if the first row is already data.
    missing
        Further cell values that mean unranked.
    repeats
        ``first`` to keep the first place of a name that an order has twice.
    duplicates
        ``number`` to keep items of one name apart, as ``name (2)``.
    """
    hints = Hints(
        layout,
        columns,
        best,
        items_in_rows,
        names,
        judge_weights,
        counts,
        aside,
        sheet,
        delimiter,
        header,
        missing,
        repeats,
        duplicates,
    )
    if hasattr(source, "columns"):
        with located("The frame"):
            return _from_grid(containers.frame(source), hints)
    if not isinstance(source, str | os.PathLike):
        raise KemenyError("read takes a path or a data frame. For arrays, use Profile.from_ranks.")
    with located("Standard input" if source == "-" else str(source)):
        return read_bytes(containers.load(source), Path(source).suffix.lower(), hints)


def read_bytes(data: bytes, suffix: str, hints: Hints) -> Profile:
    """A file's content decides how it is read; its suffix only settles doubts."""
    if containers.is_workbook(data):
        grid, sheet = containers.workbook(data, hints.sheet)
        profile = _from_grid(grid, hints)
        return replace(profile, reading=f"{profile.reading}; sheet {listing([sheet])}")
    if hints.sheet is not None:
        raise KemenyError("--sheet is for workbooks, and this is a text file.")
    text = containers.decode(data)
    if hints.delimiter is not None:
        delimiter = {"tab": "\t", "space": " "}.get(hints.delimiter, hints.delimiter)
        return _from_grid(containers.delimited(text, delimiter), hints)
    if text.startswith(f"{marked.COUNT},"):
        return marked.read_marked(containers.delimited(text, ","), hints)
    if suffix in ballots.PREFLIB_SUFFIXES or ballots.is_preflib(text):
        return ballots.read_preflib(text, hints)
    if suffix == ".blt" or ballots.is_blt(text):
        return ballots.read_blt(text, hints)
    if suffix == ".json" or (
        re.match(r'\s*(\{\s*"|\[\s*(\[\s*)*["{]|\[[\s\d.,\[\]nul]*\]\s*$)', text)
        and not re.search(r"\]\s*[\r\n]\s*\[", text[:20_000])
    ):
        content = lists.read_json(lists.parse_json(text), hints)
        return _from_grid(content, hints) if isinstance(content, Grid) else content
    if lists.is_bracket_lists(text):
        return lists.read_bracket_lists(text, hints)
    if pairwise.is_lolib(text):
        return pairwise.read_lolib(text, hints)
    if hints.columns is None and lists.is_order_lines(text):
        return lists.read_order_lines(text, hints)
    return _from_grid(containers.delimited(text), hints)


def _from_grid(grid: Grid, hints: Hints) -> Profile:
    if marked.is_marked(grid):
        return marked.read_marked(grid, hints)
    table = find_table(grid, hints)
    if grid.labelled and hints.names is None and not pairwise.is_pairwise(table):
        hints = replace(hints, names=None if hints.layout == "pairwise" else 1)
    open_to_guess = hints.layout is None and not hints.items_in_rows
    chosen = table.select(hints.columns, "--columns")
    if hints.layout == "long" or (open_to_guess and long.is_long(table, chosen)):
        return long.read_long(table, hints)
    if hints.layout == "pairwise" or (
        open_to_guess and not chosen and not hints.best and pairwise.is_pairwise(table)
    ):
        return pairwise.read_pairwise(table, hints)
    if hints.items_in_rows:
        return wide.read_judges_in_columns(table, hints)
    return wide.read_judges_in_rows(table, hints)


@contextmanager
def located(name: str) -> Iterator[None]:
    """Put the source's name before the message of an error about it."""
    try:
        yield
    except KemenyError as error:
        joint = ", " if str(error).startswith(_PLACES) else ": "
        raise KemenyError(f"{printable(name)}{joint}{error}") from None
