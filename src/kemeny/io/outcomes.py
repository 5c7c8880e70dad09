"""What a cell says about a game: 1 if the first side won, -1 if the second did, 0 for a draw."""

import re

import numpy as np

from kemeny.io.headings import DRAW, words
from kemeny.io.table import Table
from kemeny.utils.arrays import Array
from kemeny.utils.names import name_key

# The usual words for the two sides, in headings and in cells.
SIDES = (
    ({"home", "h", "host"}, {"away", "a", "visitor", "visiting", "vis", "v", "road", "guest"}),
    ({"left", "l"}, {"right", "r"}),
    ({"white", "w"}, {"black", "b"}),
    ({"a"}, {"b"}),
    ({"1", "first"}, {"2", "second"}),
    ({"red", "r"}, {"blue", "b"}),
    ({"team", "player"}, {"opponent", "opp"}),
)
_OWN_RESULT = {"w": 1, "win": 1, "won": 1, "l": -1, "loss": -1, "lost": -1, "lose": -1}
_DRAW = re.compile(r"(draw|drawn|tie|tied|both|neither|equal|same)\b.*|[dtx]")
SCORELINE = re.compile(
    r"(\d{1,4}(?:\.5)?|1/2|½) ?[-–:] ?(\d{1,4}(?:\.5)?|1/2|½)"
    r"(?i: ?(?:\(.{1,20}\)|a\.?e\.?t\.?|ot|so))?"
)
_YES = {"1", "true", "yes", "y", "t", "x"}
_NO = {"", "0", "false", "no", "n", "f"}


def is_draw(text: str) -> bool:
    """Whether a cell is a word for a draw, or a score like "1-1"."""
    if line := SCORELINE.fullmatch(text):
        return line[1] == line[2]
    return text == "=" or bool(_DRAW.fullmatch(words(text)))


def scoreline(text: str) -> float:
    """The result that a score like "2-1" gives the first side; NaN for any other text."""
    if not (line := SCORELINE.fullmatch(text)):
        return np.nan
    first, second = (0.5 if goals in ("1/2", "½") else float(goals) for goals in line.groups())
    return float(np.sign(first - second))


def flag(text: str) -> float:
    """1 for yes, 0 for no, and NaN for anything else."""
    key = name_key(text)
    return 1.0 if key in _YES else 0.0 if key in _NO else np.nan


def draws(table: Table, column: int) -> Array:
    """1 for each game that a column marks as drawn, else 0; NaN where a flag is not yes or no."""
    codes, inverse = np.unique(table.codes[:, column], return_inverse=True)
    texts = ["" if table.vocabulary.missing[at] else table.vocabulary.texts[at] for at in codes]
    flagged = DRAW.fullmatch(words(table.names[column])) or not np.isnan([*map(flag, texts)]).any()
    marks: Array = np.array(
        [is_draw(text) or (flag(text) if flagged else 0) for text in texts], float
    )
    return marks[inverse]


def own_words(table: Table, pair: list[int]) -> tuple[set[str], set[str]]:
    """The words that tell two columns' headings apart."""
    first, second = (set(words(table.names[at]).split()) for at in pair)
    return first - second, second - first


def side_words(table: Table, pair: list[int]) -> tuple[set[str], set[str]] | None:
    """All the words for each of two columns, if their headings are those of two sides."""
    own = own_words(table, pair)
    for sides in SIDES:
        for first, second in (sides, sides[::-1]):
            if own[0] & first and own[1] & second:
                return first | own[0], second | own[1]
    return None


def winners(table: Table, columns: list[int], rows: slice = slice(None)) -> Array:
    """Each game's result by its third column: a name, a side or a draw. NaN if it is none."""
    codes = table.codes[rows][:, columns]
    texts = table.vocabulary.texts
    same, firsts = np.zeros(len(texts), np.int32), dict[str, int]()
    for code in np.flatnonzero(np.bincount(codes.ravel())).tolist():
        same[code] = firsts.setdefault(name_key(texts[code]), code)
    first, second, cell = same[codes].T
    by_name = np.where(cell == first, 1.0, np.where(cell == second, -1.0, np.nan))
    by_name[cell == 0] = np.nan
    unnamed = np.unique(cell[np.isnan(by_name) & ~table.vocabulary.missing[cell]]).tolist()
    by_side = np.full(len(texts), np.nan)
    if len(unnamed) < 1000:
        by_side[unnamed] = _sides(table, columns, [texts[code] for code in unnamed])
    # Sides called 1 and 2, or A and B, may also be names. They are sides only if all cells are.
    named = cell[~np.isnan(by_name)]
    if len(named) and np.nansum(np.abs(by_side)):
        everything = np.unique(cell[~table.vocabulary.missing[cell]]).tolist()
        sides = _sides(table, columns, [texts[code] for code in everything])
        if np.isnan(sides).any():
            by_side[first] = by_side[second] = np.nan
        else:
            by_side[everything], by_name[:] = sides, np.nan
    return np.where(np.isnan(by_name), by_side[cell], by_name)


def _sides(table: Table, columns: list[int], cells: list[str]) -> list[float]:
    """The results by the one set of words that explains the most cells."""
    pair = columns[:2]
    headed = side_words(table, pair)
    own = own_words(table, pair)
    shared = set(words(table.names[pair[0]]).split()) - own[0]
    families = [headed] if headed else [own, *SIDES]
    # "W" and "2-1" speak of the side that the file has first.
    leftmost = 1 if pair[0] < pair[1] else -1

    def by_family(cell: str, family: tuple[set[str], set[str]]) -> float:
        said = set(words(cell).split()) - shared - {"win", "wins", "won", "is", "better"}
        if len(said) > 1:
            said -= {"model", "player", "team", "option", "response", "side", "item"}
        for result, side in zip((1, -1), family, strict=True):
            if said and said <= side and not cell.startswith("-"):
                return result
        return 0 if cell in ("0", "1.5") and "2" in cells else np.nan

    def by_result(cell: str) -> float:
        if SCORELINE.fullmatch(cell):
            return leftmost * scoreline(cell)
        return leftmost * _OWN_RESULT.get(words(cell), np.nan)

    readings = [[by_family(cell, family) for cell in cells] for family in families]
    readings.append([by_result(cell) for cell in cells])
    best = min(readings, key=lambda reading: np.isnan(reading).sum())
    return [
        0 if np.isnan(result) and is_draw(cell) else result
        for cell, result in zip(cells, best, strict=True)
    ]


def numbered_results(table: Table, column: int, rows: slice = slice(None)) -> Array | None:
    """Results from 1, ½ and 0, from 1, 0 and -1, or from true and false; None for other cells."""
    codes, inverse = np.unique(table.codes[rows, column], return_inverse=True)
    given = ~table.vocabulary.missing[codes]
    values = np.where(table.vocabulary.place[codes], np.nan, table.vocabulary.value[codes])
    if np.isnan(values[given]).all() and len(codes) < 10:
        values = np.where(given, [flag(table.vocabulary.texts[code]) for code in codes], np.nan)
    seen = set(values[given].tolist())
    if not seen or not (seen <= {0, 0.5, 1} or seen <= {-1, 0, 1}):
        return None
    results: Array = (values if -1 in seen else 2 * values - 1)[inverse]
    return results
