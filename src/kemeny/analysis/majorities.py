"""Who agrees with the consensus, and which majorities it overrules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from kemeny.analysis.study import Study, listed
from kemeny.api.result import Result
from kemeny.api.settings import Settings
from kemeny.api.written import Written
from kemeny.data.tally import tally
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.graphs import bit_rows, strong_components
from kemeny.support.text import columns_text, counted, listing, printable

MOST_ITEMS = 3_000
_MOST_CYCLES = 100
_SHOWN = 10
# Where most judges agree exactly, one swapped pair should not make an outlier.
_LEAST_SPREAD = 0.1


@dataclass(frozen=True, repr=False)
class Agreement(Written):
    """The judges and the majorities, held against the consensus.

    Attributes
    ----------
    tau
        For each row, its correlation with the consensus. Their weighted mean is the result's tau.
    tau_compared
        The same over only the pairs that the judge compared, which is fair to short lists.
    outliers
        The rows whose ``tau_compared`` is below Tukey's lower fence, lowest first.
    majority
        Items × items: of the judges who order the pair, the share who put i ahead; NaN if none do.
    broken
        How many majorities lie on a cycle and are not followed by the consensus.
    cycles
        For the first 100 of those, a shortest cycle: each item beats the next, the last beats the
        first, and it is that last majority which the consensus breaks.
    """

    result: Result
    tau: Array
    tau_compared: Array
    outliers: list[int]
    majority: Array
    condorcet_winner: str | None
    broken: int
    cycles: list[list[str]]

    def to_dict(self) -> dict[str, Any]:
        names = self.result.profile.judge_names()
        return self.result.to_dict() | {
            "labels": names,
            "judge_tau": listed(self.tau),
            "judge_tau_compared": listed(self.tau_compared),
            "outliers": [names[row] for row in self.outliers],
            "condorcet_winner": self.condorcet_winner,
            "broken_majorities": self.broken,
            "cycles": self.cycles,
        }

    def findings(self) -> list[str]:
        """The Condorcet winner and the cycles, in sentences."""
        winner = "No item beats every other by a majority: there is no Condorcet winner."
        if self.condorcet_winner is not None:
            name = listing([self.condorcet_winner])
            winner = f"{name} beats every other item by a majority: it is the Condorcet winner."
        if not self.broken:
            return [winner, "The majorities form no cycle."]
        times = counted(self.broken, "time")
        return [winner, f"The majorities form cycles, and the consensus breaks them {times}."]

    def table(self) -> list[Sequence[object]]:
        """Each judge's tau, and whether it is an outlier."""
        outlying = np.isin(np.arange(len(self.tau)), self.outliers).tolist()
        columns = (listed(self.tau), listed(self.tau_compared), outlying)
        rows = zip(self.result.profile.judge_names(), *columns, strict=True)
        return [("judge", "tau", "tau compared", "outlier"), *rows]

    def __str__(self) -> str:
        lines = [str(self.result), "", *self.findings()]
        lines += [
            f"  {printable(' > '.join([*cycle, cycle[0]]))}" for cycle in self.cycles[:_SHOWN]
        ]
        lines += ["  … and more; --json lists them."] * (self.broken > _SHOWN)
        names, tau = self.result.profile.judge_names(), self.tau_compared
        if shown := [row for row in tau.argsort(kind="stable")[:_SHOWN] if not np.isnan(tau[row])]:
            rows = [
                (names[row], f"{tau[row]:.3f}", "outlier" * (row in self.outliers)) for row in shown
            ]
            outliers = int(self.result.profile.counts[self.outliers].sum())
            lines += ["", f"{counted(outliers, 'outlier')}. The judges who agree least:"]
            lines.append(columns_text([("judge", "tau", ""), *rows], "<><"))
        return "\n".join(lines)


def agreement(profile: Any, **settings: Unpack[Settings]) -> Agreement:
    """Solve, and hold each judge and each pairwise majority against the consensus.

    >>> agreement([["A", "B", "C"], ["B", "C", "A"], ["C", "A", "B"]]).broken
    1
    """
    study = Study.of(profile, settings)
    require_few_items(study)
    return agreement_with(study, study.solve())


def require_few_items(study: Study) -> None:
    if len(study.profile.items) > MOST_ITEMS:
        raise KemenyError(f"Agreement is worked out for at most {MOST_ITEMS:,} items.")


def agreement_with(study: Study, result: Result) -> Agreement:
    """`agreement`, for a consensus that is already found."""
    profile, kept = study.profile, study.penalties.kept
    ranks = np.array([rank or 0 for rank in result.ranks], np.int16)
    pairs = study.pairs(profile.levels, ranks[None])
    compared = sum(pairs)[:, 0]  # type: ignore[index]
    tau_compared = pairs.tau_x(2)[:, 0] / np.where(compared > 0, compared, np.nan)

    counts = tally(profile, study.unranked, kept)
    margin = (counts.before.T - counts.before) / 2
    majority = np.full((len(ranks), len(ranks)), np.nan)
    majority[np.ix_(kept, kept)] = 0.5 + margin / np.where(counts.tie > 0, 2 * counts.tie, np.nan)
    beats, names = margin > 1e-12 * counts.tie, [profile.items[item] for item in kept]
    winners = np.flatnonzero(beats.sum(axis=1) == len(kept) - 1)
    component = np.zeros(len(kept), np.int64)
    for at, members in enumerate(strong_components(bit_rows(beats), bit_rows(beats.T))):
        component[members] = at
    unfollowed = beats & (ranks[kept, None] >= ranks[kept]) & (component[:, None] == component)
    broken = np.argwhere(unfollowed)[(-margin[unfollowed]).argsort(kind="stable")]
    return Agreement(
        result,
        pairs.tau_x(study.penalties.total())[:, 0],
        tau_compared,
        _outliers(tau_compared, profile.counts),
        majority,
        names[winners[0]] if len(winners) else None,
        len(broken),
        [[names[item] for item in _path(beats, j, i)] for i, j in broken[:_MOST_CYCLES]],
    )


def _outliers(tau: Array, counts: Array) -> list[int]:
    known = ~np.isnan(tau) & (counts > 0)
    if not known.any():
        return []
    low, high = np.quantile(tau[known], [0.25, 0.75], weights=counts[known], method="inverted_cdf")
    rows = np.flatnonzero(known & (tau < low - 1.5 * max(high - low, _LEAST_SPREAD)))
    return [int(row) for row in rows[tau[rows].argsort(kind="stable")]]


def _path(arcs: Array, source: int, target: int) -> list[int]:
    """A shortest path, where there is one."""
    fronts, seen = [np.array([source])], np.arange(len(arcs)) == source
    while not arcs[fronts[-1], target].any():
        fronts.append(np.flatnonzero(arcs[fronts[-1]].any(axis=0) & ~seen))
        seen[fronts[-1]] = True
    path = [target]
    for front in reversed(fronts):
        path.append(int(front[arcs[front, path[-1]].argmax()]))
    return path[::-1]
