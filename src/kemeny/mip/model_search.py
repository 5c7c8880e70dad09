"""Solve an ordering model: by branch and cut where that applies, and otherwise on a back end.

Before a back end is called, linear programs find the rows that it will need.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kemeny.mip.backends import Backend
from kemeny.mip.backends.numerics import FEASIBILITY, is_wide
from kemeny.mip.completion import Completion
from kemeny.mip.incumbent import Incumbent, SearchLog
from kemeny.mip.ordering_model import OrderingModel
from kemeny.mip.root_node import RootNode
from kemeny.mip.row_generation import (
    ALL_PAIRS_ITEMS,
    LpSolution,
    RestrictedProgram,
    generate_rows,
    solve_relaxations,
)
from kemeny.mip.rows import NO_ROWS, ConstraintMatrix, Program, Variables
from kemeny.mip.side_constraints import ModelFormulation, ModelSeparator
from kemeny.mip.tree_search import search_tree
from kemeny.problem.checked import TOLERANCE, judged, proved_to, run_checked
from kemeny.problem.run import Run, Solver, Statistics
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError

# Up to this many rows, one call of a back end with all of them is quicker than row generation.
_FEW_ROWS = 30_000
# From this size on, the simplex method takes longer than loading the compiled dual ascent.
_MANY_ITEMS = 40
# Past this, a back end's cuts for general rows are likely to do better than more branching.
_MOST_NODES = 2_000

# Given sort keys and a run, returns a ranking near them, which need not be feasible.
Improve = Callable[[Array, Run], Array]


@dataclass(frozen=True)
class SolverSettings:
    """The solver, the heuristic and the callback of a model's search.

    Attributes
    ----------
    backend
        The back end that the user chose, and then the only source of bounds; None for ``auto``.
    heuristic
        Given a model's `Completion`, returns its local search.
    unconstrained
        An exact method for the objective's pair costs without the rows.
    progress
        Takes the best value and the bound, in the user's units.
    """

    backend: Backend | None
    heuristic: Callable[[Completion], Improve]
    unconstrained: Solver
    progress: Callable[[float, float], None] | None = None

    @property
    def aided(self) -> bool:
        """Whether primal heuristics may give the solver rankings."""
        return self.backend is None or self.backend.options.warm_start


@dataclass(frozen=True)
class ModelSolution:
    """The result of a model's search, in the user's units.

    Attributes
    ----------
    ranks, user_values, value
        The best ranking, its user variables and its objective; no ranking if none was found.
    bound
        A lower bound on the objective. It is infinite if the model is infeasible.
    tolerance
        The relative gap to which the ranking is proved optimal; None if it is not.
    """

    ranks: Array | None
    user_values: Array
    value: float
    bound: float
    tolerance: float | None
    statistics: Statistics


class _ModelHeuristic:
    """A `Heuristic` that evaluates a rounded point, and improves it by the model's local search.

    That search takes as long as many nodes, so if ``rationed`` it runs only on calls 1, 2, 4, 8...
    """

    def __init__(self, completion: Completion, improve: Improve) -> None:
        self._completion, self._improve = completion, improve
        self.rationed, self._calls = False, 0

    def round(
        self, keys: Array, best: Array, rng: np.random.Generator, run: Run
    ) -> tuple[Array, float]:
        candidates = [self._completion.model.ranking(keys)]
        self._calls += 1
        if not self.rationed or self._calls.bit_count() == 1:
            candidates.append(self._improve(keys, run.share(0.2) if self.rationed else run))
        costs = [self._completion.complete(ranks, run).cost for ranks in candidates]
        return candidates[int(np.argmin(costs))], min(costs)

    def perturb(self, ranks: Array, rng: np.random.Generator, run: Run) -> tuple[Array, float]:
        return ranks, self._completion.complete(ranks, run).cost


class ModelSearch:
    """One search on one model. Its costs and bounds are ``costs @ point`` in the normalised model.

    Attributes
    ----------
    free
        After `start_from`, the best ranking without any rows, and whether that is proved.
    """

    def __init__(self, model: OrderingModel, settings: SolverSettings, run: Run) -> None:
        self.model = model = model.normalised()
        _require_bounded(model, run)
        self._settings, self._run, self._search_log = settings, run, SearchLog(run)
        self._formulation = formulation = ModelFormulation(model)
        self._auto, user = settings.backend is None, model.user_variables
        wide, all_integer = is_wide(model.rows), bool(user.integer.all())
        # CP-SAT is the slower on most models, but no coefficients are too far apart for it.
        exact = wide and all_integer and np.isfinite(user.reach).all()
        self._backend = settings.backend or Backend("cpsat" if exact else "highs")
        # A solver's continuous values, and its sums of wide rows, are only good to its tolerance.
        self._tolerances = [TOLERANCE] if all_integer else []
        if wide or not all_integer:
            self._tolerances.append(FEASIBILITY)

        completion = formulation.completion
        self._heuristic = _ModelHeuristic(completion, settings.heuristic(completion))
        ranks, heard = np.arange(1, model.index.size + 1), replace(run, report=self._report)
        self.incumbent = incumbent = Incumbent(
            self._heuristic, ranks, math.inf, -math.inf, heard, rounded=not model.whole
        )
        incumbent.gap = TOLERANCE / 2
        incumbent.constant, incumbent.resolution = formulation.constant, model.resolution
        self.free: tuple[Array, bool] | None = None
        self._starts: list[Array] = []
        self._lp: LpSolution | None = None
        self._root_bound, self._relaxations = -math.inf, Statistics()

    @property
    def ranks(self) -> Array | None:
        """The best feasible ranking so far."""
        return self.incumbent.ranks if self.incumbent.cost < math.inf else None

    def offer(self, ranks: Array, run: Run) -> None:
        """Keep this ranking if it is feasible and better than the best."""
        if (cost := self._formulation.evaluate(ranks, run).cost) < self.incumbent.cost:
            self.incumbent.offer(ranks, cost)

    def raise_bound(self, bound: float) -> None:
        """Round a proved lower bound up to a possible value, and keep it if it is the best."""
        self.incumbent.raise_bound(self._formulation.strengthened(bound))

    def start_from(self, rankings: Iterable[Array], *, relax: bool = True) -> None:
        """Offer these rankings. With ``relax``, get a start and a bound by dropping the rows."""
        run, starts = self._run, list(rankings)
        if self._auto:
            self.raise_bound(self.model.least)
        if relax:
            problem = self.model.pair_problem()
            quiet = Run(run.seed, run.threads, deadline=run.deadline, stops=run.stops)
            quiet = quiet.share(0.4 if self._auto else 0.2)
            solution, cost = run_checked(self._settings.unconstrained, problem, quiet)
            proof = judged(problem, solution, cost)
            self.free = solution.ranks, proof.tolerance is not None
            starts.insert(0, solution.ranks)
            if self._auto:
                self.incumbent.rounded |= problem.rounded
                self.raise_bound(proof.bound + self.model.least)
        self._starts = [self.model.ranking(ranks) for ranks in starts]
        if self._settings.aided and starts:
            self.incumbent.ranks = self._starts[0]
            for ranks in self._starts:
                self.offer(ranks, run)
            for ranks in self._starts:
                if not self.incumbent.proved:
                    self.incumbent.round_and_descend(ranks, run.share(0.2))
        self._log()

    def duals(self) -> Array:
        """The duals of the side constraints, after the LPs; zeros if none was needed or solved."""
        rows = self._restricted.constraints
        return np.zeros(self.model.rows.size) if self._lp is None else self._lp.duals[rows]

    def solve(self) -> ModelSolution:
        """Search until the best ranking is proved, or time is up."""
        model, incumbent, run = self.model, self.incumbent, self._run
        if any((part.lower > part.upper).any() for part in (model.rows, model.user_variables)):
            incumbent.raise_bound(math.inf)
        if incumbent.proved or run.expired():
            return self.found()
        restricted = self._restricted
        few = self._formulation.row_count <= _FEW_ROWS and not incumbent.proved
        if few or not self._backend.options.lazy:
            restricted.add_all_rows()
        _, root_bound = generate_rows(
            restricted,
            self._backend,
            incumbent,
            replace(run, log=None) if self._auto else run,
            tolerance=self._tolerances[-1],
            lp=self._lp,
            after_call=self._log,
        )
        if not self._auto:
            self._root_bound = root_bound
        return self.found()

    def found(self) -> ModelSolution:
        """The best solution and bound so far."""
        incumbent, objective = self.incumbent, self.model.objective
        for ranks in self._starts if self.ranks is None else ():
            self.offer(ranks, self._run)
        self._log(last=True)
        statistics = self._statistics()
        cost, bound = incumbent.cost, min(incumbent.bound, incumbent.cost)
        ends = objective.in_users_terms(cost), objective.in_users_terms(bound)
        if self.ranks is None:
            return ModelSolution(None, np.zeros(0), *ends, None, statistics)
        tolerances = [0.0] if self.model.whole else []
        if incumbent.rounded:
            tolerances += self._tolerances
        tolerance = proved_to(cost, bound, tolerances, incumbent.constant, incumbent.resolution)
        values = self._formulation.evaluate(self.ranks, self._run).user_values
        return ModelSolution(
            self.ranks, values * self.model.user_units, *ends, tolerance, statistics
        )

    @cached_property
    def _restricted(self) -> RestrictedProgram:
        """The back end's program. Relaxations find its first rows, and may prove the incumbent."""
        index, lazy = self.model.index, self._backend.options.lazy
        binding = NO_ROWS
        if self._auto and not index.user_count and index.size >= _MANY_ITEMS:
            binding = self._branch_and_cut(self._run)
        restricted = RestrictedProgram(self._formulation, self.incumbent.ranks)
        restricted.add(binding)
        if not lazy or (not self._auto and index.size <= ALL_PAIRS_ITEMS):
            restricted.add_all_pairs()
        if lazy and not self.incumbent.proved:
            self._solve_relaxations(restricted, self._run.share(0.7))
        return restricted

    def _branch_and_cut(self, run: Run) -> ConstraintMatrix:
        """Run branch and cut. Returns the root's binding rows, from which a back end can go on."""
        # The heuristic has state, so the subtrees cannot share it between threads.
        run, formulation = replace(run, threads=1), self._formulation
        separator = ModelSeparator(formulation, self.incumbent.ranks)
        root = RootNode(formulation, separator, self.incumbent)
        root.on_progress = self._note
        self._heuristic.rationed = True
        if root.find_feasible(run):
            root.cutting_planes(run)
            if root.hopeless():
                root.settle(run)
            if not self.incumbent.proved:
                search_tree(root, run, most_nodes=_MOST_NODES)
        self._heuristic.rationed = False
        return root.relaxation.binding_rows()

    def _solve_relaxations(self, restricted: RestrictedProgram, run: Run) -> None:
        incumbent, ranks = self.incumbent, None
        for lp in solve_relaxations(restricted, self._formulation.cost_cap(incumbent.cost), run):
            if self._settings.aided:
                self.offer(ranks := self.model.ranking(lp.point.keys), self._run)
            if self._auto:
                self._lp = lp
                self.raise_bound(lp.bound)
                self._note(len(lp.duals), len(lp.reduced_costs))
            if incumbent.proved:
                return
        if ranks is not None:
            incumbent.round_and_descend(ranks, self._run.share(0.3))

    def _note(self, rows: int, columns: int, nodes: int = 0) -> None:
        """Record a relaxation's size, its new nodes and the root bound, and write to the log."""
        counted = Statistics(None, rows or None, columns or None, nodes or None)
        self._relaxations = self._relaxations.plus(counted)
        if not self._relaxations.nodes:
            self._root_bound = self.incumbent.bound
        self._log()

    def _statistics(self) -> Statistics:
        root = min(self._root_bound, self.incumbent.bound)
        root_bound = self.model.objective.in_users_terms(root) if math.isfinite(root) else None
        return replace(self._relaxations, root_bound=root_bound).plus(self._backend.statistics)

    def _report(self, cost: float, bound: float) -> None:
        if self._settings.progress is not None:
            in_users_terms = self.model.objective.in_users_terms
            self._settings.progress(in_users_terms(cost), in_users_terms(min(bound, cost)))

    def _log(self, *, last: bool = False) -> None:
        if self._auto and self._search_log.due(last=last):
            incumbent, statistics = self.incumbent, self._statistics()
            figures = min(incumbent.bound, incumbent.cost), incumbent.cost
            self._search_log.write(statistics, *map(self.model.objective.in_users_terms, figures))


def _require_bounded(model: OrderingModel, run: Run) -> None:
    """Refuse a model in which the user variables can lower the objective without end."""
    if math.isfinite(model.least):
        return
    first, (lower, upper, _) = model.index.first_user, model.user_variables
    costs = model.objective.costs[first:]
    rays = Variables(-1.0 * np.isinf(lower), 1.0 * np.isinf(upper), np.zeros(len(costs), bool))
    sides = (np.where(np.isinf(side), side, 0) for side in model.rows.sides)
    cone = ConstraintMatrix.from_matrix(model.rows.matrix[:, first:], *sides)
    ray = Backend("highs").solve(Program(costs, rays, cone), None, Run(run.seed)).values
    if ray is not None and costs @ ray < -1e-7 * np.abs(costs * ray).sum():
        raise KemenyError(
            "The objective has no least value: a variable of yours can lower it without end. "
            "Give that variable a bound."
        )
