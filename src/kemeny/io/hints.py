"""Refusals that options might lift, and the search for the options that do."""

import heapq
import time
import warnings
from collections.abc import Callable, Iterator
from enum import Enum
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


class Suggestion:
    """Options that might settle a source, and what a user would mean by them."""

    def __init__(self, meaning: str, **options: Any) -> None:
        self.meaning, self.options = meaning, options

    def then(self, other: "Suggestion") -> "Suggestion":
        """Both suggestions together."""
        further = "" if other.meaning in self.meaning else other.meaning
        options = self.options | other.options
        if "missing" in self.options:
            markers = [*self.options["missing"], *other.options.get("missing", [])]
            options["missing"] = list(dict.fromkeys(markers))
        return Suggestion(", and ".join(filter(None, (self.meaning, further))), **options)


NO_HEADER = Suggestion("the first row is data", header=False)
ITEMS_IN_ROWS = Suggestion("each row is an item", items_in_rows=True)
LISTS_DOWN = Suggestion("each column is a list, best first", items_in_rows=True, layout="orders")
HIGH, LOW = (Suggestion(f"{best}er is better", best=best) for best in ("high", "low"))
DELIMITERS = [
    Suggestion(f"{name} separate the cells", delimiter=mark)
    for mark, name in {",": "commas", "tab": "tabs", "|": "bars", "space": "spaces"}.items()
]


def unranked(texts: list[str]) -> Suggestion:
    """To take these cells as unranked."""
    return Suggestion(
        f"{listing(texts)} {'mean' if texts[1:] else 'means'} unranked", missing=texts
    )


class Severity(Enum):
    """When an objection stops a reading. Otherwise it warns."""

    ALWAYS = "always"
    IF_GUESSED = "unless the user gave the layout, the columns or the direction"
    IF_HINTED = "only when a hint is tried"
    NEVER = "never"


class AmbiguousInput(KemenyError):
    """An objection to a reading, with options that might settle it, likeliest first."""

    def __init__(
        self, cause: str, *suggestions: Suggestion | None, severity: Severity = Severity.ALWAYS
    ) -> None:
        super().__init__(cause)
        self.suggestions, self.severity = list(filter(None, suggestions)), severity


def explain(
    refusal: AmbiguousInput, given: Keywords, attempt: Callable[[Keywords], Reading]
) -> str:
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
    refusal: AmbiguousInput, given: Keywords, attempt: Callable[[Keywords], Reading]
) -> Iterator[tuple[Suggestion, Reading | KemenyError]]:
    """Best-first search, since a suggestion may lead to a refusal with suggestions of its own.

    A path lists each step's place among its rivals. The smaller their sum, the likelier it is.
    """
    queue: list[tuple[int, list[int], Suggestion]] = []
    seen, deadline = [str(dict(given))], time.process_time() + _SECONDS

    def extend(path: list[int], so_far: Suggestion, steps: list[Suggestion]) -> bool:
        # A step may narrow the columns down, but not take back what was supposed.
        fixed = so_far.options.keys() - {"columns", "names", "missing"}
        steps = [
            s for s in steps if all(s.options[k] == so_far.options[k] for k in fixed & {*s.options})
        ]
        for place, step in enumerate(steps):
            heapq.heappush(queue, (sum(path) + place, [*path, place], so_far.then(step)))
        return bool(steps)

    extend([], Suggestion("", missing=given["missing"]), refusal.suggestions)
    while queue and len(seen) <= _MOST_TRIALS and time.process_time() < deadline:
        _, path, tried = heapq.heappop(queue)
        if str(options := {**given, **tried.options}) in seen:
            continue
        seen.append(str(options))
        try:
            yield tried, attempt(options)
        except KemenyError as error:
            if not (isinstance(error, AmbiguousInput) and extend(path, tried, error.suggestions)):
                yield tried, error


def _hint(tried: Suggestion, reading: Reading, given: Keywords) -> str:
    ordered = sorted(tried.options, key=[*_ORDER, *tried.options].index)
    options = {name: tried.options[name] for name in ordered if tried.options[name] != given[name]}
    replaced = [name for name in options if name in ("columns", "names", "layout") and given[name]]
    instead = f" (in place of your {spell(*replaced)})" if replaced else ""
    meaning = f"If {tried.meaning}{instead}: " if tried.meaning else ""
    return f"  {spell(**options)}\n      {meaning}{reading.subject()}. {reading.echo()}"
