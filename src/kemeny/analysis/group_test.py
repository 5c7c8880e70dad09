"""The permutation test between groups of judges (docs/analysis.md, "Groups").

For each pair of items, a judge who compared it gives two values: which item is ahead, and whether
they are tied. The statistic adds up the squares between the groups' weighted means of these. Each
mean counts by its effective number of judges, (Σw)² / Σw², so that a group of few or unevenly
weighted judges is not taken to differ because its mean is noisy.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from kemeny.analysis.study import Study, merged
from kemeny.measures.distances import relations
from kemeny.profile import Profile
from kemeny.tally import tally
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError

# The wild bootstrap is run too if the small groups compare this many times the average of pairs.
_UNEVEN = 1.1
_CELLS_AT_ONCE = 10**7
# With more groups than this, the matrix that assigns judges to groups is kept sparse.
_MOST_GROUPS_DENSE = 6


class _Block(NamedTuple):
    """A block of pairs. ``weight`` and the weighted ``residuals`` are rows × pairs."""

    weight: Array
    residuals: list[Array]
    variance: Array
    penalty: Array


@dataclass(frozen=True)
class GroupTest:
    """``observed`` counts the judges by group and row. ``first`` and ``second`` are the pairs."""

    levels: Array
    weights: Array
    observed: Array
    first: Array
    second: Array
    penalty: Array

    @classmethod
    def of(cls, study: Study, group: Array) -> "GroupTest":
        """The test for each row's group, which is −1 for a row that has none."""
        taking_part = (group >= 0) & (study.profile.votes > 0)
        profile, row = merged(study.profile.take(taking_part))
        if profile.counts.sum() >= 10**9:
            raise KemenyError("The permutation test takes fewer than 1,000,000,000 judges.")
        observed = np.zeros((group.max() + 1, len(profile.levels)), np.int64)
        np.add.at(observed, (group[taking_part], row), study.profile.counts[taking_part])
        first, second = _disputed(study, profile)
        penalty = study.penalties.dense()[first, second]
        weights = profile.weights / profile.weights.max()
        return cls(study.prepared(profile.levels), weights, observed, first, second, penalty)

    def p_value(self, permutations: int, seed: int, advance: Callable[[int], None] | None) -> float:
        """The chance of a statistic this large if the groups' preferences are the same."""
        rng, (groups, rows) = np.random.default_rng(seed), self.observed.shape
        uneven = self._permutations_understate()
        statistic, size = (values[0] for values in self._statistics(self.observed))
        at_least, permuted_larger, flipped_larger = statistic - 1e-9 * size, 0, 0
        cells = rows * min(groups, _MOST_GROUPS_DENSE)
        batch = int(np.clip(_CELLS_AT_ONCE // cells, 1, 250))
        for done in range(0, permutations, batch):
            count = min(batch, permutations - done)
            permuted_larger += (self._statistics(self._permuted(rng, count))[0] >= at_least).sum()
            if uneven:
                flipped_larger += (self._flipped_statistics(rng, count) >= at_least).sum()
            if advance is not None:
                advance(count)
        return float((1 + max(permuted_larger, flipped_larger)) / (1 + permutations))

    def _permutations_understate(self) -> bool:
        """Whether the statistic comes mostly from judges who compare more pairs than the rest.

        One judge's pairs vary together, so the statistic then varies more than under permutation.
        """
        compared = np.zeros(len(self.levels))
        for block in self._blocks(1):
            compared += (block.weight > 0).mean(axis=1) * len(block.penalty)
        votes = self.observed * self.weights**2
        means = votes @ compared / votes.sum(axis=1)
        sizes = means * (self.observed @ self.weights) ** 2 / votes.sum(axis=1)
        if np.count_nonzero(sizes) < 2:
            return False
        counts = self.observed.sum(axis=0)
        own = np.average(means, weights=(sizes.sum() - sizes) * (sizes > 0))
        return bool(own > _UNEVEN * np.average(compared, weights=counts))

    def _blocks(self, width: int) -> Iterator[_Block]:
        counts = self.observed.sum(axis=0).astype(float)
        for some in blocks(len(self.first), max(width, len(self.levels)) // 2):
            sign, compared = relations(self.levels, self.first[some], self.second[some])
            tied = compared & (sign == 0)
            # Where everybody compared every pair, one column of weights serves them all.
            compared = compared[:, :1] if compared.all() else compared
            judges = counts @ compared
            residuals, variance = [], np.zeros(len(self.first[some]))
            for kind in (sign, tied) if tied.any() else (sign,):
                values = kind.astype(float)
                values -= counts @ values / judges
                values *= compared * np.sqrt(judges / (judges - 1))
                variance += counts @ np.square(values) / judges
                residuals.append(values * self.weights[:, None])
            yield _Block(compared * self.weights[:, None], residuals, variance, self.penalty[some])

    def _statistics(self, assigned: Any, signed: Any = None) -> tuple[Array, Array]:
        """The statistic of each assignment of judges to groups, and a scale for its rounding error.

        ``assigned`` stacks the assignments, each groups × rows. For the wild bootstrap, ``signed``
        replaces it in the sums of residuals.
        """
        signed = assigned if signed is None else signed
        groups = len(self.observed)
        between, expected = np.zeros((2, signed.shape[0] // groups))

        def totals(matrix: Any, values: Array) -> Array:
            return np.asarray(matrix @ values).reshape(-1, groups, values.shape[1])

        for block in self._blocks(signed.shape[0]):
            squares = totals(assigned, np.square(block.weight))
            scale = 1 / np.sqrt(np.where(squares > 0, squares, np.inf))
            root_size = totals(assigned, block.weight) * scale
            for residual in block.residuals:
                scores = totals(signed, residual) * scale
                common = (scores * root_size).sum(axis=1) ** 2 / (root_size**2).sum(axis=1)
                between += ((scores**2).sum(axis=1) - common) @ block.penalty
            expected += (((squares > 0).sum(axis=1) - 1) * block.variance) @ block.penalty
        return between - expected, between + expected

    def _permuted(self, rng: np.random.Generator, count: int) -> Any:
        """So many random assignments of the judges to groups of the observed sizes, stacked."""
        (groups, rows), counts = self.observed.shape, self.observed.sum(axis=0)
        sizes = self.observed.sum(axis=1)
        if sizes.sum() > 5 * rows:
            assigned = np.empty((count, groups, rows))
            for assignment in assigned:
                left = counts.copy()
                for at, size in enumerate(sizes):
                    assignment[at] = drawn = rng.multivariate_hypergeometric(left, size)
                    left -= drawn
            return assigned.reshape(-1, rows)
        judges = np.tile(np.repeat(np.arange(rows, dtype=np.int32), counts), (count, 1))
        shuffled = rng.permuted(judges, axis=1, out=judges).ravel()
        return self._matrix(np.ones(len(shuffled)), shuffled, np.tile(sizes, count))

    def _flipped_statistics(self, rng: np.random.Generator, count: int) -> Array:
        """The wild bootstrap: each judge stays put, and its residuals get a random sign."""
        group, row = np.nonzero(self.observed)
        judges = np.tile(self.observed[group, row], count)
        signs = 2.0 * rng.binomial(judges, 0.5) - judges
        signed = self._matrix(signs, np.tile(row, count), np.tile(np.bincount(group), count))
        return self._statistics(self.observed, signed)[0]

    def _matrix(self, values: Array, columns: Array, lengths: Array) -> Any:
        """A matrix with a column for each row of judges, from its entries in CSR order."""
        groups, rows = self.observed.shape
        if groups > _MOST_GROUPS_DENSE:
            from scipy.sparse import csr_array

            starts = np.append(0, lengths.cumsum())
            return csr_array((values, columns, starts), shape=(len(lengths), rows))
        cells = np.repeat(np.arange(len(lengths)) * rows, lengths) + columns
        return np.bincount(cells, values, len(lengths) * rows).reshape(-1, rows)


def _disputed(study: Study, profile: Profile) -> tuple[Array, Array]:
    """The pairs on which some judges disagree. The others cannot tell groups apart."""
    plain = replace(profile, weights=np.ones(len(profile.weights)))
    counts = tally(plain, study.unranked, study.penalties.kept)
    disputed = (counts.before > 0) & (counts.before.T > 0) & (counts.tie > 0)
    first, second = np.nonzero(np.triu(disputed))
    return first, second
