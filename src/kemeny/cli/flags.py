"""Turn declared options into flags, so that a command takes a whole group as one parameter."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, ClassVar

import typer

from kemeny.utils.options import declared
from kemeny.utils.spelling import flag_of


class Flags:
    """The flags of some declared options, and in ``given`` the values that are not None.

    A subclass names the TypedDicts that declare them, and may narrow them down.
    """

    groups: ClassVar[tuple[type, ...]]
    only: ClassVar[tuple[str, ...]] = ()
    without: ClassVar[tuple[str, ...]] = ()
    defaults: ClassVar[dict[str, Any]] = {}
    panel: ClassVar[str | None] = None

    def __init__(self, **given: Any) -> None:
        self.given = {name: value for name, value in given.items() if value is not None}

    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        """The options as Typer reads them from a signature."""
        options = {name: one for group in cls.groups for name, one in declared(group).items()}
        parameters = []
        for name, (kind, option) in options.items():
            if option.flag is None or name in cls.without or (cls.only and name not in cls.only):
                continue
            spelling = option.flag or flag_of(name)
            flag = typer.Option(
                spelling, help=option.help, metavar=option.metavar, rich_help_panel=cls.panel
            )
            default = cls.defaults.get(name, option.default)
            parameters.append(
                inspect.Parameter(
                    name,
                    inspect.Parameter.KEYWORD_ONLY,
                    default=None if default == () else default,
                    annotation=Annotated[(option.flag_type or kind) | None, flag],
                )
            )
        return parameters


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with each parameter that is a `Flags` replaced by its flags."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(command).parameters.items():
        kind = parameter.annotation
        if isinstance(kind, type) and issubclass(kind, Flags):
            members = kind.parameters()
        elif isinstance(kind, type) and dataclasses.is_dataclass(kind):
            members = list(inspect.signature(kind).parameters.values())
        else:
            parameters.append(parameter)
            continue
        groups[name] = kind, [member.name for member in members]
        parameters += members

    @functools.wraps(command)
    def flat(**given: Any) -> None:
        grouped = {
            name: kind(**{member: given.pop(member) for member in members})
            for name, (kind, members) in groups.items()
        }
        command(**given, **grouped)

    named = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
    flat.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in named}
    return flat
