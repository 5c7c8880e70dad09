"""inspect, convert and generate: the commands that show or write a profile."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer

from kemeny import generate as generators
from kemeny.cli import display
from kemeny.cli.options import (
    File,
    Json,
    Per,
    Reading,
    Seed,
    inputs,
    is_instance,
    number_list,
    read_profile,
)
from kemeny.io import reader, reading
from kemeny.io.writer import as_bytes, write
from kemeny.printing import Printable, Section, Table
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.utils.limits import require_size
from kemeny.utils.text import listing, printable

_FORMATS = "A .csv, .soc, .soi, .toc or .toi file; by default CSV on standard output."
Output = Annotated[Path | None, typer.Option(metavar="FILE", help=_FORMATS)]
Model = Literal["mallows", "gaussian", "plackett-luce", "uniform"]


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
    """Write the profile to the file, or else as CSV to standard output."""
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


def generate(
    model: Annotated[Model, typer.Argument(help="How the judges' rankings are drawn.")],
    judges: Annotated[int, typer.Option(help="How many judges.")] = 100,
    items: Annotated[int | None, typer.Option(help="How many items; by default 10.")] = None,
    phi: Annotated[
        float | None,
        typer.Option(help="mallows: from 0 (unanimous) to 1 (uniform); by default 0.7."),
    ] = None,
    means: Annotated[
        str | None, typer.Option(help="gaussian: each item's mean, least best; by default 1, 2, …")
    ] = None,
    deviations: Annotated[
        str | None,
        typer.Option(help="gaussian: one standard deviation, or one each; by default 1."),
    ] = None,
    decimals: Annotated[
        int | None, typer.Option(help="gaussian: round to so many, which makes ties.")
    ] = None,
    strengths: Annotated[
        str | None, typer.Option(help="plackett-luce: one for each item; by default 1, 1/2, 1/3, …")
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="K", help="Keep each judge's first K items.")
    ] = None,
    free_length: Annotated[
        bool, typer.Option("--free-length", help="Cut each list at a random length.")
    ] = False,
    groups: Annotated[
        int, typer.Option(help="Mix so many groups, each with the items shuffled its own way.")
    ] = 1,
    seed: Seed = 0,
    output: Output = None,
) -> None:
    """Generate rankings at random."""
    display.require_writable(output, [])
    for flag, value, owner in (
        ("--phi", phi, "mallows"),
        ("--means", means, "gaussian"),
        ("--deviations", deviations, "gaussian"),
        ("--decimals", decimals, "gaussian"),
        ("--strengths", strengths, "plackett-luce"),
    ):
        if value is not None and model != owner:
            raise KemenyError(f"{flag} is for the model {owner}.")
    phi = 0.7 if phi is None else phi
    text = means or strengths
    values = np.array(number_list(text, "--means" if means else "--strengths")) if text else None
    size = items if items is not None else 10 if values is None else len(values)
    require_size(require_whole("--judges", judges, 1), require_whole("--items", size, 1))
    if values is None:
        values = np.arange(1.0, size + 1) ** (1 if model == "gaussian" else -1)
    spread = np.array(number_list(deviations or "1", "--deviations"))
    if len(values) != size or len(spread) not in (1, size):
        raise KemenyError(f"Give one number for each of the {size} items.")
    if not 1 <= groups <= judges:
        raise KemenyError("--groups must be from 1 to the number of judges.")

    rng, parts = np.random.default_rng(require_whole("The seed", seed, 0)), []
    for group in range(groups):
        count = len(range(group, judges, groups))
        order = rng.permutation(size) if group else np.arange(size)
        own = values[order].tolist()
        if model == "mallows":
            part = generators.mallows(count, size, phi, centre=order + 1, seed=rng)
        elif model == "gaussian":
            sigma = np.broadcast_to(spread, size)[order].tolist()
            part = generators.gaussian(count, own, sigma, decimals=decimals, seed=rng)
        elif model == "plackett-luce":
            part = generators.plackett_luce(count, own, seed=rng)
        else:
            part = generators.uniform(count, size, seed=rng)
        parts.append(part)
    profile = parts[0] if groups == 1 else generators.mixture(parts)
    profile = profile if top is None else generators.top_k(profile, top)
    emit(generators.free_length(profile, seed=rng) if free_length else profile, output)
