"""What a bootstrap found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kemeny.analysis.intervals import span_text
from kemeny.analysis.listing import rest_line, shown_items
from kemeny.analysis.study import listed
from kemeny.printing import Written
from kemeny.result import Result
from kemeny.utils.arrays import Array
from kemeny.utils.text import columns_text, counted, listing

# With fewer samples than this, a pair can hold in all of them by luck.
FEWEST_SAMPLES = 20
_FEWEST_JUDGES = 8
_LARGE_TIE = 10


@dataclass(frozen=True, repr=False)
class Bootstrap(Written):
    """The consensus of resampled judges. A position is 1 plus the number of items strictly ahead.

    Attributes
    ----------
    result
        The consensus of all the judges.
    confidence
        How often an interval is to hold the true position.
    positions
        Samples × items, NaN where a sample leaves an item unplaced.
    intervals
        For each item, the best and worst position that it may have in the consensus of the whole
        population; None if it is unplaced.
    first
        The share of the samples in which each item comes first. Items tied at the top share one.
    kept
        Items × items: the share of the samples that place the pair as the consensus does.
    unproved
        How many samples were not solved to proved optimality.
    skipped
        How many of the samples that were asked for did not fit in the budget.
    """

    result: Result
    confidence: float
    positions: Array
    intervals: list[tuple[int, int] | None]
    first: Array
    kept: Array
    unproved: int
    skipped: int = 0

    @property
    def absent(self) -> Array:
        """For each item, the share of the samples that do not place it."""
        shares: Array = np.isnan(self.positions).sum(axis=0) / max(len(self.positions), 1)
        return shares

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints.

        Returns
        -------
        dict
            The result's keys, and the bootstrap's.
        """
        answer = self.result.to_dict()
        return answer | {
            "notes": answer["notes"] + self.cautions(),
            "samples": len(self.positions),
            "skipped_samples": self.skipped,
            "confidence": self.confidence,
            "intervals": [interval and list(interval) for interval in self.intervals],
            "first": listed(self.first),
            "absent": listed(self.absent),
            "kept": listed(self.kept),
            "unproved_samples": self.unproved,
        }

    def rows(self) -> list[tuple[int, str, str, str, str]]:
        """The printed table.

        Returns
        -------
        list of tuple
            For each placed item, best first: its rank, name and interval, how often it came first,
            and how often its order to the next item was kept.
        """
        ranks, items = self.result.ranks, self.result.items
        order = sorted((rank, item) for item, rank in enumerate(ranks) if rank is not None)
        rows = []
        for at, (rank, item) in enumerate(order):
            kept = _percent(self.kept[item, order[at + 1][1]]) if at + 1 < len(order) else ""
            span = span_text(self.intervals[item])
            rows.append((rank, items[item], span, _percent(self.first[item]), kept))
        return rows

    def cautions(self) -> list[str]:
        """What limits the intervals.

        Returns
        -------
        list of str
            Sentences on the budget, too few samples or judges, a large tie, and absent items.
        """
        done, said = len(self.positions), []
        if self.skipped:
            said.append(
                f"{done:,} of {counted(done + self.skipped, 'sample')} fitted in the budget."
            )
        if done < FEWEST_SAMPLES:
            outcome = "narrow any interval" if self.skipped else "trust the intervals"
            said.append(f"There are too few samples to {outcome}.")
        votes, weights = self.result.profile.votes, self.result.profile.weights
        if votes.sum() ** 2 < (_FEWEST_JUDGES - 1e-9) * (votes @ weights):
            said.append("So few judges carry the weight that the intervals may be too narrow.")
        if (tied := max(map(len, self.result.ranking), default=0)) >= _LARGE_TIE:
            said.append(
                f"The {tied:,} items of one tie all share its best position, so their intervals "
                "can end early. That does not put them above any other item."
            )
        shares = zip(self.result.items, self.absent, self.intervals, strict=True)
        if rare := [
            item for item, share, span in shares if span and share > (1 - self.confidence) / 2
        ]:
            said.append(
                f"Some samples say nothing of {listing(rare, 3)}. Such an item could stand "
                "anywhere, which widens the other intervals too."
            )
        return said

    def table(self) -> list[Sequence[object]]:
        """The table for a file.

        Returns
        -------
        list of sequence
            A header, and each item's rank, interval and share of first places.
        """
        rows = zip(
            self.result.items, self.result.ranks, self.intervals, listed(self.first), strict=True
        )
        cells = [(item, rank, *(span or (None, None)), first) for item, rank, span, first in rows]
        return [("item", "rank", "interval from", "interval to", "first"), *cells]

    def to_text(self, top: int | None = None) -> str:
        """What the command line prints.

        Parameters
        ----------
        top
            Show only the first so many items, and any tied with the last of them.

        Returns
        -------
        str
            The table and the lines under it.
        """
        interval = f"{100 * self.confidence:g}% interval"
        header = ("rank", "item", interval, "first", "order to next kept")
        rows = self.rows()[: len(shown_items(self.result, top))]
        samples = counted(len(self.positions), "sample")
        unproved = f" Of those, {self.unproved:,} were not proved optimal." * bool(self.unproved)
        return "\n".join(
            [
                columns_text([header, *rows], "><>>>"),
                *rest_line(self.result, rows),
                "",
                f"{samples} of the judges, with replacement.{unproved}",
                *self.cautions(),
                self.result.summary(),
            ]
        )

    def __str__(self) -> str:
        return self.to_text()


def _percent(share: float) -> str:
    return "-" if np.isnan(share) else f"{share:.1%}"
