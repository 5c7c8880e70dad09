"""Blocks of columns that measure alike, and the way in which each of their columns runs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from kemeny.io import headings, numbering
from kemeny.io.cells import NO_OPINION, grade, usual_spellings
from kemeny.io.table import Column, Columns
from kemeny.utils.arrays import Array
from kemeny.utils.names import name_key

_MOST_BLOCKS = 8
# Numbers are on one scale if their sizes differ by at most this power of ten.
_ONE_SCALE = 0.6


def blocks(free: Columns) -> list[Columns]:
    """Sets of columns that may be the items or the judges: on one scale, or with like headings."""
    numeric = free.having("numeric", "paired", "timed").lacking("serial", "counts_rows", "query")
    numeric -= background(numeric)
    measures = numeric - describing(numeric)
    found = [measures, measures - off_scale(measures), numeric - summaries(numeric, "judge")]
    found.append(measures.having("ranks_rows") - measures.saying("^rank(ing)?$"))
    gaps = np.diff(measures, prepend=0) > 1
    jumps = np.abs(np.diff([column.scale for column in measures], prepend=0)) > _ONE_SCALE
    for starts in (gaps, gaps | jumps):
        run_of = dict(zip(measures, starts.cumsum().tolist(), strict=True))
        found += [Columns(run) for _, run in groupby(measures, run_of.get)]
    headed = [family - describing(family) or family for family in families(numeric)]
    return _distinct(_largest(found) + _largest(headed))


def _distinct(found: Iterable[Columns]) -> list[Columns]:
    """The sets of two columns or more, each once."""
    return list({tuple(block): block for block in found if len(block) > 1}.values())


def _largest(found: list[Columns]) -> list[Columns]:
    return sorted(_distinct(found), key=len, reverse=True)[:_MOST_BLOCKS]


def families(columns: Columns) -> list[Columns]:
    """Sets of columns of one question, or whose headings start or end with the same words."""
    found = defaultdict[object, Columns](Columns)
    for column in columns:
        words = column.template.split()
        ends = [("first", words[0]), ("last", words[-1]), ("all", *words)] if words[1:] else []
        for name in filter(None, (column.question, *ends)):
            found[name].append(column)
    return _distinct(found.values())


def scales(free: Columns) -> Iterator[tuple[Columns, list[str], list[str]]]:
    """Yield runs of columns with Likert answers: the run, its scale best first, and the rest."""
    runs: list[Columns] = []
    for column in free.having("worded").having("answers"):
        last = runs[-1][-1] if runs else None
        if (
            last is None
            or last.question != column.question
            or last.overlap(column) < 0.6
            or column > last + 4
        ):
            runs.append(Columns())
        runs[-1].append(column)
    for run in sorted((run for run in runs if len(run) > 2), key=len, reverse=True)[:_MOST_BLOCKS]:
        answers = usual_spellings((name, 1) for column in run for name in column.names).values()
        grades = {one: grade(one) for one in answers if not NO_OPINION.fullmatch(name_key(one))}
        if None not in grades.values() and len(set(grades.values())) == len(grades) > 1:
            scale = sorted(grades, key=lambda answer: -(grades[answer] or 0))
            yield run, scale, sorted(set(answers) - set(scale))


def summaries(columns: Columns, role: str) -> Columns:
    """The columns that seem to be totals or descriptions. The rest are of this ``role``."""
    if role == "judge":
        odd = columns.having("summary", "description")
        # One column that ends in "average" is that of the others. Alone, "Max" may be a judge.
        means = columns.saying("(ave|avg|average|mean)$")
        extremes = columns.saying("^(best|worst|min|max)$")
        odd += (means if len(means) == 1 else []) + (extremes if len(extremes) > 1 else [])
        odd += columns.having("rank") if columns.having("score") else []
    else:  # "Score" may be an item, and so may "Rank" unless its numbers rank the rows.
        odd = Columns([columns[0], columns[-1]]).having("summary") - columns.saying("^score$")
        odd -= odd.saying("^rank$").where(lambda c: not numbering.strict(c.sample[None])[0])
    rest = columns - odd
    sums = [rest[at] for at in (0, -1) if len(rest) > 3 and numbering.sums_up(rest.sample, at)]
    return Columns(odd + sums)


def background(numeric: Columns) -> Columns:
    """The ids, ages and codes among columns of numbers. "Time" and "Code" may be measures."""
    found = numeric.having("background").lacking("time")
    return found - (found.saying("^code$") - off_scale(numeric))


def describing(columns: Columns) -> Columns:
    """The columns that are likelier to describe the rows, or to sum them up, than to measure."""
    if not columns:
        return columns
    constant = columns.where(lambda column: len(column.stock) < 2 < len(column.head) / 2)
    headed = columns.having("doubtful", "occasion", "weighs", "background").lacking("cost")
    # A word that most headings share, as "score" or "rank" may be, marks none of them.
    odd = Columns({*summaries(columns, "judge"), *headed})
    return Columns((odd if 2 * len(odd) < len(columns) or len(columns) < 3 else []) + constant)


def off_scale(columns: Columns) -> Columns:
    """The columns whose numbers are far larger or smaller than those of most."""
    usual = np.quantile([column.scale for column in columns] or [0], 0.5, method="lower")
    return columns.where(lambda column: abs(column.scale - usual) > _ONE_SCALE)


def beside_ratings(columns: Columns) -> Columns:
    """The columns of large numbers, such as ids or ages, in a block of ratings up to 10.

    There are none unless the ratings are most of the block, and all the rest is large.
    """
    totals = np.nansum(columns.sample, axis=1)
    if (totals == np.median(totals)).mean() > 0.8:
        return Columns()  # Each judge shares out the same points, and gives most to a favourite.
    tops = {column: np.nanmax(column.sample, initial=0) for column in columns}
    rated = columns.where(lambda column: tops[column] <= 10 and not np.nansum(column.sample % 1))
    large = columns.where(lambda column: tops[column] > 15)
    only_these = len(rated) + len(large) == len(columns)
    return large if only_these and len(rated) > max(2, len(large)) else Columns()


def is_sorted(free: Columns) -> bool:
    """Whether the rows are sorted by some measure among these columns, as on a leaderboard."""
    ordered = free.having("monotone").lacking("background", "occasion", "serial")
    return bool(ordered) and len(ordered[0].head) > 3


def _says_low(column: Column) -> bool:
    ranked = re.search(r"\b(rank(ing)?|position|place)\b", column.words)
    return bool(ranked) or column.is_cost


def leanings(columns: Columns, free: Columns) -> Array:
    """Estimate each column's direction, from 1 if high is surely best to -1 if low is.

    Its heading decides. Failing that, it runs as the rows are sorted, or else with the others.
    ``free`` are all the columns without a role, in which to look for the one that sorts the rows.
    """
    high = np.array([headings.stated_direction(column.name) == "high" for column in columns])
    low = np.array([_says_low(column) or column.ranks_rows for column in columns])
    said, centred = np.where(high, 1, -1 * low), numbering.centred_ranks(columns.sample.T)
    if by_rows := is_sorted(free):
        reference = numbering.centred_ranks(-np.arange(centred.shape[1], dtype=float)[None])[0]
    else:
        reference = np.where(said, said, 1) @ centred
    correlation = centred @ reference / max(float(np.linalg.norm(reference)), 1e-9)
    telling = np.abs(correlation) > max(0.3, 2 / np.sqrt(centred.shape[1]))
    leaning = np.where(telling, np.sign(correlation) * (0.8 if by_rows else 0.4), 0.4)
    return np.where(said, said, leaning)
