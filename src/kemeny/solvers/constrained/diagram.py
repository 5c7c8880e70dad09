"""A decision diagram of all the rankings within a budget, and the search of its paths.

A node is a set of items that are still to be placed, as a bit mask, and an arc places the next
level. `Problem.needs_ties` must be false. The proofs are in models/worst.md.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kemeny.mip.cycle_separation import CycleSeparator
from kemeny.mip.formulation import Formulation
from kemeny.mip.relaxation import Relaxation
from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.jit import kernel

MOST_ITEMS = 62
_MOST_ARCS = 2_000_000
_MOST_COSTS = 30_000_000
_NODES_AT_ONCE = 2_000
_PACKING_ROUNDS = 40
# Each surrogate's slack is scaled to this, so that an arc's use of it fits in 16 bits.
_SLACK = 30_000
# A margin for floating-point error along one path.
_SPARE = 100
_BLOCK = 64
_MOST_USAGES = 150_000_000
_STEPS_PER_CALL = 300_000
# This many calls take some minutes. After that a back end takes over, even without a time limit.
_MOST_CALLS = 10_000
_DONE, _FOUND, _PAUSED = range(3)


class TooLargeError(Exception):
    """The diagram does not fit in the memory or the time."""


@dataclass(frozen=True)
class Diagram:
    """Arc a leads from node ``tails[a]`` to ``heads[a]``. The arcs are sorted by their tails.

    The nodes' masks rise, so node 0 has no items, the last has all, and arcs lead to lower numbers.
    """

    masks: Array
    tails: Array
    heads: Array

    def costs(self, before: Array, tie: Array) -> Array:
        """Arcs × k: the cost of each arc's level under each of k stacked cost matrices."""
        size, tie = before.shape[1], np.triu(tie, 1)
        if len(self.tails) * len(before) > _MOST_COSTS:
            raise TooLargeError
        costs = np.zeros((len(self.tails), len(before)))
        rest, levels = self.masks[self.heads], self.masks[self.tails] ^ self.masks[self.heads]
        for item in range(size):
            arcs = np.flatnonzero(levels >> item & 1)
            costs[arcs] += _bits(rest[arcs], size) @ before[:, item].T
            arcs = arcs[levels[arcs] >> item > 1]
            costs[arcs] += _bits(levels[arcs], size) @ tie[:, item].T
        return costs

    def ranks(self, path: Array) -> Array:
        """The ranking of a path, given as its arcs."""
        unplaced = _bits(self.masks[self.tails[path]], int(self.masks[-1]).bit_length())
        ranks: Array = unplaced.sum(axis=0).astype(np.int64)
        return ranks


class _Arcs(NamedTuple):
    """``excess`` is an arc's reduced cost: its cost less the fall in the remaining items' bound."""

    tails: Array
    heads: Array
    excess: Array

    def take(self, arcs: Array | slice) -> "_Arcs":
        return _Arcs(*(part[arcs] for part in self))

    @classmethod
    def joined(cls, parts: list["_Arcs"]) -> "_Arcs":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class DiagramBuilder:
    """Builds one problem's diagram for any budget. The costs must total less than 2^53.

    Attributes
    ----------
    bound
        A lower bound. A ranking costs this plus the excess of its arcs.
    """

    def __init__(self, problem: Problem, run: Run) -> None:
        self._size, before = problem.size, problem.before.astype(float)
        least = np.minimum(before, before.T)
        self._extra = before - least
        self._tying = problem.tie - before if problem.ties else None
        self._cycles, duals = _packing(problem, run)
        self._shares = _bits(self._cycles, self._size) * duals[:, None]
        self.bound = int(least.sum()) // 2 + int(duals.sum())

    def within(self, budget: int, run: Run) -> Diagram | None:
        """A diagram with every ranking of at most this cost; None if there is no such ranking."""
        room = budget - self.bound
        layers, masks, spent = self._forwards(room, run)
        if masks[0]:
            return None
        ahead = np.where(masks == 0, 0, np.inf)
        for at in reversed(range(self._size)):
            arcs = layers[at]
            np.minimum.at(ahead, arcs.tails, arcs.excess + ahead[arcs.heads])
            layers[at] = arcs.take(spent[arcs.tails] + arcs.excess + ahead[arcs.heads] <= room)
        arcs = _Arcs.joined(layers)
        arcs = arcs.take(arcs.tails.argsort(kind="stable"))
        if self._tying is not None:
            arcs = self._with_ties(arcs, masks, room - spent, ahead, run)
        used = spent + ahead <= room
        numbers = used.cumsum() - 1
        return Diagram(masks[used], numbers[arcs.tails], numbers[arcs.heads])

    def _forwards(self, room: int, run: Run) -> tuple[list[_Arcs], Array, Array]:
        """Each layer's one-item arcs, the sorted masks, and the least excess up to each mask."""
        masks, spent = [np.array([2**self._size - 1])], [np.zeros(1)]
        layers, count = [], 0
        for _ in range(self._size):
            parts = []
            for first in range(0, max(1, len(masks[-1])), _NODES_AT_ONCE):
                some = slice(first, first + _NODES_AT_ONCE)
                parts.append(self._arcs_from(masks[-1][some], room - spent[-1][some]))
                count = _counted(count + len(parts[-1].tails), run)
            layers.append(arcs := _Arcs.joined(parts))
            reached, heads = np.unique(arcs.heads, return_inverse=True)
            least = np.full(len(reached), np.inf)
            np.minimum.at(least, heads, spent[-1][masks[-1].searchsorted(arcs.tails)] + arcs.excess)
            masks.append(reached)
            spent.append(least)
        order = np.concatenate(masks).argsort()
        every = np.concatenate(masks)[order]
        layers = [
            _Arcs(every.searchsorted(tails), every.searchsorted(heads), excess)
            for tails, heads, excess in layers
        ]
        return layers, every, np.concatenate(spent)[order]

    def _arcs_from(self, masks: Array, room: Array) -> _Arcs:
        """The one-item arcs whose excess fits each mask's ``room``. Tails and heads are masks."""
        unplaced = _bits(masks, self._size)
        whole_cycles = masks[:, None] & self._cycles == self._cycles
        excess = unplaced @ self._extra.T - whole_cycles @ self._shares
        nodes, items = np.nonzero((excess <= room[:, None]) & (unplaced > 0))
        return _Arcs(masks[nodes], masks[nodes] ^ 1 << items, excess[nodes, items])

    def _with_ties(self, single: _Arcs, masks: Array, room: Array, ahead: Array, run: Run) -> _Arcs:
        """Add the arcs that place several tied items, by extending each level by one item.

        At each node, ``room`` is the excess still allowed, and ``ahead`` the least to the sink.
        """
        assert self._tying is not None
        starts = single.tails.searchsorted(np.arange(len(masks) + 1))
        items = np.log2(masks[single.tails] ^ masks[single.heads]).round().astype(np.int64)
        found, count = [single], len(single.tails)
        while len(found[-1].tails):
            parts = []
            for first in range(0, len(found[-1].tails), 20 * _NODES_AT_ONCE):
                levels = found[-1].take(slice(first, first + 20 * _NODES_AT_ONCE))
                members = _bits(masks[levels.tails] ^ masks[levels.heads], self._size)
                lengths = starts[levels.heads + 1] - starts[levels.heads]
                level = np.arange(len(lengths)).repeat(lengths)
                after = (starts[levels.heads + 1] - lengths.cumsum())[level] + np.arange(len(level))
                excess = levels.excess[level] + single.excess[after]
                excess += (members @ self._tying)[level, items[after]]
                arcs = _Arcs(levels.tails[level], single.heads[after], excess)
                parts.append(_distinct(arcs.take(excess + ahead[arcs.heads] <= room[arcs.tails])))
                count = _counted(count + len(parts[-1].tails), run)
            found.append(_distinct(_Arcs.joined(parts)))
        arcs = _Arcs.joined(found)
        return arcs.take(arcs.tails.argsort(kind="stable"))


def _distinct(arcs: _Arcs) -> _Arcs:
    return arcs.take(np.unique(arcs.tails << 32 | arcs.heads, return_index=True)[1])


def _counted(arcs: int, run: Run) -> int:
    """Return the number of arcs, or raise `TooLargeError` if it is too many or time is up."""
    if arcs > _MOST_ARCS or run.expired():
        raise TooLargeError
    return arcs


def _bits(masks: Array, size: int) -> Array:
    """Unpack bit masks to a 0/1 matrix, masks × items, in floats so that products go to BLAS."""
    octets = masks.astype("<i8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=size, bitorder="little").astype(float)


def _packing(problem: Problem, run: Run) -> tuple[Array, Array]:
    """A cycle packing of the majority graph: the cycles as masks, and their whole weights."""
    model = Formulation(problem, weak=False)
    relaxation, rng = Relaxation(model, CycleSeparator(model)), run.new_rng()
    for _ in range(_PACKING_ROUNDS):
        relaxation.add_rows(rng, run)
        relaxation.iterate(200, run, tune=True)
    rows, duals = relaxation.transitivity_duals()
    if not rows.size:
        return np.zeros(0, np.int64), np.zeros(0)
    firsts, margins = rows.starts[:-1], np.abs(relaxation.costs)
    loads = np.bincount(rows.columns, duals.repeat(rows.lengths), len(margins))
    duals = np.floor(duals / np.maximum.reduceat((loads / margins)[rows.columns], firsts).clip(1))
    loads = np.bincount(rows.columns, duals.repeat(rows.lengths), len(margins))
    duals *= np.logical_and.reduceat((loads <= margins)[rows.columns], firsts)
    i, j = np.divmod(relaxation.columns[rows.columns], problem.size)
    return np.bitwise_or.reduceat(1 << i | 1 << j, firsts)[duals > 0], duals[duals > 0]


@kernel
def _reduce(tails: Array, heads: Array, costs: Array, ahead: Array, behind: Array) -> None:
    """Replace each surrogate's arc costs by reduced costs.

    ``ahead`` gets each node's shortest distance to the sink, and ``behind`` its least reduced cost
    from the source.
    """
    for arc in range(len(tails)):
        tail, head = ahead[tails[arc]], ahead[heads[arc]]
        for surrogate in range(len(tail)):
            tail[surrogate] = min(tail[surrogate], costs[arc, surrogate] + head[surrogate])
    for arc in range(len(tails) - 1, -1, -1):
        tail, head = tails[arc], heads[arc]
        for surrogate in range(costs.shape[1]):
            if ahead[head, surrogate] < np.inf:
                costs[arc, surrogate] += ahead[head, surrogate] - ahead[tail, surrogate]
            else:
                costs[arc, surrogate] = np.inf
            behind[head, surrogate] = min(
                behind[head, surrogate], behind[tail, surrogate] + costs[arc, surrogate]
            )


@kernel
def _advance(
    starts: Array, heads: Array, usages: Array, left: Array, path: Array, steps: int
) -> int:
    """Continue a depth-first search until it finds a path, ends, or has taken ``steps`` steps.

    ``path[d]`` is the arc last tried at depth d, and ``path[-1]`` is the depth. ``left[b, d]`` is
    the slack that block b of the surrogates has after the first d arcs, and ``usages[b, a]`` what
    arc a takes of it. Returns `_FOUND`, `_DONE` or `_PAUSED`.
    """
    depth = path[-1]
    for _ in range(steps):
        node = heads[path[depth - 1]] if depth else len(starts) - 2
        path[depth] = arc = path[depth] + 1
        if arc == starts[node + 1]:
            if not depth:
                return _DONE
            depth -= 1
            continue
        signs = np.int16(0)
        for block in range(len(usages)):
            for surrogate in range(_BLOCK):
                slack = np.int16(left[block, depth, surrogate] - usages[block, arc, surrogate])
                left[block, depth + 1, surrogate] = slack
                signs = np.int16(signs | slack)
            if signs < 0:
                break
        if signs >= 0 and heads[arc] == 0:
            path[-1] = depth
            return _FOUND
        if signs >= 0:
            depth += 1
            path[depth] = starts[heads[arc]] - 1
    path[-1] = depth
    return _PAUSED


def rankings_within(
    diagram: Diagram, costs: Array, surrogates: Array, limits: Array, run: Run
) -> Iterator[tuple[Array, Array]]:
    """Yield each ranking whose distances are within the limits, with those distances.

    This is a resource-constrained path search, pruned by surrogate constraints: weighted sums of
    the limits, for each of which the cheapest completion from a node is a shortest path.

    ``costs`` is arcs × distances. Each column of ``surrogates`` weights the distances, the most
    useful first. All are whole numbers. The caller may lower the limits in place between yields.
    """
    surrogates = np.column_stack([surrogates[:, :1], np.eye(len(limits)), surrogates[:, 1:]])
    usages, slacks = list[Array](), list[Array]()
    for after in range(_BLOCK, surrogates.shape[1] + 1, _BLOCK):
        if run.expired():
            raise TooLargeError
        if len(costs) * _BLOCK * len(usages) > _MOST_USAGES:
            break
        block = surrogates[:, after - _BLOCK : after]
        excess, (ahead, behind) = costs @ block, np.full((2, len(diagram.masks), _BLOCK), np.inf)
        ahead[0] = behind[-1] = 0
        _reduce.compiled(diagram.tails, diagram.heads, excess, ahead, behind)
        slack = limits @ block - ahead[-1]
        if not (slack >= 0).all():
            return
        kept = (behind[diagram.tails] + excess <= slack).all(axis=1)
        usage = (excess[kept] * (_SLACK / slack.clip(min=0.5))).astype(np.int16)
        usages = [*(earlier[kept] for earlier in usages), usage]
        slacks.append(slack)
        diagram = Diagram(diagram.masks, diagram.tails[kept], diagram.heads[kept])
        costs = costs[kept]
    used = surrogates[:, : _BLOCK * len(usages)]
    units = used * (_SLACK / np.concatenate(slacks).clip(min=0.5))
    for path in _paths(diagram, np.stack(usages), units, limits, run):
        if ((distances := costs[path].sum(axis=0)) <= limits).all():
            yield diagram.ranks(path), distances


def _paths(
    diagram: Diagram, usages: Array, units: Array, limits: Array, run: Run
) -> Iterator[Array]:
    """Yield the paths that meet every surrogate constraint.

    Lowering a limit by 1 takes its row of ``units`` from the constraints' slacks.
    """
    starts = diagram.tails.searchsorted(np.arange(len(diagram.masks) + 1))
    deepest = int(diagram.masks[-1]).bit_length() + 1
    path, first_limits = np.zeros(deepest + 1, np.int64), limits.copy()
    path[0] = starts[-2] - 1
    left = np.empty((len(usages), deepest, _BLOCK), np.int16)
    for _ in range(_MOST_CALLS):
        if run.expired():
            break
        slack = _SLACK + _SPARE - np.floor((first_limits - limits) @ units).reshape(-1, 1, _BLOCK)
        spent = usages[:, path[: path[-1]]].cumsum(axis=1)
        left[:, :1], left[:, 1 : path[-1] + 1] = slack.clip(min=-1), (slack - spent).clip(min=-1)
        end = _advance.compiled(starts, diagram.heads, usages, left, path, _STEPS_PER_CALL)
        if end == _DONE:
            return
        if end == _FOUND:
            yield path[: path[-1] + 1].copy()
    raise TooLargeError
