"""Who agrees with the consensus, and which majorities it overrules."""

from typing import Any

import numpy as np

from kemeny.analysis.agreement_result import Agreement
from kemeny.analysis.concordance import concordance_p
from kemeny.analysis.relations import rows_by_length
from kemeny.analysis.study import Study, levels_of
from kemeny.options import SETTINGS, takes
from kemeny.result import Result
from kemeny.tally import tally
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.graphs import bit_rows, strong_components

MOST_ITEMS = 3_000
_MOST_CYCLES = 100
# Where most judges agree exactly, one swapped pair should not make an outlier.
_LEAST_SPREAD = 0.1


@takes(SETTINGS)
def agreement(profile: Any, **settings: Any) -> Agreement:
    """Solve, and hold each judge and each pairwise majority against the consensus.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.

    Returns
    -------
    Agreement
        Whether the judges agree more than chance, each one's tau, and the majority cycles.

    Raises
    ------
    KemenyError
        For bad input, and past 3,000 items.

    Examples
    --------
    >>> agreement([["A", "B", "C"], ["B", "C", "A"], ["C", "A", "B"]]).broken
    1
    """
    study = Study.of(profile, settings)
    require_few_items(study)
    return agreement_with(study, study.solve())


def require_few_items(study: Study) -> None:
    if len(study.profile.items) > MOST_ITEMS:
        raise KemenyError(f"Agreement is worked out for at most {MOST_ITEMS:,} items.")


def agreement_with(study: Study, result: Result) -> Agreement:
    """`agreement`, for a consensus that is already found."""
    profile, kept = study.profile, study.penalties.kept
    ranks = levels_of([result])[0]
    agreeing, compared = _agreement_by_row(study, ranks[kept])
    tau_compared = agreeing / np.where(compared > 0, compared, np.nan)

    counts = tally(profile, study.unranked, kept)
    margin = (counts.before.T - counts.before) / 2
    majority = np.full((len(ranks), len(ranks)), np.nan)
    majority[np.ix_(kept, kept)] = 0.5 + margin / np.where(counts.tie > 0, 2 * counts.tie, np.nan)
    beats, names = margin > 1e-12 * counts.tie, [profile.items[item] for item in kept]
    winners = np.flatnonzero(beats.sum(axis=1) == len(kept) - 1)
    component = np.zeros(len(kept), np.int64)
    for at, members in enumerate(strong_components(bit_rows(beats), bit_rows(beats.T))):
        component[members] = at
    unfollowed = beats & (ranks[kept, None] >= ranks[kept]) & (component[:, None] == component)
    broken = np.argwhere(unfollowed)[(-margin[unfollowed]).argsort(kind="stable")]
    return Agreement(
        result,
        2 * agreeing / (study.penalties.total() or np.nan),
        tau_compared,
        _outliers(tau_compared, profile.counts),
        majority,
        names[winners[0]] if len(winners) else None,
        len(broken),
        [[names[item] for item in _path(beats, j, i)] for i, j in broken[:_MOST_CYCLES]],
        concordance_p(study),
    )


def _agreement_by_row(study: Study, ranks: Array) -> tuple[Array, Array]:
    """For each row, in penalties: the pairs it agrees on less those it reverses, and all it has.

    Only the pairs within a list are visited. Those with an unranked item follow from item totals.
    """
    levels, penalty = study.profile.levels[:, study.penalties.kept], study.penalties.dense()
    ahead = np.sign(ranks - ranks[:, None]) * penalty
    tied = (ranks == ranks[:, None]) * penalty
    agreeing, compared, tied_within = np.zeros((3, len(levels)))
    for rows, items in rows_by_length(levels):
        own, cells = levels[rows[:, None], items], (items[:, :, None], items[:, None, :])
        sign, level = np.sign(own[:, None, :] - own[:, :, None]), tied[cells]
        agreeing[rows] = (sign * ahead[cells] + (sign == 0) * level).sum(axis=(1, 2)) / 2
        compared[rows] = penalty[cells].sum(axis=(1, 2)) / 2
        tied_within[rows] = level.sum(axis=(1, 2)) / 2
    if study.unranked != "ignore":
        ranked = levels > 0
        agreeing += ranked @ ahead.sum(axis=1)
        compared = ranked @ penalty.sum(axis=1) - compared
        if study.unranked == "last":
            agreeing += tied.sum() / 2 - ranked @ tied.sum(axis=1) + tied_within
            compared[:] = penalty.sum() / 2
    return agreeing, compared


def _outliers(tau: Array, counts: Array) -> list[int]:
    known = ~np.isnan(tau) & (counts > 0)
    if not known.any():
        return []
    low, high = np.quantile(tau[known], [0.25, 0.75], weights=counts[known], method="inverted_cdf")
    rows = np.flatnonzero(known & (tau < low - 1.5 * max(high - low, _LEAST_SPREAD)))
    return [int(row) for row in rows[tau[rows].argsort(kind="stable")]]


def _path(arcs: Array, source: int, target: int) -> list[int]:
    """A shortest path, where there is one."""
    fronts, seen = [np.array([source])], np.arange(len(arcs)) == source
    while not arcs[fronts[-1], target].any():
        fronts.append(np.flatnonzero(arcs[fronts[-1]].any(axis=0) & ~seen))
        seen[fronts[-1]] = True
    path = [target]
    for front in reversed(fronts):
        path.append(int(front[arcs[front, path[-1]].argmax()]))
    return path[::-1]
