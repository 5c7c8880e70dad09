"""`solve`: from whatever the user has, to an answer."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from kemeny.api.answer import Answer
from kemeny.api.conditions import Conditions, takes_rows
from kemeny.certificate.certifying import (
    ONLY_THE_BOUND,
    require_certifiable,
    run_certified,
)
from kemeny.defaults import costs_from
from kemeny.io.objects import as_profile
from kemeny.options import DEFINITION, SOLVING, Aim, takes, with_defaults
from kemeny.problem.checked import run_checked
from kemeny.problem.constraints import Constraints, constrain
from kemeny.problem.costs import Costs
from kemeny.problem.problem import Problem
from kemeny.problem.rounding import rounded_problem
from kemeny.result import Result
from kemeny.utils import clock
from kemeny.utils.errors import Interrupted, require_choice
from kemeny.utils.interrupt import catching_interrupt
from kemeny.utils.spelling import spell


@takes(SOLVING)
def solve(profile: Any, **settings: Any) -> Result:
    """Find the ranking with the least total weighted Kemeny distance to the judges.

    The problem is NP-hard. The result says whether it is proved, and always has a true bound.

    Parameters
    ----------
    profile
        A `Profile`, a path, a data frame, a NumPy array of ranks, or lists of names, best first.
        Or a `Problem` from `Problem.from_costs`.

    Returns
    -------
    Result
        The ranking, its distance, a lower bound, and whether the two meet.

    Raises
    ------
    KemenyError
        For any bad input, and for constraints that no ranking meets.
    SolverError
        If the method fails, or time runs out before any ranking meets the constraints.
    Interrupted
        On Ctrl-C. It is a KeyboardInterrupt, and its ``result`` is the best so far.

    Examples
    --------
    >>> result = solve([["A", "B", "C"], ["B", "A", "C"], ["A", "C", "B"]])
    >>> result.ranking, result.distance, result.status
    (Ranking('A > B > C'), 4, 'optimal')
    """
    asked = with_defaults(SOLVING, settings)
    limits = asked["require"], asked["levels"], asked["max_levels"]
    worst = is_worst(asked["objective"])
    if (certificate := asked.pop("certificate")) is not None:
        plain = not worst and not limits[0] and limits[1:] == (None, None)
        require_certifiable(certificate, asked["method"], [profile, *asked.values()], plain=plain)
    data = profile if isinstance(profile, Problem) else as_profile(profile)
    conditions = Conditions.of(asked)
    with catching_interrupt() as stop:
        costs, constraints = constrain(costs_from(data, settings), *limits)
        conditions = conditions.on(costs, stop)
        if certificate is None:
            answer = answer_of(costs, constraints, settings, conditions)
        else:
            answer = Answer.of(costs, *run_certified(certificate, costs, conditions.run))
            answer = replace(answer, remarks=[ONLY_THE_BOUND] * (answer.tolerance is None))
        result = answer.result(conditions, interrupted=stop.is_set())
    if stop.is_set():
        raise Interrupted(result)
    return result


def answer_of(
    costs: Costs,
    constraints: Constraints | None,
    keywords: Mapping[str, Any],
    conditions: Conditions,
) -> Answer:
    """Solve by costs alone where they can state the constraints, and otherwise by rows."""
    worst, method = is_worst(keywords.get("objective")), conditions.method
    positional = constraints is not None and constraints.positional
    tiers = constraints is not None and constraints.tiers is not None
    if worst or positional or tiers:
        what = "places and quotas" if positional else "a number of levels"
        conditions.require_able(spell(objective="worst") if worst else what, takes_rows)
    elif constraints is not None:
        conditions.require_able("required pairs", lambda method: method.exact)
    if (worst or positional or (tiers and not method.tiers)) and costs.problem.size:
        with clock.paused():
            from kemeny.model.by_rows import Task
        return Task(costs, constraints, keywords).solve(conditions, worst=worst)

    problem, solver, run = costs.problem, conditions.solver, conditions.run
    if constraints is None:
        answer = Answer.of(costs, *run_checked(solver, problem, run, own_bound=method.backend))
        return _rounded_finer(answer, conditions) if problem.rounded and method.exact else answer
    with clock.paused():
        from kemeny.solvers.constrained.charges import run_constrained
    free, cost = run_checked(solver, problem, run.share(0.4), own_bound=method.backend)
    proved = Answer.of(costs, free, cost).tolerance is not None
    solved = run_constrained(solver, problem, constraints, free, run, own_bound=method.backend)
    return replace(Answer.of(costs, *solved), allows=constraints.met_by, free=(free.ranks, proved))


def _rounded_finer(answer: Answer, conditions: Conditions) -> Answer:
    """Solve again while the rounding of the costs is all that keeps a proof from the tolerance.

    Its scale was set by a guess, which may cost many times what the ranking found since does.
    """
    while answer.tolerance is None and not conditions.run.expired():
        coarse = answer.costs.problem
        assert coarse.unrounded is not None
        fine = rounded_problem(*coarse.unrounded, coarse.ties, [answer.ranks])
        if fine.unit >= coarse.unit:
            break
        costs = replace(
            answer.costs, problem=replace(coarse, before=fine.before, tie=fine.tie, unit=fine.unit)
        )
        again = replace(conditions.on(costs, *conditions.run.stops).run, start=answer.ranks)
        own_bound = conditions.method.backend
        finer = Answer.of(
            costs, *run_checked(conditions.solver, costs.problem, again, own_bound=own_bound)
        )
        if finer.tolerance is None and finer.bound < answer.bound:
            break
        answer = finer
    return answer


@takes(DEFINITION)
def export(profile: Any, path: str | os.PathLike[str], **definition: Any) -> None:
    """Write the full integer program, for any solver. `Model.write` adds constraints to it.

    The objective is the distance. Only if a solver would take some costs for 0 or for infinite
    are they scaled, with a `KemenyWarning` and a comment in the file.

    Parameters
    ----------
    profile
        The judges' rankings, or a `Problem`, in any form that `solve` takes.
    path
        The file, whose name ends in ``.lp`` or ``.mps``.

    Raises
    ------
    KemenyError
        For bad input, for a model of over 5,000,000 rows, and if the file cannot be written.
    """
    from kemeny.mip.export import require_model_file, write_model
    from kemeny.mip.program import require_textbook_size
    from kemeny.model.by_rows import Task

    require_model_file(path)
    costs = costs_from(profile, definition)
    require_textbook_size(costs.problem.size, costs.problem.ties)
    write_model(Task(costs, None, definition).model(ties=costs.problem.ties), costs.names, path)


def is_worst(objective: Any) -> bool:
    """Whether an ``objective`` is the worst judge's distance. Refuses one that is unknown."""
    if objective is not None:
        require_choice("objective", objective, get_args(Aim))
    return bool(objective == "worst")
