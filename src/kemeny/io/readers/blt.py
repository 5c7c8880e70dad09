"""BLT, the format of many counts by single transferable vote."""

import re

from kemeny.io.hints import Hints, require_no_table_options
from kemeny.io.readers.ballots import Ballots, whole
from kemeny.io.reading import Reading
from kemeny.io.sources import delimited, numbered_lines
from kemeny.utils.errors import KemenyError
from kemeny.utils.text import listing

_QUOTED = re.compile(r'["“]((?:[^"”]|"")*)["”]')
_COMMENT = re.compile(rf"({_QUOTED.pattern})|(?:^|(?<=[\s\d\"]))#[^\r\n]*|/\*.*?\*/", re.DOTALL)


def _without_comments(text: str) -> str:
    """The text less # and /* */ comments outside quotes, with its lines where they were."""
    if "#" not in text and "/*" not in text:
        return text
    return _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)


def read_blt_csv(text: str, hints: Hints) -> Reading:
    """BLT as a CSV file: no closing zeros, and rows of "Candidate 1", name, party."""
    require_no_table_options(hints, "a BLT file")
    grid = delimited(text, ",")
    rows = [(at + 1, list(filter(None, grid.row(at)))) for at in range(len(grid.codes))]
    (first, sizes), *rows = [(at, cells) for at, cells in rows if cells]
    size, ballots = whole(sizes[0], first), [row for row in rows if row[1][0].isdigit()]
    names = [cells[1] for _, cells in rows if cells[0].startswith("Candidate ") and cells[1:]]
    if len(names) != size:
        raise KemenyError(f"there are {size} candidates, but {len(names)} names after the ballots.")
    box = Ballots(size, len(ballots), hints)
    for at, (count, *order) in ballots:
        box.add(at, whole(count, at), [cell.split("=") for cell in order])
    how = "BLT ballots, best first"
    return Reading(box.profile(names), how, place=box.place, declared=True, kind="ballots")


def read_blt(text: str, hints: Hints) -> Reading:
    """Candidates and seats; lines of weight, candidates and 0; a lone 0; then quoted names."""
    require_no_table_options(hints, "a BLT file")
    lines = numbered_lines(_without_comments(text))
    words = [re.sub(r"^\([^)]*\)", "", line).split() for _, line in lines]
    if ["0"] not in words or not words[0]:
        raise KemenyError("a BLT file's ballots end with a line that has only 0. Is it whole?")
    size, end = whole(words[0][0], lines[0][0]), words.index(["0"])
    ballots, withdrawn = Ballots(size, end, hints), set()
    for (at, _), tokens in zip(lines[1:end], words[1:end], strict=True):
        if tokens and tokens[0].startswith("-"):
            withdrawn |= {whole(token.removeprefix("-"), at) - 1 for token in tokens}
        elif len(tokens) < 2 or tokens[-1] != "0" or not re.fullmatch(r"\d+\.?\d*", tokens[0]):
            raise KemenyError(f"line {at}: a ballot is a weight, candidates' numbers, and then 0.")
        else:
            ranked = [token.split("=") for token in tokens[1:-1] if token not in ("-", "0")]
            ballots.add(at, float(tokens[0]), ranked)
    names = []
    for _, line in lines[end + 1 :]:
        quoted = _QUOTED.findall(line)
        names += [name.replace('""', '"').strip() for name in quoted] or [line]
    if len(names) < size:
        raise KemenyError(f"there are {size} candidates, but {len(names)} names after the ballots.")
    kept = [item for item in range(size) if item not in withdrawn]
    notes = [f"withdrawn: {listing(names[i] for i in range(size) if i in withdrawn)}"]
    profile = ballots.profile([names[item] for item in kept], kept)
    return Reading(
        profile,
        "BLT ballots, best first",
        notes * bool(withdrawn),
        place=ballots.place,
        declared=True,
        kind="ballots",
    )
