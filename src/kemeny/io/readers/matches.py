"""A game on each row. Each game is a judge who ranks two items, so that a draw is a tie."""

import re
from dataclasses import replace

import numpy as np

from kemeny.io import outcomes
from kemeny.io.columns import in_columns
from kemeny.io.hints import Hints
from kemeny.io.plan import Plan
from kemeny.io.readers.judges import about_rows, at_rows, column_notes
from kemeny.io.readers.long import coded_names
from kemeny.io.reading import Reading
from kemeny.io.table import Table
from kemeny.profile import Profile
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.text import counted, listing

_HOW = {
    "winner": "the winner in column {}",
    "number": "the result in column {}",
    "scores": "scores in columns {} and {}",
    "draw flag": "the first wins unless column {} marks a draw",
    "first wins": "the first wins",
}


def read(plan: Plan, table: Table, hints: Hints) -> Reading:
    """The games that have a result, between two different sides."""
    if plan.outcome == "cross-table":
        return _cross_table(plan, table, hints)
    results, notes = _results(plan, table), []
    if (unplayed := np.isnan(results)).all():
        raise KemenyError("no game has a result.")
    if unplayed.any():
        notes.append(f"{counted(int(unplayed.sum()), 'game')} without a result left out")
        table, results = table.part(~unplayed), results[~unplayed]
    pairs, items = _sides(plan, table)
    if (alone := pairs[:, 0] == pairs[:, 1]).all():
        raise KemenyError(f"row {table.rows[0]}: {listing([items[pairs[0, 0]]])} plays itself.")
    if alone.any():
        notes.append(f"{counted(int(alone.sum()), 'game')} of a side against itself left out")
        table, results, pairs = table.part(~alone), results[~alone], pairs[~alone]
    levels = _levels(pairs, results, len(items))
    profile = Profile._from_levels(levels, tuple(items), **about_rows(plan, table))
    first, second, *rest = (at + 1 for at in plan.columns)
    how = f"games between columns {first} and {second}, {_HOW[str(plan.outcome)].format(*rest)}"
    how += f", {plan.best}er wins" * (plan.outcome == "scores")
    if plan.partners:
        notes.insert(0, f"the sides go on {in_columns(plan.partners)}")
    notes = [counted(int((results == 0).sum()), "draw"), *notes, *column_notes(plan, table, hints)]
    return Reading(at_rows(profile, table.rows), how, notes)


def _levels(pairs: Array, results: Array, items: int) -> Array:
    require_size(len(pairs), items)
    levels = np.zeros((len(pairs), items), np.int16)
    games = np.arange(len(pairs))
    levels[games, pairs[:, 0]] = 1 + (results < 0)
    levels[games, pairs[:, 1]] = 1 + (results > 0)
    return levels


def _sides(plan: Plan, table: Table) -> tuple[Array, list[str]]:
    """Each game's two sides as indices into their names. A side of two columns is "a / b"."""
    codes, names = coded_names(table, [*plan.columns[:2], *plan.partners], by_name=True)
    if not plan.partners:
        return codes, names
    halves = np.stack([codes[:, :2], codes[:, 2:]], axis=2)
    if np.isin(codes[:, :2], codes[:, 2:]).any():
        halves.sort(axis=2)  # Two players are the same side in either order.
    sides, pairs = np.unique(halves.reshape(-1, 2), axis=0, return_inverse=True)
    return pairs.reshape(-1, 2), [f"{names[one]} / {names[other]}" for one, other in sides]


def _cross_table(plan: Plan, table: Table, hints: Hints) -> Reading:
    """A game in each cell, with the score of its row first."""
    side, items = coded_names(table, plan.names, by_name=True)
    codes = table.codes[:, plan.columns]
    played = ~table.vocabulary.missing[codes] & ~np.eye(len(codes), dtype=bool)
    cells = np.column_stack([table.texts(at) for at in plan.columns])
    results = np.vectorize(outcomes.scoreline, otypes=[float])(cells)
    if (unread := played & np.isnan(results)).any():
        at = int(unread.any(axis=0).argmax())
        raise table.unread(unread[:, at], plan.columns[at], "is no score like 2-1", "no result")
    # Where sides meet once, the table may show each game from both of them.
    goals = [[re.findall(r"[^-–: ]+", cell) for cell in row] for row in cells.tolist()]
    mirrored = all(
        goals[one][other] == goals[other][one][::-1] for one, other in np.argwhere(played)
    )
    rows, columns = np.nonzero(np.triu(played) if mirrored else played)
    pairs, results = np.column_stack([side[rows, 0], side[columns, 0]]), results[rows, columns]
    profile = Profile._from_levels(
        _levels(pairs, results, len(items)), tuple(items), None, None, None, {}
    )
    how = f"a cross-table of games {in_columns(plan.columns)}, with the row's score first"
    notes = [counted(int((results == 0).sum()), "draw"), *["each game shown twice"] * mirrored]
    aside = column_notes(replace(plan, items_in_rows=True), table, hints)
    return Reading(at_rows(profile, table.rows[rows]), how, notes + aside)


def _results(plan: Plan, table: Table) -> Array:
    """1 where the first side won, -1 where the second did, 0 for a draw, NaN for no result."""
    sign, at = -1 if plan.best == "low" else 1, plan.columns[-1]
    if plan.outcome == "first wins":
        return np.ones(len(table.codes))
    if plan.outcome == "scores":
        first, second = table.values(plan.columns[2:]).T
        return np.asarray(sign * np.sign(first - second))
    if plan.outcome == "number":
        return np.asarray(sign * np.asarray(outcomes.numbered_results(table, at)))
    if plan.outcome == "draw flag":
        results, expected = 1 - outcomes.draws(table, at), "is neither yes nor no"
    else:
        results, expected = outcomes.winners(table, plan.columns), "names neither side, nor a draw"
    if (unread := np.isnan(results) & ~table.vocabulary.missing[table.codes[:, at]]).any():
        raise table.unread(unread, at, expected, "no result")
    return results
