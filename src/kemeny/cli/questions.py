"""explain and rules."""

from typing import Annotated

import typer

from kemeny.api import settings as api
from kemeny.cli import display
from kemeny.cli.analysing import BudgetFlag
from kemeny.cli.options import Distance, File, Json, Search
from kemeny.cli.output import (
    Output,
    Top,
    deliver,
    delivering_on_interrupt,
    inputs,
    progress_unless,
    require_output,
)
from kemeny.cli.reading import Reading
from kemeny.utils.options import declared


class Unconstrained(Search):
    """The search without constraints, which only Kemeny's rule could meet."""

    without = tuple(declared(api.Settings).keys() - declared(api.Search).keys())


def explain(
    file: File,
    a: Annotated[str, typer.Argument(metavar="A", help="An item's name.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another item's name.")],
    reading: Reading,
    distance: Distance,
    search: Search,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Say why A is above B: the head-to-head, the cost of a swap, and any cycle."""
    from kemeny.analysis.explanation import explain

    require_output(output, inputs(file, reading, distance))
    profile = reading.profile(file)
    keywords = distance.keywords(profile) | search.keywords()
    with delivering_on_interrupt(as_json, output), progress_unless(keywords.get("log")) as progress:
        answer = explain(profile, a, b, progress=progress, **keywords)
    deliver(answer, as_json, output)


def rules(
    file: File,
    reading: Reading,
    distance: Distance,
    search: Unconstrained,
    budget: BudgetFlag,
    ties: Annotated[bool, typer.Option(help="Whether the rules may tie items.")] = False,
    as_json: Json = False,
    output: Output = None,
    top: Top = None,
) -> None:
    """Set the consensus beside five other rules, and test each on judges held out."""
    from kemeny.analysis.rules import FOLDS, rules

    require_output(output, inputs(file, reading, distance))
    profile = reading.profile(file)
    keywords = distance.keywords(profile) | search.keywords() | budget.given
    with delivering_on_interrupt(as_json, output, top), display.counter("Fits", 1 + FOLDS) as step:
        answer = rules(profile, ties=ties, advance=step, **keywords)
    deliver(answer, as_json, output, top)


COMMANDS = (explain, rules)
