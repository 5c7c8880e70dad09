"""One tree's bound in the steps of VIPR.

The proof assumes that the objective is below the bound, and derives 0 >= 1 from that at every leaf.
So a leaf does not restate the objective, and the bound is rounded up to the model's step for free.
"""

from fractions import Fraction

import numpy as np

from kemeny.certificate.leaves import Leaf, Path, path_columns, weighted_sum
from kemeny.certificate.output import Output, terms
from kemeny.certificate.selection import Selection
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array
from kemeny.utils.errors import SolverError

_ABSURD = "G 1 0"


class Derivation:
    """A selection with its place in the file.

    Variable v has the bounds 0 and 1 as rows 2v and 2v + 1.

    Parameters
    ----------
    selection
        What the proof is made of.
    first_variable, first_row
        The numbers in the file of its first variable, and of its first given row.
    """

    def __init__(self, selection: Selection, first_variable: int, first_row: int) -> None:
        self.selection, self._first_variable, self._first_row = selection, first_variable, first_row
        self._step = selection.tree.model.step
        # The bound to prove, on the objective divided by the step.
        self._target = (selection.floor + selection.tree.excess) // self._step
        self._row_of = dict(selection.row_of)

    @property
    def step_count(self) -> int:
        """How many steps `write` makes: a branching takes three, and so does the assumed bound."""
        return len(self.selection.cuts()) + 4 * self.selection.leaf_count

    def variables(self, columns: Array) -> Array:
        """The number in the file of each column."""
        return self._first_variable + self.selection.columns.searchsorted(columns)

    def write(self, output: Output) -> int:
        """Write the steps, and give the number of the last: the objective over its step."""
        selection = self.selection
        for place, key in selection.cuts():
            number = self._write_cut(output, *selection.tree.cut_at(place))
            self._row_of[key] = number - self._first_row
        objective = terms(self.variables(selection.columns), selection.costs // self._step)
        below = output.step(f"L {self._target - 1} {objective}", "asm")
        absurd = self._write_tree(output, below)
        claim = f"G {self._target} {objective}"
        reached = output.step(claim, "asm")
        return output.step(claim, f"uns {absurd} {below} {reached} {reached}")

    def _numbers(self, keys: Array) -> Array:
        positions = map(self._row_of.__getitem__, keys.tolist())
        return self._first_row + np.fromiter(positions, np.int64, len(keys))

    def _write_cut(self, output: Output, cut: ConstraintMatrix, summed: ConstraintMatrix) -> int:
        # Bounds make up the difference between the sum and twice the cut.
        variables, gaps = _merged(
            self.variables(np.append(cut.columns, summed.columns)),
            np.append(2 * cut.coefficients.astype(np.int64), -summed.coefficients.astype(np.int64)),
        )
        if int(summed.lower.sum() + np.minimum(gaps, 0).sum()) + 1 < 2 * int(cut.lower[0]):
            raise SolverError("A cut of the search does not follow from its rows.")
        rows, times = np.unique(self._numbers(summed.hashes()), return_counts=True)
        numbers, doubled = np.append(rows, 2 * variables + (gaps < 0)), np.append(times, gaps)
        halves = np.array([f"{d}/2" if d % 2 else d // 2 for d in doubled.tolist()], object)
        claim = f"G {cut.lower[0]} {terms(self.variables(cut.columns), cut.coefficients)}"
        return output.step(claim, f"rnd {terms(numbers[doubled != 0], halves[doubled != 0])}")

    def _write_tree(self, output: Output, below: int) -> int:
        """The number of an absurdity that rests on the row ``below`` alone."""
        assumed: dict[Path, int] = {}
        closed: dict[Path, int] = {}
        for leaf in self.selection.leaves():
            nodes = [leaf.path[: depth + 1] for depth in range(len(leaf.path))]
            for node in nodes:
                if node not in assumed:
                    variable, value = self.variables(np.array(node[-1][0])), node[-1][1]
                    assumed[node] = output.step(f"{'LG'[value]} {value} 1 {variable} 1", "asm")
            reason = self._leaf_sum(leaf, [assumed[node] for node in nodes], below)
            node = leaf.path
            closed[node] = output.step(_ABSURD, f"lin {reason}")
            while node and (sibling := (*node[:-1], (node[-1][0], 1 - node[-1][1]))) in closed:
                cases = " ".join(f"{closed.pop(one)} {assumed.pop(one)}" for one in (sibling, node))
                node = node[:-1]
                closed[node] = output.step(_ABSURD, f"uns {cases}")
        if list(closed) != [()]:
            raise SolverError("The leaves of the search do not cover every ranking.")
        return closed[()]

    def _leaf_sum(self, leaf: Leaf, branches: list[int], below: int) -> str:
        """The leaf's rows, less the assumed objective, with a bound or branch for what is left."""
        selection = self.selection
        exact = leaf.exact_type(selection.costs)
        slots = selection.columns.searchsorted(leaf.rows.columns)
        branched = selection.columns.searchsorted(path_columns(leaf.path))
        keys, multipliers = leaf.rows.hashes(), leaf.multipliers.astype(exact)
        reduced = selection.costs.astype(exact) * leaf.scale
        reduced -= weighted_sum(leaf.rows, multipliers, slots, len(reduced))
        if len(selection.eager):
            idle = ~np.isin(selection.eager, np.append(slots, branched)).any(axis=1)
            shares = -reduced[selection.eager[idle]].max(axis=1)
            reduced[selection.eager[idle]] += shares[:, None]
            keys = np.append(keys, selection.eager_keys[idle])
            multipliers = np.append(multipliers, shares)

        bounds = 2 * self.variables(selection.columns) + (reduced < 0)
        for slot, (_, value), branch in zip(branched, leaf.path, branches, strict=True):
            if (reduced[slot] > 0) == value:
                bounds[slot] = branch
        rows, multipliers = _merged(self._numbers(keys), multipliers)
        cutoff = np.array([-leaf.scale * self._step], exact)
        return terms(
            np.concatenate([[below], rows, bounds]), np.concatenate([cutoff, multipliers, reduced])
        )

    def weight(self, unit: Fraction) -> Fraction:
        """What the last step is multiplied by, to be in the units of the distance."""
        return unit * self._step


def _merged(indices: Array, values: Array) -> tuple[Array, Array]:
    """Each index once, with the sum of its values."""
    distinct, slots = np.unique(indices, return_inverse=True)
    sums = np.zeros(len(distinct), values.dtype)
    np.add.at(sums, slots, values)
    return distinct, sums
