"""Solve what costs alone cannot state: places, quotas, the worst judge, and users' models."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kemeny.api.answer import Answer
from kemeny.api.conditions import Conditions
from kemeny.defaults import penalties_of
from kemeny.mip.backends.backend import Backend
from kemeny.mip.general.incumbent import ModelSolution
from kemeny.mip.general.search import Search, SolverSettings
from kemeny.mip.linear_ordering import OrderingModel, distance_objective
from kemeny.mip.requirement_rows import constraint_rows, layout_for
from kemeny.problem.constraints import Constraints
from kemeny.problem.costs import Costs
from kemeny.problem.problem import FLOAT_ERROR
from kemeny.solvers.constrained.completion import Completion
from kemeny.solvers.constrained.descent import Descent
from kemeny.solvers.constrained.objectives import Judges
from kemeny.solvers.constrained.placement import placed
from kemeny.solvers.constrained.worst import minimise_worst
from kemeny.utils.arrays import Array, strict_ranks
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.spelling import spell

WORST = "worst judge's distance"


@dataclass(frozen=True)
class Task:
    """Costs and constraints, with the keywords that defined them."""

    costs: Costs
    constraints: Constraints | None
    keywords: Mapping[str, Any]

    @cached_property
    def judges(self) -> Judges:
        """Each judge's own costs."""
        costs = self.costs
        if costs.profile.judges is None:
            raise KemenyError(
                "Pairwise input and bare costs have no judges, so there is no judge's distance."
            )
        return Judges(costs.profile, costs.unranked, penalties_of(costs, self.keywords))

    def model(self, *, ties: bool) -> OrderingModel:
        """The total distance under the constraints."""
        layout = layout_for(self.costs.problem.size, self.constraints)
        rows = constraint_rows(layout, self.constraints)
        return OrderingModel(layout, ties, distance_objective(self.costs.problem, layout), rows)

    def solve(self, conditions: Conditions, *, worst: bool) -> Answer:
        """The best ranking under the constraints."""
        if worst:
            return self.solve_worst(self.model(ties=self.costs.problem.ties), conditions)
        assert self.constraints is not None
        model = self.model(ties=self._ties_matter(conditions))
        search = Search(model, means_of(conditions), conditions.run)
        search.start_from(self.starts(conditions))
        found = search.solve()
        return self.answer(found, conditions, allows=self.constraints.met_by, free=search.free)

    def solve_worst(self, base: OrderingModel, conditions: Conditions) -> Answer:
        """The ranking that leaves no judge far off."""
        judges, starts = self.judges.distinct_costs(ties=base.ties), self.starts(conditions)
        found = minimise_worst(base, judges, starts, means_of(conditions), conditions.run)
        return self.answer(found, conditions, objective=WORST, value=found.value)

    def starts(self, conditions: Conditions) -> list[Array]:
        """The user's first ranking, if any, and then one that meets the constraints."""
        constraints, problem, run = self.constraints, self.costs.problem, conditions.run
        given = [] if run.start is None else [run.start]
        near = strict_ranks(-problem.margins) if run.start is None else run.start
        if constraints is None or constraints.met_by(near):
            return [near]
        ranks = constraints.repaired(near)
        ranks = ranks if constraints.tiers is None else constraints.layered(ranks)
        # Single moves seldom fill a quota: each item that enters the top pushes one out.
        if not constraints.met_by(ranks) and not constraints.quotas:
            model = self.model(ties=problem.ties).normalised()
            ranks = Descent(Completion(model)).descend(ranks, run.share(0.2))
        found = ranks if constraints.met_by(ranks) else placed(constraints, near, problem.ties, run)
        if found is None:
            raise nothing_found(conditions)
        return [*given, found]

    def answer(self, found: ModelSolution, conditions: Conditions, **details: Any) -> Answer:
        """What a search found, once it is seen to meet the constraints."""
        if found.ranks is None:
            raise nothing_found(conditions)
        if self.constraints is not None and not self.constraints.met_by(found.ranks):
            raise SolverError("The ranking that was found breaks a constraint.")
        return Answer(
            self.costs, found.ranks, found.bound, found.tolerance, found.statistics, **details
        )

    def _ties_matter(self, conditions: Conditions) -> bool:
        """False where some optimum is strict: breaking a tie harms no place, quota or order."""
        constraints, problem, backend = self.constraints, self.costs.problem, conditions.backend
        assert constraints is not None
        textbook = backend is not None and not backend.options.lazy
        if not problem.ties or constraints.tied or constraints.tiers is not None or textbook:
            return problem.ties
        if problem.unrounded is None:
            return problem.needs_ties
        before, tie = problem.unrounded
        return bool((2 * tie < (before + before.T) * (1 - FLOAT_ERROR / 10)).any())


def means_of(conditions: Conditions) -> SolverSettings:
    """What a search may use under these conditions."""
    return SolverSettings(conditions.backend, Backend("highs"), conditions.progress)


def nothing_found(conditions: Conditions) -> BaseException:
    """What to raise when a search has found no ranking, nor shown that there is none."""
    if any(stop.is_set() for stop in conditions.run.stops):
        return KeyboardInterrupt()
    run = conditions.run
    # A solver's own limit comes a little early.
    if run.expired() or run.remaining() < 0.2 * (run.deadline - conditions.began):
        return SolverError(
            f"Time ran out before any ranking met the constraints. Raise {spell('time_limit')}."
        )
    return SolverError(f"{conditions.name} stopped before any ranking met the constraints.")
