"""Do groups of judges differ, and on which pairs of items?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from kemeny.analysis.group_test import GroupTest
from kemeny.analysis.grouping import grouping
from kemeny.analysis.intervals import majority_p_values, position_intervals, span_text
from kemeny.analysis.study import Study, levels_of, listed, p_text, pair_votes, rank_cells
from kemeny.measures.distances import require_judges
from kemeny.options import GROUPS, takes, with_defaults
from kemeny.printing import Printable, Section, Table
from kemeny.profile import Profile
from kemeny.result import Result
from kemeny.utils.arrays import Array
from kemeny.utils.errors import require_whole
from kemeny.utils.text import counted, listing

_MOST_DIFFERENCES = 10
_DIFFERENCES_SHOWN = 5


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
        groups = [
            {
                "name": name,
                **result.to_dict(),
                "tau_with_overall": tau,
                "intervals": [span and list(span) for span in self.intervals[name]],
            }
            for (name, result), tau in zip(
                self.groups.items(), listed(self.tau[0, 1:]), strict=True
            )
        ]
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
    """`compare_groups` for a `grouping`, with the overall consensus if that is already found."""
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
    """The pairs whose shares lie farthest apart, each group counting by its effective size."""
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
    """Items × items: the share for i ahead of j, and the effective number of judges behind it."""
    wins, squared = (
        ahead + tied / 2
        for ahead, tied in (pair_votes(profile, study.unranked, items, power) for power in (1, 2))
    )
    total, squares = wins + wins.T, squared + squared.T
    return wins / np.where(total > 0, total, 1), total**2 / np.where(squares > 0, squares, 1)
