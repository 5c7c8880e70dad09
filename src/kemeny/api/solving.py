"""`solve`, `score` and `export`: from whatever the user has, to an answer."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Unpack

from kemeny.api.answer import Answer
from kemeny.api.definition import costs_of
from kemeny.api.result import Result
from kemeny.data.profile import Unranked
from kemeny.data.weights import Weighting
from kemeny.formats.objects import as_profile
from kemeny.model.constraints import Constraints, constrain
from kemeny.model.costs import Costs
from kemeny.solvers.checked import run_checked
from kemeny.solvers.interrupt import catching_interrupt
from kemeny.solvers.options import resolve_options
from kemeny.solvers.protocol import Run, Solver
from kemeny.solvers.table import METHODS, Method, find_method
from kemeny.support import clock
from kemeny.support.arrays import Array
from kemeny.support.errors import Interrupted, KemenyError, require_seconds, require_whole
from kemeny.support.parallel import cores


def solve(
    profile: Any,
    *,
    method: str | Solver = "auto",
    ties: bool | None = None,
    unranked: Unranked | None = None,
    time_limit: float | None = 60,
    seed: int = 0,
    threads: int | None = None,
    start: Any = None,
    options: Any = None,
    require: str | Iterable[str] = (),
    levels: int | None = None,
    max_levels: int | None = None,
    progress: Callable[[float, float], None] | None = None,
    **weighting: Unpack[Weighting],
) -> Result:
    """Find the ranking with the least total weighted Kemeny distance to the judges.

    The problem is NP-hard. The result says whether it is proved, and always has a true bound.

    Parameters
    ----------
    profile
        A `Profile`, a path, a data frame, a NumPy array of ranks, or lists of names, best first.
    method
        A name that ``kemeny methods`` lists, or a function of a `Problem` and a `Run`.
    ties
        Whether the consensus may have ties. By default it may.
    unranked
        ``ignore`` a judge's unranked items (the default), or tie them ``last``. An instance of the
        registry brings its own defaults for this, for ``ties`` and for the weights.
    time_limit
        Seconds, not counting imports and compiling; None for no limit.
    seed, threads
        The same seed gives the same ranking unless time runs out. By default all cores may be used.
    start
        A ranking to begin from.
    options
        The method's own parameters: a mapping, or a class from `kemeny.solvers`.
    require, levels, max_levels
        Constraints: pairs like ``"A>B"`` or ``"A=B"``, and exactly or at most so many levels.
    progress
        Called with the best distance and the lower bound when they move.
    weights, combine
        Item weights, in item order, by name, in a file, or ``"frequency"``; and whether a pair's
        penalty is their ``product`` (the default), ``mean`` or ``geometric`` mean.
    penalties
        Instead, a symmetric matrix of penalties.
    item_groups, within, between
        Instead, each item's group, and the penalties within (1) and between (50) groups.

    Raises
    ------
    KemenyError
        For any bad input.
    Interrupted
        On Ctrl-C. It is a KeyboardInterrupt, and its ``result`` is the best so far.

    Examples
    --------
    >>> result = solve([["A", "B", "C"], ["B", "A", "C"], ["A", "C", "B"]])
    >>> result.ranking, result.distance, result.status
    (Ranking('A > B > C'), 4, 'optimal')
    """
    profile = as_profile(profile)
    name, chosen = find_method(method)
    began = clock.now()
    run = Run(
        seed=require_whole("The seed", seed, 0),
        threads=cores() if threads is None else min(require_whole("threads", threads, 1), cores()),
        options=options if callable(method) else resolve_options(name, chosen.options, options),
        deadline=began + require_seconds(time_limit),
    )
    with catching_interrupt() as stop:
        costs = costs_of(profile, ties, unranked, weighting)
        costs, constraints = constrain(costs, require, levels, max_levels)
        problem = costs.problem
        _require_able(name, chosen, problem.size, constraints)
        run = replace(run, stops=(stop,), start=None if start is None else _start(costs, start))
        if progress is not None:
            scale = problem.as_distance
            run = replace(run, report=lambda cost, bound: progress(scale(cost), scale(bound)))
        free, cost = run_checked(chosen.solver, problem, run.share(0.4) if constraints else run)
        solution = free
        if constraints is not None:
            from kemeny.solvers.constrained import run_constrained

            solution, cost = run_constrained(chosen.solver, problem, constraints, free, run)
        answer = Answer(costs, constraints, solution, cost, free)
        result = answer.result(name, chosen, began, interrupted=stop.is_set())
    if stop.is_set():
        raise Interrupted(result)
    return result


def _require_able(name: str, method: Method, size: int, constraints: Constraints | None) -> None:
    if size > method.most_items:
        raise KemenyError(f"{name} takes at most {method.most_items:,} items, not {size:,}.")
    if constraints is not None:
        able = [n for n, m in METHODS.items() if (m.tiers if constraints.tiers else m.exact)]
        if method not in (METHODS[n] for n in able):
            what = "a number of levels" if constraints.tiers else "required pairs"
            raise KemenyError(f"{name} cannot honour {what}. Use one of: {', '.join(able)}.")


def _start(costs: Costs, start: Any) -> Array:
    return costs.problem.ranking_by(costs.ranks(start))
