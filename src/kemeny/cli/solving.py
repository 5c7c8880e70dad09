"""solve, score, export and methods."""

import dataclasses
import json
from functools import partial
from os.path import realpath
from pathlib import Path
from typing import Annotated, Any

import typer

import kemeny
from kemeny import options
from kemeny.cli import display, questions
from kemeny.cli.analysing import GroupBy, compare_groups, read_grouped
from kemeny.cli.options import Definition, File, Json, Reading, inputs, load
from kemeny.cli.output import (
    Output,
    Top,
    deliver,
    delivering_on_interrupt,
    progress_unless,
    require_output,
)
from kemeny.options import Keywords
from kemeny.solvers.table import METHODS
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import columns_text


def solve(
    file: File,
    reading: Reading,
    settings: Annotated[Keywords, options.SOLVING],
    permuting: Annotated[Keywords, options.PERMUTATIONS],
    every: Annotated[
        bool, typer.Option("--all", help="List all the optima, and what they share.")
    ] = False,
    max_optima: Annotated[int, typer.Option(help="With --all, the most to list.")] = 1000,
    diagram: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --all, draw their common order.")
    ] = None,
    group_by: GroupBy = None,
    as_json: Json = False,
    output: Output = None,
    top: Top = None,
) -> None:
    """Find the consensus, and prove it the best."""
    sources = inputs(file, reading, settings)
    require_output(output, sources)
    display.require_writable(diagram, sources, ".png", ".svg", ".pdf")
    proof = settings.get("certificate")
    display.require_writable(proof, sources)
    if proof is not None and output is not None and realpath(proof) == realpath(output):
        raise KemenyError("--certificate and --output need two different files.")
    if proof is not None and (every or group_by):
        raise KemenyError(
            "A certificate proves one consensus, so --certificate goes with neither --all nor "
            "--group-by."
        )
    if every and group_by:
        raise KemenyError("Give either --all or --group-by; `kemeny report` shows both.")
    if diagram is not None and not every:
        raise KemenyError("--diagram draws what the optima share, so it needs --all.")
    profile, by = read_grouped(file, reading, settings, group_by)
    answer: Any
    with delivering_on_interrupt(as_json, output, top):
        if by is not None:
            answer = compare_groups(profile, by, settings | permuting)
        else:
            find = (
                partial(kemeny.analysis.all_optima, max_optima=max_optima)
                if every
                else kemeny.solve
            )
            with progress_unless(logging=settings.get("log")) as progress:
                answer = find(profile, progress=progress, **settings)
    try:
        if diagram is not None:
            kemeny.plot.save(kemeny.plot.common_order(answer, top=top), diagram)
    finally:
        deliver(answer, as_json, output, top)
    if proof is not None:
        display.say(f"Wrote the certificate {proof}.")


def score(
    file: File,
    ranking: Annotated[str, typer.Option(help='The ranking to rate, like "B > A = D > C".')],
    reading: Reading,
    settings: Definition,
    as_json: Json = False,
    output: Output = None,
    top: Top = None,
) -> None:
    """Rate a ranking that you already have."""
    require_output(output, inputs(file, reading, settings))
    profile = load(file, reading, settings)
    ties = settings.pop("ties", None)
    scored = kemeny.score(profile, ranking, **settings)
    if ties is False and scored.ranking.has_ties:
        raise KemenyError("The ranking has ties, and --no-ties allows none.")
    deliver(scored, as_json, output, top)


def export(
    file: File,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The .lp or .mps file to write.")],
    reading: Reading,
    settings: Definition,
) -> None:
    """Write the full integer program, for any solver."""
    display.require_writable(output, inputs(file, reading, settings), ".lp", ".mps")
    profile = load(file, reading, settings)
    kemeny.export(profile, output, **settings)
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
        options = " ".join(
            f"{name}.NAME=..." if isinstance(value, dict) else f"{name}={value}".lower()
            for name, value in one["options"].items()
        )
        rows.append(
            (one["name"], "exact" if one["exact"] else "heuristic", one["summary"], options)
        )
    print(json.dumps(listed) if as_json else columns_text(rows, "<<<<"))


COMMANDS = (solve, score, *questions.COMMANDS, export, methods)
