"""Recognise a log of games: two columns of sides, and their outcome."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from kemeny.io import headings, outcomes
from kemeny.io.detect import games, sharing
from kemeny.io.detect.blocks import counts_rows
from kemeny.io.detect.evidence import Claim, Evidence, Strength, refusal
from kemeny.io.plan import Outcome, Plan, Remedy, Unsettled
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import listing

_LEAST_WINS = re.compile(r"\b(rank|place|position|time|errors?|strokes)\b")
_MOST_COLUMNS = 200


def claims(evidence: Evidence) -> Iterator[Claim]:
    """A claim for the pair of sides whose outcome is best known."""
    stated, chosen = evidence.stated("matches"), evidence.selected
    if not evidence.allows("matches") or (not stated and len(evidence.free) > _MOST_COLUMNS):
        return
    if stated and chosen:
        if len(chosen) not in range(2, 7):
            raise KemenyError(_usage())
        yield _claim(evidence, chosen)
        return
    if pair := [] if chosen else games.winner_and_loser(evidence):
        if (draws := games.draw_column(evidence, pair)) or stated:
            yield _claim(evidence, [*pair, *draws])
        return
    free = chosen or evidence.free
    pairs = games.sides(evidence, free)
    if not stated and any(
        evidence.headed(at, headings.RANK) and counts_rows(evidence, at) for at in free
    ):
        # Beside a column of positions, two columns without a repeat are lists.
        pairs = [pair for pair in pairs if not all(map(evidence.table.distinct, pair))]
    found = [game for pair in pairs for game in games.with_outcomes(evidence, pair, free)]
    found = [(rank, game) for rank, game in found if not chosen or len(game) == len(chosen)]
    if found:
        best = min(rank for rank, _ in found)
        likeliest = _distinct(evidence, [game for rank, game in found if rank == best])
        yield from (_claim(evidence, game) for game in likeliest)
        if len(likeliest) == 2 and likeliest[0][2:] == likeliest[1][2:]:
            first, second, *_ = zip(*likeliest, strict=True)
            if len({*first, *second}) == 4:
                yield _claim(evidence, [*first, *second, *likeliest[0][2:]])
    elif pairs and not (chosen and len(chosen) == 2):
        yield from _without_outcome(evidence, pairs[0], free)
    elif stated:
        raise KemenyError(_usage())


def _distinct(evidence: Evidence, found: list[list[int]]) -> list[list[int]]:
    """Less those that only say again who won: by the side, and then by its name."""
    table = evidence.table
    if not evidence.selected and games.further_sides(evidence, found[0]):
        return found[:1]  # Settling it will name the other players.
    if len(found) < 2 or any(len(game) > 3 or game[:2] != found[0][:2] for game in found):
        return found
    results = np.array([outcomes.winners(table, game, games.TOP) for game in found])
    fullest = int(np.isnan(results).sum(axis=1).argmin())
    agree = ((results == results[fullest]) | np.isnan(results)).all()
    return [found[fullest]] if agree and not np.isnan(results).all(axis=1).any() else found


def _usage() -> str:
    return (
        f"matches need {spell(columns='A,B,OUTCOME')}, where the outcome is a name, a side or a "
        f"draw, or {spell(columns='A,B,SCORE_A,SCORE_B')}."
    )


def _without_outcome(evidence: Evidence, pair: list[int], free: list[int]) -> Iterator[Claim]:
    """Two sides, but nothing that evidently says who won. They must not be read as two places."""
    table = evidence.table
    group = sharing.sharing_groups(evidence, [at for at in free if evidence.worded(at)])
    alone = sum(leader == group.get(pair[0]) for leader in group.values()) == 2
    others = [at for at in free if at not in pair and not evidence.headed(at, headings.BACKGROUND)]
    numeric = [at for at in others if evidence.numeric(at)]
    sided = outcomes.side_words(table, pair) is not None
    # One who gives the other points is a judge, in the long layout.
    points = len(numeric) == 1 and evidence.headed(numeric[0], headings.SCORE) and not sided
    lists = games.are_lists(evidence, pair, others)
    if not evidence.stated("matches") and (not alone or points or lists or not (numeric or sided)):
        return
    scores = [numeric] if len(numeric) == 2 else games.paired_numbers(evidence, numeric)[:3]
    remedies = [_remedy(evidence, [*pair, *one]) for one in scores]
    if len(numeric) == 1 and outcomes.numbered_results(table, numeric[0]) is not None:
        remedies = [_remedy(evidence, [*pair, *numeric])]
    elif len(numeric) == 1 or not others:
        often = "".join(f", as often as {listing([table.heading(at)])} says" for at in numeric)
        typed = table.typed([*pair, *numeric])
        remedies = [Remedy(f"the first beat the second{often}", layout="pairwise", columns=typed)]
    cause = f"{listing(map(table.heading, pair))} may be two sides, but it is unclear who won."
    cause += f" If so, {_usage()}" * (not remedies)
    evident = len(numeric) == 2 or (sided and len(numeric) < 2)
    strength = Strength.EVIDENT if evident else Strength.LIKELY
    yield Claim(strength, remedies[0] if remedies else Remedy(""), refusal(cause, *remedies))


def _remedy(evidence: Evidence, columns: list[int]) -> Remedy:
    sides = 4 if len(columns) > 4 else 2
    decided = listing(map(evidence.table.heading, columns[sides:]))
    meaning = (
        f"each row is a game{' between sides of two columns' * (sides > 2)}, decided by {decided}"
    )
    return Remedy(meaning, layout="matches", columns=evidence.table.typed(columns))


def _claim(evidence: Evidence, columns: list[int]) -> Claim:
    return Claim(Strength.DECLARED, _remedy(evidence, columns), partial(_settle, evidence, columns))


def _settle(evidence: Evidence, columns: list[int]) -> Plan:
    table, best = evidence.table, evidence.hints["best"]
    remedy = _remedy(evidence, columns)
    partners = columns[1:4:2] if len(columns) > 4 else []
    columns = [at for at in columns if at not in partners]
    if not evidence.selected and not partners:
        _require_two_sides(evidence, columns)
    outcome: Outcome = "scores" if len(columns) == 4 else "first wins"
    if len(columns) == 3:
        outcome = _kind(evidence, columns)
    if (
        outcome == "scores"
        and not evidence.selected
        and games.WINS.search(evidence.words(columns[2]))
    ):
        raise Unsettled(
            f"{listing(map(table.heading, columns[2:]))} may count games, or be one game's score.",
            Remedy(
                "they count the wins of each side", layout="pairwise", columns=table.typed(columns)
            ),
            remedy,
        )
    if outcome == "scores" and not best and _LEAST_WINS.search(evidence.words(columns[2])):
        evidence.suspect(
            f"in {listing(map(table.heading, columns[2:]))}, less may be better.",
            *(Remedy(f"the {one}er wins", best=one) for one in ("low", "high")),
        )
    evidence.require_no_weights(columns, remedy)
    for at in [] if evidence.selected or outcome == "scores" else evidence.others(columns):
        if evidence.headed(at, headings.DRAW):
            raise Unsettled(f"{table.called(at)} may mark draws, but would be set aside.", remedy)
    if outcome == "winner" and not evidence.selected:
        blank = table.vocabulary.missing[table.codes[:, columns[2]]]
        if blank.any() and not (outcomes.winners(table, columns, games.TOP) == 0).any():
            raise Unsettled(
                f"{table.place(int(blank.argmax()), columns[2])} is empty. If that is a draw, "
                'write "draw".',
                Remedy("such games are to be left out", **remedy.options),
            )
    scored = outcome in ("scores", "number")
    best = (best or "high") if scored else None
    return evidence.plan("matches", columns, outcome=outcome, best=best, partners=partners)


def _require_two_sides(evidence: Evidence, columns: list[int]) -> None:
    """Refuse to take two of a game's players for all of them, or half of a name for the whole."""
    if len(columns) > 2 and (halves := games.second_halves(evidence, columns[:2])):
        raise Unsettled(
            f"{listing(map(evidence.table.heading, halves))} may be part of the sides' names.",
            _remedy(evidence, [columns[0], halves[0], columns[1], halves[1], *columns[2:]]),
            _remedy(evidence, columns),
        )
    if further := games.further_sides(evidence, columns):
        doubles = _remedy(evidence, [*sorted([*columns[:2], *further]), *sorted(columns[2:])])
        raise Unsettled(
            f"{evidence.table.called(further[0])} seems to hold further players of each game.",
            *[doubles] * (len(further) == 2 and len(columns) > 2),
        )


def _kind(evidence: Evidence, columns: list[int]) -> Outcome:
    """What the one column of the outcome holds."""
    table, at = evidence.table, columns[2]
    won = evidence.headed(columns[0], games.WINNING_SIDE) and evidence.headed(
        columns[1], headings.LOSER
    )
    if won or evidence.headed(at, headings.DRAW):
        return "draw flag"
    results = outcomes.numbered_results(table, at)
    if results is None or (
        evidence.numeric(columns[0])
        and not np.isnan(outcomes.winners(table, columns, games.TOP)).any()
    ):
        return "winner"
    sides = outcomes.side_words(table, columns[:2]) or outcomes.own_words(table, columns[:2])
    if not evidence.hints["best"] and not set(evidence.words(at).split()) & sides[0]:
        first, second = (listing([table.heading(side)]) for side in columns[:2])
        raise Unsettled(
            f"{table.called(at)} does not say which side its highest value stands for.",
            Remedy(f"it is a win for {first}", best="high"),
            Remedy(f"it is a win for {second}", best="low"),
        )
    return "number"
