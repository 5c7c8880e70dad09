"""ABIF, the Aggregated Ballot Information Format: ``12:A/5>[B c]/3=D/3``."""

import re
from dataclasses import replace

from kemeny.io.hints import Hints, require_no_table_options
from kemeny.io.readers.names import Groups, from_orders
from kemeny.io.reading import Reading
from kemeny.io.sources import numbered_lines
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

_NAME = r'(?:\[([^\[\]]*)\]|"([^"]*)"|([^\s>=,/#:\[\]"](?:[^>=,/#:\[\]"]*[^\s>=,/#:\[\]"])?))'
_CANDIDATE = re.compile(rf"=\s*{_NAME}\s*:\s*{_NAME}\s*(?:#.*)?")
_BALLOT = re.compile(r"(\d{1,300})\s*[:*]\s*(.*)")
_CHOICE = re.compile(rf"\s*{_NAME}\s*(?:/\s*(-?\d+(?:\.\d+)?))?\s*([>=,]|#.*|$)")


def read_abif(text: str, hints: Hints) -> Reading:
    """Items go by their tokens. Lines of metadata, and comments, are passed over."""
    require_no_table_options(hints, "an ABIF file")
    lines = [(at, line) for at, line in numbered_lines(text) if line[0] not in "#{"]
    token_of, ballots = dict[str, str](), []
    for at, line in lines:
        if match := _CANDIDATE.fullmatch(line):
            token, name = ("".join(filter(None, match.groups()[start:][:3])) for start in (0, 3))
            token_of |= {name: token, token: token}
        elif match := _BALLOT.fullmatch(line):
            ballots.append((at, float(match[1]), match[2]))
        else:
            raise KemenyError(f"line {at}: expected ABIF, like =A:[Ann] or 12:A>B=C.")
    reading = from_orders(
        [_order(at, order, token_of) for at, _, order in ballots],
        [f"line {at}" for at, _, _ in ballots],
        hints,
        "ABIF ballots, best first",
        list(token_of.values()),
        counts=[count for _, count, _ in ballots],
    )
    return replace(reading, kind="ballots")


def _order(at: int, text: str, token_of: dict[str, str]) -> Groups:
    """By the signs between the names, or by their ratings where commas part them."""
    names, ratings, signs, start = [], [], "", 0
    while start < len(text) and text[start] != "#":
        if not (match := _CHOICE.match(text, start)):
            raise KemenyError(f"line {at}: expected a candidate at {listing([text[start:]])}.")
        name = (match[1] or match[2] or match[3] or "").strip()
        names.append(token_of.get(name, name))
        ratings.append(None if match[4] is None else float(match[4]))
        signs, start = signs + match[5][:1], match.end()
    if "," not in signs:
        levels = [float(signs[:place].count(">")) for place in range(len(names))]
    elif ratings.count(None) == len(ratings) or (None in ratings and set(signs) - set(",#")):
        raise KemenyError(f"line {at}: names parted by commas have no order without ratings.")
    else:
        # A name without a rating is unranked.
        names = [name for name, rating in zip(names, ratings, strict=True) if rating is not None]
        levels = [-rating for rating in ratings if rating is not None]
    groups: dict[float, list[str]] = {level: [] for level in sorted(levels)}
    for name, level in zip(names, levels, strict=True):
        groups[level].append(name)
    return list(groups.values())
