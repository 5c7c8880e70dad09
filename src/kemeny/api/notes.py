"""The remarks under a result: what a reader must know so as not to be misled by it."""

from kemeny.data.profile import Unranked
from kemeny.support.spelling import spell

# For each rule: what it does, and the data that it suits.
_RULES = {
    "ignore": ("are ignored", "skipped questions, missing scores and matches"),
    "below": ("count as behind the ranked ones, in no order", "top-k lists"),
    "last": ("count as tied in last place", "ballots on which all the rest are equally bad"),
}


def rule_note(unranked: Unranked) -> str:
    """Which rule for unranked items was used, and which data each of the three suits."""
    does, suits = _RULES[unranked]
    others = ", and ".join(
        f"{spell(unranked=rule)} for {data}"
        for rule, (_, data) in _RULES.items()
        if rule != unranked
    )
    return f"Unranked items {does}, which suits {suits}. Use {others}."
