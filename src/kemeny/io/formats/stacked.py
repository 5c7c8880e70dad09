"""Lists with a name on each line, one list under another."""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain

from kemeny.io.entries import Ballot, from_ballots
from kemeny.io.hints import Ambiguity, Hint
from kemeny.io.reading import Reading
from kemeny.io.sources import numbered_lines
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.text import listing

_BULLET = re.compile(r"^[-*•+] *(?=[^\W\d])|^[-*•+] +")
_RULE = re.compile(r"[-=#*_]{3,}")
# Signs of a table, of records or of markup, and a count of voters as a title.
_NOT_NAMES = re.compile(r"(?m)[\t|>;,]|: \S|\*\*|^\d.*(:|vot\w+)\s*$|^#\d")
_WITH_NUMBER = re.compile(r"\d+\W.*|.*\s\W?[\d.]+\W?|[\W\d]+")
_ITEMS = Hint("the first lines are items", header=False)
_JUDGES = Hint("the first lines name the judges", names=1)


def _stacks(text: str) -> list[Ballot]:
    """The lists between empty lines, rules and titles. A title is like "Ann:" or "## Ann"."""
    stacks, last = list[Ballot](), -1
    for at, line in numbered_lines(text):
        if _RULE.fullmatch(line):
            continue
        apart, last = at > last + 1, at
        if line.endswith(":") or line.startswith("#" if apart else "##"):
            stacks.append(Ballot(at, [], 1, line.strip("#: ")))
        elif not line.startswith("#"):
            if not stacks or (apart and stacks[-1].order):
                stacks.append(Ballot(at, []))
            stacks[-1].order.append(_BULLET.sub("", line).split(" = "))
    return [stack for stack in stacks if stack.order]


def are_stacked(text: str) -> bool:
    """Whether a text is several lists of bare names, some of which recur."""
    stacks = [] if _NOT_NAMES.search(text) else _stacks(text)
    uses = Counter(key for one in stacks for key in set(map(name_key, chain(*one.order))))
    if not uses or 2 * text.count(" = ") > text.count("\n"):
        return False
    if 2 * sum(bool(_WITH_NUMBER.fullmatch(name)) for name in uses) > len(uses):
        return False
    # Lines of several words may be rows of a table. Those recur less, and in other orders.
    reordered = len({frozenset(name.split()) for name in uses}) < len(uses)
    most = 0.6 if 2 * sum(" " in name for name in uses) > len(uses) else 0.9
    return not reordered and len(uses) <= most * uses.total()


def stacked(text: str, options: Keywords) -> Reading:
    """Each list is an order, best first. With ``names=1``, its first line is its judge's name."""
    stacks, named = _stacks(text), str(options["names"]) in ("1", "['1']")
    for stack in (stack for stack in stacks if len(stack.order) < 2):
        raise KemenyError(
            f"line {stack.line}: {listing(stack.order[0])} stands alone. If it is a judge's name, "
            "end it with a colon."
        )
    # Only the first list may be alone in having a title, which is then that of the whole text.
    for stack in stacks if any(stack.label for stack in stacks[1:]) else []:
        if not stack.label:
            raise KemenyError(f"line {stack.line}: this list has no title, though others have.")
    if named:
        stacks = [Ballot(at, rest, 1, first[0]) for at, (first, *rest), *_ in stacks]
    elif options["header"] and (tops := _possible_titles(stacks)):
        cause = (
            f"no list has {listing(dict.fromkeys(tops), 3)} below its first line, as with a title."
        )
        raise Ambiguity(cause, _JUDGES if len(tops) == len(stacks) else None, _ITEMS)
    for stack in stacks:
        stack.order[:] = [tie for tie in stack.order if tie[0].lower() not in ("n/a", "-")]
    reading = from_ballots(stacks, options, "lists with a name on each line")
    return replace(reading, takes="names" if named else "")


def _possible_titles(stacks: list[Ballot]) -> list[str]:
    """The first lines that no list has further down, unless every list has a title already."""
    below = {name_key(name) for stack in stacks for name in chain(*stack.order[1:])}
    tops = [] if all(stack.label for stack in stacks) else [one.order[0][0] for one in stacks]
    return [top for top in tops if name_key(top) not in below]
