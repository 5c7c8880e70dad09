"""Which column of a leaderboard names the items, and which columns are its judges."""

import re

import numpy as np

from kemeny.io import headings
from kemeny.io.cells import DATE
from kemeny.io.detect.blocks import counts_rows
from kemeny.io.detect.evidence import Evidence, choosing
from kemeny.io.plan import Remedy, Unsettled
from kemeny.utils.arrays import Array
from kemeny.utils.text import listing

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
            raise Unsettled(
                "no column seems to name the items.",
                Remedy("the first column names the items", names=1),
            )
        return (headed or [0])[0]
    return (worded or [0])[0]


def _has_figures(evidence: Evidence, column: int) -> bool:
    """Whether a column of words is mostly figures, like "91.2/88.0", though no dates."""
    words = evidence.table.words(column)
    figures = [
        word
        for word in words
        if re.fullmatch(r"[<>~≈]?[\d\W]*\d[\d\W]*", word) and not DATE.match(word)
    ]
    return 2 * len(figures) > len(words)


def judge_columns(evidence: Evidence, names: list[int]) -> list[int]:
    """The columns of numbers, if each of them is a judge and no other column may be one."""
    table = evidence.table
    numbers, words = table.census
    others = [at for at in evidence.others(names) if numbers[at] + words[at]]
    timed = [at for at in others if evidence.words(at) == "time" and evidence.numeric(at)]
    others = [at for at in others if at in timed or not evidence.headed(at, headings.BACKGROUND)]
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
    odd += [*means * (len(means) == 1), *ranked * bool(scored)]
    # Alone, "Max" or "Best" may be a judge's name.
    extremes = [at for at in columns if evidence.words(at) in ("best", "worst", "min", "max")]
    odd += extremes * (len(extremes) > 1)
    odd += _sums(table.sample, [at for at in columns if at not in odd])
    lower = table.select(evidence.hints["lower_is_better"], "lower_is_better")
    odd = sorted(set(odd) - set(lower))
    odd = odd if len(odd) < len(columns) else []
    unread = [at for at in others if 3 * numbers[at] < words[at] and _has_figures(evidence, at)]
    kept = [at for at in columns if at not in odd]
    doubtful = [at for at in describing(evidence, kept) if at not in lower]
    likely = [at for at in kept if at not in doubtful]
    # What stands before an average mostly describes the items.
    after = [at for at in likely if odd and at > odd[-1]]
    remedies = [
        choosing(one, f"the judges are {listing(map(table.heading, one), 3)}")
        for one in (scored if ranked else [], after, likely)
        if len(one) > 1 or one is likely
    ]
    remedies += [
        choosing(kept, f"the judges include {listing(map(table.heading, doubtful), 3)}")
    ] * bool(doubtful)
    if unread and columns:
        cell = listing(table.words(unread[0])[:1])
        dropped = Remedy(f"{listing(map(table.heading, unread))} ({cell}) can be left out")
        raise Unsettled(
            f"{table.called(unread[0])} may be a judge, but holds cells like {cell}.",
            choosing(sorted([*likely, *unread]), "such a cell counts as its first number"),
            *map(dropped.then, remedies),
        )
    if odd:
        raise Unsettled(
            f"{listing(map(table.heading, odd))} may sum up the judges or describe the items, and "
            "not be a judge.",
            *remedies,
            *[choosing(sorted({*likely, *timed}), "the time is a judge")] * bool(timed),
        )
    if doubtful:
        said = listing(map(table.heading, doubtful))
        evidence.suspect(f"{said} may sum up the judges or describe the items.", *remedies)
    return columns


def describing(evidence: Evidence, columns: list[int]) -> list[int]:
    """The few among columns of scores that are headed like a size, a year or a final result."""
    found = [at for at in columns if evidence.headed(at, headings.DOUBTFUL)]
    return found if len(columns) - len(found) > 1 else []


def _sums(sample: Array, columns: list[int]) -> list[int]:
    """The first or last column, whatever its heading, if it is the others' sum or their mean."""
    found = []
    for at in (columns[0], columns[-1]) if len(columns) > 3 else ():
        rest, own = sample[:, [one for one in columns if one != at]], sample[:, at]
        total, varied = rest.sum(axis=1), np.ptp(rest, axis=1)
        # A mean is rounded, and must be far closer than the judges are to each other.
        fits = np.minimum(abs(own - total), abs(own - total / rest.shape[1])) < varied / 50
        if fits.sum() >= max(4, 0.9 * (varied > 0).sum()):
            found.append(at)
    return found
