"""The best point and the best bound of a search on an ordering model."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kemeny.mip.backends.backend import Backend
from kemeny.mip.backends.floating_point import FEASIBILITY, is_wide
from kemeny.mip.linear_ordering import OrderingModel
from kemeny.problem.run import Run, Statistics
from kemeny.solvers.constrained.completion import Completed, Completion
from kemeny.solvers.constrained.descent import Descent
from kemeny.utils.arrays import Array

TOLERANCE = 1e-9


@dataclass(frozen=True)
class ModelSolution:
    """The end of a search, in the user's units.

    Attributes
    ----------
    ranks, own, value
        The best ranking, the user's variables and the objective; no ranking if none was found.
    bound
        No solution is below it. It is infinite if there is none.
    tolerance
        The relative gap to which the ranking is proved optimal; None if it is not.
    """

    ranks: Array | None
    own: Array
    value: float
    bound: float
    tolerance: float | None
    statistics: Statistics


class Best:
    """Values and bounds are those of ``costs @ point`` in a normalised model.

    Attributes
    ----------
    rounded
        Whether some bound came from costs or sums that were not exact.
    """

    def __init__(
        self,
        model: OrderingModel,
        helper: Backend,
        progress: Callable[[float, float], None] | None = None,
    ) -> None:
        self.model, self._helper, self._progress = model, helper, progress
        self._completion = Completion(model)
        self._descent = Descent(self._completion)
        self._seen: dict[bytes, float] = {}
        self.ranks: Array | None = None
        self.point: Array | None = None
        self.value, self.bound, self.rounded = math.inf, -math.inf, not model.whole
        sizes = np.abs(model.objective.costs)
        self._least_cost = float(sizes.min(initial=sizes.max(), where=sizes > 0))
        # Every value is a multiple of this, unless it is 0.
        self._step = int(np.gcd.reduce(sizes.astype(np.int64))) or 1 if model.whole else 0
        rough = is_wide(model.rows) or not model.own.integer.all()
        self._loosest = FEASIBILITY if rough else TOLERANCE

    def offer(self, ranks: Array, run: Run) -> float:
        """Keep this ranking if it is the best. Returns a bound on all points that have it."""
        if (key := ranks.tobytes()) not in self._seen:
            completed = self._completion.complete(ranks, self._helper, run)
            self._seen[key] = completed.bound
            self._keep(ranks, completed)
        return self._seen[key]

    def offer_near(self, keys: Array, run: Run) -> None:
        """Offer the ranking by these keys, and what local search makes of it."""
        self.offer(self._descent.descend(keys, run.within(0)), run)
        if not self.proved:
            self.offer(self._descent.descend(keys, run), run)

    def raise_bound(self, bound: float, *, rounded: bool = False) -> None:
        """Take a bound, unless it is above a point in hand: that is a library's error."""
        bound = self._rounded_up(bound)
        self.rounded |= rounded
        room = self.room(self._loosest) if self.rounded else 0
        if self.bound < bound <= self.value + room:
            self.bound = bound
            self._report()

    def rules_out(self, bound: float) -> bool:
        """Whether points with this bound can be no better than the best."""
        gap = self.room(TOLERANCE / 2) if self.rounded else 0
        return self._rounded_up(bound) >= self.value - gap

    def _rounded_up(self, bound: float) -> float:
        if not math.isfinite(bound):
            return bound
        whole = -(-math.ceil(bound) // self._step) * self._step if self._step else bound
        return max(whole, self.model.least)

    def room(self, tolerance: float) -> float:
        """This share of the objective's size."""
        if self.point is None:
            return 0
        constant = float(self.model.objective.constant / self.model.objective.unit)
        return tolerance * max(abs(self.value + constant), abs(self.value), self._least_cost)

    @property
    def proved(self) -> bool:
        """Whether the search can stop."""
        return self.rules_out(self.bound)

    @property
    def cap(self) -> float:
        """A pair's cost above which it is in no point as good as the best."""
        excess = self.value - self.model.least
        return excess + 1 if self.model.whole else 2 * excess or self._least_cost

    def found(self, statistics: Statistics) -> ModelSolution:
        """What the search ends with."""
        model = self.model
        bound = model.objective.in_users_terms(min(self.bound, self.value))
        if self.point is None:
            return ModelSolution(None, np.zeros(0), math.inf, bound, None, statistics)
        tolerances = [0.0] * model.whole
        if self.rounded:
            # A solver's continuous values are themselves only that good.
            tolerances += [TOLERANCE] * bool(model.own.integer.all()) + [self._loosest]
        met = (one for one in tolerances if self.bound >= self.value - self.room(one))
        own = self.point[model.layout.first_own :] * model.steps
        value = model.objective.in_users_terms(self.value)
        return ModelSolution(self.ranks, own, value, bound, next(met, None), statistics)

    def _keep(self, ranks: Array, completed: Completed) -> None:
        if completed.point is not None:
            value = float(self.model.objective.costs @ completed.point)
            if value < self.value:
                self.ranks, self.point, self.value = ranks, completed.point, value
                if self.bound > value + self.room(self._loosest) * self.rounded:
                    self.bound = -math.inf
                self._report()

    def _report(self) -> None:
        if self._progress is not None and self.point is not None:
            in_users_terms = self.model.objective.in_users_terms
            self._progress(in_users_terms(self.value), in_users_terms(min(self.bound, self.value)))
