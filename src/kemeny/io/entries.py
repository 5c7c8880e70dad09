"""From names and orders, wherever they were typed, to the entries of a profile."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from kemeny.io.cells import FILLER, MARKER, usual_spellings
from kemeny.io.hints import AmbiguousInput, Suggestion, unranked
from kemeny.io.reading import Reading
from kemeny.options import Keywords
from kemeny.profile import Profile
from kemeny.ranking import as_groups
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key, repeated
from kemeny.utils.text import listing, unguard_formula

Groups = list[list[str]]
NUMBERED = re.compile(r"\s*(\d{1,5})[.):] +(.+)", re.DOTALL)
_LISTED = re.compile(r"\[+\s*['\"].*\]|\(['\"].*['\"],?\)|\[\[[\d\s,\[\]]*\]", re.DOTALL)


class Ballot(NamedTuple):
    """One judge's order, best first, and the number of its line."""

    line: int
    order: Groups
    amount: float = 1
    label: str = ""


def split_order(text: str, marks: str) -> Groups:
    """The order in a text, split at any of ``marks`` and tied at "="."""
    if marks and _LISTED.fullmatch(text):
        try:
            return as_groups(ast.literal_eval(text))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise KemenyError(f"{listing([text])} is not a list like ['A', 'B'].") from None
    if marks and re.fullmatch(r"\[[^\[\]]*\]", text):
        text = text[1:-1]
    if ">" in marks and text.count("->") == text.count(">"):
        text = re.sub(r"(?<!-)-+>", ">", text)
    if (">=" in text and ">" in marks) or (">" not in text and re.search(r"\w ?< ?\w", text)):
        raise KemenyError(f'{listing([text])} is unclear. Write orders best first, as "A > B = C".')
    parts = [p for p in re.split(f"[{re.escape(marks)}]", text) if p.strip()] if marks else [text]
    if len(parts) > 1 and NUMBERED.match(text):
        found = enumerate(map(NUMBERED.fullmatch, parts), 1)
        names = [match[2] for at, match in found if match and int(match[1]) == at]
        parts = names if len(names) == len(parts) else parts
    # Among other names an "=" may be part of one, so there it ties only with spaces around it.
    tie = "(?<=.)=" if ">" in marks else " = "
    groups = ([name.strip() for name in re.split(tie, part.strip())] for part in parts)
    named = ([unguard_formula(name) for name in group if name] for group in groups)
    return [group for group in named if group]


def numbered_names(
    names: Sequence[str], uses: Iterable[int], exact: bool = False
) -> tuple[Array, list[str]]:
    """Each name's index among the sorted distinct names, which ignore case and spaces."""
    if exact or "".join(names).isdecimal():
        spelling = {name: name for name in names}
    else:
        total: Counter[str] = Counter()
        for name, times in zip(names, uses, strict=True):
            total[name] += times
        usual = usual_spellings(total.items())
        spelling = {name: usual[name_key(name)] for name in total}
    items = sorted(set(spelling.values()))
    index = dict(zip(items, range(len(items)), strict=True))
    return np.array([index[spelling[name]] for name in names], np.int32), items


def distinct_names(names: Sequence[str], duplicates: str = "number") -> list[str]:
    """The names, if they differ, or else with later ones as ``name (2)`` if that is asked for."""
    if (twice := repeated(names)) and duplicates != "number":
        different = Suggestion("they are different items", duplicates="number")
        raise AmbiguousInput(f"duplicate item name {listing(twice)}.", different)
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        taken.add(result[-1])
    return result


def from_ballots(
    ballots: Iterable[Ballot], options: Keywords, how: str, unit: str = "line", **keywords: Any
) -> Reading:
    """The reading of one order for each judge. The keywords are those of `from_orders`."""
    if not (ballots := list(ballots)):
        raise KemenyError("there are no orders.")
    lines, orders, amounts, labels = map(list, zip(*ballots, strict=True))
    if void := set(map(name_key, options["missing"])):
        kept = ([[n for n in group if name_key(n) not in void] for group in one] for one in orders)
        orders = [list(filter(None, order)) for order in kept]

    def place(origin: int) -> str:
        return f"{unit} {lines[origin - 1]}"

    keywords["weights" if any(amount % 1 for amount in amounts) else "counts"] = amounts
    if any(labels):
        keywords["labels"] = [label or place(at) for at, label in enumerate(labels, 1)]
    profile = from_orders(np.arange(len(orders))[:, None], orders, options, place, **keywords)
    return Reading(profile, f"{how}, best first", place=place)


def from_orders(
    codes: Array,
    orders: Sequence[Groups],
    options: Keywords,
    place: Callable[[int], str],
    *,
    slot_columns: Sequence[int] = (),
    declared: Sequence[str] = (),
    exact: bool = False,
    **about: Any,
) -> Profile:
    """The profile in which each row's order is the ``orders`` of its codes, one after another.

    ``place`` says where a row, counted from 1, stands, and ``slot_columns`` where its codes do.
    The ``declared`` names are items even if no order has them. If names are ``exact``, case
    matters and the declared ones keep their order.
    """
    groups = list(chain.from_iterable(orders))
    names = [*chain.from_iterable(groups), *declared]
    depths, ties = (np.fromiter(map(len, one), np.int32, len(one)) for one in (orders, groups))
    owner = np.repeat(np.repeat(np.arange(len(orders)), depths), ties)
    uses = np.bincount(codes.ravel(), minlength=len(orders))[owner].tolist()
    item_of, items = numbered_names(names, uses + [0] * len(declared), exact)
    if exact and declared:
        item_of, items = item_of[len(owner) :].argsort()[item_of], list(declared)
    # Spell out each cell's names. A cell's levels come after those of the cells before it.
    sizes = np.bincount(owner, minlength=len(orders))
    counts = sizes[codes.ravel()]
    cell = np.repeat(np.arange(codes.size), counts)
    entry = np.arange(len(cell)) + (sizes.cumsum()[codes.ravel()] - counts.cumsum())[cell]
    rows, slots = np.divmod(cell, codes.shape[1])
    levels = slots * len(groups) + np.repeat(np.arange(len(groups)), ties)[entry]

    def both(again: int) -> str:
        twice = slots[(rows == rows[again]) & (item_of[entry] == item_of[entry[again]])][:2]
        within = " and ".join(str(slot_columns[slot] + 1) for slot in twice if slot_columns[1:])
        return place(rows[again] + 1) + (within and f", columns {within}")

    kept = first_mentions(rows, item_of[entry], items, options, both)
    return Profile._from_entries(
        rows[kept], item_of[entry[kept]], levels[kept], items, len(codes), **about
    )


def first_mentions(
    rows: Array, cells: Array, items: list[str], options: Keywords, place: Callable[[int], str]
) -> Array | slice:
    """The entries that repeat no earlier one of their row, if there are none or that is asked for.

    ``place`` says where an entry stands.
    """
    keys = rows * np.int64(len(items)) + cells
    if np.diff(np.sort(keys)).all():
        return slice(None)
    first = np.zeros(len(keys), bool)
    first[np.unique(keys, return_index=True)[1]] = True
    if options["repeats"] == "first":
        return first
    again = int(first.argmin())
    name, own = items[cells[again]], np.bincount(rows[cells == cells[again]])
    void = [one for one in items if MARKER.fullmatch(one.lower()) or FILLER.fullmatch(one.lower())]
    # A word that is repeated wherever it stands fills the places that were left empty.
    filler = name in void or (own > 1).sum() > max(1, (own > 0).sum() / 3)
    # Voters slip, or repeat a favourite. If most entries are repeats, these are no orders.
    slip = name not in void and (first.mean() > 0.5 or len(rows) < 20)
    raise AmbiguousInput(
        f"{place(again)}: {listing([name])} is ranked twice.",
        unranked(list(dict.fromkeys([name, *void]))) if filler else None,
        Suggestion("its first place counts", repeats="first") if slip else None,
    )


def from_games(sides: Array, results: Array, items: list[str], **about: Any) -> Profile:
    """A judge for each game, whose result is 1 if its first side won, -1 if not, 0 for a draw."""
    rows, values = np.arange(len(sides)).repeat(2), np.column_stack([-results, results]).ravel()
    return Profile._from_entries(rows, sides.ravel(), values, items, len(sides), **about)
