"""bootstrap, cluster, agreement and report."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from kemeny.cli import display
from kemeny.cli.flags import Flags
from kemeny.cli.options import Distance, File, GroupBy, Json, Output, Permutations, Search, Workers
from kemeny.cli.reading import Reading
from kemeny.support.budget import Budgeted
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing


class BudgetFlag(Flags):
    groups = (Budgeted,)


def _finish(answer: Any, as_json: bool, output: Path | None) -> None:
    display.show(answer, as_json)
    if output is not None:
        answer.write(output)


def bootstrap(
    file: File,
    reading: Reading,
    distance: Distance,
    search: Search,
    workers: Workers,
    samples: Annotated[int, typer.Option(help="How many times to resample the judges.")] = 1000,
    confidence: Annotated[float, typer.Option(help="The share of samples in an interval.")] = 0.95,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Resample the judges, to see how firm each item's position is."""
    from kemeny import analysis

    display.require_writable(output, [file, *distance.files()], ".csv", ".json")
    profile = reading.profile(file)
    keywords = distance.keywords(profile) | search.keywords() | workers.given
    with display.counter("Samples", samples) as advance:
        answer = analysis.bootstrap(
            profile, samples=samples, confidence=confidence, advance=advance, **keywords
        )
    _finish(answer, as_json, output)


def cluster(
    file: File,
    clusters: Annotated[
        str,
        typer.Option(metavar="K|K-L", help="How many, or a range to choose from by silhouette."),
    ],
    reading: Reading,
    distance: Distance,
    search: Search,
    starts: Annotated[int, typer.Option(help="Random starts for each number of clusters.")] = 10,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Find camps among the judges. --json and --output give each judge's cluster."""
    from kemeny import analysis

    display.require_writable(output, [file, *distance.files()], ".csv", ".json")
    if not (span := re.fullmatch(r"(\d{1,9})(?:(?:[-–:]|\.\.)(\d{1,9}))?", clusters.strip())):
        raise KemenyError(
            f"--clusters takes a number or a range like 2-6, not {listing([clusters])}."
        )
    counts = range(int(span[1]), int(span[2] or span[1]) + 1)
    profile = reading.profile(file)
    keywords = distance.keywords(profile) | search.keywords()
    _finish(analysis.cluster(profile, counts, starts=starts, **keywords), as_json, output)


def agreement(
    file: File,
    reading: Reading,
    distance: Distance,
    search: Search,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Each judge's tau, the outliers, the Condorcet winner and the majority cycles."""
    from kemeny import analysis

    display.require_writable(output, [file, *distance.files()], ".csv", ".json")
    profile = reading.profile(file)
    keywords = distance.keywords(profile) | search.keywords()
    _finish(analysis.agreement(profile, **keywords), as_json, output)


def report(
    file: File,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The .html file to write.")],
    reading: Reading,
    distance: Distance,
    search: Search,
    workers: Workers,
    title: Annotated[str | None, typer.Option(help="The page's heading.")] = None,
    samples: Annotated[int, typer.Option(help="Resamples for the intervals; 0 for none.")] = 1000,
    group_by: GroupBy = None,
    permutations: Permutations = 999,
    as_json: Json = False,
) -> None:
    """Make one self-contained page for someone who will never run this tool."""
    from kemeny.report import build

    display.require_writable(output, [file, *distance.files()], ".html", ".htm")
    profile = reading.profile(file, aside=group_by)
    keywords = distance.keywords(profile) | search.keywords() | workers.given
    keywords["title"] = title or "Consensus ranking" + f": {Path(file).name}" * (file != "-")
    with display.counter("Samples", samples) as advance:
        page = build(
            profile,
            samples=samples,
            group_by=group_by,
            permutations=permutations,
            advance=advance,
            **keywords,
        )
    page.write(output)
    if as_json:
        display.show(page, as_json=True)
    display.say(f"{page.result.summary()}\nWrote {output}.")


COMMANDS = (report, bootstrap, cluster, agreement)
