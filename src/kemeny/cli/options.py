"""The commands' parameters: groups of options as flags, and the profile that they describe.

A command's parameter ``Annotated[Keywords, GROUP]`` receives the values of the group's flags, as
the Python functions take them.
"""

import functools
import inspect
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from kemeny import instances, options
from kemeny.cli.display import require_writable, say
from kemeny.instances.manifest import registry, similar
from kemeny.io.reader import completed, read, read_each
from kemeny.options import WEIGHTING, Keywords, Option
from kemeny.printing import SUFFIXES
from kemeny.problem.defaults import MEANINGS, UnclearOmissions, question, unranked_rule
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import as_weights
from kemeny.utils.names import item_names
from kemeny.utils.spelling import flag_of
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

_MAY_NAME_FILES = ("judge_weights", "weights", "penalties", "item_groups", "proportional")


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer reads it: each group of options is replaced by its flags."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, list[str]] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        match get_args(parameter.annotation):
            case (_, dict(options)):
                groups[name] = [key for key, option in options.items() if option.flag_type]
                parameters += [_flag(key, options[key]) for key in groups[name]]
            case _:
                parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def flat(**given: Any) -> None:
        for name, members in groups.items():
            given[name] = _keywords({member: given.pop(member) for member in members})
        command(**given)

    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat


def _flag(name: str, option: Option) -> inspect.Parameter:
    flag = typer.Option(
        option.flag or flag_of(name),
        help=option.help,
        metavar=option.metavar,
        rich_help_panel=option.topic,
    )
    # A flag that is left out must not overrule the weights that an instance brings.
    unset = name in WEIGHTING or option.default == ()
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if unset else option.default,
        annotation=Annotated[option.flag_type | None, flag],
    )


def _keywords(flags: dict[str, Any]) -> Keywords:
    given = {name: value for name, value in flags.items() if value is not None}
    if "item_groups" not in given and given.keys() & {"within", "between"}:
        raise KemenyError("--within and --between go with --item-groups FILE.")
    if "weights" in given:
        given["weights"] = _item_weights(given["weights"])
    if "options" in given:
        given["options"] = _named_values(given["options"])
    return given


def _named_values(texts: list[str]) -> dict[str, str]:
    """``NAME=VALUE`` texts as a mapping."""
    parts = [text.partition("=") for text in texts]
    if bad := [name for name, mark, _ in parts if not mark]:
        raise KemenyError(f"--set takes NAME=VALUE, not {listing(bad)}.")
    return {name.strip().replace("-", "_"): value.strip() for name, _, value in parts}


def number_list(text: str, flag: str) -> list[float]:
    """Numbers separated by commas."""
    try:
        return [float(part) for part in text.strip(" []()").split(",")]
    except ValueError:
        raise KemenyError(
            f"{flag} takes numbers separated by commas, not {listing([text])}."
        ) from None


def _item_weights(text: str) -> Any:
    if text == "frequency" or os.path.lexists(text):
        return text
    if "=" in text:
        pairs = [part.rpartition("=") for part in text.split(",")]
        names = item_names(name.strip() for name, _, _ in pairs)
        weights = [number_list(weight, "--item-weights")[0] for _, _, weight in pairs]
        return dict(zip(names, weights, strict=True))
    if "," in text or re.fullmatch(r"[-+\d.e]+|nan|inf", text, re.IGNORECASE):
        return number_list(text, "--item-weights")
    raise KemenyError(
        "--item-weights takes numbers like 10,1,1, a file, or frequency; "
        f"there is no file {listing([text])}."
    )


def inputs(file: str, *groups: Keywords) -> list[str | Path]:
    """Every value that may name a file to read, and so must not be written over."""
    given = (group.get(name) for group in groups for name in _MAY_NAME_FILES)
    return [file, *(value for value in given if isinstance(value, str | Path))]


def load(
    file: str,
    reading: Keywords,
    settings: Keywords,
    aside: Sequence[str] = (),
    output: Path | None = None,
) -> Profile:
    """Read a command's profile, and `confirm` the settings for it.

    The columns ``aside``, and any to resample by, are not taken for items. An ``output`` that
    the answer could not be written to is refused first.
    """
    require_writable(output, inputs(file, reading, settings), *SUFFIXES)
    if settings.get("universe") is not None:
        settings.setdefault("unranked", "below")
    if (column := settings.get("resample_by")) is not None:
        aside = [*aside, column]
    profile = read_profile(file, reading, list(dict.fromkeys(aside)) or None)
    confirm(profile, settings)
    return profile


def confirm(profile: Profile, settings: Keywords) -> None:
    """Echo item weights that were given without names, and ask what an unclear omission means."""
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
    """Whether the name is an instance's and not a file's. Refuse reading options for one."""
    if file == "-" or os.path.lexists(file):
        return False
    if file not in registry():
        raise KemenyError(f"{printable(file)}: there is no such file or instance.{similar(file)}")
    if completed(reading) != completed({}):
        raise KemenyError(f"{file} is an instance, so it takes no options for reading a file.")
    return True
