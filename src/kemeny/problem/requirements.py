"""Parse what a user requires of a consensus: an order, places, a quota or a proportion."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

from kemeny.ranking import split_order
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import match_names, repeated, require_known
from kemeny.utils.text import counted, listing, printable

_FLAGS = re.IGNORECASE | re.DOTALL
_QUOTA = re.compile(
    r"(?P<kind>at\s+least|at\s+most|exactly)\s+(?P<count>[0-9]{1,9})\s+of\s+(?P<names>.*\S)"
    r"\s+in\s+(?:the\s+)?top[\s-]*(?P<cutoff>[0-9]{1,9})",
    _FLAGS,
)
_PLACES = re.compile(
    r"(?!(?:at\s+least|at\s+most|exactly)\s.*\bof\b)"
    r"(?P<name>.*\S)\s+in\s+(?:(?:the\s+)?top[\s-]*(?P<cutoff>[0-9]{1,9})"
    r"|(?P<first>[0-9]{1,9})(?:\s*[-–]\s*(?P<last>[0-9]{1,9}))?)",
    _FLAGS,
)
_PROPORTION = re.compile(r"(?P<names>.*\S)\s+in\s+proportion", _FLAGS)
_QUOTED = r""""(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”"""
_LONGEST_SHOWN = 200


class Places(NamedTuple):
    """An item, and all that is tied with it, lies within these places, counted from 1."""

    item: int
    first: int
    last: int


class Quota(NamedTuple):
    """From ``least`` to ``most`` of these items are among the first ``cutoff``."""

    items: tuple[int, ...]
    cutoff: int
    least: int
    most: int


@dataclass(frozen=True)
class Requirement:
    """One constraint as the user stated it, and what it means for the problem's items.

    Attributes
    ----------
    proportion
        A group of which every top k must hold its share.
    tiers
        The least and the greatest number of levels.
    """

    text: str
    ahead: tuple[tuple[int, int], ...] = ()
    tied: tuple[tuple[int, int], ...] = ()
    places: Places | None = None
    quota: Quota | None = None
    proportion: tuple[int, ...] | None = None
    tiers: tuple[int, int] | None = None


def parse_requirement(text: object, items: Sequence[str], placed: Sequence[str]) -> Requirement:
    """Parse one ``require`` text. Items are numbered by their index in ``placed``.

    >>> parse_requirement('at most 1 of "a, b", C in top 2', ["c", "a, b"], ["c", "a, b"]).quota
    Quota(items=(1, 0), cutoff=2, least=0, most=1)
    """
    if isinstance(text, str) and (parsed := _Parser(text.strip(), items, placed).parse()):
        return parsed
    raise KemenyError(
        'A requirement looks like "A>B", "A=B", "A in 3-6", "at least 2 of A,B,C in top 5" or '
        f'"A,B,C in proportion", not {listing([text])}.'
    )


def is_positional(text: object) -> bool:
    """Whether a text is a range of places, a quota or a proportion, whatever the items' names."""
    if not isinstance(text, str) or re.search("[>=]", text):
        return False
    return any(form.fullmatch(text.strip()) for form in (_QUOTA, _PLACES, _PROPORTION))


def conflict_error(requirements: Sequence[Requirement], reason: str = "") -> KemenyError:
    """The error that lists requirements which no ranking meets together."""
    these = "this requirement" if len(requirements) == 1 else "these requirements together"
    lines = [f"  {printable(_shortened(one.text))}" for one in requirements]
    return KemenyError("\n".join([f"No ranking meets {these}{reason}:", *lines]))


def item_numbers(
    names: list[str], items: Sequence[str], placed: Sequence[str], owner: str
) -> list[int]:
    """The index of each name in ``placed``. Refuses an item that is unknown or has no place."""
    require_known(names, items, owner)
    numbers = {name: number for number, name in enumerate(placed)}
    if unplaced := [name for name in names if name not in numbers]:
        raise KemenyError(
            f"{listing(unplaced)} has no place in the ranking (weight zero, provisional, or "
            "compared with nothing), so nothing can be required of it."
        )
    return [numbers[name] for name in names]


class _Parser:
    def __init__(self, text: str, items: Sequence[str], placed: Sequence[str]) -> None:
        self._text, self._items, self._placed = text, items, placed
        self._known = set(items)
        self._owner = f"The requirement {listing([text])}"

    def parse(self) -> Requirement | None:
        levels = self._levels()
        names = [name for level in levels for name in level]
        # A name may end like one of the other forms, so an order of known names comes first.
        if len(names) > 1 and self._known.issuperset(names):
            return self._order(levels)
        if match := _QUOTA.fullmatch(self._text):
            return self._quota(match)
        if match := _PROPORTION.fullmatch(self._text):
            return self._proportion(match)
        if match := _PLACES.fullmatch(self._text):
            return self._places(match)
        return self._order(levels) if len(names) > 1 else None

    def _levels(self) -> list[list[str]]:
        """The text split at > into levels of tied names; empty if it has neither > nor =."""
        text = self._text
        if not re.search("[>=]", text):
            return []
        if not re.search(rf"(^|[>=])\s*({_QUOTED})\s*($|[>=])", text):
            return split_order(text, self._items)
        # Quotes may be part of a name.
        with suppress(KemenyError):
            plain = split_order(text, self._items)
            if all(self._known.issuperset(level) for level in plain):
                return plain
        levels: list[list[str]] = [[]]
        for word, sign in _split(text, ">="):
            levels[-1].append(self._name(word))
            if sign == ">":
                levels.append([])
        return levels

    def _order(self, levels: list[list[str]]) -> Requirement:
        numbered = [self._numbers(level) for level in levels]
        ahead = [pair for two in pairwise(numbered) for pair in product(*two)]
        tied = [(i, j) for level in numbered for i, j in pairwise(level) if i != j]
        return Requirement(self._text, tuple(ahead), tuple(tied))

    def _places(self, match: re.Match[str]) -> Requirement:
        (item,) = self._numbers([self._name(match["name"])])
        first = int(match["first"] or 1)
        last = min(int(match["cutoff"] or match["last"] or first), len(self._placed))
        if not 1 <= first <= last:
            raise KemenyError(
                f"{self._owner} names no place: they run from 1 to {len(self._placed):,}, "
                "and a range starts with the smaller."
            )
        return Requirement(self._text, places=Places(item, first, last))

    def _quota(self, match: re.Match[str]) -> Requirement:
        items = self._numbers(self._group(match["names"]))
        count, cutoff, kind = int(match["count"]), int(match["cutoff"]), match["kind"].lower()
        if not 1 <= cutoff <= len(self._placed):
            raise KemenyError(
                f"{self._owner} asks for a top {cutoff}, of {counted(len(self._placed), 'item')}."
            )
        least = 0 if kind.endswith("most") else count
        most = max(count, len(items)) if kind.endswith("least") else count
        return Requirement(self._text, quota=Quota(tuple(items), cutoff, least, most))

    def _proportion(self, match: re.Match[str]) -> Requirement:
        # The share is of the placed items, so a member without a place does not count.
        members = set(self._group(match["names"]))
        numbers = (number for number, name in enumerate(self._placed) if name in members)
        return Requirement(self._text, proportion=tuple(numbers))

    def _group(self, text: str) -> list[str]:
        """The distinct items of a comma-separated list."""
        names, owner = [self._name(word) for word, _ in _split(text, ",")], self._owner
        if not self._known.issuperset(names) and any("," in item for item in self._items):
            owner += ", in which a name with a comma needs quotes,"
        require_known(names, self._items, owner)
        if twice := repeated(names):
            raise KemenyError(f"{owner} names {listing(twice)} twice.")
        return names

    def _name(self, word: str) -> str:
        """The item that a word names, with or without its quotes; or else the word itself."""
        name = word.strip()
        if name in self._known:
            return name
        (name,) = match_names([name], self._items)
        if name in self._known or not re.fullmatch(_QUOTED, name):
            return name
        return match_names([name[1:-1].replace(2 * name[0], name[0])], self._items)[0]

    def _numbers(self, names: list[str]) -> list[int]:
        return item_numbers(names, self._items, self._placed, self._owner)


def _shortened(text: str) -> str:
    """A long text without its middle, which is a list of names."""
    half = _LONGEST_SHOWN // 2
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:half]} … {text[-half:]}"


def _split(text: str, signs: str) -> list[tuple[str, str]]:
    """Split a text at these signs into (word, following sign). Signs within quotes do not split."""
    words = []
    for match in re.finditer(rf"\s*({_QUOTED}|[^{signs}]*)\s*([{signs}]|\Z)", text):
        words.append((match[1], match[2]))
        if not match[2]:
            break
    return words
