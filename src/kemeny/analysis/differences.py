"""The pairs of items on which groups of judges differ most."""

from dataclasses import dataclass, replace

import numpy as np

from kemeny.analysis.study import Study, listed
from kemeny.profile import Profile
from kemeny.result import Result
from kemeny.tally import tally
from kemeny.utils.arrays import Array

_MOST_PAIRS = 10


@dataclass(frozen=True)
class Difference:
    """How each group sees one pair of items.

    Attributes
    ----------
    items
        The pair, in the order of the overall consensus.
    shares
        For each group: of its judges who compared the pair, the weighted share who put the first
        item ahead, with a tie as a half. None if none of them compared it.
    """

    items: tuple[str, str]
    shares: list[float | None]


def largest_differences(study: Study, result: Result, groups: list[Profile]) -> list[Difference]:
    """The pairs whose shares lie farthest apart, each group counting by its effective size."""
    kept = study.penalties.kept
    sizes, means, squares = np.zeros((3, len(kept), len(kept)))
    for profile in groups:
        share, size = _shares(study, profile, kept)
        sizes += size
        means += size * share
        squares += size * share**2
    between = np.triu(squares - means**2 / np.where(sizes > 0, sizes, 1), 1)
    between *= between > 1e-9 * sizes
    cells = np.flatnonzero(between)
    cells = cells[(-between.flat[cells]).round(9).argsort(kind="stable")[:_MOST_PAIRS]]
    ranks, items, found = result.ranks, result.items, []
    for pair in kept[np.column_stack(np.unravel_index(cells, between.shape))]:
        pair[:] = sorted(pair, key=lambda item: ranks[item] or 0)
        seen = (_shares(study, profile, pair) for profile in groups)
        shares = np.array([share[0, 1] if size[0, 1] else np.nan for share, size in seen])
        found.append(Difference((items[pair[0]], items[pair[1]]), listed(shares)))
    return found


def _shares(study: Study, profile: Profile, items: Array) -> tuple[Array, Array]:
    """Items × items: the share for i ahead of j, and the effective number of judges behind it."""
    chosen = replace(
        profile, items=tuple(profile.items[item] for item in items), levels=profile.levels[:, items]
    )
    weights = profile.weights / profile.weights.max()
    plain, squared = (
        tally(replace(chosen, weights=power), study.unranked, np.arange(len(items)))
        for power in (weights, weights**2)
    )
    # Each judge who compares a pair adds 2 to the costs of its two orders together.
    total, total_squared = (
        (counts.before + counts.before.T) * (float(counts.unit) / 2) for counts in (plain, squared)
    )
    share = plain.before.T * (float(plain.unit) / 2) / np.where(total > 0, total, 1)
    return share, total**2 / np.where(total_squared > 0, total_squared, 1)
