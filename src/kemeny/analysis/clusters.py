"""Find camps among the judges, by k-medians with a Kemeny consensus at each centre."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from kemeny.analysis.groups import side_by_side
from kemeny.analysis.study import Study, merged, prepare_for
from kemeny.api.result import Result
from kemeny.api.settings import Settings
from kemeny.api.written import Written
from kemeny.data.profile import Profile
from kemeny.measures.distances import require_judges
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError, require_whole
from kemeny.support.text import columns_text, counted, number, printable

MOST_CLUSTERS = 100
_MOST_STEPS = 50
_SILHOUETTE_ROWS = 1_000


@dataclass(frozen=True, repr=False)
class Clusters(Written):
    """A partition of the judges. The search is a heuristic: only each centre is proved.

    Attributes
    ----------
    centres
        Each cluster's consensus, the largest cluster first.
    membership
        For each row of the profile, its cluster, counting from 1.
    distance
        The sum of the centres' distances to their own judges.
    silhouettes
        The mean silhouette for each number of clusters that was tried; 0 for one cluster.
    """

    profile: Profile
    centres: list[Result]
    membership: Array
    distance: float
    silhouettes: dict[int, float]

    def to_dict(self) -> dict[str, Any]:
        return {
            "items": list(self.profile.items),
            "judges": self.profile.judges,
            "reading": self.profile.reading or str(self.profile),
            "clusters": len(self.centres),
            "centres": [centre.to_dict() for centre in self.centres],
            "labels": self.profile.judge_names(),
            "membership": self.membership.tolist(),
            "distance": self.distance,
            "silhouettes": {str(count): value for count, value in self.silhouettes.items()},
        }

    def table(self) -> list[Sequence[object]]:
        """Each judge's cluster."""
        return [
            ("judge", "cluster"),
            *zip(self.profile.judge_names(), self.membership.tolist(), strict=True),
        ]

    def __str__(self) -> str:
        count = len(self.centres)
        rows: list[list[object]] = [["item", *(f"cluster {at + 1}" for at in range(count))]]
        rows += [*side_by_side(self.centres), [""] * (count + 1)]
        rows += [[key, *(getattr(c, key) for c in self.centres)] for key in ("judges", "status")]
        rows += [["tau", *("-" if c.tau is None else f"{c.tau:.3f}" for c in self.centres)]]
        tried = ", ".join(f"{value:.3f} for {k}" for k, value in self.silhouettes.items())
        rule = "" if self.profile.complete else f" Unranked items: {self.centres[0].unranked}."
        return "\n".join(
            [
                columns_text(rows, "<" + ">" * count),
                "",
                f"{counted(count, 'cluster')}, distance {number(self.distance)}. "
                f"Silhouette: {tried}.",
                f"Read {printable(self.profile.reading or str(self.profile))}.{rule}",
            ]
        )


def cluster(
    profile: Any, clusters: int | Iterable[int], *, starts: int = 10, **settings: Unpack[Settings]
) -> Clusters:
    """Part the judges into this many clusters, or into the number with the best silhouette.

    Memory grows with the rows, not with their square: past 1,000 distinct rows the silhouette is
    taken on a sample.

    >>> cluster([["A", "B", "C"]] * 3 + [["C", "B", "A"]] * 2, 2).membership.tolist()
    [1, 1, 1, 2, 2]
    """
    starts, study = require_whole("The number of starts", starts, 1), Study.of(profile, settings)
    require_judges(study.profile)
    require_whole("The seed", study.search.get("seed", 0), 0)
    distinct, row = merged(study.profile)
    kinds = len(np.unique(distinct.levels[distinct.votes > 0], axis=0))
    wanted = []
    for count in clusters if isinstance(clusters, Iterable) else [clusters]:
        wanted.append(require_whole("The number of clusters", count, 1))
        if count > MOST_CLUSTERS:
            raise KemenyError(f"There can be at most {MOST_CLUSTERS} clusters.")
    if not (possible := sorted({count for count in wanted if count <= kinds})):
        raise KemenyError(f"Ask for 1 to {kinds} clusters: only so many rankings are distinct.")
    prepare_for(10 * starts * len(possible), distinct)

    found, silhouettes = {}, {}
    for count in possible:
        rng = np.random.default_rng([study.seed, count])
        tries = (_k_medians(study, distinct, count, rng) for _ in range(starts if count > 1 else 1))
        found[count] = min(tries, key=lambda found: sum(centre.distance for centre in found[0]))
        silhouettes[count] = _silhouette(study, distinct, found[count][1])
    centres, member = found[max(silhouettes, key=silhouettes.__getitem__)]
    order = np.argsort([-(centre.judges or 0) for centre in centres], kind="stable")
    distance = sum(centre.distance for centre in centres)
    membership = order.argsort()[member][row] + 1
    return Clusters(study.profile, [centres[at] for at in order], membership, distance, silhouettes)


def _k_medians(
    study: Study, profile: Profile, count: int, rng: np.random.Generator
) -> tuple[list[Result], Array]:
    votes, rows = profile.votes, np.arange(len(profile.levels))

    def distances(centres: Array) -> Array:
        # A centre that left items out would seem close to everybody.
        whole = np.where(centres > 0, centres, len(profile.items) + 1)
        return study.pairs(profile.levels, whole).distance

    # Each first centre is a judge, the likelier the farther from those before.
    apart = np.zeros((len(rows), 0))
    for _ in range(count):
        chances = votes * (apart.min(axis=1) ** 2 if apart.size else 1)
        chances = chances if chances.any() else votes
        judge = rng.choice(rows, p=chances / chances.sum())
        apart = np.hstack([apart, distances(profile.levels[[judge]])])

    member = apart.argmin(axis=1)
    for step in range(_MOST_STEPS):
        for empty in np.setdiff1d(np.arange(count), member[votes > 0]):
            spare = (votes > 0) & (np.bincount(member, votes > 0, count)[member] > 1)
            member[np.where(spare, apart[rows, member], -1).argmax()] = empty
        centres = [study.solve(profile.take(member == at)) for at in range(count)]
        apart = distances(np.array([[rank or 0 for rank in c.ranks] for c in centres], np.int16))
        moving = apart.min(axis=1) < apart[rows, member] * (1 - 1e-12)
        if not moving.any() or step == _MOST_STEPS - 1:
            break
        member[moving] = apart[moving].argmin(axis=1)
    return centres, member


def _silhouette(study: Study, profile: Profile, member: Array) -> float:
    """Rousseeuw's mean silhouette, each row standing for its count of judges."""
    if len(member) > _SILHOUETTE_ROWS:
        rng = np.random.default_rng(study.seed)
        counts = rng.multinomial(_SILHOUETTE_ROWS, profile.counts / profile.counts.sum())
        profile, member = replace(profile, counts=counts).take(counts > 0), member[counts > 0]
    profile, member = profile.take(profile.votes > 0), member[profile.votes > 0]
    present, member = np.unique(member, return_inverse=True)
    if len(present) < 2:
        return 0.0
    votes = (member[:, None] == np.arange(len(present))) * profile.votes[:, None]
    totals, rows = (
        study.pairs(profile.levels, profile.levels).distance @ votes,
        np.arange(len(member)),
    )
    others = votes.sum(axis=0)[member] - profile.weights
    near = totals[rows, member] / np.where(others > 0, others, 1)
    totals[rows, member] = np.inf
    far = (totals / votes.sum(axis=0)).min(axis=1)
    widest = np.maximum(near, far)
    widths = (far - near) / np.where(widest > 0, widest, 1) * (others > 0)
    return float(np.average(widths, weights=profile.votes))
