"""Every public name is documented, and docs/reference.md says what the docstrings do."""

import dataclasses
import inspect
from functools import cached_property

from docs import make_reference as reference

PUBLIC = {
    f"{module}.{name}": thing
    for module, members in reference.public()
    for name, thing in members.items()
}
CLASSES = {name: thing for name, thing in PUBLIC.items() if inspect.isclass(thing)}
METHODS = {
    f"{name}.{member}": value
    for name, kind in CLASSES.items()
    for member, value in reference.members_of(kind).items()
    if inspect.isroutine(value) and not isinstance(value, cached_property)
    if kind.__name__ == "Score" or not reference.is_printing(kind, member)
}


def named_in(thing, *titles):
    parts = reference.sections(thing)[1]
    entries = [name for title in titles for name, _ in parts.get(title, ())]
    return {name.strip("* ") for entry in entries for name in entry.split(",")}


def lacks(name, thing):
    """The parts that a public function's or class's docstring should have, and has not."""
    opening, parts = reference.sections(thing)
    missing = set() if opening else {"a summary"}
    if dataclasses.is_dataclass(thing):
        documented = set().union(*(named_in(b, "Attributes", "Parameters") for b in thing.__mro__))
        missing |= {f.name for f in dataclasses.fields(thing) if f.name[0] != "_"} - documented
    if inspect.isclass(thing):
        return missing
    signature = inspect.signature(thing)
    parameters = signature.parameters.keys() - {"self"}
    missing |= parameters - named_in(thing, "Parameters")
    # The one sentence of a method without parameters says what it returns.
    if parameters and signature.return_annotation is not None:
        missing |= {"Returns"} - parts.keys()
    # A figure is drawn from a finished result, so it has no input to refuse.
    if name in PUBLIC and not name.startswith("kemeny.plot."):
        missing |= {"Raises"} - parts.keys()
    return missing


def test_every_public_name_is_documented():
    lacking = {name: lacks(name, thing) for name, thing in (PUBLIC | METHODS).items()}
    assert {name: parts for name, parts in lacking.items() if parts} == {}


def test_the_page_is_up_to_date():
    assert reference.PAGE.read_text("utf-8") == reference.page(), reference.__doc__
