"""instances, bench and compare."""

import json
import os
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import typer

from kemeny.api.definition import definition
from kemeny.api.settings import Settings
from kemeny.cli import display
from kemeny.cli.flags import Flags
from kemeny.cli.options import Distance, Seed, Workers, settings
from kemeny.cli.reading import Reading
from kemeny.data.weights import SOURCES
from kemeny.instances import Entry, entries, entry
from kemeny.instances.manifest import MANIFEST, registry, suites
from kemeny.support.errors import KemenyError, SolverError, require_seconds, require_whole
from kemeny.support.files import write_bytes
from kemeny.support.text import columns_text, counted, number, printable

Style = Literal["table", "markdown", "csv"]


def instances(
    names: Annotated[
        list[str] | None, typer.Argument(help="Suites or instances; by default all.")
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(help="Only those with this tag or kind; may be repeated.")
    ] = None,
    min_items: Annotated[int, typer.Option(help="Only those with at least so many items.")] = 0,
    max_items: Annotated[
        int | None, typer.Option(help="Only those with at most so many items.")
    ] = None,
    bundled: Annotated[
        bool, typer.Option("--bundled", help="Only those that work offline.")
    ] = False,
    refresh: Annotated[
        bool,
        typer.Option("--refresh", help="Solve them again, and keep what improves the manifest."),
    ] = False,
    time_limit: Annotated[float, typer.Option(help="With --refresh, seconds for each.")] = 60,
    seed: Seed = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """List the registry's instances, with their best known distances and bounds."""
    named = {one.name for name in names or ["all"] for one in _entries(name)}
    chosen = [
        one
        for one in entries(*(tag or ()))
        if one.name in named
        and min_items <= one.items <= (one.items if max_items is None else max_items)
        and (one.bundled or not bundled)
    ]
    if refresh:
        from kemeny.instances.refresh import refresh as refreshed

        for old, new in refreshed(MANIFEST, [one.name for one in chosen], time_limit, seed):
            display.say(f"{new.name}: {'unchanged' if new == old else 'improved'}")
        chosen = [entry(one.name) for one in chosen]
    if as_json:
        print(json.dumps([one.to_dict() for one in chosen]))
        return
    rows: list[tuple[object, ...]] = [
        ("name", "items", "judges", "best known", "bound", "bundled", "kind", "tags")
    ]
    for one in chosen:
        bound = (
            "proved" if one.lower_bound >= one.distance * (1 - 1e-9) else number(one.lower_bound)
        )
        figures = (one.items, one.judges or "-", number(one.best_known), bound)
        rows.append(
            (
                one.name,
                *figures,
                "yes" if one.bundled else "no",
                ",".join(one.kind),
                ",".join(one.tags),
            )
        )
    print(columns_text(rows, "<>>>><<<"))


def _entries(name: str) -> list[Entry]:
    return entries(name) if name in suites() else [entry(name)]


class RunLimits(Flags):
    groups = (Settings,)
    only = ("options", "time_limit", "threads", "ties")
    defaults: ClassVar = {"time_limit": 10.0, "threads": 1}


def bench(
    sources: Annotated[list[str], typer.Argument(help="Suites, instances or your own files.")],
    output: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The CSV of runs. If it exists, the benchmark resumes."),
    ],
    reading: Reading,
    distance: Distance,
    workers: Workers,
    limits: RunLimits,
    methods: Annotated[
        str, typer.Option(help="Names parted by commas, all, or module:function.")
    ] = "auto",
    seeds: Annotated[int, typer.Option(help="Runs of each method on each instance.")] = 1,
) -> None:
    """Run methods on instances, and hold each against the best known distance."""
    from kemeny.bench.benchmark import Benchmark, Subject, contenders
    from kemeny.bench.comparison import Comparison, render
    from kemeny.bench.runs import RunFile

    display.require_writable(output, [*sources, *distance.files()])
    time_limit, threads = limits.given["time_limit"], limits.given["threads"]
    if require_whole("--seeds", seeds, 1) > 100_000 or require_seconds(time_limit) > 1e6:
        raise KemenyError("A benchmark takes at most 100,000 seeds and 1,000,000 seconds a run.")
    chosen = contenders(
        [name.strip() for name in methods.split(",") if name.strip()],
        settings(limits.given.get("options")),
    )
    given, subjects = distance.keywords() | {"ties": limits.given.get("ties")}, {}
    for name in sources:
        suite = name in suites() and not os.path.isfile(name)  # noqa: PTH113
        for one in [one.name for one in entries(name)] if suite else [name]:
            listed = one in registry() and not os.path.lexists(one)
            profile = (Reading() if listed else reading).profile(one)
            defined = definition(profile, given)
            known = listed and not given.keys() & SOURCES and defined == definition(profile, {})
            plain = os.path.normpath(one)
            label = printable(one if plain in registry() else plain).strip()
            subjects[label] = Subject(label, profile, defined, entry(one) if known else None)
            if not listed:
                display.say(f"{one}: read {profile.reading}.")

    conditions = (seeds, time_limit, require_whole("--threads", threads, 1))
    benchmark = Benchmark(RunFile(output), list(subjects.values()), chosen, *conditions)
    trials, total = benchmark.missing(), len(subjects) * len(chosen) * seeds
    if len(trials) < total:
        display.say(f"{output} has {total - len(trials):,} of the {counted(total, 'run')} already.")
    with display.counter("Runs", total, total - len(trials)) as advance:
        for row in benchmark.run(trials, **workers.given):
            advance(1)
            if row.error:
                display.say(f"Failed: {row.method} on {row.instance}, seed {row.seed}: {row.error}")
    print(render(Comparison(benchmark.file.rows).overview(), "table"))
    _require_no_faults(benchmark.faults())


def compare(
    files: Annotated[list[Path], typer.Argument(help="Files that kemeny bench wrote.")],
    by: Annotated[
        Literal["gap", "seconds"], typer.Option(help="What the ranks and tests go by.")
    ] = "gap",
    style: Annotated[
        Style | None,
        typer.Option("--format", help="By default a table, or what --output's name says."),
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Draw four plots into this folder.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write to this file, not to standard output."),
    ] = None,
) -> None:
    """Sum up benchmark runs by method, and test whether the methods differ."""
    from kemeny.bench.comparison import Comparison
    from kemeny.bench.runs import contradictions, read_runs

    display.require_writable(output, files)
    distinct = {os.path.realpath(file): file for file in files}.values()
    rows = [row for file in distinct for row in read_runs(file)]
    comparison = Comparison(rows, by)
    by_suffix = {".md": "markdown", ".csv": "csv"}.get(
        output.suffix.lower() if output else "", "table"
    )
    text = comparison.render(style or by_suffix)
    if output is None:
        print(text)
    else:
        write_bytes(output, f"{text}\n".encode())
    if plots is not None:
        from kemeny.bench.figures import write_figures

        display.say(f"Wrote {', '.join(map(str, write_figures(comparison, plots)))}.")
    _require_no_faults(contradictions(rows, {}))


def _require_no_faults(faults: list[str]) -> None:
    if faults:
        raise SolverError("\n  ".join(["CROSS-CHECK FAILED: some result here is wrong.", *faults]))


COMMANDS = (instances, bench, compare)
