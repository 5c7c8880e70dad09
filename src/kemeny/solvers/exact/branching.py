"""Branch and cut on the relaxation, depth first."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from kemeny import clock
from kemeny.arrays import Array
from kemeny.solvers.exact.relaxation import Certificate, Pool, Relaxation
from kemeny.solvers.exact.root import Proof
from kemeny.solvers.protocol import Run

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
    held: Array
    held_at: Array
    depth: int
    bound: int
    snapshot: tuple[Pool, Pool, Array] | None


def branch(proof: Proof, run: Run) -> End:
    """Search until the incumbent is proved, the time is too short, or the duals stall."""
    relaxation, incumbent = proof.relaxation, proof.incumbent
    nothing = np.zeros(0, np.int64)
    stack = [Node(nothing, nothing, 0, incumbent.bound, None)]
    root = relaxation.snapshot()
    began, trial, share_done = clock.now(), run.remaining() / 10, 0.0
    end = End.PROVED
    while stack:
        incumbent.raise_bound(min(incumbent.cutoff, *(node.bound for node in stack)))
        spent = clock.now() - began
        if run.expired() or (spent > trial and spent > _HOPELESS * share_done * run.remaining()):
            end = End.OUT_OF_TIME
            break
        node = stack.pop()
        relaxation.held, relaxation.held_at = node.held, node.held_at
        if node.snapshot is not None:
            relaxation.restore(node.snapshot)
        certificate = _solve_node(proof, run)
        bound = max(node.bound, relaxation.model.round_up(certificate.bound))
        if bound < incumbent.cutoff:
            proof.polish(run)
        if bound >= incumbent.cutoff:
            share_done += 0.5**node.depth
        elif children := _children(relaxation, node, certificate, bound, incumbent.cutoff):
            stack += children
        else:
            end = End.STALLED
            break
    relaxation.held = relaxation.held_at = nothing
    relaxation.restore(root)
    if end is End.PROVED:
        incumbent.raise_bound(incumbent.cutoff)
    return end


def _solve_node(proof: Proof, run: Run) -> Certificate:
    relaxation = proof.relaxation
    relaxation.iterate(_PASSES // 2, run)
    for done in range(_MOST_ROUNDS):
        relaxation.add_rows(run)
        relaxation.iterate(_PASSES, run)
        certificate = relaxation.certificate()
        if run.expired() or proof.shortfall(certificate) < 0:
            break
        if done and proof.converged(certificate):
            break
    return certificate


def _children(
    relaxation: Relaxation, node: Node, certificate: Certificate, bound: int, cutoff: int
) -> list[Node]:
    """Two nodes that part on the fractional variable which the rows press on most."""
    # A variable whose reduced cost would lift the bound to the cutoff keeps its value below here.
    room = (cutoff - 1) * certificate.scale - certificate.value
    decided = np.flatnonzero(np.abs(certificate.reduced) > room)
    held = np.concatenate([node.held, decided])
    held_at = np.concatenate([node.held_at, certificate.reduced[decided] < 0])

    fraction = np.minimum(relaxation.x, 1 - relaxation.x)
    fraction[held] = 0
    if fraction.max(initial=0) < _INTEGRAL:
        return []
    variable = int(np.argmax((relaxation.pressure() + 1e-9) * fraction))
    nearer = round(relaxation.x[variable])
    return [
        Node(np.append(held, variable), np.append(held_at, value), node.depth + 1, bound, snapshot)
        for value, snapshot in ((1 - nearer, relaxation.snapshot()), (nearer, None))
    ]
