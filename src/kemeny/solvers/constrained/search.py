"""Solve a problem under constraints, for the worst judge, or with a `Model`'s rows.

Required pairs become big-M costs, which any exact method can solve. Everything else becomes rows
of an ordering model.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from kemeny.mip.backends import Backend
from kemeny.mip.levels import cut_into_levels
from kemeny.mip.model_search import ModelSearch, SolverSettings
from kemeny.mip.ordering_model import Objective, OrderingModel
from kemeny.mip.requirement_rows import ordering_model
from kemeny.problem.checked import judged, run_checked
from kemeny.problem.constraints import Constraints
from kemeny.problem.judge_costs import JudgeCosts
from kemeny.problem.problem import FLOAT_ERROR, Problem
from kemeny.problem.run import Run, Solver, Statistics
from kemeny.solvers.auto import auto
from kemeny.solvers.constrained.annealing import Annealing
from kemeny.solvers.constrained.descent import Descent
from kemeny.solvers.constrained.feasible import feasible_ranking, nearest_ranking
from kemeny.solvers.constrained.worst import minimise_worst
from kemeny.utils.arrays import Array, strict_ranks
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.spelling import spell

# The most steps for the dynamic programme that cuts an order into levels.
_MOST_CUTTING = 2 * 10**8


@dataclass(frozen=True)
class ConstrainedSolution:
    """A ranking that meets the constraints, and what is proved of it, in the user's units.

    Attributes
    ----------
    tolerance
        The relative gap to which the ranking is proved optimal; None if it is not.
    value
        The objective's value, if the objective is not the distance.
    unconstrained, unconstrained_proved
        The best ranking without the constraints, if the objective is the distance.
    others, fallback
        As in `Solution`.
    """

    ranks: Array
    bound: float
    tolerance: float | None
    statistics: Statistics
    value: float | None = None
    unconstrained: Array | None = None
    unconstrained_proved: bool = True
    others: Sequence[Array] = ()
    fallback: bool = False


class UserModel(Protocol):
    """The rows and the objective that a user has added to a `Model`."""

    @property
    def rows(self) -> Sequence[Any]:
        """The added constraints."""

    @property
    def objective(self) -> Any:
        """None if the distance is minimised."""

    def ordering_model(self) -> OrderingModel:
        """The whole model, with the rows of the other constraints."""

    def accept(self, ranks: Array, values: Array) -> float | None:
        """Check a solution against the rows as written, and recount the user's objective."""

    def conflict(self, run: Run) -> KemenyError:
        """The refusal of an infeasible model."""


def solve_constrained(
    problem: Problem,
    constraints: Constraints | None,
    run: Run,
    *,
    solver: Solver,
    backend: Backend | None = None,
    takes_tiers: bool = True,
    judges: JudgeCosts | None = None,
    user: UserModel | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> ConstrainedSolution:
    """The best ranking that meets the constraints. The caller checks that the method is able.

    Parameters
    ----------
    solver, takes_tiers
        The method, for big-M costs, and whether it honours ``problem.tiers``.
    backend
        The library that solves a model with rows; None for ``auto``.
    judges
        Given if the worst judge's distance is to be minimised.
    """
    constraints = constraints or Constraints(problem.size)
    needs_rows = constraints.positional or (constraints.tiers is not None and not takes_tiers)
    if not problem.size or not (needs_rows or judges or user):
        return _solve_by_penalties(problem, constraints, solver, run, own_bound=bool(backend))

    seconds = run.remaining()
    if user is not None:
        model = user.ordering_model()
    else:
        textbook = backend is not None and not backend.options.lazy
        strict = not (judges or textbook) and _has_strict_optimum(problem, constraints)
        model = ordering_model(problem, constraints, strict=strict)
    if not (starts := _starts(problem, constraints, run)):
        raise _nothing_found(run, seconds, backend)
    settings, unconstrained = _settings(backend, progress), None
    if judges is not None:
        found = minimise_worst(model, judges, starts, settings, run)
    else:
        by_distance = user is None or user.objective is None
        search = ModelSearch(model, settings, run)
        search.start_from(starts, relax=settings.aided or by_distance)
        found = search.solve()
        if by_distance and (constraints.requirements or (user and user.rows)):
            unconstrained = search.free

    if found.ranks is None:
        if user is not None and found.bound == math.inf:
            raise user.conflict(run)
        raise _nothing_found(run, seconds, backend)
    if not constraints.met_by(found.ranks):
        raise SolverError("The ranking that was found violates a constraint.")
    value = None if user is None else user.accept(found.ranks, found.user_values)
    return ConstrainedSolution(
        found.ranks,
        found.bound,
        found.tolerance,
        found.statistics,
        value if judges is None else found.value,
        *(unconstrained or ()),
    )


def is_infeasible(model: OrderingModel, run: Run) -> bool:
    """Whether the model can be shown, in this time, to have no solution."""
    anything = replace(model, objective=Objective(np.zeros(model.index.width)))
    search = ModelSearch(anything, _settings(None, None), run)
    search.start_from([np.arange(1, model.index.size + 1)], relax=False)
    return search.solve().bound == math.inf


def _settings(
    backend: Backend | None, progress: Callable[[float, float], None] | None
) -> SolverSettings:
    return SolverSettings(backend, lambda completion: Descent(completion).descend, auto, progress)


def _solve_by_penalties(
    problem: Problem, constraints: Constraints, solver: Solver, run: Run, *, own_bound: bool
) -> ConstrainedSolution:
    """Solve without the constraints, and if that violates them, again with big-M costs."""
    free, free_cost = run_checked(solver, problem, run.share(0.4), own_bound=own_bound)
    solution, cost = free, free_cost
    if not constraints.met_by(free.ranks):
        penalised, start = _penalised(problem, constraints, free.ranks)
        solution, _ = run_checked(solver, penalised, replace(run, start=start), own_bound=own_bound)
        if not constraints.met_by(solution.ranks):
            solution = replace(solution, ranks=start, others=())
        # Constraints only remove rankings, so the bound without them still holds.
        bound = max(solution.lower_bound, free.lower_bound)
        solution = replace(solution, lower_bound=bound, rounded=solution.rounded or free.rounded)
        cost = problem.cost(solution.ranks)
    proof, statistics = judged(problem, solution, cost), solution.statistics
    if statistics.root_bound is not None:
        statistics = replace(statistics, root_bound=problem.as_distance(int(statistics.root_bound)))
    return ConstrainedSolution(
        solution.ranks,
        proof.bound,
        proof.tolerance,
        statistics,
        unconstrained=free.ranks,
        unconstrained_proved=judged(problem, free, free_cost).tolerance is not None,
        others=[ranks for ranks in solution.others if constraints.met_by(ranks)],
        fallback=solution.fallback,
    )


def _penalised(problem: Problem, constraints: Constraints, near: Array) -> tuple[Problem, Array]:
    """The problem with big-M costs, and a feasible ranking close to ``near``."""
    repaired = constraints.repaired(near)
    start = constraints.layered(repaired)
    penalised = constraints.penalised(problem, start)
    if constraints.tiers and problem.size**2 * constraints.tiers[1] <= _MOST_CUTTING:
        orders = (repaired, start * problem.size + repaired)
        cuts = (cut_into_levels(penalised, keys, *constraints.tiers) for keys in orders)
        start = min(filter(constraints.met_by, (start, *cuts)), key=problem.cost)
    return penalised, start


def _has_strict_optimum(problem: Problem, constraints: Constraints) -> bool:
    """Whether no tie is required, and none is cheaper than the mean of its two orders."""
    if not constraints.allow_strict:
        return False
    if problem.unrounded is None:
        return not problem.needs_ties
    before, tie = problem.unrounded
    return not (2 * tie < (before + before.T) * (1 - FLOAT_ERROR / 10)).any()


def _starts(problem: Problem, constraints: Constraints, run: Run) -> list[Array]:
    """The user's start, if any, and a feasible ranking. Empty if none is found in time."""
    near = strict_ranks(-problem.margins) if run.start is None else run.start
    if constraints.met_by(near):
        return [near]
    ranks: Array | None = nearest_ranking(constraints, near)
    if constraints.allow_strict and constraints.positional:
        ranks = Annealing(problem, constraints, run).anneal(
            ranks, problem.size**2 // 4, run.share(0.2)
        )
    if not constraints.met_by(ranks):
        ranks = feasible_ranking(constraints, strict_ranks(ranks), run)
    return [] if ranks is None else [ranks] if run.start is None else [run.start, ranks]


def _nothing_found(run: Run, seconds: float, backend: Backend | None) -> BaseException:
    """What to raise when a search of so many seconds ends with no ranking and no refusal."""
    if any(stop.is_set() for stop in run.stops):
        return KeyboardInterrupt()
    # A solver's own time limit comes a little early.
    if run.expired() or run.remaining() < 0.2 * seconds:
        return SolverError(
            f"Time ran out before any ranking met the constraints. Raise {spell('time_limit')}."
        )
    name = "auto" if backend is None else backend.name
    return SolverError(f"{name} stopped before any ranking met the constraints.")
