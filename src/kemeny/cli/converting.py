"""convert."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kemeny.cli import display
from kemeny.cli.options import File
from kemeny.cli.reading import Reading
from kemeny.data.profile import Profile
from kemeny.formats.writer import as_bytes, write

Output = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="A .csv, .soc, .soi, .toc or .toi file; by default CSV on standard output.",
    ),
]


def emit(profile: Profile, output: Path | None) -> None:
    if output is None:
        sys.stdout.write(as_bytes(profile, "output.csv").decode("utf-8-sig"))
    else:
        write(profile, output)
        display.say(f"Wrote {profile} to {output}.")


def convert(file: File, reading: Reading, output: Output = None) -> None:
    """Write any rankings as a CSV of ranks, or as PrefLib."""
    display.require_writable(output, [file])
    profile = reading.profile(file)
    display.say(f"Read {profile.reading}.")
    emit(profile, output)


COMMANDS = (convert,)
