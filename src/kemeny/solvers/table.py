"""Every method by name, with what it can do. Dispatch, the benchmark and the tests read this."""

from dataclasses import dataclass

from kemeny.mip import backends
from kemeny.problem.run import Solver
from kemeny.solvers import ants, auto, consrank, local, voting
from kemeny.solvers.bradley_terry import bradley_terry
from kemeny.utils.errors import require_choice
from kemeny.utils.limits import MAX_ITEMS, MAX_SPARSE_ITEMS


@dataclass(frozen=True)
class Method:
    """A solver and what it can do.

    Attributes
    ----------
    solver
        None for a back end, which is the module of the method's name in `kemeny.mip.backends`.
    exact
        It proves its answer, given the time, and so can honour required pairs.
    tiers
        It honours ``problem.tiers``, a limit on the number of levels.
    rows
        It takes further constraints and objectives, as rows of the integer program.
    by_strength
        Among equally good rankings it prefers stronger items first. The others stay as published.
    certifies
        It takes a ``recorder`` of its proof, from which a certificate is written.
    needs_rankings
        It reads the judges' lists, which pairwise input does not have.
    logs
        It writes to ``run.log``.
    most_items
        The most items that it takes. Past `MAX_ITEMS`, it must work without a matrix of all pairs.
    """

    solver: Solver | None
    summary: str
    exact: bool = False
    options: type | None = None
    tiers: bool = False
    rows: bool = False
    by_strength: bool = False
    certifies: bool = False
    needs_rankings: bool = False
    logs: bool = False
    most_items: int = MAX_ITEMS

    @property
    def backend(self) -> bool:
        """Whether it is a solver library, whose bound must be its own."""
        return self.solver is None


def _colony(solver: Solver, summary: str) -> Method:
    return Method(solver, summary, options=ants.AntOptions, most_items=ants.MOST_ITEMS)


def _backend(library: str, tiers: bool = False) -> Method:
    return Method(
        None,
        f"The integer program on {library}",
        exact=True,
        options=backends.BackendOptions,
        tiers=tiers,
        most_items=backends.MOST_ITEMS,
        rows=True,
        by_strength=True,
        logs=True,
    )


METHODS = {
    "auto": Method(
        auto.auto,
        "Split, search, bound by LP, branch",
        exact=True,
        tiers=True,
        rows=True,
        by_strength=True,
        certifies=True,
        logs=True,
        most_items=MAX_SPARSE_ITEMS,
    ),
    "cbc": _backend("CBC"),
    "cpsat": _backend("CP-SAT", tiers=True),
    "highs": _backend("HiGHS"),
    "scip": _backend("SCIP"),
    "bb": Method(
        consrank.branch_and_bound,
        "Emond and Mason's branch and bound",
        exact=True,
        options=consrank.BranchOptions,
        by_strength=True,
    ),
    "quick": Method(consrank.quick, "QUICK: sweeps from the start vector Q"),
    "fast": Method(
        consrank.fast, "FAST: sweeps from random starts too", options=consrank.FastOptions
    ),
    "aco-as": _colony(ants.ant_system, "Ant system"),
    "aco-acs": _colony(ants.ant_colony_system, "Ant colony system"),
    "aco-mmas": _colony(ants.max_min_ant_system, "MAX-MIN ant system"),
    "local": Method(
        local.local,
        "The local search of auto, alone",
        options=local.LocalOptions,
        by_strength=True,
        most_items=MAX_SPARSE_ITEMS,
    ),
    "borda": Method(voting.borda, "Borda's count", most_items=MAX_SPARSE_ITEMS),
    "copeland": Method(voting.copeland, "Pairwise wins minus losses"),
    "schulze": Method(
        voting.schulze, "Strongest chains of majorities", most_items=voting.MOST_ITEMS
    ),
    "ranked-pairs": Method(
        voting.ranked_pairs,
        "Largest majorities first, without cycles",
        most_items=voting.MOST_ITEMS,
    ),
    "bradley-terry": Method(bradley_terry, "Most likely strengths", most_items=voting.MOST_ITEMS),
    "rrf": Method(
        voting.reciprocal_rank_fusion,
        "Reciprocal rank fusion",
        options=voting.FusionOptions,
        needs_rankings=True,
        most_items=MAX_SPARSE_ITEMS,
    ),
    "footrule": Method(
        voting.footrule,
        "The least Spearman footrule, by assignment",
        needs_rankings=True,
        most_items=voting.MOST_ITEMS,
    ),
    "mc4": Method(
        voting.mc4,
        "A Markov chain that follows the majorities",
        options=voting.ChainOptions,
        most_items=voting.MOST_ITEMS,
    ),
}


def find_method(method: str | Solver) -> tuple[str, Method]:
    """The name and description of a method of the table, or of a user's own function."""
    if callable(method):
        own = Method(method, "A user's own method", logs=True)
        return getattr(method, "__name__", "custom"), own
    require_choice("method", method, METHODS)
    return method, METHODS[method]
