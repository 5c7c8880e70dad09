"""Lists of names: one ``judge:[[a], [b, c]]`` a line, numbered, after their length, or in JSON."""

import re
from dataclasses import replace
from typing import Any

from kemeny.io.grid import cell_text
from kemeny.io.hints import Hints, require_no_table_options
from kemeny.io.readers.names import NUMBERED, Groups, from_orders, split_cell
from kemeny.io.reading import Reading
from kemeny.io.sources import content_lines, numbered_lines
from kemeny.utils.errors import KemenyError

_BRACKETS = re.compile(r"(?:([^\[\]]*):)?\s*\[\s*((?:[\[{].*[\]}])?)\s*\],?")
_BUCKET = re.compile(r"[\[{]([^\[\]{}]*)[\]}]")


def read_bracket_lists(text: str, hints: Hints) -> Reading:
    """One ``judge:[[a], [b, c]]`` a line."""
    require_no_table_options(hints, "a file of bracket lists")
    lines, orders, labels = content_lines(text), [], []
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
    return from_orders(orders, places, hints, "bracket lists, best first", labels=labels)


def are_numbered_lists(text: str) -> bool:
    """Whether most lines are like "2. milk", and the numbers start again."""
    found = [NUMBERED.fullmatch(line) for _, line in numbered_lines(text)]
    # "2: a > b" is a count and an order.
    places = [int(one[1]) for one in found if one and not re.match(r"\d+:|.*[>\t]", one[0])]
    return 2 * len(places) > len(found) and places[:2] == [1, 2] and places.count(1) > 1


def read_numbered_lists(text: str, hints: Hints) -> Reading:
    """Lists that count from 1, each under its judge's name if it has one. Equal numbers tie."""
    require_no_table_options(hints, "a text of numbered lists")
    orders: list[Groups] = []
    places, labels, title, last = [], [], "", 0
    for at, line in numbered_lines(text):
        if not (match := NUMBERED.fullmatch(line)):
            title = line.strip("#*: ")
            continue
        place, name = int(match[1]), match[2].strip()
        if place == 1 and (last != 1 or title):
            orders.append([])
            places.append(f"line {at}")
            labels.append(title or places[-1])
        elif title or not orders or place < last:
            raise KemenyError(f"line {at}: expected the next place of a list, or else 1.")
        if place == last and orders[-1]:
            orders[-1][-1].append(name)
        else:
            orders[-1].append([name])
        title, last = "", place
    return from_orders(orders, places, hints, "numbered lists, best first", labels=labels)


def are_sushi_orders(first: list[str]) -> bool:
    """Whether lines are "m 1", and then orders that each start with 0 and their length."""
    rows = [line.split() for line in first]
    headed = len(rows) > 1 and bool(re.fullmatch(r"\d+\s+1", first[0]))
    return headed and all(cells[:2] == ["0", str(len(cells) - 2)] for cells in rows[1:3])


def read_sushi_orders(text: str, hints: Hints) -> Reading:
    """Under a line with the number of items: 0, a length, and so many items, best first."""
    require_no_table_options(hints, "a file of orders in the SUSHI data's format")
    lines, orders = content_lines(text)[1:], []
    for at, line in lines:
        cells = line.split()
        if cells[:2] != ["0", str(len(cells) - 2)]:
            raise KemenyError(f"line {at}: expected 0, the order's length, and so many items.")
        orders.append([[name] for name in cells[2:]])
    places = [f"line {at}" for at, _ in lines]
    return from_orders(orders, places, hints, "orders of numbered items, best first")


def read_json_orders(rows: list[Any], labels: list[str] | None, hints: Hints) -> Reading:
    """Orders in a list, or under the judges' names."""
    require_no_table_options(hints, "a JSON list of orders")
    places = [f"order {at}" for at in range(1, len(rows) + 1)]
    orders = [_json_order(row, place) for row, place in zip(rows, places, strict=True)]
    reading = from_orders(orders, places, hints, "JSON orders, best first", labels=labels)
    return replace(reading, declared=all(isinstance(row, list) for row in rows))


def _json_order(order: Any, place: str) -> Groups:
    if isinstance(order, str):
        return split_cell(order, ">")
    if isinstance(order, list):
        groups = [entry if isinstance(entry, list) else [entry] for entry in order]
        if not any(isinstance(name, list | dict) for group in groups for name in group):
            named = ([s for name in group if (s := cell_text(name).strip())] for group in groups)
            return [group for group in named if group]
    raise KemenyError(f'{place}: expected names, with a nested list for a tie: ["A", ["B", "C"]].')
