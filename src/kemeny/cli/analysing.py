"""bootstrap, cluster, agreement and report."""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar

import typer

from kemeny.analysis import options as declared
from kemeny.analysis.budget import Budgeted
from kemeny.cli import display
from kemeny.cli.flags import Flags
from kemeny.cli.options import Distance, File, Json, Search, Workers
from kemeny.cli.output import Output, Top, deliver, inputs, require_output
from kemeny.cli.reading import Reading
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


class BudgetFlag(Flags):
    groups = (Budgeted,)


class Sampling(Flags):
    groups = (declared.Sampling, Budgeted)


class Starting(Flags):
    groups = (declared.Starting, Budgeted)


class Permuting(Flags):
    groups = (declared.Permuting,)


class Reporting(Flags):
    groups = (declared.Reporting, declared.Permuting)
    defaults: ClassVar[dict[str, Any]] = {"title": None}


def read_grouped(reading: Reading, file: str, given: list[str] | None) -> tuple[Profile, Any]:
    """The profile with the columns to group by set aside, and those columns as ``by``.

    Commas part several columns, unless the whole text is one column's name.
    """
    if not given:
        return reading.profile(file), None
    parted = [name.strip() for text in given for name in text.split(",")]
    try:
        profile = reading.profile(file, aside=given)
    except KemenyError:
        if len(parted) == len(given) or file == "-":
            raise
        profile = reading.profile(file, aside=parted)
    from kemeny.analysis.grouping import Columns, has_column

    return profile, Columns(given if all(has_column(profile, one) for one in given) else parted)


def compare_groups(profile: Profile, by: Any, keywords: dict[str, Any]) -> Written:
    """`kemeny.analysis.compare_groups`, with a progress bar."""
    from kemeny import analysis

    with display.counter("Permutations", keywords["permutations"], solving_first=True) as advance:
        return analysis.compare_groups(profile, by, advance=advance, **keywords)


def bootstrap(
    file: File,
    reading: Reading,
    distance: Distance,
    search: Search,
    workers: Workers,
    sampling: Sampling,
    top: Top = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Resample the judges, to see how firm each item's position is."""
    from kemeny import analysis

    require_output(output, inputs(file, reading, distance))
    profile = reading.profile(file)
    keywords = distance.keywords(profile) | search.keywords() | workers.given | sampling.given
    total, budgeted = keywords["samples"], keywords.get("budget") is not None
    with display.counter("Samples", total, solving_first=True, budgeted=budgeted) as advance:
        answer = analysis.bootstrap(profile, advance=advance, **keywords)
    deliver(answer, as_json, output, top)


def cluster(
    file: File,
    clusters: Annotated[
        str,
        typer.Option(metavar="K|K-L", help="How many, or a range to choose from by silhouette."),
    ],
    reading: Reading,
    distance: Distance,
    search: Search,
    starting: Starting,
    top: Top = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Find camps among the judges. --json and --output give each judge's cluster."""
    from kemeny import analysis

    require_output(output, inputs(file, reading, distance))
    if not (span := re.fullmatch(r"(\d{1,9})(?:(?:[-–:]|\.\.)(\d{1,9}))?", clusters.strip())):
        raise KemenyError(
            f"--clusters takes a number or a range like 2-6, not {listing([clusters])}."
        )
    counts = range(int(span[1]), int(span[2] or span[1]) + 1)
    profile = reading.profile(file)
    keywords = distance.keywords(profile) | search.keywords() | starting.given
    total, budgeted = keywords["starts"] * len(counts), keywords.get("budget") is not None
    with display.counter("Starts", total, budgeted=budgeted) as advance:
        answer = analysis.cluster(profile, counts, advance=advance, **keywords)
    deliver(answer, as_json, output, top)


def agreement(
    file: File,
    reading: Reading,
    distance: Distance,
    search: Search,
    top: Top = None,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Whether there is a consensus at all, who stands out, and which majorities are overruled."""
    from kemeny import analysis

    require_output(output, inputs(file, reading, distance))
    profile = reading.profile(file)
    keywords = distance.keywords(profile) | search.keywords()
    with display.search_progress() as progress:
        answer = analysis.agreement(profile, progress=progress, **keywords)
    deliver(answer, as_json, output, top)


def report(
    file: File,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The .html file to write.")],
    reading: Reading,
    distance: Distance,
    search: Search,
    workers: Workers,
    reporting: Reporting,
    group_by: GroupBy = None,
    as_json: Json = False,
) -> None:
    """Make one self-contained page for someone who will never run this tool."""
    from kemeny.report import build

    display.require_writable(output, inputs(file, reading, distance), ".html", ".htm")
    profile, by = read_grouped(reading, file, group_by)
    keywords = distance.keywords(profile) | search.keywords() | workers.given | reporting.given
    keywords.setdefault("title", "Consensus ranking" + f": {Path(file).name}" * (file != "-"))
    with display.counter("Samples", keywords["samples"], solving_first=True, budgeted=True) as step:
        page = build(profile, group_by=by, advance=step, **keywords)
    page.write(output)
    if as_json:
        display.show(page, as_json=True)
    display.say(f"{page.result.summary()}\nWrote {output}.")


COMMANDS = (report, bootstrap, cluster, agreement)
