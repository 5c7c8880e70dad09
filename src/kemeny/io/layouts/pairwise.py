"""Pairwise data: a matrix of wins, a tournament's cross-table, or rows of winner and loser."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kemeny.io import numbering
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.cells import SCORELINE, scoreline
from kemeny.io.entries import distinct_names, from_games, named_cells
from kemeny.io.hints import Ambiguity, Hint
from kemeny.io.layouts.matches import draw_columns, winner_and_loser
from kemeny.io.reading import Reading
from kemeny.io.table import MUCH, Column, Columns, DataTable
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import item_names, match_names, name_key, require_known
from kemeny.utils.text import counted, unguard_formula

MATRIX_CORNER = "(wins)"
MATRIX = Hint("a cell is how often its row beat its column", layout="pairwise")
_ARC_ENDS = ("source target", "src dst", "tail head", "from to", "u v")


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Propose a matrix if rows and columns have the same names, or arcs if so headed."""
    table, stated = evidence.table, evidence.layout == "pairwise"
    if not evidence.scored and (found := square(evidence)):
        cells = table.codes[:300, found[1:301]]
        played = ~np.eye(len(cells), dtype=bool) & ~table.vocabulary.missing[cells]
        texts = table.vocabulary.array[cells[played][:1000]]
        # In a table of points each pair shares a total. Ranks may too, but none is below 1.
        points = np.where(played, table.vocabulary.value[cells], np.nan)
        totals = (points + points.T)[~np.isnan(points + points.T)]
        shared = len(totals) > 2 and np.ptp(totals) == 0 and totals[0] and np.nanmin(points) < 1
        named = name_key(unguard_formula(table.text(found[0])[0])) == name_key(found[1].name)
        if 2 * sum(bool(SCORELINE.fullmatch(text)) for text in texts) > len(texts):
            yield Strength.UNIQUE, CrossTable(evidence, found)
        elif stated or shared or (named and not (evidence.selected or table.used - found)):
            yield Strength.UNIQUE, Matrix(evidence, [found[0], *sorted(found[1:])])
    if evidence.scored or evidence.layout == "matches":
        return
    pair = winner_and_loser(evidence)
    columns = evidence.selected or Columns(sorted(evidence.free + evidence.index + evidence.names))
    arcs = len(columns) < 4 and " ".join(column.words for column in columns[:2]) in _ARC_ENDS
    if pair and (stated or not draw_columns(evidence, pair)):
        counts = (evidence.free - pair).where(lambda c: c.weighs or c.words in ("wins", "times"))
        yield Strength.DECLARED, ArcList(evidence, pair + counts[:1])
    elif stated or (arcs and all(column.weighs for column in columns[2:])):
        fits = len(columns) - len(table.rows) in (0, 1)
        listed = arcs or (len(columns) in (2, 3, 4) and (columns[1].worded or not fits))
        yield Strength.DECLARED, (ArcList if listed else Matrix)(evidence, columns)


def guesses(evidence: Evidence) -> Iterator[Hint]:
    """Yield a hint to read the table as a pairwise matrix, if `square` finds one in it."""
    if found := square(evidence):
        yield Columns([found[0], *sorted(found[1:])]).hint().then(MATRIX)


def square(evidence: Evidence) -> list[Column]:
    """For a square table, the column of row names and then each row's matching column; else [].

    A row's column is known by its name, or else by a diagonal that holds no result.
    """
    table, size = evidence.table, len(evidence.table.rows)
    if not 2 <= size < len(table.used):
        return []
    labels = Columns(evidence.free[:10]).having("worded").having("distinct") or table.used
    names = (evidence.names or evidence.index or labels)[0]
    free = (evidence.chosen or evidence.free) - [names]
    headed = {name_key(column.name): column for column in free}
    rows = [name_key(unguard_formula(name)) for name in table.text(names)]
    if len(set(rows)) == size and set(rows) <= set(headed):
        return [names, *(headed[name] for name in rows)]
    for start in range(min(10, len(free) - size + 1) if size > 2 and names.worded else 0):
        columns = Columns(free[start : start + size])
        marks = set(table.vocabulary.array[table.codes[np.arange(size), columns]])
        if len(marks) == 1 and not re.search(r"\d", *marks) and not columns[0].question:
            return [names, *columns] if _numbered(columns) or not columns.having("numeric") else []
    return []


def _numbered(columns: list[Column]) -> bool:
    return all(column.name == str(at) for at, column in enumerate(columns, 1))


def named_matrix(
    table: DataTable, columns: list[Column], duplicates: str
) -> tuple[Array, list[str]]:
    """A square of numbers, with its rows in the order of its columns, and the columns' names."""
    require_size(0, size := len(table.rows))
    if len(columns) not in (size, size + 1):
        raise KemenyError(f"the matrix must be square, not {size} rows by {len(columns)} columns.")
    cells, names = columns[-size:], [column.name for column in columns[-size:]]
    labels = list(map(unguard_formula, table.text(columns[0]))) if len(columns) > size else []
    if not table.has_header or (labels and _numbered(cells) and not columns[0].numbers):
        names = labels or list(item_names(None, size))
    elif labels and not names[-1]:  # R leaves the corner out of the header.
        names = [column.name for column in columns[:-1]]
    names, labels = distinct_names(names, duplicates), distinct_names(labels, duplicates)
    if labels and (matched := match_names(labels, names)) != names:
        require_known(matched, names, "a row of the matrix")
        row_of = {name: row for row, name in enumerate(distinct_names(matched, "error"))}
        table = table.part([row_of[name] for name in names])
    diagonal = table.codes[np.arange(size), cells]
    if not np.ptp(diagonal) and table.vocabulary.word[diagonal[0]]:
        # A mark like X only says that nobody plays themselves.
        table = replace(table, codes=table.codes.copy())
        table.codes[np.arange(size), cells] = 0
    return table.values(cells).astype(float, copy=False), names


class Matrix(Candidate):
    """A square of weights, after the column that names its rows if there is one."""

    layout, role = "pairwise", "item"

    def roles(self) -> dict[Column, str]:
        return super().roles() | dict.fromkeys(self.columns[: -len(self.table.rows)], "item name")

    def odds(self) -> float:
        return 7

    def objections(self) -> Iterator[Ambiguity]:
        if self.evidence.layout or self.columns[0].name == MATRIX_CORNER:
            return
        values = self.columns.sample[:, 1:]
        cause = "the rows are named as the columns, but each is also a ranking."
        # Each jury gives out the same points. Wins would not be alike one way, and not the other.
        across, down = numbering.same_points(values), numbering.same_points(values.T)
        if numbering.strict(values).all() and (np.nanmax(values, axis=1, initial=0) > 2).all():
            yield Ambiguity(cause, Hint("each row is a judge", layout="ranks"), MATRIX)
        elif across and not down:
            yield Ambiguity(cause, Hint("each row judges", layout="scores", best="high"), MATRIX)
        elif down and not across:
            yield Ambiguity(cause, Hint("each column is a judge", items_in_rows=True), MATRIX)

    def read(self) -> Reading:
        wins, names = named_matrix(self.table, self.columns, self.options["duplicates"])
        profile = Profile._from_wins(np.nan_to_num(wins, copy=False), names)
        return Reading(profile, "a matrix whose cell (i, j) is the weight for i ahead of j")


class CrossTable(Candidate):
    """A column of names, and then a game in each cell, with the score of its row first."""

    layout, role = "matches", "opponent"

    def roles(self) -> dict[Column, str]:
        return super().roles() | {self.columns[0]: "item name"}

    def read(self) -> Reading:
        table, columns = self.table, Columns(self.columns[1:])
        (side, items), codes = named_cells(table, self.columns[:1]), table.codes[:, columns]
        played = ~table.vocabulary.missing[codes] & ~np.eye(len(codes), dtype=bool)
        results = np.vectorize(scoreline, otypes=[float])(cells := table.vocabulary.array[codes])
        for row, at in np.argwhere(played & np.isnan(results)):
            void = Hint("that is no result", missing=[cells[row, at]])
            raise Ambiguity(f"{table.cell(row, columns[at])} is no score like 2-1.", void)
        # Where sides meet once, the table may show each game from both of them.
        goals = [[re.findall(r"[^-–: ]+", cell) for cell in row] for row in cells.tolist()]
        mirrored = all(goals[u][v] == goals[v][u][::-1] for u, v in np.argwhere(played))
        games = np.argwhere(np.triu(played) if mirrored else played)
        profile = from_games(side[games, 0], results[*games.T], items, table.rows[games[:, 0]])
        how = f"a cross-table of games {columns.place}, with the row's score first"
        draws = counted(int((results[*games.T] == 0).sum()), "draw")
        return Reading(profile, how, [draws, "each game shown twice"] if mirrored else [draws])


class ArcList(Candidate):
    """Rows of winner, loser and perhaps a count; or of two sides and the wins of each."""

    layout = "pairwise"

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        super().__init__(evidence, columns if len(columns) == 4 else columns[:2])
        self.names, given = [], self.counts is not None or evidence.weights is not None
        if len(columns) == 3 and not given:
            self.counts, self.others = columns[2], self.others - columns
        elif len(self.others) == 1 and not given:
            self.strays = self.others.having("numeric").having("name").lacking("background")

    def odds(self) -> float:
        first, second = self.columns[:2]
        return 5 * (first.overlap(second) >= MUCH) + 2 * first.has("winning side") - 1.5

    def choice(self) -> Hint:
        return Hint("the first beat the second", layout="pairwise", columns=self.columns.typed)

    def roles(self) -> dict[Column, str]:
        roles = ["side", "side", "wins", "wins"] if self.columns[2:] else ["winner", "loser"]
        return dict(zip(self.columns, roles, strict=True))

    def objections(self) -> Iterator[Ambiguity]:
        if not self.selected and (draws := draw_columns(self.evidence, self.columns)):
            ties = Hint("they are ties", layout="matches")
            yield Ambiguity(f"{draws[0]} marks draws, which would count as wins.", ties)

    def read(self) -> Reading:
        table, (first, second, *wins) = self.table, self.columns
        # A game that is still to be played has neither a winner nor a loser.
        named = table.codes[:, self.columns].any(axis=1)
        unplayed = int((~named).sum()) if named.any() else 0
        table = table.part(named) if unplayed else table
        ends, items = named_cells(table, [first, second])
        amounts = [table.amounts(c) for c in (self.counts, self.evidence.weights) if c is not None]
        weights = np.prod([np.ones(len(ends)), *amounts], axis=0)
        how = f"winners in column {first + 1} and losers in column {second + 1}"
        if wins:
            ends = np.concatenate([ends, ends[:, ::-1]])
            weights = np.concatenate([weights * table.amounts(column) for column in wins])
            how = f"two sides and the wins of each {self.columns.place}"
        if self.evidence.aside and not wins and not (weights % 1).any():
            # To be grouped or resampled by a column, the games must stay apart.
            games = table.part(kept := ends[:, 0] != ends[:, 1])
            about = self.about_rows(games) | {"counts": weights[kept], "weights": None}
            profile = from_games(ends[kept], np.ones(kept.sum()), items, games.rows, **about)
        else:
            profile = Profile._from_arcs(ends[:, 0], ends[:, 1], weights, items)
        logged = first.has("winning side") and not self.evidence.layout
        note = f"{counted(unplayed, 'row')} without names left out" if unplayed else ""
        return Reading(profile, how).changed(note, kind="matches" if logged else "pairwise")
