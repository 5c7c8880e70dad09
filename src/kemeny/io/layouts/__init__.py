"""The layouts of a table. Each has a file with the evidence for it and its reader.

No layout is the fallback. A table is read if one candidate is stronger than all the others, and
then passes validation.
"""

from dataclasses import replace
from itertools import chain, zip_longest

from kemeny.io import validation
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.hints import DELIMITERS, GUESS, Ambiguity, Hint
from kemeny.io.layouts import heats, lists_down, long, marks, matches, numbers, orders, pairwise
from kemeny.io.reading import Reading
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

# Where each row is a judge or a part of one: the proposers, and the layouts that they serve.
_PROPOSERS = (
    (matches.proposals, ("matches",)),
    (pairwise.proposals, ("pairwise", "matches")),
    (long.proposals, ("long",)),
    (heats.proposals, ("matches",)),
    (marks.proposals, ("orders",)),
    (orders.proposals, ("orders",)),
    (lists_down.proposals, ("orders",)),
    (numbers.proposals, ("ranks", "scores")),
)
_GUESSERS = (pairwise, heats, numbers, long, orders, lists_down)


def _proposals(evidence: Evidence) -> list[Proposal]:
    """What the layouts propose, of those that the user's options allow."""
    layout, in_columns = evidence.layout, evidence.options["items_in_rows"]
    # To name the columns where lower is better is to say that the columns are judges.
    lower = evidence.table.find(evidence.options["lower_is_better"])
    in_columns = in_columns or (lower and not lower.lacking("numeric"))
    if not in_columns or layout in ("long", "matches", "pairwise"):
        allowed = (propose for propose, served in _PROPOSERS if layout in (None, *served))
        return [proposal for propose in allowed for proposal in propose(evidence)]
    if evidence.weights is not None or evidence.counts is not None:
        cause = "where each column is a judge, none can hold weights or counts."
        raise KemenyError(f"{cause} Weigh them by name: {spell(judge_weights='Maths=2,Law=0.5')}.")
    found = (lists_down.candidate if layout == "orders" else numbers.leaderboard)(evidence)
    return [(Strength.DECLARED, found)]


def choose(evidence: Evidence) -> Candidate:
    """The one candidate that the evidence supports."""
    if not (proposals := _proposals(evidence)):
        columns = evidence.selected or evidence.table.used
        cause = f"no rankings found in {evidence.contents()}."
        raise Ambiguity(cause, *(DELIMITERS if len(columns) == 1 else []))
    most = max(strength for strength, _ in proposals)
    first, *rivals = strongest = [found for strength, found in proposals if strength == most]
    if not rivals and isinstance(first, Candidate):
        return first
    if not rivals or most == Strength.POSSIBLE:
        questions = list(map(_question, strongest))
        raise Ambiguity(str(questions[0]), *(hint for one in questions for hint in one.hints))
    ways = [c.choice() if isinstance(c, Candidate) else [*c.hints, None][0] for c in strongest]
    places = listing((way.options.get("columns") for way in ways if way), 30)
    raise Ambiguity(f"there are {len(ways)} ranking questions or readings: {places}.", *ways)


def guesses(evidence: Evidence) -> list[Hint]:
    """Hints for the readings that fit the table's shape and agree with the user's options."""
    given = {name: value for name, value in evidence.options.items() if value}
    given.pop("columns", None)  # The guesses keep to those, but may give them other roles.
    made = zip_longest(*(layout.guesses(evidence) for layout in _GUESSERS))
    allowed = (
        Hint(hint.meaning, GUESS, **hint.options)
        for hint in filter(None, chain.from_iterable(made))
        if hint.options.get("items_in_rows", False) >= evidence.options["items_in_rows"]
        and all(hint.options[name] == given[name] for name in given.keys() & hint.options)
    )
    return list(allowed)


def _question(found: Candidate | Ambiguity) -> Ambiguity:
    """The objection to show the user for one of several possible readings."""
    if isinstance(found, Ambiguity):
        return found
    try:
        validation.check_table(found, strict=True)
    except Ambiguity as objection:
        return objection
    return Ambiguity("the table can be read in several ways.", Hint("", **found.choice().options))


def read(candidate: Candidate) -> Reading:
    """The candidate's profile, with the role of every column."""
    evidence, table, reading = candidate.evidence, candidate.table, candidate.read()
    roles = dict.fromkeys(table.used, "set aside") | dict.fromkeys(candidate.names, "judge name")
    roles, notes = roles | candidate.roles(), table.notes + reading.notes
    amounts = ("weight", "judge weights", evidence.weights), ("count", "counts", candidate.counts)
    for role, said, column in amounts:
        if column is not None:
            roles[column] = role
            notes.append(f"{said} in {listing([column.heading])}")
    known = {*evidence.aside, *evidence.names, *candidate.roles()}
    if (aside := [c.heading for c in candidate.kept() if c not in known]) and not evidence.selected:
        notes.append(f"set aside {listing(aside, 3)}")
    columns = [(column.name, roles.get(column, "empty")) for column in table.columns]
    return replace(reading, layout=candidate.layout, notes=notes, columns=columns)
