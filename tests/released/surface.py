"""Describe the public surface: names, parameters, flags and JSON keys.

``python -m tests.released.surface > tests/released/COMMIT.json`` records a release.
"""

import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import tempfile
import typing
from pathlib import Path

import typer.main

from kemeny.cli.app import application, run

MODULES = ["kemeny"] + [
    f"kemeny.{name}"
    for name in ("measures", "generate", "analysis", "instances", "plot", "report", "solvers")
]
SURVEY = str(Path(__file__).parents[2] / "instances/generated/survey.csv")
JSON_COMMANDS = {
    "solve": ["solve", "example"],
    "solve --all": ["solve", "example", "--all"],
    "solve --group-by": ["solve", SURVEY, "--group-by", "Age", "--permutations", "9"],
    "score": ["score", "example", "--ranking", "Python > Julia > R > Rust > C++ > MATLAB"],
    "bootstrap": ["bootstrap", "example", "--samples", "20"],
    "cluster": ["cluster", "example", "--clusters", "2"],
    "agreement": ["agreement", "example"],
    "report": ["report", "example", "--samples", "20", "--output", "report.html"],
    "distance": ["distance", "example"],
    "methods": ["methods"],
    "instances": ["instances", "example"],
}


def parameters(function):
    """The names that may be given by position, and each name's default; "*" for any keyword."""
    positional, defaults = [], {}
    for name, one in inspect.signature(function).parameters.items():
        if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD, one.VAR_POSITIONAL):
            positional.append(name)
        if one.kind is not one.VAR_KEYWORD:
            plain = isinstance(one.default, str | int | float | tuple | None)
            required = one.default is one.empty
            defaults[name] = "required" if required else repr(one.default) if plain else "other"
    return {"positional": positional, "defaults": defaults}


def callables():
    """Each public function, class and method, by its full name."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isfunction(value) or dataclasses.is_dataclass(value):
                found[f"{module.__name__}.{name}"] = parameters(value)
            for member in dir(value) if dataclasses.is_dataclass(value) else ():
                method = getattr(value, member)
                if member[0] != "_" and (inspect.isfunction(method) or inspect.ismethod(method)):
                    found[f"{module.__name__}.{name}.{member}"] = parameters(method)
    return found


def names():
    """Each public name, and each public attribute of a class."""
    found = set()
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value = getattr(module, name)
            found.add(f"{module.__name__}.{name}")
            if dataclasses.is_dataclass(value):
                members = [*dir(value), *(field.name for field in dataclasses.fields(value))]
                found.update(f"{module.__name__}.{name}.{m}" for m in members if m[0] != "_")
    return sorted(found)


def flags():
    """For each command, its flags, and each flag's choices."""

    def choices(kind):
        parts = typing.get_args(kind)
        if typing.get_origin(kind) is typing.Literal:
            return list(parts)
        return [choice for part in parts for choice in choices(part)]

    return {
        name: {
            flag: choices(inspect.signature(command.callback).parameters[one.name].annotation)
            for one in command.params
            for flag in (*one.opts, *one.secondary_opts)
            if flag.startswith("--")
        }
        for name, command in typer.main.get_command(application()).commands.items()
    }


def json_keys(arguments):
    """The keys that a command prints, with those of the objects in its lists."""

    def keys(value, prefix):
        for entry in value if isinstance(value, list) else ():
            yield from keys(entry, prefix)
        for key, entry in value.items() if isinstance(value, dict) else ():
            yield prefix + key
            yield from keys(entry, f"{prefix}{key}.")

    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()) as printed,
    ):
        assert run([*arguments, "--json"]) == 0
    return sorted(set(keys(json.loads(printed.getvalue()), "")))


if __name__ == "__main__":
    surface = {"names": names(), "callables": callables(), "flags": flags()}
    surface["json"] = {name: json_keys(command) for name, command in JSON_COMMANDS.items()}
    sections = (
        f'"{title}": {{\n'
        + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in part.items())
        + "\n}"
        if isinstance(part, dict)
        else f'"{title}": {json.dumps(part, indent=2)}'
        for title, part in surface.items()
    )
    print("{\n" + ",\n".join(sections) + "\n}")
