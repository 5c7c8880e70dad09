"""Why is one item above another?"""

from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.analysis.explanation_result import Explanation, Link
from kemeny.analysis.study import Study
from kemeny.options import SETTINGS, takes
from kemeny.result import Result
from kemeny.solvers.table import find_method
from kemeny.tally import tally
from kemeny.utils.arrays import Array
from kemeny.utils.errors import Interrupted, KemenyError
from kemeny.utils.names import match_names, require_known
from kemeny.utils.text import listing, number

# Sums of weights in floating point that differ by less than this share are equal.
_NOISE = 1e-12


@takes(SETTINGS)
def explain(profile: Any, a: object, b: object, **settings: Any) -> Explanation:
    """Solve, and say why two items stand as they do.

    It solves a second time with the two required the other way round, which proves what that costs.

    Parameters
    ----------
    profile
        The judges' rankings, in any form that `kemeny.solve` takes.
    a, b
        The names of two items, in any letter case.

    Returns
    -------
    Explanation
        Their head-to-head, the cost of swapping them, and any cycle that overrules the majority.

    Raises
    ------
    KemenyError
        For bad input, an unknown or unplaced item, or a method that is not exact.
    Interrupted
        On Ctrl-C. Its ``result`` holds what was found until then.

    Examples
    --------
    >>> why = explain(["A > B > C"] * 4 + ["B > C > A"] * 3 + ["C > A > B"] * 2, "A", "C")
    >>> why.ahead, why.behind, why.swap_cost, why.cycle
    (4, 5, 4, ['A', 'B', 'C'])
    """
    study = Study.of(profile, settings)
    first, second = _two_items(study, a, b)
    name, method = find_method(study.search.get("method", "auto"))
    if not method.exact:
        raise KemenyError(f"Pricing a swap needs an exact method, and {name} is not one.")
    result, items = study.solve(), study.profile.items
    ranks = np.array([rank or 0 for rank in result.ranks])
    upper, lower = (first, second) if ranks[first] <= ranks[second] else (second, first)
    duel = _link(study, first, second)
    winner, loser = (first, second) if duel.ahead > duel.behind else (second, first)
    overruled = duel.ahead != duel.behind and ranks[winner] >= ranks[loser]
    path = _chain(study, ranks, loser, winner) if overruled else []
    links = [_link(study, i, j) for i, j in zip(path, [*path[1:], *path[:1]], strict=True)]
    explanation = Explanation(result, *duel, None, links)
    try:
        return replace(explanation, swapped=_swapped(study, result, items[lower], items[upper]))
    except Interrupted as interrupt:
        raise Interrupted(replace(explanation, swapped=interrupt.result)) from None


def _two_items(study: Study, a: object, b: object) -> tuple[int, int]:
    items = study.profile.items
    names = match_names([str(a), str(b)], items)
    require_known(names, items, "The question")
    if names[0] == names[1]:
        raise KemenyError(f"Name two different items, not {listing(names[:1])} twice.")
    if unplaced := [name for name in names if items.index(name) not in study.penalties.kept]:
        raise KemenyError(
            f"{listing(unplaced)} has no place in the ranking (weight zero, or compared with "
            "nothing), so there is nothing to explain."
        )
    return items.index(names[0]), items.index(names[1])


def _link(study: Study, i: int, j: int) -> Link:
    """The judge weight for i ahead of j, tied with it, and behind it."""
    profile = study.profile
    if profile.wins is not None:
        weights = [profile.wins[i, j], 0, profile.wins[j, i]]
    else:
        levels = profile.levels[:, [i, j]]
        least_ranked = {"ignore": 2, "below": 1, "last": 0}[study.unranked]
        votes = profile.votes * (np.count_nonzero(levels, axis=1) >= least_ranked)
        mine, other = np.where(levels > 0, levels, np.inf).T
        weights = [votes @ (mine < other), votes @ (mine == other), votes @ (mine > other)]
    plain = (int(w) if w % 1 == 0 else float(number(float(w))) for w in weights)
    return Link(profile.items[i], profile.items[j], *plain)


def _chain(study: Study, ranks: Array, source: int, target: int) -> list[int]:
    """Majorities that lead from source to target, none of which the consensus reverses.

    It is the shortest chain in which every margin is at least that of target over source, or
    failing that the shortest of all. It is empty if there is none.
    """
    between = np.flatnonzero((ranks >= ranks[source]) & (ranks <= ranks[target]))
    counts = tally(study.profile, study.unranked, between)
    margins = counts.before.T - counts.before
    margins *= (ranks[between, None] <= ranks[between]) & (margins > _NOISE * counts.tie)
    start, end = between.searchsorted([source, target]).tolist()
    overruled = counts.before[start, end] - counts.before[end, start]
    path = _shortest(margins * (margins >= overruled), start, end) or _shortest(margins, start, end)
    return [int(between[at]) for at in path]


def _shortest(margins: Array, start: int, end: int) -> list[int]:
    """Of the shortest paths over positive margins, one whose weakest margin is largest."""
    previous = np.full(len(margins), -1)
    previous[start] = start
    front, widths = np.array([start]), np.array([margins.max()])
    while len(front) and previous[end] < 0:
        through = np.minimum(widths[:, None], margins[front])
        reached = np.flatnonzero(through.any(axis=0) & (previous < 0))
        previous[reached] = front[through[:, reached].argmax(axis=0)]
        front, widths = reached, through[:, reached].max(axis=0)
    path = [end] if previous[end] >= 0 else []
    while path and path[-1] != start:
        path.append(int(previous[path[-1]]))
    return path[::-1]


def _swapped(study: Study, result: Result, lower: str, upper: str) -> Result | None:
    """The best ranking with the lower item ahead; None if the user's constraints allow none."""
    given = study.search.get("require") or ()
    required = [given] if isinstance(given, str) else list(given)
    try:
        return study.solve(require=[*required, f"{lower} > {upper}"], start=result.ranking)
    except KemenyError:
        # All else is as in the first solve, so the new requirement is what conflicts.
        if not study.constrained:
            raise
        return None
