"""Orders of names, wherever they were typed: in cells, on lines, or in JSON."""

import ast
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kemeny.io.cells import FILLER, MARKER, usual_spellings
from kemeny.io.hints import Hints, missing_markers
from kemeny.io.plan import Remedy, Unsettled
from kemeny.io.reading import Reading
from kemeny.profile import Profile
from kemeny.ranking import as_groups
from kemeny.utils.arrays import Array, blocks
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import name_key
from kemeny.utils.text import listing, unguard_formula

Groups = list[list[str]]

NUMBERED = re.compile(r"\s*(\d{1,5})[.):] +(.+)", re.DOTALL)


def split_cell(text: str, marks: str) -> Groups:
    """A cell's order, parted at any of ``marks`` and tied at "="."""
    if marks and (listed := _listed(text)) is not None:
        return listed
    if marks and text.startswith("[") and re.fullmatch(r"\[[^\[\]]*\]", text):
        text = text[1:-1]
    if ">" in marks and text.count("->") == text.count(">"):
        text = re.sub(r"(?<!-)-+>", ">", text)
    if "<" in text and ">" not in text and re.search(r"\w ?< ?\w", text):
        raise KemenyError(f'{listing([text])} has "<". Write orders best first, as "A > B = C".')
    if ">=" in text and ">" in marks:
        raise KemenyError(f'{listing([text])} has ">=". Write either ">" or "=".')
    parts = re.split(f"[{re.escape(marks)}]", text) if marks else [text]
    if len(parts) > 1 and NUMBERED.match(text):
        parts = _without_numbers(parts)
    # Among other names an "=" may be part of one, so there it ties only with spaces around it.
    tie = "(?<=.)=" if ">" in marks else " = "
    groups = ([name.strip() for name in re.split(tie, part.strip())] for part in parts)
    named = ([unguard_formula(name) for name in group if name] for group in groups)
    return [group for group in named if group]


def _without_numbers(parts: list[str]) -> list[str]:
    """The names in "1. tea", "2. milk", if the numbers only count them."""
    found = [NUMBERED.fullmatch(part) for part in parts if part.strip()]
    names = [match[2] for at, match in enumerate(found, 1) if match and int(match[1]) == at]
    return names if len(names) == len(found) else parts


def _listed(text: str) -> Groups | None:
    """The order in a cell like ``['A', ['B', 'C']]``, as pandas and JSON write a list."""
    if not re.fullmatch(r"\[+\s*['\"].*\]|\(['\"].*['\"],?\)|\[\[[\d\s,\[\]]*\]", text, re.DOTALL):
        return None
    try:
        return as_groups(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise KemenyError(f"{listing([text])} is not a list of names, like ['A', 'B'].") from None


def from_orders(
    orders: list[Groups],
    places: Sequence[str],
    hints: Hints,
    how: str,
    declared: Sequence[str] = (),
    **rows: Any,
) -> Reading:
    """The reading of one order for each judge, who stands at one of the ``places``."""
    if not orders:
        raise KemenyError("there are no orders.")
    if markers := {name_key(marker) for marker in missing_markers(hints)}:
        kept = (
            [[n for n in group if name_key(n) not in markers] for group in one] for one in orders
        )
        orders = [[group for group in order if group] for order in kept]
    codes = np.arange(len(orders))[:, None]
    ranks, items = ranks_from_orders(
        codes, orders, hints["repeats"], places.__getitem__, (), declared
    )
    return Reading(Profile.from_ranks(ranks, items, **rows), how, place=lambda at: places[at - 1])


def ranks_from_orders(
    codes: Array,
    orders: Sequence[Groups],
    repeats: str,
    place: Callable[[int], str],
    columns: Sequence[int] = (),
    declared: Sequence[str] = (),
) -> tuple[Array, list[str]]:
    """Ranks and item names, where each row's order is the ``orders`` of its codes, joined.

    Spellings that differ in case or spaces are one item. ``place`` names a row in a message.
    The ``declared`` names are items even if no order has them.
    """
    uses = np.bincount(codes.ravel(), minlength=len(orders)).tolist()
    entries = [
        (name, level, times)
        for groups, times in zip(orders, uses, strict=True)
        for level, group in enumerate(groups)
        for name in group
    ]
    spellings = usual_spellings(
        [*((name, times) for name, _, times in entries), *((name, 0) for name in declared)]
    )
    items = sorted(spellings.values())
    if not entries:
        raise KemenyError("no judge ranked anything.")
    require_size(len(codes), len(items))
    index = {name.casefold(): at for at, name in enumerate(items)}
    by_spelling = {name: index[name_key(name)] for name in {name for name, _, _ in entries}}
    item_of = np.array([by_spelling[name] for name, _, _ in entries])
    level_of = np.array([level for _, level, _ in entries])
    sizes = np.array([sum(map(len, groups)) for groups in orders])
    firsts, depths = sizes.cumsum() - sizes, np.array([len(groups) for groups in orders])

    ranks = np.full((len(codes), len(items)), np.nan, np.float32)
    for rows in blocks(len(codes), codes.shape[1] * max(1, int(sizes.max()))):
        cells = codes[rows].ravel()
        cell = np.repeat(np.arange(len(cells)), sizes[cells])
        entry = np.arange(len(cell)) + (firsts[cells] - sizes[cells].cumsum() + sizes[cells])[cell]
        above = (depths[codes[rows]].cumsum(axis=1) - depths[codes[rows]]).ravel()
        row, item = cell // codes.shape[1], item_of[entry]
        keys = row * len(items) + item
        first = np.unique(keys, return_index=True)[1]
        if len(first) < len(keys) and repeats != "first":
            again = np.setdiff1d(np.arange(len(keys)), first)[0]
            where = ""
            if len(columns) > 1:
                both = cell[keys == keys[again]][:2] % codes.shape[1]
                where = f" (columns {columns[both[0]] + 1} and {columns[both[1]] + 1})"
            remedies = _past_repeats(items, row, item, first, int(item[again]))
            cause = f"{listing([items[item[again]]])} is ranked twice{where}."
            raise Unsettled(f"{place(rows.start + int(row[again]))}: {cause}", *remedies)
        ranks[rows][row[first], item[first]] = (above[cell] + level_of[entry] + 1)[first]
    return ranks, items


def _past_repeats(
    items: list[str], row: Array, item: Array, first: Array, again: int
) -> list[Remedy]:
    """The ways to read entries of row and item, of which only the ``first`` are no repeats."""
    void = [one for one in items if any(p.fullmatch(name_key(one)) for p in (MARKER, FILLER))]
    if items[again] in void:
        return [Remedy(f"{listing(void)} {'mean' if void[1:] else 'means'} unranked", missing=void)]
    # A word that is repeated wherever it stands fills the places that were left empty.
    own = np.bincount(row[item == again])
    filler = (own > 1).sum() > max(1, (own > 0).sum() / 3)
    void.insert(0, items[again])
    # Voters slip, or repeat a favourite. If most entries are repeats, these are no orders.
    slips = 2 * len(first) > len(row) or len(row) < 20
    return [
        *[Remedy(f"{listing(void)} means unranked", missing=void)] * bool(filler),
        *[Remedy("its first place counts", repeats="first")] * slips,
    ]
