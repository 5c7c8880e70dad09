"""bench: run methods on instances."""

from pathlib import Path
from typing import Annotated

import typer

from kemeny import options
from kemeny.cli import display
from kemeny.cli.comparing import compare
from kemeny.cli.instances import instances
from kemeny.cli.options import Reading, inputs
from kemeny.cli.reading import read_profile
from kemeny.options import Keywords
from kemeny.profile import Profile
from kemeny.utils.text import counted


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
    from kemeny.bench.comparing import Comparison
    from kemeny.bench.rendering import render
    from kemeny.bench.running import planned
    from kemeny.bench.sections import overview

    def read(file: str) -> Profile:
        profile = read_profile(file, reading)
        display.say(f"{file}: read {profile.reading}.")
        return profile

    display.require_writable(output, [path for one in sources for path in inputs(one, settings)])
    with planned(sources, methods, output, settings, read) as benchmark:
        done, total = len(benchmark.done()), len(benchmark.keys)
        if done:
            display.say(f"{output} has {done:,} of the {counted(total, 'run')} already.")
        with display.counter("Runs", total, done) as advance:
            for row in benchmark.run():
                advance(1)
                if row.error:
                    run = f"{row.method} on {row.instance}, seed {row.seed}"
                    display.say(f"Failed: {run}: {row.error}")
    print(render([overview(Comparison(benchmark.file.rows).summary)], "table"))
    benchmark.cross_check()


COMMANDS = (instances, bench, compare)
