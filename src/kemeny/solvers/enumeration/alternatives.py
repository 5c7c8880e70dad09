"""Ask CP-SAT for optima: all of them, or one that differs from all so far in what they share."""

import math
from itertools import islice
from typing import Any

import numpy as np

from kemeny.mip.backends import cpsat
from kemeny.mip.backends.levels import MOST_CLAUSES, level_model
from kemeny.mip.fixed_order import FixedOrder
from kemeny.mip.formulation import Formulation
from kemeny.mip.program import Program, build_program
from kemeny.problem.neighbours import equal_neighbours
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.solvers.enumeration.common_order import CommonOrder
from kemeny.utils.arrays import Array

_MOST_ROWS = 300_000
_MOST_NEIGHBOURS = 2_000


class Alternatives:
    """The rankings that cost no more than a known optimum, as a CP-SAT model."""

    def __init__(self, problem: Problem, optimum: Array, fixed: FixedOrder | None, slack: int):
        self._problem, self._decided = problem, fixed
        self._most = problem.cost(optimum) + slack

    def _build(self, run: Run) -> tuple[Formulation, Program, Any, list[Any]] | None:
        problem, size = self._problem, self._problem.size
        if run.expired():
            return None
        if problem.tiers is not None:
            if size**2 * problem.tiers[1] > MOST_CLAUSES:
                return None
            model, program, sat, v = level_model(problem, run)
        else:
            model = Formulation(problem, weak=problem.ties)
            fixed = self._decided or FixedOrder(
                np.zeros((size, size), bool), np.eye(size, dtype=bool)
            )
            if (rows := fixed.open_rows(model, _MOST_ROWS)) is None:
                return None
            program = build_program(model, rows, model.columns())
            sat, v = cpsat.build(program, run)
            for variable, value in zip(v, fixed.known()[program.columns].tolist(), strict=False):
                if value >= 0:
                    sat.add(variable == value)
        sat.add(cpsat.weighted_sum(v, program.costs) <= self._most - program.offset)
        return model, program, sat, v

    def all(self, most: int, run: Run) -> tuple[list[Array], bool]:
        """Up to ``most`` optima, and whether the search came to its end."""
        if (built := self._build(run)) is None:
            return [], False
        model, program, sat, _ = built
        found: list[Array] = []

        class Collector(cpsat.library().CpSolverSolutionCallback):  # type: ignore[misc]
            def on_solution_callback(self) -> None:
                found.append(program.ranks(model, np.array(list(self.response_proto.solution))))
                if len(found) >= most:
                    self.stop_search()

        outcome = cpsat.search(sat, run, Collector(), enumerate_all_solutions=True)
        return found, outcome.finished and len(found) < most

    def settle(self, shared: CommonOrder, run: Run) -> bool:
        """Widen ``shared`` until it is what all optima share. Whether that was reached."""
        if (built := self._build(run)) is None:
            return False
        model, program, sat, v = built
        index = {column: at for at, column in enumerate(program.columns.tolist())}

        def ahead(i: int, j: int) -> Any:
            own = index.get(i * model.size + j)
            return ~v[index[j * model.size + i]] if own is None else v[own]

        items = range(model.size)
        beaten = [sum(ahead(i, j) for i in items if i != j) for j in items]
        while not run.expired():
            trial = sat.clone()
            news = [~ahead(i, j) for i, j in np.argwhere(shared.ahead).tolist()]
            for count, best, worst in zip(beaten, shared.best, shared.worst, strict=True):
                for outside in (count <= int(best) - 2, count >= int(worst)):
                    news.append(trial.new_bool_var(""))
                    trial.add(outside).only_enforce_if(news[-1])
            trial.add_bool_or(news)
            outcome = cpsat.search(trial, run)
            if outcome.values is None:
                return outcome.bound == math.inf
            ranks = program.ranks(model, outcome.values)
            for near in (ranks, *islice(equal_neighbours(self._problem, ranks), _MOST_NEIGHBOURS)):
                shared.add(near)
        return False
