"""The options that several commands share."""

import os
import re
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from kemeny.cli.display import say
from kemeny.data.limits import as_weights
from kemeny.data.names import item_names
from kemeny.data.profile import Profile, Unranked
from kemeny.data.weights import Combine
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing

File = Annotated[
    str, typer.Argument(metavar="FILE", help="A file, an instance's name, or - for standard input.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Ties = Annotated[
    bool | None,
    typer.Option(
        "--ties/--no-ties", help="Whether the consensus may have ties; by default it may."
    ),
]
Seed = Annotated[int, typer.Option(help="The source of every random choice.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="An option of the method; may be repeated."),
]
GroupBy = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Compare the groups of judges in this column.")
]
Permutations = Annotated[int, typer.Option(help="Permutations for the test between groups.")]

_weighing = partial(typer.Option, rich_help_panel="The distance")
_searching = partial(typer.Option, rich_help_panel="The search")


@dataclass(frozen=True)
class Distance:
    unranked: Annotated[
        Unranked | None,
        _weighing(help="Ignore a judge's unranked items (the default), or tie them last."),
    ] = None
    item_weights: Annotated[
        str | None, _weighing(metavar="10,1,1|FILE|frequency", help="How much each item matters.")
    ] = None
    combine: Annotated[
        Combine | None,
        _weighing(help="How two weights make a pair's penalty; by default their product."),
    ] = None
    penalties: Annotated[
        Path | None, _weighing(metavar="FILE", help="A symmetric matrix of penalties.")
    ] = None
    item_groups: Annotated[Path | None, _weighing(metavar="FILE", help="Each item's group.")] = None
    within: Annotated[float | None, _weighing(help="The penalty within a group; by default 1.")] = (
        None
    )
    between: Annotated[
        float | None, _weighing(help="The penalty between groups; by default 50.")
    ] = None

    def files(self) -> list[str | Path]:
        """The values that may name a file to read."""
        return [one for one in (self.item_weights, self.penalties, self.item_groups) if one]

    def keywords(self, profile: Profile | None = None) -> dict[str, Any]:
        """Those that were given, as `kemeny.solve` takes them. Says who gets unnamed weights."""
        given = {key: value for key, value in asdict(self).items() if value is not None}
        if self.item_groups is None and given.keys() & {"within", "between"}:
            raise KemenyError("--within and --between go with --item-groups FILE.")
        if (text := given.pop("item_weights", None)) is not None:
            given["weights"] = weights = _item_weights(text)
            if profile and isinstance(weights, list) and len(weights) == len(profile.items):
                weights = as_weights(weights, "Item weights")
                pairs = (f"{item}={w:g}" for item, w in zip(profile.items, weights, strict=True))
                say(f"Item weights: {listing(pairs)}.")
        return given


@dataclass(frozen=True)
class Search:
    method: Annotated[str, _searching(help="One of those that `kemeny methods` lists.")] = "auto"
    options: Set = None
    ties: Ties = None
    time_limit: Annotated[
        float, _searching(metavar="SECONDS", help="For each solve; inf for none.")
    ] = 60
    seed: Seed = 0
    threads: Annotated[int | None, _searching(help="The most cores to use; by default all.")] = None
    require: Annotated[
        list[str] | None,
        _searching(metavar="A>B|A=B", help="A pair that the consensus must keep; may be repeated."),
    ] = None
    levels: Annotated[
        int | None, _searching(metavar="K", help="A consensus in exactly K tiers.")
    ] = None
    max_levels: Annotated[
        int | None, _searching(metavar="K", help="A consensus in at most K tiers.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        return asdict(self) | {"options": settings(self.options), "require": self.require or ()}


@dataclass(frozen=True)
class Workers:
    jobs: Annotated[int, typer.Option(help="Local processes to use; -1 for one on each core.")] = 1
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None


def settings(given: list[str] | None) -> dict[str, str]:
    """``NAME=VALUE`` texts as a mapping."""
    parts = [text.partition("=") for text in given or ()]
    if bad := [name for name, mark, _ in parts if not mark]:
        raise KemenyError(f"--set takes NAME=VALUE, not {listing(bad)}.")
    return {name.strip().replace("-", "_"): value.strip() for name, _, value in parts}


def number_list(text: str, flag: str) -> list[float]:
    """Numbers parted by commas."""
    try:
        return [float(part) for part in text.strip(" []()").split(",")]
    except ValueError:
        raise KemenyError(
            f"{flag} takes numbers parted by commas, not {listing([text])}."
        ) from None


def _item_weights(text: str) -> Any:
    if text == "frequency" or os.path.lexists(text):
        return text
    if "=" in text:
        pairs = [part.rpartition("=") for part in text.split(",")]
        names = item_names(name.strip() for name, _, _ in pairs)
        return {
            n: number_list(v, "--item-weights")[0]
            for n, (_, _, v) in zip(names, pairs, strict=True)
        }
    if "," in text or re.fullmatch(r"[-+\d.e]+|nan|inf", text, re.IGNORECASE):
        return number_list(text, "--item-weights")
    raise KemenyError(
        "--item-weights takes numbers like 10,1,1, a file, or frequency; "
        f"there is no file {listing([text])}."
    )
