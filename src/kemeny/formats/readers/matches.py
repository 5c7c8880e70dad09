"""A game on each row. Each game is a judge who ranks two items, so that a draw is a tie."""

import numpy as np

from kemeny.data.limits import require_size
from kemeny.data.profile import Profile
from kemeny.formats import outcomes
from kemeny.formats.hints import Hints
from kemeny.formats.plan import Plan
from kemeny.formats.readers.judges import about_rows, at_rows, column_notes
from kemeny.formats.readers.long import coded_names
from kemeny.formats.reading import Reading
from kemeny.formats.table import Table
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.text import counted, listing

_HOW = {
    "winner": "the winner in column {}",
    "number": "the result in column {}",
    "scores": "scores in columns {} and {}",
    "draw flag": "the first wins unless column {} marks a draw",
    "first wins": "the first wins",
}


def read(plan: Plan, table: Table, hints: Hints) -> Reading:
    """The games that have a result, between two different sides."""
    results, notes = _results(plan, table), []
    if (unplayed := np.isnan(results)).all():
        raise KemenyError("no game has a result.")
    if unplayed.any():
        notes.append(f"{counted(int(unplayed.sum()), 'game')} without a result left out")
        table, results = table.part(~unplayed), results[~unplayed]
    pairs, items = coded_names(table, plan.columns[:2], by_name=True)
    if (alone := pairs[:, 0] == pairs[:, 1]).all():
        raise KemenyError(f"row {table.rows[0]}: {listing([items[pairs[0, 0]]])} plays itself.")
    if alone.any():
        notes.append(f"{counted(int(alone.sum()), 'game')} of a side against itself left out")
        table, results, pairs = table.part(~alone), results[~alone], pairs[~alone]
    require_size(len(pairs), len(items))
    levels = np.zeros((len(pairs), len(items)), np.int16)
    games = np.arange(len(pairs))
    levels[games, pairs[:, 0]] = 1 + (results < 0)
    levels[games, pairs[:, 1]] = 1 + (results > 0)
    profile = Profile._from_levels(levels, tuple(items), **about_rows(plan, table))
    first, second, *rest = (at + 1 for at in plan.columns)
    how = f"games between columns {first} and {second}, {_HOW[str(plan.outcome)].format(*rest)}"
    how += f", {plan.best}er wins" * (plan.outcome == "scores")
    notes = [counted(int((results == 0).sum()), "draw"), *notes, *column_notes(plan, table, hints)]
    return Reading(at_rows(profile, table.rows), how, notes)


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
