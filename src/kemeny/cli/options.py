"""The options that several commands share."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from kemeny.api import settings as api
from kemeny.cli.display import say
from kemeny.cli.flags import Flags
from kemeny.profile import Profile
from kemeny.utils import parallel
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import as_weights
from kemeny.utils.names import item_names
from kemeny.utils.options import declared
from kemeny.utils.text import listing
from kemeny.weights import SOURCES

File = Annotated[
    str, typer.Argument(metavar="FILE", help="A file, an instance's name, or - for standard input.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, typer.Option(help=declared(api.Search)["seed"][1].help)]


class Distance(Flags):
    groups = (api.Distance,)
    panel = "The distance"
    # A flag that is left out must not overrule what an instance of the registry brings.
    defaults = dict.fromkeys(declared(api.Distance))

    def files(self) -> list[str | Path]:
        """The values that may name a file to read."""
        return [self.given[name] for name in SOURCES if name in self.given]

    def keywords(self, profile: Profile | None = None) -> dict[str, Any]:
        """Those that were given, as `kemeny.solve` takes them. Says who gets unnamed weights."""
        given = dict(self.given)
        if "item_groups" not in given and given.keys() & {"within", "between"}:
            raise KemenyError("--within and --between go with --item-groups FILE.")
        if "weights" in given:
            given["weights"] = weights = _item_weights(given["weights"])
            if profile and isinstance(weights, list) and len(weights) == len(profile.items):
                weights = as_weights(weights, "Item weights")
                pairs = (f"{item}={w:g}" for item, w in zip(profile.items, weights, strict=True))
                say(f"Item weights: {listing(pairs)}.")
        return given


class Ties(Flags):
    groups = (api.Definition,)
    only = ("ties",)


class Search(Flags):
    groups = (api.Settings,)
    without = tuple(declared(api.Distance))
    panel = "The search"

    def keywords(self) -> dict[str, Any]:
        """Those that were given, as `kemeny.solve` takes them."""
        return self.given | {"options": settings(self.given.get("options"))}


class Workers(Flags):
    groups = (parallel.Workers,)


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
