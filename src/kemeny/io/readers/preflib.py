"""PrefLib's orders, in the present format and that before 2022."""

import re
import warnings

from kemeny.io.hints import Hints, require_no_table_options
from kemeny.io.readers.ballots import Ballots, whole
from kemeny.io.reading import Reading
from kemeny.io.sources import numbered_lines
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.limits import require_size

_HEADER = re.compile(
    r"#\s*(NUMBER ALTERNATIVES|NUMBER VOTERS|ALTERNATIVE NAME (\d{1,9}))\s*:(.*)", re.I
)
_GROUP = re.compile(r"\{([^{}]*)\}|([^,\s]+)")


def read_preflib(text: str, hints: Hints) -> Reading:
    """Lines of ``count: 3,{1,4},2`` under a header that names the alternatives."""
    require_no_table_options(hints, "a PrefLib file")
    lines = numbered_lines(text)
    old = bool(lines) and lines[0][1].isdigit()
    size, names, voters, body = _old_header(lines) if old else _header(lines)
    first = 0 if 0 in names else 1
    if stray := [item for item in names if not first <= item < first + size]:
        raise KemenyError(f"the header names alternative {stray[0]}, but there are {size}.")
    ballots = Ballots(size, len(body), hints, first)
    for at, line in body:
        count, mark, order = line.partition("," if old else ":")
        if not mark:
            raise KemenyError(f"line {at}: expected a count and an order, like 3: 1,{{2,4}},3.")
        groups = [(tied or one).replace(",", " ").split() for tied, one in _GROUP.findall(order)]
        ballots.add(at, whole(count, at), groups)
    if ballots.amounts and voters is not None and voters != sum(ballots.amounts):
        warnings.warn(
            f"The PrefLib header says {voters:,} voters, but the lines add up to "
            f"{sum(ballots.amounts):,}. Is the file whole?",
            KemenyWarning,
            stacklevel=2,
        )
    profile = ballots.profile([names.get(item) or str(item) for item in range(first, first + size)])
    return Reading(profile, "PrefLib orders, best first", place=ballots.place, declared=True)


_Header = tuple[int, dict[int, str], int | None, list[tuple[int, str]]]


def _header(lines: list[tuple[int, str]]) -> _Header:
    names, numbers = {}, {}
    for at, line in lines:
        if match := _HEADER.fullmatch(line):
            if match[2]:
                names[int(match[2])] = match[3].strip()
            else:
                numbers[match[1].upper()] = whole(match[3], at)
    size = numbers.get("NUMBER ALTERNATIVES", max(names, default=0) + (0 in names))
    if not size:
        raise KemenyError('the PrefLib header has no line "# NUMBER ALTERNATIVES: m" with m > 0.')
    body = [(at, line) for at, line in lines if not line.startswith("#")]
    return size, names, numbers.get("NUMBER VOTERS"), body


def _old_header(lines: list[tuple[int, str]]) -> _Header:
    size = whole(lines[0][1], lines[0][0])
    require_size(0, size)
    if len(lines) < size + 2 or lines[size + 1][1].count(",") != 2:
        raise KemenyError(f"expected {size} lines of alternatives, and then one of three totals.")
    parts = ((at, *line.partition(",")) for at, line in lines[1 : size + 1])
    names = {whole(item, at): name.strip() for at, item, _, name in parts}
    at, totals = lines[size + 1]
    return size, names, whole(totals.split(",")[1], at), lines[size + 2 :]
