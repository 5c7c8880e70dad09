"""Each judge's own pair costs, for the worst judge's distance and for `Model.distance`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kemeny.problem.costs import Costs
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.weights import Penalties

# Distinct judges × items²: the coefficients of the rows that limit each judge's distance.
MOST_JUDGE_TERMS = 20_000_000


@dataclass(frozen=True, eq=False)
class JudgeCosts:
    """The costs of a problem split by judge. ``penalties()`` has the problem's items in order."""

    costs: Costs
    penalties: Callable[[], Penalties]

    def __post_init__(self) -> None:
        if self.costs.profile.judges is None:
            raise KemenyError(
                "Pairwise input and bare costs have no judges, so there is no judge's distance."
            )

    def of_judge(self, row: int) -> tuple[Array, Array]:
        """``before`` and ``tie`` of one row of the profile, times its weight but not its count."""
        profile = self.costs.profile
        levels = profile.levels[row, self.costs.placed].astype(np.int32)
        ranked = levels > 0
        levels[~ranked] = levels.max(initial=0) + 1
        weight = profile.weights[row] * self._penalty
        if self.costs.unranked == "ignore":
            weight *= ranked[:, None] & ranked
        elif self.costs.unranked == "below":
            weight *= ranked[:, None] | ranked
        behind = np.sign(levels[:, None] - levels)
        return weight * (1 + behind), weight * np.abs(behind)

    def distinct(self) -> Array:
        """Judges × (before, tie) × items × items, for the judges who can be the farthest.

        They are sorted by their rankings, so the order of the profile's rows does not matter.
        """
        profile, size = self.costs.profile, len(self.costs.placed)
        voting = np.flatnonzero(profile.votes > 0)
        # Of judges who agree, the one of most weight is always the farthest.
        voting = voting[np.argsort(-profile.weights[voting], kind="stable")]
        levels = profile.levels[voting][:, self.costs.placed]
        rows = voting[np.unique(levels, axis=0, return_index=True)[1]]
        if len(rows) * size**2 > MOST_JUDGE_TERMS:
            raise KemenyError(
                f"The worst judge's distance takes at most {MOST_JUDGE_TERMS:,} distinct judges × "
                f"items², and {len(rows):,} × {size:,}² is more."
            )
        return np.array([self.of_judge(row) for row in rows])

    @cached_property
    def _penalty(self) -> Array:
        return self.penalties().dense()
