"""Ranks or scores, with a row for each judge, or else with a row for each item: a leaderboard."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, takewhile
from typing import Any

import numpy as np

from kemeny.io import blocks, headings, numbering, surveys
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.entries import distinct_names, numbered, problems
from kemeny.io.hints import HIGH, ITEMS_IN_ROWS, LOW, Ambiguity, Caution, Hint, Suspicion
from kemeny.io.layouts import long
from kemeny.io.layouts.pairwise import MATRIX, square
from kemeny.io.numbering import no_rank, share, strict, well_formed
from kemeny.io.reading import Reading
from kemeny.io.table import Column, Columns
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import MAX_ITEMS
from kemeny.utils.names import repeated, tidy
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, unguard_formula

_JUDGES_IN_ROWS = Hint("each row is a judge")


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Propose each block of numeric columns as the items, with a judge on each row."""
    if chosen := evidence.chosen:
        if chosen.mostly_numbers or evidence.scored or evidence.layout:
            yield Strength.LIKELY, Wide(evidence, chosen)
        return
    runs = list(_numeric_runs(evidence))
    runs = [run for run in runs if len(run) > 1 or (len(runs) == 1 and len(evidence.free) <= 2)]
    for run in runs:
        spans = [slice(None)] if evidence.scored else numbering.rankings_within(run.sample)
        for found in (parts := [Wide(evidence, run[span]) for span in spans]):
            found.strays = run - (column for part in parts for column in part.columns)
            yield found.strength(), found
    if not runs and len(numeric := evidence.free.having("numeric")) > 1 and not evidence.scored:
        # Words among the numbers have cut the block to pieces. Reading it will name them.
        whole = evidence.free.where(lambda column: numeric[0] <= column <= numeric[-1])
        if 3 * len(numeric) >= 2 * len(whole):
            yield Strength.POSSIBLE, Wide(evidence, whole)


def _numeric_runs(evidence: Evidence) -> Iterator[Columns]:
    """Runs of columns that are mostly numbers or empty, less the rows' labels at either end."""

    def kind(column: Column) -> tuple[bool, str]:
        label = column.texts and column.has("label")
        return 3 * column.numbers >= column.texts and not label, column.question

    def is_label(column: Column, run: Columns) -> bool:
        if column.has("background"):
            at, scored = run.index(column), evidence.scored
            return not numbering.completes(run.sample, at, column.words, scored)
        unnamed = not column.name and evidence.table.has_header and (len(run) > 2 or column == 0)
        serial = column.counts_rows and len(column.codes) > len(run) > 2
        return column == run[0] and (serial or unnamed)

    for (numeric, _), members in groupby(evidence.free - surveys.free_text(evidence.table), kind):
        run = Columns(members if numeric else [])
        for end in (0, -1):
            while run and is_label(run[end], run):
                run.pop(end)
        if run.having("numbers"):
            yield run


def guesses(evidence: Evidence) -> Iterator[Hint]:
    """Yield hints for each block of numbers: with the rows as items, and with them as judges."""
    for block, scale, others in blocks.scales(evidence.chosen or evidence.free):
        typed = scale if "," in "".join(scale) else ",".join(scale)
        yield block.hint("the answers run in that order", scale=typed, missing=others)
    for block in [evidence.chosen] if evidence.selected else blocks.blocks(evidence.free):
        leaning = blocks.leanings(block, evidence.free)
        low = Columns(block[at] for at in np.flatnonzero(leaning < 0))
        ways = [HIGH, LOW] if low != block else [LOW, HIGH]
        if 0 < len(low) < len(block):
            mixed = Hint(f"lower is better for {low}", best="high", lower_is_better=low.typed)
            ways.insert(0, mixed)
        for naming in _namings(evidence, evidence.free - block):
            yield from (block.hint().then(ITEMS_IN_ROWS).then(naming).then(way) for way in ways[:2])
        wide = block.hint("each row is a judge")
        yield wide
        yield from (wide.then(Hint("", layout="scores")).then(way) for way in (HIGH, LOW))


def _namings(evidence: Evidence, others: Columns) -> Iterator[Hint]:
    """Hints for which of the ``others`` name the rows as items: one, several, or one per group."""
    if evidence.names or evidence.index or not evidence.free.lacking("numeric"):
        yield Hint("")
    if evidence.names or evidence.index:
        return
    filled = others.where(lambda c: c.codes.all() and len(c.stock) > 1 and not c.prose)
    keys = filled.having("worded", "entrant", "judge", "serial", "occasion").lacking(
        "figures", "dates"
    )
    for first in sorted(keys, key=lambda column: -_naming_odds(column))[:2]:
        key = long.completed_key([first], keys)
        yield Hint("", names=Columns(sorted(key)).typed)
        groups = (filled - [first]).where(lambda c: not c.distinct)
        groups = groups.having("problem") or groups.saying("season|year") or Columns(key[1:])
        for group in groups[:1] if "per" in evidence.options else []:
            names = Columns(sorted(Columns(key) - [group])).typed
            yield Hint("", names=names).then(group.apart())


def _naming_odds(column: Column) -> float:
    """The log-odds that a column names the rows as items."""
    headed = 2 * column.has("entrant", "models") or bool(not column.name or "name" in column.words)
    against = 3 * _names_judges(column) + 2 * column.prose + column.numeric + column.has("when")
    return headed + 2 * (len(column.stock) / len(column.head) - 1) - against


class Numbers(Candidate):
    """A block of ranks or scores."""

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        super().__init__(evidence, columns)
        self.layout = "scores" if self.best else "ranks"

    @cached_property
    def values(self) -> Array:
        return self.table.values(self.columns)

    def odds(self) -> float:
        """Higher for more columns, and lower for those that describe the rows or hold ticks."""
        describing = len(blocks.describing(self.columns).lacking("question"))
        given = (sample := self.columns.sample)[~np.isnan(sample)]
        ticks = self.best and (len(np.unique(given)) < 3 or np.isin(given, (0, 1)).mean() > 0.9)
        # Where nearly all is 0, that is likelier to mean unranked than to be a score.
        against = 4 if ticks else 2 if self.best and (given == 0).mean() > 0.75 else 0
        # Models are items, so they head the columns of items and not those of judges.
        item = self.role == "item"
        if headings.are_models([c.name if item else " ".join(c.titles) for c in self.columns]):
            against += -1 if item else 3
        return min(math.log2(len(self.columns)), 4) - min(describing, 3) - against


class Wide(Numbers):
    """A column for each item. ``labels`` are the columns that give nearly each row its own name."""

    role = "item"

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        super().__init__(evidence, columns)
        self.sample, self.guessed = self.columns.sample, not (evidence.layout or self.best)
        sure = columns[0].question or (len(columns) > 2 and share(well_formed, self.sample) >= 0.8)
        if self.guessed and not sure:  # Small numbers pass for ranks by chance.
            self.bearing = ("rank", "score", "draw", "winner")
        most = max(2, 0.8 * len(self.table.head))
        self.labels = self.others.where(lambda c: (c.worded or c == 0) and len(c.stock) >= most)
        self.labels[:0] = evidence.index
        leading = Columns(evidence.free[:5] if self.labels else []).saying("rank(ing)?")
        self.standings = leading.having("monotone").where(lambda column: column.sample[0] == 1)

    def strength(self) -> Strength:
        values, several = numbering.without_codes(self.sample), len(self.columns) > 2
        if self.best:
            return Strength.EVIDENT if several else Strength.LIKELY
        exact, ticks = share(strict, values), numbering.are_ticks(values)
        if ticks or no_rank(values, len(self.columns)):
            # Ranks with a few slips in them are still the question that the user came for.
            return Strength.EVIDENT if several and exact >= 0.5 and not ticks else Strength.POSSIBLE
        evident = numbering.orders_anything(values) and (several or exact >= 0.8)
        return Strength.EVIDENT if evident else Strength.LIKELY

    def odds(self) -> float:
        """Higher if the columns are on one scale, and no other column seems to name items."""
        columns, sample, others = self.columns, self.sample, self.others
        odds = super().odds() + 2 * bool(columns[0].question) - 2 * (not columns[0].name)
        odds -= 6 * len(blocks.off_scale(columns)) / len(columns) + 2 * (len(sample) < 2)
        no_items = columns.having("numbered judge", "rank", "score", "measure", "position")
        odds -= 2 * len(no_items) / len(columns)
        odds += 2 * any(map(_names_judges, self.labels))
        odds -= 2 * bool(others.having("entrant", "models"))
        odds += (columns in blocks.families(columns)) - blocks.is_sorted(self.evidence.free)
        if self.best is None:
            return odds + 4 * share(strict, sample) + share(well_formed, sample) - 1
        marks = not np.nansum(sample % 1) and np.nanmax(sample, initial=0) <= 10
        return odds + 1.5 * marks + (0.5 if self.best == "high" else -0.5)

    def read(self) -> Reading:
        table, about = self.table, self.about_rows(self.table)
        names = [column.name for column in self.columns]
        items = distinct_names(names, self.options["duplicates"]) if table.has_header else None
        labels = range(1, len(table.rows) + 1) if about["labels"] is None else about["labels"]
        signs, lower, how = self.signs(labels, self.columns.place)
        profile = Profile.from_scores(self.values * signs[:, None], items, best="low", **about)
        kind, rows = self.kind(*filter(None, self.columns.cells)), table.rows[profile.origins - 1]
        return Reading(profile, how, lower=lower).changed(origins=rows, kind=kind)

    def ranks(self) -> tuple[Array, int | None] | None:
        columns, first = self.table.columns, self.columns[0]

        def alike(column: Column) -> bool:
            small = np.nanmax(column.sample, initial=1) <= len(columns)
            return bool(small and not column.texts and column.question == first.question)

        # Some of a question's columns may have been chosen, and ranks refer to them all.
        sides = (columns[:first][::-1], columns[first:]) if self.selected else ()
        most = len({*self.columns, *(c for side in sides for c in takewhile(alike, side))})
        return None if self.best else (self.values, most if self.guessed else None)

    def as_scores(self) -> list[Hint]:
        ways = [Hint("", layout="scores").then(direction) for direction in (HIGH, LOW)]
        if np.nanmin(self.sample, initial=2) == 1 and not np.nansum(self.sample * 2 % 1):
            ways.append(Hint("they are ranks all the same", layout="ranks"))
        labels = self.labels.having("worded")
        if labels and not self.evidence.names and not labels.where(_names_judges):
            ways = [ITEMS_IN_ROWS, *([] if self.standings else map(_JUDGES_IN_ROWS.then, ways))]
        hollow = len(self.sample) == len(self.columns) and not np.nansum(self.sample.diagonal())
        ways = [MATRIX, *ways] if hollow or square(self.evidence) else ways
        return [] if self.columns.having("outcome") else ways

    def objections(self) -> Iterator[Ambiguity]:
        yield from self._positions()
        if self.guessed:
            yield from self._other_meanings()
        if not self.evidence.names:
            yield from self._items_in_rows()

    def _positions(self) -> Iterator[Ambiguity]:
        """Object to headings like "Rank 1" as items: the cells may be items' numbers."""
        placed, stated = self.columns.having("position"), self.evidence.layout == "ranks"
        whole = placed == self.columns
        if len(placed) < 2 or placed[0].position != 1 or (stated and whole):
            return
        if placed[0].name.isdecimal() and not (whole and self.guessed):
            return
        if numbering.count_places(placed.sample):
            cause = f"{placed} seem to count how often each item got each place."
            yield Ambiguity(f"{cause} A consensus needs each judge's own ranking.")
        ways = [placed.hint("the cells are the items' numbers", layout="orders")]
        if not no_rank(placed.sample, len(placed)):
            ways.append(placed.hint("the cells are ranks", layout="ranks"))
        objection = Suspicion if self.selected and self.best else Ambiguity
        yield objection(f"the headings {placed} name positions, but the cells are numbers.", *ways)

    def _other_meanings(self) -> Iterator[Ambiguity]:
        """Object to numbers that could be ranks, but look like scores, item numbers or ticks."""
        columns, sample = self.columns, self.sample
        as_ranks = columns.hint("the cells are ranks", layout="ranks")
        if surveys.asks_for_scores(columns, tied=share(strict, sample) < 0.8):
            yield Ambiguity(f"{columns} are headed as scores.", *self.as_scores())
        if words := surveys.says_one_is_worst(columns):
            high = columns.hint("higher is better", layout="scores", best="high")
            yield Ambiguity(f"{listing([words])} seems to say that 1 is not the best.", high)
        if not columns[0].question and numbering.are_lists(sample):
            orders = columns.hint("the cells are the items' numbers", layout="orders")
            yield Ambiguity("the rows end early and skip numbers, as lists do.", orders, as_ranks)
        if numbering.are_ticks(sample):
            yield Ambiguity(f"{columns} hold their own numbers, so may be ticked boxes.", as_ranks)
        if len(columns) > 2 and 0 in sample and np.isin(np.nan_to_num(sample), (0, 1)).all():
            # Headings with numbers in them may be some of the marks for each candidate and rank.
            approval = None if columns.saying(r"\d+ \D+ \d+|rank|choice") else self.as_scores()[0]
            yield Ambiguity("the cells are 0/1 marks, not ranks.", approval)

    def _items_in_rows(self) -> Iterator[Ambiguity]:
        """Object to rows as judges where the headings or the ranks say that the rows are items."""
        columns, labels, cause = self.columns, self.labels, ""
        judges = not (labels.having("worded") - labels.where(_names_judges))
        values = self.table.vocabulary.value[self.table.codes[:MAX_ITEMS, columns]]
        turned = not (self.best or columns[0].question) and numbering.run_down(values, judges)
        # Teams and countries also judge, but are likelier the items if they outnumber the scores.
        tall = self.best and len(self.table.rows) > len(columns)
        if named := labels.having("entrant" if tall else "item"):
            cause, labels = f"{named[0]} seems to name items.", named
        elif len(columns) > 1 and not columns.lacking("numbered judge"):
            cause = f"{columns[0]} and those after it seem to be judges."
        elif self.best and not self.selected and self.standings:
            cause = f"{self.standings[0]} seems to rank the rows, which would then be items."
        elif turned:
            cause = "the columns are better rankings than the rows."
        if cause and (labels or not self.selected):
            rows = Hint("", names=Columns(labels[:1]).typed) if labels else columns.hint()
            fits = self.best or (share(well_formed, self.sample) > 0.9 and not (turned and named))
            objection = Caution if self.selected and named.lacking("item") else Ambiguity
            yield objection(cause, ITEMS_IN_ROWS, _JUDGES_IN_ROWS.then(rows) if fits else None)
        # Where each row is about an item that recurs, the columns are only its measures.
        keys = self.others.having("worded").having("item")
        beside = Columns(self.others + (columns if self.selected and self.best else []))
        keys += beside.having("numeric").saying("^rank(ing)?$")
        marks = self.best or no_rank(self.sample, len(columns))
        if keys and marks and not labels.having("worded"):
            usage = spell(layout="long", columns="JUDGE,ITEM,VALUE")
            yield Suspicion(f"{keys[0]} suggests a row for each judge and item: pass {usage}.")


def _names_judges(column: Column) -> bool:
    numbered = (headings.says(name, "numbered judge") for name in column.names[:5] or [""])
    return column.has("judge") or all(numbered)


def leaderboard(evidence: Evidence) -> Candidate:
    """Choose the columns of judges and of item names, for a table with an item on each row."""
    free = evidence.chosen or evidence.free
    if (
        not evidence.free.having("numeric", "timed").lacking("counts_rows")
        and free.having("worded")[1:]
    ):
        lists = Hint("each column lists names, best first", layout="orders")
        raise Ambiguity("the columns hold names, and not ranks or scores.", lists)
    names = evidence.names or evidence.index or Columns(_name_column(evidence))
    columns = free - names
    if not evidence.selected:
        numeric = columns.where(lambda column: 3 * column.numbers >= max(1, column.texts))
        queries = numeric.having("query").where(lambda c: 2 * len(c.stock) <= len(c.head))
        columns = numeric - queries or columns.having("timed")
        index = [c for c in columns[:1] if not c.name and c.table.has_header and c.counts_rows]
        columns = columns - index - blocks.background(columns)
    if not columns:
        raise KemenyError(f"no column is left for the judges. Name them with {spell('columns')}.")
    found = Leaderboard(evidence, columns)
    found.names, found.others = names, found.others - names
    return found


def _name_column(evidence: Evidence) -> list[Column]:
    """The column that names the items, in a list; empty if the table holds only scores."""
    worded, first = evidence.free.having("worded"), evidence.table.columns[0]
    worded = worded - evidence.chosen or worded
    worded = worded.lacking("remark", "figures", "dates") or worded
    # "Model" may only describe each entry, and is then mostly the same, or empty for some.
    naming = worded.where(lambda c: c.codes.all() and 2 * len(c.stock) > len(c.head)) or worded
    worded = naming.having("item") or worded or evidence.free.having("entrant")
    if len(worded) > 1:
        headed = naming.having("entrant") or naming.saying("name")
        likely = dict.fromkeys(headed + worded.having("distinct") or worded)
        ways = (Hint("that column names them", names=c.typed) for c in likely)
        raise Ambiguity(f"it is unclear which column names the items: {worded}.", *ways)
    if not worded and not first.has("label") and np.nansum(first.sample % 1):
        return []
    if not (worded or evidence.selected or first.has("label", "counts_rows") or not first.name):
        raise Ambiguity("no column seems to name the items.", Hint("the first one does", names=1))
    return worded[:1] or [first]


class Leaderboard(Numbers):
    """A column for each judge, beside those that name the items."""

    role = "judge"

    def roles(self) -> dict[Column, str]:
        return super().roles() | dict.fromkeys(self.names, "item name")

    def odds(self) -> float:
        """Higher if the rows have items' names, and each judge's direction fits the evidence."""
        columns, free = self.columns, self.evidence.free
        odds = (
            super().odds() + max(map(_naming_odds, self.names), default=0) + blocks.is_sorted(free)
        )
        odds -= 2 * len(blocks.off_scale(columns)) / len(columns) + 2 * (len(columns) < 2)
        odds += len(columns.having("measure", "score", "numbered judge")) / len(columns)
        odds -= 2 * bool(columns[0].question and not columns[0].ranks_rows)
        odds -= 0.5 * (len(self.names) - 1) + bool(self.others.having("numbered judge"))
        if (per := self.evidence.per) is not None:
            odds += 1.5 if per.has("problem", "when", "occasion") else -1
        odds -= 2 * bool(Columns(self.names).having("problem") or self.others.having("query"))
        lower = self.table.find(self.options["lower_is_better"])
        signs = [-1 if self.best != "high" or column in lower else 1 for column in columns]
        return odds + 2 * float(np.mean(signs * blocks.leanings(columns, free)))

    def read(self) -> Reading:
        columns, labels = self.columns, [column.heading for column in self.columns]
        if repeated(labels):  # Under two rows of headings, "acc" may be that of several tasks.
            labels = [" ".join(dict.fromkeys([c.question, *c.titles])).strip() for c in columns]
        lower = self.table.select(self.options["lower_is_better"], "lower_is_better")
        if strays := lower - columns:
            raise KemenyError(f"{spell('lower_is_better')}: {strays[0]} is no judge.")
        by = f"column {Columns(self.names).span('–')}" if self.names else "their numbers"
        where = f"{columns.place}, items in rows named by {by}"
        signs, turned, how = self.signs(labels, where, [columns.index(c) + 1 for c in lower])
        texts = (
            self.table.text(*self.names) if self.names else map("row {}".format, self.table.rows)
        )
        names = np.array([tidy(unguard_formula(text)) for text in texts], object)
        for row in np.flatnonzero((names == "") & ~np.isnan(self.values).all(axis=1))[:1]:
            raise KemenyError(f"{self.table.cell(row, self.names[0])} names no item.")
        profile = self._profile(names, self.values * signs, labels)
        width = len(columns)
        reading = Reading(
            profile, how, place=lambda at: str(columns[(at - 1) % width]), lower=turned
        )
        return reading.changed(kind="scores" if self.best else "rankings")

    def _profile(self, names: Array, values: Array, labels: list[str]) -> Profile:
        """Build the profile from items × judges of ``values``; with ``per``, judges per problem."""
        duplicates, per, named = self.options["duplicates"], self.evidence.per, names != ""
        names, values = names[named], values[named]
        if per is None:
            items = distinct_names(names.tolist(), duplicates)
            return Profile.from_scores(values.T, items, best="low", labels=labels)
        problem, titles = problems(self.table.part(named), per)
        for rows in np.split(problem.argsort(kind="stable"), np.bincount(problem).cumsum()[:-1]):
            names[rows] = distinct_names(names[rows].tolist(), duplicates)
        (item, items), width = numbered(names), len(labels)
        judges = (problem[:, None] * width + np.arange(width)).ravel()
        about: dict[str, Any] = {"labels": labels * len(titles)}
        about["columns"] = {self.evidence.aside[per]: np.repeat(titles, width)}
        entries = judges, item.repeat(width), values.ravel()
        return Profile._from_entries(*entries, items, len(titles) * width, **about)

    def ranks(self) -> tuple[Array, int | None] | None:
        said = self.evidence.layout or self.columns.saying(r"\w*rank\w*") == self.columns
        return None if self.best else (self.values.T, None if said else len(self.table.rows))

    def cell(self, judge: int, item: int) -> str:
        return super().cell(item, judge)

    def as_scores(self) -> list[Hint]:
        """Hints to read the columns as scores, with the direction that each seems to have."""
        columns, values = self.columns, self.values.T
        deep = 3 * np.nanmax(values, axis=1, initial=0) >= (~np.isnan(values)).sum(axis=1)
        ranked = Columns(columns[at] for at in np.flatnonzero(well_formed(values) & deep))
        if len(columns) > len(ranked) > len(columns) / 2:
            return [ranked.hint("only these columns, which hold ranks, are judges")]
        if (headed := columns.having("is_cost")) == columns:
            return [LOW]
        found = numbering.opposite_judges(values, [column.heading for column in columns])
        camp = Columns(sorted({*headed, *(columns[at] for at in found)}))
        ways = [
            Hint(f"lower is better for {low} alone", best="high", lower_is_better=low.typed)
            for low in ([headed, camp] if headed else [camp, columns - camp] if camp else [])
        ]
        # A few columns, like salaries, may have numbers that dwarf those of most.
        sizes = np.nanmax(np.abs(values), axis=1, initial=0)
        large = np.flatnonzero(sizes > 200 * np.quantile(sizes, 0.5, method="lower"))
        if len(columns) > len(rest := columns - (columns[at] for at in large)) > 1:
            ways.insert(0, rest.hint(f"{columns - rest} can be left out"))
        return ways if headed else [*ways[:1], HIGH, *ways[1:], LOW]
