"""Recognise a tournament's cross-table, which has a row and a column for each side."""

from itertools import chain

import numpy as np

from kemeny.io.detect.evidence import Evidence
from kemeny.io.outcomes import SCORELINE
from kemeny.io.plan import Plan
from kemeny.utils.arrays import Array
from kemeny.utils.names import name_key

_MOST_SIDES = 300


def plan(evidence: Evidence) -> Plan | None:
    """The plan, if the cells are scores like 2-1, or points of which each pair shares a total."""
    table = evidence.table
    if not evidence.allows("matches", "pairwise") or evidence.scored:
        return None
    if not (found := square(evidence)):
        return None
    names, columns = found[:1], found[1:]
    cells = table.codes[:, columns]
    played = ~np.eye(len(cells), dtype=bool) & ~table.vocabulary.missing[cells]
    texts = [table.vocabulary.texts[code] for code in cells[played].tolist()]
    if 2 * sum(bool(SCORELINE.fullmatch(text)) for text in texts) > len(texts):
        return Plan("matches", columns, names=names, best="high", outcome="cross-table")
    points = np.where(played, table.vocabulary.value[cells], np.nan)
    if evidence.allows("pairwise") and (evidence.stated("pairwise") or _share_a_total(points)):
        return Plan("pairwise", columns, names=names)
    return None


def square(evidence: Evidence) -> list[int]:
    """The column that names the rows, and then each row's own column; none if there is no such.

    A row's column is known by its name, or else by a diagonal that holds no result.
    """
    table = evidence.table
    if not 3 <= len(table.codes) <= _MOST_SIDES or evidence.hints["items_in_rows"]:
        return []
    worded = (at for at in evidence.free if evidence.worded(at) and table.distinct(at))
    if (names := next(chain(evidence.names, evidence.index, worded), None)) is None:
        return []
    free, size = [at for at in evidence.chosen or evidence.free if at != names], len(table.codes)
    headed = {name_key(table.names[at]): at for at in free}
    rows = [name_key(name) for name in table.texts(names)]
    if len(set(rows)) == size and set(rows) <= set(headed):
        return [names, *(headed[name] for name in rows)]
    for start in range(min(10, len(free) - size + 1)):
        columns = free[start : start + size]
        marks = set(table.codes[np.arange(size), columns].tolist())
        void = not any(any(map(str.isdigit, table.vocabulary.texts[code])) for code in marks)
        if void and len(marks) == 1 and not table.questions[columns[0]]:
            numbered = [table.names[at] for at in columns] == [str(at + 1) for at in range(size)]
            return [names, *columns] if numbered or not any(map(evidence.numeric, columns)) else []
    return []


def _share_a_total(points: Array) -> bool:
    totals = (points + points.T)[~np.isnan(points + points.T)]
    # Ranks that people give each other may add up too, but none of them is below 1.
    return bool(len(totals) > 2 and np.ptp(totals) == 0 and totals[0] and np.nanmin(points) < 1)
