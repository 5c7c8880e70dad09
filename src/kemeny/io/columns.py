"""Columns as users name them: by heading, number, range or glob."""

import fnmatch
import re
from collections.abc import Sequence

from kemeny.io.hints import Columns
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import name_key
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing


def select(given: Columns, headings: list[list[str]], option: str, noun: str) -> list[int]:
    """The places meant by names, numbers from 1, ranges and globs, given each one's headings."""
    chosen: list[int] = []
    for entry in [given] if isinstance(given, str | int) else given:
        found = _find(str(entry), headings, by_name=isinstance(entry, str))
        for part in [] if found else str(entry).split(","):
            if not (more := _find(part.strip(), headings, by_name=True)):
                names = (own[0] or f"{noun} {at}" for at, own in enumerate(headings, 1))
                raise KemenyError(
                    f"there is no {noun} {listing([part])}{option and f' for {spell(option)}'}. "
                    f"The {noun}s are 1 to {len(headings)}: {listing(names, 20)}."
                )
            found += more
        chosen += found
    return list(dict.fromkeys(chosen))


def _find(entry: str, headings: list[list[str]], by_name: bool) -> list[int]:
    if span := re.fullmatch(r"(\d{1,9})(?: ?[-–] ?(\d{1,9}))?", entry, re.ASCII):
        first, last = int(span[1]), int(span[2] or span[1])
        if 1 <= first <= last <= len(headings):
            return list(range(first - 1, last))
    if not by_name or not entry:
        return []
    key = name_key(entry)
    for matches in (
        lambda heading: heading == entry,
        lambda heading: name_key(heading) == key,
        lambda heading: fnmatch.fnmatchcase(name_key(heading), key.replace("[", "[[]")),
    ):
        if found := [at for at, own in enumerate(headings) if any(map(matches, own))]:
            return found
    return []


def span_text(columns: Sequence[int], dash: str = "-") -> str:
    """Columns as a user may type them: ``2,4-6``."""
    runs: list[list[int]] = []
    for column in columns:
        if runs and runs[-1][1] == column:
            runs[-1][1] += 1
        else:
            runs.append([column + 1, column + 1])
    return ",".join(str(first) if first == last else f"{first}{dash}{last}" for first, last in runs)


def in_columns(columns: Sequence[int]) -> str:
    """``in columns 10–15``, for the line that says how a file was read."""
    return f"in column{'s' if len(columns) > 1 else ''} {span_text(columns, '–')}"
