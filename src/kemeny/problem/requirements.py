"""Read what a user requires of a consensus: an order, a range of places, or a quota."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

from kemeny.ranking import split_order
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import match_names, repeated, require_known
from kemeny.utils.text import counted, listing

_QUOTA = re.compile(
    r"(?P<kind>at\s+least|at\s+most|exactly)\s+(?P<count>[0-9]{1,9})\s+of\s+(?P<names>.*\S)"
    r"\s+in\s+(?:the\s+)?top[\s-]*(?P<line>[0-9]{1,9})",
    re.IGNORECASE | re.DOTALL,
)
_PLACES = re.compile(
    r"(?P<name>.*\S)\s+in\s+(?:(?:the\s+)?top[\s-]*(?P<line>[0-9]{1,9})"
    r"|(?P<first>[0-9]{1,9})(?:\s*[-–]\s*(?P<last>[0-9]{1,9}))?)",
    re.IGNORECASE | re.DOTALL,
)
_QUOTED = r""""(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”"""


class Places(NamedTuple):
    """An item, and all that is tied with it, lies within these places, counted from 1."""

    item: int
    first: int
    last: int


class Quota(NamedTuple):
    """From ``least`` to ``most`` of these items are among the first ``line``."""

    items: tuple[int, ...]
    line: int
    least: int
    most: int


@dataclass(frozen=True)
class Requirement:
    """One text, and what it demands of the problem's items."""

    text: str
    ahead: tuple[tuple[int, int], ...] = ()
    tied: tuple[tuple[int, int], ...] = ()
    places: Places | None = None
    quota: Quota | None = None


def parse_requirement(text: object, items: Sequence[str], placed: Sequence[str]) -> Requirement:
    """What a text demands. ``placed`` are those of the items that the problem has, in its order.

    >>> parse_requirement('at most 1 of "a, b", C in top 2', ["c", "a, b"], ["c", "a, b"]).quota
    Quota(items=(1, 0), line=2, least=0, most=1)
    """
    if isinstance(text, str):
        reader = _Reader(text.strip(), items, placed)
        quota, places = _QUOTA.fullmatch(reader.text), _PLACES.fullmatch(reader.text)
        groups = reader.groups()
        given = [name for group in groups for name in group]
        # A name may end like a range of places, so an order of known names comes first.
        if len(given) > 1 and (set(given) <= set(items) or not (quota or places)):
            return reader.order(groups)
        if quota:
            return reader.quota(quota)
        if places and not re.match(r"(?i)(at\s+least|at\s+most|exactly)\s.*\bof\b", reader.text):
            return reader.places(places)
    raise KemenyError(
        'A requirement looks like "A>B", "A=B", "A in 3-6" or "at least 2 of A,B,C in top 5", '
        f"not {listing([text])}."
    )


class _Reader:
    def __init__(self, text: str, items: Sequence[str], placed: Sequence[str]) -> None:
        self.text, self._items, self._placed = text, items, placed
        self._owner = f"The requirement {listing([text])}"

    def groups(self) -> list[list[str]]:
        """The text as an order; empty if it has no sign of one."""
        if not re.search("[>=]", self.text):
            return []
        if not re.search(rf"(^|[>=])\s*({_QUOTED})\s*($|[>=])", self.text):
            return split_order(self.text, self._items)
        # Quotes may be part of a name.
        with suppress(KemenyError):
            plain = split_order(self.text, self._items)
            if all(name in self._items for group in plain for name in group):
                return plain
        groups: list[list[str]] = [[]]
        for word, sign in _split(self.text, ">="):
            groups[-1].append(self._name(word))
            groups += [[]] * (sign == ">")
        return groups

    def order(self, groups: list[list[str]]) -> Requirement:
        numbered = [self._numbers(group) for group in groups]
        ahead = [pair for two in pairwise(numbered) for pair in product(*two)]
        tied = [(i, j) for group in numbered for i, j in pairwise(group) if i != j]
        return Requirement(self.text, tuple(ahead), tuple(tied))

    def places(self, match: re.Match[str]) -> Requirement:
        (item,) = self._numbers([self._name(match["name"])])
        first = int(match["first"] or 1)
        last = int(match["line"] or match["last"] or first)
        if not 1 <= first <= min(last, len(self._placed)):
            raise KemenyError(
                f"{self._owner} names no place: they run from 1 to {len(self._placed):,}, "
                "and a range starts with the smaller."
            )
        return Requirement(self.text, places=Places(item, first, min(last, len(self._placed))))

    def quota(self, match: re.Match[str]) -> Requirement:
        names = [self._name(word) for word, _ in _split(match["names"], ",")]
        if not set(names) <= set(self._items) and any("," in item for item in self._items):
            self._owner += ", in which a name with a comma needs quotes,"
        items = self._numbers(names)
        if twice := repeated(names):
            raise KemenyError(f"{self._owner} names {listing(twice)} twice.")
        count, line, kind = int(match["count"]), int(match["line"]), match["kind"].lower()
        if not 1 <= line <= len(self._placed):
            raise KemenyError(
                f"{self._owner} asks for a top {line}, of {counted(len(self._placed), 'item')}."
            )
        least = 0 if kind.endswith("most") else count
        most = max(count, len(items)) if kind.endswith("least") else count
        return Requirement(self.text, quota=Quota(tuple(items), line, least, most))

    def _name(self, word: str) -> str:
        """The item that a word stands for, or else the word. Its quotes may be part of a name."""
        (name,) = match_names([word.strip()], self._items)
        if name in self._items or not re.fullmatch(_QUOTED, name):
            return name
        return match_names([name[1:-1].replace(2 * name[0], name[0])], self._items)[0]

    def _numbers(self, names: list[str]) -> list[int]:
        return item_numbers(names, self._items, self._placed, self._owner)


def item_numbers(
    names: list[str], items: Sequence[str], placed: Sequence[str], owner: str
) -> list[int]:
    """Where these names are among the placed items."""
    require_known(names, items, owner)
    if unplaced := [name for name in names if name not in placed]:
        raise KemenyError(
            f"{listing(unplaced)} has no place in the ranking (weight zero, or compared with "
            "nothing), so nothing can be required of it."
        )
    return [placed.index(name) for name in names]


def _split(text: str, signs: str) -> list[tuple[str, str]]:
    """Each word with the sign after it. A sign within quotes is part of the word."""
    words = []
    for match in re.finditer(rf"\s*({_QUOTED}|[^{signs}]*)\s*([{signs}]|\Z)", text):
        words.append((match[1], match[2]))
        if not match[2]:
            break
    return words
