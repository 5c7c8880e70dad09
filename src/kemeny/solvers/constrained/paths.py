"""List the paths of a decision diagram whose distances all stay within their limits.

This is a resource-constrained path search, pruned by surrogate constraints: weighted sums of the
limits. A feasible path meets every surrogate, and for one surrogate the cheapest completion from
each node is a shortest path. A thousand surrogates prune nearly as well as an LP would.
"""

from collections.abc import Iterator

import numpy as np

from kemeny.problem.run import Run
from kemeny.solvers.constrained.diagram import Diagram, TooLargeError
from kemeny.utils.arrays import Array
from kemeny.utils.jit import kernel

# Each surrogate's slack is scaled to this, so that an arc's use of it fits in 16 bits.
_SLACK = 30_000
# A margin for floating-point error along one path.
_SPARE = 100
_BLOCK = 64
_MOST_USAGES = 150_000_000
_STEPS_PER_CALL = 300_000
# Some minutes of search. After that a back end takes over, even without a time limit.
_MOST_CALLS = 10_000
_DONE, _FOUND, _PAUSED = range(3)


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
    the slack that block b of the surrogates has after the first d arcs.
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

    ``costs`` is arcs × distances. Each column of ``surrogates`` weights the distances, the most
    useful first. All are whole numbers. The caller may lower the limits in place between yields.
    """
    surrogates = np.column_stack([surrogates[:, :1], np.eye(len(limits)), surrogates[:, 1:]])
    blocks = np.split(surrogates, range(_BLOCK, surrogates.shape[1], _BLOCK), axis=1)
    blocks = [block for block in blocks if block.shape[1] == _BLOCK]
    usages, slacks = list[Array](), list[Array]()
    for block in blocks:
        if run.expired():
            raise TooLargeError
        if len(costs) * _BLOCK * len(usages) > _MOST_USAGES:
            break
        excess, behind, slack = _excess(diagram, costs @ block, limits @ block)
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


def _excess(diagram: Diagram, costs: Array, limits: Array) -> tuple[Array, Array, Array]:
    """For each surrogate: the arcs' reduced costs, the least up to each node, and the slack."""
    ahead, behind = np.full((2, len(diagram.masks), _BLOCK), np.inf)
    ahead[0] = behind[-1] = 0
    _reduce.compiled(diagram.tails, diagram.heads, costs, ahead, behind)
    return costs, behind, limits - ahead[-1]


def _paths(
    diagram: Diagram, usages: Array, units: Array, limits: Array, run: Run
) -> Iterator[Array]:
    """Yield the paths that meet every surrogate. Lowering a limit by 1 costs ``units`` slack."""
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
