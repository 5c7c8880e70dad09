"""A list of names down each column, as gene lists come; or such lists for each query."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.entries import from_orders, problems
from kemeny.io.hints import LISTS_DOWN, NO_HEADER, Ambiguity, Caution, Hint
from kemeny.io.layouts.orders import COUNT, cell_lists, counts_in_header, orders_of, separator
from kemeny.io.reading import Reading
from kemeny.io.table import MUCH, Column, Columns, overlap, repeat_rate
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Propose each column as one judge's list, if the table is only long lists of names."""
    if evidence.scored or evidence.selected or evidence.layout:
        return
    named = evidence.free.having("worded").lacking("answers", "background", "timed", "position")
    if _are_long_lists(named, evidence):
        yield Strength.EVIDENT, ListsDown(evidence, named)


def guesses(evidence: Evidence) -> Iterator[Hint]:
    """A hint to solve each query apart, with its lists in a column for each judge."""
    named = (evidence.chosen or evidence.free).having("worded").lacking("answers", "prose", "timed")
    for query in evidence.free.having("problem")[:1] if "per" in evidence.options else []:
        if judges := _with_shared_names(named - [query]):
            yield LISTS_DOWN.then(judges.hint()).then(query.apart())


def _are_long_lists(columns: Columns, evidence: Evidence) -> bool:
    """Whether all the columns are long lists that share names, under headings that are no names."""
    if len(columns) < 3 or evidence.table.used - columns or not evidence.table.has_header:
        return False
    cells, gaps = columns.head, np.diff((columns.head != 0) * 1, axis=1).max()
    long = len(cells) >= max(10, len(columns)) and np.diff((cells != 0) * 1, axis=0).max() <= 0
    # A row with a gap, or with a name twice, is no order.
    down = long and (gaps > 0 or repeat_rate(cells)) and not repeat_rate(cells.T)
    return bool(down and columns.linked()) and not any(ListsDown(evidence, columns).objections())


def _with_shared_names(columns: Columns) -> Columns:
    """The columns that list many of the names that another of them lists."""
    listed = {column: _listed_names(column) for column in columns.lacking("background")[:20]}
    pairs = combinations(listed, 2)
    shared = (pair for pair in pairs if overlap(listed[pair[0]], listed[pair[1]]) >= MUCH)
    return Columns(sorted(set().union(*shared)))


def _lists_in_cells(column: Column) -> list[list[str]]:
    """The orders that are written whole in the cells of a column's top rows."""
    return cell_lists(column.names, separator(column.names))


def _listed_names(column: Column) -> set[str]:
    """The names in a column's top rows, whether its cells are names or whole orders."""
    lists = _lists_in_cells(column)
    return set().union(*lists) if 2 * len(lists) > len(column.names) else set(column.names)


def candidate(evidence: Evidence) -> Candidate:
    """Choose the judges' columns, for a table that is known to have a list down each."""
    if not (columns := evidence.chosen):
        filled = evidence.free.having("numbers", "texts")
        places = Columns(filled[:1] if filled[1:] else []).having("rank", "counts_rows")
        columns = (filled.having("texts") or filled).lacking("background") - places
        # A list names nothing twice, and a column that does and shares no name is something else.
        alone = columns - shared if (shared := columns.linked()) else Columns()
        columns -= alone.where(lambda c: c.answers or repeat_rate(c.head[None]) > 0.2)
    if not columns:
        raise KemenyError(f"no column is left for the judges. Name them with {spell('columns')}.")
    return ListsDown(evidence, columns)


class ListsDown(Candidate):
    """A list of names down each column, best first, under its judge's name or its count."""

    layout, role = "orders", "judge"

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        super().__init__(evidence, columns)
        # Where a problem has one row, each cell holds a whole order.
        self.names, self.in_cells = [], evidence.per is not None and evidence.per.distinct

    def odds(self) -> float:
        if self.evidence.per is not None:
            return 7
        top = Columns(self.columns[:50])
        odds = 2 + 3 * len(top.linked()) / len(top) - 10 * repeat_rate(top.head.T)
        odds -= 2 * (len(self.columns) > len(top.head))
        return odds - 4 * bool(top.having("answers", "prose"))

    def objections(self) -> Iterator[Ambiguity]:
        columns, top = self.columns, Columns(self.columns[:50])
        if self.in_cells and not self.selected:
            lists = _with_shared_names(columns).where(_lists_in_cells)
            if others := columns - lists:
                yield Ambiguity(f"{others} may hold no lists.", lists.hint() if lists else None)
        for column in [] if self.selected else self.others.having("numeric").having("rank"):
            places = self.table.vocabulary.value[self._by_problem([column])[0]]
            if (np.diff(places) <= 0).any() or column.numbers < len(column.codes):
                cause = f"{column} does not count down the rows, which must be in order."
                yield Ambiguity(cause, columns.hint("it has no bearing"))
        if self.evidence.counts_in_header or columns.lacking("name"):
            return
        if not self.selected:
            yield from counts_in_header(columns)
        # A judge's name is not on the others' lists, but the top of a list mostly is.
        names = {column: set(map(name_key, self.table.text(column))) for column in top}
        among = top.where(lambda c: any(name_key(c.name) in own for own in names.values()))
        # Judges numbered from 1 may rank numbered items, and no list has its top twice.
        if any(name_key(c.name) in names[c] for c in among) or not columns.lacking("position"):
            return
        ways = NO_HEADER, columns.hint("the headings name the judges")
        forms = {re.sub(r"\d+", "0", column.name) for column in columns}
        below = {re.sub(r"\d+", "0", name) for column in top for name in column.names[:20]}
        symbols = all(re.fullmatch(r"[A-Z][A-Z\d.-]*(orf0)?", name) for name in forms | below)
        lengths = {len(name) for column in top for name in column.names[:20]}
        symbols = symbols and len(forms) > 1 and any(len(c.name) in lengths for c in top)
        if among:
            objection = Caution if self.selected else Ambiguity
            yield objection(f"{among} is both a heading and an item.", *ways)
        elif not (self.selected or self.others) and (forms <= below or symbols):
            yield Caution(f"the headings {columns} look like the names below them.", *ways)

    def read(self) -> Reading:
        columns, (codes, titles) = self.columns, self._by_problem(self.columns)
        about: dict[str, Any] = {"labels": [column.heading for column in columns] * len(titles)}
        if (per := self.evidence.per) is not None:
            about["columns"] = {self.evidence.aside[per]: np.repeat(titles, len(columns))}
        if counted := self.evidence.counts_in_header:
            counts = [int(m[1]) for c in columns if (m := COUNT.fullmatch(c.name))]
            if len(counts) < len(columns):
                raise KemenyError(f"the headings {columns} are not all counts.")
            about |= {"counts": counts * len(titles), "labels": None}

        def place(judge: int, *_: int) -> str:
            return str(columns[judge % len(columns)])

        marks = separator(columns.cells) if self.in_cells else ""
        profile = from_orders(codes, orders_of(self, codes, marks), self.options, place, **about)
        how = f"an order down each of the judges {columns.place}, best first"
        notes = ["counts in the header"] if counted else []
        return Reading(profile, how, notes, place=lambda origin: place(origin - 1))

    def _by_problem(self, columns: list[Column]) -> tuple[Array, list[str]]:
        """A row of codes for each problem and column, padded with 0; and the problems' names."""
        cells = self.table.codes[:, columns]
        if (per := self.evidence.per) is None:
            return cells.T, [""]
        problem, names = problems(self.table, per)
        order = problem.argsort(kind="stable")
        position = np.arange(len(order)) - problem[order].searchsorted(problem[order])
        require_size(len(names) * len(columns) * (depth := int(position.max()) + 1), 1)
        codes = np.zeros((len(names), len(columns), depth), cells.dtype)
        codes[problem[order], :, position] = cells[order]
        return codes.reshape(-1, depth), names
