"""Find a grid's header among titles, empty rows and the extra rows of survey tools."""

import re

import numpy as np

from kemeny.io import headings
from kemeny.io.cells import DATE
from kemeny.io.detect.surveys import QUALTRICS_ID, named_columns, without_void_rows
from kemeny.io.grid import Grid
from kemeny.io.plan import Remedy, Unsettled
from kemeny.io.table import Table
from kemeny.io.vocabulary import Vocabulary
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import tidy
from kemeny.utils.text import counted, listing, unguard_formula

_LOOK_AHEAD = 30
_SUMMARY = re.compile(r"(grand )?totals?|(sum|avg|average|mean|median)( (rank|score|rating)s?)?")
# These sum up only under one of the above. Alone they may be criteria.
_FURTHER = re.compile(
    r"(final |overall )?rank(ing)?|overall|std( dev)?|stdev|sd|min|max|n|count|wins"
)
_MOST_SUMMARIES = 6
NO_HEADER = Remedy("the first row is data", header=False)
DOWN = Remedy("each column is a list, best first", items_in_rows=True, layout="orders")
DELIMITERS = [
    Remedy(f"{name} part the cells", delimiter=mark)
    for mark, name in {",": "commas", "tab": "tabs", "|": "bars", "space": "spaces"}.items()
]
_NO_REPEATS = Remedy("", repeats="error")
_ARCS = Remedy("each row is a winner and a loser", layout="pairwise")
_NUMBERED_ITEMS = Remedy(
    "each row lists items' numbers, best first", layout="orders", items_in_rows=False
)


def find_table(grid: Grid, vocabulary: Vocabulary, *, header: bool, matrix: bool = False) -> Table:
    """The grid as a table. A ``matrix`` may have a row that looks like its header."""
    filled = (grid.codes != 0).sum(axis=1)
    if grid.framed:
        rows, depth, skipped = np.arange(len(filled)), 1, 0
    else:
        rows = np.flatnonzero(filled)
        if not len(rows):
            raise KemenyError("the file is empty.")
        plain = vocabulary.as_headings()
        skipped = _title_rows(grid, plain, rows[:_LOOK_AHEAD], filled)
        rows = rows[skipped:]
        depth = _header_rows(grid, plain, rows, titled=skipped > 0) if header else 0
        if depth == 2 and _is_cut_title(grid.codes[rows[0]], grid.codes[rows[1]]):
            rows, depth, skipped = rows[1:], 1, skipped + 1
    top = [[tidy(unguard_formula(cell)) for cell in grid.row(row)] for row in rows[:depth]]
    body, notes = rows[depth:], []
    if skipped:
        notes.append(f"{counted(skipped, 'title row')} skipped")
    if depth > 1:
        notes.append(f"{depth} header rows")
    if depth and not grid.framed and not matrix:
        body = _without_repeated_header(grid, vocabulary, rows[0], body, notes)
    if not len(body):
        raise Unsettled("there is a header, but no row of data under it.")
    body = _without_totals(grid, vocabulary, body, notes)
    codes = grid.codes[body]
    end = 1 + int(np.flatnonzero(codes[:2000].any(axis=0)).max(initial=0))
    plain_header = depth == 1 and not grid.framed and not any(top[0][end:])
    if plain_header and _lacks_corner(top[0][:end], codes[:2000, :end], vocabulary):
        top = [["", *top[0][:-1]]]
        notes.append("the first column, which has no heading, names the rows")
    names, questions = named_columns(top, grid.codes.shape[1])
    titles = [[row[at] for row in top[:2] if row[at]] for at in range(len(names))]
    places = body + (0 if grid.framed else 1)
    return without_void_rows(Table(names, questions, titles, codes, places, vocabulary, notes))


def _without_totals(grid: Grid, vocabulary: Vocabulary, body: Array, notes: list[str]) -> Array:
    """The rows, less those at the foot that sum up the others."""
    end, labels = len(body), list[str]()
    for at in range(len(body) - 1, max(1, len(body) - 1 - _MOST_SUMMARIES), -1):
        cells = grid.codes[body[at]]
        column = int((cells != 0).argmax())
        labels.insert(0, grid.texts[cells[column]])
        said = headings.words(labels[0])
        if not (_SUMMARY.fullmatch(said) or _FURTHER.fullmatch(said)):
            break
        if not vocabulary.number[cells].any() or cells[column] in grid.codes[body[:at], column]:
            break
        end = at if _SUMMARY.fullmatch(said) else end
    if skipped := len(body) - end:
        notes.append(f"the last row{'s' * (skipped > 1)}, {listing(labels[-skipped:])}, skipped")
    return body[:end]


def _lacks_corner(header: list[str], body: Array, vocabulary: Vocabulary) -> bool:
    """Whether each row starts with a label that the header has no cell for, as R writes tables."""
    if len(header) < 3 or header[-1] or not all(header[:-1]) or not body[:, [0, -1]].all():
        return False
    labels, first = body[:, 0], headings.words(header[0])
    if len(set(labels.tolist())) < len(labels) or headings.LABEL.fullmatch(first):
        return False
    if vocabulary.word[labels].all():
        # The last column must be of a kind with its neighbour, and not a remark.
        alike = vocabulary.word[body[:, -1]].any() == vocabulary.word[body[:, -2]].any()
        return bool(alike and not np.isin(labels, body[:, 1:]).any()) or header[:-1] == [
            vocabulary.texts[code] for code in labels
        ]
    numbers = vocabulary.value[labels]
    return bool(len(labels) > 1 and (np.diff(numbers) > 0).all() and not (numbers % 1).any())


def _title_rows(grid: Grid, vocabulary: Vocabulary, rows: Array, filled: Array) -> int:
    """How many rows stand above the table: lone words, and short rows set off by an empty one."""
    widest, count = filled[rows].max(), 0
    for at, row in enumerate(rows[:-1]):
        cells = grid.codes[row]
        words = vocabulary.word[cells]
        if filled[row] == widest or not words.any():
            break
        below = grid.codes[rows[at + 1 :]]
        # A lone word that the rows below repeat is a short ballot, or a corner of a matrix.
        lone = filled[row] == 1 and not (below == cells[words][0]).any()
        heads = widest == 2 and not vocabulary.word[below[0]].any()
        comment = grid.texts[cells[0]].startswith(("# ", "##"))
        if (
            comment
            or (lone and not heads)
            or (rows[at + 1] > row + 1 and 2 * filled[row] <= widest)
        ):
            count = at + 1
        elif 2 * filled[row] > widest:
            break
    return count


def _is_cut_title(first: Array, second: Array) -> bool:
    """Whether a row is a title that its commas have cut, and not questions above their columns."""
    pieces = int((first != 0).sum())
    return bool(
        first[:pieces].all() and second[: pieces + 1].all() and pieces < (second != 0).sum()
    )


def _header_rows(grid: Grid, vocabulary: Vocabulary, rows: Array, titled: bool) -> int:
    """How many rows the header has."""
    first, body = grid.codes[rows[0]], grid.codes[rows[1:2000]]
    if len(rows) > 2 and any(cell.startswith('{"ImportId"') for cell in grid.row(rows[2])):
        return 3
    given = first[~vocabulary.missing[first]]
    ordinal = (
        all(grid.texts[code][-1].isalpha() for code in given) and not np.isin(given, body).any()
    )
    if ordinal and not vocabulary.word[first].any():
        return 1
    if not vocabulary.word[first].any() and len(given):
        # Numbers can be names, as genes' are, if they are nothing like the numbers below.
        largest = float(np.nanmax(vocabulary.value[body], initial=0))
        values = vocabulary.value[given]
        named = len(set(values)) == len(given) and not (values % 1).any()
        named = named and values.min() > 2 * max(largest, len(given))
        if not (named or vocabulary.word[body].any() or (first[0] == 0 and body[:, 0].all())):
            cause = f"row {rows[0] + 1} has only numbers, so there is no header."
            raise Unsettled(
                cause, *_headless_numbers(vocabulary.value[given], vocabulary.value[body])
            )
    elif len(body) and _looks_like_data(first, body, vocabulary):
        if titled:
            # One column of "a;b;c" is cut at its semicolons, and its header looks like a title.
            if all(re.search("[,\t|]", "".join(grid.row(row))) for row in rows[:50]):
                raise Unsettled("it is unclear what parts the columns.", *DELIMITERS)
            return 0
        # Names alone may run either way. Down the columns, the trial fails if one comes twice.
        lists = 1 < len(first) <= 2 * len(body) and not vocabulary.number[body[:, 1:]].any()
        cause = f"row {rows[0] + 1} looks like the rows below: no header."
        raise Unsettled(cause, NO_HEADER, *[NO_HEADER.then(DOWN).then(_NO_REPEATS)] * lists)
    if len(body) < 2:
        return 1

    second, body = body[0], body[1:]
    numeric = (~np.isnan(vocabulary.value[body])).any(axis=0) & ~vocabulary.word[body].any(axis=0)
    named_below = vocabulary.word[second]
    unnamed = (first == 0) & named_below
    unnamed[0] = False
    only_names = np.isnan(vocabulary.value[second]).all()
    new = only_names and not np.isin(second[named_below], body).any()
    coded = np.array([bool(QUALTRICS_ID.fullmatch(cell)) for cell in grid.row(rows[0])]) & numeric
    qualtrics = only_names and coded.sum() > 1 and named_below[coded].all()
    return 2 if (unnamed & numeric).any() or (unnamed.any() and new) or qualtrics else 1


def _headless_numbers(first: Array, body: Array) -> list[Remedy]:
    """Bare numbers are ranks or scores, or else the numbers by which items are known."""
    if (first % 1).any():
        return [NO_HEADER]
    large = np.nanmax(body, initial=0) > body.shape[1]
    if len(first) == 2:
        return [*[NO_HEADER.then(_ARCS)] * bool(large), NO_HEADER]
    # Scores would not be the same few large numbers in every row.
    same = large and len(first) > 4 and np.isin(body[0][~np.isnan(body[0])], first).all()
    return [*[NO_HEADER] * (not same), NO_HEADER.then(_NUMBERED_ITEMS)]


def _looks_like_data(first: Array, body: Array, vocabulary: Vocabulary) -> bool:
    words = first[vocabulary.word[first]]
    # A column of winners holds the headings of the two sides.
    if any(headings.WINNER.fullmatch(headings.words(vocabulary.texts[at])) for at in words[:100]):
        return False
    dated = [at for at, code in enumerate(first[:20]) if DATE.match(vocabulary.texts[code])]
    if any(DATE.match(vocabulary.texts[body[0, at]]) for at in dated):
        return True
    if not np.isnan(vocabulary.value[body]).all():
        # A label and then ranks: the numbers recur below, and the words stand over words.
        values = vocabulary.value[first]
        given = values[~np.isnan(values)]
        over_words = vocabulary.word[body[:, vocabulary.word[first]]].any(axis=0).all()
        counting = np.array_equal(given, np.arange(len(given)) + given[:1])
        recur = np.isin(given, vocabulary.value[body]).all()
        names_recur = len(given) > 0 and len(words) > 1 and np.isin(words, body).mean() > 0.5
        if len(given) and len(words) and not (counting and len(given) > 1):
            # Where its numbers stand over numbers too, one name that recurs is enough.
            alike = not vocabulary.word[body[:, vocabulary.number[first]]].any()
            names_recur |= alike and np.isin(words, body[(body != first).any(axis=1)]).any()
        return bool(over_words and (names_recur or (len(given) > 1 and recur and not counting)))
    if len(words) > 2 and np.isin(words[1:], body[:, 0]).all() and body[:, 1:].any():
        return bool(np.isin(words, body[:, 1:]).any())  # or else a cross-table
    # Long lists of genes share few names, but a long header shares none with its cells.
    return len(words) > 1 and np.isin(words, body).mean() > (0.5 if len(words) < 100 else 0.03)


def _without_repeated_header(
    grid: Grid, vocabulary: Vocabulary, header: int, body: Array, notes: list[str]
) -> Array:
    at = int(vocabulary.word[grid.codes[header]].argmax())
    same = body[grid.codes[body, at] == grid.codes[header, at]]
    # A copy may differ in a heading that was made unique. It still has words over numbers.
    equal = grid.codes[same] == grid.codes[header]
    numeric = vocabulary.number[grid.codes[body[:1]]] & vocabulary.word[grid.codes[header]]
    same = same[equal.all(axis=1) | (equal.mean(axis=1) >= 0.75) & (equal & numeric).any(axis=1)]
    if not len(same) or not vocabulary.word[grid.codes[header, at]]:
        return body
    notes.append(f"{counted(len(same), 'repeated header')} skipped")
    return np.setdiff1d(body, same)
