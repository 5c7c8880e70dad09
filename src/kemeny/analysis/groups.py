"""Do groups of judges differ?"""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from kemeny.analysis.study import Study, listed, merged, prepare_for, recounted
from kemeny.api.result import Result
from kemeny.api.settings import Settings
from kemeny.api.written import Written
from kemeny.data.profile import Profile
from kemeny.data.tables import in_row_order
from kemeny.data.tally import tally
from kemeny.formats.cells import MISSING, name_key, usual_spellings
from kemeny.formats.grid import cell_text
from kemeny.measures.distances import require_judges
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError, require_whole
from kemeny.support.text import columns_text, counted, listing

MOST_GROUPS = 100


@dataclass(frozen=True, repr=False)
class Groups(Written):
    """Each group's consensus beside the overall one.

    Attributes
    ----------
    tau
        Between every two of these rankings: the overall one first, then the groups in order.
    p_value
        The chance of groups at least this far apart, if judges fell into them at random.
    ungrouped
        How many judges have no group. They count only in the overall consensus.
    """

    result: Result
    groups: dict[str, Result]
    tau: Array
    p_value: float
    permutations: int
    ungrouped: int

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {
            "groups": [
                {"name": name, **result.to_dict(), "tau_with_overall": tau}
                for (name, result), tau in zip(
                    self.groups.items(), listed(self.tau[0, 1:]), strict=True
                )
            ],
            "tau_between": listed(self.tau[1:, 1:]),
            "p_value": self.p_value,
            "permutations": self.permutations,
            "ungrouped": self.ungrouped,
        }

    @property
    def verdict(self) -> str:
        """The test's outcome, in a sentence."""
        finding = "differ" if self.p_value <= 0.05 else "are not shown to differ"
        left_out = f" {counted(self.ungrouped, 'judge')} had no group." * bool(self.ungrouped)
        return (
            f"At the 5% level the groups {finding}: p = {self.p_value:.3g}, from "
            f"{counted(self.permutations, 'permutation')}.{left_out}"
        )

    def table(self) -> list[Sequence[object]]:
        """Each item's rank overall and in each group."""
        ranks = (result.ranks for result in (self.result, *self.groups.values()))
        return [("item", "all", *self.groups), *zip(self.result.items, *ranks, strict=True)]

    def __str__(self) -> str:
        results, names = [self.result, *self.groups.values()], ["all", *self.groups]
        rows: list[list[object]] = [
            ["item", *names],
            *side_by_side(results),
            [""] * (len(names) + 1),
        ]
        rows += [["judges", *(r.judges for r in results)], ["status", *(r.status for r in results)]]
        rows += [
            [f"tau with {n}", *(f"{t:.3f}" for t in row)]
            for n, row in zip(names, self.tau, strict=True)
        ]
        table = columns_text(rows, "<" + ">" * len(names))
        return "\n".join([table, "", self.verdict, self.result.summary()])


def side_by_side(results: list[Result]) -> list[list[object]]:
    """Each item with its rank in each result, in the order of the first."""
    rows = zip(results[0].items, *(result.ranks for result in results), strict=True)
    ordered = sorted(rows, key=lambda row: row[1] or len(results[0].items) + 1)
    return [["-" if cell is None else cell for cell in row] for row in ordered]


def compare_groups(
    profile: Any, by: Any, *, permutations: int = 999, **settings: Unpack[Settings]
) -> Groups:
    """Solve for each group, and test whether the groups differ.

    ``by`` names one of the profile's columns, or gives a group for each row. The test's statistic
    is the between-group sum of squares of the judges' mean costs for each pair, times its penalty.
    It sees differences in the strength of a preference even where the consensus is the same.

    >>> compare_groups([["A", "B"]] * 9 + [["B", "A"]] * 9, ["x"] * 9 + ["y"] * 9).p_value < 0.01
    True
    """
    study = Study.of(profile, settings)
    return groups_around(study, None, groups_by_row(by, profile, study.profile), permutations)


def groups_by_row(by: Any, source: Any, profile: Profile) -> Any:
    """The groups of the source's rows, for those of them that its profile kept."""
    if isinstance(by, str):
        return by
    rows = len(profile.levels) + profile.dropped
    if isinstance(source, str) or not isinstance(source, Sized) or len(source) != rows:
        return in_row_order(by, None, profile.labels)
    cells = list(in_row_order(by, source))
    return [cells[row - 1] for row in profile.origins.tolist()] if len(cells) == rows else cells


def groups_around(study: Study, result: Result | None, by: Any, permutations: int) -> Groups:
    """`compare_groups`, with the overall consensus if that is already found."""
    permutations = require_whole("The number of permutations", permutations, 1)
    require_judges(study.profile)
    names, group = _grouping(study.profile, by)
    result = result or study.solve()
    results = {name: study.solve(study.profile.take(group == at)) for at, name in enumerate(names)}
    levels = np.array(
        [[rank or 0 for rank in r.ranks] for r in (result, *results.values())], np.int16
    )
    tau = study.pairs(levels, levels).tau_x(study.penalties.total())
    p_value = _p_value(study, group, len(names), permutations)
    ungrouped = int(study.profile.counts[group < 0].sum())
    return Groups(result, results, tau, p_value, permutations, ungrouped)


def _grouping(profile: Profile, by: Any) -> tuple[list[str], Array]:
    """The groups' names, and each row's group, or -1."""
    if isinstance(by, str):
        found = [name for name in profile.columns if name_key(name) == name_key(by)]
        if not found:
            known = listing(profile.columns, 20) or "none"
            raise KemenyError(
                f"There is no column {listing([by])} to group by. There are: {known}."
            )
        by = profile.columns[by if by in found else found[0]]
    cells = [cell_text(cell) for cell in by]
    if len(cells) != len(profile.levels):
        raise KemenyError(f"There are {len(cells):,} groups for {len(profile.levels):,} rows.")
    voting = zip(cells, (profile.votes > 0).tolist(), strict=True)
    spellings = usual_spellings(
        (c, 1) for c, votes in voting if votes and name_key(c) not in MISSING
    )
    names = sorted(spellings.values())
    if not 2 <= len(names) <= MOST_GROUPS:
        raise KemenyError(
            f"Grouping needs 2 to {MOST_GROUPS} groups, and there are {len(names):,}."
        )
    index = {name.casefold(): at for at, name in enumerate(names)}
    by_cell = {cell: index.get(name_key(cell), -1) for cell in set(cells)}
    return names, np.array([by_cell[cell] for cell in cells])


def _p_value(study: Study, group: Array, count: int, permutations: int) -> float:
    profile, row = merged(study.profile.take(group >= 0))
    if profile.counts.sum() >= 10**9:
        raise KemenyError("The permutation test takes fewer than 1,000,000,000 judges.")
    observed = np.zeros((count, len(profile.levels)), np.int64)
    np.add.at(observed, (group[group >= 0], row), study.profile.counts[group >= 0])
    prepare_for(permutations, profile)
    penalties = study.penalties.dense()

    def spread(parts: Array) -> float:
        total = 0.0
        for counts in parts:
            part = recounted(profile, counts)
            if votes := part.votes.sum():
                own = tally(part, study.unranked, study.penalties.kept)
                squares = np.square(own.before, dtype=float) + np.square(own.tie, dtype=float)
                total += float((penalties * squares).sum()) * float(own.unit) ** 2 / votes
        return total

    rng, sizes = np.random.default_rng(study.seed), observed.sum(axis=1)
    # Dealing judge by judge is quicker, unless rows stand for very many of them.
    method: Any = "count" if sizes.sum() < 20 * len(profile.levels) else "marginals"
    at_least, extreme = spread(observed) * (1 - 1e-12), 1
    for _ in range(permutations):
        left, dealt = profile.counts.copy(), np.empty_like(observed)
        for at, size in enumerate(sizes):
            dealt[at] = rng.multivariate_hypergeometric(left, size, method=method)
            left -= dealt[at]
        extreme += spread(dealt) >= at_least
    return float(extreme / (permutations + 1))
