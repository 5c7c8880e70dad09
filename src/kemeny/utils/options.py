"""Declare an option once, for Python, the command line and the benchmark.

A group of options is a TypedDict whose fields are annotated with an `Option`. A function takes the
group as ``**keywords`` under the decorator `takes`, and kemeny.cli.flags turns it into flags.
"""

import functools
import inspect
import re
import textwrap
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from kemeny.utils.spelling import IRREGULAR_FLAGS

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Option:
    """What an option means, and how it is typed on the command line.

    Attributes
    ----------
    help
        For ``--help`` and the docstring alike.
    in_python
        What only the docstring adds, such as the objects that a value may be.
    flag
        Its spelling, if that is not its name with dashes; None if it has no flag.
    flag_type, metavar
        The type of the flag's value, if that is not the field's, and its placeholder.
    """

    help: str
    default: Any = None
    in_python: str = ""
    flag: str | None = ""
    flag_type: Any = None
    metavar: str | None = None


@functools.cache
def declared(group: type) -> dict[str, tuple[Any, Option]]:
    """Each option of a group by name, with its type."""
    fields = typing.get_type_hints(group, include_extras=True)
    options = {name: typing.get_args(annotated)[:2] for name, annotated in fields.items()}
    for name, (_, option) in options.items():
        if option.flag and option.flag.startswith("--"):
            IRREGULAR_FLAGS[name] = option.flag.partition("/")[0]
    return options


def with_defaults(group: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option of a group: as given, or else its default."""
    return {name: given.get(name, option.default) for name, (_, option) in declared(group).items()}


def given_of(group: type, given: Mapping[str, Any]) -> Any:
    """Those of the given keywords that belong to a group."""
    return {name: value for name, value in given.items() if name in declared(group)}


def takes(*groups: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function's ``**keywords`` the options of these groups, and refuse any other.

    They show in its signature, and at the end of the "Parameters" section of its docstring.
    """
    options = {name: one for group in groups for name, one in declared(group).items()}

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        own = {n: p for n, p in signature.parameters.items() if p.kind is not p.VAR_KEYWORD}
        added = {name: one for name, one in options.items() if name not in own}
        known = own.keys() | added.keys()

        @functools.wraps(function)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
            if unknown := keywords.keys() - known:
                raise TypeError(
                    f"{function.__name__}() got an unexpected keyword argument {min(unknown)!r}"
                )
            return function(*arguments, **keywords)

        parameters = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=kind
            )
            for name, (kind, option) in added.items()
        ]
        vars(checked)["__signature__"] = signature.replace(parameters=[*own.values(), *parameters])
        checked.__doc__ = _documented(inspect.getdoc(function) or "", added)
        return checked

    return decorate


def _documented(docstring: str, options: Mapping[str, tuple[Any, Option]]) -> str:
    entries = "".join(
        f"\n{name}\n"
        + textwrap.indent(textwrap.fill(f"{option.help} {option.in_python}", 92), "    ")
        for name, (_, option) in options.items()
    )
    section = re.search(r"Parameters\n-+\n.*?(?=\n\n\w+\n-+\n|\Z)", docstring, re.DOTALL)
    if section is None:
        return docstring
    return docstring[: section.end()] + entries + docstring[section.end() :]
