"""From a profile and its weights to a Problem, and from a distance back to tau."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from kemeny.problem.problem import Problem, narrowed
from kemeny.problem.rounding import rounded_problem
from kemeny.profile import Profile, Unranked
from kemeny.ranking import Ranking, as_ranking, ranks_of, spread
from kemeny.tally import Tally, position_shares, tally
from kemeny.utils.arrays import EXACT_FLOAT, Array, blocks, common_divisor, narrowest, transposed
from kemeny.utils.graphs import bit_rows, strong_components
from kemeny.weights import Penalties, placed_penalties

_FEW_ITEMS = 8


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
        before, tie = problem.unrounded or (problem.before, problem.stored_tie)

        def compared(rows: slice) -> Array:
            either: Array = before[rows] + (
                transposed(before[:, rows]) if tie is None else tie[rows]
            )
            return either > 0

        # Nearly always a few items, each compared with an earlier one, between them reach all.
        reached = np.arange(problem.size) == 0
        if problem.size > 1:
            reached |= compared(slice(1))[0]
        for _ in range(_FEW_ITEMS):
            if reached.all():
                return []
            item = int(reached.argmin())
            others = compared(slice(item, item + 1))[0]
            if not (others & reached).any():
                break
            reached |= others
            reached[item] = True
        arcs = [row for rows in blocks(*before.shape) for row in bit_rows(compared(rows))]
        groups, names = sorted(strong_components(arcs, arcs)), self.names
        return [[names[item] for item in group] for group in groups] if len(groups) > 1 else []


def build_costs(
    profile: Profile,
    *,
    ties: bool = True,
    unranked: Unranked = "ignore",
    without: Any = (),
    **weighting: Any,
) -> Costs:
    """Weigh the judges' disagreements, and take out the items that can have no place."""
    penalties = placed_penalties(profile, unranked, without, **weighting)
    if profile.wins is not None:
        unranked = "ignore"
    counts = tally(profile, unranked, penalties.kept)
    placed = penalties.kept
    positions = None if profile.wins is not None else partial(position_shares, profile, placed)
    problem = _weighted(counts, penalties, bool(ties), positions)
    before = problem.before if problem.unrounded is None else problem.unrounded[0]
    # Whether a judge ties a pair or orders it, its two entries of `before` add up to 2.
    compared = float(before.sum()) * (1 if problem.rounded else float(problem.unit))
    most = float(profile.votes.sum()) * penalties.total()
    return Costs(profile, unranked, problem, placed, compared, most)


def _weighted(
    counts: Tally, penalties: Penalties, ties: bool, positions: Callable[[], Array] | None
) -> Problem:
    before, tie, matrix = counts.before, counts.stored_tie, penalties.matrix
    unit = counts.unit * penalties.unit
    if before.dtype.kind == "i" and (matrix is None or matrix.dtype.kind == "i"):
        largest = float(before.max(initial=0)) * (
            1 if matrix is None else int(matrix.max(initial=0))
        )
        small = largest * before.size < EXACT_FLOAT
        if small or _total(before, matrix) < EXACT_FLOAT:
            if matrix is not None:
                matrix = matrix.astype(narrowest(largest, len(matrix)), copy=False)
                before, tie = before * matrix, None if tie is None else tie * matrix
            # Without `tie` the entries stay even, so that the mean of any two is whole.
            divisor = (
                common_divisor(before, known=2) // 2 if tie is None else common_divisor(tie, before)
            )
            matrices = [before] if tie is None else [before, tie]
            for costs in matrices if divisor > 1 else ():
                costs //= divisor
            before, *stored = narrowed(*matrices)
            tie, unit = next(iter(stored), None), unit * Fraction(divisor or 1)
            return Problem(before, tie, ties, unit, positions=positions)  # type: ignore[arg-type]
    factor = float(unit) if matrix is None else float(unit) * matrix
    problem = rounded_problem(counts.before * factor, counts.tie * factor, ties)
    return replace(problem, positions=positions)


def _total(before: Array, penalties: Array | None) -> float:
    """The sum of the weighted costs, without a second matrix."""
    if penalties is None:
        return float(before.sum(dtype=float))
    return float(np.einsum("ij,ij->", before, penalties, dtype=float))
