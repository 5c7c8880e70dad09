"""What a leaf's duals prove, in exact integers."""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from kemeny.mip.formulation import Formulation
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array, distinct

# The branches from the root to a node: a column, and its value there.
Path = tuple[tuple[int, int], ...]

# Multipliers are tried with so many binary places, since short ones make a small file.
_PLACES = (1, 6, 10, 14, 18, 22)


class Leaf(NamedTuple):
    """A node of the search, and rows whose multipliers over ``scale`` bound it."""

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
    """These columns, each once and in order. In the weak model each brings its mirror image."""
    columns = distinct(np.concatenate(parts, dtype=np.int64))
    return distinct(np.append(columns, model.mirrored(columns))) if model.weak else columns


def path_columns(path: Path) -> Array:
    """The columns that are branched on."""
    return np.array([column for column, _ in path], np.int64)


def cheapest(model: Formulation, columns: Array) -> int:
    """The least value of the objective over the columns of whole pairs, with no regard to rows."""
    least = np.minimum(model.coefficients(columns), 0)
    if not model.weak:
        return int(least.sum())
    return int(np.minimum(least, model.coefficients(model.mirrored(columns))).sum()) // 2


class LeafBound:
    """How far above the pair bound a leaf's rows lift the cost."""

    def __init__(self, model: Formulation, leaf: Leaf) -> None:
        columns = whole_pairs(model, leaf.rows.columns, path_columns(leaf.path))
        costs = model.coefficients(columns)
        self._leaf, self._step, self._floor = leaf, model.step, cheapest(model, columns)
        self._costs = costs.astype(leaf.exact_type(costs))
        self._slots = columns.searchsorted(leaf.rows.columns)
        self._branched = columns.searchsorted(path_columns(leaf.path))

    def along_path(self, shift: int = 0) -> list[int]:
        """The excess that is proved at the root, and after each branch of the path.

        Parameters
        ----------
        shift
            How many binary places to round off the multipliers first.

        Returns
        -------
        list of int
            Multiples of the model's step, which never fall.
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
