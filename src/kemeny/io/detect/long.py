"""Recognise tables with a row for each judge and item."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from kemeny.io import headings
from kemeny.io.detect import ranks
from kemeny.io.detect.evidence import Claim, Evidence, Strength, refusal
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_VALUE = re.compile(rf"{headings.RANK.pattern}|{headings.SCORE.pattern}|value")
_GIVER = re.compile(rf"{headings.JUDGE.pattern}|from\b.*|instance|problem|tournament")
_OCCASION = re.compile("seed|fold|run|trial|round|week|season")
_RECEIVER = re.compile(rf"{headings.ENTRANT.pattern}|to\b.*")
_TIME = re.compile(f"date|time|timestamp|year|{_OCCASION.pattern}")
_MOST_KEYS = 12


def claims(evidence: Evidence) -> Iterator[Claim]:
    """Claims for columns of judge, item and value: by their headings, or else by their cells."""
    stated, columns = evidence.stated("long"), evidence.selected
    if not evidence.allows("long") or (not stated and len(evidence.free) > 100):
        return
    if stated and columns:
        if len(columns) < 3:
            raise KemenyError(f"the long layout needs {spell(columns='JUDGE,ITEM,VALUE')}.")
        yield _claim(evidence, Strength.DECLARED, columns)
        return
    free = columns or [at for at in evidence.free if evidence.table.codes[:, at].any()]
    roles = [
        [at for at in free if evidence.headed(at, pattern)]
        for pattern in (headings.JUDGE, headings.ITEM, _VALUE)
    ]
    if all(len(one) == 1 for one in roles) and len(columns) in (0, 3):
        judge, item, value = (one[0] for one in roles)
        if (stated or not evidence.table.distinct(judge)) and evidence.numeric(value):
            yield _claim(evidence, Strength.DECLARED, [judge, item, value])
            return
    found = _by_cells(evidence, free)
    if found and len(columns) > 3 and evidence.headed(columns[-1], _VALUE):
        found = [(columns, False)]  # None of the user's columns is to be dropped.
    certain = [one for one, sure in found if sure]
    if len(certain) == 1:
        yield _claim(evidence, Strength.EVIDENT, certain[0])
    elif stated and len(free) == 3 and evidence.numeric(free[2]):
        swapped = _fit(evidence, free[1], free[0]) > _fit(evidence, free[0], free[1])
        yield _claim(evidence, Strength.DECLARED, [free[1], free[0], free[2]] if swapped else free)
    elif found or stated:
        remedies = [_remedy(evidence, one) for one in (certain or [one for one, _ in found])[:4]]
        cause = "each row seems to hold one judge's number for one item, but in which columns?"
        if not found:
            cause = f"the long layout needs three columns: {spell(columns='JUDGE,ITEM,VALUE')}."
        yield Claim(Strength.POSSIBLE, Remedy(""), refusal(cause, *remedies))


def _claim(evidence: Evidence, strength: Strength, columns: list[int]) -> Claim:
    return Claim(strength, _remedy(evidence, columns), partial(_settle, evidence, columns))


def _remedy(evidence: Evidence, columns: list[int]) -> Remedy:
    names = [listing([evidence.table.heading(at)]) for at in columns]
    meaning = f"each {' and '.join(names[:-2])} ranks the {names[-2]} by {names[-1]}"
    return Remedy(meaning, layout="long", columns=evidence.table.typed(columns))


def _fit(evidence: Evidence, judge: int, item: int) -> int:
    """How many of the two headings suit these roles."""
    return evidence.headed(judge, _GIVER) + evidence.headed(item, _RECEIVER)


def _by_cells(evidence: Evidence, free: list[int]) -> list[tuple[list[int], bool]]:
    """Judge, item and value where each pair of the first two is on one row; and if it is sure."""
    head = evidence.table.head
    numeric = [at for at in free if evidence.numeric(at)]
    values = [at for at in numeric if evidence.headed(at, _VALUE)]
    measures = [
        at
        for at in numeric[::-1]
        if evidence.words(at) == "time"
        or not (evidence.headed(at, headings.BACKGROUND) or evidence.headed(at, _OCCASION))
    ]
    # Many measures are a wide table's items, unless other columns name judges and items.
    keyed = all(
        any(evidence.worded(at) and evidence.headed(at, pattern) for at in free)
        for pattern in (headings.JUDGE, headings.ITEM)
    )
    values = values or measures * (len(measures) <= 3 or keyed)
    # Where each row has an entrant of its own, the table is a leaderboard.
    entrants = (at for at in free if evidence.worded(at) and evidence.headed(at, headings.ITEM))
    if not values or (not evidence.stated("long") and any(map(evidence.table.distinct, entrants))):
        return []
    keys = [
        at
        for at in free
        if (evidence.worded(at) or any(evidence.headed(at, one) for one in _KEYS))
        and head[:, at].all()
        and 1 < len(np.unique(head[:, at])) <= 0.75 * len(head)
    ][:_MOST_KEYS]
    choices: list[list[int]] = []
    # Some rows may have been entered twice, which reading them will then point out.
    for size, least in ((2, 1), (3, 1), (2, 0.9), (3, 0.9)):
        choices = choices or [
            [*(at for at in one if at != item), item]
            for one in combinations(keys, size)
            if (least == 1 or any(evidence.headed(at, _RECEIVER) for at in one))
            and _groups(head[:, one]).max() + 1 >= least * len(head)
            for item in (one[::-1] if size == 2 else one)
        ]
    found = []
    for columns in [one for one in choices if not evidence.headed(one[-1], _TIME)][:40]:
        fit = _fit(evidence, *columns[-2:])
        for value in [at for at in values if at not in columns][:3]:
            if any(
                _groups(head[:, [at, value]]).max() == _groups(head[:, [at]]).max()
                for at in columns[-2:]
            ) and not evidence.headed(value, _VALUE):
                continue  # It only describes the judge, or the item.
            ranked = _ranked_within(evidence, columns[:-1], value)
            sure = ranked and evidence.headed(value, headings.RANK) and len(columns) == 2
            found.append((fit + 2 * ranked, [*columns, value], sure))
    best = max((score for score, _, _ in found), default=0)
    return [(columns, sure) for score, columns, sure in found if score == best]


_KEYS = (headings.BACKGROUND, _OCCASION, _GIVER, _RECEIVER)


def _groups(cells: Array) -> Array:
    """One number for each distinct row."""
    group = np.zeros(len(cells), np.int64)
    for column in cells.T:
        group = np.unique(group * (int(column.max()) + 1) + column, return_inverse=True)[1]
    return group


def _unique(cells: Array) -> bool:
    return bool(_groups(cells).max() + 1 == len(cells))


def _ranked_within(evidence: Evidence, judge: list[int], value: int) -> bool:
    """Whether nearly every judge's numbers count from 1 to k."""
    head = evidence.table.head
    numbers, group = evidence.table.vocabulary.value[head[:, value]], _groups(head[:, judge])
    order = np.lexsort((numbers, group))
    places = np.arange(len(order)) - group[order].searchsorted(group[order]) + 1
    given = ~np.isnan(numbers[order])
    return bool(given.any() and (numbers[order] == places)[given].mean() >= 0.9)


def _settle(evidence: Evidence, columns: list[int]) -> Plan:
    table, value = evidence.table, columns[-1]
    evidence.require_no_weights(columns, _remedy(evidence, columns))
    if further := _further_judges(evidence, columns):
        if further[0][0] not in evidence.aside:
            remedies = (_remedy(evidence, one) for one in further[:3])
            raise Unsettled("some judges seem to give several rankings.", *remedies)
        columns = further[0]
    downward = headings.runs_downward(table.names[value])
    if evidence.scored or (evidence.headed(value, headings.SCORE) and not downward):
        return evidence.plan("long", columns, names=[], best=evidence.hints["best"] or "high")
    values = table.values([value])
    doubt = ranks.doubt_about_ranks(values, None)
    if doubt is None and not evidence.headed(value, headings.RANK):
        doubt = _doubt_by_judge(evidence, columns)
    if downward and (doubt or evidence.headed(value, headings.SCORE)):
        raise Unsettled(
            f"{table.called(value)} may be a measure of which less is better.",
            *(Remedy(f"{best}er is better", best=best) for best in ("low", "high")),
        )
    if doubt:
        cell = table.text(doubt.row, value)
        code = [Remedy(f"{cell} means unranked", missing=[cell])] * bool(
            re.fullmatch(r"0|-\d+", cell)
        )
        directions = [Remedy(f"{best}er is better", best=best) for best in ("high", "low")]
        ranked = evidence.headed(value, headings.RANK)
        raise Unsettled(
            f"{table.place(doubt.row, value)}: {cell} does not look like a rank.",
            *([*code, directions[1]] if ranked else directions),
        )
    return evidence.plan("long", columns, names=[])


def _further_judges(evidence: Evidence, columns: list[int]) -> list[list[int]]:
    """The columns with one more, such as a year or a query, that parts a judge's rankings."""
    head, (*judge, item, value) = evidence.table.head, columns
    extra = [at for at in (*evidence.aside, *evidence.others(columns)) if at not in columns]
    extra = [at for at in extra[:_MOST_KEYS] if len(np.unique(head[:, at])) <= len(head) / 2]
    if _unique(head[:, columns[:-1]]):
        # Contests with different candidates: each has its own first place.
        if evidence.selected or evidence.scored or _ranked_within(evidence, judge, value):
            return []
        parting = (
            at
            for at in extra
            if _groups(head[:, [at, item]]).max() == _groups(head[:, [item]]).max()
        )
        return [[at, *columns] for at in parting if _ranked_within(evidence, [at, *judge], value)]
    if evidence.hints["repeats"] != "error":
        return []
    extra = [at for at in extra if _unique(head[:, [at, *columns[:-1]]])]
    further = [[at, *columns] for at in extra]
    # The column that was taken for the items may be part of the judge.
    either = further + [[*judge, item, at, value] for at in extra]
    return [one for one in either if _ranked_within(evidence, one[:-2], value)] or further


def _doubt_by_judge(evidence: Evidence, columns: list[int]) -> ranks.Doubt | None:
    """Why the top rows' numbers, laid out as judges × items, are not ranks."""
    table = evidence.table
    judge, item = _groups(table.head[:, columns[:-2]]), _groups(table.head[:, columns[-2:-1]])
    values = np.full((judge.max() + 1, item.max() + 1), np.nan)
    values[judge, item] = table.vocabulary.value[table.head[:, columns[-1]]]
    doubt = ranks.doubt_about_ranks(values, len(np.unique(table.codes[:, columns[-2]])))
    if doubt is None:
        return None
    return doubt._replace(row=int(((judge == doubt.row) & (item == doubt.column)).argmax()))
