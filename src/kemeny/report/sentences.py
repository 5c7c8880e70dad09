"""The sentences that open the page: the answer, and how firm it is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kemeny.analysis import Agreement, Bootstrap, Optima, Rules
from kemeny.analysis.agreement_result import ONLY_LISTED
from kemeny.analysis.bootstrap_result import FEWEST_SAMPLES
from kemeny.analysis.listing import shown_items
from kemeny.result import Result
from kemeny.utils.text import counted, percent_up

if TYPE_CHECKING:
    from kemeny.report.page import Report

_LEVEL = 0.05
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
    lengths = np.count_nonzero(result.profile.levels, axis=1)
    pairs = result.unranked == "ignore" and len(result.items) > 2 and (lengths == 2).all()
    return "comparison" if pairs or result.judges is None else "judge"


def answer(result: Result) -> str:
    """Who leads, and who follows."""
    if not (levels := list(result.ranking)):
        return "No two items were compared, so there is no ranking."
    leaders = f"{_named(levels[0])} {'comes' if len(levels[0]) == 1 else 'tie for'} first"
    following = levels[1:2]
    if len(levels) > 2 and len(levels[0]) == len(levels[1]) == len(levels[2]) == 1:
        following = [[*levels[1], *levels[2]]]
    if not following:
        return f"{leaders}."
    return f"{leaders}, followed by {'a tie of ' * (len(levels[1]) > 1)}{_named(following[0])}."


def firmness(report: "Report") -> list[str]:
    """What equal optima, samples, judges, other rules and groups say of the answer."""
    said = [] if report.optima is None else [_equal_leaders(report.optima)]
    said += [] if report.bootstrap is None else [_first_place(report.bootstrap)]
    said += [_consensus(report.agreement), _other_rules(report.result, report.rules)]
    if (groups := report.groups) is not None:
        differ = "differ by more" if groups.p_value <= _LEVEL else "are not shown to differ by more"
        said.append(f"The {len(groups.groups)} groups {differ} than chance would explain.")
    return [sentence for sentence in said if sentence]


def cautions(result: Result) -> list[str]:
    """What a reader could not tell from the table."""
    said, placed = [], len(result.items) - len(result.unplaced)
    largest = max(map(len, result.ranking), default=0)
    if placed >= 10 and 2 * largest > placed:
        said.append(f"One tie holds {largest:,} of the {placed:,} items, and gives them no order.")
    if flagged := result.little_evidence:
        stand = "stands" if len(flagged) == 1 else "stand"
        said.append(f"{_named(flagged)} {stand} high on little evidence.")
    if result.unconnected:
        said.append(
            f"The items fall into {len(result.unconnected):,} sets that nobody compared with each "
            "other, so the order between the sets means nothing."
        )
    if result.unplaced:
        said.append(f"Unplaced, for lack of comparisons or of weight: {_named(result.unplaced)}.")
    if not result.profile.complete and noun(result) == "judge":
        said.append(_UNRANKED[result.unranked])
    return said


def room_left(result: Result) -> str:
    """How far an unproved ranking may be from the best."""
    if result.excess is None:
        return "A better ranking may exist."
    return (
        "A better ranking may exist, but this one's disagreement is at most "
        f"{percent_up(result.excess)} above the least possible."
    )


def technical(result: Result) -> list[str]:
    """What the command line says, less its account of the file, which quotes a judge's answer."""
    return replace(result, profile=replace(result.profile, reading="")).summary().splitlines()


def _equal_leaders(optima: Optima) -> str:
    result = optima.result
    rivals = [
        result.items[item]
        for item in shown_items(result, len(result.items))
        if optima.best_positions[item] == 1 and result.ranks[item] != 1
    ]
    if not rivals:
        return ""
    return f"Rankings that fit just as well have {_named(rivals)} in first place."


def _first_place(sampled: Bootstrap) -> str:
    result = sampled.result
    if len(order := shown_items(result, len(result.items))) < 2:
        return ""
    if len(sampled.positions) < FEWEST_SAMPLES:
        return "There were too few resamples to tell how firm the order is."
    votes, weights = result.profile.votes, result.profile.weights
    items, ranks, spans = result.items, result.ranks, [sampled.intervals[item] for item in order]
    rivals = [
        items[item]
        for item, span in zip(order, spans, strict=True)
        if span and span[0] == 1 and ranks[item] != 1
    ]
    others = f"other {noun(result)}s of the same kind"
    if rivals:
        return f"First place is not settled: with {others}, {_named(rivals)} could also be first."
    if any(span != (1, 1) for span in spans[: ranks.count(1)]):
        return f"First place is not settled: with {others}, the leaders could come in any order."
    # Even judges who toss coins all agree on a pair this often.
    if 2 * 0.5 ** (votes.sum() ** 2 / (votes @ weights)) > _LEVEL:
        return f"Nothing here disputes first place, but so few {noun(result)}s cannot settle it."
    firm = sum(span is not None and span[0] == span[1] for span in spans)
    rest = "So is every other position" if firm == len(order) else ""
    rest = rest or f"Of the {len(order):,} positions, {len(order) - firm:,} could shift"
    return f"First place is firm: {others} would very likely give the same. {rest}."


def _consensus(agreed: Agreement) -> str:
    result = agreed.result
    if result.followed is None:
        return ""
    followed = (
        f"The ranking follows {percent(result.followed)} of the preferences given, where a "
        "random one would follow 50%."
    )
    if agreed.concordance_p is None:
        return followed
    if agreed.concordance_p <= _LEVEL:
        return f"The {noun(result)}s agree more than chance would explain. {followed}"
    doubt = f"The {noun(result)}s are not shown to agree more than chance would explain"
    if agreed.only_listed_items:
        return f"{doubt}. {ONLY_LISTED} {followed}"
    return f"{doubt}, so the ranking may mean little. {followed}"


def _other_rules(result: Result, compared: Rules | None) -> str:
    if compared is None:
        return ""
    leaders, others = next(iter(result.ranking)), compared.rules[1:]
    dissent: dict[str, list[str]] = {}
    for rule in others:
        if (winner := next(iter(rule.ranking))[0]) not in leaders:
            dissent.setdefault(winner, []).append(rule.name)
    if not dissent:
        same = "the same item" if len(leaders) == 1 else "one of these"
        return f"All {len(others)} other ranking rules that were tried put {same} first."
    clauses = [
        f"{_joined(names)} {'puts' if len(names) == 1 else 'put'} {_named([winner])} first"
        for winner, names in dissent.items()
    ]
    return f"The choice of ranking rule matters: {'; '.join(clauses)}."


def _named(names: Sequence[str]) -> str:
    most = _MOST_NAMED + (len(names) == _MOST_NAMED + 1)
    rest = [counted(len(names) - most, "other")] * (len(names) > most)
    return _joined([*(f"“{name}”" for name in names[:most]), *rest])


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
