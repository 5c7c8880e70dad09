"""Do groups of judges differ, and on which pairs of items?

The test is by permutation (docs/analysis.md, "Groups").
For each pair of items, a judge who compared it gives two values: which item is ahead, and whether
they are tied. The statistic is the between-groups sum of squares of these values. Each group's
mean counts by its effective number of judges, (Σw)² / Σw², so that a group of few or unevenly
weighted judges is not taken to differ because its mean is noisy.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from kemeny.analysis.grouping import grouping
from kemeny.analysis.intervals import majority_p_values, position_intervals, span_text
from kemeny.analysis.study import Study, levels_of, listed, merged, p_text, pair_votes, rank_cells
from kemeny.measures.distances import relations, require_judges
from kemeny.options import GROUPS, takes, with_defaults
from kemeny.printing import Printable, Section, Table
from kemeny.profile import Profile
from kemeny.result import Result
from kemeny.tally import tally
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError, require_whole
from kemeny.utils.text import counted, listing

_MOST_DIFFERENCES = 10
_DIFFERENCES_SHOWN = 5
# The wild bootstrap runs too if judges in small groups compare this many times more pairs.
_UNEVEN = 1.1
_CELLS_AT_ONCE = 10**7
# With more groups than this, the matrix that assigns judges to groups is kept sparse.
_MOST_GROUPS_DENSE = 6


@dataclass(frozen=True)
class Difference:
    """How each group sees one pair of items.

    Attributes
    ----------
    items
        The pair, in the order of the overall consensus.
    shares
        For each group: of its judges who compared the pair, the weighted share who put the first
        item ahead, with a tie as a half. None if none of them compared it.
    """

    items: tuple[str, str]
    shares: list[float | None]


@dataclass(frozen=True, repr=False)
class Groups(Printable):
    """Each group's consensus beside the overall one.

    Attributes
    ----------
    result
        The consensus of all the judges.
    groups
        Each group's consensus, by name. Its ``judges`` is the group's size.
    tau
        Between every two of these rankings: the overall one first, then the groups in order.
    p_value
        The chance of groups at least this far apart, if their preferences were the same.
    permutations
        How many permutations that chance was estimated from.
    ungrouped
        How many judges have no group. They count only in the overall consensus.
    intervals
        For each group, each item's 95% interval of positions; None where it is unplaced.
    differences
        Up to ten pairs of items on which the groups differ most, the clearest first.
    """

    result: Result
    groups: dict[str, Result]
    tau: Array
    p_value: float
    permutations: int
    ungrouped: int
    intervals: dict[str, list[tuple[int, int] | None]]
    differences: list[Difference]

    def to_dict(self) -> dict[str, Any]:
        """The overall result's JSON object, with the groups and the test."""
        groups = []
        for (name, own), tau in zip(self.groups.items(), listed(self.tau[0, 1:]), strict=True):
            spans = [span and list(span) for span in self.intervals[name]]
            groups.append(
                {"name": name, **own.to_dict(), "tau_with_overall": tau, "intervals": spans}
            )
        return self.result.to_dict() | {
            "groups": groups,
            "tau_between": listed(self.tau[1:, 1:]),
            "p_value": self.p_value,
            "permutations": self.permutations,
            "ungrouped": self.ungrouped,
            "differences": [{"items": list(d.items), "shares": d.shares} for d in self.differences],
        }

    @property
    def verdict(self) -> str:
        """The test's outcome, in a sentence."""
        finding = "differ" if self.p_value <= 0.05 else "are not shown to differ"
        left_out = f" {counted(self.ungrouped, 'judge')} had no group." if self.ungrouped else ""
        return (
            f"At the 5% level the groups {finding}: {p_text(self.p_value)}, from "
            f"{counted(self.permutations, 'permutation')}.{left_out}"
        )

    def table(self) -> list[Sequence[object]]:
        """Each item's rank overall and in each group."""
        ranks = (result.places for result in (self.result, *self.groups.values()))
        return [("item", "all", *self.groups), *zip(self.result.items, *ranks, strict=True)]

    def sections(self, top: int | None = None) -> list[Section]:
        results, names = [self.result, *self.groups.values()], ["all", *self.groups]
        totals: list[Sequence[object]] = [
            (key, *(getattr(one, key) for one in results)) for key in ("judges", "status")
        ]
        totals += [
            (f"tau with {name}", *("-" if tau is None else f"{tau:.3f}" for tau in row))
            for name, row in zip(names, listed(self.tau), strict=True)
        ]
        align = "<" + ">" * len(names)
        return [
            self._items_table([("item", *names), *self._table_for("page")[1:]], top, align),
            "Each cell is a rank, with its 95% interval in brackets.",
            Table([("", *names), *totals], align),
            *([self._differences_table("largest differences")] if self.differences else []),
            f"{self.verdict}\n{self.result.summary()}",
        ]

    def _table_for(self, use: Literal["frame", "page"]) -> list[Sequence[object]]:
        if use != "page":
            return self.table()
        columns: list[Sequence[object]] = [self.result.items, self.result.places]
        for name, own in self.groups.items():
            cells = zip(rank_cells(own), self.intervals[name], strict=True)
            columns.append(
                [f"{cell} ({span_text(span)})" if span else cell for cell, span in cells]
            )
        sizes = (f"{name} (n = {own.judges:,})" for name, own in self.groups.items())
        return [("item", f"all (n = {self.result.judges:,})", *sizes), *zip(*columns, strict=True)]

    def _differences_table(self, title: str) -> Table:
        rows = [
            (" > ".join(pair.items), *("-" if one is None else f"{one:.0%}" for one in pair.shares))
            for pair in self.differences[:_DIFFERENCES_SHOWN]
        ]
        return Table([(title, *self.groups), *rows], "<" + ">" * len(self.groups))

    def _caveat(self) -> str | None:
        unproved = [name for name, own in self.groups.items() if own.status != "optimal"]
        of_groups = f"Not proved optimal: {listing(unproved)}." if unproved else None
        return super()._caveat() or of_groups


@takes(GROUPS)
def compare_groups(profile: Any, by: Any, **options: Any) -> Groups:
    """Solve for each group of judges, and test whether the groups differ.

    The test compares each pair of items among the judges who compared it. It sees a difference in
    the strength of a preference even where the consensus is the same.

    Parameters
    ----------
    profile
        The judges, in any form that `kemeny.solve` takes.
    by
        The name of one of the profile's columns, a list of such names for a group of each
        combination, or a group's name for each row.

    Returns
    -------
    Groups
        Each group's consensus and intervals, the pairs on which they differ most, and the test.

    Raises
    ------
    KemenyError
        For bad input, for pairwise input, and unless there are 2 to 100 groups.

    Examples
    --------
    >>> compare_groups([["A", "B"]] * 9 + [["B", "A"]] * 9, ["x"] * 9 + ["y"] * 9).p_value < 0.01
    True
    """
    study = Study.of(profile, options, "Comparing groups")
    require_judges(study.profile)
    return groups_around(study, None, grouping(by, profile, study.profile), options)


def groups_around(
    study: Study, result: Result | None, groups: tuple[list[str], Array], options: Mapping[str, Any]
) -> Groups:
    """Do the work of `compare_groups`. ``result`` is the overall consensus, if already found."""
    asked, (names, group) = with_defaults(GROUPS, options), groups
    permutations = require_whole("The number of permutations", asked["permutations"], 1)
    test = GroupTest.of(study, group)
    result = result or study.solve()
    parts = {name: study.profile.take(group == at) for at, name in enumerate(names)}
    results, intervals = study.solve_parts(parts), {}
    for name, own in results.items():
        p_values = majority_p_values(replace(study, definition=own._definition), own)
        intervals[name] = position_intervals(own, p_values, 0.95)
    levels = levels_of([result, *results.values()])
    return Groups(
        result,
        results,
        study.pairs(levels, levels).tau_x(study.penalties.total()),
        test.p_value(permutations, study.seed, asked["advance"]),
        permutations,
        int(study.profile.counts[group < 0].sum()),
        intervals,
        _largest_differences(study, result, list(parts.values())),
    )


def _largest_differences(study: Study, result: Result, groups: list[Profile]) -> list[Difference]:
    """The pairs of items on which the groups differ most, by between-groups sum of squares."""
    kept = study.penalties.kept
    sizes, means, squares = np.zeros((3, len(kept), len(kept)))
    for profile in groups:
        share, size = _shares(study, profile, kept)
        sizes += size
        means += size * share
        squares += size * share**2
    between = np.triu(squares - means**2 / np.where(sizes > 0, sizes, 1), 1)
    between *= between > 1e-9 * sizes
    cells = np.flatnonzero(between)
    cells = cells[(-between.flat[cells]).round(9).argsort(kind="stable")[:_MOST_DIFFERENCES]]
    ranks, items, found = result.ranks, result.items, []
    for pair in kept[np.column_stack(np.unravel_index(cells, between.shape))]:
        first, second = (0, 1) if (ranks[pair[0]] or 0) <= (ranks[pair[1]] or 0) else (1, 0)
        seen = (_shares(study, profile, pair) for profile in groups)
        shares = [share[first, second].item() if size[0, 1] else None for share, size in seen]
        found.append(Difference((items[pair[first]], items[pair[second]]), shares))
    return found


def _shares(study: Study, profile: Profile, items: Array) -> tuple[Array, Array]:
    """The share of the judges who put item i ahead of j, and their effective number, by (i, j)."""
    wins, squared = (
        ahead + tied / 2
        for ahead, tied in (pair_votes(profile, study.unranked, items, power) for power in (1, 2))
    )
    total, squares = wins + wins.T, squared + squared.T
    return wins / np.where(total > 0, total, 1), total**2 / np.where(squares > 0, squares, 1)


class _Block(NamedTuple):
    """A block of pairs. ``weight`` and the weighted ``residuals`` are rows × pairs."""

    weight: Array
    residuals: list[Array]
    variance: Array
    penalty: Array


@dataclass(frozen=True)
class GroupTest:
    """The permutation test.

    ``observed`` counts the judges by group and row. Pair k is of ``first[k]`` and ``second[k]``.
    """

    levels: Array
    weights: Array
    observed: Array
    first: Array
    second: Array
    penalty: Array

    @classmethod
    def of(cls, study: Study, group: Array) -> "GroupTest":
        """Set up the test. ``group`` is each row's group, or −1 for a row that has none."""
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
        """Whether a permutation test would give too small a p-value.

        That is so if the statistic comes mostly from judges who compare more pairs than the rest:
        one judge's pairs vary together, so the statistic varies more than under permutation.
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
        """Yield the pairs in blocks small enough to multiply by a matrix of ``width`` rows."""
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
        """The wild bootstrap: judges keep their groups, and their residuals get a random sign."""
        group, row = np.nonzero(self.observed)
        judges = np.tile(self.observed[group, row], count)
        signs = 2.0 * rng.binomial(judges, 0.5) - judges
        signed = self._matrix(signs, np.tile(row, count), np.tile(np.bincount(group), count))
        return self._statistics(self.observed, signed)[0]

    def _matrix(self, values: Array, columns: Array, lengths: Array) -> Any:
        """Build a matrix from CSR entries, with a column per profile row; sparse for many groups.

        ``lengths[i]`` of the entries belong to row i of the matrix.
        """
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
