"""Games in plain text, as a table of two sides and a result: PGN and football.txt."""

import re
from collections import Counter

from kemeny.io.grid import Grid
from kemeny.io.sources import numbered_lines
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

PGN = re.compile(r'\s*\[(Event|White|Site) "')
_TAG = re.compile(r'\[(\w+) "(.*)"\]')
_HEADING = re.compile(r"(?m)^\s*([=»▪]+ *\w|(Matchday|Group) \w+\b[^,;\t]*$)")
_WHEN = re.compile(r"^(\(\d+\)\s+|\d+[./:]\d[\d./]*\s+)*")
# The score that decides, and then any that are marked as those of a part of the game.
_SCORE = re.compile(
    r"\s(\d\d?-\d\d?)(?:\s*(?:pen\.?,?\s*\d+-\d+|pen\.?|a\.?e\.?t\.?|\([^()]*\)))*(?=\s|$)"
)
_ANY_SCORE = re.compile(r"[\d½][-–—][\d½]")
_VERSUS = re.compile(r"\s+(?:vs?\.?|-)\s+")
_GAP = re.compile(r"\s{2,}|\s@")


def pgn(text: str, options: Keywords) -> Grid:
    """The players and the result of each game of chess."""
    games = (
        dict(_TAG.findall(tags)) for tags in re.findall(r"(?m)(?:^\[.*\]\s*?\n)+", text + "\n")
    )
    header = ["White", "Black", "Result"]
    rows = [[game.get(tag, "?") for tag in header] for game in games]
    for row in rows:
        # "?" is an unknown player. Such a game is left out, as one that is unfinished is.
        if "?" in row or row[2] not in ("1-0", "0-1", "1/2-1/2"):
            row[2] = ""
    return Grid.from_rows([header, *rows])


def is_football(text: str) -> bool:
    """Whether a text has the headings of football.txt, and games between sides that recur."""
    if not _HEADING.search(text):
        return False
    games = [game for _, line in _game_lines(text[:20_000]) if (game := _game(line))]
    return len({side for game in games for side in game[:2]}) < 1.5 * len(games)


def football(text: str, options: Keywords) -> Grid:
    """The games that have a score, each on the row that is its line in the text."""
    rows: list[list[str]] = [["Home", "Away", "Result"]]
    for at, line in _game_lines(text):
        if not (game := _game(line)):
            raise KemenyError(f'line {at}: {listing([line])} is not a game like "Leeds 2-1 York".')
        rows += [*[[]] * (at - 1 - len(rows)), game]
    _require_bare_names(Counter(side for row in rows[1:] for side in row[:2]))
    return Grid.from_rows(rows)


def _game_lines(text: str) -> list[tuple[int, str]]:
    """The lines with a score, less their dates. Titles, scorers and groups of teams have none."""
    lines = numbered_lines(text, comments=False)
    bare = ((at, _WHEN.sub("", line.partition(" #")[0])) for at, line in lines if "|" not in line)
    return [(at, line) for at, line in bare if _ANY_SCORE.search(line) and line[0] not in "=»▪(["]


def _game(line: str) -> list[str]:
    """The sides and the score of "A 2-1 B" or "A v B 2-1"; none if the line is neither."""
    if not (score := _SCORE.search(line)) or _ANY_SCORE.search(line, score.end()):
        return []
    before, after = line[: score.start()].strip(), line[score.end() :].strip()
    if len(sides := _VERSUS.split(before)) != 2:
        sides = [before, after]
    # Wide gaps set the sides off from dates and places.
    sides = [_GAP.split(sides[0])[-1], _GAP.split(sides[1])[0]]
    named = all(re.search(r"[^\W\d]", side) and not re.search("[,;:\t@]", side) for side in sides)
    return [*sides, score[1]] if named else []


def _require_bare_names(games: Counter[str]) -> None:
    """Refuse a side that seems to be another with a date or a remark: it plays far fewer games."""
    for side, played in games.items():
        for gap in re.finditer(" ", side):
            for name in (side[: gap.start()], side[gap.end() :]):
                if games[name] > 2 * played or (games[name] and played == 1):
                    cause = f"{listing([side])} seems to be {listing([name])} with a date or remark"
                    raise KemenyError(f"{cause}. Set that off with two spaces, or save a CSV file.")
