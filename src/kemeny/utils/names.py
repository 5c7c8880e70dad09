"""The names of items."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count, islice, product
from numbers import Integral
from string import ascii_uppercase
from typing import Any

from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing


def item_names(items: Iterable[object] | None, size: int = 0) -> tuple[str, ...]:
    """Distinct names as strings. For None, ``size`` of them as in a spreadsheet: A, B, …, Z, AA."""
    if items is None:
        words = (product(ascii_uppercase, repeat=length) for length in count(1))
        return tuple(map("".join, islice(chain.from_iterable(words), size)))
    names = tuple(map(str, items))
    if twice := repeated(names):
        raise KemenyError(f"Duplicate item name {listing(twice)}. Give each item its own name.")
    return names


def originals_of(items: Iterable[object]) -> dict[str, object]:
    """By name, the items that were not given as text."""
    return {str(item): item for item in items if not isinstance(item, str)}


def sorted_items(items: Collection[Any]) -> list[Any]:
    """Sort the items by value if all are integers, and otherwise by name."""
    numbered = all(issubclass(kind, Integral) for kind in set(map(type, items)))
    return sorted(items) if numbered else sorted(items, key=str)


def is_missing(item: Any) -> bool:
    """Whether a value is None, NaN or pandas' NA, which no item may be."""
    try:
        return item is None or bool(item != item)
    except TypeError:
        return True


def repeated(names: Sequence[str]) -> list[str]:
    """The names that occur more than once."""
    if len(set(names)) == len(names):
        return []
    return [name for name, count in Counter(names).items() if count > 1]


def tidy(name: str) -> str:
    """A name with single spaces, and accents in one form."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def name_key(name: str) -> str:
    """A key for comparing names, which ignores letter case and extra spaces."""
    return tidy(name).casefold()


def match_names(names: Iterable[str], items: Sequence[str]) -> list[str]:
    """Each name as the items spell it, whatever its letter case and spaces.

    An exact match comes first. A name that fits no item, or several, is left as it is.

    >>> match_names(["TEA", "milk", "gin"], ["Tea", "Milk"])
    ['Tea', 'Milk', 'gin']
    """
    names, known = list(names), set(items)
    if known.issuperset(names):
        return names
    keys = [name_key(item) for item in items]
    unclear = set(repeated(keys))
    by_key = {key: item for key, item in zip(keys, items, strict=True) if key not in unclear}
    return [name if name in known else by_key.get(name_key(name), name) for name in names]


def require_known(names: Iterable[str], items: Sequence[str], owner: str) -> None:
    """Refuse names that are not among the items."""
    known = set(items)
    if unknown := [name for name in names if name not in known]:
        raise KemenyError(
            f"{owner} names an unknown item: {listing(unknown)}. The items are {listing(items)}."
        )
