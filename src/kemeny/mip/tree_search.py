"""Branch and cut: search the tree depth first, in several subtrees at once.

The number of subtrees does not depend on the threads. Each does a counted amount of work, and only
then do they exchange rankings and nodes, in a fixed order. So the search takes the same course on
any number of threads.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from kemeny.mip.fixing import fixed_variables
from kemeny.mip.relaxation import DualBound, Duals, Path, Relaxation
from kemeny.mip.root_node import RootNode, converged, remaining_gap
from kemeny.problem.run import Run
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.parallel import together

_SUBTREES = 4
# A subtree visits this many entries between exchanges: several nodes, in tens of milliseconds.
_WORK = 15_000_000
_PASSES_PER_EXCHANGE = 600
_WORK_PER_NODE = 500_000
# Below this many items, only the dual passes and the search for cuts gain from running in parallel.
_FEW_ITEMS = 150
# If the tree would need this many times the remaining time at its present rate, it pauses once and
# gives this share of the time to the primal heuristic.
_SLOW = 300
_SHARE_FOR_RANKINGS = 0.4

_FIRST_PASSES = 20
_PASSES = 60
_MOST_ROUNDS = 12
# Cuts at a node serve all the nodes below it. So they pay only where there will be many of those:
# while the node's gap is at least this share of the root's.
_GAP_FOR_CUTS = 0.25
_CUT_ROUNDS = 4
_CUTS_PER_ITEM = 4
# An integral point that is not pruned only needs more accurate duals, and gets more passes.
_PATIENT_PASSES = 400
_INTEGRAL = 1e-3
_CLEARLY_FRACTIONAL = 0.02


# Given a ranking, a generator and a run, yields ever better rankings and their costs.
Improver = Callable[[Array, np.random.Generator, Run], Iterator[tuple[Array, int]]]


@dataclass(frozen=True)
class Node:
    """The solutions that follow the branches of ``path``, and a lower bound on their costs.

    ``duals`` prove that bound, if the search is recorded. A ``patient`` node has been solved
    before, to an integral point.
    """

    relaxation: Relaxation
    path: Path
    bound: int
    duals: Duals | None
    patient: bool = False


@dataclass
class _Subtree:
    """A stack of open nodes, the deepest last, and the results since the last exchange."""

    root: RootNode
    root_bound: int
    rng: np.random.Generator
    stack: list[Node] = field(default_factory=list)
    found: list[tuple[Array, float]] = field(default_factory=list)
    nodes: int = 0
    share_closed: float = 0.0
    stalled: bool = False

    def work(self, budget: int, best: Array, cutoff: int, run: Run) -> None:
        """Solve nodes for ``budget`` units of `Relaxation.work`. ``best`` is the best ranking."""
        incumbent = self.root.incumbent
        while self.stack and budget > 0 and not self.stalled and not run.expired():
            node = self.stack.pop()
            if node.bound < cutoff:
                before = node.relaxation.work
                node, last = _solve_node(node, cutoff, self.root_bound, self.rng, run)
                budget -= node.relaxation.work - before + _WORK_PER_NODE
                self.nodes += 1
            if node.bound < cutoff and incumbent.heuristic is not None:
                keys = self.root.rounded(node.relaxation)
                ranks, cost = incumbent.heuristic.round(keys, best, self.rng, run)
                if cost < math.inf and incumbent.cutoff_at(cost) < cutoff:
                    self.found.append((ranks, cost))
                    best, cutoff = ranks, incumbent.cutoff_at(cost)
            if node.bound >= cutoff:
                self.share_closed += 0.5 ** len(node.path)
                _record(node)
            else:
                below = _children(node, last, cutoff)
                self.stack += below or [node]
                self.stalled = not below and not run.expired()


def search_tree(
    root: RootNode, run: Run, improve: Improver | None = None, most_nodes: float = math.inf
) -> bool:
    """Branch until the incumbent is proved, a limit is reached, or the search stalls.

    Returns whether it stalled, on an open node with no fractional variable. ``improve`` gets a
    share of the time if the tree is far from finishing.
    """
    incumbent, recorded = root.incumbent, root.relaxation.recorder is not None
    first, rngs = _first_node(root), root.rng.spawn(1 if recorded else _SUBTREES)
    subtrees = [_Subtree(root, first.bound, rng) for rng in rngs]
    subtrees[0].stack.append(first)
    began, trial, stalled = clock.now(), run.remaining() / 10, False
    kept_aside: deque[tuple[Array, int]] = deque()
    exchanges, work = 0, max(_WORK, _PASSES_PER_EXCHANGE * root.relaxation.entries)
    while not run.expired() and most_nodes > 0:
        budget = work if all(subtree.stack for subtree in subtrees) else 1
        best, cutoff = incumbent.ranks, incumbent.cutoff
        tasks = [partial(one.work, budget, best, cutoff, run) for one in subtrees if one.stack]
        exchanges += 1
        # A better ranking shrinks the tree, but the longer none turns up, the less likely one is.
        if math.isqrt(exchanges) ** 2 == exchanges:
            tasks.append(partial(root.perturb, _WORK, run))
        together(tasks, run.threads, in_turns=root.model.size < _FEW_ITEMS)
        for subtree in subtrees:
            while subtree.found:
                incumbent.offer(*subtree.found.pop())
            root.report(subtree.nodes)
            most_nodes -= subtree.nodes
            subtree.nodes = 0
        bounds = [node.bound for subtree in subtrees for node in subtree.stack]
        incumbent.raise_bound(min([incumbent.cutoff, *bounds]))
        if incumbent.proved or any(subtree.stalled for subtree in subtrees):
            stalled = not incumbent.proved
            break
        spent, closed = clock.now() - began, sum(subtree.share_closed for subtree in subtrees)
        if improve and not kept_aside and spent > max(trial, _SLOW * closed * run.remaining()):
            # When this happens depends on the clock, so what it finds must not steer the tree.
            better = improve(incumbent.ranks, run.new_rng(), run.share(_SHARE_FOR_RANKINGS))
            kept_aside = deque(better, maxlen=1)
        _share_nodes(subtrees)
    if kept_aside and not incumbent.proved:
        incumbent.offer(*kept_aside.pop())
    for node in reversed(subtrees[0].stack):
        _record(node)
    return stalled


def record_root(root: RootNode) -> None:
    """Record a tree that is only its root."""
    if root.relaxation.recorder is not None:
        _record(_first_node(root))


def _solve_node(
    node: Node, cutoff: int, root_bound: int, rng: np.random.Generator, run: Run
) -> tuple[Node, DualBound]:
    """Add rows and cuts until the node can be pruned, or its bound has converged.

    Returns the node with its best bound, and the bound from the last duals.
    """
    relaxation = node.relaxation
    # Where the root found no cuts, its descendants seldom do.
    cut_rounds = _CUT_ROUNDS if node.path and relaxation.found_cuts is not False else 0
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


def _children(node: Node, last: DualBound, cutoff: int) -> list[Node]:
    """Branch on a fractional variable. The child nearer to the point is last, so is solved first.

    If the point is integral, the node itself is returned, to get more passes. If it has had those,
    there are no children, unless the search is recorded: then only branching can close the node,
    and any free variable will do. ``last`` is the node's latest bound, for reduced-cost fixing.
    """
    relaxation = node.relaxation
    if relaxation.recorder is None:
        relaxation.fix(*fixed_variables(last, cutoff))
    scores = _fractions(relaxation)
    if scores.max(initial=0) < _INTEGRAL:
        if not node.patient:
            return [replace(node, patient=True)]
        if relaxation.recorder is None or len(relaxation.fixed) == len(scores):
            return []
        scores[:] = 1
        scores[relaxation.fixed] = 0
    preferred = relaxation.model.branch_first(relaxation.columns) & (scores > _CLEARLY_FRACTIONAL)
    scores *= relaxation.involvement() + 1e-9
    variable = int(np.argmax(relaxation.x * preferred if preferred.any() else scores))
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


def _first_node(root: RootNode) -> Node:
    """The node of all rankings, with the root's best bound."""
    best = root.best or root.relaxation.dual_bound()
    return Node(root.relaxation.copy(), (), root.model.round_up(best.bound), best.duals)


def _share_nodes(subtrees: list[_Subtree]) -> None:
    """Give each subtree that has run out the shallowest node that another can spare."""
    for idle in subtrees:
        busy = [subtree for subtree in subtrees if len(subtree.stack) > 1]
        if busy and not idle.stack:
            idle.stack.append(min(busy, key=lambda one: len(one.stack[0].path)).stack.pop(0))


def _record(node: Node) -> None:
    if node.relaxation.recorder is not None and node.duals is not None:
        node.relaxation.recorder.leaf(node.path, node.duals)
