"""Text and tables as LaTeX."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from kemeny.utils.text import printable

# What fits on a page of the article class, in the size and spacing that `paged_table` sets.
_PAGE_ROWS = 40
_PAGE_CHARACTERS = 79
# pdfLaTeX has Greek only as mathematics, and the names of genes and proteins are full of it.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "≤": r"$\le$", "≥": r"$\ge$"}
    | {c: f"$\\{name.title() if c.isupper() else name}$" for c, name in _GREEK.items()}
)


def escape_latex(text: str) -> str:
    """Text that LaTeX sets as it is, also in a table's cell."""
    escaped = re.sub("-(?=-)", "-{}", printable(text).translate(_LATEX))
    # The \\ that ends the row above would take a leading [ or * as its own argument.
    return re.sub(r"^\s*(?=[\[*])", "{}", escaped)


def paged_table(
    rows: Sequence[Sequence[str]], align: str, keys: int, is_bold: Callable[[str], bool]
) -> str:
    """A header and rows as booktabs tables that each fit on a page.

    A tabular breaks across neither pages nor lines, so a large one is cut into several. Each
    repeats the header and the first ``keys`` columns. ``align`` has "<" or ">" for each column.
    """
    names, *body = rows
    # A cell is a list of lines. A heading takes a line for each word.
    header = [name.replace("[", " [").split() for name in names]
    blocks = []
    for top in range(0, max(len(body), 1), _PAGE_ROWS):
        cells = [header, *([[cell] for cell in row] for row in body[top : top + _PAGE_ROWS])]
        widths = [
            max(_width(line, is_bold(line)) for cell in column for line in cell)
            for column in zip(*cells, strict=True)
        ]
        for columns in _column_groups(widths, keys):
            sides = {at: "l" if align[at] == "<" else "r" for at in columns}
            first, *lines = (
                " & ".join(_stacked(row[at], side, is_bold) for at, side in sides.items()) + r" \\"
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


def _width(line: str, bold: bool) -> float:
    """A line's width in digits. Capitals, a few other signs, and bold type are wider."""
    digits = sum(1.6 if sign.isupper() or sign in "mw%&#=" else 1 for sign in line)
    return digits * (1.2 if bold else 1)


def _stacked(lines: list[str], side: str, is_bold: Callable[[str], bool]) -> str:
    texts = [(r"\textbf{%s}" if is_bold(line) else "%s") % escape_latex(line) for line in lines]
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
