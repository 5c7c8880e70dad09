"""The habits of survey tools: questions in headings, their own columns, and test responses."""

import re
import warnings
from dataclasses import replace
from os.path import commonprefix

import numpy as np

from kemeny.io.cells import Vocabulary
from kemeny.io.table import Column, DataTable
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyWarning
from kemeny.utils.text import counted

_QUALTRICS_ID = re.compile(r"(.+?)_\d+(?:_RANK)?")
_BRACKETED = re.compile(r"(.*?) ?\[([^\[\]]+)\]")
_AFTER_QUESTION = re.compile(r"(.*(?:[?:.]|\b[Rr]ank\w*\b.*?)) - (.+)")
_DISPLAY_ORDER = re.compile(r"\w_DO(_|$)|^DO-[A-Z]+-|\bDisplay Order\b")
_BOOKKEEPING = re.compile(
    r"Status|Progress|Finished|Duration \(in seconds\)|Location[A-Z]\w+|\w+_\d+_GROUP|V\d+"
)
_TEST = re.compile(r"(survey |imported |offline )?(survey )?(preview|spam)( spam)?|survey test")
_SPOILED = re.compile(r"(is )?(spoil(ed|t)|invalid|void|informal|spam)")
# Qualtrics's numbers for a preview, a test, spam, and their combinations with imported and offline.
_TEST_STATUS = re.compile(f"{_TEST.pattern}|1|2|8|9|12|17")


def has_second_header(first: list[str], below: Array, vocabulary: Vocabulary) -> bool:
    """Whether the next row names the columns that the first leaves empty, or gives only an id."""
    second, body = below[0], below[1:]
    numeric = vocabulary.number[body].any(axis=0) & ~vocabulary.word[body].any(axis=0)
    named = vocabulary.word[second] | vocabulary.annotated[second]
    unnamed = named & [at > 0 and not cell for at, cell in enumerate(first)]
    coded = numeric & np.array([bool(_QUALTRICS_ID.fullmatch(cell)) for cell in first])
    new = unnamed.any() and not np.isin(second[named], body).any()
    only_names = np.isnan(vocabulary.value[second]).all()
    return bool(
        (unnamed & numeric).any()
        or (only_names and (new or (coded.sum() > 1 and named[coded].all())))
    )


def named_columns(header: list[list[str]], width: int) -> list[tuple[str, str, list[str]]]:
    """Each column's own name, its question, and its cells in the first two rows of the header."""
    if not header:
        return [("", "", [])] * width
    top = header[0]
    if len(header) == 1:
        parts = [_BRACKETED.fullmatch(name) or _AFTER_QUESTION.fullmatch(name) for name in top]
        asked = [(match[1] or "[]") if match else "" for match in parts]
        # A question is one only if a neighbouring column shares it.
        questions = [
            q if asked[max(0, at - 1) : at + 2].count(q) > 1 else "" for at, q in enumerate(asked)
        ]
        names = [
            m[2].strip() if m and q else name
            for m, q, name in zip(parts, questions, top, strict=True)
        ]
    elif len(header) == 3 or all(above or not own for above, own in zip(*header, strict=True)):
        names, questions = _qualtrics(top, header[1])
    else:
        names, questions = _survey_monkey(top, header[1])
    titles = [list(filter(None, cells)) for cells in zip(*header[:2], strict=True)]
    return list(zip(names, questions, titles, strict=True))


def _survey_monkey(top: list[str], below: list[str]) -> tuple[list[str], list[str]]:
    """Each question stands once, above the first of its columns."""
    names, questions, question = [], [], ""
    for at, (above, own) in enumerate(zip(top, below, strict=True)):
        question = above or question
        continued = at + 1 < len(top) and not top[at + 1] and below[at + 1]
        names.append(above if own in ("", "Response", "Open-Ended Response") else own)
        questions.append(question if own and (continued or not above) else "")
    return names, questions


def _qualtrics(ids: list[str], labels: list[str]) -> tuple[list[str], list[str]]:
    """Ids like Q1_2 stand above labels like "question - item"."""
    questions = [match[1] if (match := _QUALTRICS_ID.fullmatch(name)) else "" for name in ids]
    names = [label or name for label, name in zip(labels, ids, strict=True)]
    for question in set(questions) - {""}:
        columns = [at for at, own in enumerate(questions) if own == question]
        asked = commonprefix([labels[at] for at in columns])  # noqa: RUF071
        end = re.match(r".*-$|.* - |.*[.?:]-", asked)
        for at in columns:
            names[at] = names[at][end.end() if end else 0 :] or names[at]
            if ids[at].endswith("_RANK"):
                names[at] = names[at].removesuffix(" - Rank")
    return names, questions


def is_display_order(column: Column) -> bool:
    """Whether a column holds the order in which Qualtrics showed the choices."""
    return any(map(_DISPLAY_ORDER.search, column.titles))


def bookkeeping(table: DataTable) -> set[Column]:
    """The columns that Qualtrics adds, which are no answers however much they look like ranks."""
    exported = _from_qualtrics(table)
    own = (c for c in table.used if exported and c.titles and _BOOKKEEPING.fullmatch(c.titles[0]))
    return {*own, *filter(is_display_order, table.used)}


def _from_qualtrics(table: DataTable) -> bool:
    titles = {title for _, _, own in table.header for title in own}
    return bool(titles & {"StartDate", "ResponseId", "ResponseID"})


def without_void_rows(table: DataTable) -> DataTable:
    """The table less the rows that a column marks as a preview, as spam or as spoiled."""
    for column in table.columns:
        titles, kind = set(column.titles), "spoiled or void ballots"
        if titles & {"Status", "Response Type"} and (
            "Response Type" in titles or _from_qualtrics(table)
        ):
            marks, kind = _TEST_STATUS, "preview or spam"
        elif titles & {"DistributionChannel", "Distribution Channel"}:
            marks, kind = _TEST, "preview or spam"
        elif column.words in ("status", "ballot status", "validity", "valid"):
            marks = re.compile(f"{_SPOILED.pattern}|{_TEST.pattern}")
        elif column.words.startswith(("is ", "spoil")) and _SPOILED.fullmatch(column.words):
            marks = re.compile("yes|y|true|1|x")
        else:
            continue
        codes, texts = table.codes[:, column], table.vocabulary.texts
        marked = np.isin(codes, [c for c in np.unique(codes) if marks.fullmatch(texts[c].lower())])
        if marked.all():
            warnings.warn(
                f"Every row is marked as {kind}, so all are kept.", KemenyWarning, stacklevel=2
            )
        elif marked.any():
            note = f"{counted(int(marked.sum()), 'row')} of {kind} left out"
            table = replace(table.part(~marked), notes=[*table.notes, note])
    return table
