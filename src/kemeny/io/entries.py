"""From names and orders, wherever they were typed, to the entries of a profile."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kemeny.io.cells import FILLER, MARKER, usual_spellings
from kemeny.io.hints import Ambiguity, Hint, unranked
from kemeny.io.reading import Reading
from kemeny.io.table import Column, DataTable
from kemeny.options import Keywords
from kemeny.profile import Profile
from kemeny.ranking import as_groups
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key, repeated
from kemeny.utils.text import listing, unguard_formula

Names = list[str]
Name = TypeVar("Name", bound=Hashable)
Groups = list[Names]
NUMBERED = re.compile(r"\s*(\d{1,5})[.):] +(.+)", re.DOTALL)
_LISTED = re.compile(r"\[+\s*['\"].*\]|\(['\"].*['\"],?\)|\[\[[\d\s,\[\]]*\]", re.DOTALL)


class Ballot(NamedTuple):
    """A line's number, its order as tie groups best first, its count or weight, and its judge."""

    line: int
    order: Groups
    amount: float = 1
    label: str = ""


def split_order(text: str, marks: str) -> Groups:
    """Parse an order into tie groups. Any character of ``marks`` separates, and "=" ties."""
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


def numbered(names: Iterable[Name]) -> tuple[Array, list[Name]]:
    """Each name's number in order of appearance, and the distinct names."""
    numbers: dict[Name, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], int), list(numbers)


def problems(table: DataTable, per: Column) -> tuple[Array, list[str]]:
    """Each row's problem by its number, and the problems' names, where each row is an item."""
    for row in np.flatnonzero(table.codes[:, per] == 0)[:1]:
        raise KemenyError(f"row {table.rows[row]}, {per} is empty. Fill it in on every row.")
    return numbered(table.text(per))


def numbered_names(names: list[str], uses: Iterable[int] | None) -> tuple[Array, list[str]]:
    """Each name's index among the sorted distinct items, and those items.

    Given ``uses``, each name's frequency, spellings of one name merge into the most frequent.
    """
    spelling = dict(zip(names, names, strict=True))
    if uses is not None and not "".join(spelling).isdecimal():
        total: Counter[str] = Counter()
        for name, times in zip(names, uses, strict=True):
            total[name] += times
        usual = usual_spellings(total.items())
        spelling = {name: usual[name_key(name)] for name in total}
    index = {item: at for at, item in enumerate(sorted(set(spelling.values())))}
    return np.array([index[spelling[name]] for name in names], np.int32), list(index)


def named_cells(table: DataTable, columns: Sequence[Column]) -> tuple[Array, list[str]]:
    """These columns' cells as indices into their sorted names, and the names. None may be empty."""
    for row, at in np.argwhere((cells := table.codes[:, columns]) == 0)[:1]:
        raise KemenyError(f"row {table.rows[row]}, {columns[at]}: the name is missing.")
    return named_codes(table, cells)


def named_codes(table: DataTable, cells: Array) -> tuple[Array, list[str]]:
    """Filled cells of a table as indices into their sorted distinct names, and those names."""
    codes = np.flatnonzero(uses := np.bincount(cells.ravel()))
    texts = list(map(unguard_formula, table.vocabulary.array[codes]))
    uses[codes], names = numbered_names(texts, uses[codes].tolist())
    return uses[cells], names


def distinct_names(names: Sequence[str], duplicates: str = "number") -> list[str]:
    """Make names unique: number repeats as ``name (2)``, or refuse them, as ``duplicates`` says."""
    if (twice := repeated(names)) and duplicates != "number":
        different = Hint("they are different items", duplicates="number")
        raise Ambiguity(f"duplicate item name {listing(twice)}.", different)
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        taken.add(result[-1])
    return result


def from_ballots(ballots: Iterable[Ballot], options: Keywords, how: str, **about: Any) -> Reading:
    """A reading of ballots in the format ``how``, without the names in ``options["missing"]``.

    Amounts are counts, or weights if any is fractional. ``unit`` replaces "line" in messages, and
    the rest of ``about`` goes to `from_orders`.
    """
    if not (ballots := list(ballots)):
        raise KemenyError("there are no orders.")
    lines, orders, amounts, labels = map(list, zip(*ballots, strict=True))
    if void := set(map(name_key, options["missing"])):
        orders = [[[n for n in tie if name_key(n) not in void] for tie in one] for one in orders]
    place = (about.pop("unit", "line") + " {}").format
    about["weights" if any(amount % 1 for amount in amounts) else "counts"] = amounts
    codes, about["labels"] = np.arange(len(orders))[:, None], labels if any(labels) else None
    profile = from_orders(codes, orders, options, lambda row, *_: place(lines[row]), **about)
    return Reading(profile, f"{how}, best first", place=lambda origin: place(lines[origin - 1]))


def from_orders(
    codes: Array, orders: list[Groups], options: Keywords, place: Callable[..., str], **about: Any
) -> Profile:
    """Build a profile from judges × cells of ``codes``, each an index into ``orders``.

    A judge's ranking is its cells' orders, joined. ``place(row, cell, cell)`` locates a repeat.
    ``declared`` names are items even if no order has them. If names are ``exact``, case matters
    and the declared ones keep their order.
    """
    declared, exact = about.pop("declared", []), about.pop("exact", False)
    groups = list(chain.from_iterable(orders))
    depths, ties = (np.fromiter(map(len, one), np.int32, len(one)) for one in (orders, groups))
    owner = np.repeat(np.repeat(np.arange(len(orders)), depths), ties)
    uses = np.bincount(codes.ravel(), minlength=len(orders))[owner].tolist() + [0] * len(declared)
    item_of, items = numbered_names([*chain(*groups), *declared], None if exact else uses)
    if exact and declared:
        item_of, items = item_of[len(owner) :].argsort()[item_of], declared
    # Spell out each cell's names. A cell's levels come after those of the cells before it.
    counts = (sizes := np.bincount(owner, minlength=len(orders)))[codes.ravel()]
    cell = np.repeat(np.arange(codes.size), counts)
    entry = np.arange(len(cell)) + (sizes.cumsum()[codes.ravel()] - counts.cumsum())[cell]
    (rows, slots), cells = np.divmod(cell, codes.shape[1]), item_of[entry]
    levels = slots * len(groups) + np.repeat(np.arange(len(groups)), ties)[entry]

    def both(at: int) -> str:
        return place(rows[at], *slots[(rows == rows[at]) & (cells == cells[at])][:2])

    kept = first_mentions(rows, cells, items, options, both)
    return Profile._from_entries(rows[kept], cells[kept], levels[kept], items, len(codes), **about)


def first_mentions(
    rows: Array, cells: Array, items: list[str], options: Keywords, place: Callable[[int], str]
) -> Array:
    """A mask of the entries that are not repeats of an item by one judge; or refuse repeats.

    Entry k is judge ``rows[k]`` naming item ``cells[k]``, and ``place(k)`` locates it in the file.
    """
    keys = rows * np.int64(len(items)) + cells
    first = np.full(len(keys), np.diff(np.sort(keys)).all())
    if not first.all():
        first[np.unique(keys, return_index=True)[1]] = True
    if first.all() or options["repeats"] == "first":
        return first
    again = int(first.argmin())
    name, own = items[cells[again]], np.bincount(rows[cells == cells[again]])
    void = [one for one in items if MARKER.fullmatch(one.lower()) or FILLER.fullmatch(one.lower())]
    # A word that is repeated wherever it stands fills the places that were left empty.
    filler = name in void or (own > 1).sum() > max(1, (own > 0).sum() / 3)
    # Voters slip, or repeat a favourite. If most entries are repeats, these are no orders.
    slip = name not in void and (first.mean() > 0.5 or len(rows) < 20)
    raise Ambiguity(
        f"{place(again)}: {listing([name])} is ranked twice.",
        unranked(list(dict.fromkeys([name, *void]))) if filler else None,
        Hint("its first place counts", repeats="first") if slip else None,
    )


def from_games(sides: Array, results: Array, items: Names, rows: Array, **about: Any) -> Profile:
    """Build a profile with a judge for each game, from games × 2 of item indices in ``sides``.

    A result is 1 if the first side won, -1 if it lost, 0 for a draw. ``rows`` are line numbers.
    """
    games, values = np.arange(len(sides)).repeat(2), np.column_stack([-results, results]).ravel()
    profile = Profile._from_entries(games, sides.ravel(), values, items, len(sides), **about)
    return replace(profile, origins=rows, kind="matches")
