"""Programs as PuLP problems, and full models as LP and MPS files."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kemeny.model.formulation import Formulation
from kemeny.model.problem import Problem
from kemeny.model.program import Program, build_program
from kemeny.support import clock
from kemeny.support.errors import KemenyError
from kemeny.support.files import replacing

MAX_EXPORTED_ROWS = 5_000_000


def to_pulp(
    program: Program, names: Sequence[str], expired: Callable[[], bool] = lambda: False
) -> tuple[Any, list[Any]]:
    """The program, without its offset, and its variables. Rows stop once time has ``expired``."""
    with clock.paused():
        import pulp

    lp = pulp.LpProblem("kemeny", pulp.LpMinimize)
    v = [lp.add_variable(name, cat=pulp.LpBinary) for name in names]
    lp += pulp.LpAffineExpression(zip(v, program.costs.tolist(), strict=True))
    for pair in program.pairs.tolist():
        lp += pulp.LpConstraint([(v[index], 1) for index in pair], pulp.LpConstraintEQ, rhs=1)
    for row, (variables, coefficients, lower) in enumerate(program.inequalities()):
        terms = [(v[index], c) for index, c in zip(variables, coefficients, strict=True)]
        lp += pulp.LpConstraint(terms, pulp.LpConstraintGE, rhs=lower)
        if row % 1000 == 0 and expired():
            break
    return lp, v


def write_model(problem: Problem, items: Sequence[str], path: str | os.PathLike[str]) -> None:
    """Write the full model. Its objective is the distance."""
    kind = Path(path).suffix.lower()
    if kind not in (".lp", ".mps"):
        raise KemenyError(f"{path}: a model file's name must end in .lp or .mps.")
    model = Formulation(problem, weak=problem.ties)
    if model.row_count > MAX_EXPORTED_ROWS:
        raise KemenyError(
            f"The full model of {model.size:,} items has {model.row_count:,} rows, more than the "
            f"limit of {MAX_EXPORTED_ROWS:,}."
            + (" The strict model (--no-ties) has a third as many." if model.weak else "")
        )
    program = build_program(model, model.all_rows(), model.columns())
    pairs = np.column_stack(np.divmod(program.columns, model.size)) + 1
    names = [f"x_{i}_{j}" for i, j in pairs.tolist()]
    names += [f"t_{i}_{j}" for i, j in pairs[program.pairs[:, 0]].tolist()]
    lp, _ = to_pulp(program, names)
    # Solvers disagree on how to read a constant term, so a variable fixed at 1 carries it.
    one = lp.add_variable("one", 1, 1)
    lp += one == 1
    lp.objective.addterm(one, program.offset)
    for variable in lp.objective:
        lp.objective[variable] = float(lp.objective[variable] * problem.unit)

    legend = ["x_i_j: item i is ahead of item j. t_i_j: they are tied. The items are:"]
    legend += [f"{number}: {item[:40]!a}"[:200] for number, item in enumerate(items, 1)]
    comments = "".join(("\\ " if kind == ".lp" else "* ") + line + "\n" for line in legend)
    with replacing(path) as scratch:
        (lp.writeLP if kind == ".lp" else lp.writeMPS)(str(scratch))
        scratch.write_bytes(comments.encode() + scratch.read_bytes())
