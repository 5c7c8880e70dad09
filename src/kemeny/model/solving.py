"""Solve what a `Model` holds, and hold the answer against it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kemeny.api.answer import Answer
from kemeny.api.conditions import Conditions, takes_rows
from kemeny.mip.general.incumbent import ModelSolution
from kemeny.mip.general.search import Search, SolverSettings
from kemeny.mip.linear import ConstraintMatrix
from kemeny.mip.linear_ordering import Objective, OrderingModel, distance_objective
from kemeny.mip.requirement_rows import constraint_rows, layout_for
from kemeny.model.by_rows import WORST, Task, means_of, nothing_found
from kemeny.model.variables import Columns, OrderVariables, is_met, meaning_of, recounted
from kemeny.solvers.constrained.conflict import conflict
from kemeny.solvers.constrained.worst import minimise_worst
from kemeny.solvers.table import METHODS
from kemeny.solving import answer_of
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.text import number, printable

_CONFLICT_SECONDS = 20
_SHOWN_TERMS = 6


@dataclass(frozen=True)
class Statement:
    """A task, with the user's named rows and objective as PuLP has them."""

    task: Task
    rows: Sequence[tuple[str | None, Any]]
    objective: Any
    worst: bool

    def solve(self, conditions: Conditions, variables: OrderVariables) -> Answer:
        """The best ranking. The variables get their values, or lose them if there is none."""
        variables.assign(None)
        is_method = conditions.backend is None or conditions.name in METHODS
        if not self.rows and self.objective is None and is_method:
            task = self.task
            answer = answer_of(task.costs, task.constraints, task.keywords, conditions)
            variables.assign(answer.ranks)
            return answer
        conditions.require_able("a model's own rows and objective", takes_rows)
        model, columns = self._model(self.rows, self.objective)
        _assign(columns.own, [None] * len(columns.own))
        found, free = self._search(model, conditions)
        if found.ranks is None:
            raise (
                self._conflict(conditions) if found.bound == math.inf else nothing_found(conditions)
            )

        variables.assign(found.ranks)
        # Adding 0 turns a solver's -0.0 into 0.0.
        _assign(columns.own, (found.own + 0).tolist())
        for index, (_, row) in enumerate(self.rows):
            if not is_met(row):
                raise SolverError(f"The solver's answer breaks {self._described(index)}.")
        if self.worst:
            return self.task.answer(found, conditions, objective=WORST, value=found.value)
        if self.objective is not None:
            value = recounted(self.objective)
            return self.task.answer(found, conditions, objective="objective", value=value)
        constrained = self.rows or self.task.constraints is not None
        # Whether another ranking meets the rows is not known without another solve.
        return self.task.answer(
            found, conditions, free=free if constrained else None, allows=lambda _: not constrained
        )

    def whole(self) -> tuple[OrderingModel, list[str]]:
        """The model as a file has it, and the names of the variables that are not a ranking's."""
        model, columns = self._model(self.rows, self.objective)
        names = [variable.name for variable in columns.own]
        if self.worst:
            return self.task.judges.distinct_costs(ties=model.ties).minimax(model), [
                *names,
                "worst",
            ]
        return model, names

    def _model(
        self, rows: Sequence[tuple[str | None, Any]], objective: Any
    ) -> tuple[OrderingModel, Columns]:
        problem, constraints = self.task.costs.problem, self.task.constraints
        given = [row for _, row in rows]
        columns = Columns(given if objective is None else [*given, objective])
        layout = layout_for(problem.size, constraints, columns.lines, len(columns.own))
        parts = [constraint_rows(layout, constraints), columns.rows(given, layout)]
        aim = (
            distance_objective(problem, layout)
            if objective is None
            else columns.objective(objective, layout)
        )
        every_row = ConstraintMatrix.stacked(parts, layout.width)
        return OrderingModel(layout, problem.ties, aim, every_row, columns.own_variables()), columns

    def _search(
        self, model: OrderingModel, conditions: Conditions
    ) -> tuple[ModelSolution, tuple[Array, bool] | None]:
        starts, means, run = self.task.starts(conditions), means_of(conditions), conditions.run
        if self.worst:
            judges = self.task.judges.distinct_costs(ties=model.ties)
            return minimise_worst(model, judges, starts, means, run), None
        search = Search(model, means, run)
        search.start_from(starts, relax=means.aided or self.objective is None)
        return search.solve(), search.free

    def _conflict(self, conditions: Conditions) -> KemenyError:
        run = replace(conditions.run, log=None).within(_CONFLICT_SECONDS)
        means = SolverSettings(None, means_of(conditions).helper)
        starts = self.task.starts(conditions)

        def impossible(some: list[int]) -> bool:
            if run.expired():
                return False
            model, _ = self._model([self.rows[index] for index in some], None)
            anything = replace(model, objective=Objective(np.zeros(model.layout.width)))
            search = Search(anything, means, run.share(0.5))
            search.start_from(starts, relax=False)
            return search.solve().bound == math.inf

        lines = [f"  {self._described(at)}" for at in conflict(range(len(self.rows)), impossible)]
        these = "this constraint" if len(lines) == 1 else "these constraints together"
        also = ", with the model's requirements and levels" * (self.task.constraints is not None)
        if not lines:
            return KemenyError(f"No ranking fits the objective's variables and tops{also}.")
        return KemenyError("\n".join([f"No ranking meets {these}{also}:", *lines]))

    def _described(self, index: int) -> str:
        """A row's name or number, and the row in the words of `Model`."""
        name, row = self.rows[index]
        terms = [
            f"{'-' if c < 0 else '+'} {number(abs(c)) + ' ' if abs(c) != 1 else ''}{self._term(v)}"
            for v, c in list(row.items())[:_SHOWN_TERMS]
        ]
        text = " ".join(terms).removeprefix("+ ") + " + …" * (len(row) > _SHOWN_TERMS)
        sign = {1: ">=", 0: "==", -1: "<="}[row.sense]
        side = number(0 - row.constant)
        return printable(f"{name or f'constraint {index + 1}'}: {text or 0} {sign} {side}")

    def _term(self, variable: Any) -> str:
        if (meaning := meaning_of(variable)) is None:
            return str(variable.name)
        names, (kind, i, j) = self.task.costs.names, meaning
        if kind == "top":
            return f"in_top({names[j]}, {i})"
        return f"{'ahead' if kind == 'x' else 'tied'}({names[i]}, {names[j]})"


def _assign(variables: list[Any], values: Sequence[float | None]) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.varValue = value
