"""Record the leaves and cuts of a search on disk, and compute exactly what each leaf proves."""

import os
import pickle
import threading
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import IO, Any, NamedTuple

import numpy as np

from kemeny.mip.formulation import Formulation
from kemeny.mip.relaxation import Duals, Path
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array, distinct

# For a smaller file, multipliers keep the fewest of these binary places that prove the bound.
_PLACES = (1, 6, 10, 14, 18, 22)


class Spool:
    """Pickled records in a private temporary file, each known by its offset in the file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()

    def add(self, record: object) -> int:
        """Append a record, and return its offset."""
        with self._lock:
            offset = self._file.seek(0, os.SEEK_END)
            pickle.dump(record, self._file, pickle.HIGHEST_PROTOCOL)
        return offset

    def get(self, offset: int) -> Any:
        """The record at an offset."""
        with self._lock:
            self._file.seek(offset)
            return pickle.load(self._file)


class RecordedTree:
    """The recorded search tree of one component.

    Attributes
    ----------
    items, model
        The component's items, and the formulation that numbers them in that order.
    leaves
        For each leaf, the offset of a record: its path, the excess proved at each node of the
        path, and the offset of the `Leaf` itself.
    cut_keys, cut_offsets
        For each cut, the hash of its row, and its offset for `cut_at`.
    excess
        The tree's bound minus the component's pair bound: the least that any leaf proves.
    """

    def __init__(self, items: Array, model: Formulation, spool: Spool) -> None:
        self.items, self.model, self.spool = items, model, spool
        self.leaves, self.cut_keys, self.cut_offsets = array("q"), array("q"), array("q")
        self._cut_records = array("q")
        self.excess = 0

    def cuts(
        self, cuts: ConstraintMatrix, summed: ConstraintMatrix, counts: Sequence[int] | Array
    ) -> None:
        """Record zero-half cuts. Cut k comes from the next ``counts[k]`` rows of ``summed``."""
        offset = self.spool.add((cuts, summed, np.cumsum([0, *counts])))
        # The record has more bytes than cuts, so each cut gets an offset of its own within it.
        self._cut_records.append(offset)
        self.cut_offsets.extend(range(offset, offset + len(counts)))
        self.cut_keys.extend(cuts.hashes().tolist())

    def cut_at(self, offset: int) -> tuple[ConstraintMatrix, ConstraintMatrix]:
        """A cut, and the rows that it sums."""
        record = self._cut_records[bisect_right(self._cut_records, offset) - 1]
        (cuts, summed, starts), at = self.spool.get(record), offset - record
        return cuts.take(slice(at, at + 1)), summed.take(slice(*starts[at : at + 2]))

    def leaf(self, path: Path, duals: Duals) -> None:
        """Record a node that is not branched on. Leaves come depth first."""
        path = tuple((int(column), int(value)) for column, value in path)
        leaf = Leaf(path, duals.rows, duals.multipliers, int(duals.scale))
        along = LeafBound(self.model, leaf).along_path()
        self.excess = min(self.excess, along[-1]) if self.leaves else along[-1]
        self.leaves.append(self.spool.add((path, along, self.spool.add(leaf))))


class Recording:
    """Records a whole solve, and keeps each component's best tree."""

    def __init__(self, file: IO[bytes]) -> None:
        self._spool = Spool(file)
        self._trees: dict[int, list[RecordedTree]] = {}

    def tree(self, items: Array, formulation: Formulation) -> RecordedTree:
        """Begin a tree. Of the component's earlier trees, only the best is kept."""
        trees = self._trees.setdefault(int(items.min()), [])
        trees.sort(key=lambda tree: -tree.excess)
        trees[1:] = [RecordedTree(items.copy(), formulation, self._spool)]
        return trees[-1]

    def best_trees(self) -> list[RecordedTree]:
        """Each component's tree with the highest bound."""
        groups = (self._trees[first] for first in sorted(self._trees))
        return [max(trees, key=lambda tree: tree.excess) for trees in groups]


class Leaf(NamedTuple):
    """A node of the search, and its dual solution: rows, with ``multipliers / scale``."""

    path: Path
    rows: ConstraintMatrix
    multipliers: Array
    scale: int

    def exact_type(self, costs: Array) -> np.dtype[Any]:
        """A type in which no sum of these rows and costs overflows."""
        weights = self.multipliers.astype(float)
        largest = (np.abs(costs).sum(dtype=float) + 1) * self.scale
        largest += (weights.repeat(self.rows.lengths) * np.abs(self.rows.coefficients)).sum()
        largest += (weights * np.abs(self.rows.lower)).sum()
        return np.dtype(np.int64 if largest < 2**62 else object)


def whole_pairs(model: Formulation, *parts: Array) -> Array:
    """The sorted union of these columns. With ties, it has (j, i) for every column (i, j)."""
    columns = distinct(np.concatenate(parts, dtype=np.int64))
    return distinct(np.append(columns, model.mirrored(columns))) if model.weak else columns


def path_columns(path: Path) -> Array:
    """The columns that are branched on."""
    return np.array([column for column, _ in path], np.int64)


def cheapest(model: Formulation, columns: Array) -> int:
    """A trivial lower bound over these columns: each pair takes its cheapest option."""
    least = np.minimum(model.coefficients(columns), 0)
    if not model.weak:
        return int(least.sum())
    return int(np.minimum(least, model.coefficients(model.mirrored(columns))).sum()) // 2


class LeafBound:
    """A leaf's dual bound in exact integers, as an excess over the pair bound."""

    def __init__(self, model: Formulation, leaf: Leaf) -> None:
        columns = whole_pairs(model, leaf.rows.columns, path_columns(leaf.path))
        costs = model.coefficients(columns)
        self._leaf, self._step, self._floor = leaf, model.step, cheapest(model, columns)
        self._costs = costs.astype(leaf.exact_type(costs))
        self._slots = columns.searchsorted(leaf.rows.columns)
        self._branched = columns.searchsorted(path_columns(leaf.path))

    def along_path(self, shift: int = 0) -> list[int]:
        """The excess that the duals prove at the root, and after each branch of the path.

        ``shift`` binary places are first rounded off the multipliers. The values are multiples of
        the objective's step, and never fall.
        """
        leaf = shortened(self._leaf, shift)
        multipliers = leaf.multipliers.astype(self._costs.dtype)
        reduced = self._costs * leaf.scale
        reduced -= weighted_sum(leaf.rows, multipliers, self._slots, len(reduced))
        root = int((multipliers * leaf.rows.lower).sum()) + int(np.minimum(reduced, 0).sum())
        gains = []
        for slot, (_, value) in zip(self._branched, leaf.path, strict=True):
            cost, reduced[slot] = int(reduced[slot]), 0
            gains.append(cost * value - min(cost, 0))
        totals = accumulate(gains, initial=root - self._floor * leaf.scale)
        return [-(-total // (leaf.scale * self._step)) * self._step for total in totals]

    def spare_places(self, excess: int) -> int:
        """How many binary places the multipliers can lose, and still prove this excess."""
        shifts = (self._leaf.scale.bit_length() - 1 - places for places in _PLACES)
        return next((s for s in shifts if s > 0 and self.along_path(s)[-1] >= excess), 0)


def weighted_sum(rows: ConstraintMatrix, multipliers: Array, slots: Array, size: int) -> Array:
    """The left side of the rows' weighted sum, where entry k belongs in ``slots[k]``."""
    total = np.zeros(size, multipliers.dtype)
    np.add.at(total, slots, multipliers.repeat(rows.lengths) * rows.coefficients)
    return total


def shortened(leaf: Leaf, shift: int) -> Leaf:
    """The leaf with so many binary places rounded off its multipliers. Some may become 0."""
    multipliers = (leaf.multipliers + (1 << shift >> 1)) >> shift
    return leaf._replace(multipliers=multipliers, scale=leaf.scale >> shift)
