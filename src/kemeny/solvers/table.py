"""Every method, by name. The command line, the benchmark and the contract tests read this."""

from dataclasses import dataclass

from kemeny.mip.backends import method, options
from kemeny.problem.run import Solver
from kemeny.solvers import (
    ants,
    auto,
    bradley_terry,
    emond_mason,
    local,
    quick,
    voting,
    voting_paths,
)
from kemeny.utils.errors import require_choice
from kemeny.utils.limits import MAX_ITEMS


@dataclass(frozen=True)
class Method:
    """A solver and what it can do.

    Attributes
    ----------
    exact
        It proves its answer, given the time, and so can honour required pairs.
    strict
        It never returns ties.
    tiers
        Its ``solver`` honours ``problem.tiers``, a limit on the number of levels.
    backend
        It is a solver library, which takes any rows, and whose bound must be its own.
    logs
        It writes to ``run.log``.
    """

    solver: Solver
    summary: str
    exact: bool = False
    options: type | None = None
    strict: bool = False
    tiers: bool = False
    most_items: int = MAX_ITEMS
    backend: bool = False
    logs: bool = False


def _colony(solver: Solver, summary: str) -> Method:
    return Method(solver, summary, options=ants.AntOptions, strict=True, most_items=ants.MOST_ITEMS)


def _backend(name: str, library: str, tiers: bool = False) -> Method:
    return Method(
        method.on_backend(name),
        f"The integer program on {library}",
        exact=True,
        options=options.BackendOptions,
        tiers=tiers,
        most_items=options.MOST_ITEMS,
        backend=True,
        logs=True,
    )


METHODS = {
    "auto": Method(
        auto.auto, "Split, search, bound by LP, branch", exact=True, tiers=True, logs=True
    ),
    "cbc": _backend("cbc", "CBC"),
    "cpsat": _backend("cpsat", "CP-SAT", tiers=True),
    "highs": _backend("highs", "HiGHS"),
    "scip": _backend("scip", "SCIP"),
    "bb": Method(
        emond_mason.branch_and_bound,
        "Emond and Mason's branch and bound",
        exact=True,
        options=emond_mason.BranchOptions,
    ),
    "quick": Method(quick.quick, "QUICK: sweeps from the start vector Q"),
    "fast": Method(quick.fast, "FAST: sweeps from random starts too", options=quick.FastOptions),
    "aco-as": _colony(ants.ant_system, "Ant system"),
    "aco-acs": _colony(ants.ant_colony_system, "Ant colony system"),
    "aco-mmas": _colony(ants.max_min_ant_system, "MAX-MIN ant system"),
    "local": Method(local.local, "The local search of auto, alone", options=local.LocalOptions),
    "borda": Method(voting.borda, "Borda's count"),
    "copeland": Method(voting.copeland, "Pairwise wins minus losses"),
    "schulze": Method(
        voting_paths.schulze, "Strongest chains of majorities", most_items=voting_paths.MOST_ITEMS
    ),
    "ranked-pairs": Method(
        voting_paths.ranked_pairs,
        "Largest majorities first, without cycles",
        most_items=voting_paths.MOST_ITEMS,
    ),
    "bradley-terry": Method(
        bradley_terry.bradley_terry, "Most likely strengths", most_items=bradley_terry.MOST_ITEMS
    ),
}


def find_method(method: str | Solver) -> tuple[str, Method]:
    """The name and description of a method of the table, or of a user's own function."""
    if callable(method):
        own = Method(method, "A user's own method", logs=True)
        return getattr(method, "__name__", "custom"), own
    require_choice("method", method, METHODS)
    return method, METHODS[method]
