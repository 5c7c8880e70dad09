"""Components of dense graphs.

Rows are held as Python integers, one bit an arc. That takes O(m) big-integer steps, where a graph
library would take a hundred million Python objects at 10,000 items.
"""

from collections.abc import Iterator

import numpy as np

from kemeny.utils.arrays import Array


def bit_rows(arcs: Array) -> list[int]:
    """Each row of a boolean matrix as the bits of an integer."""
    packed = np.packbits(arcs, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def strong_components(forward: list[int], backward: list[int]) -> list[list[int]]:
    """Kosaraju's strongly connected components, sorted so that no arc leads to an earlier one."""
    last_first = [node for tree in _search(forward, range(len(forward))[::-1]) for node in tree]
    return [sorted(tree) for tree in _search(backward, last_first[::-1])]


def _search(arcs: list[int], roots: range | list[int]) -> Iterator[list[int]]:
    """Depth-first trees, each in the order in which its nodes are finished."""
    unseen = (1 << len(arcs)) - 1
    for root in roots:
        if not unseen >> root & 1:
            continue
        unseen ^= 1 << root
        path, finished = [root], []
        while path:
            if onward := arcs[path[-1]] & unseen:
                path.append(onward.bit_length() - 1)
                unseen ^= 1 << path[-1]
            else:
                finished.append(path.pop())
        yield finished
