"""What counts as proved, and the checks that every method's solution goes through."""

import copy
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, Solver
from kemeny.utils.arrays import Array, dense_ranks
from kemeny.utils.errors import SolverError

# The relative gap that counts as a proof where costs or bounds had to be rounded.
TOLERANCE = 1e-9
# Confirming the bound of a user's method gets at least this long, even past the time limit.
_SECONDS_TO_CONFIRM = 0.5


class Proof(NamedTuple):
    """A ranking's distance and a lower bound, in the user's units.

    ``tolerance`` is the relative gap to which the ranking is proved optimal, or None.
    """

    distance: float
    bound: float
    tolerance: float | None


def allowed_gap(
    value: float, tolerance: float, constant: float = 0, resolution: float = 0
) -> float:
    """How far a bound may lie below ``value`` at this relative tolerance.

    It is a share of ``value`` or of ``value + constant``, whichever is larger in size: rounding
    errs by a share of the costs paid, even if a constant term cancels them. ``resolution`` is the
    objective's least term, which stands in for an optimum of 0.
    """
    return tolerance * max(abs(value), abs(value + constant), resolution)


def proved_to(
    value: float,
    bound: float,
    tolerances: Iterable[float],
    constant: float = 0,
    resolution: float = 0,
) -> float | None:
    """The first of these tolerances within which the bound meets the value; None if there is none.

    >>> proved_to(1e-10, 0, [0.0, TOLERANCE]), proved_to(1e10, 1e10 - 1, [0.0, TOLERANCE])
    (None, 1e-09)
    """
    for tolerance in tolerances:
        if value - bound <= allowed_gap(value, tolerance, constant, resolution):
            return tolerance
    return None


def judged(problem: Problem, solution: Solution, cost: int) -> Proof:
    """The distance, bound and status that follow from a solution that `run_checked` returned."""
    distance = problem.distance(solution.ranks) if problem.rounded else problem.as_distance(cost)
    bound = min(problem.as_distance(solution.lower_bound), distance)
    if not problem.rounded:
        # Compared as integers, since a float cannot tell large costs apart.
        tolerances = (0.0, TOLERANCE) if solution.rounded else (0.0,)
        constant = float(problem.offset / problem.unit)
        return Proof(distance, bound, proved_to(cost, solution.lower_bound, tolerances, constant))
    tolerance = proved_to(distance, bound, (0.0, TOLERANCE), -float(problem.offset))
    return Proof(distance, bound, tolerance)


def run_checked(
    solver: Solver,
    problem: Problem,
    run: Run,
    *,
    own_bound: bool = False,
    referee: Solver | None = None,
) -> tuple[Solution, int]:
    """Run a method, validate its ranks, and recount their cost.

    The bound is raised to the pair bound, unless only the method's ``own_bound`` is wanted.
    A method from outside the package works on a copy of the problem, and its bound counts only as
    far as the ``referee``, an exact method, confirms it.
    """
    if problem.size < 2:
        return Solution(np.ones(problem.size, np.int64)), 0
    built_in = _is_built_in(solver)
    answer = solver(problem, run) if built_in else solver(_private_copy(problem), run)
    solution = answer if isinstance(answer, Solution) else Solution(np.asarray(answer))
    ranks, *others = (_valid(given, problem) for given in (solution.ranks, *solution.others))
    cost = problem.cost(ranks)
    bound = max(_whole_bound(solution.lower_bound), 0 if own_bound else problem.pair_bound)
    if bound > cost:
        raise SolverError(f"The method's lower bound, {bound}, is above its own cost, {cost}.")
    if not built_in:
        others = [other for other in others if problem.cost(other) == cost]
        bound = _confirmed(bound, problem, replace(run, start=ranks), referee)
    return replace(solution, ranks=ranks, lower_bound=bound, others=others), cost


def _is_built_in(solver: Any) -> bool:
    """Whether this package defines the function. ``__module__`` cannot tell: `wraps` copies it."""
    while isinstance(solver, partial):
        solver = solver.func
    return str(getattr(solver, "__globals__", {}).get("__name__")).startswith("kemeny.")


def _private_copy(problem: Problem) -> Problem:
    """An equal problem that shares no array with this one. Its arrays are read-only."""
    private = copy.copy(problem)
    for name, value in vars(problem).items():
        vars(private)[name] = partial(_copy_of_result, value) if callable(value) else _copy(value)
    return private


def _copy_of_result(function: Callable[[], Any]) -> Any:
    return copy.deepcopy(function())


def _copy(value: Any) -> Any:
    copied = copy.deepcopy(value)
    for part in copied if isinstance(copied, tuple) else (copied,):
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
    return copied


def _valid(given: Any, problem: Problem) -> Array:
    ranks = np.asarray(given)
    if ranks.dtype.kind not in "iuf" or ranks.shape != (problem.size,) or np.isnan(ranks).any():
        raise SolverError(f"The method must return a number for each of the {problem.size} items.")
    ranks = dense_ranks(ranks)
    if not problem.ties and ranks.max() < problem.size:
        raise SolverError("The method returned ties, and this problem allows none.")
    return ranks


def _whole_bound(bound: Any) -> int:
    try:
        return int(max(bound, 0))
    except (TypeError, ValueError, OverflowError):
        raise SolverError(f"The method's lower bound must be a number, not {bound!r}.") from None


def _confirmed(claim: int, problem: Problem, run: Run, referee: Solver | None) -> int:
    """Check a method's claimed bound with an exact solver, and return the part that it proves."""
    if referee is None or claim <= problem.pair_bound:
        return min(claim, problem.pair_bound)
    decided = threading.Event()

    def report(cost: int, bound: int = 0) -> None:
        if cost < claim or bound >= claim:
            decided.set()

    check = Run(run.seed, run.threads, run.start, report=report, stops=(*run.stops, decided))
    check = check.within(max(run.remaining(), _SECONDS_TO_CONFIRM))
    solution, cost = run_checked(referee, problem, check)
    if cost < claim:
        raise SolverError(f"The method's lower bound, {claim}, is false: a ranking costs {cost}.")
    return min(claim, solution.lower_bound)
