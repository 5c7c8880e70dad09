"""Which columns hold the rankings, when the user has not said."""

import re
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from kemeny.formats.cells import name_key
from kemeny.formats.headings import (
    about_the_judge,
    is_background,
    looks_like_weights,
    position,
    refuse_weights,
)
from kemeny.formats.plausible import doubt_about_ranks, well_formed
from kemeny.formats.table import Table, span_text
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing

_SAMPLE = 500
_MOST_CODED = 3


@dataclass(frozen=True)
class Block:
    """Neighbouring columns that make one ranking question."""

    columns: list[int]
    numeric: bool


def find_block(table: Table, free: list[int], layout: str | None) -> Block:
    """The one evident ranking question among the free columns."""
    free = [at for at in free if table.names[at] or table.codes[:, at].any()]
    runs = [] if layout == "orders" else _numeric_runs(table, free)
    wide = [run for run in runs if len(run) > 1 or (len(runs) == 1 and len(free) <= 2)]
    ranked = [run for run in wide if layout == "scores" or _could_be_ranks(table, run)]
    found = [Block(part, True) for run in ranked for part in _questions_within(table, run, layout)]
    if layout in (None, "orders"):
        taken = {at for run in ranked for at in run}
        found += _order_blocks(table, [at for at in free if at not in taken], layout, bool(found))
    found = found or [Block(run, True) for run in wide]
    if len(found) > 1:
        choices = "\n".join(
            f"  --columns {span_text(block.columns)}  {_describe(table, block)}"
            for block in sorted(found, key=lambda block: block.columns)[:30]
        )
        raise KemenyError(f"there are {len(found)} ranking questions. Choose one:\n{choices}")
    if not found:
        if runs:
            table.values(list(range(runs[0][0], runs[-1][-1] + 1)), ", or use --columns")
        raise KemenyError(
            f"no rankings found in the columns {listing(map(table.heading, free))}. "
            "Say where and how they are written with --columns and --layout."
        )
    block = found[0]
    for column in free:
        if column not in block.columns and looks_like_weights(table, column):
            raise refuse_weights(table, column, block.columns)
    if block.numeric:
        _require_items(table, block.columns, layout)
    return block


def _describe(table: Table, block: Block) -> str:
    question = table.questions[block.columns[0]]
    names = listing(map(table.heading, block.columns), 4)
    return f"{listing([question], 1)}: {names}" if question else names


def _sample(table: Table, columns: list[int]) -> Array:
    step = max(1, len(table.codes) // _SAMPLE)
    values: Array = table.vocabulary.value[table.codes[::step][:, columns]]
    return values


def _numeric_runs(table: Table, free: list[int]) -> list[list[int]]:
    """Runs of columns that are mostly numbers or empty, less the judges' ids at either end."""
    numbers, words = table.census
    typed = {at for at in free if words[at] and about_the_judge(table, at)}
    typed |= {at for at in free if any(t.endswith("_TEXT") for t in table.titles[at])}
    inside = [at for at in free if not (at in typed and table.titles[at][0].endswith("_TEXT"))]

    def key(at: int) -> tuple[bool, str]:
        return at not in typed and 3 * numbers[at] >= words[at], table.questions[at]

    runs = []
    for (numeric, _), members in groupby(inside, key):
        run = list(members) if numeric else []
        for end in (0, -1):
            while run and _is_label(table, run[end], run):
                run.pop(end)
        if numbers[run].any():
            runs.append(run)
    return runs


def _is_label(table: Table, column: int, run: list[int]) -> bool:
    if is_background(table, column):
        # "Time" or "Name" may well be what is ranked.
        return not _completes_ranks(table, column, run)
    if column != run[0] or len(run) < 3:
        return False
    cells = table.vocabulary.value[table.codes[:, column]]
    counting = len(cells) > 2 and cells[0] in (0, 1) and (np.diff(cells) == 1).all()
    unnamed = not table.names[column] and any(table.names)
    return bool(unnamed or (counting and len(cells) > len(run)))


def _completes_ranks(table: Table, column: int, run: list[int]) -> bool:
    """Whether the rows are better rankings with this column than without it."""
    others = [at for at in run if at != column]
    if not others or not table.census[0][column]:
        return False
    with_it, without = (well_formed(_sample(table, part)).sum() for part in (run, others))
    return bool(with_it > without)


def _could_be_ranks(table: Table, run: list[int]) -> bool:
    parts = [run, run[1:], run[:-1]] if len(run) > 2 else [run]
    return any(doubt_about_ranks(_sample(table, part), len(part)) is None for part in parts)


def _require_items(table: Table, run: list[int], layout: str | None) -> None:
    """Refuse a block with a column that is no item."""
    for column in run:
        if looks_like_weights(table, column) and not _completes_ranks(table, column, run):
            raise refuse_weights(table, column, [at for at in run if at != column] or run)
    if layout == "scores" or len(run) < 3:
        return
    for column, others in ((run[-1], run[:-1]), (run[0], run[1:])):
        own, rest = _sample(table, [column])[:, 0], _sample(table, others)
        if doubt_about_ranks(rest, len(others)) or np.nanmax(rest, initial=0) > len(others):
            continue
        given = own[~np.isnan(own)]
        beyond = (given > len(run)) | (given < 1) & (given != 0) | (given * 2 % 1 != 0)
        if (given > 2 * len(run)).any() or (len(own) > 2 and beyond.sum() > len(own) / 2):
            raise refuse_weights(table, column, others)
    _refuse_coded_columns(table, run)


def _refuse_coded_columns(table: Table, run: list[int]) -> None:
    """Beside strict rankings, end columns that mostly tie with them are something else."""
    values = _sample(table, run)
    for dropped in range(1, min(_MOST_CODED, max(1, len(run) - 3)) + 1):
        for first in range(dropped + 1):
            inner = slice(first, len(run) - dropped + first)
            rows = values[(~np.isnan(values[:, inner])).sum(axis=1) > 1]
            if (
                len(rows) > 3
                and _strict(rows[:, inner]).mean() >= 0.8
                and _strict(rows).mean() < 0.5
            ):
                raise refuse_weights(table, run[0] if first else run[-1], run[inner])


def _strict(values: Array) -> Array:
    ordered = np.sort(values, axis=1)
    counting: Array = (ordered == np.arange(1, values.shape[1] + 1)) | np.isnan(ordered)
    return np.asarray(counting.all(axis=1))


def _questions_within(table: Table, run: list[int], layout: str | None) -> list[list[int]]:
    """A run cut where each row starts counting from 1 again."""
    if layout != "scores" and len(run) <= 200:
        values = _sample(table, run)
        if ((values == 1).sum(axis=1) > 1).sum() > max(2, 0.8 * len(values)):
            for cut in range(2, len(run) - 1):
                if _strict(values[:, :cut]).all():
                    rest = _questions_within(table, run[cut:], layout)
                    if len(rest) > 1 or _strict(values[:, cut:]).all():
                        return [run[:cut], *rest]
    return [run]


def _order_blocks(table: Table, free: list[int], layout: str | None, ranks: bool) -> list[Block]:
    """Columns headed by positions; else cells that hold whole orders; else shared names."""
    free = [at for at in free if not about_the_judge(table, at)]

    def key(at: int) -> tuple[bool, str]:
        return position(table.names[at]) is not None, table.questions[at]

    runs = [list(run) for (placed, _), run in groupby(free, key) if placed]
    blocks = [run for run in runs if len(run) > 1 and table.codes[:, run].any()]
    worded = [at for at in free if table.census[1][at] and not any(at in run for run in blocks)]
    blocks += [[at] for at in worded if _holds_orders(table.words(at), ";>")]
    # Beside ranks, commas in a cell or a shared vocabulary are mostly some other question.
    if not blocks and not ranks:
        blocks = [[at] for at in worded if _holds_orders(table.words(at), ",")]
    if not blocks and layout == "orders":
        blocks = _sharing_names(table, [at for at in free if not looks_like_weights(table, at)])
        blocks = blocks or [free][: len(free)]
    elif not blocks and not ranks:
        blocks = [run for run in _sharing_names(table, worded) if _rarely_repeats(table, run)]
    return [Block(run, False) for run in blocks]


def _holds_orders(cells: list[str], marks: str) -> bool:
    """Whether the cells are lists that keep naming the same things."""
    lists = [re.split(f"[{marks}=]", cell) for cell in cells if any(mark in cell for mark in marks)]
    names = [name_key(name.strip(" []'\"")) for names in lists for name in names if name.strip()]
    recurring = len(set(names)) <= 0.7 * len(names) or (len(lists) == 1 and len(names) > 1)
    return recurring and 3 * len(lists) >= len(cells) > 0 and len(names) >= 2 * len(lists)


def _sharing_names(table: Table, columns: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    seen: set[str] = set()
    for at in columns:
        codes = np.unique(table.codes[:2000, at])
        own = {name_key(table.vocabulary.texts[c]) for c in codes[~table.vocabulary.missing[codes]]}
        if runs and (own & seen or not own):
            runs[-1].append(at)
            seen |= own
        else:
            runs.append([at])
            seen = own
    runs = [run for run in runs if len(run) > 1]
    # A first or last choice that all agree on shares no name, and neither does a country.
    for run in runs:
        for at in {run[0] - 1, run[-1] + 1}.intersection(columns).difference(*runs):
            if table.census[1][at] and len(table.words(at)) < table.census[1][at]:
                raise KemenyError(
                    f"column {at + 1} ({listing([table.heading(at)])}) may or may not be a "
                    "position of the orders beside it. Pass "
                    f"--columns {span_text(sorted([*run, at]))} or --columns {span_text(run)}."
                )
    return runs


def _rarely_repeats(table: Table, run: list[int]) -> bool:
    ordered = np.sort(table.codes[:_SAMPLE][:, run], axis=1)
    twice = (ordered[:, 1:] == ordered[:, :-1]) & ~table.vocabulary.missing[ordered[:, 1:]]
    return bool(twice.any(axis=1).mean() <= 0.5)
