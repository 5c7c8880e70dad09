"""What a column's heading says that it holds. Each pattern is for the whole of its `words`."""

import re
from functools import lru_cache

from kemeny.io.cells import ORDINALS
from kemeny.utils.names import name_key

_ID = r"(?: ?(?:id|no|number|name|code))?"
_PEOPLE = (
    "respondent|response|participant|judge|voter|user|collector|subject|ballot|rater|assessor"
    "|person|expert|reviewer"
)
_JUDGES = (
    f"{_PEOPLE}|annotator|worker|critic|juror|jury|panell?ist|pollster|ranker|source|list|task"
    "|dataset|benchmark|metric|criterion|query|race|event|poll"
)
_ITEMS = "item|candidate|option|alternative|object|model|product|gene|choice"
_ENTRANTS = (
    "system|method|algorithm|solver|llm|entry|entrant|contestant|competitor|driver|film|movie"
    "|song|album|title|university|institution|college"
)

JUDGE = re.compile(rf"(?:{_JUDGES}){_ID}|who")
NUMBERED_JUDGE = re.compile(rf"(?:{_JUDGES}) (?:\d+|[a-z])")
ITEM = re.compile(rf"(?:{_ITEMS}|{_ENTRANTS})s?{_ID}")
# These are mostly ranked, but may also do the ranking.
ENTRANT = re.compile(
    rf"{ITEM.pattern}|(?:team|player|skater|athlete|school|country|city|language){_ID}"
)
# An id, a name, a time or a comment.
LABEL = re.compile(
    rf"(.* )?(id|timestamp)|#|no|nr|index|row|unnamed 0|(?:{_PEOPLE}){_ID}"
    r"|((start|end|completion|recorded|submit) ?)?(date|time)|((first|last) )?name"
    r"|e ?mail( address)?|ip ?address|comments?|notes?|remarks?"
)
REMARK = re.compile(r"comments?|notes?|remarks?")
# A label, or a fact about the row that is often written as a number.
BACKGROUND = re.compile(rf"{LABEL.pattern}|age( ?group)?|sex|gender|year")
WEIGHT = re.compile(
    r"wk|wt|wgt|tally|occurrences|multiplicity"
    r"|(.* )?weights?|counts?|freq(uency)?|n|((n|num|no|number|#|total) ?(of )?)?"
    r"(votes|voters|judges|ballots|respondents|responses|people|participants)"
)
RANK = re.compile(r"(\w+ )?(rank(ing)?|position|pos|place|placing)( order)?|order|preference")
SCORE = re.compile(r"(\w+ )?(scores?|ratings?|points|pts)")
WINNER = re.compile(r"(\w+ )?winner( \w+)?|won by|preferred|chosen|better")
LOSER = re.compile(
    r"(loser|l ?team)( ?(id|name|tie))?|losing \w+|los[es] (team|player)|worse|rejected"
)
OUTCOME = re.compile(
    rf"{WINNER.pattern}|(\w+ ){{0,2}}(result|outcome|won|wins?|selected|chosen|preferred)( flag)?"
    r"|res|ftr|verdict|choice|preference|label"
    r"|vote|decision|judge?ment|(chosen|selected|winning|preferred)( \w+){1,2}"
)
DRAW = re.compile(r"(is |was )?(a )?(draws?|drawn|ties?|tied)( flag)?")
# Among judges' scores, a column that sums them up or describes the item.
SUMMARY = re.compile(r"(rank|average|avg|mean|total|overall)\b.*|score")
DESCRIPTION = re.compile(
    r"(# ?)?(params|parameters)\b.*|model size.*|(.* )?(std|stderr|sd|ci)|downloads|likes|n"
    r"|\w+ number|place|pos(ition)?|time"
)
# These mostly do the same, but may also be criteria.
DOUBTFUL = re.compile(
    r"(.* )?(year|size|count|tokens|context( length| window)?|votes|flag|seed|age band)( [bkmt])?"
    r"|(n|num|number of|no of|#) .*|(final|consensus|composite|median|sum|nett?)\b.*|points|pts"
    r"|games|matches|played|entries|submissions|version|month|week|season"
)
LOWER_IS_BETTER = re.compile(
    r"(.* )?((wer|cer|ppl|perplexity|ece|r?mse|mae|fid|latency|lower is better)( .*)?"
    r"|errors?( rate| score)?|penalty( points)?|loss|cost|price|(run ?)?time"
    r"|p ?val(ue)?|p ?adj|fdr)"
)

_PLACE = (
    "rank(?:ing|ed)?|choice|pos(?:ition)?|place|pref(?:erence)?|priority|pick|top"
    "|rango?|platz|wahl|choix|plaats|keuze|puesto|lugar|posici[oó]n|posto|scelta|plats|sija"
    "|miejsce|место|順位|排名"
)
_NTH = "|".join([r"\d{1,5}", *ORDINALS])
_POSITION = re.compile(
    rf"(?:.* )?(?:{_PLACE}) #? ?(?P<after>\d{{1,5}})(?: of \d+)?(?: \D*)?"
    rf"|(?:.* )?(?P<before>{_NTH})(?: st| nd| rd| th| er| e)? (?:{_PLACE})\b.*"
    rf"|(?:# ?|第 )?(?P<alone>{_NTH})(?: st| nd| rd| th| 位)?"
)
_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=[^\d])(?=\d)|[^\w#]|_"
    r"|(?i:(?<=home|away)(?=team|goal|score))"
)


@lru_cache(maxsize=1 << 16)
def words(heading: str) -> str:
    """A heading as plain words.

    >>> words("HomeTeam_ID"), words("rank1")
    ('home team id', 'rank 1')
    """
    return name_key(_WORD_BREAK.sub(" ", heading[:200]))


def position(heading: str) -> int | None:
    """The place that a heading like "2nd" or "Mayor, choice 2" names."""
    match = _POSITION.fullmatch(words(re.sub(r"(?<=\S) +\(.*\)$", "", heading[:200])))
    if match is None:
        return None
    place = match["after"] or match["before"] or match["alone"]
    return ORDINALS.index(place) + 1 if place in ORDINALS else int(place)


def runs_downward(heading: str) -> bool:
    """Whether a heading is that of a measure of which less is better."""
    return "↓" in heading or bool(LOWER_IS_BETTER.fullmatch(words(heading)))
