"""Hear the steps of a search, and keep them on disk until it is known which are needed."""

import os
import pickle
import threading
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from kemeny.certificate.leaves import Leaf, LeafBound, Path
from kemeny.mip.formulation import Formulation
from kemeny.mip.recording import Duals
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array


class Spool:
    """Records in a temporary file that nobody else writes. A later one has a greater place."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()

    def add(self, record: object) -> int:
        """Keep a record, and give its place."""
        with self._lock:
            place = self._file.seek(0, os.SEEK_END)
            pickle.dump(record, self._file, pickle.HIGHEST_PROTOCOL)
        return place

    def get(self, place: int) -> Any:
        """The record at a place."""
        with self._lock:
            self._file.seek(place)
            return pickle.load(self._file)


class Tree:
    """One search of one group of items.

    Attributes
    ----------
    items, model
        The group, and the formulation that numbers it in that order.
    leaves
        For each leaf, the place of its path, its excess along the path, and the `Leaf`'s place.
    cut_keys, cut_places
        For each cut, its key, and its place for `cut_at`.
    excess
        How far above the group's pair bound all its leaves are.
    """

    def __init__(self, items: Array, model: Formulation, spool: Spool) -> None:
        self.items, self.model, self.spool = items, model, spool
        self.leaves, self.cut_keys, self.cut_places = array("q"), array("q"), array("q")
        self._cut_records = array("q")
        self.excess = 0

    def cuts(
        self, cuts: ConstraintMatrix, summed: ConstraintMatrix, counts: Sequence[int] | Array
    ) -> None:
        """Hear cuts. Each is half the sum of so many of the rows and some bounds, rounded up."""
        place = self.spool.add((cuts, summed, np.cumsum([0, *counts])))
        # The record has more bytes than cuts, so each cut gets a place of its own within it.
        self._cut_records.append(place)
        self.cut_places.extend(range(place, place + len(counts)))
        self.cut_keys.extend(cuts.hashes().tolist())

    def cut_at(self, place: int) -> tuple[ConstraintMatrix, ConstraintMatrix]:
        """A cut, and the rows that it sums."""
        record = self._cut_records[bisect_right(self._cut_records, place) - 1]
        (cuts, summed, starts), at = self.spool.get(record), place - record
        return cuts.take(slice(at, at + 1)), summed.take(slice(*starts[at : at + 2]))

    def leaf(self, path: Path, duals: Duals) -> None:
        """Hear a node that is not branched on. Leaves come depth first."""
        path = tuple((int(column), int(value)) for column, value in path)
        leaf = Leaf(path, duals.rows, duals.multipliers, int(duals.scale))
        along = LeafBound(self.model, leaf).along_path()
        self.excess = min(self.excess, along[-1]) if self.leaves else along[-1]
        self.leaves.append(self.spool.add((path, along, self.spool.add(leaf))))


class Recording:
    """Hears a whole solve, and keeps each group's best tree."""

    def __init__(self, file: IO[bytes]) -> None:
        self._spool = Spool(file)
        self._trees: dict[int, list[Tree]] = {}

    def components(self, groups: Sequence[Array]) -> None:
        """Hear the groups. No step needs them: a pair that no tree holds counts at its cheapest."""

    def tree(self, items: Array, formulation: Formulation) -> Tree:
        """Hear that a search of one group begins."""
        trees = self._trees.setdefault(int(items.min()), [])
        trees.sort(key=lambda tree: -tree.excess)
        trees[1:] = [Tree(items.copy(), formulation, self._spool)]
        return trees[-1]

    def best_trees(self) -> list[Tree]:
        """Each group's tree with the highest bound."""
        groups = (self._trees[first] for first in sorted(self._trees))
        return [max(trees, key=lambda tree: tree.excess) for trees in groups]
