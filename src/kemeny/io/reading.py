"""A profile with the account of how it was read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from kemeny.io.hints import Layout
from kemeny.profile import Kind, Profile
from kemeny.utils.text import columns_text, counted, listing, number, printable

_ECHOED_NAMES = 8
_LISTED_COLUMNS = 60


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
    """

    profile: Profile
    how: str
    notes: list[str] = field(default_factory=list)
    layout: Layout = "orders"
    place: Callable[[int], str] = "row {}".format
    columns: list[tuple[str, str]] = field(default_factory=list)
    declared: bool = False
    kind: Kind | None = None

    def described(self) -> Profile:
        """The profile, with this account as its ``reading``."""
        kind = self.kind or self.profile.kind
        return replace(self.profile, reading=f"{self.summary()}. {self.echo()}", kind=kind)

    def summary(self) -> str:
        """The size, the layout and the notes."""
        dropped = self.profile.dropped
        empty = [f"{counted(dropped, 'empty row')} skipped"] if dropped else []
        return "; ".join([f"{self.profile}, {self.how}", *empty, *self.notes])

    def echo(self) -> str:
        """The first judge who compares anything, or else the first pair, as it was understood."""
        items, wins = self.profile.items, self.profile.wins
        if wins is None:
            row = int(((self.profile.levels[:1000] > 0).sum(axis=1) > 1).argmax())
            return self._judge(row, _ECHOED_NAMES)
        first = next((row for row in range(len(wins)) if wins[row].any()), None)
        if first is None:
            return "No pair is compared"
        second = int(wins[first].argmax())
        if wins[second, first] > wins[first, second]:
            first, second = second, first
        record = f"{number(wins[first, second])} to {number(wins[second, first])}"
        return f"One pair: {printable(items[first])} against {printable(items[second])}, {record}"

    def _order(self, row: int, most: int | None = None) -> str:
        levels = self.profile.levels[row]
        ranked = np.flatnonzero(levels)
        order = ranked[levels[ranked].argsort(kind="stable")].tolist()
        text = printable(self.profile.items[order[0]])
        for before, item in pairwise(order[:most]):
            sign = "=" if levels[before] == levels[item] else ">"
            text += f" {sign} {printable(self.profile.items[item])}"
        return text + (f" … ({len(order):,} items)" if len(order) > (most or len(order)) else "")

    def _judge(self, row: int, most: int) -> str:
        place = self.place(int(self.profile.origins[row]))
        return f"{place[0].upper()}{place[1:]}: {self._order(row, most)}"

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `kemeny inspect`."""
        return {
            "layout": self.layout,
            "items": list(self.profile.items),
            "judges": self.profile.judges,
            "first": [self._order(row) for row in range(min(3, len(self.profile.levels)))],
            "columns": [{"name": name, "role": role} for name, role in self.columns],
            "reading": self.described().reading,
        }

    def __str__(self) -> str:
        first = [self._judge(row, 20) for row in range(min(3, len(self.profile.levels)))]
        parts = [
            f"Layout: {self.layout}\nRead {printable(self.summary())}.",
            f"Items: {listing(self.profile.items, 30)}",
            "\n".join(first or [self.echo()]),
        ]
        if self.columns:
            rows = [(at, role, name[:100]) for at, (name, role) in enumerate(self.columns, 1)]
            table = columns_text([("column", "role", "name"), *rows[:_LISTED_COLUMNS]], "><<")
            rest = len(rows) - _LISTED_COLUMNS
            parts.append(table + (f"\n… and {rest:,} more; the JSON has all." if rest > 0 else ""))
        return "\n\n".join(parts)
