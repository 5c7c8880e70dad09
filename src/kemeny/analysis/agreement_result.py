"""What holding the judges and the majorities against the consensus found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kemeny.analysis.listing import p_text
from kemeny.analysis.study import listed
from kemeny.printing import Written
from kemeny.result import Result
from kemeny.utils.arrays import Array
from kemeny.utils.text import columns_text, counted, listing, printable

_SHOWN = 10
ONLY_LISTED = (
    "If the lists were drawn from many more items than they name, that test understates agreement."
)


@dataclass(frozen=True, repr=False)
class Agreement(Written):
    """The judges and the majorities, held against the consensus.

    Attributes
    ----------
    result
        The consensus.
    tau
        For each row, its correlation with the consensus. Their weighted mean is the result's tau.
    tau_compared
        The same over only the pairs that the judge compared, which is fair to short lists.
    outliers
        The rows whose ``tau_compared`` is below Tukey's lower fence, lowest first.
    majority
        Items × items: of the judges who order the pair, the share who put i ahead; NaN if none do.
    condorcet_winner
        The item that beats every other by a majority, if there is one.
    broken
        How many majorities lie on a cycle and are not followed by the consensus.
    cycles
        For the first 100 of those, a shortest cycle: each item beats the next, the last beats the
        first, and it is that last majority which the consensus breaks.
    concordance_p
        The chance of majorities this strong if each judge had shuffled the items; None for pairwise
        input.
    """

    result: Result
    tau: Array
    tau_compared: Array
    outliers: list[int]
    majority: Array
    condorcet_winner: str | None
    broken: int
    cycles: list[list[str]]
    concordance_p: float | None = None

    @property
    def only_listed_items(self) -> bool:
        """Whether the judges gave top lists, and no item is known that none of them listed."""
        ranked = self.result.profile.levels > 0
        short = self.result.unranked != "ignore" and 2 * ranked.sum() < ranked.size
        return bool(short and ranked.any(axis=0).all())

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints.

        Returns
        -------
        dict
            The result's keys, and the agreement's.
        """
        names = self.result.profile.judge_names()
        return self.result.to_dict() | {
            "labels": names,
            "judge_tau": listed(self.tau),
            "judge_tau_compared": listed(self.tau_compared),
            "outliers": [names[row] for row in self.outliers],
            "condorcet_winner": self.condorcet_winner,
            "broken_majorities": self.broken,
            "cycles": self.cycles,
            "concordance_p": self.concordance_p,
        }

    def findings(self) -> list[str]:
        """What the majorities show.

        Returns
        -------
        list of str
            A sentence on the Condorcet winner, and one on the cycles.
        """
        winner = "No item beats every other by a majority: there is no Condorcet winner."
        if self.condorcet_winner is not None:
            name = listing([self.condorcet_winner])
            winner = f"{name} beats every other item by a majority: it is the Condorcet winner."
        if not self.broken:
            return [winner, "The majorities form no cycle."]
        times = counted(self.broken, "time")
        return [winner, f"The majorities form cycles, and the consensus breaks them {times}."]

    def table(self) -> list[Sequence[object]]:
        """The table for a file.

        Returns
        -------
        list of sequence
            A header, and each judge's tau and whether it is an outlier.
        """
        outlying = np.isin(np.arange(len(self.tau)), self.outliers).tolist()
        columns = (listed(self.tau), listed(self.tau_compared), outlying)
        rows = zip(self.result.profile.judge_names(), *columns, strict=True)
        return [("judge", "tau", "tau compared", "outlier"), *rows]

    def to_text(self, top: int | None = None) -> str:
        """What the command line prints.

        Parameters
        ----------
        top
            Show only the first so many items, and any tied with the last of them.

        Returns
        -------
        str
            The consensus, the findings, and the judges who agree least.
        """
        lines = [self.result.to_text(top), ""]
        if (p_value := self.concordance_p) is not None:
            finding = "agree" if p_value <= 0.05 else "are not shown to agree"
            lines.append(
                f"At the 5% level the judges {finding} more than chance: {p_text(p_value)}."
            )
            lines += [ONLY_LISTED] * (p_value > 0.05 and self.only_listed_items)
        lines += self.findings()
        lines += [
            f"  {printable(' > '.join([*cycle, cycle[0]]))}" for cycle in self.cycles[:_SHOWN]
        ]
        lines += ["  … and more; the JSON lists up to 100."] * (self.broken > _SHOWN)
        names, tau = self.result.profile.judge_names(), self.tau_compared
        if shown := [row for row in tau.argsort(kind="stable")[:_SHOWN] if not np.isnan(tau[row])]:
            rows = [
                (names[row], f"{tau[row]:.3f}", "outlier" * (row in self.outliers)) for row in shown
            ]
            outliers = int(self.result.profile.counts[self.outliers].sum())
            lines += ["", f"{counted(outliers, 'outlier')}. The judges who agree least:"]
            lines.append(columns_text([("judge", "tau", ""), *rows], "<><"))
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.to_text()
