"""From a profile and its weights to a Problem, and from a distance back to tau."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Unpack

from kemeny.data.positions import position_shares
from kemeny.data.profile import Profile, Unranked
from kemeny.data.ranking import Ranking, as_ranking, ranks_of, spread
from kemeny.data.tally import Tally, tally
from kemeny.data.weights import Penalties, Weighting, placed_penalties
from kemeny.model.problem import Problem, narrowed
from kemeny.model.rounding import rounded_problem
from kemeny.support.arrays import EXACT_FLOAT, Array, blocks, common_divisor, narrowest
from kemeny.support.graphs import bit_rows, strong_components


@dataclass(frozen=True, eq=False)
class Costs:
    """A Problem, with what is needed to put its answers in the user's terms.

    Attributes
    ----------
    placed
        The profile's index of each item of the problem.
    compared, most
        C and V·D of the definition of tau.
    """

    profile: Profile
    unranked: Unranked
    problem: Problem
    placed: Array
    compared: float
    most: float

    @property
    def names(self) -> list[str]:
        """The names of the problem's items."""
        return [self.profile.items[item] for item in self.placed]

    def tau(self, distance: float) -> float | None:
        """The mean correlation of the judges with a ranking at this distance."""
        return (self.compared - 2 * distance) / self.most if self.most else None

    def ranking(self, ranks: Array) -> Ranking:
        """Dense ranks of the problem's items, as a ranking of the profile's."""
        return Ranking(self.profile.items, spread(ranks, self.placed, len(self.profile.items)))

    def ranks(self, ranking: Any) -> Array:
        """A user's ranking as ranks of the problem's items."""
        return ranks_of(as_ranking(ranking, self.profile.items), self.placed)

    def unconnected(self) -> list[list[str]]:
        """The groups of items that nothing compares with each other, if there are several."""
        problem = self.problem
        before, tie = problem.unrounded or (problem.before, problem.tie)
        if problem.size < 2 or (before[0, 1:] + tie[0, 1:]).all():
            return []
        arcs = [
            row
            for rows in blocks(problem.size, problem.size)
            for row in bit_rows((before[rows] > 0) | (tie[rows] > 0))
        ]
        groups, names = sorted(strong_components(arcs, arcs)), self.names
        return [[names[item] for item in group] for group in groups] if len(groups) > 1 else []


def build_costs(
    profile: Profile,
    *,
    ties: bool = True,
    unranked: Unranked = "ignore",
    **weighting: Unpack[Weighting],
) -> Costs:
    """Weigh the judges' disagreements, and take out the items that can have no place."""
    penalties = placed_penalties(profile, unranked, **weighting)
    if profile.wins is not None:
        unranked = "ignore"
    counts = tally(profile, unranked, penalties.kept)
    problem = _weighted(counts, penalties, bool(ties))
    placed = penalties.kept
    if profile.wins is None:
        problem = replace(problem, positions=partial(position_shares, profile, placed))
    before = problem.before if problem.unrounded is None else problem.unrounded[0]
    # Whether a judge ties a pair or orders it, its two entries of `before` add up to 2.
    compared = float(before.sum()) * (1 if problem.rounded else float(problem.unit))
    most = float(profile.votes.sum()) * penalties.total()
    return Costs(profile, unranked, problem, placed, compared, most)


def _weighted(counts: Tally, penalties: Penalties, ties: bool) -> Problem:
    before, tie, matrix = counts.before, counts.tie, penalties.matrix
    unit = counts.unit * penalties.unit
    if before.dtype.kind == "i" and (matrix is None or matrix.dtype.kind == "i"):
        largest = float(before.max(initial=0)) * (
            1 if matrix is None else int(matrix.max(initial=0))
        )
        small = largest * before.size < EXACT_FLOAT
        if small or (before * (1.0 if matrix is None else 1.0 * matrix)).sum() < EXACT_FLOAT:
            if matrix is not None:
                matrix = matrix.astype(narrowest(largest, len(matrix)), copy=False)
                before, tie = before * matrix, tie * matrix
            divisor = common_divisor(tie, before) or 1
            if divisor > 1:
                before //= divisor
                tie //= divisor
            before, tie = narrowed(before, tie)
            return Problem(before, tie, ties, unit * Fraction(divisor))
    factor = float(unit) if matrix is None else float(unit) * matrix
    return rounded_problem(before * factor, tie * factor, ties)
