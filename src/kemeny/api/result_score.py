"""What `score` gives back: a ranking with its measures."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from kemeny.api import figures, notes, result_display
from kemeny.api.written import Written
from kemeny.data.profile import Profile, Unranked
from kemeny.data.ranking import Ranking
from kemeny.measures import objective_h
from kemeny.measures.evidence import high_on_little, times_ranked
from kemeny.support.text import printable


@dataclass(frozen=True, repr=False)
class Score(Written):
    """How far a ranking is from the judges.

    Attributes
    ----------
    profile
        The judges' rankings.
    ranking
        The ranking that is rated.
    distance
        The weighted Kemeny distance, summed over the judges.
    tau
        The judges' mean correlation with the ranking; None where that is undefined.
    unranked
        The rule for the items that a judge left out.
    delta
        For a ranking without ties, the gap δ between each item and the next.
    followed
        Of the pairs that a judge put in strict order, the weighted share that the ranking has the
        same way round. A pair that it ties counts a half. None if there is no such pair.
    """

    profile: Profile = field(compare=False)
    ranking: Ranking
    distance: float
    tau: float | None
    unranked: Unranked
    delta: list[float] | None
    followed: float | None = field(default=None, kw_only=True, compare=False)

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
    def ranked_by(self) -> list[int] | None:
        """For each item, the number of judges who ranked it; None for pairwise input."""
        return None if self.judges is None else times_ranked(self.profile).tolist()

    @property
    def little_evidence(self) -> list[str]:
        """The items that stand high though few judges ranked them, best first.

        There are none under ``below`` and ``last``, where leaving an item out is evidence too.
        """
        ranks = np.array([rank or 0 for rank in self.ranks])
        placed = ranks.argsort(kind="stable")[len(self.unplaced) :]
        if self.unranked != "ignore" or self.ranked_by is None or not len(placed):
            return []
        flagged = high_on_little(ranks[placed], np.array(self.ranked_by)[placed])
        return [self.ranking.items[item] for item in placed[flagged]]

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
            "followed": self.followed,
            "ranked_by": self.ranked_by,
            "little_evidence": self.little_evidence,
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

    def summary(self) -> str:
        """The lines under the table: the figures, how the input was read, and any notes."""
        return "\n".join([*self._figures(), f"Read {printable(self._reading())}.", *self._notes()])

    def to_text(self, top: int | None = None) -> str:
        """The table, and the `summary` under it.

        Parameters
        ----------
        top
            Show only the first so many items, and any tied with the last of them.

        Returns
        -------
        str
            What the command line prints.
        """
        return result_display.as_text(self, top)

    def _table_for(self, use: str) -> list[Sequence[object]]:
        header, *rows = self.table()
        if self.ranked_by is None or not (use == "frame" or result_display.uneven(self.ranked_by)):
            return [header, *rows]
        times: dict[object, int] = dict(zip(self.items, self.ranked_by, strict=True))
        title = "ranked_by" if use == "frame" else "ranked by"
        return [(*header, title), *((*row, times[row[1]]) for row in rows)]

    def _figures(self) -> list[str]:
        return figures.score_figures(self)

    def _reading(self) -> str:
        return self.profile.reading or str(self.profile)

    def _notes(self) -> list[str]:
        return notes.score_notes(self)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return result_display.as_text(self, most=result_display.PREVIEW)

    def _repr_html_(self) -> str:
        return result_display.as_html(self)
