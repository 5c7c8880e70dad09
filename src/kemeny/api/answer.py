"""From a method's solution to a Result."""

from dataclasses import asdict, dataclass
from itertools import islice

from kemeny.api.result import Result
from kemeny.api.scoring import scored
from kemeny.model.constraints import Constraints
from kemeny.model.costs import Costs
from kemeny.model.neighbours import equal_neighbours
from kemeny.solvers.protocol import Solution
from kemeny.solvers.table import Method
from kemeny.support import clock

TOLERANCE = 1e-9
_MOST_RECOUNTED = 50
# Looking one move away for an equal ranking takes O(m²); past this it is no longer cheap.
_MOST_ITEMS_LOOKED_AROUND = 3_000


@dataclass(frozen=True)
class Answer:
    """A checked solution with its cost, and ``free``, the solution without constraints."""

    costs: Costs
    constraints: Constraints | None
    solution: Solution
    cost: int
    free: Solution

    def result(self, name: str, method: Method, began: float, *, interrupted: bool) -> Result:
        """The answer in the user's terms. Only here is anything called optimal."""
        costs, problem, solution = self.costs, self.costs.problem, self.solution
        ranks = solution.ranks
        distance = problem.distance(ranks) if problem.rounded else problem.as_distance(self.cost)
        bound = min(problem.as_distance(solution.lower_bound), distance)
        exact = bound == distance if problem.rounded else solution.lower_bound == self.cost
        inexact = problem.rounded or solution.rounded
        close = not exact and inexact and distance - bound <= TOLERANCE * distance
        remarks = ["Stopped by Ctrl-C: this is the best ranking so far."] if interrupted else []
        if method.strict and problem.ties:
            remarks.append(f"Ties were allowed, but {name} builds only strict orders.")
        if self.constraints is not None and self.free.lower_bound < problem.cost(self.free.ranks):
            remarks += [] if inexact else ["The distance without constraints is not proved."]
        free = (
            None if self.constraints is None else min(problem.distance(self.free.ranks), distance)
        )
        statistics = asdict(solution.statistics)
        if statistics["root_bound"] is not None:
            statistics["root_bound"] = problem.as_distance(statistics["root_bound"])
        return Result(
            **scored(costs, ranks, distance),
            lower_bound=bound,
            status="optimal" if exact or close else "feasible",
            tolerance=TOLERANCE if close else 0.0,
            ties=problem.ties,
            method=name,
            unique=False if self._has_equal() else None,
            best_rankings=[costs.ranking(best) for best in (ranks, *solution.others)],
            history=[problem.as_distance(cost) for cost in solution.history],
            unconnected=costs.unconnected(),
            unconstrained_distance=free,
            _remarks=remarks,
            statistics=statistics,
            seconds=clock.now() - began,
        )

    def _has_equal(self) -> bool:
        problem = self.costs.problem
        if self.solution.others or not 1 < problem.size <= _MOST_ITEMS_LOOKED_AROUND:
            return bool(self.solution.others)
        if self.cost == problem.pair_bound and not problem.needs_ties:
            # Every pair is at its cheapest, and any move changes a pair of neighbours.
            order = self.solution.ranks.argsort()
            if (
                problem.before[order[:-1], order[1:]] < problem.before[order[1:], order[:-1]]
            ).all():
                return False
        equals = equal_neighbours(problem, self.solution.ranks)
        if problem.rounded:
            most = problem.distance(self.solution.ranks) * (1 + TOLERANCE)
            equals = (e for e in islice(equals, _MOST_RECOUNTED) if problem.distance(e) <= most)
        return any(self.constraints is None or self.constraints.met_by(e) for e in equals)
