"""Close the gap with the relaxation alone: add rows, iterate, round, and add cuts."""

from kemeny.model.formulation import Formulation
from kemeny.solvers.branch_and_cut.relaxation import DualBound, Relaxation
from kemeny.solvers.local_search.incumbent import Incumbent
from kemeny.solvers.protocol import Run

_FIRST_PASSES = 20
_MOST_PASSES = 300
_MOST_ROUNDS = 200
# Rounds of cuts go on while each closes at least this share of the gap.
_CUTS_PAY = 0.02
_MOST_CUT_ROUNDS = 20


class RootNode:
    """An incumbent and the relaxation that bounds it, whose items are in the incumbent's order."""

    def __init__(self, incumbent: Incumbent, weak: bool | None = None) -> None:
        self.incumbent = incumbent
        self.order = incumbent.ranks.argsort(kind="stable")
        self.place = self.order.argsort()
        self.model = Formulation(incumbent.problem.among(self.order), weak)
        self.relaxation = Relaxation(self.model, incumbent.ranks[self.order], incumbent.rng)

    def remaining_gap(self, dual_bound: DualBound) -> float:
        """How far the bound must still rise; negative once, rounded up, it is enough."""
        cutoff = self.incumbent.cutoff
        if self.model.round_up(dual_bound.bound) >= cutoff:
            return -1.0
        return max(0.0, cutoff - self.model.step - dual_bound.value / dual_bound.scale)

    def converged(self, dual_bound: DualBound) -> bool:
        """Whether the relaxation's optimum is, by all appearances, too low for a proof."""
        unsettled = abs(self.relaxation.objective() - dual_bound.value / dual_bound.scale)
        return unsettled <= 0.25 * max(self.remaining_gap(dual_bound), 0.1 * self.model.step)

    def round_and_descend(self, run: Run) -> None:
        """Look for a better ranking near the relaxation's point."""
        self.incumbent.round_and_descend(self.relaxation.keys()[self.place], run)

    def cutting_planes(self, run: Run) -> None:
        """Work until there is a proof, or neither more passes nor more cuts promise one."""
        incumbent, relaxation = self.incumbent, self.relaxation
        cut_rounds, before_cuts, settled = 0, float("inf"), 0
        for done in range(_MOST_ROUNDS):
            if incumbent.proved or run.expired():
                return
            relaxation.add_rows(run)
            if run.expired():
                return
            relaxation.iterate(int(min(_MOST_PASSES, _FIRST_PASSES * 1.15**done)), run, tune=True)
            dual_bound = relaxation.dual_bound()
            incumbent.raise_bound(self.model.round_up(dual_bound.bound))
            for improve in (self.round_and_descend, incumbent.perturb):
                if incumbent.proved or run.expired():
                    return
                improve(run)
            settled = settled + 1 if self.converged(dual_bound) else 0
            if done > 4 and settled > 1 and not incumbent.proved:
                remaining_gap = self.remaining_gap(dual_bound)
                if remaining_gap >= before_cuts * (1 - _CUTS_PAY) or cut_rounds == _MOST_CUT_ROUNDS:
                    return
                cut_rounds, before_cuts, settled = cut_rounds + 1, remaining_gap, 0
                relaxation.add_cuts(run)
