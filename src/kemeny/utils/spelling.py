"""Name an option in a message the way that its reader would type it: as a flag or as a keyword."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from kemeny.utils.text import printable

# The flags that are not their keyword with dashes. Declaring such an option adds it.
IRREGULAR_FLAGS: dict[str, str] = {}

_on_command_line = ContextVar("on_command_line", default=False)


@contextmanager
def as_flags() -> Iterator[None]:
    """Within this block, messages are for someone at the command line."""
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)


def spell(*names: str, **values: Any) -> str:
    """Options by name alone, or with values, ready to be pasted into a call or a command.

    >>> spell("time_limit"), spell(layout="matches", header=False)
    ('time_limit=', 'layout="matches", header=False')
    >>> with as_flags():
    ...     spell("time_limit"), spell(layout="matches", header=False, missing=["n/a", "no idea"])
    ('--time-limit', '--layout matches --no-header --missing n/a --missing "no idea"')
    """
    if _on_command_line.get():
        parts = [*map(flag_of, names), *(_as_flag(name, value) for name, value in values.items())]
        return printable(" ".join(parts))
    parts = [*(f"{name}=" for name in names), *(f"{k}={_as_python(v)}" for k, v in values.items())]
    return printable(", ".join(parts))


def flag_of(name: str) -> str:
    """The flag of a keyword."""
    return IRREGULAR_FLAGS.get(name) or f"--{name.replace('_', '-')}"


def _as_flag(name: str, value: Any) -> str:
    flag = flag_of(name)
    if isinstance(value, bool):
        return flag if value else f"--no-{flag[2:]}"
    if isinstance(value, dict):
        value = [f"{key}={str(entry).lower()}" for key, entry in value.items()]
    if isinstance(value, list | tuple):
        return " ".join(_as_flag(name, entry) for entry in value)
    text = str(value)
    if shlex.quote(text) == text:
        return f"{flag} {text}"
    # Double quotes work in the shells of Windows too.
    return f"{flag} " + (shlex.quote(text) if re.search(r'["$`\\!]', text) else f'"{text}"')


def _as_python(value: Any) -> str:
    plain = isinstance(value, str) and not re.search(r'["\\]', value)
    return f'"{value}"' if plain else repr(value)
