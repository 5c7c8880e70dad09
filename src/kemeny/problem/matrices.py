"""Cost matrices: check those that a user gives, turn real costs into integers, and sum them."""

import math
from collections.abc import Iterable
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from kemeny.utils.arrays import Array, blocks, dense_ranks, strict_ranks
from kemeny.utils.errors import KemenyError
from kemeny.utils.frames import as_square, symmetric
from kemeny.utils.names import item_names
from kemeny.utils.text import listing

# The largest total of the costs. A few times this still fits in floating point.
_LARGEST_TOTAL = 1e300
# Real costs this close, relatively, differ only by floating-point error.
_EQUAL = 1e-12


def total_cost(before: Array, tie: Array | None, ranks: Array) -> float:
    """The cost of a rank vector. With no ``tie``, a tied pair costs the mean of its two orders."""
    # A tied pair is counted in both directions, so `before` gives the mean of its two orders.
    tie = before if tie is None else tie
    if before.dtype.kind == "f":
        paid = np.append(before[ranks[:, None] < ranks], tie[ranks[:, None] == ranks] / 2)
        # Sorted, so that the rounding of the sum does not depend on the order of the items.
        return float(np.sort(paid).sum())
    ahead = tied = 0
    strict = False
    if len(ranks) > 1000:
        ranks = dense_ranks(ranks).astype(np.int16)
        strict = ranks.max() == len(ranks)
    for rows in blocks(len(ranks), len(ranks)):
        ahead += (before[rows] * (ranks[rows, None] < ranks)).sum().item()
        if not strict:
            tied += (tie[rows] * (ranks[rows, None] == ranks)).sum().item()
    return ahead + tied // 2


def rounded_down(
    before: Array, tie: Array, known: Iterable[Array] = ()
) -> tuple[Array, Array, Fraction]:
    """Round real costs down to integers that total under 2^53. Returns both matrices and the unit.

    A lower bound on the integers is then one on the real costs. The ``known`` rankings set the
    scale. Under constraints there must be at least one, and all must be feasible.
    """
    margins = before.T - before
    known = list(known) or [strict_ranks(-m.sum(axis=1)) for m in (margins, np.sign(margins))]
    # No optimum pays more for one pair than a known ranking pays in all. Capping the larger costs
    # leaves more digits for the others.
    cap = 4 * min(total_cost(before, tie, ranks) for ranks in known)
    cap = cap or min(costs.min(initial=np.inf, where=costs > 0) for costs in (before, tie))
    capped, capped_tie = np.minimum(before, cap), np.minimum(tie, cap)
    largest = max(float(capped.sum()), float(capped_tie.sum()))
    scale = 2.0 ** min(1000, 51 - math.frexp(largest)[1])
    half = np.floor(capped * (scale / 2)).astype(np.int64)
    # Rounding must not make a tie look cheaper than the mean of the two orders where it is not.
    mean, whole_mean = (before + before.T) / 2, half + half.T
    whole_tie = np.floor(capped_tie * scale).astype(np.int64)
    whole_tie = np.where(tie > mean, np.maximum(whole_tie, whole_mean), whole_tie)
    whole_tie = np.where(np.abs(tie - mean) <= mean * _EQUAL, whole_mean, whole_tie)
    return 2 * half, whole_tie, 1 / Fraction(scale)


def given_costs(before: Any, tie: Any, items: Any) -> tuple[Array, tuple[str, ...]]:
    """A user's ``before``, and ``tie`` if there is one, as a stack of floats; and the names."""
    ahead, names = _finite_square(before, items, "before")
    costs = ahead[None] if tie is None else np.stack([ahead, _tie_costs(tie, names)])
    if float(np.abs(costs).max()) * costs.size > _LARGEST_TOTAL:
        raise KemenyError("These costs are too large to add up. Divide them all by one number.")
    return costs, names


def shifted(costs: Array) -> tuple[Array, Fraction]:
    """Raise each pair's stacked costs alike until none is negative. Also returns the total rise."""
    least = costs.min(axis=0)
    rise = -np.minimum(least, least.T).clip(max=0)
    return costs + rise, Fraction(math.fsum(rise.sum(axis=1))) / 2


def _finite_square(given: Any, items: Any, what: str) -> tuple[Array, tuple[str, ...]]:
    matrix, own = as_square(given, items, f"`{what}`")
    names = item_names(own)
    np.fill_diagonal(matrix, 0)
    if not np.isfinite(matrix).all():
        i, j = np.argwhere(~np.isfinite(matrix))[0]
        raise KemenyError(
            f"Costs must be finite, but `{what}` has {matrix[i, j]} for "
            f"{listing([names[i], names[j]])}. To forbid an order, require the other."
        )
    return matrix, names


def _tie_costs(given: Any, names: tuple[str, ...]) -> Array:
    if isinstance(given, Real):
        given = np.full((len(names), len(names)), float(given))
    matrix, own = _finite_square(given, None, "tie")
    if len(own) != len(names):
        raise KemenyError(f"`before` has {len(names)} items, and `tie` has {len(own)}.")
    if hasattr(given, "columns") and set(own) == set(names):
        place = {name: index for index, name in enumerate(own)}
        order = [place[name] for name in names]
        matrix = matrix[np.ix_(order, order)]
    return symmetric(matrix, names, "The costs `tie`")
