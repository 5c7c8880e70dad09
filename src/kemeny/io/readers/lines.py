"""Text with one ``A > B = C`` a line."""

import re
from dataclasses import replace
from typing import Any

from kemeny.io.hints import Hints, require_no_table_options
from kemeny.io.readers.names import Groups, from_orders, split_cell
from kemeny.io.reading import Reading
from kemeny.io.sources import content_lines
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.text import listing

COUNTED = re.compile(r"(\d{1,300})\s*:\s*(.*)")
_LABELLED = re.compile(r"([^:>=]*[^\W\d][^:>=]*): +(.+)")
_LEADING = r"^\d+ ?([.)x×]?\s|[,;])"
_TRAILING = r"[\s,;]\(?[x×]?\d+\)?$"


def split_line(at: int, text: str, marks: str = ">") -> Groups:
    """The order on a line."""
    try:
        return split_cell(text, marks)
    except KemenyError as error:
        raise KemenyError(f"line {at}: {error}") from None


def read_order_lines(text: str, hints: Hints, marks: str = ">") -> Reading:
    """Each order may follow a count, as in ``3: A > B``, or all may follow their judges' names."""
    require_no_table_options(hints, "a text of orders")
    lines, rows = content_lines(text), dict[str, Any]()
    skipped = _title_lines(lines) if marks == ">" else 0
    notes = [f"title {listing(line for _, line in lines[:skipped])} skipped"] * bool(skipped)
    lines = lines[skipped:]
    if labelled := _labelled(lines):
        rows["labels"] = [label.strip() for label, _ in labelled]
        texts = [order for _, order in labelled]
    else:
        counted = [COUNTED.fullmatch(line) for _, line in lines]
        rows["counts"] = [float(match[1]) if match else 1 for match in counted]
        texts = [
            match[2] if match else line for match, (_, line) in zip(counted, lines, strict=True)
        ]
    # Many ballots are alike, and each is split once.
    split: dict[str, Groups] = {}
    for (at, _), order in zip(lines, texts, strict=True):
        if order not in split:
            split[order] = split_line(at, order, marks)
    if hints["layout"] is None:
        top = ([name for group in split[one] for name in group] for one in texts[:1000])
        _refuse_affixes([names for names in top if len(names) > 1])
    places = [f"line {at}" for at, _ in lines]
    orders = [split[order] for order in texts]
    return replace(
        from_orders(orders, places, hints, "an order a line, best first", **rows), notes=notes
    )


def _title_lines(lines: list[tuple[int, str]]) -> int:
    """A lone phrase at the top that no order names is a title, and not a ballot for it."""
    marked = re.compile(r"^\d+\s*:|[>=]")
    if not lines or marked.search(lines[0][1]):
        return 0
    ordered = {line for _, line in lines if marked.search(line)}
    known = {name_key(name) for line in ordered for name in re.split(r"^\d+\s*:|-*>|=", line)}
    titles = (
        at for at, (_, line) in enumerate(lines) if marked.search(line) or name_key(line) in known
    )
    return next(titles, 0)


def _labelled(lines: list[tuple[int, str]]) -> list[tuple[str, str]]:
    """Each line's judge and order, if all start with a label that is no part of a name."""
    if len(lines) < 2 or not all(_LABELLED.fullmatch(line) for _, line in lines):
        return []
    parts = [(label, order) for label, _, order in (line.partition(": ") for _, line in lines)]
    plain = not any(": " in order for _, order in parts)
    return parts if plain and len({label for label, _ in parts}) == len(parts) else []


def _refuse_affixes(orders: list[list[str]]) -> None:
    """Refuse orders whose first or last names, and no others, all have a label or a number."""
    counts = 'Write a count as "3: A > B", and take out the numbers of lines'
    labels = "Only a count, or each judge's own name, may stand before a colon"
    for end, affix, remedy in (
        (0, r"^[^:]+: ", labels),
        (0, _LEADING, counts),
        (-1, _TRAILING, counts),
    ):
        ends = {order[end] for order in orders}
        inner = {name for order in orders for name in (order[:-1] if end else order[1:])}
        marked = {name for name in ends | inner if re.search(affix, name)}
        if len(ends) > 1 and ends <= marked and not inner & marked:
            raise KemenyError(
                f"{listing([orders[0][end]])} seems to be more than a name. {remedy}."
            )
