"""Insertion local search on a dense problem, and the perturbations that escape its local optima."""

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run
from kemeny.solvers.moves import descend_all, perturb_windows
from kemeny.utils.arrays import Array, strict_ranks
from kemeny.utils.jit import random_state

# Matrix cells visited between two checks of the time limit: some tens of milliseconds.
_CELLS_PER_CALL = 100_000_000
_PERTURBATIONS_PER_WINDOW = 6
_WIDEST_WINDOW = 150


class LocalSearch:
    """A problem's costs in the form that `kemeny.solvers.moves` needs. Threads may share one."""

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
        """Take each row to a local optimum in place, as time allows, and return their values."""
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
        """Descend from these keys, and cross the result with the ``best`` ranking so far.

        Where two rankings have the same first k items, each can be cut after them. So the cheaper
        of the two is taken between any two such cuts (partition crossover). A large rounded point
        errs somewhere, and would else be dropped together with what it has right.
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
        """What the item at each position adds to its row's value."""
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
