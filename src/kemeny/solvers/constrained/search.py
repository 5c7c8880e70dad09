"""Solve a problem under constraints, for the worst judge, or with a `Model`'s rows.

Required pairs become big-M costs, which any exact method can solve. Everything else becomes rows
of an ordering model.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Protocol

import numpy as np

from kemeny.mip.backends import Backend
from kemeny.mip.completion import Completion
from kemeny.mip.levels import cut_into_levels
from kemeny.mip.model_search import Improve, ModelSearch, SolverSettings
from kemeny.mip.ordering_model import Objective, OrderingModel, ordering_model
from kemeny.problem.checked import judged, run_checked
from kemeny.problem.constraints import Constraints, require_model_size
from kemeny.problem.costs import JudgeCosts
from kemeny.problem.problem import FLOAT_ERROR, Problem
from kemeny.problem.run import Run, Solution, Solver, Statistics
from kemeny.solvers.auto import auto
from kemeny.solvers.constrained.feasible import feasible_ranking, nearest_ranking
from kemeny.solvers.constrained.heuristics import Annealing, Descent
from kemeny.solvers.constrained.worst import minimise_worst
from kemeny.utils.arrays import Array, strict_ranks
from kemeny.utils.errors import KemenyError, SolverError
from kemeny.utils.spelling import spell

# The most steps for the dynamic programme that cuts an order into levels.
_MOST_CUTTING = 2 * 10**8


@dataclass(frozen=True)
class ConstrainedSolution:
    """A ranking that meets the constraints, with its bound and status, in the user's units.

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
        """The error to raise for an infeasible model."""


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
    """The best ranking that meets the constraints. The caller checks that the method takes them.

    Parameters
    ----------
    solver, takes_tiers
        The method that solves a problem with big-M costs, and whether it honours ``problem.tiers``.
    backend
        The library that solves a model with rows; None for ``auto``.
    judges
        Given if the worst judge's distance is to be minimised.
    """
    constraints = constraints or Constraints(problem.size)
    needs_rows = constraints.positional or (constraints.tiers is not None and not takes_tiers)
    if not problem.size or not (needs_rows or judges or user):
        solve = partial(run_checked, solver, own_bound=backend is not None)
        return _solve_by_penalties(problem, constraints, run, solve)

    require_model_size(problem.size)
    problem, seconds = problem.dense(), run.remaining()
    if user is not None:
        model = user.ordering_model()
    else:
        textbook = backend is not None and not backend.options.lazy
        strict = not (judges or textbook) and _has_strict_optimum(problem, constraints)
        model = ordering_model(problem, constraints, strict=strict)
    anneals = constraints.positional and constraints.allow_strict
    annealing = Annealing(problem, constraints, run) if anneals else None
    if not (starts := _starts(problem, constraints, annealing, run)):
        raise _nothing_found(run, seconds, backend)
    settings, unconstrained = SolverSettings(backend, _descent, auto, progress), None
    if annealing is not None and not (model.ties or judges or user):
        settings = replace(settings, heuristic=lambda _: annealing.improve)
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
    search = ModelSearch(anything, SolverSettings(None, _descent, auto), run)
    search.start_from([np.arange(1, model.index.size + 1)], relax=False)
    return search.solve().bound == math.inf


def _descent(completion: Completion) -> Improve:
    return Descent(completion).descend


def _solve_by_penalties(
    problem: Problem,
    constraints: Constraints,
    run: Run,
    solve: Callable[[Problem, Run], tuple[Solution, int]],
) -> ConstrainedSolution:
    """Solve without the constraints, and if that violates them, again with big-M costs."""
    free, cost = solve(problem, run.share(0.4))
    # Constraints only remove rankings, so the bound without them still holds.
    solution, scaled, known_bound = free, problem, free.lower_bound * problem.unit
    proof = free_proof = judged(problem, free, cost)
    done = constraints.met_by(free.ranks) and proof.tolerance is not None
    while not done:
        start = _feasible_near(problem, constraints, solution.ranks)
        # Real costs are rounded on a scale that suits the best feasible ranking so far.
        scaled = problem.rounded_for([start])
        again = replace(run, start=start, report=_rescaled(run.report, scaled.unit / problem.unit))
        solution, _ = solve(constraints.penalised(scaled, start), again)
        worse = problem.distance(solution.ranks) > problem.distance(start)
        if worse or not constraints.met_by(solution.ranks):
            solution = replace(solution, ranks=start, others=())
        known_bound = max(known_bound, solution.lower_bound * scaled.unit)
        rounded = solution.rounded or free.rounded
        solution = replace(solution, lower_bound=int(known_bound / scaled.unit), rounded=rounded)
        proof = judged(scaled, solution, scaled.cost(solution.ranks))
        done = proof.tolerance is not None or run.expired()
        done = done or problem.rounded_for([solution.ranks]).unit >= scaled.unit
    statistics = solution.statistics
    if statistics.root_bound is not None:
        statistics = replace(statistics, root_bound=scaled.as_distance(int(statistics.root_bound)))
    return ConstrainedSolution(
        solution.ranks,
        proof.bound,
        proof.tolerance,
        statistics,
        unconstrained=free.ranks,
        unconstrained_proved=free_proof.tolerance is not None,
        others=[ranks for ranks in solution.others if constraints.met_by(ranks)],
        fallback=solution.fallback,
    )


def _rescaled(report: Callable[[int, int], None], factor: Fraction) -> Callable[[int, int], None]:
    def rescaled(cost: int, bound: int = 0) -> None:
        report(int(cost * factor), int(bound * factor))

    return rescaled


def _feasible_near(problem: Problem, constraints: Constraints, near: Array) -> Array:
    """A ranking close to ``near`` with the required pairs and number of levels."""
    if constraints.met_by(near):
        return near
    repaired = constraints.repaired(near)
    start = constraints.layered(repaired)
    if constraints.tiers is None or problem.size**2 * constraints.tiers[1] > _MOST_CUTTING:
        return start
    penalised = constraints.penalised(problem.rounded_for([start]), start)
    orders = (repaired, start * problem.size + repaired)
    cuts = (cut_into_levels(penalised, keys, *constraints.tiers) for keys in orders)
    return min(filter(constraints.met_by, (start, *cuts)), key=problem.distance)


def _has_strict_optimum(problem: Problem, constraints: Constraints) -> bool:
    """Whether no tie is required, and none is cheaper than the mean of its two orders."""
    if not constraints.allow_strict:
        return False
    if problem.unrounded is None:
        return not problem.needs_ties
    before, tie = problem.unrounded
    return not (2 * tie < (before + before.T) * (1 - FLOAT_ERROR / 10)).any()


def _starts(
    problem: Problem, constraints: Constraints, annealing: Annealing | None, run: Run
) -> list[Array]:
    """The user's start, if any, and a feasible ranking. Empty if none is found in time."""
    near = strict_ranks(-problem.margins) if run.start is None else run.start
    if constraints.met_by(near):
        return [near]
    ranks = nearest_ranking(constraints, near)
    if annealing is not None:
        annealed = annealing.improve(near, run.share(0.2))
        ranks = annealed if constraints.met_by(annealed) else ranks
    if constraints.met_by(ranks):
        found: Array | None = ranks
    else:
        found = feasible_ranking(constraints, strict_ranks(ranks), run)
    if found is None:
        return []
    return [found] if run.start is None else [run.start, found]


def _nothing_found(run: Run, seconds: float, backend: Backend | None) -> BaseException:
    """The error for a search of this many seconds that found no ranking and no infeasibility."""
    if any(stop.is_set() for stop in run.stops):
        return KeyboardInterrupt()
    # A solver's own time limit comes a little early.
    if run.expired() or run.remaining() < 0.2 * seconds:
        return SolverError(
            f"Time ran out before any ranking met the constraints. Raise {spell('time_limit')}."
        )
    name = "auto" if backend is None else backend.name
    return SolverError(f"{name} stopped before any ranking met the constraints.")
