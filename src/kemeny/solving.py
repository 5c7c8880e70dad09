"""`solve` finds the consensus, and `export` writes its integer program."""

import os
from typing import Any

from kemeny.definition import define
from kemeny.dispatch import Plan
from kemeny.options import CONSTRAINTS, DEFINITION, SOLVING, takes
from kemeny.result import Result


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
        For any bad input, for constraints that no ranking meets, and if judges left items out
        and only you can say what that means: then pass ``unranked``.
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
    plan = Plan.of(settings)
    if (certificate := settings.get("certificate")) is not None:
        from kemeny.certificate.certifying import require_certifiable

        sources = [profile, *(value for name, value in settings.items() if name != "certificate")]
        plain = all(settings.get(name) in (None, (), [], "total") for name in CONSTRAINTS)
        require_certifiable(certificate, plan.keywords["method"], sources, plain=plain)
    result = plan.solve_small(profile)
    return plan.solve(define(profile, settings)) if result is None else result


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
    from kemeny.mip.formulation import require_textbook_size
    from kemeny.mip.ordering_model import ordering_model

    require_model_file(path)
    defined = define(profile, definition)
    require_textbook_size(len(defined.profile.items), defined.ties)
    costs = defined.costs()
    write_model(ordering_model(costs.problem), costs.names, path)
