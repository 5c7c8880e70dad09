"""Whether the cells of a column hold whole orders, and what parts their names."""

import re
from collections import Counter
from itertools import combinations

from kemeny.io.detect.evidence import Strength
from kemeny.io.table import Table
from kemeny.utils.names import name_key

_BETWEEN_SIDES = re.compile(r"vs\.?|v\.|versus|beats?|def(\.|eated)?|lost|over|at|and|[-@&]")


def separator(table: Table, column: int) -> str:
    """What parts the names in a column that is known to hold orders."""
    cells = table.words(column)
    counts = {mark: sum(cell.count(mark) for cell in cells) for mark in ">;,|\n"}
    for marks in (">;", ",|", "\n"):
        if counts[mark := max(marks, key=counts.__getitem__)]:
            return mark
    return " " if _disagree(_lists(cells, " ")) and not any("=" in cell for cell in cells) else ">"


def strength(table: Table, column: int) -> Strength | None:
    """How much speaks for orders: lists that keep naming the same things, in differing order."""
    cells = table.words(column)
    mark = separator(table, column)
    lists = _lists([cell[1:-1] if cell.startswith(("('", '("')) else cell for cell in cells], mark)
    uses = Counter(name for names in lists for name in names)
    total = uses.total()
    recurring = len(uses) <= 0.7 * total or (len(lists) == 1 and total > 1)
    if not recurring or 3 * len(lists) < len(cells) or total < 2 * len(lists):
        return None
    if any(name.count("(") != name.count(")") for name in uses) and not _disagree(lists):
        return None
    if mark == " ":
        # Sentences share words too, but rankings are made of nothing else.
        whole = all(len(set(names)) == len(names) for names in lists) and min(uses.values()) > 1
        other = any(name.isdigit() or _BETWEEN_SIDES.fullmatch(name) for name in uses)
        return Strength.LIKELY if whole and total >= 2.5 * len(lists) and not other else None
    if mark == ">" or cells[0].startswith("["):
        return Strength.EVIDENT
    if _disagree(lists):
        return Strength.EVIDENT if mark == ";" else Strength.LIKELY
    # The ticked boxes of a question always come in the order of the form.
    same = len({frozenset(names) for names in lists}) == 1
    asked = re.search("rank|order|prefer", table.names[column].lower())
    return Strength.LIKELY if same or asked or len(lists) < 3 else Strength.POSSIBLE


def _lists(cells: list[str], mark: str) -> list[list[str]]:
    split = (re.split(f"[{mark}=]", cell) for cell in cells if mark in cell)
    bare = ([re.sub(r"^\s*\d+[.):] ", "", name).strip(" []'\"") for name in one] for one in split)
    return [[key for name in names if (key := name_key(name))] for names in bare]


def _disagree(lists: list[list[str]]) -> bool:
    """Whether two lists have some pair of names the other way round."""
    pairs = {pair for names in lists[:200] for pair in combinations(dict.fromkeys(names[:12]), 2)}
    return any((second, first) in pairs for first, second in pairs)


def may_be_ranks(table: Table, column: int) -> bool:
    """Whether every cell is like ``[2, 1, 3]``, which is also how programs write ranks."""
    cells = table.words(column)
    if not all(re.fullmatch(r"\[\d{1,5}(, ?\d{1,5})+\]", cell) for cell in cells):
        return False
    lists = [list(map(int, cell[1:-1].split(","))) for cell in cells]
    return len(set(map(len, lists))) == 1 and all(max(one) <= len(one) for one in lists)
