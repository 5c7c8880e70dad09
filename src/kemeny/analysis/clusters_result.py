"""What a search for camps among the judges found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kemeny.analysis.listing import side_by_side
from kemeny.printing import Written, leading
from kemeny.profile import Profile
from kemeny.result import Result
from kemeny.utils.arrays import Array
from kemeny.utils.text import columns_text, counted, number, printable


@dataclass(frozen=True, repr=False)
class Clusters(Written):
    """A partition of the judges. The search is a heuristic: only each centre is proved.

    Attributes
    ----------
    profile
        The judges.
    centres
        Each cluster's consensus, the largest cluster first.
    membership
        For each row of the profile, its cluster, counting from 1.
    distance
        The sum of the centres' distances to their own judges.
    silhouettes
        The mean silhouette for each number of clusters that was tried; 0 for one cluster.
    starts, skipped
        How many random starts were made, and how many more did not fit in the budget.
    """

    profile: Profile
    centres: list[Result]
    membership: Array
    distance: float
    silhouettes: dict[int, float]
    starts: int = 0
    skipped: int = 0

    def to_dict(self) -> dict[str, Any]:
        """The object that ``--json`` prints.

        Returns
        -------
        dict
            The centres, each judge's cluster, and the silhouettes.
        """
        return {
            "items": list(self.profile.items),
            "judges": self.profile.judges,
            "reading": self.profile.reading or str(self.profile),
            "clusters": len(self.centres),
            "centres": [centre.to_dict() for centre in self.centres],
            "labels": self.profile.judge_names(),
            "membership": self.membership.tolist(),
            "distance": self.distance,
            "silhouettes": {str(count): value for count, value in self.silhouettes.items()},
            "starts": self.starts,
            "skipped_starts": self.skipped,
        }

    def table(self) -> list[Sequence[object]]:
        """The table for a file.

        Returns
        -------
        list of sequence
            A header, and each judge's cluster.
        """
        return [
            ("judge", "cluster"),
            *zip(self.profile.judge_names(), self.membership.tolist(), strict=True),
        ]

    def to_text(self, top: int | None = None) -> str:
        """What the command line prints.

        Parameters
        ----------
        top
            Show only the items that are among the first so many of some cluster.

        Returns
        -------
        str
            The centres side by side, and the silhouettes.
        """
        count = len(self.centres)
        rows: list[list[object]] = [["item", *(f"cluster {at + 1}" for at in range(count))]]
        items = side_by_side(self.centres)
        if top is not None:
            shown = {name for centre in self.centres for name in leading(centre.ranking, top)}
            items = [row for row in items if row[0] in shown]
        if rest := len(self.profile.items) - len(items):
            items.append([f"… and {counted(rest, 'more item')}", *[""] * count])
        rows += [*items, [""] * (count + 1)]
        rows += [[key, *(getattr(c, key) for c in self.centres)] for key in ("judges", "status")]
        rows += [["tau", *("-" if c.tau is None else f"{c.tau:.3f}" for c in self.centres)]]
        tried = ", ".join(f"{value:.3f} for {k}" for k, value in self.silhouettes.items())
        rule = "" if self.profile.complete else f" Unranked items: {self.centres[0].unranked}."
        asked = counted(self.starts + self.skipped, "start")
        return "\n".join(
            [
                columns_text(rows, "<" + ">" * count),
                "",
                f"{counted(count, 'cluster')}, distance {number(self.distance)}. "
                f"Silhouette: {tried}.",
                *[f"{self.starts:,} of {asked} fitted in the budget."] * bool(self.skipped),
                f"Read {printable(self.profile.reading or str(self.profile))}.{rule}",
            ]
        )

    def __str__(self) -> str:
        return self.to_text()
