"""The manifest: what is known about each instance, its file, and look-up by name or by suite."""

import difflib
import json
from collections.abc import Iterable
from dataclasses import MISSING, asdict, dataclass, fields, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from kemeny.utils.errors import KemenyError
from kemeny.utils.files import write_bytes
from kemeny.utils.text import listing

_HERE = Path(__file__).parent
# A wheel carries the folder inside the package; a checkout has it at its root.
FOLDER = _HERE / "bundled" if (_HERE / "bundled").is_dir() else _HERE.parents[2] / "instances"
MANIFEST = FOLDER / "manifest.json"
FORMAT = 2
# Stands for the file's own name at the end of an address.
_FILE_NAME = "{file}"

Fields = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """One instance of the registry.

    Attributes
    ----------
    name, source, citation, licence
        What it is called, where its data comes from, whom to credit, and on which terms.
    file, url, sha256
        Its path within the bundled folder or ``KEMENY_DATA``, its address unless it is bundled,
        and its checksum.
    items, judges
        Its size. Pairwise data has no judges.
    kind
        Which of ``ties``, ``incomplete``, ``weighted`` and ``pairwise`` describe its data.
    tags
        The suites that it is in.
    options
        The keywords of `kemeny.solve` that define its problem.
    distance, ranks
        The best distance that this package has found, and a ranking that attains it. If ``ranks``
        is None, the distance is the literature's, or else that of a run whose ranking was not kept.
    lower_bound
        The best bound that this package has proved, or the optimum that the literature proves.
    literature
        What is published, if anything: the ``distance``, the ``value`` as the source prints it, the
        ``citation``, and ``optimal`` if the source proves it.
    archive
        If ``url`` is a zip archive: its ``sha256``, and the ``folder`` in it that has the file.
    format
        ``pace`` or ``connectome`` for those kinds of file; None if `kemeny.read` reads the file.
    former_name
        A name that it had in an earlier release, and that still works.
    same_as
        The instance that has the same costs, if there is one. Only that one is listed in suites.
    """

    name: str
    source: str
    citation: str
    licence: str
    file: str
    url: str | None
    sha256: str
    items: int
    judges: int | None
    kind: list[str]
    tags: list[str]
    options: dict[str, Any]
    distance: float
    lower_bound: float
    ranks: list[int | None] | None
    literature: dict[str, Any] | None = None
    archive: dict[str, str] | None = None
    format: str | None = None
    former_name: str | None = None
    same_as: str | None = None

    @property
    def bundled(self) -> bool:
        """Whether it ships with the package."""
        return self.url is None

    @property
    def best_known(self) -> float:
        """The better of this package's distance and the literature's."""
        return min(self.distance, self.literature["distance"]) if self.literature else self.distance

    @property
    def proved(self) -> bool:
        """Whether the best known distance is optimal, to within the rounding of decimal weights."""
        exact = isinstance(self.best_known, int)
        return self.lower_bound >= self.best_known * (1 if exact else 1 - 1e-9)

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data, with ``bundled``, ``best_known`` and ``proved``."""
        derived = {"bundled": self.bundled, "best_known": self.best_known, "proved": self.proved}
        return asdict(self) | derived


@cache
def registry() -> dict[str, Entry]:
    """The entries by name, under their former names too."""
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


def read_manifest(path: Path) -> list[Entry]:
    """The entries in a manifest."""
    content = json.loads(path.read_text(encoding="utf-8"))
    listed = []
    for group in content["sets"]:
        for own in group["instances"]:
            given = _merged(group["shared"], own)
            if given["url"]:
                given["url"] = given["url"].replace(_FILE_NAME, _file_name(given))
            listed.append(Entry(**given))
    return listed


def write_manifest(path: Path, listed: list[Entry]) -> None:
    """Write one entry a line, so that a change to an entry is a small difference."""
    blocks = []
    for _, members in groupby(listed, lambda one: (one.citation, one.literature and one.source)):
        stored = [_stored(one) for one in members]
        shared = _common(stored) if len(stored) > 1 else {}
        lines = ",\n".join(f"  {_json(_without(one, shared))}" for one in stored)
        blocks.append(f' {{"shared":{_json(shared)},"instances":[\n{lines}\n ]}}')
    body = ",\n".join(blocks)
    write_bytes(path, f'{{"format":{FORMAT},"sets":[\n{body}\n]}}\n'.encode())


def _stored(one: Entry) -> Fields:
    optional = {field.name for field in fields(Entry) if field.default is not MISSING}
    given = {k: v for k, v in asdict(one).items() if v is not None or k not in optional}
    if one.url and one.url.endswith(f"/{_file_name(given)}"):
        given["url"] = one.url.removesuffix(_file_name(given)) + _FILE_NAME
    return given


def _file_name(given: Fields) -> str:
    return str(given["file"]).rpartition("/")[2]


def _common(records: list[Fields]) -> Fields:
    """The fields that are equal in all records, also within nested ones."""
    shared = {}
    for key in records[0]:
        values = [record.get(key, MISSING) for record in records]
        if all(value == values[0] for value in values):
            shared[key] = values[0]
        elif all(isinstance(value, dict) for value in values):
            shared[key] = _common([record[key] for record in records])
    return shared


def _without(record: Fields, shared: Fields) -> Fields:
    return {
        key: _without(value, shared[key]) if key in shared else value
        for key, value in record.items()
        if shared.get(key, MISSING) != value
    }


def _merged(shared: Fields, own: Fields) -> Fields:
    nested = {key: _merged(shared[key], own[key]) for key in own.keys() & shared.keys()}
    return shared | own | nested


def _json(value: Fields) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
