"""Cut a table's columns of numbers into blocks, each of which may be one ranking question."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from kemeny.io import headings
from kemeny.io.detect import ranks
from kemeny.io.detect.evidence import Evidence
from kemeny.io.detect.surveys import is_free_text
from kemeny.utils.arrays import Array

_MOST_CODED = 3
_MOST_SEARCHED = 200


@dataclass(frozen=True)
class Block:
    """Neighbouring columns of numbers, and those beside them that are no part of the ranking."""

    columns: list[int]
    strays: list[int] = field(default_factory=list)


def find_blocks(evidence: Evidence) -> list[Block]:
    """The blocks among the free columns."""
    runs = _numeric_runs(evidence)
    runs = [run for run in runs if len(run) > 1 or (len(runs) == 1 and len(evidence.free) <= 2)]
    if evidence.scored:
        return [Block(run) for run in runs]
    return [block for run in runs for block in _blocks_of_ranks(evidence, run)]


def _numeric_runs(evidence: Evidence) -> list[list[int]]:
    """Runs of columns that are mostly numbers or empty, less the rows' labels at either end."""
    table = evidence.table
    numbers, words = table.census

    def key(at: int) -> tuple[bool, str]:
        label = words[at] and evidence.headed(at, headings.LABEL)
        return 3 * numbers[at] >= words[at] and not label, table.questions[at]

    runs = []
    inside = [at for at in evidence.free if not is_free_text(table, at)]
    for (numeric, _), members in groupby(inside, key):
        run = list(members) if numeric else []
        for end in (0, -1):
            while run and _is_label(evidence, run[end], run):
                run.pop(end)
        if numbers[run].any():
            runs.append(run)
    return runs


def _is_label(evidence: Evidence, column: int, run: list[int]) -> bool:
    table = evidence.table
    if evidence.headed(column, headings.BACKGROUND):
        # "Time" or "Name" may well be what is ranked.
        return not completes_ranks(evidence, column, run)
    if column != run[0] or len(run) < 3:
        return False
    unnamed = not table.names[column] and any(table.names)
    return unnamed or (counts_rows(evidence, column) and len(table.codes) > len(run))


def counts_rows(evidence: Evidence, column: int) -> bool:
    """Whether a column numbers the rows, from 0 or from 1."""
    cells = evidence.table.vocabulary.value[evidence.table.codes[:, column]]
    return bool(len(cells) > 2 and cells[0] in (0, 1) and (np.diff(cells) == 1).all())


def completes_ranks(evidence: Evidence, column: int, run: list[int]) -> bool:
    """Whether the rows are better rankings with this column than without it."""
    others, sample = [at for at in run if at != column], evidence.table.sample
    if not others or not evidence.table.census[0][column]:
        return False
    with_it, without = (ranks.well_formed(sample[:, part]).sum() for part in (run, others))
    # A name or a time is seldom a number like the others, but "Name" and "Time" are often ranked.
    alike = with_it == len(sample)
    if evidence.scored and not evidence.table.census[1][column]:
        own, rest = (np.nanmax(sample[:, part], initial=0) for part in ([column], others))
        alike = own <= 2 * rest and (column > 0 or not counts_rows(evidence, column))
    return bool(with_it > without or (alike and evidence.words(column) in ("name", "time")))


def _blocks_of_ranks(evidence: Evidence, run: list[int]) -> list[Block]:
    """The run, or else the parts of it that are rankings when the whole is not."""
    values = evidence.table.sample[:, run]
    if codes := ranks.unranked_codes(values, len(run)):
        coded = np.isin(values, codes)
        values = np.where(coded & ~coded.all(axis=0), np.nan, values)
    if len(run) < 3 or ranks.share(ranks.strict(values), values) >= 0.5:
        return [Block(run)]
    parts = _without_odd_ends(values)
    if len(run) <= _MOST_SEARCHED and (windows := ranks.strict_windows(values)):
        left = len(run) - sum(map(len, windows))
        # A few strict columns are no surprise among weak orders, or among many small numbers.
        weak = ranks.share(ranks.well_formed(values), values) >= 0.9
        few_left = left <= min(_MOST_CODED, max(1, len(run) - 3)) and len(values) > 3
        wide = not weak and min(map(len, windows)) > 2 and len(values) > 3
        if few_left or wide or (not left and len(windows) > 1):
            parts = windows
    inside = {run[at] for part in parts for at in part}
    # A part that is one of several is chosen by the user, who thereby leaves the rest out.
    strays = [at for at in run if at not in inside]
    return [Block(run[part.start : part.stop], strays) for part in parts]


def _without_odd_ends(values: Array) -> list[range]:
    """All the columns, or all but those at either end that hold what no rank among them can be."""
    size = values.shape[1]
    beyond = (values > size) | (values < 1) & (values != 0) | (values * 2 % 1 > 0)
    odd = (values > 2 * size).any(axis=0) | (beyond.sum(axis=0) > max(1, len(values) / 2))
    fitting = np.flatnonzero(~odd)
    if len(fitting) > 1:
        rest = values[:, fitting[0] : fitting[-1] + 1]
        within = np.nanmax(rest, initial=0) <= rest.shape[1]
        if within and not ranks.doubt_about_ranks(rest, rest.shape[1]):
            return [range(fitting[0], fitting[-1] + 1)]
    return [range(size)]
