"""Lists of names without a table: lines of ``A > B = C``, bracket lists, and JSON."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from kemeny.data.names import item_names, repeated
from kemeny.data.profile import Profile
from kemeny.formats.ballots import numbered_lines
from kemeny.formats.cells import name_key
from kemeny.formats.grid import Grid, cell_text
from kemeny.formats.hints import Hints
from kemeny.formats.judges import with_reading
from kemeny.formats.orders import Groups, ranks_from_orders, split_cell
from kemeny.support.errors import KemenyError
from kemeny.support.text import listing

_COUNTED = re.compile(r"(\d{1,15})\s*:\s*(.*)")
_NUMBERED = re.compile(r"\d+ ?[.)x×]?\s")
_BRACKETS = re.compile(r"(?:([^\[\]]*):)?\s*\[\s*((?:[\[{].*[\]}])?)\s*\],?")
_BUCKET = re.compile(r"[\[{]([^\[\]{}]*)[\]}]")


def _content(text: str) -> list[tuple[int, str]]:
    return [(at, line) for at, line in numbered_lines(text) if not line.startswith("#")]


def _profile(
    orders: list[Groups], places: Sequence[str], hints: Hints, how: str, **rows: Any
) -> Profile:
    if not orders:
        raise KemenyError("there are no orders.")
    codes = np.arange(len(orders))[:, None]
    ranks, items = ranks_from_orders(codes, orders, hints.repeats, places.__getitem__)
    return with_reading(Profile.from_ranks(ranks, items, **rows), how)


def is_order_lines(text: str) -> bool:
    """Whether the lines are orders with > or =, and not rows of a table that has such a column."""
    lines = [line for _, line in _content(text[:20_000])[:50]]
    ordered = [line for line in lines if re.search(r"[^\s,;] *[><=] *[^\s,;]", line)]
    tabular = re.search(r'[,;\t|"]', lines[0]) if lines and lines[0] not in ordered else None
    quoted = any(line.startswith('"') for line in ordered)
    plain = [line for line in lines if not re.search(r"[,;\t|><=]", line)]
    enough = len(ordered) + len(plain) >= 0.9 * len(lines) and len(ordered) >= min(2, len(lines))
    return bool(ordered) and enough and not tabular and not quoted


def read_order_lines(text: str, hints: Hints) -> Profile:
    """One ``A > B = C`` a line, after an optional ``3:`` count."""
    hints.require_no_table_options("a text of orders")
    lines, how = _content(text), "an order a line, best first"
    orders, counts = [], []
    for at, line in lines:
        match = _COUNTED.fullmatch(line)
        try:
            orders.append(split_cell(match[2] if match else line, ">"))
        except KemenyError as error:
            raise KemenyError(f"line {at}: {error}") from None
        counts.append(int(match[1]) if match else 1)
    # A lone phrase that no order names is a title or a remark, and not a ballot for it.
    ordered = [order for order in orders if sum(map(len, order)) > 1]
    known = {name_key(name) for order in ordered for group in order for name in group}
    firsts = [order[0][0] for order in ordered]
    if len(firsts) > 1 and all(re.match(r"[^:]+: ", name) for name in firsts):
        raise KemenyError(f"{listing(firsts[:1])}: only a count may stand before a colon.")
    later = (name for order in ordered for group in order[1:] for name in group)
    if (
        len(firsts) > 1
        and all(map(_NUMBERED.match, firsts))
        and not any(map(_NUMBERED.match, later))
    ):
        raise KemenyError(
            f'{listing(firsts[:1])} begins with a number. Write a count as "3: A > B", and '
            "take out the numbers of lines."
        )
    skipped = 0
    while skipped < len(lines) - 1 and not re.search(r"^\d+\s*:|[>=]", lines[skipped][1]):
        if name_key(lines[skipped][1]) in known:
            break
        skipped += 1
    how += f"; title {listing(line for _, line in lines[:skipped])} skipped" if skipped else ""
    places = [f"line {at}" for at, _ in lines[skipped:]]
    return _profile(orders[skipped:], places, hints, how, counts=counts[skipped:])


def is_bracket_lists(text: str) -> bool:
    lines = _content(text[:20_000])[:3]
    return any(re.match(r"([^\[\]\"]*:)?\s*\[\s*[\[{]", line) for _, line in lines)


def read_bracket_lists(text: str, hints: Hints) -> Profile:
    """One ``judge:[[a], [b, c]]`` a line."""
    hints.require_no_table_options("a file of bracket lists")
    lines, orders, labels = _content(text), [], []
    lines = lines[next(at for at, (_, line) in enumerate(lines) if "[" in line) :]
    for at, line in lines:
        match = _BRACKETS.fullmatch(line)
        if match is None or _BUCKET.sub("", match[2]).strip(", \t"):
            raise KemenyError(f"line {at}: expected a bracket list, like judge:[[a], [b, c]].")
        buckets = (bucket.split(",") for bucket in _BUCKET.findall(match[2]))
        groups = ([bare for name in names if (bare := name.strip(" \t'\""))] for names in buckets)
        orders.append([group for group in groups if group])
        labels.append((match[1] or f"line {at}").strip())
    places = [f"line {at}" for at, _ in lines]
    return _profile(orders, places, hints, "bracket lists, best first", labels=labels)


def parse_json(text: str) -> Any:
    """The JSON value of a text."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            raise ValueError(f"the key {listing(repeated([key for key, _ in pairs]))} is repeated")
        return mapping

    try:
        value = json.loads(text, object_pairs_hook=without_repeats)
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise KemenyError(f"this is not valid JSON: {error}.") from None
    return value


def read_json(data: Any, hints: Hints) -> Profile | Grid:
    """Orders in a list or under judges' names; records and rows of ranks become a grid."""
    labels = list(data) if isinstance(data, dict) else None
    rows = list(data.values()) if isinstance(data, dict) else data
    if not isinstance(rows, list) or not rows:
        raise KemenyError('expected a JSON list of orders, like [["A", "B"], ["B", "A"]].')
    if all(isinstance(row, dict) for row in rows):
        header = list({key: None for row in rows for key in row})
        columns = [np.fromiter((row.get(key) for row in rows), object) for key in header]
        named = [np.array(labels, object)] if labels else []
        return Grid.from_columns(
            [""] * len(named) + header or [""], named + columns or [np.zeros(0)], bool(named)
        )
    hints_for_ranks = hints.layout in ("ranks", "scores") or hints.best
    if all(isinstance(row, list) and all(_is_number(e) for e in row) for row in rows):
        if hints_for_ranks:
            width = max(map(len, rows))
            cells = ([cell_text(cell) for cell in row] for row in rows)
            return Grid.from_rows([item_names(None, width), *cells])
        if hints.layout is None and any(rows):
            raise KemenyError(
                "lists of numbers could be ranks or orders of numbered items. Pass --layout ranks "
                "or --layout orders."
            )
    hints.require_no_table_options("a JSON list of orders")
    places = [f"order {at}" for at in range(1, len(rows) + 1)]
    orders = [_json_order(row, place) for row, place in zip(rows, places, strict=True)]
    return _profile(orders, places, hints, "JSON orders, best first", labels=labels)


def _is_number(entry: Any) -> bool:
    return entry is None or isinstance(entry, int | float)


def _json_order(order: Any, place: str) -> Groups:
    if isinstance(order, str):
        return split_cell(order, ">")
    if isinstance(order, list):
        groups = [entry if isinstance(entry, list) else [entry] for entry in order]
        if not any(isinstance(name, list | dict) for group in groups for name in group):
            named = ([s for name in group if (s := cell_text(name).strip())] for group in groups)
            return [group for group in named if group]
    raise KemenyError(f'{place}: expected names, with a nested list for a tie: ["A", ["B", "C"]].')
