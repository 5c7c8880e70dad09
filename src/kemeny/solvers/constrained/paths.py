"""Search a diagram for rankings whose distances all stay within their limits.

A *mix* weighs the distances. A path within the limits is within every mix of them, and for a mix
the cheapest way to finish is known from each node, so a thousand mixes prune nearly as an LP would.
"""

from collections.abc import Iterator

import numpy as np

from kemeny.problem.run import Run
from kemeny.solvers.constrained.diagram import Diagram, TooLargeError
from kemeny.utils.arrays import Array
from kemeny.utils.jit import kernel

# Each mix's room above its cheapest path counts as this much, so that 16 bits hold an arc's share.
_ROOM = 30_000
# More than floating point can add to the shares of one path.
_SPARE = 100
_BLOCK = 64
_MOST_SHARES = 150_000_000
_STEPS_PER_CALL = 300_000
# Some minutes. Past them a back end is the better hope, even without a time limit.
_MOST_CALLS = 10_000
_DONE, _FOUND, _PAUSED = range(3)


@kernel
def _reduce(tails: Array, heads: Array, costs: Array, ahead: Array, behind: Array) -> None:
    """Turn each mix's costs into the excess over the cheapest way on, which ``ahead`` gets.

    ``behind`` gets the least excess up to each node.
    """
    for arc in range(len(tails)):
        tail, head = ahead[tails[arc]], ahead[heads[arc]]
        for mix in range(len(tail)):
            tail[mix] = min(tail[mix], costs[arc, mix] + head[mix])
    for arc in range(len(tails) - 1, -1, -1):
        tail, head = tails[arc], heads[arc]
        for mix in range(costs.shape[1]):
            if ahead[head, mix] < np.inf:
                costs[arc, mix] += ahead[head, mix] - ahead[tail, mix]
            else:
                costs[arc, mix] = np.inf
            behind[head, mix] = min(behind[head, mix], behind[tail, mix] + costs[arc, mix])


@kernel
def _advance(
    starts: Array, heads: Array, shares: Array, left: Array, path: Array, steps: int
) -> int:
    """Go on depth first. ``left[b, d]`` is the room of block b's mixes after the first d arcs.

    ``path[d]`` is the arc that was last tried at depth d, and ``path[-1]`` the depth.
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
        for block in range(len(shares)):
            for mix in range(_BLOCK):
                room = np.int16(left[block, depth, mix] - shares[block, arc, mix])
                left[block, depth + 1, mix] = room
                signs = np.int16(signs | room)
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
    diagram: Diagram, costs: Array, mixes: Array, limits: Array, run: Run
) -> Iterator[tuple[Array, Array]]:
    """Each ranking whose distances are within the limits, and those distances.

    ``costs`` is arcs × distances, and ``mixes`` distances × mixes, the most useful first. All are
    whole numbers. The caller may lower the limits in place as the search goes.
    """
    mixes = np.column_stack([mixes[:, :1], np.eye(len(limits)), mixes[:, 1:]])
    blocks = np.split(mixes, range(_BLOCK, mixes.shape[1], _BLOCK), axis=1)
    blocks = [block for block in blocks if block.shape[1] == _BLOCK]
    shares, rooms = list[Array](), list[Array]()
    for block in blocks:
        if run.expired():
            raise TooLargeError
        if len(costs) * _BLOCK * len(shares) > _MOST_SHARES:
            break
        excess, behind, room = _excess(diagram, costs @ block, limits @ block)
        if not (room >= 0).all():
            return
        kept = (behind[diagram.tails] + excess <= room).all(axis=1)
        share = (excess[kept] * (_ROOM / room.clip(min=0.5))).astype(np.int16)
        shares = [*(earlier[kept] for earlier in shares), share]
        rooms.append(room)
        diagram = Diagram(diagram.masks, diagram.tails[kept], diagram.heads[kept])
        costs = costs[kept]
    used = mixes[:, : _BLOCK * len(shares)]
    units = used * (_ROOM / np.concatenate(rooms).clip(min=0.5))
    for path in _paths(diagram, np.stack(shares), units, limits, run):
        if ((distances := costs[path].sum(axis=0)) <= limits).all():
            yield diagram.ranks(path), distances


def _excess(diagram: Diagram, costs: Array, limits: Array) -> tuple[Array, Array, Array]:
    """For each mix: each arc's excess, the least up to each node, and the room for it."""
    ahead, behind = np.full((2, len(diagram.masks), _BLOCK), np.inf)
    ahead[0] = behind[-1] = 0
    _reduce.compiled(diagram.tails, diagram.heads, costs, ahead, behind)
    return costs, behind, limits - ahead[-1]


def _paths(
    diagram: Diagram, shares: Array, units: Array, limits: Array, run: Run
) -> Iterator[Array]:
    """The paths whose shares fit. A limit that falls by 1 takes ``units`` from the mixes' room."""
    starts = diagram.tails.searchsorted(np.arange(len(diagram.masks) + 1))
    deepest = int(diagram.masks[-1]).bit_length() + 1
    path, first_limits = np.zeros(deepest + 1, np.int64), limits.copy()
    path[0] = starts[-2] - 1
    left = np.empty((len(shares), deepest, _BLOCK), np.int16)
    for _ in range(_MOST_CALLS):
        if run.expired():
            break
        room = _ROOM + _SPARE - np.floor((first_limits - limits) @ units).reshape(-1, 1, _BLOCK)
        spent = shares[:, path[: path[-1]]].cumsum(axis=1)
        left[:, :1], left[:, 1 : path[-1] + 1] = room.clip(min=-1), (room - spent).clip(min=-1)
        end = _advance.compiled(starts, diagram.heads, shares, left, path, _STEPS_PER_CALL)
        if end == _DONE:
            return
        if end == _FOUND:
            yield path[: path[-1] + 1].copy()
    raise TooLargeError
