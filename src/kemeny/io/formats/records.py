"""JSON: orders, lists of [item, score], or records, which are a table."""

import json
import re
from collections import Counter, deque
from dataclasses import replace
from itertools import count, groupby, repeat
from operator import itemgetter
from typing import Any

import numpy as np

from kemeny.io import headings
from kemeny.io.entries import Ballot, Groups, from_ballots, split_order
from kemeny.io.grid import Grid, cell_text
from kemeny.io.hints import HIGH, LOW, Ambiguity, Hint
from kemeny.io.reading import Reading
from kemeny.io.sources import numbered_lines
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.limits import require_size
from kemeny.utils.names import item_names, repeated
from kemeny.utils.text import listing

JSON_LINES = re.compile(r'\s*\{\s*".*\}[ \t]*\r?\n\s*\{')
# A JSON value, after the keys and the fields of the objects that hold it.
Node = tuple[dict[str, Any], Any]
_SIDE = re.compile(r"(home|away|white|black|left|right|winner|loser)( \w+)?|(team|player) \w")
_DEEPEST, _MOST_FIELDS, _MOST_TABLES = 5, 12, 6
_BODY = ("ballots", "votes", "rankings", "orders", "preferences", "results", "scores", "runs")


def is_json(text: str) -> bool:
    """Whether a text starts as JSON does, and is not a bracket list on each line."""
    start = re.match(r'\s*(\{\s*"|\[\s*(\[\s*)*["{]|\[[\s\d.,\[\]nul]*\]\s*$)', text)
    return bool(start) and not re.search(r"\]\s*[\r\n]\s*\[", text[:10_000])


def parse_json(text: str) -> Any:
    """The JSON value of a text."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            raise ValueError(f"the key {listing(repeated([key for key, _ in pairs]))} is repeated")
        return mapping

    try:
        value = json.loads(text, object_pairs_hook=without_repeats)
        json.dumps(value, ensure_ascii=False).encode()  # No half of a surrogate pair may pass.
    except (ValueError, RecursionError) as error:
        raise KemenyError(f"this is not valid JSON: {error}.") from None
    return value


def json_value(text: str, options: Keywords) -> Grid | Reading:
    """A file of one JSON value, or the table at the path that ``sheet`` gives: "queries/*/hits"."""
    if (path := options["sheet"]) is None:
        return from_value(parse_json(text), options)
    nodes = _listed([({}, parse_json(text))])
    for step in str(path).strip("/").split("/"):
        nodes = _below(nodes, step)
    if not nodes:
        raise KemenyError(f"the JSON has nothing at {listing([path])}.")
    rows = (
        one if isinstance(one, dict) else {"item" if isinstance(one, str) else "value": one}
        for _, one in nodes
    )
    return _records([above | row for (above, _), row in zip(nodes, rows, strict=True)], [])


def guesses(text: str) -> list[Hint]:
    """Hints that select, by their paths, the largest tables nested in a JSON text."""
    cells: dict[str, int] = {}
    try:
        pending = deque([(_listed([({}, parse_json(text))]), list[str]())])
    except KemenyError:
        return []
    while pending and len(cells) < 100:
        nodes, path = pending.popleft()
        objects = [one for _, one in nodes if isinstance(one, dict)]
        # A list of plain numbers, such as a score, is no column of a table.
        named = path[-1:] == ["*"] or _all([one for _, one in nodes[:100]], str)
        if path and len(nodes) > 2 and (objects or (len(nodes[0][0]) > 1 and named)):
            cells["/".join(path)] = len(nodes) * min(3, len(objects[0]) if objects else 1)
        nested = Counter(key for one in objects[:100] for key in one if _is_nested(one[key]))
        steps = [key for key, uses in nested.items() if uses > 1 or len(nested) <= _MOST_FIELDS]
        values = list(objects[0].values()) if objects else []
        if len(values) > 1 and len(set(map(type, values)) - {int}) == 1:
            steps.insert(0, "*")
        if len(path) < _DEEPEST:
            pending += ((_below(nodes, step), [*path, step]) for step in steps[:_MOST_FIELDS])
    largest = sorted(cells, key=lambda path: -cells[path])[:_MOST_TABLES]
    return [Hint("that is the table", -0.1, sheet=path) for path in largest]


def _below(nodes: list[Node], step: str) -> list[Node]:
    """Take one step down a JSON path: into this field of each object, or for "*" into all."""
    found: list[Node] = []
    for above, one in (node for node in nodes if isinstance(node[1], dict)):
        if step == "*":
            heading = f"key {1 + sum(name.startswith('key ') for name in above)}"
            found += ((above | {heading: key}, value) for key, value in one.items())
        elif step in one:
            plain = (key for key in one if not _is_nested(one[key]))
            beside = {f"outer {key}" if key in above else key: one[key] for key in plain}
            found.append((above | beside, one[step]))
    return _listed(found)


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list)


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and _all(value, dict)


def _listed(nodes: list[Node]) -> list[Node]:
    """Replace each node that is a list by a node for each of its entries."""
    return [
        (above, one)
        for above, value in nodes
        for one in (value if isinstance(value, list) else [value])
    ]


def json_lines(text: str, options: Keywords) -> Grid | Reading:
    """A file with a JSON value on each line."""
    return from_value([parse_json(line) for _, line in numbered_lines(text)], options)


def from_value(data: Any, options: Keywords) -> Grid | Reading:
    """Read parsed JSON, a list of rows or an object of named rows, as a table or as orders."""
    while isinstance(data, dict):
        nested = {key: one for key, one in data.items() if one and _is_nested(one)}
        tables = {key for key, one in nested.items() if _is_table(one)}
        bodies = [one for key, one in nested.items() if key in tables or key.lower() in _BODY]
        if len(nested) < len(data) and any(isinstance(value, dict) for value in nested.values()):
            bodies = bodies or list(nested.values())
        if len(bodies) != 1:
            break
        data = bodies[0]
    labels = list(data) if isinstance(data, dict) else []
    rows = list(data.values()) if isinstance(data, dict) else data
    if not isinstance(rows, list) or not rows:
        raise KemenyError('expected a JSON list of orders, like [["A", "B"], ["B", "A"]].')
    if labels and _all(rows, list) and all(_all(row, dict) for row in rows):
        rows, labels = [{"list": k} | one for k, row in data.items() for one in row], []
    if labels and _are_listed_columns(data):
        rows, labels = [dict(zip(labels, row, strict=True)) for row in zip(*rows, strict=True)], []
    if labels and _are_columns(rows):
        index = [] if "0" in rows[0] else list(rows[0])
        rows, labels = [{key: data[key][at] for key in labels} for at in rows[0]], index
    if _all(rows, dict):
        return _records(rows, labels)
    entries = [entry for row in rows for entry in row] if _all(rows, list | tuple) else []
    if entries and _all(entries, int | float | None):
        if options["layout"] in ("ranks", "scores") or options["best"]:
            header = item_names(None, max(map(len, rows)))
            return Grid.from_rows([header, *(list(map(cell_text, row)) for row in rows)])
        if options["layout"] is None:
            raise Ambiguity(
                "lists of numbers could be ranks or orders of numbered items.",
                Hint("they are ranks", layout="ranks"),
                Hint("they are the items' numbers, best first", layout="orders"),
            )
    if scored := are_scored(entries):
        orders = _by_score(rows, options["best"])
    else:
        orders = [_order(row, at) for at, row in enumerate(rows, 1)]
    ballots = map(Ballot, count(1), orders, repeat(1), labels or repeat(""))
    how = "lists of items and scores" if scored else "JSON orders"
    reading = from_ballots(ballots, options, how, unit="order", exact=scored)
    reading = reading.changed(kind="ballots" if scored else "rankings")
    # Lists that share no name are not judges of one problem. They may answer different queries.
    shared = reading.profile.ranked_by.mean() > 1.1
    return replace(reading, declared=shared and _all(rows, list), takes="best" if scored else "")


def _all(values: list[Any], kind: Any) -> bool:
    return all(isinstance(value, kind) for value in values)


def _are_columns(objects: list[Any]) -> bool:
    """Whether each object is a column of names or of numbers, as pandas writes a frame."""
    if not _all(objects, dict) or any(one.keys() != objects[0].keys() for one in objects):
        return False
    columns = [list(one.values()) for one in objects]
    numeric = sum(_all(column, int | float | None) for column in columns)
    numbered = list(objects[0]) == list(map(str, range(len(columns[0]))))
    worded = sum(_all(column, str | None) for column in columns)
    return numeric < len(columns) and (numbered or bool(numeric and worded))


def _are_listed_columns(data: dict[str, Any]) -> bool:
    """Whether lists of one length are a table's columns, by their types or by their keys."""
    columns = list(data.values())
    if not _all(columns, list) or len(set(map(len, columns))) > 1 or not columns[0]:
        return False
    numeric = sum(_all(column, int | float | None) for column in columns)
    sides = any(headings.says(key, "losing side", "outcome", "rank", "score") for key in data)
    placed = sum(headings.position(key) is not None and not key.isdecimal() for key in data) > 1
    return 0 < numeric < len(columns) or sides or placed


def are_scored(entries: list[Any]) -> bool:
    """Whether each entry is a name and its score, and not two items that are tied."""
    if not entries or not all(isinstance(e, list | tuple) and len(e) == 2 for e in entries):
        return False
    names, scores = map(list, zip(*entries, strict=True))
    named = _all(names, str) or (_all(names, int) and not _all(scores, int))
    return named and _all(scores, int | float)


def _by_score(rows: list[Any], best: str | None) -> list[Groups]:
    """Turn lists of (name, score) into orders. If ``best`` is None, each must be sorted already."""
    orders = []
    for pairs in rows:
        steps = np.diff([score for _, score in pairs])
        if best is None and (steps > 0).any() and ((steps < 0).any() or len(pairs) < 3):
            raise Ambiguity("the lists of items and scores are not in falling order.", HIGH, LOW)
        pairs = sorted(pairs, key=lambda pair: pair[1], reverse=best == "high") if best else pairs
        orders.append([[str(name) for name, _ in tie] for _, tie in groupby(pairs, itemgetter(1))])
    return orders


def _order(order: Any, at: int) -> Groups:
    if isinstance(order, str):
        return split_order(order, ">")
    if isinstance(order, list):
        groups = [entry if isinstance(entry, list) else [entry] for entry in order]
        if not any(_is_nested(name) for group in groups for name in group):
            named = ([s for name in group if (s := cell_text(name).strip())] for group in groups)
            return [group for group in named if group]
    raise Ambiguity(f'order {at}: expected names, and a list for a tie: ["A", ["B", "C"]].')


def _records(rows: list[dict[str, Any]], labels: list[str]) -> Grid:
    """A grid with a row for each JSON object. Any ``labels`` fill an unheaded first column."""
    if any(isinstance(value, dict) for row in rows[:100] for value in row.values()):
        rows = list(map(_flattened, rows))
    header = list({key: None for row in rows for key in row})
    # A table within a record is no cell. ``sheet`` reaches it.
    inner = {key for row in rows[:100] for key in row if _is_table(row[key])}
    header = [key for key in header if key not in inner]
    require_size(len(rows) * len(header), 1)
    columns = [np.fromiter((row.get(key) for row in rows), object) for key in header]
    if labels or not header:
        header, columns = ["", *header], [np.array(labels, object), *columns]
    return Grid.from_columns(header, columns, bool(labels))


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Flatten a record, so that the fields of objects nested in it become its own."""
    flat = {key: value for key, value in record.items() if not isinstance(value, dict)}
    nested = {key: value for key, value in record.items() if isinstance(value, dict)}
    for outer, entries in nested.items():
        # The fields of a game's side are headed "home team", and others as answers to a question.
        form = "{} {}" if _SIDE.fullmatch(headings.words(outer)) else "{} [{}]"
        for key, value in _flattened(entries).items():
            flat[form.format(outer, key) if len(nested) > 1 or key in flat else key] = value
    return flat
