"""bootstrap, cluster, agreement and report."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from kemeny import options
from kemeny.cli import display
from kemeny.cli.options import File, Json, Reading, inputs, load
from kemeny.cli.output import Output, Top, deliver, require_output
from kemeny.options import Keywords
from kemeny.printing import Written
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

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

    Commas part several columns, unless the whole text is one column's name.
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


def compare_groups(profile: Profile, by: Any, settings: dict[str, Any]) -> Written:
    """`kemeny.analysis.compare_groups`, with a progress bar."""
    from kemeny import analysis

    with display.counter("Permutations", settings["permutations"], solving_first=True) as advance:
        return analysis.compare_groups(profile, by, advance=advance, **settings)


def bootstrap(
    file: File,
    reading: Reading,
    settings: Annotated[Keywords, options.BOOTSTRAP],
    top: Top = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Resample the judges, to see how firm each item's position is."""
    from kemeny import analysis

    require_output(output, inputs(file, reading, settings))
    profile = load(file, reading, settings)
    total, budgeted = settings["samples"], settings.get("budget") is not None
    with display.counter("Samples", total, solving_first=True, budgeted=budgeted) as advance:
        answer = analysis.bootstrap(profile, advance=advance, **settings)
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
    from kemeny import analysis

    require_output(output, inputs(file, reading, settings))
    if not (span := re.fullmatch(r"(\d{1,9})(?:(?:[-–:]|\.\.)(\d{1,9}))?", clusters.strip())):
        raise KemenyError(
            f"--clusters takes a number or a range like 2-6, not {listing([clusters])}."
        )
    counts = range(int(span[1]), int(span[2] or span[1]) + 1)
    profile = load(file, reading, settings)
    total, budgeted = settings["starts"] * len(counts), settings.get("budget") is not None
    with display.counter("Starts", total, budgeted=budgeted) as advance:
        answer = analysis.cluster(profile, counts, advance=advance, **settings)
    deliver(answer, as_json, output, top)


def agreement(
    file: File,
    reading: Reading,
    settings: Annotated[Keywords, options.AGREEMENT],
    top: Top = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Whether there is a consensus at all, who stands out, and which majorities are overruled."""
    from kemeny import analysis

    require_output(output, inputs(file, reading, settings))
    profile = load(file, reading, settings)
    with display.search_progress() as progress:
        answer = analysis.agreement(profile, progress=progress, **settings)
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
    from kemeny.report import build

    display.require_writable(output, inputs(file, reading, settings), ".html", ".htm")
    profile, by = read_grouped(file, reading, settings, group_by)
    if settings["title"] == options.PAGE["title"].default and file != "-":
        settings["title"] += f": {Path(file).name}"
    with display.counter("Samples", settings["samples"], solving_first=True, budgeted=True) as step:
        page = build(profile, group_by=by, advance=step, **settings)
    page.write(output)
    if as_json:
        display.show(page, as_json=True)
    display.say(f"{page.result.summary()}\nWrote {output}.")


COMMANDS = (report, bootstrap, cluster, agreement)
