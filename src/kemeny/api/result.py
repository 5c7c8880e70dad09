"""What a solve or a score gives back, and how it reads."""

import html
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from kemeny.api.notes import rule_note
from kemeny.api.written import Written
from kemeny.data.profile import Profile, Unranked
from kemeny.data.ranking import Ranking
from kemeny.measures import objective_h
from kemeny.support.text import columns_text, counted, listing, number, printable

_REPR_ROWS = 30


@dataclass(frozen=True, repr=False)
class Score(Written):
    """How far a ranking is from the judges.

    Attributes
    ----------
    distance
        The weighted Kemeny distance, summed over the judges.
    tau
        The judges' mean correlation with the ranking; None where that is undefined.
    delta
        For a ranking without ties, the gap δ between each item and the next.
    """

    profile: Profile = field(compare=False)
    ranking: Ranking
    distance: float
    tau: float | None
    unranked: Unranked
    delta: list[float] | None

    @property
    def items(self) -> list[str]:
        """The items' names, in the order of the input."""
        return list(self.ranking.items)

    @property
    def ranks(self) -> list[int | None]:
        """Each item's dense rank, or None if it is unplaced."""
        return list(self.ranking.ranks)

    @property
    def unplaced(self) -> list[str]:
        """The items of weight zero, and those that nobody compared with anything."""
        return self.ranking.unplaced

    @property
    def judges(self) -> int | None:
        """The number of judges; None for pairwise input."""
        return self.profile.judges

    @cached_property
    def h(self) -> float | None:
        """Nápoles et al.'s objective H, for a ranking without ties."""
        if self.delta is None or self.judges is None:
            return None
        return objective_h(self.profile, self.ranking)

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""
        return {
            "items": self.items,
            "judges": self.judges,
            "unranked": self.unranked,
            "ranking": list(self.ranking),
            "ranks": self.ranks,
            "unplaced": self.unplaced,
            "distance": self.distance,
            "tau": self.tau,
            "h": self.h,
            "delta": self.delta,
            "dropped_judges": self.profile.dropped,
            "reading": self._reading(),
            "notes": self._notes(),
        }

    def table(self) -> list[Sequence[object]]:
        """Rank and item, best first."""
        rows = [(rank, item) for rank, group in enumerate(self.ranking, 1) for item in group]
        return [("rank", "item"), *rows, *((None, item) for item in self.unplaced)]

    def _rows(self, most: int | None) -> list[tuple[str, str, str]]:
        """Rank, item, and a mark for a tie or a bar for the gap to the next item."""
        sizes = Counter(self.ranking.ranks)
        bars = [""] * len(self.ranking)
        if self.delta:
            widest = max(self.delta) or 1
            bars[:-1] = [f"{gap:.3f} {_bar(gap / widest)}".rstrip() for gap in self.delta]
        rows = [
            (str(rank), printable(item), "tied" if sizes[rank] > 1 else bars[rank - 1])
            for rank, group in enumerate(self.ranking, 1)
            for item in group
        ]
        if most is not None and len(rows) > most:
            rows[most:] = [("", f"… and {len(rows) - most:,} more", "")]
        return rows

    def _header(self) -> tuple[str, str, str]:
        return "rank", "item", "δ to next" if self.delta else "ties" if self.delta is None else ""

    def _figures(self) -> list[str]:
        tau = "" if self.tau is None else f", tau {self.tau:.6f}"
        return [f"distance {number(self.distance)}{tau}"]

    def _reading(self) -> str:
        return self.profile.reading or str(self.profile)

    def _notes(self) -> list[str]:
        notes = []
        if not self.profile.complete:
            notes.append(rule_note(self.unranked))
        if self.profile.dropped and not self.profile.reading:
            notes.append(f"Left out: {counted(self.profile.dropped, 'judge')} who ranked nothing.")
        if self.unplaced:
            names = listing(self.unplaced, 50)
            notes.append(f"Unplaced (weight zero, or compared with nothing): {names}.")
        return notes

    def summary(self) -> str:
        """The lines under the table: the figures, how the input was read, and any notes."""
        return "\n".join(self._footer())

    def _footer(self) -> list[str]:
        return [*self._figures(), f"Read {printable(self._reading())}.", *self._notes()]

    def _text(self, most: int | None) -> str:
        rows = self._rows(most)
        return "\n".join([columns_text([self._header(), *rows], "><<"), "", *self._footer()])

    def __str__(self) -> str:
        return self._text(None)

    def __repr__(self) -> str:
        return self._text(_REPR_ROWS)

    def _repr_html_(self) -> str:
        def line(tag: str, cells: tuple[str, ...]) -> str:
            parts = (f'<{tag} style="text-align:left">{html.escape(c)}</{tag}>' for c in cells)
            return f"<tr>{''.join(parts)}</tr>"

        rows = self._rows(_REPR_ROWS)
        table = line("th", self._header()) + "".join(line("td", row) for row in rows)
        return f"<table>{table}</table><p>{'<br>'.join(map(html.escape, self._footer()))}</p>"


@dataclass(frozen=True, repr=False)
class Result(Score):
    """A consensus, and what is proved about it. It has everything that a `Score` has.

    Attributes
    ----------
    lower_bound
        No ranking has a smaller distance.
    status
        ``optimal`` if the bound equals the distance, up to ``tolerance``; else ``feasible``.
    tolerance
        0, or 1e-9 if the proof had to use rounded costs: then it holds to that relative gap.
    unique
        False if another ranking is known to be as good, True if none is, and None if unknown.
    best_rankings
        The distinct best rankings that the method found, ``ranking`` first.
    history
        For a colony, the best distance of each generation.
    unconnected
        Groups of items that nobody compared with each other, so that their order means nothing.
    unconstrained_distance
        Under constraints, the best distance found without them.
    objective_value
        What was minimised: by default the distance. The bound, gap and status speak of it.
    statistics
        ``solver_calls``, ``rows``, ``columns``, ``nodes`` and ``root_bound``; None where the method
        has none.
    """

    lower_bound: float
    status: Literal["optimal", "feasible"]
    tolerance: float
    ties: bool
    method: str
    seconds: float = field(compare=False)
    unique: bool | None
    best_rankings: list[Ranking]
    history: list[float]
    unconnected: list[list[str]]
    unconstrained_distance: float | None
    _remarks: list[str]
    objective_value: float = math.nan
    statistics: dict[str, float | None] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if math.isnan(self.objective_value):
            object.__setattr__(self, "objective_value", self.distance)

    @property
    def gap(self) -> float:
        """(distance − lower bound) / distance."""
        return (self.distance - self.lower_bound) / self.distance if self.distance else 0.0

    @property
    def constraint_cost(self) -> float | None:
        """How much the constraints added to the distance; None if there were none."""
        free = self.unconstrained_distance
        if free is None:
            return None
        added = self.distance - free
        return added if isinstance(added, int) else float(number(added))

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""
        names = "ties lower_bound gap status tolerance method seconds unique history unconnected"
        return super().to_dict() | {
            **{name: getattr(self, name) for name in names.split()},
            "best_rankings": [list(ranking.ranks) for ranking in self.best_rankings],
            "unconstrained_distance": self.unconstrained_distance,
            "constraint_cost": self.constraint_cost,
            "objective_value": self.objective_value,
            "statistics": self.statistics,
        }

    def _figures(self) -> list[str]:
        if self.status == "feasible":
            verdict = f"not proved: at most {100 * self.gap:.3g}% above the optimum"
        else:
            verdict = "proved optimal" + (" (to within 1e-9)" if self.tolerance else "")
        tau = "" if self.tau is None else f"tau {self.tau:.6f}, "
        return [
            f"distance {number(self.distance)}, {verdict}",
            f"lower bound {number(self.lower_bound)}, {tau}{self.method} in {self.seconds:.3f} s",
        ]

    def _notes(self) -> list[str]:
        notes = [*super()._notes(), *self._remarks]
        if self.unconnected:
            firsts = listing(group[0] for group in self.unconnected)
            notes.append(
                f"The items fall into {len(self.unconnected)} groups that nobody compared with "
                f"each other (those of {firsts}), so the order between groups is arbitrary."
            )
        if self.constraint_cost is not None:
            notes.append(f"The constraints add {number(self.constraint_cost)} to the distance.")
        if self.unique is False:
            notes.append("Not unique: another ranking has the same distance.")
        return notes


def _bar(share: float) -> str:
    whole, eighths = divmod(round(80 * share), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths]
