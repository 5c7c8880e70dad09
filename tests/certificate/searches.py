"""A search that shares nothing with `auto`, and tells a recorder all that the protocol allows."""

import os
import subprocess
from itertools import permutations
from types import SimpleNamespace

import numpy as np
from scipy.optimize import linprog

from kemeny.certificate.certifying import certified
from kemeny.mip.formulation import Formulation
from kemeny.mip.relaxation import Duals
from kemeny.mip.rows import ConstraintMatrix
from kemeny.solvers import Solution

SCALE = 2**30


def viprchk_accepts(path):
    """The verdict of the format's own checker, or True where VIPRCHK does not name it."""
    if not os.environ.get("VIPRCHK"):
        return True
    done = subprocess.run([os.environ["VIPRCHK"], path], capture_output=True, text=True)
    return done.returncode == 0 and "Successfully verified" in done.stdout


def shuffled(dense, rng):
    """Rows whose last column is the right side, with their entries in any order."""
    columns = rng.random(dense[:, :-1].shape).argsort(axis=1)
    coefficients = np.take_along_axis(dense, columns, axis=1).astype(np.int8)
    return ConstraintMatrix.of_table(
        columns, coefficients, columns.shape[1], dense[:, -1]
    ).without_zeros()


def given_rows(model):
    """Transitivity rows and rows of pairs in the weak model; cycles of 3 and 4 in the strict."""
    size, rows = model.size, []
    for cycle in (c for n in (2, 3, 4) for c in permutations(range(size), n)):
        row = np.zeros(size * size + 1, np.int64)
        arcs = list(zip(cycle, (*cycle[1:], cycle[0]), strict=True))
        if model.weak and len(cycle) < 4:
            against = [len(cycle) == 2] * (len(cycle) - 1) + [True]
        elif not model.weak and len(cycle) > 2 and cycle[0] == min(cycle):
            against = [i > j for i, j in arcs]
        else:
            continue
        for (i, j), turned in zip(arcs, against, strict=True):
            row[j * size + i if turned else i * size + j] = -1 if turned else 1
        row[-1] = 1 - sum(against)
        rows.append(row)
    return np.array(rows)


def search(tree, model, rng, share, depth=3):
    """Random cuts, random branches, and at each leaf the LP's duals on a share of the rows."""
    rows = given_rows(model)
    for _ in range(60):
        summed = rows[rng.integers(len(rows), size=rng.choice([1, 3, 3]))]
        total = summed.sum(axis=0)
        down = (total[:-1] % 2 == 1) & (rng.random(len(total) - 1) < 0.3)
        cut = np.append((total[:-1] + 1 - 2 * down) // 2, (total[-1] - down.sum() + 1) // 2)
        tree.cuts(shuffled(cut[None], rng), shuffled(summed, rng), [len(summed)])
        rows = np.vstack([rows, cut])
    columns = model.columns()
    costs = model.coefficients(columns)

    def visit(path):
        if len(path) < min(depth, len(columns)) and (not path or rng.random() < 0.8):
            column = rng.choice(np.setdiff1d(columns, [column for column, _ in path]))
            for value in rng.permutation(2):
                visit((*path, (column, value)))
            return
        some, fixed = rows[rng.random(len(rows)) < share], dict(path)
        # A row may be broken at a price, so that a path against transitivity has duals too.
        solved = linprog(
            np.append(costs, np.full(len(some), np.abs(costs).sum() + 1)),
            -np.hstack([some[:, columns], np.eye(len(some))]),
            -some[:, -1],
            bounds=[(fixed.get(c, 0), fixed.get(c, 1)) for c in columns] + [(0, None)] * len(some),
        )
        halves = np.rint(-solved.ineqlin.marginals * SCALE / 2).astype(np.int64)
        used = halves > 0
        blocks = [shuffled(some[used], rng) for _ in range(2)]
        tree.leaf(path, Duals(ConstraintMatrix.stacked(blocks), np.tile(halves[used], 2), SCALE))

    visit(())


def written_bound(path, problem, ranks, record):
    """Write the certificate of what ``record`` tells a recorder, and give its bound."""

    def solve(recording):
        record(recording)
        return Solution(ranks), problem.cost(ranks)

    costs = SimpleNamespace(problem=problem, placed=np.arange(problem.size))
    return certified(path, costs, solve)[0].lower_bound


def certify(path, problem, ranks, seed, groups=None, share=0.8):
    """Write the certificate of such a search of each group, and give its bound."""
    rng, everything = np.random.default_rng(seed), np.arange(problem.size)

    def record(recording):
        for group in groups or [everything]:
            items = rng.permutation(group)
            model = Formulation(problem.among(items))
            search(recording.tree(items, model), model, rng, share)

    return written_bound(path, problem, np.array(ranks), record)
