"""The part of an ordering model that a solver has been given so far."""

import numpy as np
from scipy import sparse

from kemeny.mip.linear import ConstraintMatrix, Mip, Variables
from kemeny.mip.linear_ordering import OrderingModel
from kemeny.utils.arrays import Array, distinct, strict_ranks


class Relaxation:
    """The model's own rows and some of those that define a ranking, as a solver's program.

    Its columns are the extras, and then each pair that occurs in a row: x_ij alone in the strict
    model, or x_ij, x_ji and t_ij. Any other pair takes its cheapest cost, which must be 0. Rows and
    columns are only ever added at the end, so that an LP can start from its last basis.
    """

    def __init__(self, model: OrderingModel, near: Array) -> None:
        self.model, layout = model, model.layout
        # For each of the layout's columns, the program's; and the other way round.
        self._column_of = np.full(layout.width, -1, np.int32)
        self.columns = np.arange(layout.first_extra, layout.width)
        self._column_of[self.columns] = np.arange(len(self.columns))
        self._rows = ConstraintMatrix.stacked([], len(self.columns))
        self._cheapest = self._cheapest_near(near if model.ties else strict_ranks(near))
        self.add(model.rows)
        # Where the model's own rows are among the program's.
        self.demanded = slice(self.row_count - model.rows.size, self.row_count)

    @property
    def row_count(self) -> int:
        """The rows of the program."""
        return self._rows.size

    def add_all_pairs(self) -> None:
        """Give the solver the pairs that are in no row too."""
        self._add_pairs(*np.triu_indices(self.model.layout.size, 1))

    def add(self, rows: ConstraintMatrix) -> None:
        """Add rows that are written in the layout's columns."""
        layout, size = self.model.layout, self.model.layout.size
        used = np.zeros(layout.width, bool)
        used[rows.matrix.indices] = True
        x, t = layout.matrices(used)
        self._add_pairs(*np.nonzero(np.triu(x | x.T | (t & self.model.ties), 1)))
        data, columns = rows.matrix.data, rows.matrix.indices
        lower, upper = rows.lower, rows.upper
        if not self.model.ties:
            # Here x_ji is 1 − x_ij, and t_ij is 0.
            i, j = np.divmod(columns, size)
            mirrored = (j < i) & (i < size)
            constants = rows.per_row(np.add, data * mirrored, 0)
            lower, upper = lower - constants, upper - constants
            tie = (size <= i) & (i < 2 * size)
            data = np.where(mirrored, -data, data * ~tie)
            columns = np.where(mirrored, layout.ahead(j, i), columns)
        shape = (rows.size, len(self.columns))
        entries = data.copy(), self._column_of[columns].clip(min=0), rows.matrix.indptr.copy()
        matrix = sparse.csr_array(entries, shape=shape)
        matrix.eliminate_zeros()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        self._rows = ConstraintMatrix.stacked(
            [self._rows, ConstraintMatrix(matrix, lower, upper)], shape[1]
        )

    def mip(self, cap: float = np.inf) -> tuple[Mip, float]:
        """The program, with no pair's cost above ``cap``; and what to add to its objective.

        The program's offset is for show: with it the objective is the user's, in the model's unit.
        """
        model, extras = self.model, len(self.model.extras.lower)
        costs, pairs, added = model.objective.costs[self.columns], self.columns[extras:], 0.0
        costs[extras:] = costs[extras:].clip(max=cap)
        if not model.ties:
            behind = model.objective.costs[self._mirrored(pairs)].clip(max=cap)
            costs[extras:] -= behind
            added = float(behind.sum())
        offset = added + float(model.objective.constant / model.objective.unit)
        return Mip(
            costs, model.extras.plus(Variables.binary(len(pairs))), self._rows, offset
        ), added

    def point(self, values: Array | None = None) -> Array:
        """A solution of the program in the layout's columns; by default the cheapest."""
        point = self._cheapest.copy()
        if values is not None:
            point[self.columns] = values
            if not self.model.ties:
                pairs = self.columns[len(self.model.extras.lower) :]
                point[self._mirrored(pairs)] = 1 - point[pairs]
        return point

    def _mirrored(self, columns: Array) -> Array:
        return self.model.formulation.mirrored(columns)

    def _add_pairs(self, i: Array, j: Array) -> None:
        layout = self.model.layout
        new = distinct(layout.ahead(i, j))
        new = new[self._column_of[new] < 0]
        if self.model.ties:
            new = np.column_stack([new, self._mirrored(new), new + layout.size**2])
        numbers = len(self.columns) + np.arange(new.size).reshape(new.shape)
        self._column_of[new] = numbers
        self.columns = np.concatenate([self.columns, new.ravel()])
        width = len(self.columns)
        one_of_three = [ConstraintMatrix.of(numbers, 1, width, 1, 1)] if self.model.ties else []
        self._rows = ConstraintMatrix.stacked([self._rows, *one_of_three], width)

    def _cheapest_near(self, ranks: Array) -> Array:
        """Each pair placed at no cost: as in this ranking, where that is one of the ways."""
        layout = self.model.layout
        before, tie = layout.matrices(self.model.objective.costs)
        now = np.sign(ranks[:, None] - ranks)
        options = [before, before.T, tie if self.model.ties else np.ones_like(tie)]
        kept = [now < 0, now > 0, now == 0]
        choice = np.argmax([(c == 0) * (1 + k) for c, k in zip(options, kept, strict=True)], axis=0)
        ahead, behind, tied = (np.triu(choice == option, 1) for option in range(3))
        return layout.of_pairs(ahead | behind.T, tied)
