"""instances, bench and compare: list the registry, run methods on it, and sum the runs up."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kemeny import options
from kemeny.bench import PlotFormat, TableFormat
from kemeny.cli import display
from kemeny.cli.options import Reading, Seed, inputs, read_profile
from kemeny.instances import Entry, entry
from kemeny.instances.manifest import MANIFEST, is_in, named, registry, require_suites
from kemeny.options import Keywords
from kemeny.printing import render
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.files import write_bytes
from kemeny.utils.text import columns_text, counted, number

_FORMATS: dict[str, TableFormat] = {".md": "markdown", ".csv": "csv", ".tex": "latex"}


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
    wanted = {one.name for name in names or ["all"] for one in named(name)}
    require_suites(tag or ())
    chosen = [
        one
        for one in registry().values()
        if one.name in wanted
        and is_in(one, tag or ())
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
    header = ("name", "items", "judges", "best known", "bound", "bundled", "kind", "ties", "tags")
    print(columns_text([header, *map(_row, chosen)], "<>>>><<<<"))


def _row(one: Entry) -> tuple[object, ...]:
    return (
        one.name,
        one.items,
        one.judges or "-",
        number(one.best_known),
        "proved" if one.proved else number(one.lower_bound),
        "yes" if one.bundled else "no",
        ",".join(one.kind),
        "allowed" if one.options["ties"] else "forbidden",
        ",".join(one.tags),
    )


def bench(
    sources: Annotated[list[str], typer.Argument(help="Suites, instances or your own files.")],
    output: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The CSV of runs. If it exists, the benchmark resumes."),
    ],
    reading: Reading,
    settings: Annotated[Keywords, options.BENCH],
    methods: Annotated[
        str | None,
        typer.Option(
            help="Names parted by commas, all, or module:function; by default auto. A method's own "
            'settings go in brackets: "aco-acs,aco-acs\\[alpha=1 rho=0.1]".'
        ),
    ] = None,
) -> None:
    """Run methods on instances, and hold each against the best known distance."""
    from kemeny.bench.benchmark import Benchmark
    from kemeny.bench.comparing import Comparison
    from kemeny.bench.runs import open_runs
    from kemeny.bench.tables import overview

    def read(path: str) -> Profile:
        profile = read_profile(path, reading)
        display.say(f"{path}: read {profile.reading}.")
        return profile

    display.require_writable(output, [path for one in sources for path in inputs(one, settings)])
    with open_runs(output) as file:
        benchmark = Benchmark(file, sources, methods, settings, read)
        done, total = len(benchmark.done()), len(benchmark.keys)
        if done:
            display.say(f"{output} has {done:,} of the {counted(total, 'run')} already.")
        with display.counter("Runs", total, done) as advance:
            for row in benchmark.run():
                advance(1)
                run = f"{row.method} on {row.instance}, seed {row.seed}"
                if row.error:
                    display.say(f"Failed: {run}: {row.error}")
                elif row.distance is not None and (row.gap or 0) < 0:
                    display.say(f"Below the best known: {run}: distance {number(row.distance)}.")
    print(render([overview(Comparison(file.rows).summary)]))
    benchmark.cross_check()


def compare(
    files: Annotated[list[Path], typer.Argument(help="Files that kemeny bench wrote.")],
    criteria: Annotated[Keywords, options.CRITERIA],
    style: Annotated[
        TableFormat | None,
        typer.Option("--format", help="By default a table, or what --output's name says."),
    ] = None,
    per_instance: Annotated[
        bool, typer.Option("--per-instance", help="Add the table by instance; in CSV, give that.")
    ] = False,
    per_class: Annotated[
        bool, typer.Option("--per-class", help="The same for the table by class of instances.")
    ] = False,
    plots: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Draw the figures into this folder.")
    ] = None,
    plot_format: Annotated[
        PlotFormat | None, typer.Option(help="The figures' format; by default png.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write to this file, not to standard output."),
    ] = None,
) -> None:
    """Sum up benchmark runs, and test whether the methods differ."""
    from kemeny.bench.comparing import Comparison, gather
    from kemeny.bench.runs import cross_check

    display.require_writable(output, files)
    if plot_format and plots is None:
        raise KemenyError("--plot-format goes with --plots FOLDER.")
    rows = gather(files)
    comparison = Comparison(rows, **criteria)
    style = style or _FORMATS.get(output.suffix.lower() if output else "", "table")
    text = comparison.render(style, per_instance=per_instance, per_class=per_class)
    if output is None:
        print(text)
    else:
        write_bytes(output, f"{text}\n".encode())
    if plots is not None:
        names = ", ".join(path.name for path in comparison.plot(plots, plot_format or "png"))
        display.say(f"Wrote into {plots}: {names}.")
    cross_check(rows, {})
