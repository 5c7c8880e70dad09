"""Refusals that options might lift, and the search for the options that do."""

import heapq
import math
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, Protocol

from kemeny.io.reading import Reading
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_MOST_HINTS = 3
# Each trial reads the whole source, so a large one gets few of them.
_MOST_TRIALS, _SECONDS = 200, 6
# In log-odds: the prior of a guess, and the least that must speak for one; how far a hint may be
# behind the first, and what it loses by being like an earlier one.
GUESS, _LEAST_ODDS, _MOST_BEHIND, _ALIKE = -1.5, 1.9, 3, 1.5
_TELLING_CELLS = 300
_WHICH_TABLE = {"sheet", "delimiter", "header"}
_REPLACEABLE = ("columns", "names", "layout", "lower_is_better")
_ORDER = ("sheet", "delimiter", "header", "items_in_rows", "layout", "best", "names", "columns")


class Hint:
    """Options that might settle a source, and what a user would mean by them.

    ``prior`` is in log-odds: 0 for the first answer to an objection, and `GUESS` for a mere guess.
    """

    def __init__(self, meaning: str, prior: float = 0, **options: Any) -> None:
        self.meaning, self.prior, self.options = meaning, prior, options

    def spelled(self, given: Keywords) -> str:
        """The options as the user would type them, naming any ``given`` ones to leave out."""
        dropped = [name for name, value in self.options.items() if value is None and given[name]]
        typed = spell(**{name: value for name, value in self.options.items() if value is not None})
        return f"{typed} in place of {spell(*dropped)}" if dropped else typed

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
        meaning = ", and ".join(filter(None, (own, further)))
        return Hint(meaning, self.prior + other.prior, **options)


NO_HEADER = Hint("the first row is data", header=False)
ITEMS_IN_ROWS = Hint("each row is an item", items_in_rows=True)
LISTS_DOWN = Hint("each column is a list, best first", items_in_rows=True, layout="orders")
HIGH, LOW = (Hint(f"{best}er is better", best=best) for best in ("high", "low"))
DELIMITERS = [
    Hint(f"{name} separate the cells", delimiter=mark)
    for mark, name in {",": "commas", "tab": "tabs", "|": "bars", "space": "spaces"}.items()
]


def unranked(texts: list[str]) -> Hint:
    """The hint to read cells with these texts as unranked."""
    return Hint(f"{listing(texts)} {'mean' if texts[1:] else 'means'} unranked", missing=texts)


class Ambiguity(KemenyError):
    """An objection that stops a reading, with the hints that might settle it, likeliest first."""

    def __init__(self, cause: str, *hints: Hint | None) -> None:
        super().__init__(cause)
        self.hints = list(filter(None, hints))


class Suspicion(Ambiguity):
    """An objection that refuses, or just warns if the user gave a layout, columns or direction."""


class Caution(Ambiguity):
    """An objection that only warns, but that rules a reading out as a hint."""


class Remark(Ambiguity):
    """An objection that only warns."""


class Trials(Protocol):
    """A source, as the search for hints uses it. ``size`` is about its number of cells."""

    size: int

    def trial(self, options: Keywords, least_odds: float) -> Reading | None:
        """The strictly validated reading with these options; None if its odds are too low."""

    def guesses(self, options: Keywords) -> list[Hint]:
        """Hints for every reading that fits the shape of its table."""

    def contents(self, options: Keywords) -> str:
        """The size and the columns of its table, in words; "" if it has none."""


def explain(refusal: Ambiguity, given: Keywords, source: Trials) -> str:
    """The refusal's cause, and the likeliest options with which the source passes validation."""
    found: dict[str, tuple[float, Hint, Reading]] = {}
    # The cells of a small table say little, so there the order of the objections counts for more.
    obstacle, trust = "", min(max(1, _TELLING_CELLS / source.size), 4)

    def attempt(tried: Hint) -> Reading | None:
        best = sorted((odds for odds, _, _ in found.values()), reverse=True)
        least = best[_MOST_HINTS - 1] - 2 * _ALIKE if best[_MOST_HINTS - 1 :] else -math.inf
        return source.trial({**given, **tried.options}, least - trust * tried.prior)

    with warnings.catch_warnings(action="ignore"):
        for tried, outcome in _trials(refusal, given, attempt, source.guesses):
            if isinstance(outcome, Reading):
                odds, key = _odds(tried, outcome), outcome.fingerprint()
                if odds > _LEAST_ODDS - 2 * (trust - 1):
                    entry = odds + trust * tried.prior, tried, outcome
                    found[key] = max(found.get(key, entry), entry, key=lambda one: one[0])
            elif tried.meaning and tried.prior > GUESS and "delimiter" not in tried.options:
                obstacle = obstacle or f" If {tried.meaning}, then {outcome}"
    if not found:
        return f"{refusal}{obstacle}{_what_was_seen(source.contents(given), str(refusal))}"
    hints = (_hint(tried, reading, given) for tried, reading in _varied([*found.values()]))
    return "\n".join([f"{refusal} It can be read with:", *hints])


def _what_was_seen(contents: str, cause: str) -> str:
    """A last line for a refusal without hints, which says what the table holds."""
    if not contents or contents in cause:
        return ""
    return f"\nNo other reading was found in {contents}."


def _odds(tried: Hint, reading: Reading) -> float:
    """A reading's log-odds, lowered if the hint drops data or the profile compares little."""
    profile, options = reading.profile, tried.options
    odds = reading.odds - (options.get("repeats") == "first")
    odds -= 0.3 * len(options.get("missing", ()))
    if "duplicates" in options:
        odds -= 1.5 + 8 * sum(name.endswith(" (2)") for name in profile.items) / len(profile.items)
    if profile.pairwise:
        return odds
    rows, _, levels = profile.take(slice(10_000)).entries
    ordering = len(set(rows[levels > 1].tolist())) / (rows.max() + 1)
    seen_once = (profile.ranked_by < 2).mean() if rows.max() else 0
    odds -= 2 * (1 - ordering) + 4 * seen_once**6
    if reading.layout == "long" and not reading.per:
        # With the right columns as the judge, a judge has most of the items.
        odds += 2 * profile.lengths.mean() / len(profile.items) - 1
    return float(odds - (len(profile.items) < 3) - 2 * (profile.judges == 1))


def _varied(found: list[tuple[float, Hint, Reading]]) -> Iterator[tuple[Hint, Reading]]:
    """Choose the hints to show, likeliest first. One that resembles an earlier one is demoted."""
    best, _, first = max(found, key=lambda one: one[0])
    # The cells say less about the direction, and about the judges, than about what the items are.
    behind = (_MOST_BEHIND + 2 * (one.profile.items == first.profile.items) for _, _, one in found)
    found = [one for one, most in zip(found, behind, strict=True) if one[0] >= best - most]
    for _ in range(min(_MOST_HINTS, len(found))):
        _, tried, reading = found.pop(max(range(len(found)), key=lambda at: found[at][0]))
        yield tried, reading
        found = [(odds - _ALIKE * reading.is_like(one), hint, one) for odds, hint, one in found]


def _trials(
    refusal: Ambiguity,
    given: Keywords,
    attempt: Callable[[Hint], Reading | None],
    guess: Callable[[Keywords], list[Hint]],
) -> Iterator[tuple[Hint, Reading | KemenyError]]:
    """Try the hints best first, and yield each with its reading or error. Errors may add hints."""
    queue: list[tuple[float, int, Hint]] = []
    seen, deadline, order = [str(dict(given))], time.process_time() + _SECONDS, count()

    def extend(cost: float, so_far: Hint, steps: list[Hint]) -> bool:
        # A step may narrow the columns down, but not take back what was supposed.
        fixed = {
            k: v for k, v in so_far.options.items() if k not in ("columns", "names", "missing")
        }
        steps = [s for s in steps if all(s.options.get(k, v) == v for k, v in fixed.items())]
        for place, step in enumerate(steps):
            longer = so_far.then(step)
            longer.prior -= 0 if step.prior else math.log(1 + place) / 2
            heapq.heappush(queue, (cost + math.log(2 + place), next(order), longer))
        return bool(steps)

    start = Hint("", missing=given["missing"])
    extend(0, start, refusal.hints)
    extend(1, start, guess(given))
    while queue and len(seen) <= _MOST_TRIALS and time.process_time() < deadline:
        cost, _, tried = heapq.heappop(queue)
        if str(options := {**given, **tried.options}) in seen:
            continue
        seen.append(str(options))
        try:
            if (reading := attempt(tried)) is not None:
                yield tried, reading
        except KemenyError as error:
            if not (isinstance(error, Ambiguity) and extend(cost, tried, error.hints)):
                yield tried, error
        if {name for name in options if options[name] != given.get(name)} <= _WHICH_TABLE:
            extend(cost + 1, tried, guess(options))


def _hint(tried: Hint, reading: Reading, given: Keywords) -> str:
    ordered = sorted(tried.options, key=[*_ORDER, *tried.options].index)
    options = {
        name: tried.options[name] for name in ordered if tried.options[name] != given.get(name)
    }
    replaced = [name for name in options if name in _REPLACEABLE and given[name]]
    # An option that is only to be left out cannot be pasted, so the direction stands for it.
    if dropped := [name for name in options if options[name] is None]:
        options = {name: tried.options[name] for name in ordered if name not in dropped}
    instead = f" (in place of your {spell(*replaced)})" if replaced else ""
    meaning = f"If {tried.meaning}{instead}: " if tried.meaning else ""
    return f"  {spell(**options)}\n      {meaning}{reading.subject()}. {reading.echo()}"
