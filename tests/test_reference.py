"""Every public name is documented, and docs/reference.md says what the docstrings do."""

import dataclasses
import inspect
from functools import cached_property

import pytest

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
}


def named_in(thing, *titles):
    parts = reference.sections(thing)[1]
    entries = [name for title in titles for name, _ in parts.get(title, ())]
    return {name.strip("* ") for entry in entries for name in entry.split(",")}


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - CLASSES.keys() | METHODS.keys()))
def test_a_function_documents_its_parameters_result_and_errors(name):
    function = (PUBLIC | METHODS)[name]
    signature, (opening, parts) = inspect.signature(function), reference.sections(function)
    parameters = signature.parameters.keys() - {"self"}
    assert opening
    assert parameters <= named_in(function, "Parameters")
    # The one sentence of a method without parameters says what it returns.
    if parameters and signature.return_annotation is not None:
        assert "Returns" in parts
    # A figure is drawn from a finished result, so it has no input to refuse.
    if name in PUBLIC and not name.startswith("kemeny.plot."):
        assert "Raises" in parts


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_documents_its_attributes(name):
    kind = CLASSES[name]
    assert reference.sections(kind)[0]
    if dataclasses.is_dataclass(kind):
        documented = set().union(*(named_in(b, "Attributes", "Parameters") for b in kind.__mro__))
        assert {f.name for f in dataclasses.fields(kind) if f.name[0] != "_"} <= documented


def test_the_page_is_up_to_date():
    assert reference.PAGE.read_text("utf-8") == reference.page(), reference.__doc__
