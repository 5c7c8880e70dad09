"""Of all that a search recorded, the leaves, cuts, rows and variables that its bound needs."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from kemeny.certificate.leaves import (
    Leaf,
    LeafBound,
    Path,
    cheapest,
    path_columns,
    shortened,
    whole_pairs,
)
from kemeny.certificate.recording import Tree
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array


class Selection:
    """What the proof of one tree's bound is made of.

    Attributes
    ----------
    rows
        Blocks of the rows that are taken as given, each row once.
    row_of
        The position among those of each row's key.
    columns, costs
        The model's columns that become variables, in order, and their objective.
    floor
        The least value of that objective, with no regard to rows.
    eager
        In the weak model, the variables of each pair for which both orders beat the tie. Bounds
        alone would let such a pair have both, so it needs its row: the matching one of
        ``eager_keys``.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree, model = tree, tree.model
        self.rows: list[ConstraintMatrix] = []
        self.row_of: dict[int, int] = {}
        self._cut_keys, first = np.unique(np.array(tree.cut_keys, np.int64), return_index=True)
        self._cut_places = np.array(tree.cut_places, np.int64)[first]
        self._cuts: dict[int, int] = {}
        self._waiting: list[int] = []

        self._leaves = []
        branched: set[tuple[int, int]] = set()
        for path, place in _pruned(tree):
            leaf = tree.spool.get(place)._replace(path=path)
            shift = LeafBound(model, leaf).spare_places(tree.excess)
            self._leaves.append((path, place, shift))
            self._need(_final(leaf, shift).rows, place)
            branched.update(path)
        parts = [path_columns(tuple(branched))]
        while self._waiting:
            place = self._waiting.pop()
            cut, summed = tree.cut_at(place)
            self._need(summed, place)
            parts.append(cut.columns)
        self.columns = whole_pairs(model, *parts, *(rows.columns for rows in self.rows))
        self.costs, self.floor = model.coefficients(self.columns), cheapest(model, self.columns)
        self.eager, self.eager_keys = self._eager_pairs()

    def _need(self, rows: ConstraintMatrix, place: int) -> None:
        """Note rows that the record at this place uses. Those that are no earlier cut are given."""
        keys, given = rows.hashes(), np.ones(len(rows.lower), bool)
        if len(self._cut_keys):
            at = self._cut_keys.searchsorted(keys).clip(max=len(self._cut_keys) - 1)
            given = (self._cut_keys[at] != keys) | (self._cut_places[at] >= place)
            cuts = zip(self._cut_places[at[~given]].tolist(), keys[~given].tolist(), strict=True)
            new = {where: key for where, key in cuts if where not in self._cuts}
            self._cuts |= new
            self._waiting += new
        candidates, fresh = np.flatnonzero(given), np.zeros(len(keys), bool)
        for row, key in zip(candidates.tolist(), keys[candidates].tolist(), strict=True):
            if key not in self.row_of:
                self.row_of[key], fresh[row] = len(self.row_of), True
        if fresh.any():
            self.rows.append(rows.take(fresh))

    def _eager_pairs(self) -> tuple[Array, Array]:
        pairs = np.zeros((0, 2), np.int64)
        if self.tree.model.weak:
            mirrors = self.columns.searchsorted(self.tree.model.mirrored(self.columns))
            pairs = np.column_stack([np.arange(len(mirrors)), mirrors])
            pairs = pairs[(pairs[:, 0] < mirrors) & (self.costs[pairs] < 0).all(axis=1)]
        rows = ConstraintMatrix.of_table(self.columns[pairs], -1, self.tree.model.size**2, -1)
        self._need(rows, 0)
        return pairs, rows.hashes()

    @property
    def leaf_count(self) -> int:
        """The number of leaves."""
        return len(self._leaves)

    def leaves(self) -> Iterator[Leaf]:
        """The leaves, depth first."""
        for path, place, shift in self._leaves:
            yield _final(self.tree.spool.get(place)._replace(path=path), shift)

    def cuts(self) -> list[tuple[int, int]]:
        """The place and key of each cut, after all those that it sums."""
        return sorted(cut for cut in self._cuts.items() if cut[1] not in self.row_of)


def _final(leaf: Leaf, shift: int) -> Leaf:
    leaf = shortened(leaf, shift)
    used = leaf.multipliers > 0
    return leaf._replace(rows=leaf.rows.take(used), multipliers=leaf.multipliers[used])


def _pruned(tree: Tree) -> list[tuple[Path, int]]:
    """The path and place of the leaves that are left, once each is moved as high as it can go.

    Duals that prove the tree's bound without their last branches stand for a whole subtree. So a
    search that ran out of time, whose bound is that of a node near the root, has a short proof.
    """
    kept: list[tuple[Path, int]] = []
    for record in tree.leaves:
        path, along, place = tree.spool.get(record)
        path = path[: bisect_left(along, tree.excess)]
        if kept and _is_under(path, kept[-1][0]):
            continue
        while kept and _is_under(kept[-1][0], path):
            kept.pop()
        kept.append((path, place))
    return kept


def _is_under(path: Path, node: Path) -> bool:
    return path[: len(node)] == node
