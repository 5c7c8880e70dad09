"""Find a grid's header and body among titles, empty rows, repeated headers and totals."""

import re
from itertools import takewhile

import numpy as np

from kemeny.io import headings, surveys
from kemeny.io.cells import DATE, Vocabulary
from kemeny.io.grid import Grid
from kemeny.io.hints import DELIMITERS, LISTS_DOWN, NO_HEADER, Ambiguity, Hint
from kemeny.io.numbering import share, strict
from kemeny.io.table import DataTable
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyError
from kemeny.utils.names import tidy
from kemeny.utils.text import counted, listing, unguard_formula

_TOTAL = re.compile(r"(grand )?totals?|(sum|avg|average|mean|median)( (rank|score|rating)s?)?")
# These sum up only under one of the above. Alone they may be criteria.
_STATISTIC = re.compile(
    r"(final |overall )?rank(ing)?|overall|std ?(d?ev)?|sd|m(in|ax)|n|count|wins"
)
_ARCS = Hint("each row is a winner and a loser", layout="pairwise")
_NUMBERED = Hint("each row lists items' numbers, best first", layout="orders")


def find_table(grid: Grid, vocabulary: Vocabulary, header: bool, matrix: bool) -> DataTable:
    """Find the table in a grid. ``header`` says whether to look for a header.

    With ``matrix``, a row that equals the header is kept, since a pairwise matrix may have one.
    """
    rows, depth, notes = np.arange(len(grid.codes)), 1, [grid.note] if grid.note else []
    if not grid.framed:
        if not len(rows := np.flatnonzero(grid.codes.any(axis=1))):
            raise KemenyError("the file is empty.")
        # In a header, "T2" and "Rank 2" are no numbers. "71.2 ± 0.4" is one anywhere.
        worded = vocabulary.annotated.copy()
        worded[worded] = [bool(re.search("[a-zA-Z]", text)) for text in vocabulary.array[worded]]
        plain = vocabulary.as_words(vocabulary.place | worded)
        titles = _title_rows(grid, plain, rows[:30])
        depth = _header_rows(grid, plain, rows[titles:], titles > 0) if header else 0
        if depth == 2 and _is_cut_title(*grid.codes[rows[titles:][:2]] != 0):
            depth, titles = 1, titles + 1
        rows = rows[titles:]
        notes += [f"{counted(titles, 'title row')} skipped"] if titles else []
        notes += [f"{depth} header rows"] if depth > 1 else []
    top = [[tidy(unguard_formula(cell)) for cell in grid.row(row)] for row in rows[:depth]]
    body = rows[depth:]
    if depth and not grid.framed and not matrix:
        body = _without_repeated_header(grid, vocabulary, rows[0], body, notes)
    if not len(body):
        raise KemenyError("there is a header, but no row of data under it.")
    if totals := total_rows(grid, body):
        body = body[: -len(totals)]
        notes.append(f"the last row{'s' if totals[1:] else ''}, {listing(totals)}, skipped")
    codes = grid.codes[body]
    if depth == 1 and not grid.framed and _lacks_corner(top[0], codes[:2000], vocabulary):
        top = [["", *top[0][:-1]]]
        notes.append("the first column, which has no heading, names the rows")
    columns = surveys.named_columns(top, codes.shape[1])
    even = grid.lengths is not None and not np.ptp(grid.lengths[body])
    width = int(grid.lengths[body[0]]) if even and grid.lengths is not None else None
    places = body if grid.framed else body + 1
    table = DataTable(columns, codes, places, vocabulary, notes, width, grid.labelled)
    return surveys.without_void_rows(table)


def _title_rows(grid: Grid, vocabulary: Vocabulary, rows: Array) -> int:
    """How many rows stand above the table: lone words, and short rows set off by an empty one."""
    filled = np.count_nonzero(grid.codes[rows], axis=1)
    widest, count = filled.max(), 0
    for at, cells in enumerate(grid.codes[rows[:-1]]):
        words, below = vocabulary.word[cells], grid.codes[rows[at + 1 :]]
        if filled[at] == widest or not words.any():
            break
        # A lone word that the rows below repeat is a short ballot, or a corner of a matrix.
        lone = filled[at] == 1 and not (below == cells[words][0]).any()
        heads = widest == 2 and not vocabulary.word[below[0]].any()
        set_off = rows[at + 1] > rows[at] + 1 and 2 * filled[at] <= widest
        if grid.texts[cells[0]].startswith(("# ", "##")) or (lone and not heads) or set_off:
            count = at + 1
        elif 2 * filled[at] > widest:
            break
    return count


def _is_cut_title(first: Array, second: Array) -> bool:
    """Whether row 1 is a title that was split at its commas. Takes masks of the filled cells."""
    pieces = int(first.sum())
    return bool(first[:pieces].all() and second[: pieces + 1].all() and pieces < second.sum())


def _header_rows(grid: Grid, vocabulary: Vocabulary, rows: Array, titled: bool) -> int:
    """How many of these ``rows`` are the header. ``titled`` says that a title was skipped."""
    first, body = grid.codes[rows[0]], grid.codes[rows[1:2000]]
    if len(rows) > 2 and any(re.match(r"\{['\"]ImportId", cell) for cell in grid.row(rows[2])):
        return 3
    given = first[~vocabulary.missing[first]]
    if not vocabulary.word[first].any():
        if all(grid.texts[code][-1].isalpha() for code in given) and not np.isin(given, body).any():
            return 1  # 1st, 2nd, 3rd
        if not (vocabulary.word[body].any() or (first[0] == 0 and body[:, 0].all())):
            _require_numbers_as_names(rows[0], vocabulary.value[given], vocabulary.value[body])
    elif len(body) and _looks_like_data(first, body, vocabulary):
        if not titled:
            # Names alone may run either way. Down the columns, the trial fails if one comes twice.
            lists = 1 < len(first) <= 2 * len(body) and not vocabulary.number[body[:, 1:]].any()
            down = NO_HEADER.then(LISTS_DOWN).then(Hint("", repeats="error"))
            cause = f"row {rows[0] + 1} looks like the rows below: no header."
            raise Ambiguity(cause, NO_HEADER, down if lists else None)
        # One column of "a;b;c" is cut at its semicolons, and its header looks like a title.
        if all(re.search("[,\t|]", "".join(grid.row(row))) for row in rows[:50]):
            raise Ambiguity("it is unclear what separates the columns.", *DELIMITERS)
        return 0
    if further := _further_header_rows(first, body, vocabulary):
        return 1 + further
    second = len(body) > 1 and surveys.has_second_header(grid.row(rows[0]), body, vocabulary)
    return 2 if second else 1


def _further_header_rows(first: Array, body: Array, vocabulary: Vocabulary) -> int:
    """How many rows at the top of ``body`` continue the header, as words above numbers."""
    repeats = len(set(first.tolist())) < len(first)
    for at, row in enumerate(body[:3] if repeats and len(first) > 2 else []):
        # Under columns of several levels, pandas gives the name of the index a row of its own.
        if at and vocabulary.word[row[0]] and not row[1:].any() and body[at + 1 :, 1:].any():
            return at + 1
    below = body[min(3, max(1, len(body) - 3)) :]
    numeric = vocabulary.number[below].sum(axis=0) > 4 * vocabulary.word[below].sum(axis=0)

    def heads(row: Array) -> bool:
        # A word like "absent" is repeated across its row, or in the rows below.
        words = row[numeric][vocabulary.word[row[numeric]]]
        varied = len(set(words.tolist())) > 1 or (len(words) > 1 and not row[0])
        # Under a complete header, a named row of cells like "79(2)" is data that is hard to read.
        figures = all(re.match(r"\W?\d", vocabulary.texts[code]) for code in words)
        new = varied and not np.isin(words, below).any() and (repeats or not (figures and row[0]))
        return bool(new and vocabulary.number[row[numeric]].sum() < len(words))

    return len(list(takewhile(heads, body[: len(body) - len(below)])))


def _require_numbers_as_names(row: int, first: Array, body: Array) -> None:
    """Refuse a header of numbers, unless they are far larger than those below, as years are."""
    largest, whole = np.nanmax(body, initial=0), not (first % 1).any()
    if whole and len(set(first)) == len(first) and first.min() > 2 * max(largest, len(first)):
        return
    numbered = whole and largest > body.shape[1]
    arcs = largest > body.shape[1] and np.isin(body[:, 0], body[:, 1:2]).mean() > 0.3
    arcs = (arcs and not np.nansum(body[:, :2] % 1)) or (numbered and len(first) == 2)
    # Scores would not be the same few large numbers in every row.
    same = numbered and len(first) > 4 and np.isin(body[0][~np.isnan(body[0])], first).all()
    raise Ambiguity(
        f"row {row + 1} has only numbers, so there is no header.",
        NO_HEADER.then(_ARCS) if len(first) < 4 and arcs else None,
        None if same else NO_HEADER,
        NO_HEADER.then(_NUMBERED) if whole and len(first) != 2 else None,
    )


def _looks_like_data(first: Array, body: Array, vocabulary: Vocabulary) -> bool:
    """Whether the ``first`` row resembles the ``body``, and so is no header. Both hold codes."""
    words, texts = first[vocabulary.word[first]], vocabulary.texts
    # A column of winners holds the headings of the sides, and so do those of the best and worst.
    names = [texts[code] for code in words[:100]]
    said = {word for name in names for word in headings.words(name).split()}
    if said >= {"best", "worst"} or any(headings.says(name, "winner") for name in names):
        return False
    if any(DATE.match(texts[one]) and DATE.match(texts[two]) for one, two in np.c_[first, body[0]]):
        return True
    if not np.isnan(vocabulary.value[body]).all():
        # A label and then ranks: the numbers recur below, and the words stand over words.
        given = vocabulary.value[first][~np.isnan(vocabulary.value[first])]
        counting = len(given) > 1 and (np.diff(given) == 1).all()
        recur = len(given) > 0 and len(words) > 1 and np.isin(words, body).mean() > 0.5
        if len(given) and not counting:
            # Where its numbers stand over numbers too, one name that recurs is enough.
            alike = not vocabulary.word[body[:, vocabulary.number[first]]].any()
            recur |= alike and np.isin(words, body[(body != first).any(axis=1)]).any()
            recur |= len(given) > 1 and np.isin(given, vocabulary.value[body]).all()
        return bool(recur and vocabulary.word[body[:, vocabulary.word[first]]].any(axis=0).all())
    if len(words) > 2 and np.isin(words[1:], body[:, 0]).all() and body[:, 1:].any():
        return bool(np.isin(words, body[:, 1:]).any())  # or else a cross-table
    # Long lists of genes share few names, but a long header shares none with its cells.
    return len(words) > 1 and np.isin(words, body).mean() > (0.5 if len(words) < 100 else 0.03)


def _lacks_corner(header: list[str], body: Array, vocabulary: Vocabulary) -> bool:
    """Whether each row starts with a label that the header has no cell for, as R writes tables."""
    end = 1 + int(np.flatnonzero(body.any(axis=0)).max(initial=0))
    if end < 3 or any(header[end - 1 :]) or not all(header[: end - 1]):
        return False
    labels, body = body[:, 0], body[:, 1:end]
    if len(set(labels.tolist()) - {0}) < len(labels) or headings.says(header[0], "label"):
        return False
    if vocabulary.word[labels].all():
        # The last column must be of a kind with its neighbour, and not a remark.
        alike = vocabulary.word[body[:, -1]].any() == vocabulary.word[body[:, -2]].any()
        square = header[: end - 1] == vocabulary.array[labels].tolist()
        return bool(square or (alike and body[:, -1].all() and not np.isin(labels, body).any()))
    numbers, rest = vocabulary.value[labels], vocabulary.value[body]
    if len(labels) < 2 or (numbers % 1).any() or not body[:, -1].all():
        return False
    if share(strict, np.c_[numbers, rest[:, :-1]]) > max(0.9, share(strict, rest)):
        return False
    # The row numbers rise, unless the rows were sorted. Then they are the odd column out.
    alike = np.isnan(rest[:, -1]).all() == np.isnan(rest[:, -2]).all()
    odd_first, odd_last = (1 - np.isin(one, rest[:, :-1]).mean() for one in (numbers, rest[:, -1]))
    fractions = np.nansum(rest[:, -1] % 1) > 0 or np.isnan(rest[:, -1]).all()
    return bool((np.diff(numbers) > 0).all() or (alike and (odd_first > odd_last or fractions)))


def _without_repeated_header(
    grid: Grid, vocabulary: Vocabulary, row: int, body: Array, notes: list[str]
) -> Array:
    """The ``body`` row indices, less copies of the header ``row``. Adds a note to ``notes``."""
    header = grid.codes[row]
    at = int(vocabulary.word[header].argmax())
    same = body[grid.codes[body, at] == header[at]]
    # A copy may differ in a heading that was made unique. It still has words over numbers.
    equal = grid.codes[same] == header
    numeric = vocabulary.number[grid.codes[body[:1]]] & vocabulary.word[header]
    same = same[equal.all(axis=1) | (equal.mean(axis=1) >= 0.75) & (equal & numeric).any(axis=1)]
    if not len(same) or not vocabulary.word[header[at]]:
        return body
    notes.append(f"{counted(len(same), 'repeated header')} skipped")
    return np.setdiff1d(body, same)


def total_rows(grid: Grid, body: Array | None = None) -> list[str]:
    """The labels of up to six rows at the foot that sum up the others."""
    body = np.arange(len(grid.codes)) if body is None else body
    labels, count = list[str](), 0
    for at in range(len(body) - 1, max(1, len(body) - 7), -1):
        cells = grid.codes[body[at]]
        column = int((cells != 0).argmax())
        labels.insert(0, grid.texts[cells[column]])
        said = headings.words(labels[0])
        if not (_TOTAL.fullmatch(said) or _STATISTIC.fullmatch(said)):
            break
        numbered = Vocabulary.of(grid.row(body[at])).number.any()
        if not numbered or cells[column] in grid.codes[body[:at], column]:
            break
        count = len(labels) if _TOTAL.fullmatch(said) else count
    return labels[len(labels) - count :]
