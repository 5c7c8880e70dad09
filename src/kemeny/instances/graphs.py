"""Two problems on graphs that are linear ordering problems, as pairwise profiles.

Only files with the registry's checksum come here, so nothing checks their form.
"""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from kemeny.profile import Profile
from kemeny.utils.arrays import Array, narrowest
from kemeny.utils.limits import require_size


def read_arcs(path: Path) -> Profile:
    """A directed graph, with an arc ``u v`` on each line and vertices numbered from 0.

    An arc is a win of u over v, so a strict order's distance is twice its backward arcs.
    """
    arcs = np.loadtxt(path, dtype=np.int64, ndmin=2)
    size = int(arcs.max()) + 1
    wins = np.zeros((size, size))
    np.add.at(wins, tuple(arcs.T), 1)
    return _pairwise(wins, range(size), "a directed graph, each arc a win")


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
    return _pairwise(wins, range(fixed + 1, fixed + size + 1), "a two-layer graph's crossings")


def _pairwise(wins: Array, numbers: Iterable[int], reading: str) -> Profile:
    # Not Profile.from_pairwise, which would copy the matrix as floats of four times the size.
    np.fill_diagonal(wins, 0)
    no_rows = np.zeros((0, len(wins)), np.int16)
    items = tuple(map(str, numbers))
    return Profile(items, no_rows, np.zeros(0, np.int64), np.zeros(0), wins=wins, reading=reading)
