"""The rows that make the columns of a layout a ranking, and the search for broken ones."""

from collections.abc import Callable

import numpy as np

from kemeny.mip.counting_cuts import counting_cuts
from kemeny.mip.linear import ConstraintMatrix
from kemeny.mip.linear_layout import VariableIndex
from kemeny.mip.linear_ordering import OrderingModel
from kemeny.mip.program import textbook_rows
from kemeny.mip.rows import Rows
from kemeny.mip.transitivity import ONE, violated_rows
from kemeny.utils.arrays import Array

_MOST_NEW_ROWS = 10_000
_VIOLATION = 1e-3


def all_defining_rows(model: OrderingModel) -> ConstraintMatrix:
    """Every transitivity row, and every row that ties an extra to the order."""
    layout = model.layout
    pairs = ~np.eye(layout.size, dtype=bool)
    parts = [_linear(textbook_rows(model.formulation), layout)]
    parts += [_line_rows(layout, line, pairs) for line in layout.lines]
    if layout.leaders:
        parts += _leader_rows(layout, np.ones(layout.size, bool), np.triu(pairs))
    return ConstraintMatrix.stacked(parts, layout.width)


def broken_rows(
    model: OrderingModel, point: Array, rng: np.random.Generator, expired: Callable[[], bool]
) -> ConstraintMatrix:
    """Defining rows, and cuts, that a point breaks. None, for a whole point that is a ranking."""
    layout = model.layout
    x, t = layout.matrices(point)
    fractions = np.rint(x.clip(0, 1) * ONE).astype(np.int16)
    triangles = violated_rows(model.formulation, fractions, _MOST_NEW_ROWS, rng, expired)
    parts = [_linear(triangles.take(np.sort(triangles.distinct())), layout)]
    for line in layout.lines:
        y = point[layout.top(line)]
        broken = y[:, None] - y - x > _VIOLATION
        broken &= rng.random(broken.shape) * broken.sum() <= _MOST_NEW_ROWS
        parts.append(_line_rows(layout, line, broken))
    parts += [counting_cuts(layout, limit, x, point) for limit in model.limits]
    if layout.leaders:
        u = point[layout.first_leader : layout.first_own]
        parts += _leader_rows(layout, u + t.sum(axis=0) < 1 - _VIOLATION, u + t > 1 + _VIOLATION)
    return ConstraintMatrix.stacked(parts, layout.width)


def excluding(layout: VariableIndex, ranks: Array) -> ConstraintMatrix:
    """The row that only this ranking breaks: not all its neighbours stay as they are."""
    order = ranks.argsort(kind="stable")
    i, j = order[:-1], order[1:]
    columns = np.where(ranks[i] == ranks[j], layout.tied(i, j), layout.ahead(i, j))
    return ConstraintMatrix.of(columns[None], 1, layout.width, -np.inf, layout.size - 2)


def _linear(rows: Rows, layout: VariableIndex) -> ConstraintMatrix:
    return ConstraintMatrix.of(rows.columns, rows.coefficients, layout.width, rows.lower)


def _line_rows(layout: VariableIndex, line: int, pairs: Array) -> ConstraintMatrix:
    """y_i − y_j <= x_ij: an item of the top is ahead of one that is not."""
    (i, j), y = np.nonzero(pairs), layout.top(line)
    return ConstraintMatrix.of(
        np.column_stack([layout.ahead(i, j), y[i], y[j]]), [1, -1, 1], layout.width, 0
    )


def _leader_rows(layout: VariableIndex, leading: Array, following: Array) -> list[ConstraintMatrix]:
    """u_j + Σ t_ij >= 1 over i < j, for the ``leading`` j; u_j + t_ij <= 1 for some pairs."""
    items, j = np.arange(layout.size), np.flatnonzero(leading)[:, None]
    columns = np.hstack([layout.first_leader + j, layout.tied(items, j)])
    coefficients = np.hstack([np.ones_like(j), items < j])
    i, k = np.nonzero(np.triu(following, 1))
    pairs = np.column_stack([layout.first_leader + k, layout.tied(i, k)])
    return [
        ConstraintMatrix.of(columns, coefficients, layout.width, 1),
        ConstraintMatrix.of(pairs, 1, layout.width, -np.inf, 1),
    ]
