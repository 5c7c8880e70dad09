"""Why two items stand as they do, as figures and in sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from kemeny.printing import Written
from kemeny.result import Result
from kemeny.utils.text import columns_text, listing, number

_MOST_ITEMS_SPELLED_OUT = 12


class Link(NamedTuple):
    """The judge weight for ``a`` ahead of ``b``, tied with it, and behind it."""

    a: str
    b: str
    ahead: float
    tied: float
    behind: float


@dataclass(frozen=True, repr=False)
class Explanation(Written):
    """Two items held against each other.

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
        If a cycle overrules the majority between the two: its majorities, the overruled one last.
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
        rank = dict(zip(self.result.items, self.result.ranks, strict=True))
        here, there = rank[self.a] or 0, rank[self.b] or 0
        a, b = listing([self.a]), listing([self.b])
        upper, lower = (a, b) if here <= there else (b, a)
        places = f"{upper} (rank {min(here, there)}) is above {lower} (rank {max(here, there)})."
        if here == there:
            places = f"{a} and {b} are tied, at rank {here}."
        lines = [places, self._head_to_head(a, b)]
        if self.ahead != self.behind and (self.ahead - self.behind) * (there - here) <= 0:
            lines.append(self._overruled(here == there))
        return [*lines, self._swap(lower, upper)]

    def __str__(self) -> str:
        *lines, swap = self.findings()
        rows = [(f"  {link.a}", "beats", link.b, _score(link)) for link in self.links]
        lines += [columns_text(rows, "<<<<"), swap] if rows else [swap]
        if self.swapped is not None and len(self.result.items) <= _MOST_ITEMS_SPELLED_OUT:
            lines += [f"  consensus  {self.result.ranking}", f"  swapped    {self.swapped.ranking}"]
        return "\n".join([*lines, "", self.result.summary()])

    def _head_to_head(self, a: str, b: str) -> str:
        if not self.ahead + self.tied + self.behind:
            return "Nobody compared the two, so only other items can order them."
        weighted = (self.result.profile.weights != 1).any()
        ties = f", and {number(self.tied)} for a tie" * bool(self.tied)
        return (
            f"Head to head{', by judge weight' * bool(weighted)}: {number(self.ahead)} for {a}, "
            f"{number(self.behind)} for {b}{ties}."
        )

    def _overruled(self, tied: bool) -> str:
        if tied and self.tied >= abs(self.ahead - self.behind):
            cause = "The votes for a tie are at least the margin, so a tie costs this pair least."
            return cause + " They also lie on a cycle of majorities:" * bool(self.links)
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
            least = _rise(self.result.distance, self.swapped.lower_bound)
            most = _rise(self.result.lower_bound, self.swapped.distance)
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


def _score(link: Link) -> str:
    return f"{number(link.ahead)} to {number(link.behind)}"


def _rise(old: float, new: float) -> float:
    """The rise in distance, never negative, and without the noise of floating point."""
    if isinstance(new - old, int):
        return max(new - old, 0)
    return 0.0 if new - old <= 1e-12 * abs(old) else float(f"{new - old:.10g}")
