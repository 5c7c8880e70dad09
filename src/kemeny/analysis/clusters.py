"""Find camps among the judges, by k-medians with a Kemeny consensus at each centre."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from kemeny.analysis.budget import Budget
from kemeny.analysis.clusters_result import Clusters
from kemeny.analysis.relations import relations
from kemeny.analysis.silhouette import silhouette
from kemeny.analysis.study import Study, levels_of, merged, prepare_for
from kemeny.measures.distances import require_judges
from kemeny.options import CLUSTERING, takes, with_defaults
from kemeny.profile import Profile
from kemeny.result import Result
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError, require_whole

MOST_CLUSTERS = 100
_MOST_STEPS = 50
_MOST_CELLS_KEPT = 10**7
# Under a budget, a solve gets no more than lets a start take about this many steps.
_STEPS_TO_FIT = 10

Partition = tuple[list[Result], Array]


@takes(CLUSTERING)
def cluster(profile: Any, clusters: int | Iterable[int], **options: Any) -> Clusters:
    """Part the judges into clusters, each with its own consensus.

    Memory grows with the rows, not with their square: past 1,000 distinct rows the silhouette is
    taken on a sample. However small the budget, one start is made.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.
    clusters
        How many clusters, or several numbers from which the best silhouette chooses.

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
    asked, study = with_defaults(CLUSTERING, options), Study.of(profile, options)
    starts = require_whole("The number of starts", asked["starts"], 1)
    require_judges(study.profile)
    require_whole("The seed", study.search.get("seed", 0), 0)
    budget, (distinct, row) = Budget.of(asked["budget"]), merged(study.profile)
    possible = _possible(clusters, distinct)
    prepare_for(10 * starts * len(possible), distinct)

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
    silhouettes = {k: silhouette(study, distinct, member) for k, (_, member) in best.items()}
    centres, member = chosen = best[max(silhouettes, key=silhouettes.__getitem__)]
    order = np.argsort([-(centre.judges or 0) for centre in centres], kind="stable")
    ordered, membership = [centres[at] for at in order], order.argsort()[member][row] + 1
    return Clusters(
        study.profile, ordered, membership, _total(chosen), silhouettes, made, len(planned) - made
    )


def _total(partition: Partition) -> float:
    return sum(centre.distance for centre in partition[0])


def _possible(clusters: int | Iterable[int], profile: Profile) -> list[int]:
    """Those of the numbers asked for that the judges have enough distinct rankings for."""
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
    """A function that gives rows × centres of distances, for centres that rank every item."""
    first, second = np.triu_indices(len(study.penalties.kept), 1)
    if len(levels) * len(first) > _MOST_CELLS_KEPT:
        return lambda centres: study.pairs(levels, centres).distance
    penalty = study.penalties.dense()[first, second]
    sign, compared = relations(study.prepared(levels), first, second)
    signs, in_all = sign * penalty, (compared @ penalty)[:, None]
    tied = (compared & (sign == 0)) * penalty if (compared & (sign == 0)).any() else None

    def distances(centres: Array) -> Array:
        # A compared pair costs 1 less the product of the two signs, or 0 if both tie it.
        own = relations(study.prepared(centres), first, second).sign.astype(float)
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
    votes, rows = profile.votes, np.arange(len(profile.levels))

    def whole(centres: Array) -> Array:
        # A centre that left items out would seem close to everybody.
        return np.where(centres > 0, centres, len(profile.items) + 1)

    # Each first centre is a judge, the likelier the farther from those before.
    apart = np.zeros((len(rows), 0))
    for _ in range(count):
        chances = votes * (apart.min(axis=1) ** 2 if apart.size else 1)
        chances = chances if chances.any() else votes
        judge = rng.choice(rows, p=chances / chances.sum())
        apart = np.hstack([apart, distances(whole(profile.levels[[judge]]))])

    member, voting = apart.argmin(axis=1), votes > 0
    hurried = study.limited(budget.left / (count * _STEPS_TO_FIT if count > 1 else 1))
    for step in range(_MOST_STEPS):
        for empty in np.flatnonzero(np.bincount(member, voting, count) == 0):
            spare = voting & (np.bincount(member, voting, count)[member] > 1)
            member[np.where(spare, apart[rows, member], -1).argmax()] = empty
        centres = [hurried.solve(profile.take(np.flatnonzero(member == at))) for at in range(count)]
        apart = distances(whole(levels_of(centres)))
        nearest = apart.argmin(axis=1)
        moving = apart[rows, nearest] < apart[rows, member] * (1 - 1e-12)
        if not moving.any() or step == _MOST_STEPS - 1 or budget.spent:
            break
        member[moving] = nearest[moving]
    return centres, member
