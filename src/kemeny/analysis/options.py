"""The analyses' own options. The functions, the report and the flags all take them from here."""

from collections.abc import Callable
from typing import Annotated, TypedDict

from kemeny.analysis.budget import Budgeted
from kemeny.api.settings import Settings
from kemeny.utils.options import Option
from kemeny.utils.parallel import Workers


class Counting(TypedDict, total=False):
    """How a long analysis shows its progress."""

    advance: Annotated[
        Callable[[int], None] | None,
        Option("Called with how many more samples, permutations or starts are done.", flag=None),
    ]


class Sampling(TypedDict, total=False):
    """The size of a bootstrap, and the level of its intervals."""

    samples: Annotated[int, Option("How many times to resample the judges.", default=1000)]
    confidence: Annotated[
        float, Option("How often an interval is to hold the true position.", default=0.95)
    ]


class Permuting(TypedDict, total=False):
    """The size of the test between groups."""

    permutations: Annotated[int, Option("Permutations for the test between groups.", default=999)]


class Starting(TypedDict, total=False):
    """The size of the search for clusters."""

    starts: Annotated[int, Option("Random starts for each number of clusters.", default=10)]


class BootstrapOptions(Sampling, Budgeted, Workers, Counting, Settings, total=False):
    """All the keywords of `bootstrap`."""


class GroupOptions(Permuting, Counting, Settings, total=False):
    """All the keywords of `compare_groups`."""


class ClusterOptions(Starting, Budgeted, Counting, Settings, total=False):
    """All the keywords of `cluster`."""


class Reporting(TypedDict, total=False):
    """What a report shows, and how long it may take."""

    title: Annotated[str, Option("The page's heading.", default="Consensus ranking")]
    samples: Annotated[int, Option("Resamples for the intervals; 0 for none.", default=1000)]
    top: Annotated[
        int | None,
        Option(
            "How many items to show before the rest is folded away; by default all of up to 60, "
            "and else 30.",
            metavar="K",
        ),
    ]
    budget: Annotated[
        float | None,
        Option(
            "Seconds for all the solves after the first; by default ten times the time limit, but "
            "from 10 to 60. inf is no limit.",
            metavar="SECONDS",
        ),
    ]


class ReportOptions(Reporting, Permuting, Workers, Counting, Settings, total=False):
    """The keywords of `kemeny.report.build`."""
