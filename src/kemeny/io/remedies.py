"""Try out the ways past a refusal, so that only those that work are suggested."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from kemeny.io.hints import Hints, as_list, completed
from kemeny.io.plan import Remedy, Unsettled
from kemeny.io.reading import Reading
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell

_MOST_TRIALS = 60
_MOST_STEPS = 5
# Each trial reads the whole source, so a large one gets few of them.
_SECONDS = 10
_ORDER = ("sheet", "delimiter", "header", "items_in_rows", "layout", "best", "names", "columns")


def explained(refusal: Unsettled, hints: Hints, attempt: Callable[[Hints], Reading]) -> str:
    """The refusal's cause, and each set of options that then gives a profile beyond doubt."""
    search, lines, seen = _Search(hints, attempt), [], set()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for remedy, reading in search.working(Remedy(""), refusal, _MOST_STEPS):
            if (summary := reading.summary()) not in seen:
                seen.add(summary)
                lines += _lines(remedy, reading, hints)
    if not lines:
        return " ".join([str(refusal), *search.obstacles[:1]])
    return "\n".join([f"{refusal} It can be read with:", *lines])


def _lines(remedy: Remedy, reading: Reading, hints: Mapping[str, Any]) -> list[str]:
    ordered = sorted(remedy.options, key=[*_ORDER, *remedy.options].index)
    options = {
        name: remedy.options[name] for name in ordered if remedy.options[name] != hints[name]
    }
    replaced = [name for name in options if name in ("columns", "names", "layout") and hints[name]]
    instead = f" (in place of your {spell(*replaced)})" if replaced else ""
    meaning = f"If {remedy.meaning}{instead}: " if remedy.meaning else ""
    return [f"  {spell(**options)}", f"      {meaning}{reading.profile}. {reading.echo()}"]


class _Search:
    """Depth first: a remedy may lead to another refusal, which has remedies of its own."""

    def __init__(self, hints: Hints, attempt: Callable[[Hints], Reading]) -> None:
        self.hints, self.attempt = hints, attempt
        self.tried = [dict(hints)]
        self.obstacles: list[str] = []
        self.deadline = time.process_time() + _SECONDS

    def working(
        self, so_far: Remedy, refusal: Unsettled, steps: int
    ) -> Iterator[tuple[Remedy, Reading]]:
        for step in refusal.remedies:
            # A later step may narrow the columns down, but not take back what was supposed.
            if any(
                so_far.options.get(name, value) != value
                for name, value in step.options.items()
                if name not in ("columns", "names", "missing")
            ):
                continue
            remedy = so_far.then(step)
            if "missing" in step.options:
                earlier = so_far.options.get("missing") or as_list(self.hints["missing"])
                remedy.options["missing"] = list(
                    dict.fromkeys([*earlier, *step.options["missing"]])
                )
            options = {**self.hints, **remedy.options}
            spent = len(self.tried) > _MOST_TRIALS or time.process_time() > self.deadline
            if spent or any(str(options) == str(earlier) for earlier in self.tried):
                continue
            self.tried.append(options)
            try:
                reading = self.attempt(completed(options))
            except KemenyError as error:
                further = (
                    list(self.working(remedy, error, steps - 1))
                    if steps and isinstance(error, Unsettled)
                    else []
                )
                yield from further
                if not further and remedy.meaning and "delimiter" not in step.options:
                    self.obstacles.append(f"If {remedy.meaning}, then {error}")
            else:
                yield remedy, reading
