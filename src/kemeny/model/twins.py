"""Contract items that some optimum keeps side by side (docs/algorithm.md, "Twins").

Two items are twins if they have the same margin over every other item. Neighbours in a list that
no other list names are twins, so long partial lists have many.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kemeny.model.problem import Problem, narrowed
from kemeny.support.arrays import Array, blocks, strict_ranks


@dataclass(frozen=True)
class Twins:
    """The items of a strict problem, in chains of twins. An item with no twin is a chain of one.

    Attributes
    ----------
    items
        One chain after another, each in its cheapest order.
    starts
        Where each chain begins in ``items``.
    """

    items: Array
    starts: Array

    @classmethod
    def of(cls, problem: Problem) -> Self:
        following = _next_twins(problem).tolist()
        items: list[int] = []
        starts = []
        for item in sorted(set(range(problem.size)) - set(following)):
            starts.append(len(items))
            while item >= 0:
                items.append(item)
                item = following[item]
        return cls(np.array(items), np.array(starts))

    @property
    def count(self) -> int:
        """The number of chains."""
        return len(self.starts)

    def contracted(self, problem: Problem) -> Problem:
        """The problem with one item for each chain.

        A ranking of it lies as far above its pair bound as the expanded ranking does above the
        pair bound of ``problem``.
        """
        before, chain_of = np.zeros((self.count, self.count), np.int64), self._chain_of()
        for rows in blocks(problem.size, problem.size):
            costs = problem.before[self.items[rows]].take(self.items, axis=1)
            by_chain = np.add.reduceat(costs, self.starts, axis=1, dtype=np.int64)
            chains, firsts = np.unique(chain_of[rows], return_index=True)
            before[chains] += np.add.reduceat(by_chain, firsts)
        np.fill_diagonal(before, 0)
        return Problem(narrowed(before)[0], None, ties=False, unit=problem.unit)  # type: ignore[arg-type]

    def expanded(self, ranks: Array) -> Array:
        """The ranking of the items, from one of the chains."""
        expanded = np.empty(len(self.items), np.int64)
        expanded[self.items] = strict_ranks(ranks[self._chain_of()])
        return expanded

    def _chain_of(self) -> Array:
        """The chain at each place of ``items``."""
        return np.arange(self.count).repeat(np.diff(self.starts, append=len(self.items)))


def _next_twins(problem: Problem) -> Array:
    """For each item the twin that follows it, or -1. No two items are followed by the same one.

    A twin follows an item that beats it. Twins with no margin between them go by their numbers.
    """
    size, totals = problem.size, problem.margins
    keys = np.random.default_rng(0).integers(2**62, size=size)
    hashes = np.empty(size, np.int64)
    for rows, ahead, behind, _ in problem.strips():
        hashes[rows] = np.einsum("ij,j->i", behind - ahead, keys)
    candidates: list[tuple[int, int]] = []
    for rows, ahead, behind, _ in problem.strips():
        # Twins' rows of margins differ only in their own pair. So do their totals, and hashes.
        margins = behind - ahead
        i, j = np.nonzero(totals[rows, None] - totals == 2 * margins)
        margin, i = margins[i, j], i + rows.start
        alike = hashes[i] - hashes[j] == margin * (keys[i] + keys[j])
        alike &= (margin > 0) | ((margin == 0) & (i < j))
        items, firsts = np.unique(i[alike], return_index=True)
        candidates += zip(items.tolist(), j[alike][firsts].tolist(), strict=True)

    following, followed = np.full(size, -1), set()
    for item, twin in candidates:
        if twin not in followed and _are_twins(problem.before, item, twin):
            following[item] = twin
            followed.add(twin)
    return following


def _are_twins(before: Array, one: int, other: int) -> bool:
    """The test that counts: a hash only proposes."""
    differs = before[:, one] - before[one] != before[:, other] - before[other]
    differs[one] = differs[other] = False
    return not differs.any()
