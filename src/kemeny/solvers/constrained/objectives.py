"""Each judge's own distance, and the models that keep the largest of them small."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy import sparse

from kemeny.mip.linear import ConstraintMatrix, Variables
from kemeny.mip.linear_ordering import Objective, OrderingModel
from kemeny.mip.linear_scaling import ROW_TOLERANCE, whole_multiples
from kemeny.profile import Profile, Unranked
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.weights import Penalties

# Distinct judges × items²: the coefficients of the rows that limit each judge's distance.
MOST_JUDGE_TERMS = 20_000_000


@dataclass(frozen=True, eq=False)
class Judges:
    """What each row of a profile holds against each way of placing a pair."""

    profile: Profile
    unranked: Unranked
    penalties: Penalties

    def costs(self, row: int) -> tuple[Array, Array]:
        """The costs of i ahead of j and of tying them, times the row's weight but not its count."""
        levels = self.profile.levels[row, self.penalties.kept].astype(np.int32)
        ranked = levels > 0
        levels[~ranked] = levels.max(initial=0) + 1
        pair = {"ignore": np.logical_and, "below": np.logical_or}.get(self.unranked)
        weight = self.profile.weights[row] * self._penalty
        weight = weight if pair is None else weight * pair.outer(ranked, ranked)
        behind = np.sign(levels[:, None] - levels)
        return weight * (1 + behind), weight * np.abs(behind)

    def distinct_costs(self, *, ties: bool) -> "JudgeCosts":
        """Those of each kind of judge who counts, in an order that is not the profile's."""
        profile, size = self.profile, len(self.penalties.kept)
        voting = np.flatnonzero(profile.votes > 0)
        # Of judges who agree, the one of most weight is always the farthest.
        voting = voting[np.argsort(-profile.weights[voting], kind="stable")]
        levels = profile.levels[voting][:, self.penalties.kept]
        rows = voting[np.unique(levels, axis=0, return_index=True)[1]] if size else voting[:1]
        if len(rows) * size**2 > MOST_JUDGE_TERMS:
            raise KemenyError(
                f"The worst judge's distance takes at most {MOST_JUDGE_TERMS:,} distinct judges × "
                f"items², and {len(rows):,} × {size:,}² is more."
            )
        costs = np.array([self.costs(row) for row in rows])
        costs[:, 1] = np.triu(costs[:, 1], 1) * ties
        fit = whole_multiples(costs.reshape(len(rows), -1))
        return JudgeCosts(*fit, True) if fit else JudgeCosts(costs.reshape(len(rows), -1))

    @cached_property
    def _penalty(self) -> Array:
        return self.penalties.dense()


@dataclass(frozen=True, eq=False)
class JudgeCosts:
    """A row for each judge, over a layout's columns for pairs, in multiples of ``unit``."""

    matrix: Array
    unit: Fraction = Fraction(1)
    whole: bool = False

    def worst(self, point: Array) -> float:
        """The largest distance of a judge, in this unit."""
        return float((self.matrix @ point[: self.matrix.shape[1]]).max())

    def in_users_terms(self, distance: float) -> float:
        """A distance in this unit, in the user's."""
        return Objective(np.zeros(0), unit=self.unit).in_users_terms(distance)

    def minimax(self, base: OrderingModel, most: float | None = None) -> OrderingModel:
        """``base`` with a last variable z that no judge's distance exceeds, and z as its objective.

        ``most`` is a worst distance that some solution of ``base`` is known to reach.
        """
        most = float(self.matrix.sum(axis=1).max()) if most is None else most
        layout = replace(base.layout, own=base.layout.own + 1)
        z = ConstraintMatrix.of(
            np.full((len(self.matrix), 1), base.layout.width), 1, layout.width, 0
        )
        limits = self._rows(layout.width, most, 0)
        rows = ConstraintMatrix.stacked(
            [base.rows, limits._replace(matrix=limits.matrix - z.matrix)], layout.width
        )
        upper = most if self.whole else most * (1 + ROW_TOLERANCE)
        own = base.own.plus(Variables(np.zeros(1), np.array([upper]), np.array([self.whole])))
        objective = Objective(np.append(np.zeros(base.layout.width), 1), unit=self.unit)
        return OrderingModel(layout, base.ties, objective, rows, own)

    def limited(self, base: OrderingModel, most: float) -> OrderingModel:
        """``base`` with no judge's distance above ``most``."""
        width = base.layout.width
        limits = self._rows(width, most, most if self.whole else most * (1 + ROW_TOLERANCE / 10))
        return replace(base, rows=ConstraintMatrix.stacked([base.rows, limits], width))

    def _rows(self, width: int, most: float, side: float) -> ConstraintMatrix:
        # A pair that alone costs more than ``most`` is ruled out as well by a smaller number.
        cap = (
            most + 1
            if self.whole
            else 2 * most or self.matrix.min(initial=1, where=self.matrix > 0)
        )
        count = len(self.matrix)
        matrix = sparse.csr_array(self.matrix.clip(max=cap))
        return ConstraintMatrix.stacked(
            [ConstraintMatrix(matrix, np.full(count, -np.inf), np.full(count, side))], width
        )
