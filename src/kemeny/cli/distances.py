"""distance."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from kemeny.api.definition import definition
from kemeny.cli import display
from kemeny.cli.options import Distance, File, Json
from kemeny.cli.reading import Reading
from kemeny.measures import between_judges
from kemeny.support.files import write_bytes
from kemeny.support.text import csv_bytes, csv_text

Measure = Literal["kemeny", "tau_x", "tau_b", "spearman", "hausdorff"]


def distance(
    file: File,
    reading: Reading,
    weighing: Distance,
    measure: Annotated[Measure, typer.Option(help="What to measure.")] = "kemeny",
    as_json: Json = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .csv file; by default standard output.")
    ] = None,
) -> None:
    """Write the matrix of a distance or correlation between all judges."""
    display.require_writable(output, [file, *weighing.files()], ".csv")
    profile = reading.profile(file)
    keywords = definition(profile, weighing.keywords(profile))
    del keywords["ties"]
    matrix = between_judges(profile, measure, **keywords)
    cells = [
        [None if v != v else int(v) if v.is_integer() else v for v in row.tolist()]
        for row in matrix
    ]
    names, unranked = (
        profile.judge_names(),
        "last" if measure == "hausdorff" else keywords["unranked"],
    )
    rows: list[list[object]] = [
        ["", *names],
        *([name, *row] for name, row in zip(names, cells, strict=True)),
    ]
    other = (
        ""
        if measure == "hausdorff"
        else f" (or --unranked {'last' if unranked == 'ignore' else 'ignore'})"
    )
    display.say(
        f"Read {profile.reading}." + f" Unranked items: {unranked}{other}." * (not profile.complete)
    )
    if output is not None:
        write_bytes(output, csv_bytes(rows))
    if as_json:
        about = {"measure": measure, "unranked": unranked, "labels": names}
        print(json.dumps(about | {"counts": profile.counts.tolist(), "matrix": cells}))
    elif output is None:
        sys.stdout.write(csv_text(rows))
