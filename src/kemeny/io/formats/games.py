"""Games in plain text, as a table of two sides and a result: PGN, and lines like "A 2-1 B"."""

import re

from kemeny.io.grid import Grid
from kemeny.io.sources import numbered_lines
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import counted, listing

PGN = re.compile(r'\s*\[(Event|White|Site) "')
_TAG = re.compile(r'\[(\w+) "(.*)"\]')
_GOALS = r"\d{1,3} ?[-–:] ?\d{1,3}"
# A score, with those at half time and after extra time. A score is never a time like 15:30.
_SCORE = re.compile(
    rf"(?<=\s)(?!\d\d:\d\d\s\s)({_GOALS})((?i:\s+(pen\.?|a\.?e\.?t\.?|ot|{_GOALS}|\([^()]*\)),?))*(?=\s|$)"
)
_WHEN = re.compile(r"^\s*(\(\d+\)\s+|\d+[./:-]\d[\d./-]*\s+)*")
_VERSUS = re.compile(r"\s+(?:vs?\.?|[-–])\s+")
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


def _game(line: str) -> list[str]:
    """The two sides and the score of "A 2-1 B" or "A v B 2-1"; none for any other line.

    Wide gaps set the sides off from dates and places.
    """
    line = _WHEN.sub("", line.partition(" #")[0], 1)
    if not (score := _SCORE.search(line)):
        return []
    before, after = line[: score.start()].strip(), line[score.end() :].strip()
    if len(sides := _VERSUS.split(before)) != 2:
        sides = [before, after]
    first, second = _GAP.split(sides[0])[-1], _GAP.split(sides[1])[0]
    named = all(re.fullmatch(r"[^,;|\t@>=]*[^\W\d][^,;|\t@>=]*", side) for side in (first, second))
    return [first, second, score[1]] if named else []


def are_results(text: str) -> bool:
    """Whether many lines are games with their scores, and the sides play more than once."""
    lines = [line for _, line in numbered_lines(text, comments=False)[:300] if len(line) < 300]
    games = [game for line in lines if "\t" not in line and (game := _game(line))]
    sides = {side for game in games for side in game[:2]}
    return len(games) > max(1, len(lines) / 5) and len(sides) < 1.5 * len(games)


def results(text: str, options: Keywords) -> Grid:
    """The games of a text. Lines without a score, such as dates and scorers, are passed over."""
    rows, others = [["Home", "Away", "Result"]], 0
    for at, line in numbered_lines(text, comments=False):
        if game := _game(line):
            rows.append(game)
        elif line[0] not in "([" and _SCORE.search(_WHEN.sub("", line, 1)):
            raise KemenyError(
                f'line {at}: {listing([line])} has a score, but is not like "A 2-1 B".'
            )
        others += not game
    _require_bare_names({side for row in rows[1:] for side in row[:2]})
    return Grid.from_rows(
        rows, f"{counted(others, 'line')} without a score skipped" if others else ""
    )


def _require_bare_names(sides: set[str]) -> None:
    """Refuse a side that is another with a date or a remark, which no wide gap sets off."""
    for side in sorted(sides):
        for gap in re.finditer(" ", side):
            parts = side[: gap.start()], side[gap.end() :]
            for name, rest in (parts, parts[::-1]):
                if name in sides and re.search(r"[\d(\[]", rest):
                    cause = f"{listing([side])} seems to be {listing([name])} with a date or remark"
                    raise KemenyError(f"{cause}. Set that off with two spaces, or save a CSV file.")
