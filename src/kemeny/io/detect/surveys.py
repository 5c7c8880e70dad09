"""The habits of survey tools: questions in headings, display orders, and test responses."""

import re
import warnings
from dataclasses import replace
from os.path import commonprefix

import numpy as np

from kemeny.io.headings import words
from kemeny.io.table import Table
from kemeny.utils.arrays import Array
from kemeny.utils.errors import KemenyWarning
from kemeny.utils.text import counted

QUALTRICS_ID = re.compile(r"(.+?)_\d+(?:_RANK)?")
_BRACKETED = re.compile(r"(.*?) ?\[([^\[\]]+)\]")
_AFTER_QUESTION = re.compile(r"(.*(?:[?:.]|\b[Rr]ank\w*\b.*?)) - (.+)")
_DISPLAY_ORDER = re.compile(r"\w_DO(_|$)|^DO-[A-Z]+-|\bDisplay Order\b")
_BOOKKEEPING = re.compile(
    r"Status|Progress|Finished|Duration \(in seconds\)|Location(Lat|Long)itude|\w+_\d+_GROUP"
)
_MEANS = r"\s*(?:[-–=:(]|is|being|means|for|as)\s*(?:the |your )?"
_ONE_IS_WORST = re.compile(
    rf"(?<![\w.])(?:1{_MEANS}(?:least|worst|lowest)|(?:[2-9]|[1-9]\d){_MEANS}(?:most|best|highest))"
    r"\b[ \w]{0,20}\)?|^\d+ (?:points|pts|stars)$",
    re.IGNORECASE,
)
_ONE_IS_BEST = re.compile(rf"\b1{_MEANS}(?:most|best|highest|top|first)", re.IGNORECASE)
_TEST = re.compile(r"(survey |imported |offline )?(survey )?(preview|spam)( spam)?|survey test")
_SPOILED = re.compile(r"(is )?(spoil(ed|t)|invalid|void|informal|spam)")
_YES = re.compile("yes|y|true|1|x")
# Qualtrics's numbers for a preview, a test, spam, and their combinations with imported and offline.
_TEST_STATUS = (1, 2, 8, 9, 12, 17)


def is_display_order(table: Table, column: int) -> bool:
    """Whether a column holds the order in which Qualtrics showed the choices."""
    return any(map(_DISPLAY_ORDER.search, table.titles[column]))


def bookkeeping(table: Table) -> set[int]:
    """The columns that Qualtrics adds, which are no answers however much they look like ranks."""
    ids = [titles[0] if titles else "" for titles in table.titles]
    exported = "StartDate" in ids or "ResponseId" in ids
    return {
        at
        for at, name in enumerate(ids)
        if is_display_order(table, at) or (exported and _BOOKKEEPING.fullmatch(name))
    }


def says_one_is_worst(table: Table, columns: list[int]) -> str:
    """The words of a question or its answers, like "5 = best", that turn its numbers round."""
    cells = [table.vocabulary.texts[code] for code in np.unique(table.codes[:200, columns[:50]])]
    # Without its item, which may be called anything.
    asked = [
        title.rsplit(table.names[columns[0]] or "\n", 1)[0] for title in table.titles[columns[0]]
    ]
    texts = [*asked, *cells]
    if any(map(_ONE_IS_BEST.search, texts)):
        return ""
    return next((match[0] for match in map(_ONE_IS_WORST.search, texts) if match), "")


def is_free_text(table: Table, column: int) -> bool:
    """Whether a column holds what was typed beside a choice like "Other"."""
    return any(title.endswith("_TEXT") for title in table.titles[column])


def without_void_rows(table: Table) -> Table:
    """The table less the rows that a column marks as a preview, as spam or as spoiled."""
    for kind, marked in (
        ("preview or spam", _tests(table)),
        ("spoiled or void ballots", _spoiled(table)),
    ):
        if marked.all():
            message = f"Every row is marked as {kind}, so all are kept."
            warnings.warn(message, KemenyWarning, stacklevel=2)
        elif marked.any():
            note = f"{counted(int(marked.sum()), 'row')} of {kind} left out"
            return replace(table.part(~marked), notes=[*table.notes, note])
    return table


def _saying(table: Table, column: int, pattern: re.Pattern[str]) -> Array:
    cells, texts = table.codes[:, column], table.vocabulary.texts
    codes = np.flatnonzero(np.bincount(cells))
    return np.isin(cells, [code for code in codes if pattern.fullmatch(texts[code].lower())])


def _tests(table: Table) -> Array:
    marked = np.zeros(len(table.codes), bool)
    ids = [titles[0] if titles else "" for titles in table.titles]
    for at, name in enumerate(ids):
        if name in ("Status", "Response Type", "DistributionChannel", "Distribution Channel"):
            marked |= _saying(table, at, _TEST)
            if "Response Type" in table.titles[at] or {"Progress", "ResponseId"} <= set(ids):
                marked |= np.isin(table.vocabulary.value[table.codes[:, at]], _TEST_STATUS)
    return marked


def _spoiled(table: Table) -> Array:
    marked = np.zeros(len(table.codes), bool)
    for at, heading in enumerate(map(words, table.names)):
        if heading in ("status", "ballot status", "validity", "valid"):
            marked |= _saying(table, at, _SPOILED)
        elif heading.startswith(("is ", "spoil")) and _SPOILED.fullmatch(heading):
            marked |= _saying(table, at, _YES)
    return marked


def named_columns(header: list[list[str]], width: int) -> tuple[list[str], list[str]]:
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
    questions = [match[1] if (match := QUALTRICS_ID.fullmatch(name)) else "" for name in ids]
    names = [label or name for label, name in zip(labels, ids, strict=True)]
    members: dict[str, list[int]] = {}
    for at, question in enumerate(questions):
        if question:
            members.setdefault(question, []).append(at)
    for columns in members.values():
        asked = commonprefix([labels[at] for at in columns])  # noqa: RUF071
        cut = max(asked.rfind(" - ") + 3 if " - " in asked else 0, asked.endswith("-") * len(asked))
        for at in columns:
            names[at] = names[at][cut:] or names[at]
            if ids[at].endswith("_RANK"):
                names[at] = names[at].removesuffix(" - Rank")
    return names, questions
