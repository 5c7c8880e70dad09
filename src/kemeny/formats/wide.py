"""Tables with a row for each judge, or a column for each: ranks, scores and orders."""

import re
from typing import Any

import numpy as np

from kemeny.data.limits import require_size
from kemeny.data.names import item_names
from kemeny.data.profile import Profile
from kemeny.formats.blocks import find_block
from kemeny.formats.cells import distinct_names, name_key, tidy
from kemeny.formats.headings import (
    is_background,
    position,
    refuse_contrary_headings,
    refuse_items_as_judges,
)
from kemeny.formats.hints import Hints
from kemeny.formats.judges import Judges, with_reading
from kemeny.formats.orders import Groups, ranks_from_orders, split_cell
from kemeny.formats.plausible import doubt_about_ranks
from kemeny.formats.table import Table, in_columns, span_text
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing, unguard_formula

_WORD_REMEDY = ", pass it to --missing if it means unranked, or leave the column out with --columns"
_SUMMARY = re.compile(r"(rank|average|avg|mean|total|overall)\b.*")


def read_judges_in_rows(table: Table, hints: Hints) -> Profile:
    """A row for each judge."""
    judges = Judges(table, hints)
    layout = hints.layout or ("scores" if hints.best else None)
    columns = [at for at in table.select(hints.columns, "--columns") if at not in judges.taken]
    if hints.columns is None:
        block = find_block(table, judges.free, layout)
        columns, numeric = block.columns, block.numeric
        if numeric and judges.names is None:
            refuse_items_as_judges(table, judges.free)
    elif not columns:
        raise KemenyError("--columns leaves no column to rank.")
    else:
        numbers, words = (counts[columns].sum() for counts in table.census)
        numeric = layout != "orders" and (layout is not None or numbers >= words)
        if layout is None and not numeric:
            _refuse_numbers_among_names(table, columns)
    if layout is None:
        refuse_contrary_headings(table, columns, numeric)
    positions = [position(table.names[at]) for at in columns]
    if (
        layout is None
        and 1 in positions
        and None not in positions
        and not table.census[1][columns].any()
    ):
        raise KemenyError(
            f"the headers {listing([table.names[at] for at in columns], 3)} name positions, but "
            "the cells are numbers. Pass --layout orders if they are items' numbers, or "
            "--layout ranks if they are ranks."
        )
    rows = judges.describe(columns, tell=hints.columns is None)
    if not numeric:
        if None not in positions and len(set(positions)) == len(columns):
            columns = [at for _, at in sorted(zip(positions, columns, strict=True))]
        codes = table.codes[:, columns]
        orders = _orders_of(table, codes)
        place = lambda row: f"row {table.rows[row]}"  # noqa: E731
        ranks, items = ranks_from_orders(codes, orders, hints.repeats, place, columns)
        how = f"orders {in_columns(columns)}, best first"
        return with_reading(Profile.from_ranks(ranks, items, **rows), how, table.notes, table.rows)

    require_size(len(table.codes), len(columns))
    values, names = table.values(columns, _WORD_REMEDY), [table.names[at] for at in columns]
    if not any(table.names):
        names = list(item_names(None, len(columns)))
    if "" in names:
        at = names.index("")
        where = table.place(int((~np.isnan(values[:, at])).argmax()), columns[at])
        raise KemenyError(f"{where} has no header. Name the item, or leave it out with --columns.")
    # Some of a question's columns may have been chosen, and ranks refer to them all.
    most = len(columns) if hints.columns is None else _question_size(table, columns)
    if layout != "scores" and (doubt := doubt_about_ranks(values, None if layout else most)):
        raise _doubted(table, doubt[0], columns[doubt[1]], doubt[2])
    return _profile(table, values, names, layout, hints, in_columns(columns), rows)


def read_judges_in_columns(table: Table, hints: Hints) -> Profile:
    """A column for each judge, and a row for each item or, for orders, each position."""
    if hints.judge_weights is not None or hints.counts is not None:
        raise KemenyError("with --items-in-rows, no column can hold judges' weights or counts.")
    layout = hints.layout or ("scores" if hints.best else None)
    numbers, words = table.census
    names = table.one(hints.names, "--names")
    if names is None and layout != "orders":
        worded = np.flatnonzero(words > numbers).tolist() or [0]
        remarks = ("comment", "comments", "note", "notes", "remark", "remarks")
        worded = [at for at in worded if name_key(table.names[at]) not in remarks] or worded
        if len(worded) > 1:
            found = listing(map(table.heading, worded))
            raise KemenyError(f"say with --names which column names the items: {found}.")
        names = worded[0]
    columns = [at for at in table.select(hints.columns, "--columns") if at != names]
    if hints.columns is None:
        columns = _judge_columns(table, names, layout)
    if not columns:
        raise KemenyError("no column is left for the judges. Say which they are with --columns.")
    rows: dict[str, Any] = {"labels": [table.heading(at) for at in columns]}
    if names is None or layout == "orders":
        codes = table.codes[:, columns].T
        place = lambda judge: f"column {columns[judge] + 1}"  # noqa: E731
        ranks, items = ranks_from_orders(codes, _orders_of(table, codes), hints.repeats, place)
        how = f"an order down each of the judges {in_columns(columns)}, best first"
        return with_reading(Profile.from_ranks(ranks, items, **rows), how, table.notes)

    require_size(len(columns), len(table.codes))
    values = table.values(columns, _WORD_REMEDY).T
    items = [tidy(unguard_formula(name)) for name in table.texts(names)]
    if "" in items:
        raise KemenyError(f"{table.place(items.index(''), names)}: the item has no name.")
    if layout != "scores" and (doubt := doubt_about_ranks(values, None if layout else len(items))):
        raise _doubted(table, doubt[1], columns[doubt[0]], doubt[2])
    where = f"{in_columns(columns)}, items in rows named by column {names + 1}"
    return _profile(table, values, items, layout, hints, where, rows)


def _refuse_numbers_among_names(table: Table, columns: list[int]) -> None:
    numbers, words = table.census
    for at in columns:
        if numbers[at] and not words[at] and position(table.names[at]) is None:
            raise KemenyError(
                f"column {at + 1} ({listing([table.heading(at)])}) holds numbers, and the others "
                "names. Pass --layout long if they are judge, item and rank or score, --layout "
                "pairwise if winner, loser and count, or --layout orders."
            )


def _judge_columns(table: Table, names: int | None, layout: str | None) -> list[int]:
    numbers, words = table.census
    others = [at for at in range(table.width) if at != names and numbers[at] + words[at]]
    fitting = words > 0 if layout == "orders" and words.any() else 3 * numbers >= words
    columns = [at for at in others if fitting[at] and not is_background(table, at)]
    summaries = [at for at in columns if _SUMMARY.fullmatch(name_key(table.names[at]))]
    if 0 < len(summaries) < len(columns):
        likely = [at for at in columns if at > summaries[-1]] or columns[: -len(summaries)]
        raise KemenyError(
            f"{listing(map(table.heading, summaries))} may sum up the judges and not be one. "
            f"Say which columns are judges, such as --columns {span_text(likely)}."
        )
    if aside := [at for at in others if at not in columns]:
        table.notes.append(f"set aside {listing(map(table.heading, aside), 3)}")
    return columns


def _question_size(table: Table, columns: list[int]) -> int:
    """The chosen columns, and those beside them that also hold small whole numbers."""
    size, chosen = len(columns), set(columns)
    for step in (-1, 1):
        at = columns[0]
        while 0 <= (at := at + step) < table.width:
            if at not in chosen:
                values = table.vocabulary.value[table.codes[:500, at]]
                if table.census[1][at] or not np.nanmax(values, initial=1) <= table.width:
                    break
                size += 1
    return size


def _orders_of(table: Table, codes: Array) -> list[Groups]:
    """The order that each text stands for in these cells."""
    vocabulary = table.vocabulary
    used = np.zeros(len(vocabulary.texts), bool)
    used[codes] = True
    given = np.flatnonzero(used & ~vocabulary.missing).tolist()
    texts = {code: vocabulary.texts[code] for code in given}
    marks = ""
    if codes.shape[1] == 1:
        counts = {mark: sum(text.count(mark) for text in texts.values()) for mark in ">;,"}
        marks = max(">;", key=counts.__getitem__) if counts[">"] + counts[";"] else ","
        marks = marks if counts[marks] else ">"
    return [split_cell(texts[code], marks) if code in texts else [] for code in range(len(used))]


def _doubted(table: Table, row: int, column: int, why: str) -> KemenyError:
    return KemenyError(f"{table.place(row, column)}: {table.text(row, column)} {why}.")


def _profile(
    table: Table,
    values: Array,
    names: list[str],
    layout: str | None,
    hints: Hints,
    where: str,
    rows: dict[str, Any],
) -> Profile:
    items = distinct_names(names, hints.duplicates)
    if layout != "scores":
        profile, how = Profile.from_ranks(values, items, **rows), f"ranks {where}, 1 is best"
    else:
        best = hints.best or "high"
        profile = Profile.from_scores(values, items, best=best, **rows)
        how = f"scores {where}, {best}er is better"
    return with_reading(profile, how, table.notes, None if hints.items_in_rows else table.rows)
