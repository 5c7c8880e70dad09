"""Recognise ranks or scores with a row for each judge and a column for each item."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from kemeny.io import headings
from kemeny.io.detect import crosstable, ranks, surveys
from kemeny.io.detect.blocks import Block, completes_ranks, counts_rows, find_blocks
from kemeny.io.detect.board_columns import describing
from kemeny.io.detect.evidence import Claim, Evidence, Strength, choosing
from kemeny.io.detect.orientation import (
    ITEMS_IN_ROWS,
    numeric_remedies,
    require_judges_in_rows,
    require_not_stacked,
)
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.io.table import unranked_remedy
from kemeny.utils.arrays import Array
from kemeny.utils.limits import require_size
from kemeny.utils.text import listing, number

_SCORES = re.compile(r"\b(scores?|ratings?|points)\b")
_RATE = re.compile(r"\b(rate|satisfied|agree)\b")
_BEARING = (headings.RANK, headings.SCORE, headings.DRAW, headings.WINNER)


def claims(evidence: Evidence) -> Iterator[Claim]:
    """A claim for each block of numbers."""
    table, chosen = evidence.table, evidence.chosen
    if not evidence.allows("ranks", "scores"):
        return
    if evidence.selected:
        numbers, words = (counts[chosen].sum() for counts in table.census)
        if chosen and (numbers >= words or evidence.scored or evidence.stated("ranks")):
            yield Claim(Strength.LIKELY, Remedy(""), partial(_settle, evidence, Block(chosen)))
        return
    blocks = find_blocks(evidence)
    numeric = [at for at in evidence.free if evidence.numeric(at)]
    if not blocks and len(numeric) > 1:
        # Words among the numbers have cut the block to pieces. Settling it will name them.
        whole = Block([at for at in evidence.free if numeric[0] <= at <= numeric[-1]])
        if 3 * len(numeric) >= 2 * len(whole.columns) and not evidence.scored:
            yield Claim(Strength.POSSIBLE, Remedy(""), partial(_settle, evidence, whole))
    for block in blocks:
        remedy = evidence.question(block.columns)
        yield Claim(_strength(evidence, block), remedy, partial(_settle, evidence, block))


def _strength(evidence: Evidence, block: Block) -> Strength:
    columns = block.columns
    values = evidence.table.sample[:, columns]
    if evidence.scored:
        return Strength.EVIDENT if len(columns) > 2 else Strength.LIKELY
    if ranks.are_ticks(values):
        return Strength.POSSIBLE
    if codes := ranks.unranked_codes(values, len(columns)):
        values = np.where(np.isin(values, codes), np.nan, values)
    if ranks.doubt_about_ranks(values, len(columns)):
        # Ranks with a few slips in them are still the question that the user came for.
        mostly = len(columns) > 2 and ranks.share(ranks.strict(values), values) >= 0.5
        return Strength.EVIDENT if mostly else Strength.POSSIBLE
    if not ranks.orders_anything(values):
        return Strength.LIKELY
    strict = ranks.share(ranks.strict(values), values) >= 0.8
    return Strength.EVIDENT if len(columns) > 2 or strict else Strength.LIKELY


def _settle(evidence: Evidence, block: Block) -> Plan:
    table, columns = evidence.table, block.columns
    require_size(len(table.codes), len(columns))
    guessed = evidence.hints["layout"] is None and not evidence.scored
    if guessed:
        _require_no_other_meaning(evidence, columns)
    require_judges_in_rows(evidence, columns)
    if not evidence.selected:
        _account_for_columns(evidence, block)
    if evidence.scored:
        return evidence.plan("scores", columns, best=evidence.hints["best"] or "high")
    _require_ranks(evidence, columns, guessed)
    if not evidence.selected and guessed:
        _require_no_rival(evidence, columns)
    return evidence.plan("ranks", columns)


def _require_no_other_meaning(evidence: Evidence, columns: list[int]) -> None:
    """Refuse what would pass for ranks, if it is worded or filled in as something else."""
    table = evidence.table
    names = listing(map(table.heading, columns), 3)
    places = (headings.position(table.names[at]) for at in columns)
    if all(places) and any(headings.position(table.names[at]) == 1 for at in columns):
        ranked = not ranks.doubt_about_ranks(table.sample[:, columns], len(columns))
        if _count_places(table.sample[:, columns]):
            raise Unsettled(
                f"{names} seem to count how often each item got each place. A consensus needs "
                "each judge's own ranking."
            )
        raise Unsettled(
            f"the headers {names} name positions, but the cells are numbers.",
            choosing(columns, "the cells are the items' numbers", layout="orders"),
            *[choosing(columns, "the cells are ranks", layout="ranks")] * ranked,
        )
    said = [headings.words(" ".join(table.titles[at])) for at in columns]
    sample = table.sample[:, columns]
    # People also say "rate" for "rank", but ratings have ties.
    rated = bool(table.questions[columns[0]]) and all(map(_RATE.search, said))
    rated = rated and ranks.share(ranks.strict(sample), sample) < 0.8
    if (rated or all(map(_SCORES.search, said))) and not any("rank" in one for one in said):
        remedies = numeric_remedies(evidence, columns)
        raise Unsettled(f"{names} are headed as scores.", *remedies)
    if words := surveys.says_one_is_worst(table, columns):
        raise Unsettled(
            f"{listing([words])} seems to say that 1 is not the best.",
            choosing(columns, "higher is better", layout="scores", best="high"),
        )
    listed = not table.questions[columns[0]] and ranks.are_lists(sample)
    if listed and not ranks.doubt_about_ranks(sample, len(columns)):
        raise Unsettled(
            "the rows end early and skip numbers, so may list the items by number.",
            choosing(columns, "the cells are the items' numbers, best first", layout="orders"),
            choosing(columns, "the cells are ranks", layout="ranks"),
        )
    if ranks.are_ticks(sample):
        raise Unsettled(
            f"{names} each hold only their own number, so may be ticked boxes.",
            choosing(columns, "they are ranks all the same", layout="ranks"),
        )


def _count_places(values: Array) -> bool:
    """Whether each place was given equally often, in numbers that hardly recur from row to row."""
    totals, ordered = np.nansum(values, axis=0), np.sort(values, axis=1)
    return bool(min(values.shape) > 2 and not np.ptp(totals) and (ordered != ordered[0]).any())


def _account_for_columns(evidence: Evidence, block: Block) -> None:
    """Refuse a block that holds a column that is no item, or leaves out one that may matter."""
    columns = block.columns
    summaries = [at for at in columns if evidence.headed(at, headings.SUMMARY)]
    for at in columns:
        outer = at in (columns[0], columns[-1]) and len(summaries) < len(columns)
        if evidence.scored and outer and at in summaries and _may_sum_up(evidence, at, columns):
            cause = f"{evidence.table.called(at)} may sum up the others and not be an item."
            rest = [other for other in columns if other != at]
            raise Unsettled(cause, choosing(rest, "it is no item"), ITEMS_IN_ROWS)
        if evidence.looks_like_weights(at) and not completes_ranks(evidence, at, columns):
            rest = [other for other in columns if other != at] or columns
            raise evidence.unaccounted(at, "does not look like an item", choosing(rest))
    evidence.require_no_weights(columns, choosing(columns))
    if evidence.scored and (odd := describing(evidence, columns)):
        evidence.suspect(
            f"{listing(map(evidence.table.heading, odd))} may describe the rows.",
            choosing([at for at in columns if at not in odd], "only the others are items"),
            choosing(columns, "every column is an item"),
        )
    if strays := [at for at in block.strays if not counts_rows(evidence, at)]:
        doubt = evidence.unaccounted(strays[0], "does not look like an item", choosing(columns))
        # Of several strays, none is likelier than the others to count the judges.
        remedies = doubt.remedies if len(strays) == 1 else doubt.remedies[-1:]
        raise Unsettled(str(doubt), *remedies, Remedy("all are scores of items", layout="scores"))


def _may_sum_up(evidence: Evidence, column: int, columns: list[int]) -> bool:
    """A total or an average always may. "Rank" does only if its numbers rank the rows."""
    if evidence.words(column) != "rank":
        return evidence.words(column) != "score"
    sample = evidence.table.sample
    places = sample[:, column]
    totals = np.nansum(sample[:, [at for at in columns if at != column]], axis=1)
    steps = np.diff(totals[places.argsort()])
    follows = len(places) > 4 and ((steps > 0).all() or (steps < 0).all())
    counting = ranks.well_formed(places[None])[0] and ranks.orders_anything(places[None])
    return bool(follows or counting or np.nanmax(places, initial=0) > 2 * np.abs(totals).max())


def _require_no_rival(evidence: Evidence, columns: list[int]) -> None:
    """Small numbers pass for ranks by chance. Refuse them beside what may be the real result."""
    table = evidence.table
    values = table.sample[:, columns]
    if table.questions[columns[0]] or (
        len(columns) > 2 and ranks.share(ranks.well_formed(values), values) >= 0.8
    ):
        return
    for at in evidence.others(columns):
        if any(evidence.headed(at, pattern) for pattern in _BEARING):
            raise Unsettled(
                f"{table.called(at)} may bear on the ranking, but would be set aside.",
                choosing(columns, "it has no bearing"),
            )


def _require_ranks(evidence: Evidence, columns: list[int], guessed: bool) -> None:
    table = evidence.table
    if guessed and ranks.doubt_about_ranks(table.sample[:, columns], len(columns)):
        require_not_stacked(evidence, columns)
    values = table.values(columns)
    # Some of a question's columns may have been chosen, and ranks refer to them all.
    most = _question_size(evidence, columns) if evidence.selected else len(columns)
    asked = "rank" in table.questions[columns[0]].lower()
    doubt = ranks.doubt_about_ranks(values, most if guessed else None)
    if doubt is None or (asked and doubt.why == ranks.RATINGS):
        return
    sample = table.sample[:, columns]
    if len(columns) > 2 and np.isin(values[~np.isnan(values)], (0, 1)).all():
        # Headings with numbers in them are likely a mark for each candidate at each rank.
        plain = not any(re.search(r"\d\D+\d|rank|choice", evidence.words(at)) for at in columns)
        remedies = [Remedy("1 is an approval", layout="scores", best="high")] * plain
        raise Unsettled("the cells are 0/1 marks, not ranks.", *remedies)
    remedies = numeric_remedies(evidence, columns)
    if codes := ranks.unranked_codes(sample, most) or ranks.unranked_codes(values, most):
        # Where every row has its one 0, the ranks more likely start from 0.
        from_zero = len(sample) > 2 and ranks.strict(sample + 1).all()
        low = [one for one in remedies if one.options.get("best") == "low" and codes == [0]]
        marker = unranked_remedy([number(code) for code in codes])
        remedies = low + marker if from_zero else marker + low
    if crosstable.square(evidence) or (
        len(values) == len(columns) and not np.nansum(values.diagonal())
    ):
        remedies.insert(0, Remedy("this is a matrix of wins", layout="pairwise"))
    at = columns[doubt.column]
    cause = f"{table.place(doubt.row, at)}: {table.text(doubt.row, at)} {doubt.why}."
    raise Unsettled(cause, *remedies)


def _question_size(evidence: Evidence, columns: list[int]) -> int:
    """The chosen columns, and those beside them that also hold small whole numbers."""
    table, size, chosen = evidence.table, len(columns), set(columns)
    for step in (-1, 1):
        at = columns[0]
        while 0 <= (at := at + step) < table.width:
            if at not in chosen:
                largest = np.nanmax(table.sample[:, at], initial=1)
                other = table.questions[at] != table.questions[columns[0]]
                if table.census[1][at] or other or not largest <= table.width:
                    break
                size += 1
    return size
