"""Find a grid's header among titles, empty rows and the extra rows of survey tools."""

import re
from os.path import commonprefix

import numpy as np

from kemeny.formats.cells import tidy
from kemeny.formats.grid import Grid
from kemeny.formats.hints import Hints, as_list
from kemeny.formats.table import Table, Vocabulary
from kemeny.support.arrays import Array
from kemeny.support.errors import KemenyError
from kemeny.support.text import counted, unguard_formula

_LOOK_AHEAD = 30
_QUALTRICS_ID = re.compile(r"(.+?)_\d+")
_BRACKETED = re.compile(r"(.*?) ?\[([^\[\]]+)\]")
_AFTER_QUESTION = re.compile(r"(.*(?:[?:.]|\b[Rr]ank\w*\b.*?)) - (.+)")
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|average|mean|median", re.IGNORECASE)
NO_HEADER = "If the first row is data, pass --no-header; otherwise give the columns names."


def find_table(grid: Grid, hints: Hints) -> Table:
    """The grid as a table."""
    missing = [part for entry in as_list(hints.missing) for part in {entry, *entry.split(",")}]
    vocabulary = Vocabulary(grid.texts, missing)
    filled = (grid.codes != 0).sum(axis=1)
    if grid.framed:
        rows, depth, skipped = np.arange(len(filled)), 1, 0
    else:
        rows = np.flatnonzero(filled)
        if not len(rows):
            raise KemenyError("the file is empty.")
        skipped = _title_rows(grid, vocabulary, rows[:_LOOK_AHEAD], filled)
        rows = rows[skipped:]
        depth = _header_rows(grid, vocabulary, rows, hints, titled=skipped > 0)
        if depth == 2 and _is_cut_title(grid.codes[rows[0]], grid.codes[rows[1]]):
            rows, depth, skipped = rows[1:], 1, skipped + 1
    header = [[tidy(unguard_formula(cell)) for cell in grid.row(row)] for row in rows[:depth]]
    body, notes = rows[depth:], []
    if skipped:
        notes.append(f"{counted(skipped, 'title row')} skipped")
    if depth > 1:
        notes.append(f"{depth} header rows")
    if depth and not grid.framed and hints.layout != "pairwise":
        body = _without_repeated_header(grid, vocabulary, rows[0], body, notes)
    if not len(body):
        raise KemenyError("there is a header, but no row of data under it.")
    codes = grid.codes[body]
    if len(body) > 2 and _SUMMARY.fullmatch(
        label := grid.texts[codes[-1][(codes[-1] != 0).argmax()]]
    ):
        above = codes[:-1][:, (codes[-1] != 0).argmax()]
        if (~np.isnan(vocabulary.value[codes[-1]])).any() and grid.texts.index(label) not in above:
            body, codes = body[:-1], codes[:-1]
            notes.append(f'the last row, "{label}", skipped')
    names, questions = _named(header, grid.codes.shape[1])
    titles = [[row[at] for row in header[:2] if row[at]] for at in range(len(names))]
    return Table(
        names, questions, titles, codes, body + (0 if grid.framed else 1), vocabulary, notes
    )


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
        if (lone and not heads) or (rows[at + 1] > row + 1 and 2 * filled[row] <= widest):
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


def _header_rows(
    grid: Grid, vocabulary: Vocabulary, rows: Array, hints: Hints, titled: bool
) -> int:
    """How many rows the header has."""
    if not hints.header:
        return 0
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
            raise KemenyError(
                f"row {rows[0] + 1} has only numbers, so there is no header. {NO_HEADER}"
            )
    elif len(body) and _looks_like_data(first, body, vocabulary):
        if titled:
            # One column of "a;b;c" is cut at its semicolons, and its header looks like a title.
            if all(re.search("[,\t|]", "".join(grid.row(row))) for row in rows[:50]):
                raise KemenyError("it is unclear what parts the columns. Pass --delimiter.")
            return 0
        raise KemenyError(f"row {rows[0] + 1} looks like the rows below: no header. {NO_HEADER}")
    if len(body) < 2:
        return 1

    second, body = body[0], body[1:]
    numeric = (~np.isnan(vocabulary.value[body])).any(axis=0) & ~vocabulary.word[body].any(axis=0)
    named_below = vocabulary.word[second]
    unnamed = (first == 0) & named_below
    unnamed[0] = False
    only_names = np.isnan(vocabulary.value[second]).all()
    new = only_names and not np.isin(second[named_below], body).any()
    coded = [bool(_QUALTRICS_ID.fullmatch(cell)) for cell in grid.row(rows[0])] & numeric
    qualtrics = only_names and coded.sum() > 1 and named_below[coded].all()
    return 2 if (unnamed & numeric).any() or (unnamed.any() and new) or qualtrics else 1


def _looks_like_data(first: Array, body: Array, vocabulary: Vocabulary) -> bool:
    words = first[vocabulary.word[first]]
    if not np.isnan(vocabulary.value[body]).all():
        # A label and then ranks: the numbers recur below, and the words stand over words.
        values = vocabulary.value[first]
        given = values[~np.isnan(values)]
        over_words = vocabulary.word[body[:, vocabulary.word[first]]].any(axis=0).all()
        counting = np.array_equal(given, np.arange(len(given)) + given[:1])
        recur = np.isin(given, vocabulary.value[body]).all()
        return bool(len(given) > 1 and over_words and recur and not counting)
    return len(words) > 1 and np.isin(words, body).mean() > 0.5


def _without_repeated_header(
    grid: Grid, vocabulary: Vocabulary, header: int, body: Array, notes: list[str]
) -> Array:
    at = int(vocabulary.word[grid.codes[header]].argmax())
    same = body[grid.codes[body, at] == grid.codes[header, at]]
    same = same[(grid.codes[same] == grid.codes[header]).all(axis=1)]
    if not len(same) or not vocabulary.word[grid.codes[header, at]]:
        return body
    notes.append(f"{counted(len(same), 'repeated header')} skipped")
    return np.setdiff1d(body, same)


def _named(header: list[list[str]], width: int) -> tuple[list[str], list[str]]:
    """Each column's own name and its question."""
    if not header:
        return [""] * width, [""] * width
    top = header[0]
    if len(header) == 1:
        parts = [_BRACKETED.fullmatch(name) or _AFTER_QUESTION.fullmatch(name) for name in top]
        asked = [match and (match[1] or "[]") for match in parts]
        shared = [
            q is not None and q in asked[max(0, at - 1) : at] + asked[at + 1 : at + 2]
            for at, q in enumerate(asked)
        ]
        names = [
            m[2].strip() if m and s else name for m, s, name in zip(parts, shared, top, strict=True)
        ]
        return names, [(q or "") if s else "" for q, s in zip(asked, shared, strict=True)]
    if len(header) == 3 or all(top):
        return _qualtrics(top, header[1])
    # SurveyMonkey asks each question once, above the first of its columns.
    names, questions, question = [], [], ""
    for at, (above, own) in enumerate(zip(top, header[1], strict=True)):
        question = above or question
        continued = at + 1 < width and not top[at + 1] and bool(header[1][at + 1])
        part = bool(own) and (continued or not above)
        generic = own in ("", "Response", "Open-Ended Response")
        names.append(above if generic else own)
        questions.append(question if part else "")
    return names, questions


def _qualtrics(ids: list[str], labels: list[str]) -> tuple[list[str], list[str]]:
    questions = [match[1] if (match := _QUALTRICS_ID.fullmatch(name)) else "" for name in ids]
    names = [label or name for label, name in zip(labels, ids, strict=True)]
    for question in set(questions) - {""}:
        columns = [at for at, own in enumerate(questions) if own == question]
        asked = commonprefix([labels[at] for at in columns])  # noqa: RUF071
        cut = max(asked.rfind(" - ") + 3 if " - " in asked else 0, asked.endswith("-") * len(asked))
        for at in columns:
            names[at] = names[at][cut:] or names[at]
    return names, questions
