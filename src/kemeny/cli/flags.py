"""Turn groups of options into flags, so that a command takes a whole group as one parameter.

A command's parameter ``Annotated[Keywords, GROUP]`` receives the values of the group's flags, as
the Python functions take them.
"""

import functools
import inspect
import os
import re
from collections.abc import Callable
from typing import Annotated, Any, get_args

import typer

from kemeny.options import WEIGHTING, Keywords, Option
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import item_names
from kemeny.utils.spelling import flag_of
from kemeny.utils.text import listing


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
