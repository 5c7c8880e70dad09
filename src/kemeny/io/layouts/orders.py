"""Orders of names: with a column for each position, whole in one cell, or down each column."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby, pairwise
from typing import Any

import numpy as np

from kemeny.io.candidate import (
    MUCH,
    Candidate,
    Evidence,
    Proposal,
    Strength,
    choosing,
    linked_columns,
)
from kemeny.io.entries import Groups, from_orders, split_order
from kemeny.io.hints import (
    ITEMS_IN_ROWS,
    LISTS_DOWN,
    NO_HEADER,
    AmbiguousInput,
    Severity,
    Suggestion,
)
from kemeny.io.reading import Reading
from kemeny.io.table import Column, DataTable, in_columns, titled
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_WORST = re.compile(r"(worst|last|least|bottom|lowest|bronze)\b")
_BEST = re.compile(r"(best|first|most|top|highest|gold|winner|favou?rite)\b")
_POINTS = re.compile(r"(?:\D* )?(\d{1,5}) (?:points?|pts?)")
_COUNT = re.compile(r"(?i)(\d{1,15}) ?(voters?|votes?|ballots?|judges?|people|[x×])?")
_BETWEEN_SIDES = re.compile(r"\d+|vs\.?|v\.|versus|beats?|def(\.|eated)?|lost|over|at|and|[-@&]")
_COUNTED = Suggestion("they count the judges", counts="header")
_ACROSS = "each row is an order, best first"
_MOST_SEARCHED = 500


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Candidates for columns headed by positions, cells that hold orders, and shared names."""
    stated, chosen = evidence.layout == "orders", evidence.chosen
    if evidence.scored or (chosen and not stated and sum(c.numbers - c.texts for c in chosen) >= 0):
        return
    if chosen:
        for column in [] if stated else [c for c in chosen if c.numeric and not c.position][:1]:
            yield (
                Strength.POSSIBLE,
                AmbiguousInput(f"{column} holds numbers, and the others names."),
            )
            return
        yield Strength.LIKELY, (Positions if chosen[1:] else OrderCells)(evidence, chosen)
        return
    # "Ballot" and "Response" are mostly ids, but may hold the order itself.
    free = [
        c
        for c in evidence.free
        if not c.headed("label") or (c.worded and c.words in ("ballot", "response"))
    ]
    found: list[Proposal] = [
        (Strength.EVIDENT, Positions(evidence, run)) for run in _headed_runs(free, stated)
    ]
    worded = [c for c in free if c.texts and not (found and c.position)]
    for column in worded[:_MOST_SEARCHED]:
        if (strength := _order_strength(column)) == Strength.POSSIBLE and not stated:
            cause = f"{column} has no two lists that disagree, so may be ticked boxes."
            yield strength, AmbiguousInput(cause, choosing([column], "they are orders, best first"))
        elif strength is not None:
            found.append((max(strength, Strength.LIKELY), OrderCells(evidence, [column])))
    yield from found or _unheaded(
        evidence, [column for column in free if not column.headed("label")]
    )


def _headed_runs(free: list[Column], stated: bool) -> list[list[Column]]:
    """Runs of columns of names under headings like "1st", cut where the count restarts."""
    runs: list[dict[int, Column]] = []
    last = -1
    for at, column in enumerate(free):
        if (place := column.position) is None or (
            place == 0 and not _extends(column, free[at + 1 :])
        ):
            continue
        # Other columns, such as the reason for each choice, may stand between the positions.
        goes_on = runs and (place not in runs[-1] if at == last + 1 else place == max(runs[-1]) + 1)
        if not goes_on or column.question != free[last].question:
            runs.append({})
        runs[-1][place], last = column, at
    found = [list(run.values()) for run in runs if len(run) > 1]
    return [
        run
        for run in found
        if sum(c.texts - c.numbers for c in run) > 0 or (stated and any(c.numbers for c in run))
    ]


def _unheaded(evidence: Evidence, free: list[Column]) -> Iterator[Proposal]:
    """Columns that draw on one stock of names, though no heading says that they are positions."""
    head, named = evidence.table.head, [column for column in free if column.worded]
    if evidence.layout == "orders":
        free = [column for column in free if not column.weighs]
        for run in filter(None, _sharing_runs(free) or [[c for c in free if c.texts] or free]):
            yield Strength.LIKELY, (Positions if run[1:] else OrderCells)(evidence, run)
        return
    if len(answers := [column for column in named[:_MOST_SEARCHED] if column.answers]) > 1:
        yield Strength.POSSIBLE, _worded_ranks(answers)
    named = sorted(set(named) - set(answers))
    # Columns like wish_1, wish_2 and wish_3 may have others between them.
    series: dict[str, list[Column]] = {}
    for column in named[:_MOST_SEARCHED]:
        series.setdefault(re.sub(r"\d+$", "#", column.words), []).append(column)
    runs = [
        run
        for stem, run in series.items()
        if run[2:]
        and stem.endswith("#")
        and (np.diff(run) > 1).all()
        and run[0].overlap(run[1]) >= MUCH
    ]
    runs = [
        run for run in runs if _repeat_rate(head[:, run]) < min(0.1, _repeat_rate(head[:, run].T))
    ]
    for run in [] if runs else _sharing_runs(named):
        # Not if names repeat both ways, nor if two of them stand with numbers, as in a game.
        numbers = (
            c.headed("background") or c.counts_rows for c in evidence.others(run) if c.numeric
        )
        listed = min(_repeat_rate(head[:, run]), _repeat_rate(head[:, run].T)) <= 0.25
        if listed and (run[2:] or (run[0].overlap(run[1]) >= MUCH and all(numbers))):
            runs.append(run)
    yield from ((Strength.LIKELY, Positions(evidence, run)) for run in runs)
    lists = list(linked_columns([c for c in named[:100] if not _repeat_rate(c.head[None])]))
    if lists and len(head) > 2 and not runs and not answers:
        down = LISTS_DOWN if lists == named else LISTS_DOWN.then(choosing(lists))
        yield (
            Strength.POSSIBLE,
            AmbiguousInput(f"{titled(lists, 3)} may each list names, best first.", down),
        )


def _sharing_runs(columns: list[Column]) -> list[list[Column]]:
    """Runs of neighbouring columns that share names."""
    group = linked_columns(columns)
    ends = {leader: column for column, leader in group.items()}
    for before, column in pairwise(columns):
        if column not in group and (leader := group.get(before)) is not None:
            # Long lists have places where no name recurs, and the longest list ends alone.
            own, last, first = (np.count_nonzero(one.head) for one in (column, before, leader))
            if (column < ends[leader] >= leader + 6) or own <= last < first or not own:
                group[column] = leader
    runs = [list(run) for leader, run in groupby(columns, group.get) if leader is not None]
    runs = [run for run in runs if len(run) > 1]
    # Very long lists of rare names have few links. All but their labels belongs to them.
    return [columns[columns.index(min(group)) :]] if len(runs) > 2 and len(columns) > 100 else runs


def _extends(column: Column, positions: list[Column]) -> bool:
    """Whether a column has the names of these orders, but seldom one that its row has already."""
    rows, orders = column.head != 0, column.table.head[:, positions]
    if column.headed("label", "judge") or column.numeric or not rows.any():
        return False
    again = (orders == column.head[:, None]).any(axis=1)[rows]
    return bool(np.isin(column.head[rows], orders).mean() >= MUCH and again.mean() <= 0.1)


def _repeat_rate(lists: Array) -> float:
    """The share of names that their row has had before. Code 0 is no name."""
    ordered = np.sort(lists, axis=1)
    named = ordered[:, 1:] != 0
    return float((named & (np.diff(ordered, axis=1) == 0)).sum() / max(1, named.sum()))


def _worded_ranks(columns: list[Column]) -> AmbiguousInput:
    return AmbiguousInput(
        f"{titled(columns, 3)} seem to be items, but their cells are words, such as "
        f"{listing(columns[0].names[:2])}. Write those as ranks or scores.",
        None
        if columns[0].answers
        else Suggestion("the cells name items, best first", layout="orders"),
    )


def _headed_by_counts(columns: list[Column]) -> Severity | None:
    """How surely the headings say how many gave each list, as in a preference schedule."""
    found = [_COUNT.fullmatch(column.name) for column in columns]
    if len(columns) < 2 or not all(found):
        return None
    if all(match and match[2] for match in found) or columns[0].table.columns[0].headed("weight"):
        return Severity.ALWAYS
    # Judges may be numbered in turn or by year, and positions from 0 or 1.
    numbers = np.sort([int(match[1]) for match in found if match])
    counting = (np.diff(numbers) == 1).all() and not 1 < numbers[0] < 100
    return None if counting or 1900 < numbers[0] <= numbers[-1] < 2100 else Severity.IF_HINTED


def _orders_of(table: DataTable, codes: Array, marks: str, bars_tie: bool = False) -> list[Groups]:
    """The order that each text stands for in these cells."""
    given = np.flatnonzero(table.occurring(codes) & ~table.vocabulary.missing).tolist()
    texts, orders = table.vocabulary.texts, [Groups()] * len(table.vocabulary.texts)
    known = {name_key(texts[code]) for code in given} if bars_tie else set()
    for code in given:
        # Vote records write two candidates at one rank as "A|B" or "A=B".
        tied = [name.strip() for name in texts[code].replace("=", "|").split("|")]
        is_tie = len(tied) > 1 and all(tied) and not known.isdisjoint(map(name_key, tied))
        orders[code] = [tied] if is_tie else split_order(texts[code], marks)
    return orders


class Positions(Candidate):
    """A column for each position. Headings like "2nd" or "12 points" put the columns in order."""

    layout, role, marks = "orders", "position", ""

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        places = {column: column.position for column in columns}
        points = {c: -int(match[1]) for c in columns if (match := _POINTS.fullmatch(c.words))}
        self.placed = len(set(places.values()) - {None}) == len(columns)
        if self.placed or (len(points) == len(columns) and not evidence.selected):
            columns, self.placed = (
                sorted(columns, key=lambda c: points.get(c, places[c] or 0)),
                True,
            )
        super().__init__(evidence, columns)
        self.bearing = () if self.placed else ("rank", "score", "outcome", "draw")

    def read(self) -> Reading:
        table, columns = self.table, self.columns
        codes = table.codes[:, columns]
        orders = _orders_of(table, codes, self.marks, bars_tie=not self.marks)
        profile = from_orders(
            codes,
            orders,
            self.options,
            lambda at: f"row {table.rows[at - 1]}",
            slot_columns=columns,
            **self.about_rows(table),
        )
        ballots = self.are_ballots(*(c.name + c.question for c in columns[:2] if not self.marks))
        return Reading(profile, f"orders {in_columns(columns)}, best first").changed(
            origins=table.rows[profile.origins - 1], kind="ballots" if ballots else "rankings"
        )

    def objections(self) -> Iterator[AmbiguousInput]:
        evidence, columns = self.evidence, self.columns
        if not evidence.selected and not evidence.names and _headed_by_counts(columns):
            cause = f"the headings {titled(columns)} may count the judges."
            yield AmbiguousInput(
                cause,
                LISTS_DOWN.then(_COUNTED),
                LISTS_DOWN.then(choosing(columns, "they name them")),
            )
        if not self.placed and not evidence.layout:
            if columns[0].question or all(column.answers for column in columns):
                yield _worded_ranks(columns)
            if len(columns) > 2 and sum("loser" in column.words for column in columns) > 1:
                yield AmbiguousInput(f"{titled(columns)} seem to be sides, and not positions.")
            if _WORST.match(columns[0].words):
                cause = f"{titled(columns, 3)} seem to begin with the worst."
                yield AmbiguousInput(cause, choosing(columns[::-1], "the last is the best"))
        if not evidence.names:
            yield from self._lists_down()
        if not evidence.selected:
            yield from self._further_positions()

    def _lists_down(self) -> Iterator[AmbiguousInput]:
        """Without positions in the header, a list is what has no name twice and no gap."""
        evidence, columns, cells = self.evidence, self.columns, self.table.head[:, self.columns]
        across, down = _repeat_rate(cells), _repeat_rate(cells.T)
        possible = (
            not self.placed and len(cells) > 1 and down <= (max(0.1, across) if across else 0.02)
        )
        possible = possible and not (evidence.selected and (evidence.layout or across <= down))
        gaps, gaps_down = (
            ((one[:, :-1] == 0) & (one[:, 1:] != 0)).any() for one in (cells, cells.T)
        )
        if possible and (across > down or (gaps and not gaps_down)):
            yield AmbiguousInput(
                "the columns are lists of distinct names, and the rows are not.", LISTS_DOWN
            )
        numbered = not evidence.selected and all(column.name.isdecimal() for column in columns)
        for column in self.others if possible or numbered else []:
            ordinal = (
                self.table.vocabulary.texts[column.codes[0]].lower().startswith(("1st", "first"))
            )
            if (ordinal or column.headed("rank")) and column.counts_rows:
                counted = LISTS_DOWN.then(_COUNTED) if numbered else None
                yield AmbiguousInput(
                    f"{column} numbers the rows as positions.", LISTS_DOWN, counted
                )
        # Among many judges some agree on a position, but among a few they need not.
        few = len(cells) < 6 and not all(column.headed("numbered judge") for column in columns)
        said = (
            evidence.layout
            or not self.table.has_header
            or any(c.headed("label") or c.worded for c in self.others)
        )
        wide = not across and len(columns) >= max(10, 2 * len(cells))
        if possible and not (
            wide or (gaps_down and not gaps) or _BEST.match(columns[0].words) or (few and said)
        ):
            ways = [LISTS_DOWN, choosing(columns, _ACROSS, layout="orders")]
            # Nothing then shows that the first row is a header, unless it numbers the columns.
            if (
                len({re.sub(r"\d+|\b\w$", "", column.name) for column in columns}) > 1
                and not self.others
            ):
                ways.insert(1, NO_HEADER.then(LISTS_DOWN))
            yield AmbiguousInput("either the rows or the columns may be the lists.", *ways)

    def _further_positions(self) -> Iterator[AmbiguousInput]:
        """The columns beside the orders may go on with them, or hold each name's own rank."""
        columns, by_index = self.columns, {int(column): column for column in self.others}
        after = [by_index[c + 1] for c in columns if c + 1 in by_index and by_index[c + 1].numeric]
        if len(after) == len(columns) and len(
            {c.words.rstrip("0123456789") for c in after}
        ) <= 1 + 2 * (not self.placed):
            yield AmbiguousInput(
                f"{after[0]} may be the rank or the score of {columns[0]}, so the order of the "
                "columns may not be the ranking. Give each judge and item a row of its own.",
                choosing(columns, _ACROSS)
                if all(
                    abs(np.nansum(np.sign(np.diff(self.table.sample[:, after])), axis=1))
                    > len(after) - 2
                )
                else None,
            )
        # Where many names are seen once, only a heading tells the lists' tops from their labels.
        uses = np.unique(self.table.head[:, columns], return_counts=True)[1]
        unheaded = not self.table.has_header and (uses == 1).mean() > 0.3
        for column in (
            by_index[at] for at in (min(columns) - 1, max(columns) + 1) if at in by_index
        ):
            known = {name for one in columns[:50] for name in one.names}
            if 2 * sum(cell.partition(": ")[2] in known for cell in column.names) > len(
                column.names
            ):
                cause = f"{column} holds a label and a name, like {listing(column.names[:1])}."
                yield AmbiguousInput(f"{cause} Give each a column of its own.")
            # A first or last choice that all agree on shares no name, and neither does a country.
            repeats = len(column.names) < min(2000, column.texts) or unheaded
            if (
                _extends(column, columns)
                if self.placed
                else column.worded and repeats and columns[2:] and not column.headed("label")
            ):
                stem = re.sub(r"\d+", "", column.name)
                alike = [
                    c
                    for c in self.others
                    if c == column or (stem and re.sub(r"\d+", "", c.name) == stem)
                ]
                longer = [
                    *(c for c in alike if c < columns[0]),
                    *columns,
                    *(c for c in alike if c > columns[0]),
                ]
                ways = [choosing(columns, "it is none"), choosing(longer, "it is one")]
                cause = (
                    f"{column} may be a position of the orders beside it, but would be set aside."
                )
                yield AmbiguousInput(cause, *(ways[::-1] if self.placed else ways))
        # Two columns of names may be a game's sides, and any column that repeats its outcome.
        for column in self.others if len(columns) == 2 and not self.placed else []:
            if column.stock and not column.distinct and not column.headed("background"):
                yield AmbiguousInput(
                    f"{column} may bear on the ranking, but would be set aside.",
                    choosing(columns, f"it has no bearing, and {_ACROSS}"),
                    choosing(sorted([*columns, column]), "it is a position")
                    if len(column.names) == 1
                    else None,
                )


class OrderCells(Positions):
    """One column, each of whose cells holds a whole order."""

    role = "order"

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        super().__init__(evidence, columns)
        self.marks, self.bearing = _separator(columns[0].names), ()

    def objections(self) -> Iterator[AmbiguousInput]:
        column, lists = self.columns[0], _lists(self.columns[0].names, self.marks)
        if self.evidence.layout:
            return
        # Programs also write ranks as [2, 1, 3].
        counting = [
            sorted(names) == sorted(map(str, range(1, len(lists[0]) + 1))) for names in lists
        ]
        if column.names and column.names[0].startswith("[") and lists and all(counting):
            numbered = Suggestion("they are the items' numbers, best first", layout="orders")
            yield AmbiguousInput(
                f"the lists in {column} could be ranks, or numbered items.", numbered
            )
        # "en->fr" may be the name of a row of numbers, which would all be set aside.
        numbers = [
            c
            for c in self.others
            if c.numeric and not (c.headed("background") or c.counts_rows or c.weighs)
        ]
        named = column.headed("entrant", "judge", "label") or max(map(len, lists), default=0) < 3
        if (
            not self.evidence.selected
            and len(column.stock) > 0.7 * len(column.head)
            and len(numbers) > (0 if named else 1)
            and (named or column == 0)
        ):
            yield AmbiguousInput(
                f"{column} may name the rows, since {titled(numbers)} would be set aside.",
                ITEMS_IN_ROWS,
                Suggestion("each row is a judge", names=self.table.typed([column])),
                choosing([column], "it holds orders"),
            )


def _separator(cells: list[str]) -> str:
    """What separates the names in cells that are known to hold orders."""
    counts = {mark: sum(cell.count(mark) for cell in cells) for mark in ">;,|\n"}
    for marks in (">;", ",|", "\n"):
        if counts[mark := max(marks, key=counts.__getitem__)]:
            return mark
    return " " if _disagree(_lists(cells, " ")) and not any("=" in cell for cell in cells) else ">"


def _lists(cells: list[str], mark: str) -> list[list[str]]:
    split = (
        re.split(f"[{mark}=]", re.sub(r"^\((['\"].*)\)$", r"\1", cell))
        for cell in cells
        if mark in cell
    )
    bare = ([re.sub(r"^\s*\d+[.):] ", "", name).strip(" []'\"") for name in one] for one in split)
    return [[key for name in names if (key := name_key(name))] for names in bare]


def _disagree(lists: list[list[str]]) -> bool:
    """Whether two lists have some pair of names the other way round."""
    pairs = {pair for names in lists[:200] for pair in combinations(dict.fromkeys(names[:12]), 2)}
    return any((second, first) in pairs for first, second in pairs)


def _order_strength(column: Column) -> Strength | None:
    """How much speaks for orders: lists that keep naming the same things, in differing order."""
    lists = _lists(column.names, mark := _separator(column.names))
    uses = Counter(name for names in lists for name in names)
    recurring = len(uses) <= 0.7 * uses.total() or (len(lists) == 1 and uses.total() > 1)
    if not recurring or 3 * len(lists) < len(column.names) or uses.total() < 2 * len(lists):
        return None
    if any(name.count("(") != name.count(")") for name in uses) and not _disagree(lists):
        return None
    if mark == " ":
        # Sentences share words too, but rankings are made of nothing else.
        whole = all(len(set(names)) == len(names) for names in lists) and min(uses.values()) > 1
        long = uses.total() >= 2.5 * len(lists) and not any(map(_BETWEEN_SIDES.fullmatch, uses))
        return Strength.LIKELY if whole and long else None
    if mark == ">" or column.names[0].startswith("[") or (mark == ";" and _disagree(lists)):
        return Strength.EVIDENT
    # The ticked boxes of a question always come in the order of the form.
    same = len(set(map(frozenset, lists))) == 1 or len(lists) < 3
    ordered = _disagree(lists) or same or re.search("rank|order|prefer", column.words)
    return Strength.LIKELY if ordered else Strength.POSSIBLE


def lists_down(evidence: Evidence) -> Iterator[Proposal]:
    """The candidate, given that each column is a list."""
    if not (columns := evidence.chosen):
        filled = [column for column in evidence.free if column.numbers or column.texts]
        places = [c for c in filled[:1] if filled[1:] and (c.headed("rank") or c.counts_rows)]
        columns = [
            c
            for c in [c for c in filled if c.texts] or filled
            if not c.headed("background") and c not in places
        ]
        # A list names nothing twice, and a column that does and shares no name is something else.
        if shared := linked_columns(columns):
            columns = [
                c
                for c in columns
                if c in shared or not (c.answers or _repeat_rate(c.head[None]) > 0.2)
            ]
    if not columns:
        raise KemenyError(f"no column is left for the judges. Name them with {spell('columns')}.")
    yield Strength.DECLARED, ListsDown(evidence, columns)


class ListsDown(Candidate):
    """A list of names down each column, best first, under its judge's name or its count."""

    layout, role = "orders", "list"

    def objections(self) -> Iterator[AmbiguousInput]:
        columns, selected = self.columns, self.evidence.selected
        for column in [] if selected else self.others:
            if column.numeric and column.headed("rank") and not (np.diff(column.sample) > 0).all():
                cause = f"{column} does not count down the rows, which must be in order."
                yield AmbiguousInput(cause, choosing(columns, "it has no bearing"))
        if self.evidence.counts_in_header or not all(column.name for column in columns):
            return
        named = choosing(columns, "the headings name the judges")
        if not selected and (severity := _headed_by_counts(columns)):
            yield AmbiguousInput(
                f"the headings {titled(columns)} may count the judges.",
                _COUNTED,
                named,
                severity=severity,
            )
        # A judge's name is not on the others' lists, but the top of a list mostly is.
        cells = [set(map(name_key, self.table.text(column))) for column in columns[:200]]
        among = [c for c in columns[:200] if any(name_key(c.name) in own for own in cells)]
        # Judges numbered from 1 may rank numbered items, and no list has its top twice.
        if any(name_key(c.name) in cells[columns.index(c)] for c in among) or all(
            c.position for c in columns
        ):
            return
        top, below = (
            {re.sub(r"\d+", "0", name) for name in names}
            for names in (
                [c.name for c in columns],
                [n for c in columns[:50] for n in c.names[:20]],
            )
        )
        codes = len(top) > 1 and all(
            re.fullmatch(r"[A-Z][A-Z\d.-]*(orf0)?", name) for name in top | below
        )
        if among:
            cause = f"{titled(among, 3)} is both a heading and an item."
            yield AmbiguousInput(
                cause,
                NO_HEADER,
                named,
                severity=Severity.IF_HINTED if selected else Severity.ALWAYS,
            )
        elif not selected and not self.others and (top <= below or codes):
            cause = f"the headings {titled(columns, 3)} look like the names below them."
            yield AmbiguousInput(cause, NO_HEADER, named, severity=Severity.IF_HINTED)

    def read(self) -> Reading:
        columns, codes = self.columns, self.table.codes[:, self.columns].T
        about: dict[str, Any] = {"labels": [column.heading for column in columns]}
        if counted := self.evidence.counts_in_header:
            about = {
                "counts": [int(match[1]) for c in columns if (match := _COUNT.fullmatch(c.name))]
            }
            if len(about["counts"]) < len(columns):
                raise KemenyError(f"the headings {titled(columns)} are not all counts.")

        def place(origin: int) -> str:
            return str(columns[origin - 1])

        profile = from_orders(
            codes, _orders_of(self.table, codes, ""), self.options, place, **about
        )
        how = f"an order down each of the judges {in_columns(columns)}, best first"
        return Reading(profile, how, ["counts in the header"] if counted else [], place=place)
