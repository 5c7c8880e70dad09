"""The options of a benchmark and of a comparison."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypedDict

from kemeny.api.settings import Definition
from kemeny.utils.options import Option
from kemeny.utils.parallel import Workers

Measure = Literal["gap", "excess", "seconds", "integral"]
Style = Literal["table", "markdown", "csv", "latex"]
PlotFormat = Literal["png", "svg", "pdf"]


class Conditions(TypedDict, total=False):
    """What is run, how often and for how long."""

    programs: Annotated[
        str | Iterable[str] | Mapping[str, str] | None,
        Option(
            "A method in any language, as NAME=COMMAND with {matrix}, {seed} and {seconds} in the "
            "command. There may be several.",
            in_python="Or a mapping from name to command.",
            flag="--program",
            flag_type=list[str],
            metavar="NAME=COMMAND",
        ),
    ]
    options: Annotated[
        Mapping[str, Any] | None,
        Option(
            "Parameters for all the methods that have them. There may be several.",
            flag="--set",
            flag_type=list[str],
            metavar="NAME=VALUE",
        ),
    ]
    seeds: Annotated[int, Option("Runs of each method on each instance.", default=1)]
    time_limit: Annotated[float, Option("Seconds for each run.", default=10.0, metavar="SECONDS")]
    threads: Annotated[int, Option("The most cores that one run may use.", default=1)]


class BenchmarkSettings(Definition, Conditions, Workers, total=False):
    """All the keywords of `kemeny.bench.run`."""


class Criteria(TypedDict, total=False):
    """What runs are judged by."""

    by: Annotated[
        Measure,
        Option("What the ranks and tests go by; integral is the primal integral.", default="gap"),
    ]
    target: Annotated[
        float,
        Option(
            "The excess that counts as reaching the target, in the figures of time: 0.01 is 1%.",
            default=0.0,
            metavar="EXCESS",
        ),
    ]
    shift: Annotated[
        float,
        Option("The shift in the geometric mean of times.", default=1.0, metavar="SECONDS"),
    ]
