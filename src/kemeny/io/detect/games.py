"""Find the two sides of a game among a table's columns, and the columns of its outcome."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from kemeny.io import headings, outcomes
from kemeny.io.cells import DATE
from kemeny.io.detect import sharing
from kemeny.io.detect.evidence import Evidence

WINNING_SIDE = re.compile(
    r"(winner|w ?team)( ?(id|name|tie))?|winning \w+|win (team|player)|preferred|better|chosen"
)
WINS = re.compile(r"\bwins?\b")
TOP = slice(2000)
_GOALS = re.compile(r"(\b|^[havwl])(scores?|goals?|points|pts|runs|winner)\b")
_DATE = re.compile(rf"{DATE.pattern}|\d+:\d\d")
_ID = re.compile(r"\b(id|team|player|item|model|left|right|home|away|white|black)\b")
# Who won the toss, or was thought to win, did not win the game.
_NO_RESULT = re.compile(r"\b(toss|not|half ?time|predicted|expected|before|pre|prev|avg)\b")
_MOST_COLUMNS = 30


def winner_and_loser(evidence: Evidence) -> list[int]:
    """The columns so headed, by name rather than by id; none if there is no one such pair."""
    found = []
    for pattern in (WINNING_SIDE, headings.LOSER):
        columns = [at for at in evidence.free if evidence.headed(at, pattern)]
        found += [at for at in columns if evidence.worded(at)] or columns or [-1]
    return found if len(found) == 2 and -1 not in found else []


def draw_column(evidence: Evidence, pair: list[int]) -> list[int]:
    """Beside a winner and a loser, the column, or the two scores, that show some game drawn."""
    table, others = evidence.table, evidence.others(pair)
    for at in others:
        told = evidence.headed(at, headings.OUTCOME) or evidence.headed(at, headings.SCORE)
        said = told and any(map(outcomes.is_draw, table.words(at)))
        if said or evidence.headed(at, headings.DRAW):
            return [at]
    scores = [
        at
        for at in filter(evidence.numeric, others)
        if re.search("score|goal|points|pts", evidence.words(at))
    ]
    if len(scores) == 2 and not any("rank" in evidence.words(at) for at in scores):
        first, second = table.vocabulary.value[table.codes[:, scores]].T
        if (first == second).any() and not ((first < second).any() and (first > second).any()):
            return scores[::-1] if (first < second).any() else scores
    return []


def sides(evidence: Evidence, free: list[int]) -> list[list[int]]:
    """Pairs of columns that draw on the same names or are headed as two sides, likeliest first."""
    table, head = evidence.table, evidence.table.head
    free = [at for at in free if not table.questions[at] and not headings.position(table.names[at])]
    named = [at for at in free if evidence.worded(at) and not sharing.holds_answers(evidence, at)]
    named = [at for at in named if not any(map(_DATE.match, table.words(at)[:1]))][:_MOST_COLUMNS]
    ids = [at for at in free if evidence.numeric(at) and _ID.search(evidence.words(at))]
    ids = [at for at in ids if not _GOALS.search(evidence.words(at))][:_MOST_COLUMNS]
    pairs = []
    for first, second in (*combinations(named, 2), *combinations(ids, 2)):
        shared = first in named and sharing.overlap(evidence, [first, second]) >= sharing.MUCH
        sided = outcomes.side_words(table, [first, second]) is not None
        apart = (head[:, first] == head[:, second]).mean() <= 0.2
        if (shared or sided) and (apart or (sided and second_halves(evidence, [first, second]))):
            pairs.append((not shared, not sided, [first, second]))
    return [pair for *_, pair in sorted(pairs)]


def second_halves(evidence: Evidence, pair: list[int]) -> list[int]:
    """The columns next to the sides, if they tell apart those that seem to play themselves."""
    table, head = evidence.table, evidence.table.head
    alike = (head[:, pair[0]] == head[:, pair[1]]) & (head[:, pair[0]] != 0)
    if alike.sum() < max(2, len(head) / 50):
        return []
    for step in (1, -1):
        halves = [at + step for at in pair]
        if (
            set(halves) <= set(evidence.others(pair))
            and not _GOALS.search(evidence.words(halves[0]))
            and outcomes.own_words(table, halves) == outcomes.own_words(table, pair)
            and (head[alike, halves[0]] != head[alike, halves[1]]).mean() > 0.9
        ):
            return halves
    return []


def with_outcomes(
    evidence: Evidence, pair: list[int], free: list[int]
) -> Iterator[tuple[tuple[int, ...], list[int]]]:
    """The pair with each column or two that may be its outcome, after a key: least is likeliest.

    A column headed as the outcome comes first, then two scores, then a result in numbers, and last
    a column that merely holds winners. Names come before ids.
    """
    table, others = evidence.table, [at for at in free if at not in pair]
    others = [at for at in others if evidence.selected or not _NO_RESULT.search(evidence.words(at))]
    numbered = evidence.numeric(pair[0])
    shared = sharing.overlap(evidence, pair) > 0
    key = (not shared, numbered, outcomes.side_words(table, pair) is None)
    if are_lists(evidence, pair, others):
        return
    # Among many columns of the same names, some three fit by chance.
    group = sharing.sharing_groups(evidence, [at for at in free if evidence.worded(at)])
    alone = sum(leader == group.get(pair[0]) for leader in group.values()) <= 3
    for at in others:
        headed = evidence.headed(at, headings.OUTCOME)
        unheaded = evidence.worded(at) and not numbered and not headings.position(table.names[at])
        if headed or (unheaded and alone and not _lists_names(evidence, at, pair)):
            given = ~table.vocabulary.missing[table.codes[TOP, at]]
            results = outcomes.winners(table, [*pair, at], TOP)[given]
            understood = len(results) and np.isnan(results).mean() <= (0.2 if headed else 0)
            if not headed and sharing.overlap(evidence, [at, pair[0]]):
                # Among the players, "A" and "D" are names, and neither a side nor a draw.
                named = (table.head[:, pair] == table.head[:, [at]]).any(axis=1)
                understood = understood and named[table.head[:, at] != 0].mean() > 0.5
            if understood and (headed or (shared and len(set(results.tolist())) > 1)):
                yield (0 if headed else 3, *key), [*pair, at]
            elif headed and outcomes.numbered_results(table, at, TOP) is not None:
                yield (2, *key), [*pair, at]
    for scores in _scores(evidence, pair, others):
        yield (1, *key, len(evidence.words(scores[0]).split())), [*pair, *scores]


def are_lists(evidence: Evidence, pair: list[int], others: list[int]) -> bool:
    """Whether the two columns have each name once, beside numbers by which they are sorted."""
    table = evidence.table
    if len(table.codes) < 4 or evidence.stated("matches") or not all(map(table.distinct, pair)):
        return False
    steps = (np.diff(table.sample[:, at]) for at in others if evidence.numeric(at))
    moving = (one for one in steps if np.count_nonzero(one) > len(one) / 2)
    ordered = [one for one in moving if not ((one < 0).any() and (one > 0).any())]
    return len(ordered) > 1 and sharing.overlap(evidence, pair) > 0


def further_sides(evidence: Evidence, game: list[int]) -> list[int]:
    """The other columns that are headed like the sides, and bring more players to the game."""
    head = evidence.table.head

    def stem(column: int) -> set[str]:
        sided = {word for sides in outcomes.SIDES[:-1] for side in sides for word in side}
        return {one for one in evidence.words(column).split() if len(one) > 1} - sided

    return [
        at
        for at in evidence.others(game)
        if stem(at) in (stem(game[0]), stem(game[1]))
        and evidence.worded(at) == evidence.worded(game[0])
        and sharing.overlap(evidence, [at, game[0]]) >= sharing.MUCH
        and (head[:, game[:2]] != head[:, [at]]).all(axis=1)[head[:, at] != 0].mean() > 0.5
    ]


def paired_numbers(evidence: Evidence, columns: list[int]) -> list[list[int]]:
    """Pairs of columns whose headings differ in one word or one letter, as FTHG and FTAG do."""
    pairs: list[list[int]] = []
    for pair in map(list, combinations(columns[:_MOST_COLUMNS], 2)):
        first, second = map(evidence.words, pair)
        parts = (first.split(), second.split()) if " " in first else (first, second)
        differing = sum(one != other for one, other in zip(*parts, strict=False))
        if len(parts[0]) == len(parts[1]) > 1 and differing == 1:
            pairs += [pair] * (not pairs or pair[0] > pairs[-1][1])
    return pairs


def _lists_names(evidence: Evidence, column: int, pair: list[int]) -> bool:
    """Whether a column has the sides' names, each once, as a ranking has and winners have not."""
    return evidence.table.distinct(column) and sharing.overlap(evidence, [column, pair[0]]) > 0


def _scores(evidence: Evidence, pair: list[int], others: list[int]) -> Iterator[list[int]]:
    """Two columns headed as scores, which differ as the sides' headings do, or not at all."""
    table = evidence.table
    first, second = outcomes.side_words(table, pair) or outcomes.own_words(table, pair)
    scored = [
        at
        for at in others
        if evidence.numeric(at) and any(one.search(evidence.words(at)) for one in (_GOALS, WINS))
    ]
    for scores in map(list, combinations(scored[:_MOST_COLUMNS], 2)):
        said = [evidence.words(at) for at in scores]
        own = outcomes.own_words(table, scores)
        if all(re.fullmatch(r"[hav](goals?|scores?|pts)", one) for one in said):
            own = {said[0][0]}, {said[1][0]}
        if own[0] <= first and own[1] <= second and any(own):
            yield scores
        elif own[1] <= first and own[0] <= second and any(own):
            yield scores[::-1]
        elif len(scored) == 2 and said[1] in (said[0], f"{said[0]} 1"):
            yield scores  # "PTS" twice, which pandas renames "PTS.1"
