"""The rows and the objective that a user adds to a `Model`, in the form that the solver takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from kemeny.mip.ordering_model import OrderingModel
from kemeny.mip.requirement_rows import ordering_model
from kemeny.mip.rows import ConstraintMatrix
from kemeny.model.variables import Columns, OrderVariables, is_met, meaning_of, recounted
from kemeny.problem.constraints import Constraints
from kemeny.problem.costs import Costs
from kemeny.problem.run import Run
from kemeny.solvers.constrained.feasible import minimal_conflict
from kemeny.solvers.constrained.search import is_infeasible
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.text import number, printable

_CONFLICT_SECONDS = 20
_SHOWN_TERMS = 6


@dataclass(frozen=True)
class Statement:
    """A `UserModel` made of PuLP objects. Each row has a name, or None."""

    costs: Costs
    constraints: Constraints | None
    variables: OrderVariables
    rows: Sequence[tuple[str | None, Any]]
    objective: Any

    @cached_property
    def columns(self) -> Columns:
        """The variables that the rows and the objective use."""
        rows = [row for _, row in self.rows]
        return Columns(rows if self.objective is None else [*rows, self.objective])

    def ordering_model(self) -> OrderingModel:
        """The whole model, with the rows of the other constraints."""
        columns, problem = self.columns, self.costs.problem
        model = ordering_model(
            problem, self.constraints, cutoffs=columns.cutoffs, user_count=len(columns.user)
        )
        index = model.index
        added = columns.rows([row for _, row in self.rows], index)
        rows = ConstraintMatrix.stacked([model.rows, added], index.width)
        model = replace(model, rows=rows, user_variables=columns.user_variables())
        if self.objective is None:
            return model
        return replace(model, objective=columns.objective(self.objective, index))

    def accept(self, ranks: Array, values: Array) -> float | None:
        """Give the variables their values, check every row, and recount the user's objective."""
        self.variables.assign(ranks)
        # Adding 0 turns a solver's -0.0 into 0.0.
        self.columns.assign((values + 0).tolist())
        for at, (_, row) in enumerate(self.rows):
            if not is_met(row):
                raise SolverError(f"The solver's answer violates {self._described(at)}.")
        return None if self.objective is None else recounted(self.objective)

    def conflict(self, run: Run) -> KemenyError:
        """The refusal of an infeasible model, with a few rows that conflict."""
        run = replace(run, log=None).within(_CONFLICT_SECONDS)

        def infeasible(some: list[int]) -> bool:
            subset = replace(self, rows=[self.rows[at] for at in some], objective=None)
            return not run.expired() and is_infeasible(subset.ordering_model(), run.share(0.5))

        also = "" if self.constraints is None else ", with the model's requirements and levels"
        if not self.rows:
            return KemenyError(f"No ranking fits the objective's variables and tops{also}.")
        conflict = minimal_conflict(range(len(self.rows)), infeasible)
        these = "this constraint" if len(conflict) == 1 else "these constraints together"
        lines = [f"  {self._described(at)}" for at in conflict]
        return KemenyError("\n".join([f"No ranking meets {these}{also}:", *lines]))

    def _described(self, at: int) -> str:
        """A row's name or number, and the row as the user would write it."""
        name, row = self.rows[at]
        terms = [self._term(*term) for term in list(row.items())[:_SHOWN_TERMS]]
        if len(row) > _SHOWN_TERMS:
            terms.append("+ …")
        left = " ".join(terms).removeprefix("+ ") or "0"
        sign = {1: ">=", 0: "==", -1: "<="}[row.sense]
        name = name or f"constraint {at + 1}"
        return printable(f"{name}: {left} {sign} {number(0 - row.constant)}")

    def _term(self, variable: Any, coefficient: float) -> str:
        sign = "-" if coefficient < 0 else "+"
        factor = sign if abs(coefficient) == 1 else f"{sign} {number(abs(coefficient))}"
        if (meaning := meaning_of(variable)) is None:
            return f"{factor} {variable.name}"
        names, (kind, i, j) = self.costs.names, meaning
        if kind == "top":
            return f"{factor} in_top({names[j]}, {i})"
        return f"{factor} {'ahead' if kind == 'x' else 'tied'}({names[i]}, {names[j]})"
