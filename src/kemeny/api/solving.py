"""`solve`: from whatever the user has, to an answer."""

from dataclasses import replace
from typing import Any, Unpack

from kemeny.api.answer import Answer
from kemeny.api.certifying import ONLY_THE_BOUND, Certifying, require_certifiable, run_certified
from kemeny.api.definition import costs_of
from kemeny.api.result import Result
from kemeny.api.settings import Settings
from kemeny.formats.objects import as_profile
from kemeny.model.constraints import Constraints, constrain
from kemeny.model.costs import Costs
from kemeny.solvers.checked import run_checked
from kemeny.solvers.interrupt import catching_interrupt
from kemeny.solvers.options import resolve_options
from kemeny.solvers.protocol import Run
from kemeny.solvers.table import METHODS, Method, find_method
from kemeny.support import clock
from kemeny.support.arrays import Array
from kemeny.support.errors import Interrupted, KemenyError, require_seconds, require_whole
from kemeny.support.options import takes, with_defaults
from kemeny.support.parallel import cores


class Solving(Settings, Certifying, total=False):
    """All the keywords of `solve`. The analyses and `Model` take no certificate."""


@takes(Solving)
def solve(profile: Any, **settings: Unpack[Solving]) -> Result:
    """Find the ranking with the least total weighted Kemeny distance to the judges.

    The problem is NP-hard. The result says whether it is proved, and always has a true bound.

    Parameters
    ----------
    profile
        A `Profile`, a path, a data frame, a NumPy array of ranks, or lists of names, best first.

    Returns
    -------
    Result
        The ranking, its distance, a lower bound, and whether the two meet.

    Raises
    ------
    KemenyError
        For any bad input.
    SolverError
        If the method fails.
    Interrupted
        On Ctrl-C. It is a KeyboardInterrupt, and its ``result`` is the best so far.

    Examples
    --------
    >>> result = solve([["A", "B", "C"], ["B", "A", "C"], ["A", "C", "B"]])
    >>> result.ranking, result.distance, result.status
    (Ranking('A > B > C'), 4, 'optimal')
    """
    asked = with_defaults(Solving, settings)
    if (certificate := asked.pop("certificate")) is not None:
        plain = not asked["require"] and asked["levels"] is None and asked["max_levels"] is None
        require_certifiable(certificate, asked["method"], [profile, *asked.values()], plain=plain)
    profile = as_profile(profile)
    method, threads = asked["method"], asked["threads"]
    start, progress, options = asked["start"], asked["progress"], asked["options"]
    name, chosen = find_method(method)
    began = clock.now()
    run = Run(
        seed=require_whole("The seed", asked["seed"], 0),
        threads=cores() if threads is None else min(require_whole("threads", threads, 1), cores()),
        options=options if callable(method) else resolve_options(name, chosen.options, options),
        deadline=began + require_seconds(asked["time_limit"]),
    )
    with catching_interrupt() as stop:
        costs = costs_of(profile, settings)
        costs, constraints = constrain(
            costs, asked["require"], asked["levels"], asked["max_levels"]
        )
        problem = costs.problem
        _require_able(name, chosen, problem.size, constraints)
        run = replace(run, stops=(stop,), start=None if start is None else _start(costs, start))
        if progress is not None:
            scale = problem.as_distance
            run = replace(run, report=lambda cost, bound: progress(scale(cost), scale(bound)))
        if certificate is not None:
            free, cost = run_certified(certificate, costs, run)
        else:
            free, cost = run_checked(chosen.solver, problem, run.share(0.4) if constraints else run)
        solution = free
        if constraints is not None:
            from kemeny.solvers.constrained import run_constrained

            solution, cost = run_constrained(chosen.solver, problem, constraints, free, run)
        answer = Answer(costs, constraints, solution, cost, free)
        result = answer.result(name, chosen, began, interrupted=stop.is_set())
    if certificate is not None and result.status != "optimal":
        result = replace(result, _remarks=[*result._remarks, ONLY_THE_BOUND])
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
