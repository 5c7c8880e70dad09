"""A header and rows as Markdown, LaTeX or CSV, in which users' text stays text."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from pathlib import Path

from kemeny.support.errors import KemenyError
from kemeny.support.files import write_bytes
from kemeny.support.text import csv_bytes, number, printable

Rows = Sequence[Sequence[object]]
SUFFIXES = (".csv", ".md", ".tex")

_MARKDOWN = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {sign: "\\" + sign for sign in "\\`*_[]|~$"}
)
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


def escape_markdown(text: str) -> str:
    """Text that Markdown shows as it is, also in a table's cell."""
    return printable(text).translate(_MARKDOWN)


def escape_latex(text: str) -> str:
    """Text that LaTeX sets as it is, also in a table's cell."""
    escaped = re.sub("-(?=-)", "-{}", printable(text).translate(_LATEX))
    # The \\ that ends the row above would take a leading [ or * as its own argument.
    return re.sub(r"^\s*(?=[\[*])", "{}", escaped)


def markdown_table(rows: Rows) -> str:
    """The header and rows as a pipe table. Columns of numbers go right, and None is empty."""
    return _table(rows, "pipe", escape_markdown)


def latex_table(rows: Rows) -> str:
    """The header and rows as a ``tabular``, which needs no package. Cells as in Markdown."""
    return _table(rows, "latex_raw", escape_latex)


def write_table(path: str | os.PathLike[str], rows: Rows) -> None:
    """Write the header and rows in the format that the name ends in: one of `SUFFIXES`."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise KemenyError(f"{path}: the name must end in {' or '.join(SUFFIXES)}.")
    if suffix == ".csv":
        write_bytes(path, csv_bytes(rows))
    else:
        table = markdown_table(rows) if suffix == ".md" else latex_table(rows)
        write_bytes(path, f"{table}\n".encode(errors="backslashreplace"))


def _table(rows: Rows, style: str, escape: Callable[[str], str]) -> str:
    from tabulate import tabulate

    header, *body = ([escape(_cell(value)) for value in row] for row in rows)
    sides = [
        "right" if any(isinstance(v, Real) and not isinstance(v, bool) for v in column) else "left"
        for column in zip(*rows[1:], strict=True)
    ]
    # Left to itself, tabulate would take the name 007 for a number and print 7.
    return tabulate(body, header, style, disable_numparse=True, colalign=sides)


def _cell(value: object) -> str:
    """A number has three decimals at most, or three digits if it is small."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real) and not isinstance(value, Integral):
        real = float(value)
        return f"{real:.3g}" if abs(real) < 1 else number(round(real, 3))
    return str(value)
