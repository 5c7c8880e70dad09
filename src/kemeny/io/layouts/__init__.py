"""The layouts of a table. Each has a file with the evidence for it and its reader.

No layout is the fallback. A table is read if one candidate is stronger than all the others, and
then passes validation.
"""

from dataclasses import replace

from kemeny.io import validation
from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.hints import DELIMITERS, AmbiguousInput, Suggestion
from kemeny.io.layouts import leaderboard, long, matches, orders, pairwise, wide
from kemeny.io.reading import Reading
from kemeny.io.table import span, titled
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted

# Where each row is a judge or a part of one: the proposers, and the layouts that they serve.
_PROPOSERS = (
    (matches.proposals, ("matches",)),
    (pairwise.proposals, ("pairwise", "matches")),
    (long.proposals, ("long",)),
    (orders.proposals, ("orders",)),
    (wide.proposals, ("ranks", "scores")),
)


def _proposals(evidence: Evidence) -> list[Proposal]:
    """What the layouts propose, of those that the user's options allow."""
    layout, options = evidence.layout, evidence.options
    try:  # To name the columns where lower is better is to say that the columns are judges.
        lower = evidence.table.select(options["lower_is_better"])
    except KemenyError:
        lower = []
    in_columns = options["items_in_rows"] or (lower and all(column.numeric for column in lower))
    if not in_columns or layout in ("long", "matches", "pairwise"):
        allowed = (propose for propose, served in _PROPOSERS if layout in (None, *served))
        return [proposal for propose in allowed for proposal in propose(evidence)]
    if evidence.weights is not None or evidence.counts is not None:
        raise KemenyError(
            "where each column is a judge, none can hold weights or counts. Weigh the judges by "
            f"name, as in {spell(judge_weights='Maths=2,Law=0.5')}."
        )
    return list((orders.lists_down if layout == "orders" else leaderboard.proposals)(evidence))


def choose(evidence: Evidence) -> Candidate:
    """The one candidate that the evidence supports."""
    table, proposals = evidence.table, _proposals(evidence)
    if not proposals:
        columns = evidence.selected or table.used
        kinds = {
            "numbers": [c for c in columns if c.numeric],
            "text": [c for c in columns if c.worded],
        }
        seen = ", and ".join(f"{kind} under {titled(own, 6)}" for kind, own in kinds.items() if own)
        cause = f"no rankings found in {counted(len(table.rows), 'row')} with {seen or 'no cells'}."
        raise AmbiguousInput(cause, *(DELIMITERS if len(table.used) == 1 else []))
    most = max(strength for strength, _ in proposals)
    strongest = [found for strength, found in proposals if strength == most]
    if len(strongest) == 1:
        if isinstance(strongest[0], Candidate):
            return strongest[0]
        raise strongest[0]
    if most == Strength.POSSIBLE:
        questions = list(map(_question, strongest))
        raise AmbiguousInput(
            str(questions[0]), *(way for one in questions for way in one.suggestions)
        )
    places = dict.fromkeys(
        span(found.columns) for found in strongest if isinstance(found, Candidate)
    )
    raise AmbiguousInput(
        f"there are {len(strongest)} ranking questions or ways to read the table, in columns "
        f"{'; '.join(list(places)[:30])}.",
        *(
            one.choice() if isinstance(one, Candidate) else next(iter(one.suggestions), None)
            for one in strongest
        ),
    )


def _question(found: Candidate | AmbiguousInput) -> AmbiguousInput:
    """What keeps one of several possible readings from being taken."""
    if isinstance(found, AmbiguousInput):
        return found
    try:
        validation.check_table(found, strict=True)
    except AmbiguousInput as objection:
        return objection
    return AmbiguousInput(
        "the table can be read in several ways.", Suggestion("", **found.choice().options)
    )


def read(candidate: Candidate) -> Reading:
    """The candidate's profile, with the role of every column."""
    evidence, table, reading = candidate.evidence, candidate.table, candidate.read()
    by_rows = candidate.options["items_in_rows"] or "judge" in candidate.roles().values()
    names = [] if isinstance(candidate, orders.ListsDown | pairwise.Matrix) else candidate.names
    amounts = {"judge weights": evidence.weights, "counts": candidate.counts}
    roles = dict.fromkeys(table.used, "set aside")
    roles |= dict.fromkeys(names, "item name" if by_rows else "judge name") | candidate.roles()
    roles |= {
        column: role.split()[-1][:-1] for role, column in amounts.items() if column is not None
    }
    notes = [
        f"{role} in {titled([column])}" for role, column in amounts.items() if column is not None
    ]
    known = {*evidence.aside, *(names if by_rows else evidence.names)}
    if (
        aside := [column for column in candidate.kept() if column not in known]
    ) and not evidence.selected:
        notes.append(f"set aside {titled(aside, 3)}")
    columns = [(c.name, roles.get(c, "empty").replace("list", "judge")) for c in table.columns]
    return replace(
        reading, layout=candidate.layout, notes=table.notes + reading.notes + notes, columns=columns
    )
