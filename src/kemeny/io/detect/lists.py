"""Plan a table with a list of names down each column, best first."""

import re

import numpy as np

from kemeny.io import headings
from kemeny.io.detect import sharing
from kemeny.io.detect.blocks import counts_rows
from kemeny.io.detect.evidence import Evidence, choosing
from kemeny.io.detect.headers import NO_HEADER
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

COUNTED = Remedy("they count the judges", counts="header")
_CODE = re.compile(r"[A-Z][A-Z\d.-]*(orf0)?")
_COUNT = re.compile(r"(\d{1,15}) ?(voters?|votes?|ballots?|judges?|people|[x×])?", re.IGNORECASE)


def plan(evidence: Evidence) -> Plan:
    """The plan, given that each column is a list."""
    table = evidence.table
    columns = evidence.chosen
    if not evidence.selected:
        filled = [at for at in evidence.free if table.census[0][at] + table.census[1][at]]
        columns = [at for at in filled if table.census[1][at]] or filled
        columns = [
            at
            for at in columns
            if not evidence.headed(at, headings.BACKGROUND)
            and not (at == filled[0] and len(filled) > 1 and _holds_places(evidence, at))
        ]
        # A list names nothing twice, and a column that does and shares no name is something else.
        shared = sharing.sharing_groups(evidence, columns)
        columns = [
            at for at in columns if at in shared or not shared or not _is_remark(evidence, at)
        ]
    if not columns:
        raise KemenyError(f"no column is left for the judges. Name them with {spell('columns')}.")
    for at in [] if evidence.selected else evidence.others(columns):
        ranked = evidence.numeric(at) and evidence.headed(at, headings.RANK)
        if ranked and not (np.diff(table.sample[:, at]) > 0).all():
            raise Unsettled(
                f"{table.called(at)} does not count down the rows, which must be in order.",
                choosing(columns, "it has no bearing"),
            )
    repeated = _counts(evidence, columns)
    if not repeated:
        _require_header(evidence, columns)
    return evidence.plan("orders", columns, items_in_rows=True, names=[], repeated=repeated)


def headed_by_counts(evidence: Evidence, columns: list[int]) -> bool:
    """Whether the headings may say how many gave each list, as in a preference schedule."""
    found = [_COUNT.fullmatch(evidence.table.names[at]) for at in columns]
    numbers = np.array([int(match[1]) for match in found if match])
    if len(numbers) < max(2, len(columns)):
        return False
    # Judges may be numbered in turn or by year, and positions from 0 or 1.
    years = ((numbers > 1900) & (numbers < 2100)).all()
    counting = (np.diff(np.sort(numbers)) == 1).all() and not 1 < numbers.min() < 100
    return _says_voters(evidence, columns) or not (years or counting)


def _says_voters(evidence: Evidence, columns: list[int]) -> bool:
    worded = not any(evidence.table.names[at].isdecimal() for at in columns)
    return worded or evidence.headed(0, headings.WEIGHT)


def _counts(evidence: Evidence, columns: list[int]) -> list[int] | None:
    """The counts in the header, if the user says that they are there."""
    names = [evidence.table.names[at] for at in columns]
    if evidence.counts_in_header:
        found = [int(match[1]) for match in map(_COUNT.fullmatch, names) if match]
        if len(found) < len(names):
            raise KemenyError(f"the headings {listing(names)} are not all counts.")
        return found
    if not evidence.selected and headed_by_counts(evidence, columns):
        cause = f"the headings {listing(names, 4)} may count the judges."
        remedies = COUNTED, choosing(columns, "they only name the judges")
        if _says_voters(evidence, columns):
            raise Unsettled(cause, *remedies)
        evidence.suspect(cause, *remedies)
    return None


def _require_header(evidence: Evidence, columns: list[int]) -> None:
    """A judge's name is not on the others' lists, but the top of a list mostly is."""
    table = evidence.table
    keys = [name_key(table.names[at]) for at in columns]
    if not all(keys):
        return
    listed = {name_key(table.vocabulary.texts[code]) for code in np.unique(table.codes[:, columns])}
    among = [at for at, key in zip(columns, keys, strict=True) if key in listed]
    # Judges numbered from 1 may rank numbered items, and no list has its top twice.
    own = (name_key(table.names[at]) in map(name_key, table.texts(at)) for at in among)
    if any(own) or all(headings.position(key) for key in keys):
        return
    remedies = NO_HEADER, choosing(columns, "the headings name the judges")
    if among:
        cause = f"{listing([table.names[at] for at in among], 3)} is both a heading and an item."
        if not evidence.selected:
            raise Unsettled(cause, *remedies)
        evidence.suspect(cause, *remedies)
    elif not evidence.selected and _headed_like_cells(evidence, columns):
        names = listing([table.names[at] for at in columns], 3)
        evidence.suspect(f"the headings {names} look like the names below them.", *remedies)


def _headed_like_cells(evidence: Evidence, columns: list[int]) -> bool:
    """Whether the headings are codes of the cells' kind, as genes' symbols and ids are."""
    table = evidence.table
    top = [table.names[at] for at in columns]
    cells = [table.text(row, at) for at in columns[:50] for row in range(min(20, len(table.codes)))]
    if len(columns) < len(table.used):
        return False

    def stems(names: list[str]) -> set[str]:
        return {re.sub(r"\d+", "0", name) for name in names if name}

    if stems(top) <= stems(cells):
        return True
    return len(stems(top)) > 1 and all(_CODE.fullmatch(name) for name in stems(top + cells))


def _is_remark(evidence: Evidence, column: int) -> bool:
    cells = evidence.table.head[:, [column]].T
    return sharing.repeat_rate(cells) > 0.2 or sharing.holds_answers(evidence, column)


def _holds_places(evidence: Evidence, column: int) -> bool:
    return evidence.headed(column, headings.RANK) or counts_rows(evidence, column)
