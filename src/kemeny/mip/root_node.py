"""The root node: rounds of separation, dual ascent and rounding, and then of cuts."""

from collections.abc import Callable
from functools import partial

import numpy as np

from kemeny.mip.cycle_separation import MOST_NODES
from kemeny.mip.formulation import BinaryObjective
from kemeny.mip.incumbent import Incumbent
from kemeny.mip.relaxation import DualBound, Relaxation
from kemeny.mip.separation import Separator
from kemeny.problem.run import Run
from kemeny.utils import clock
from kemeny.utils.arrays import Array
from kemeny.utils.parallel import together

# The first rounds lack most of their rows, so a rough ascent will do. Later ones get more passes.
_FIRST_PASSES, _PASSES_GROWTH = 14, 1.15
_USUAL_PASSES, _MOST_PASSES = 20, 300
_MOST_ROUNDS = 400
_ROUNDS_TO_FEASIBILITY = 66
# Past this many entries in all the passes of a round, new rows are worth more than more passes.
_ENTRIES_PER_ROUND = 20_000_000
# From this size on, a round is long enough to give the heuristic a thread of its own.
_FEWEST_FOR_THREADS = 200
# Rounds of rows, and then of cuts, go on while each closes at least this share of the gap.
_ROWS_PAY = 0.02
_CUTS_PAY = 0.02
_MOST_CUT_ROUNDS = 30
_CUTS_PER_ITEM = 8
# Per item, a round of local search takes about as long as this many entries of a dual pass.
_ENTRIES_PER_PERTURBATION = 4_000
# Branching cannot close a `gap_in_pairs` above the first, nor cuts and branching above the second.
_HOPELESS_GAP, _GAP_BEYOND_CUTS = 60, 120
# `settle` gets at most this share of the time, and stops once the dual bound lags
# behind the relaxation's value by only this share of the gap.
_MOST_TO_SETTLE = 0.35
_SETTLED = 0.01
# `tighten` goes on while, at the last round's rate, the time that is left would close this share
# of the gap; and for at most this share of the time.
_TIGHTENING_PAYS = 0.02
_MOST_TO_TIGHTEN = 0.6
_ROUNDS_PER_CUTS = 3
# The feasibility pump runs after these rounds of cuts. Most proofs need no second round.
_PUMPED_AFTER = (1, 4)
_PUMP_ROUNDS, _PUMP_PASSES, _PUMP_NOISE = 8, 15, 0.05


class RootNode:
    """An incumbent, and the relaxation that bounds it.

    Attributes
    ----------
    place
        The relaxation's number for each of the incumbent's items; by default the same.
    best
        The best bound that the relaxation has given.
    on_progress
        Is called with the relaxation's rows and columns, and the nodes solved since its last call.
    """

    def __init__(
        self,
        model: BinaryObjective,
        separator: Separator,
        incumbent: Incumbent,
        place: Array | None = None,
    ) -> None:
        self.model, self.incumbent = model, incumbent
        self.place = np.arange(model.size) if place is None else place
        self.relaxation = Relaxation(model, separator)
        self.best: DualBound | None = None
        self.rng = np.random.default_rng(incumbent.rng.integers(2**63))
        self.on_progress: Callable[[int, int, int], None] = lambda rows, columns, nodes: None

    def report(self, nodes: int = 0) -> None:
        """Tell `on_progress` the relaxation's size, and that this many more nodes were solved."""
        self.on_progress(self.relaxation.row_count, len(self.relaxation.x), nodes)

    def find_feasible(self, run: Run) -> bool:
        """Add rows and round the point until a ranking is feasible. Returns whether one is."""
        for done in range(_ROUNDS_TO_FEASIBILITY):
            if self.incumbent.cost < np.inf or run.expired():
                break
            self._round(done, 0, run)
        return self.incumbent.cost < np.inf

    def cutting_planes(self, run: Run, rounds: int = _MOST_ROUNDS) -> None:
        """Add rows, and then cuts, until the incumbent is proved or the bound stops rising."""
        incumbent, relaxation = self.incumbent, self.relaxation
        cut_rounds, gap_before_cuts, settled, last_gap = 0, np.inf, 0, np.inf
        close, last_work = False, 0
        for done in range(rounds):
            if incumbent.proved or run.expired():
                return
            # Until the bound converges, rounding nearly always finds the optimum unaided.
            last_work = self._round(done, last_work if close and done > 4 else 0, run)
            if self.best is None:
                return

            gap = remaining_gap(self.model, self.best, incumbent.cutoff)
            slow = last_gap - gap < _ROWS_PAY * gap or not self.hopeless()
            close = converged(relaxation, self.best, incumbent.cutoff)
            settled, last_gap = settled + 1 if close and slow else 0, gap
            if done > 4 and settled > 1 and gap >= 0 and not run.expired():
                if self.gap_in_pairs() > _GAP_BEYOND_CUTS or cut_rounds == _MOST_CUT_ROUNDS:
                    return
                # The gap may come from a poor incumbent, and then no cut can close it.
                if cut_rounds in _PUMPED_AFTER and self._pump(run):
                    settled = 0
                    continue
                if gap >= gap_before_cuts * (1 - _CUTS_PAY):
                    return
                cut_rounds, gap_before_cuts, settled = cut_rounds + 1, gap, 0
                relaxation.add_cuts(_CUTS_PER_ITEM * self.model.size, self.rng, run)

    def settle(self, run: Run) -> None:
        """Continue the dual ascent until the bound is near the relaxation's optimum.

        It gets the same share of the time as the share of the gap that it could close, up to a cap.
        """
        run = run.share(min(_MOST_TO_SETTLE, self._unsettled()))
        work = 0
        while self._unsettled() > _SETTLED and not run.expired():
            work = self._round(_MOST_ROUNDS, work, run)

    def tighten(self, run: Run) -> None:
        """Narrow a gap that no tree could close, by rounds of cuts on cycle rows."""
        incumbent, relaxation = self.incumbent, self.relaxation
        if not relaxation.cycles.rows.size or self.model.size > MOST_NODES:
            return
        run, seconds, work, paying = run.share(_MOST_TO_TIGHTEN), 0.0, 0, True
        while paying and run.remaining() > seconds and not incumbent.proved:
            began, before = clock.now(), relaxation.objective()
            relaxation.add_cuts(_CUTS_PER_ITEM * self.model.size, self.rng, run)
            for _ in range(_ROUNDS_PER_CUTS):
                work = self._round(_MOST_ROUNDS, work, run)
            seconds, gain = clock.now() - began, relaxation.objective() - before
            gap = incumbent.cost - incumbent.bound
            paying = gain * run.remaining() > _TIGHTENING_PAYS * gap * seconds

    def rounded(self, relaxation: Relaxation) -> Array:
        """Round a relaxation's point to a ranking: a sort key for each item of the incumbent."""
        return relaxation.separator.rounded(relaxation.point)[self.place]

    def gap_in_pairs(self) -> float:
        """Estimate the depth of branching that would close the gap.

        That is the gap divided by the mean absolute cost of the fractional variables.
        """
        relaxation = self.relaxation
        fractional = np.minimum(relaxation.x, 1 - relaxation.x)
        at_stake = float((np.abs(relaxation.costs) * fractional).sum())
        if self.best is None or not at_stake:
            return 0.0
        gap = remaining_gap(self.model, self.best, self.incumbent.cutoff)
        return float(min(gap / at_stake, 1) * fractional.sum())

    def hopeless(self) -> bool:
        """Whether the gap looks too wide for branching to close."""
        return self.gap_in_pairs() > _HOPELESS_GAP

    def perturb(self, work: int, run: Run) -> None:
        """Run local search for about as long as the dual ascent takes to visit ``work`` entries."""
        for _ in range(0, work, _ENTRIES_PER_PERTURBATION * self.model.size):
            if self.incumbent.proved or run.expired():
                return
            self.incumbent.perturb(run)

    def _pump(self, run: Run) -> bool:
        """A feasibility pump on a copy of the relaxation. Returns whether the incumbent improved.

        Where many rankings are optimal the point is a blend of them, which rounds badly. Rounding
        each variable and ascending again, in turn, leads to a vertex of that face.
        """
        incumbent, relaxation, before = self.incumbent, self.relaxation.copy(), self.incumbent.cost
        for _ in range(_PUMP_ROUNDS if incumbent.heuristic else 0):
            relaxation.x[:] = self.rng.normal(relaxation.x, _PUMP_NOISE) > 0.5
            relaxation.iterate(_PUMP_PASSES, run)
            relaxation.add_rows(self.rng, run)
            relaxation.iterate(_PUMP_PASSES, run)
            incumbent.round_and_descend(self.rounded(relaxation), run)
            if incumbent.proved or run.expired() or relaxation.objective() >= incumbent.cutoff:
                break
        return incumbent.cost < before

    def _unsettled(self) -> float:
        """How far the dual ascent is from converging: (LP value − dual bound) / optimality gap."""
        if self.best is None or self.incumbent.proved:
            return 0.0
        bound = self.best.value / self.best.scale
        return (self.relaxation.objective() - bound) / (self.incumbent.cost - bound)

    def _round(self, done: int, search_work: int, run: Run) -> int:
        """Raise the bound and run the heuristic in parallel. Returns the relaxation's work.

        ``done`` counts the earlier rounds, and ``search_work`` is the ``work`` for `perturb`.
        """
        # Both work from the last round's point, so neither depends on the other's timing.
        tasks = [partial(self._bound, done, run)]
        if done:
            tasks.insert(0, partial(self._search, self.rounded(self.relaxation), search_work, run))
        before = self.relaxation.work
        together(tasks, run.threads if self.model.size >= _FEWEST_FOR_THREADS else 1)
        if self.best is not None:
            self.incumbent.raise_bound(self.model.round_up(self.best.bound))
        self.report()
        return self.relaxation.work - before

    def _bound(self, done: int, run: Run) -> None:
        if self.incumbent.proved:
            return
        relaxation = self.relaxation
        relaxation.add_rows(self.rng, run)
        if run.expired():
            return
        most = min(_MOST_PASSES, max(_USUAL_PASSES, _ENTRIES_PER_ROUND // (1 + relaxation.entries)))
        relaxation.iterate(int(min(most, _FIRST_PASSES * _PASSES_GROWTH**done)), run, tune=True)
        bound = relaxation.dual_bound()
        if self.best is None or bound.value * self.best.scale > self.best.value * bound.scale:
            self.best = bound

    def _search(self, keys: Array, work: int, run: Run) -> None:
        self.incumbent.round_and_descend(keys, run)
        self.perturb(work, run)


def remaining_gap(model: BinaryObjective, bound: DualBound, cutoff: int) -> float:
    """How far a bound must still rise; negative once, rounded up, it reaches the cutoff."""
    if model.round_up(bound.bound) >= cutoff:
        return -1.0
    return max(0.0, cutoff - model.step - bound.value / bound.scale)


def converged(relaxation: Relaxation, bound: DualBound, cutoff: int, share: float = 0.25) -> bool:
    """Whether |primal objective − dual bound| is at most ``share`` of the remaining gap.

    More passes are then unlikely to raise it to the cutoff.
    """
    model = relaxation.model
    unsettled = abs(relaxation.objective() - bound.value / bound.scale)
    return unsettled <= share * max(remaining_gap(model, bound, cutoff), 0.1 * model.step)
