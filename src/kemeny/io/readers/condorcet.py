"""The Condorcet Election Format: ``tag || A > B = C ^2 * 5`` under ``#/Parameter: value``."""

import re
from dataclasses import replace

from kemeny.io.hints import Hints, require_no_table_options
from kemeny.io.readers.lines import split_line
from kemeny.io.readers.names import from_orders
from kemeny.io.reading import Reading
from kemeny.io.sources import numbered_lines
from kemeny.utils.names import name_key
from kemeny.utils.text import listing

_PARAMETER = re.compile(r"#/\s*([^:]+?)\s*:\s*([^#]*?)\s*(?:#.*)?")
_FACTOR = re.compile(r"([*^])\s*(\d{1,300})\s*$")


def read_condorcet(text: str, hints: Hints) -> Reading:
    """``* n`` is a count and ``^n`` a weight. Tags are kept as the column "tags"."""
    require_no_table_options(hints, "a file of Condorcet votes")
    lines = numbered_lines(text)
    given = {m[1].lower(): m[2] for _, line in lines if (m := _PARAMETER.fullmatch(line))}
    declared = [name.strip() for name in given.get("candidates", "").split(";") if name.strip()]
    known, unknown = set(map(name_key, declared)), set()
    orders, places, counts, weights, tags = [], [], [], [], []
    for at, line in lines:
        tag, _, vote = line.partition("#")[0].rpartition("||")
        factors = {}
        while match := _FACTOR.search(vote):
            factors[match[1]], vote = float(match[2]), vote[: match.start()]
        if not (vote := vote.strip()):
            continue
        order = [] if vote == "/EMPTY_RANKING/" else split_line(at, vote)
        if known:
            unknown |= {name for group in order for name in group if name_key(name) not in known}
            order = [kept for group in order if (kept := [n for n in group if n not in unknown])]
        orders.append(order)
        places.append(f"line {at}")
        counts.append(factors.get("*", 1))
        weights.append(factors.get("^", 1))
        tags.append(tag.strip())
    weighed = given.get("weight allowed", "false").lower() == "true"
    reading = from_orders(
        orders,
        places,
        hints,
        "Condorcet votes, best first",
        declared,
        counts=counts,
        weights=weights if weighed else None,
        columns={"tags": tags} if any(tags) else None,
    )
    notes = [f"left out {listing(sorted(unknown))}, not among the candidates"] * bool(unknown)
    if set(weights) != {1}:
        notes.append("with their weights" if weighed else "the header turns their weights off")
    implicit = given.get("implicit ranking", "true").lower() != "false"
    profile = replace(reading.profile, defaults={"unranked": "last" if implicit else "ignore"})
    return replace(reading, profile=profile, notes=notes, kind="ballots")
