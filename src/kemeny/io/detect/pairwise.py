"""Recognise pairwise data: a matrix whose rows are named as its columns, or winners and losers."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from kemeny.io import headings
from kemeny.io.detect import ranks
from kemeny.io.detect.evidence import Claim, Evidence, Strength
from kemeny.io.detect.games import draw_column, winner_and_loser
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.text import unguard_formula

MATRIX_CORNER = "(wins)"
_TIMES = re.compile("wins|times")
_MATRIX = Remedy("a cell is how often its row beat its column", layout="pairwise")
_HIGH = Remedy("higher is better", best="high")


def claims(evidence: Evidence) -> Iterator[Claim]:
    """A claim if the headings say so, or the user does."""
    stated = evidence.stated("pairwise")
    if not stated and (evidence.hints["layout"] or evidence.selected or evidence.scored):
        return
    table = evidence.table
    pair = [] if evidence.selected else winner_and_loser(evidence)
    if pair and (stated or not draw_column(evidence, pair)):
        yield Claim(Strength.DECLARED, _listing(evidence, pair), partial(_headed, evidence, pair))
    elif stated:
        columns = evidence.selected or sorted({*evidence.free, *evidence.index, *evidence.names})
        yield Claim(Strength.DECLARED, _MATRIX, partial(_stated, evidence, columns))
    elif len(table.codes) == len(table.used) - 1 > 1:
        rows = {name_key(unguard_formula(name)) for name in table.texts(table.used[0])}
        if rows == {name_key(table.names[at]) for at in table.used[1:]}:
            yield Claim(Strength.DECLARED, _MATRIX, partial(_matrix, evidence))


def _listing(evidence: Evidence, columns: list[int]) -> Remedy:
    return Remedy(
        "the first beat the second", layout="pairwise", columns=evidence.table.typed(columns)
    )


def _matrix(evidence: Evidence) -> Plan:
    table = evidence.table
    corner, *columns = table.used
    values = table.sample[:, columns]
    ranked = ranks.strict(values).all() and (np.nanmax(values, axis=1, initial=0) > 2).all()
    # Each jury gives out the same points. Wins would not be alike one way, and not the other.
    across, down = _same_points(values), _same_points(values.T)
    if (ranked or across != down) and table.names[corner] != MATRIX_CORNER:
        judges = Remedy("each row is a judge of the others", layout="ranks" if ranked else "scores")
        if not ranked and down:
            judges = Remedy("each column is a judge of the others", items_in_rows=True)
        cause = "the rows are named as the columns, but each is also a ranking."
        raise Unsettled(cause, judges if ranked or down else judges.then(_HIGH), _MATRIX)
    return Plan("pairwise", columns, names=[corner])


def _same_points(values: Array) -> bool:
    """Whether every row holds the same numbers, and three or more beside 0."""
    ordered = np.sort(np.nan_to_num(values), axis=1)
    return bool((ordered == ordered[0]).all() and np.count_nonzero(np.unique(ordered[0])) > 2)


def _stated(evidence: Evidence, columns: list[int]) -> Plan:
    size = len(evidence.table.codes)
    square = len(columns) in (size, size + 1)
    if len(columns) in (2, 3, 4) and (evidence.worded(columns[1]) or not square):
        if len(columns) == 4:
            return evidence.plan("pairwise", columns, names=[], outcome="scores")
        amounts = evidence.counts is not None or evidence.weights is not None
        counts = {} if amounts or len(columns) == 2 else {"counts": columns[2]}
        return evidence.plan("pairwise", columns[:2], names=[], outcome="first wins", **counts)
    if not square:
        raise KemenyError(
            f"the matrix must be square: it has {size} rows and {len(columns)} columns."
        )
    return Plan("pairwise", columns[-size:], names=columns[:-size])


def _headed(evidence: Evidence, pair: list[int]) -> Plan:
    table, others = evidence.table, evidence.others(pair)
    if draws := draw_column(evidence, pair):
        raise Unsettled(
            f"{table.called(draws[0])} marks draws, which would count as wins.",
            Remedy("they are ties", layout="matches"),
        )
    counts = {}
    if evidence.counts is None and evidence.weights is None:
        counted = [
            at for at in others if evidence.looks_like_weights(at) or evidence.headed(at, _TIMES)
        ]
        if counted:
            counts = {"counts": counted[0]}
        elif len(others) == 1 and _may_count(evidence, others[0]):
            raise evidence.unaccounted(others[0], "may count the wins", _listing(evidence, pair))
    return evidence.plan("pairwise", pair, names=[], outcome="first wins", **counts)


def _may_count(evidence: Evidence, column: int) -> bool:
    named = evidence.table.names[column] and not evidence.headed(column, headings.BACKGROUND)
    return bool(named) and evidence.numeric(column)
