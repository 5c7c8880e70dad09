"""What a column's heading says that it holds."""

import re
from collections.abc import Sequence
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
    "|(?:\\w+ )?(?:dataset|benchmark)|metric|criterion|query|keyword|race|event|poll|sheet|heat"
    "|sample|patient|study"
)
_DOCUMENT = "document|doc|passage|url"
_ITEM = (
    "(?:item|candidate|option|alternative|object|model|product|gene|choice|system|method|algorithm"
    "|strategy|variety|genotype|cultivar|clone|treatment|engine|solver|classifier|llm|entry"
    "|entrant|contestant|competitor|driver|film|movie|song|album"
    f"|title|university|institution|college|{_DOCUMENT})s?{_ID}"
)
_ENTRANT = f"{_ITEM}|(?:team|player|skater|athlete|school|country|city|language|geno?){_ID}"
_SERIAL = r"(.* )?(id|timestamp)|#|no|nr|index|row|line|lane|seq(uence)?|unnamed 0"
_REMARK = "comments?|notes?|remarks?"
_LABEL = (
    rf"{_SERIAL}|{_REMARK}|(?:{_PEOPLE}){_ID}|((first|last) )?name|e ?mail( address)?|ip ?address"
    r"|((start|end|completion|recorded|submit) ?)?(date|time)"
)
BEST, WORST = "best|most|pos(itive)?|top", "worst|least|neg(ative)?|bottom"
_QUERY = rf"(query|keyword|search (query|term))( text)?{_ID}|q ?id"
_WINNER = r"(\w+ )?winner( \w+)?|won by|preferred|chosen|better"

# Each pattern is for the whole of a heading's `words`. Compiling them all would slow the start.
KINDS = {
    "judge": rf"(?:{_JUDGES}){_ID}|who",
    "numbered judge": rf"(?:{_JUDGES}) (?:\d+|[a-z])",
    "item": _ITEM,
    "entrant": _ENTRANT,  # mostly ranked, but may also do the ranking
    "location": "lane|line|row|col|plot",
    "document": f"(?:{_DOCUMENT}){_ID}",
    "giver": r"from\b.*|instance|problem|tournament",
    "receiver": rf"{_ENTRANT}|to\b.*",
    "occasion": "seed|fold|run|trial|iter(ation)?|rep(eat|etition|licate)?|round|week|season|game"
    "|match|edition|block|loc(ation)?|env(ironment)?",
    "query": _QUERY,
    "problem": rf"{_QUERY}|(topic|question|term|contest|category|program)( text)?{_ID}",
    "measure": r"(.* )?(acc(uracy)?|f 1|precision|recall|auc|mrr|ndcg|map|bleu|elo|rate|yield)"
    "( .*)?",
    "serial": _SERIAL,
    "value": r"(\w+ )?value(?<!p value)",
    "time": "time",
    "when": "date|time|timestamp|year",
    "order": "ballot|response",
    "remark": _REMARK,
    "label": _LABEL,
    "background": rf"{_LABEL}|age( ?group)?|sex|gender|year|(.* )?(zip|post ?code|code)",
    "weight": r"wk|wt|wgt|tally|occurrences|multiplicity|(.* )?weights?|counts?|freq(uency)?|n"
    r"|((n|num|no|number|#|total) ?(of )?)?"
    r"(votes|voters|judges|ballots|respondents|responses|people|participants|papers)"
    r"|anzahl|stimmen|voix|effectif|votos|aantal",
    "rank": r"(\w+ )?(rank(ing)?|position|pos|place|placing)( order)?|order|preference",
    "score": r"(\w+ )?(scores?|ratings?|points|pts)",
    "winner": _WINNER,
    "winning side": r"(winner|w ?team)( ?(id|name|tie))?|winning \w+|win (team|player)|preferred"
    r"|better|chosen",
    "losing side": r"(loser|l ?team)( ?(id|name|tie))?|losing \w+|los[es] (team|player)|worse"
    r"|rejected",
    "outcome": rf"{_WINNER}|(\w+ ){{0,2}}(result|outcome|won|wins?|selected|chosen|preferred)"
    r"( flag)?|res|ftr|verdict|choice|preference|label|vote|decision|judge?ment"
    r"|(chosen|selected|winning|preferred)( \w+){1,2}",
    "verdict": r"(best|worst|most|least|favou?rite)\b.*|\w+ (best|worst)",
    "draw": r"(is |was )?(a )?(draws?|drawn|ties?|tied)( flag)?",
    "cast vote": r"(.* )?(ballot|precinct|tabulator|cvr|cast vote)( .*)?",
    # Among judges' scores: a column that sums them up, that describes the item, or that mostly
    # does one of these but may be a criterion.
    "summary": r"(rank|average|avg|mean|schnitt|total|overall)\b.*|score|tot",
    "total": r"average|avg|mean|total|nett?",
    "description": r"(# ?)?(params|parameters)\b.*|model size.*|(.* )?(std|stderr|sd|ci)|downloads"
    r"|likes|n|\w+ number|(start|sail|car) (no|nr)|bib|entrez|chr(omosome)?"
    r"|place|platz|pos(ition)?|time",
    "doubtful": r"(.* )?(year|size|count|tokens|context( length| window)?|votes|flag|seed|age band)"
    r"( [bkmt])?|(n|num|number of|no of|#) .*|(final|composite|median|sum|nett?)\b.*"
    r"|(.* )?consensus\b.*|points|pts|games|matches|played|entries|submissions|version|month|week"
    "|season",
    "cost": r"(.* )?((wer|cer|ppl|perplexity|ece|r?mse|mae|fid|latency|cost|price)( .*)?|seconds"
    r"|secs?|ms|errors?( rate| score)?|penalty( points)?|loss|duration|(run ?)?time"
    r"|p ?val(ue)?|p ?adj|fdr)",
}
# Leaderboards rank these families of models, whatever their columns are headed.
_MODEL = re.compile(
    r"(?i)gpt|llama|claude|gemini|gemma|qwen|mi[sx]tral|deepseek|bert|bm25|resnet|xgboost"
)
_ARROWS = {
    "low": re.compile(r"(?i)[↓⬇▼🔽]|downarrow|(lower|less|smaller)( is |=| = | )better"),
    "high": re.compile(r"(?i)[↑⬆▲🔼]|uparrow|(higher|more|larger)( is |=| = | )better"),
}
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


@lru_cache(maxsize=1 << 16)
def says(heading: str, *kinds: str) -> bool:
    """Whether a heading is of one of these kinds."""
    return any(re.fullmatch(KINDS[kind], words(heading)) for kind in kinds)


def are_models(names: Sequence[str]) -> bool:
    """Whether a fair share of these names are those of well-known models."""
    return sum(bool(_MODEL.search(name)) for name in names) > len(names) / 6


def stated_direction(heading: str) -> str | None:
    """Whether "low" or "high" is best, if a heading says so, as "WER ↓" does."""
    return next((best for best, arrow in _ARROWS.items() if arrow.search(heading)), None)


def lower_is_better(heading: str) -> bool:
    """Whether a heading is that of a measure of which less is better."""
    return (stated_direction(heading) or says(heading, "cost")) in ("low", True)
