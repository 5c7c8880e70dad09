"""Lists of names, best first, as the rows of a profile."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from kemeny.data.ranking import TIE_TYPES, as_groups, split_order
from kemeny.support.errors import KemenyError


def as_order(order: Any, row: int, items: Sequence[str]) -> list[Any]:
    if isinstance(order, str):
        return split_order(order, items)
    if isinstance(order, set | frozenset | Mapping) or not isinstance(order, Iterable):
        raise KemenyError(f"Row {row} is not a list of names, best first.")
    return list(order)


def occurring_names(orders: list[list[Any]]) -> tuple[str, ...]:
    entries = [e if isinstance(e, TIE_TYPES) else [e] for order in orders for e in order]
    names = {name for group in as_groups(entries) for name in group}
    numbered = all(isinstance(name, Integral) for entry in entries for name in entry)
    return tuple(sorted(names, key=int) if numbered else sorted(names))
