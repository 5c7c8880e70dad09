"""The formats of elections: PrefLib, BLT, ABIF, Pabulib and the Condorcet Election Format."""

import re
import warnings
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from kemeny.io.entries import Ballot, Groups, Names, distinct_names, from_ballots, split_order
from kemeny.io.grid import delimited
from kemeny.io.reading import Reading
from kemeny.io.sources import located, numbered_lines
from kemeny.options import Keywords
from kemeny.utils.errors import KemenyError, KemenyWarning
from kemeny.utils.limits import require_sparse_size
from kemeny.utils.text import listing

PREFLIB = re.compile(
    r"(?im)^\s*#\s*(NUMBER ALTERNATIVES|ALTERNATIVE NAME \d+)\s*:"
    r"|\A\s*\d+\s*[\r\n]\s*[01] ?,[^\r\n]*[^\d\s,]"
)
BLT = re.compile(
    r"(\s*#.*[\r\n])*+\s*\d+[ \t]+\d+[ \t]*(#.*)?[\r\n]"
    r"(\s*-\d+)*\s*\d[\d.]*[ \t][\d \t=-]*[ \t]0[ \t]*(#.*)?[\r\n]"
)
BLT_CSV = re.compile(r'(?s)\d+,\d+,*\s.*\n"?Candidate 1"?,')
ABIF = re.compile(
    r'(?m)^\s*=\s*\S+\s*:\s*[\["]|\A(\s*#.*\n)*+\s*\{.*\}\s*\n(?s:.*?)^\d+\s*:'
    r"|^\d+\s*:\s*(\[[^\[\]\n]+\](/\d+)?\s*[>=]|[^\s>=,/]*[^\W\d]\w*/\d+\s*[>=,]\s*[^\s>=,/]+/\d+)"
)
CONDORCET = re.compile(
    r"(?im)^#/\s*(candidates|number of seats|implicit ranking|weight allowed)\s*:"
    r'|^[^\n"\t]*\|\|[^\n|]*>[^\n|]*$|^[^\n",\t>]*>[^\n",\t]*\s[*^]\s*\d+\s*(#.*)?$'
)
TALLIED = re.compile(r"(.*\n){1,3}(-\+)+-\s*\(")
PABULIB = re.compile(r"META\s+key;value")
_HEADER = re.compile(r"(?i)#\s*(NUMBER ALTERNATIVES|NUMBER VOTERS|ALTERNATIVE NAME (\d{1,9}))\s*:")
_QUOTED = re.compile(r'["“]((?:[^"”]|"")*)["”]')
_COMMENT = re.compile(rf"({_QUOTED.pattern})|(?:^|(?<=[\s\d\"]))#[^\r\n]*|/\*.*?\*/", re.DOTALL)
_NAME = r'(?:\[([^\[\]]*)\]|"([^"]*)"|([^\s>=,/#:\[\]"](?:[^>=,/#:\[\]"]*[^\s>=,/#:\[\]"])?))'
_ABIF_CHOICE = re.compile(rf"\s*{_NAME}\s*(?:/\s*(-?\d+(?:\.\d+)?))?\s*([>=,]|#.*|$)")


def _whole(token: str, line: int) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,18}\s*", token):
        raise KemenyError(f"line {line}: expected a whole number, not {listing([token.strip()])}.")
    return int(token)


def _size(token: str, line: int) -> int:
    require_sparse_size(size := _whole(token, line), 0)
    return size


def _by_number(votes: list[Ballot], names: dict[int, str], options: Keywords, how: str) -> Reading:
    """Read ballots that list item numbers, the keys of ``names``. An empty name drops its item."""
    items = distinct_names(list(filter(None, names.values())))
    name_of = dict(zip((str(item) for item, name in names.items() if name), items, strict=True))

    def name(token: str, line: int) -> str | None:
        if (item := _whole(token, line)) not in names:
            raise KemenyError(f"line {line}: unknown item {item}, of {len(names):,}.")
        return name_of.get(str(item))

    for line, order, *_ in votes:
        order[:] = [[n for t in tie if (n := name_of.get(t) or name(t, line))] for tie in order]
    return replace(from_ballots(votes, options, how, declared=items, exact=True), declared=True)


def preflib(text: str, options: Keywords) -> Reading:
    """Lines of ``count: 3,{1,4},2`` under a header, in the present format or that before 2022."""
    lines, ballots, names, totals = numbered_lines(text), [], dict[int, str](), dict[str, int]()
    if old := lines[0][1].isdigit():
        size = _size(lines[0][1], lines[0][0])
        if len(lines) < size + 2 or lines[size + 1][1].count(",") != 2:
            raise KemenyError(f"expected {size} lines of alternatives, and then three totals.")
        parts = ((at, *line.partition(",")) for at, line in lines[1 : size + 1])
        names = {_whole(item, at): name.strip() for at, item, _, name in parts}
        (at, line), *lines = lines[size + 1 :]
        totals = {"NUMBER ALTERNATIVES": size, "NUMBER VOTERS": _whole(line.split(",")[1], at)}
    for at, line in lines:
        count, mark, order = line.partition("," if old else ":")
        if match := _HEADER.match(line):
            if match[2]:
                names[int(match[2])] = line[match.end() :].strip()
            else:
                totals[match[1].upper()] = _whole(line[match.end() :], at)
        elif mark and line[0] != "#":
            groups = re.findall(r"\{([^{}]*)\}|([^,\s]+)", order)
            ties = [[one] if one else tie.replace(",", " ").split() for tie, one in groups]
            ballots.append(Ballot(at, ties, _whole(count, at)))
        elif line[0] != "#":
            raise KemenyError(f"line {at}: expected a count and an order, like 3: 1,{{2,4}},3.")
    first = 0 if 0 in names else 1
    size = totals.get("NUMBER ALTERNATIVES", max(names, default=0) + 1 - first)
    require_sparse_size(size, 0)
    if not size or max(names, default=0) >= first + size:
        raise KemenyError('the PrefLib header needs "# NUMBER ALTERNATIVES: m", with all of them.')
    voters = sum(ballot.amount for ballot in ballots)
    if ballots and (said := totals.get("NUMBER VOTERS", voters)) != voters:
        message = f"The PrefLib header says {said:,} voters, but the lines add up to {voters:,}."
        warnings.warn(f"{message} Is the file whole?", KemenyWarning, stacklevel=2)
    names = {item: names.get(item) or str(item) for item in range(first, first + size)}
    return _by_number(ballots, names, options, "PrefLib orders")


def blt(text: str, options: Keywords) -> Reading:
    """Candidates and seats; lines of weight, candidates and 0; a lone 0; then quoted names."""
    if "#" in text or "/*" in text:
        text = _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    lines, ballots, withdrawn = numbered_lines(text), [], set()
    words = [re.sub(r"^\([^)]*\)", "", line).split() for _, line in lines]
    if ["0"] not in words or not words[0]:
        raise KemenyError("a BLT file's ballots end with a line that has only 0. Is it whole?")
    size, end = _size(words[0][0], lines[0][0]), words.index(["0"])
    # Some programs close no ballot with 0. If only a few lines lack it, the file is damaged.
    closing = [] if any(tokens[-1:] == ["0"] for tokens in words[1:end]) else ["0"]
    for (at, _), given in zip(lines[1:end], words[1:end], strict=True):
        tokens = given + closing
        if given and given[0].startswith("-"):
            withdrawn |= {_whole(token.removeprefix("-"), at) for token in given}
        elif len(tokens) < 2 or tokens[-1] != "0" or not re.fullmatch(r"\d+\.?\d*", tokens[0]):
            raise KemenyError(f"line {at}: a ballot is a weight, candidates' numbers, and then 0.")
        else:
            order = [token.split("=") for token in tokens[1:-1] if token not in ("-", "0")]
            ballots.append(Ballot(at, order, float(tokens[0])))
    names = [name for _, line in lines[end + 1 :] for name in _QUOTED.findall(line) or [line]]
    return _blt(ballots, [n.replace('""', '"').strip() for n in names], size, withdrawn, options)


def blt_csv(text: str, options: Keywords) -> Reading:
    """BLT as a CSV file: no closing zeros, and rows of "Candidate 1", name, party."""
    grid = delimited(text, ",")
    rows = [(at + 1, list(filter(None, grid.row(at))) or [""]) for at in range(len(grid.codes))]
    votes = ((at, cells[1:], int(cells[0])) for at, cells in rows[1:] if cells[0].isdecimal())
    ballots = [Ballot(at, [cell.split("=") for cell in order], count) for at, order, count in votes]
    names = [cells[1] for _, cells in rows if cells[0].startswith("Candidate ") and cells[1:]]
    return _blt(ballots, names, _size(rows[0][1][0], 1), set(), options)


def _blt(votes: list[Ballot], names: Names, size: int, out: set[int], options: Keywords) -> Reading:
    """Read BLT ballots on ``size`` candidates. ``out`` has the numbers of those who withdrew."""
    if len(names) < size:
        raise KemenyError(f"there are {size} candidates, but {len(names)} names after the ballots.")
    standing = {at: "" if at in out else name or str(at) for at, name in enumerate(names[:size], 1)}
    gone = listing(names[at - 1] for at in standing if at in out)
    reading = _by_number(votes, standing, options, "BLT ballots")
    return reading.changed(gone and f"withdrawn: {gone}", kind="ballots")


def tallied(text: str, options: Keywords) -> Reading:
    """The candidates, any lines about them, a rule ``-+-+-``, and lines like ``(2, 0) : 17``."""
    lines, ballots = numbered_lines(text), []
    rule = next(at for at, (_, line) in enumerate(lines) if line.startswith("-+"))
    declared = [name.strip() for name in lines[0][1].split(",")]
    for at, line in lines[rule + 1 :]:
        match = re.fullmatch(r"\((.*)\)\s*:(.*)", line)
        order = [[name.strip()] for name in match[1].split(",") if name.strip()] if match else []
        if not match or any(name not in declared for [name] in order):
            raise KemenyError(f"line {at}: expected candidates of line 1 and a count: (2, 0) : 17.")
        ballots.append(Ballot(at, order, _whole(match[2], at)))
    reading = from_ballots(ballots, options, "tallied ballots", declared=declared)
    return replace(reading, declared=True).changed(kind="ballots")


def abif(text: str, options: Keywords) -> Reading:
    """Lines like ``12:A/5>[B c]/3=D/3``. Items go by their tokens, and metadata is passed over."""
    token_of, votes = dict[str, str](), []
    for at, line in numbered_lines(text, comments=False):
        if match := re.fullmatch(rf"=\s*{_NAME}\s*:\s*{_NAME}\s*(?:#.*)?", line):
            token, name = ("".join(filter(None, match.groups()[start:][:3])) for start in (0, 3))
            token_of |= {name: token, token: token}
        elif match := re.fullmatch(r"(\d{1,300})\s*[:*]\s*(.*)", line):
            votes.append((at, match[2], float(match[1])))
        elif line[0] != "{":
            raise KemenyError(f"line {at}: expected ABIF, like =A:[Ann] or 12:A>B=C.")
    ballots = (Ballot(at, _abif_order(at, order, token_of), count) for at, order, count in votes)
    reading = from_ballots(ballots, options, "ABIF ballots", declared=list(token_of.values()))
    return reading.changed(kind="ballots")


def _abif_order(at: int, text: str, token_of: dict[str, str]) -> Groups:
    """Parse the ABIF order on line ``at``: by > and =, or by the ratings if it has commas."""
    names, ratings, signs, start = [], [], "", 0
    while start < len(text) and text[start] != "#":
        if not (match := _ABIF_CHOICE.match(text, start)):
            raise KemenyError(f"line {at}: expected a candidate at {listing([text[start:]])}.")
        name = (match[1] or match[2] or match[3] or "").strip()
        names.append(token_of.get(name, name))
        ratings.append(None if match[4] is None else -float(match[4]))
        signs, start = signs + match[5][:1], match.end()
    if "," not in signs:
        ratings = [float(signs[:place].count(">")) for place in range(len(names))]
    elif set(ratings) == {None} or (None in ratings and set(signs) - set(",#")):
        raise KemenyError(f"line {at}: names separated by commas have no order without ratings.")
    levels = sorted({rating for rating in ratings if rating is not None})
    return [[names[at] for at, own in enumerate(ratings) if own == level] for level in levels]


def pabulib(text: str, options: Keywords) -> Reading:
    """Tables under META, PROJECTS and VOTES. An ordinal vote lists projects' ids, best first."""
    parts = re.split(r"(?m)^(?:PROJECTS|VOTES)\s*\n", text)
    if not re.search(r"(?m)^vote_type;ordinal", parts[0]):
        raise KemenyError("these Pabulib votes are not ordinal, so they are no rankings.")
    grids = (delimited(part, ";") for part in parts[1:])
    tables = [list(filter(any, map(grid.row, range(len(grid.codes))))) for grid in grids]
    if len(tables) != 2 or not all(tables) or "vote" not in tables[1][0]:
        raise KemenyError("a Pabulib file has PROJECTS, and then VOTES with a column vote.")
    (about, *projects), (header, *votes) = tables
    named = about.index("name") if "name" in about else 0
    names = distinct_names([row[named] or row[0] for row in projects])
    name_of, ballots = dict(zip((row[0] for row in projects), names, strict=True)), []
    for at, row in enumerate(votes, 1):
        listed = row[header.index("vote")].replace(",", " ").split()
        if unknown := [project for project in listed if project not in name_of]:
            raise KemenyError(f"vote {at} has the unknown project {listing(unknown)}.")
        ballots.append(Ballot(at, [[name_of[project]] for project in listed], 1, row[0]))
    columns = {key: [row[at] for row in votes] for at, key in enumerate(header) if key != "vote"}
    keywords: dict[str, Any] = {"unit": "vote", "declared": names, "columns": columns}
    reading = from_ballots(ballots, options, "Pabulib votes", exact=True, **keywords)
    return replace(reading, declared=True).changed(kind="ballots")


def condorcet(text: str, options: Keywords) -> Reading:
    """``tag || A > B = C ^weight * count`` under ``#/Parameter: value``. Case matters in names."""
    text = normalize("NFC", text)
    parameters = re.findall(r"(?m)^\s*#/\s*([^:\n]+?)\s*:([^#\r\n]*)", text)
    given = {key.lower(): value.strip() for key, value in parameters}
    declared = [*dict.fromkeys(filter(None, re.split(r"\s*;\s*", given.get("candidates", ""))))]
    ballots, weights, tags, unknown = [], [], [], set[str]()
    for at, line in numbered_lines(text, comments=False):
        (tag, _, vote), factors = line.partition("#")[0].rpartition("||"), {}
        while match := re.search(r"([*^])\s*(\d{1,300})\s*$", vote):
            factors[match[1]], vote = float(match[2]), vote[: match.start()]
        with located(f"line {at}"):
            order = split_order(vote.replace("/EMPTY_RANKING/", "").strip(), ">")
        unknown.update(name for tie in order for name in tie if declared and name not in declared)
        order = [[name for name in tie if name not in unknown] for tie in order]
        ballots.append(Ballot(at, order, factors.get("*", 1)))
        weights.append(factors.get("^", 1))
        tags.append(tag.strip())
    weighed = given.get("weight allowed", "").lower() == "true"
    implicit = given.get("implicit ranking", "").lower() != "false"
    about: dict[str, Any] = {"declared": declared, "weights": weights if weighed else None}
    about["columns"] = {"tags": tags} if any(tags) else None
    reading = from_ballots(ballots, options, "Condorcet votes", exact=True, **about)
    weight_note = "with their weights" if weighed else "the header does not allow their weights"
    return replace(reading, declared=bool(declared)).changed(
        f"left out {listing(sorted(unknown))}, not among the candidates" if unknown else "",
        "" if set(weights) == {1} else weight_note,
        kind="ballots",
        defaults={"unranked": "last" if implicit else "ignore"},
    )
