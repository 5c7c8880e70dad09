"""What a comparison of groups found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kemeny.analysis.differences import Difference
from kemeny.analysis.intervals import Interval, span_text
from kemeny.analysis.listing import p_text, places_of, rest_line, shown_items
from kemeny.analysis.study import listed
from kemeny.printing import Written
from kemeny.result import Result
from kemeny.utils.arrays import Array
from kemeny.utils.text import columns_text, counted

_DIFFERENCES_SHOWN = 5


@dataclass(frozen=True, repr=False)
class Groups(Written):
    """Each group's consensus beside the overall one.

    Attributes
    ----------
    result
        The consensus of all the judges.
    groups
        Each group's consensus, by name. Its ``judges`` is the group's size.
    tau
        Between every two of these rankings: the overall one first, then the groups in order.
    p_value
        The chance of groups at least this far apart, if their preferences were the same.
    permutations
        How many random deals that chance was estimated from.
    ungrouped
        How many judges have no group. They count only in the overall consensus.
    intervals
        For each group, each item's 95% interval of positions; None where it is unplaced.
    differences
        Up to ten pairs of items on which the groups differ most, the clearest first.
    """

    result: Result
    groups: dict[str, Result]
    tau: Array
    p_value: float
    permutations: int
    ungrouped: int
    intervals: dict[str, list[tuple[int, int] | None]] = field(default_factory=dict)
    differences: list[Difference] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints.

        Returns
        -------
        dict
            The overall result's keys, and the comparison's.
        """
        groups = [
            {
                "name": name,
                **result.to_dict(),
                "tau_with_overall": tau,
                "intervals": [span and list(span) for span in self.intervals.get(name, ())],
            }
            for (name, result), tau in zip(
                self.groups.items(), listed(self.tau[0, 1:]), strict=True
            )
        ]
        return self.result.to_dict() | {
            "groups": groups,
            "tau_between": listed(self.tau[1:, 1:]),
            "p_value": self.p_value,
            "permutations": self.permutations,
            "ungrouped": self.ungrouped,
            "differences": [{"items": list(d.items), "shares": d.shares} for d in self.differences],
        }

    @property
    def verdict(self) -> str:
        """The test's outcome, in a sentence."""
        finding = "differ" if self.p_value <= 0.05 else "are not shown to differ"
        left_out = f" {counted(self.ungrouped, 'judge')} had no group." * bool(self.ungrouped)
        return (
            f"At the 5% level the groups {finding}: {p_text(self.p_value)}, from "
            f"{counted(self.permutations, 'permutation')}.{left_out}"
        )

    def table(self) -> list[Sequence[object]]:
        """The table for a file.

        Returns
        -------
        list of sequence
            A header, and each item's rank overall and in each group.
        """
        ranks = (result.ranks for result in (self.result, *self.groups.values()))
        return [("item", "all", *self.groups), *zip(self.result.items, *ranks, strict=True)]

    def _table_for(self, use: str) -> list[Sequence[object]]:
        if use != "page":
            return self.table()
        sizes = (f"{name} (n = {own.judges:,})" for name, own in self.groups.items())
        return [("item", f"all (n = {self.result.judges:,})", *sizes), *self._rows(None)]

    def _rows(self, top: int | None) -> list[list[object]]:
        """Each item's position overall, and in each group with its interval."""
        columns = [position_cells(self.result)]
        columns += [position_cells(own, self.intervals.get(n)) for n, own in self.groups.items()]
        items = self.result.items
        return [
            [items[item], *(cells[item] for cells in columns)]
            for item in shown_items(self.result, top)
        ]

    def to_text(self, top: int | None = None) -> str:
        """What the command line prints.

        Parameters
        ----------
        top
            Show only the first so many items overall, and any tied with the last of them.

        Returns
        -------
        str
            The groups side by side, the pairs on which they differ most, and the test.
        """
        results, names = [self.result, *self.groups.values()], ["all", *self.groups]
        items, blank = self._rows(top), [""] * len(names)
        rows: list[Sequence[object]] = [
            ["item", *names],
            *items,
            *([line, *blank] for line in rest_line(self.result, items)),
        ]
        rows += [["", *blank], ["judges", *(r.judges for r in results)]]
        rows += [["status", *(r.status for r in results)]]
        rows += [
            [f"tau with {name}", *("-" if tau is None else f"{tau:.3f}" for tau in row)]
            for name, row in zip(names, listed(self.tau), strict=True)
        ]
        lines = [columns_text(rows, "<" + ">" * len(names)), ""]
        lines += ["Each cell is a position, with its 95% interval in brackets.", ""]
        if self.differences:
            pairs = [
                [" > ".join(pair.items), *("-" if s is None else f"{s:.0%}" for s in pair.shares)]
                for pair in self.differences[:_DIFFERENCES_SHOWN]
            ]
            header = ["largest differences", *self.groups]
            lines += [columns_text([header, *pairs], "<" + ">" * len(self.groups)), ""]
        return "\n".join([*lines, self.verdict, self.result.summary()])

    def __str__(self) -> str:
        return self.to_text()


def position_cells(result: Result, intervals: list[Interval] | None = None) -> list[str]:
    """Each item's position, like "3", with its interval if there are any, like "3 (2–5)"."""
    places = places_of(result)
    cells = [str(place or "-") for place in places]
    for item, interval in enumerate(intervals or ()):
        cells[item] += f" ({span_text(interval)})" if interval else ""
    return cells
