"""Ask CP-SAT for optima: all of them, or one that differs from all so far in what they share."""

import math
from itertools import islice
from typing import Any

import numpy as np

from kemeny.mip.backends import cpsat
from kemeny.mip.fixing import FixedOrder
from kemeny.mip.formulation import Formulation
from kemeny.mip.levels import MOST_CLAUSES, level_model, order_literals
from kemeny.mip.row_generation import RestrictedProgram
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

    def _build(self, run: Run) -> tuple[RestrictedProgram, Any] | None:
        problem, size = self._problem, self._problem.size
        if run.expired():
            return None
        if problem.tiers is not None:
            if size**2 * problem.tiers[1] > MOST_CLAUSES:
                return None
            restricted, sat = level_model(problem, run)
        else:
            model = Formulation(problem, weak=problem.ties)
            fixed = self._decided or FixedOrder(
                np.zeros((size, size), bool), np.eye(size, dtype=bool)
            )
            if (rows := fixed.open_rows(model, _MOST_ROWS)) is None:
                return None
            restricted = RestrictedProgram(model, np.arange(size))
            restricted.add_all_pairs()
            restricted.add(rows)
            restricted.add(fixed.fixing_rows(model.columns()))
            sat = cpsat.build(restricted.program()[0], run)
        program, constant = restricted.program()
        variables = [sat.get_bool_var_from_proto_index(at) for at in range(len(program.costs))]
        cost = cpsat.library().LinearExpr.weighted_sum(variables, program.costs.tolist())
        sat.add(cost <= self._most - constant)
        return restricted, sat

    def all(self, most: int, run: Run) -> tuple[list[Array], bool]:
        """Up to ``most`` optima, and whether the search came to its end."""
        if (built := self._build(run)) is None:
            return [], False
        restricted, sat = built
        found: list[Array] = []

        class Collector(cpsat.library().CpSolverSolutionCallback):  # type: ignore[misc]
            def on_solution_callback(self) -> None:
                found.append(restricted.ranks(np.array(list(self.response_proto.solution))))
                if len(found) >= most:
                    self.stop_search()

        outcome = cpsat.search(sat, run, Collector(), enumerate_all_solutions=True)
        return found, outcome.finished and len(found) < most

    def settle(self, shared: CommonOrder, run: Run) -> bool:
        """Widen ``shared`` until it is what all optima share. Whether that was reached."""
        if (built := self._build(run)) is None:
            return False
        restricted, sat = built
        ahead, items = order_literals(restricted, sat), range(self._problem.size)
        beaten = [sum(ahead[i, j] for i in items if i != j) for j in items]
        while not run.expired():
            trial = sat.clone()
            news = [~ahead[i, j] for i, j in np.argwhere(shared.ahead).tolist()]
            for count, best, worst in zip(beaten, shared.best, shared.worst, strict=True):
                for outside in (count <= int(best) - 2, count >= int(worst)):
                    news.append(trial.new_bool_var(""))
                    trial.add(outside).only_enforce_if(news[-1])
            trial.add_bool_or(news)
            outcome = cpsat.search(trial, run)
            if outcome.values is None:
                return outcome.bound == math.inf
            ranks = restricted.ranks(outcome.values)
            for near in (ranks, *islice(equal_neighbours(self._problem, ranks), _MOST_NEIGHBOURS)):
                shared.add(near)
        return False
