"""What `solve` returns: a consensus, and what is proved about it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal, Self

import numpy as np

from kemeny.measures.concordance import no_more_than_chance
from kemeny.problem.checked import TOLERANCE
from kemeny.problem.constraints import moved_most
from kemeny.problem.run import Statistics
from kemeny.problem.strength import equal_neighbours
from kemeny.ranking import Ranking
from kemeny.scoring import Score
from kemeny.utils.arrays import Array
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, number, percent_up

# Trying every move of one item for a ranking of equal cost takes O(m²): cheap up to this size.
_MOST_ITEMS_SEARCHED = 3_000
_MOST_NEIGHBOURS = 1_000
_MOST_RECOUNTED = 50
_LEAST_ITEMS_FOR_LARGE_TIE = 10


@dataclass(frozen=True)
class SearchRecord:
    """What a search found besides its ranking and bound. Rankings are of the placed items only.

    Attributes
    ----------
    objective
        The printed name of what was minimised; "" for the distance.
    others
        Further rankings of the same cost.
    allows
        Whether a ranking meets the constraints; None if there are none.
    unconstrained
        Under constraints, the best ranking found without them.
    unique
        Whether the optimum is unique, if all the optima were listed.
    """

    statistics: Statistics = field(default_factory=Statistics)
    objective: str = ""
    others: Sequence[Array] = ()
    history: Sequence[float] = ()
    allows: Callable[[Array], bool] | None = None
    unconstrained: Array | None = None
    unique: bool | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True, repr=False, eq=False)
class Result(Score):
    """A consensus, and what is proved about it. It has everything that a `Score` has.

    Attributes
    ----------
    status
        ``optimal`` if the bound equals the objective value, up to ``tolerance``; else ``feasible``.
    lower_bound
        No ranking has a smaller objective value. None if a model of your own has no bound yet.
    objective_value
        What was minimised: by default the distance. Bound, gap, excess and status refer to it.
    tolerance
        0, or 1e-9 if the proof had to use rounded costs: then it holds to that relative gap.
    method
        The name of the method that was run.
    seconds
        The time of the solve, without reading, imports and compiling.
    fallback
        Whether the method found nothing in time, so that the ranking is a simple heuristic's.
    """

    status: Literal["optimal", "feasible"]
    lower_bound: float | None
    objective_value: float
    tolerance: float
    method: str
    seconds: float
    fallback: bool
    _search: SearchRecord

    @property
    def ties(self) -> bool:
        """Whether the search allowed ties."""
        return self._costs.problem.ties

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
        return 0.0 if self.status == "optimal" else self._unproved_share_of(self.lower_bound or 0)

    @cached_property
    def unique(self) -> bool | None:
        """False if another ranking is known to be as good, True if none is, and None if unknown."""
        if self._search.unique is not None or self._search.objective:
            return self._search.unique
        return False if self._search.others or self._has_equal_neighbour() else None

    @property
    def best_rankings(self) -> list[Ranking]:
        """The distinct best rankings that the method found, ``ranking`` first."""
        return list(dict.fromkeys([self.ranking, *map(self._costs.ranking, self._search.others)]))

    @property
    def history(self) -> list[float]:
        """For a colony, the best distance of each generation."""
        return list(self._search.history)

    @property
    def statistics(self) -> dict[str, float | None]:
        """``solver_calls``, ``rows``, ``columns``, ``nodes`` and ``root_bound``, or None each."""
        return asdict(self._search.statistics)

    @cached_property
    def unconstrained_distance(self) -> float | None:
        """Under constraints, the best distance found without them."""
        free = self._search.unconstrained
        return None if free is None else min(self._costs.problem.distance(free), self.distance)

    @property
    def constraint_cost(self) -> float | None:
        """How much the constraints added to the distance; None if there were none."""
        if self.unconstrained_distance is None:
            return None
        added = self.distance - self.unconstrained_distance
        return added if isinstance(added, int) else float(number(added))

    @property
    def moved(self) -> list[tuple[str, int, int]]:
        """The items that the constraints moved most, each with its rank without and with them."""
        if not self.constraint_cost or self._search.unconstrained is None:
            return []
        names, moves = self._costs.names, moved_most(self._search.unconstrained, self._ranks)
        return [(names[item], before, after) for item, before, after in moves]

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""
        names = (
            "ties status objective_value lower_bound gap excess tolerance method seconds fallback "
            "unique history unconstrained_distance constraint_cost statistics"
        )
        return super().to_dict() | {
            **{name: getattr(self, name) for name in names.split()},
            "best_rankings": [list(ranking.ranks) for ranking in self.best_rankings],
            "moved": [list(move) for move in self.moved],
        }

    def _with_uniqueness(self, unique: bool) -> Self:
        return replace(self, _search=replace(self._search, unique=unique))

    def _key(self) -> tuple[object, ...]:
        proof = self.status, self.objective_value, self.lower_bound, self.tolerance
        return *super()._key(), *proof, self.ties, self.method

    def _unproved_share_of(self, base: float) -> float | None:
        if base > 0 and self.lower_bound is not None:
            return (self.objective_value - self.lower_bound) / base
        return 0.0 if self.status == "optimal" else None

    def _has_equal_neighbour(self) -> bool:
        problem, allows = self._costs.problem, self._search.allows
        if not 1 < problem.size <= _MOST_ITEMS_SEARCHED:
            return False
        equals = islice(equal_neighbours(problem, self._ranks), _MOST_NEIGHBOURS)
        if problem.rounded:
            return any(
                abs(problem.distance(equal) - self.distance) <= TOLERANCE * abs(self.distance)
                and (allows is None or allows(equal))
                for equal in islice(equals, _MOST_RECOUNTED)
            )
        return any(allows is None or allows(equal) for equal in equals)

    def _numbers_groups_apart(self) -> bool:
        # Constraints refer to places in the whole ranking, so places then run across the groups.
        return self._search.allows is None and super()._numbers_groups_apart()

    def _caveat(self) -> str | None:
        return None if self.status == "optimal" else f"This ranking is {self._verdict()}."

    def _figures(self) -> list[str]:
        details = [] if self.lower_bound is None else [f"lower bound {number(self.lower_bound)}"]
        if self._search.objective:
            details.append(f"total distance {number(self.distance)}")
        if self.tau is not None:
            details.append(f"tau {self.tau:.6f}")
        name = self._search.objective or "distance"
        return [
            *self._followed_lines(),
            f"{name} {number(self.objective_value)}, {self._verdict()}",
            ", ".join([*details, f"{self.method} in {self.seconds:.3f} s"]),
        ]

    def _verdict(self) -> str:
        if not len(self._ranks):
            return "not proved: nothing is ranked"
        if self.status == "optimal":
            within = f" (to within {self.tolerance:g})".replace("e-0", "e-")
            return f"proved optimal{within}" if self.tolerance else "proved optimal"
        if self.lower_bound is None:
            return "not proved"
        above = self.objective_value - self.lower_bound
        if not above:
            return "the least possible, but the total distance is not proved"
        amount = number(above) if self.excess is None else percent_up(self.excess)
        return f"not proved: at most {amount} above the optimum"

    def _notes(self) -> list[str]:
        notes = [*self._search.notes, *super()._notes()]
        if self._agrees_by_chance():
            notes.insert(0, "The judges agree no more than chance.")
        if len(self._ranks) >= _LEAST_ITEMS_FOR_LARGE_TIE:
            tied = int(np.bincount(self._ranks).max())
            if 2 * tied > len(self._ranks):
                notes.append(f"One tie holds {tied:,} of the items. {self._how_to_break_ties()}")
        if self.constraint_cost is not None:
            notes.append(self._price())
        if self.unique is False and len(self._groups) <= 1:
            notes.append("Not unique: another ranking has the same distance.")
        return notes

    def _agrees_by_chance(self) -> bool:
        if self._definition.problem is not None or self.profile.kind == "pairwise":
            return False
        return self.distance > 0 and no_more_than_chance(self.profile, self.unranked)

    def _how_to_break_ties(self) -> str:
        free = self._search.unconstrained
        if free is not None and 2 * np.bincount(free).max() <= len(free):
            return "The constraints cause it."
        if self.unranked == "last" and not self.profile.complete:
            return f"Each judge ties all that it left out; {spell(unranked='below')} does not."
        return f"To order them, pass {spell(ties=False)}."

    def _price(self) -> str:
        cause = "objective and any constraints" if self._search.objective else "constraints"
        price = f"The {cause} add {number(self.constraint_cost or 0)} to the distance."
        moves = [
            f"{listing([name])} from {before} to {after}" for name, before, after in self.moved
        ]
        return f"{price} Moved most: {', '.join(moves)}." if moves else price
