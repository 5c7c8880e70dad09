"""From a profile and its weights to a Problem, and from a ranking back to the user's terms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from kemeny.problem.matrices import rounded_down
from kemeny.problem.problem import Ballots, Problem, narrowed
from kemeny.problem.sparse import NO_ARCS, SparseProblem
from kemeny.profile import Profile, Unranked
from kemeny.ranking import Ranking, as_ranking, ranks_of, spread
from kemeny.tally import SparseTally, Tally, position_shares, sparse_tally, tally
from kemeny.utils.arrays import EXACT_FLOAT, Array, blocks, common_divisor, narrowest, transposed
from kemeny.utils.errors import KemenyError
from kemeny.utils.graphs import Arcs, bit_rows, strong_components
from kemeny.utils.limits import MAX_ARCS, MAX_ITEMS
from kemeny.weights import Penalties, placed_penalties

# A problem is held as arcs from this many items on, if at most this share of its pairs is compared,
# or if it has only a few arcs for each item.
_FEWEST_SPARSE_ITEMS = 100
_SPARSE_SHARE = 0.1
_FEW_ARCS_PER_ITEM = 10
# Up to this many items, the dense search does better on long lists: many arcs for each item.
_MOST_DENSE_ITEMS = 4_000
_MOST_ARCS_PER_ITEM = 40
# `_dense_groups` tries to connect all items with this many rows before it searches for components.
_FEW_ROWS = 8
# The limit on distinct judges × items², which is the size of the rows on each judge's distance.
MOST_JUDGE_TERMS = 20_000_000


@dataclass(frozen=True, eq=False)
class Costs:
    """A Problem, with what is needed to put its answers in the user's terms.

    Attributes
    ----------
    placed
        The profile's index of each item of the problem.
    total_penalty
        The sum of the penalties over all ordered pairs; 0 for costs that have no judges.
    """

    profile: Profile
    unranked: Unranked
    problem: Problem
    placed: Array
    total_penalty: float

    @cached_property
    def compared(self) -> float:
        """The distance of a strict order plus that of its reverse: C in the definition of tau."""
        problem = self.problem
        if not self.total_penalty:
            return 0
        if isinstance(problem, SparseProblem):
            both = problem.real or (problem.wins, problem.draws)
            total = 2 * sum(arcs.weights.sum() for arcs in both)
        elif problem.unrounded is None:
            total = problem.before.sum()
        else:
            total = np.sort(problem.unrounded[0], axis=None).sum()
        return float(total) * (1 if problem.rounded else float(problem.unit))

    @property
    def most(self) -> float:
        """What `compared` would be if every judge compared every pair: votes × total penalty."""
        return float(self.profile.votes.sum()) * self.total_penalty

    @property
    def names(self) -> list[str]:
        """The names of the problem's items."""
        return [self.profile.items[item] for item in self.placed.tolist()]

    def tau(self, distance: float) -> float | None:
        """The mean correlation of the judges with a ranking at this distance."""
        return (self.compared - 2 * distance) / self.most if self.most else None

    def ranking(self, ranks: Array) -> Ranking:
        """Dense ranks of the problem's items, as a ranking of the profile's."""
        return Ranking(self.profile.items, spread(ranks, self.placed, len(self.profile.items)))

    def ranks(self, ranking: Any) -> Array:
        """A user's ranking as ranks of the problem's items."""
        return ranks_of(as_ranking(ranking, self.profile.items), self.placed)

    def groups(self) -> list[Array]:
        """The connected components of the comparisons, sorted by their first item in the input."""
        problem = self.problem
        if isinstance(problem, SparseProblem):
            wins, draws = problem.real or (problem.wins, problem.draws)
            groups = wins.joined(draws).components(problem.size, "weak")
        else:
            groups = _dense_groups(problem)
        return sorted(groups, key=lambda group: self.placed[group].min())

    def followed(self, ranks: Array) -> float | None:
        """The weighted share of the strict comparisons that a ranking follows; None without any.

        A pair that the ranking ties counts a half.
        """
        problem = self.problem
        if not self.compared:
            return None
        if isinstance(problem, SparseProblem):
            tails, heads, weights = problem.real[0] if problem.real else problem.wins
            total = weights.sum().item()
            ahead, behind = ranks[tails] < ranks[heads], ranks[tails] > ranks[heads]
            lead = (weights[ahead].sum() - weights[behind].sum()).item()
        else:
            # With weight W for i and L for j, a tie costs W + L and the orders differ by 2(W − L).
            total = lead = 0
            true = problem if problem.unrounded is None else Problem(*problem.unrounded)
            for rows, ahead, behind, tied in true.strips():
                total += tied.sum().item() / 2
                lead += ((behind - ahead) * (ranks[rows, None] < ranks)).sum().item() / 2
        return min(max((total + lead) / 2, 0), total) / total if total else None

    def gaps(self, ranks: Array) -> Array:
        """δ: the cost of swapping each two neighbours of a strict order, as a share of the sum."""
        problem = self.problem
        if isinstance(problem, SparseProblem):
            tails, heads, weights = problem.real[0] if problem.real else problem.wins
            steps = ranks[heads] - ranks[tails]
            near = np.abs(steps) == 1
            gap = np.minimum(ranks[tails[near]], ranks[heads[near]]) - 1
            changes = np.bincount(gap, steps[near] * weights[near], max(0, len(ranks) - 1))
        else:
            before, order = (problem.unrounded or [problem.before])[0], ranks.argsort()
            changes = before[order[1:], order[:-1]] - before[order[:-1], order[1:]]
        shares: Array = np.abs(changes) / (np.abs(changes).sum() or 1)
        return shares

    def feedback_arcs(self, ranks: Array) -> Arcs:
        """The profile's arcs that do not point forwards, with the profile's indices and weights.

        Unplaced items count as tied for last, so that removing these arcs leaves no cycle.
        """
        everyone = np.full(len(self.profile.items), np.inf)
        everyone[self.placed] = ranks
        arcs = self.profile.arcs
        return arcs.where(everyone[arcs.tails] >= everyone[arcs.heads])


def build_costs(
    profile: Profile,
    *,
    ties: bool = True,
    unranked: Unranked = "ignore",
    without: Any = (),
    **weighting: Any,
) -> Costs:
    """Build the cost of each pair from the judges' rankings, for the items that can be placed.

    The indices in ``without`` are left out too. Few comparisons give a `SparseProblem`.
    """
    penalties = placed_penalties(profile, unranked, without, **weighting)
    placed = penalties.kept
    fields: dict[str, Any] = {"ties": bool(ties)}
    if profile.pairwise:
        unranked = "ignore"
    else:
        fields["positions"] = partial(position_shares, profile, placed)
        fields["ballots"] = partial(_ballots, profile, placed, unranked)
    problem: Problem
    if unranked == "ignore" and _sparse_pays(profile, len(placed)):
        problem = _sparse_problem(sparse_tally(profile, placed), penalties, fields)
    else:
        problem = _dense_problem(tally(profile, unranked, placed), penalties, fields)
    return Costs(profile, unranked, problem, placed, penalties.total())


def _dense_groups(problem: Problem) -> list[Array]:
    before, tie = problem.unrounded or (problem.before, problem.stored_tie)

    def compared(rows: slice) -> Array:
        either: Array = before[rows] + (transposed(before[:, rows]) if tie is None else tie[rows])
        return either > 0

    # Shortcut: nearly always the rows of a few connected items already reach all the others.
    reached = np.zeros(problem.size, bool)
    for _ in range(min(_FEW_ROWS, problem.size)):
        item = int(reached.argmin())
        others = compared(slice(item, item + 1))[0]
        if item and not (others & reached).any():
            break
        reached |= others
        reached[item] = True
        if reached.all():
            return [np.arange(problem.size)]
    arcs = [row for rows in blocks(*before.shape) for row in bit_rows(compared(rows))]
    return [np.array(group) for group in strong_components(arcs, arcs)]


def _ballots(profile: Profile, placed: Array, unranked: Unranked) -> Ballots:
    return Ballots(*profile.entries.among(placed, len(profile.items)), profile.votes, unranked)


def _sparse_pays(profile: Profile, size: int) -> bool:
    if size < _FEWEST_SPARSE_ITEMS or size > MAX_ITEMS:
        return size > MAX_ITEMS
    most = min(MAX_ARCS, max(_SPARSE_SHARE * size * (size - 1) / 2, _FEW_ARCS_PER_ITEM * size))
    if size <= _MOST_DENSE_ITEMS:
        most = min(most, _MOST_ARCS_PER_ITEM * size)
    return profile.comparisons <= most


def _sparse_problem(
    counts: SparseTally, penalties: Penalties, fields: dict[str, Any]
) -> SparseProblem:
    both, unit = counts.wins.joined(counts.draws), counts.unit * penalties.unit
    is_win = np.arange(len(both.tails)) < len(counts.wins.tails)
    factors = np.int64(1) if penalties.values is None else penalties.of_pairs(*both[:2])
    real = both.weights * factors.astype(float)
    whole = both.weights.dtype.kind == factors.dtype.kind == "i" and 2 * real.sum() < EXACT_FLOAT
    if whole:
        weights = both.weights * factors
        divisor = common_divisor(weights) or 1
        weights, unit = weights // divisor, unit * divisor
    else:
        weights = real * float(unit)
    both = both._replace(weights=weights)
    wins, draws = both.where(is_win & (weights > 0)), both.where(~is_win & (weights > 0))
    if whole:
        return SparseProblem(nodes=counts.size, wins=wins, draws=draws, unit=unit, **fields)
    unrounded = SparseProblem(nodes=counts.size, wins=NO_ARCS, real=(wins, draws), **fields)
    return unrounded.rounded_for([])


def _dense_problem(counts: Tally, penalties: Penalties, fields: dict[str, Any]) -> Problem:
    before, matrix, unit = counts.before, penalties.matrix, counts.unit * penalties.unit
    if not _fits_integers(before, matrix):
        factor = float(unit) if matrix is None else float(unit) * matrix
        real = before * factor, counts.tie * factor
        before, tie, unit = rounded_down(*real)
        return Problem(before, tie, unit=unit, unrounded=real, **fields)
    costs = [before] if counts.stored_tie is None else [before, counts.stored_tie]
    if matrix is not None:
        largest = float(before.max(initial=0)) * int(matrix.max(initial=0))
        matrix = matrix.astype(narrowest(largest, len(matrix)), copy=False)
        costs = [one * matrix for one in costs]
    # Without `tie` the entries stay even, so that the mean of any two is whole.
    divisor = common_divisor(*costs) if len(costs) == 2 else common_divisor(*costs, known=2) // 2
    if divisor > 1:
        unit *= divisor
        for one in costs:
            one //= divisor
    before, *ties = narrowed(*costs)
    return Problem(before, ties[0] if ties else None, unit=unit, **fields)  # type: ignore[arg-type]


def _fits_integers(before: Array, penalties: Array | None) -> bool:
    """Whether both arrays have integer dtypes, and ``before * penalties`` sums to under 2^53."""
    if before.dtype.kind != "i" or (penalties is not None and penalties.dtype.kind != "i"):
        return False
    largest_penalty = 1 if penalties is None else int(penalties.max(initial=0))
    if float(before.max(initial=0)) * largest_penalty * before.size < EXACT_FLOAT:
        return True
    factors = np.broadcast_to(1 if penalties is None else penalties, before.shape)
    return bool(np.einsum("ij,ij->", before, factors, dtype=float) < EXACT_FLOAT)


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
        """Each distinct judge's cost matrices, as judges × (before, tie) × items × items.

        Of judges with one ranking only the heaviest is kept, since it is always the farthest.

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
