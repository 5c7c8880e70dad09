"""The options of a solve. The functions, the flags and the benchmark all take them from here."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, TypedDict, get_args

from kemeny.problem.run import Solver
from kemeny.profile import Unranked
from kemeny.utils.errors import require_choice
from kemeny.utils.options import Option
from kemeny.weights import Weighting

Aim = Literal["total", "worst"]


class Distance(Weighting, total=False):
    """How far a ranking is from a judge."""

    unranked: Annotated[
        Unranked | None,
        Option(
            "What it means that a judge left an item out: nothing (ignore, the default), that it "
            "is behind the ranked ones (below), or also tied with the other unranked ones (last).",
            in_python="An instance of the registry brings its own default.",
        ),
    ]


class Definition(Distance, total=False):
    """The distance, and the rankings among which the closest is sought."""

    ties: Annotated[
        bool | None,
        Option("Whether the consensus may have ties; by default it may.", flag="--ties/--no-ties"),
    ]


class Requirements(TypedDict, total=False):
    """What the consensus must meet, and what it makes least."""

    require: Annotated[
        str | Iterable[str],
        Option(
            'What the consensus must meet: "A>B", "A=B", "A in 3-6", or "at least 2 of A,B,C in '
            'top 5" (also at most, exactly). There may be several. A name may be in quotes.',
            default=(),
            flag_type=list[str],
            metavar="TEXT",
        ),
    ]
    levels: Annotated[int | None, Option("A consensus in exactly so many tiers.", metavar="K")]
    max_levels: Annotated[int | None, Option("A consensus in at most so many tiers.", metavar="K")]
    objective: Annotated[
        Aim,
        Option(
            "What to make least: the total distance, or first the worst judge's and then that.",
            default="total",
        ),
    ]


class Search(TypedDict, total=False):
    """How the consensus is looked for."""

    method: Annotated[
        str | Solver,
        Option(
            "One of those that `kemeny methods` lists.",
            default="auto",
            in_python="Or a function of a `Problem` and a `Run`.",
            flag_type=str,
        ),
    ]
    options: Annotated[
        Any,
        Option(
            "The method's own parameters. There may be several.",
            in_python="A mapping, or a class from `kemeny.solvers`.",
            flag="--set",
            flag_type=list[str],
            metavar="NAME=VALUE",
        ),
    ]
    time_limit: Annotated[
        float | None,
        Option(
            "Seconds for each solve, not counting imports and compiling; inf for no limit.",
            default=60,
            in_python="None is no limit too.",
            metavar="SECONDS",
        ),
    ]
    seed: Annotated[int, Option("The source of every random choice.", default=0)]
    threads: Annotated[int | None, Option("The most cores to use; by default all.")]
    start: Annotated[
        Any, Option('A ranking to begin from, like "B > A = C".', flag_type=str, metavar="RANKING")
    ]
    log: Annotated[
        bool | Callable[[str], None],
        Option(
            "Show the solver's log, on standard error.",
            default=False,
            in_python="Or a function that takes each line.",
            flag_type=bool,
        ),
    ]
    progress: Annotated[
        Callable[[float, float], None] | None,
        Option(
            "Called with the best objective value and the lower bound when they move.", flag=None
        ),
    ]


class Settings(Definition, Requirements, Search, total=False):
    """All the keywords of `solve`."""


def is_worst(objective: Any) -> bool:
    """Whether an ``objective`` is the worst judge's distance. Refuses one that is unknown."""
    if objective is not None:
        require_choice("objective", objective, get_args(Aim))
    return bool(objective == "worst")
