"""From cells to a Plan.

Each layout has a recogniser, which makes claims on the evidence that it finds. No layout is the
fallback: a table is read if one claim is stronger than all others, and accounts for every column.
"""

from kemeny.io.detect import crosstable, leaderboard, long, matches, numbers, orders, pairwise
from kemeny.io.detect.evidence import Claim, Evidence, Strength
from kemeny.io.detect.headers import DELIMITERS
from kemeny.io.plan import Plan, Remedy, Unsettled
from kemeny.utils.text import listing

RECOGNISERS = (matches.claims, pairwise.claims, long.claims, orders.claims, numbers.claims)


def detect(evidence: Evidence) -> Plan:
    """The one plan that the evidence supports."""
    if leaderboard.applies(evidence):
        return leaderboard.plan(evidence)
    if tournament := crosstable.plan(evidence):
        return tournament
    claims = [claim for recognise in RECOGNISERS for claim in recognise(evidence)]
    if not claims:
        table = evidence.table
        names = listing(map(table.heading, evidence.selected or table.used))
        remedies = DELIMITERS if len(table.used) == 1 else []
        raise Unsettled(f"no rankings found in the columns {names}.", *remedies)
    strength = max(claim.strength for claim in claims)
    strongest = [claim for claim in claims if claim.strength == strength]
    if len(strongest) == 1:
        return strongest[0].settle()
    if strength == Strength.POSSIBLE:
        doubts = [_doubt(claim) for claim in strongest]
        raise Unsettled(str(doubts[0]), *(one for doubt in doubts for one in doubt.remedies))
    raise Unsettled(
        f"there are {len(strongest)} ranking questions, or ways to read the table.",
        *(claim.remedy for claim in strongest),
    )


def _doubt(claim: Claim) -> Unsettled:
    try:
        claim.settle()
    except Unsettled as doubt:
        return doubt
    return Unsettled("the table can be read in several ways.", Remedy("", **claim.remedy.options))
