"""What the text of a cell means: nothing, a number, or a name."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from kemeny.data.names import name_key as name_key
from kemeny.data.names import repeated
from kemeny.data.names import tidy as tidy
from kemeny.support.errors import KemenyError, KemenyWarning
from kemeny.support.text import listing

MISSING = frozenset(
    ["", "na", "n/a", "#n/a", "nan", "null", "-", "–", "—", "undervote", "overvote", "skipped"]
)

ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905

_SPELLED = re.compile(rf"({'|'.join(ORDINALS)})(?: (?:choice|place|preference))?")
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_ORDINAL = re.compile(
    r"#?(\d+)(?:st|nd|rd|th)?(?: (?:choice|place))?(?: ?\([^\W\d][^)]*\))?", re.IGNORECASE
)
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:[, '’]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:[. '’]\d{3})+(?:,\d*)?"),
}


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
    if text.isascii() and text.isdigit():
        return (float(text),) * 2
    if len(text) > 60 or not re.search(r"\d", text[:4]):
        return np.nan, np.nan
    return number(text, "."), number(text, ",")


def spelled_ranks(texts: Sequence[str]) -> dict[int, int]:
    """The rank of each text like "Second choice", by its index. "First" alone may be a name."""
    matches = (_SPELLED.fullmatch(text.lower()) for text in texts)
    ranks = {at: ORDINALS.index(match[1]) + 1 for at, match in enumerate(matches) if match}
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
        raise KemenyError(
            f"duplicate item name {listing(twice)}. Rename them, or pass --duplicates number "
            "to keep them apart."
        )
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        taken.add(result[-1])
    return result
