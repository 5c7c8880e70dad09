"""The habits of survey tools: questions in headings, their own columns, and test responses."""

import re
import warnings
from dataclasses import replace
from os.path import commonprefix

import numpy as np

from kemeny.io.cells import Vocabulary
from kemeny.io.headings import words
from kemeny.io.table import Column, Columns, DataTable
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
_SOLE_COLUMN = ("Response", "Open-Ended Response")
_MEANS = r" *(?:[-–=:(]|is|being|means|for|as) *(?:the |your )?"
_ONE_IS_BEST = re.compile(rf"(?i)\b1{_MEANS}(?:most|best|highest|top|first)")
_ONE_IS_WORST = re.compile(
    rf"(?im)(?<![\w.])(1{_MEANS}(least|worst|lowest)|([2-9]|[1-9]\d){_MEANS}(most|best|highest))"
    r"\b[ \w]{0,20}\)?|^\d+ (points|pts|stars)$"
)
_TEST = re.compile(r"(survey |imported |offline )?(survey )?(preview|spam)( spam)?|survey test")
_SPOILED = re.compile(r"(is )?(spoil(ed|t)|invalid|void|informal|spam)")
# Qualtrics's numbers for a preview, a test, spam, and their combinations with imported and offline.
_TEST_STATUS = re.compile(f"{_TEST.pattern}|1|2|8|9|12|17")


def has_second_header(first: list[str], below: Array, vocabulary: Vocabulary) -> bool:
    """Whether ``below[0]`` is a second header, naming columns that ``first`` leaves unnamed."""
    second, body = below[0], below[1:]
    numeric = vocabulary.number[body].any(axis=0) & ~vocabulary.word[body].any(axis=0)
    named = vocabulary.word[second] | vocabulary.annotated[second]
    blank = np.array([at > 0 and not cell for at, cell in enumerate(first)])
    unnamed = named & blank
    coded = numeric & np.array([bool(_QUALTRICS_ID.fullmatch(cell)) for cell in first])
    new = unnamed.any() and not np.isin(second[named], body).any()
    # A ticked box repeats its label. But nobody ticks every box, and SurveyMonkey has its own word
    # for a question's one column.
    boxes = blank & body.any(axis=0)
    if boxes.sum() > 5 and (second[boxes] != 0).mean() > 0.9 > (body[:, boxes] != 0).mean(1).max():
        return True
    new |= unnamed.any() and any(vocabulary.texts[code] in _SOLE_COLUMN for code in second)
    only_names = np.isnan(vocabulary.value[second]).all()
    qualtrics = coded.sum() > 1 and named[coded].all()
    return bool((unnamed & numeric).any() or (only_names and (new or qualtrics)))


def named_columns(header: list[list[str]], width: int) -> list[tuple[str, str, list[str]]]:
    """Each column's own name, its question, and its cells in the first two rows of the header."""
    if not header:
        return [("", "", [])] * width
    top = header[0]
    if len(header) == 1:
        parts = [_BRACKETED.fullmatch(name) or _AFTER_QUESTION.fullmatch(name) for name in top]
        asked = [(match[1] or "[]") if match else "" for match in parts]
        # A question is one only if a neighbouring column shares it.
        shared = (asked[max(0, at - 1) : at + 2].count(one) > 1 for at, one in enumerate(asked))
        questions = [one if same else "" for one, same in zip(asked, shared, strict=True)]
        names = [m[2].strip() if m and questions[at] else top[at] for at, m in enumerate(parts)]
    elif "ImportId" in "".join(header[-1]) or sum(map(bool, map(_QUALTRICS_ID.fullmatch, top))) > 1:
        names, questions = _qualtrics(top, header[1])
    elif len(header) == 2:
        names, questions = _survey_monkey(top, header[1])
    else:  # A heading that spans columns stands above the first of them.
        rows = [*map(_spread, header[:-1]), header[-1]]
        names = _joined(rows[1:])
        # The top row may be a title, so it is used only where the others leave names alike.
        names = _joined(rows) if len(set(names)) < len(names) else names
        questions = [""] * width
    titles = [list(filter(None, cells)) for cells in zip(*header[:2], strict=True)]
    for at, spanning in enumerate(_spread(top)):
        # A heading that spans columns selects them all.
        if not top[at] and titles[at] and spanning:
            titles[at].append(spanning)
    return list(zip(names, questions, titles, strict=True))


def _joined(rows: list[list[str]]) -> list[str]:
    return [" ".join(filter(None, cells)) for cells in zip(*rows, strict=True)]


def _spread(row: list[str]) -> list[str]:
    """Forward-fill a row: each empty cell takes the last text to its left."""
    starts = np.maximum.accumulate([at if cell else 0 for at, cell in enumerate(row)])
    return [row[at] for at in starts]


def _survey_monkey(top: list[str], below: list[str]) -> tuple[list[str], list[str]]:
    """The names and questions of a header in which each question stands above its first column."""
    names, questions = [], []
    for at, (above, own, question) in enumerate(zip(top, below, _spread(top), strict=True)):
        continued = at + 1 < len(top) and not top[at + 1] and below[at + 1]
        names.append(above if own in ("", *_SOLE_COLUMN) else own)
        questions.append(question if own and (continued or not above) else "")
    return names, questions


def _qualtrics(ids: list[str], labels: list[str]) -> tuple[list[str], list[str]]:
    """The names and questions, from ids like Q1_2 above labels like "question - item"."""
    questions = [match[1] if (match := _QUALTRICS_ID.fullmatch(name)) else "" for name in ids]
    names = [label or name for label, name in zip(labels, ids, strict=True)]
    for question in set(questions) - {""}:
        columns = [at for at, own in enumerate(questions) if own == question]
        asked = commonprefix([labels[at] for at in columns if labels[at]])  # noqa: RUF071
        end = re.match(r".*-$|.* - |.*[.?:]-", asked)
        for at in columns:
            names[at] = labels[at][end.end() if end else 0 :] or names[at]
            if ids[at].endswith("_RANK"):
                names[at] = names[at].removesuffix(" - Rank")
    return names, questions


def is_display_order(column: Column) -> bool:
    """Whether a column holds the order in which Qualtrics showed the choices."""
    return any(map(_DISPLAY_ORDER.search, column.titles))


def bookkeeping(table: DataTable) -> list[Column]:
    """The columns that Qualtrics adds, which are no answers however much they look like ranks."""
    own = table.used.having("titles").where(lambda column: _BOOKKEEPING.fullmatch(column.titles[0]))
    return (own if _from_qualtrics(table) else []) + table.used.where(is_display_order)


def free_text(table: DataTable) -> Columns:
    """The columns of what was typed beside a choice like "Other"."""
    return table.used.where(lambda column: any(title.endswith("_TEXT") for title in column.titles))


def asks_for_scores(columns: Columns, tied: bool) -> bool:
    """Whether all headings speak of scores. "Rate" counts only if answers are ``tied``."""
    rated = "|rate|satisfied|agree" if tied and columns[0].question else ""
    said = (words(" ".join(column.titles)) for column in columns)
    return all(
        re.search(rf"\b(scores?|ratings?|points{rated})\b", one) and "rank" not in one
        for one in said
    )


def says_one_is_worst(columns: Columns) -> str:
    """The phrase, like "5 = best", by which a question or answer says that 1 is worst; or ""."""
    # Without its item, which may be called anything.
    asked = [title.rsplit(columns[0].name or "\n", 1)[0] for title in columns[0].titles]
    text = "\n".join(asked + columns.cells)
    match = None if _ONE_IS_BEST.search(text) else _ONE_IS_WORST.search(text)
    return match[0] if match else ""


def _from_qualtrics(table: DataTable) -> bool:
    titles = {title for _, _, own in table.header for title in own}
    return bool(titles & {"StartDate", "ResponseId", "ResponseID"})


def without_void_rows(table: DataTable) -> DataTable:
    """The table less the rows that a column marks as a preview, as spam or as spoiled."""
    for column in table.columns:
        titles, kind = set(column.titles), "spoiled or void ballots"
        if "Response Type" in titles or ("Status" in titles and _from_qualtrics(table)):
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
            warnings.warn(f"All rows are {kind}, and are kept.", KemenyWarning, stacklevel=2)
        elif marked.any():
            note = f"{counted(int(marked.sum()), 'row')} of {kind} left out"
            table = replace(table.part(~marked), notes=[*table.notes, note])
    return table
