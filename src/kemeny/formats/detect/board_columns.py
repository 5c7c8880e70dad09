"""Which column of a leaderboard names the items, and which columns are its judges."""

import re

from kemeny.formats import headings
from kemeny.formats.detect.blocks import counts_rows
from kemeny.formats.detect.evidence import Evidence, choosing
from kemeny.formats.plan import Remedy, Unsettled
from kemeny.support.text import listing

_MEAN = re.compile(r".* (ave|avg|average|mean)")


def name_column(evidence: Evidence) -> int:
    """The one column of words, or else the one that is headed as items."""
    table, chosen = evidence.table, set(evidence.chosen)
    worded = [at for at in evidence.free if evidence.worded(at)]
    worded = [at for at in worded if at not in chosen] or worded
    for fits in (
        lambda at: not evidence.headed(at, headings.REMARK),
        lambda at: not _has_figures(evidence, at),
        lambda at: evidence.headed(at, headings.ITEM),
    ):
        worded = list(filter(fits, worded)) or worded
    if len(worded) > 1:
        alone = [[at] for at in worded if table.distinct(at)]
        named = [[at] for at in worded if evidence.headed(at, headings.ENTRANT)]
        options = sorted(alone, key=lambda one: one not in named) or named or [worded[:2]]
        raise Unsettled(
            f"it is unclear which column names the items: {listing(map(table.heading, worded))}.",
            *(Remedy("that column names them", names=table.typed(one)) for one in options[:3]),
        )
    if not worded and not evidence.headed(0, headings.LABEL) and table.names[0]:
        headed = [at for at in evidence.free if evidence.headed(at, headings.ENTRANT)]
        if not headed and not evidence.selected and not counts_rows(evidence, 0):
            raise Unsettled("no column seems to name the items.", Remedy("the first does", names=1))
        return (headed or [0])[0]
    return (worded or [0])[0]


def _has_figures(evidence: Evidence, column: int) -> bool:
    """Whether a column of words is mostly figures, like "91.2/88.0", though no dates."""
    words = evidence.table.words(column)
    figures = [
        word
        for word in words
        if re.fullmatch(r"[<>~≈]?[\d\W]*\d[\d\W]*", word)
        and not re.match(r"\d+([-/.])\d+\1\d", word)
    ]
    return 2 * len(figures) > len(words)


def judge_columns(evidence: Evidence, names: list[int]) -> list[int]:
    """The columns of numbers, if each of them is a judge and no other column may be one."""
    table = evidence.table
    numbers, words = table.census
    others = [at for at in evidence.others(names) if numbers[at] + words[at]]
    others = [at for at in others if not evidence.headed(at, headings.BACKGROUND)]
    if (
        others
        and not table.names[others[0]]
        and any(table.names)
        and counts_rows(evidence, others[0])
    ):
        others = others[1:]  # a data frame's index
    columns = [at for at in others if 3 * numbers[at] >= words[at]]
    odd = [
        at
        for at in columns
        if evidence.headed(at, headings.SUMMARY) or evidence.headed(at, headings.DESCRIPTION)
    ]
    # One column that ends in "average" is that of the others; ranks beside scores repeat them.
    means = [at for at in columns if evidence.headed(at, _MEAN)]
    ranked = [at for at in columns if evidence.headed(at, headings.RANK)]
    scored = [at for at in columns if evidence.headed(at, headings.SCORE)]
    odd = sorted({*odd, *means * (len(means) == 1), *ranked * bool(scored)})
    odd = odd if len(odd) < len(columns) else []
    unread = [at for at in others if 3 * numbers[at] < words[at] and _has_figures(evidence, at)]
    likely = [at for at in columns if at not in odd]
    # What stands before an average mostly describes the items.
    after = [at for at in likely if odd and at > odd[-1]]
    remedies = [
        choosing(one, f"the judges are {listing(map(table.heading, one), 3)}")
        for one in (scored if ranked else [], after, likely)
        if len(one) > 1 or one is likely
    ]
    if unread and columns:
        cell = listing(table.words(unread[0])[:1])
        dropped = Remedy(f"{listing(map(table.heading, unread))} ({cell}) can be left out")
        raise Unsettled(
            f"{table.called(unread[0])} may be a judge, but holds cells like {cell}.",
            choosing(sorted([*likely, *unread]), "it is a judge"),
            *map(dropped.then, remedies),
        )
    if odd:
        raise Unsettled(
            f"{listing(map(table.heading, odd))} may sum up the judges or describe the items, and "
            "not be a judge.",
            *remedies,
        )
    return columns
