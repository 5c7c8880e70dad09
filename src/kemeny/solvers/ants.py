"""The three ant colonies of Nápoles et al. (2015). Trails and η are position × item."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kemeny.problem.problem import Problem
from kemeny.problem.run import Run, Solution, option
from kemeny.solvers.local_search import LocalSearch
from kemeny.utils.arrays import Array, blocks, strict_ranks
from kemeny.utils.jit import draw, kernel, random_state

MOST_ITEMS = 2_000
_MOST_DEPOSIT = 1_000


@dataclass(frozen=True)
class AntOptions:
    """The paper's parameters, with its values.

    Attributes
    ----------
    alpha, beta
        The powers of the trail and of η.
    rho
        The share of a trail that evaporates in a generation.
    tau0
        The first trail. MMAS starts at its upper limit instead.
    q0
        In ACS, the chance that an ant takes the most attractive item and does not draw one.
    ants
        Ants in a generation; 0 means one for each item.
    generations
        How many times all the ants walk.
    local_search
        Whether each generation's best ant is improved by a descent. The paper does not do that.
    """

    alpha: float = option(3.0, 0, 20)
    beta: float = option(2.0, 0, 20)
    rho: float = option(0.6, 0.001, 1)
    tau0: float = option(0.5, 1e-6, 10**6)
    q0: float = option(0.7, 0, 1)
    ants: int = option(0, 0, 10_000)
    generations: int = option(150, 1)
    local_search: bool = option(False)


@kernel
def _walk(
    before: Array,
    trail: Array,
    appeal: Array,
    attraction: Array,
    rule: Array,
    orders: Array,
    costs: Array,
    state: Array,
) -> None:
    """Let each ant fill its row of ``orders`` from the top, and ``costs`` (equations 6, 9, 10).

    ``appeal`` is η to the power β, and ``attraction`` is that times the trail to the power α.
    ``rule`` holds α, q0, the rate of the local trail update, and τ0.
    """
    alpha, greed, wear, tau0 = rule[0], rule[1], rule[2], rule[3]
    size = len(before)
    for ant in range(len(orders)):
        order = orders[ant]
        for item in range(size):
            order[item] = item
        cost = np.int64(0)
        for position in range(size):
            row = attraction[position]
            pick, total = position, 0.0
            for index in range(position, size):
                total += row[order[index]]
                if row[order[index]] > row[order[pick]]:
                    pick = index
            if draw(state, 1 << 30) >= greed * (1 << 30):
                pick, left = position, total * (draw(state, 1 << 30) + 0.5) / (1 << 30)
                while pick < size - 1 and left > row[order[pick]]:
                    left -= row[order[pick]]
                    pick += 1
            item = order[pick]
            order[pick], order[position] = order[position], item
            for index in range(position + 1, size):
                cost += before[item, order[index]]
            if wear:
                trail[position, item] += wear * (tau0 - trail[position, item])
                row[item] = trail[position, item] ** alpha * appeal[position, item]
        costs[ant] = cost


def heuristic_information(problem: Problem) -> Array:
    """η: the share of the judges who put each item at each position, with no zeros.

    Pairwise input has no positions. There each contest is taken as independent, and an item's
    position, the number that it loses, as normal.
    """
    if problem.positions is not None:
        eta = problem.positions()
    else:
        total = problem.before + problem.before.T
        loses = np.where(total > 0, problem.before / np.maximum(total, 1), 0.5)
        np.fill_diagonal(loses, 0)
        variance = (loses * (1 - loses)).sum(axis=1) + 0.25
        offsets = np.arange(problem.size)[:, None] - loses.sum(axis=1)
        eta = np.exp(-np.minimum(offsets**2 / (2 * variance), 10))
        eta /= eta.sum(axis=0)
    return np.where(eta > 0, eta, eta[eta > 0].min())


class Colony:
    """What the three variants share: the ants' walks, the deposits, and the incumbent."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self.problem, self.run, self.options = problem, run, run.options
        self.trail = np.full((problem.size, problem.size), self.options.tau0)
        self.positions = np.arange(problem.size)
        self._floor = int(np.minimum(problem.before, problem.before.T).sum()) // 2
        self._span = int(np.abs(problem.before - problem.before.T).sum()) // 2
        self._eta = heuristic_information(problem)
        ants = self.options.ants or problem.size
        self.orders, self.costs = np.empty((ants, problem.size), np.int64), np.empty(ants, np.int64)
        self.best = self.positions if run.start is None else run.start.argsort(kind="stable")
        self.least = None if run.start is None else problem.cost(strict_ranks(run.start))

    def deposit(self, cost: Array | int | None) -> Array:
        """The pheromone that a ranking leaves: 1 / its cost, with costs scaled from 0 to 1."""
        share: Array = (np.asarray(cost) - self._floor) / max(1, self._span)
        return 1 / np.maximum(share, 1 / _MOST_DEPOSIT)

    def search(self, update: Callable[[], None], greed: float = 0, wear: float = 0) -> Solution:
        """Run the generations, calling ``update`` on the evaporated trails after each.

        ``greed`` is the chance q0 of a greedy step, and ``wear`` the rate of the local update.
        """
        problem, run, options = self.problem, self.run, self.options
        rng, history = run.new_rng(), []
        state, appeal = random_state(rng), self._eta**options.beta
        rule = np.array([options.alpha, greed, wear, options.tau0])
        strict = Problem(problem.before, problem.tie, ties=False)
        search = LocalSearch(strict) if options.local_search else None
        for _ in range(options.generations):
            walked = self._generation(appeal, rule, state)
            ant = int(self.costs[:walked].argmin())
            if search is not None:
                ranks, self.costs[ant] = search.descend(self.orders[ant].argsort(), rng, run)
                self.orders[ant] = ranks.argsort()
            history.append(int(self.costs[ant]))
            if self.least is None or history[-1] < self.least:
                self.best, self.least = self.orders[ant].copy(), history[-1]
                run.report(self.least, problem.pair_bound)
            if run.expired():
                break
            self.trail *= 1 - options.rho
            update()
        return Solution(self.best.argsort(), history=history)

    def _generation(self, appeal: Array, rule: Array, state: Array) -> int:
        """Let the ants walk, all of them if time allows, and return how many did."""
        size = self.problem.size
        # Powers of trails that have all but vanished would be slow subnormal numbers.
        np.maximum(self.trail, 1e-12, out=self.trail)
        arrays = (self.problem.before, self.trail, appeal, self.trail ** rule[0] * appeal, rule)
        for ants in blocks(len(self.orders), 20 * size**2):
            _walk.sized(size)(*arrays, self.orders[ants], self.costs[ants], state)
            if self.run.expired():
                break
        return int(ants.stop)


def ant_system(problem: Problem, run: Run) -> Solution:
    """Every ant deposits (equation 7)."""
    colony = Colony(problem, run)

    def update() -> None:
        deposits = colony.deposit(colony.costs)[:, None]
        np.add.at(colony.trail, (colony.positions, colony.orders), deposits)

    return colony.search(update)


def ant_colony_system(problem: Problem, run: Run) -> Solution:
    """Only the best so far deposits; greedy ants update trails as they go (equations 8 to 10)."""
    colony = Colony(problem, run)

    def update() -> None:
        deposit = run.options.rho * colony.deposit(colony.least)
        colony.trail[colony.positions, colony.best] += deposit

    return colony.search(update, greed=run.options.q0, wear=run.options.rho)


def max_min_ant_system(problem: Problem, run: Run) -> Solution:
    """Only the best so far deposits, and trails stay within Stützle and Hoos's limits."""
    colony = Colony(problem, run)
    rho, started = run.options.rho, False

    def update() -> None:
        nonlocal started
        deposit = float(colony.deposit(colony.least))
        lowest, highest = trail_limits(deposit, rho, problem.size)
        if not started:
            # Only the ratios of trails matter, so they are set to the upper limit once it is known.
            colony.trail[:], started = (1 - rho) * highest, True
        colony.trail[colony.positions, colony.best] += deposit
        colony.trail.clip(lowest, highest, out=colony.trail)

    return colony.search(update)


def trail_limits(deposit: float, rho: float, size: int) -> tuple[float, float]:
    """τ_min and τ_max, such that a converged colony rebuilds its best ranking one time in 20."""
    highest, q = deposit / rho, 0.05 ** (1 / size)
    ratio = (1 - q) / ((size / 2 - 1) * q) if size > 2 else 1
    return highest * min(1, ratio), highest
