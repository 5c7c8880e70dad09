"""What the text of a cell means: nothing, a number, a name, or an answer on a scale in words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress
from typing import Self

import numpy as np

from kemeny.utils.arrays import Array
from kemeny.utils.names import name_key, tidy

_MISSING = r",na,n/a,#n/a,nan,null,\n,%,-,--,–,—,undervote,overvote,skipped"
MISSING = frozenset(_MISSING.split(","))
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
SCORELINE = re.compile(
    r"\[?(\d{1,4}(?:\.5)?|1/2|½) ?(?:[-–:]|, (?=\d+\])) ?(?!0\d)(\d{1,4}(?:\.5)?|1/2|½)\]?"
    r"(?i: ?(?:\(.{1,20}\)|a\.?e\.?t\.?|ot|so))?"
)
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
    rf"({_AMOUNT}) ?(?:(?:±|\+/?-|\+(?=\d+\.)) ?{_AMOUNT}|\(±? ?{_AMOUNT}\)|[*†‡]+|points?|pts"
    r"|stars?)|(?:rank(?:ed)?|choice|preference|priority|place) ?[#:]? ?(\d+)(?:st|nd|rd|th)?",
    re.IGNORECASE,
)
# Two measures in one cell, but no fraction like 1/2.
TWO_FIGURES = re.compile(r"(-?\d+\.\d+|\d\d+) ?(?:/ ?\d\d+|[/±(] ?-?\d+\.\d.*)$")
_NO_FIRST_FIGURE = re.compile(r"(?i)-/|nan ?[/+±]")
# A number among numbers, but elsewhere a name or a class: T2, =2, <0.01, 201-250, 601+, 1 - Best.
_PLACE = re.compile(
    r"(?:T-?|[=<>≤≥] ?)(\d*\.?\d+(?:e-\d+)?)"
    r"|(\d+(?:\.\d+)?)(?:[T=+]| ?[-–—] ?[\d.]+| [-–=] [^\W\d].*)"
)
# So are a time, and a sailor's place that is discarded or was given as a penalty: (5), 9 DNF.
DURATION = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d(?:[.,]\d+)?)")
_PENALTY = "(?:DN[CEFS]|DSQ|RET|OCS|BFD|UFD|NSC|RDG|ZFP|SCP)"
_SAILED = rf"(?:{_PENALTY}[ /-])?(\d{{1,3}}(?:\.[05]0?)?)(?:[ /]{_PENALTY})?"
DISCARD = re.compile(rf"(?=\(.*\)$|.*{_PENALTY})\(?{_SAILED}\)?$")
# One quick test, which spares a million names all of the above.
_FORMS = (_ANNOTATED, TWO_FIGURES, _NO_FIRST_FIGURE, _PLACE, DURATION, DISCARD)
_MORE_THAN_A_NAME = re.compile("|".join(form.pattern.removeprefix("(?i)") for form in _FORMS), re.I)
# Answers that are no point of the scale.
NO_OPINION = re.compile(
    r"(i )?(do ?n.?t|do not|did ?n.?t|did not|have ?n.?t|have not|can ?n?.?t) .*|prefer not.*"
    r"|not (applicable|sure)|does not apply|no (opinion|answer|basis.*)|unsure|unfamiliar.*"
    r"|n/?a\b.*"
)
_GOOD = (
    r"agree|satisfied|important|likely|good|favou?rabl[ey]|useful|helpful|preferred|interested|like"
    r"|easy|often|frequently|positive|relevant|effective|valuable|support|high|familiar|happy"
    r"|confident|comfortable|appealing|concerned|well|much|yes|true|top|major|favou?rite"
)
_BAD = r"poor|bad|rarely|seldom|difficult|hard|negative|oppose|low|no|false|bottom"
# The first pattern that is found in an answer gives its grade.
_GRADES = {
    r"neutral|neither|undecided|average|medium|middle|meh|indifferent|ok(ay)?|fair|maybe": 0,
    r"at all|never|terrible|awful|hate|worst|least|useless": -3,
    r"always|excellent|love|best|critical|essential|must have|outstanding": 3,
    r"not (very|so|too|really)": -0.5,
    rf"(not |un|dis|in|ir)({_GOOD})|{_BAD}": -1,
    r"sometimes|occasionally|nice to have|minor": 0.5,
    _GOOD: 1,
}
_DEGREES = {
    r"extremely|most|absolutely|completely|definitely|totally": 3,
    r"strongly|very|highly": 2,
    r"quite|fairly|mostly": 0.9,
    r"moderately": 0.7,
    r"somewhat|rather|probably|partly": 0.5,
    r"slightly|little|less": 0.3,
}


def _number(text: str, decimal: str) -> float:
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
    """The cell's value if the decimal mark is a point, and if it is a comma; NaN for no number."""
    if text.isascii() and text.replace(".", "", 1).isdigit():
        value = float(text)
        if "." not in text:
            return value, value
        return value, _number(text, ",") if text[-4:-3] == "." else np.nan
    if text.endswith("½") and re.fullmatch(r"\d{0,4}½", text):
        return (float(text[:-1] or 0) + 0.5,) * 2
    if len(text) > 60 or not _MAY_BE_NUMBER.fullmatch(text):
        return np.nan, np.nan
    return _number(text, "."), _number(text, ",")


def scoreline(text: str) -> float:
    """What a score like "2-1" means for the first side: 1, 0 or -1. NaN for any other text."""
    if not (line := SCORELINE.fullmatch(text)):
        return np.nan
    first, second = (0.5 if goals in ("1/2", "½") else float(goals) for goals in line.groups())
    return float(np.sign(first - second))


def usual_spellings(names: Iterable[tuple[str, int]]) -> dict[str, str]:
    """Map each case-folded name to its most frequent spelling, given (name, count) pairs."""
    uses: Counter[str] = Counter()
    for name, times in names:
        uses[tidy(name)] += times
    usual = {spelling.casefold(): spelling for spelling in uses}
    if len(usual) < len(uses):
        # Of equally frequent spellings, "Pizza" is taken before "pizza" and "PIZZA".
        ranked = sorted(uses, key=lambda s: (uses[s], s[:1].isupper(), not s.isupper(), s))
        usual = {spelling.casefold(): spelling for spelling in ranked}
    return usual


@dataclass(frozen=True)
class Vocabulary:
    """Facts about texts, each an array that a cell's code indexes.

    Attributes
    ----------
    point, comma
        Its value with a decimal point and with a decimal comma, or NaN.
    missing
        Whether it means unranked.
    place
        Whether it is a word like "T2" or "201-250", which has a value if it stands among numbers.
    annotated
        Whether it is a number with more to it, like "71.2 ± 0.4" or "Rank 2".
    """

    texts: list[str]
    point: Array
    comma: Array
    missing: Array
    place: Array
    annotated: Array

    @classmethod
    def of(cls, texts: list[str]) -> Self:
        """Parse each text."""
        readings = np.full((len(texts), 2), np.nan)
        missing, place, annotated = np.zeros((3, len(texts)), bool)
        # A million ids are a million texts, so whole numbers are parsed in bulk.
        whole = np.fromiter(map(str.isdecimal, texts), bool, len(texts))
        readings[whole] = np.fromiter(map(float, compress(texts, whole.tolist())), float)[:, None]
        rest = np.flatnonzero(~whole)
        others = [texts[code] for code in rest.tolist()]
        parsed = np.fromiter(chain.from_iterable(map(numbers, others)), float)
        readings[rest] = parsed.reshape(-1, 2)
        folded = list(map(str.casefold, others))
        missing[rest] = list(map(MISSING.__contains__, folded))
        spelled = {at: _SPELLED[text] for at, text in enumerate(folded) if text in _SPELLED}
        if {1, 2} <= set(spelled.values()):  # "First" alone may be a name.
            readings[rest[list(spelled)]] = np.array([*spelled.values()])[:, None]
        for code in np.flatnonzero(np.isnan(readings).all(axis=1)).tolist():
            if not _MORE_THAN_A_NAME.match(text := texts[code]):
                continue
            missing[code] |= bool(_NO_FIRST_FIGURE.match(text))
            match = _ANNOTATED.fullmatch(text) or _PLACE.fullmatch(text) or TWO_FIGURES.match(text)
            match = match or DISCARD.fullmatch(text)
            if time := DURATION.fullmatch(text):
                parts = [float(part.replace(",", ".")) for part in time.groups("0")]
                readings[code], place[code] = np.dot(parts, [3600, 60, 1]), True
            elif match and not np.isnan(values := numbers(match[1] or match[2])).all():
                readings[code], annotated[code] = values, match.re is _ANNOTATED
                place[code] = not annotated[code]
        return cls(texts, readings[:, 0], readings[:, 1], missing, place, annotated)

    def without(self, markers: Sequence[str]) -> Self:
        """A copy in which these further texts or numbers mean unranked."""
        if not markers:
            return self
        folded = {marker.strip().casefold() for marker in markers}
        missing = self.missing | [text.casefold() in folded for text in self.texts]
        missing |= np.isin(self.value, [numbers(marker)[0] for marker in markers]) & ~self.place
        return replace(self.as_words(missing), missing=missing, place=self.place & ~missing)

    def on_scale(self, answers: Sequence[str]) -> Self:
        """A copy in which these answers are scores, the first of them the highest."""
        if not answers:
            return self
        scores = {name_key(answer): len(answers) - at for at, answer in enumerate(answers)}
        own = np.array([scores.get(name_key(text), np.nan) for text in self.texts])
        other = np.isnan(own)
        point, comma = (np.where(other, one, own) for one in (self.point, self.comma))
        return replace(
            self, point=point, comma=comma, missing=self.missing & other, place=self.place & other
        )

    @cached_property
    def array(self) -> Array:
        """The texts themselves."""
        return np.array(self.texts, dtype=object)

    @cached_property
    def value(self) -> Array:
        """Each text's value or NaN, read with a decimal point where both marks would do."""
        return np.where(np.isnan(self.point), self.comma, self.point)

    @cached_property
    def number(self) -> Array:
        """Whether each text is a number in any context, which "T2" and "201-250" are not."""
        return np.asarray(~np.isnan(self.value) & ~self.place)

    @cached_property
    def word(self) -> Array:
        """Whether it is neither a number nor missing."""
        return np.asarray(~self.number & ~self.missing)

    def as_words(self, codes: Array) -> Self:
        """A copy in which the texts that the mask ``codes`` selects are words, and no numbers."""
        point, comma = (np.where(codes, np.nan, one) for one in (self.point, self.comma))
        return replace(self, point=point, comma=comma)


def _first(patterns: dict[str, float], answer: str) -> float | None:
    found = (value for words, value in patterns.items() if re.search(rf"\b({words})\b", answer))
    return next(found, None)


def grade(answer: str) -> float | None:
    """How high an answer stands on its scale; None if it is no such answer.

    >>> [grade(one) for one in ("Very unlikely", "Neutral", "Agree", "(4) Severe", "Paris")]
    [-2, 0, 1, 4.0, None]
    """
    if numbered := re.fullmatch(r"\(([-+]?\d{1,2})\) \D+", answer):
        return float(numbered[1])
    if len(key := name_key(answer)) > 40:
        return None
    base, degree = _first(_GRADES, key), _first(_DEGREES, key)
    return degree if base is None else base * degree if degree and abs(base) == 1 else base
