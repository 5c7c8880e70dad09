"""The sentences that open the page: the answer, and how firm it is."""

from collections.abc import Sequence
from dataclasses import replace

from kemeny.analysis import Agreement, Bootstrap, Groups, Optima, Rules
from kemeny.analysis.intervals import FEWEST_SAMPLES
from kemeny.analysis.study import group_numbers
from kemeny.measures.concordance import LEVEL
from kemeny.result import Result
from kemeny.utils.text import counted, percent_up

_MOST_NAMED = 3
_UNRANKED = {
    "ignore": "An item that a judge left out is not held against it.",
    "below": "An item that a judge left out counts as behind all that the judge ranked.",
    "last": "The items that a judge left out count as tied for that judge's last place.",
}


def percent(share: float) -> str:
    """A whole percentage, which reads 0% or 100% only if it is."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def noun(result: Result) -> str:
    """What one row of the data is: a judge, or a comparison if every row is about one pair."""
    lengths = result.profile.lengths
    pairs = result.unranked == "ignore" and len(result.items) > 2 and (lengths == 2).all()
    return "comparison" if pairs or result.judges is None else "judge"


def answer(result: Result) -> str:
    """Who leads, and who follows."""
    if not (levels := list(result.ranking)):
        return "No two items were compared, so there is no ranking."
    if (groups := group_numbers(result).max()) > 1:
        firsts = [name for name, at in zip(result.items, result.places, strict=True) if at == 1]
        return f"The items form {groups:,} groups that nobody compared, led by {named(firsts)}."
    leaders = f"{named(levels[0])} {'comes' if len(levels[0]) == 1 else 'tie for'} first"
    following = levels[1:2]
    if len(levels) > 2 and len(levels[0]) == len(levels[1]) == len(levels[2]) == 1:
        following = [[*levels[1], *levels[2]]]
    if not following:
        return f"{leaders}."
    tie = "a tie of " if len(levels[1]) > 1 else ""
    return f"{leaders}, followed by {tie}{named(following[0])}."


def decision(sampled: Bootstrap | None, agreed: Agreement) -> list[str]:
    """What the shortlist and the test of each item tell the reader to do."""
    said = []
    if sampled is not None and sampled.shortlist is not None and sampled.shortlist_size:
        size, (inside, undecided, _) = sampled.shortlist_size, sampled.shortlist.values()
        if inside:
            said.append(f"For a top {size}, take {named(inside)}.")
        if undecided:
            left = size - len(inside)
            places = "the place that is left" if left == 1 else f"the other {left:,} places"
            wanted = places if inside else f"the top {size}"
            said.append(f"For {wanted}, the data cannot yet choose among {named(undecided)}.")
    if agreed.universe is not None:
        found = f"{len(agreed._significant_rows()) or 'None'} of the {agreed.universe:,} items"
        said.append(f"{found} stood higher on the lists than luck would explain.")
    return said


def firmness(
    agreed: Agreement,
    optima: Optima | None,
    sampled: Bootstrap | None,
    compared: Rules | None,
    groups: Groups | None,
) -> list[str]:
    """Sentences on how firm the answer is, one from each analysis that was run."""
    result, said = agreed.result, []
    # Groups that nobody compared have no one first place to dispute.
    one_leader = group_numbers(result).max(initial=0) <= 1
    if optima is not None and one_leader:
        said.append(_equal_leaders(optima))
    if sampled is not None and one_leader:
        said.append(_first_place(sampled))
    said.append(_consensus(agreed))
    if compared is not None and one_leader:
        said.append(_other_rules(result, compared))
    if groups is not None:
        differ = "differ by more" if groups.p_value <= LEVEL else "are not shown to differ by more"
        said.append(f"The {len(groups.groups)} groups {differ} than chance would explain.")
    return [sentence for sentence in said if sentence]


def cautions(result: Result) -> list[str]:
    """Sentences of caution on what the table does not show."""
    said, placed = [], len(result.order)
    largest = max(map(len, result.ranking), default=0)
    if placed >= 10 and 2 * largest > placed:
        said.append(f"One tie holds {largest:,} of the {placed:,} items, and gives them no order.")
    if flagged := result.little_evidence:
        stand = "stands" if len(flagged) == 1 else "stand"
        said.append(f"{named(flagged)} {stand} high on little evidence.")
    if result.unconnected:
        said.append("There is no order between the groups of items that nobody compared.")
    if result.provisional:
        said.append(f"Provisional, with too few results to rank: {named(result.provisional)}.")
    if result.unplaced:
        said.append(f"Unplaced, for lack of comparisons or of weight: {named(result.unplaced)}.")
    if not result.profile.pairwise and not result.profile.complete and noun(result) == "judge":
        said.append(_UNRANKED[result.unranked])
    return said


def room_left(result: Result) -> str:
    """A sentence on how far an unproved ranking may be from the optimum."""
    if result.excess is None:
        return "A better ranking may exist."
    return (
        "A better ranking may exist, but this one's disagreement is at most "
        f"{percent_up(result.excess)} above the least possible."
    )


def technical(result: Result) -> list[str]:
    """The command line's summary, without the line on the file's reading, which quotes a judge."""
    unread = result._definition.on(replace(result.profile, reading=""))
    return replace(result, _definition=unread).summary().splitlines()


def _equal_leaders(optima: Optima) -> str:
    result = optima.result
    rivals = [
        result.items[item]
        for item in result._standings.listed(None).tolist()
        if optima.best_positions[item] == 1 and result.ranks[item] != 1
    ]
    if not rivals:
        return ""
    return f"Rankings that fit just as well have {named(rivals)} in first place."


def _first_place(sampled: Bootstrap) -> str:
    result = sampled.result
    if len(order := result._standings.listed(None).tolist()) < 2:
        return ""
    if len(sampled.positions) < FEWEST_SAMPLES:
        return "There were too few resamples to tell how firm the order is."
    items, ranks, spans = result.items, result.ranks, [sampled.intervals[item] for item in order]
    rivals = [
        items[item]
        for item, span in zip(order, spans, strict=True)
        if span and span[0] == 1 and ranks[item] != 1
    ]
    others = f"other {noun(result)}s of the same kind"
    # Even judges who toss coins all agree on a pair this often.
    if 0.5**sampled.independent > LEVEL:
        return f"So few independent {noun(result)}s cannot settle first place."
    if rivals:
        return f"First place is not settled: with {others}, {named(rivals)} could also be first."
    if any(span != (1, 1) for span in spans[: ranks.count(1)]):
        return f"First place is not settled: with {others}, the leaders could come in any order."
    firm = sum(span is not None and span[0] == span[1] for span in spans)
    rest = "So is every other position" if firm == len(order) else ""
    rest = rest or f"Of the {len(order):,} positions, {len(order) - firm:,} could shift"
    return f"First place is firm: {others} would very likely give the same. {rest}."


def _consensus(agreed: Agreement) -> str:
    result = agreed.result
    if result.followed is None:
        return ""
    followed = f"The ranking follows {percent(result.followed)} of the preferences given."
    if agreed.concordance_p is None:
        return followed
    if agreed.concordance_p <= LEVEL:
        return f"The {noun(result)}s agree more than chance would explain. {followed}"
    if result._agrees_by_chance():
        return "The judges agree no more than chance. The ranking may mean little."
    return f"The {noun(result)}s are not shown to agree more than chance would explain. {followed}"


def _other_rules(result: Result, compared: Rules) -> str:
    leaders, others = next(iter(result.ranking)), compared.rules[1:]
    dissent: dict[str, list[str]] = {}
    for rule in others:
        if (winner := next(iter(rule.ranking))[0]) not in leaders:
            dissent.setdefault(winner, []).append(rule.name)
    if not dissent:
        same = "the same item" if len(leaders) == 1 else "one of these"
        return f"All {len(others)} other ranking rules that were tried put {same} first."
    clauses = [
        f"{_joined(names)} {'puts' if len(names) == 1 else 'put'} {named([winner])} first"
        for winner, names in dissent.items()
    ]
    return f"The choice of ranking rule matters: {'; '.join(clauses)}."


def named(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    """The first few names in quotes, and how many others there are."""
    if len(names) <= most + 1:
        return _joined([f"“{name}”" for name in names])
    return _joined([*(f"“{name}”" for name in names[:most]), counted(len(names) - most, "other")])


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
