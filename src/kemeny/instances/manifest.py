"""The manifest: what each instance is, and what is known about it."""

import difflib
import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from kemeny.support.errors import KemenyError
from kemeny.support.files import write_bytes
from kemeny.support.text import listing

FORMAT = 1
_HERE = Path(__file__).parent
# A wheel carries the folder inside the package; a checkout has it at its root.
FOLDER = _HERE / "bundled" if (_HERE / "bundled").is_dir() else _HERE.parents[2] / "instances"
MANIFEST = FOLDER / "manifest.json"


@dataclass(frozen=True)
class Entry:
    """One instance.

    Attributes
    ----------
    file, url, sha256
        Its path within the bundled folder or ``KEMENY_DATA``, its address unless it is bundled,
        and its checksum.
    kind
        Which of ``ties``, ``incomplete``, ``weighted`` and ``pairwise`` describe its data.
    options
        The keywords of `kemeny.solve` that define its problem.
    distance, lower_bound, ranks
        The best that this package has found and proved, and a ranking that attains the distance.
    literature
        A better published ``distance`` with its ``citation``, if there is one.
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
    ranks: list[int | None]
    literature: dict[str, Any] | None = None

    @property
    def bundled(self) -> bool:
        """Whether it ships with the package."""
        return self.url is None

    @property
    def best_known(self) -> float:
        """The better of this package's distance and the literature's."""
        return min(self.distance, self.literature["distance"]) if self.literature else self.distance

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"bundled": self.bundled, "best_known": self.best_known}


def read_manifest(path: Path) -> list[Entry]:
    content = json.loads(path.read_text(encoding="utf-8"))
    return [Entry(**fields) for fields in content["instances"]]


def write_manifest(path: Path, listed: list[Entry]) -> None:
    """Write one field a line, so that a change to an entry is a small difference."""
    blocks = (
        ",\n".join(
            f'    "{key}": {json.dumps(value, ensure_ascii=False)}'
            for key, value in asdict(one).items()
        )
        for one in listed
    )
    body = ",\n".join(f"  {{\n{block}\n  }}" for block in blocks)
    write_bytes(path, f'{{"format": {FORMAT}, "instances": [\n{body}\n]}}\n'.encode())
    registry.cache_clear()


@cache
def registry() -> dict[str, Entry]:
    return {one.name: one for one in read_manifest(MANIFEST)}


def suites() -> list[str]:
    """The names by which several instances can be asked for."""
    return sorted({"all", *(tag for one in registry().values() for tag in (*one.tags, *one.kind))})


def entries(*tags: str) -> list[Entry]:
    """The instances that have all these tags or kinds.

    >>> all(one.bundled for one in entries("small"))
    True
    """
    if unknown := [tag for tag in tags if tag not in suites()]:
        raise KemenyError(f"Unknown suite {listing(unknown)}. The suites: {', '.join(suites())}.")
    return [one for one in registry().values() if set(tags) <= {"all", *one.tags, *one.kind}]


def entry(name: str) -> Entry:
    """The instance of this name."""
    if name not in registry():
        raise KemenyError(f"There is no instance {listing([name])}.{similar(name)}")
    return registry()[name]


def similar(name: str) -> str:
    """A sentence with the names that may have been meant."""
    close = difflib.get_close_matches(name[:100], list(registry()), cutoff=0.7)
    return f" Did you mean {listing(close)}?" if close else " `kemeny instances` lists them."
