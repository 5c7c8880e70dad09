"""Formats that know their items by number: PrefLib, old and new, and BLT."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from kemeny.data.limits import require_size
from kemeny.data.profile import Profile
from kemeny.formats.cells import distinct_names
from kemeny.formats.hints import Hints
from kemeny.formats.judges import with_reading
from kemeny.support.errors import KemenyError, KemenyWarning
from kemeny.support.text import listing

PREFLIB_SUFFIXES = (".soc", ".soi", ".toc", ".toi", ".cat")
_PREFLIB = re.compile(
    r"^\s*#\s*(NUMBER ALTERNATIVES|ALTERNATIVE NAME \d+)\s*:", re.MULTILINE | re.I
)
_OLD_PREFLIB = re.compile(r"\s*\d+\s*[\r\n]\s*1 ?,[^\r\n]*[^\d\s,]")
_BLT = re.compile(r"\s*\d+[ \t]+\d+\s*[\r\n](\s*-\d+)*\s*[\d. \t=-]*\b0\s*[\r\n]")
_HEADER = re.compile(
    r"#\s*(NUMBER ALTERNATIVES|NUMBER VOTERS|ALTERNATIVE NAME (\d{1,9}))\s*:(.*)", re.I
)
_GROUP = re.compile(r"\{([^{}]*)\}|([^,\s]+)")


class _Ballots:
    """Orders of numbered items, gathered line by line."""

    def __init__(self, size: int, most: int, hints: Hints) -> None:
        require_size(most, size)
        self.levels = np.zeros((most, size), np.float32)
        self.amounts: list[float] = []
        self._repeats = hints.repeats

    def add(self, line: int, amount: float, groups: list[list[str]]) -> None:
        size = self.levels.shape[1]
        level_of: dict[int, int] = {}
        for level, group in enumerate(filter(None, groups), 1):
            for token in group:
                item = _whole(token, line)
                if not 1 <= item <= size:
                    raise KemenyError(f"line {line}: unknown item {item}; they are 1 to {size}.")
                if item - 1 in level_of and self._repeats != "first":
                    raise KemenyError(
                        f"line {line}: item {item} is ranked twice. Fix the line, or pass "
                        "--repeats first."
                    )
                level_of.setdefault(item - 1, level)
        self.levels[len(self.amounts), list(level_of)] = list(level_of.values())
        self.amounts.append(amount)

    def profile(self, names: list[str], kept: list[int] | slice = slice(None)) -> Profile:
        if not self.amounts:
            raise KemenyError("there are no ballots.")
        amounts, levels = np.array(self.amounts), self.levels[: len(self.amounts)][:, kept]
        role: Any = {"weights" if (amounts % 1).any() else "counts": amounts}
        ranks = np.where(levels > 0, levels, np.float32(np.nan))
        return Profile.from_ranks(ranks, distinct_names(names, "number"), **role)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not empty, stripped, with their numbers."""
    lines = enumerate(re.split(r"\r\n?|\n", text.replace("\xa0", " ")), 1)
    return ((at, bare) for at, line in lines if (bare := line.strip().strip("\ufeff\x1a")))


def _whole(token: str, line: int) -> int:
    token = token.strip()
    if not (token.isascii() and token.isdigit() and len(token) < 19):
        raise KemenyError(f"line {line}: expected a whole number, not {listing([token])}.")
    return int(token)


def is_preflib(text: str) -> bool:
    return bool(_PREFLIB.search(text[:20_000]) or _OLD_PREFLIB.match(text[:1000]))


def read_preflib(text: str, hints: Hints) -> Profile:
    """Lines of ``count: 3,{1,4},2`` under a header that names the alternatives."""
    hints.require_no_table_options("a PrefLib file")
    lines = list(numbered_lines(text))
    old = bool(lines) and lines[0][1].isdigit()
    size, names, voters, body = _old_header(lines) if old else _header(lines)
    ballots = _Ballots(size, len(body), hints)
    for at, line in body:
        count, mark, order = line.partition("," if old else ":")
        if not mark:
            raise KemenyError(f"line {at}: expected a count and an order, like 3: 1,{{2,4}},3.")
        groups = [(tied or one).replace(",", " ").split() for tied, one in _GROUP.findall(order)]
        ballots.add(at, _whole(count, at), groups)
    if ballots.amounts and voters is not None and voters != sum(ballots.amounts):
        warnings.warn(
            f"The PrefLib header says {voters:,} voters, but the lines add up to "
            f"{sum(ballots.amounts):,}. Is the file whole?",
            KemenyWarning,
            stacklevel=2,
        )
    profile = ballots.profile([names.get(item) or str(item) for item in range(1, size + 1)])
    return with_reading(profile, "PrefLib orders, best first")


_Header = tuple[int, dict[int, str], int | None, list[tuple[int, str]]]


def _header(lines: list[tuple[int, str]]) -> _Header:
    names, numbers = {}, {}
    for at, line in lines:
        if match := _HEADER.fullmatch(line):
            if match[2]:
                names[int(match[2])] = match[3].strip()
            else:
                numbers[match[1].upper()] = _whole(match[3], at)
    size = numbers.get("NUMBER ALTERNATIVES", max(names, default=0))
    if not size:
        raise KemenyError('the PrefLib header has no line "# NUMBER ALTERNATIVES: m" with m > 0.')
    if stray := [item for item in names if not 1 <= item <= size]:
        raise KemenyError(f"the header names alternative {stray[0]}, but they are 1 to {size}.")
    body = [(at, line) for at, line in lines if not line.startswith("#")]
    return size, names, numbers.get("NUMBER VOTERS"), body


def _old_header(lines: list[tuple[int, str]]) -> _Header:
    size = _whole(lines[0][1], lines[0][0])
    require_size(0, size)
    if len(lines) < size + 2 or lines[size + 1][1].count(",") != 2:
        raise KemenyError(f"expected {size} lines of alternatives, and then one of three totals.")
    parts = ((at, *line.partition(",")) for at, line in lines[1 : size + 1])
    names = {_whole(item, at): name.strip() for at, item, _, name in parts}
    at, totals = lines[size + 1]
    return size, names, _whole(totals.split(",")[1], at), lines[size + 2 :]


def is_blt(text: str) -> bool:
    return _BLT.match(text[:5000]) is not None


def read_blt(text: str, hints: Hints) -> Profile:
    """Candidates and seats; lines of weight, candidates and 0; a lone 0; then quoted names."""
    hints.require_no_table_options("a BLT file")
    lines = [(at, line) for at, line in numbered_lines(text) if not line.startswith("#")]
    words = [re.sub(r"^\([^)]*\)|#.*", "", line).split() for _, line in lines]
    if ["0"] not in words or not words[0]:
        raise KemenyError("a BLT file's ballots end with a line that has only 0. Is it whole?")
    size, end = _whole(words[0][0], lines[0][0]), words.index(["0"])
    ballots, withdrawn = _Ballots(size, end, hints), set()
    for (at, _), tokens in zip(lines[1:end], words[1:end], strict=True):
        if tokens and tokens[0].startswith("-"):
            withdrawn |= {_whole(token.removeprefix("-"), at) - 1 for token in tokens}
        elif len(tokens) < 2 or tokens[-1] != "0" or not re.fullmatch(r"\d+\.?\d*", tokens[0]):
            raise KemenyError(f"line {at}: a ballot is a weight, candidates' numbers, and then 0.")
        else:
            ballots.add(at, float(tokens[0]), [t.split("=") for t in tokens[1:-1] if t != "-"])
    names = []
    for _, line in lines[end + 1 :]:
        quoted = re.findall(r'["“]((?:[^"”]|"")*)["”]', line)
        names += [name.replace('""', '"').strip() for name in quoted] or [line]
    if len(names) < size:
        raise KemenyError(f"there are {size} candidates, but {len(names)} names after the ballots.")
    kept = [item for item in range(size) if item not in withdrawn]
    notes = [f"withdrawn: {listing(names[i] for i in range(size) if i in withdrawn)}"]
    profile = ballots.profile([names[item] for item in kept], kept)
    return with_reading(profile, "BLT ballots, best first", notes if withdrawn else [])
