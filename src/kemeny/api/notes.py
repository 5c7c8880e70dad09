"""The remarks under a result: what a reader must know so as not to be misled by it."""

from typing import TYPE_CHECKING

from kemeny.profile import Unranked
from kemeny.utils.spelling import spell

if TYPE_CHECKING:
    pass

# For each rule: what it does, and the data that it suits.
_RULES = {
    "ignore": ("are ignored", "skipped questions, missing scores and matches"),
    "below": ("count as behind the ranked ones, in no order", "top-k lists"),
    "last": ("count as tied in last place", "ballots on which all the rest are equally bad"),
}
# The methods that tie items because their scores are equal, whatever a tie costs.
_BY_SCORE = ("borda", "copeland", "schulze", "ranked-pairs", "bradley-terry")
_LEAST_ITEMS_FOR_LARGE_TIE = 10
_MOST_NAMED = 5


def rule_note(unranked: Unranked) -> str:
    """Which rule for unranked items was used, and which data each of the three suits."""
    does, suits = _RULES[unranked]
    others = ", and ".join(
        f"{spell(unranked=rule)} for {data}"
        for rule, (_, data) in _RULES.items()
        if rule != unranked
    )
    return f"Unranked items {does}, which suits {suits}. Use {others}."
