"""Which positions the judges give to each item."""

import numpy as np

from kemeny.data.profile import Profile
from kemeny.support.arrays import Array, blocks


def position_shares(profile: Profile, items: Array) -> Array:
    """Position × item: the share of the judges who put the item there (Nápoles et al., eq. 12).

    A group of tied items shares the positions that it covers equally, and so do the items that a
    judge left out, which cover the positions after the ranked ones.
    """
    size = len(items)
    # Sums of fractions are rounded, so the rows are added in an order of their own.
    keys = np.hstack([profile.votes[:, None].view(np.int16), profile.levels[:, items]])
    order = np.ascontiguousarray(keys).view(f"V{keys.shape[1] * keys.itemsize}").ravel().argsort()
    votes = profile.votes[order]
    steps = np.zeros((size + 1) * size)
    covers = np.zeros((size + 1) * size, np.int64)
    for rows in blocks(len(profile.levels), size):
        first, after = spans(profile.levels[order[rows]][:, items])
        shares = votes[rows, None] / (after - first)
        for edge, sign in ((first, 1), (after, -1)):
            cells = (edge * size + np.arange(size)).ravel()
            np.add.at(steps, cells, sign * shares.ravel())
            np.add.at(covers, cells, sign * (shares.ravel() > 0))
    # Counting in integers keeps a cell that nobody covers at exactly zero.
    covered = covers.reshape(-1, size).cumsum(axis=0)[:-1] > 0
    totals = steps.reshape(-1, size).cumsum(axis=0)[:-1]
    result: Array = np.maximum(totals, 0) * covered / votes.sum()
    return result


def spans(levels: Array) -> tuple[Array, Array]:
    """For each cell, how many items of its row are ahead of it, and ahead of or tied with it.

    Unranked items count as tied in last place.
    """
    width = int(levels.max(initial=0)) + 2
    cells = np.where(levels == 0, width - 1, levels) + width * np.arange(len(levels))[:, None]
    sizes = np.bincount(cells.ravel(), minlength=width * len(levels))
    after = sizes.reshape(-1, width).cumsum(axis=1).ravel()[cells]
    return after - sizes[cells], after
