"""A bound by packing majority cycles of three items, for problems too large for the relaxation."""

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array
from kemeny.utils.jit import draw, kernel, random_state

_PAIRS_PER_CALL = 100_000


@kernel
def _pack(margin: Array, first: int, after: int, state: Array) -> int:
    """Take cycles i → j → k → i, first <= k - i < after, off ``margin``. Returns their weight."""
    packed = np.int64(0)
    for i in range(len(margin) - first):
        for k in range(i + first, min(len(margin), i + after)):
            if margin[i, k] >= 0:
                continue
            j = i + 1 + draw(state, k - i - 1)
            for _ in range(k - i - 1):
                if margin[i, j] > 0 and margin[k, j] < 0:
                    share = min(-margin[i, k], min(margin[i, j], -margin[k, j]))
                    packed += share
                    margin[i, j] -= share
                    margin[k, j] += share
                    margin[j, k] -= share
                    margin[i, k] += share
                    if margin[i, k] == 0:
                        break
                j = j + 1 if j + 1 < k else i + 1
            margin[k, i] = -margin[i, k]
    return packed  # type: ignore[return-value]


def packing_bound(problem: Problem, order: Array, run: Run) -> int:
    """The pair bound plus a greedy packing, found in the order of a good ranking.

    ``margin[i, j]`` is the least extra cost of not putting i ahead of j, and no ranking keeps all
    three arcs of a cycle. The upper triangle holds what is left of each margin.
    """
    size = problem.size
    margin = np.empty_like(problem.before)
    place = order.argsort()
    for rows, ahead, behind, tied in problem.strips():
        not_ahead = np.minimum(behind, tied) if problem.needs_ties else behind
        not_behind = np.minimum(ahead, tied) if problem.needs_ties else ahead
        margin[place[rows]] = (not_ahead - not_behind).take(order, axis=1)
    state, bound = random_state(run.new_rng()), problem.pair_bound
    step = max(1, _PAIRS_PER_CALL // size)
    for span in range(2, size, step):
        if run.expired():
            break
        bound += int(_pack.sized(size)(margin, span, span + step, state))
    return bound
