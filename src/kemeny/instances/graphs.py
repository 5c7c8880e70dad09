"""The files of the registry that `kemeny.read` does not know, as pairwise profiles.

Only files with the registry's checksum come here, so nothing checks their form.
"""

from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from kemeny.profile import Profile
from kemeny.utils.arrays import narrowest
from kemeny.utils.limits import require_size


def read_connectome(path: Path) -> Profile:
    """A CSV matrix of synapses from row to column. Two or more make an arc of that weight."""
    counts = np.loadtxt(path, delimiter=",", skiprows=1)
    neurons, synapses = counts[:, 0].astype(np.int64), counts[:, 1:]
    tails, heads = np.nonzero((synapses >= 2) & ~np.eye(len(neurons), dtype=bool))
    profile = Profile.from_arcs(neurons[tails], neurons[heads], synapses[tails, heads])
    return replace(profile, reading="a connectome, each synapse a win")


def read_pace(path: Path) -> Profile:
    """One-sided crossing minimisation, in the format of PACE 2024.

    After ``p ocr n0 n1 edges``, each line is an edge from a fixed vertex in 1..n0 to a free one.
    The free vertices are the items. Cell (v, u) is the number of crossings that putting u ahead
    of v causes, so a strict order's distance is twice its crossings.
    """
    header, *lines = (line for line in path.read_text().splitlines() if line[:1] not in "c")
    fixed, size = map(int, header.split()[2:4])
    require_size(0, size)
    edges = np.loadtxt(lines, dtype=np.int64, ndmin=2) - [0, fixed + 1]
    most = np.sort(np.bincount(edges[:, 1], minlength=size))[-2:].prod()
    wins = np.zeros((size, size), narrowest(2 * int(most), size))
    # From right to left: an edge (a, v) crosses each edge of u that starts to the right of a.
    to_the_right = np.zeros(size, wins.dtype)
    for _, group in groupby(sorted(edges.tolist(), reverse=True), key=itemgetter(0)):
        ends = [free for _, free in group]
        for free in ends:
            wins[free] += to_the_right
        np.add.at(to_the_right, ends, 1)
    np.fill_diagonal(wins, 0)
    items = tuple(map(str, range(fixed + 1, fixed + size + 1)))
    # Not Profile.from_pairwise, which would copy the matrix as floats of four times the size.
    return Profile(items, wins=wins, kind="pairwise", reading="a two-layer graph's crossings")
