"""Pairwise data: a matrix of wins, a tournament's cross-table, or rows of winner and loser."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kemeny.io import numbering
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength, named_cells
from kemeny.io.cells import SCORELINE, scoreline
from kemeny.io.entries import distinct_names, from_games
from kemeny.io.hints import AmbiguousInput, Suggestion
from kemeny.io.layouts.matches import draw_columns, winner_and_loser
from kemeny.io.reading import Reading
from kemeny.io.table import Column, DataTable, in_columns
from kemeny.options import Layout
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import item_names, match_names, name_key, require_known
from kemeny.utils.text import counted, unguard_formula

MATRIX_CORNER = "(wins)"
MATRIX = Suggestion("a cell is how often its row beat its column", layout="pairwise")
ARC_ENDS = ("source target", "src dst", "tail head", "from to", "u v")


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """A candidate if the table is square and named alike both ways, or is headed as arcs."""
    table, stated = evidence.table, evidence.layout == "pairwise"
    if evidence.scored:
        return
    if found := square(evidence):
        cells = table.codes[:, found[1:]]
        played = ~np.eye(len(cells), dtype=bool) & ~table.vocabulary.missing[cells]
        texts = table.vocabulary.array[cells[played][:1000]]
        if 2 * sum(bool(SCORELINE.fullmatch(text)) for text in texts) > len(texts):
            yield Strength.SQUARE, CrossTable(evidence, found)
            return
        # In a table of points each pair shares a total. Ranks may too, but none is below 1.
        points = np.where(played[:300, :300], table.vocabulary.value[cells[:300, :300]], np.nan)
        totals = (points + points.T)[~np.isnan(points + points.T)]
        shared = len(totals) > 2 and np.ptp(totals) == 0 and totals[0] and np.nanmin(points) < 1
        own = name_key(unguard_formula(table.text(found[0])[0])) == name_key(found[1].name)
        named = own and len(table.used) == len(found)
        if evidence.layout != "matches" and (stated or shared or (named and not evidence.selected)):
            yield Strength.SQUARE, Matrix(evidence, [found[0], *sorted(found[1:])])
            return
    pair = [] if evidence.selected else winner_and_loser(evidence)
    columns = evidence.selected or sorted({*evidence.free, *evidence.index, *evidence.names})
    arcs = len(columns) < 4 and " ".join(column.words for column in columns[:2]) in ARC_ENDS
    if evidence.layout == "matches":
        return
    if pair and (stated or not draw_columns(evidence, pair)):
        counts = [c for c in evidence.others(pair) if c.weighs or c.words in ("wins", "times")]
        yield Strength.DECLARED, ArcList(evidence, [*pair, *counts[:1]], games=not stated)
    elif arcs and all(column.weighs for column in columns[2:]):
        yield Strength.DECLARED, ArcList(evidence, columns)
    elif stated:
        fits = len(columns) - len(table.codes) in (0, 1)
        listed = len(columns) in (2, 3, 4) and (columns[1].worded or not fits)
        yield Strength.DECLARED, (ArcList if listed else Matrix)(evidence, columns)


def square(evidence: Evidence) -> list[Column]:
    """The column that names the rows, and then each row's own column; none if there is no such.

    A row's column is known by its name, or else by a diagonal that holds no result.
    """
    table, size = evidence.table, len(evidence.table.codes)
    labels = [c for c in evidence.free[:10] if c.worded and c.distinct] or table.used[:1]
    names = (evidence.names or evidence.index or labels)[0]
    free = [column for column in evidence.chosen or evidence.free if column != names]
    if not 2 <= size <= len(free):
        return []
    headed = {name_key(column.name): column for column in free}
    rows = [name_key(unguard_formula(name)) for name in table.text(names)]
    if len(set(rows)) == size and set(rows) <= set(headed):
        return [names, *(headed[name] for name in rows)]
    for start in range(min(10, len(free) - size + 1) if size > 2 and names.worded else 0):
        columns = free[start : start + size]
        marks = set(table.vocabulary.array[table.codes[np.arange(size), columns]])
        if len(marks) == 1 and not re.search(r"\d", *marks) and not columns[0].question:
            numbered = [column.name for column in columns] == [str(at + 1) for at in range(size)]
            return [names, *columns] if numbered or not any(c.numeric for c in columns) else []
    return []


def named_matrix(
    table: DataTable, columns: list[Column], duplicates: str
) -> tuple[Array, list[str]]:
    """A square of numbers, with its rows in the order of its columns, and the columns' names."""
    require_size(0, size := len(table.codes))
    if len(columns) not in (size, size + 1):
        raise KemenyError(
            f"the matrix must be square: it has {size} rows and {len(columns)} columns."
        )
    cells, names = columns[-size:], [column.name for column in columns[-size:]]
    labels = None
    if len(columns) > size:
        labels = distinct_names(list(map(unguard_formula, table.text(columns[0]))), duplicates)
    numbered = names == [str(at + 1) for at in range(size)] and not columns[0].numbers
    if not table.has_header or (labels and numbered):
        names = labels or list(item_names(None, size))
    elif labels and not names[-1]:  # R leaves the corner out of the header.
        names = [column.name for column in columns[:-1]]
    names = distinct_names(names, duplicates)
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

    layout: Layout = "pairwise"
    role = "item"

    def roles(self) -> dict[Column, str]:
        size = len(self.table.codes)
        return super().roles() | dict.fromkeys(self.columns[:-size], "item name")

    def objections(self) -> Iterator[AmbiguousInput]:
        values = self.table.sample[:, self.columns[1:]]
        ranked = numbering.strict(values).all() and (np.nanmax(values, axis=1, initial=0) > 2).all()
        # Each jury gives out the same points. Wins would not be alike one way, and not the other.
        sets = (np.sort(np.nan_to_num(one), axis=1) for one in (values, values.T))
        across, down = (
            (one == one[:1]).all() and np.count_nonzero(np.unique(one[:1])) > 2 for one in sets
        )
        if (
            (ranked or across != down)
            and not self.evidence.layout
            and self.columns[0].name != MATRIX_CORNER
        ):
            way = (
                {"layout": "ranks"}
                if ranked
                else {"items_in_rows": True}
                if down
                else {"layout": "scores", "best": "high"}
            )
            judges = Suggestion(
                f"each {'column' if down and not ranked else 'row'} is a judge of the others", **way
            )
            yield AmbiguousInput(
                "the rows are named as the columns, but each is also a ranking.", judges, MATRIX
            )

    def read(self) -> Reading:
        wins, names = named_matrix(self.table, self.columns, self.options["duplicates"])
        profile = Profile._from_wins(np.nan_to_num(wins, copy=False), names)
        return Reading(profile, "a matrix whose cell (i, j) is the weight for i ahead of j")


class CrossTable(Matrix):
    """A game in each cell, with the score of its row first."""

    layout, role = "matches", "opponent"

    def objections(self) -> Iterator[AmbiguousInput]:
        return iter(())

    def read(self) -> Reading:
        table, (names, *columns) = self.table, self.columns
        side, items = named_cells(table, [names])
        cells = table.vocabulary.array[table.codes[:, columns]]
        played = ~table.vocabulary.missing[table.codes[:, columns]] & ~np.eye(
            len(cells), dtype=bool
        )
        results = np.vectorize(scoreline, otypes=[float])(cells)
        for row, at in np.argwhere(played & np.isnan(results))[:1]:
            void = Suggestion("that is no result", missing=[cells[row, at]])
            raise AmbiguousInput(f"{table.cell(row, columns[at])} is no score like 2-1.", void)
        # Where sides meet once, the table may show each game from both of them.
        goals = [[re.findall(r"[^-–: ]+", cell) for cell in row] for row in cells.tolist()]
        mirrored = all(
            goals[one][other] == goals[other][one][::-1] for one, other in np.argwhere(played)
        )
        games = np.argwhere(np.triu(played) if mirrored else played)
        profile = from_games(side[games, 0], results := results[*games.T], items)
        how = f"a cross-table of games {in_columns(columns)}, with the row's score first"
        notes = (
            counted(int((results == 0).sum()), "draw"),
            "each game shown twice" if mirrored else "",
        )
        return Reading(profile, how).changed(
            *notes, origins=table.rows[games[:, 0]], kind="matches"
        )


class ArcList(Candidate):
    """Rows of winner, loser and perhaps a count; or of two sides and the wins of each."""

    layout = "pairwise"

    def __init__(self, evidence: Evidence, columns: list[Column], games: bool = False) -> None:
        super().__init__(evidence, columns if len(columns) == 4 else columns[:2])
        self.games, self.names = games, []
        if len(columns) == 3 and self.counts is None and evidence.weights is None:
            self.counts, self.others = columns[2], evidence.others(columns)

    def choice(self) -> Suggestion:
        return Suggestion(
            "the first beat the second", layout="pairwise", columns=self.table.typed(self.columns)
        )

    def roles(self) -> dict[Column, str]:
        roles = ["side", "side", "wins", "wins"] if self.columns[2:] else ["winner", "loser"]
        return dict(zip(self.columns, roles, strict=True))

    def objections(self) -> Iterator[AmbiguousInput]:
        if self.evidence.selected:
            return
        for column in draw_columns(self.evidence, self.columns)[:1]:
            ties = Suggestion("they are ties", layout="matches")
            yield AmbiguousInput(f"{column} marks draws, which would count as wins.", ties)
        counted_already = self.counts is not None or self.evidence.weights is not None
        for column in self.others if len(self.others) == 1 and not counted_already else []:
            if column.name and column.numeric and not column.headed("background"):
                yield self.evidence.unaccounted(column, "may count the wins", self.choice())

    def read(self) -> Reading:
        table, (first, second, *wins) = self.table, self.columns
        ends, items = named_cells(table, [first, second])
        amounts = [table.amounts(c) for c in (self.counts, self.evidence.weights) if c is not None]
        weights = np.prod([np.ones(len(ends)), *amounts], axis=0)
        how = f"winners in column {first + 1} and losers in column {second + 1}"
        proper = ends[:, 0] != ends[:, 1]
        if self.evidence.aside and not wins and not (weights % 1).any():
            # To be grouped or resampled by a column, the games must stay apart.
            about = self.about_rows(table.part(proper)) | {
                "counts": weights[proper],
                "weights": None,
            }
            profile = replace(
                from_games(ends[proper], np.ones(proper.sum()), items, **about),
                origins=table.rows[proper],
            )
        else:
            if wins:
                ends = np.concatenate([ends, ends[:, ::-1]])
                weights = np.concatenate([weights * table.amounts(column) for column in wins])
                how = f"sides {in_columns([first, second])}, and their wins {in_columns(wins)}"
            profile = Profile._from_arcs(ends[:, 0], ends[:, 1], weights, items)
        return Reading(profile, how).changed(kind="matches" if self.games else "pairwise")
