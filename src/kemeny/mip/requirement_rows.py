"""Build the ordering model of a problem, with the user's constraints as its rows."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from kemeny.mip.counting_cuts import Slope, Windows, window_cuts
from kemeny.mip.formulation import VariableIndex
from kemeny.mip.ordering_model import OrderingModel, distance_objective
from kemeny.mip.rows import ConstraintMatrix
from kemeny.problem.constraints import Constraints, require_model_size
from kemeny.problem.problem import Problem
from kemeny.problem.requirements import Quota
from kemeny.utils.arrays import Array

# Up to so many quotas on one group, their top-k variables give the better bound and branching.
_FEW_QUOTAS = 3


def ordering_model(
    problem: Problem,
    constraints: Constraints | None = None,
    *,
    strict: bool = False,
    cutoffs: Iterable[int] = (),
    user_count: int = 0,
) -> OrderingModel:
    """The model that minimises the distance under the constraints (models/quota.md).

    ``strict`` forbids ties even if the problem allows them. ``cutoffs`` and ``user_count`` reserve
    columns for a `Model`'s own top-k variables and user variables.
    """
    require_model_size(size := problem.size)
    constraints = constraints or Constraints(size)
    ties = problem.ties and not strict
    windows, quotas = ([], constraints.quotas) if ties else _as_windows(constraints)
    every_cutoff = tuple(sorted({*cutoffs, *(quota.cutoff for quota in quotas)}))
    index = VariableIndex(size, every_cutoff, constraints.tiers is not None, user_count)

    def sums(columns: Array, *sides: Any) -> ConstraintMatrix:
        return ConstraintMatrix.of(columns, 1, index.width, *sides)

    parts = [sums(index.top(k)[None], k, k) for k in every_cutoff]
    for pairs, column in ((constraints.ahead, index.ahead), (constraints.tied, index.tied)):
        i, j = np.array(pairs, np.int64).reshape(-1, 2).T
        parts.append(sums(column(i, j)[:, None], 1))
    for item, first, last in constraints.places:
        others = np.delete(np.arange(size), item)
        columns = np.array([index.ahead(others, item), index.ahead(item, others)])
        parts.append(sums(columns, np.array([first - 1, size - last])))
    for items, cutoff, least, most in quotas:
        parts.append(sums(index.top(cutoff)[None, list(items)], least, most))
    parts += [group.rows(index, slope) for group, slope in windows]
    if constraints.tiers is not None:
        parts.append(sums(index.first_leader + np.arange(size)[None], *constraints.tiers))
    rows = ConstraintMatrix.stacked(parts, index.width)
    cuts = None if ties or not constraints.groups else _separator(constraints, index)
    return OrderingModel(index, ties, distance_objective(problem, index), rows, cuts=cuts)


def _separator(
    constraints: Constraints, index: VariableIndex
) -> Callable[[Array], ConstraintMatrix]:
    """Separates the window cuts of every group, and of the items outside it."""
    sides = (side for group in constraints.groups.values() for side in (group, group.complement()))
    distinct = {np.concatenate(side).tobytes(): side for side in sides if side.members.any()}
    groups = list(map(Windows, distinct.values()))
    return lambda point: window_cuts(groups, index, index.matrices(point)[0])


def _as_windows(constraints: Constraints) -> tuple[list[tuple[Windows, Slope]], list[Quota]]:
    """The rows without new variables for a strict model, and the quotas that they do not cover."""
    by_group: dict[frozenset[int], list[Quota]] = {}
    for quota in constraints.quotas:
        by_group.setdefault(frozenset(quota.items), []).append(quota)
    proportional = set(map(frozenset, constraints.proportions))
    rows: list[tuple[Windows, Slope]] = []
    uncovered: list[Quota] = []
    for items, limits in constraints.groups.items():
        windows, quotas = Windows(limits), by_group.get(items, [])
        many = len(quotas) > _FEW_QUOTAS and limits.least.max() <= len(items)
        slopes = windows.exact_slopes() if many else []
        if not slopes:
            uncovered += quotas
            slopes = [windows.share] if items in proportional else []
        rows += [(windows, slope) for slope in slopes]
    return rows, uncovered
