"""Solve an ordering model: LPs find the rows that matter, and a back end does the rest.

Every program that is solved is a relaxation of the model, so each bound is a true one. Every
ranking is checked against the model's rows here, whatever a solver says of it.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kemeny.mip.backends.backend import Backend
from kemeny.mip.backends.floating_point import is_wide
from kemeny.mip.backends.row_generation import ALL_PAIRS_ITEMS
from kemeny.mip.general.cutting_planes import Round, cutting_planes
from kemeny.mip.general.incumbent import TOLERANCE, Best, ModelSolution
from kemeny.mip.general.tree import Tree
from kemeny.mip.linear import ConstraintMatrix, Mip, Variables
from kemeny.mip.linear_ordering import OrderingModel
from kemeny.mip.linear_relaxation import Relaxation
from kemeny.mip.linear_rows import all_defining_rows, broken_rows, excluding
from kemeny.problem.checked import run_checked
from kemeny.problem.run import Run, Statistics
from kemeny.solvers.auto import auto
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import number

# Up to so many rows, one search tree with them all beats a new tree for each round of them.
_FEW_ROWS = 30_000
# From this size on, the simplex method takes longer than loading the compiled dual ascent.
_MANY_ITEMS = 40


@dataclass(frozen=True)
class SolverSettings:
    """What a search may use.

    Attributes
    ----------
    backend
        The one that the user chose, whose bounds alone then count; None for ``auto``.
    helper
        The one that sets the user's variables once a ranking is known.
    progress
        Takes the best value and the bound, in the user's units.
    """

    backend: Backend | None
    helper: Backend
    progress: Callable[[float, float], None] | None = None

    @property
    def aided(self) -> bool:
        """Whether heuristics may help the solver."""
        return self.backend is None or self.backend.options.warm_start


class Search:
    """One search on one model.

    Attributes
    ----------
    free
        After `start_from`, the best ranking without any rows, and whether that is proved.
    """

    def __init__(self, model: OrderingModel, means: SolverSettings, run: Run) -> None:
        self.model = model = model.normalised()
        self._means, self._run, self._began = means, run, clock.now()
        self._auto = means.backend is None
        # CP-SAT is the slower on most models, but nothing is too large for it to tell apart.
        exact = (
            is_wide(model.rows) and model.own.integer.all() and np.isfinite(model.own.reach).all()
        )
        self._backend = means.backend or Backend("cpsat" if exact else "highs")
        self.best = Best(model, means.helper, means.progress)
        self.free: tuple[Array, bool] | None = None
        self._near, self._fallbacks = np.arange(model.layout.size), list[Array]()
        self._round: Round | None = None
        self._root_bound, self._size, self._nodes, self._lines = -math.inf, (0, 0), 0, 0
        _require_bounded(model, means.helper, run)

    def start_from(self, rankings: Iterable[Array], *, relax: bool = True) -> None:
        """Offer these rankings, and with ``relax`` the optimum of the pairs' costs alone."""
        best, run, starts = self.best, self._run, list(rankings)
        if self._auto:
            best.raise_bound(self.model.least)
        if relax:
            problem = self.model.pair_problem()
            quiet = Run(run.seed, run.threads, deadline=run.deadline, stops=run.stops)
            solution, cost = run_checked(auto, problem, quiet.share(0.4 if self._auto else 0.2))
            self.free = (
                solution.ranks,
                solution.lower_bound >= cost * (1 - TOLERANCE * problem.rounded),
            )
            starts.insert(0, solution.ranks)
            if self._auto:
                bound = problem.as_distance(solution.lower_bound) + self.model.least
                best.raise_bound(bound, rounded=problem.rounded)
        self._fallbacks = [self.model.ranking(ranks) for ranks in starts]
        if self._means.aided:
            for ranks in self._fallbacks:
                best.offer(ranks, run)
            for ranks in self._fallbacks:
                best.offer_near(ranks, run.share(0.2))
            self._near = (
                self._near if not starts else starts[0] if best.ranks is None else best.ranks
            )
        self._log()

    def duals(self) -> Array:
        """Those of the model's own rows, after the LPs; zeros if none was needed or solved."""
        rows = self._relaxation.demanded
        return np.zeros(self.model.rows.size) if self._round is None else self._round.duals[rows]

    def solve(self) -> ModelSolution:
        """Search until the best is proved, or time is up."""
        model, best = self.model, self.best
        if (model.rows.lower > model.rows.upper).any() or (model.own.lower > model.own.upper).any():
            best.raise_bound(math.inf)
        if not best.proved and not self._run.expired():
            relaxation = self._relaxation
            few = model.formulation.row_count <= _FEW_ROWS and not best.proved
            if few or not self._backend.options.lazy:
                relaxation.add(all_defining_rows(model))
            self._close_gap(relaxation)
        return self.found()

    @cached_property
    def _relaxation(self) -> Relaxation:
        """The program with the rows that matter. Finding them may well prove the best."""
        model, lazy = self.model, self._backend.options.lazy
        relaxation = Relaxation(model, self._near)
        if self._auto and not model.layout.own and model.layout.size >= _MANY_ITEMS:
            relaxation.add(self._search_tree(self._run.share(0.8)))
        if not lazy or (not self._auto and model.layout.size <= ALL_PAIRS_ITEMS):
            relaxation.add_all_pairs()
        if lazy and not self.best.proved:
            self._find_rows(relaxation, self._run.share(0.7))
        return relaxation

    def found(self) -> ModelSolution:
        """What the search has so far."""
        best, counted = self.best, self._backend.statistics
        for ranks in self._fallbacks if best.ranks is None else ():
            best.offer(ranks, self._run)
        root = min(self._root_bound, best.bound)
        statistics = Statistics(
            counted.solver_calls,
            max(self._size[0], counted.rows or 0) or counted.rows,
            max(self._size[1], counted.columns or 0) or counted.columns,
            self._nodes + (counted.nodes or 0) or counted.nodes,
            self.model.objective.in_users_terms(root) if math.isfinite(root) else None,
        )
        return best.found(statistics)

    def _search_tree(self, run: Run) -> ConstraintMatrix:
        """Returns the rows that matter."""

        def after_round() -> None:
            self._size, self._nodes = tree.size, tree.nodes
            self._root_bound = self._root_bound if tree.nodes else self.best.bound
            self._log()

        tree = Tree(self.best, self._near, after_round, run)
        tree.search()
        return tree.binding_rows()

    def _find_rows(self, relaxation: Relaxation, run: Run) -> None:
        best, ranks = self.best, None
        for lp in cutting_planes(relaxation, best.cap, run):
            if self._auto:
                self._round, self._size = lp, (len(lp.duals), len(lp.reduced_costs))
                best.raise_bound(lp.bound)
                self._root_bound = self._root_bound if self._nodes else best.bound
            if self._means.aided:
                best.offer(ranks := self.model.rounded(lp.point), self._run)
            self._log()
            if best.proved:
                break
        if ranks is not None and not best.proved:
            best.offer_near(ranks, self._run.share(0.3))

    def _close_gap(self, relaxation: Relaxation) -> None:
        model, best, rng = self.model, self.best, self._run.rng()
        run = replace(self._run, log=None) if self._auto else self._run
        # The least that a ranking which has been cut off from the program can cost.
        excluded = math.inf
        while not best.proved and not run.expired():
            mip, added = relaxation.mip(best.cap if self._means.aided else math.inf)
            if self._round is not None:
                mip = self._round.fixed(mip, best.value)
            usable = best.point is not None and best.value < excluded
            hint = best.point[relaxation.columns] if usable and best.point is not None else None
            outcome = self._backend.solve(mip, hint, run)
            if outcome.root_bound is not None and not self._auto:
                self._root_bound = max(self._root_bound, outcome.root_bound + added)
            if outcome.values is None:
                best.raise_bound(min(outcome.bound + added, excluded), rounded=outcome.rounded)
                return self._log()
            values = np.where(mip.variables.integer, outcome.values.round(), outcome.values)
            point = relaxation.point(values)
            ranks = model.rounded(point)
            least = best.offer(ranks, run)
            best.raise_bound(min(outcome.bound + added, excluded), rounded=outcome.rounded)
            if self._means.aided and not best.proved:
                best.offer_near(ranks, run.share(0.2))
            self._log()
            if (new := broken_rows(model, point, rng, run.expired)).size:
                relaxation.add(new)
                continue
            # Within its tolerances, the solver may have taken a ranking for better than it is.
            claimed = float(mip.costs @ values) + added
            if not outcome.finished or least <= claimed + best.room(TOLERANCE / 4):
                return None
            relaxation.add(excluding(model.layout, ranks))
            excluded = min(excluded, least)
        return None

    def _log(self) -> None:
        if self._run.log is None or not self._auto:
            return
        best, counted = self.best, self._backend.statistics
        nodes = self._nodes + (counted.nodes or 0)
        figures = map(
            self.model.objective.in_users_terms, (min(best.bound, best.value), best.value)
        )
        cells: list[object] = [f"{clock.now() - self._began:.2f}", nodes]
        cells += [max(self._size[0], counted.rows or 0), *map(number, figures)]
        header: list[object] = ["time", "nodes", "rows", "bound", "best"]
        for line in [cells] if self._lines else [header, cells]:
            self._run.log("{:>8} {:>9} {:>9} {:>14} {:>14}".format(*line))
        self._lines += 1


def _require_bounded(model: OrderingModel, helper: Backend, run: Run) -> None:
    """Refuse a model in which the user's variables can lower the objective without end."""
    first, (lower, upper, _) = model.layout.first_own, model.own
    costs = model.objective.costs[first:]
    if math.isfinite(model.least):
        return
    directions = Variables(
        -1.0 * np.isinf(lower), 1.0 * np.isinf(upper), np.zeros(len(costs), bool)
    )
    sides = (np.where(np.isinf(side), side, 0) for side in model.rows[1:])
    mip = Mip(costs, directions, ConstraintMatrix(model.rows.matrix[:, first:], *sides))
    ray = helper.solve(mip, None, Run(run.seed)).values
    if ray is not None and costs @ ray < -1e-7 * np.abs(costs * ray).sum():
        raise KemenyError(
            "The objective has no least value: a variable of yours can lower it without end. "
            "Give that variable a bound."
        )
