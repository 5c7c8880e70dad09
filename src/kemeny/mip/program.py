"""A model, or a part of one, as a plain 0/1 program that any solver library can take."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kemeny.mip.formulation import Formulation
from kemeny.mip.rows import Rows
from kemeny.utils.arrays import Array, dense_ranks, distinct
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell

MOST_TEXTBOOK_ROWS = 5_000_000

Terms = tuple[list[int], list[int], int]


@dataclass(frozen=True)
class Program:
    """Minimise ``offset + costs · v`` over binary v.

    Attributes
    ----------
    columns
        The model's column of each order variable. The tie variables come after those.
    pairs
        For each tie variable, the three variables x_ij, x_ji and t_ij that sum to 1.
    """

    columns: Array
    costs: Array
    offset: int
    rows: Rows
    pairs: Array

    def inequalities(self) -> Iterator[Terms]:
        """Each row's variables, coefficients and lower bound."""
        for first in range(0, self.rows.size, 10_000):
            part = self.rows.take(slice(first, first + 10_000))
            for variables, coefficients, lower in zip(*(a.tolist() for a in part), strict=True):
                if 0 in coefficients:
                    variables = [v for v, c in zip(variables, coefficients, strict=True) if c]
                    coefficients = [c for c in coefficients if c]
                yield variables, coefficients, lower

    def values(self, model: Formulation, ranks: Array) -> Array:
        """Every variable's value in a ranking."""
        x = model.values(self.columns, ranks).astype(np.int64)
        return np.concatenate([x, 1 - x[self.pairs[:, :2]].sum(axis=1)])

    def ranks(self, model: Formulation, values: Array) -> Array:
        """The ranking that transitive values stand for, if every pair is in the program."""
        ahead, behind = np.divmod(self.columns, model.size)
        x = values[: len(self.columns)]
        beaten = np.bincount(behind, x, model.size)
        return dense_ranks(beaten if model.weak else beaten + np.bincount(ahead, 1 - x, model.size))


def require_textbook_size(size: int, weak: bool) -> None:
    """Refuse a model whose transitivity rows are too many to hold at once."""
    if (rows := size * (size - 1) * (size - 2) // (1 if weak else 3)) > MOST_TEXTBOOK_ROWS:
        raise KemenyError(
            f"The full model of {size:,} items has {rows:,} rows, more than the limit of "
            f"{MOST_TEXTBOOK_ROWS:,}."
            + f" The strict model ({spell(ties=False)}) has a third as many."
            * weak
        )


def textbook_rows(model: Formulation) -> Rows:
    """Every transitivity row, or a refusal if they are too many."""
    require_textbook_size(model.size, model.weak)
    return model.all_rows()


def build_program(
    model: Formulation, rows: Rows, columns: Array, cap: int | None = None
) -> Program:
    """The program of these rows, on their columns and the given ones.

    Each pair is charged only what it costs above its cheapest, and at most ``cap``. The cheapest
    costs, of all pairs, are in the offset.
    """
    problem = model.problem
    columns = distinct(np.concatenate([columns, rows.columns.ravel()]))
    if model.weak:
        columns = distinct(np.concatenate([columns, model.mirrored(columns)]))
    i, j = np.divmod(columns, model.size)
    options = [problem.before[i, j], problem.before[j, i], problem.tie[i, j]]
    least = problem.cheapest(*options).astype(np.int64)
    ahead, behind, tied = (np.clip(cost - least, 0, cap) for cost in options)
    rows = rows._replace(columns=columns.searchsorted(rows.columns))
    if not model.weak:
        offset = problem.pair_bound + int(behind.sum())
        return Program(columns, ahead - behind, offset, rows, np.zeros((0, 3), np.int64))
    first = np.flatnonzero(i < j)
    second = columns.searchsorted(model.mirrored(columns[first]))
    pairs = np.column_stack([first, second, len(columns) + np.arange(len(first))])
    return Program(columns, np.concatenate([ahead, tied[first]]), problem.pair_bound, rows, pairs)
