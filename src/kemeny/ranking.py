"""One weak order of named items."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from numbers import Real
from typing import Any, Self

import numpy as np

from kemeny.utils.arrays import Array, dense_ranks
from kemeny.utils.errors import KemenyError
from kemeny.utils.frames import as_list
from kemeny.utils.names import (
    is_missing,
    item_names,
    match_names,
    repeated,
    require_known,
    sorted_items,
)
from kemeny.utils.text import listing, printable

TIE_TYPES = (list, tuple, set, frozenset)


@dataclass(frozen=True, repr=False)
class Ranking:
    """A weak order. Iterating gives the groups of tied names, best first.

    Attributes
    ----------
    items
        The names, in the order of the input.
    ranks
        Each item's dense rank (1, 2, 2, 3), or None where it has no place.

    Examples
    --------
    >>> ranking = Ranking.from_order("B > A = D > C")
    >>> ranking.ranks
    (2, 1, 3, 2)
    >>> list(ranking)
    [['B'], ['A', 'D'], ['C']]
    """

    items: tuple[str, ...]
    ranks: tuple[int | None, ...]

    @classmethod
    def from_ranks(cls, ranks: Any, items: Iterable[object] | None = None) -> Self:
        """From a number for each item, least first. None or NaN leaves an item out.

        Parameters
        ----------
        ranks
            One number for each item. Equal numbers tie, and gaps only mean order.
        items
            The items' names; by default A, B, C and so on.

        Returns
        -------
        Ranking
            With dense ranks.

        Raises
        ------
        KemenyError
            If the ranks are not numbers, or not as many as the items.
        """
        try:
            values = np.asarray(ranks, dtype=float)
        except (TypeError, ValueError):
            raise KemenyError("Ranks must be numbers, one for each item.") from None
        names = item_names(items, values.size)
        if values.shape != (len(names),):
            raise KemenyError(f"There are {values.size} ranks for {len(names)} items.")
        ranked = np.flatnonzero(~np.isnan(values))
        return cls(names, spread(dense_ranks(values[ranked]), ranked, len(names)))

    @classmethod
    def from_order(cls, order: str | Iterable[Any], items: Iterable[object] | None = None) -> Self:
        """From text like ``"B > A = D"``, or names best first with a nested list for a tie.

        Parameters
        ----------
        order
            The text or the names. They match ``items`` in any letter case.
        items
            All the items; by default those of the order, sorted. The others get no place.

        Returns
        -------
        Ranking
            Of these items.

        Raises
        ------
        KemenyError
            If a name is repeated, or is not among the items.
        """
        names = None if items is None else item_names(items)
        groups = split_order(order, names or ()) if isinstance(order, str) else as_groups(order)
        groups = _as_spelled(groups, names or ())
        given = [name for group in groups for name in group]
        if twice := repeated(given):
            raise KemenyError(f"The ranking has {listing(twice)} more than once.")
        names = tuple(sorted(given)) if names is None else names
        require_known(given, names, "The ranking")
        rank = {name: level for level, group in enumerate(groups, 1) for name in group}
        return cls(names, tuple(rank.get(name) for name in names))

    @property
    def unplaced(self) -> list[str]:
        """The items that have no rank."""
        return [item for item, rank in zip(self.items, self.ranks, strict=True) if rank is None]

    @property
    def has_ties(self) -> bool:
        """Whether two items share a rank."""
        return len(self) + self.ranks.count(None) < len(self.items)

    def __len__(self) -> int:
        return max((rank or 0 for rank in self.ranks), default=0)

    def __iter__(self) -> Iterator[list[str]]:
        groups: list[list[str]] = [[] for _ in range(len(self))]
        for item, rank in zip(self.items, self.ranks, strict=True):
            if rank is not None:
                groups[rank - 1].append(item)
        return iter(groups)

    def __contains__(self, item: object) -> bool:
        """Whether an item has a place here. A list is looked for among the groups of tied names."""
        if isinstance(item, list):
            return item in list(self)
        return str(item) in self._placed

    @cached_property
    def _placed(self) -> frozenset[str]:
        return frozenset(self.items).difference(self.unplaced)

    def __getitem__(self, index: int | slice) -> Any:
        return list(self)[index]

    def __str__(self) -> str:
        return " > ".join(" = ".join(map(printable, group)) for group in self)

    def __repr__(self) -> str:
        return f"Ranking({str(self)!r})"


def as_ranking(given: Any, items: tuple[str, ...]) -> Ranking:
    """A ranking of these items from any form that users may pass.

    That is a Ranking, a result, text, names in order, a mapping from name to rank, or a rank
    vector.
    """
    if isinstance(getattr(given, "ranking", None), Ranking):
        given = given.ranking
    if isinstance(given, Ranking) and given.items == items:
        return Ranking.from_ranks(given.ranks, items)
    if isinstance(given, Ranking | str):
        return Ranking.from_order(given, items)
    if isinstance(given, Mapping) or hasattr(given, "keys"):
        names = match_names((str(name) for name, _ in given.items()), items)
        if twice := repeated(names):
            raise KemenyError(f"The ranking has {listing(twice)} more than once.")
        _refuse_scores(given, len(items))
        by_name = dict(zip(names, (rank for _, rank in given.items()), strict=True))
        require_known(by_name, items, "The ranking")
        return Ranking.from_ranks([by_name.get(item) for item in items], items)
    if not isinstance(given, Iterable):
        raise KemenyError(f"A ranking is text, a list of names or a list of ranks, not {given!r}.")
    entries = list(given)
    if not all(entry is None or isinstance(entry, Real) for entry in entries):
        return Ranking.from_order(entries, items)
    if not {str(entry) for entry in entries} <= set(items):
        _refuse_scores(given, len(items))
        return Ranking.from_ranks(entries, items)
    raise KemenyError(
        "These numbers could be ranks or the items' names. Give the names as strings, best "
        "first, or pass Ranking.from_ranks(ranks, profile.items)."
    )


def _refuse_scores(given: Any, size: int) -> None:
    """Refuse a series that holds scores: read as ranks, they would put the worst item first."""
    if not (hasattr(given, "rank") and hasattr(given, "to_numpy")):
        return
    try:
        values = np.asarray(given.to_numpy(), dtype=float)
    except (TypeError, ValueError):
        return
    values = values[~np.isnan(values)]
    most = 3 * size if values.min(initial=1) == 1 and 1 in values else size
    if len(odd := values[(values < 1) | (values > most) | (values * 2 % 1 != 0)]):
        downward = "ascending=False" if hasattr(given, "iloc") else "descending=True"
        raise KemenyError(
            f"A series is taken as ranks, and {odd[0]:g} is no rank among {size} items. For "
            f"scores, pass series.rank({downward}) if higher is better, or else series.rank()."
        )


def ranks_of(ranking: Ranking, items: Array) -> Array:
    """The dense ranks, among themselves, of the items at these indices. Each must have a place."""
    if missing := [ranking.items[item] for item in items if ranking.ranks[item] is None]:
        raise KemenyError(
            f"The ranking leaves out {listing(missing)}. Give each item a place; tie those "
            "that you cannot order."
        )
    return dense_ranks(np.array([ranking.ranks[item] for item in items], np.int64))


def spread(ranks: Array, places: Array, size: int) -> tuple[int | None, ...]:
    """A vector of this size with the ranks at the indices ``places``, and None elsewhere."""
    full: list[int | None] = [None] * size
    for place, rank in zip(places.tolist(), ranks.tolist(), strict=True):
        full[place] = rank
    return tuple(full)


def as_groups(order: Iterable[Any]) -> list[list[str]]:
    """Names best first, with nested collections for ties, as groups. None and NaN are skipped."""
    groups = (entry if isinstance(entry, TIE_TYPES) else [entry] for entry in order)
    named = ([str(name) for name in group if not is_missing(name)] for group in groups)
    return [group for group in named if group]


def read_orders(
    orders: Iterable[Any], known: Sequence[str]
) -> tuple[list[dict[str, int]], Sequence[Any]]:
    """For each order a mapping from name to level, and all the items that occur, sorted.

    An order that is text is split with the help of the ``known`` names.
    """
    rows = [
        order if type(order) is list else _as_list(order, row, known)
        for row, order in enumerate(orders, 1)
    ]
    if set(map(type, chain.from_iterable(rows))) <= {str}:
        # Lists with no ties and no gaps need no step in Python for each name.
        levels = [dict(zip(order, count(1))) for order in rows]
        items = sorted(set().union(*levels))
    else:
        groups = [as_groups(order) for order in rows]
        levels = [{n: at for at, tie in enumerate(one, 1) for n in tie} for one in groups]
        ties = (e if isinstance(e, TIE_TYPES) else [e] for e in chain.from_iterable(rows))
        by_name = {str(item): item for tie in ties for item in tie if not is_missing(item)}
        items = sorted_items(by_name.values())
        rows = [list(chain.from_iterable(one)) for one in groups]
    if sum(map(len, levels)) < sum(map(len, rows)):
        row = next(row for row, names in enumerate(rows) if repeated(names))
        raise KemenyError(f"Row {row + 1}: {listing(repeated(rows[row]))} is ranked twice.")
    return levels, items


def _as_list(order: Any, row: int, known: Sequence[str]) -> list[Any]:
    if isinstance(order, str):
        return split_order(order, known)
    if isinstance(order, set | frozenset | Mapping) or not isinstance(order, Iterable):
        raise KemenyError(f"Row {row} is not a list of names, best first.")
    return as_list(order)


def split_order(text: str, items: Sequence[str] = ()) -> list[list[str]]:
    """Split ``"B > A = D"`` into groups. Known names match in any case, and may hold > or =."""
    whole = sorted((name for name in items if re.search("[>=]", name)), key=len, reverse=True)
    name = "|".join([*map(re.escape, whole), "[^>=]*"])
    groups: list[list[str]] = [[]]
    for match in re.finditer(rf"\s*({name})\s*([>=]|\Z)", text, re.IGNORECASE):
        if not (word := match[1].strip()):
            raise KemenyError(f'A name is missing in {listing([text])}. Write it as "B > A = C".')
        groups[-1].append(word)
        if not match[2]:
            break
        if match[2] == ">":
            groups.append([])
    return _as_spelled(groups, items)


def _as_spelled(groups: list[list[str]], items: Sequence[str]) -> list[list[str]]:
    spelled = iter(match_names((name for group in groups for name in group), items))
    return [[next(spelled) for _ in group] for group in groups]
