"""A game on each row. Each game is a judge who ranks two items, so that a draw is a tie.

A result is 1 if the first side won, -1 if the second did, 0 for a draw, and NaN if there is none.
"""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from kemeny.io.candidate import (
    MUCH,
    Candidate,
    Evidence,
    Proposal,
    Strength,
    linked_columns,
    named_cells,
)
from kemeny.io.cells import DATE, scoreline
from kemeny.io.entries import from_games
from kemeny.io.headings import words
from kemeny.io.hints import AmbiguousInput, Severity, Suggestion
from kemeny.io.reading import Reading
from kemeny.io.table import Column, in_columns, titled
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing

Sides = tuple[set[str], set[str]]
# The usual words for the two sides, in headings and in cells.
_SIDES: tuple[Sides, ...] = (
    ({"home", "h", "host"}, {"away", "a", "visitor", "visiting", "vis", "v", "road", "guest"}),
    ({"left", "l"}, {"right", "r"}),
    ({"white", "w"}, {"black", "b"}),
    ({"a"}, {"b"}),
    ({"1", "first"}, {"2", "second"}),
    ({"red", "r"}, {"blue", "b"}),
    ({"team", "player"}, {"opponent", "opp"}),
)
_OWN_RESULT = {"w": 1, "win": 1, "won": 1, "l": -1, "loss": -1, "lost": -1, "lose": -1}
_FLAGS = dict.fromkeys(["1", "true", "yes", "y", "t", "x"], 1) | dict.fromkeys(
    ["0", "false", "no", "n", "f"], 0
)
_DRAW = re.compile(r"(draw|drawn|tie|tied|both|neither|equal|same)\b.*|[dtx]")
_GOALS = re.compile(r"(\b|^[havwl])(scores?|goals?|points|pts|runs|winner|wins?)\b")
_ID = re.compile(r"\b(id|team|player|item|model|left|right|home|away|white|black)\b")
# Who won the toss, or was thought to win, did not win the game.
_NO_RESULT = re.compile(r"\b(toss|not|half ?time|predicted|expected|before|pre|prev|avg)\b")
_TOP, _MOST_COLUMNS = slice(2000), 30


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """A candidate for the pair of sides whose outcome is best known."""
    stated, chosen = evidence.layout == "matches", evidence.selected
    if stated and 2 <= len(chosen) <= 6:
        yield Strength.DECLARED, Games(evidence, chosen)
    elif not chosen and (pair := winner_and_loser(evidence)):
        if (draws := draw_columns(evidence, pair)) or stated:
            yield Strength.DECLARED, Games(evidence, [*pair, *draws])
    elif stated or len(evidence.free) <= 200:
        pairs = _sides(evidence, free := chosen or evidence.free)
        found = [game for pair in pairs for game in _with_outcomes(evidence, pair, free)]
        if found := [game for game in found if not chosen or len(game[1]) == len(chosen)]:
            games = [game for doubt, game in found if doubt == min(found)[0]]
            yield from (
                (Strength.DECLARED, Games(evidence, game)) for game in _distinct(evidence, games)
            )
        elif pairs and len(chosen) != 2:
            yield from _without_outcome(evidence, pairs[0], free)
        elif stated:
            raise KemenyError(_usage())


def _usage() -> str:
    return (
        f"matches need {spell(columns='A,B,OUTCOME')}, where the outcome is a name, a side or a "
        f"draw, or {spell(columns='A,B,SCORE_A,SCORE_B')}."
    )


def winner_and_loser(evidence: Evidence) -> list[Column]:
    """The columns so headed, by name rather than by id; none if there is no one such pair."""
    found = [
        [c for c in evidence.free if c.headed(kind)] for kind in ("winning side", "losing side")
    ]
    winners, losers = ([column for column in side if column.worded] or side for side in found)
    return winners + losers if len(winners) == len(losers) == 1 else []


def draw_columns(evidence: Evidence, pair: list[Column]) -> list[Column]:
    """Beside a winner and a loser, the column, or the two scores, that show some game drawn."""
    others = evidence.others(pair)
    for column in others:
        if column.headed("draw") or (
            column.headed("outcome", "score") and any(map(_is_draw, column.names))
        ):
            return [column]
    scores = [c for c in others if c.numeric and re.search("score|goal|points|pts", c.words)]
    if len(scores) == 2 and not any("rank" in column.words for column in scores):
        margins = scores[0].values - scores[1].values
        if (margins == 0).any() and not ((margins < 0).any() and (margins > 0).any()):
            return scores[::-1] if (margins < 0).any() else scores
    return []


def _own_words(pair: list[Column]) -> Sides:
    """The words that tell two columns' headings apart."""
    first, second = (set(column.words.split()) for column in pair)
    return first - second, second - first


def _side_words(pair: list[Column]) -> Sides | None:
    """All the words for each of two columns, if their headings are those of two sides."""
    own = _own_words(pair)
    for first, second in (order for sides in _SIDES for order in (sides, sides[::-1])):
        if own[0] & first and own[1] & second:
            return first | own[0], second | own[1]
    return None


def _sides(evidence: Evidence, free: list[Column]) -> list[list[Column]]:
    """Pairs of columns that draw on the same names or are headed as two sides, likeliest first."""
    # Two columns without a repeat are lists, beside positions or the numbers that sorted them.
    steps = [np.diff(column.sample) for column in free if column.numeric and len(column.sample) > 3]
    rising = sum(
        np.mean(step != 0) > 0.5 and not ((step < 0).any() and (step > 0).any()) for step in steps
    )
    listed = not evidence.layout and (
        rising > 1 or any(c.headed("rank") and c.counts_rows for c in free)
    )
    free = [column for column in free if not column.question and not column.position]
    named = [
        c
        for c in free
        if c.worded
        and not c.answers
        and not re.match(rf"{DATE.pattern}|\d+:\d\d", "".join(c.names[:1]))
    ]
    ids = [c for c in free if c.numeric and _ID.search(c.words) and not _GOALS.search(c.words)]
    pairs = []
    for first, second in (
        pair for kind in (named, ids) for pair in combinations(kind[:_MOST_COLUMNS], 2)
    ):
        shared, sided = first.worded and first.overlap(second) >= MUCH, _side_words([first, second])
        apart = (first.head == second.head).mean() <= 0.2 or (
            sided and _second_halves([first, second])
        )
        if (shared or sided) and apart and not (listed and first.distinct and second.distinct):
            pairs.append((not shared, not sided, [first, second]))
    return [pair for *_, pair in sorted(pairs)]


def _second_halves(pair: list[Column]) -> list[Column]:
    """The columns after the sides, if they tell apart those that seem to play themselves."""
    alike = (pair[0].head == pair[1].head) & (pair[0].head != 0)
    halves = [other for column in pair for other in column.table.columns[column + 1 :][:1]]
    if alike.sum() < max(2, len(alike) / 50) or len(halves) < 2 or _GOALS.search(halves[0].words):
        return []
    differ = (halves[0].head != halves[1].head)[alike].mean() > 0.9
    return halves if differ and _own_words(halves) == _own_words(pair) else []


def _alike(pair: list[Column], free: list[Column]) -> int:
    """How many columns hold the names of this pair."""
    group = linked_columns([column for column in free if column.worded])
    return list(group.values()).count(group[pair[0]]) if pair[0] in group else 0


def _with_outcomes(
    evidence: Evidence, pair: list[Column], free: list[Column]
) -> Iterator[tuple[tuple[int, ...], list[Column]]]:
    """The pair with each column or two that may be its outcome, after a key: least is likeliest.

    A column headed as the outcome comes first, then two scores, then a result in numbers, and last
    a column that merely holds winners. Names come before ids.
    """
    others = [
        c for c in free if c not in pair and (evidence.selected or not _NO_RESULT.search(c.words))
    ]
    shared = pair[0].overlap(pair[1]) > 0
    key = (not shared, pair[0].numeric, _side_words(pair) is None)
    # Among many columns of the same names, some three fit by chance.
    unheaded = shared and pair[0].worded and _alike(pair, free) <= 3
    for column in others:
        if column.headed("outcome"):
            results = _winners([*pair, column], _TOP)[
                ~column.table.vocabulary.missing[column.codes[_TOP]]
            ]
            if len(results) and np.isnan(results).mean() <= 0.2:
                yield (0, *key), [*pair, column]
            elif _numbered_results(column) is not None:
                yield (2, *key), [*pair, column]
        elif unheaded and column.worded and not column.position:
            results = _winners([*pair, column], slice(len(column.head)))[column.head != 0]
            # Among the players, "A" and "D" are names, and neither a side nor a draw.
            named = ((column.head == pair[0].head) | (column.head == pair[1].head)).mean() > 0.5
            told = not column.overlap(pair[0]) or (named and not column.distinct)
            if told and not np.isnan(results).any() and len(set(results.tolist())) > 1:
                yield (3, *key), [*pair, column]
    first, second = _side_words(pair) or _own_words(pair)
    scored = [column for column in others if column.numeric and _GOALS.search(column.words)]
    for one, other in combinations(scored[:_MOST_COLUMNS], 2):
        own = _own_words([one, other])
        if all(re.fullmatch(r"[hav](goals?|scores?|pts)", c.words) for c in (one, other)):
            own = {one.words[0]}, {other.words[0]}
        twice = len(scored) == 2 and other.words in (one.words, f"{one.words} 1")  # PTS and PTS.1
        for scores, said in (([one, other], own), ([other, one], own[::-1])):
            if (said[0] <= first and said[1] <= second and any(own)) or (
                twice and scores[0] == one
            ):
                yield (1, *key, len(one.words.split())), [*pair, *scores]
                break


def _distinct(evidence: Evidence, games: list[list[Column]]) -> list[list[Column]]:
    """Less those that only say again who won, and with the game between pairs that two may be."""
    if not evidence.selected and _further_sides(evidence, games[0]):
        return games[:1]  # Its objection will name the other players.
    if len(games) == 2 and games[0][2:] == games[1][2:] and not {*games[0][:2]} & {*games[1]}:
        return [*games, [games[0][0], games[1][0], games[0][1], *games[1][1:]]]
    if len(games) < 2 or any(len(game) > 3 or game[:2] != games[0][:2] for game in games):
        return games
    results = np.array([_winners(game, _TOP) for game in games])
    fullest = int(np.isnan(results).sum(axis=1).argmin())
    agree = ((results == results[fullest]) | np.isnan(results)).all()
    return [games[fullest]] if agree and not np.isnan(results).all(axis=1).any() else games


def _further_sides(evidence: Evidence, game: list[Column]) -> list[Column]:
    """The other columns that are headed like the sides, and bring more players to the game."""
    sided = set().union(*(side for sides in _SIDES[:-1] for side in sides))

    def stem(column: Column) -> set[str]:
        return {word for word in column.words.split() if len(word) > 1} - sided

    return [
        column
        for column in evidence.others(game)
        if stem(column) in map(stem, game[:2]) and column.worded == game[0].worded
        if column.overlap(game[0]) >= MUCH
        if ((column.head != game[0].head) & (column.head != game[1].head))[column.head != 0].mean()
        > 0.5
    ]


def _without_outcome(
    evidence: Evidence, pair: list[Column], free: list[Column]
) -> Iterator[Proposal]:
    """Two sides, but nothing that evidently says who won. They must not be read as two places."""
    others = [column for column in free if column not in pair and not column.headed("background")]
    numeric, sided = [column for column in others if column.numeric], _side_words(pair)
    # One who gives the other points is a judge, in the long layout.
    points = len(numeric) == 1 and numeric[0].headed("score") and not sided
    if not evidence.layout and (_alike(pair, free) != 2 or points or not (numeric or sided)):
        return
    # Headings that differ in one letter or digit, as FTHG and FTAG do, may be the two scores.
    paired = (
        [one, other]
        for one, other in combinations(numeric[:_MOST_COLUMNS], 2)
        if len(numeric) == 2
        or (
            len(one.name) == len(other.name) > 1 and sum(map(str.__ne__, one.name, other.name)) == 1
        )
    )
    ways = [
        Games(evidence, [*pair, *scores]).choice()
        for scores in paired
        if scores[1] - scores[0] < 3 or len(numeric) == 2
    ][:3]
    if len(numeric) == 1 and _numbered_results(numeric[0]) is not None:
        ways = [Games(evidence, [*pair, *numeric]).choice()]
    elif len(numeric) == 1 or not others:
        often = f", as often as {titled(numeric)} says" if numeric else ""
        typed = evidence.table.typed([*pair, *numeric])
        ways = [Suggestion(f"the first beat the second{often}", layout="pairwise", columns=typed)]
    cause = f"{titled(pair)} may be two sides, but it is unclear who won."
    evident = len(numeric) == 2 or (sided and len(numeric) < 2)
    question = AmbiguousInput(cause if ways else f"{cause} If so, {_usage()}", *ways)
    yield Strength.EVIDENT if evident else Strength.LIKELY, question


class Games(Candidate):
    """Two sides, of one column each or of two, and then the columns of the outcome."""

    layout = "matches"

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        super().__init__(evidence, columns)
        self.partners = columns[1:4:2] if len(columns) > 4 else []
        self.game = [column for column in columns if column not in self.partners]
        self.pair, self.outcome = self.game[:2], self.game[2:]
        last = self.game[-1]
        decided = self.pair[0].headed("winning side") and self.pair[1].headed("losing side")
        if len(self.outcome) != 1:
            self.kind = "scores" if self.outcome else "first wins"
        elif decided or last.headed("draw"):
            self.kind = "draw flag"
        else:
            by_id = self.pair[0].numeric and not np.isnan(_winners(self.game, _TOP)).any()
            self.kind = "winner" if by_id or _numbered_results(last) is None else "number"
        self.bearing = () if self.kind == "scores" else ("draw",)

    def choice(self) -> Suggestion:
        sides = " between sides of two columns" if self.partners else ""
        meaning = f"each row is a game{sides}, decided by {titled(self.outcome)}"
        return Suggestion(meaning, layout="matches", columns=self.table.typed(self.columns))

    def roles(self) -> dict[Column, str]:
        roles = {"scores": ["score"] * 2, "winner": ["outcome"], "number": ["outcome"]}.get(
            self.kind
        )
        own = zip(
            self.game,
            ["side", "side", *roles] if roles else ["winner", "loser", "draw"],
            strict=False,
        )
        return dict(own) | dict.fromkeys(self.partners, "side")

    def objections(self) -> Iterator[AmbiguousInput]:
        evidence, pair, outcome, last = self.evidence, self.pair, self.outcome, self.game[-1]
        if not evidence.selected and not self.partners:
            if outcome and (halves := _second_halves(pair)):
                whole = Games(evidence, [pair[0], halves[0], pair[1], halves[1], *outcome]).choice()
                yield AmbiguousInput(
                    f"{titled(halves)} may be part of the sides' names.", whole, self.choice()
                )
            if further := _further_sides(evidence, self.game):
                doubles = Games(evidence, [*sorted(pair + further), *sorted(outcome)])
                cause = f"{further[0]} seems to hold further players of each game."
                yield AmbiguousInput(
                    cause, doubles.choice() if len(further) == 2 and outcome else None
                )
        if self.kind == "scores" and not evidence.selected and re.search(r"\bwins?\b", last.words):
            wins = Suggestion(
                "they count each side's wins",
                layout="pairwise",
                columns=self.table.typed(self.game),
            )
            yield AmbiguousInput(
                f"{titled(outcome)} may count games, or be one game's score.", wins, self.choice()
            )
        if (
            self.kind == "scores"
            and not self.best
            and re.search(r"\b(rank|place|position|time|errors?|strokes)\b", last.words)
        ):
            ways = (Suggestion(f"the {best}er wins", best=best) for best in ("low", "high"))
            yield AmbiguousInput(
                f"in {titled(outcome)}, less may be better.", *ways, severity=Severity.IF_HINTED
            )
        if (
            self.kind == "number"
            and not self.best
            and not set(last.words.split()) & (_side_words(pair) or _own_words(pair))[0]
        ):
            ways = (
                Suggestion(f"it is a win for {titled([side])}", best=best)
                for side, best in zip(pair, ("high", "low"), strict=True)
            )
            yield AmbiguousInput(
                f"{last} does not say which side its highest value stands for.", *ways
            )
        blank = self.table.vocabulary.missing[last.codes]
        if (
            self.kind == "winner"
            and not evidence.selected
            and blank.any()
            and _winners(self.game, _TOP).all()
        ):
            yield AmbiguousInput(
                f'row {self.table.rows[blank.argmax()]}, {last} is empty. Write a draw as "draw".',
                Suggestion("such games are to be left out", **self.choice().options),
            )

    def read(self) -> Reading:
        results = self._results()
        if not (played := ~np.isnan(results)).any():
            raise KemenyError("no game has a result.")
        table, results = self.table.part(played), results[played]
        sides, items = named_cells(table, [*self.pair, *self.partners])
        if self.partners:
            halves = np.stack([sides[:, :2], sides[:, 2:]], axis=2)
            if np.isin(sides[:, :2], sides[:, 2:]).any():
                halves.sort(axis=2)  # Two players are the same side in either order.
            teams, sides = np.unique(halves.reshape(-1, 2), axis=0, return_inverse=True)
            sides, items = (
                sides.reshape(-1, 2),
                [f"{items[one]} / {items[other]}" for one, other in teams],
            )
        if not (proper := sides[:, 0] != sides[:, 1]).any():
            raise KemenyError(f"row {table.rows[0]}: {listing([items[sides[0, 0]]])} plays itself.")
        table, results = table.part(proper), results[proper]
        profile = from_games(sides[proper], results, items, **self.about_rows(table))
        how = {
            "winner": "the winner in column {}",
            "number": "the result in column {}",
            "scores": f"scores in columns {{}} and {{}}, {self.best or 'high'}er wins",
            "draw flag": "the first wins unless column {} marks a draw",
            "first wins": "the first wins",
        }[self.kind]
        how = f"games between columns {{}} and {{}}, {how}".format(*(c + 1 for c in self.game))
        left_out = {
            "without a result": (~played).sum(),
            "of a side against itself": (~proper).sum(),
        }
        return Reading(profile, how).changed(
            counted(int((results == 0).sum()), "draw"),
            f"the sides go on {in_columns(self.partners)}" if self.partners else "",
            *(
                f"{counted(int(games), 'game')} {why} left out"
                for why, games in left_out.items()
                if games
            ),
            origins=table.rows,
            kind="matches",
        )

    def _results(self) -> Array:
        table, last, sign = self.table, self.game[-1], -1 if self.best == "low" else 1
        if self.kind == "first wins":
            return np.ones(len(table.codes))
        if self.kind == "scores":
            return np.asarray(-sign * np.sign(np.diff(table.values(self.outcome))[:, 0]))
        if self.kind == "number":
            return np.asarray(sign * np.asarray(_numbered_results(last)))
        if self.kind == "draw flag":
            results, expected = 1 - _draws(last), "is neither yes nor no"
        else:
            results, expected = _winners(self.game), "names neither side, nor a draw"
        if (unread := np.isnan(results) & ~table.vocabulary.missing[last.codes]).any():
            texts = table.vocabulary.array[np.unique(last.codes[unread])].tolist()
            void = (
                Suggestion(f"{listing(texts)} is no result", missing=texts)
                if len(texts) < 4
                else None
            )
            raise AmbiguousInput(f"{table.cell(int(unread.argmax()), last)} {expected}.", void)
        return results


def _is_draw(text: str) -> bool:
    return scoreline(text) == 0 or text == "=" or bool(_DRAW.fullmatch(words(text)))


def _draws(column: Column) -> Array:
    """1 for each game that a column marks as drawn, else 0; NaN where a flag is not yes or no."""
    codes, inverse = np.unique(column.codes, return_inverse=True)
    vocabulary = column.table.vocabulary
    texts = np.where(vocabulary.missing[codes], "no", vocabulary.array[codes])
    flags = np.array([_FLAGS.get(text.lower(), np.nan) for text in texts])
    if np.isnan(flags).any() and not column.headed("draw"):
        flags[:] = 0
    return np.asarray(np.where(list(map(_is_draw, texts)), 1, flags)[inverse])


def _numbered_results(column: Column) -> Array | None:
    """Results from 1, ½ and 0, from 1, 0 and -1, or from true and false; None for other cells."""
    vocabulary, (codes, inverse) = (
        column.table.vocabulary,
        np.unique(column.codes, return_inverse=True),
    )
    values = np.where(vocabulary.number[codes], vocabulary.value[codes], np.nan)
    if np.isnan(values).all():
        values = np.array([_FLAGS.get(text.lower(), np.nan) for text in vocabulary.array[codes]])
    seen = set(values[~vocabulary.missing[codes]].tolist())
    if not seen or not (seen <= {0, 0.5, 1} or seen <= {-1, 0, 1}):
        return None
    return np.asarray((values if -1 in seen else 2 * values - 1)[inverse])


def _winners(game: list[Column], rows: slice = slice(None)) -> Array:
    """Each game's result by its third column, which holds a name, a side or a draw."""
    table = game[0].table
    first, second, cell = table.by_name(table.codes[rows][:, game]).T
    by_name = np.select([cell == 0, cell == first, cell == second], [np.nan, 1, -1], np.nan)
    by_side = np.full(len(table.vocabulary.texts), np.nan)
    # Sides called 1 and 2, or A and B, may also be names. They are sides only if all cells are.
    unnamed, given = np.unique(cell[np.isnan(by_name) & (cell != 0)]), np.unique(cell[cell != 0])
    if len(unnamed) < 1000:
        by_side[unnamed] = _by_side(game[:2], table.vocabulary.array[unnamed].tolist())
    if not np.isnan(by_name).all() and np.nansum(np.abs(by_side)):
        sides = _by_side(game[:2], table.vocabulary.array[given].tolist())
        if not np.isnan(sides).any():
            return np.asarray(np.append(np.nan, sides)[np.searchsorted(given, cell, "right")])
        by_side[first] = by_side[second] = np.nan
    return np.where(np.isnan(by_name), by_side[cell], by_name)


def _by_side(pair: list[Column], cells: list[str]) -> list[float]:
    """The results by the one set of words that explains the most cells."""
    own, headed = _own_words(pair), _side_words(pair)
    idle = set(pair[0].words.split()) - own[0] | {"win", "wins", "won", "is", "better"}

    def by_words(cell: str, sides: Sides) -> float:
        if len(said := set(words(cell).split()) - idle) > 1:
            said -= {"model", "player", "team", "option", "response", "side", "item"}
        for result, side in zip((1, -1), sides, strict=True):
            if said and said <= side and not cell.startswith("-"):
                return result
        return 0 if cell in ("0", "1.5") and "2" in cells else np.nan

    readings = [
        [by_words(cell, sides) for cell in cells]
        for sides in ([headed] if headed else [own, *_SIDES])
    ]
    # "W" and "2-1" speak of the side that the file has first.
    leftmost = 1 if pair[0] < pair[1] else -1
    readings.append([leftmost * _OWN_RESULT.get(words(cell), scoreline(cell)) for cell in cells])
    best = min(readings, key=lambda results: np.isnan(results).sum())
    return [
        0 if np.isnan(result) and _is_draw(cell) else result
        for cell, result in zip(cells, best, strict=True)
    ]
