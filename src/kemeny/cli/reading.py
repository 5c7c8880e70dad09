"""The flags that say how to read a file."""

import os
from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Literal

import typer

from kemeny import instances
from kemeny.data.profile import Profile
from kemeny.formats import read
from kemeny.formats.hints import Layout
from kemeny.instances.manifest import registry, similar
from kemeny.support.errors import KemenyError
from kemeny.support.text import printable

_reading = partial(typer.Option, rich_help_panel="Reading the file")


@dataclass(frozen=True)
class Reading:
    layout: Annotated[Layout | None, _reading(help="How the rankings are written.")] = None
    columns: Annotated[
        list[str] | None,
        _reading(
            metavar="TEXT", help="Where they are: names, numbers, ranges like 10-15, or a glob."
        ),
    ] = None
    best: Annotated[Literal["high", "low"] | None, _reading(help="Which scores are best.")] = None
    items_in_rows: Annotated[
        bool, _reading("--items-in-rows", help="Each row is an item, and each column a judge.")
    ] = False
    names: Annotated[
        str | None, _reading(metavar="COLUMN", help="The column that names the rows.")
    ] = None
    judge_weights: Annotated[
        str | None, _reading(metavar="COLUMN", help="How much each judge matters.")
    ] = None
    counts: Annotated[
        str | None, _reading(metavar="COLUMN", help="How many judges gave each row.")
    ] = None
    sheet: Annotated[str | None, _reading(help="A workbook's sheet, by name or number.")] = None
    delimiter: Annotated[str | None, _reading(help=", or ; or | or tab or space.")] = None
    header: Annotated[
        bool, _reading(" /--no-header", show_default=False, help="The first row is already data.")
    ] = True
    missing: Annotated[
        list[str] | None,
        _reading(metavar="TEXT", help="Another cell value that means unranked; may be repeated."),
    ] = None
    repeats: Annotated[
        Literal["error", "first"], _reading(help="If an order has a name twice.")
    ] = "error"
    duplicates: Annotated[
        Literal["error", "number"], _reading(help="If two items have one name.")
    ] = "error"

    def profile(self, file: str, aside: str | list[str] | None = None) -> Profile:
        """The profile in a file, or else of the instance of that name."""
        if file == "-" or os.path.lexists(file):
            return read(file, **asdict(self), aside=aside)
        if file not in registry():
            raise KemenyError(
                f"{printable(file)}: there is no such file or instance.{similar(file)}"
            )
        if self != Reading():
            raise KemenyError(f"{file} is an instance, so it takes no options for reading a file.")
        return instances.load(file)
