"""Insertion local search on a dense problem, and the perturbations that escape its local optima.

A ranking is ``order``, the items best first, and ``tied``, which is 1 at each position that is
tied with the one before it. Costs are relative to item i standing ahead of item j:
``swap[i, j]`` is what it costs to put i behind j instead, and ``join[i, j]`` to tie them. Without
ties ``join`` is None, and the code for them is not even compiled.

A ranking's *value* is twice its cost, less a constant.
"""

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.utils.arrays import Array, strict_ranks
from kemeny.utils.jit import draw, helper, kernel, random_state

# Matrix cells visited between two checks of the time limit: some tens of milliseconds.
_CELLS_PER_CALL = 100_000_000
_PERTURBATIONS_PER_WINDOW = 6
_WIDEST_WINDOW = 150
# On fewer items a crossover costs more time than it saves.
_FEWEST_TO_CROSS = 100


class LocalSearch:
    """A problem's costs in the form that the compiled moves need. Threads may share one."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.size = size = problem.size
        self.ties = problem.needs_ties
        largest = int(problem.before.max(initial=0))
        largest = max(largest, int(problem.tie.max(initial=0))) if self.ties else largest
        # The moves add up whole rows in this type.
        self._sums = np.int32 if 2 * largest * size < 2**31 else np.int64
        # Only large problems have costs of under 32 bits, and there the memory counts.
        kind = problem.before.dtype if problem.before.itemsize < 4 else np.dtype(self._sums)
        self.swap = np.empty((size, size), kind)
        self.join = np.empty((size, size), kind) if self.ties else None
        for rows, ahead, behind, tied in problem.strips():
            self.swap[rows] = behind - ahead
            if self.join is not None:
                self.join[rows] = tied - ahead
        self._offset = int(problem.before.sum())

    def cost(self, value: int) -> int:
        """The cost of a ranking with this value."""
        return (int(value) + self._offset) // 2

    def encode(self, keys: Array) -> tuple[Array, Array]:
        """A ranking as order and ``tied``. Ties that cannot pay are broken the cheaper way."""
        order = keys.argsort(kind="stable").astype(np.int32)
        tied = np.zeros(self.size, np.int8)
        tied[1:] = keys[order[1:]] == keys[order[:-1]]
        if not self.ties and tied.any():
            reverse = strict_ranks(keys[::-1])[::-1]
            if self.problem.cost(reverse) < self.problem.cost(strict_ranks(keys)):
                order = reverse.argsort().astype(np.int32)
            tied[:] = 0
        return order, tied

    def decode(self, order: Array, tied: Array) -> Array:
        """The dense ranks of a ranking given as ``order`` and ``tied``."""
        ranks = np.empty(self.size, np.int64)
        ranks[order] = (1 - tied).cumsum()
        return ranks

    def settle(self, orders: Array, tieds: Array, states: Array, run: Run) -> Array:
        """Descend from each row's ranking in place, as time allows. Returns their values."""
        values = np.empty(len(orders), np.int64)
        cells = len(orders) * self.size**2
        descend = descend_all.sized(self.size)
        passes = max(_CELLS_PER_CALL // max(1, cells), 0 if run.expired() else 1)
        work = np.empty((4, self.size), self._sums)
        while not descend(self.swap, self.join, orders, tieds, values, work, passes, states):
            if run.expired():
                break
        return values

    def descend(self, keys: Array, rng: np.random.Generator, run: Run) -> tuple[Array, int]:
        """The local optimum reached from the ranking by these keys, and its cost."""
        order, tied = self.encode(keys)
        values = self.settle(order[None], tied[None], random_state(rng), run)
        return self.decode(order, tied), self.cost(values[0])

    def round(
        self, keys: Array, best: Array, rng: np.random.Generator, run: Run
    ) -> tuple[Array, int]:
        """A local optimum near the ranking by these keys, and its cost."""
        if self.size < _FEWEST_TO_CROSS:
            return self.descend(keys, rng, run)
        return self.descend_and_cross(keys, best, rng, run)

    def descend_and_cross(
        self, keys: Array, best: Array, rng: np.random.Generator, run: Run
    ) -> tuple[Array, int]:
        """Descend from these keys, and cross the result with the ``best`` ranking so far.

        Where two rankings have the same first k items, each can be cut after them. So the cheaper
        of the two is taken between any two such cuts (partition crossover). A large rounded ranking
        is nearly always worse somewhere, and this keeps the parts in which it is better.
        """
        orders, tieds = map(np.array, zip(self.encode(keys), self.encode(best), strict=True))
        self.settle(orders[:1], tieds[:1], random_state(rng), run)
        reach = np.maximum.accumulate(orders[1].argsort()[orders[0]])
        first = tieds.sum(axis=0) == 0
        first[1:] &= reach[:-1] == np.arange(self.size - 1)
        values = np.add.reduceat(self._prices(orders, tieds), np.flatnonzero(first), axis=1)
        chosen = values.argmin(axis=0)[first.cumsum() - 1], np.arange(self.size)
        return self.decode(orders[chosen], tieds[chosen]), self.cost(values.min(axis=0).sum())

    def _prices(self, orders: Array, tieds: Array) -> Array:
        """For each ranking and position, the share of the ranking's value that its item pays."""
        prices, work = np.empty(orders.shape, np.int64), np.empty((4, self.size), self._sums)
        descend, unused = descend_all.sized(self.size), np.ones(1, np.int64)
        for row, (order, tied) in enumerate(zip(orders, tieds, strict=True)):
            descend(self.swap, self.join, order[None], tied[None], unused, work, 0, unused.copy())
            prices[row] = work[0, order]
        return prices

    def perturb(self, ranks: Array, rng: np.random.Generator, run: Run) -> tuple[Array, int]:
        """One round of iterated local search, in windows that cover each item a few times."""
        order, tied = self.encode(ranks)
        state = random_state(rng)
        if self.size > 2:
            widest = min(self.size, _WIDEST_WINDOW)
            count = 2 + self.size // 10
            widths = np.rint(widest ** rng.uniform(0.5, 1, count)).astype(np.int64).clip(3, widest)
            firsts = rng.integers(-widths // 2, self.size - widths // 2).clip(0, self.size - widths)
            windows = np.column_stack([firsts, widths])
            perturb = perturb_windows.sized(self.size)
            sums, tries = np.empty(0, self._sums), _PERTURBATIONS_PER_WINDOW
            for first in range(0, count, 100):
                if not run.expired():
                    some = windows[first : first + 100]
                    perturb(self.swap, self.join, order, tied, some, sums, tries, state)
        values = self.settle(order[None], tied[None], state, run)
        return self.decode(order, tied), self.cost(values[0])

    def start(self, rng: np.random.Generator, run: Run) -> tuple[Array, int]:
        """The local optimum reached from `first_guess`, and its cost."""
        return self.descend(first_guess(self.problem, run), rng, run)


def first_guess(problem: Problem, run: Run) -> Array:
    """Keys to start from: the user's ranking, or else Borda's."""
    if run.start is not None:
        return run.start
    return -problem.margins if problem.needs_ties else strict_ranks(-problem.margins)


@helper
def price(swap: Array, join: Array | None, order: Array, tied: Array, work: Array) -> int:
    """The ranking's value. Writes each item's present cost to work[0], and its least to work[1].

    All items are swept through the ranking at once, along rows, which the compiler vectorises.
    """
    size = len(order)
    current, best, gap, level = work[0], work[1], work[2], work[3]
    for i in range(size):
        best[i] = gap[i] = level[i] = 0
    first = 0
    for position in range(size):
        j = order[position]
        row = swap[j]
        if join is None:
            current[j] = gap[j]
            for i in range(size):
                gap[i] -= row[i]
                best[i] = gap[i] if gap[i] < best[i] else best[i]
            continue
        joins = join[j]
        for i in range(size):
            gap[i] -= row[i]
            level[i] += joins[i] - row[i]
        if position + 1 == size or not tied[position + 1]:
            for member in range(first, position + 1):
                current[order[member]] = level[order[member]]
            first = position + 1
            for i in range(size):
                best[i] = min(best[i], min(gap[i], level[i]))
                level[i] = gap[i]
    value = np.int64(0)
    for i in range(size):
        value += current[i]
    return value  # type: ignore[return-value]


@helper
def move(order: Array, tied: Array, source: int, target: int, level: bool) -> None:
    """Put the item at ``source`` before position ``target``; if ``level``, tied with it."""
    item = order[source]
    if source + 1 < len(order) and not tied[source]:
        tied[source + 1] = 0
    if target > source:
        target -= 1
        for position in range(source, target):
            order[position], tied[position] = order[position + 1], tied[position + 1]
    else:
        for position in range(source, target, -1):
            order[position], tied[position] = order[position - 1], tied[position - 1]
    order[target], tied[target] = item, 0
    if level:
        tied[target + 1] = 1


@helper
def _move_to_best_gap(row: Array, order: Array, tied: Array, item: int) -> None:
    gap = best = current = np.int64(0)
    source = target = 0
    for position in range(len(order)):
        other = order[position]
        if other == item:
            source, current = position, gap
        gap += row[other]
        if gap < best:
            best, target = gap, position + 1
    if best < current:
        move(order, tied, source, target, False)


@helper
def _move_to_best_place(row: Array, joins: Array, order: Array, tied: Array, item: int) -> None:
    gap = level = best = current = np.int64(0)
    first = target = 0
    source, joined = -1, False
    for position in range(len(order)):
        other = order[position]
        if other == item:
            source = position
        gap += row[other]
        level += joins[other]
        if position + 1 == len(order) or not tied[position + 1]:
            if source >= first:
                current = level
            if gap < best:
                best, target, joined = gap, position + 1, False
            if level < best:
                best, target, joined = level, first, True
            first, level = position + 1, gap
    if best < current:
        move(order, tied, source, target, joined)


@helper
def descend(
    swap: Array,
    join: Array | None,
    order: Array,
    tied: Array,
    work: Array,
    passes: int,
    state: Array,
) -> tuple[int, bool]:
    """Move items to their best places in random order. Returns the value, and whether it is a
    local optimum, which it may not be if the ``passes`` ran out.
    """
    size = len(order)
    queue = work[2]  # free once the prices are known
    while True:
        value = price(swap, join, order, tied, work)
        count = 0
        for item in range(size):
            if work[1, item] < work[0, item]:
                place = draw(state, count + 1)
                queue[count] = queue[place]
                queue[place] = item
                count += 1
        if count == 0 or passes == 0:
            return value, count == 0
        passes -= 1
        for index in range(count):
            mover: int = np.int64(queue[index])  # type: ignore[assignment]
            if join is not None:
                _move_to_best_place(swap[mover], join[mover], order, tied, mover)
            else:
                _move_to_best_gap(swap[mover], order, tied, mover)


@kernel
def descend_all(
    swap: Array,
    join: Array | None,
    orders: Array,
    tieds: Array,
    values: Array,
    work: Array,
    passes: int,
    states: Array,
) -> bool:
    """`descend` from each row in place, and write its value. True if all reach local optima."""
    settled = True
    for row in range(len(orders)):
        state = states[row : row + 1]
        values[row], done = descend(swap, join, orders[row], tieds[row], work, passes, state)
        settled &= done
    return settled


@helper
def _reverse(order: Array, tied: Array, first: int, after: int) -> None:
    for step in range((after - first) // 2):
        left, right = first + step, after - 1 - step
        order[left], order[right] = order[right], order[left]
        tied[left + 1], tied[right] = tied[right], tied[left + 1]


@helper
def _perturb(order: Array, tied: Array, ties: bool, state: Array) -> None:
    """Swap random items, exchange two blocks, or tie or untie a block, to leave a local optimum."""
    size = len(order)
    kind = draw(state, 4 if ties else 2)
    first = draw(state, size - 1)
    after = first + 2 + draw(state, size - first - 1)
    if kind == 0:
        for _ in range(2 + draw(state, 2 + size // 4)):
            left, right = draw(state, size), draw(state, size)
            order[left], order[right] = order[right], order[left]
    elif kind == 1:
        # Two adjacent blocks change places.
        middle = first + 1 + draw(state, after - first - 1)
        tied[first] = tied[middle] = 0
        if after < size:
            tied[after] = 0
        _reverse(order, tied, first, middle)
        _reverse(order, tied, middle, after)
        _reverse(order, tied, first, after)
    else:
        for position in range(first + 1, after):
            tied[position] = kind - 2


@helper
def _among(costs: Array, items: Array, like: Array) -> Array:
    among = np.empty((len(items), len(items)), like.dtype)
    for i in range(len(items)):
        for j in range(len(items)):
            among[i, j] = costs[items[i], items[j]]
    return among


@kernel
def perturb_windows(
    swap: Array,
    join: Array | None,
    order: Array,
    tied: Array,
    windows: Array,
    sums: Array,
    perturbations: int,
    state: Array,
) -> int:
    """Iterated local search inside each (first, width) window. Returns the value gained.

    An equally good ranking is accepted too, since real data has wide plateaus.
    ``sums`` is an empty array of a type in which a row's sum fits.
    """
    size, ties, passes = len(order), join is not None, len(order)
    gained = 0
    for window in range(len(windows)):
        first, after = windows[window, 0], windows[window, 0] + windows[window, 1]
        while tied[first]:
            first -= 1
        while after < size and tied[after]:
            after += 1
        width = after - first
        if width > 4 * windows[window, 1]:
            continue
        items = order[first:after].copy()
        near_swap = _among(swap, items, sums)
        near_join = None if join is None else _among(join, items, sums)
        work = np.empty((4, width), sums.dtype)
        trial, trial_tied = np.arange(width).astype(order.dtype), tied[first:after].copy()
        kept = trial.copy()
        best = price(near_swap, near_join, trial, trial_tied, work)
        for _ in range(perturbations):
            _perturb(trial, trial_tied, ties, state)
            value, _ = descend(near_swap, near_join, trial, trial_tied, work, passes, state)
            accepted = value <= best
            if accepted:
                gained, best = gained + best - value, value
            for i in range(width):
                if accepted:
                    kept[i], tied[first + i] = trial[i], trial_tied[i]
                else:
                    trial[i], trial_tied[i] = kept[i], tied[first + i]
        for i in range(width):
            order[first + i] = items[kept[i]]
    return gained
