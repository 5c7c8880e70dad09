"""Solve one node of the search tree, and branch on it."""

from dataclasses import dataclass, replace

import numpy as np

from kemeny.mip.fixing import fixed_variables
from kemeny.mip.recording import Duals, Path
from kemeny.mip.relaxation import DualBound, Relaxation
from kemeny.mip.root_node import converged, remaining_gap
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array

_FIRST_PASSES = 20
_PASSES = 60
_MOST_ROUNDS = 12
# Cuts at a node serve all the nodes below it. So they pay only where there will be many of those:
# while the node's gap is at least this share of the root's.
_GAP_FOR_CUTS = 0.25
_CUT_ROUNDS = 4
_CUTS_PER_ITEM = 4
# An integral point that is not pruned is short only of accuracy, and gets this much more.
_PATIENT_PASSES = 400
_INTEGRAL = 1e-3


@dataclass(frozen=True)
class Node:
    """The rankings that keep the branches of ``path``. None costs less than ``bound``.

    ``duals`` prove that bound, if the search is recorded. A ``patient`` node has been solved
    before, to an integral point.
    """

    relaxation: Relaxation
    path: Path
    bound: int
    duals: Duals | None
    patient: bool = False


def solve_node(
    node: Node, cutoff: int, root_bound: int, rng: np.random.Generator, run: Run
) -> tuple[Node, DualBound]:
    """Iterate and cut until the node can be pruned, or evidently cannot.

    Returns the node with its best bound, and the bound from the last duals.
    """
    relaxation = node.relaxation
    cut_rounds = _CUT_ROUNDS if node.path else 0
    relaxation.iterate(_FIRST_PASSES, run)
    for _ in range(_MOST_ROUNDS):
        relaxation.add_rows(rng, run)
        relaxation.iterate(_PATIENT_PASSES if node.patient else _PASSES, run, tune=True)
        last = relaxation.dual_bound()
        if (bound := relaxation.model.round_up(last.bound)) > node.bound:
            node = replace(node, bound=bound, duals=last.duals)
        gap = remaining_gap(relaxation.model, last, cutoff)
        if run.expired() or gap < 0:
            break
        hurried = not node.patient or _fractions(relaxation).max(initial=0) > 0.1
        if hurried and converged(relaxation, last, cutoff, share=1):
            if not cut_rounds or gap <= _GAP_FOR_CUTS * (cutoff - root_bound):
                break
            cut_rounds -= 1
            relaxation.add_cuts(_CUTS_PER_ITEM * relaxation.model.size, rng, run)
    return node, last


def children(node: Node, last: DualBound, cutoff: int) -> list[Node]:
    """Two nodes that part on the fractional variable that is most involved in the bound.

    The one nearer to the point comes last. If the point is integral, the node itself comes back
    for more iterations. After that there are none, unless the search is recorded: then nothing
    else can close the node, and any free variable will do.
    """
    relaxation = node.relaxation
    if relaxation.tree is None:
        relaxation.fix(*fixed_variables(last, cutoff))
    scores = _fractions(relaxation)
    if scores.max(initial=0) < _INTEGRAL:
        if not node.patient:
            return [replace(node, patient=True)]
        if relaxation.tree is None or len(relaxation.fixed) == len(scores):
            return []
        scores[:] = 1
        scores[relaxation.fixed] = 0
    variable = int(np.argmax((relaxation.involvement() + 1e-9) * scores))
    column, nearer = int(relaxation.columns[variable]), round(relaxation.x[variable])
    nodes = []
    for value, own in ((1 - nearer, relaxation.copy()), (nearer, relaxation)):
        own.fix(np.array([variable]), np.array([value]))
        nodes.append(
            replace(node, relaxation=own, path=(*node.path, (column, value)), patient=False)
        )
    return nodes


def _fractions(relaxation: Relaxation) -> Array:
    """How far each variable that is not fixed lies from 0 and 1."""
    fractions: Array = np.minimum(relaxation.x, 1 - relaxation.x)
    fractions[relaxation.fixed] = 0
    return fractions
