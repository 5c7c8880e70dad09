"""The remarks under a result: what a reader must know so as not to be misled by it."""

from typing import TYPE_CHECKING

import numpy as np

from kemeny.measures.evidence import pair_kinds
from kemeny.profile import Unranked
from kemeny.utils.arrays import Array
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing, number

if TYPE_CHECKING:
    from kemeny.result import Result, Score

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


def score_notes(score: "Score") -> list[str]:
    """The remarks that hold for any ranking of these judges."""
    profile = score.profile
    notes = [] if profile.complete else [rule_note(score.unranked)]
    if profile.dropped and not profile.reading:
        notes.append(f"Left out: {counted(profile.dropped, 'judge')} who ranked nothing.")
    if score.unplaced:
        names = listing(score.unplaced, 50)
        notes.append(f"Unplaced (weight zero, or compared with nothing): {names}.")
    if flagged := score.little_evidence:
        times = dict(zip(score.items, score.ranked_by or (), strict=True))
        named = [f"{listing([n])} ({counted(times[n], 'judge')})" for n in flagged[:_MOST_NAMED]]
        more = f" and {len(flagged) - _MOST_NAMED:,} more" * (len(flagged) > _MOST_NAMED)
        notes.append(
            f"High on little evidence: {', '.join(named)}{more}. "
            f"Other items were ranked by up to {max(times.values()):,}."
        )
    return notes


def result_notes(result: "Result", objective: str, free_ranks: Array | None) -> list[str]:
    """The remarks on a consensus.

    ``objective`` is "" for the distance, and ``free_ranks`` the consensus without constraints.
    """
    notes, demands = [], "objective and any constraints" if objective else "constraints"
    ranks = np.array([rank or 0 for rank in result.ranks])
    if len(group := _large_tie(ranks)):
        demanded = bool(objective) if free_ranks is None else not len(_large_tie(free_ranks))
        cause = f"because of the {demands}. Change those" if demanded else _cause(result, group)
        share = f"{len(group):,} of the {np.count_nonzero(ranks):,} items"
        notes.append(f"One tie holds {share}, {cause} to order them.")
    if result.unconnected:
        firsts = listing(group[0] for group in result.unconnected)
        notes.append(
            f"The items fall into {len(result.unconnected)} groups that nobody compared with "
            f"each other (those of {firsts}), so the order between groups is arbitrary."
        )
    if result.constraint_cost is not None:
        notes.append(f"The {demands} add {number(result.constraint_cost)} to the distance.")
    if result.unique is False:
        notes.append("Not unique: another ranking has the same distance.")
    return notes


def _large_tie(ranks: Array) -> Array:
    """The items of a tie that holds most of those placed, if there is one. 0 is unplaced."""
    sizes = np.bincount(ranks, minlength=2)[1:]
    if sizes.sum() < _LEAST_ITEMS_FOR_LARGE_TIE or 2 * sizes.max() <= sizes.sum():
        return ranks[:0]
    return np.flatnonzero(ranks == sizes.argmax() + 1)


def _cause(result: "Result", group: Array) -> str:
    """Why these items are tied, and the start of a sentence on what would order them.

    A tie is cheaper than both orders only where judges tie the pair: themselves, or by the rule
    "last". Without that, it merely costs no more than an order.
    """
    strict = f"Use {spell(ties=False)}"
    if result.method in _BY_SCORE:
        return (
            f"because {result.method} gives them one score. Use {spell(method='auto', ties=False)}"
        )
    if result.judges is None:
        return f"because no order of them was found to cost less. {strict}"
    among = pair_kinds(result.profile, group)
    if result.unranked == "last" and among.both_unranked > among.tied:
        return (
            f"because under {spell(unranked='last')} each judge votes to tie all that it left "
            f"out. Use {spell(unranked='below')}"
        )
    if among.tied:
        overall = pair_kinds(result.profile, np.flatnonzero([bool(r) for r in result.ranks]))
        shares = [f"{100 * k.tied / (k.tied + k.ordered):.3g}" for k in (overall, among)]
        everywhere, here = (f"{float(s):.0f}%" if float(s) >= 1 else f"{s}%" for s in shares)
        return (
            f"because {everywhere} of the judges' comparisons are ties or draws ({here} among "
            f"these items), and each is a vote for a tie. {strict}"
        )
    if among.ordered or (among.one_unranked and result.unranked != "ignore"):
        return f"because the judges are evenly split on them, or go round in circles. {strict}"
    remedy = f"If being ranked at all is a merit, use {spell(unranked='below')}"
    return f"because no judge compared them. {remedy if among.one_unranked else strict}"
