"""solve, score, verify, export and methods."""

import dataclasses
import json
from os.path import realpath
from pathlib import Path
from typing import Annotated, Any

import typer

import kemeny
from kemeny import options
from kemeny.batch import Results, define_each, solve_many
from kemeny.cli import display
from kemeny.cli.analysing import GroupBy, read_grouped
from kemeny.cli.display import Output, Top, deliver, delivering_on_interrupt, search_progress
from kemeny.cli.options import (
    Definition,
    File,
    Json,
    Per,
    Reading,
    ask,
    at_terminal,
    confirm,
    inputs,
    load,
    read_profile,
    read_profiles,
)
from kemeny.options import Keywords
from kemeny.printing import SUFFIXES, Table, render, write_table
from kemeny.problem.defaults import UnclearOmissions
from kemeny.profile import Profile
from kemeny.scoring import require_arcs
from kemeny.solvers.table import METHODS
from kemeny.utils.errors import Interrupted, KemenyError

Delta = Annotated[
    bool, typer.Option("--delta", help="Show how firm each step is: the gap δ to the next item.")
]


def solve(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE",
            help="A file, an instance's name, or - for standard input. Or several TREC runs.",
        ),
    ],
    reading: Reading,
    settings: Annotated[Keywords, options.SOLVING],
    permuting: Annotated[Keywords, options.PERMUTATIONS],
    workers: Annotated[Keywords, options.WORKERS],
    every: Annotated[
        bool, typer.Option("--all", help="List all the optima, and what they share.")
    ] = False,
    max_optima: Annotated[int, typer.Option(help="With --all, the most to list.")] = 1000,
    diagram: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --all, draw their common order.")
    ] = None,
    group_by: GroupBy = None,
    per: Per = None,
    feedback_arcs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the arcs that do not point forwards, as CSV."),
    ] = None,
    delta: Delta = False,
    as_json: Json = False,
    output: Output = None,
    top: Top = None,
) -> None:
    """Find the consensus, and prove it the best."""
    proof, log = settings.get("certificate"), settings["log"]
    sources = [path for file in files for path in inputs(file, reading, settings)]
    display.require_writable(output, sources, *SUFFIXES, ".run")
    display.require_writable(diagram, sources, ".png", ".svg", ".pdf")
    display.require_writable(feedback_arcs, sources, ".csv")
    display.require_writable(proof, sources)
    written = [realpath(path) for path in (output, diagram, feedback_arcs, proof) if path]
    if len(set(written)) < len(written):
        raise KemenyError("Two outputs have one name. Each needs a different file.")
    if diagram is not None and not every:
        raise KemenyError("--diagram draws what the optima share, so it needs --all.")
    single = {"--certificate": proof, "--feedback-arcs": feedback_arcs, "--delta": delta}
    if output is not None and output.suffix.lower() == ".run" and (every or group_by):
        raise KemenyError("A TREC run holds neither --all nor --group-by.")
    _require_compatible({"--all": every, "--group-by": group_by, "--per": per}, single)

    if group_by:
        if len(files) > 1:
            raise KemenyError("--group-by takes one file.")
        profile, by = read_grouped(files[0], reading, settings, group_by)
        with display.counter("Permutations", permuting["permutations"], solving_first=True) as step:
            groups = kemeny.analysis.compare_groups(
                profile, by, advance=step, **settings, **permuting
            )
        deliver(groups, as_json, output, top)
        return
    profiles = read_profiles(files, reading, per)
    if per is not None or len(profiles) > 1:
        _require_compatible({"--all": every, "several queries": True}, single)
        _solve_per(profiles, per or "query", settings | workers, as_json, output, top)
        return
    [(query, profile)] = profiles.items()
    confirm(profile, settings)
    if every:
        settings["max_optima"] = max_optima
        with delivering_on_interrupt(as_json, output, top), search_progress(log) as progress:
            optima = kemeny.analysis.all_optima(profile, progress=progress, **settings)
        try:
            if diagram is not None:
                kemeny.plot.save(kemeny.plot.common_order(optima, top=top), diagram)
        finally:
            deliver(optima, as_json, output, top)
        return
    if feedback_arcs is not None:
        require_arcs(profile)

    try:
        with search_progress(log) as progress:
            result, interrupted = kemeny.solve(profile, progress=progress, **settings), False
    except Interrupted as interrupt:
        result, interrupted = interrupt.result, True
    if feedback_arcs is not None:
        write_table(feedback_arcs, [("tail", "head", "weight"), *result.feedback_arcs])
    if output is not None and output.suffix.lower() == ".run":
        Results({query or "1": result}, "query").write(output, top)
        output = None
    deliver(result, as_json, output, top, delta=delta)
    if proof is not None:
        display.say(f"Wrote the certificate {proof}.")
    if interrupted:
        raise typer.Exit(130)


def _require_compatible(modes: dict[str, Any], single: dict[str, Any]) -> None:
    """Refuse two modes that each give several rankings, or one with a flag for a single ranking."""
    chosen = [name for name, value in modes.items() if value]
    clashing = chosen[1:] + [name for name, value in single.items() if value]
    if chosen and clashing:
        raise KemenyError(f"{clashing[0]} does not go with {chosen[0]}.")


def _solve_per(
    profiles: dict[str, Profile],
    per: str,
    settings: Keywords,
    as_json: bool,
    output: Path | None,
    top: int | None,
) -> None:
    try:
        definitions = define_each(profiles, settings)
    except UnclearOmissions as unclear:
        if not at_terminal():
            raise
        ask(unclear, settings)
        definitions = define_each(profiles, settings)
    try:
        with display.counter("Problems", len(profiles)) as advance:
            results = solve_many(definitions, advance=advance, **settings)
    except Interrupted as interrupt:
        display.say(f"Stopped by Ctrl-C after {len(interrupt.result):,} of {len(profiles):,}.")
        deliver(Results(interrupt.result, per), as_json, output, top)
        raise typer.Exit(130) from None
    deliver(Results(results, per), as_json, output, top)


def score(
    file: File,
    ranking: Annotated[str, typer.Option(help='The ranking to rate, like "B > A = D > C".')],
    reading: Reading,
    settings: Definition,
    delta: Delta = False,
    as_json: Json = False,
    output: Output = None,
    top: Top = None,
) -> None:
    """Rate a ranking that you already have."""
    profile = load(file, reading, settings, output=output)
    scored = kemeny.score(profile, ranking, **settings)
    deliver(scored, as_json, output, top, delta=delta)


def verify(
    file: File,
    certificate: Annotated[
        Path, typer.Argument(metavar="CERTIFICATE", help="The file that `solve` wrote.")
    ],
    reading: Reading,
    settings: Definition,
    as_json: Json = False,
) -> None:
    """Check a certificate against the data, without trusting the solver."""
    endings = (".vipr", ".vipr.gz")
    if file.lower().endswith(endings) and not certificate.name.lower().endswith(endings):
        raise KemenyError("Name the data first, and then the certificate.")
    profile = read_profile(file, reading)
    verification = kemeny.verify(profile, certificate, **settings)
    display.show(verification, as_json)
    if not as_json:
        display.say(f"Read {profile.reading}.")
    if not verification:
        raise typer.Exit(1)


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
        kind = "exact" if one["exact"] else "heuristic"
        rows.append((one["name"], kind, one["summary"], options))
    print(json.dumps(listed) if as_json else render([Table(rows)]))
