"""A game on each row. Each game is a judge who ranks two items, so that a draw is a tie.

A result is 1 if the first side won, -1 if the second did, 0 for a draw, and NaN if there is none.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, zip_longest

import numpy as np

from kemeny.io.candidate import Candidate, Evidence, Proposal, Strength
from kemeny.io.cells import scoreline
from kemeny.io.entries import from_games, named_cells
from kemeny.io.headings import BEST, WORST, words
from kemeny.io.hints import Ambiguity, Caution, Hint
from kemeny.io.reading import Reading
from kemeny.io.table import MUCH, Column, Columns
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.spelling import spell
from kemeny.utils.text import counted, listing

Sides = tuple[set[str], set[str]]
# The usual words for the two sides, in headings and in cells.
_SIDES: tuple[Sides, ...] = (
    (
        {"home", "h", "host", "heim"},
        {"away", "a", "visitor", "visiting", "vis", "v", "road", "guest", "gast"},
    ),
    ({"left", "l"}, {"right", "r"}),
    ({"white", "w"}, {"black", "b"}),
    ({"a"}, {"b"}),
    ({"1", "first"}, {"2", "second"}),
    ({"red", "r"}, {"blue", "b"}),
    ({"team", "player"}, {"opponent", "opp"}),
)
_OWN_RESULT = {"w": 1, "win": 1, "won": 1, "l": -1, "loss": -1, "lost": -1, "lose": -1}
_YES, _NO = ("1", "true", "yes", "y", "t", "x"), ("0", "false", "no", "n", "f")
_DRAW = re.compile(r"(draw|drawn|tie|tied|both|neither|equal|same)\b.*|[dtx]")
_GOALS = "[havwl]?(scores?|goals?|tore|points|pts|runs|winner|wins?)"
_IDS = "id|team|player|item|model|opponent|left|right|home|away|white|black"
# Who won the toss, or was thought to win, did not win the game.
_NO_RESULT = "toss|not|half ?time|ht|time|predicted|expected|before|pre|prev|avg"
_KINDS = {
    "winner": ("the winner in column {}", "side side outcome"),
    "number": ("the result in column {}", "side side outcome"),
    "scores": ("scores in columns {} and {}, {best}er wins", "side side score score"),
    "draw flag": ("the first wins unless column {} marks a draw", "winner loser draw"),
    "first wins": ("the first wins", "winner loser"),
}
_TOP, _MOST_COLUMNS = slice(2000), 30


def proposals(evidence: Evidence) -> Iterator[Proposal]:
    """Propose readings of the table as games, or ask which columns are sides and outcome."""
    stated, chosen = evidence.layout == "matches", evidence.selected
    usage = f"pass {spell(columns='A,B,OUTCOME')} or {spell(columns='A,B,SCORE_A,SCORE_B')}."
    if stated and 2 <= len(chosen) <= 6:
        yield Strength.DECLARED, Games(evidence, chosen)
    elif pair := winner_and_loser(evidence):
        if (draws := draw_columns(evidence, pair)) or stated:
            yield Strength.DECLARED, Games(evidence, pair + draws)
    elif stated or len(evidence.free) <= 200:
        pairs = _sides(free := chosen or evidence.free, stated)
        # A best and a worst are picked among more than two sides.
        picks = free.saying(f"{BEST}|{WORST}") if free.saying(WORST) else Columns()
        usable = chosen or free - free.saying(_NO_RESULT) - picks
        found = [game for pair in pairs for game in _with_outcomes(pair, usable - pair)]
        if found := [game for game in found if not chosen or len(game[1]) == len(chosen)]:
            games = [Games(evidence, game) for doubt, game in found if doubt == min(found)[0]]
            yield from ((Strength.DECLARED, game) for game in _distinct(games))
        elif pairs and len(chosen) != 2:
            yield from _without_outcome(evidence, pairs[0], free - pairs[0], usage)
        elif stated:
            yield Strength.POSSIBLE, Ambiguity(f"for matches, {usage}")


def winner_and_loser(evidence: Evidence) -> list[Column]:
    """The winner's and the loser's column, preferring names to ids; empty unless one of each."""
    found = map(evidence.free.having, ("winning side", "losing side"))
    winners, losers = (side.having("worded") or side for side in found)
    return winners + losers if len(winners) == len(losers) == 1 and not evidence.selected else []


def draw_columns(evidence: Evidence, pair: list[Column]) -> list[Column]:
    """In a table of winners and losers, the column that marks draws, or two scores that do."""
    others = evidence.free - pair
    said = others.having("outcome", "score").where(lambda column: any(map(_is_draw, column.names)))
    scores = others.having("numeric").saying(r"\w*(score|goal|points|pts)\w*")
    if len(scores) == 2 and not scores.saying("rank"):
        signs = set(np.sign(np.diff(evidence.table.values(scores))).ravel().tolist())
        if 0 in signs and not {1, -1} <= signs:
            return others.having("draw")[:1] or said[:1] or scores[:: -1 if 1 in signs else 1]
    return others.having("draw")[:1] or said[:1]


def _own_words(pair: Sequence[Column]) -> Sides:
    """For two columns, the words of each heading that the other heading lacks."""
    first, second = (set(column.words.split()) for column in pair)
    return first - second, second - first


def _side_words(pair: Sequence[Column]) -> Sides | None:
    """The words that may stand for each side, if the headings are like home and away; else None."""
    own = _own_words(pair)
    for first, second in (order for sides in _SIDES for order in (sides, sides[::-1])):
        if own[0] & first and own[1] & second:
            return first | own[0], second | own[1]
    return None


def _sides(free: Columns, stated: bool) -> list[Columns]:
    """Pairs of columns that draw on the same names or are headed as two sides, likeliest first.

    ``stated`` means that the user asked for the layout of matches.
    """
    # Two columns without a repeat are lists, beside positions or the numbers that sorted them.
    sorted_by = free.having("monotone")[1:] if len(free[0].head if free else []) > 3 else []
    listed = not stated and (sorted_by or free.having("rank").having("counts_rows"))
    # So are the results of several searches side by side, unless they are headed as two sides.
    searches = not stated and free.having("query") and free.having("rank")
    free = free.lacking("question", "position")
    named = free.having("worded").lacking("answers", "dates")[:_MOST_COLUMNS]
    ids = (free.having("numeric").saying(_IDS) - free.saying(_GOALS))[:_MOST_COLUMNS]
    pairs = []
    for pair in map(Columns, chain(combinations(named, 2), combinations(ids, 2))):
        shared, sided = pair[0].worded and pair[0].overlap(pair[1]) >= MUCH, _side_words(pair)
        apart = (pair[0].head == pair[1].head).mean() <= 0.2 or (sided and _second_halves(pair))
        if (
            (sided or (shared and not searches))
            and apart
            and not (listed and not pair.lacking("distinct"))
        ):
            pairs.append((not shared, not sided, pair))
    return [pair for *_, pair in sorted(pairs)]


def _second_halves(pair: Sequence[Column]) -> Columns:
    """The two columns that continue the sides' names, such as each model's size; or none."""
    alike = (pair[0].head == pair[1].head) & (pair[0].head != 0)
    halves = pair[0].table.columns.where(lambda column: column - 1 in pair)
    if alike.sum() < max(2, len(alike) / 50) or len(halves - halves.saying(_GOALS)) < 2:
        return Columns()
    differ = (halves[0].head != halves[1].head)[alike].mean() > 0.9
    return Columns(halves if differ and _own_words(halves) == _own_words(pair) else [])


def _alike(pair: Columns, others: Columns) -> int:
    """How many text columns draw on the same names as the pair's first, itself included."""
    group = Columns(pair + others).having("worded").linked()
    return list(group.values()).count(group[pair[0]]) if pair[0] in group else 0


def _plays(column: Column, pair: Sequence[Column]) -> bool:
    """Whether a column mostly names one of its row's two sides."""
    named = (column.head == pair[0].head) | (column.head == pair[1].head)
    return bool(column.stock and named[column.head != 0].mean() > 0.5)


def _with_outcomes(pair: Columns, others: Columns) -> Iterator[tuple[list[int], list[Column]]]:
    """Yield a sort key, least is likeliest, and the game's columns, for each possible outcome.

    A column headed as the outcome comes first, then two scores, then a result in numbers, and last
    a column that merely holds winners. Names come before ids.
    """
    shared = pair[0].overlap(pair[1]) > 0
    key: list[int] = [not shared, pair[0].numeric, _side_words(pair) is None]
    key.append(len(set.union(*_own_words(pair))))
    # Among many columns of the same names, some three fit by chance.
    unheaded = shared and pair[0].worded and _alike(pair, others) <= 3
    for column in others.having("outcome", "worded") if unheaded else others.having("outcome"):
        results = _winners([*pair, column], slice(len(column.head)))[column.head != 0]
        # Among the players, "A" and "D" are names, and neither a side nor a draw.
        told = not column.overlap(pair[0]) or (_plays(column, pair) and not column.distinct)
        if column.has("outcome") and len(results) and np.isnan(results).mean() <= 0.2:
            yield [0, *key], [*pair, column]
        elif column.has("outcome") and _numbered_results(column) is not None:
            yield [2, *key], [*pair, column]
        elif column.has("winner") and len(results) and np.isnan(results).mean() < 0.8:
            yield [3, *key], [*pair, column]  # Reading it will name the cells that are no result.
        elif told and not column.has("outcome", "position") and np.ptp(results) > 0:
            yield [3, *key], [*pair, column]
    first, second = _side_words(pair) or _own_words(pair)
    scored = others.having("numeric").saying(_GOALS)
    for one, other in combinations(scored[:_MOST_COLUMNS], 2):
        own = _own_words([one, other])
        if all(re.fullmatch(r"[hav](goals?|scores?|pts)", c.words) for c in (one, other)):
            own = {one.words[0]}, {other.words[0]}
        # The scores whose headings add least to the sides' are those of the whole game.
        unlike = len(set(one.words.split()).difference(*(side.words.split() for side in pair)))
        twice = len(scored) == 2 and other.words in (one.words, f"{one.words} 1")  # PTS and PTS.1
        if twice or (any(own) and own[0] <= first and own[1] <= second):
            yield [1, *key, unlike], [*pair, one, other]
        elif any(own) and own[1] <= first and own[0] <= second:
            yield [1, *key, unlike], [*pair, other, one]


def _distinct(games: list["Games"]) -> list["Games"]:
    """Drop candidates that give the same games. Add doubles if two pairs share one outcome."""
    first, last = games[0], games[-1]
    if len(games) == 1 or first.further_sides():
        return [first]  # Its objection will name any other players.
    if len(games) == 2 and first.outcome == last.outcome and first.pair - last.pair == first.pair:
        sides = chain.from_iterable(zip(first.pair, last.pair, strict=True))
        return [*games, Games(first.evidence, [*sides, *first.outcome])]
    if any(game.kind_of_outcome != "winner" or game.pair != first.pair for game in games):
        return games
    results = np.array([_winners(game.columns, _TOP) for game in games])
    fullest = int(np.isnan(results).sum(axis=1).argmin())
    return [games[fullest]] if ((results == results[fullest]) | np.isnan(results)).all() else games


def _without_outcome(
    evidence: Evidence, pair: Columns, others: Columns, usage: str
) -> Iterator[Proposal]:
    """Ask who won, where two columns look like a game's sides but none is evidently its result."""
    numeric, sided = others.lacking("background", "rank").having("numeric"), _side_words(pair)
    # One who gives the other points is a judge, in the long layout.
    points = len(numeric) == 1 and numeric.having("score") and not sided
    if not evidence.layout and (_alike(pair, others) != 2 or points or not (numeric or sided)):
        return
    # A lone column of wins counts the games, whatever else is recorded of them.
    if len(counts := numeric.having("weighs") or numeric.saying("wins")) == 1:
        numeric = counts
    ways = []
    for one, other in combinations(numeric[:_MOST_COLUMNS], 2):
        # Headings that differ in one letter or digit, as FTHG and FTAG do, may be the two scores.
        differing = sum(a != b for a, b in zip_longest(one.name, other.name))
        if len(numeric) == 2 or (differing == 1 < len(one.name) and other - one < 3):
            ways.append(Games(evidence, [*pair, one, other]).choice())
    if len(numeric) == 1 and _numbered_results(numeric[0]) is not None:
        ways = [Games(evidence, pair + numeric).choice()]
    elif len(numeric) == 1 or not others.lacking("background"):
        ways = [Hint("the first beat the second", layout="pairwise", columns=pair.typed)]
        if numeric:
            meaning = f"the first beat the second, as often as {numeric} says"
            counting = Hint(meaning, layout="pairwise", columns=Columns(pair + numeric).typed)
            ways = [counting] if counts else [counting, *ways]
    cause = f"{pair} may be two sides, but it is unclear who won."
    question = Ambiguity(cause if ways else f"{cause} If so, {usage}", *ways[:3])
    evident = len(numeric) == 2 or (sided and len(numeric) < 2)
    yield Strength.EVIDENT if evident else Strength.LIKELY, question


class Games(Candidate):
    """Two sides, of one column each or of two, and then the columns of the outcome."""

    layout = "matches"

    def __init__(self, evidence: Evidence, columns: list[Column]) -> None:
        super().__init__(evidence, columns)
        self.partners = Columns(columns[1:4:2] if len(columns) > 4 else [])
        self.game = game = self.columns - self.partners
        self.pair, self.outcome = Columns(game[:2]), Columns(game[2:])
        if len(game) != 3:
            kind = "scores" if self.outcome else "first wins"
        elif game[2].has("draw") or (game[0].has("winning side") and game[1].has("losing side")):
            kind = "draw flag"
        else:
            by_id = game[0].numeric and not np.isnan(_winners(game, _TOP)).any()
            kind = "winner" if by_id or _numbered_results(game[2]) is None else "number"
        self.kind_of_outcome, self.bearing = kind, [] if kind == "scores" else ["draw"]

    def choice(self) -> Hint:
        sides = " between sides of two columns" if self.partners else ""
        meaning = f"each row is a game{sides}, decided by {self.outcome}"
        return Hint(meaning, layout="matches", columns=self.columns.typed)

    def odds(self) -> float:
        """Higher if the two sides share names, and the headings say what each column is."""
        pair, outcome = self.pair, self.outcome
        odds = 5 * (pair[0].overlap(pair[1]) >= MUCH) + 1.5 * bool(_side_words(pair)) - 2
        return odds + 2 * (not outcome.lacking("outcome") - outcome.saying(_GOALS))

    def roles(self) -> dict[Column, str]:
        own = zip(self.game, _KINDS[self.kind_of_outcome][1].split(), strict=True)
        return dict(own) | dict.fromkeys(self.partners, "side")

    def further_sides(self) -> Columns:
        """The other columns that are headed like the sides, and bring more players to the game."""
        # Columns 1 and 2 of a longer series are no two sides, whatever names the third holds.
        first, second = self.pair
        if first.template == second.template and not self.selected:
            later = self.others.where(lambda column: column.template == first.template)
            if later := later.having("stock").where(lambda c: not _plays(c, self.pair)):
                return later
        sided, side = set().union(*chain.from_iterable(_SIDES[:-1])), self.pair[0]

        def stem(column: Column) -> set[str]:
            return {word for word in column.words.split() if len(word) > 1} - sided

        alike = self.others.where(lambda c: stem(c) in map(stem, self.pair) and not self.selected)
        alike = alike.where(lambda c: c.worded == side.worded and c.overlap(side) >= MUCH)
        return alike.where(lambda column: not _plays(column, self.pair))

    def objections(self) -> Iterator[Ambiguity]:
        pair, outcome, kind = self.pair, self.outcome, self.kind_of_outcome
        if not self.selected and not self.partners:
            yield from self._further_columns()
        if kind == "scores" and not self.selected and outcome.saying("wins?"):
            wins = Hint("they count each side's wins", layout="pairwise", columns=self.game.typed)
            yield Ambiguity(f"{outcome} may count games, or be one's score.", wins, self.choice())
        costs = outcome.saying("rank|place|position|time|errors?|strokes")
        if kind == "scores" and costs and not self.best:
            ways = [Hint(f"the {best}er wins", best=best) for best in ("low", "high")]
            yield Caution(f"in {outcome}, less may be better.", *ways)
        said = set(self.game[-1].words.split()) & (_side_words(pair) or _own_words(pair))[0]
        if kind == "number" and not said and not self.best:
            high, low = (f"it is a win for {listing([side.heading])}" for side in pair)
            cause = f"{outcome[0]} does not say which side its highest value stands for."
            yield Ambiguity(cause, Hint(high, best="high"), Hint(low, best="low"))
        blank = self.table.vocabulary.missing[self.game[-1].codes]
        if kind == "winner" and not self.selected and blank.any() and _winners(self.game).all():
            cause = f"row {self.table.rows[blank.argmax()]}, {outcome[0]} is empty."
            left_out = Hint("such games are to be left out", **self.choice().options)
            yield Ambiguity(f'{cause} If that is a draw, write "draw".', left_out)

    def _further_columns(self) -> Iterator[Ambiguity]:
        """Object if other columns hold further players, or the second half of each side's name."""
        halves, further = _second_halves(self.pair), self.further_sides()
        whole = None
        if len(halves or further) == 2 and self.outcome:
            sides = sorted(self.pair + (halves or further))
            whole = Games(self.evidence, sides + sorted(self.outcome)).choice()
        if halves and self.outcome:
            yield Ambiguity(f"{halves} may be part of the sides' names.", whole, self.choice())
        if further:
            yield Ambiguity(f"{further[0]} seems to hold further players of each game.", whole)

    def read(self) -> Reading:
        if not (played := ~np.isnan(results := self._results())).any():
            raise KemenyError("no game has a result.")
        table, results = self.table.part(played), results[played]
        sides, items = named_cells(table, self.pair + self.partners)
        if self.partners:
            halves = np.stack([sides[:, :2], sides[:, 2:]], axis=2)
            if np.isin(sides[:, :2], sides[:, 2:]).any():
                halves.sort(axis=2)  # Two players are the same side in either order.
            teams, sides = np.unique(halves.reshape(-1, 2), axis=0, return_inverse=True)
            sides, items = sides.reshape(-1, 2), [f"{items[u]} / {items[v]}" for u, v in teams]
        if not (proper := sides[:, 0] != sides[:, 1]).any():
            raise KemenyError(f"row {table.rows[0]}: {listing([items[sides[0, 0]]])} plays itself.")
        table, results = table.part(proper), results[proper]
        profile = from_games(sides[proper], results, items, table.rows, **self.about_rows(table))
        notes = [counted(int((results == 0).sum()), "draw")]
        notes += [f"the sides go on {self.partners.place}"] if self.partners else []
        for kept, why in ((played, "without a result"), (proper, "of a side against itself")):
            notes += [] if kept.all() else [f"{counted(int((~kept).sum()), 'game')} {why} left out"]
        how = "games between columns {} and {}, " + _KINDS[self.kind_of_outcome][0]
        numbers = (column + 1 for column in self.game)
        return Reading(profile, how.format(*numbers, best=self.best or "high"), notes)

    def _results(self) -> Array:
        table, last, sign = self.table, self.game[-1], -1 if self.best == "low" else 1
        if (kind := self.kind_of_outcome) == "first wins":
            return np.ones(len(table.rows))
        if kind == "scores":
            return np.asarray(-sign * np.sign(np.diff(table.values(self.outcome))[:, 0]))
        if kind == "number":
            return np.asarray(sign * np.asarray(_numbered_results(last)))
        results = _winners(self.game) if kind == "winner" else 1 - _draws(last)
        if (unread := np.isnan(results) & ~table.vocabulary.missing[last.codes]).any():
            texts = table.vocabulary.array[np.unique(last.codes[unread])].tolist()
            void = Hint(f"{listing(texts)} is no result", missing=texts) if len(texts) < 4 else None
            fault = "names neither side, nor a draw" if kind == "winner" else "is not yes or no"
            raise Ambiguity(f"{table.cell(int(unread.argmax()), last)} {fault}.", void)
        return results


def _is_draw(text: str) -> bool:
    return scoreline(text) == 0 or text == "=" or bool(_DRAW.fullmatch(words(text)))


def _flag(text: str) -> float:
    return 1 if text.lower() in _YES else 0 if text.lower() in _NO else np.nan


def _draws(column: Column) -> Array:
    """1 for each game that a column marks as drawn, else 0; NaN where a flag is not yes or no."""
    codes, inverse = np.unique(column.codes, return_inverse=True)
    vocabulary = column.table.vocabulary
    texts = np.where(vocabulary.missing[codes], "no", vocabulary.array[codes])
    flags = np.array(list(map(_flag, texts)))
    flagged = column.has("draw") or not np.isnan(flags).any()
    return np.asarray(np.where(list(map(_is_draw, texts)), 1, flags if flagged else 0)[inverse])


def _numbered_results(column: Column) -> Array | None:
    """Results from 1, ½ and 0, from 1, 0 and -1, or from true and false; None for other cells."""
    codes, inverse = np.unique(column.codes, return_inverse=True)
    vocabulary = column.table.vocabulary
    values = np.where(vocabulary.number[codes], vocabulary.value[codes], np.nan)
    if np.isnan(values).all():
        values = np.array(list(map(_flag, vocabulary.array[codes])))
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
    given, unnamed = np.unique(cell[cell != 0]), np.unique(cell[np.isnan(by_name) & (cell != 0)])
    if 0 < len(unnamed) < 1000:
        by_side[unnamed] = _by_side(game[:2], table.vocabulary.array[unnamed].tolist())
    # Sides called 1 and 2, or A and B, may also be names. They are sides only if all cells are.
    if not np.isnan(by_name).all() and np.nansum(np.abs(by_side)):
        if np.isnan(sides := _by_side(game[:2], table.vocabulary.array[given].tolist())).any():
            by_side[first] = by_side[second] = np.nan
        else:
            by_side[given], by_name[:] = sides, np.nan
    return np.where(np.isnan(by_name), by_side[cell], by_name)


def _by_side(pair: list[Column], cells: list[str]) -> Array:
    """Translate outcome cells like "home" or "W" into results, by the convention that fits best."""
    own, headed = _own_words(pair), _side_words(pair)
    idle = set(pair[0].words.split()) - own[0] | {"win", "wins", "won", "is", "better"}

    def by_words(cell: str, sides: Sides) -> float:
        if len(said := set(words(cell).split()) - idle) > 1:
            said -= {"model", "player", "team", "option", "response", "side", "item"}
        if said and not cell.startswith("-") and (said <= sides[0] or said <= sides[1]):
            return 1 if said <= sides[0] else -1
        return 0 if cell in ("0", "1.5") and "2" in cells else np.nan

    families = [headed] if headed else [own, *_SIDES]
    readings = [[by_words(cell, sides) for cell in cells] for sides in families]
    # "W" and "2-1" speak of the side that the file has first.
    leftmost = 1 if pair[0] < pair[1] else -1
    readings.append([leftmost * _OWN_RESULT.get(words(cell), scoreline(cell)) for cell in cells])
    best = min(readings, key=lambda results: np.isnan(results).sum())
    return np.where(np.isnan(best) & np.array(list(map(_is_draw, cells))), 0, best)
