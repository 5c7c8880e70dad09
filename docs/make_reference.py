"""Write docs/reference.md from the docstrings: ``uv run python -m docs.make_reference``."""

import dataclasses
import importlib
import inspect
import re
from functools import cached_property
from pathlib import Path

PAGE = Path(__file__).with_name("reference.md")
MODULES = ["kemeny"] + [
    f"kemeny.{name}"
    for name in "analysis report plot measures generate instances bench solvers".split()  # noqa: SIM905
]
# Classes that users get back from a public function, and do not import.
RETURNED = {"kemeny": ["kemeny.certificate.verifying.Verification"]}
INTRODUCTION = """# Reference

Every public function and class, from its docstring. This page is generated: change the docstring,
and run `uv run python -m docs.make_reference`.
"""


def public():
    """Each public module's name, and its functions and classes by name."""
    for name in MODULES:
        module = importlib.import_module(name)
        members = {member: getattr(module, member) for member in module.__all__}
        for path in RETURNED.get(name, ()):
            home, _, member = path.rpartition(".")
            members[member] = getattr(importlib.import_module(home), member)
        yield name, {key: value for key, value in members.items() if callable(value)}


def members_of(kind):
    """A class's public methods and properties, with those of our own base classes."""
    found = {}
    for base in reversed(kind.__mro__):
        for name, value in vars(base).items() if base.__module__.startswith("kemeny") else ():
            described = isinstance(value, property | cached_property | classmethod)
            is_field = name in getattr(kind, "__dataclass_fields__", ())
            if name[0] != "_" and not is_field and (described or inspect.isfunction(value)):
                found[name] = getattr(kind, name)
    return found


def sections(thing):
    """A NumPy-style docstring: its opening text, and each section's entries as (name, text)."""
    opening, *rest = re.split(r"(?m)^(\w+)\n-{3,}\n", inspect.getdoc(thing) or "")
    parts = {
        title: [
            (name, " ".join(text.split()))
            for name, text in re.findall(r"(?m)^(\S.*)\n?((?: {4}.*\n?)*)", body)
        ]
        for title, body in zip(rest[::2], rest[1::2], strict=True)
        if title != "Examples"
    }
    return opening.partition(">>>")[0].strip(), parts


def signature(function):
    """A function's parameters, without their types."""
    parameters = [
        one.replace(annotation=one.empty)
        for one in inspect.signature(function).parameters.values()
        if one.name != "self"
    ]
    return str(inspect.Signature(parameters))


def entry(level, name, thing, described):
    """The Markdown of one function or class. ``described`` has the options already explained."""
    opening, parts = sections(thing)
    lines = [f"{'#' * level} {name}", ""]
    built_by_users = inspect.isclass(thing) and "Parameters" in parts
    if inspect.isroutine(thing) or (built_by_users and not dataclasses.is_dataclass(thing)):
        lines += [f"`{name}{signature(thing)}`", ""]
    lines += [opening, ""]
    for title, entries in parts.items():
        # The many options of `solve` are explained where they first occur.
        repeated = [one for one in entries if title == "Parameters" and one in described]
        repeated = repeated if len(repeated) > 5 else []
        lines += [f"**{title}**", ""]
        lines += [f"- `{one[0]}`: {one[1]}".rstrip(": ") for one in entries if one not in repeated]
        if repeated:
            names = ", ".join(f"`{name}`" for name, _ in repeated)
            lines.append(f"- {names}: as in [`solve`](#solve).")
        lines.append("")
    return lines


def page():
    """The whole page."""
    lines, modules = [INTRODUCTION], dict(public())
    options = sections(modules["kemeny"]["solve"])[1]["Parameters"][1:]
    lines += [f"- [`{module}`](#{module.replace('.', '')})" for module in modules] + [""]
    for module, members in modules.items():
        lines += [f"## {module}", ""]
        for name in sorted(members, key=lambda name: (name[0].isupper(), name != "solve", name)):
            thing = members[name]
            lines += entry(3, name, thing, [] if name == "solve" else options)
            own = members_of(thing) if inspect.isclass(thing) else {}
            properties = {key: value for key, value in own.items() if not inspect.isroutine(value)}
            properties |= {k: v for k, v in own.items() if isinstance(v, cached_property)}
            if properties:
                lines += ["**Properties**", ""]
                summaries = {key: sections(value)[0].split() for key, value in properties.items()}
                lines += [f"- `{key}`: {' '.join(words)}" for key, words in summaries.items()]
                lines.append("")
            for member in sorted(own.keys() - properties.keys()):
                lines += entry(4, f"{name}.{member}", own[member], options)
    return "\n".join(lines).replace("``", "`")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
