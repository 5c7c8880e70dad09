"""Write one tree's bound as a derivation in the VIPR format, from the steps that it needs.

The proof assumes that the objective is below the bound, and derives 0 >= 1 from that at every leaf.
So a leaf does not restate the objective, and the bound is rounded up to the model's step for free.
"""

from bisect import bisect_left
from collections.abc import Iterator
from io import BufferedIOBase

import numpy as np

from kemeny.certificate.recording import (
    Leaf,
    LeafBound,
    RecordedTree,
    cheapest,
    path_columns,
    shortened,
    weighted_sum,
    whole_pairs,
)
from kemeny.mip.relaxation import Path
from kemeny.mip.rows import ConstraintMatrix
from kemeny.utils.arrays import Array
from kemeny.utils.errors import SolverError

_INFEASIBLE = "G 1 0"
# Formatting numbers is most of the work, so it is done for so many rows at a time.
_AT_ONCE = 20_000


class Selection:
    """The parts of one tree that go into the certificate.

    Attributes
    ----------
    rows
        Blocks of the model's own rows, which the certificate states without proof; each once.
    row_of
        The position of each of those rows, by its hash.
    columns, costs
        The model's columns that become variables, in order, and their objective.
    floor
        The least value of that objective if each pair takes its cheapest option.
    untied
        With ties, the two variables of each pair for which either order is cheaper than a tie.
        Their bounds alone would let both be 1, so the proof needs the pair's row x_ij + x_ji <= 1,
        whose hash is in ``untied_keys``.
    """

    def __init__(self, tree: RecordedTree) -> None:
        self.tree, model = tree, tree.model
        self.rows: list[ConstraintMatrix] = []
        self.row_of: dict[int, int] = {}
        self._cut_keys, first = np.unique(np.array(tree.cut_keys, np.int64), return_index=True)
        self._cut_offsets = np.array(tree.cut_offsets, np.int64)[first]
        self._cuts: dict[int, int] = {}
        self._waiting: list[int] = []

        self._leaves = []
        branched: set[tuple[int, int]] = set()
        for path, offset in _pruned(tree):
            leaf = tree.spool.get(offset)._replace(path=path)
            shift = LeafBound(model, leaf).spare_places(tree.excess)
            self._leaves.append((path, offset, shift))
            self._need(_final(leaf, shift).rows, offset)
            branched.update(path)
        self.leaf_count = len(self._leaves)
        parts = [path_columns(tuple(branched))]
        while self._waiting:
            offset = self._waiting.pop()
            cut, summed = tree.cut_at(offset)
            self._need(summed, offset)
            parts.append(cut.columns)
        self.columns = whole_pairs(model, *parts, *(rows.columns for rows in self.rows))
        self.costs, self.floor = model.coefficients(self.columns), cheapest(model, self.columns)
        self.untied, self.untied_keys = self._untied_pairs()

    def _need(self, rows: ConstraintMatrix, offset: int) -> None:
        """Select the rows that the record at this offset uses: earlier cuts, or model rows."""
        keys, given = rows.hashes(), np.ones(len(rows.lower), bool)
        if len(self._cut_keys):
            at = self._cut_keys.searchsorted(keys).clip(max=len(self._cut_keys) - 1)
            given = (self._cut_keys[at] != keys) | (self._cut_offsets[at] >= offset)
            cuts = zip(self._cut_offsets[at[~given]].tolist(), keys[~given].tolist(), strict=True)
            new = {where: key for where, key in cuts if where not in self._cuts}
            self._cuts |= new
            self._waiting += new
        candidates, fresh = np.flatnonzero(given), np.zeros(len(keys), bool)
        for row, key in zip(candidates.tolist(), keys[candidates].tolist(), strict=True):
            if key not in self.row_of:
                self.row_of[key], fresh[row] = len(self.row_of), True
        if fresh.any():
            self.rows.append(rows.take(fresh))

    def _untied_pairs(self) -> tuple[Array, Array]:
        pairs = np.zeros((0, 2), np.int64)
        if self.tree.model.weak:
            mirrors = self.columns.searchsorted(self.tree.model.mirrored(self.columns))
            pairs = np.column_stack([np.arange(len(mirrors)), mirrors])
            pairs = pairs[(pairs[:, 0] < mirrors) & (self.costs[pairs] < 0).all(axis=1)]
        rows = ConstraintMatrix.of_table(self.columns[pairs], -1, self.tree.model.size**2, -1)
        self._need(rows, 0)
        return pairs, rows.hashes()

    def leaves(self) -> Iterator[Leaf]:
        """The leaves, depth first."""
        for path, offset, shift in self._leaves:
            yield _final(self.tree.spool.get(offset)._replace(path=path), shift)

    def cuts(self) -> list[tuple[int, int]]:
        """The offset and hash of each selected cut. A cut comes after the cuts that it sums."""
        return sorted(cut for cut in self._cuts.items() if cut[1] not in self.row_of)


def _final(leaf: Leaf, shift: int) -> Leaf:
    """Prepare a leaf for writing: round ``shift`` bits off its multipliers, and drop zeros."""
    leaf = shortened(leaf, shift)
    used = leaf.multipliers > 0
    return leaf._replace(rows=leaf.rows.take(used), multipliers=leaf.multipliers[used])


def _pruned(tree: RecordedTree) -> list[tuple[Path, int]]:
    """The path and offset of each leaf, moved up to the highest node at which it proves the bound.

    Duals that prove the tree's bound without their last branches replace a whole subtree. So a
    search that ran out of time, whose bound is that of a node near the root, has a short proof.
    """
    kept: list[tuple[Path, int]] = []
    for record in tree.leaves:
        path, along, offset = tree.spool.get(record)
        path = path[: bisect_left(along, tree.excess)]
        if kept and _is_under(path, kept[-1][0]):
            continue
        while kept and _is_under(kept[-1][0], path):
            kept.pop()
        kept.append((path, offset))
    return kept


def _is_under(path: Path, node: Path) -> bool:
    return path[: len(node)] == node


def lines(template: str, *columns: Array) -> str:
    """The template, filled in once for each row of these columns."""
    parts = []
    for first in range(0, len(columns[0]), _AT_ONCE):
        cells = np.column_stack([column[first : first + _AT_ONCE] for column in columns])
        parts.append(template * len(cells) % tuple(cells.ravel().tolist()))
    return "".join(parts)


def terms(indices: Array, values: Array) -> str:
    """A sparse vector: how many values are not zero, then each of those after its index."""
    used = values != 0
    return f"{used.sum()}{lines(' %d %s', indices[used], values[used])}"


class ViprOutput:
    """A file being written, which numbers its rows from 0."""

    def __init__(self, file: BufferedIOBase) -> None:
        self._file, self.count = file, 0

    def text(self, text: str) -> None:
        """Write text that is not a row."""
        self._file.write(text.encode())

    def row(self, row: str) -> int:
        """Write a row, from its sense on, and return its number."""
        self.text(f"c{self.count} {row}\n")
        self.count += 1
        return self.count - 1

    def step(self, claim: str, reason: str) -> int:
        """Write a derived row, and return its number."""
        return self.row(f"{claim} {{ {reason} }} -1")

    def bounds(self, count: int) -> None:
        """Write 0 <= x <= 1 for the first so many variables."""
        for first in range(0, count, _AT_ONCE):
            some = np.arange(first, min(count, first + _AT_ONCE))
            names = self.count + 2 * some
            self.text(lines("c%d G 0 1 %d 1\nc%d L 1 1 %d 1\n", names, some, names + 1, some))
        self.count += 2 * count

    def rows(self, rows: ConstraintMatrix) -> None:
        """Write rows whose columns are the file's variables."""
        for first in range(0, len(rows.lower), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            begins = rows.starts[:-1][some]
            lengths = rows.starts[1:][some] - begins
            entries = slice(begins[0], begins[-1] + lengths[-1])
            terms = np.column_stack([rows.columns[entries], rows.coefficients[entries]]).ravel()
            names = self.count + np.arange(len(lengths))
            heads = np.column_stack([names, rows.lower[some], lengths]).ravel()
            numbers = np.insert(terms, (2 * (begins - begins[0])).repeat(3), heads)
            template = "".join(f"c%d G %d %d{' %d %d' * length}\n" for length in lengths.tolist())
            self.text(template % tuple(numbers.tolist()))
            self.count += len(lengths)


class Derivation:
    """The steps that prove one selection's bound.

    ``first_variable`` and ``first_row`` are the numbers in the file of its first variable and its
    first model row. The bounds 0 and 1 of variable v are rows 2v and 2v + 1.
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

    def write(self, output: ViprOutput) -> int:
        """Write the steps, and return the number of the last, which bounds objective / step."""
        selection = self.selection
        for offset, key in selection.cuts():
            number = self._write_cut(output, *selection.tree.cut_at(offset))
            self._row_of[key] = number - self._first_row
        objective = terms(self.variables(selection.columns), selection.costs // self._step)
        below = output.step(f"L {self._target - 1} {objective}", "asm")
        infeasible = self._write_tree(output, below)
        claim = f"G {self._target} {objective}"
        reached = output.step(claim, "asm")
        return output.step(claim, f"uns {infeasible} {below} {reached} {reached}")

    def _numbers(self, keys: Array) -> Array:
        positions = map(self._row_of.__getitem__, keys.tolist())
        return self._first_row + np.fromiter(positions, np.int64, len(keys))

    def _write_cut(
        self, output: ViprOutput, cut: ConstraintMatrix, summed: ConstraintMatrix
    ) -> int:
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

    def _write_tree(self, output: ViprOutput, below: int) -> int:
        """Close every leaf and join them up. Return the row 0 >= 1 that assumes only ``below``."""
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
            closed[node] = output.step(_INFEASIBLE, f"lin {reason}")
            while node and (sibling := (*node[:-1], (node[-1][0], 1 - node[-1][1]))) in closed:
                cases = " ".join(f"{closed.pop(one)} {assumed.pop(one)}" for one in (sibling, node))
                node = node[:-1]
                closed[node] = output.step(_INFEASIBLE, f"uns {cases}")
        if list(closed) != [()]:
            raise SolverError("The leaves of the search do not cover every ranking.")
        return closed[()]

    def _leaf_sum(self, leaf: Leaf, branches: list[int], below: int) -> str:
        """The multipliers that sum to 0 >= 1 at a leaf, as the text of a sparse vector.

        They are its duals, minus the assumed objective in row ``below``, and for each reduced cost
        a variable's bound, or one of its path's rows ``branches``, that cancels it.
        """
        selection = self.selection
        exact = leaf.exact_type(selection.costs)
        slots = selection.columns.searchsorted(leaf.rows.columns)
        branched = selection.columns.searchsorted(path_columns(leaf.path))
        keys, multipliers = leaf.rows.hashes(), leaf.multipliers.astype(exact)
        reduced = selection.costs.astype(exact) * leaf.scale
        reduced -= weighted_sum(leaf.rows, multipliers, slots, len(reduced))
        if len(selection.untied):
            idle = ~np.isin(selection.untied, np.append(slots, branched)).any(axis=1)
            shares = -reduced[selection.untied[idle]].max(axis=1)
            reduced[selection.untied[idle]] += shares[:, None]
            keys = np.append(keys, selection.untied_keys[idle])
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


def _merged(indices: Array, values: Array) -> tuple[Array, Array]:
    """Each index once, with the sum of its values."""
    distinct, slots = np.unique(indices, return_inverse=True)
    sums = np.zeros(len(distinct), values.dtype)
    np.add.at(sums, slots, values)
    return distinct, sums
