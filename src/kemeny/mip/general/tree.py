"""Branch and bound on the dual ascent: first on who is in a top, and then on pairs."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kemeny.mip.general.dual_ascent import DualAscent, Node
from kemeny.mip.general.incumbent import Best
from kemeny.mip.linear import ConstraintMatrix
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array

_MOST_NODES = 2_000
_INTEGRAL = 0.02
# A node is left once so many rounds in a row have closed less than this share of its gap.
_SLOW_ROUNDS = 2
_SLOW = 0.03


class Tree:
    """A depth-first search that raises the bound of ``best`` and offers it rankings.

    Attributes
    ----------
    root
        The node of all points, as its last round left it.
    """

    def __init__(self, best: Best, near: Array, after_round: Callable[[], None], run: Run) -> None:
        self._best, self._after_round, self._run = best, after_round, run
        self._ascent = DualAscent(best.model, near, run.rng())
        self.root, self.nodes = Node(), 0

    @property
    def size(self) -> tuple[int, int]:
        """The rows and columns of the program."""
        return self._ascent.relaxation.row_count, len(self._ascent.relaxation.columns)

    def binding_rows(self) -> ConstraintMatrix:
        """The rows from which another solver had best go on."""
        return self._ascent.binding_rows(self.root)

    def search(self) -> None:
        """Go on until there is a proof, or a node is short of accuracy and not of branches."""
        best, stack, closed = self._best, [self.root], math.inf
        while stack and self.nodes < _MOST_NODES and not best.proved and not self._run.expired():
            node = stack.pop()
            if not best.rules_out(node.bound):
                node = self._solved(node, min([closed, *(other.bound for other in stack)]))
            if best.rules_out(node.bound):
                closed = min(closed, node.bound)
                continue
            if best.ranks is None or (column := self._branching_column(node)) is None:
                return
            stack += [replace(node, fixed={**node.fixed, column: value}) for value in (0, 1)]
        best.raise_bound(min([best.value, closed, *(node.bound for node in stack)]))

    def _solved(self, node: Node, elsewhere: float) -> Node:
        """The node when its bound has settled. No other node has a bound below ``elsewhere``."""
        best, run, slow = self._best, self._run, 0
        self.nodes += bool(node.fixed)
        for after, lp, cost in self._ascent.rounds(node, best.cap, run):
            best.raise_bound(min(best.value, elsewhere, after.bound))
            best.offer(ranks := best.model.rounded(lp.point), run)
            gap = min(best.value, 2 * abs(cost)) - after.bound
            settled = max(after.bound - node.bound, abs(cost - after.bound) / 4) <= _SLOW * gap
            node, slow = after, slow + 1 if settled else 0
            if not node.fixed:
                self.root = node
            self._after_round()
            if best.rules_out(node.bound) or slow >= _SLOW_ROUNDS:
                break
        # A point between several optima rounds to none of them, but near one.
        decided = self._fractional_top(node) is None
        if not best.rules_out(node.bound) and (decided or not node.fixed):
            best.offer_near(ranks, run.share(0.2))
        return node

    def _fractional_top(self, node: Node) -> int | None:
        """Of the items that are partly in a top, the one that is most so."""
        y = node.x[: len(self._best.model.extras.lower)]
        y = np.where(y < 1 - _INTEGRAL, y, 0)
        return int(y.argmax()) if y.max(initial=0) > _INTEGRAL else None

    def _branching_column(self, node: Node) -> int | None:
        if (top := self._fractional_top(node)) is not None:
            return top
        fractions = np.minimum(node.x, 1 - node.x)
        return int(fractions.argmax()) if fractions.max(initial=0) > _INTEGRAL else None
