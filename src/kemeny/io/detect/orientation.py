"""Whether a table of numbers has its judges in rows or in columns."""

import re
import warnings

import numpy as np

from kemeny.io import headings
from kemeny.io.detect import ranks
from kemeny.io.detect.evidence import Evidence, choosing
from kemeny.io.outcomes import side_words
from kemeny.io.plan import Remedy, Unsettled
from kemeny.utils.errors import KemenyWarning
from kemeny.utils.spelling import spell

ITEMS_IN_ROWS = Remedy("each row is an item", items_in_rows=True)
_ROW_RANK = re.compile("rank(ing)?")
_JUDGES_IN_ROWS = "each row is a judge"


def require_judges_in_rows(evidence: Evidence, columns: list[int]) -> None:
    """Refuse to take rows for judges where the headings or the ranks say that they are items."""
    if evidence.names:
        return
    table, labels = evidence.table, _labels(evidence, columns)
    turned = not evidence.scored and _columns_are_rankings(evidence, columns, labels)
    # Teams and countries also judge, but are more likely the items if they outnumber the scores.
    tall = evidence.scored and len(table.codes) > len(columns)
    if named := [
        at for at in labels if evidence.headed(at, headings.ENTRANT if tall else headings.ITEM)
    ]:
        cause, labels = f"{table.called(named[0])} seems to name items.", named
    elif len(columns) > 1 and all(evidence.headed(at, headings.NUMBERED_JUDGE) for at in columns):
        cause = f"{table.called(columns[0])} and those after it seem to be judges."
    elif evidence.scored and not evidence.selected and (place := _standings(evidence, labels)):
        cause = f"{table.called(place[0])} seems to rank the rows, which would then be items."
    elif turned:
        cause = "the columns are better rankings than the rows."
    else:
        return
    if not labels and evidence.selected:
        return
    if named and evidence.selected and not evidence.headed(named[0], headings.ITEM):
        message = f"Each row is taken for a judge. If {table.called(named[0])} names the items, "
        warnings.warn(f"{message}pass {spell(items_in_rows=True)}.", KemenyWarning, stacklevel=2)
        return
    rows = choosing(columns, _JUDGES_IN_ROWS)
    if labels:
        rows = Remedy(_JUDGES_IN_ROWS, names=table.typed(labels[:1]))
    values = table.sample[:, columns]
    fits = evidence.scored or ranks.share(ranks.well_formed(values), values) > 0.9
    raise Unsettled(cause, ITEMS_IN_ROWS, *[rows] * (fits and not (turned and named)))


def require_not_stacked(evidence: Evidence, columns: list[int]) -> None:
    """Refuse rows that are each about an item that recurs: the columns are only its measures."""
    named = any(map(evidence.worded, _labels(evidence, columns)))
    if named or evidence.names or evidence.selected:
        return
    for at in evidence.others(columns):
        if evidence.headed(at, headings.ITEM if evidence.worded(at) else _ROW_RANK):
            raise Unsettled(
                f"{evidence.table.called(at)} suggests a row for each judge and item. If so, "
                f"pass {spell(layout='long', columns='JUDGE,ITEM,VALUE')}."
            )


def numeric_remedies(evidence: Evidence, columns: list[int]) -> list[Remedy]:
    """The ways to read a block of numbers that are not evidently ranks."""
    table = evidence.table
    game = len(columns) == 2 and side_words(table, columns) and len(evidence.free) > 3
    if game or any(evidence.headed(at, headings.OUTCOME) for at in columns):
        return []
    remedies = score_remedies(evidence)
    if not ranks.doubt_about_ranks(table.sample[:, columns], None):
        values = table.sample[:, columns]
        if not (np.nan_to_num(values) * 2 % 1).any() and np.nanmin(values, initial=2) == 1:
            remedies.append(Remedy("they are ranks all the same", layout="ranks"))
    labels = [at for at in _labels(evidence, columns) if evidence.worded(at)]
    if evidence.names or not labels or any(_names_judges(evidence, at) for at in labels):
        return remedies
    if _standings(evidence, labels):
        return [ITEMS_IN_ROWS]
    judges = [Remedy(_JUDGES_IN_ROWS).then(remedy) for remedy in remedies]
    return [ITEMS_IN_ROWS, *judges]


def score_remedies(evidence: Evidence) -> list[Remedy]:
    """To say that the numbers are scores, and which way they run."""
    layout = {} if evidence.hints["items_in_rows"] else {"layout": "scores"}
    return [Remedy(f"{best}er is better", **layout, best=best) for best in ("high", "low")]


def _labels(evidence: Evidence, columns: list[int]) -> list[int]:
    """The other columns that give (nearly) each row a name of its own."""
    table = evidence.table
    others = [at for at in evidence.others(columns) if evidence.worded(at) or at == 0]
    most = 0.8 * len(table.head)
    found = [at for at in others if len(set(table.head[:, at].tolist()) - {0}) >= max(2, most)]
    return [*evidence.index, *found]


def _standings(evidence: Evidence, labels: list[int]) -> list[int]:
    """The first column of ranks that rise down named rows, as in a league table, if any."""
    sample = evidence.table.sample
    ranked = [at for at in evidence.free[:5] if "rank" in evidence.words(at) and labels]
    rising = (at for at in ranked if sample[0, at] == 1 and (np.diff(sample[:, at]) > 0).any())
    return [at for at in rising if len(sample) > 2 and not (np.diff(sample[:, at]) < 0).any()][:1]


def _names_judges(evidence: Evidence, column: int) -> bool:
    names = map(headings.words, evidence.table.words(column)[:5] or [""])
    return evidence.headed(column, headings.JUDGE) or all(
        map(headings.NUMBERED_JUDGE.fullmatch, names)
    )


def _columns_are_rankings(evidence: Evidence, columns: list[int], labels: list[int]) -> bool:
    table = evidence.table
    if len(table.codes) < 2 or len(columns) < 2 or table.questions[columns[0]]:
        return False
    # A column with many more rows than ranks is well formed whatever it holds.
    if np.nanmax(table.sample[:, columns], initial=0) < len(table.codes) / 10:
        return False
    rows = table.vocabulary.value[table.codes[:, columns]]
    formed, formed_down = (ranks.share(ranks.well_formed(one), one) for one in (rows, rows.T))
    strict, strict_down = (ranks.share(ranks.strict(one), one) for one in (rows, rows.T))
    if formed_down < 0.9 or (formed == 1 and strict == 1):
        return False
    if all(_names_judges(evidence, at) or not evidence.worded(at) for at in labels):
        unlike = formed < 0.5 or (strict < 0.5 and len(columns) > len(rows))
        return strict_down > 0.9 and unlike and len(rows) > 2
    if formed == 1:
        return strict_down > max(0.9, strict)
    # Many ties make a column well formed by chance, unless its ranks run to near the last row.
    deep = np.nanmedian(np.nanmax(rows, axis=0, initial=0)) >= 0.6 * len(rows)
    return strict_down > max(0.5, strict) or bool(deep and formed < 0.7 and len(rows) > 2)
