"""What `score` gives back: a ranking with its measures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from kemeny.api import figures, notes, result_display
from kemeny.measures import objective_h
from kemeny.measures.evidence import high_on_little, times_ranked
from kemeny.printing import Written
from kemeny.profile import Profile, Unranked
from kemeny.ranking import Ranking
from kemeny.utils.arrays import Array
from kemeny.utils.text import number, printable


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


@dataclass(frozen=True, repr=False)
class Result(Score):
    """A consensus, and what is proved about it. It has everything that a `Score` has.

    Attributes
    ----------
    lower_bound
        No ranking has a smaller objective value.
    status
        ``optimal`` if the bound equals that value, up to ``tolerance``; else ``feasible``.
    tolerance
        0, or 1e-9 if the proof had to use rounded costs: then it holds to that relative gap.
    ties
        Whether the ranking was allowed to have ties.
    method
        The name of the method that found it.
    seconds
        The time of the solve, without reading, imports and compiling.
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
        What was minimised: by default the distance. Bound, gap, excess and status speak of it.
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
    # The printed name of what was minimised, if that is not the distance.
    _objective: str = field(default="", kw_only=True)
    # The ranks without the constraints, which tell whether they are the cause of a large tie.
    _free_ranks: Array | None = field(default=None, kw_only=True, compare=False)

    def __post_init__(self) -> None:
        if math.isnan(self.objective_value):
            object.__setattr__(self, "objective_value", self.distance)

    @property
    def gap(self) -> float | None:
        """(objective value − lower bound) / objective value.

        If that value is not positive, the gap is 0 when proved and otherwise None.
        """
        return self._unproved_share_of(self.objective_value)

    @property
    def excess(self) -> float | None:
        """(objective value − lower bound) / lower bound: how far above the optimum it may be.

        It is 0 when proved, and otherwise None if the bound is not positive.
        """
        return 0.0 if self.status == "optimal" else self._unproved_share_of(self.lower_bound)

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
        names = "ties lower_bound gap excess status tolerance method seconds unique history"
        return super().to_dict() | {
            **{name: getattr(self, name) for name in names.split()},
            "unconnected": self.unconnected,
            "best_rankings": [list(ranking.ranks) for ranking in self.best_rankings],
            "unconstrained_distance": self.unconstrained_distance,
            "constraint_cost": self.constraint_cost,
            "objective_value": self.objective_value,
            "statistics": self.statistics,
            # JSON has no infinity.
            **({} if math.isfinite(self.lower_bound) else {"lower_bound": None}),
        }

    def _unproved_share_of(self, base: float) -> float | None:
        if base > 0 and math.isfinite(self.lower_bound):
            return (self.objective_value - self.lower_bound) / base
        return 0.0 if self.status == "optimal" else None

    def _figures(self) -> list[str]:
        return figures.result_figures(self, self._objective)

    def _notes(self) -> list[str]:
        more = notes.result_notes(self, self._objective, self._free_ranks)
        return [*super()._notes(), *self._remarks, *more]
