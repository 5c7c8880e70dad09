"""A profile with the account of how it was read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from kemeny.options import Layout
from kemeny.profile import Profile
from kemeny.utils.text import counted, listing, number, printable


@dataclass(frozen=True)
class Reading:
    """What a reader made of a source.

    Attributes
    ----------
    how, notes
        The layout in words, and what was skipped or set aside.
    place
        Where in the source the judge of this origin stands; by default its row.
    columns
        For a table, each column's name and role.
    declared
        Whether the format marks off each name and number, so that nothing was guessed.
    lower
        For scores, the names of the judges whose low scores were taken as best.
    takes
        An option for tables that applies, though the source is no table.
    per
        The column, such as a query, each of whose values is a problem of its own.
    odds
        What speaks for this reading of a table, in log-odds. It orders the hints.
    """

    profile: Profile
    how: str
    notes: list[str] = field(default_factory=list)
    layout: Layout = "orders"
    place: Callable[[int], str] = "row {}".format
    columns: list[tuple[str, str]] = field(default_factory=list)
    declared: bool = False
    lower: Sequence[str] = ()
    takes: str = ""
    per: str | None = None
    odds: float = 0

    def changed(self, *notes: str, **fields: Any) -> "Reading":
        """The reading with further notes, and with these fields of its profile replaced."""
        notes = (*self.notes, *filter(None, notes))
        return replace(self, profile=replace(self.profile, **fields), notes=list(notes))

    def described(self) -> Profile:
        """The profile, with the summary and one example judge as its ``reading``."""
        return replace(self.profile, reading=f"{self.summary()}. {self.echo()}")

    def summary(self) -> str:
        """The size, the layout and the notes."""
        dropped = self.profile.dropped
        empty = [f"{counted(dropped, 'empty row')} skipped"] if dropped else []
        loops = [f"{counted(self.profile.loops, 'loop')} dropped"] if self.profile.loops else []
        apart = [self._problems()] if self.per else []
        return "; ".join([f"{self.profile}, {self.how}", *apart, *empty, *loops, *self.notes])

    def _problems(self) -> str:
        count = len(set(self.profile.columns[str(self.per)].tolist()))
        return f"{counted(count, 'problem')} by {listing([self.per])}"

    def fingerprint(self) -> str:
        """A text that is equal for two readings that differ only in the columns set aside."""
        notes = [note for note in self.notes if not note.startswith("set aside")]
        return f"{self.profile} {self.how} {notes} {self.per} {self.echo()}"

    def is_like(self, other: "Reading") -> bool:
        """Whether two readings have the same direction and problems, and seemingly the same items.

        That is so if they share most names, or have equally many and at least ten, as with the ids
        and the names of one set of items.
        """
        own, others = set(self.profile.items), set(other.profile.items)
        same_way = bool(self.lower) == bool(other.lower) and self.per == other.per
        return same_way and (
            2 * len(own & others) > len(own | others) or len(own) == len(others) > 9
        )

    def subject(self) -> str:
        """What would be ranked: "4 items (Kestrel, Merlin, ...) by 5 judges"."""
        items, judges = self.profile.items, self.profile.judges
        shown = ", ".join([*(printable(name[:40]) for name in items[:3]), "..."][: len(items)])
        by = "compared in pairs" if judges is None else f"by {counted(judges, 'judge')}"
        by += f", in {self._problems()}" if self.per else ""
        return f"{counted(len(items), 'item')} ({shown}) {by}"

    def echo(self) -> str:
        """One judge, or for pairwise data one pair, for the user to check against the file."""
        profile = self.profile
        if not profile.pairwise:
            return self.judge(int((profile.lengths[:1000] > 1).argmax()), 8)
        # A matrix may take gigabytes, and its corner has a pair to show.
        arcs = (profile if profile.sparse else profile.among(range(len(profile.items))[:1000])).arcs
        if not len(arcs.tails):
            return "No pair is compared"
        own = np.flatnonzero(arcs.tails == arcs.tails[0])
        first, second = arcs.tails[0], arcs.heads[own[arcs.weights[own].argmax()]]
        record = [
            (arcs.weights[(arcs.tails == one) & (arcs.heads == other)].sum(), profile.items[one])
            for one, other in ((first, second), (second, first))
        ]
        (won, winner), (lost, loser) = sorted(record, key=lambda side: -side[0])
        return printable(f"One pair: {winner} against {loser}, {number(won)} to {number(lost)}")

    def order(self, row: int, most: int | None = None) -> str:
        """A row's ranking as text like "A > B = C", cut after ``most`` items."""
        _, items, levels = self.profile.take([row]).entries
        ranked = sorted(zip(levels.tolist(), items.tolist(), strict=True))
        text = self.profile.items[ranked[0][1]]
        for (above, _), (level, item) in pairwise(ranked[:most]):
            text += f" {'=' if above == level else '>'} {self.profile.items[item]}"
        return printable(text) + (f" … ({len(ranked):,} items)" if most and ranked[most:] else "")

    def judge(self, row: int, most: int) -> str:
        """A line like "Row 3: A > B", with the row's place in the source and ``most`` items."""
        place = self.place(int(self.profile.origins[row]))
        return f"{place[0].upper()}{place[1:]}: {self.order(row, most)}"

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `kemeny inspect`."""
        return {
            "layout": self.layout,
            "items": list(self.profile.items),
            "judges": self.profile.judges,
            "first": [self.order(row) for row in range(min(3, len(self.profile.counts)))],
            "columns": [{"name": name, "role": role} for name, role in self.columns],
            "reading": self.described().reading,
        }
