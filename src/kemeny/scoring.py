"""`score`, and the `Score` that it returns: a ranking with its measures."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from kemeny.definition import Definition, define
from kemeny.measures import objective_h
from kemeny.options import DEFINITION, takes
from kemeny.printing import Printable, Section, Table, checked_top, render
from kemeny.problem.costs import Costs
from kemeny.problem.defaults import result_counts
from kemeny.profile import Profile, Unranked
from kemeny.ranking import Ranking
from kemeny.standings import Standings
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, int_if_whole, listing, number, percent, printable

_RULES = {"ignore": "ignored", "below": "below the ranked ones", "last": "tied in last place"}
_MOST_NAMED = 5
_MOST_PROVISIONAL_SHOWN = 20
# Past this many digits, a gap δ is the noise of floating point.
_MOST_DIGITS = 12


@takes(DEFINITION)
def score(profile: Any, ranking: Any, **definition: Any) -> "Score":
    """The distance and tau of a ranking that you already have.

    Parameters
    ----------
    profile
        The judges' rankings, or a `Problem`, in any form that `solve` takes.
    ranking
        Text, names best first, a rank vector, a mapping from name to rank, a `Ranking` or a result.

    Returns
    -------
    Score
        The ranking with its distance and the other measures.

    Raises
    ------
    KemenyError
        For bad input, if the ranking leaves out an item, and if it has ties under ``ties=False``.

    Examples
    --------
    >>> score([["A", "B", "C"], ["B", "A", "C"]], "A = B > C").distance
    2
    """
    defined = define(profile, definition)
    costs = defined.costs()
    ranks = costs.ranks(ranking)
    if ranks.max(initial=0) < len(ranks):
        if definition.get("ties") is False:
            raise KemenyError(f"The ranking has ties, and {spell(ties=False)} allows none.")
        if defined.problem is not None and not defined.ties:
            raise KemenyError("The ranking has ties, and this Problem has no costs for them.")
    return Score(costs.problem.distance(ranks), defined, costs, ranks)


@dataclass(frozen=True, repr=False, eq=False)
class Score(Printable):
    """How far a ranking is from the judges. Each measure is worked out when it is first read.

    Attributes
    ----------
    distance
        The weighted Kemeny distance, summed over the judges.
    """

    distance: float
    _definition: Definition
    _costs: Costs
    # The dense ranks of the items of `_costs`.
    _ranks: Array

    @cached_property
    def ranking(self) -> Ranking:
        """The ranking. Iterating over it gives the groups of tied names, best first."""
        return self._costs.ranking(self._ranks)

    @property
    def order(self) -> list[Hashable]:
        """The placed items in a flat list, best first. Integers and nodes come back as given."""
        given, placed = self.profile.original_items, self._costs.placed
        return [given[item] for item in placed[np.lexsort((placed, self._ranks))].tolist()]

    @property
    def items(self) -> list[str]:
        """The items' names, in the order of the input."""
        return list(self.profile.items)

    @property
    def ranks(self) -> list[int | None]:
        """Each item's dense rank (1, 2, 2, 3), or None if it has none."""
        return list(self.ranking.ranks)

    @property
    def places(self) -> list[int | None]:
        """Each item's rank as tables show it (1, 2, 2, 4), counted within its group."""
        return [place or None for place in self._standings.places.tolist()]

    @cached_property
    def unconnected(self) -> list[list[str]]:
        """The groups of items that nobody compared with each other, if there are several."""
        names, placed = self.profile.items, self._costs.placed
        groups = self._groups if len(self._groups) > 1 else []
        return [[names[item] for item in np.sort(placed[group]).tolist()] for group in groups]

    @property
    def provisional(self) -> list[str]:
        """The items with too few scores or games to be ranked. Tables list them apart."""
        return [self.profile.items[item] for item in self._definition.provisional.tolist()]

    @property
    def unplaced(self) -> list[str]:
        """The items of weight zero, and those that nobody compared with anything."""
        return [self.profile.items[item] for item in self._unplaced.tolist()]

    @property
    def profile(self) -> Profile:
        """The judges' rankings."""
        return self._definition.profile

    @property
    def judges(self) -> int | None:
        """The number of judges; None for pairwise input."""
        return self.profile.judges

    @property
    def unranked(self) -> Unranked:
        """The rule that was used for the items that a judge left out."""
        return self._costs.unranked

    @property
    def ranked_by(self) -> list[int] | None:
        """For each item, the number of judges who ranked it; None for pairwise input."""
        return None if self.profile.pairwise else self.profile.ranked_by.tolist()

    @property
    def little_evidence(self) -> list[str]:
        """Under ``ignore``, the items that are near the top though few judges ranked them."""
        flagged = self._standings.high_on_little() if self.unranked == "ignore" else ()
        return [self.profile.items[item] for item in flagged]

    @property
    def tau(self) -> float | None:
        """The judges' mean correlation with the ranking; None where that is undefined."""
        return self._costs.tau(self.distance)

    @cached_property
    def followed(self) -> float | None:
        """The weighted share of the judges' strict comparisons that the ranking keeps.

        A pair that it ties counts a half. None if no judge ordered any pair.
        """
        return self._costs.followed(self._ranks)

    @cached_property
    def delta(self) -> list[float] | None:
        """For a ranking without ties, the gap δ between each item and the next."""
        if self._ranks.max(initial=0) < len(self._ranks):
            return None
        gaps: list[float] = self._costs.gaps(self._ranks).tolist()
        return gaps

    @cached_property
    def h(self) -> float | None:
        """Nápoles et al.'s objective H, for a ranking without ties."""
        if self.profile.pairwise or self.profile.sparse or self.delta is None:
            return None
        return objective_h(self.profile, self.ranking)

    @cached_property
    def feedback_arcs(self) -> list[tuple[Hashable, Hashable, float]]:
        """For pairwise input and matches, (tail, head, weight) of each arc that is not forward.

        Removing these arcs leaves no cycle.
        """
        require_arcs(self.profile)
        arcs = zip(*(part.tolist() for part in self._costs.feedback_arcs(self._ranks)), strict=True)
        given = self.profile.original_items
        return [(given[tail], given[head], int_if_whole(weight)) for tail, head, weight in arcs]

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""
        names = (
            "items judges unranked ranks unplaced provisional unconnected distance tau followed "
            "ranked_by little_evidence h delta"
        )
        return {
            "ranking": list(self.ranking),
            **{name: getattr(self, name) for name in names.split()},
            "dropped_judges": self.profile.dropped,
            "reading": self.profile.reading or str(self.profile),
            "notes": self._notes(),
        }

    def table(self) -> list[Sequence[object]]:
        """Rank and item, best first, with any columns that qualify a rank."""
        rows = [("rank", "item"), *zip(self.places, self.items, strict=True)]
        return list(self._items_table(rows, None).rows)

    def sections(self, top: int | None = None, delta: bool = False) -> list[Section]:
        """The tables and paragraphs that are printed.

        Parameters
        ----------
        top
            Show only the first so many items, and any tied with the last of them.
        delta
            Show each item's gap δ to the next, as a bar.

        Returns
        -------
        list
            The ranking, the provisional items if there are any, and the `summary`.
        """
        return [self._ranking_table(top, delta), *self._provisional_sections(), self.summary()]

    def to_text(self, top: int | None = None, delta: bool = False) -> str:
        """The table, and the `summary` under it.

        Parameters
        ----------
        top
            Show only the first so many items, and any tied with the last of them.
        delta
            Show each item's gap δ to the next, as a bar.

        Returns
        -------
        str
            What the command line prints.
        """
        return render(self.sections(top, delta))

    def summary(self) -> str:
        """The lines under the table: the figures, how the input was read, and any notes."""
        return "\n".join([*self._figures(), self._read_line(), *self._notes()])

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._key() == other._key()

    def _key(self) -> tuple[object, ...]:
        return self.ranking, self.distance, self.unranked

    @cached_property
    def _groups(self) -> list[Array]:
        """The connected components of the comparisons, largest first, as indices in `_costs`."""
        if self._definition.problem is not None:
            # Bare costs say nothing of who compared what.
            return [np.arange(len(self._ranks))]
        groups = self._costs.groups()
        return sorted(
            groups, key=lambda some: (-len(some), self._costs.placed[some].min(initial=0))
        )

    def _numbers_groups_apart(self) -> bool:
        """Whether places start again from 1 in each of the `_groups`."""
        return len(self._groups) > 1

    @cached_property
    def _standings(self) -> Standings:
        ranks, groups = np.zeros((2, len(self.profile.items)), np.int64)
        placed = self._costs.placed
        ranks[placed], groups[placed] = self._ranks, 1
        if self._numbers_groups_apart():
            for group, members in enumerate(self._groups, 1):
                groups[placed[members]] = group
        return Standings(self.profile, ranks, groups, self._definition.provisional)

    @property
    def _unplaced(self) -> Array:
        rankless = np.flatnonzero(self._standings.ranks == 0)
        return np.setdiff1d(rankless, self._definition.provisional)

    def _consensus(self) -> Self:
        return self

    def _caveat(self) -> str | None:
        return None

    def _shown(self, top: int | None) -> list[int]:
        parts = [self._standings.listed(top), self._definition.provisional]
        if top is None or top >= len(self.profile.items):
            parts.append(self._unplaced)
        shown: list[int] = np.concatenate(parts).tolist()
        return shown

    def _qualifiers(self) -> dict[str, Sequence[object]]:
        columns: dict[str, Sequence[object]] = {}
        if self._numbers_groups_apart():
            columns["group"] = [group or None for group in self._standings.groups.tolist()]
        if len(self._definition.provisional):
            columns["provisional"] = self._provisional_cells
        return columns

    @cached_property
    def _provisional_cells(self) -> list[str | None]:
        cells: list[str | None] = [None] * len(self.profile.items)
        for item in self._definition.provisional.tolist():
            place = self._standings.would_be(item)
            cells[item] = "yes" if place is None else f"would be {place}"
        return cells

    def _table_for(self, use: Literal["frame", "page"]) -> list[Sequence[object]]:
        columns: dict[str, Sequence[object]] = {"rank": self.places, "item": self.items}
        times = self.ranked_by
        if times is not None and (use == "frame" or len(set(times)) > 1):
            columns["ranked_by" if use == "frame" else "ranked by"] = times
        return [tuple(columns), *zip(*columns.values(), strict=True)]

    def _ranking_table(self, top: int | None, delta: bool) -> Table:
        standings, names = self._standings, self.profile.items
        shown = standings.listed(checked_top(top))
        columns: dict[str, Sequence[object]] = {}
        if self._numbers_groups_apart():
            columns["group"] = standings.groups[shown].tolist()
        columns["rank"] = standings.places[shown].tolist()
        columns["item"] = [names[item] for item in shown.tolist()]
        if not self.profile.pairwise and np.ptp(self.profile.ranked_by):
            flagged, times = set(self.little_evidence), self.profile.ranked_by
            columns["ranked by"] = [
                f"only {times[item]:,}" if names[item] in flagged else f"{times[item]:,}"
                for item in shown.tolist()
            ]
        if (tied := standings.tied()[shown]).any():
            columns["ties"] = np.where(tied, "tied", "").tolist()
        if delta and self.delta:
            bars = [*_bars(self.delta), ""]
            columns["δ to next"] = [bars[rank - 1] for rank in standings.ranks[shown].tolist()]
        align = "".join(
            ">" if title in ("group", "rank", "ranked by") else "<" for title in columns
        )
        rows = [tuple(columns), *zip(*columns.values(), strict=True)]
        return Table(rows, align, omitted=len(self._ranks) - len(shown))

    def _provisional_sections(self) -> list[Section]:
        items = self._definition.provisional
        if not len(items):
            return []
        results = result_counts(self.profile)
        shown = items[np.argsort(-results[items], kind="stable")][:_MOST_PROVISIONAL_SHOWN]
        rows = [
            (self._standings.would_be(item), self.profile.items[item], number(results[item].item()))
            for item in shown.tolist()
        ]
        rows.sort(key=lambda row: row[0] or math.inf)
        header = ("would be", "provisional, with too few results to rank", "results")
        return [Table([header, *rows], "><>", omitted=len(items) - len(shown))]

    def _figures(self) -> list[str]:
        tau = "" if self.tau is None else f", tau {self.tau:.6f}"
        return [*self._followed_lines(), f"distance {number(self.distance)}{tau}"]

    def _followed_lines(self) -> list[str]:
        # With incomplete rankings, tau mostly reflects how many items were left out.
        if (self.tau is not None and self.profile.complete) or self.followed is None:
            return []
        return [f"followed {percent(self.followed)} of the judges' comparisons"]

    def _read_line(self) -> str:
        profile = self.profile
        line = f"Read {printable(profile.reading or str(profile))}."
        if profile.pairwise or profile.complete:
            return line
        return f"{line} Unranked items: {_RULES[self.unranked]} ({spell(unranked=self.unranked)})."

    def _notes(self) -> list[str]:
        profile, notes = self.profile, []
        if profile.dropped and not profile.reading:
            notes.append(f"Left out: {counted(profile.dropped, 'judge')} who ranked nothing.")
        if profile.loops and not profile.reading:
            notes.append(f"Left out: {counted(profile.loops, 'loop')} from an item to itself.")
        if unplaced := self.unplaced:
            names = listing(unplaced, 50)
            notes.append(f"Unplaced (weight zero, or compared with nothing): {names}.")
        if len(self._groups) > 1:
            notes.append(
                f"Nobody compared these {len(self._groups):,} groups of items with each other, so "
                "there is no order between them."
            )
        if flagged := self.little_evidence:
            notes.append(f"High on little evidence: {listing(flagged, _MOST_NAMED)}.")
        return notes


def require_arcs(profile: Profile) -> None:
    """Refuse feedback arcs for input that is not made of pairs."""
    if not profile.pairwise and profile.kind != "matches" and (profile.lengths > 2).any():
        raise KemenyError("Feedback arcs are for pairwise input and matches, not for rankings.")


def _bars(gaps: list[float]) -> list[str]:
    """Each gap as a number and a bar, the widest of ten characters."""
    widest = max(gaps) or 1
    # A gap of 0 says that a swap is free, so no other gap may be rounded to it.
    digits = min(max([3, *(math.ceil(-math.log10(gap)) for gap in gaps if gap)]), _MOST_DIGITS)
    lengths = (divmod(round(80 * gap / widest), 8) for gap in gaps)
    return [
        f"{gap:.{digits}f} {'█' * whole}{' ▏▎▍▌▋▊▉'[eighths]}".rstrip()
        for gap, (whole, eighths) in zip(gaps, lengths, strict=True)
    ]
