"""What `solve` gives back."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from kemeny.api import figures, notes
from kemeny.api.result_score import Score
from kemeny.data.ranking import Ranking
from kemeny.support.arrays import Array
from kemeny.support.text import number

__all__ = ["Result", "Score"]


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
