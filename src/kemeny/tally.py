"""Count the judges who disagree with each way of placing each pair of items."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from kemeny.profile import Profile, Unranked, sum_by_item
from kemeny.utils.arrays import (
    EXACT_FLOAT,
    ROWS_ADDED_PLAINLY,
    Array,
    as_integers,
    blocks,
    mean_with_transpose,
    narrowest,
    submatrix,
    transposed,
)
from kemeny.utils.graphs import Arcs
from kemeny.utils.jit import interpreting, kernel
from kemeny.utils.limits import MAX_ARCS, require_all_pairs, require_sparse_size
from kemeny.utils.spelling import spell

LAST = np.iinfo(np.int16).max
# Below this many comparisons NumPy finishes before a kernel could be loaded.
_NUMPY_COMPARISONS = 3e7
# From this many items on, a matrix of whole wins is converted without temporary copies.
_MANY_ITEMS = 1_000


@dataclass(frozen=True)
class Tally:
    """Costs before any item weighting, in multiples of ``unit``.

    ``before[i, j]`` is the cost of i ahead of j, and ``tie[i, j]`` that of tying them. They are
    integers where the judges' weights allow it, and floats otherwise. If no judge ties a
    pair, ``tie`` is the mean of the two orders, and need not be stored.
    """

    before: Array
    stored_tie: Array | None
    unit: Fraction

    @cached_property
    def tie(self) -> Array:
        return mean_with_transpose(self.before) if self.stored_tie is None else self.stored_tie


@dataclass(frozen=True)
class SparseTally:
    """The wins and the draws among ``size`` items, in multiples of ``unit``.

    The weights are integers where the judges' weights allow it, and floats otherwise.
    """

    size: int
    wins: Arcs
    draws: Arcs
    unit: Fraction

    def dense(self) -> Tally:
        """The same counts as matrices."""
        size, (tails, heads, weights), draws = self.size, self.wins, self.draws
        # Following a win costs 0, tying it 1, and reversing it 2. Ordering a draw costs 1.
        orders = Arcs(heads, tails, 2 * weights).joined(draws, draws.reversed()).summed()
        whole = weights.dtype.kind == "i"
        kind = narrowest(float(orders.weights.max(initial=0)), size) if whole else float
        if whole and not len(draws.tails):
            return Tally(orders.matrix(size, kind), None, self.unit)
        ties = self.wins.joined(self.wins.reversed())
        return Tally(orders.matrix(size, kind), ties.matrix(size, kind), self.unit)


def sparse_tally(profile: Profile, kept: Array) -> SparseTally:
    """Tally the kept items, ignoring the unranked ones, in time that grows with the comparisons."""
    size = len(profile.items)
    if profile.pairwise:
        wins = profile.arcs
        exact = as_integers(wins.weights)
        if exact is None or exact[0].sum(dtype=float) >= EXACT_FLOAT:
            exact = wins.weights.astype(float), Fraction(1)
        wins, unit = wins._replace(weights=exact[0]), exact[1]
        draws = Arcs(*(part[:0] for part in wins))
    else:
        require_sparse_size(size, profile.comparisons)
        votes, unit = _whole_votes(profile) or (profile.votes, Fraction(1))
        wins, draws = profile.entries.comparisons(votes)
    if not np.array_equal(kept, np.arange(size)):
        wins, draws = wins.among(kept, size), draws.among(kept, size)
    return SparseTally(len(kept), wins, draws, unit)


def _whole_votes(profile: Profile) -> tuple[Array, Fraction] | None:
    """Each row's votes as integers and a unit, if that is exact and their sum is not too large."""
    exact = as_integers(profile.weights)
    if exact is None or exact[0] @ profile.counts.astype(float) >= EXACT_FLOAT / 2:
        return None
    return exact[0] * profile.counts, exact[1]


def tally(profile: Profile, unranked: Unranked, kept: Array) -> Tally:
    """Tally the kept items. The order of the judges has no effect, even on rounding."""
    ignoring = unranked == "ignore" or profile.pairwise
    require_all_pairs(len(kept), "This" if ignoring else spell(unranked=unranked))
    if profile.sparse and profile.comparisons <= MAX_ARCS:
        if ignoring:
            return sparse_tally(profile, kept).dense()
        if len(profile.counts) > len(kept) and (exact := _whole_votes(profile)) is not None:
            return _of_short_lists(profile, unranked, kept, exact[0])
    if profile.wins is not None:
        whole = len(kept) == len(profile.items)
        return _from_wins(profile.wins if whole else submatrix(profile.wins, kept))

    levels = profile.levels if len(kept) == len(profile.items) else profile.levels[:, kept]
    if unranked != "ignore":
        levels = np.where(levels == 0, np.int16(LAST), levels)
    levels = np.ascontiguousarray(levels)
    if (exact := _whole_votes(profile)) is not None:
        votes, unit = exact[0].astype(narrowest(2 * exact[0].sum(), len(kept))), exact[1]
    else:
        order = _canonical_order(levels, profile.votes)
        levels, votes, unit = levels[order], profile.votes[order], Fraction(1)

    # Two items on the level `untied` count as not compared. Under "below" they are the unranked.
    untied = LAST if unranked == "below" else 0
    if votes.dtype.kind == "i" and not _any_ties(levels, untied):
        if _numpy_is_quicker(levels, votes):
            return Tally(_strict_costs(levels, votes), None, unit)
        before = np.zeros((len(kept), len(kept)), votes.dtype)
        for some in blocks(*levels.shape):
            _add.compiled(levels[some], votes[some], untied, before, before[:0])
        np.fill_diagonal(before, 0)
        return Tally(before, None, unit)
    if votes.dtype.kind == "i" or len(votes) <= ROWS_ADDED_PLAINLY:
        return Tally(*_added(levels, votes, untied), unit)
    parts = _exact_parts(votes)
    before, tie = _added(levels, next(parts), untied)
    for part in parts:
        for matrix, more in zip((before, tie), _added(levels, part, untied), strict=True):
            matrix += more
    return Tally(before, tie, unit)


def _of_short_lists(profile: Profile, unranked: Unranked, kept: Array, votes: Array) -> Tally:
    """The tally under "below" or "last", in sparse steps. ``votes`` has an integer for each row."""
    ranked_pairs, total = sparse_tally(profile, kept).dense(), int(votes.sum())
    kind = narrowest(2 * total, len(kept))
    before = ranked_pairs.before.astype(kind)
    ranked = sum_by_item(profile, votes)[kept].astype(kind)
    # The votes that rank j and not i. Those that rank both cost 2 in the two orders together.
    only_second = ranked - mean_with_transpose(before)
    before += 2 * only_second
    if unranked == "last":
        before += total - ranked[:, None] - only_second
    tie = ranked_pairs.tie + only_second + only_second.T
    for matrix in (before, tie):
        np.fill_diagonal(matrix, 0)
    return Tally(before, tie, ranked_pairs.unit)


def _from_wins(wins: Array) -> Tally:
    if len(wins) >= _MANY_ITEMS and (largest := 2 * float(wins.max())) < 2**29:
        whole = wins.astype(narrowest(largest, len(wins)), copy=False)
        if all(np.array_equal(whole[rows], wins[rows]) for rows in blocks(*wins.shape)):
            before = transposed(whole)
            before *= 2
            return Tally(before, None, Fraction(1))
    wins, unit = as_integers(wins) or (wins, Fraction(1))
    losses = transposed(wins)
    return Tally(2 * losses, wins + losses, unit)


def _canonical_order(levels: Array, votes: Array) -> Array:
    """Indices that sort the rows by their bytes, so that float sums ignore the judges' order."""
    rows = np.ascontiguousarray(np.hstack([votes[:, None].view(np.int16), levels]))
    return rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel().argsort()


def _any_ties(levels: Array, untied: int) -> bool:
    for rows in blocks(*levels.shape):
        ordered = np.sort(levels[rows])
        if ((ordered[:, :-1] == ordered[:, 1:]) & (ordered[:, 1:] != untied)).any():
            return True
    return False


def _strict_costs(levels: Array, votes: Array) -> Array:
    """`Tally.before` for rows without ties, in the votes' integer type."""
    behind = levels[:, :, None] > np.where(levels == 0, np.int16(LAST), levels)[:, None]
    before: Array = np.einsum("r,rij->ij", 2 * votes, behind)
    return before


def _numpy_is_quicker(levels: Array, votes: Array) -> bool:
    # NumPy and the kernel add in different orders, so for floats only the size may choose.
    loaded = votes.dtype.kind == "i" and not interpreting()
    return bool(levels.size * levels.shape[1] < _NUMPY_COMPARISONS / (300 if loaded else 1))


def _exact_parts(votes: Array) -> Iterator[Array]:
    """Yield vectors that add up to the votes, each so coarse that its entries sum exactly."""
    while True:
        step = 2.0 ** (math.frexp(votes.sum())[1] - 51)
        part = np.floor(votes / step) * step
        yield part
        if not (votes := votes - part).any():
            return


def _added(levels: Array, votes: Array, untied: int) -> tuple[Array, Array]:
    """New matrices ``before`` and ``tie`` with what `_add` counts, by NumPy or by that kernel."""
    size = levels.shape[1]
    before = np.zeros((size, size), votes.dtype)
    tie = np.zeros(before.shape, votes.dtype)
    if _numpy_is_quicker(levels, votes):
        _add_small(levels, votes, untied, before, tie)
    else:
        for some in blocks(*levels.shape):
            _add.compiled(levels[some], votes[some], untied, before, tie)
    np.fill_diagonal(before, 0)
    return before, tie


def _add_small(levels: Array, votes: Array, untied: int, before: Array, tie: Array) -> None:
    size = levels.shape[1]
    if not size:
        return
    for items in blocks(size, 4 * levels.size):
        mine, others = levels[:, items, None], levels[:, None, :]
        behind, level = mine > others, mine == others
        ahead = mine < others
        if not levels.all():
            behind &= others > 0
            level &= others > 0
            ahead &= mine > 0
        if untied:
            level &= others != untied
        costs = (2 * behind.view(np.int8) + level, behind | ahead)
        for matrix, cost in zip((before, tie), costs, strict=True):
            matrix[items] = (votes.astype(float) @ cost.reshape(len(votes), -1)).reshape(-1, size)


@kernel
def _add(levels: Array, votes: Array, untied: int, before: Array, tie: Array) -> None:
    """Add the rows' disagreement with each order and each tie, times their votes, in place.

    ``before[i, j]`` gains 2 if a row has j ahead of i, and 1 if it ties them. ``tie``, unless it is
    empty, gains 1 if the row orders them. An item on level 0 is compared with nothing, and two on
    the level ``untied`` are not compared with each other.
    """
    rows, size = levels.shape
    for i in range(size):
        before_i = before[i]
        for row in range(rows):
            mine, others, vote = levels[row, i], levels[row], votes[row]
            if mine == 0:
                continue
            tied = mine if mine != untied else np.int16(0)
            for j in range(size):
                other = others[j]
                before_i[j] += vote * (other > 0) * ((other < mine) * 2 + (other == tied) * 1)
            if len(tie):
                tie_i = tie[i]
                for j in range(size):
                    tie_i[j] += vote * (others[j] > 0) * (others[j] != mine)


def position_shares(profile: Profile, items: Array) -> Array:
    """Position × item: the share of the judges who put the item there (Nápoles et al., eq. 12).

    A group of tied items shares the positions that it covers equally, and so do the items that a
    judge left out, which cover the positions after the ranked ones.
    """
    size = len(items)
    order = _canonical_order(profile.levels[:, items], profile.votes)
    votes = profile.votes[order]
    steps = np.zeros((size + 1) * size)
    covers = np.zeros((size + 1) * size, np.int64)
    for rows in blocks(len(profile.levels), size):
        first, after = spans(profile.levels[order[rows]][:, items])
        shares = votes[rows, None] / (after - first)
        for edge, sign in ((first, 1), (after, -1)):
            cells = (edge * size + np.arange(size)).ravel()
            np.add.at(steps, cells, sign * shares.ravel())
            np.add.at(covers, cells, sign * (shares.ravel() > 0))
    # Counting in integers keeps a cell that nobody covers at exactly zero.
    covered = covers.reshape(-1, size).cumsum(axis=0)[:-1] > 0
    totals = steps.reshape(-1, size).cumsum(axis=0)[:-1]
    result: Array = np.maximum(totals, 0) * covered / votes.sum()
    return result


def spans(levels: Array) -> tuple[Array, Array]:
    """For each cell, how many items of its row are ahead of it, and ahead of or tied with it.

    Unranked items count as tied in last place.
    """
    width = int(levels.max(initial=0)) + 2
    cells = np.where(levels == 0, width - 1, levels) + width * np.arange(len(levels))[:, None]
    sizes = np.bincount(cells.ravel(), minlength=width * len(levels))
    after = sizes.reshape(-1, width).cumsum(axis=1).ravel()[cells]
    return after - sizes[cells], after
