"""Split a problem into parts that can be solved one by one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kemeny.problem.problem import Problem, narrowed
from kemeny.problem.sparse import SparseProblem
from kemeny.utils.arrays import Array, blocks, strict_ranks
from kemeny.utils.graphs import bit_rows, strong_components


def split(problem: Problem, *, keep_all_optima: bool = False, slack: int = 0) -> list[Array]:
    """Groups of items, best first, such that an optimum ranks each group ahead of the next.

    For every pair from two groups that order is the cheapest, so sorting any ranking by group makes
    it no worse. With ``keep_all_optima`` it is the only cheapest, so every optimum has that order;
    costs within ``slack`` of each other then count as equal.
    """
    if isinstance(problem, SparseProblem) and not keep_all_optima and not problem.needs_ties:
        return problem.majorities.components(problem.size, "strong")
    forward: list[int] = []
    backward: list[int] = []
    for _, ahead, behind, tied in problem.strips():
        least = problem.cheapest(ahead, behind, tied)
        if keep_all_optima:
            least += slack
            level = (tied <= least) & problem.ties
            forward += bit_rows((ahead <= least) | level)
            backward += bit_rows((behind <= least) | level)
        else:
            forward += bit_rows(behind > least)
            backward += bit_rows(ahead > least)
    return [np.array(group) for group in strong_components(forward, backward)]


def joined(groups: list[Array], ranks: list[Array]) -> Array:
    """One ranking from the dense rankings of groups that follow each other."""
    whole = np.zeros(sum(map(len, groups)), np.int64)
    above = 0
    for group, within in zip(groups, ranks, strict=True):
        whole[group] = within + above
        above += int(within.max())
    return whole


@dataclass(frozen=True)
class Twins:
    """The items of a strict problem, in chains of twins. An item with no twin is a chain of one.

    Twins have the same margin against every other item, so some optimum keeps them adjacent.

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
        """The ranking of the items that a ranking of the chains stands for."""
        expanded = np.empty(len(self.items), np.int64)
        expanded[self.items] = strict_ranks(ranks[self._chain_of()])
        return expanded

    def _chain_of(self) -> Array:
        """For each position of ``items``, the number of the chain of twins that it belongs to."""
        return np.arange(self.count).repeat(np.diff(self.starts, append=len(self.items)))


def _next_twins(problem: Problem) -> Array:
    """For each item, the next in its chain, or -1.

    Of two twins the winner comes first, or the lower index if neither wins.
    """
    size, totals = problem.size, problem.margins
    keys = np.random.default_rng(0).integers(2**62, size=size)
    hashes = np.empty(size, np.int64)
    for rows, ahead, behind, _ in problem.strips():
        hashes[rows] = np.einsum("ij,j->i", behind - ahead, keys)
    candidates: list[tuple[int, int]] = []
    for rows, ahead, behind, _ in problem.strips():
        # Twins' rows of margins differ only at their own pair, so their sums and linear hashes
        # differ by known amounts.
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
    """Whether two items have the same margin against every other item."""
    differs = before[:, one] - before[one] != before[:, other] - before[other]
    differs[one] = differs[other] = False
    return not differs.any()
