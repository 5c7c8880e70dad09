"""Why is one item above another?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from kemeny.analysis.study import Study, group_numbers, levels_of
from kemeny.options import SETTINGS, takes
from kemeny.printing import Printable, Section, Table
from kemeny.result import Result
from kemeny.tally import tally
from kemeny.utils.arrays import Array
from kemeny.utils.errors import Interrupted, KemenyError
from kemeny.utils.graphs import shortest_path
from kemeny.utils.names import match_names, require_known
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, number

_MOST_ITEMS_SPELLED_OUT = 12
# Sums of weights in floating point that differ by less than this share are equal.
_NOISE = 1e-12


class Link(NamedTuple):
    """The judge weight for ``a`` ahead of ``b``, tied with it, and behind it."""

    a: str
    b: str
    ahead: float
    tied: float
    behind: float


@dataclass(frozen=True, repr=False)
class Explanation(Printable):
    """Two items compared: their head-to-head, and the cost of swapping them.

    Attributes
    ----------
    result
        The consensus.
    a, b
        The two items.
    ahead, tied, behind
        The judge weight for ``a`` ahead of ``b``, tied with it, and behind it.
    swapped
        The best ranking in which the lower of the two is ahead, or ``b`` if they are tied. None if
        the constraints allow no such ranking.
    links
        The majorities of a cycle that overrules the one between the two, which comes last.
    """

    result: Result
    a: str
    b: str
    ahead: float
    tied: float
    behind: float
    swapped: Result | None
    links: list[Link]

    @property
    def swap_cost(self) -> float | None:
        """How much the distance must rise for the swap; None if the constraints forbid it."""
        return None if self.swapped is None else _rise(self.result.distance, self.swapped.distance)

    @property
    def swap_status(self) -> Literal["optimal", "feasible", "infeasible"]:
        """``optimal`` if both rankings are proved, and with them the cost."""
        if self.swapped is None:
            return "infeasible"
        return "optimal" if self.result.status == self.swapped.status == "optimal" else "feasible"

    @property
    def cycle(self) -> list[str] | None:
        """The cycle that overrules the pair: each item beats the next, and the last the first."""
        return [link.a for link in self.links] or None

    def to_dict(self) -> dict[str, Any]:
        """The consensus's JSON object, with the head-to-head, the swap and the cycle."""
        names = ("a", "b", "ahead", "tied", "behind", "swap_cost", "swap_status", "cycle")
        return self.result.to_dict() | {
            **{name: getattr(self, name) for name in names},
            "swap_ranks": None if self.swapped is None else self.swapped.ranks,
        }

    def table(self) -> list[Sequence[object]]:
        """The head-to-head of the two items, and then of the other pairs on the cycle."""
        asked = (self.a, self.b, self.ahead, self.tied, self.behind)
        return [("first", "second", "ahead", "tied", "behind"), asked, *self.links[:-1]]

    def findings(self) -> list[str]:
        """The places, the head-to-head, any cycle, and the swap, in sentences."""
        pair = [self.result.items.index(name) for name in (self.a, self.b)]
        here, there = (self.result.places[item] or 0 for item in pair)
        a, b = listing([self.a]), listing([self.b])
        if len(set(group_numbers(self.result)[pair])) > 1:
            return [f"{a} and {b} are in groups that nobody compared, so they have no order."]
        upper, lower = (a, b) if here <= there else (b, a)
        places = f"{upper} (rank {min(here, there)}) is above {lower} (rank {max(here, there)})."
        if here == there:
            places = f"{a} and {b} are tied, at rank {here}."
        lines = [places, self._head_to_head(a, b)]
        if self.ahead != self.behind and (self.ahead - self.behind) * (there - here) <= 0:
            lines.append(self._overruled(here == there))
        return [*lines, self._swap(lower, upper)]

    def sections(self, top: int | None = None) -> list[Section]:
        *lines, swap = self.findings()
        if lines and self.swapped is not None and len(self.result.items) <= _MOST_ITEMS_SPELLED_OUT:
            swap += f"\n  consensus  {self.result.ranking}\n  swapped    {self.swapped.ranking}"
        if not self.links:
            return ["\n".join([*lines, swap]), self.result.summary()]
        rows = [
            (one.a, one.b, f"{number(one.ahead)} to {number(one.behind)}") for one in self.links
        ]
        cycle = Table([("winner", "loser", "by"), *rows])
        return ["\n".join(lines), cycle, swap, self.result.summary()]

    def _head_to_head(self, a: str, b: str) -> str:
        if not self.ahead + self.tied + self.behind:
            return "Nobody compared the two, so only other items can order them."
        weighted = ", by judge weight" if (self.result.profile.weights != 1).any() else ""
        ties = f", and {number(self.tied)} for a tie" if self.tied else ""
        votes = f"{number(self.ahead)} for {a}, {number(self.behind)} for {b}"
        return f"Head to head{weighted}: {votes}{ties}."

    def _overruled(self, tied: bool) -> str:
        if tied and self.tied >= abs(self.ahead - self.behind):
            cause = "The votes for a tie are at least the margin, so a tie costs this pair least."
            return f"{cause} They also lie on a cycle of majorities:" if self.links else cause
        if self.links:
            return "That majority lies on a cycle, and no ranking can follow all of a cycle:"
        if self.result.unconstrained_distance is not None:
            return "That majority gives way, to the constraints or to ties with other items."
        if self.result.status != "optimal":
            return "That majority is not followed, though no cycle forces this."
        return "That majority gives way, since following it would break ties with other items."

    def _swap(self, lower: str, upper: str) -> str:
        move = f"Putting {lower} above {upper}"
        if self.swapped is None:
            return f"{move} is not possible under the constraints."
        if self.swap_status == "feasible":
            least = _rise(self.result.distance, self.swapped.lower_bound or 0)
            most = _rise(self.result.lower_bound or 0, self.swapped.distance)
            return (
                f"{move} adds {number(self.swap_cost or 0)} to the distance, as far as the search "
                f"got. That is not proved: it lies between {number(least)} and {number(most)}."
            )
        if not self.swap_cost:
            return f"{move} costs nothing: that ranking is optimal too."
        return (
            f"{move} adds {number(self.swap_cost)} to the distance, however the other items are "
            "then arranged (proved)."
        )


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
    study = Study.of(profile, settings, "An explanation")
    first, second = _two_items(study, a, b)
    study.require_exact("Pricing a swap")
    result, items = study.solve(), study.profile.items
    if result.ranking.has_ties and not result.ties and result.ranks[first] != result.ranks[second]:
        # The swap is solved without tying the items that are scored alike, so its baseline is too.
        study = replace(study, definition=replace(study.definition, ties_by_default=False))
        result = study.solve()
    ranks = levels_of([result])[0]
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
    if thin := [name for name in names if items.index(name) in study.definition.provisional]:
        raise KemenyError(
            f"{listing(thin)} is provisional: it has too few results to be ranked. To rank it "
            f"anyway, pass {spell(unranked='ignore')}."
        )
    if unplaced := [name for name in names if items.index(name) not in study.penalties.kept]:
        raise KemenyError(
            f"{listing(unplaced)} has no place in the ranking (weight zero, or compared with "
            "nothing), so there is nothing to explain."
        )
    return items.index(names[0]), items.index(names[1])


def _link(study: Study, i: int, j: int) -> Link:
    """The judge weight for i ahead of j, tied with it, and behind it."""
    profile = study.profile.among([i, j])
    if profile.wins is not None:
        weights = [profile.wins[0, 1], 0, profile.wins[1, 0]]
    else:
        levels = profile.levels
        least_ranked = {"ignore": 2, "below": 1, "last": 0}[study.unranked]
        votes = profile.votes * (np.count_nonzero(levels, axis=1) >= least_ranked)
        mine, other = np.where(levels > 0, levels, np.inf).T
        weights = [votes @ (mine < other), votes @ (mine == other), votes @ (mine > other)]
    plain = (int(w) if w % 1 == 0 else float(number(float(w))) for w in weights)
    return Link(profile.items[0], profile.items[1], *plain)


def _chain(study: Study, ranks: Array, source: int, target: int) -> list[int]:
    """A path of majorities from source to target, none of which the consensus reverses.

    It is the shortest chain in which every margin is at least that of target over source, or
    failing that the shortest of all. It is empty if there is none.
    """
    between = np.flatnonzero((ranks >= ranks[source]) & (ranks <= ranks[target]))
    counts = tally(study.profile, study.unranked, between)
    margins = counts.before.T - counts.before
    margins *= (ranks[between, None] <= ranks[between]) & (margins > _NOISE * counts.tie)
    start, end = between.searchsorted([source, target]).tolist()
    overruled = counts.before[start, end] - counts.before[end, start]
    path = shortest_path(margins * (margins >= overruled), start, end)
    path = path or shortest_path(margins, start, end)
    return [int(between[at]) for at in path]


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


def _rise(old: float, new: float) -> float:
    """The rise in distance, never negative, and without the noise of floating point."""
    if isinstance(new - old, int):
        return max(new - old, 0)
    return 0.0 if new - old <= 1e-12 * abs(old) else float(f"{new - old:.10g}")
