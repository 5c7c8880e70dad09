"""The cost matrices, counted judge by judge. Only the reading of files comes from the package."""

import argparse
from itertools import permutations
from math import inf, isnan

import kemeny


def costs(ranks, votes, unranked="ignore"):
    """before[i][j] and tie[i][j], from rows of ranks with NaN for unranked, and their weights."""
    items = range(len(ranks[0]))
    before, tie = [[0 for _ in items] for _ in items], [[0 for _ in items] for _ in items]
    # How many of a pair's two items a judge may have left out, for the pair still to count.
    most_left_out = {"ignore": 0, "below": 1, "last": 2}[unranked]
    for given, vote in zip(ranks, votes, strict=True):
        row = [inf if isnan(rank) else rank for rank in given]
        for i, j in permutations(items, 2):
            if (row[i] == inf) + (row[j] == inf) <= most_left_out:
                before[i][j] += vote * (2 if row[i] > row[j] else 1 if row[i] == row[j] else 0)
                tie[i][j] += vote * (row[i] != row[j])
    return before, tie


def read_costs(path, unranked="ignore"):
    profile = kemeny.read(path)
    return costs(profile.ranks.tolist(), profile.counts.tolist(), unranked)


def command_line():
    """A parser of what every script takes: FILE and --unranked."""
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("--unranked", choices=["ignore", "below", "last"], default="ignore")
    return parser
