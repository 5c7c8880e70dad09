"""Close the gap with the relaxation alone: add rows, iterate, round, and add cuts."""

from kemeny.formulation.model import Model
from kemeny.solvers.exact.incumbent import Incumbent
from kemeny.solvers.exact.relaxation import Certificate, Relaxation
from kemeny.solvers.protocol import Run

_FIRST_PASSES = 20
_MOST_PASSES = 300
_MOST_ROUNDS = 200
# Rounds of cuts go on while each closes at least this share of the gap.
_CUTS_PAY = 0.02
_MOST_CUT_ROUNDS = 20


class Proof:
    """An incumbent and the relaxation that bounds it, whose items are in the incumbent's order."""

    def __init__(self, incumbent: Incumbent, weak: bool | None = None) -> None:
        self.incumbent = incumbent
        self.order = incumbent.ranks.argsort(kind="stable")
        self.place = self.order.argsort()
        self.model = Model(incumbent.problem.among(self.order), weak)
        self.relaxation = Relaxation(self.model, incumbent.ranks[self.order], incumbent.rng)

    def shortfall(self, certificate: Certificate) -> float:
        """How far the bound must still rise; negative once, rounded up, it is enough."""
        cutoff = self.incumbent.cutoff
        if self.model.round_up(certificate.bound) >= cutoff:
            return -1.0
        return max(0.0, cutoff - self.model.step - certificate.value / certificate.scale)

    def converged(self, certificate: Certificate) -> bool:
        """Whether the relaxation's optimum is, by all appearances, too low for a proof."""
        unsettled = abs(self.relaxation.objective() - certificate.value / certificate.scale)
        return unsettled <= 0.25 * max(self.shortfall(certificate), 0.1 * self.model.step)

    def polish(self, run: Run) -> None:
        """Look for a better ranking near the relaxation's point."""
        self.incumbent.polish(self.relaxation.keys()[self.place], run)

    def tighten(self, run: Run) -> None:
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
            certificate = relaxation.certificate()
            incumbent.raise_bound(self.model.round_up(certificate.bound))
            for improve in (self.polish, incumbent.kick):
                if incumbent.proved or run.expired():
                    return
                improve(run)
            settled = settled + 1 if self.converged(certificate) else 0
            if done > 4 and settled > 1 and not incumbent.proved:
                shortfall = self.shortfall(certificate)
                if shortfall >= before_cuts * (1 - _CUTS_PAY) or cut_rounds == _MOST_CUT_ROUNDS:
                    return
                cut_rounds, before_cuts, settled = cut_rounds + 1, shortfall, 0
                relaxation.add_cuts(run)
