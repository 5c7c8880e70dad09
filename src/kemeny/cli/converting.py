"""inspect and convert."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kemeny.cli import display
from kemeny.cli.options import File, Json, Reading
from kemeny.cli.reading import is_instance, read_profile
from kemeny.io import reader
from kemeny.io import reading as readings
from kemeny.io.hints import Layout, completed
from kemeny.io.writer import as_bytes, write
from kemeny.profile import Profile
from kemeny.utils.text import printable

Output = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="A .csv, .soc, .soi, .toc or .toi file; by default CSV on standard output.",
    ),
]


def emit(profile: Profile, output: Path | None) -> None:
    if output is None:
        text = as_bytes(profile, "output.csv").decode("utf-8-sig")
        # Judges' names and other columns are kept as they are, but a terminal must not obey them.
        sys.stdout.write(
            "\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text
        )
    else:
        write(profile, output)
        display.say(f"Wrote {profile} to {output}.")


def convert(file: File, reading: Reading, output: Output = None) -> None:
    """Write any rankings as a CSV of ranks, or as PrefLib."""
    weights = reading.get("judge_weights")
    display.require_writable(output, [file, weights] if weights else [file])
    profile = read_profile(file, reading)
    display.say(f"Read {profile.reading}.")
    emit(profile, output)


def inspect(file: File, reading: Reading, as_json: Json = False) -> None:
    """Show how a file is read, without solving: its layout, columns and first judges."""
    if is_instance(file, reading):
        profile = read_profile(file, reading)
        layout: Layout = "orders" if profile.wins is None else "pairwise"
        found = readings.Reading(profile, "an instance of the registry", layout=layout)
    else:
        found = reader.inspect(file, completed(reading))
    display.show(found, as_json)


COMMANDS = (inspect, convert)
