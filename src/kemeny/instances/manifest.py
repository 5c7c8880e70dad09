"""Look instances up, by name or by suite."""

import difflib
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from kemeny.instances.description import Entry
from kemeny.instances.storage import read_manifest
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

_HERE = Path(__file__).parent
# A wheel carries the folder inside the package; a checkout has it at its root.
FOLDER = _HERE / "bundled" if (_HERE / "bundled").is_dir() else _HERE.parents[2] / "instances"
MANIFEST = FOLDER / "manifest.json"


@cache
def registry() -> dict[str, Entry]:
    """Every name that works, with its entry."""
    listed = read_manifest(MANIFEST)
    former = [replace(one, name=one.former_name) for one in listed if one.former_name]
    return {one.name: one for one in (*listed, *former)}


def _listed() -> list[Entry]:
    return [one for one in registry().values() if not one.same_as and one.name != one.former_name]


def suites() -> list[str]:
    """The names by which several instances can be asked for."""
    return sorted({"all", *(tag for one in _listed() for tag in (*one.tags, *one.kind))})


def entries(*tags: str) -> list[Entry]:
    """List instances of the registry, each once.

    Parameters
    ----------
    *tags
        Suites or kinds, such as ``"lolib"`` or ``"ties"``. Without any, all instances are listed.

    Returns
    -------
    list of Entry
        The instances that have all these tags.

    Raises
    ------
    KemenyError
        If there is no such suite.

    Examples
    --------
    >>> all(one.bundled for one in entries("small"))
    True
    """
    require_suites(tags)
    return [one for one in _listed() if is_in(one, tags)]


def require_suites(tags: Iterable[str]) -> None:
    """Refuse a tag that no instance has."""
    if unknown := [tag for tag in tags if tag not in suites()]:
        raise KemenyError(f"Unknown suite {listing(unknown)}. The suites: {', '.join(suites())}.")


def is_in(one: Entry, tags: Iterable[str]) -> bool:
    """Whether the instance is in all these suites."""
    return set(tags) <= {"all", *one.tags, *one.kind}


def entry(name: str) -> Entry:
    """Look up one instance.

    Parameters
    ----------
    name
        Its name, in this release or an earlier one.

    Returns
    -------
    Entry
        What is known about it.

    Raises
    ------
    KemenyError
        If there is no such instance.
    """
    if name not in registry():
        raise KemenyError(f"There is no instance {listing([name])}.{similar(name)}")
    return registry()[name]


def named(name: str) -> list[Entry]:
    """The instances of a suite, or the one of this name."""
    return entries(name) if name in suites() else [entry(name)]


def similar(name: str) -> str:
    """A sentence with the names that may have been meant."""
    close = difflib.get_close_matches(name[:100], [one.name for one in _listed()], cutoff=0.7)
    return f" Did you mean {listing(close)}?" if close else " `kemeny instances` lists them."
