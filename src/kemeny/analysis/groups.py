"""Do groups of judges differ?"""

from collections.abc import Mapping
from typing import Any

from kemeny.analysis.differences import largest_differences
from kemeny.analysis.group_test import GroupTest
from kemeny.analysis.grouping import grouping
from kemeny.analysis.groups_result import Groups
from kemeny.analysis.intervals import from_majorities
from kemeny.analysis.study import Study, levels_of
from kemeny.measures.distances import require_judges
from kemeny.options import GROUPS, takes, with_defaults
from kemeny.result import Result
from kemeny.utils.arrays import Array
from kemeny.utils.errors import require_whole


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
    study = Study.of(profile, options)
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
    results = {name: study.solve(study.profile.take(group == at)) for at, name in enumerate(names)}
    levels = levels_of([result, *results.values()])
    return Groups(
        result,
        results,
        study.pairs(levels, levels).tau_x(study.penalties.total()),
        test.p_value(permutations, study.seed, asked["advance"]),
        permutations,
        int(study.profile.counts[group < 0].sum()),
        {name: from_majorities(study, own, 0.95) for name, own in results.items()},
        largest_differences(study, result, [own.profile for own in results.values()]),
    )
