"""The methods of a benchmark: the package's, a user's functions, and programs."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kemeny.bench.plugins import Function, Plugin, find_plugin, pack_function
from kemeny.bench.programs import Program, find_program
from kemeny.problem.parameters import resolve_options
from kemeny.solvers.table import METHODS, find_method
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing, printable

_WITH_SETTINGS = re.compile(r"([^\[\]]+?)\s*(?:\[([^\[\]]*)\])?")
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^\[\]]*\])")


@dataclass(frozen=True)
class Contender:
    """A method with its options. ``name`` is what the user typed."""

    name: str
    method: str | Plugin | Function | Program
    options: dict[str, Any]

    @property
    def described(self) -> str:
        """The file's ``options`` column: all that sets this method apart from its namesakes."""
        if isinstance(self.method, Program):
            return printable(self.method.command)
        return printable(" ".join(f"{key}={value}" for key, value in sorted(self.options.items())))


def find_contenders(methods: Any, programs: Any, shared: Mapping[str, Any]) -> list[Contender]:
    """The methods and programs. Each method gets those of the shared options that it has."""
    if methods is None:
        methods = () if programs else "auto"
    chosen: dict[str, Contender] = {}
    for one in (
        *(_method(name, method, shared) for name, method in _named_methods(methods)),
        *(Contender(name, find_program(name, line), {}) for name, line in _commands(programs)),
    ):
        if chosen.setdefault(one.name, one) != one:
            raise KemenyError(
                f"Two methods are named {listing([one.name])}. Name each its own way."
            )
    if not chosen:
        raise KemenyError("Name at least one method. `kemeny methods` lists them.")
    if unused := shared.keys() - {key for one in chosen.values() for key in one.options}:
        raise KemenyError(
            f"None of these methods has the option {listing(sorted(unused))}. "
            "`kemeny methods` lists their options."
        )
    return list(chosen.values())


def _named_methods(methods: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(methods, Mapping):
        yield from ((str(name), method) for name, method in methods.items())
        return
    several = isinstance(methods, Iterable) and not isinstance(methods, str)
    for given in methods if several else [methods]:
        if not isinstance(given, str):
            yield getattr(given, "__name__", "custom"), given
            continue
        for text in filter(None, map(str.strip, _COMMA_OUTSIDE_BRACKETS.split(given))):
            yield from ((name, name) for name in (METHODS if text == "all" else [text]))


def _method(name: str, method: Any, shared: Mapping[str, Any]) -> Contender:
    name = printable(name.strip())
    if callable(method):
        return Contender(name, pack_function(name, method), dict(shared))
    base, own = split_settings(str(method))
    if ":" in base:
        return Contender(name, find_plugin(base), {**shared, **own})
    kind = find_method(base)[1].options
    known = [] if kind is None else [field.name for field in dataclasses.fields(kind)]
    options = {key: value for key, value in shared.items() if key.partition(".")[0] in known} | own
    resolve_options(base, kind, options)
    return Contender(name, base, options)


def split_settings(text: str) -> tuple[str, dict[str, str]]:
    """A method's name, and the settings in brackets after it.

    >>> split_settings("aco-acs[alpha=1 rho=0.1]")
    ('aco-acs', {'alpha': '1', 'rho': '0.1'})
    """
    match = _WITH_SETTINGS.fullmatch(text.strip())
    inside = re.sub(r"\s*=\s*", "=", match[2] or "") if match else ""
    parts = [part.partition("=") for part in re.findall(r"[^\s,]+", inside)]
    if not match or not all(key and value for key, _, value in parts):
        raise KemenyError(
            f"Cannot read the method {listing([text])}. Settings go in brackets, with the whole "
            'in quotes: "aco-acs[alpha=1 rho=0.1]".'
        )
    # What follows a dot is a solver's own name for its parameter.
    settings = {key if "." in key else key.replace("-", "_"): value for key, _, value in parts}
    if len(settings) < len(parts):
        raise KemenyError(f"The method {listing([text])} has a setting twice.")
    return match[1], settings


def _commands(programs: Any) -> Iterator[tuple[str, str]]:
    if isinstance(programs, Mapping):
        programs = [f"{name}={command}" for name, command in programs.items()]
    for text in [programs] if isinstance(programs, str) else programs or ():
        name, _, command = (part.strip() for part in str(text).partition("="))
        if not (name and command) or "{" in name:
            raise KemenyError(f"{spell('programs')} takes NAME=COMMAND, not {listing([text])}.")
        if name in METHODS:
            raise KemenyError(f"{name} is a method of the package. Name the program otherwise.")
        yield printable(name), command
