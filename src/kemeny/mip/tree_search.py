"""Search the tree depth first, in several subtrees at once.

The number of subtrees does not depend on the threads. Each works for a counted amount, and only
then do they share their rankings and nodes, in a fixed order. So the search takes the same course
on any number of threads.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial

import numpy as np

from kemeny.mip.branching import Node, children, solve_node
from kemeny.mip.root_node import RootNode
from kemeny.problem.run import Run
from kemeny.solvers.local_search.improvement import improve
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.parallel import together

_SUBTREES = 4
# Entries that a subtree visits between two meetings: some tens of milliseconds, and several nodes.
_WORK = 15_000_000
_PASSES_PER_MEETING = 600
_WORK_PER_NODE = 500_000
# With so few items, only the passes and the search for cuts are long enough to run side by side.
_FEW_ITEMS = 150
# A tree that at its present rate would need this many times the time left stands aside once, and
# leaves this share of the time to the search for rankings.
_SLOW = 300
_SHARE_FOR_RANKINGS = 0.4


class End(Enum):
    PROVED = auto()
    OUT_OF_TIME = auto()
    STALLED = auto()


@dataclass
class _Subtree:
    """Open nodes, the deepest last, and what has come of the closed ones."""

    root: RootNode
    root_bound: int
    rng: np.random.Generator
    stack: list[Node] = field(default_factory=list)
    found: list[tuple[Array, int]] = field(default_factory=list)
    nodes: int = 0
    share_closed: float = 0.0
    stalled: bool = False

    def work(self, budget: int, cutoff: int, run: Run) -> None:
        """Solve nodes until the budget is used up."""
        incumbent = self.root.incumbent
        while self.stack and budget > 0 and not self.stalled and not run.expired():
            node = self.stack.pop()
            if node.bound < cutoff:
                before = node.relaxation.work
                node, last = solve_node(node, cutoff, self.root_bound, self.rng, run)
                budget -= node.relaxation.work - before + _WORK_PER_NODE
                self.nodes += 1
            if node.bound < cutoff:
                keys = self.root.rounded(node.relaxation)
                ranks, cost = incumbent.local_search.descend(keys, self.rng, run)
                if incumbent.cutoff_at(cost) < cutoff:
                    self.found.append((ranks, cost))
                    cutoff = incumbent.cutoff_at(cost)
            if node.bound >= cutoff:
                self.share_closed += 0.5 ** len(node.path)
                _record(node)
            else:
                below = children(node, last, cutoff)
                self.stack += below or [node]
                self.stalled = not below and not run.expired()


def search_tree(root: RootNode, run: Run, count: Callable[[int], None]) -> End:
    """Search until the incumbent is proved, time runs out, or the duals stall.

    ``count`` is told how many more nodes are solved.
    """
    incumbent, recorded = root.incumbent, root.relaxation.tree is not None
    first, rngs = _first_node(root), root.rng.spawn(1 if recorded else _SUBTREES)
    subtrees = [_Subtree(root, first.bound, rng) for rng in rngs]
    subtrees[0].stack.append(first)
    began, trial, end = clock.now(), run.remaining() / 10, End.OUT_OF_TIME
    kept_aside: deque[tuple[Array, int]] = deque()
    meetings, work = 0, max(_WORK, _PASSES_PER_MEETING * root.relaxation.entries)
    while not run.expired():
        budget = work if all(subtree.stack for subtree in subtrees) else 1
        cutoff = incumbent.cutoff
        tasks = [partial(one.work, budget, cutoff, run) for one in subtrees if one.stack]
        meetings += 1
        # A better ranking shrinks the tree, but the longer none turns up, the less likely one is.
        if math.isqrt(meetings) ** 2 == meetings:
            tasks.append(partial(root.perturb, _WORK, run))
        together(tasks, run.threads, in_turns=root.model.size < _FEW_ITEMS)
        for subtree in subtrees:
            while subtree.found:
                incumbent.offer(*subtree.found.pop())
            count(subtree.nodes)
            subtree.nodes = 0
        bounds = [node.bound for subtree in subtrees for node in subtree.stack]
        incumbent.raise_bound(min([incumbent.cutoff, *bounds]))
        if incumbent.proved or any(subtree.stalled for subtree in subtrees):
            end = End.PROVED if incumbent.proved else End.STALLED
            break
        spent, closed = clock.now() - began, sum(subtree.share_closed for subtree in subtrees)
        if not kept_aside and spent > max(trial, _SLOW * closed * run.remaining()):
            # When this happens depends on the clock, so what it finds must not steer the tree.
            search = (incumbent.local_search, incumbent.ranks, run.rng())
            kept_aside = deque(improve(*search, run.share(_SHARE_FOR_RANKINGS)), maxlen=1)
        _share_nodes(subtrees)
    if kept_aside and not incumbent.proved:
        incumbent.offer(*kept_aside.pop())
    for node in reversed(subtrees[0].stack):
        _record(node)
    return end


def record_root(root: RootNode) -> None:
    """Record a tree that is only its root."""
    if root.relaxation.tree is not None:
        _record(_first_node(root))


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
    if node.relaxation.tree is not None and node.duals is not None:
        node.relaxation.tree.leaf(node.path, node.duals)
