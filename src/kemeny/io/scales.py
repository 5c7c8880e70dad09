"""Answers in words, such as "Strongly agree", and the order in which such a scale runs."""

import re

from kemeny.utils.names import name_key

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
