"""The columns that describe the judges, and the line that says how a source was read."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from kemeny.data.profile import Profile
from kemeny.data.ranking import Ranking
from kemeny.formats.cells import distinct_names, name_key
from kemeny.formats.headings import about_the_judge
from kemeny.formats.hints import Hints, as_list
from kemeny.formats.table import Table
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.text import counted, listing, printable


class Judges:
    """The columns that the user gave a role, and so are not ranked."""

    def __init__(self, table: Table, hints: Hints) -> None:
        self.table = table
        self.names = table.one(hints.names, "--names")
        self.weights = table.one(hints.judge_weights, "--judge-weights")
        self.counts = table.one(hints.counts, "--counts")
        # A column that is set aside by its number is known by that number afterwards.
        self.called = {
            at: table.names[at] if name_key(table.names[at]) == name_key(given) else given
            for given in as_list(hints.aside)
            if (at := table.one(given, "the column to set aside")) is not None
        }
        self.taken = {self.names, self.weights, self.counts, *self.called}
        self.free = [at for at in range(table.width) if at not in self.taken]

    def headings(self, columns: list[int]) -> list[str]:
        """Distinct names for columns that a profile keeps."""
        names = [self.called.get(at, self.table.heading(at)) for at in columns]
        return distinct_names(names, "number")

    def describe(self, ranked: Iterable[int], *, tell: bool) -> dict[str, Any]:
        """A profile's keywords for its rows. With ``tell``, the unused columns are noted."""
        table, used = self.table, {*ranked, self.weights, self.counts}
        rest = [at for at in range(table.width) if at not in used and table.codes[:, at].any()]
        names = self.names
        if names is None:
            first = (at for at in rest if about_the_judge(table, at) or at == 0)
            names = next((at for at in first if _distinct(table.codes[:, at])), None)
        for column, role in ((self.weights, "judge weights"), (self.counts, "counts")):
            if column is not None:
                table.notes.append(f"{role} in {listing([table.heading(column)])}")
        if tell and (aside := [at for at in rest if at not in self.taken]):
            table.notes.append(f"set aside {listing(map(table.heading, aside), 3)}")
        headings = self.headings(rest)
        return {
            "weights": None if self.weights is None else amounts(table, self.weights),
            "counts": None if self.counts is None else amounts(table, self.counts, whole=True),
            "labels": None if names is None else table.texts(names),
            "columns": {name: table.texts(at) for name, at in zip(headings, rest, strict=True)},
        }


def amounts(table: Table, column: int, *, whole: bool = False) -> Array:
    """A column of weights or counts."""
    values = table.values([column])[:, 0].astype(float)
    bad = ~(values >= 0) | (values % 1 != 0 if whole else False)
    if bad.any():
        row, kind = int(bad.argmax()), "a count must be a whole" if whole else "a weight must be a"
        found = listing([table.text(row, column)]) if table.text(row, column) else "empty"
        raise KemenyError(f"{table.place(row, column)}: {kind} number of 0 or more, not {found}.")
    return values


def with_reading(
    profile: Profile, how: str, notes: Iterable[str] = (), rows: Array | None = None
) -> Profile:
    """The profile, knowing how it was read, and from which ``rows`` of a file."""
    if rows is not None:
        profile = replace(profile, origins=rows[profile.origins - 1])
    empty = [f"{counted(profile.dropped, 'empty row')} skipped"] if profile.dropped else []
    said = "; ".join([f"{profile}, {how}", *empty, *notes])
    if profile.wins is not None:
        return replace(profile, reading=said)
    order = list(Ranking.from_ranks(profile.take([0]).ranks[0], profile.items))
    words = [
        word for group in order for at, name in enumerate(group) for word in (">="[at > 0], name)
    ]
    shown = " ".join(words[1:16]) + " …" * (len(words) > 16)
    return replace(profile, reading=f"{said}. Row {profile.origins[0]}: {printable(shown)}")


def _distinct(codes: Array) -> bool:
    return bool(codes.all() and np.bincount(codes).max() == 1)
