"""bench: run methods on instances."""

from pathlib import Path
from typing import Annotated

import typer

from kemeny.bench import settings as bench_settings
from kemeny.cli import display
from kemeny.cli.comparing import compare
from kemeny.cli.flags import Flags
from kemeny.cli.instances import instances
from kemeny.cli.options import Distance, Ties, Workers, settings
from kemeny.cli.reading import Reading
from kemeny.profile import Profile
from kemeny.utils.text import counted


class Conditions(Flags):
    groups = (bench_settings.Conditions,)


def bench(
    sources: Annotated[list[str], typer.Argument(help="Suites, instances or your own files.")],
    output: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The CSV of runs. If it exists, the benchmark resumes."),
    ],
    reading: Reading,
    distance: Distance,
    ties: Ties,
    workers: Workers,
    conditions: Conditions,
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
        profile = reading.profile(file)
        display.say(f"{file}: read {profile.reading}.")
        return profile

    display.require_writable(output, [*sources, *distance.files()])
    given = distance.keywords() | ties.given | workers.given | conditions.given
    given["options"] = settings(given.get("options"))
    with planned(sources, methods, output, given, read) as benchmark:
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
