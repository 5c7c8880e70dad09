"""The dispatch's adapter to `solve_constrained`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kemeny.api.answer import Answer
from kemeny.api.conditions import Conditions
from kemeny.defaults import penalties_of
from kemeny.mip.linear_ordering import OrderingModel
from kemeny.mip.requirement_rows import ordering_model
from kemeny.problem.constraints import Constraints
from kemeny.problem.costs import Costs
from kemeny.problem.judge_costs import JudgeCosts
from kemeny.solvers.constrained.search import UserModel, solve_constrained


@dataclass(frozen=True)
class Task:
    """Costs and constraints, with the keywords that defined them."""

    costs: Costs
    constraints: Constraints | None
    keywords: Mapping[str, Any]

    @cached_property
    def judges(self) -> JudgeCosts:
        """Each judge's own costs."""
        return JudgeCosts(self.costs, penalties_of(self.costs, self.keywords))

    def model(self, *, ties: bool) -> OrderingModel:
        """The total distance under the constraints."""
        return ordering_model(self.costs.problem, self.constraints, strict=not ties)

    def solve(
        self, conditions: Conditions, *, worst: bool, user: UserModel | None = None
    ) -> Answer:
        """The best ranking under the constraints."""
        found = solve_constrained(
            self.costs.problem,
            self.constraints,
            conditions.run,
            solver=conditions.solver,
            backend=conditions.backend,
            takes_tiers=conditions.method.tiers,
            judges=self.judges if worst else None,
            user=user,
            progress=conditions.progress,
        )
        free = found.unconstrained
        return Answer(
            self.costs,
            found.ranks,
            found.bound,
            found.tolerance,
            found.statistics,
            "worst judge's distance" if worst else "" if found.value is None else "objective",
            found.value,
            self.constraints.met_by if self.constraints and not user else lambda _: free is None,
            None if free is None else (free, found.unconstrained_proved),
        )
