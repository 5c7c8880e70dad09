"""explain and rules."""

from typing import Annotated

import typer

from kemeny import options
from kemeny.cli import display
from kemeny.cli.options import File, Json, Reading, Settings, inputs, load
from kemeny.cli.output import (
    Output,
    Top,
    deliver,
    delivering_on_interrupt,
    progress_unless,
    require_output,
)
from kemeny.options import Keywords


def explain(
    file: File,
    a: Annotated[str, typer.Argument(metavar="A", help="An item's name.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another item's name.")],
    reading: Reading,
    settings: Settings,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Say why A is above B: the head-to-head, the cost of a swap, and any cycle."""
    from kemeny.analysis.explanation import explain

    require_output(output, inputs(file, reading, settings))
    profile = load(file, reading, settings)
    with delivering_on_interrupt(as_json, output), progress_unless(settings.get("log")) as progress:
        answer = explain(profile, a, b, progress=progress, **settings)
    deliver(answer, as_json, output)


def rules(
    file: File,
    reading: Reading,
    settings: Annotated[Keywords, options.RULES],
    as_json: Json = False,
    output: Output = None,
    top: Top = None,
) -> None:
    """Set the consensus beside five other rules, and test each on judges held out."""
    from kemeny.analysis.rules import FOLDS, rules

    require_output(output, inputs(file, reading, settings))
    profile = load(file, reading, settings)
    with delivering_on_interrupt(as_json, output, top), display.counter("Fits", 1 + FOLDS) as step:
        answer = rules(profile, advance=step, **settings)
    deliver(answer, as_json, output, top)


COMMANDS = (explain, rules)
