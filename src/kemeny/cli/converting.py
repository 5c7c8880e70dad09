"""inspect and convert."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from kemeny.cli import display
from kemeny.cli.options import File, Json, Per, Reading, inputs, is_instance, read_profile
from kemeny.io import reader, reading
from kemeny.io.writer import as_bytes, write
from kemeny.printing import Printable, Section, Table
from kemeny.profile import Profile
from kemeny.utils.text import listing, printable

_FORMATS = "A .csv, .soc, .soi, .toc or .toi file; by default CSV on standard output."
Output = Annotated[Path | None, typer.Option(metavar="FILE", help=_FORMATS)]


@dataclass(repr=False)
class Inspection(Printable):
    """How a source was read: its layout, its first judges, and the role of each column."""

    found: reading.Reading

    def to_dict(self) -> dict[str, Any]:
        return self.found.to_dict()

    def table(self) -> list[Sequence[object]]:
        rows = ((at, role, name[:100]) for at, (name, role) in enumerate(self.found.columns, 1))
        return [("column", "role", "name"), *rows]

    def sections(self, top: int | None = None) -> list[Section]:
        found = self.found
        first = [found.judge(row, 20) for row in range(min(3, len(found.profile.counts)))]
        return [
            f"Layout: {found.layout}\nRead {printable(found.summary())}.",
            f"Items: {listing(found.profile.items, 30)}",
            "\n".join(first or [found.echo()]),
            *([Table(self.table()).head(60)] if found.columns else []),
        ]


def emit(profile: Profile, output: Path | None) -> None:
    if output is not None:
        write(profile, output)
        display.say(f"Wrote {profile} to {output}.")
        return
    text = as_bytes(profile, "output.csv").decode("utf-8-sig")
    if sys.stdout.isatty():  # A terminal must not obey control characters in names.
        sys.stdout.write("\n".join(map(printable, text.split("\n"))))
    else:  # A redirected stream may have an encoding that lacks some letters.
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())


def convert(file: File, options: Reading, output: Output = None) -> None:
    """Write any rankings as a CSV of ranks, or as PrefLib."""
    display.require_writable(output, inputs(file, options))
    profile = read_profile(file, options)
    display.say(f"Read {profile.reading}.")
    emit(profile, output)


def inspect(file: File, options: Reading, per: Per = None, as_json: Json = False) -> None:
    """Show how a file is read, without solving: its layout, columns and first judges."""
    if is_instance(file, options):
        profile, how = read_profile(file, options), "an instance of the registry"
        found = reading.Reading(profile, how, layout="pairwise" if profile.pairwise else "orders")
    else:
        found = reader.inspect(file, options | {"per": per})
    display.show(Inspection(found), as_json)


COMMANDS = (inspect, convert)
