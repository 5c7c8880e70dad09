"""Sentences and tables as plain text, Markdown or LaTeX, with the best cells marked."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from tabulate import tabulate

from kemeny.printing import escape_latex, escape_markdown
from kemeny.utils.text import columns_text, printable

# What fits on a page of LaTeX's article class, in the size and spacing that are set below.
_PAGE_ROWS = 40
_PAGE_CHARACTERS = 79
_LONGEST_NAME = 20
_LONGEST_STEM = 15


class Best(str):
    """A cell that holds the best figure of its row or group."""


@dataclass(frozen=True)
class Section:
    """Some sentences, and a table under them.

    Attributes
    ----------
    rows
        The header, and then the body.
    align
        "<" or ">" for each column.
    keys
        How many columns say what a row is about. A table that is too wide repeats them.
    """

    text: list[str]
    rows: list[list[str]] = field(default_factory=list)
    align: str = ""
    keys: int = 1


def render(sections: list[Section], style: str, methods: Sequence[str] = ()) -> str:
    """The sections as a plain ``table``, as ``markdown`` or as ``latex``."""
    escape, table = _STYLES[style]
    parts = []
    if style == "latex":
        parts.append("% Needs \\usepackage{booktabs}.")
        sections = _with_short_names(sections, methods)
    for section in sections:
        parts += map(escape, section.text)
        parts += [table(section)] if section.rows else []
    return "\n\n".join(parts)


def _with_short_names(sections: list[Section], methods: Sequence[str]) -> list[Section]:
    """Long names of methods would leave a page no room for figures, so they go in a key."""
    long = [name for name in methods if len(name) > _LONGEST_NAME]
    stems = {name: re.split(r"\[| \(", name)[0].split(":")[-1][:_LONGEST_STEM] for name in long}
    labels = (f"({at})" for at in count(1) if not any(f"({at})" in name for name in methods))
    short = {name: f"{stems[name]} {next(labels)}" for name in long}
    key = [Section([f"{label} is {name}." for name, label in short.items()])]
    renamed = [
        replace(one, rows=[[type(c)(short.get(c, c)) for c in row] for row in one.rows])
        for one in sections
    ]
    return [renamed[0], *key, *renamed[1:]]


def _marked(rows: list[list[str]], escape: Callable[[str], str], bold: str) -> list[list[str]]:
    return [[(bold if isinstance(c, Best) else "%s") % escape(c) for c in row] for row in rows]


def _plain(section: Section) -> str:
    return columns_text(_marked(section.rows, str, "*%s"), section.align)


def _tabulated(header: list[str], body: list[list[str]], align: str, style: str) -> str:
    sides = ["left" if side == "<" else "right" for side in align]
    return tabulate(body, header, style, disable_numparse=True, colalign=sides)


def _markdown(section: Section) -> str:
    header, *body = _marked(section.rows, escape_markdown, "**%s**")
    return _tabulated(header, body, section.align, "pipe")


def _latex(section: Section) -> str:
    """A tabular breaks across neither pages nor lines, so a large one is cut into several."""
    names, *body = section.rows
    header = [name.replace("[", " [").split() for name in names]
    blocks = []
    for top in range(0, max(len(body), 1), _PAGE_ROWS):
        cells = [header, *([[cell] for cell in row] for row in body[top : top + _PAGE_ROWS])]
        widths = [
            max(_width(line) for cell in column for line in cell)
            for column in zip(*cells, strict=True)
        ]
        for columns in _column_groups(widths, section.keys):
            sides = {at: "l" if section.align[at] == "<" else "r" for at in columns}
            first, *lines = (
                " & ".join(_stacked(row[at], side) for at, side in sides.items()) + r" \\"
                for row in cells
            )
            block = [
                r"\begin{center}\footnotesize\setlength{\tabcolsep}{4pt}",
                rf"\begin{{tabular}}{{{''.join(sides.values())}}}",
                *(r"\toprule", first, r"\midrule", *lines, r"\bottomrule"),
                r"\end{tabular}",
                r"\end{center}",
            ]
            blocks.append("\n".join(block))
    # The penalty keeps a table on the page of the sentence above it.
    keep = r"\nopagebreak{\csname @beginparpenalty\endcsname=10000"
    return "\n\n".join([f"{keep}\n{blocks[0]}}}", *blocks[1:]])


def _width(line: str) -> float:
    """In digits. Capitals, a few other signs, and bold type are wider."""
    digits = sum(1.6 if sign.isupper() or sign in "mw%&#=" else 1 for sign in line)
    return digits * (1.2 if isinstance(line, Best) else 1)


def _stacked(lines: list[str], side: str) -> str:
    texts = [text for (text,) in _marked([[line] for line in lines], escape_latex, r"\textbf{%s}")]
    if len(texts) == 1:
        return texts[0]
    shape = f"[b]{{@{{}}{side}@{{}}}}"
    return r"\begin{tabular}" + shape + r"\\".join(texts) + r"\end{tabular}"


def _column_groups(widths: list[float], keys: int) -> Iterator[list[int]]:
    group = list(range(keys))
    for at in range(keys, len(widths)):
        if len(group) > keys and sum(widths[one] + 2 for one in (*group, at)) > _PAGE_CHARACTERS:
            yield group
            group = list(range(keys))
        group.append(at)
    yield group


_STYLES: dict[str, tuple[Callable[[str], str], Callable[[Section], str]]] = {
    "table": (printable, _plain),
    "markdown": (escape_markdown, _markdown),
    "latex": (escape_latex, _latex),
}
