"""From what a search found to a Result."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice

from kemeny.api.conditions import Conditions
from kemeny.problem.costs import Costs
from kemeny.problem.neighbours import equal_neighbours
from kemeny.problem.run import Solution, Statistics
from kemeny.result import Result
from kemeny.scoring import scored
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.spelling import spell

TOLERANCE = 1e-9
_MOST_RECOUNTED = 50
# Looking one move away for an equal ranking takes O(m²); past this it is no longer cheap.
_MOST_ITEMS_LOOKED_AROUND = 3_000


@dataclass(frozen=True)
class Answer:
    """A checked ranking and what is proved of it, in the user's units.

    Attributes
    ----------
    tolerance
        The relative gap to which the ranking is proved optimal; None if it is not.
    objective, value
        The printed name and the value of what was minimised, if that is not the distance.
    allows
        Whether another ranking meets the constraints.
    free
        Under constraints, the best ranking without them, and whether that is proved.
    cost
        The ranking's integer cost, if it is known.
    """

    costs: Costs
    ranks: Array
    bound: float
    tolerance: float | None
    statistics: Statistics
    objective: str = ""
    value: float | None = None
    allows: Callable[[Array], bool] | None = None
    free: tuple[Array, bool] | None = None
    others: Sequence[Array] = ()
    history: Sequence[float] = ()
    remarks: list[str] = field(default_factory=list)
    cost: int | None = None

    @classmethod
    def of(cls, costs: Costs, solution: Solution, cost: int) -> "Answer":
        """From a method's checked solution and its cost. It is optimal if its bound meets that."""
        problem, statistics = costs.problem, solution.statistics
        distance = (
            problem.distance(solution.ranks) if problem.rounded else problem.as_distance(cost)
        )
        bound = min(problem.as_distance(solution.lower_bound), distance)
        exact = bound == distance if problem.rounded else solution.lower_bound == cost
        # Rounding errs by a share of the costs that are paid, whatever offset hides them.
        size = max(abs(distance), distance - problem.offset)
        close = (problem.rounded or solution.rounded) and distance - bound <= TOLERANCE * size
        if statistics.root_bound is not None:
            root_bound = problem.as_distance(int(statistics.root_bound))
            statistics = replace(statistics, root_bound=root_bound)
        return cls(
            costs,
            solution.ranks,
            bound,
            0.0 if exact else TOLERANCE if close else None,
            statistics,
            others=solution.others,
            history=[problem.as_distance(cost) for cost in solution.history],
            cost=cost,
        )

    def result(self, conditions: Conditions, *, interrupted: bool) -> Result:
        """The answer as the user gets it."""
        costs, problem = self.costs, self.costs.problem
        known = self.cost is not None and not problem.rounded
        distance = problem.as_distance(self.cost or 0) if known else problem.distance(self.ranks)
        value = distance if self.value is None else self.value
        remarks = ["Stopped by Ctrl-C: this is the best ranking so far."] if interrupted else []
        if conditions.method.strict and problem.ties:
            remarks.append(f"Ties were allowed, but {conditions.name} builds only strict orders.")
        if not problem.size:
            remarks.append(
                "No judge compares two items that have weight. If each names only a favourite, "
                f"pass {spell(unranked='below')}."
            )
        free_ranks, free_proved = self.free or (None, True)
        remarks += [] if free_proved else ["The distance without constraints is not proved."]
        remarks += [] if conditions.backend is None else conditions.backend.notes
        free = None if free_ranks is None else min(problem.distance(free_ranks), distance)
        return Result(
            **scored(costs, self.ranks, distance),
            objective_value=value,
            lower_bound=value if self.tolerance == 0 else min(self.bound, value),
            status="feasible" if self.tolerance is None or not problem.size else "optimal",
            tolerance=self.tolerance or 0.0,
            ties=problem.ties,
            method=conditions.name,
            unique=False if not self.objective and self._has_equal() else None,
            best_rankings=[costs.ranking(best) for best in (self.ranks, *self.others)],
            history=list(self.history),
            # Bare costs say nothing of who compared what.
            unconnected=costs.unconnected() if problem.items is None else [],
            unconstrained_distance=free,
            statistics=asdict(self.statistics),
            seconds=clock.now() - conditions.began,
            _remarks=remarks + self.remarks,
            _objective=self.objective,
            _free_ranks=free_ranks,
        )

    def _has_equal(self) -> bool:
        problem = self.costs.problem
        if self.others or not 1 < problem.size <= _MOST_ITEMS_LOOKED_AROUND:
            return bool(self.others)
        if self.cost == problem.pair_bound and not problem.needs_ties:
            # Every pair is at its cheapest, and any move changes a pair of neighbours.
            order = self.ranks.argsort()
            if (
                problem.before[order[:-1], order[1:]] < problem.before[order[1:], order[:-1]]
            ).all():
                return False
        equals = equal_neighbours(problem, self.ranks)
        if problem.rounded:
            distance = problem.distance(self.ranks)
            equals = (
                equal
                for equal in islice(equals, _MOST_RECOUNTED)
                if abs(problem.distance(equal) - distance) <= TOLERANCE * abs(distance)
            )
        return any(
            self.allows is None or self.allows(e) for e in islice(equals, 20 * _MOST_RECOUNTED)
        )
