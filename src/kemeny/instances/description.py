"""What an instance is, and what is known about it."""

from dataclasses import asdict, dataclass
from typing import Any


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
        """The entry as plain data.

        Returns
        -------
        dict
            Its attributes, with ``bundled``, ``best_known`` and ``proved``.
        """
        derived = {"bundled": self.bundled, "best_known": self.best_known, "proved": self.proved}
        return asdict(self) | derived
