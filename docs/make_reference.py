"""Write docs/reference.md from the docstrings: ``uv run python -m docs.make_reference``."""

import dataclasses
import importlib
import inspect
import re
from functools import cached_property
from pathlib import Path

from kemeny.options import SOLVING
from kemeny.printing import Printable

PAGE = Path(__file__).with_name("reference.md")
MODULES = ["kemeny"] + [
    f"kemeny.{name}"
    for name in "analysis report plot measures generate instances bench solvers".split()  # noqa: SIM905
]
# Classes that users get back from a public function, and do not import.
RETURNED = {"kemeny": ["kemeny.certificate.verifying.Verification"]}
# The members of a Result, by what a reader looks for. The page fails to build if one is left out.
RESULT_TOPICS = {
    "What most people need": "order ranking distance status to_frame write",
    "The ranking": "items ranks places provisional unplaced unconnected feedback_arcs",
    "The proof": "lower_bound objective_value gap excess tolerance unique",
    "The fit": "followed tau ranked_by little_evidence delta h",
    "What was solved": "profile judges unranked ties",
    "The price of constraints": "constraint_cost unconstrained_distance moved",
    "The search": "method seconds fallback best_rankings history statistics",
    "Other output": "to_text summary sections table to_dict",
}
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
        if (name, title) == ("solve", "Parameters"):
            lines += by_topic(entries, lambda key: getattr(SOLVING.get(key), "topic", "The data"))
            continue
        lines += [f"**{title}**", "", *(bullet(*one) for one in entries if one not in repeated)]
        if repeated:
            names = ", ".join(f"`{name}`" for name, _ in repeated)
            lines.append(f"- {names}: as in [`solve`](#solve).")
        lines.append("")
    return lines


def bullet(name, text):
    return f"- `{name}`: {text}".rstrip(": ")


def by_topic(entries, topic_of):
    """Entries of (name, text) under the headings of their topics, in order of first appearance."""
    topics = {}
    for name, text in entries:
        topics.setdefault(topic_of(name), []).append(bullet(name, text))
    return [line for topic, own in topics.items() for line in (f"**{topic}**", "", *own, "")]


def is_printing(kind, name):
    """Whether a method is one that every printable result has, with the same meaning."""
    return issubclass(kind, Printable) and name in ("sections", "to_frame", "to_text", "write")


def summary(member):
    return " ".join(sections(member)[0].split())


def result_entry(result):
    """The Markdown of `Result`: every member, its base classes' too, under its topic."""
    texts = {name: summary(member) for name, member in members_of(result).items()}
    for kind in result.__mro__:
        texts |= dict(sections(kind)[1].get("Attributes", ()))
    topic_of = {name: topic for topic, names in RESULT_TOPICS.items() for name in names.split()}
    assert texts.keys() == topic_of.keys(), texts.keys() ^ topic_of.keys()
    opening = f"{summary(result)} Its methods are [those of `Score`](#score-1)."
    return [
        "### Result",
        "",
        opening,
        "",
        *by_topic(((n, texts[n]) for n in topic_of), topic_of.get),
    ]


def page():
    """The whole page."""
    lines, modules = [INTRODUCTION], dict(public())
    options = sections(modules["kemeny"]["solve"])[1]["Parameters"][1:]
    lines += [f"- [`{module}`](#{module.replace('.', '')})" for module in modules] + [""]
    for module, members in modules.items():
        lines += [f"## {module}", ""]
        for name in sorted(members, key=lambda name: (name[0].isupper(), name != "solve", name)):
            thing = members[name]
            if name == "Result":
                lines += result_entry(thing)
                continue
            lines += entry(3, name, thing, [] if name == "solve" else options)
            own = members_of(thing) if inspect.isclass(thing) else {}
            properties = {key: value for key, value in own.items() if not inspect.isroutine(value)}
            properties |= {k: v for k, v in own.items() if isinstance(v, cached_property)}
            if properties:
                lines += ["**Properties**", ""]
                lines += [bullet(key, summary(value)) for key, value in properties.items()]
                lines.append("")
            methods = sorted(own.keys() - properties.keys())
            shared = [key for key in methods if name != "Score" and is_printing(thing, key)]
            if shared:
                names = ", ".join(f"`{key}`" for key in shared)
                lines += [f"It prints and writes as a [`Score`](#score-1) does: {names}.", ""]
            for member in (key for key in methods if key not in shared):
                lines += entry(4, f"{name}.{member}", own[member], options)
    return "\n".join(lines).replace("``", "`")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
