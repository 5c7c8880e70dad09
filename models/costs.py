"""The cost matrices, counted judge by judge. Only the reading of files comes from the package."""

from itertools import permutations
from math import isnan

import kemeny


def costs(ranks, votes):
    """before[i][j] and tie[i][j], from rows of ranks with NaN for unranked, and their weights."""
    items = range(len(ranks[0]))
    before, tie = [[0 for _ in items] for _ in items], [[0 for _ in items] for _ in items]
    for row, vote in zip(ranks, votes, strict=True):
        for i, j in permutations([item for item in items if not isnan(row[item])], 2):
            before[i][j] += vote * (2 if row[i] > row[j] else 1 if row[i] == row[j] else 0)
            tie[i][j] += vote * (row[i] != row[j])
    return before, tie


def read_costs(path):
    profile = kemeny.read(path)
    return costs(profile.ranks.tolist(), profile.counts.tolist())
