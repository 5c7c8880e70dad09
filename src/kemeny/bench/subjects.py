"""The instances of a benchmark: from the registry, from files, or from memory."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from kemeny.defaults import definition
from kemeny.instances import Entry, load
from kemeny.instances.manifest import named, registry, similar, suites
from kemeny.io.objects import as_profile
from kemeny.profile import Profile
from kemeny.utils.arrays import blocks
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import printable
from kemeny.weights import SOURCES, pair_penalties


@dataclass(frozen=True)
class Subject:
    """An instance to run on.

    Attributes
    ----------
    source
        One of the registry is loaded only while it is run, since a suite may not fit in memory.
    definition, digest
        The keywords that define its problem, and a digest of them with the data.
    strict
        Whether a strict order can be optimal for sure.
    known
        The entry, if the registry's distance and bound are those of this problem.
    """

    name: str
    source: Entry | Profile
    definition: dict[str, Any]
    digest: str
    items: int
    strict: bool
    known: Entry | None

    def profile(self) -> Profile:
        return load(self.source) if isinstance(self.source, Entry) else self.source


def find_subjects(
    instances: Any, given: Mapping[str, Any], read: Callable[[str], Profile] = as_profile
) -> list[Subject]:
    """The instances that the user named, each once, under the ``given`` keywords of a solve."""
    sources: dict[str, Entry | Profile] = {}
    for name, source in _sources(instances, read):
        first = sources.setdefault(printable(name).strip(), source)
        if isinstance(first, Entry) != isinstance(source, Entry):
            raise KemenyError(f"Two instances are named {printable(name)}.")
    if not sources:
        raise KemenyError("Name at least one instance. `kemeny instances` lists them.")
    return [_subject(name, source, given) for name, source in sources.items()]


def _sources(
    instances: Any, read: Callable[[str], Profile]
) -> Iterator[tuple[str, Entry | Profile]]:
    if isinstance(instances, Mapping):
        for name, data in instances.items():
            yield str(name), data if isinstance(data, Entry) else as_profile(data)
        return
    several = isinstance(instances, Iterable) and not isinstance(instances, str)
    for at, one in enumerate(instances if several else [instances], 1):
        if isinstance(one, Entry):
            yield one.name, one
        elif isinstance(one, Profile):
            yield f"profile-{at}", one
        elif not isinstance(one, str | os.PathLike):
            raise KemenyError(
                "Instances are suites, names, entries, paths or profiles. For other data, "
                "give a mapping from a name to the data."
            )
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


def _subject(name: str, source: Entry | Profile, given: Mapping[str, Any]) -> Subject:
    profile = load(source) if isinstance(source, Entry) else source
    defined = definition(profile, given)
    reweighted = any(given.get(key) is not None for key in SOURCES)
    unchanged = not reweighted and defined == definition(profile, {})
    known = source if isinstance(source, Entry) and unchanged else None
    # In pairwise data a tie costs the mean of its two orders, so it never gains anything.
    strict = not defined["ties"] or profile.wins is not None
    digest = _digest(profile, defined)
    return Subject(name, source, defined, digest, len(profile.items), strict, known)


def _digest(profile: Profile, defined: Mapping[str, Any]) -> str:
    """Changes when the data, or an option that defines the problem, does."""
    weighting = dict(defined)
    digest = hashlib.sha256(f"{weighting.pop('ties')} {weighting.pop('unranked')}".encode())
    penalties = pair_penalties(profile, **weighting)
    weighted = [] if penalties.matrix is None else [penalties.kept, penalties.dense()]
    for array in (profile.levels, profile.votes, profile.wins, *weighted):
        if array is not None:
            kind = "<i2" if array is profile.levels else "<f8"
            for rows in blocks(len(array), array[:1].size):
                digest.update(np.ascontiguousarray(array[rows], kind).data)
    return digest.hexdigest()[:12]


def suite_of(name: str) -> str:
    """The class that an instance is summed up in: its narrowest suite, or its file's folder."""
    if name not in registry():
        return PurePath(name).parent.name or "own"
    tags = registry()[name].tags
    return next((tag for tag in reversed(tags) if tag not in ("small", "hard")), tags[0])
