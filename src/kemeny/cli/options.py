"""The parameters that several commands share, and loading the profile that they describe."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from kemeny import instances, options
from kemeny.cli.display import say
from kemeny.instances.manifest import registry, similar
from kemeny.io.reader import completed, read, read_each
from kemeny.options import Keywords
from kemeny.problem.defaults import MEANINGS, UnclearOmissions, question, unranked_rule
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import as_weights
from kemeny.utils.text import listing, printable

File = Annotated[
    str, typer.Argument(metavar="FILE", help="A file, an instance's name, or - for standard input.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Per = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="A consensus for each value of this column.")
]
Seed = Annotated[int, typer.Option(help=options.SEARCH["seed"].help)]
Reading = Annotated[Keywords, options.READING]
Definition = Annotated[Keywords, options.DEFINITION]
Settings = Annotated[Keywords, options.SETTINGS]

_MAY_NAME_FILES = ("judge_weights", "weights", "penalties", "item_groups", "proportional")


def inputs(file: str, *groups: Keywords) -> list[str | Path]:
    """Every value that may name a file to read, and so must not be written over."""
    given = (group.get(name) for group in groups for name in _MAY_NAME_FILES)
    return [file, *(value for value in given if isinstance(value, str | Path))]


def load(
    file: str, reading: Keywords, settings: Keywords, aside: list[str] | None = None
) -> Profile:
    """The profile in a file, with the columns ``aside`` left unranked. See `confirm`."""
    profile = read_profile(file, reading, aside)
    confirm(profile, settings)
    return profile


def confirm(profile: Profile, settings: Keywords) -> None:
    """Say which item gets which unnamed weight, and settle what an omission means."""
    weights = settings.get("weights")
    if isinstance(weights, list) and len(weights) == len(profile.items):
        weights = as_weights(weights, "Item weights")
        pairs = (f"{item}={w:g}" for item, w in zip(profile.items, weights, strict=True))
        say(f"Item weights: {listing(pairs)}.")
    if at_terminal() and "unranked" not in settings and unranked_rule(profile) is None:
        ask(question(profile), settings)


def at_terminal() -> bool:
    """Whether someone is there to answer a question."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask(unclear: UnclearOmissions, settings: Keywords) -> None:
    """Put the question of what an omission means, and enter the answer in the settings."""
    say(unclear)
    while settings.get("unranked") not in MEANINGS:
        print("ignore, below or last? ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()):
            raise KemenyError("\nNo rule was chosen. Pass one with --unranked.")
        settings["unranked"] = answer.lower().replace("--unranked", "").strip()


def read_profile(file: str, reading: Keywords, aside: list[str] | None = None) -> Profile:
    """The profile in a file, with these columns set aside, or else of the instance so named."""
    if is_instance(file, reading):
        return instances.load(file)
    return read(file, **reading, aside=aside)


def read_profiles(files: list[str], reading: Keywords, per: str | None) -> dict[str, Profile]:
    """The profile for each value of the column ``per``, or for each query; or else the only one."""
    if len(files) > 1 or not is_instance(files[0], reading):
        return read_each(files if files[1:] else files[0], per, **reading)
    if per is not None:
        raise KemenyError(f"{files[0]} is an instance, so it has no columns.")
    return {"": instances.load(files[0])}


def is_instance(file: str, reading: Keywords) -> bool:
    """Whether the name is no file's but an instance's, which takes no options for reading."""
    if file == "-" or os.path.lexists(file):
        return False
    if file not in registry():
        raise KemenyError(f"{printable(file)}: there is no such file or instance.{similar(file)}")
    if completed(reading) != completed({}):
        raise KemenyError(f"{file} is an instance, so it takes no options for reading a file.")
    return True
