"""Ballots that know their items by number, as PrefLib's and BLT's do."""

from typing import Any

import numpy as np

from kemeny.io.cells import distinct_names
from kemeny.io.hints import Hints
from kemeny.io.plan import Remedy, Unsettled
from kemeny.profile import Profile
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.text import listing


class Ballots:
    """Orders of items numbered from ``first``, gathered line by line."""

    def __init__(self, size: int, most: int, hints: Hints, first: int = 1) -> None:
        require_size(most, size)
        self.levels = np.zeros((most, size), np.float32)
        self.amounts: list[float] = []
        self.lines: list[int] = []
        self._repeats, self._first = hints["repeats"], first

    def add(self, line: int, amount: float, groups: list[list[str]]) -> None:
        """Take the ballot of a line, with its count or weight."""
        first, last = self._first, self._first + self.levels.shape[1] - 1
        level_of: dict[int, int] = {}
        for level, group in enumerate(filter(None, groups), 1):
            for token in group:
                item = whole(token, line)
                if not first <= item <= last:
                    raise KemenyError(
                        f"line {line}: unknown item {item}; they are {first} to {last}."
                    )
                if item - first in level_of and self._repeats != "first":
                    raise Unsettled(
                        f"line {line}: item {item} is ranked twice.",
                        Remedy("its first place counts", repeats="first"),
                    )
                level_of.setdefault(item - first, level)
        self.levels[len(self.amounts), list(level_of)] = list(level_of.values())
        self.amounts.append(amount)
        self.lines.append(line)

    def place(self, origin: int) -> str:
        """Where a ballot stands in the file."""
        return f"line {self.lines[origin - 1]}"

    def profile(self, names: list[str], kept: list[int] | slice = slice(None)) -> Profile:
        """The ballots over the ``kept`` items, which have these names."""
        if not self.amounts:
            raise KemenyError("there are no ballots.")
        amounts, levels = np.array(self.amounts), self.levels[: len(self.amounts)][:, kept]
        role: Any = {"weights" if (amounts % 1).any() else "counts": amounts}
        ranks = np.where(levels > 0, levels, np.float32(np.nan))
        return Profile.from_ranks(ranks, distinct_names(names, "number"), **role)


def whole(token: str, line: int) -> int:
    """The whole number that a token must be."""
    token = token.strip()
    if not (token.isascii() and token.isdigit() and len(token) < 19):
        raise KemenyError(f"line {line}: expected a whole number, not {listing([token])}.")
    return int(token)
