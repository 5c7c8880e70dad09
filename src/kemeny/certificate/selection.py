"""Select the leaves, cuts, rows and variables of a recorded search that its bound needs."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from kemeny.certificate.recording import (
    Leaf,
    LeafBound,
    RecordedTree,
    cheapest,
    path_columns,
    shortened,
    whole_pairs,
)
from kemeny.mip.recording import Path
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array


class Selection:
    """The parts of one tree that go into the certificate.

    Attributes
    ----------
    rows
        Blocks of the model's own rows, which the certificate states without proof; each once.
    row_of
        The position of each of those rows, by its hash.
    columns, costs
        The model's columns that become variables, in order, and their objective.
    floor
        The least value of that objective if each pair takes its cheapest option.
    untied
        With ties, the two variables of each pair for which either order is cheaper than a tie.
        Their bounds alone would let both be 1, so the proof needs the pair's row x_ij + x_ji <= 1,
        whose hash is in ``untied_keys``.
    """

    def __init__(self, tree: RecordedTree) -> None:
        self.tree, model = tree, tree.model
        self.rows: list[ConstraintMatrix] = []
        self.row_of: dict[int, int] = {}
        self._cut_keys, first = np.unique(np.array(tree.cut_keys, np.int64), return_index=True)
        self._cut_offsets = np.array(tree.cut_offsets, np.int64)[first]
        self._cuts: dict[int, int] = {}
        self._waiting: list[int] = []

        self._leaves = []
        branched: set[tuple[int, int]] = set()
        for path, offset in _pruned(tree):
            leaf = tree.spool.get(offset)._replace(path=path)
            shift = LeafBound(model, leaf).spare_places(tree.excess)
            self._leaves.append((path, offset, shift))
            self._need(_final(leaf, shift).rows, offset)
            branched.update(path)
        parts = [path_columns(tuple(branched))]
        while self._waiting:
            offset = self._waiting.pop()
            cut, summed = tree.cut_at(offset)
            self._need(summed, offset)
            parts.append(cut.columns)
        self.columns = whole_pairs(model, *parts, *(rows.columns for rows in self.rows))
        self.costs, self.floor = model.coefficients(self.columns), cheapest(model, self.columns)
        self.untied, self.untied_keys = self._untied_pairs()

    def _need(self, rows: ConstraintMatrix, offset: int) -> None:
        """Select the rows that the record at this offset uses: earlier cuts, or model rows."""
        keys, given = rows.hashes(), np.ones(len(rows.lower), bool)
        if len(self._cut_keys):
            at = self._cut_keys.searchsorted(keys).clip(max=len(self._cut_keys) - 1)
            given = (self._cut_keys[at] != keys) | (self._cut_offsets[at] >= offset)
            cuts = zip(self._cut_offsets[at[~given]].tolist(), keys[~given].tolist(), strict=True)
            new = {where: key for where, key in cuts if where not in self._cuts}
            self._cuts |= new
            self._waiting += new
        candidates, fresh = np.flatnonzero(given), np.zeros(len(keys), bool)
        for row, key in zip(candidates.tolist(), keys[candidates].tolist(), strict=True):
            if key not in self.row_of:
                self.row_of[key], fresh[row] = len(self.row_of), True
        if fresh.any():
            self.rows.append(rows.take(fresh))

    def _untied_pairs(self) -> tuple[Array, Array]:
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
        for path, offset, shift in self._leaves:
            yield _final(self.tree.spool.get(offset)._replace(path=path), shift)

    def cuts(self) -> list[tuple[int, int]]:
        """The offset and hash of each selected cut. A cut comes after the cuts that it sums."""
        return sorted(cut for cut in self._cuts.items() if cut[1] not in self.row_of)


def _final(leaf: Leaf, shift: int) -> Leaf:
    leaf = shortened(leaf, shift)
    used = leaf.multipliers > 0
    return leaf._replace(rows=leaf.rows.take(used), multipliers=leaf.multipliers[used])


def _pruned(tree: RecordedTree) -> list[tuple[Path, int]]:
    """The path and offset of each leaf, moved up to the highest node at which it proves the bound.

    Duals that prove the tree's bound without their last branches stand for a whole subtree. So a
    search that ran out of time, whose bound is that of a node near the root, has a short proof.
    """
    kept: list[tuple[Path, int]] = []
    for record in tree.leaves:
        path, along, offset = tree.spool.get(record)
        path = path[: bisect_left(along, tree.excess)]
        if kept and _is_under(path, kept[-1][0]):
            continue
        while kept and _is_under(kept[-1][0], path):
            kept.pop()
        kept.append((path, offset))
    return kept


def _is_under(path: Path, node: Path) -> bool:
    return path[: len(node)] == node
