"""Find camps among the judges, by k-medians with a Kemeny consensus at each centre."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from kemeny.analysis.camps import has_camps
from kemeny.analysis.study import (
    Budget,
    Study,
    compile_for_tallies,
    levels_of,
    merged,
    rank_cells,
    recounted,
)
from kemeny.measures.distances import relations
from kemeny.options import CLUSTERING, takes, with_defaults
from kemeny.printing import Printable, Section, Table, checked_top
from kemeny.profile import Profile
from kemeny.result import Result
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.utils.text import counted, number

MOST_CLUSTERS = 100
_MOST_STEPS = 50
_MOST_CELLS_KEPT = 10**7
_SILHOUETTE_ROWS = 1_000
# Under a budget, each solve's time limit leaves room for about this many steps of one start.
_STEPS_TO_FIT = 10

Partition = tuple[list[Result], Array]


@dataclass(frozen=True, repr=False)
class Clusters(Printable):
    """A partition of the judges. The search is a heuristic: only each centre is proved.

    Attributes
    ----------
    profile
        The judges.
    centres
        Each cluster's consensus, the largest cluster first.
    membership
        For each row of the profile, its cluster, counting from 1.
    distance
        The sum of the centres' distances to their own judges.
    silhouettes
        The mean silhouette for each number of clusters that was tried; 0 for one cluster.
    starts, skipped
        How many random starts were made, and how many more did not fit in the budget.
    camps
        Whether the judges split more clearly than one camp with the same spread would. None if
        only one cluster was tried.
    """

    profile: Profile
    centres: list[Result]
    membership: Array
    distance: float
    silhouettes: dict[int, float]
    starts: int
    skipped: int
    camps: bool | None

    def to_dict(self) -> dict[str, Any]:
        """The centres, each judge's cluster, and the silhouettes."""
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
            "starts": self.starts,
            "skipped_starts": self.skipped,
            "camps": self.camps,
        }

    def table(self) -> list[Sequence[object]]:
        """Each judge's cluster."""
        rows = zip(self.profile.judge_names(), self.membership.tolist(), strict=True)
        return [("judge", "cluster"), *rows]

    def sections(self, top: int | None = None) -> list[Section]:
        centres, names, count = self.centres, self.profile.items, len(self.centres)
        wanted = {item for centre in centres for item in centre._shown(checked_top(top))}
        shown = [item for item in centres[0]._shown(None) if item in wanted]
        columns = [rank_cells(centre) for centre in centres]
        header = ("item", *(f"cluster {at + 1}" for at in range(count)))
        ranks = [(names[item], *(cells[item] for cells in columns)) for item in shown]
        totals = [
            (key, *(getattr(one, key) for one in centres)) for key in ("judges", "status", "tau")
        ]

        tried = ", ".join(f"{value:.3f} for {k}" for k, value in self.silhouettes.items())
        lines = [
            f"{counted(count, 'cluster')}, distance {number(self.distance)}. Silhouette: {tried}."
        ]
        if self.camps is False:
            lines.append("No camps were found: one camp with the same spread splits just as well.")
        if self.skipped:
            asked = counted(self.starts + self.skipped, "start")
            lines.append(f"{self.starts:,} of {asked} fitted in the budget.")
        whole = replace(centres[0], _definition=centres[0]._definition.on(self.profile))
        align = "<" + ">" * count
        return [
            Table([header, *ranks], align, omitted=len(names) - len(shown)),
            Table([("", *header[1:]), *totals], align),
            "\n".join([*lines, whole._read_line()]),
        ]

    def _caveat(self) -> str | None:
        proved = all(centre.status == "optimal" for centre in self.centres)
        return None if proved else "The centres of these clusters are not all proved optimal."


@takes(CLUSTERING)
def cluster(profile: Any, clusters: int | Iterable[int], **options: Any) -> Clusters:
    """Divide the judges into clusters, each with its own consensus.

    Memory grows with the rows, not with their square: past 1,000 distinct rows the silhouette is
    taken on a sample. However small the budget, one start is made.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.
    clusters
        How many clusters, or several numbers from which the best silhouette chooses. If 1 is
        among them, it is chosen unless the judges split more clearly than one camp would.

    Returns
    -------
    Clusters
        Each cluster's consensus, and each judge's cluster.

    Raises
    ------
    KemenyError
        For bad input, for pairwise input, and for an objective other than the total distance.

    Examples
    --------
    >>> cluster([["A", "B", "C"]] * 3 + [["C", "B", "A"]] * 2, 2).membership.tolist()
    [1, 1, 1, 2, 2]
    """
    asked = with_defaults(CLUSTERING, options)
    starts = require_whole("The number of starts", asked["starts"], 1)
    study = Study.of(profile, options, "Clustering").with_judges()
    budget, (distinct, row) = Budget.of(asked["budget"]), merged(study.profile)
    possible = _possible(clusters, distinct)
    compile_for_tallies(10 * starts * len(possible), distinct)

    distances = _distances_from(study, distinct.levels)
    generators = {count: np.random.default_rng([study.seed, count]) for count in possible}
    # Every number of clusters gets its first start before any gets its second.
    planned = [k for start, k in product(range(starts), possible) if k > 1 or not start]
    best: dict[int, Partition] = {}
    made = 0
    for count in planned:
        if best and budget.spent:
            break
        found = _k_medians(study, distinct, distances, count, generators[count], budget)
        best[count], made = min(best.get(count, found), found, key=_total), made + 1
        if asked["advance"] is not None:
            asked["advance"](1 if count > 1 else starts)
    silhouettes = {k: _silhouette(study, distinct, member) for k, (_, member) in best.items()}
    count, camps = 1, None
    if several := [k for k in best if k > 1]:
        count = max(several, key=silhouettes.__getitem__)
        camps = has_camps(study, distinct, count)
    centres, member = chosen = best[count if camps or 1 not in best else 1]
    order = np.argsort([-(centre.judges or 0) for centre in centres], kind="stable")
    ordered, membership = [centres[at] for at in order], order.argsort()[member][row] + 1
    skipped = len(planned) - made
    return Clusters(
        study.profile, ordered, membership, _total(chosen), silhouettes, made, skipped, camps
    )


def _total(partition: Partition) -> float:
    return sum(centre.distance for centre in partition[0])


def _possible(clusters: int | Iterable[int], profile: Profile) -> list[int]:
    """The requested numbers of clusters, less those above the number of distinct rankings."""
    rankings = replace(profile, weights=np.ones(len(profile.weights))).take(profile.votes > 0)
    kinds, wanted = len(merged(rankings)[0].levels), set()
    for count in clusters if isinstance(clusters, Iterable) else [clusters]:
        wanted.add(require_whole("The number of clusters", count, 1))
        if count > MOST_CLUSTERS:
            raise KemenyError(f"There can be at most {MOST_CLUSTERS} clusters.")
    if not (possible := sorted(count for count in wanted if count <= kinds)):
        raise KemenyError(f"Ask for 1 to {kinds} clusters: only so many rankings are distinct.")
    return possible


def _distances_from(study: Study, levels: Array) -> Callable[[Array], Array]:
    """Prepare a function that gives the distance of each judge in ``levels`` to each centre."""
    first, second = np.triu_indices(len(study.penalties.kept), 1)
    if len(levels) * len(first) > _MOST_CELLS_KEPT:
        return lambda centres: study.pairs(levels, centres).distance
    penalty = study.penalties.dense()[first, second]
    sign, compared = relations(study.prepared(levels), first, second)
    signs, in_all = sign * penalty, (compared @ penalty)[:, None]
    tied = (compared & (sign == 0)) * penalty if (compared & (sign == 0)).any() else None

    def distances(centres: Array) -> Array:
        # A compared pair costs 1 less the product of the two signs, or 0 if both tie it.
        own = relations(study.prepared(centres), first, second)[0].astype(float)
        apart: Array = in_all - signs @ own.T
        if tied is not None and not own.all():
            apart -= tied @ (own == 0).T
        return np.where(apart > 1e-12 * in_all, apart, 0)

    return distances


def _k_medians(
    study: Study,
    profile: Profile,
    distances: Callable[[Array], Array],
    count: int,
    rng: np.random.Generator,
    budget: Budget,
) -> Partition:
    """One random start of k-medians: the ``count`` centres, and each row's cluster."""
    votes, rows = profile.votes, np.arange(len(profile.levels))

    def whole(centres: Array) -> Array:
        # A centre that left items out would seem close to everybody.
        return np.where(centres > 0, centres, len(profile.items) + 1)

    # As in k-means++, each first centre is a judge, drawn by its squared distance from the others.
    apart = np.zeros((len(rows), 0))
    for _ in range(count):
        chances = votes * (apart.min(axis=1) ** 2 if apart.size else 1)
        chances = chances if chances.any() else votes
        judge = rng.choice(rows, p=chances / chances.sum())
        apart = np.hstack([apart, distances(whole(profile.levels[[judge]]))])

    member, voting = apart.argmin(axis=1), votes > 0
    hurried = study.limited(budget.left / (count * _STEPS_TO_FIT if count > 1 else 1))
    centres: dict[int, Result] = {}
    solved = np.full(len(rows), -1)
    for step in range(_MOST_STEPS):
        for empty in np.flatnonzero(np.bincount(member, voting, count) == 0):
            spare = voting & (np.bincount(member, voting, count)[member] > 1)
            member[np.where(spare, apart[rows, member], -1).argmax()] = empty
        changed = [at for at in range(count) if ((member == at) != (solved == at)).any()]
        centres |= hurried.solve_parts({at: profile.take(member == at) for at in changed})
        apart, solved = distances(whole(levels_of(centres.values()))), member.copy()
        nearest = apart.argmin(axis=1)
        moving = apart[rows, nearest] < apart[rows, member] * (1 - 1e-12)
        if not moving.any() or step == _MOST_STEPS - 1 or budget.spent:
            break
        member[moving] = nearest[moving]
    return list(centres.values()), member


def _silhouette(study: Study, profile: Profile, member: Array) -> float:
    """Rousseeuw's mean silhouette over the judges. ``member`` is each row's cluster."""
    if len(member) > _SILHOUETTE_ROWS:
        rng = np.random.default_rng(study.seed)
        counts = rng.multinomial(_SILHOUETTE_ROWS, profile.counts / profile.counts.sum())
        profile, member = recounted(profile, counts), member[counts > 0]
    profile, member = profile.take(profile.votes > 0), member[profile.votes > 0]
    present, member = np.unique(member, return_inverse=True)
    if len(present) < 2:
        return 0.0
    votes = (member[:, None] == np.arange(len(present))) * profile.votes[:, None]
    totals = study.pairs(profile.levels, profile.levels).distance @ votes
    rows = np.arange(len(member))
    others = votes.sum(axis=0)[member] - profile.weights
    near = totals[rows, member] / np.where(others > 0, others, 1)
    totals[rows, member] = np.inf
    far = (totals / votes.sum(axis=0)).min(axis=1)
    widest = np.maximum(near, far)
    widths = (far - near) / np.where(widest > 0, widest, 1) * (others > 0)
    return float(np.average(widths, weights=profile.votes))
