"""A method's own parameters: typed dataclasses, which may also be given by name."""

import dataclasses
import typing
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from kemeny.problem.run import MethodOptions
from kemeny.utils.errors import KemenyError

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def option(default: Any, least: float = 0, most: float = 10**9) -> Any:
    """A dataclass field with a range."""
    return dataclasses.field(default=default, metadata={"range": (least, most)})


def resolve_options(method: str, kind: Any, given: Any) -> Any:
    """An instance of a method's options class, checked, from an instance, a mapping or None.

    A field ``param`` is a mapping, whose entries may also be given as ``param.NAME``.
    """
    fields = {} if kind is None else {field.name: field for field in dataclasses.fields(kind)}
    values: dict[str, Any] = {}
    for name, value in MethodOptions(given or None).items():
        group, dot, own_name = str(name).partition(".")
        if group == "param" and group in fields and (dot or isinstance(value, Mapping)):
            values[group] = {**values.get(group, {}), **({own_name: value} if dot else value)}
            continue
        if name not in fields or name == "param":
            names = ", ".join("param.NAME" if field == "param" else field for field in fields)
            known = f"Its options are: {names}." if fields else "It has none."
            raise KemenyError(f"The method {method} has no option {name!r}. {known}")
        values[name] = _typed(name, value, typing.get_type_hints(kind)[name])
        least, most = fields[name].metadata.get("range", (False, True))
        if not least <= values[name] <= most:
            raise KemenyError(f"The option {name} must be from {least} to {most:,}, not {value}.")
    return None if kind is None else kind(**values)


def _typed(name: str, value: Any, kind: type) -> Any:
    try:
        if kind is bool:
            return _TRUTH[str(value).lower()]
        if isinstance(value, (str, Integral if kind is int else Real)):
            return kind(value)
    except (KeyError, ValueError):
        pass
    wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
    raise KemenyError(f"The option {name} must be {wanted}, not {value!r}.")
