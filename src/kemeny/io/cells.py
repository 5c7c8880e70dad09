"""What the text of a cell means: nothing, a number, or a name."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from kemeny.io.plan import Remedy, Unsettled
from kemeny.utils.errors import KemenyWarning
from kemeny.utils.names import name_key as name_key
from kemeny.utils.names import repeated, tidy
from kemeny.utils.text import listing

MISSING = frozenset(
    [
        "",
        "na",
        "n/a",
        "#n/a",
        "nan",
        "null",
        r"\n",
        "-",
        "--",
        "–",
        "—",
        "undervote",
        "overvote",
        "skipped",
    ]
)

# What vote records write at a rank that went to nobody.
NO_VOTE = re.compile(r"\W?(under|over)[ _-]?votes?|skipped")
# Words that mostly mean unranked, but could be names.
MARKER = re.compile(
    rf"{NO_VOTE.pattern}|under|over|blank|xxx|skip|exhausted|unranked|not ranked|-\d+"
    r"|no (rank|ranking|selection|choice|vote|answer|response|preference)"
)
# Words that are names if anything is ranked below them, and otherwise stand for no vote.
FILLER = re.compile(
    r"(spoil(ed|t)|invalid|void|informal|rejected)( ballot| vote)?|absten\w+|abstain(ed)?"
    r"|none|no ?one|nobody|no ?prefs?"
)

DATE = re.compile(r"\d+([-/.])\d+\1\d")
# Polls put a team's first-place votes after its name, and schedules its rank before it.
BRACKETED = re.compile(r"(?<=[^\d\s])\s*\(\d{1,2}\)$|^\(\d{1,2}\)\s*(?=\D)")
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905

_SPELLED = {
    word + noun: rank
    for rank, word in enumerate(ORDINALS, 1)
    for noun in ("", " choice", " place", " preference")
}
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_ORDINAL = re.compile(
    r"#?(\d+)(?:st|nd|rd|th|(?:\.|er|e|[oa])(?= ))?"
    r"(?: (?:choice|place|preference|pick|priority|rank|favou?rite|wahl|platz|choix|opci[oó]n))?"
    r"(?: ?\([^\W\d][^)]*\))?",
    re.IGNORECASE,
)
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:[, '’]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:[. '’]\d{3})+(?:,\d*)?"),
}

_MAY_BE_NUMBER = re.compile(r"\W{0,3}\d[^:/]*|#?\d.*\)")
_AMOUNT = r"[+−-]?[\d.,]+ ?%?"
# A number with a remark, which can be nothing else: 71.2 ± 0.4, 71.2*, Ranked #2.
_ANNOTATED = re.compile(
    rf"({_AMOUNT}) ?(?:(?:±|\+/?-) ?{_AMOUNT}|\(±? ?{_AMOUNT}\)|[*†‡]+|points?|pts|stars?)"
    r"|(?:rank(?:ed)?|choice|preference|priority|place) ?[#:]? ?(\d+)(?:st|nd|rd|th)?",
    re.IGNORECASE,
)
# Two measures in one cell, but no fraction like 1/2.
TWO_FIGURES = re.compile(r"(\d+\.\d+|\d\d+) ?/ ?(?:\d+\.\d+|\d\d+)")
# A number among numbers, but elsewhere a name or a class: T2, =2, <0.01, 201-250, 601+, 1 - Best.
_PLACE = re.compile(
    r"(?:T-?|[=<>≤≥] ?)(\d*\.?\d+(?:e-\d+)?)"
    r"|(\d+(?:\.\d+)?)(?:[T=+]| ?[-–—] ?[\d.]+| [-–=] [^\W\d].*)"
)


def number(text: str, decimal: str) -> float:
    """The cell's value if ``decimal`` is the decimal mark; NaN if it is no number then."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if ordinal := _ORDINAL.fullmatch(text):
        return float(ordinal[1])
    percent = text.endswith("%")
    text = text.removesuffix("%").strip("$€£ ")
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^\d+\-{decimal}]", "", text)
    if decimal == ",":
        text = "" if "." in text else text.replace(",", ".")
    return float(text) / (100 if percent else 1) if _PLAIN.fullmatch(text) else np.nan


def numbers(text: str) -> tuple[float, float]:
    """The cell's value with a decimal point, and with a decimal comma."""
    if text.isascii() and text.replace(".", "", 1).isdigit():
        value = float(text)
        if "." not in text:
            return value, value
        return value, number(text, ",") if text[-4:-3] == "." else np.nan
    if text.endswith("½") and re.fullmatch(r"\d{0,4}½", text):
        return (float(text[:-1] or 0) + 0.5,) * 2
    if len(text) > 60 or not _MAY_BE_NUMBER.fullmatch(text):
        return np.nan, np.nan
    return number(text, "."), number(text, ",")


def number_within(text: str) -> tuple[str, bool]:
    """The number in a cell that holds more, if any, and whether the cell can be nothing else."""
    match = _ANNOTATED.fullmatch(text) or _PLACE.fullmatch(text) or TWO_FIGURES.fullmatch(text)
    return (match[1] or match[2], match.re is _ANNOTATED) if match else ("", False)


def spelled_ranks(folded: Sequence[str]) -> dict[int, int]:
    """The rank of each text like "second choice", by its index. "First" alone may be a name."""
    ranks = {at: _SPELLED[text] for at, text in enumerate(folded) if text in _SPELLED}
    return ranks if {1, 2} <= set(ranks.values()) else {}


def usual_spellings(names: Iterable[tuple[str, int]]) -> dict[str, str]:
    """For each key, its most frequent spelling, given each name with how often it occurs."""
    uses: Counter[str] = Counter()
    for name, times in names:
        uses[tidy(name)] += times
    # Of equally frequent spellings, "Pizza" is taken before "pizza" and "PIZZA".
    ranked = sorted(uses, key=lambda s: (uses[s], s[:1].isupper(), not s.isupper(), s))
    spellings = {spelling.casefold(): spelling for spelling in ranked}
    alike: dict[str, str] = {}
    for key, spelling in spellings.items():
        other = alike.setdefault(unicodedata.normalize("NFKC", key).rstrip(".,;"), spelling)
        if other != spelling:
            message = f"{listing([other, spelling])} are taken as different names."
            warnings.warn(message, KemenyWarning, stacklevel=2)
    return spellings


def distinct_names(names: Sequence[str], duplicates: str) -> list[str]:
    """The names, if they differ, or else with later ones as ``name (2)`` if that is asked for."""
    twice = repeated(names)
    if twice and duplicates != "number":
        raise Unsettled(
            f"duplicate item name {listing(twice)}.",
            Remedy("they are different items", duplicates="number"),
        )
    if not twice:
        return list(names)
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        taken.add(result[-1])
    return result
