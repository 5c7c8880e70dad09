"""The commands that analyse a consensus or its judges."""

import json
import math
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import kemeny
from kemeny import options
from kemeny.cli import display
from kemeny.cli.display import Output, Top, deliver, delivering_on_interrupt, search_progress
from kemeny.cli.options import File, Json, Reading, inputs, load
from kemeny.measures.distances import Measure, between_judges, define_for
from kemeny.options import Keywords
from kemeny.printing import TABLE_SUFFIXES, write_table
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import csv_text, int_if_whole, listing, printable

GroupBy = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN",
        help="Compare the groups of judges in this column. Several give each combination.",
    ),
]


def read_grouped(
    file: str, reading: Keywords, settings: Keywords, given: list[str] | None
) -> tuple[Profile, Any]:
    """The profile with the columns to group by set aside, and those columns as ``by``.

    Commas separate several columns, unless the whole text is one column's name.
    """
    if not given:
        return load(file, reading, settings), None
    parted = [name.strip() for text in given for name in text.split(",")]
    try:
        profile = load(file, reading, settings, aside=given)
    except KemenyError:
        if len(parted) == len(given) or file == "-":
            raise
        profile = load(file, reading, settings, aside=parted)
    from kemeny.analysis.grouping import Columns, has_column

    return profile, Columns(given if all(has_column(profile, one) for one in given) else parted)


def bootstrap(
    file: File,
    reading: Reading,
    settings: Annotated[Keywords, options.BOOTSTRAP],
    top: Top = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Resample the judges, to see how firm each position is, or to draw up a shortlist."""
    profile = load(file, reading, settings, output=output)
    total, budgeted = settings["samples"], settings.get("budget") is not None
    with display.counter("Samples", total, solving_first=True, budgeted=budgeted) as advance:
        answer = kemeny.analysis.bootstrap(profile, advance=advance, **settings)
    deliver(answer, as_json, output, top)


def cluster(
    file: File,
    clusters: Annotated[
        str,
        typer.Option(metavar="K|K-L", help="How many, or a range to choose from by silhouette."),
    ],
    reading: Reading,
    settings: Annotated[Keywords, options.CLUSTERING],
    top: Top = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Find camps among the judges. --json and --output give each judge's cluster."""
    if not (span := re.fullmatch(r"(\d{1,9})(?:(?:[-–:]|\.\.)(\d{1,9}))?", clusters.strip())):
        raise KemenyError(
            f"--clusters takes a number or a range like 2-6, not {listing([clusters])}."
        )
    counts = range(int(span[1]), int(span[2] or span[1]) + 1)
    profile = load(file, reading, settings, output=output)
    total, budgeted = settings["starts"] * len(counts), settings.get("budget") is not None
    with display.counter("Starts", total, budgeted=budgeted) as advance:
        answer = kemeny.analysis.cluster(profile, counts, advance=advance, **settings)
    deliver(answer, as_json, output, top)


def agreement(
    file: File,
    reading: Reading,
    settings: Annotated[Keywords, options.AGREEMENT],
    top: Top = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Test the judges' agreement, or each listed item. Find outliers and overruled majorities."""
    profile = load(file, reading, settings, output=output)
    with search_progress(settings["log"]) as progress:
        answer = kemeny.analysis.agreement(profile, progress=progress, **settings)
    deliver(answer, as_json, output, top)


def report(
    file: File,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The .html file to write.")],
    reading: Reading,
    settings: Annotated[Keywords, options.REPORT],
    group_by: GroupBy = None,
    as_json: Json = False,
) -> None:
    """Make one self-contained page for someone who will never run this tool."""
    display.require_writable(output, inputs(file, reading, settings), ".html", ".htm")
    profile, by = read_grouped(file, reading, settings, group_by)
    if settings["title"] == options.PAGE["title"].default and file != "-":
        settings["title"] += f": {Path(file).name}"
    with display.counter("Samples", settings["samples"], solving_first=True, budgeted=True) as step:
        page = kemeny.report.build(profile, group_by=by, advance=step, **settings)
    page.write(output)
    if as_json:
        display.show(page, as_json=True)
    display.say(f"{page.result.summary()}\nWrote {output}.")


def explain(
    file: File,
    a: Annotated[str, typer.Argument(metavar="A", help="An item's name.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another item's name.")],
    reading: Reading,
    settings: Annotated[Keywords, options.SETTINGS],
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Say why A is above B: the head-to-head, the cost of a swap, and any cycle."""
    profile = load(file, reading, settings, output=output)
    with delivering_on_interrupt(as_json, output), search_progress(settings["log"]) as progress:
        answer = kemeny.analysis.explain(profile, a, b, progress=progress, **settings)
    deliver(answer, as_json, output)


def rules(
    file: File,
    reading: Reading,
    settings: Annotated[Keywords, options.RULES],
    as_json: Json = False,
    output: Output = None,
    top: Top = None,
) -> None:
    """Rate the items, and compare the consensus with five other rules on judges held out."""
    from kemeny.analysis.rules import FOLDS, rules

    profile = load(file, reading, settings, output=output)
    with delivering_on_interrupt(as_json, output, top), display.counter("Fits", 1 + FOLDS) as step:
        answer = rules(profile, advance=step, **settings)
    deliver(answer, as_json, output, top)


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
    if measure == "hausdorff":
        settings["unranked"] = "last"
    profile = load(file, reading, settings)
    defined = define_for(profile, measure, settings)
    cells: list[list[object]] = [
        [None if math.isnan(value) else int_if_whole(value) for value in row.tolist()]
        for row in between_judges(profile, measure, **settings)
    ]
    rule = "" if profile.complete else f" Unranked items: {spell(unranked=defined.unranked)}."
    display.say(f"Read {profile.reading}.{rule}")

    def rows(names: list[str]) -> list[list[object]]:
        return [["", *names], *([name, *row] for name, row in zip(names, cells, strict=True))]

    names = profile.judge_names()
    if output is not None:
        write_table(output, rows(names))
    if as_json:
        about = {"measure": measure, "unranked": defined.unranked, "labels": names}
        print(json.dumps(about | {"counts": profile.counts.tolist(), "matrix": cells}))
    elif output is None:
        # What is piped may reach a terminal too. --output and --json keep the names as they are.
        sys.stdout.write(csv_text(rows([printable(name) for name in names])))
