"""Sentences and tables as plain text, Markdown or LaTeX, with the best cells marked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tabulate import tabulate

from kemeny.support.tables import escape_latex, escape_markdown
from kemeny.support.text import columns_text, printable

# What fits on a page of LaTeX's article class, in the size and spacing that are set below.
_PAGE_ROWS = 40
_PAGE_CHARACTERS = 76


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


def render(sections: list[Section], style: str) -> str:
    """The sections as a plain ``table``, as ``markdown`` or as ``latex``."""
    escape, table = _STYLES[style]
    parts = ["% Needs \\usepackage{booktabs}."] if style == "latex" else []
    for section in sections:
        parts += map(escape, section.text)
        parts += [table(section)] if section.rows else []
    return "\n\n".join(parts)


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
    """A tabular can break neither across pages nor across lines, so a large one is cut up."""
    blocks = []
    for columns in _column_groups(section):
        names, *rows = ([row[at] for at in columns] for row in section.rows)
        align = "".join("l" if section.align[at] == "<" else "r" for at in columns)
        header = [_stacked(name, side) for name, side in zip(names, align, strict=True)]
        # tabulate's own booktabs style would escape the commands for bold.
        lines = [" & ".join(row) + r" \\" for row in _marked(rows, escape_latex, r"\textbf{%s}")]
        for first in range(0, len(lines), _PAGE_ROWS):
            block = [
                r"\begin{center}\footnotesize\setlength{\tabcolsep}{4pt}",
                rf"\begin{{tabular}}{{{align}}}",
                r"\toprule",
                " & ".join(header) + r" \\",
                r"\midrule",
                *lines[first : first + _PAGE_ROWS],
                r"\bottomrule",
                r"\end{tabular}",
                r"\end{center}",
            ]
            blocks.append("\n".join(block))
    return "\n\n".join(blocks)


def _heading_lines(name: str) -> list[str]:
    return name.replace("[", " [").split() or [""]


def _stacked(name: str, side: str) -> str:
    """A heading with a word on each line, so that it does not widen its column."""
    lines = [escape_latex(line) for line in _heading_lines(name)]
    stacked = r"\\".join(lines)
    return (
        rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"
        if lines[1:]
        else stacked
    )


def _column_groups(section: Section) -> Iterator[list[int]]:
    widths = [
        2 + max(map(len, (*_heading_lines(name), *cells)))
        for name, *cells in zip(*section.rows, strict=True)
    ]
    keys = list(range(section.keys))
    group = list(keys)
    for at in range(section.keys, len(widths)):
        if group != keys and sum(widths[one] for one in (*group, at)) > _PAGE_CHARACTERS:
            yield group
            group = list(keys)
        group.append(at)
    yield group


_STYLES: dict[str, tuple[Callable[[str], str], Callable[[Section], str]]] = {
    "table": (printable, _plain),
    "markdown": (escape_markdown, _markdown),
    "latex": (escape_latex, _latex),
}
