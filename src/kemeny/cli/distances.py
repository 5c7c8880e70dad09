"""distance."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from kemeny import options
from kemeny.api.notes import rule_note
from kemeny.cli import display
from kemeny.cli.options import File, Json, Reading, inputs, load
from kemeny.defaults import definition
from kemeny.measures.distances import Measure, between_judges
from kemeny.options import Keywords
from kemeny.printing import TABLE_SUFFIXES, write_table
from kemeny.profile import Unranked
from kemeny.utils.text import csv_text, printable


def distance(
    file: File,
    reading: Reading,
    settings: Annotated[Keywords, options.DISTANCE],
    measure: Annotated[Measure, typer.Option(help="What to measure.")] = "kemeny",
    as_json: Json = False,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .csv, .md or .tex file; by default standard output."),
    ] = None,
) -> None:
    """Write the matrix of a distance or correlation between all judges."""
    display.require_writable(output, inputs(file, reading, settings), *TABLE_SUFFIXES)
    profile = load(file, reading, settings)
    keywords = definition(profile, settings)
    del keywords["ties"]
    matrix = between_judges(profile, measure, **keywords)
    cells = [
        [None if v != v else int(v) if v.is_integer() else v for v in row.tolist()]
        for row in matrix
    ]
    names = profile.judge_names()
    unranked: Unranked = "last" if measure == "hausdorff" else keywords["unranked"]
    display.say(f"Read {profile.reading}.")
    if not profile.complete:
        fixed = measure == "hausdorff"
        display.say(
            "This measure always ties unranked items last." if fixed else rule_note(unranked)
        )
    if output is not None:
        write_table(output, _rows(names, cells))
    if as_json:
        about = {"measure": measure, "unranked": unranked, "labels": names}
        print(json.dumps(about | {"counts": profile.counts.tolist(), "matrix": cells}))
    elif output is None:
        # What is piped may reach a terminal too. --output and --json keep the names as they are.
        sys.stdout.write(csv_text(_rows([printable(name) for name in names], cells)))


def _rows(names: list[str], cells: list[list[Any]]) -> list[list[object]]:
    return [["", *names], *([name, *row] for name, row in zip(names, cells, strict=True))]
