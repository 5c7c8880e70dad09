"""Lists in plain text: an order a line, bracket lists, numbered lists and SUSHI."""

import re
from functools import cache

from kemeny.io.entries import NUMBERED, Ballot, from_ballots, split_order
from kemeny.io.reading import Reading
from kemeny.io.sources import numbered_lines
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.text import listing

BRACKETS = re.compile(r'(\s*#.*\n)*+(.*\n){0,2}?([^\[\]"\n]*:)?\s*\[\s*[\[{]')
# Not a time, as in "9:30 > 14:15".
_COUNTED = re.compile(r"(?!\d+:\d\d\b.*\d:\d\d)(\d{1,300})\s*:\s*(.*)")
_LABELLED = re.compile(r"([^:>=]*[^\W\d][^:>=]*): +((?!.*: ).+)")
_LISTED = re.compile(r'[^:,;>="\t]+: +[^:>="\t]+')
_BUCKET = re.compile(r"[\[{]([^\[\]{}]*)[\]}]")


def _first_lines(text: str) -> list[str]:
    return [line for _, line in numbered_lines(text[:20_000], comments=False)[:50]]


def _list_mark(first: list[str]) -> str:
    """The "," or ";" between names if all these lines are like "label: a, b, c"; else ""."""
    marks = [mark for mark in ";," if mark in "".join(first)]
    return marks[0] if marks and len(first) > 1 and all(map(_LISTED.fullmatch, first)) else ""


def are_lines(text: str) -> bool:
    """Whether lines are orders with > or =, and not rows of a table that has such cells."""
    first = _first_lines(text)
    ordered = [line for line in first if re.search(r"[^\s,;] *[><=] *[^\s,;]|> ?[,;]", line)]
    plain = [line for line in first if not re.search(r"[,;\t|><=]", line)]
    if _list_mark(first) or (first and plain == first and all(map(_COUNTED.fullmatch, first))):
        return True
    pieces = [piece.strip() for line in first for piece in re.split("[>=]", line)]
    # A table has as many delimiters on every line, and what stands between its arrows never recurs.
    counts = ({line.count(mark) for line in first} for mark in ",;\t")
    even = any(len(own) == 1 and 0 not in own for own in counts)
    tabular = even and len(set(pieces)) > 0.8 * len(pieces) and len(first) > 1
    header = first and first[0] not in ordered and re.search(r'[,;\t|"]', first[0])
    tabular = tabular or all(re.match(r"[^\t>=]+\t+[^\s>=]", line) for line in ordered)
    quoted = any(line.startswith('"') for line in ordered)
    return len(ordered) + len(plain) >= 0.9 * len(first) and not (tabular or header or quoted)


def lines(text: str, options: Keywords) -> Reading:
    """Read an order from each line, after any count (``3: A > B``) or judge (``Ann: A > B``)."""
    found, marks = numbered_lines(text, comments=False), _list_mark(_first_lines(text)) or ">"
    titles = _title_lines([line for _, line in found[:1000]]) if marks == ">" else []
    found = found[len(titles) :]
    named = [_LABELLED.fullmatch(line) for _, line in found[:1000]]
    labelled = len(found) > 1 and len({match[1] for match in named if match}) == len(named)
    split, ballots = cache(split_order), []  # Many ballots are alike.
    for at, line in found:
        label, _, order = line.partition(": ") if labelled else ("", "", line)
        counted = None if labelled else _COUNTED.fullmatch(line)
        try:
            groups = split(counted[2] if counted else order or label, marks)
        except KemenyError as error:
            raise KemenyError(f"line {at}: {error}") from None
        ballots.append(Ballot(at, groups, float(counted[1]) if counted else 1, label.strip()))
    if options["layout"] is None:
        _refuse_affixes([[name for group in one.order for name in group] for one in ballots[:1000]])
    note = f"title {listing(titles)} skipped" if titles else ""
    return from_ballots(ballots, options, "an order a line").changed(note)


def _title_lines(top: list[str]) -> list[str]:
    """The opening lines that are titles: they hold no order, and no item that an order names."""
    marked = re.compile(r"^\d+\s*:|-*>|=")
    known = {name_key(name) for line in top if marked.search(line) for name in marked.split(line)}
    orders = (at for at, line in enumerate(top) if marked.search(line) or name_key(line) in known)
    return top[: next(orders, 0)]


def _refuse_affixes(orders: list[list[str]]) -> None:
    """Refuse orders whose first or last names, and no others, all have a label or a number."""
    orders = [order for order in orders if len(order) > 1]
    for end, affix in ((0, r"^[^:]+: |^\d+ ?([.)x×]?\s|[,;])"), (-1, r"[\s,;]\(?[x×]?\d+\)?$")):
        ends = {order[end] for order in orders}
        inner = {name for order in orders for name in (order[:-1] if end else order[1:])}
        marked = {name for name in ends | inner if re.search(affix, name)}
        if len(ends) > 1 and ends <= marked and not inner & marked:
            raise KemenyError(
                f"{listing([orders[0][end]])} seems to be more than a name. Write a count as "
                '"3: A > B", give each judge a name of its own, and take out the numbers of lines.'
            )


def brackets(text: str, options: Keywords) -> Reading:
    """One ``judge:[[a], [b, c]]`` a line."""
    found, ballots = numbered_lines(text, comments=False), []
    for at, line in found[next((at for at, (_, line) in enumerate(found) if "[" in line), 0) :]:
        match = re.fullmatch(r"(?:([^\[\]]*):)?\s*\[\s*((?:[\[{].*[\]}])?)\s*\],?", line)
        if match is None or _BUCKET.sub("", match[2]).strip(", \t"):
            raise KemenyError(f"line {at}: expected a bracket list, like judge:[[a], [b, c]].")
        buckets = (bucket.split(",") for bucket in _BUCKET.findall(match[2]))
        order = [[bare for name in names if (bare := name.strip(" \t'\""))] for names in buckets]
        ballots.append(Ballot(at, order, 1, (match[1] or f"line {at}").strip()))
    return from_ballots(ballots, options, "bracket lists")


def are_numbered(text: str) -> bool:
    """Whether most lines are like "2. milk", and the numbers start again."""
    found = [NUMBERED.fullmatch(line) for _, line in numbered_lines(text)]
    # "2: a > b" is a count and an order.
    places = [int(one[1]) for one in found if one and not re.match(r"\d+:|.*[>\t]", one[0])]
    return 2 * len(places) > len(found) and places[:2] == [1, 2] and places.count(1) > 1


def numbered(text: str, options: Keywords) -> Reading:
    """Lists that count from 1, each under its judge's name if it has one. Equal numbers tie."""
    ballots, title, last = list[Ballot](), "", 0
    for at, line in numbered_lines(text):
        if not (match := NUMBERED.fullmatch(line)):
            title = line.strip("#*: ")
            continue
        if (place := int(match[1])) == 1 and (last != 1 or title):
            ballots.append(Ballot(at, [[]], 1, title or f"line {at}"))
        elif title or not ballots or place < last:
            raise KemenyError(f"line {at}: expected the next place of a list, or else 1.")
        elif place > last:
            ballots[-1].order.append([])
        ballots[-1].order[-1].append(match[2].strip())
        title, last = "", place
    return from_ballots(ballots, options, "numbered lists")


def are_sushi_orders(text: str) -> bool:
    """Whether lines are "m 1", and then orders that each start with 0 and their length."""
    first, *rows = [line.split() for line in _first_lines(text)[:3]] or [[]]
    return first[1:] == ["1"] and bool(rows) and all(r[:2] == ["0", str(len(r) - 2)] for r in rows)


def sushi(text: str, options: Keywords) -> Reading:
    """Under a line with the number of items: 0, a length, and so many items, best first."""
    rows = [(at, line.split()) for at, line in numbered_lines(text, comments=False)[1:]]
    for at in (at for at, cells in rows if cells[:2] != ["0", str(len(cells) - 2)]):
        raise KemenyError(f"line {at}: expected 0, the order's length, and so many items.")
    ballots = (Ballot(at, [[name] for name in cells[2:]]) for at, cells in rows)
    return from_ballots(ballots, options, "orders of numbered items")
