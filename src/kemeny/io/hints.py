"""Refusals that options might lift, and the search for the options that do."""

import heapq
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from kemeny.io.reading import Reading
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_MOST_HINTS = 3
# Each trial reads the whole source, so a large one gets few of them.
_MOST_TRIALS, _SECONDS = 60, 10
_ORDER = ("sheet", "delimiter", "header", "items_in_rows", "layout", "best", "names", "columns")


class Hint:
    """Options that might settle a source, and what a user would mean by them."""

    def __init__(self, meaning: str, **options: Any) -> None:
        self.meaning, self.options = meaning, options

    def then(self, other: "Hint") -> "Hint":
        """Both hints together."""
        options = self.options | other.options
        # A long table's columns are a whole reading, which another choice of them replaces.
        replaced = self.options.get("layout") == other.options.get("layout") == "long"
        own = "" if replaced else self.meaning
        further = "" if other.meaning in own else other.meaning
        if "missing" in self.options:
            markers = [*self.options["missing"], *other.options.get("missing", [])]
            options["missing"] = list(dict.fromkeys(markers))
        return Hint(", and ".join(filter(None, (own, further))), **options)


NO_HEADER = Hint("the first row is data", header=False)
ITEMS_IN_ROWS = Hint("each row is an item", items_in_rows=True)
LISTS_DOWN = Hint("each column is a list, best first", items_in_rows=True, layout="orders")
HIGH, LOW = (Hint(f"{best}er is better", best=best) for best in ("high", "low"))
DELIMITERS = [
    Hint(f"{name} separate the cells", delimiter=mark)
    for mark, name in {",": "commas", "tab": "tabs", "|": "bars", "space": "spaces"}.items()
]


def unranked(texts: list[str]) -> Hint:
    """To take these cells as unranked."""
    return Hint(f"{listing(texts)} {'mean' if texts[1:] else 'means'} unranked", missing=texts)


class Ambiguity(KemenyError):
    """An objection that stops a reading, with the hints that might settle it, likeliest first."""

    def __init__(self, cause: str, *hints: Hint | None) -> None:
        super().__init__(cause)
        self.hints = list(filter(None, hints))


class Suspicion(Ambiguity):
    """Only a warning, if the user gave the layout, the columns or the direction."""


class Caution(Ambiguity):
    """Only a warning, but no hint may lead to it."""


class Remark(Ambiguity):
    """Only a warning."""


def explain(refusal: Ambiguity, given: Keywords, attempt: Callable[[Keywords], Reading]) -> str:
    """The refusal's cause, and the likeliest options with which the source passes validation."""
    hints: dict[str, str] = {}
    obstacle = ""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for tried, outcome in _trials(refusal, given, attempt):
            if isinstance(outcome, Reading):
                hints.setdefault(outcome.summary(), _hint(tried, outcome, given))
            elif tried.meaning and "delimiter" not in tried.options:
                obstacle = obstacle or f" If {tried.meaning}, then {outcome}"
            if len(hints) == _MOST_HINTS:
                break
    if not hints:
        return f"{refusal}{obstacle}"
    return "\n".join([f"{refusal} It can be read with:", *hints.values()])


def _trials(
    refusal: Ambiguity, given: Keywords, attempt: Callable[[Keywords], Reading]
) -> Iterator[tuple[Hint, Reading | KemenyError]]:
    """Best-first search, since a hint may lead to a refusal with hints of its own.

    A path lists each step's place among its rivals. The smaller their sum, the likelier it is.
    """
    queue: list[tuple[int, list[int], Hint]] = []
    seen, deadline = [str(dict(given))], time.process_time() + _SECONDS

    def extend(path: list[int], so_far: Hint, steps: list[Hint]) -> bool:
        # A step may narrow the columns down, but not take back what was supposed.
        fixed = {
            k: v for k, v in so_far.options.items() if k not in ("columns", "names", "missing")
        }
        steps = [s for s in steps if all(s.options.get(k, v) == v for k, v in fixed.items())]
        for place, step in enumerate(steps):
            heapq.heappush(queue, (sum(path) + place, [*path, place], so_far.then(step)))
        return bool(steps)

    extend([], Hint("", missing=given["missing"]), refusal.hints)
    while queue and len(seen) <= _MOST_TRIALS and time.process_time() < deadline:
        _, path, tried = heapq.heappop(queue)
        if str(options := {**given, **tried.options}) in seen:
            continue
        seen.append(str(options))
        try:
            yield tried, attempt(options)
        except KemenyError as error:
            if not (isinstance(error, Ambiguity) and extend(path, tried, error.hints)):
                yield tried, error


def _hint(tried: Hint, reading: Reading, given: Keywords) -> str:
    ordered = sorted(tried.options, key=[*_ORDER, *tried.options].index)
    options = {name: tried.options[name] for name in ordered if tried.options[name] != given[name]}
    replaced = [name for name in options if name in ("columns", "names", "layout") and given[name]]
    instead = f" (in place of your {spell(*replaced)})" if replaced else ""
    meaning = f"If {tried.meaning}{instead}: " if tried.meaning else ""
    return f"  {spell(**options)}\n      {meaning}{reading.subject()}. {reading.echo()}"
