"""Which columns hold the same names, and which way their lists run."""

import re
from itertools import groupby, pairwise

import numpy as np

from kemeny.io import headings
from kemeny.io.detect.evidence import Evidence
from kemeny.utils.arrays import Array
from kemeny.utils.names import name_key

# Answers that many questions share, and that are no names of items.
_ANSWER = re.compile(
    r"(\w+ )?((dis)?agree|(dis)?satisfied|(un)?important|(un)?likely|good|poor|(un)?favou?rabl[ey])"
    r"|neutral|neither .*|yes|no|true|false|always|often|sometimes|rarely|never"
    r"|top|middle|bottom|best|worst|high|medium|low|(most|least) (preferred|favou?rite)"
)
MUCH = 0.3
_LONG_LIST = 6
_VERY_LONG_LIST = 100


def holds_answers(evidence: Evidence, column: int) -> bool:
    """Whether a column's words are those of a scale, or yes and no."""
    words = evidence.table.words(column)[:20]
    return 2 * sum(bool(_ANSWER.fullmatch(name_key(word))) for word in words) > len(words)


def sharing_groups(evidence: Evidence, columns: list[int]) -> dict[int, int]:
    """For each column that shares a name with another, the first column of all those so linked."""
    head = evidence.table.head
    leader = {at: at for at in columns}

    def lead(at: int) -> int:
        while leader[at] != at:
            leader[at] = leader[leader[at]]
            at = leader[at]
        return at

    holder: dict[int, int] = {}
    linked = set()
    for at, cells in zip(columns, head[:, columns].T.tolist(), strict=True):
        for other in {holder.setdefault(code, at) for code in cells if code} - {at}:
            first, second = sorted((lead(other), lead(at)))
            leader[second] = first
            linked |= {other, at}
    return {at: lead(at) for at in columns if at in linked}


def overlap(evidence: Evidence, pair: list[int]) -> float:
    """The share of one column's names that the other has too, for the column with fewer."""
    first, second = (set(evidence.table.head[:, at].tolist()) - {0} for at in pair)
    return len(first & second) / max(1, min(len(first), len(second)))


def sharing_runs(evidence: Evidence, columns: list[int]) -> list[list[int]]:
    """Runs of neighbouring columns that draw on one stock of names."""
    group = sharing_groups(evidence, columns)
    filled = dict(zip(columns, (evidence.table.head[:, columns] != 0).sum(axis=0), strict=True))
    ends = {leader: at for at, leader in group.items()}
    for before, at in pairwise(columns):
        if at not in group and before in group:
            # Long lists have places where no name recurs, and the longest list ends alone.
            leader = group[before]
            within = at < ends[leader] and ends[leader] - leader >= _LONG_LIST
            tail = filled[at] <= filled[before] < filled[leader] or not filled[at]
            if within or tail:
                group[at] = leader
    runs = [list(run) for leader, run in groupby(columns, group.get) if leader is not None]
    runs = [run for run in runs if len(run) > 1]
    if len(runs) > 2 and len(columns) > _VERY_LONG_LIST:
        # Very long lists of rare names have few links. All but their labels belongs to them.
        return [columns[columns.index(min(group)) :]]
    return runs


def spread_series(evidence: Evidence, columns: list[int]) -> list[list[int]]:
    """Columns like wish_1, wish_2 and wish_3 with others between, if their rows are lists."""
    table, series = evidence.table, dict[str, list[int]]()
    for at in columns:
        if not table.questions[at] and not holds_answers(evidence, at):
            series.setdefault(re.sub(r"\d+$", "#", evidence.words(at)), []).append(at)
    return [
        run
        for stem, run in series.items()
        if len(run) > 2
        and stem.endswith("#")
        and (np.diff(run) > 1).all()
        and overlap(evidence, run[:2]) >= MUCH
        and repeat_rate(table.head[:, run]) < min(0.1, repeat_rate(table.head[:, run].T))
    ]


def extends(evidence: Evidence, columns: list[int], further: int) -> bool:
    """Whether a column has the names of these orders, but seldom one that its row has already."""
    head = evidence.table.head
    if evidence.headed(further, headings.LABEL) or evidence.headed(further, headings.JUDGE):
        return False
    rows = head[:, further] != 0
    own, orders = head[rows, further], head[rows][:, columns]
    if not len(own) or evidence.numeric(further):
        return False
    again = (orders == own[:, None]).any(axis=1)
    return bool(np.isin(own, head[:, columns]).mean() >= MUCH and again.mean() <= 0.1)


def lists_side_by_side(evidence: Evidence, columns: list[int]) -> list[int]:
    """The columns that share names but repeat none, wherever they stand."""
    head = evidence.table.head
    lists = [at for at in columns[:_VERY_LONG_LIST] if not repeat_rate(head[:, [at]].T)]
    return list(sharing_groups(evidence, lists)) if len(head) > 2 else []


def repeat_rate(lists: Array) -> float:
    """The share of names that their row has had before. Code 0 is no name."""
    ordered = np.sort(lists, axis=1)
    again = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != 0)
    return float(again.sum() / max(1, (ordered[:, 1:] != 0).sum()))


def has_gaps(lists: Array) -> bool:
    """Whether some row goes on after an empty cell."""
    return bool(((lists[:, :-1] == 0) & (lists[:, 1:] != 0)).any())
