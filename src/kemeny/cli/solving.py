"""solve, score, export and methods."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated, Any

import typer

import kemeny
from kemeny.cli import display
from kemeny.cli.options import Distance, File, GroupBy, Json, Permutations, Search, Ties
from kemeny.cli.output import Output, Top, deliver, require_output
from kemeny.cli.reading import Reading
from kemeny.solvers.table import METHODS
from kemeny.support.errors import Interrupted, KemenyError
from kemeny.support.text import columns_text


def solve(
    file: File,
    reading: Reading,
    distance: Distance,
    search: Search,
    every: Annotated[
        bool, typer.Option("--all", help="List all the optima, and what they share.")
    ] = False,
    max_optima: Annotated[int, typer.Option(help="With --all, the most to list.")] = 1000,
    diagram: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --all, draw their common order.")
    ] = None,
    group_by: GroupBy = None,
    permutations: Permutations = 999,
    as_json: Json = False,
    output: Output = None,
    top: Top = None,
) -> None:
    """Find the consensus, and prove it the best."""
    require_output(output, [file, *distance.files()])
    display.require_writable(diagram, [file, *distance.files()], ".png", ".svg", ".pdf")
    if every and group_by is not None:
        raise KemenyError("Give either --all or --group-by; `kemeny report` shows both.")
    if diagram is not None and not every:
        raise KemenyError("--diagram draws what the optima share, so it needs --all.")
    profile = reading.profile(file, aside=group_by)
    answer: Any
    stopped = False
    keywords = distance.keywords(profile) | search.keywords()
    with display.search_progress() as progress:
        keywords.update(progress=progress)
        try:
            if every:
                answer = _analysis().all_optima(profile, max_optima=max_optima, **keywords)
            elif group_by is not None:
                answer = _analysis().compare_groups(
                    profile, group_by, permutations=permutations, **keywords
                )
            else:
                answer = kemeny.solve(profile, **keywords)
        except Interrupted as interrupt:
            answer, stopped = interrupt.result, True
    deliver(answer, as_json, output, top)
    if stopped:
        raise typer.Exit(130)
    if diagram is not None:
        from kemeny import plot

        plot.save(plot.common_order(answer), diagram)


def _analysis() -> Any:
    from kemeny import analysis

    return analysis


def score(
    file: File,
    ranking: Annotated[str, typer.Option(help='The ranking to rate, like "B > A = D > C".')],
    reading: Reading,
    distance: Distance,
    ties: Ties,
    as_json: Json = False,
    output: Output = None,
    top: Top = None,
) -> None:
    """Rate a ranking that you already have."""
    require_output(output, [file, *distance.files()])
    profile = reading.profile(file)
    scored = kemeny.score(profile, ranking, **distance.keywords(profile))
    if ties.given.get("ties") is False and scored.ranking.has_ties:
        raise KemenyError("The ranking has ties, and --no-ties allows none.")
    deliver(scored, as_json, output, top)


def export(
    file: File,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The .lp or .mps file to write.")],
    reading: Reading,
    distance: Distance,
    ties: Ties,
) -> None:
    """Write the full integer program, for any solver."""
    display.require_writable(output, [file, *distance.files()], ".lp", ".mps")
    profile = reading.profile(file)
    kemeny.export(profile, output, **ties.given, **distance.keywords(profile))
    display.say(f"Read {profile.reading}.\nWrote {output}.")


def methods(
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """List the methods and their options."""
    listed: list[dict[str, Any]] = [
        {
            "name": name,
            "exact": method.exact,
            "summary": method.summary,
            "options": dataclasses.asdict(method.options()) if method.options else {},
        }
        for name, method in METHODS.items()
    ]
    rows = [("method", "kind", "what it is", "options for --set")]
    for one in listed:
        options = " ".join(f"{name}={value}".lower() for name, value in one["options"].items())
        rows.append(
            (one["name"], "exact" if one["exact"] else "heuristic", one["summary"], options)
        )
    print(json.dumps(listed) if as_json else columns_text(rows, "<<<<"))


COMMANDS = (solve, score, export, methods)
