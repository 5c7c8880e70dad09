"""The instances of a benchmark: from the registry, from files, or from memory."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from kemeny.definition import Definition, define
from kemeny.instances import Entry, load
from kemeny.instances.manifest import named, registry, similar, suites
from kemeny.io.reader import as_profile
from kemeny.problem.problem import Problem
from kemeny.profile import Profile
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import MAX_ITEMS, table_fits
from kemeny.utils.text import printable
from kemeny.weights import SOURCES, pair_penalties

Source = Entry | Profile


@dataclass(frozen=True)
class Instance:
    """An instance to run on.

    Attributes
    ----------
    source
        An entry of the registry is loaded only while it is run: a suite may not fit in memory.
    definition, digest
        The keywords that define its problem, and a digest of them with the data.
    known
        The entry, if the registry's distance and bound are those of this problem.
    """

    name: str
    source: Source
    definition: dict[str, Any]
    digest: str
    items: int
    pairwise: bool
    known: Entry | None

    def profile(self) -> Profile:
        return load(self.source) if isinstance(self.source, Entry) else self.source

    @property
    def strict(self) -> bool:
        """Whether some optimum is sure to have no ties. In pairwise data a tie never gains."""
        return self.pairwise or not self.definition["ties"]


def find_sources(instances: Any, read: Callable[[str], Profile]) -> dict[str, Source]:
    """The instances that the user named, each once, by name."""
    sources: dict[str, Source] = {}
    for name, source in _sources(instances, read):
        first = sources.setdefault(printable(name).strip(), source)
        if isinstance(first, Entry) != isinstance(source, Entry):
            raise KemenyError(f"Two instances are named {printable(name)}.")
    if not sources:
        raise KemenyError("Name at least one instance. `kemeny instances` lists them.")
    return sources


def _sources(instances: Any, read: Callable[[str], Profile]) -> Iterator[tuple[str, Source]]:
    if isinstance(instances, Mapping):
        for name, data in instances.items():
            yield str(name), data if isinstance(data, Entry) else _as_profile(data)
        return
    for at, one in enumerate(_each(instances), 1):
        if isinstance(one, Entry):
            yield one.name, one
        elif not isinstance(one, str | os.PathLike):
            yield f"profile-{at}", _as_profile(one)
        elif (name := os.fspath(one)) in suites() and not os.path.isfile(name):  # noqa: PTH113
            yield from ((entry.name, entry) for entry in named(name))
        elif name == "-" or os.path.lexists(name):
            plain = os.path.normpath(name)
            yield name if plain in registry() else plain, read(name)
        elif name in registry():
            yield name, registry()[name]
        else:
            raise KemenyError(
                f"{printable(name)}: there is no such file or instance.{similar(name)}"
            )


def _each(instances: Any) -> list[Any]:
    """The instances in a collection. A table, a graph or a list of rankings is one instance."""
    is_data = any(hasattr(instances, name) for name in ("shape", "edges"))
    if is_data or isinstance(instances, str) or not isinstance(instances, Iterable):
        return [instances]
    listed = list(instances)
    return [listed] if any(map(_is_order, listed)) else listed


def _is_order(one: Any) -> bool:
    if isinstance(one, str):
        return ">" in one and not os.path.lexists(one)
    return isinstance(one, list | tuple)


def _as_profile(data: Any) -> Profile:
    if isinstance(data, Problem):
        raise KemenyError(
            "A benchmark measures gaps in the distance to judges, which a Problem does not have. "
            "Give the gains of its pairs to Profile.from_pairwise."
        )
    return as_profile(data)


def defined_instance(
    name: str, source: Source, keywords: Mapping[str, Any], stored: Mapping[str, str]
) -> Instance:
    """The instance under these keywords of `solve`. ``stored`` has the digests of earlier runs.

    A benchmark never asks what an omission means. As in the literature, unranked items are ignored
    unless the keywords, the file or the registry name a rule.
    """
    if isinstance(source, Entry) and source.former_name and source.former_name in stored:
        name = source.former_name
    profile = load(source) if isinstance(source, Entry) else source
    given = {key: value for key, value in keywords.items() if value is not None}
    own = {"unranked": profile.defaults.get("unranked", "ignore")}
    defined = define(profile, own | given)
    digest = _digest(defined)
    if stored.get(name, digest) != digest:
        # Runs of formats 1 and 2 were made under these defaults.
        defined = define(profile, {"unranked": "ignore", "ties": True} | given)
        digest = _digest(defined)
    explicit = _keywords(defined)
    unchanged = not given.keys() & SOURCES and explicit == _keywords(define(profile, own))
    known = source if isinstance(source, Entry) and unchanged else None
    return Instance(name, source, explicit, digest, len(profile.items), profile.pairwise, known)


def _keywords(defined: Definition) -> dict[str, Any]:
    return {"unranked": defined.unranked, "ties": defined.ties, **defined.weighting}


def _digest(defined: Definition) -> str:
    """A hash of the data and of the options that define the problem. Stored runs hold it."""
    profile, size = defined.profile, len(defined.profile.items)
    digest = hashlib.sha256(f"{defined.ties} {defined.unranked}".encode())

    def add(arrays: Iterable[Array], kind: str = "<f8") -> None:
        for array in arrays:
            for rows in blocks(len(array), array[:1].size):
                digest.update(np.ascontiguousarray(array[rows], kind).data)

    # Sparse and dense storage hash alike, as a full table, unless that is past the limits.
    if not table_fits(len(profile.counts), size):
        add(profile.arcs if profile.pairwise else profile.entries)
    elif profile.sparse and profile.pairwise:
        add(_table(profile.arcs, size, size))
    elif (wins := profile.wins) is not None:
        add([wins])
    elif profile.sparse:
        add(_table(profile.entries, len(profile.counts), size), "<i2")
    else:
        add([profile.levels], "<i2")
    add([profile.votes])
    penalties = pair_penalties(profile, **defined.weighting)
    if penalties.values is not None:
        add([penalties.kept, penalties.dense() if size <= MAX_ITEMS else penalties.values])
    return digest.hexdigest()[:12]


def _table(cells: tuple[Array, Array, Array], height: int, width: int) -> Iterator[Array]:
    """Yield a dense table in blocks of rows, from its sparse ``cells``: rows, columns, values."""
    from scipy.sparse import csr_array

    table = csr_array((cells[2], cells[:2]), (height, width))
    return (table[rows].toarray() for rows in blocks(height, width))


def suite_of(name: str) -> str:
    """An instance's class in the tables: its narrowest suite, or its file's folder."""
    if name not in registry():
        return PurePath(name).parent.name or "own"
    tags = registry()[name].tags
    return next((tag for tag in reversed(tags) if tag not in ("small", "hard")), tags[0])
