"""A Problem from costs that the user states, with no judges behind them."""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from kemeny.problem.problem import Problem, narrowed
from kemeny.problem.rounding import rounded_problem
from kemeny.utils.arrays import EXACT_FLOAT, Array, as_integers
from kemeny.utils.errors import KemenyError
from kemeny.utils.frames import as_square
from kemeny.utils.names import item_names
from kemeny.utils.text import listing

# Sums of a few times this still fit in floating point.
_LARGEST_TOTAL = 1e300


def problem_from_costs(before: Any, tie: Any, items: Iterable[object] | None) -> Problem:
    """What `Problem.from_costs` returns."""
    items = None if items is None else list(items)
    ahead, names = _square(before, items, "before")
    ties = tie is not None
    costs = np.stack([ahead, _tie_costs(tie, names)]) if ties else ahead[None]
    if float(np.abs(costs).max()) * costs.size > _LARGEST_TOTAL:
        raise KemenyError("These costs are too large to add up. Divide them all by one number.")

    exact = as_integers(np.abs(costs))
    if exact is not None and 4 * exact[0].sum(dtype=float) < EXACT_FLOAT:
        whole, lift = _lifted(np.where(costs < 0, -exact[0], exact[0]))
        # A strict problem's ties are never chosen. At the mean or above, they never look good.
        tied = whole[1] if ties else (whole[0] + whole[0].T + 1) // 2
        ahead, tied = narrowed(whole[0], tied)
        problem, offset = Problem(ahead, tied, ties, exact[1]), -int(lift.sum()) * exact[1] / 2
    else:
        costs, lift = _lifted(costs)
        tied = costs[1] if ties else (costs[0] + costs[0].T) / 2
        problem = rounded_problem(costs[0], tied, ties) if costs.any() else _free(len(names), ties)
        offset = -Fraction(math.fsum(lift.sum(axis=1))) / 2
    return replace(problem, offset=offset, items=names)


def _lifted(costs: Array) -> tuple[Array, Array]:
    """The costs with each pair's raised until none is negative, and by how much."""
    least = costs.min(axis=0)
    lift = -np.minimum(least, least.T).clip(max=0)
    return costs + lift, lift


def _free(size: int, ties: bool) -> Problem:
    zeros = np.zeros((size, size), np.int32)
    return Problem(zeros, zeros, ties)


def _square(given: Any, items: Any, what: str) -> tuple[Array, tuple[str, ...]]:
    """A matrix of finite floats with a zero diagonal. A frame's rows are matched by name."""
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
    matrix, own = _square(given, None, "tie")
    if len(own) != len(names):
        raise KemenyError(f"`before` has {len(names)} items, and `tie` has {len(own)}.")
    if hasattr(given, "columns") and set(own) == set(names):
        place = {name: index for index, name in enumerate(own)}
        order = [place[name] for name in names]
        matrix = matrix[np.ix_(order, order)]
    if (uneven := ~np.isclose(matrix, matrix.T, rtol=1e-14, atol=0)).any():
        i, j = np.argwhere(uneven)[0]
        raise KemenyError(
            f"The costs `tie` must be symmetric, but for {listing([names[i], names[j]])} "
            f"they are both {matrix[i, j]:.15g} and {matrix[j, i]:.15g}."
        )
    # A computed matrix may differ from its transpose in the last bit.
    return np.asarray(np.minimum(matrix, matrix.T))
