"""Every option, declared once. The keywords, the flags and their documentation come from here.

A group of options is a mapping from keyword to `Option`. A function takes a group as
``**keywords`` under the decorator `takes`, and kemeny.cli.options turns a group into flags.
"""

import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeVar

from kemeny.profile import Unranked
from kemeny.utils.spelling import IRREGULAR_FLAGS

P = ParamSpec("P")
R = TypeVar("R")

Layout = Literal["ranks", "orders", "scores", "long", "pairwise", "matches"]
Best = Literal["high", "low"]
Combine = Literal["product", "mean", "geometric"]
Aim = Literal["total", "worst"]
Criterion = Literal["gap", "excess", "seconds", "integral"]
Keywords = dict[str, Any]


@dataclass(frozen=True)
class Option:
    """What an option means, and how it is typed on the command line.

    Attributes
    ----------
    flag_type
        The type of the flag's value; None if the option has no flag.
    help
        The text for ``--help`` and the docstring.
    in_python
        What only the docstring adds, such as the objects that a value may be.
    flag
        The flag's spelling, if that is not the keyword with dashes.
    metavar
        The placeholder for the flag's value.
    topic
        The option's heading in ``--help`` and in the reference.
    """

    flag_type: Any
    help: str
    default: Any = None
    in_python: str = ""
    flag: str = ""
    metavar: str | None = None
    topic: str | None = None


Options = dict[str, Option]


def _group(topic: str | None = None, /, **options: Option) -> Options:
    for name, option in options.items():
        if option.flag:
            IRREGULAR_FLAGS[name] = option.flag.partition("/")[0]
    return {name: replace(option, topic=topic) for name, option in options.items()}


READING = _group(
    "Reading the file",
    layout=Option(Layout, "How the rankings are written."),
    columns=Option(
        list[str],
        "Where they are: names, numbers from 1, ranges like 10-15, or globs.",
        metavar="COLUMNS",
    ),
    best=Option(Best, "Whether high or low scores are best."),
    lower_is_better=Option(
        list[str],
        "The judges whose low scores are best, when the others' high scores are.",
        metavar="COLUMNS",
    ),
    items_in_rows=Option(
        bool, "Each column is a judge, and each row an item or a position.", default=False
    ),
    names=Option(str, "The column, or columns, that name the rows.", metavar="COLUMNS"),
    judge_weights=Option(
        str,
        'How much each judge matters: a column, text like "Maths=2,Law=0.5", or a file.',
        in_python="Or a mapping from a judge's name to its weight. Judges left out weigh 1.",
        metavar="WEIGHTS",
    ),
    counts=Option(
        str,
        'The column with how many judges gave each row; "header" for lists down columns.',
        metavar="COLUMN",
    ),
    aside=Option(None, "Columns that are certainly not ranked, such as a group."),
    sheet=Option(
        str,
        "A workbook's sheet by name or number, or all for one judge on each; "
        "the number of a page's table; or the path to a table in JSON.",
    ),
    encoding=Option(
        str, "The text's encoding, such as cp1250, if it is not Unicode.", metavar="NAME"
    ),
    delimiter=Option(str, "What separates the cells: , or ; or | or tab or space."),
    header=Option(
        bool, "Whether the first row is a header.", default=True, flag="--header/--no-header"
    ),
    missing=Option(list[str], "Further cell values that mean unranked.", metavar="TEXT"),
    scale=Option(
        list[str],
        'The answers of a scale in words, best first: "Good,Fair,Poor".',
        metavar="WORDS",
    ),
    drop_brackets=Option(
        bool, 'Take the votes or the seed off a name like "Texas (12)".', default=False
    ),
    repeats=Option(
        Literal["error", "first"],
        "If an order has a name twice: refuse it, or keep its first place.",
        default="error",
    ),
    duplicates=Option(
        Literal["error", "number"],
        'If two items have one name: refuse it, or call the second "name (2)".',
        default="error",
    ),
)

UNRANKED = _group(
    "The problem",
    unranked=Option(
        Unranked,
        "What it means that a judge left an item out: nothing (ignore), that it is behind the "
        "ranked ones (below), or also tied with the other unranked ones (last). By default, as the "
        "input calls for.",
    ),
)
TIES = _group(
    "The problem",
    ties=Option(
        bool,
        "Whether the consensus may have ties. By default it may, except for matches, scores and "
        "pairwise input.",
        flag="--ties/--no-ties",
    ),
)
WEIGHTING = _group(
    "Item weights",
    weights=Option(
        str,
        "How much each item matters: in item order, by name, in a file, or frequency.",
        flag="--item-weights",
        metavar="10,1,1|FILE|frequency",
    ),
    combine=Option(
        Combine,
        "How two items' weights make a pair's penalty; by default their product.",
        default="product",
    ),
    penalties=Option(Path, "Instead of weights, a symmetric matrix of penalties.", metavar="FILE"),
    item_groups=Option(Path, "Instead of weights, each item's group.", metavar="FILE"),
    within=Option(float, "The penalty within a group of items; by default 1.", default=1),
    between=Option(float, "The penalty between groups of items; by default 50.", default=50),
)
CONSTRAINTS = _group(
    "Constraints and objective",
    require=Option(
        list[str],
        'What the consensus must meet: "A>B", "A=B", "A in 3-6", "A,B,C in proportion", or "at '
        'least 2 of A,B,C in top 5" (also at most, exactly). There may be several. A name may be '
        "in quotes.",
        default=(),
        metavar="TEXT",
    ),
    proportional=Option(
        Path,
        "A file with each item's group. Every top k then holds each group's share of k.",
        in_python="Or a mapping from item to group.",
        metavar="FILE",
    ),
    levels=Option(int, "A consensus in exactly so many tiers.", metavar="K"),
    max_levels=Option(int, "A consensus in at most so many tiers.", metavar="K"),
    objective=Option(
        Aim,
        "What to minimise: the total distance, or first the worst judge's and then the total.",
        default="total",
    ),
)
SEARCH = _group(
    "The search",
    time_limit=Option(
        float,
        "Seconds for each solve, not counting imports and compiling; inf for no limit.",
        default=60,
        in_python="None is no limit too.",
        metavar="SECONDS",
    ),
    method=Option(
        str,
        "One of those that `kemeny methods` lists.",
        default="auto",
        in_python="Or a function of a `Problem` and a `Run`.",
    ),
    options=Option(
        list[str],
        "The method's own parameters. There may be several.",
        in_python="A mapping, or a class from `kemeny.solvers`.",
        flag="--set",
        metavar="NAME=VALUE",
    ),
    seed=Option(int, "The source of every random choice.", default=0),
    threads=Option(int, "The most cores to use; by default all."),
    start=Option(
        str,
        'A ranking to begin from, like "B > A = C".',
        in_python="Or an earlier result.",
        metavar="RANKING",
    ),
    log=Option(
        bool,
        "Show the solver's log, on standard error.",
        default=False,
        in_python="Or a function that takes each line.",
    ),
    progress=Option(
        None, "Called with the best objective value and the lower bound when they move."
    ),
)
CERTIFICATE = _group(
    "The search",
    certificate=Option(
        Path,
        "Write the proof to this file, for `kemeny verify` or any checker of the VIPR format. "
        "A name that ends in .gz is compressed.",
        metavar="FILE",
    ),
)
WORKERS = _group(
    jobs=Option(int, "Local processes to use; -1 for one on each core.", default=1),
    scheduler=Option(str, "Run on this Dask cluster.", metavar="ADDRESS"),
)
ADVANCE = _group(
    advance=Option(None, "Called with how many more problems, samples or starts are done.")
)

# The options that define the distance between a ranking and a judge.
DISTANCE = UNRANKED | WEIGHTING
# The options that define the problem: the distance, and whether ties are feasible.
DEFINITION = UNRANKED | TIES | WEIGHTING
# All that `solve` takes but the certificate. The analyses and `Model` take them too.
SETTINGS = UNRANKED | TIES | SEARCH | WEIGHTING | CONSTRAINTS
SOLVING = SETTINGS | CERTIFICATE
BATCH = SETTINGS | WORKERS | ADVANCE

BUDGET = _group(
    budget=Option(
        float,
        "Seconds for all the solves together; the answer says how much fitted in. By default "
        "only the time limit of each solve holds.",
        metavar="SECONDS",
    )
)
PERMUTATIONS = _group(
    permutations=Option(int, "Permutations for the test between groups.", default=999)
)
SHORTLIST = _group(
    shortlist=Option(
        int, "Sort the items into surely in the top K, open, and surely out.", metavar="K"
    ),
)
RESAMPLING = _group(
    resample_by=Option(
        str,
        "Draw whole groups of judges, such as one rater's games: the column that names them.",
        metavar="COLUMN",
    ),
)
UNIVERSE = _group(
    universe=Option(
        int, "The lists were drawn from N items: give each item a p- and a q-value.", metavar="N"
    )
)
SAMPLING = _group(
    samples=Option(int, "How many times to resample the judges.", default=1000),
    confidence=Option(float, "How often an interval is to hold the true position.", default=0.95),
)
STARTS = _group(starts=Option(int, "Random starts for each number of clusters.", default=10))
PAGE = _group(
    title=Option(str, "The page's heading.", default="Consensus ranking"),
    samples=Option(int, "Resamples for the intervals; 0 for none.", default=1000),
    top=Option(
        int,
        "How many items to show before the rest is folded away; by default all of up to 60, "
        "and else 30.",
        metavar="K",
    ),
    budget=Option(
        float,
        "Seconds for all the solves after the first; by default ten times the time limit, but "
        "from 10 to 60. inf is no limit.",
        metavar="SECONDS",
    ),
)

BOOTSTRAP = SAMPLING | SHORTLIST | RESAMPLING | BUDGET | BATCH
GROUPS = PERMUTATIONS | SETTINGS | ADVANCE
CLUSTERING = STARTS | BUDGET | SETTINGS | ADVANCE
AGREEMENT = UNIVERSE | SETTINGS
# No constraints, since only Kemeny's rule could meet them.
RULES = DEFINITION | SEARCH | RESAMPLING | BUDGET
REPORT = PAGE | SHORTLIST | RESAMPLING | UNIVERSE | PERMUTATIONS | BATCH

RUNS = _group(
    programs=Option(
        list[str],
        "A method in any language, as NAME=COMMAND with {matrix}, {seed} and {seconds} in the "
        "command. There may be several.",
        in_python="Or a mapping from name to command.",
        flag="--program",
        metavar="NAME=COMMAND",
    ),
    options=Option(
        list[str],
        "Parameters for all the methods that have them. There may be several.",
        flag="--set",
        metavar="NAME=VALUE",
    ),
    seeds=Option(int, "Runs of each method on each instance.", default=1),
    shuffle=Option(
        bool,
        "Give each run its items in an order drawn from its seed. By default yes, unless the file "
        "holds runs without that.",
        flag="--shuffle/--no-shuffle",
    ),
    time_limit=Option(float, "Seconds for each run.", default=10.0, metavar="SECONDS"),
    threads=Option(int, "The most cores that one run may use.", default=1),
)
BENCH = DEFINITION | RUNS | WORKERS
CRITERIA = _group(
    by=Option(
        Criterion,
        "What the ranks and tests go by; integral is the primal integral.",
        default="gap",
    ),
    target=Option(
        float,
        "The excess that counts as reaching the target, in the figures of time: 0.01 is 1%.",
        default=0.0,
        metavar="EXCESS",
    ),
    shift=Option(
        float, "The shift in the geometric mean of times.", default=1.0, metavar="SECONDS"
    ),
)


def with_defaults(group: Options, given: Mapping[str, Any]) -> Keywords:
    """Every option of a group: as given, or else its default."""
    return {name: given.get(name, option.default) for name, option in group.items()}


def given_of(group: Options, given: Mapping[str, Any]) -> Keywords:
    """Those of the given keywords that belong to a group."""
    return {name: value for name, value in given.items() if name in group}


def takes(group: Options) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function's ``**keywords`` the options of this group, and refuse any other.

    They show in its signature, and at the end of the "Parameters" section of its docstring.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        own = {n: p for n, p in signature.parameters.items() if p.kind is not p.VAR_KEYWORD}
        added = {name: option for name, option in group.items() if name not in own}
        known = own.keys() | added.keys()

        @functools.wraps(function)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
            if unknown := keywords.keys() - known:
                raise TypeError(
                    f"{function.__name__}() got an unexpected keyword argument {min(unknown)!r}"
                )
            return function(*arguments, **keywords)

        parameters = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
            for name, option in added.items()
        ]
        vars(checked)["__signature__"] = signature.replace(parameters=[*own.values(), *parameters])
        checked.__doc__ = _documented(inspect.getdoc(function) or "", added)
        return checked

    return decorate


def _documented(docstring: str, options: Options) -> str:
    entries = "".join(
        f"\n{name}\n"
        + textwrap.indent(textwrap.fill(f"{option.help} {option.in_python}", 92), "    ")
        for name, option in options.items()
    )
    section = re.search(r"Parameters\n-+\n.*?(?=\n\n\w+\n-+\n|\Z)", docstring, re.DOTALL)
    if section is None:
        return docstring
    return docstring[: section.end()] + entries + docstring[section.end() :]
