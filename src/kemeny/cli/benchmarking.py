"""bench and compare: run methods on instances, and sum the runs up."""

from pathlib import Path
from typing import Annotated

import typer

from kemeny import options
from kemeny.bench import PlotFormat, TableFormat
from kemeny.cli import display
from kemeny.cli.instances import instances
from kemeny.cli.options import Reading, inputs
from kemeny.cli.reading import read_profile
from kemeny.options import Keywords
from kemeny.printing import render
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.files import write_bytes
from kemeny.utils.text import counted, number

_FORMATS: dict[str, TableFormat] = {".md": "markdown", ".csv": "csv", ".tex": "latex"}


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


COMMANDS = (instances, bench, compare)
