"""Plan a table with a column for each judge: a leaderboard, unless it holds lists."""

import numpy as np

from kemeny.io import headings
from kemeny.io.detect import lists, ranks
from kemeny.io.detect.blocks import counts_rows
from kemeny.io.detect.board_columns import judge_columns, name_column
from kemeny.io.detect.evidence import Evidence, choosing
from kemeny.io.detect.orientation import score_remedies
from kemeny.io.directions import opposite_judges
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.io.table import unranked_remedy
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, number

_LISTS = Remedy("each column lists names, best first", layout="orders")


def applies(evidence: Evidence) -> bool:
    """Whether the user says that judges are columns, if only by naming some that way."""
    hints, table = evidence.hints, evidence.table
    if not evidence.allows("ranks", "scores", "orders"):
        return False
    if hints["items_in_rows"] or hints["lower_is_better"] is None:
        return bool(hints["items_in_rows"])
    try:
        return all(map(evidence.numeric, table.select(hints["lower_is_better"], "")))
    except KemenyError:
        return False


def plan(evidence: Evidence) -> Plan:
    """The plan, given that each judge is a column."""
    if evidence.stated("orders") and evidence.weights is None and evidence.counts is None:
        return lists.plan(evidence)
    if evidence.weights is not None or evidence.hints["counts"] is not None:
        raise KemenyError(
            "where each column is a judge, none can hold weights or counts. Weigh the judges by "
            f"name, as in {spell(judge_weights='Maths=2,Law=0.5')}."
        )
    table = evidence.table
    numeric = any(evidence.numeric(at) and not counts_rows(evidence, at) for at in evidence.free)
    if not numeric and sum(map(evidence.worded, evidence.chosen or evidence.free)) > 1:
        raise Unsettled("the columns hold names, and not ranks or scores.", _LISTS)
    names = evidence.names or evidence.index or [name_column(evidence)]
    columns = [at for at in evidence.chosen if at not in names]
    if not evidence.selected:
        columns = judge_columns(evidence, names)
    if not columns:
        raise KemenyError(f"no column is left for the judges. Name them with {spell('columns')}.")
    require_size(len(columns), len(table.codes))
    lower = table.select(evidence.hints["lower_is_better"], "lower_is_better")
    if strays := [at for at in lower if at not in columns]:
        raise KemenyError(f"{spell('lower_is_better')}: {table.called(strays[0])} is no judge.")
    if not evidence.scored:
        _require_ranks(evidence, columns)
        return evidence.plan("ranks", columns, items_in_rows=True, names=names)
    best = evidence.hints["best"] or "high"
    return evidence.plan(
        "scores", columns, items_in_rows=True, names=names, best=best, lower_is_better=lower
    )


def _require_ranks(evidence: Evidence, columns: list[int]) -> None:
    table = evidence.table
    values = table.values(columns).T
    headed = all("rank" in evidence.words(at) for at in columns)
    most = None if evidence.stated("ranks") or headed else len(table.codes)
    if doubt := ranks.doubt_about_ranks(values, most):
        remedies = _directions(evidence, columns, values)
        if codes := ranks.unranked_codes(values, len(table.codes)):
            remedies = (
                unranked_remedy([number(code) for code in codes]) + score_remedies(evidence)[-1:]
            )
        ranked = [at for at, fits in zip(columns, ranks.well_formed(values), strict=True) if fits]
        if len(columns) > len(ranked) > len(columns) / 2:
            remedies = [choosing(ranked, "only these columns, which hold ranks, are judges")]
        at, row = columns[doubt.row], doubt.column
        raise Unsettled(f"{table.place(row, at)}: {table.text(row, at)} {doubt.why}.", *remedies)


def _directions(evidence: Evidence, columns: list[int], values: Array) -> list[Remedy]:
    """The ways in which the scores may run: as the headings say, or as the judges agree."""
    table = evidence.table
    labels = [table.heading(at) for at in columns]
    headed = [at for at in columns if headings.runs_downward(table.names[at])]
    opposite = [columns[at] for at in opposite_judges(values, labels)]
    if len(headed) == len(columns):
        return score_remedies(evidence)[-1:]
    if headed:
        choices, plain = [headed, sorted({*headed, *opposite})], False
    else:
        rest = [at for at in columns if at not in opposite]
        choices, plain = [opposite, rest] * bool(opposite), True
    remedies = [
        Remedy(
            f"lower is better for {listing(map(table.heading, lower))} alone",
            best="high",
            lower_is_better=table.typed(lower),
        )
        for lower in choices
    ]
    return _on_one_scale(evidence, columns, values) + remedies + score_remedies(evidence) * plain


def _on_one_scale(evidence: Evidence, columns: list[int], values: Array) -> list[Remedy]:
    """To leave out a few columns, like salaries, whose numbers dwarf those of most."""
    sizes = np.nanmax(np.abs(values), axis=1, initial=0)
    usual = np.sort(sizes)[(len(sizes) - 1) // 2]
    large = [at for at, size in zip(columns, sizes, strict=True) if size > 200 * usual]
    if not large or len(columns) - len(large) < 2:
        return []
    meaning = f"{listing(map(evidence.table.heading, large))} can be left out"
    return [choosing([at for at in columns if at not in large], meaning)]
