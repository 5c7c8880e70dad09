"""Branch and cut on the relaxation, depth first."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from kemeny.solvers.branch_and_cut.recording import Duals, Path
from kemeny.solvers.branch_and_cut.relaxation import DualBound, Relaxation, RowPool
from kemeny.solvers.branch_and_cut.root_node import RootNode
from kemeny.solvers.protocol import Run
from kemeny.support import clock
from kemeny.support.arrays import Array

_PASSES = 100
_MOST_ROUNDS = 12
_INTEGRAL = 1e-3
# The search is given up if at its present rate it would need this many times the time left.
_HOPELESS = 300


class End(Enum):
    PROVED = auto()
    OUT_OF_TIME = auto()
    STALLED = auto()


@dataclass(frozen=True)
class Node:
    fixed: Array
    fixed_at: Array
    depth: int
    bound: int
    snapshot: tuple[RowPool, RowPool, Array] | None
    path: Path = ()
    duals: Duals | None = None


def branch(proof: RootNode, run: Run) -> End:
    """Search until the incumbent is proved, the time is too short, or the duals stall."""
    relaxation, incumbent = proof.relaxation, proof.incumbent
    nothing = np.zeros(0, np.int64)
    stack = [Node(nothing, nothing, 0, incumbent.bound, None, (), relaxation.dual_bound().duals)]
    root = relaxation.snapshot()
    began, trial, share_done = clock.now(), run.remaining() / 10, 0.0
    end = End.PROVED
    while stack:
        incumbent.raise_bound(min(incumbent.cutoff, *(node.bound for node in stack)))
        spent = clock.now() - began
        if (
            incumbent.proved
            or run.expired()
            or (spent > trial and spent > _HOPELESS * share_done * run.remaining())
        ):
            end = End.PROVED if incumbent.proved else End.OUT_OF_TIME
            break
        node = stack.pop()
        relaxation.fixed, relaxation.fixed_at = node.fixed, node.fixed_at
        if node.snapshot is not None:
            relaxation.restore(node.snapshot)
        dual_bound = _solve_node(proof, run)
        bound = max(node.bound, relaxation.model.round_up(dual_bound.bound))
        if bound < incumbent.cutoff:
            proof.round_and_descend(run)
        if bound > node.bound:
            node = replace(node, duals=dual_bound.duals)
        if bound >= incumbent.cutoff:
            _record(relaxation, node)
            share_done += 0.5**node.depth
        elif children := _children(relaxation, node, dual_bound, bound, incumbent.cutoff):
            stack += children
        else:
            end = End.STALLED
            stack.append(node)
            break
    for node in reversed(stack):
        _record(relaxation, node)
    relaxation.fixed = relaxation.fixed_at = nothing
    relaxation.restore(root)
    if end is End.PROVED:
        incumbent.raise_bound(incumbent.cutoff)
    return end


def _record(relaxation: Relaxation, node: Node) -> None:
    if relaxation.tree is not None and node.duals is not None:
        relaxation.tree.leaf(node.path, node.duals)


def _solve_node(proof: RootNode, run: Run) -> DualBound:
    relaxation = proof.relaxation
    relaxation.iterate(_PASSES // 2, run)
    for done in range(_MOST_ROUNDS):
        relaxation.add_rows(run)
        relaxation.iterate(_PASSES, run)
        dual_bound = relaxation.dual_bound()
        if run.expired() or proof.remaining_gap(dual_bound) < 0:
            break
        if done and proof.converged(dual_bound):
            break
    return dual_bound


def _children(
    relaxation: Relaxation, node: Node, dual_bound: DualBound, bound: int, cutoff: int
) -> list[Node]:
    """Two nodes that part on the fractional variable which the rows press on most."""
    # A variable whose reduced cost would lift the bound to the cutoff keeps its value below here.
    room = (cutoff - 1) * dual_bound.scale - dual_bound.value
    newly_fixed = np.flatnonzero((np.abs(dual_bound.reduced) > room) & (relaxation.tree is None))
    fixed = np.concatenate([node.fixed, newly_fixed])
    fixed_at = np.concatenate([node.fixed_at, dual_bound.reduced[newly_fixed] < 0])

    fraction = np.minimum(relaxation.x, 1 - relaxation.x)
    fraction[fixed] = 0
    if fraction.max(initial=0) < _INTEGRAL:
        return []
    variable = int(np.argmax((relaxation.dual_weights() + 1e-9) * fraction))
    nearer = round(relaxation.x[variable])
    return [
        Node(
            np.append(fixed, variable),
            np.append(fixed_at, value),
            node.depth + 1,
            bound,
            snapshot,
            (*node.path, (int(relaxation.columns[variable]), value)),
            node.duals,
        )
        for value, snapshot in ((1 - nearer, relaxation.snapshot()), (nearer, None))
    ]
